"""Turns the chosen tiles and objects of a level into a Grid, of squares or of hexes."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmove._base.limits import check_size
from fastmove._base.types import BoolArray, Point, Rect
from fastmove.collision.shapes import Ladder
from fastmove.collision.tile_layer import TileLayer, checked_tile_size
from fastmove.collision.world_grid import close_steps, rasterize
from fastmove.levels.building.gaps import check_spread, close_gaps
from fastmove.levels.building.outlines import TOLERANCE
from fastmove.levels.building.pieces import Piece
from fastmove.levels.building.shaping import Part
from fastmove.levels.building.trapezoids import PieceBudget, Trapezoid
from fastmove.levels.building.world import PartGroup, WorldBuilder
from fastmove.levels.errors import Within
from fastmove.levels.model import LevelData
from fastmove.paths.frame import LONGEST_HEX_TIP, HexFrame
from fastmove.paths.grid import Grid

_TOUCH_MARGIN = 1e-6  # in cells: a shape that reaches no farther into a cell only touches it
_COLUMN_COST = 0.1  # of closing one column's cells under a slanted edge, in pieces
_CELLS_PER_PIECE = 1000  # how many hexes can be closed in the time that a piece takes to make


def build_grid(builder: WorldBuilder, options: dict[str, Any]) -> Grid:
    level, budget = builder.level, builder.budget
    if options.pop("hex", None) not in (None, level.hex):
        raise ValueError(
            f"the level's hexes are {level.hex!r}, so its grid takes no other hex"
            if level.hex
            else "a level's cells are rectangles, so its grid takes no hex; to read a layer as "
            "hexes, use fm.Grid(level.layers[name].ids == 0, hex=...)"
        )
    layers, of_tiles, of_objects = builder.walls(for_grid=True)
    if level.hex:
        return _hex_grid(builder, layers, _parts_of(of_objects), options)

    groups = of_tiles + of_objects
    frames = {(layer.rect, layer.tile_size) for layer in layers if layer.has_shapes}
    if builder.parts:  # a project's layers need not reach all its levels
        frames = {(level.rect, tile_size) for _, tile_size in frames}
    extent, size = (
        frames.pop() if len(frames) == 1 and not of_objects else (level.rect, level.tile_size)
    )
    size = checked_tile_size("cell_size", options.pop("cell_size", size))
    if builder.parts:
        check_spread(level, builder.parts, size)
    world = builder.assemble(layers, groups, False)
    with Within(level.source):
        walkable, left, above = rasterize(world._registry.scene, 1, extent, size)
        for part in _parts_of(groups):
            if isinstance(part, Trapezoid):
                _close_squares(walkable, part.moved(-extent[0], -extent[1]), size, budget)
    if builder.parts:
        close_gaps(walkable, [part.rect for part in builder.parts], extent[:2], size)
    options.setdefault("origin", extent[:2])
    grid = Grid(walkable, cell_size=size, **options)
    close_steps(grid, left, above)
    return grid


def _parts_of(groups: list[PartGroup]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def _close_squares(walkable: BoolArray, area: Trapezoid, cell: Point, budget: PieceBudget) -> None:
    """Close the cells that a slanted trapezoid overlaps, a column at a time."""
    columns = _overlapped(area.left, area.right, cell[0], walkable.shape[1])
    budget.spend(_COLUMN_COST * len(columns))
    for x in columns:
        part = area.part(max(area.left, x * cell[0]), min(area.right, (x + 1) * cell[0]))
        rows = _overlapped(min(part.tops), max(part.bottoms), cell[1], walkable.shape[0])
        walkable[rows.start : rows.stop, x] = False


def _overlapped(low: float, high: float, side: float, count: int) -> range:
    first, stop = math.floor(low / side + _TOUCH_MARGIN), math.ceil(high / side - _TOUCH_MARGIN)
    return range(max(first, 0), max(min(stop, count), 0))


def _hex_grid(
    builder: WorldBuilder, layers: list[TileLayer], parts: list[Part], options: dict[str, Any]
) -> Grid:
    """A tile closes its own hex, and an object every hex that it overlaps."""
    level, budget = builder.level, builder.budget
    with Within(level.source):
        check_size("the level's grid", *level.size)
        frame, walkable = _hex_frame(level), np.ones(level.size[::-1], bool)
        for layer in layers:
            if layer.has_shapes:
                # Taken as rectangles, a layer's cells show which of its tiles are solid.
                scene = builder.assemble([layer], [], False)._registry.scene
                closed = ~rasterize(scene, 1, layer.rect, layer.tile_size)[0]
                _close(walkable, np.argwhere(closed.T) + _first_hex(level, layer))
        for part in parts:
            for x, y, width, height in _boxes(part, budget):
                cells = frame.cells_in(
                    (x, y, max(width, _TOUCH_MARGIN), max(height, _TOUCH_MARGIN))
                )
                budget.spend(len(cells) / _CELLS_PER_PIECE)
                _close(walkable, cells)
    place: dict[str, Any] = {"cell_size": frame.cell_size, "origin": frame.origin}
    grid = Grid(walkable, hex=level.hex, **place | options)
    grid._assemble(grid._nav_map, grid.cell_size, grid.origin, frame.tip)
    return grid


def _hex_frame(level: LevelData) -> HexFrame:
    """The box is sized to match the centres, and the tip to match the outlines."""
    assert level.hex is not None
    (across, down), by_columns = level.hex_pitch, level.hex.endswith("q")
    size = (across / 0.75, down) if by_columns else (across, down / 0.75)
    left, top = (level.origin[i] + (level.tile_size[i] - size[i]) / 2 for i in (0, 1))
    pitch, length = (across, size[0]) if by_columns else (down, size[1])
    tip = min(max(pitch - level.hex_side, 0) / length, LONGEST_HEX_TIP)
    return HexFrame(*level.size, size, (left, top), level.hex, tip)


def _first_hex(level: LevelData, layer: TileLayer) -> list[int]:
    """The level's cell that is nearest a layer's first, since a layer may be offset."""
    return [round((layer.origin[i] - level.origin[i]) / level.hex_pitch[i]) for i in (0, 1)]


def _boxes(part: Part, budget: PieceBudget) -> Iterator[Rect]:
    """Rects that cover a solid part, to within the tolerance."""
    if isinstance(part, Piece):
        if not (isinstance(part.shape, Ladder) or part.shape.one_way):
            (x, y, width, height), (left, top, right, bottom, *_) = part.rect, part.shape.outline()
            yield (
                x + left * width,
                y + top * height,
                (right - left) * width,
                (bottom - top) * height,
            )
        return
    rise = max(abs(last - first) for first, last in (part.tops, part.bottoms))
    count = max(math.ceil(min(rise, part.right - part.left) / TOLERANCE), 1)
    budget.spend(count)
    for left, right in pairwise(np.linspace(part.left, part.right, count + 1).tolist()):
        yield part.part(left, right).rect


def _close(walkable: BoolArray, cells: NDArray[Any]) -> None:
    x, y = cells[((cells >= 0) & (cells < walkable.shape[::-1])).all(axis=1)].T
    walkable[y, x] = False
