"""Which part of which image goes where, to draw a level as its editor does."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from fastmove._base.types import FloatArray, Point, Rect
from fastmove.levels.art_files import art_size
from fastmove.levels.colors import Rgba
from fastmove.levels.contents import sheet_of
from fastmove.levels.errors import Within
from fastmove.levels.image_layers import ImagePlacer
from fastmove.levels.model import (
    FLIP_DIAGONAL,
    Frames,
    LevelData,
    LevelLayer,
    Picture,
    Source,
    TileSheet,
    fitted,
)


class Sprite(NamedTuple):
    """One thing to draw, from `Level.sprites`: cut it out, flip it, scale it, then rotate it.

    Attributes:
        image: The path of the art file, which may not exist.
        source: The tile's `(x, y, width, height)` in that image, from its top left.
        rect: The `(x, y, width, height)` that it fills on the screen, before any rotation.
        flip: A sum of 4 horizontal, 2 vertical and 1 diagonal. The diagonal flip swaps x and y,
            and comes first.
        rotation: In radians, clockwise about the centre of `rect`.
        opacity: From 0 to 1.
        layer: The name of its layer.
    """

    image: str
    source: Source
    rect: Rect
    flip: int
    rotation: float
    opacity: float
    layer: str


Sprite.__module__ = "fastmove"
ColoredSprite: TypeAlias = tuple[Sprite, Rgba | None, Rgba | None]  # its transparent colour, tint


def source_of(sheet: TileSheet, id: int) -> Source:
    (x, y), (width, height), spacing = sheet.corner, sheet.size, sheet.spacing
    columns = sheet.columns
    if not columns and id > sheet.first:
        with Within(f"the tileset of {sheet.image} does not give its width"):
            columns = (art_size(sheet.image)[0] - x + spacing) // max(width + spacing, 1)
    row, column = divmod(id - sheet.first, max(columns, 1))
    return x + column * (width + spacing), y + row * (height + spacing), width, height


def colored_sprites(
    level: LevelData, layers: list[LevelLayer], time: float
) -> Iterator[ColoredSprite]:
    """The sprites of some layers, from the back to the front. A tile with no art has none."""
    images = ImagePlacer(level)
    for layer in layers:
        if image := layer.image:
            for source, rect in images.copies(layer):
                sprite = Sprite(image.path, source, rect, 0, 0.0, layer.opacity, layer.name)
                yield sprite, image.transparent, layer.tint
        art_of = cache(partial(_art_at, layer, time))
        for id, rect, flip, rotation, opacity in _pictures(level, layer):
            if art := art_of(id):
                sheet, source = art
                opacity *= layer.opacity
                sprite = Sprite(sheet.image, source, rect, flip, rotation, opacity, layer.name)
                yield sprite, sheet.transparent, layer.tint


def _art_at(layer: LevelLayer, time: float, id: int) -> tuple[TileSheet, Source] | None:
    if frames := layer.animations.get(id):
        id = _frame_at(frames, time)
    sheet = sheet_of(layer, id)
    return (sheet, source_of(sheet, id)) if sheet else None


def _frame_at(frames: Frames, time: float) -> int:
    """The id that is shown. As in Tiled, an animation stops at a frame of no duration."""
    ids, durations = zip(*frames, strict=True)
    ends = list(accumulate(durations))
    milliseconds = round(Fraction(time) * 1000, 6)  # 1.001 s is just short of 1,001 ms until then
    if 0 in durations:
        return int(ids[min(bisect_right(ends, milliseconds), durations.index(0))])
    return int(ids[bisect_right(ends, milliseconds % ends[-1])])


def _pictures(level: LevelData, layer: LevelLayer) -> Iterator[Picture]:
    """Where each tile is drawn. Every frame of an animation fills the same rect."""
    if layer.kind == "tiles" and not layer.placed:
        yield from _cell_pictures(level, layer)
    left, top = layer.origin
    for id, x, y, flip, opacity in layer.placed:
        if sheet := sheet_of(layer, id):
            across, down, width, height = sheet.placed_rect(flip, layer.tile_size)
            yield id, (left + x + across, top + y + down, width, height), flip, 0.0, opacity
    yield from layer.pictures


def _cell_pictures(level: LevelData, layer: LevelLayer) -> Iterator[Picture]:
    rows, columns = np.nonzero(layer.ids)
    lefts, bottoms = _cell_corners(level, layer, columns.astype(float), rows.astype(float))
    order = np.lexsort(
        (
            -lefts if level.render_order.startswith("left") else lefts,
            -bottoms if level.render_order.endswith("up") else bottoms,
        )
        if level.isometric is None
        else (columns, columns + rows)
    )
    rows, columns = rows[order], columns[order]
    ids = layer.ids[rows, columns]
    flips = np.zeros_like(ids) if layer.flips is None else layer.flips[rows, columns]
    cell_size = level.isometric[:2] if level.isometric else layer.tile_size
    boxes = {
        id: _drawn_box(sheet, cell_size)
        for id in np.unique(ids).tolist()
        if (sheet := sheet_of(layer, id))
    }
    rotations = {(x, y): sixths * math.tau / 6 for x, y, sixths in layer.turns}
    cells = ids, flips, columns, rows, lefts[order], bottoms[order]
    for id, flip, column, row, left, bottom in zip(*(each.tolist() for each in cells), strict=True):
        if id in boxes:
            x, y, width, height = boxes[id]
            if flip & FLIP_DIAGONAL:  # its bottom left stays where it is
                y, width, height = y + height - width, height, width
            rect = left + x, bottom + y, width, height
            yield id, rect, flip, rotations.get((column, row), 0.0), 1.0


def _cell_corners(
    level: LevelData, layer: LevelLayer, columns: FloatArray, rows: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The bottom left of the box round each cell, on the screen."""
    (left, top), (width, height) = layer.origin, layer.tile_size
    if diamond := level.isometric:
        x, y = diamond.to_screen(left + columns * width, top + rows * height)
        return x - diamond.width / 2, y + diamond.height
    across, down = width, height
    if level.hex:
        across, down = level.hex_pitch
        shifted = level.hex.startswith("odd")
        if level.hex.endswith("r"):
            columns = columns + (rows % 2 == shifted) / 2
        else:
            rows = rows + (columns % 2 == shifted) / 2
    return left + columns * across, top + rows * down + height


def _drawn_box(sheet: TileSheet, cell_size: Point) -> Rect:
    """Where a tile is drawn, from the bottom left of its cell."""
    box = cell_size if sheet.fills_cell else sheet.size
    x, y, width, height = fitted(sheet.size, box, sheet.offset, sheet.keeps_aspect)
    return x, y - box[1], width, height
