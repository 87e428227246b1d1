"""Plain rects, with no world round them."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks
from fastmove._base.limits import LATTICE_STEP
from fastmove._base.types import FloatArray, Indexable, IntArray, Point, RectLike
from fastmove.collision._pairs import find_pairs


def overlapping_pairs(rects: ArrayLike, others: ArrayLike | None = None) -> IntArray:
    """The sorted (n, 2) indices of the rects that overlap by more than touching.

    Pairs are (i, j) with i < j or, given `others`, an index into `rects` and one into `others`.
    """
    second = None if others is None else _rect_array("others", others)
    return find_pairs(_rect_array("rects", rects), second)


def push_out(rect: RectLike, other: RectLike) -> Point | None:
    """The shortest (dx, dy) that moves `rect` clear of `other`, or None if it is clear.

    Ties go right, then left, then up.
    """
    x, y, width, height = checks.rect("rect", rect)
    left, top, other_width, other_height = checks.rect("other", other)
    rightwards, leftwards = left + other_width - x, x + width - left
    upwards, downwards = y + height - top, top + other_height - y
    if (
        min(rightwards, leftwards, upwards, downwards, width, height, other_width, other_height)
        < LATTICE_STEP  # a thinner overlap is only rounding
    ):
        return None
    pushes = (rightwards, 0.0), (-leftwards, 0.0), (0.0, -upwards), (0.0, downwards)
    return min(pushes, key=lambda push: abs(push[0] + push[1]))


@overload
def flip_y(value: NDArray[Any], height: float) -> FloatArray: ...
@overload
def flip_y(value: Indexable, height: float) -> Any: ...
def flip_y(value: Any, height: float) -> Any:
    """A point, a rect, or an array of either, for a library whose y points up; and back again."""
    height = checks.number("height", height)
    flipped = checks.numbers("value", value).astype(np.float64)
    if flipped.ndim == 0 or flipped.shape[-1] not in (2, 4):
        raise ValueError(
            f"value must be a point, a rect or an array of them, not shape {flipped.shape}; "
            "np.flipud turns a map of tiles over"
        )
    flipped[..., 1] = height - flipped[..., 1] - (flipped[..., 3] if flipped.shape[-1] == 4 else 0)
    return flipped if isinstance(value, np.ndarray) or flipped.ndim > 1 else tuple(flipped.tolist())


def _rect_array(name: str, value: ArrayLike) -> FloatArray:
    rects = checks.rows(name, value, 4, "(x, y, width, height)")
    if rects[:, 2].min(initial=0) < 0 or rects[:, 3].min(initial=0) < 0:
        row = np.argmax((rects[:, 2:] < 0).any(axis=1))
        raise ValueError(f"{name} has a negative size in row {row}: {rects[row].tolist()}")
    return rects
