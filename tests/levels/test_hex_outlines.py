"""A hexagonal level's grid has the outlines that Tiled draws, whatever their side."""

import copy
import json
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.levels.test_tiled import json_map, things, tiles

COUNT, BREADTH, LENGTH = 4, 40, 64  # hexes each way, and a hex's size across and along its sides

layouts = pytest.mark.parametrize("layout", ["odd-r", "even-r", "odd-q", "even-q"])
sides = pytest.mark.parametrize("side", [0, 16, 32, 48, 64])


def load(folder, layout, side, *objects):
    index, axis = layout.split("-")
    width, height = (BREADTH, LENGTH) if axis == "r" else (LENGTH, BREADTH)
    size = {"width": COUNT, "height": COUNT}
    level = json_map(tiles([0] * COUNT**2, **size), things(*objects), **size)
    level |= {"orientation": "hexagonal", "tilewidth": width, "tileheight": height}
    level |= {"hexsidelength": side, "staggerindex": index, "staggeraxis": "xy"[axis == "r"]}
    (folder / "hexes.tmj").write_text(json.dumps(level))
    return fm.load_level(folder / "hexes.tmj")


def outlines(layout, side):
    """Each cell's corners, in order."""
    rise, half = (LENGTH - side) / 2, BREADTH / 2
    xs = [half, BREADTH, BREADTH, half, 0, 0]
    corners = np.column_stack([xs, [0, rise, rise + side, LENGTH, rise + side, rise]])
    order = 1 if layout.endswith("r") else -1
    for column, row in np.ndindex(COUNT, COUNT):
        corner = (
            column * BREADTH + half * (row % 2 == layout.startswith("odd")),
            row * (rise + side),
        )
        yield (column, row)[::order], (corners + corner)[:, ::order]


def drawn_under(layout, side, rect):
    """The cells that no line separates from a rect, which may be a point."""
    x, y, width, height = rect
    box = np.array([(x, y), (x + width, y), (x, y + height), (x + width, y + height)])
    cells = set()
    for cell, corners in outlines(layout, side):
        edges = corners[1:4] - corners[:3]
        axes = np.vstack([edges[edges.any(axis=1)][:, ::-1] * (1, -1), np.eye(2)]).T
        own, other = corners @ axes, box @ axes
        if ((own.min(0) < other.max(0)) & (other.min(0) < own.max(0))).all():
            cells.add(cell)
    return cells


@layouts
@sides
def test_points_and_rects_find_the_hexes_drawn_there(tmp_path, random, layout, side):
    grid = load(tmp_path, layout, side).grid(solid=[])
    for cell, corners in outlines(layout, side):
        center = corners.mean(axis=0)
        assert grid.center_of(cell) == pytest.approx(center)
        for place in *corners, *(corners + np.roll(corners, 1, axis=0)) / 2:
            assert grid.cell_at(center + 0.999 * (place - center)) == cell
    for _ in range(20):
        rect = [random.uniform(-20, 200) for _ in "xy"] + [random.uniform(0, 20) for _ in "xy"]
        assert set(map(tuple, grid.cells_in(rect).tolist())) == drawn_under(layout, side, rect)


@pytest.mark.parametrize(("side", "y"), [(16, 41), (48, 54)])
def test_an_object_closes_the_hex_drawn_under_it(tmp_path, side, y):
    rect = {"x": 39.5, "y": y, "width": 1, "height": 1}
    grid = load(tmp_path, "odd-r", side, rect).grid(solid="Things")
    closed = set(map(tuple, np.argwhere(~grid.to_array().T).tolist()))
    assert closed == drawn_under("odd-r", side, rect.values())


def test_the_outlines_survive_saves_and_snapshots(tmp_path):
    grid = load(tmp_path, "odd-r", 16).grid(solid=[])
    usual = fm.Grid(grid.to_array(), hex="odd-r", cell_size=grid.cell_size, origin=grid.origin)
    point = 20, 62  # just inside the first hex's bottom point
    assert usual.cell_at(point) != (0, 0)
    fm.snapshot(grid).restore()
    for each in grid, copy.copy(grid), copy.deepcopy(grid), pickle.loads(pickle.dumps(grid)):
        assert each.cell_at(point) == (0, 0)
