"""Which part of which image goes where, to draw a level as its editor does."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from fastmove._base.types import FloatArray, Point, Rect
from fastmove.levels.contents import sheet_of
from fastmove.levels.errors import LevelError
from fastmove.levels.model import FLIP_DIAGONAL, LevelData, LevelLayer, TileSheet, fitted

Source: TypeAlias = tuple[int, int, int, int]


class Sprite(NamedTuple):
    """One tile to draw, from `Level.sprites`: cut it out, flip it, scale it, then rotate it.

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


def source_of(sheet: TileSheet, id: int) -> Source:
    if not sheet.columns and id > sheet.first:
        raise LevelError(f"the tileset of {sheet.image} does not give its width; save it again")
    row, column = divmod(id - sheet.first, sheet.columns or 1)
    (x, y), (width, height), spacing = sheet.corner, sheet.size, sheet.spacing
    return x + column * (width + spacing), y + row * (height + spacing), width, height


def layer_sprites(level: LevelData, layer: LevelLayer) -> Iterator[Sprite]:
    """A layer's sprites, from the back to the front. A tile with no art has none."""
    if layer.kind == "tiles" and not layer.placed:
        yield from _cell_sprites(level, layer)
    left, top = layer.origin
    rect: Rect
    for id, x, y, flip, opacity in layer.placed:
        if sheet := sheet_of(layer, id):
            source = source_of(sheet, id)
            rect = left + x + sheet.offset[0], top + y + sheet.offset[1], *sheet.size
            yield Sprite(sheet.image, source, rect, flip, 0.0, opacity * layer.opacity, layer.name)
    for id, rect, flip, rotation, opacity in layer.pictures:
        if sheet := sheet_of(layer, id):
            source, opacity = source_of(sheet, id), opacity * layer.opacity
            yield Sprite(sheet.image, source, rect, flip, rotation, opacity, layer.name)


def _cell_sprites(level: LevelData, layer: LevelLayer) -> Iterator[Sprite]:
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
    art = {
        id: (sheet.image, source_of(sheet, id), _drawn_box(sheet, cell_size))
        for id in np.unique(ids).tolist()
        if (sheet := sheet_of(layer, id))
    }
    rotations = {(x, y): sixths * math.tau / 6 for x, y, sixths in layer.turns}
    cells = ids, flips, columns, rows, lefts[order], bottoms[order]
    for id, flip, column, row, left, bottom in zip(*(each.tolist() for each in cells), strict=True):
        if id in art:
            image, source, (x, y, width, height) = art[id]
            if flip & FLIP_DIAGONAL:  # its bottom left stays where it is
                y, width, height = y + height - width, height, width
            rect = left + x, bottom + y, width, height
            rotation = rotations.get((column, row), 0.0)
            yield Sprite(image, source, rect, flip, rotation, layer.opacity, layer.name)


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
