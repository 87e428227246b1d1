"""The data that the readers of whole projects produce, and the limits that their levels share."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fastmove._base.limits import MAX_CELLS
from fastmove._base.types import Point, Rect
from fastmove.levels.errors import LevelError, Within, check_bounds
from fastmove.levels.model import LevelData, LevelObject

_MAX_PICTURES = 2**22  # of objects; an entity's tile may repeat, so a file's size is no bound


class Place(NamedTuple):
    """Where a level is in its project."""

    position: Point  # of the level's own (0, 0)
    depth: int = 0
    world: str = ""  # the name of its LDtk world, if the project has several
    iid: str = ""


def within_limits(
    path: str, levels: Iterable[tuple[LevelData, Place]]
) -> Iterator[tuple[LevelData, Place]]:
    """The levels, until one takes the project past a limit. No later one is then read."""
    cells = pictures = 0
    for level, place in levels:
        cells += max(sum(layer.ids.size for layer in level.layers), math.prod(level.size))
        pictures += sum(len(layer.pictures) for layer in level.layers)
        with Within(f"{path}: level", level.name):
            check_bounds(placed_rect(level, place.position))
            check_total(cells, MAX_CELLS, "cells")
            check_total(pictures, _MAX_PICTURES, "pictures of objects")
        yield level, place


def check_total(total: int, limit: int, unit: str) -> None:
    if total > limit:
        raise LevelError(
            f"it brings the project to {total:,} {unit}; the limit is {limit:,}, so load its "
            "levels one at a time with load_level"
        )


def placed_rect(level: LevelData, position: Point) -> Rect:
    """What a level covers in the editor's picture of its world."""
    x, y, width, height = level.screen_rect
    return x + position[0], y + position[1], width, height


def moved_level(level: LevelData, by: Point) -> LevelData:
    """A level whose cells and objects have moved. It shares their ids and properties."""
    layers = [
        replace(
            layer,
            origin=_moved(layer.origin, by),
            objects=tuple(moved_object(thing, by) for thing in layer.objects),
        )
        for layer in level.layers
    ]
    return replace(level, origin=_moved(level.origin, by), layers=layers)


def moved_object(thing: LevelObject, by: Point) -> LevelObject:
    rect = *_moved(thing.rect[:2], by), *thing.rect[2:]
    return replace(thing, rect=rect, points=tuple(_moved(point, by) for point in thing.points))


def _moved(point: Point, by: Point) -> Point:
    return point[0] + by[0], point[1] + by[1]
