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
ShapeSet: TypeAlias = tuple[Shape, ...]

MAX_ID = 2**62
_MAX_SHAPE_SETS = 2**16


class ShapeTable:
    """Each id's set of shapes, in sorted ranges so that a long one costs the same as one id."""

    def __init__(self, shapes: ShapeMap) -> None:
        if not isinstance(shapes, Mapping):
            raise TypeError(
                f"shapes must be a dict such as {{1: fm.SOLID}}, not {checks.show(shapes)}"
            )
        shape_sets = {key: _shape_set(key, value) for key, value in shapes.items()}
        self.flipped = {
            _flip_key(key): shape_sets.pop(key) for key in shapes if isinstance(key, tuple)
        }
        self.id_ranges = [(*_id_range(key), shape_set) for key, shape_set in shape_sets.items()]
        numbers: dict[ShapeSet, int] = {(): 0}
        # Between each start and the next lies one range, with its set of shapes or the empty set.
        self._starts: list[int] = []
        self._numbers = [0]
        for first, end, shape_set in _disjoint(self.id_ranges):
            self._starts += first, end
            self._numbers += numbers.setdefault(shape_set, len(numbers)), 0
        self._flipped_numbers = {
            key: numbers.setdefault(shape_set, len(numbers))
            for key, shape_set in self.flipped.items()
        }
        if len(numbers) > _MAX_SHAPE_SETS:
            raise ValueError(
                f"shapes holds {len(numbers):,} shapes; the limit is {_MAX_SHAPE_SETS:,}"
            )
        self.shape_sets = list(numbers)
        self._start_array = np.array(self._starts, np.int64)
        self._number_array = np.array(self._numbers, np.uint16)

    def number_of(self, tile: int, flip: int) -> int:
        """A tile's index in `shape_sets`."""
        plain = self._numbers[bisect_right(self._starts, tile)]
        return self._flipped_numbers.get((tile, flip), plain) if flip else plain

    def numbers_of(self, tiles: NDArray[Any], flips: NDArray[Any] | None) -> NDArray[np.uint16]:
        numbers = self._number_array[self._start_array.searchsorted(tiles, side="right")]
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


def _id_range(key: Any) -> tuple[int, int]:
    if isinstance(key, range):
        if key.step != 1:
            raise ValueError(f"a range of ids in shapes must have a step of 1, not {key}")
        return max(key.start, -MAX_ID), min(key.stop, MAX_ID + 1)
    first = checks.integer("an id in shapes", key, -MAX_ID, MAX_ID)
    return first, first + 1


def _shape_set(key: Any, value: Any) -> ShapeSet:
    shapes = () if value is None else value if isinstance(value, list | tuple) else (value,)
    return tuple(checked_shape(f"the shape for id {key}", shape) for shape in shapes)


def _disjoint(id_ranges: list[tuple[int, int, ShapeSet]]) -> list[tuple[int, int, ShapeSet]]:
    """Single ids are exceptions to any range around them; longer ranges may not overlap."""
    singles = {first: shape_set for first, end, shape_set in id_ranges if end == first + 1}
    ranges = sorted(
        (id_range for id_range in id_ranges if id_range[1] > id_range[0] + 1),
        key=lambda id_range: id_range[0],
    )
    for earlier, later in pairwise(ranges):
        if later[0] < earlier[1]:
            raise ValueError(f"shapes has two ranges that both hold id {later[0]}")
    ids, pieces = sorted(singles), [(id_, id_ + 1, shape_set) for id_, shape_set in singles.items()]
    for first, end, shape_set in ranges:
        holes = ids[bisect_right(ids, first - 1) : bisect_right(ids, end - 1)]
        edges = pairwise([first - 1, *holes, end])
        pieces += [(before + 1, after, shape_set) for before, after in edges if after > before + 1]
    return sorted(pieces, key=lambda piece: piece[0])
