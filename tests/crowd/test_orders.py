"""New orders are planned under a budget: who waits, what they show meanwhile, and by what means."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import DT, RADIUS, SPEED, block, plan, play, room, scattered, unplanned

SIDE = 256
GOAL = (250.5, 250.5)


def hills():
    """Searches here are long, since no estimate is close."""
    costs = np.random.default_rng(0).integers(1, 10, (SIDE, SIDE))
    return fm.Grid(np.ones((SIDE, SIDE), bool), cost=costs)


def ordered(grid, count, call):
    """Agents all over a map, sent to one goal or to a goal each; and their goals."""
    random, cells = np.random.default_rng(0), np.argwhere(grid.to_array().T) + 0.5
    crowd = fm.Crowd(grid, count)
    ids = crowd.add(scattered(random, cells, count), radius=RADIUS, speed=SPEED)
    goals = np.array(GOAL) if call == "send" else scattered(random, cells, count)
    getattr(crowd, call)(ids, goals)
    return crowd, goals


def has_field(crowd):
    return any(each and each.field for each in crowd._planner.table.subgroups)


@pytest.fixture(params=["send", "send_each"])
def call(request):
    return request.param


def test_an_agent_stands_until_it_is_planned_and_has_the_straight_distance_to_go(call):
    crowd, goals = ordered(hills(), 100, call)
    starts = crowd.positions.copy()
    play(crowd, 2 * DT)
    waits = unplanned(crowd)
    assert 0 < waits.sum() < 100
    assert (crowd.positions[waits] == starts[waits]).all()
    assert (crowd.positions[~waits] != starts[~waits]).any(axis=1).all()
    assert crowd.remaining[waits] == pytest.approx(np.linalg.norm(goals - starts, axis=1)[waits])
    assert not (crowd.stuck | crowd.arrived).any()


def test_an_agent_that_sees_its_goal_waits_too():
    crowd, _ = ordered(room(SIDE, SIDE), 500, "send")
    crowd.update(DT)
    assert 0 < unplanned(crowd).sum() < 500
    assert not crowd.velocities[unplanned(crowd)].any()


def test_an_agent_that_waits_for_one_of_many_goals_has_some_way_to_go():
    crowd, _ = ordered(hills(), 500, "send")
    crowd.send_to_any(crowd.active, block(250, 250, 6, 6))
    crowd.update(DT)
    waits = unplanned(crowd)
    assert waits.any()
    straight = np.linalg.norm(crowd.positions[waits] - (253, 253), axis=1)
    assert crowd.remaining[waits] == pytest.approx(straight, abs=5)


def test_own_goals_are_planned_nearest_first():
    crowd, goals = ordered(hills(), 100, "send_each")
    distances = np.linalg.norm(goals - crowd.positions, axis=1)
    for _ in range(10):
        before = unplanned(crowd).sum()
        crowd.update(DT)
        waits = unplanned(crowd)
        assert 0 < waits.sum() < before
        assert distances[~waits].max() < distances[waits].min() + 1


@pytest.mark.parametrize(("call", "frames"), [("send", 12), ("send_each", 100)])
def test_all_are_planned_soon(call, frames):
    assert 1 < plan(ordered(hills(), 200, call)[0]) <= frames


def test_a_small_order_is_planned_in_one_step(call):
    assert plan(ordered(room(48, 48, (24, 4, 1, 40)), 50, call)[0]) == 1


def test_goals_under_held_agents_are_planned_about_as_soon_as_open_ones():
    starts = np.argwhere(np.ones((20, 20))) * 8 + 1.5
    goals = np.add(starts, (3, 0))
    crowd = fm.Crowd(fm.Grid(np.ones((170, 170), bool)), 2 * len(starts))
    hunters, prey = (crowd.add(points, radius=0.4, speed=3) for points in (starts, goals))
    crowd.hold(prey)
    crowd.send_each(hunters, goals)
    for _ in range(5):
        crowd.update(DT)
    assert (crowd.positions[hunters, 0] > starts[:, 0]).all()


def test_a_long_wait_does_not_make_an_agent_stuck():
    crowd, _ = ordered(hills(), 600, "send_each")
    play(crowd, 4.5, 1 / 29)
    assert unplanned(crowd).any()
    assert not crowd.stuck[unplanned(crowd)].any()


def test_a_cut_off_agent_is_stuck_after_one_update_though_it_waits(call):
    grid = hills()
    grid.set_walkable(grid.cells_in((60, 0, 1, SIDE)), False)
    crowd, goals = ordered(grid, 200, call)
    cut_off = (crowd.positions[:, 0] < 60) != (goals[..., 0] < 60)
    crowd.update(DT)
    assert (unplanned(crowd) & cut_off).any()
    assert (crowd.stuck == cut_off).all()
    assert ((crowd.remaining == math.inf) == cut_off).all()
    grid.set_walkable((60, 9), True)
    crowd.update(DT)
    assert not crowd.stuck[unplanned(crowd)].any()


def test_an_edit_cuts_off_an_agent_that_waits():
    crowd, _ = ordered(hills(), 200, "send")
    crowd.update(DT)
    crowd.grid.set_step([(60, y) for y in range(SIDE)], [(61, y) for y in range(SIDE)], False)
    crowd.update(DT)
    waits = unplanned(crowd)
    assert crowd.stuck.any()
    assert (crowd.stuck[waits] == (crowd.positions[waits, 0] < 61)).all()


@pytest.mark.parametrize(
    ("ground", "count", "shares"),
    [
        (lambda: room(SIDE, SIDE), 50, False),  # the searches are little work
        (hills, 50, True),  # they are much
        (hills, 9, False),  # but few
        (lambda: room(SIDE, SIDE), 100, True),  # it is worth spreading so many out
    ],
)
def test_a_group_shares_a_field_if_that_pays(ground, count, shares):
    crowd, _ = ordered(ground(), count, "send")
    plan(crowd)
    assert has_field(crowd) == shares


def test_a_goal_that_moves_in_every_frame_keeps_nobody_waiting():
    crowd, _ = ordered(hills(), 200, "send")
    for frame in range(15):
        crowd.send(crowd.active, (GOAL[0] - frame, GOAL[1]))
        crowd.update(DT)
    assert not unplanned(crowd).any()


def test_an_edited_grid_has_the_budget_of_a_new_one():
    grid = hills()
    grid.set_walkable(grid.cells_in((0, 0, SIDE, 100)), False)
    crowd, _ = ordered(grid, 100, "send_each")
    for row in range(100):
        grid.set_walkable(grid.cells_in((0, row, SIDE, 1)), True)
        crowd.push(0, (0, 0))  # takes in the edit, and plans nothing
    twin = pickle.loads(pickle.dumps(crowd))
    plan(crowd), plan(twin)
    assert (crowd.positions == twin.positions).all()


@pytest.mark.parametrize("prepared", [False, True])
def test_a_save_or_a_snapshot_in_mid_order_goes_on_exactly(call, prepared):
    """The copy's caches are cold, and some of the searches fail."""
    grid = hills()
    grid.set_walkable(grid.cells_in((60, 0, 1, SIDE)), False)
    if prepared:
        grid.prepare()
    crowd, _ = ordered(grid, 200, call)
    play(crowd, 2 * DT)
    assert unplanned(crowd).any()
    twin, snapshot = pickle.loads(pickle.dumps(crowd)), fm.snapshot(crowd)
    frames = plan(crowd)
    positions = crowd.positions.copy()
    snapshot.restore()
    for each in crowd, twin:
        assert plan(each) == frames
        assert (each.positions == positions).all()
