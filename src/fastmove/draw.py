"""Pictures for debugging and docs: a grid, and one overlay for each thing found on it."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw

from fastmove._base.checks import show
from fastmove._base.types import Point
from fastmove.levels.pixels import Color
from fastmove.paths.grid import Grid
from fastmove.paths.results import Path

_WALL = (43, 48, 64)
_GROUND = (244, 240, 230)  # the cheapest cells
_DEAR_GROUND = (176, 148, 96)  # the dearest
_INKS = ((226, 61, 76), (32, 122, 214), (24, 150, 100), (150, 82, 204), (236, 136, 24))

_TARGET_SIDE = 1024  # pixels: cells are enlarged to fill up to this
_MAX_SIDE = 2048  # pixels: past this, several cells share a pixel
_MAX_ZOOM = 32  # pixels to a cell
_OVERSAMPLING = 2  # Pillow's lines are jagged, so they are drawn larger and scaled down


def draw(grid: Grid, *paths: Path) -> Image.Image:
    """An RGB picture of `grid`, with each path in its own colour, from a ring to a dot.

    Walls are dark, and dearer ground is browner. No side is longer than 2,048 pixels.
    """
    if not isinstance(grid, Grid):
        raise TypeError(f"grid must be a Grid, not {show(grid)}")
    canvas = _Canvas(grid)
    for thing, ink in zip(paths, cycle(_INKS)):
        if isinstance(thing, Path):
            _draw_path(canvas, thing, ink)
        else:
            raise TypeError(f"draw takes a grid and then paths, not {show(thing)}")
    return canvas.image.reduce(_OVERSAMPLING)


class _Canvas:
    """A grid's picture, to draw on in cell units: cell (0, 0) spans (0, 0) to (1, 1)."""

    def __init__(self, grid: Grid) -> None:
        longest = max(grid.width, grid.height)
        zoom = min(max(_TARGET_SIDE // longest, 1), _MAX_ZOOM)
        shrink = math.ceil(longest / _MAX_SIDE)
        terrain = _terrain(grid).reduce(shrink)
        size = terrain.width * zoom * _OVERSAMPLING, terrain.height * zoom * _OVERSAMPLING

        self.grid = grid
        self.image = terrain.resize(size, Image.Resampling.NEAREST)
        self._pen = ImageDraw.Draw(self.image)
        self._scale = zoom * _OVERSAMPLING / shrink  # pixels to a cell
        self._stroke = max(zoom // 5, 3) * _OVERSAMPLING  # pixels

    def line(self, points: Sequence[Point], ink: Color) -> None:
        pixels = [(x * self._scale, y * self._scale) for x, y in points]
        self._pen.line(pixels, ink, self._stroke, joint="curve")

    def marker(self, point: Point, ink: Color, *, hollow: bool = False) -> None:
        x, y = point[0] * self._scale, point[1] * self._scale
        radius = 2.25 * self._stroke
        box = x - radius, y - radius, x + radius, y + radius
        self._pen.ellipse(box, _GROUND if hollow else ink, ink, self._stroke)


def _terrain(grid: Grid) -> Image.Image:
    """One pixel to a cell, by way of a palette: 0 is wall, and 1 to 255 run from cheap to dear."""
    walkable = grid.to_array()
    shades = walkable.astype(np.uint8)
    costs = grid.cost_array()[walkable]
    if costs.size and costs.min() < costs.max():
        dearness = np.log(costs / costs.min())  # so that one extreme does not flatten the rest
        shades[walkable] = 1 + np.rint(254 * dearness / dearness.max())
    palette = np.vstack([_WALL, np.linspace(_GROUND, _DEAR_GROUND, 255).round()])
    image = Image.fromarray(shades)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image.convert("RGB")


def _draw_path(canvas: _Canvas, path: Path, ink: Color) -> None:
    if not path:
        return
    grid = canvas.grid
    far_x, far_y = path.cells.max(axis=0)
    if far_x >= grid.width or far_y >= grid.height:
        raise ValueError(
            f"a path reaches x {far_x} and y {far_y}, outside the {grid.width}x{grid.height} grid"
        )
    centers = [(int(x) + 0.5, int(y) + 0.5) for x, y in (path[0], *path.corners, path[-1])]
    canvas.line(centers, ink)
    canvas.marker(centers[0], ink, hollow=True)
    canvas.marker(centers[-1], ink)
