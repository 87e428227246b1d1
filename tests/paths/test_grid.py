"""Making, editing and saving grids, and what they refuse."""

import math
import pickle
import pickletools
from collections.abc import Sequence

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fastmove as fm
from tests.paths.oracle import ascii_grid

MAP = np.array([[mark == "." for mark in row] for row in ("..#...", ".##.#.", "....#.")])


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        MAP.tolist(),
        np.asfortranarray(MAP),
        MAP.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
        read_only(MAP),
        Image.fromarray(MAP),
        (MAP * np.uint8(255)).view(bool),
    ],
    ids=["lists", "fortran", "strided", "read-only", "pillow", "bytes of 255"],
)
def test_every_form_of_array_gives_the_same_path(form):
    grid = fm.Grid(form)
    assert (grid.width, grid.height) == (6, 3)
    assert grid.find_path((0, 0), (5, 2)) == fm.Grid(MAP).find_path((0, 0), (5, 2))
    assert grid.find_path((0, 0), (5, 2)).cost == 11


def test_inputs_and_outputs_are_copies():
    walkable, cost = MAP.copy(), np.full(MAP.shape, 2.0)
    grid = fm.Grid(walkable, cost=cost)
    walkable[:], cost[:] = False, 9
    grid.to_array()[:], grid.cost_array()[:] = False, 9
    assert grid.find_path((0, 0), (5, 2)).cost == 22


@pytest.mark.parametrize("filler", [0, -1, math.inf])
def test_walls_may_have_any_cost(filler):
    grid = fm.Grid(MAP, cost=np.where(MAP, 2, filler))
    grid.set_walkable((2, 0), True)
    assert grid.find_path((1, 0), (3, 0)).cost == 3


@pytest.mark.parametrize(
    ("walkable", "options", "error", "message"),
    [
        ([[0, 1]], {}, TypeError, "tiles == 0"),
        ([True, False], {}, ValueError, "rows of booleans"),
        (None, {}, ValueError, "rows of booleans"),
        ([[True], [True, False]], {}, ValueError, "different lengths"),
        ([[]], {}, ValueError, "at least one cell"),
        (np.broadcast_to(True, (1, 32_768)), {}, ValueError, "32,767"),
        (np.broadcast_to(True, (30_000, 30_000)), {}, ValueError, "67,108,864"),
        (MAP, {"cost": [[1]]}, ValueError, "shape"),
        (MAP, {"cost": MAP * 2e12}, ValueError, r"cost must be.* at cell \(0, 0\)"),
        (MAP, {"cost": MAP * math.nan}, ValueError, "nan"),
        (MAP, {"cost": MAP}, TypeError, "numbers"),
        (MAP, {"diagonals": True}, ValueError, "'graze'"),
        (MAP, {"diagonal_cost": 2.5}, ValueError, "diagonal_cost must be from 1 to 2"),
        (MAP, {"cell_size": (1, 0)}, ValueError, "cell_size's height"),
        (MAP, {"origin": (math.inf, 0)}, ValueError, "the x of origin"),
    ],
)
def test_bad_grids(walkable, options, error, message):
    with pytest.raises(error, match=message):
        fm.Grid(walkable, **options)


@pytest.mark.parametrize(
    ("cell", "error", "message"),
    [
        ((1, 4), IndexError, r"5 wide and 2 high; cells are \(x, y\)"),
        ((-1, 0), IndexError, "outside"),
        ((2**64, 0), IndexError, "outside"),
        ((0.5, 0), TypeError, "cell_at"),
        (np.zeros(2), TypeError, "two ints"),
        ((1, 1, 1), ValueError, r"\(x, y\)"),
        (None, TypeError, "None"),
        ("ab", TypeError, "'ab'"),
    ],
)
def test_bad_cells_change_nothing(cell, error, message):
    grid = ascii_grid("..... .....")
    for call in (
        lambda: grid.find_path(cell, (0, 0)),
        lambda: grid.find_path((0, 0), cell),
        lambda: grid.find_path((0, 0), (1, 0), blocked=[cell]),
        lambda: grid.connected((0, 0), cell),
        lambda: grid.is_walkable(cell),
        lambda: grid.center_of(cell),
        lambda: grid.set_walkable(cell, False),
        lambda: grid.set_walkable([(0, 0), cell], False),
        lambda: grid.set_cost([(0, 0), cell], 2),
    ):
        with pytest.raises(error, match=message):
            call()
    assert grid.to_array().all()
    assert grid.version == 0


@pytest.mark.parametrize(
    "option",
    [
        {"method": "jps"},
        {"max_expanded": -1},
        {"max_expanded": 1.5},
        {"nearest": "no"},
        {"agent_size": 0},
        {"blocked": 3},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        fm.Grid(MAP).find_path((0, 0), (1, 0), **option)


@pytest.mark.parametrize("cost", [-1, 2e12, math.nan, [2, -1], [1, 2, 3]])
def test_bad_costs_change_nothing(cost):
    grid = fm.Grid(MAP)
    with pytest.raises(ValueError, match="cost must be"):
        grid.set_cost([(0, 0), (1, 0)], cost)
    assert (grid.cost_array() == 1).all()


@pytest.mark.parametrize(
    "cells",
    [
        (1, 0),
        [1, 0],
        np.array([1, 0]),
        [(1, 0)],
        {(1, 0)},
        np.array([[1, 0]], np.uint8),
        np.array([[False, True, False]]),
    ],
)
def test_any_form_of_cells_serves(cells):
    grid = ascii_grid("...")
    grid.set_walkable(cells, False)
    grid.set_cost(cells, 4)
    assert grid.to_array().tolist() == [[True, False, True]]
    assert grid.cost_array().tolist() == [[1, 4, 1]]


def test_version_counts_only_changes():
    grid = ascii_grid("..")
    grid.set_walkable((0, 0), True)
    grid.set_walkable([], False)
    grid.set_cost((0, 0), 1)
    assert grid.version == 0
    grid.set_walkable((0, 0), False)
    grid.set_cost([(0, 0), (1, 0)], [2, 3])
    assert grid.version == 2


def test_cells_and_points():
    grid = ascii_grid("... ...", cell_size=(10, 20), origin=(-5, 100))
    assert grid.center_of((2, 1)) == (20, 130)
    assert [grid.cell_at(point) for point in [(5, 119.9), (-5.1, 100)]] == [(1, 0), (-1, 0)]
    assert [cell in grid for cell in [(2, 1), (-1, 0), (0, 2)]] == [True, False, False]
    assert grid.cells_in((5, 110, 10, 99)).tolist() == [[1, 0], [1, 1]]
    assert grid.cells_in((-99, 0, 5, 5)).shape == grid.cells_in((6, 110, 0, 5)).shape == (0, 2)


@given(st.floats(0.01, 1000), st.integers(0, 98))
def test_a_cell_is_found_from_its_own_rect(size, x):
    grid = ascii_grid("." * 99, cell_size=size)
    assert grid.cell_at((x * size, 0)) == grid.cell_at(grid.center_of((x, 0))) == (x, 0)
    assert grid.cells_in((x * size, 0, size, size)).tolist() == [[x, 0]]


def test_a_path_is_a_sequence_of_tuples():
    path = ascii_grid("... ##. ##.").find_path((0, 0), (2, 2))
    cells = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)]
    assert isinstance(path, Sequence)
    assert (list(path), list(reversed(path)), path[1:3]) == (cells, cells[::-1], cells[1:3])
    assert (path[-1], path.index([2, 0]), (1, 1) in path) == ((2, 2), 2, False)
    assert path.corners.tolist() == [[0, 0], [2, 0], [2, 2]]
    assert (path.cells.dtype, path.cells.flags.writeable) == (np.int32, False)
    assert np.array(path).tolist() == path.cells.tolist()
    assert repr(path) == "<Path FOUND: 5 cells from (0, 0) to (2, 2), cost 4>"
    with pytest.raises(IndexError, match="5 cells"):
        path[5]


def test_pickles_name_only_public_classes():
    grid = fm.Grid(MAP, cost=MAP * 2, cell_size=(2, 3), origin=(4, 5))
    grid.prepare()
    path = grid.find_path((0, 0), (5, 2))
    saved = pickle.dumps((grid, path, path.status), protocol=3)
    names = {name for code, name, _ in pickletools.genops(saved) if code.name == "GLOBAL"}
    assert names == {"fastmove Grid", "fastmove Path", "fastmove Status", "builtins getattr"}
    twin, twin_path, _ = pickle.loads(saved)
    assert (twin.center_of((0, 0)), twin.prepared, twin_path) == ((5, 6.5), True, path)


def test_a_later_format_is_refused():
    grid = fm.Grid(MAP)
    with pytest.raises(ValueError, match="format 99"):
        grid.__setstate__(grid.__getstate__() | {"format": 99})
