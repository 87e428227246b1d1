"""Point-and-click movement over a walk mask."""

import math
from collections.abc import Iterable
from itertools import pairwise
from types import EllipsisType
from typing import Literal, NamedTuple

from fastmove._base import checks
from fastmove._base.geometry import between, length, part_way
from fastmove._base.state import Saved
from fastmove._base.types import Point, PointLike
from fastmove.characters.gait import Gait, Perspective, Pose
from fastmove.characters.zones import Zone
from fastmove.paths.grid import Grid
from fastmove.paths.results import Route, straight_route

_FLIP_AT = 0.1  # the x of the direction; a walk that is nearly vertical does not flicker
_ROUNDING = 1e-12  # seconds: a walk that is this short of its end has arrived
_SCALE_STRIDES = 256  # between far_y and near_y, at each of which the speed is looked up again
_DEFAULT_GAIT = Gait()


class WalkEvent(NamedTuple):
    kind: Literal["entered", "exited", "arrived", "stopped_short"]
    zone: Zone | None
    position: Point


WalkEvent.__module__ = "fastmove"


class Walker(Saved):
    """A figure that walks to where it is told, round the walls of `grid` (None: straight).

    `position` is its feet, and the centre of the `box` that it keeps clear of walls.
    """

    __module__ = "fastmove"

    perspective = checks.Checked[Perspective | None](checks.optional, Perspective)
    gait = checks.Checked[Gait](checks.instance, Gait)

    _position: Point
    _previous: Point

    def __init__(
        self,
        grid: Grid | None,
        position: PointLike,
        *,
        speed: float = 120,
        box: PointLike = (0, 0),
        perspective: Perspective | None = None,
        gait: Gait = _DEFAULT_GAIT,
        zones: Iterable[Zone] = (),
    ) -> None:
        self.speed = speed
        self.perspective = perspective
        self.gait = gait
        self._box = checks.box("box", box)
        self._direction: Point = (0.0, 1.0)
        self._flip = False
        self._phase = self._weight = 0.0
        self._target: Point | None = None  # what was asked for, while the walk lasts
        self._ahead: list[Point] = []  # the route's remaining points, the next one last
        self._reaches_target = False
        self._planned_version = 0
        self._grid = checks.optional("grid", grid, Grid)
        self._zones = _checked_zones(zones)
        self.teleport(checks.point("position", position))

    @property
    def speed(self) -> float:
        """World units a second."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = checks.number("speed", value, 0)

    @property
    def grid(self) -> Grid | None:
        return self._grid

    @property
    def zones(self) -> tuple[Zone, ...]:
        return self._zones

    @property
    def position(self) -> Point:
        return self._position

    @property
    def moving(self) -> bool:
        return self._target is not None

    @property
    def waypoints(self) -> list[Point]:
        """The points of the route that are still ahead."""
        return self._ahead[::-1]

    @property
    def pose(self) -> Pose:
        scale = self.perspective.scale_at(self._position[1]) if self.perspective else 1.0
        return self.gait._pose(self._phase, self._weight, scale, self._direction[0], self._flip)

    def interpolated(self, alpha: float) -> Point:
        """The position `alpha` of the way through the last update, for drawing."""
        return part_way(self._previous, self._position, checks.number("alpha", alpha, 0, 1))

    def walk_to(self, point: PointLike) -> Route:
        """Head for a point or, if it is out of reach, for the closest one in reach."""
        target = checks.point("point", point)
        if self._grid is None:
            route = straight_route(self._position, target, self._box)
        else:
            self._planned_version = self._grid.version
            route = self._grid.find_route(self._position, target, box=self._box, nearest=True)
        if route:
            self._position = route[0]  # another place only if the walker was in a wall
        self._target, self._ahead, self._reaches_target = target, route[:0:-1], route.found
        return route

    def stop(self) -> None:
        self._target, self._ahead = None, []

    def teleport(
        self,
        point: PointLike,
        *,
        grid: Grid | EllipsisType | None = ...,
        zones: Iterable[Zone] | EllipsisType = ...,
    ) -> None:
        """Stop, and jump to a point, perhaps in another room. That enters and exits no zone."""
        position = checks.point("point", point)
        new_grid = self._grid if grid is ... else checks.optional("grid", grid, Grid)
        new_zones = self._zones if zones is ... else _checked_zones(zones)
        self._position = position
        self._previous = position
        self._grid = new_grid
        self._zones = new_zones
        self.stop()

    def update(self, dt: float) -> list[WalkEvent]:
        """Walk on. Returns the zones crossed, in the order that they were given, then any stop."""
        dt = checks.number("dt", dt, 0)
        if dt == 0:
            return []
        if self._target and self._grid and self._grid.version != self._planned_version:
            self.walk_to(self._target)
        self._previous = self._position
        self._phase, self._weight = self.gait._advance(self._phase, self._weight, self.moving, dt)
        if not self.moving:
            return []

        trail = self._walk(dt)
        events = [
            WalkEvent("entered" if inside else "exited", zone, position)
            for zone in self._zones
            for start, end in pairwise(trail)
            for inside, position in zone._crossings(start, end)
        ]
        if not self._ahead:
            self.stop()
            events.append(
                WalkEvent("arrived" if self._reaches_target else "stopped_short", None, trail[-1])
            )
        return events

    def _walk(self, seconds: float) -> list[Point]:
        """Move along the route, and return the points passed through."""
        trail = [self._position]
        while self._ahead:
            leg = between(self._position, self._ahead[-1])
            distance = length(leg)
            if distance:
                self._face((leg[0] / distance, leg[1] / distance))
                speed, steady_for = self._pace(distance)
                if speed == 0 or seconds <= 0:
                    break
                stride = min(seconds, steady_for / speed)
                if distance / speed > stride + _ROUNDING:
                    seconds -= stride
                    share = speed * stride / distance
                    self._position = part_way(self._position, self._ahead[-1], share)
                    trail.append(self._position)
                    continue
                seconds -= distance / speed
            self._position = self._ahead.pop()
            trail.append(self._position)
        return trail

    def _pace(self, distance: float) -> tuple[float, float]:
        """The speed here, and for what length of a leg it holds."""
        view = self.perspective
        if view is None or not view.scale_speed:
            return self._speed, math.inf
        speed = self._speed * view.scale_at(self._position[1]) / view.near_scale
        low, high = sorted((view.far_y, view.near_y))
        rise = max(low - self._position[1], self._position[1] - high, (high - low) / _SCALE_STRIDES)
        return speed, max(rise / (abs(self._direction[1]) or math.ulp(1)), distance * 1e-6)

    def _face(self, direction: Point) -> None:
        self._direction = direction
        if abs(direction[0]) > _FLIP_AT:
            self._flip = direction[0] < 0


def _checked_zones(zones: Iterable[Zone]) -> tuple[Zone, ...]:
    listed = zones if isinstance(zones, Iterable) else [zones]
    return tuple(checks.instance("each of zones", zone, Zone) for zone in listed)
