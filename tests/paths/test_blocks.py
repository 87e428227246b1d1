"""Search by blocks: against Dijkstra round the block edges, through edits, by each kernel."""

import math
import pickle
import tracemalloc
from itertools import compress

import numpy as np
import pytest
from fastmove.paths.search.blocks._relax import use_vectors

import fastmove as fm
from tests.paths.furnished import STEP_SIZES
from tests.paths.oracle import RULES, Model, close_to
from tests.paths.test_search import serpentine
from tests.paths.worlds import PALETTES, random_block, random_cell, random_cells

SIDES = (1, 2, 15, 16, 17, 30, 31, 32, 46, 47)
seeds = pytest.mark.parametrize("seed", range(6))


@pytest.fixture(params=[True, False], ids=["vectors", "plain"])
def kernels(request):
    use_vectors(request.param)
    yield
    use_vectors(True)


def random_cost(random, palette):
    return random.uniform(1, 10) if palette is None else random.choice(palette)


def block_model(random, *, weighted=True, sides=None):
    """Open ground, rubble or corridors, and its palette of costs: None for fractions."""
    model = Model(
        *(sides or random.choices(SIDES, k=2)),
        set(),
        diagonals=random.choice(RULES),
        diagonal_cost=random.choice([math.sqrt(2)] * 3 + [1, 2, 1.5, random.uniform(1, 2)]),
    )
    density, corridors = random.choice([0, 0.05, 0.2, 0.35]), random.random() < 0.25
    model.open = {
        (x, y)
        for x, y in model.cells()
        if random.random() >= density / (1 + corridors) and not (corridors and x % 2 and y % 2)
    }
    palette = random.choice([*PALETTES, None, None]) if weighted else (1,)
    patch = random.choice([1, 7])
    patches = {(x // patch, y // patch): random_cost(random, palette) for x, y in model.cells()}
    model.costs = {(x, y): patches[x // patch, y // patch] for x, y in model.cells()}
    return model, palette


def edit(random, model, palette, *grids):
    cells = random_block(random, model)[: random.choice([1, 1, 20])]
    if random.random() < 0.6:
        values = [random.random() < 0.5 for _ in cells]
        model.open = (model.open - set(cells)) | set(compress(cells, values))
        for grid in grids:
            grid.set_walkable(cells, values)
    else:
        cost = random_cost(random, palette)
        model.costs |= dict.fromkeys(cells, cost)
        for grid in grids:
            grid.set_cost(cells, cost)


def check_field(field, model, goals):
    known = model.distances(*goals, backward=True)
    expected = [known.get(cell, math.inf) for cell in model.cells()]
    np.testing.assert_allclose(field.distance.ravel(), expected, rtol=1e-5)
    for cell in model.cells():
        ahead = field.next_cell(cell)
        assert (ahead is None) == (cell in goals or cell not in known)
        if ahead:
            assert math.isclose(
                model.step_cost(cell, ahead) + known[ahead], known[cell], rel_tol=1e-5
            )


@pytest.mark.parametrize("width", [1, 15, 16, 17, 31])
@pytest.mark.parametrize("height", [1, 15, 16, 17, 31])
def test_sizes_round_the_block_edges(random, kernels, width, height):
    for _ in range(3):
        model, _ = block_model(random, sides=(width, height))
        grid, goals = model.grid(), random_cells(random, model, 2)
        check_field(grid.flow_field(goals), model, goals)
        for prepared in range(4):
            if prepared == 2:
                grid.prepare()
            start, goal = random_cell(random, model), random_cell(random, model)
            model.check(grid.find_path(start, goal), start, [goal])


@seeds
def test_options_through_edits(random, kernels, seed):
    for _ in range(5):
        model, palette = block_model(random)
        grid = model.grid()
        if random.random() < 0.6:
            grid.prepare()
        for _ in range(6):
            size, nearest = random.choice([1, 1, 2, 3]), random.random() < 0.5
            start, goals = random_cell(random, model), random_cells(random, model, 3)
            blocked = random.choice([[], random_cells(random, model, 30)])
            path = grid.find_path_to_any(
                start, goals, agent_size=size, blocked=blocked, nearest=nearest
            )
            model.seen_by(size, blocked, [start, *goals]).check(path, start, goals, nearest=nearest)
            edit(random, model, palette, grid)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weighted", [False, True])
def test_preparation_survives_400_edits(random, weighted, seed):
    model, palette = block_model(random, weighted=weighted, sides=(47, 33))
    grid, unasked = model.grid(), model.grid()
    grid.prepare()
    unasked.prepare()
    for number in range(400):
        edit(random, model, palette, grid, unasked)
        start, goal = random_cell(random, model), random_cell(random, model)
        path = grid.find_path(start, goal)
        if number % 10 == 0:
            model.check(path, start, [goal])
        assert path.cost == close_to(grid.find_path(start, goal, method="astar").cost, 1e-5)
    twins = grid, unasked, pickle.loads(pickle.dumps(grid))
    for _ in range(30):
        ends = random_cell(random, model), random_cell(random, model)
        assert [answers(twin, [ends]) for twin in twins] == [answers(grid, [ends])] * 3
    assert all(twin.prepared for twin in twins)


@pytest.mark.parametrize("cost", [1, 3])
def test_preparation_still_saves_work_after_an_opening(cost):
    walkable = serpentine(201)
    grid, plain = (fm.Grid(walkable, cost=np.full(walkable.shape, cost)) for _ in range(2))
    grid.prepare()
    for each in grid, plain:
        each.set_walkable((100, 121), True)
        each.set_cost(each.cells_in((0, 0, 201, 20)), 2)  # so a uniform grid changes kind
    path, slow = (each.find_path((100, 100), (100, 140)) for each in (grid, plain))
    assert path.cost == slow.cost
    assert path.expanded < 0.7 * slow.expanded


def rubble(diagonals):
    """A grid where blocks beat jumps, as it is and prepared; and the ends of some long paths."""
    walkable = np.random.default_rng(0).random((400, 400)) > 0.3
    walkable[::50, :3] = walkable[::50, -3:] = True
    plain, grid = (fm.Grid(walkable, diagonals=diagonals) for _ in range(2))
    grid.prepare()
    return plain, grid, [((0, y), (399, 350 - y)) for y in range(0, 400, 50)]


def answers(grid, ends, **options):
    return [(path, path.expanded) for pair in ends for path in [grid.find_path(*pair, **options)]]


@pytest.mark.parametrize("diagonals", ["graze", "always"])  # the others have a tree of cuts
def test_a_regular_grid_takes_blocks_for_long_paths_where_they_win(diagonals):
    plain, grid, ends = rubble(diagonals)
    assert answers(pickle.loads(pickle.dumps(grid)), ends) == answers(grid, ends)
    assert answers(grid, ends) != answers(plain, ends)
    for options in {}, {"nearest": True}, {"blocked": plain.cells_in((200, 0, 1, 300))}:
        for pair in ends:
            path, expected = (each.find_path(*pair, **options) for each in (grid, plain))
            assert (path.status, path.cost) == (expected.status, close_to(expected.cost))
    near = [((x, 200), (x + 9, 205)) for x in range(0, 390, 10)]
    near = [pair for pair in near if plain.find_path(*pair).cost < 30]
    assert answers(grid, near) == answers(plain, near)
    assert answers(grid, ends, max_expanded=500) == answers(plain, ends, max_expanded=500)


@pytest.mark.parametrize("diagonals", ["graze", "always"])
def test_a_grid_that_keeps_jumps_has_a_table_only_once_it_is_irregular(diagonals):
    walkable = np.ones((300, 300), bool)
    walkable[20:, 150] = False
    plain, grid = (fm.Grid(walkable, diagonals=diagonals) for _ in range(2))
    ends = [((100, y), (200, y)) for y in range(100, 300, 50)]
    tracemalloc.start()
    try:
        grid.prepare()
        assert tracemalloc.get_traced_memory()[0] < 4 * walkable.size
    finally:
        tracemalloc.stop()
    assert answers(grid, ends) == answers(plain, ends)
    for each in grid, plain:
        each.set_cost(each.cells_in((0, 200, 300, 100)), 2)
    assert grid.find_path(*ends[0]).expanded < plain.find_path(*ends[0]).expanded
    for each in grid, plain:
        each.set_cost(walkable | True, 1)
    for ties in "any", "turns":  # the table that is left must not change an answer
        assert answers(grid, ends, ties=ties) == answers(plain, ends, ties=ties)


@seeds
def test_a_refreshed_field_equals_a_new_one(random, kernels, seed):
    for _ in range(6):
        model, palette = block_model(random, weighted=random.random() < 0.7)
        palette = random.choice([palette, palette, PALETTES[1]])
        grid, goals = model.grid(), random_cells(random, model, 3)
        size = random.choice([1, 1, 2])
        field = grid.flow_field(goals, agent_size=size)
        distance, direction = field.distance, field.direction
        for _ in range(30):
            for _ in range(random.choice([1, 1, 5])):
                edit(random, model, palette, grid)
            if goals and random.random() < 0.1:
                model.open ^= {goals[0]}
                grid.set_walkable(goals[0], goals[0] in model.open)
            field.refresh()
            new = grid.flow_field(goals, agent_size=size)
            assert not field.stale
            np.testing.assert_array_equal(distance, new.distance)
            np.testing.assert_array_equal(direction, new.direction)
        check_field(field, model.seen_by(size), goals)


def test_a_field_catches_up_with_more_edits_than_are_kept():
    grid = fm.Grid(np.ones((300, 300), bool))
    field = grid.flow_field((0, 0))
    grid.set_cost(grid.cells_in((100, 0, 20, 300)), 3)
    field.refresh()
    assert field.distance_at((299, 0)) == 339


def test_a_loaded_field_can_be_refreshed():
    grid = fm.Grid(np.ones((3, 40), bool))
    grid, field = pickle.loads(pickle.dumps((grid, grid.flow_field((0, 0), agent_size=2))))
    grid.set_walkable((20, 1), False)
    field.refresh()
    assert (field.distance_at((10, 0)), field.distance_at((30, 0))) == (10, math.inf)


def test_a_repair_that_outgrows_narrow_labels():
    walkable = serpentine(101)
    walkable[:, 50] = True
    grid = fm.Grid(walkable, cost=np.full(walkable.shape, 255))
    field = grid.flow_field((0, 0))
    grid.set_walkable([(50, y) for y in range(1, 101, 2)], False)
    field.refresh()
    assert field.distance_at((100, 100)) == 255 * (51 * 100 + 100)


def wide_model(random):
    """Its distances need wide labels."""
    model, _ = block_model(random, sides=random.choices(SIDES[2:], k=2))
    model.cost_rule, model.step_size = random.choice(["enter", "mean"]), random.choice(STEP_SIZES)
    free_share, greatest = random.choice([0, 0.2]), random.choice([6, 12])
    model.costs = {
        cell: 0 if random.random() < free_share else 10 ** random.uniform(-2, greatest)
        for cell in model.cells()
    }
    return model


@pytest.mark.parametrize("wide", [False, True], ids=["narrow", "wide"])
def test_the_kernels_give_the_same_bits(random, wide):
    for _ in range(12):
        model = wide_model(random) if wide else block_model(random)[0]
        ends = [(random_cell(random, model), random_cell(random, model)) for _ in range(8)]
        results = []
        for allowed in False, True:
            use_vectors(allowed)
            grid = model.grid()
            fields = [grid.flow_field(ends[0], outward=outward) for outward in (False, True)]
            arrays = [(field.distance.tobytes(), field.direction.tobytes()) for field in fields]
            unprepared = answers(grid, ends)
            grid.prepare()
            results.append((unprepared, answers(grid, ends), arrays))
        assert results[0] == results[1]


@pytest.mark.parametrize("method", ["auto", "astar"])
@pytest.mark.parametrize("cost", [2, 0.5])
def test_no_detour_across_an_empty_room(method, cost):
    grid = fm.Grid(np.ones((25, 40), bool), diagonals="always", diagonal_cost=1)
    grid.set_cost((39, 24), cost)
    start, goal = (2, 20), (37, 20)
    for path in (
        grid.find_path(start, goal, method=method),
        grid.flow_field(goal).path_from(start),
        grid.reachable(start, 35).path_to(goal),
    ):
        assert (path.corners.tolist(), path.cost) == ([[2, 20], [37, 20]], 35)
    assert grid.flow_field(goal).distance_at((30, 10)) == grid.reachable(goal, 10).cost_to((30, 10))
    assert grid.flow_field(goal).distance_at((30, 10)) == 10


def test_a_diagonal_that_costs_two_steps_is_preferred_to_them():
    grid = fm.Grid(np.ones((40, 40), bool), cost=np.full((40, 40), 2), diagonal_cost=2)
    grid.set_cost((39, 0), 1)
    for path in grid.find_path((0, 0), (30, 30)), grid.flow_field((30, 30)).path_from((0, 0)):
        assert (path.corners.tolist(), path.cost) == ([[0, 0], [30, 30]], 120)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("cost_rule", ["enter", "mean"])
def test_costs_over_a_wide_range(random, cost_rule, prepared):
    model = Model(90, 90, set(), cost_rule=cost_rule)
    model.open = set(model.cells())
    model.costs = {cell: 10 ** random.uniform(-2, 6) for cell in model.cells()}
    model.costs |= {(45, y): 1e9 for y in range(90)}
    grid = model.grid()
    if prepared:
        grid.prepare()
    model.check(grid.find_path((0, 0), (89, 89)), (0, 0), [(89, 89)])
    check_field(grid.flow_field((3, 80)), model, [(3, 80)])


def test_a_field_along_a_very_long_path():
    walkable = serpentine(1900)
    field = fm.Grid(walkable, cost=np.full(walkable.shape, 255)).flow_field((0, 0))
    assert field.distance_at((0, 1898)) == 255 * (950 * 1899 + 1898)


@seeds
def test_a_large_agent_among_many_blocked_cells(random, seed):
    """Here the footprints are counted over the map, rather than listed one by one."""
    model, _ = block_model(random, sides=(31, 31))
    model.open = set(model.cells())
    grid, size = model.grid(), random.randint(5, 8)
    blocked = [(x, y) for x in range(12, 19) for y in range(random.randint(16, 30))]
    goals = [(x, y) for x in range(20, 31) for y in range(random.randint(1, 9))]
    path = grid.find_path_to_any((0, 0), goals, agent_size=size, blocked=blocked, nearest=True)
    model.seen_by(size, blocked, [(0, 0), *goals]).check(path, (0, 0), goals, nearest=True)
    assert grid.to_array().all()


def test_one_value_for_each_cell_and_one_cell_s_cost():
    grid = fm.Grid([[True, False, True]], cost=[[2, 3, 4]])
    grid.set_walkable([(0, 0), (1, 0)], [False, True])
    assert (grid.to_array().tolist(), grid.version) == ([[False, True, True]], 1)
    assert [grid.cost_at((x, 0)) for x in range(3)] == [2, 3, 4]
    with pytest.raises(ValueError, match="one for each of 2 cells"):
        grid.set_walkable([(0, 0), (1, 0)], [True] * 3)
    with pytest.raises(TypeError, match="value must be True or False"):
        grid.set_walkable([(0, 0), (1, 0)], [1, 0])
    with pytest.raises(IndexError, match="outside the grid"):
        grid.cost_at((3, 0))
    assert grid.version == 1
