"""Turns the chosen objects of a level into Zones."""

from collections.abc import Sequence

from fastmove._base.geometry import between, length
from fastmove._base.types import Point
from fastmove.collision.zones import Zone
from fastmove.levels.building import outlines
from fastmove.levels.building.trapezoids import ROUNDING
from fastmove.levels.errors import Within
from fastmove.levels.model import LevelData, LevelObject
from fastmove.levels.walls.selection import Select, check_matches


def build_zones(level: LevelData, chosen: list[Select]) -> list[Zone]:
    for select in chosen:
        check_matches(level, "selector", select, objects_only=True)
    zones = []
    for layer in level.layers:
        for thing in layer.objects:
            if any(select._matches_object(layer, thing) for select in chosen):
                with Within(f"{level.source}: layer {layer.name!r}: object", thing.id):
                    zones.append(_zone_of(thing))
    return [zone for zone in zones if zone is not None]


def _zone_of(thing: LevelObject) -> Zone | None:
    """None for an object with no area."""
    x, y, width, height = thing.rect
    if thing.outline in ("point", "text", "polyline") or not (width and height):
        return None
    is_round = thing.outline in ("ellipse", "capsule")
    if not thing.points and not is_round:
        return Zone(thing.name, rect=thing.rect, source=thing)
    if not thing.points and width == height:
        center = x + width / 2, y + height / 2
        return Zone(thing.name, center=center, radius=width / 2, source=thing)
    corners = outlines.figure_of(thing).points
    return None if _lie_on_a_line(corners) else Zone(thing.name, polygon=corners, source=thing)


def _lie_on_a_line(points: Sequence[Point]) -> bool:
    offsets = [between(points[0], point) for point in points]
    far_x, far_y = farthest = max(offsets, key=length)
    return all(abs(x * far_y - y * far_x) <= ROUNDING * length(farthest) for x, y in offsets)
