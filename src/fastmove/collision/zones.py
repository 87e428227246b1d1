"""Named places, and where a line goes in and out of them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import pairwise
from typing import Any

from fastmove._base import checks
from fastmove._base.geometry import between, length, part_way
from fastmove._base.state import Saved
from fastmove._base.types import Point, PointLike, RectLike

_SHAPE_FIELDS = "center", "radius", "rect", "polygon"


@dataclass(frozen=True)
class Zone(Saved):
    """A named circle, rectangle or polygon, for a `Sensor` or a `Walker`.

    Args:
        name: What the game calls it.
        center: A circle's (x, y).
        radius: A circle's radius.
        rect: A rectangle's (x, y, width, height).
        polygon: A polygon's corners, at least three.
        source: Any object that it stands for, such as a `LevelObject`. Comparisons ignore it.

    Raises:
        TypeError: If a shape is not made of numbers.
        ValueError: If it is not given exactly one shape, or that shape is not valid.
    """

    __module__ = "fastmove"

    name: str
    _: KW_ONLY
    center: PointLike | None = None
    radius: float | None = None
    rect: RectLike | None = None
    polygon: Sequence[PointLike] | None = None
    source: Any = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        given = [key for key in _SHAPE_FIELDS if getattr(self, key) is not None]
        if given == ["center", "radius"]:
            checks.fields(self, checks.point, "center")
            checks.fields(self, checks.positive, "radius")
        elif given == ["rect"]:
            checks.fields(self, checks.rect, "rect")
        elif given == ["polygon"]:
            checks.fields(self, _corners, "polygon")
        else:
            raise ValueError(
                f"zone {self.name!r} takes center and radius, or rect, or polygon; it was given "
                + (" and ".join(given) or "none")
            )

    def contains(self, point: PointLike) -> bool:
        """Test a point. A circle includes its edge, and a rect its left and top edges only.

        Args:
            point: The (x, y) to test.

        Returns:
            Whether the point is in the zone.

        Raises:
            TypeError: If the point is not a pair of numbers.
            ValueError: If it is not finite, or is beyond the limit on coordinates.
        """
        return self._contains(checks.point("point", point))

    def _contains(self, point: Point) -> bool:
        x, y = point
        if self.center is not None and self.radius is not None:
            return length((x - self.center[0], y - self.center[1])) <= self.radius
        inside = False
        for (first_x, first_y), (last_x, last_y) in self._edges():
            if (first_y > y) != (last_y > y):
                inside ^= x < first_x + (y - first_y) / (last_y - first_y) * (last_x - first_x)
        return inside

    def _edges(self) -> Iterator[tuple[Point, Point]]:
        corners = [(corner[0], corner[1]) for corner in self.polygon or ()]
        if self.rect is not None:
            left, top = self.rect[0], self.rect[1]
            right, bottom = left + self.rect[2], top + self.rect[3]
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        return pairwise(corners + corners[:1])

    def _crossings(self, start: Point, end: Point) -> Iterator[tuple[bool, Point]]:
        """Each time that a segment goes in (True) or out, and where."""
        inside = self._contains(start)
        fractions = sorted(
            fraction for fraction in self._intersections(start, end) if 0 < fraction < 1
        )
        for early, late in pairwise([0.0, *fractions, 1.0]):
            if early < late and self._contains(part_way(start, end, (early + late) / 2)) != inside:
                inside = not inside
                yield inside, part_way(start, end, early)
        if self._contains(end) != inside:
            yield not inside, end

    def _intersections(self, start: Point, end: Point) -> Iterator[float]:
        """The fractions of a segment at which its line may meet the boundary."""
        dx, dy = between(start, end)
        for first, last in self._edges():
            (edge_x, edge_y), (to_x, to_y) = between(first, last), between(start, first)
            if cross := dx * edge_y - dy * edge_x:
                yield (to_x * edge_y - to_y * edge_x) / cross
        if self.center is not None and self.radius is not None and (squared := dx * dx + dy * dy):
            to_x, to_y = self.center[0] - start[0], self.center[1] - start[1]
            closest, miss = (to_x * dx + to_y * dy) / squared, to_x * dy - to_y * dx
            half_chord = self.radius * self.radius * squared - miss * miss
            if half_chord > 0:
                yield closest - math.sqrt(half_chord) / squared
                yield closest + math.sqrt(half_chord) / squared


def checked_zones(zones: Iterable[Zone]) -> tuple[Zone, ...]:
    listed = tuple(zones) if isinstance(zones, Iterable) else (zones,)
    for zone in listed:
        if not isinstance(zone, Zone):
            is_level_object = hasattr(zone, "outline")  # this package cannot import its class
            hint = "; `level.zones` makes zones of a level's objects" if is_level_object else ""
            raise TypeError(f"each of zones must be a Zone, not {checks.show(zone)}{hint}")
    return listed


def _corners(name: str, polygon: Sequence[PointLike]) -> tuple[Point, ...]:
    corners = checks.rows(name, polygon, 2, "(x, y)").tolist()
    if len(corners) < 3:
        raise ValueError(f"{name} needs at least 3 corners, not {len(corners)}")
    return tuple((x, y) for x, y in corners)
