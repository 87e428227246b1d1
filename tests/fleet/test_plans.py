"""Whole trips: small cases, an exhaustive search as the oracle, budgets, and following a plan."""

import math
import pickle
from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import check_plan
from tests.fleet.scenes import NO_GOAL, arrives, drawn, play, scattered, sent
from tests.paths.graph import dijkstra, open_grid, random_graph
from tests.paths.oracle import ascii_grid


@pytest.mark.parametrize("seed", range(5))
def test_two_swap_ends_only_with_a_pocket(seed):
    ends = [(0, 0), (8, 0)]
    grid = ascii_grid("......... ##.######", diagonals="never")
    fleet = sent(grid, ends, ends[::-1], seed=seed)
    check_plan(grid, ends, ends[::-1], fleet.plan())
    grid.set_walkable((2, 1), False)
    plan = fleet.plan(max_work=10_000)
    assert (plan.status, plan.cost, plan.lower_bound) == (fm.Status.UNREACHABLE, math.inf, 16)
    assert (bool(plan), plan.turns, plan.cells.shape) == (False, 0, (0, 2, 2))


@pytest.mark.parametrize("refine", [0, 1000])
def test_diagonals_do_not_cross(refine):
    fleet, starts, goals = drawn("ab BA", diagonals="always")
    plan = fleet.plan(refine=refine)
    check_plan(fleet.grid, starts, goals, plan)
    assert plan.cost > plan.lower_bound == 2


def test_a_doorway_is_cleared_and_a_held_agent_gone_round():
    fleet, starts, goals = drawn("a.b.A .###. .....")
    check_plan(fleet.grid, starts, goals, plan := fleet.plan(refine=1000))
    assert plan.cost == 4
    fleet.hold(1)
    check_plan(fleet.grid, starts, goals, plan := fleet.plan(refine=1000), held=[1])
    assert plan.cost == 8


@pytest.mark.parametrize("goal", [(1, 0), (2, 0), (3, 0), (4, 0)])
def test_a_goal_that_is_held_walled_or_cut_off(goal):
    plan = sent(ascii_grid("...#."), [(0, 0), (1, 0)], [goal, NO_GOAL], held=[1]).plan()
    assert (plan.status, plan.lower_bound) == (fm.Status.UNREACHABLE, math.inf)


@pytest.mark.parametrize("goals", [[], [NO_GOAL], [(0, 0)]])
def test_nothing_to_do(goals):
    fleet = sent(open_grid(2, 2), [(0, 0)] * len(goals), np.array(goals, int), spare=2)
    plan = fleet.plan(refine=100)
    assert (plan.found, plan.turns, plan.cost, plan.lower_bound) == (True, 0, 0, 0)
    fleet.follow(plan)
    assert not fleet.following


def test_agents_that_were_built_over_leave_or_stay():
    fleet, starts, goals = drawn("a.b.A .....")
    fleet.grid.set_walkable(starts, False)
    fleet.follow(plan := fleet.plan(refine=1000))
    play(fleet, plan.turns)
    assert (plan.cost, fleet.cells[0].tolist()) == (6, [*goals[0]])


def is_solvable(graph, moves, starts, goals):
    """Search every configuration. `moves` lists the cells that each cell leads to."""

    @cache
    def conflict(a, b, c, d):
        is_diagonal = not graph.hex and abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1
        crosses = is_diagonal and {c, d} == {(a[0], b[1]), (b[0], a[1])}
        return b == d or (a, b) == (d, c) or crosses

    seen, pending = {tuple(starts)}, [tuple(starts)]
    while pending:
        cells = pending.pop()
        if all(goal in (cell, NO_GOAL) for cell, goal in zip(cells, goals, strict=True)):
            return True
        successors = [()]
        for cell in cells:
            successors = [
                (*earlier, end)
                for earlier in successors
                for end in {cell, *moves[cell]}.difference(earlier)
                if not any(conflict(cell, end, *move) for move in zip(cells, earlier, strict=False))
            ]
        pending += set(successors) - seen
        seen.update(successors)
    return False


def problems(random, count, largest, most_cells, most_agents):
    """Each with a graph, the moves that its held agents leave, the starts, goals and held ids."""
    while count:
        graph = random_graph(random, largest=largest)
        if not 2 <= len(graph.open) <= most_cells:
            continue
        graph.costs, cells, count = {}, sorted(graph.open), count - 1
        agents = random.randint(2, min(len(cells), most_agents(len(cells))))
        starts, goals = random.sample(cells, agents), random.sample(cells, agents)
        goals = [NO_GOAL if random.random() < 0.25 else goal for goal in goals]
        held = [id for id in range(agents) if goals[id] == NO_GOAL and random.random() < 0.3]
        moves = defaultdict(set)
        for a, b, *_ in graph.moves():
            if all(starts[id] not in (a, b) for id in held):
                moves[a].add(b)
        yield graph, moves, starts, goals, held


def test_what_can_be_solved_is_and_the_rest_is_ruled_out(random):
    statuses = []
    for graph, moves, starts, goals, held in problems(random, 400, 4, 9, lambda n: 4 - (n > 6)):
        fleet = sent(graph.grid(), starts, goals, held=held, spare=1, seed=len(statuses))
        plan = fleet.plan()
        statuses.append(plan.status)
        assert plan.found == is_solvable(graph, moves, starts, goals), (graph, starts, goals, held)
        if plan:
            check_plan(fleet.grid, starts, goals, plan, held=held)
    assert min(map(statuses.count, [fm.Status.FOUND, fm.Status.UNREACHABLE])) > 50
    assert fm.Status.GAVE_UP not in statuses


def test_bounds_and_refined_plans_on_every_kind_of_map(random):
    shortened = 0
    for graph, moves, starts, goals, held in problems(random, 150, 9, 200, lambda n: 14):
        fleet = sent(graph.grid(), starts, goals, held=held)
        plan = fleet.plan(max_work=20_000)
        arcs = {cell: [(other, 1) for other in moves[cell]] for cell in graph.open}
        trips = [trip for trip in zip(starts, goals, strict=True) if trip[1] != NO_GOAL]
        assert plan.lower_bound == sum(dijkstra(arcs, {a: 0}).get(b, math.inf) for a, b in trips)
        if plan:
            refined = fleet.plan(max_work=20_000, refine=5000)
            check_plan(fleet.grid, starts, goals, refined, held=held)
            assert refined.cost <= plan.cost
            shortened += refined.cost < plan.cost
            fleet.follow(refined)
            for cells in refined.cells[1:]:
                fleet.step()
                assert np.array_equal(fleet.cells, cells)
    assert shortened > 10


def test_more_refining_is_never_worse():
    fleet, starts, goals = scattered(16, 60)
    plans = [fleet.plan(refine=work) for work in (0, 1, 3000, 30_000, 200_000)]
    check_plan(fleet.grid, starts, goals, plans[-1])
    costs = [plan.cost for plan in plans]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < 0.95 * costs[0]


def test_a_budget_gives_up_or_gives_the_same_plan():
    fleet, *_ = scattered(16, 60)
    whole, statuses = fleet.plan(), []
    for work in [0, *(2**power for power in range(20))]:
        plan = fleet.plan(max_work=work)
        statuses.append(plan.status)
        assert plan.lower_bound <= whole.lower_bound
        assert np.array_equal(plan.cells, whole.cells if plan else whole.cells[:0])
    failures = statuses.count(fm.Status.GAVE_UP)
    assert 10 < failures < 20
    assert statuses[failures:] == [fm.Status.FOUND] * (21 - failures)


def test_planning_changes_nothing_and_reports_its_stages():
    (fleet, *_), reports = scattered(16, 60), []
    fleet.step()
    before = pickle.dumps(fleet)
    plan = fleet.plan(refine=200_000, progress=lambda *report: reports.append(report))
    assert pickle.dumps(fleet) == before
    assert [*dict(reports)] == ["distances", "search", "refine"]
    assert all(0 <= done <= 1 for _, done in reports)
    assert not plan.cells.flags.writeable


def test_a_plan_is_played_to_its_end():
    fleet, starts, goals = scattered(12, 40)
    fleet.follow(plan := fleet.plan(refine=10_000))
    for cells in plan.cells[1:]:
        assert fleet.following
        fleet.send(range(40), goals)  # neither a repeated order nor an idle edit ends it
        fleet.grid.set_walkable(starts[0], True)
        play(fleet, blocked=[(1, 1)])
        assert np.array_equal(fleet.cells, cells)
    assert (fleet.following, fleet.arrived.sum()) == (False, 40)


ENDINGS = {
    "wall": lambda fleet: fleet.grid.set_walkable((0, 2), False),
    "thin wall": lambda fleet: fleet.grid.set_step((0, 2), (1, 2), False),
    "link": lambda fleet: fleet.grid.set_link((0, 2), (5, 2)),
    "cost": lambda fleet: fleet.grid.set_cost((0, 2), 3),
    "add": lambda fleet: fleet.add((3, 0)),
    "remove": lambda fleet: fleet.remove(1),
    "send": lambda fleet: fleet.send(1, (0, 2)),
    "field": lambda fleet: fleet.send(1, fleet.grid.flow_field((0, 2))),
    "stop": lambda fleet: fleet.stop(1),
    "hold": lambda fleet: fleet.hold(1),
    "blocked": lambda fleet: play(fleet, blocked=[(2, 0)]),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_ends_a_plan(ending):
    grid = open_grid(9, 3, diagonals="never")
    fleet = sent(grid, [(0, 0), (8, 1)], [(8, 0), (0, 1)], spare=1)
    fleet.follow(fleet.plan())
    play(fleet)
    ENDINGS[ending](fleet)
    play(fleet)
    assert not fleet.following
    assert arrives(fleet, [0], 12)


def test_repeating_an_order_keeps_the_plan():
    fleet, _, goals = drawn("a...A b...c")
    fleet.hold(1)
    fleet.follow(fleet.plan())
    fleet.send(0, goals[0])
    fleet.hold(1)
    fleet.stop(2)
    assert fleet.following
    fleet.remove(2)
    assert not fleet.following


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda fleet: fleet.step(), "does not start"),
        (lambda fleet: fleet.remove(0), "does not start"),
        (lambda fleet: fleet.hold(0), "no longer possible"),
        (lambda fleet: fleet.send(0, fleet.grid.flow_field((2, 0))), "follows a flow field"),
        (lambda fleet: fleet.grid.set_walkable((3, 0), False), "no longer possible"),
    ],
)
def test_an_outdated_plan_is_refused_and_changes_nothing(change, message):
    fleet, *_ = drawn("a...A")
    plan = fleet.plan()
    change(fleet)
    before = pickle.dumps(fleet)
    with pytest.raises(ValueError, match=message):
        fleet.follow(plan)
    assert pickle.dumps(fleet) == before


@pytest.mark.parametrize("seed", range(3))
def test_robots_that_park_in_one_way_aisles(seed):
    walkable = np.ones((19, 45), bool)
    walkable[np.arange(19) % 3 > 0] = False
    walkable[:, ::11] = True
    grid = fm.Grid(walkable, diagonals="never")
    for y in range(3, 18, 3):
        row = np.column_stack([range(45), [y] * 45])[:: 1 if y % 2 else -1]
        grid.set_step(row[:-1], row[1:], False, both_ways=False)
    cells = np.random.default_rng(seed).permutation(np.argwhere(walkable.T))
    starts, goals, fleet = cells[:55], cells[55:110], fm.Fleet(grid, 55)
    fleet.send(fleet.add(starts), goals)
    plan = fleet.plan()
    check_plan(grid, starts, goals, plan)
    assert plan.cost < 2.5 * plan.lower_bound


def test_a_plan_for_earlier_goals_is_refused():
    fleet, _, goals = drawn("a...A")
    plan = fleet.plan()
    assert fleet.goals.tolist() == np.array(goals).tolist()
    fleet.send(0, (2, 0))
    with pytest.raises(ValueError, match="agent 0 has been given another goal"):
        fleet.follow(plan)
