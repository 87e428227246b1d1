"""A map as an image: its cells, costs, thin walls and links, on a canvas that takes overlays."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from fastmove._base.geometry import between, distance_between, length, part_way, times
from fastmove._base.types import BoolArray, Cell, FloatArray, IntArray, Point
from fastmove.paths.frame import Frame, HexFrame

Color: TypeAlias = tuple[int, int, int]

WALL = (43, 48, 64)
GROUND = (244, 240, 230)  # the cheapest cells
_COSTLY_GROUND = (176, 148, 96)  # the costliest
_LINK = (104, 110, 130)
_HEX_BORDER = (196, 192, 184)
COLORS = ((226, 61, 76), (32, 122, 214), (24, 150, 100), (150, 82, 204), (236, 136, 24))

_TARGET_SIDE = 1024  # pixels: cells are enlarged to fill up to this
_MAX_SIDE = 2048  # pixels: past this, several cells share a pixel
_MAX_ZOOM = 32  # pixels to a cell
_MIN_THICK_WALL_ZOOM = 10  # pixels to a cell: below this, thin walls would hide the cells
_MIN_HEX_ZOOM = 5  # pixels to a cell: smaller hexes are drawn as rectangles
_OVERSAMPLING = 2  # Pillow's lines are jagged, so they are drawn larger and scaled down
_DASH = 14  # pixels from one dash to the next

# A regular hex whose neighbours' centres are 1 away.
_HEX_SIDE = 1 / math.sqrt(3)
_POINTY_CORNERS = np.multiply(
    [(0, -1), (0.5, -0.5), (0.5, 0.5), (0, 1), (-0.5, 0.5), (-0.5, -0.5)], (1, _HEX_SIDE)
)


class Drawable(Protocol):
    """A Grid, as its picture sees it."""

    @property
    def hex(self) -> str | None: ...
    def closed_steps(self) -> IntArray: ...
    def links(self) -> Mapping[tuple[Cell, Cell], float]: ...


def ground(walkable: BoolArray, costs: FloatArray) -> Image.Image:
    """One pixel to a cell, by way of a palette: 0 is wall, and 1 to 255 run up in cost."""
    shades = walkable.astype(np.uint8)
    costs = costs[walkable]
    if costs.size and costs.min() < costs.max():
        # Logarithms, so that one extreme does not flatten the rest. Free ground is the lightest.
        log_costs = np.log(np.where(costs > 0, costs, costs[costs > 0].min()))
        log_costs += (costs > 0) * (costs.min() == 0) - log_costs.min()
        shades[walkable] = 1 + np.rint(254 * log_costs / log_costs.max())
    palette = np.vstack([WALL, np.linspace(GROUND, _COSTLY_GROUND, 255).round()])
    image = Image.fromarray(shades)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image.convert("RGB")


def pixels_per_cell(size: tuple[int, int]) -> float:
    """A whole number, or one over a whole number, that gives a picture of a handy size."""
    if max(size) > _MAX_SIDE:
        return 1 / math.ceil(max(size) / _MAX_SIDE)
    return min(max(_TARGET_SIDE // max(size), 1), _MAX_ZOOM)


def _enlarged(cells: Image.Image, oversampling: int = 1) -> Image.Image:
    scale = pixels_per_cell(cells.size)
    cells = cells.reduce(max(1, round(1 / scale)))
    zoom = math.ceil(scale) * oversampling
    return cells.resize((cells.width * zoom, cells.height * zoom), Image.Resampling.NEAREST)


class Canvas:
    """A picture to draw on in cell units: cell (0, 0) spans (0, 0) to (1, 1)."""

    def __init__(self, cells: Image.Image) -> None:
        self.zoom = pixels_per_cell(cells.size)
        self.image = _enlarged(cells, _OVERSAMPLING)
        self._pen = ImageDraw.Draw(self.image)
        self._scale = self.zoom * _OVERSAMPLING
        self._stroke = max(int(self.zoom) // 5, 3) * _OVERSAMPLING  # pixels

    def line(self, points: Sequence[Point], color: Color, *, thin: bool = False) -> None:
        pixels = [(x * self._scale, y * self._scale) for x, y in points]
        self._pen.line(pixels, color, _OVERSAMPLING + 1 if thin else self._stroke, joint="curve")

    def polygon(self, points: Sequence[Point], color: Color) -> None:
        pixels = [(x * self._scale, y * self._scale) for x, y in points]
        self._pen.polygon(pixels, color)

    def ellipse(self, center: Point, radii: Point, color: Color) -> None:
        """At least a pixel wide in the finished picture, however small."""
        x, y = (value * self._scale for value in center)
        half_width, half_height = (max(radius * self._scale, _OVERSAMPLING) for radius in radii)
        self._pen.ellipse((x - half_width, y - half_height, x + half_width, y + half_height), color)

    def arrowhead(self, base: Point, toward_tip: Point, color: Color) -> None:
        (x, y), (dx, dy) = base, toward_tip
        barbs = [(x + side * dy, y - side * dx) for side in (-0.6, 0.6)]
        self.polygon([(x + dx, y + dy), *barbs], color)

    def dashes(self, start: Point, end: Point, color: Color, *, thin: bool = False) -> None:
        count = max(round(distance_between(start, end) * self.zoom / _DASH), 2)
        for dash in range(count):
            ends = [part_way(start, end, (dash + part) / (count - 0.4)) for part in (0, 0.6)]
            self.line(ends, color, thin=thin)

    def path_line(self, points: Sequence[Point], color: Color) -> None:
        self.line([points[0], *points], color)
        self.path_ends(points[0], points[-1], color)

    def path_ends(self, start: Point, end: Point, color: Color) -> None:
        radius = 2.25 * self._stroke
        for point, fill in (start, GROUND), (end, color):
            x, y = point[0] * self._scale, point[1] * self._scale
            box = x - radius, y - radius, x + radius, y + radius
            self._pen.ellipse(box, fill, color, self._stroke)

    def finished(self) -> Image.Image:
        return self.image.reduce(_OVERSAMPLING)


class GridCanvas(Canvas):
    """A grid drawn from an image with a pixel to a cell. `frame` places cells on the canvas."""

    def __init__(self, grid: Drawable, cells: Image.Image) -> None:
        if grid.hex:
            size = (1, 2 * _HEX_SIDE) if grid.hex.endswith("r") else (2 * _HEX_SIDE, 1)
            self.frame: Frame = HexFrame(*cells.size, size, (0, 0), grid.hex)
            width, height = map(math.ceil, self.frame.far_corner)
            super().__init__(cells.resize((width, height), Image.Resampling.NEAREST))
            if self.zoom >= _MIN_HEX_ZOOM:
                self._draw_hexes(cells, grid.hex)
        else:
            self.frame = Frame(*cells.size, (1, 1), (0, 0))
            super().__init__(cells)
        self._draw_closed_steps(grid.closed_steps(), _HEX_SIDE if grid.hex else 1)
        for start, end in grid.links():
            self._draw_link(start, end)

    def _draw_hexes(self, cells: Image.Image, layout: str) -> None:
        corners = _POINTY_CORNERS if layout.endswith("r") else _POINTY_CORNERS[:, ::-1]
        self.image.paste("white", (0, 0, *self.image.size))
        for y, row in enumerate(np.asarray(cells).tolist()):
            for x, color in enumerate(row):
                pixels = (corners + self.frame.center_of((x, y))) * self._scale
                self._pen.polygon(pixels.ravel().tolist(), tuple(color), _HEX_BORDER)

    def _draw_closed_steps(self, steps: IntArray, side: float) -> None:
        closed = {(tuple(start), tuple(end)) for start, end in steps.tolist()}
        for start, end in sorted(closed):
            first, last = self.frame.center_of(start), self.frame.center_of(end)
            (x, y), (dx, dy) = part_way(first, last, 0.5), between(last, first)
            border = [(x + half * dy, y - half * dx) for half in (-side / 2, side / 2)]
            if (end, start) not in closed:
                self.line(border, WALL, thin=True)
                self.arrowhead((x, y), times((dx, dy), 0.3), WALL)
            elif start < end:
                self.line(border, WALL, thin=self.zoom < _MIN_THICK_WALL_ZOOM)

    def _draw_link(self, start: Cell, end: Cell) -> None:
        first, last = self.frame.center_of(start), self.frame.center_of(end)
        self.dashes(min(first, last), max(first, last), _LINK, thin=True)  # alike for both ways
        hop = between(first, last)
        head = times(hop, max(0.35, 6 / self.zoom) / length(hop))
        self.arrowhead(between(head, last), head, _LINK)


def as_png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
