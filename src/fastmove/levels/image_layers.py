"""Where image layers lie on the screen, and the extent of the picture, which they can widen."""

import math
from contextlib import suppress
from functools import cached_property

from fastmove._base.types import Rect
from fastmove.levels.art_files import art_size
from fastmove.levels.errors import LevelError
from fastmove.levels.model import LayerImage, LevelData, LevelLayer, Source

_MAX_COPIES = 2**20  # of repeating images, since a few bytes can repeat a pixel over a vast map


def picture_rect(level: LevelData) -> Source:
    """The part of the screen that the editor exports, in whole pixels."""
    x, y, width, height = level.drawn_cells or level.screen_rect
    low, high = [x, y], [x + width, y + height]
    widening = level.layers if level.drawn_cells else []  # LDtk crops its background instead
    for layer in widening:
        with suppress(LevelError):  # as in Tiled, an image that cannot be read has no extent
            if layer.image:
                _, rect = _first_copy(level, layer, layer.image)
                for axis in 0, 1:
                    if not layer.image.repeats[axis]:
                        low[axis] = min(low[axis], rect[axis])
                        high[axis] = max(high[axis], rect[axis] + rect[axis + 2])
    left, top = (math.floor(low[axis]) - level.margins[axis] for axis in (0, 1))
    right, bottom = (math.ceil(high[axis]) + level.margins[axis + 2] for axis in (0, 1))
    return left, top, right - left, bottom - top


class ImagePlacer:
    """Places the images of a level's layers, whose copies share one limit."""

    def __init__(self, level: LevelData) -> None:
        self._level, self._count = level, 0

    @cached_property
    def _area(self) -> Source:
        return picture_rect(self._level)

    def copies(self, layer: LevelLayer) -> list[tuple[Source, Rect]]:
        """The source and rect of each copy. An image that repeats fills the picture."""
        if layer.image is None:
            return []
        source, rect = _first_copy(self._level, layer, layer.image)
        if min(source[2:]) <= 0:
            return []
        if not any(layer.image.repeats):
            return [(source, rect)]
        area = self._area
        starts = [
            _starts(rect[axis], source[axis + 2], area[axis], area[axis + 2]) if repeats else None
            for axis, repeats in enumerate(layer.image.repeats)
        ]
        self._count += math.prod(len(each) for each in starts if each)
        if self._count > _MAX_COPIES:
            raise LevelError(
                f"with layer {layer.name!r}, its images repeat {self._count:,} times; "
                f"the limit is {_MAX_COPIES:,}"
            )
        columns, rows = (
            [_cut(start, source[axis::2], area[axis::2]) for start in each]
            if each
            else [(source[axis], source[axis + 2], rect[axis], rect[axis + 2])]
            for axis, each in enumerate(starts)
        )
        return [
            ((u, v, across, down), (x, y, width, height))
            for v, down, y, height in rows
            for u, across, x, width in columns
        ]


def _first_copy(level: LevelData, layer: LevelLayer, image: LayerImage) -> tuple[Source, Rect]:
    source = image.source or (0, 0, *art_size(image.path))
    x, y = level.isometric.unmoved().to_screen(*layer.origin) if level.isometric else layer.origin
    x, y = round(x, 6), round(y, 6)  # undoes the error of projecting there and back
    return source, (x, y, source[2] * image.scale[0], source[3] * image.scale[1])


def _starts(place: float, size: int, low: int, length: int) -> range:
    """Along one axis, where the copies that cover a span start, if one starts at `place`."""
    return range(low - (low - math.floor(place + 0.5)) % size, low + length, size)


def _cut(
    start: int, source: tuple[int, ...], span: tuple[int, ...]
) -> tuple[int, int, float, float]:
    """Along one axis, the part of a copy within a span: its source, then where it is drawn."""
    first, stop = max(start, span[0]), min(start + source[1], sum(span))
    return source[0] + first - start, stop - first, first, stop - first
