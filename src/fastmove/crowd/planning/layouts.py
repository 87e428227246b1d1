"""The shapes that a squad can take, as offsets: x is ahead, and y to the right."""

import math
from typing import Any

import numpy as np

from fastmove._base import checks
from fastmove._base.geometry import length
from fastmove._base.types import FloatArray, Point

NAMES = ("line", "column", "box", "wedge", "ring")


def offsets(name: str, count: int) -> FloatArray:
    """Centred on the goal, with neighbours 1 apart."""
    members = np.arange(count)
    if name == "ring":
        if count == 1:
            return np.zeros((1, 2))
        radius = 0.5 / unit_vector(math.pi / count)[1]
        return np.multiply(
            radius, [unit_vector(math.tau * member / count) for member in range(count)]
        )
    if name == "wedge":  # rows of 1, 2, 3...
        rows = np.array([(math.isqrt(8 * member + 1) - 1) // 2 for member in range(count)])
    else:
        rows = members // {"line": count, "column": 1, "box": math.isqrt(count - 1) + 1}[name]
    columns = members - np.searchsorted(rows, rows)
    return np.column_stack([rows[-1] / 2 - rows, columns - (np.bincount(rows)[rows] - 1) / 2])


def rotated(points: FloatArray, facing: Point) -> FloatArray:
    (cosine, sine), (ahead, right) = facing, points.T
    return np.column_stack([ahead * cosine - right * sine, ahead * sine + right * cosine])


def checked_facing(facing: Any) -> Point:
    """A unit vector, from an angle or any vector."""
    if np.isscalar(facing):
        return unit_vector(checks.number("facing", facing))
    x, y = checks.point("facing", facing)
    if x * x + y * y == 0:
        raise ValueError("facing must be an angle, or a vector with some length")
    return normalized(x, y)


def normalized(x: float, y: float) -> Point:
    size = length((x, y))
    return (x / size, y / size) if size else (1.0, 0.0)


def unit_vector(angle: float) -> Point:
    """The cosine and sine by their series, since the library's differ between platforms."""
    angle, term, sums = math.remainder(angle, math.tau), 1.0, [0.0] * 4
    for power in range(32):
        sums[power % 4] += term
        term *= angle / (power + 1)
    return sums[0] - sums[2], sums[1] - sums[3]
