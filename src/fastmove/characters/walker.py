"""Point-and-click movement over a walk mask."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from fastmove._base import checks
from fastmove._base.geometry import between, length, part_way
from fastmove._base.snapshots import NO_VERSION, Restorable
from fastmove._base.types import Point, PointLike
from fastmove.characters._walking import zones_near
from fastmove.characters.gait import Gait, Perspective, Pose
from fastmove.collision.zones import Zone, checked_zones
from fastmove.paths.grid import Grid
from fastmove.paths.results import Route, straight_route

_FLIP_THRESHOLD = 0.1  # the least |x| of a direction that turns the sprite, so it does not flicker
_ROUNDING = 1e-12  # seconds: a walk that is this short of its end has arrived
_SPEED_SAMPLES = 256  # times that the speed is recomputed between far_y and near_y
_DEFAULT_GAIT = Gait()
_Value = TypeVar("_Value")


class _Checked(Generic[_Value]):
    """An attribute that is checked when set. It is read, and saved, as a plain one."""

    def __init__(self, check: Callable[..., Any], *limits: Any) -> None:
        self._check, self._limits = check, limits

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, holder: object, value: _Value) -> None:
        vars(holder)[self._name] = self._check(self._name, value, *self._limits)

    if TYPE_CHECKING:

        def __get__(self, holder: object, owner: type) -> _Value: ...


class WalkEvent(NamedTuple):
    """Something that happened during `Walker.update`.

    Attributes:
        kind: "entered" or "exited" for a zone. At the end of a walk, "arrived", or "stopped_short"
            if the target was out of reach.
        zone: The zone, or None at the end of a walk.
        position: Where it happened.
    """

    kind: Literal["entered", "exited", "arrived", "stopped_short"]
    zone: Zone | None
    position: Point


WalkEvent.__module__ = "fastmove"


class Walker(Restorable):
    """A point-and-click character, which walks round walls to where it is sent.

    Args:
        grid: The walkable area. With None, it walks in straight lines.
        position: Where its feet start.
        speed: World units a second.
        box: The (width, height), centred on its feet, that it keeps clear of walls.
        perspective: How its scale changes with y. With None, the scale is 1.
        gait: Its walk cycle.
        zones: The zones that `update` reports it entering and leaving.

    Attributes:
        perspective: The perspective, or None. It can be replaced at any time.
        gait: The walk cycle. It can be replaced at any time.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If a number is not finite, `speed` or a side of `box` is negative, or the grid
            has hexes.

    Example:
        >>> walker = fm.Walker(fm.Grid(np.ones((4, 4), bool), cell_size=16), (8, 8))
        >>> route = walker.walk_to((56, 40))
        >>> [event.kind for event in walker.update(1)]
        ['arrived']
    """

    __module__ = "fastmove"
    _CHANGING = (
        *("_speed", "perspective", "gait", "_grid", "_zones", "_position", "_previous"),
        *("_direction", "_flip", "_phase", "_weight", "_target", "_ahead", "_reaches_target"),
    )
    _KINDS: ClassVar = {
        "perspective": Perspective | None,
        "gait": Gait,
        "_grid": Grid | None,
        "_box": tuple,
        "_ahead": list,
        "_planned_version": int,
    }

    perspective = _Checked[Perspective | None](checks.optional, Perspective)
    gait = _Checked[Gait](checks.instance, Gait)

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
        self._phase = self._weight = 0.0  # of the walk cycle: radians, and strength from 0 to 1
        self._target: Point | None = None  # what was asked for, while the walk lasts
        self._ahead: list[Point] = []  # the route's remaining points, the next one last
        self._reaches_target = False
        self._planned_version = 0
        self._grid = _checked_grid(grid)
        self._zones = checked_zones(zones)
        self.teleport(checks.point("position", position))

    @property
    def speed(self) -> float:
        """World units a second. It can be set."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = checks.number("speed", value, 0)

    @property
    def grid(self) -> Grid | None:
        """The walkable area, or None. `teleport` changes it."""
        return self._grid

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The zones that it reports crossing. `teleport` changes them."""
        return self._zones

    @property
    def position(self) -> Point:
        """The (x, y) of its feet."""
        return self._position

    @property
    def moving(self) -> bool:
        """Whether a walk is under way."""
        return self._target is not None

    @property
    def waypoints(self) -> list[Point]:
        """The points of the route that are still ahead."""
        return self._ahead[::-1]

    @property
    def pose(self) -> Pose:
        """How to draw it now."""
        scale = self.perspective.scale_at(self._position[1]) if self.perspective else 1.0
        return self.gait._pose(self._phase, self._weight, scale, self._direction[0], self._flip)

    def interpolated(self, alpha: float) -> Point:
        """Find where to draw it between two updates.

        Args:
            alpha: From 0, before the update, to 1, after it; usually `FixedStep.alpha`.

        Returns:
            The position that far through the last update.

        Raises:
            TypeError: If `alpha` is not a number.
            ValueError: If it is not from 0 to 1.
        """
        return part_way(self._previous, self._position, checks.number("alpha", alpha, 0, 1))

    def walk_to(self, point: PointLike) -> Route:
        """Plan a route for `update` to follow. A walker inside a wall is first moved out of it.

        Args:
            point: Where to go. If it is out of reach, the route ends at the closest point in reach.

        Returns:
            The route, whose `found` says whether it reaches `point`.

        Raises:
            TypeError: If the point is not a pair of numbers.
            ValueError: If it is not finite, or is beyond the limit on coordinates.
        """
        target = checks.point("point", point)
        if self._grid is None:
            route = straight_route(self._position, target, self._box)
        else:
            self._planned_version = self._grid.version
            route = self._grid.find_route(self._position, target, box=self._box, nearest=True)
        if route:
            self._position = route[0]  # this moves the walker only if it was inside a wall
        self._target, self._ahead, self._reaches_target = target, route[:0:-1], route.found
        return route

    def stop(self) -> None:
        """Cancel the walk, if there is one. That makes no event."""
        self._target, self._ahead = None, []

    def teleport(
        self,
        point: PointLike,
        *,
        grid: Grid | EllipsisType | None = ...,
        zones: Iterable[Zone] | EllipsisType = ...,
    ) -> None:
        """Stop, and jump to a point, perhaps in another room. That enters and exits no zone.

        Args:
            point: The new position of its feet.
            grid: The new walkable area, or None for no walls. By default it is unchanged.
            zones: The new zones. By default they are unchanged.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If `point` is not finite or is beyond the limit on coordinates, or the grid
                has hexes.
        """
        position = checks.point("point", point)
        new_grid = self._grid if grid is ... else _checked_grid(grid)
        new_zones = self._zones if zones is ... else checked_zones(zones)
        self._position = position
        self._previous = position
        self._grid = new_grid
        self._zones = new_zones
        self.stop()

    def update(self, dt: float) -> list[WalkEvent]:
        """Walk along the route, planning it again if the grid has changed.

        Args:
            dt: Seconds to advance. With 0, nothing happens.

        Returns:
            The crossings of each zone, in the order that the zones were given, and then the end of
            the walk if it has ended.

        Raises:
            TypeError: If `dt` is not a number.
            ValueError: If it is negative or not finite.
        """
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
            for zone in zones_near(self._zones, trail)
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
                speed, valid_for = self._local_speed(distance)
                if speed == 0 or seconds <= 0:
                    break
                stride = min(seconds, valid_for / speed)
                if distance / speed > stride + _ROUNDING:
                    seconds -= stride
                    fraction = speed * stride / distance
                    self._position = part_way(self._position, self._ahead[-1], fraction)
                    trail.append(self._position)
                    continue
                seconds -= distance / speed
            self._position = self._ahead.pop()
            trail.append(self._position)
        return trail

    def _local_speed(self, distance: float) -> tuple[float, float]:
        """The speed here, and how far to walk before recomputing it. `distance` is the leg's."""
        perspective = self.perspective
        if perspective is None or not perspective.scale_speed:
            return self._speed, math.inf
        speed = self._speed * perspective.scale_at(self._position[1]) / perspective.near_scale
        low, high = sorted((perspective.far_y, perspective.near_y))
        rise = max(low - self._position[1], self._position[1] - high, (high - low) / _SPEED_SAMPLES)
        return speed, max(rise / (abs(self._direction[1]) or math.ulp(1)), distance * 1e-6)

    def _face(self, direction: Point) -> None:
        self._direction = direction
        if abs(direction[0]) > _FLIP_THRESHOLD:
            self._flip = direction[0] < 0

    def _dependencies(self) -> tuple[Grid, ...]:
        return () if self._grid is None else (self._grid,)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        checked_zones(self._zones)

    def _capture(self) -> Any:
        is_fresh = self._grid is not None and self._grid.version == self._planned_version
        return super()._capture(), is_fresh

    def _restore(self, captured: Any) -> None:
        """The restored grid has a new version, which a route that was fresh takes on."""
        attributes, is_fresh = captured
        super()._restore(attributes)
        self._planned_version = self._grid.version if self._grid and is_fresh else NO_VERSION


def _checked_grid(grid: Grid | None) -> Grid | None:
    grid = checks.optional("grid", grid, Grid)
    if grid is not None and grid.hex:
        raise ValueError(f"a Walker follows routes, which need square cells, not hex={grid.hex!r}")
    return grid
