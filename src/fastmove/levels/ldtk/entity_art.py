"""Fits each entity's tile to its box, in the way that its definition's render mode says."""

import math
from typing import NamedTuple

from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point, Rect
from fastmove.levels import fields
from fastmove.levels.fields import Record
from fastmove.levels.ldtk.definitions import Definitions
from fastmove.levels.ldtk.records import positive
from fastmove.levels.model import Picture, TileSheet

_FIRST_ID = 2**30  # past any tileset's, so that `Level.tile_image` never confuses the two
# A few bytes can repeat a tile over a vast box. Past this many pieces in a level, tiles stretch.
_MAX_PIECES = 2**18


class _Span(NamedTuple):
    """Along one axis, a part of a tile and where in the entity's box it is drawn."""

    source_start: int
    source_length: int
    start: float
    length: float


class EntityArt:
    """The pictures of a level's entities. Each part of an image that they use is its own sheet."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._ids: dict[tuple[str, tuple[int, int], tuple[int, int]], int] = {}
        self._sheets: list[TileSheet] = []
        self._pieces_left = _MAX_PIECES

    def sheets(self, pictures: list[Picture]) -> tuple[TileSheet, ...]:
        """The sheets that some pictures use, in order of id."""
        return tuple(self._sheets[id - _FIRST_ID] for id in sorted({each[0] for each in pictures}))

    def pictures(self, entity: Record, rect: Rect) -> list[Picture]:
        tile = fields.child(entity, "__tile")
        if not tile or not (sheet := self._definitions.tileset(tile, "tilesetUid").sheet):
            return []
        if "srcRect" in tile:  # before 1.0
            tile = dict(
                zip("xywh", fields.whole_numbers(tile, "srcRect", MAX_COORDINATE), strict=False)
            )
        x, y = fields.whole(tile, "x"), fields.whole(tile, "y")
        size = positive(tile, "w"), positive(tile, "h")
        definition = self._definitions.entity(entity, "defUid")
        opacity = fields.number(definition, "tileOpacity", 1, 0, 1)
        columns, rows = self._spans(definition, size, rect[2:])
        return [
            (
                self._id(
                    sheet.image,
                    (x + column.source_start, y + row.source_start),
                    (column.source_length, row.source_length),
                ),
                (rect[0] + column.start, rect[1] + row.start, column.length, row.length),
                0,
                0.0,
                opacity,
            )
            for row in rows
            for column in columns
        ]

    def _spans(self, definition: Record, size: tuple[int, int], box: Point) -> list[list[_Span]]:
        """The columns and the rows of the pieces to draw."""
        if not all(box):
            return [[], []]
        mode = fields.text(definition, "tileRenderMode", "Stretch")
        pivot = fields.number(definition, "pivotX"), fields.number(definition, "pivotY")
        ratios = box[0] / size[0], box[1] / size[1]
        scale = {"FitInside": min(ratios), "Cover": max(ratios)}.get(mode, 1.0)
        if mode in ("FitInside", "FullSizeUncropped"):
            return [[_uncropped(*axis, scale)] for axis in zip(size, box, pivot, strict=True)]
        if mode in ("Cover", "FullSizeCropped", "Crop"):  # the last is an old name
            return [[_cropped(*axis, scale)] for axis in zip(size, box, pivot, strict=True)]
        if mode in ("Repeat", "NineSlice"):
            axes = list(zip(size, box, _borders(definition, mode), strict=True))
            pieces = math.prod(length / max(tile - sum(ends), 1) + 3 for tile, length, ends in axes)
            if pieces <= self._pieces_left:
                self._pieces_left -= int(pieces)
                return [_repeated(tile, int(length), *ends) for tile, length, ends in axes]
        return [[_Span(0, tile, 0, length)] for tile, length in zip(size, box, strict=True)]

    def _id(self, image: str, corner: tuple[int, int], size: tuple[int, int]) -> int:
        unused = _FIRST_ID + len(self._sheets)
        id = self._ids.setdefault((image, corner, size), unused)
        if id == unused:
            self._sheets.append(TileSheet(id, id + 1, image, size, corner=corner))
        return id


def _borders(definition: Record, mode: str) -> tuple[tuple[int, int], tuple[int, int]]:
    """The parts of a tile that do not repeat: left and right, then top and bottom."""
    if mode == "NineSlice":
        match fields.whole_numbers(definition, "nineSliceBorders", MAX_COORDINATE):
            case [top, right, bottom, left]:
                return (left, right), (top, bottom)
    return (0, 0), (0, 0)


def _uncropped(tile: int, box: float, pivot: float, scale: float) -> _Span:
    return _Span(0, tile, (box - tile * scale) * pivot, tile * scale)


def _cropped(tile: int, box: float, pivot: float, scale: float) -> _Span:
    length = min(box, tile * scale)
    kept = max(round(length / scale), 1)  # a source is whole pixels
    return _Span(round((tile - kept) * pivot), kept, (box - length) * pivot, length)


def _repeated(tile: int, box: int, before: int, after: int) -> list[_Span]:
    """The tile's two ends once each, and its middle repeated between them."""
    middle, stop = tile - before - after, box - after
    if middle <= 0:
        return [_Span(0, tile, 0, box)]
    spans = [_Span(0, before, 0, before)]
    for start in range(before, stop, middle):
        length = min(middle, stop - start)
        spans.append(_Span(before, length, start, length))
    spans.append(_Span(tile - after, after, stop, after))
    return [span for span in spans if span.length]
