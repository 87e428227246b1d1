"""Boxes given by their four edges, and the lines that cross them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

from fastmove._base.geometry import distance_between, part_way
from fastmove._base.types import Point

Bounds: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

TOUCHING = 2**-20  # world units; an overlap below this comes from rounding


def clip(start: Point, end: Point, bounds: Bounds) -> tuple[float, float]:
    """The shares of a segment between which it is inside `bounds`. For a miss they do not rise."""
    enters, leaves = 0.0, 1.0
    for axis in 0, 1:
        low, high = bounds[axis] - start[axis], bounds[axis + 2] - start[axis]
        if delta := end[axis] - start[axis]:
            first, last = low / delta, high / delta
            if last < first:
                first, last = last, first
            if first > enters:
                enters = first
            if last < leaves:
                leaves = last
        elif not low < 0 < high:
            return 0.0, 0.0
    return enters, leaves


def crosses(start: Point, end: Point, bounds: Bounds) -> bool:
    """Whether a segment does more than touch `bounds`."""
    enters, leaves = clip(start, end, grown(bounds, (-TOUCHING, -TOUCHING)))
    return enters < leaves


def is_inside(point: Point, bounds: Bounds) -> bool:
    return bounds[0] < point[0] < bounds[2] and bounds[1] < point[1] < bounds[3]


def bounds_of(a: Point, b: Point) -> Bounds:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])


def grown(bounds: Bounds, by: Point) -> Bounds:
    return bounds[0] - by[0], bounds[1] - by[1], bounds[2] + by[0], bounds[3] + by[1]


def first_part(line: Iterable[Point], distance: float) -> list[Point]:
    """The first `distance` of a line of two points or more."""
    part = []
    for start, end in pairwise(line):
        part.append(start)
        length = distance_between(start, end)
        if length > distance:
            return [*part, part_way(start, end, distance / length)]
        distance -= length
    return [*part, end]
