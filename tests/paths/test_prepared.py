"""Every promise of `prepare()`, through the public API: against Dijkstra, twins and memory."""

import copy
import math
import pickle
import tracemalloc
from pathlib import Path
from random import Random

import numpy as np
import pytest

import fastmove as fm
from tests.crowd.scenes import arrive, in_walls, sent
from tests.memory import peak_bytes
from tests.paths.graph import AMPLE_LIMIT, FixedGraph, cells_of
from tests.paths.oracle import close_to
from tests.paths.prepared import FLOORS, MOVES, PreparedScene, blank, lattice, rooms

# Scenes, and the states of each. Fewer of the large ones, as the oracle's time grows with the map.
COUNTS = {"tiny": (8, 5), "small": (3, 5), "medium": (1, 4), "large": (1, 2)}
BUDGET = 320  # bytes a cell, for what `prepare()` keeps
OTHER_BYTES = 60  # a cell, for the map, its costs and the scratch of searches
SAVES = Path(__file__).parents[1] / "saves"

floors = pytest.mark.parametrize("floor", FLOORS.values(), ids=FLOORS)
main_moves = pytest.mark.parametrize("moves", ["clear", "never"])


def check_paths(scene, graph, goal_count=25, **options):
    """From one cell to many and back, as they share the oracle's work."""
    start, *goals = scene.pick(graph, 1 + goal_count)
    back = graph.distances(start, backward=True)
    for goal in goals:
        graph.check(scene.grid.find_path(start, goal, **options), start, [goal])
        path = scene.grid.find_path(goal, start, **options)
        assert path.cost == close_to(back.get(goal, math.inf), graph.precision)
        if path:
            graph.check_steps(path, goal)
            assert path[-1] == start
    return start, goals


def check_questions(scene, graph, **options):
    random, grid = scene.random, scene.grid
    start, goals = check_paths(scene, graph, **options)
    for count in 2, 5, len(goals):
        some, nearest = random.sample(goals, count), random.random() < 0.5
        path = grid.find_path_to_any(start, some, nearest=nearest, **options)
        graph.check(path, start, some, nearest=nearest)
    for goal in random.choices(scene.cells, k=2):
        path = grid.find_path(start, goal, nearest=True, **options)
        graph.check(path, start, [goal], nearest=True)
    for goal, limit in zip(goals, [0, 3, 40, AMPLE_LIMIT], strict=False):
        nearest = random.random() < 0.5
        path = grid.find_path(start, goal, max_expanded=limit, nearest=nearest, **options)
        graph.check_limited(path, start, goal, limit, nearest=nearest)

    batch = grid.find_paths(goals, goals[::-1], workers=2, **options)
    assert batch == [
        grid.find_path(*ends, **options) for ends in zip(goals, goals[::-1], strict=True)
    ]
    matrix = grid.distances(goals, workers=2, **options)
    np.testing.assert_allclose(
        np.fliplr(matrix).diagonal(),
        [path.cost for path in batch],
        rtol=2 * graph.precision,
        atol=graph.rounding(distances=matrix[np.isfinite(matrix)]),
    )
    assert np.array_equal(matrix, grid.distances(goals, workers=1, **options))
    for ends in ([start], goals), (goals, [start]):
        graph.check_distances(random, grid.distances(*ends, **options), *ends)


def answers(grid, cells, **options):
    """Paths, with all that could differ between two grids."""
    paths = grid.find_paths(cells, cells[::-1], workers=1, **options)
    paths.append(grid.find_path_to_any(cells[0], cells[1:5], nearest=True, **options))
    matrix = grid.distances(cells[:6], cells[6:12], **options)
    return [(path, path.links, path.expanded) for path in paths], matrix.tolist()


# Against Dijkstra


@main_moves
@floors
@pytest.mark.parametrize("size", COUNTS)
def test_answers_are_the_cheapest_through_edits(random, size, floor, moves):
    scene_count, state_count = COUNTS[size]
    for _ in range(scene_count):
        scene = PreparedScene(random, size, floor, moves)
        for graph in scene.states(state_count):
            check_questions(scene, graph)
        assert scene.grid.prepared


@pytest.mark.parametrize("moves", [*MOVES][2:])
@floors
def test_other_rules_of_movement(random, floor, moves):
    for size in "tiny", "tiny", "small", "small":
        scene = PreparedScene(random, size, floor, moves)
        for graph in scene.states(3):
            check_questions(scene, graph)


@main_moves
@floors
@pytest.mark.parametrize("everywhere", [False, True], ids=["tree of cuts", "landmarks"])
def test_any_costs_through_edits(random, floor, moves, everywhere):
    for size in "tiny", "small", "small":
        scene = PreparedScene(random, size, floor, moves, any_costs=True)
        if everywhere:
            scene.set_costs(scene.cells, random.choices(scene.palette, k=len(scene.cells)))
            scene.grid.prepare()
        for graph in scene.states(2):
            check_questions(scene, graph)
        cells, twin = scene.pick(graph, 12), pickle.loads(pickle.dumps(scene.grid))
        assert answers(twin, cells) == answers(scene.grid, cells)


@main_moves
@pytest.mark.parametrize("costs", [(2, 3, 255), (1.1, 2.5), (math.pi, math.e), (0.1, 0.5, 1 / 256)])
def test_costs_on_a_little_of_the_floor(random, costs, moves):
    scene = PreparedScene(random, "medium", rooms, moves, furnished=False)
    for _ in range(2):
        cells = random.sample(scene.cells, len(scene.cells) // 600)
        scene.set_costs(cells, random.choices(costs, k=len(cells)))
        graph = scene.graph.copy(FixedGraph)
        start, _ = check_paths(scene, graph)
        for goal in graph.around(cells, 1).intersection(scene.cells):
            graph.check(scene.grid.find_path(start, goal), start, [goal])


@main_moves
@floors
def test_blocked_cells_on_the_path_and_beside_it(random, floor, moves):
    scene = PreparedScene(random, "small", floor, moves)
    for graph in scene.states(8):
        start, goal = scene.pick(graph, 2)
        way = list(scene.grid.find_path(start, goal)) or [start]
        beside = sorted(graph.around(way, 1).intersection(scene.cells).difference(way))
        for cells in way, beside or way, scene.cells:
            blocked = set(random.choices(cells, k=2))
            seen, form = graph.seen_by(1, blocked, [start, goal]), scene.in_any_form(blocked)
            seen.check(scene.grid.find_path(start, goal, blocked=form), start, [goal])
            matrix = scene.grid.distances(start, goal, blocked=form)
            seen.check_distances(random, matrix, [start], [goal])


@main_moves
@floors
def test_a_grid_prepared_for_a_wide_agent(random, floor, moves):
    for size, agent_sizes in ("tiny", [2]), ("small", [2]), ("small", [2, 1]), ("medium", [1, 2]):
        scene = PreparedScene(random, size, floor, moves, agent_sizes=agent_sizes)
        for graph in scene.states(2):
            check_questions(scene, graph.seen_by(2), agent_size=2)
        check_paths(scene, graph)


@main_moves
@floors
def test_a_blank_map_filled_in_edit_by_edit(random, floor, moves):
    scene = PreparedScene(random, "medium", blank, moves, furnished=False)
    walls = sorted(cells_of(~floor(random, scene.graph.width, scene.graph.height)))
    if moves == "clear":
        random.shuffle(walls)
    for count, cell in enumerate(walls, 1):
        scene.set_walkable([cell], False)
        if count % 7 == 0:
            scene.grid.find_path(*random.sample(scene.cells, 2))
        if count in (len(walls) // 8, len(walls) // 2, len(walls)):
            check_paths(scene, scene.graph.copy(FixedGraph))


@main_moves
def test_edits_of_the_whole_map(random, moves):
    scene = PreparedScene(random, "medium", rooms, moves)
    for _ in range(4):
        scene.edit_every_cell()
        check_paths(scene, scene.graph.copy(FixedGraph))


@floors
def test_routes_are_clear_and_no_longer_than_paths(random, floor):
    scene = PreparedScene(random, "medium", floor, furnished=False)
    for graph in scene.states(4):
        plain = graph.grid()
        for side in [1, 2] * 8:
            start, goal = scene.pick(graph, 2)
            cost = plain.find_path(start, goal, agent_size=side).cost
            ends = [(x + side / 2, y + side / 2) for x, y in (start, goal)]
            route = scene.grid.find_route(*ends, box=(side, side))
            assert route.found == math.isfinite(cost)
            if route:
                assert plain.is_valid(route)
                assert [route[0], route[-1]] == ends
                assert route.length <= cost + 1e-3 * len(route)


@pytest.mark.parametrize("goal", [(27.5, 27.5), (23.5, 23.5)], ids=["in a room", "on a wall"])
def test_a_crowd_crosses_a_prepared_map_that_changes(random, goal):
    grid = fm.Grid(lattice(random, 31, 31, 8, 3, 1))
    grid.prepare()
    crowd = sent(grid, [(x + 1.5, y + 1.5) for x in range(4) for y in range(3)], goal)
    for _ in range(60):
        crowd.update(1 / 60)
    grid.set_walkable([(x, 11) for x in range(8, 15)], False)
    twin = copy.deepcopy(crowd)
    for each in crowd, twin:
        arrive(each, 40)
    assert not in_walls(crowd).any()
    assert np.array_equal(crowd.positions, twin.positions)


# The same paths


@pytest.mark.parametrize("agent_size", [1, 2], ids=["one cell", "wide agent"])
@main_moves
@pytest.mark.parametrize("floor", [*FLOORS.values(), blank], ids=[*FLOORS, "blank"])
def test_searches_between_edits_change_no_answer(random, floor, moves, agent_size):
    for size in "small", "medium", "large":
        seed = random.random()
        asked, unasked = (
            PreparedScene(Random(seed), size, floor, moves, agent_sizes=[agent_size])
            for _ in range(2)
        )
        for _ in range(30):
            asked.edit()
            unasked.edit()
            asked.grid.find_path(*random.sample(asked.cells, 2), agent_size=agent_size)
        cells = random.choices(asked.cells, k=60)
        found = answers(asked.grid, cells, agent_size=agent_size)
        assert found == answers(unasked.grid, cells, agent_size=agent_size)


@pytest.mark.parametrize("agent_size", [1, 2], ids=["one cell", "wide agent"])
@main_moves
@pytest.mark.parametrize("floor", [*FLOORS.values(), blank], ids=[*FLOORS, "blank"])
def test_saves_copies_and_snapshots_find_the_same_paths(random, floor, moves, agent_size):
    for size in "small", "medium", "large":
        scene = PreparedScene(random, size, floor, moves, agent_sizes=[agent_size])
        grid, cells = scene.grid, random.choices(scene.cells, k=60)
        for _ in range(15):
            scene.edit()
        twins = [pickle.loads(pickle.dumps(grid)), copy.deepcopy(grid)]
        snapshot, expected = fm.snapshot(grid), answers(grid, cells, agent_size=agent_size)
        for _ in range(15):
            scene.edit()
            grid.find_path(*random.sample(cells, 2), agent_size=agent_size)
        if random.random() < 0.3:
            grid.prepare()
        snapshot.restore()
        for each in grid, *twins:
            assert answers(each, cells, agent_size=agent_size) == expected

        # They also go on alike, so nothing that later edits depend on was lost.
        walls = random.sample(scene.cells, len(scene.cells) // 12)
        for each in grid, *twins:
            each.set_walkable(walls, False)
        expected = answers(grid, cells, agent_size=agent_size)
        for twin in twins:
            assert answers(twin, cells, agent_size=agent_size) == expected


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("name", ["uniform_grid", "searches"])
def test_a_grid_that_an_earlier_release_prepared(release, name):
    grid = pickle.loads((SAVES / release / f"{name}.pickle").read_bytes())["grid"]
    assert grid.prepared
    for _ in "as saved", "edited":
        plain = fm.Grid(grid.to_array(), cost=grid.cost_array(), diagonals=grid.diagonals)
        cells = sorted(cells_of(grid.to_array()))
        for start in cells:
            costs = [path.cost for path in grid.find_paths(start, cells)]
            assert costs == close_to([path.cost for path in plain.find_paths(start, cells)])
        grid.set_walkable((3, 1), True)


# Work and memory


def town(random, *, costs=False):
    """A grid of rooms, and the ends of a path that crosses it."""
    walkable = lattice(random, 255, 255, 8, 2, 0.6)
    cost = np.random.default_rng(1).integers(1, 4, walkable.shape) if costs else None
    return fm.Grid(walkable, cost=cost), ((0, 0), (254, 254))


@pytest.mark.parametrize("costs", [False, True], ids=["uniform", "costs"])
def test_restoring_a_snapshot_does_not_repeat_the_work_of_preparing(random, costs):
    grid, ends = town(random, costs=costs)
    whole = peak_bytes(grid.prepare)
    before, snapshot = grid.find_path(*ends), fm.snapshot(grid)
    door = next((x, 127) for x in range(121, 127) if not grid.is_walkable((x, 127)))

    def restore_and_search():
        snapshot.restore()
        assert grid.find_path(*ends) == before

    for _ in range(3):
        grid.set_walkable(door, True)
        grid.find_path(*ends)
        assert peak_bytes(restore_and_search) < whole / 5


def test_the_first_mud_cell_is_a_local_repair(random):
    grid, ends = town(random)
    grid.set_cost((7, 7), 2)  # on a wall, so that the array of costs is made and counts for nothing
    whole = peak_bytes(grid.prepare)
    grid.set_cost(grid.find_path(*ends)[100], 3)
    assert peak_bytes(lambda: grid.find_path(*ends)) < whole / 3
    assert grid.find_path(*ends).cost == close_to(grid.find_path(*ends, method="astar").cost)


@pytest.mark.parametrize("change", ["rooms", "scattered walls", "costs"])
def test_a_blank_map_that_is_built_over_stays_within_the_budget(random, change):
    side, ends = 128, ((0, 0), (126, 126))
    numbers = np.random.default_rng(2)
    walkable = lattice(random, side, side, 8, 2, 0.6)
    if change == "scattered walls":
        walkable = numbers.random((side, side)) > 0.15
        walkable[:2] = walkable[:, -3:] = True
    tracemalloc.start()
    try:
        grid = fm.Grid(np.ones((side, side), bool))
        grid.prepare()
        for top in range(0, side, 8):
            cells = grid.cells_in((0, top, side, 8))
            if change == "costs":
                grid.set_cost(cells, numbers.uniform(1, 9, len(cells)))
            else:
                grid.set_walkable(cells, walkable[top : top + 8].ravel())
            path, plain = grid.find_path(*ends), grid.find_path(*ends, method="astar")
            assert path.found
            assert path.cost == close_to(plain.cost, 2e-5)
            assert tracemalloc.get_traced_memory()[0] <= (BUDGET + OTHER_BYTES) * side**2
    finally:
        tracemalloc.stop()
    assert grid.prepared


# Ways longer than 30 bits hold


@main_moves
def test_a_way_of_half_a_million_steps(moves):
    width, height = 4000, 255
    walkable = np.ones((height, width), bool)
    walkable[1::2] = False
    walkable[1::4, -1] = walkable[3::4, 0] = True
    grid, ends = fm.Grid(walkable, diagonals=moves), [(0, 0), (0, height - 1)]
    grid.prepare()
    steps = np.count_nonzero(walkable) - 1
    assert grid.find_path(*ends).cost == steps
    assert grid.distances(ends) == close_to(np.array([[0, steps], [steps, 0]]))
    grid.set_walkable((0, 1), True)  # cuts out two rows
    assert grid.find_path(*ends).cost == steps - 2 * (width - 1)


@pytest.mark.parametrize("prepares_first", [False, True])
def test_a_way_over_many_dear_links(prepares_first):
    count, price = 120, 10_000
    walkable = np.ones((20, 10 * count + 9), bool)
    walkable[:, 9::10] = False
    grid, ends = fm.Grid(walkable), [(0, 0), (10 * count + 8, 0)]
    if prepares_first:
        grid.prepare()
    for x in range(9, 10 * count, 10):
        grid.set_link((x - 1, 0), (x + 1, 0), price)
    if not prepares_first:
        grid.prepare()
    cost = count * price + 8 * (count + 1)
    assert grid.find_path(*ends).cost == cost
    assert grid.distances(*ends)[0, 0] == close_to(cost)
