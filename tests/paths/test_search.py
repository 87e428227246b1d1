"""Searches with known answers."""

import math
import tracemalloc

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import RULES, ascii_grid


@pytest.fixture(params=["auto", "astar"])
def method(request):
    return request.param


def serpentine(side):
    walkable = np.ones((side, side), dtype=bool)
    walkable[1::2] = False
    walkable[1::4, -1] = walkable[3::4, 0] = True
    return walkable


def test_open_ground(method):
    grid = ascii_grid("..... ..... .....")
    path = grid.find_path((0, 1), (4, 1), method=method)
    assert (list(path), path.cost) == ([(x, 1) for x in range(5)], 4)
    assert grid.find_path((0, 0), (2, 2), method=method).cost == 2 * math.sqrt(2)


def test_start_equals_goal(method):
    path = ascii_grid("..").find_path((1, 0), (1, 0), method=method)
    assert (list(path), path.cost, path.found) == ([(1, 0)], 0, True)


def test_the_same_search_twice(method):
    grid = ascii_grid("....#. .##... ...#.. .#....")
    before = grid.to_array()
    first = grid.find_path((0, 0), (5, 3), method=method)
    assert first.found
    assert grid.find_path((0, 0), (5, 3), method=method) == first
    assert (grid.to_array() == before).all()
    assert grid.version == 0


@pytest.mark.parametrize("rule", RULES)
def test_a_diagonal_gap(rule, method):
    path = ascii_grid(".# #.", diagonals=rule).find_path((0, 0), (1, 1), method=method)
    assert path.found == (rule == "always")


def test_cheap_cells_attract_the_path():
    grid = ascii_grid("..... .....", cost=[[1] * 5, [0.1] * 5], diagonals="never")
    path = grid.find_path((0, 0), (4, 0))
    assert (2, 1) in path
    assert path.cost == pytest.approx(1.5)


def test_a_full_height_wall(method):
    path = ascii_grid(".#. " * 201).find_path((0, 0), (2, 200), method=method)
    assert (path.status, path.cells.shape, bool(path)) == (fm.Status.UNREACHABLE, (0, 2), False)


def test_a_short_cut_opened_after_prepare(method):
    grid = ascii_grid("..#.. .##.. .#... .#.#. .....")
    grid.prepare()
    grid.set_walkable((2, 0), True)
    assert grid.prepared
    assert grid.find_path((0, 0), (4, 0), method=method).cost == 4


def test_a_door_or_a_swamp_that_comes_and_goes_keeps_the_preparation():
    grid = ascii_grid("..#.. ..... ..#..")
    grid.prepare()
    grid.set_walkable((2, 1), False)
    grid.set_walkable((2, 1), True)
    grid.set_cost((2, 1), 9)
    grid.set_cost((2, 1), 1)
    assert grid.prepared


@pytest.mark.parametrize("cost", [1, 255])
def test_preparation_saves_work(cost):
    walkable = serpentine(61) if cost > 1 else np.random.default_rng(1).random((61, 61)) > 0.2
    walkable[[30, 60], [30, 0]] = True
    grid = fm.Grid(walkable, cost=np.full(walkable.shape, cost))
    goal = (30, 40) if cost > 1 else (0, 60)
    plain = grid.find_path((30, 30), goal)
    grid.prepare()
    assert grid.find_path((30, 30), goal).expanded < 0.7 * plain.expanded


@pytest.mark.parametrize("cost", [1, 255])
def test_a_very_long_path_has_its_exact_cost(cost, method):
    walkable = serpentine(1900)
    grid = fm.Grid(walkable, cost=np.full(walkable.shape, cost))
    steps = 950 * 1899 + 1898
    assert grid.find_path((0, 0), (0, 1898), method=method).cost == cost * steps


def test_distances_too_long_for_32_bits_still_guide():
    grid = fm.Grid(serpentine(201), diagonal_cost=1)
    grid.prepare()
    assert grid.find_path((0, 0), (200, 200)).cost == 101 * 200 + 200


@pytest.mark.parametrize("shape", [(1, 32_767), (32_767, 1)])
def test_the_longest_side(shape, method):
    grid = fm.Grid(np.ones(shape, dtype=bool))
    assert len(grid.find_path((0, 0), (shape[1] - 1, shape[0] - 1), method=method)) == 32_767


def test_free_diagonals_do_not_zigzag(method):
    path = ascii_grid("....... " * 5, diagonal_cost=1).find_path((0, 2), (6, 2), method=method)
    assert path.corners.tolist() == [[0, 2], [6, 2]]


def test_nearest_stops_before_a_wall(method):
    path = ascii_grid("...#").find_path((0, 0), (3, 0), nearest=True, method=method)
    assert (path[-1], path.status, path.found) == ((2, 0), fm.Status.NEAREST, False)


@pytest.mark.parametrize(("start", "end"), [((0, 2), (1, 2)), ((4, 2), (3, 2))])
def test_nearest_ties_go_to_the_cheaper_path(start, end, method):
    grid = ascii_grid("..... ..... ..#.. ..... .....")
    assert grid.find_path(start, (2, 2), nearest=True, method=method)[-1] == end


def test_a_start_on_a_wall_goes_nowhere():
    grid = ascii_grid("#.")
    for goal in (0, 0), (1, 0):
        assert grid.find_path((0, 0), goal, nearest=True).status == fm.Status.UNREACHABLE


def test_each_size_takes_the_gap_that_it_fits():
    grid = ascii_grid("....... ...#... ...#... ...#... ....... ....... ...#...")
    paths = [grid.find_path((0, 0), (4, 0), agent_size=size) for size in (1, 2, 3)]
    assert (3, 0) in paths[0]
    assert (3, 4) in paths[1]
    assert paths[2].status == fm.Status.UNREACHABLE


def test_a_later_search_allocates_nothing_per_cell():
    grid = fm.Grid(serpentine(301))
    grid.find_path((0, 0), (0, 300), method="astar")
    tracemalloc.start()
    grid.find_path((5, 0), (5, 8), method="astar")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000
