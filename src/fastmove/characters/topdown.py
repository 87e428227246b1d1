"""Movement seen from above: by direction, or along a route."""

from itertools import product

from fastmove._base import checks
from fastmove._base.geometry import between, distance_between, length, times
from fastmove._base.state import Saved
from fastmove._base.types import Point, PointLike
from fastmove.collision._body import Body
from fastmove.paths.grid import Grid
from fastmove.paths.results import Route

_THERE = 2**-22  # world units: a few steps of the collision lattice
_PATIENCE = 1.0  # seconds without headway, after which a walk is given up
_AROUND = sorted(product((0, -1, 1), (0, -1, 1)), key=length)  # in cells
_HEAD_ON = 0.25  # the most that a push may lean off an axis and still be eased round a corner


class TopDown(Saved):
    """Drives `body`, which it makes floating, at `speed` in any direction.

    A body that walks into a corner by less than `corner_assist` of a tile is eased round it.
    `cell_size` is for routes in a world whose layers lie on different grids.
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
        self._planned_for: object = None
        self._stalled, self._last_headway = 0.0, body.position
        body.floating = True

    @property
    def body(self) -> Body:
        return self._body

    @property
    def speed(self) -> float:
        """World units a second."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = checks.number("speed", value, 0, 1e12)

    @property
    def facing(self) -> Point:
        """The unit vector that it last went along; at first (0, 1)."""
        return self._facing

    @property
    def waypoints(self) -> list[Point]:
        """The points of the route that are still ahead; none once it has arrived or stopped."""
        return self._ahead[::-1]

    @property
    def stuck(self) -> bool:
        """Whether the last walk was given up, barred by something that is not on the grid."""
        return self._stalled > _PATIENCE

    def walk_to(self, point: PointLike) -> Route:
        """Follow a route that the body fits, to a point or to the closest one in reach."""
        route = self._plan(checks.point("point", point))
        self._stalled, self._last_headway = 0.0, self._body.position
        return route

    def _plan(self, target: Point) -> Route:
        body = self._body
        route = self._grid().find_route(body.position, target, box=body.size, nearest=True)
        if route and route[0] != body.position:
            route = self._route_from_nearby(target) or route
        self._target, self._ahead, self._planned_for = target, route[::-1], self._situation()
        return route

    def _route_from_nearby(self, target: Point) -> Route | None:
        """The body is in a partly solid cell, and the closest open one may be behind its wall."""
        body, grid = self._body, self._grid()
        for dx, dy in _AROUND:
            start = body.x + dx * grid.cell_size[0], body.y + dy * grid.cell_size[1]
            route = grid.find_route(start, target, box=body.size, nearest=True)
            if not body.world.raycast(body.position, route[0], collision_mask=body.collision_mask):
                return route
        return None

    def stop(self) -> None:
        self._target, self._ahead = None, []

    def update(self, dt: float, direction: PointLike | None = None) -> None:
        """Move along `direction`, which cancels any route; with none, or (0, 0), follow the route.

        A direction longer than 1 gives full speed, so diagonals are no faster.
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
        if self._corner_assist and abs(heading[1 - axis]) <= _HEAD_ON:
            reach = self._corner_assist * self._tile[1 - axis]
            # Only the corner is in the way, so a long step need not be clear to its end.
            ahead = min(max((dx, dy)[axis], -self._tile[axis] / 2), self._tile[axis] / 2)
            aside = body.way_round((0, ahead) if axis else (ahead, 0), reach)
            if aside:
                eased = min(length(aside), speed * dt)
                body.shift(times(aside, eased / length(aside)))
                onward = speed * dt - eased
                dx, dy = (0, heading[1] * onward) if axis else (heading[0] * onward, 0)
        self._move((dx, dy), dt)
        self._facing = heading

    def _follow(self, target: Point, dt: float) -> None:
        if self._planned_for != self._situation():
            self._plan(target)
        body, budget, last_step = self._body, self._speed * dt, (0.0, 0.0)
        barred = False
        while self._ahead:
            leg = between(body.position, self._ahead[-1])
            distance = length(leg)
            if distance > _THERE:
                self._facing = times(leg, 1 / distance)
                if distance > budget:
                    last_step = self._round_corner(times(self._facing, budget))
                    break
                budget -= distance
                if barred := not body.shift(self._round_corner(leg)):
                    break
            self._ahead.pop()
        self._move(last_step, dt)
        barred |= bool(body.contacts)
        self._stalled += dt * barred
        if distance_between(self._last_headway, body.position) > self._speed * _PATIENCE / 4:
            self._stalled, self._last_headway = 0.0, body.position
        if not self._ahead or self.stuck:
            self.stop()
        if not barred:  # else it has been turned aside, and plans again
            self._planned_for = self._situation()

    def _round_corner(self, step: Point) -> Point:
        """A sweep goes along x first. If that would clip the corner being rounded, do y now."""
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

    def _situation(self) -> object:
        """All that a route depends on."""
        return self._grid().version, self._body.rect, self._body.collision_mask
