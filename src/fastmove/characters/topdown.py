"""Movement seen from above: by direction, or along a route."""

from itertools import product

from fastmove._base import checks
from fastmove._base.geometry import between, distance_between, length, times
from fastmove._base.types import Point, PointLike
from fastmove.characters.controller import Controller
from fastmove.collision._body import Body
from fastmove.paths.grid import Grid
from fastmove.paths.results import Route

_ARRIVAL_DISTANCE = 2**-22  # world units; four steps of collision's fixed-point coordinates
_STUCK_AFTER = 1.0  # seconds blocked without progress, after which a walk is given up
_NEIGHBORS = sorted(product((0, -1, 1), (0, -1, 1)), key=length)  # offsets in cells, nearest first
_MAX_OFF_AXIS = 0.25  # corner assist applies while a heading's lesser component is within this


class TopDown(Controller):
    """A character seen from above, which moves in any direction or along a route.

    Args:
        body: The body to drive, which is made floating.
        speed: World units a second.
        corner_assist: A body that walks into a corner by less than this fraction of a tile is eased
            round it. 0 turns that off.
        cell_size: The cell size for routes, in a world with no layers or whose layers lie on
            different grids.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If a number is out of range, or the body has been removed.
    """

    __module__ = "fastmove"

    def __init__(
        self,
        body: Body,
        speed: float,
        *,
        corner_assist: float = 0.25,
        cell_size: float | PointLike | None = None,
    ) -> None:
        self._body = checks.instance("body", body, Body)
        self.speed = speed
        size = body.size  # raises for a removed body, which may have no world
        self._tile = body.world.tile_size or size
        self._corner_assist = checks.number("corner_assist", corner_assist, 0, 1)
        self._cell_size = None if cell_size is None else checks.extent("cell_size", cell_size)
        self._facing: Point = (0.0, 1.0)
        self._target: Point | None = None
        self._ahead: list[Point] = []  # the route's remaining points, the next one last
        self._planned_for: object = None  # `_route_inputs` when the route was last valid
        # The seconds spent blocked since it last made progress, and where it was then.
        self._stalled, self._last_headway = 0.0, body.position
        body.floating = True

    @property
    def speed(self) -> float:
        """World units a second. It can be set."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = checks.number("speed", value, 0, 1e12)

    @property
    def facing(self) -> Point:
        """The unit vector that it last moved along; at first (0, 1)."""
        return self._facing

    @property
    def waypoints(self) -> list[Point]:
        """The points of the route that are still ahead; none once it has arrived or stopped."""
        return self._ahead[::-1]

    @property
    def stuck(self) -> bool:
        """Whether the last walk was given up, blocked by something that is not on the grid."""
        return self._stalled > _STUCK_AFTER

    def walk_to(self, point: PointLike) -> Route:
        """Plan a route that the body fits, for `update` to follow.

        Args:
            point: Where to go. If it is out of reach, the route ends at the closest point in reach.

        Returns:
            The route, whose `found` says whether it reaches `point`.

        Raises:
            TypeError: If `point` is not a pair of numbers.
            ValueError: If it is not finite, the body has been removed, or the world's grid needs a
                `cell_size`.
        """
        route = self._plan(checks.point("point", point))
        self._stalled, self._last_headway = 0.0, self._body.position
        return route

    def _plan(self, target: Point) -> Route:
        body = self._body
        route = self._grid().find_route(body.position, target, box=body.size, nearest=True)
        if route and route[0] != body.position:
            route = self._route_from_nearby(target) or route
        self._target, self._ahead, self._planned_for = target, route[::-1], self._route_inputs()
        return route

    def _route_from_nearby(self, target: Point) -> Route | None:
        """A route that starts in a neighbouring cell which the body can see.

        For a body in a partly solid cell, whose closest open cell may be behind a wall.
        """
        body, grid = self._body, self._grid()
        for dx, dy in _NEIGHBORS:
            start = body.x + dx * grid.cell_size[0], body.y + dy * grid.cell_size[1]
            route = grid.find_route(start, target, box=body.size, nearest=True)
            if not body.world.raycast(body.position, route[0], collision_mask=body.collision_mask):
                return route
        return None

    def stop(self) -> None:
        """Cancel the route, if there is one."""
        self._target, self._ahead = None, []

    def update(self, dt: float, direction: PointLike | None = None) -> None:
        """Move the body in a direction, or along its route.

        Args:
            dt: Seconds to advance. With 0, nothing happens.
            direction: The (x, y) to move along, which cancels any route. A length of 1 or more
                gives full speed, so diagonals are no faster. With None or (0, 0), it follows the
                route.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If `dt` is negative, a number is not finite, or the body has been removed.
        """
        dt = checks.number("dt", dt, 0, 1e12)
        push = (0.0, 0.0) if direction is None else checks.point("direction", direction)
        if dt == 0:
            return
        if strength := length(push):
            self._steer(times(push, 1 / strength), self._speed * min(strength, 1), dt)
            self.stop()
        elif self._target is not None:
            self._follow(self._target, dt)
        else:
            self._move((0, 0), dt)

    def _steer(self, heading: Point, speed: float, dt: float) -> None:
        body, (dx, dy) = self._body, times(heading, speed * dt)
        axis = int(abs(dy) > abs(dx))
        if self._corner_assist and abs(heading[1 - axis]) <= _MAX_OFF_AXIS:
            reach = self._corner_assist * self._tile[1 - axis]
            # Look at most half a tile ahead, so that a farther wall does not cancel the assist.
            ahead = min(max((dx, dy)[axis], -self._tile[axis] / 2), self._tile[axis] / 2)
            sidestep = body.way_round((0, ahead) if axis else (ahead, 0), reach)
            if sidestep:
                eased = min(length(sidestep), speed * dt)
                body.shift(times(sidestep, eased / length(sidestep)))
                onward = speed * dt - eased
                dx, dy = (0, heading[1] * onward) if axis else (heading[0] * onward, 0)
        self._move((dx, dy), dt)
        self._facing = heading

    def _follow(self, target: Point, dt: float) -> None:
        if self._planned_for != self._route_inputs():
            self._plan(target)
        body, budget, last_step = self._body, self._speed * dt, (0.0, 0.0)
        blocked = False
        while self._ahead:
            leg = between(body.position, self._ahead[-1])
            distance = length(leg)
            if distance > _ARRIVAL_DISTANCE:
                self._facing = times(leg, 1 / distance)
                if distance > budget:
                    last_step = self._round_corner(times(self._facing, budget))
                    break
                budget -= distance
                if blocked := not body.shift(self._round_corner(leg)):
                    break
            self._ahead.pop()
        self._move(last_step, dt)
        blocked |= bool(body.contacts)
        self._stalled += dt * blocked
        if distance_between(self._last_headway, body.position) > self._speed * _STUCK_AFTER / 4:
            self._stalled, self._last_headway = 0.0, body.position
        if not self._ahead or self.stuck:
            self.stop()
        if not blocked:  # a blocked body may be off its route, so the next update replans
            self._planned_for = self._route_inputs()

    def _round_corner(self, step: Point) -> Point:
        """What is left of `step`, after moving along y first if x first would hit a corner."""
        if self._body.would_collide(step) and self._body.shift((0, step[1])):
            return step[0], 0.0
        return step

    def _move(self, step: Point, dt: float) -> None:
        self._body.velocity = step[0] / dt, step[1] / dt
        self._body.move_and_slide(dt)

    def _grid(self) -> Grid:
        mask = self._body.collision_mask
        grid: Grid = self._body.world.grid(collision_mask=mask, cell_size=self._cell_size)
        return grid

    def _route_inputs(self) -> object:
        """What a route depends on. A change to any of it calls for a new route."""
        return self._grid().version, self._body.rect, self._body.collision_mask
