"""The same bits everywhere, which math.dist does not promise."""

import math

from fastmove._base.types import Point


def distance_between(start: Point, end: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    return math.sqrt(dx * dx + dy * dy)
