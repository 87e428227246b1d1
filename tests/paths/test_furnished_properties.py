"""Every call on maps with every feature mixed, through edits, against Dijkstra and fresh grids."""

import math

import numpy as np
import pytest

from tests.paths.furnished import JUMP_SHARE, MANY_LINKS, Scene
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
SCENE_COUNTS = {"tiny": 16, "small": 8, "medium": 4, "large": 3}
TIES = ("any", "turns", "line")
sizes = pytest.mark.parametrize("size", SCENE_COUNTS)
seeds = pytest.mark.parametrize("seed", range(2))


def scenes(random, size, times=1, **options):
    return (Scene(random, size, **options) for _ in range(times * SCENE_COUNTS[size]))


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
    batch = grid.find_paths(start, goals, workers=2, **chosen)
    for goal, path in zip(goals, batch, strict=True):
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
@sizes
def test_searches(random, size, seed):
    for scene in scenes(random, size):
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


@sizes
def test_turns_are_the_fewest(random, size):
    for scene in scenes(random, size):
        # Arbitrary costs give paths that differ by less than the precision, and so may tie or not.
        while not all(map(is_in_tenths, [*scene.palette, *scene.link_costs])):
            scene = Scene(random, size)
        for graph in scene.states(3):
            agent_size = random_size(random, graph)
            seen = graph.seen_by(agent_size)
            start, *goals = scene.pick(seen, 12)
            fewest = seen.fewest_runs(start)
            for goal in goals:
                path = scene.grid.find_path(start, goal, agent_size=agent_size, ties="turns")
                seen.check(path, start, [goal])
                assert seen.count_runs(path) == fewest.get(goal, 0)


@sizes
def test_ranges(random, size):
    for scene in scenes(random, size):
        for graph in scene.states(4):
            agent_size, [start] = random_size(random, graph), scene.pick(graph, 1)
            blocked = random.choice([set(), scene.pick_blocked() | {start}])
            seen = graph.seen_by(agent_size, blocked, [start])
            costs = np.sort([0, *seen.distances(start).values()])
            # The middle of a wide gap between two costs, where rounding decides nothing.
            is_wide = np.diff(costs) > 1e-4 * costs[1:] + 2 * seen.rounding()
            budgets = (costs[:-1] + np.diff(costs) / 2)[is_wide].tolist() or [0]
            for budget in random.choice(budgets[:10]), random.choice(budgets), math.inf:
                options = {"agent_size": agent_size, "blocked": scene.in_any_form(blocked)}
                seen.check_area(scene.grid.reachable(start, budget, **options), start, budget)


def random_field(scene, blocked):
    """The arguments of a field, and the value of each of its goals."""
    goals, argument, values = random_values(scene.random, scene.graph)
    size = random_size(scene.random, scene.graph)
    options = {"values": argument, "blocked": scene.in_any_form(blocked), "agent_size": size}
    return {"goals": goals, **options}, values


@pytest.mark.parametrize("blocks", [False, True], ids=["unblocked", "blocked"])
@sizes
def test_fields(random, size, blocks):
    for scene in scenes(random, size):
        for graph in scene.states(3):
            blocked = scene.pick_blocked() if blocks else set()
            arguments, values = random_field(scene, blocked)
            field, agent_size = scene.grid.flow_field(**arguments), arguments["agent_size"]
            graph.seen_by(agent_size).check_field(
                random, field, values, covering(blocked, agent_size)
            )


@sizes
def test_a_refreshed_field_equals_a_new_one(random, size):
    for scene in scenes(random, size, times=4):
        questions = [
            {"goals": scene.pick(scene.graph, 2)},
            random_field(scene, random.choice([set(), scene.pick_blocked()]))[0],
        ]
        fields = [scene.grid.flow_field(**arguments) for arguments in questions]
        for _ in scene.states(8):
            for field, arguments in zip(fields, questions, strict=True):
                if random.random() < 0.8:  # or it has more edits to catch up with
                    field.refresh()
                    new = scene.grid.flow_field(**arguments)
                    assert np.array_equal(field.distance, new.distance)
                    assert np.array_equal(field.direction, new.direction)
                    for cell in random.choices(scene.cells, k=2):
                        path, expected = field.path_from(cell), new.path_from(cell)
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


@sizes
def test_an_edited_grid_finds_the_paths_of_a_fresh_one(random, size):
    for scene in scenes(random, size, times=3, prepares=False):
        for graph in scene.states(6):
            check_same_paths(scene, graph)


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


@sizes
def test_routes_after_set_step_equal_those_of_a_fresh_grid(random, size):
    for scene in scenes(random, size, times=2, hexes=False, prepares=False):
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
