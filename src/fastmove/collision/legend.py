"""Which shapes each tile id has."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove.collision.shapes import Shape, checked_shape

ShapeMap: TypeAlias = Mapping[Any, Shape | Sequence[Shape] | None]  # by id, range or (id, flip)
Form: TypeAlias = tuple[Shape, ...]

MAX_ID = 2**62
_MAX_FORMS = 2**16


class Legend:
    """Ids in sorted spans, so that a range of any length costs the same as one id."""

    def __init__(self, shapes: ShapeMap) -> None:
        if not isinstance(shapes, Mapping):
            raise TypeError(
                f"shapes must be a dict such as {{1: fm.SOLID}}, not {checks.show(shapes)}"
            )
        forms = {key: _form(key, value) for key, value in shapes.items()}
        self.flipped = {_flip_key(key): forms.pop(key) for key in shapes if isinstance(key, tuple)}
        self.spans = [(*_span(key), form) for key, form in forms.items()]
        numbers: dict[Form, int] = {(): 0}
        # Between each start and the next lies a span's form, or the empty one.
        self._starts: list[int] = []
        self._numbers = [0]
        for first, end, form in _disjoint(self.spans):
            self._starts += first, end
            self._numbers += numbers.setdefault(form, len(numbers)), 0
        self._flipped_numbers = {
            key: numbers.setdefault(form, len(numbers)) for key, form in self.flipped.items()
        }
        if len(numbers) > _MAX_FORMS:
            raise ValueError(f"shapes holds {len(numbers):,} shapes; the limit is {_MAX_FORMS:,}")
        self.forms = list(numbers)

    def number_of(self, tile: int) -> int:
        """A tile's place in `forms`."""
        return self._numbers[bisect_right(self._starts, tile)]

    def numbers_of(self, tiles: NDArray[Any], flips: NDArray[Any] | None) -> NDArray[np.uint16]:
        places = np.searchsorted(np.array(self._starts, np.int64), tiles, side="right")
        numbers = np.array(self._numbers, np.uint16)[places]
        if flips is not None and self.flipped:
            cells = np.nonzero(flips)
            keys = zip(tiles[cells].tolist(), flips[cells].tolist(), strict=True)
            numbers[cells] = [
                self._flipped_numbers.get(key, plain)
                for key, plain in zip(keys, numbers[cells], strict=True)
            ]
        return numbers


def _flip_key(key: Any) -> tuple[int, int]:
    tile, flip = checks.items(
        "a tuple in shapes", key, 2, "(id, flip); use a range for several ids"
    )
    return checks.integer("an id in shapes", tile), checks.integer("a flip in shapes", flip, 1, 7)


def _span(key: Any) -> tuple[int, int]:
    if isinstance(key, range):
        if key.step != 1:
            raise ValueError(f"a range of ids in shapes must have a step of 1, not {key}")
        return max(key.start, -MAX_ID), min(key.stop, MAX_ID + 1)
    first = checks.integer("an id in shapes", key, -MAX_ID, MAX_ID)
    return first, first + 1


def _form(key: Any, value: Any) -> Form:
    shapes = () if value is None else value if isinstance(value, list | tuple) else (value,)
    return tuple(checked_shape(f"the shape for id {key}", shape) for shape in shapes)


def _disjoint(spans: list[tuple[int, int, Form]]) -> list[tuple[int, int, Form]]:
    """Single ids are exceptions to any range around them; longer ranges may not overlap."""
    singles = {first: form for first, end, form in spans if end == first + 1}
    ranges = sorted((span for span in spans if span[1] > span[0] + 1), key=lambda span: span[0])
    for earlier, later in pairwise(ranges):
        if later[0] < earlier[1]:
            raise ValueError(f"shapes has two ranges that both hold id {later[0]}")
    ids, pieces = sorted(singles), [(id_, id_ + 1, form) for id_, form in singles.items()]
    for first, end, form in ranges:
        holes = ids[bisect_right(ids, first - 1) : bisect_right(ids, end - 1)]
        edges = pairwise([first - 1, *holes, end])
        pieces += [(before + 1, after, form) for before, after in edges if after > before + 1]
    return sorted(pieces, key=lambda piece: piece[0])
