"""Every call on maps with every feature mixed, through edits, against Dijkstra and fresh grids."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.paths.furnished import JUMP_SHARE, MANY_LINKS, Batch, Scene
from tests.paths.graph import (
    AMPLE_LIMIT,
    covering,
    is_in_tenths,
    random_size,
    random_steps,
    random_values,
    set_steps,
)

# Fewer of the large ones, as the oracle's time grows with the map.
ORDINARY = [Batch("tiny", 16), Batch("small", 8), Batch("medium", 4), Batch("large", 3)]
ANY_COSTS = [
    Batch("tiny", 16, any_costs=True),
    Batch("small", 6, any_costs=True),
    Batch("medium", 2, any_costs=True),
]
TIES = ("any", "turns", "line")
batches = pytest.mark.parametrize("batch", ORDINARY + ANY_COSTS, ids=str)
ordinary_batches = pytest.mark.parametrize("batch", ORDINARY, ids=str)
seeds = pytest.mark.parametrize("seed", range(2))


def check_searches(scene, graph):
    """Ask many questions from one start, as they share the oracle's work."""
    random, grid, size = scene.random, scene.grid, random_size(scene.random, graph)
    start, *goals = scene.pick(graph, random.choice([2, 7, 7, 7]))
    blocked = set()
    if random.random() < 0.4:
        # A search opens the cells under its own goal, so with several goals none may be blocked.
        under_goals = set().union(*(graph.window(goal, size, size) for goal in goals))
        blocked = scene.pick_blocked() | {start}
        blocked = (
            blocked | under_goals.intersection(goals) if len(goals) == 1 else blocked - under_goals
        )
    seen = graph.seen_by(size, blocked, [start, *goals])

    def options():
        return {
            "agent_size": size,
            "blocked": scene.in_any_form(blocked) if blocked else (),
            "nearest": random.random() < 0.3,
            "method": random.choice(["auto", "auto", "auto", "astar"]),
            "ties": random.choice(["any", "any", *TIES]),
        }

    for goal in goals:
        path = grid.find_path(start, goal, agent_size=size, blocked=sorted(blocked))
        seen.check(path, start, [goal])
        if not blocked and random.random() < 0.5:
            assert grid.connected(start, goal, agent_size=size) == path.found

    chosen = options()
    paths = grid.find_paths(start, goals, workers=2, **chosen)
    for goal, path in zip(goals, paths, strict=True):
        seen.check(path, start, [goal], nearest=chosen["nearest"])
        alone = grid.find_path(start, goal, **chosen)
        assert (path, path.links) == (alone, alone.links)

    chosen = options()
    seen.check(
        grid.find_path_to_any(start, goals, **chosen), start, goals, nearest=chosen["nearest"]
    )

    chosen, limit = options(), random.choice([0, 3, 40, 300, AMPLE_LIMIT])
    path = grid.find_path(start, goals[0], max_expanded=limit, **chosen)
    seen.check_limited(path, start, goals[0], limit, nearest=chosen["nearest"])


@seeds
@batches
def test_searches(random, batch, seed):
    for scene in batch.scenes(random):
        for graph in scene.states(5):
            check_searches(scene, graph)


@pytest.mark.parametrize("seed", range(3))
def test_many_links_between_few_cells(random, seed):
    scene = Scene(random, "medium", hexes=False, share=0)
    scene.add_links(MANY_LINKS, end_count=20)
    assert len(scene.graph.links) > 64
    assert scene.graph.irregular_share() < JUMP_SHARE
    for graph in scene.states(3):
        for _ in range(2):
            check_searches(scene, graph)


def check_turns(scene, graph):
    agent_size = random_size(scene.random, graph)
    seen = graph.seen_by(agent_size)
    start, *goals = scene.pick(seen, 12)
    fewest = seen.fewest_runs(start)
    for goal in goals:
        path = scene.grid.find_path(start, goal, agent_size=agent_size, ties="turns")
        seen.check(path, start, [goal])
        assert seen.count_runs(path) == fewest.get(goal, 0)


@ordinary_batches
def test_turns_are_the_fewest(random, batch):
    for scene in batch.scenes(random):
        # Arbitrary costs give paths that differ by less than the precision, and so may tie or not.
        while not all(map(is_in_tenths, [*scene.palette, *scene.link_costs])):
            scene = Scene(random, batch.size)
        for graph in scene.states(3):
            check_turns(scene, graph)


@pytest.mark.parametrize("step_size", [None, (1, 2), (30, 40)], ids=str)
@pytest.mark.parametrize("cost_rule", ["enter", "mean"])
def test_turns_are_the_fewest_under_any_rule(random, cost_rule, step_size):
    for share in 0, 0.06, 1:
        scene = Scene(random, "small", hexes=False, share=0)
        scene.graph.cost_rule, scene.graph.step_size = cost_rule, step_size
        scene.grid, scene.palette, scene.link_costs = scene.graph.grid(), (1, 3, 300), (2, 40)
        scene.furnish(share)
        check_turns(scene, *scene.states(1))


@batches
def test_ranges(random, batch):
    for scene in batch.scenes(random):
        for graph in scene.states(4):
            agent_size, [start] = random_size(random, graph), scene.pick(graph, 1)
            blocked = random.choice([set(), scene.pick_blocked() | {start}])
            seen = graph.seen_by(agent_size, blocked, [start])
            costs = np.sort([0, *seen.distances(start).values()])
            # The middle of a wide gap between two costs, where rounding decides nothing.
            is_wide = np.diff(costs) > 1e-4 * costs[1:] + 2 * seen.rounding(distances=costs)
            budgets = (costs[:-1] + np.diff(costs) / 2)[is_wide].tolist() or [0]
            for budget in random.choice(budgets[:10]), random.choice(budgets), math.inf:
                options = {"agent_size": agent_size, "blocked": scene.in_any_form(blocked)}
                seen.check_area(scene.grid.reachable(start, budget, **options), start, budget)


def random_field(scene, blocked, outward):
    """The arguments of a field, and the value of each of its goals."""
    goals, argument, values = random_values(scene.random, scene.graph)
    size = random_size(scene.random, scene.graph)
    options = {"values": argument, "blocked": scene.in_any_form(blocked), "agent_size": size}
    return {"goals": goals, "outward": outward, **options}, values


@pytest.mark.parametrize("blocks", [False, True], ids=["unblocked", "blocked"])
@batches
def test_fields(random, batch, blocks):
    for scene in batch.scenes(random):
        for graph in scene.states(3):
            blocked = scene.pick_blocked() if blocks else set()
            arguments, values = random_field(scene, blocked, outward=random.random() < 0.5)
            field, agent_size = scene.grid.flow_field(**arguments), arguments["agent_size"]
            if field.outward:  # the cells under a source are never blocked
                blocked.difference_update(
                    *(graph.window(cell, agent_size, agent_size) for cell in values)
                )
            graph.seen_by(agent_size).check_field(
                random, field, values, covering(blocked, agent_size)
            )


@batches
def test_a_refreshed_field_equals_a_new_one(random, batch):
    for scene in batch.scenes(random, times=4):
        outward = random.random() < 0.5
        questions = [
            {"goals": scene.pick(scene.graph, 2), "outward": outward},
            random_field(scene, random.choice([set(), scene.pick_blocked()]), outward)[0],
        ]
        fields = [scene.grid.flow_field(**arguments) for arguments in questions]
        for _ in scene.states(8):
            for field, arguments in zip(fields, questions, strict=True):
                if random.random() < 0.8:  # or it has more edits to catch up with
                    field.refresh()
                    new = scene.grid.flow_field(**arguments)
                    assert np.array_equal(field.distance, new.distance)
                    assert np.array_equal(field.direction, new.direction)
                    assert np.array_equal(field.goal_index, new.goal_index)
                    trace = fm.FlowField.path_to if outward else fm.FlowField.path_from
                    for cell in random.choices(scene.cells, k=2):
                        path, expected = trace(field, cell), trace(new, cell)
                        assert (path, path.links) == (expected, expected.links)


def check_same_paths(scene, graph):
    random, fresh = scene.random, graph.grid()
    cells = scene.pick(graph, 12)
    for start, goal in zip(cells[::2], cells[1::2], strict=True):
        options = {
            "agent_size": random_size(random, graph),
            "method": random.choice(["auto", "auto", "auto", "astar"]),
            "nearest": random.random() < 0.3,
            "ties": random.choice(["any", "any", *TIES]),
        }
        path, expected = (grid.find_path(start, goal, **options) for grid in (scene.grid, fresh))
        assert (path, path.links) == (expected, expected.links)


@batches
def test_an_edited_grid_finds_the_paths_of_a_fresh_one(random, batch):
    for scene in batch.scenes(random, times=3, prepares=False):
        for graph in scene.states(6):
            check_same_paths(scene, graph)


@pytest.mark.parametrize("batch", ANY_COSTS, ids=str)
def test_saves_and_snapshots_give_the_same_answers(random, batch):
    def answers(grid, field, cells):
        field.refresh()
        paths = grid.find_paths(cells, cells[::-1], workers=1)
        arrays = grid.cost_array(), field.distance, field.direction, field.goal_index
        rules = grid.cost_rule, grid.step_size, grid.links(), field.outward
        return rules, paths, [array.tobytes() for array in arrays]

    for scene in batch.scenes(random):
        grid, cells = scene.grid, scene.pick(scene.graph, 8)
        field = grid.flow_field(**random_field(scene, set(), outward=random.random() < 0.5)[0])
        for _ in range(3):
            scene.edit()
            twins = pickle.loads(pickle.dumps((grid, field)))
            graph, snapshot = scene.graph.copy(), fm.snapshot(field)
            expected = answers(grid, field, cells)
            assert answers(*twins, cells) == expected
            scene.edit_every_cell()
            answers(grid, field, cells)
            snapshot.restore()
            scene.graph = graph
            assert answers(grid, field, cells) == expected


@pytest.mark.parametrize("prepared", [False, True], ids=["unprepared", "prepared"])
@pytest.mark.parametrize("seed", range(4))
def test_edits_that_cross_the_share_of_irregular_cells(random, seed, prepared):
    scene = Scene(random, "medium", hexes=False, prepares=False, share=0)
    if prepared:
        scene.grid.prepare()

    def check():
        [graph] = scene.states(1)
        check_searches(scene, graph)
        if not prepared:
            check_same_paths(scene, graph)

    for go_back in "by a snapshot", "by edits":
        while not scene.graph.irregular_share():
            scene.add_feature()
        scene.take_snapshot()
        check()
        for share in JUMP_SHARE, 2 * JUMP_SHARE:
            while scene.graph.irregular_share() <= share:
                scene.add_feature()
            check()
        if go_back == "by a snapshot":
            scene.restore()
        else:
            scene.clear()
            scene.add_feature()
            check()
        assert scene.graph.irregular_share() < JUMP_SHARE


@ordinary_batches
def test_routes_after_set_step_equal_those_of_a_fresh_grid(random, batch):
    for scene in batch.scenes(random, times=2, hexes=False, prepares=False):
        boxes = random.sample([(0, 0), (0.8, 0.5), (1, 1), (1.5, 1), (2, 2), (2.25, 0.3)], 2)
        for _ in range(5):
            graph, fresh = scene.graph, scene.graph.grid()
            for box in boxes * 2:
                ends = [
                    (x + box[0] / 2 + 0.01, y + box[1] / 2 + 0.01) for x, y in scene.pick(graph, 2)
                ]
                options = {"box": box, "nearest": random.random() < 0.7}
                assert scene.grid.find_route(*ends, **options) == fresh.find_route(*ends, **options)
            for is_open, steps in [
                (True, sorted(graph.closed)[:: random.choice([1, 2, 9])]),
                (False, random_steps(random, graph, random.choice([1, len(scene.cells) // 10]))),
            ]:
                set_steps(graph, scene.grid, steps, is_open, random.random() < 0.5)
