"""A map's walls and costs as an image."""

import io
import math

import numpy as np
from PIL import Image

from fastmove._base.types import BoolArray, FloatArray

WALL = (43, 48, 64)
GROUND = (244, 240, 230)  # the cheapest cells
_DEAR_GROUND = (176, 148, 96)  # the dearest

_TARGET_SIDE = 1024  # pixels: cells are enlarged to fill up to this
_MAX_SIDE = 2048  # pixels: past this, several cells share a pixel
_MAX_ZOOM = 32  # pixels to a cell


def ground(walkable: BoolArray, costs: FloatArray) -> Image.Image:
    """One pixel to a cell, by way of a palette: 0 is wall, and 1 to 255 run from cheap to dear."""
    shades = walkable.astype(np.uint8)
    costs = costs[walkable]
    if costs.size and costs.min() < costs.max():
        dearness = np.log(costs / costs.min())  # so that one extreme does not flatten the rest
        shades[walkable] = 1 + np.rint(254 * dearness / dearness.max())
    palette = np.vstack([WALL, np.linspace(GROUND, _DEAR_GROUND, 255).round()])
    image = Image.fromarray(shades)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image.convert("RGB")


def pixels_per_cell(size: tuple[int, int]) -> float:
    """A whole number, or one over a whole number, that gives a picture of a handy size."""
    if max(size) > _MAX_SIDE:
        return 1 / math.ceil(max(size) / _MAX_SIDE)
    return min(max(_TARGET_SIDE // max(size), 1), _MAX_ZOOM)


def enlarged(cells: Image.Image, oversampling: int = 1) -> Image.Image:
    scale = pixels_per_cell(cells.size)
    cells = cells.reduce(max(1, round(1 / scale)))
    zoom = math.ceil(scale) * oversampling
    return cells.resize((cells.width * zoom, cells.height * zoom), Image.Resampling.NEAREST)


def as_png(cells: Image.Image) -> bytes:
    file = io.BytesIO()
    enlarged(cells).save(file, "PNG")
    return file.getvalue()
