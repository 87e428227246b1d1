"""Where a tree of cuts would cost more than it saves, a prepared grid does without it."""

import copy

import numpy as np
import pytest

import fastmove as fm
from tests.memory import peak_bytes
from tests.paths.prepared import lattice

SIDE = 256


def has_tree(grid, agent_size=1):
    return grid._nav_map.dissections()[agent_size] is not None


def random_cells(count, seed=0):
    return np.random.default_rng(seed).integers(SIDE, size=(count, 2))


def open_ground():
    return fm.Grid(np.ones((SIDE, SIDE), bool))


def add_post(grid, cell):
    grid.set_walkable(cell, False)


def add_mud(grid, cell):
    grid.set_cost(grid.cells_in((*cell, 3, 3)), 3)


def add_fence(grid, cell):
    grid.set_step(cell, (cell[0] ^ 1, cell[1]), False)


def twins(walkable):
    """Prepared, and not."""
    prepared = fm.Grid(walkable)
    prepared.prepare()
    assert has_tree(prepared)
    return prepared, fm.Grid(walkable)


@pytest.fixture
def town(random):
    return lattice(random, SIDE, SIDE, 8, 2, 0.6)


@pytest.mark.parametrize("add", [add_post, add_mud, add_fence])
def test_open_ground_gives_up_its_tree_at_the_same_edit_however_it_came_there(add):
    grid, cells = open_ground(), random_cells(250).tolist()
    grid.prepare()
    for cell in cells[:5]:
        add(grid, cell)
    twin, snapshot = copy.deepcopy(grid), fm.snapshot(grid)

    def history(each, searches):
        trees = []
        for cell in cells[5:]:
            add(each, cell)
            trees.append(has_tree(each))
            if searches:
                each.find_path(cell, (0, 0))
        return trees

    expected = history(grid, searches=False)
    assert expected[0]
    assert not expected[-1]
    assert history(twin, searches=True) == expected
    snapshot.restore()
    assert history(grid, searches=True) == expected
    grid.prepare()
    assert grid.prepared
    assert not has_tree(grid)


@pytest.mark.parametrize("agent_size", [1, 2])
def test_scattered_posts_get_no_tree_and_rooms_do(town, agent_size):
    posts, rooms = open_ground(), fm.Grid(town)
    posts.set_walkable(random_cells(400), False)
    for grid in posts, rooms:
        grid.prepare(agent_size=agent_size)
    assert not has_tree(posts, agent_size)
    assert has_tree(rooms, agent_size)


def test_a_town_that_grows_on_open_ground_keeps_its_tree(town):
    grid = open_ground()
    grid.prepare()
    for side in range(16, SIDE + 1, 16):
        grid.set_walkable(np.argwhere(~town[:side, :side])[:, ::-1], False)
    assert has_tree(grid)


def test_a_tree_that_is_slow_to_repair_is_given_up_though_it_beats_jumps():
    """Two maps side by side: jumps are slow in the winding one, and the other has wide cuts."""
    walkable = np.ones((SIDE, 2 * SIDE), bool)
    walkable[1:-1:2, SIDE:] = walkable[1:, SIDE] = False
    walkable[1::4, -1] = walkable[3::4, SIDE + 1] = True
    grid, _ = twins(walkable)
    grid.set_walkable(random_cells(800), False)
    assert not has_tree(grid)


@pytest.mark.parametrize("is_outward", [True, False])
def test_distances_between_one_cell_and_all_are_flooded(town, is_outward):
    prepared, plain = twins(town)
    ends = ((0, 0), town) if is_outward else (town, (0, 0))
    costs, expected = prepared.distances(*ends), plain.distances(*ends)
    assert np.count_nonzero(costs != expected) < 200  # the tree's samples round differently
    np.testing.assert_allclose(costs, expected, rtol=1e-4)
    peaks = [peak_bytes(lambda grid=grid: grid.distances(*ends)) for grid in (prepared, plain)]
    assert peaks[0] < 1.5 * peaks[1]


def test_a_wide_matrix_takes_memory_in_proportion_to_its_size(town):
    prepared, plain = twins(town)
    starts, goals = random_cells(60), random_cells(12_000, seed=1)
    costs = prepared.distances(starts, goals, workers=1)
    np.testing.assert_allclose(costs[:3], plain.distances(starts[:3], goals), rtol=1e-4)
    assert peak_bytes(lambda: prepared.distances(starts, goals, workers=1)) < 4 * costs.nbytes


def test_the_nearest_of_many_goals_is_found_by_jumps(town):
    prepared, plain = twins(town)
    goals = random_cells(60)
    for start in random_cells(20, seed=1):
        path, expected = (grid.find_path_to_any(start, goals) for grid in (prepared, plain))
        assert (path, path.expanded) == (expected, expected.expanded)


@pytest.mark.parametrize("convert", [np.nonzero, lambda mask: mask.astype(int)])
def test_a_mask_in_another_form_gets_a_hint(convert):
    grid = open_ground()
    with pytest.raises(ValueError, match="boolean mask"):
        grid.distances((0, 0), convert(grid.to_array()))
