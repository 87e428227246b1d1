"""Free ground, extreme costs, the mean rule and step sizes."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.scenes import arrives, history, sent

SIDE = 12
by_field = pytest.mark.parametrize("by_field", [False, True])
RULES = {
    "mean": {"cost_rule": "mean", "diagonals": "never"},
    "stretched": {"step_size": (3, 1)},
    "both": {"cost_rule": "mean", "step_size": (20, 30), "diagonals": "always"},
}
rules = pytest.mark.parametrize("options", RULES.values(), ids=RULES)
EXTREMES = {
    "free": ([0], {}),
    "partly free": ([0, 0, 1], {}),
    "wide": ([0.01, 0.01, 1e6], {}),
    "widest": ([0, 1e-9, 1, 1e12], {"cost_rule": "mean"}),
    "dearest": ([1e12], {}),
    "tiny steps": ([1], {"step_size": (1e-9, 2e-9)}),
    "long steps": ([1, 1e6], {"step_size": (1, 10_000)}),
}
extremes = pytest.mark.parametrize(("costs", "options"), EXTREMES.values(), ids=EXTREMES)


def ground(costs, seed=0, **options):
    cost = np.random.default_rng(seed).choice(costs, (SIDE, SIDE))
    return fm.Grid(np.ones((SIDE, SIDE), bool), cost=cost, **options)


def trip(fleet, turns=200):
    """The cells of agent 0, which must arrive."""
    cells = [tuple(fleet.cells[0].tolist())]
    while not fleet.arrived[0]:
        fleet.step()
        cells.append(tuple(fleet.cells[0].tolist()))
        assert len(cells) <= turns
    return cells


def cost_of(grid, cells):
    total = 0
    for start, end in pairwise(cells):
        paid = [start, end] if grid.cost_rule == "mean" else [end]
        length = math.hypot(*np.subtract(end, start) * grid.step_size)
        total += length * np.mean([grid.cost_at(cell) for cell in paid])
    return total


@rules
@pytest.mark.parametrize("costs", [[1], [1, 2, 5, 30], [0, 1, 9]])
def test_a_lone_agent_takes_a_cheapest_path(options, costs):
    for seed in range(12):
        grid, start, goal = ground(costs, seed, **options), (0, seed), (11, 11 - seed)
        grid.set_walkable([(5, y) for y in range(3, 9)], False)
        cells = trip(sent(grid, [start], [goal], seed=seed))
        # Lengths are rounded to a 16th, and free ground counts as a 16th.
        rounding = (0 in costs) * len(cells) * math.hypot(*grid.step_size) / 16
        assert cost_of(grid, cells) <= 1.03 * grid.find_path(start, goal).cost + rounding


def test_the_mean_rule_leaves_dear_ground_by_the_shorter_step():
    grid = fm.Grid(np.ones((2, 2), bool), cost=[[90, 1], [2, 1]], **RULES["both"])
    assert trip(sent(grid, [(0, 0)], [(1, 1)])) == [(0, 0), (1, 0), (1, 1)]


@by_field
def test_free_ground_is_preferred_to_a_cost_of_one(by_field):
    grid = fm.Grid(np.ones((3, 6), bool), cost=[[0] * 6, [1] * 6, [1] * 6], diagonals="never")
    fleet = sent(grid, [(0, 1)], [(5, 1)])
    if by_field:
        fleet.send(0, grid.flow_field((5, 1)))
    assert cost_of(grid, trip(fleet)) == 1


@by_field
@extremes
def test_an_agent_goes_round_held_ones(costs, options, by_field):
    grid, goal = ground(costs, **options), (11, 5)
    held = [(6, y) for y in range(1, SIDE)]
    fleet = sent(grid, [(0, 5), *held], [goal] * SIDE, held=range(1, SIDE))
    if by_field:
        fleet.send(0, grid.flow_field(goal))
    assert trip(fleet)[-1] == goal


@by_field
@extremes
def test_a_pack_reaches_its_goal_and_comes_to_rest(costs, options, by_field):
    grid, goal = ground(costs, **options), (8, 6)
    fleet = fm.Fleet(grid, 24)
    fleet.send(fleet.add(grid.cells_in((0, 0, 2, 12))), grid.flow_field(goal) if by_field else goal)
    turns = history(fleet, 250)
    assert list(goal) in turns[-1]
    assert turns[-45:] == [turns[-1]] * 45


def test_a_field_over_free_ground_follows_edits_and_rewinds():
    grid = ground([0], diagonals="never")
    fleet = fm.Fleet(grid, 6)
    fleet.send(fleet.add([(0, y) for y in range(6)]), grid.flow_field((11, 0)))
    fleet.step()
    snapshot, expected = fm.snapshot(fleet), history(fleet, 30)
    snapshot.restore()
    grid.set_walkable([(6, y) for y in range(11)], False)
    twin = pickle.loads(pickle.dumps(fleet))
    assert history(fleet, 60) == history(twin, 60)
    assert fleet.arrived.any()
    snapshot.restore()
    assert history(fleet, 30) == expected


def test_a_trip_too_dear_for_a_table_to_count_is_still_made():
    dear = 2500  # cells; 2,048 of them add up to more than 31 bits
    cost = np.full((1, 3 * dear), 0.01)
    cost[0, :dear] = 1e6
    fleet = sent(fm.Grid(np.ones(cost.shape, bool), cost=cost), [(0, 0)], [(dear, 0)])
    assert len(trip(fleet, dear + 1)) == dear + 1


@rules
def test_the_rules_last_through_edits_saves_and_snapshots(options):
    for seed in range(6):
        grid, goal = ground([1], **options), (11, 7)
        fleet = sent(grid, [(0, 0)], [goal], seed=seed)
        fleet.step()
        costs = np.random.default_rng(seed).choice([1, 4, 20], SIDE * SIDE)
        for cell, cost in zip(grid.cells_in((0, 0, SIDE, SIDE))[::2], costs.tolist(), strict=False):
            grid.set_cost(cell, cost)
        fleet.step()
        snapshot, twin = fm.snapshot(fleet), pickle.loads(pickle.dumps(fleet))
        cells = trip(fleet)
        assert cost_of(grid, cells) <= 1.03 * grid.find_path(cells[0], goal).cost
        snapshot.restore()
        assert trip(fleet) == trip(twin) == cells


def test_a_plan_counts_turns_whatever_the_step_size():
    starts, goals = [(0, 0), (11, 0), (5, 5)], [(11, 9), (0, 3), (5, 0)]
    plain, stretched = (
        sent(ground([1], **options), starts, goals) for options in ({}, RULES["both"])
    )
    plan = stretched.plan(refine=1000)
    assert (plan.cost, plan.lower_bound) == (plain.plan(refine=1000).cost, 27)
    stretched.follow(plan)
    assert arrives(stretched, [0, 1, 2], plan.turns)


def test_an_outward_field_is_refused():
    fleet = sent(ground([1]), [(0, 0)], [(3, 0)])
    with pytest.raises(ValueError, match="without outward=True"):
        fleet.send(0, fleet.grid.flow_field((5, 5), outward=True))
    assert trip(fleet)[-1] == (3, 0)
