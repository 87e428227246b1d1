"""A restored grid or flow field answers exactly as it did, down to the choice among equal paths."""

import pickle
import random
import tracemalloc

import numpy as np
import pytest

import fastmove as fm
from fastmove.paths.history._snapshots import clear_all_but_walls

WIDTH, HEIGHT = 41, 35  # several blocks each way, and no whole number of pages


def any_cell(rng):
    return rng.randrange(WIDTH), rng.randrange(HEIGHT)


def edit(grid, rng, kinds):
    cells = [any_cell(rng) for _ in range(rng.choice([1, 3, 150]))]
    match rng.choice(kinds):
        case "walls":
            grid.set_walkable(cells, [rng.random() < 0.75 for _ in cells])
        case "costs":
            grid.set_cost(cells, rng.choice([1, 2, 7, 0.5, 0.3, 1 / 7]))
        case "uniform":
            grid.set_cost(np.ones((HEIGHT, WIDTH), bool), 1)
        case "steps":
            ends = [rng.choice(grid.neighbours(cell)) for cell in cells]
            grid.set_step(cells, ends, rng.random() < 0.5, both_ways=rng.random() < 0.5)
        case "links":
            start, end = rng.choice([*grid.links(), ((0, 0), (30, 30)), (cells[0], (5, 20))])
            if start != end:
                grid.set_link(start, end, rng.choice([None, 1, 4]))
        case "prepare":
            grid.prepare()


def contents(grid):
    """All that a pickle holds of a grid, less its version."""
    return grid._fields() | {"version": None}


def read(field):
    return field.stale, field.distance.tobytes(), field.direction.tolist()


def play(grid, field, seed, kinds):
    rng, seen = random.Random(seed), [contents(grid), read(field)]
    for _ in range(3):
        for size in 1, 1, 1 if grid.hex else 2:
            start, goal = any_cell(rng), any_cell(rng)
            path = grid.find_path(start, goal, agent_size=size)
            seen += path.cells.tolist(), path.cost, grid.connected(start, goal)
        if rng.random() < 0.7:
            edit(grid, rng, kinds)
        if rng.random() < 0.5:
            field.refresh()
        seen.append(read(field))
    return seen


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("kinds", "layout"),
    [
        (["walls", "walls", "prepare"], None),
        (["walls", "costs", "costs", "uniform", "prepare"], None),
        (["walls", "costs", "steps", "links", "prepare"], None),
        (["walls", "costs", "steps", "links"], "odd-r"),
    ],
)
def test_snapshots_replay_in_any_order(seed, kinds, layout):
    rng = random.Random(seed)
    grid = fm.Grid(np.random.default_rng(seed).random((HEIGHT, WIDTH)) < 0.8, hex=layout)
    field, outsider = grid.flow_field([(3, 3), (20, 20)]), grid.flow_field([(9, 30), (30, 9)])
    moments, versions = [], {}
    for number in range(14):
        twins = pickle.loads(pickle.dumps((grid, field)))
        snapshot, seen = fm.snapshot(field), play(grid, field, seed * 100 + number, kinds)
        assert play(*twins, seed * 100 + number, kinds) == seen
        moments.append((snapshot, seed * 100 + number, seen))
        if rng.random() < 0.2 and len(moments) > 1:
            del moments[rng.randrange(len(moments))]
        if rng.random() < 0.6:
            snapshot, script, seen = rng.choice(moments)
            outsider.refresh()
            before, version = cells_of(grid), grid.version
            snapshot.restore()
            assert outsider.stale == (grid.version > version) == (cells_of(grid) != before)
            assert versions.setdefault(grid.version, cells_of(grid)) == cells_of(grid)
            outsider.refresh()
            assert np.allclose(outsider.distance, grid.flow_field([(9, 30), (30, 9)]).distance)
            assert play(grid, field, script, kinds) == seen


def cells_of(grid):
    arrays = grid.to_array(), grid.cost_array(), grid.closed_steps()
    return [array.tobytes() for array in arrays], grid.links()


def test_edits_that_cancel_out_leave_the_version():
    grid = fm.Grid(np.ones((4, 4), bool))
    first = fm.snapshot(grid)
    grid.set_walkable((1, 1), False)
    second = fm.snapshot(grid)
    grid.set_walkable((1, 1), True)
    first.restore()
    assert grid.version == 2
    second.restore()
    assert (grid.version, grid.is_walkable((1, 1))) == (3, False)


def test_views_of_a_field_stay_good():
    grid = fm.Grid(np.ones((1, 5), bool))
    field = grid.flow_field((0, 0))
    distance, direction, snapshot = field.distance, field.direction, fm.snapshot(field)
    grid.set_walkable((2, 0), False)
    field.refresh()
    grid.set_link((0, 0), (4, 0))  # which needs a wider array of directions
    field.refresh()
    snapshot.restore()
    assert distance.tolist() == [[0, 1, 2, 3, 4]]
    assert direction[0, :, 0].tolist() == [0, -1, -1, -1, -1]
    assert np.shares_memory(direction, field.direction)
    assert not field.stale


def test_objects_that_were_made_again_come_back():
    grid = fm.Grid(np.ones((HEIGHT, WIDTH), bool))
    field, kinds = grid.flow_field((0, 0)), ["walls", "costs"]
    snapshot, seen = fm.snapshot(field), play(grid, field, 1, kinds)
    grid.__init__(np.ones((2, 2), bool), cell_size=3)
    field.__setstate__(grid.flow_field((1, 1)).__getstate__())
    small = fm.snapshot(field)
    snapshot.restore()
    assert play(grid, field, 1, kinds) == seen
    small.restore()
    assert (grid.width, field.distance_at((0, 1))) == (2, 1)


def test_the_log_is_small_and_goes_with_the_last_snapshot():
    everywhere = np.ones((256, 256), bool)
    grid = fm.Grid(everywhere)
    tracemalloc.start()
    try:
        snapshot = fm.snapshot(grid)
        assert tracemalloc.get_traced_memory()[0] < 4096
        for value in False, True, False:
            grid.set_walkable(everywhere, value)
        assert tracemalloc.get_traced_memory()[0] < 5 * everywhere.size
        del snapshot
        grid.set_walkable(everywhere, True)
        assert tracemalloc.get_traced_memory()[0] < 2 * everywhere.size
    finally:
        tracemalloc.stop()


def two_halls():
    """A prepared grid with costs, and a closed door that would change most of its distances."""
    cost = np.random.default_rng(0).integers(1, 9, (200, 200))
    walkable = cost > 0
    walkable[1:, 100] = False
    grid = fm.Grid(walkable, cost=cost)
    grid.prepare()
    return grid


SHORT_CUTS = {
    "door": lambda grid, y: grid.set_walkable((100, y), True),
    "cost": lambda grid, y: grid.set_cost([(x, y) for x in range(99)], 0.5),
    "link": lambda grid, y: grid.set_link((90, y), (110, y)),
    "more than the journal keeps": lambda grid, y: grid.set_cost(grid.cells_in((0, 0, y, 99)), 1),
}


def crossings(grid):
    paths = (grid.find_path((y // 3, y), (150, 199 - y)) for y in range(0, 200, 25))
    return [(path, path.expanded) for path in paths]


@pytest.mark.parametrize("searches_first", [False, True])
@pytest.mark.parametrize("short_cut", SHORT_CUTS)
def test_a_restore_does_not_measure_the_landmarks_again(short_cut, searches_first):
    grid, moments = two_halls(), []
    for y in 60, 120, 180:
        if searches_first:
            crossings(grid)
        moments.append((fm.snapshot(grid), crossings(pickle.loads(pickle.dumps(grid)))))
        SHORT_CUTS[short_cut](grid, y)
    for number in 0, 2, 1, 1, 2, 0:
        snapshot, seen = moments[number]
        SHORT_CUTS[short_cut](grid, 199)
        assert crossings(grid) != seen
        snapshot.restore()
        tracemalloc.start()
        try:
            assert crossings(grid) == seen
            assert tracemalloc.get_traced_memory()[1] < grid.width * grid.height  # no new table
        finally:
            tracemalloc.stop()


def test_a_table_measured_after_a_snapshot_is_not_restored_with_it():
    walkable = two_halls().to_array()
    grid = fm.Grid(walkable)
    grid.prepare()
    snapshot, twin = fm.snapshot(grid), pickle.loads(pickle.dumps(grid))
    mud = grid.cells_in((0, 0, 20, 200))
    grid.set_cost(mud, 2)
    SHORT_CUTS["door"](grid, 100)
    crossings(grid)
    grid.prepare()
    snapshot.restore()
    for each in grid, twin:
        each.set_cost(mud, 2)
    assert crossings(grid) == crossings(twin)


def test_repairs_are_logged_only_while_a_snapshot_lives():
    grid = two_halls()
    SHORT_CUTS["door"](grid, 10)  # the first repair allocates scratch, which stays
    crossings(grid)
    tracemalloc.start()
    try:
        snapshot = fm.snapshot(grid)
        SHORT_CUTS["door"](grid, 100)
        crossings(grid)
        assert tracemalloc.get_traced_memory()[0] > 4 * grid.width * grid.height
        del snapshot
        SHORT_CUTS["door"](grid, 199)
        crossings(grid)
        assert tracemalloc.get_traced_memory()[0] < grid.width * grid.height
    finally:
        tracemalloc.stop()


def test_clearing_makes_a_grid_as_new_and_can_be_undone():
    """A world does this to a grid that is younger than the snapshot being restored."""
    walkable = np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.8
    grid = fm.Grid(walkable)
    grid.set_cost([(1, 1), (2, 2)], [0.3, 1 / 7])
    grid.set_link((0, 0), (9, 9))
    grid.prepare()
    snapshot, before = fm.snapshot(grid), contents(grid)
    clear_all_but_walls(grid._nav_map)
    assert contents(grid) == contents(fm.Grid(walkable))
    snapshot.restore()
    assert contents(grid) == before
