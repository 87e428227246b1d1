"""Plain rects, with no world round them."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks
from fastmove._base.types import FloatArray, Indexable, IntArray, Point, RectLike
from fastmove.collision._pairs import find_pairs, shortest_push


def overlapping_pairs(rects: ArrayLike, others: ArrayLike | None = None) -> IntArray:
    """Find the rects that overlap by more than touching.

    Args:
        rects: Rows of (x, y, width, height). A rect with no area overlaps nothing.
        others: A second list, to test `rects` against instead of each other.

    Returns:
        A sorted (n, 2) array of indices: (i, j) with i < j or, given `others`, an index into
        `rects` and one into `others`.

    Raises:
        TypeError: An argument does not hold numbers.
        ValueError: A row is not four finite numbers within 2^24 of zero or has a negative size, or
            there are over 500 million rects.
    """
    return find_pairs(rects, others)


def push_out(rect: RectLike, other: RectLike) -> Point | None:
    """Find the shortest move that takes one rect clear of another.

    Args:
        rect: The (x, y, width, height) to move.
        other: The rect that stays.

    Returns:
        The move as (dx, dy), or None if they do not overlap. Ties go right, then left, then up.

    Raises:
        TypeError: A rect is not a sequence of numbers.
        ValueError: A rect is not four numbers in range, or has a negative size.
    """
    return shortest_push(rect, other)


@overload
def flip_y(value: NDArray[Any], height: float) -> FloatArray: ...
@overload
def flip_y(value: Indexable, height: float) -> Any: ...
def flip_y(value: Any, height: float) -> Any:
    """Convert to the coordinates of a library whose y points up, or back again.

    Args:
        value: A point, a rect, or an array of either.
        height: The height of the window or level, in the same units.

    Returns:
        A tuple for one point or rect, and a new array for an array or for several. A rect's y
        becomes that of its opposite edge.

    Raises:
        TypeError: An argument does not hold numbers.
        ValueError: `value`'s last dimension is neither 2 nor 4, or `height` is not finite.
    """
    height = checks.number("height", height)
    flipped = checks.numbers("value", value).astype(np.float64)
    if flipped.ndim == 0 or flipped.shape[-1] not in (2, 4):
        raise ValueError(
            f"value must be a point, a rect or an array of them, not shape {flipped.shape}; "
            "np.flipud turns a map of tiles over"
        )
    flipped[..., 1] = height - flipped[..., 1] - (flipped[..., 3] if flipped.shape[-1] == 4 else 0)
    return flipped if isinstance(value, np.ndarray) or flipped.ndim > 1 else tuple(flipped.tolist())
