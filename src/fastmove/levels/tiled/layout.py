"""How a map's cells are laid out: as rectangles, diamonds or hexes."""

import math
import re
from dataclasses import replace

from fastmove._base.checks import show
from fastmove._base.types import Point
from fastmove.levels import fields
from fastmove.levels.fields import Record
from fastmove.levels.model import LevelData
from fastmove.levels.tiled.tile_data import CellRect
from fastmove.paths.grid import HexLayout

_RENDER_ORDERS = ("right-down", "right-up", "left-down", "left-up")
_HEX_LAYOUTS: dict[str, tuple[HexLayout, HexLayout]] = {
    "x": ("even-q", "odd-q"),
    "y": ("even-r", "odd-r"),
}


def empty_level(level: Record, source: str, name: str) -> LevelData:
    """A level with a map's orientation and size of cell, and no cells yet."""
    orientation = fields.text(level, "orientation")
    width = fields.number(level, "tilewidth", None, 1)
    height = fields.number(level, "tileheight", None, 1)
    plain = LevelData(source=source, name=name, size=(0, 0), tile_size=(width, height), layers=[])
    match orientation:
        case "orthogonal":
            order = level.get("renderorder")  # Tiled takes any other word for the default
            return replace(plain, render_order=str(order)) if order in _RENDER_ORDERS else plain
        case "isometric":
            return replace(
                plain,
                orientation="isometric",
                tile_size=(height, height),
                diamond_width=width,
                screen_origin=(fields.whole(level, "height", 0) * width // 2, 0.0),
            )
        case "hexagonal":
            axis = fields.choice(level, "staggeraxis", _HEX_LAYOUTS, "y")
            odd = fields.choice(level, "staggerindex", ("odd", "even"), "odd") == "odd"
            side = fields.number(level, "hexsidelength", 0, 0)
            # Tiled rounds the size down, so that a hex's slanted sides span whole pixels.
            kept = 0 if _rounds_hexes_to_even(level) else side
            across, down = (kept, 0) if axis == "x" else (0, kept)
            size = max(width - (width - across) % 2, 2.0), max(height - (height - down) % 2, 2.0)
            layout = _HEX_LAYOUTS[axis][odd]
            return replace(
                plain, orientation="hexagonal", tile_size=size, hex=layout, hex_side=side
            )
        case other:
            raise ValueError(
                f"its orientation is {show(other)}; only orthogonal, isometric and hexagonal "
                "maps are read"
            )


def _rounds_hexes_to_even(level: Record) -> bool:
    """Whether a map was laid out by Tiled before 1.10.1, which rounded a hex's whole size."""
    version = re.match(r"([01])\.(\d{1,3})\.(\d{1,3})", str(level.get("tiledversion")))
    return version is not None and tuple(map(int, version.groups())) < (1, 10, 1)


def with_cells(level: LevelData, cells: CellRect) -> LevelData:
    """The level over a rect of the map's cells, whose first row and column become number 0."""
    layout = level.hex
    if layout:
        axis, first = ("x", cells.x) if layout.endswith("q") else ("y", cells.y)
        layout = _HEX_LAYOUTS[axis][(layout.startswith("odd") + first) % 2]
    origin = cell_origin(level, cells.x, cells.y)
    return replace(level, size=(cells.width, cells.height), origin=origin, hex=layout)


def offset_margins(offsets: list[Point]) -> tuple[int, int, int, int]:
    """How far layers with these offsets reach past the map: left, top, right and bottom."""
    xs, ys = zip((0.0, 0.0), *offsets, strict=True)
    return math.ceil(-min(xs)), math.ceil(-min(ys)), math.ceil(max(xs)), math.ceil(max(ys))


def cell_origin(level: LevelData, column: int, row: int) -> Point:
    across, down = level.hex_pitch if level.hex else level.tile_size
    return column * across, row * down


def world_offset(level: LevelData, offset: Point) -> Point:
    """A layer's offset, which Tiled measures on the screen, in the level's own space."""
    return level.isometric.unmoved().from_screen(*offset) if level.isometric else offset
