"""Arithmetic on points that gives the same bits everywhere, which math.hypot does not."""

import math

from fastmove._base.types import Point


def length(vector: Point) -> float:
    return math.sqrt(vector[0] * vector[0] + vector[1] * vector[1])


def between(start: Point, end: Point) -> Point:
    return end[0] - start[0], end[1] - start[1]


def distance_between(start: Point, end: Point) -> float:
    return length(between(start, end))


def times(vector: Point, factor: float) -> Point:
    return vector[0] * factor, vector[1] * factor


def part_way(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
