"""Movement seen from above: by direction, or along a route."""

import math
from collections.abc import Container
from itertools import product
from typing import Any, ClassVar

import numpy as np

from fastmove._base import checks
from fastmove._base.geometry import distance_between, length, times
from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import Point, PointLike, Rect
from fastmove.characters import migrations
from fastmove.characters._walking import advance, obstacles_round, steer
from fastmove.characters.bounds import Bounds, grown, is_inside
from fastmove.characters.controller import Controller
from fastmove.characters.detours import DetourPlanner, agent_boxes_in
from fastmove.characters.right_of_way import (
    NOTICE_DISTANCE,
    RightOfWay,
    Turn,
    has_claim,
    withdraw_claim,
)
from fastmove.collision._body import Body
from fastmove.collision.claims import BodyName
from fastmove.paths.grid import Grid
from fastmove.paths.results import Route

_STUCK_AFTER = 1.0  # seconds blocked without progress, after which a walk is given up
_NEIGHBORS = sorted(product((0, -1, 1), (0, -1, 1)), key=length)  # offsets in cells, nearest first
_SEARCH_INTERVAL = 0.2  # seconds from a search that finds no way round a body to the next one
_STANDS_AFTER = 0.25  # seconds without moving, after which a body on the target is not just passing
_LONGEST_TARGET_WAIT = 5.0  # seconds in one walk, for bodies that keep moving on the target
_MAX_RATE = 1e12  # of the speed and the acceleration; the sums of a step then stay finite
_STILL = 0.0, 0.0


class TopDown(Controller):
    """A character seen from above, which moves in any direction or along a route.

    Args:
        body: The body to drive, which is made floating.
        speed: World units a second.
        acceleration: How fast steering by direction changes the velocity, in world units a second
            squared. None is at once. Routes ignore it.
        corner_assist: A body that walks into a corner by less than this fraction of a tile is eased
            round it. 0 turns that off.
        cell_size: The cell size for routes, in a world with no layers or whose layers lie on
            different grids.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If a number is out of range, or the body has been removed.

    Example:
        >>> world = fm.World(fm.TileLayer([[0, 1, 0], [0, 0, 0]], 16, {1: fm.SOLID}))
        >>> hero = fm.TopDown(world.add_body((8, 8), 12), speed=100)
        >>> route = hero.walk_to((40, 8))
        >>> hero.update(1)
        >>> hero.body.position
        (40.0, 8.0)
    """

    __module__ = "fastmove"
    _KINDS: ClassVar = {
        "_body": Body,
        "_tile": tuple,
        "_corner_assist": float,
        "_cell_size": tuple | None,
        "_ahead": list,
        "_turn": dict,
        "_occupants": tuple,
    }
    _MIGRATIONS = (migrations.top_down_from_1, migrations.top_down_from_2)
    _CHANGING = (
        *("_speed", "_facing", "_target", "_ahead", "_planned_for", "_stalled", "_last_headway"),
        *("_has_detoured", "_search_wait", "_knock_velocity", "_knock_seconds", "_turn"),
        *("_occupants", "_occupants_still", "_target_wait", "_acceleration", "_steering"),
    )

    def __init__(
        self,
        body: Body,
        speed: float,
        *,
        acceleration: float | None = None,
        corner_assist: float = 0.25,
        cell_size: float | PointLike | None = None,
    ) -> None:
        self._body = checks.instance("body", body, Body)
        self.speed, self.acceleration = speed, acceleration
        size = body.size  # raises for a removed body, which may have no world
        self._tile = body.world.tile_size or size
        self._corner_assist = checks.number("corner_assist", corner_assist, 0, 1)
        self._cell_size = None if cell_size is None else checks.extent("cell_size", cell_size)
        self._facing: Point = (0.0, 1.0)
        self._steering: Point = _STILL  # the velocity that directions have given it
        self._target: Point | None = None
        self._ahead: list[Point] = []  # the route's remaining points, the next one last
        # `_route_inputs` when the route was last valid.
        self._planned_for: tuple[int, Rect, int] | None = None
        self._has_detoured = False  # whether the route has been bent round a solid body
        self._search_wait = 0.0  # seconds until it may look for a detour again
        self._turn: Turn = {}
        self._occupants: tuple[Bounds, ...] = ()  # the solid bodies last seen on the route's end
        self._occupants_still = 0.0  # seconds for which they have not moved
        self._target_wait = 0.0  # seconds of this walk spent waiting for them to leave
        self._knock_velocity: Point = _STILL  # at present; it fades to nothing
        self._knock_seconds = 0.0  # in this time
        # The seconds spent blocked since it last made progress, and where it was then.
        self._stalled, self._last_headway = 0.0, body.position
        body.floating = True

    @property
    def speed(self) -> float:
        """World units a second. It can be set."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = checks.number("speed", value, 0, _MAX_RATE)

    @property
    def acceleration(self) -> float | None:
        """How fast steering changes the velocity, or None for at once. It can be set, as on ice."""
        return self._acceleration

    @acceleration.setter
    def acceleration(self, value: float | None) -> None:
        self._acceleration = (
            None if value is None else checks.positive("acceleration", value, _MAX_RATE)
        )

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
        """Whether the last walk was given up.

        That happens when something that is not on the grid blocks it for a second, when it is
        inside a solid for a second with no way out, or when it cannot get past other walkers by
        taking turns.
        """
        return self._stalled > _STUCK_AFTER

    def walk_to(self, point: PointLike) -> Route:
        """Plan a route that the body fits, for `update` to follow.

        The route avoids walls. `update` bends it round solid bodies as it comes near them, and
        has solid walkers take turns where their routes meet.

        Args:
            point: Where to go. If it is out of reach, the route ends at the closest point in reach.

        Returns:
            The route, whose `found` says whether it reaches `point`.

        Raises:
            TypeError: If `point` is not a pair of numbers.
            ValueError: If it is not finite, the body has been removed, or the world's grid needs a
                `cell_size`.
        """
        target = checks.point("point", point)
        self._check_position()
        grid = self._grid()
        route = self._find_route(target, grid)
        self._target, self._ahead = target, route[::-1]
        self._planned_for = self._route_inputs(grid)
        self._stalled, self._last_headway = 0.0, self._body.position
        self._has_detoured, self._search_wait, self._target_wait = False, 0.0, 0.0
        return route

    def _check_position(self) -> None:
        """A body that grows, or is lifted, at the limit on coordinates can end up past it."""
        checks.point("the body", self._body.position)

    def _find_route(self, target: Point, grid: Grid) -> Route:
        body = self._body
        route = grid.find_route(body.position, target, box=body.size, nearest=True)
        if route and route[0] != body.position:
            return self._route_from_nearby(target, grid) or route
        return route

    def _route_from_nearby(self, target: Point, grid: Grid) -> Route | None:
        """A route that starts in a neighbouring cell which the body can see.

        For a body in a partly solid cell, whose closest open cell may be behind a wall.
        """
        body, mask = self._body, self._body.collision_mask
        for dx, dy in _NEIGHBORS:
            start = body.x + dx * grid.cell_size[0], body.y + dy * grid.cell_size[1]
            if max(map(abs, start)) > MAX_COORDINATE:
                continue
            route = grid.find_route(start, target, box=body.size, nearest=True)
            if not body.world.raycast(body.position, route[0], collision_mask=mask, ignore=body):
                return route
        return None

    def stop(self) -> None:
        """Cancel the route, if there is one."""
        self._target, self._ahead = None, []
        self._leave_turn()

    def _leave_turn(self) -> None:
        if self._turn:
            self._turn = {}
            withdraw_claim(self._body)

    def knock_back(self, velocity: PointLike, seconds: float) -> None:
        """Add a velocity that fades evenly to nothing, in place of any earlier one.

        It moves the body by `velocity * seconds / 2`, on top of any steering. A walk carries on
        from wherever that leaves it.

        Args:
            velocity: The (vx, vy) at first, in world units a second.
            seconds: How long it takes to fade. 0 only cancels an earlier one.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If `seconds` is negative, or a number is not finite or is out of range.
        """
        velocity = checks.point("velocity", velocity)
        self._knock_seconds = checks.number("seconds", seconds, 0, 1e12)
        self._knock_velocity = velocity

    def update(self, dt: float, direction: PointLike | None = None) -> None:
        """Move the body in a direction, or along its route.

        Args:
            dt: Seconds to advance. With 0, nothing happens.
            direction: The (x, y) to move along, which cancels any route. A length of 1 or more
                gives full speed, so diagonals are no faster. With None or (0, 0), it follows the
                route, or else stops.

        Raises:
            TypeError: If an argument is of the wrong type.
            ValueError: If `dt` is negative, a number is not finite, or the body has been removed.
        """
        dt = checks.number("dt", dt, 0, 1e12)
        push = (0.0, 0.0) if direction is None else checks.point("direction", direction)
        if dt == 0:
            return
        knock = self._knock_offset(dt) if self._knock_seconds else _STILL
        is_steered = push[0] * push[0] + push[1] * push[1] > 0
        if is_steered or self._target is None:
            self._steering, self._facing = steer(
                self._body,
                push,
                self._speed,
                self._acceleration,
                self._steering,
                self._facing,
                self._corner_assist,
                self._tile,
                knock,
                dt,
            )
            if is_steered:
                self.stop()
        else:
            self._check_position()
            self._follow(self._target, knock, dt)
            self._steering = _STILL
        if self._knock_seconds:
            self._fade_knock(dt)

    def _knock_offset(self, dt: float) -> Point:
        """How far the knock-back goes in the next `dt`: the integral of its velocity."""
        seconds = min(dt, self._knock_seconds)
        return times(self._knock_velocity, seconds * (1 - seconds / self._knock_seconds / 2))

    def _fade_knock(self, dt: float) -> None:
        left = max(self._knock_seconds - dt, 0.0)
        self._knock_velocity = times(self._knock_velocity, left / self._knock_seconds)
        self._knock_seconds = left

    def _follow(self, target: Point, knock: Point, dt: float) -> None:
        body, grid, budget = self._body, self._grid(), self._speed * dt
        if self._planned_for != self._route_inputs(grid):
            self._replan(target, grid)
        if self._search_wait:
            self._search_wait = max(self._search_wait - dt, 0.0)
        near, region = obstacles_round(body, grid, budget, NOTICE_DISTANCE)
        # A large body can be on a distant target, and be waited for.
        if near and self._ahead and (self._target_wait or is_inside(self._ahead[0], region)):
            self._watch_target(near, dt)
        else:
            self._occupants_still = 0.0
        if near and body.solid and budget and self._ahead:
            self._take_turn(RightOfWay(body, grid, self._speed, self._turn, near), grid, knock, dt)
            return
        self._leave_turn()
        postponed = self._avoid_bodies(grid, dt, ()) if near or self._stalled else []
        blocked = self._advance(self._ahead, grid, knock, dt)
        if postponed:
            self._ahead[:0] = postponed
        if knock == _STILL:  # or else it is off its route, so the next update replans
            self._note_progress(grid, blocked, dt)

    def _watch_target(self, near: dict[BodyName, Bounds], dt: float) -> None:
        """Time how long the bodies on the route's end stand. One that waits its turn does not."""
        end, half = self._ahead[0], times(self._body.size, 0.5)
        names = [name for name, bounds in near.items() if is_inside(end, grown(bounds, half))]
        occupants = tuple(sorted(near[name] for name in names))
        is_still = occupants == self._occupants and not has_claim(self._body, names)
        self._occupants_still = self._occupants_still + dt if names and is_still else 0.0
        self._occupants = occupants

    def _take_turn(self, way: RightOfWay, grid: Grid, knock: Point, dt: float) -> None:
        """Follow the route, wait or step aside, as the right of way has it."""
        body, budget, route = self._body, self._speed * dt, self._route()
        aside, postponed = way.way_aside(route, budget), []
        if aside is None:
            postponed = self._avoid_bodies(grid, dt, way.taking_turns())
            if self._route() != route:
                aside = way.way_aside(self._route(), budget)
        ahead = self._ahead if aside is None else aside[:0:-1]
        blocked = self._advance(ahead, grid, knock, dt)
        self._ahead[:0] = postponed
        if aside is not None or (blocked and way.touches_walker()):
            if way.count_wait(self._route(), body.position != route[0], dt):
                self._stalled = math.inf
            if not self._ahead or self.stuck:
                self.stop()
        else:
            way.end_wait()
            if knock == _STILL:
                self._note_progress(grid, blocked, dt)
        if self._target is not None:
            way.claim([body.position, *ahead[::-1]], budget)

    def _route(self) -> list[Point]:
        return [self._body.position, *self.waypoints]

    def _advance(self, ahead: list[Point], grid: Grid, knock: Point, dt: float) -> bool:
        """Move through the points `ahead`, the next one last. Returns whether it was blocked."""
        self._facing, blocked = advance(
            self._body, ahead, self._speed, self._facing, grid.cell_size, knock, dt
        )
        return blocked

    def _note_progress(self, grid: Grid, blocked: bool, dt: float) -> None:
        position = self._body.position
        if blocked:
            self._stalled += dt
        if distance_between(self._last_headway, position) > self._speed * _STUCK_AFTER / 4:
            self._stalled, self._last_headway = 0.0, position
        if not self._ahead or self.stuck:
            self.stop()
        if not blocked:  # a blocked body may be off its route too
            self._planned_for = self._route_inputs(grid)

    def _replan(self, target: Point, grid: Grid) -> None:
        """A detour that still serves is kept, as a new route would lead back to what it avoids."""
        body, ahead = self._body, self._find_route(target, grid)[::-1]
        self._has_detoured = (
            self._has_detoured
            and ahead[:1] == self._ahead[:1]
            and grid.is_valid(np.array(self._route()), box=body.size)
        )
        if not self._has_detoured:
            self._ahead = ahead
        self._planned_for = self._route_inputs(grid)

    def _avoid_bodies(self, grid: Grid, dt: float, ignored: Container[BodyName]) -> list[Point]:
        """Bend the route round bodies, and end it against one that is on the target.

        If that body may yet leave, returns the points to put back in `_ahead` after this update.
        """
        route, search = self._route(), not self._search_wait
        # It slides past most agents, so they count only once they have stopped it.
        past_agents = search and self._is_held_up_by_agents()
        planner = DetourPlanner(self._body, grid, ignored, route[-1] if past_agents else None)
        cleared, cut_off, is_blocked = planner.cleared(route, self._speed * dt, search)
        if cleared is not route:
            self._ahead, self._has_detoured = cleared[:0:-1], True
        if past_agents or (is_blocked and search):
            self._search_wait = _SEARCH_INTERVAL
        stays = self._occupants_still >= _STANDS_AFTER or self._target_wait >= _LONGEST_TARGET_WAIT
        if stays or not cut_off:
            return []
        self._target_wait += dt
        return cut_off[::-1]

    def _is_held_up_by_agents(self) -> bool:
        body = self._body
        if not self._stalled:
            return False
        return bool(agent_boxes_in(body, grown((*body.position, *body.position), body.size)))

    def _grid(self, mask: int | None = None) -> Grid:
        mask = self._body.collision_mask if mask is None else mask
        grid: Grid = self._body.world.grid(collision_mask=mask, cell_size=self._cell_size)
        return grid

    def _route_inputs(self, grid: Grid) -> tuple[int, Rect, int]:
        """What a route depends on. A change to any of it calls for a new route."""
        return grid.version, self._body.rect, self._body.collision_mask

    def _check_loaded(self) -> None:
        super()._check_loaded()
        self.acceleration = self._acceleration
        for part in checks.items("the saved steering", self._steering, 2, "a (vx, vy) pair"):
            checks.number("the saved steering", part, -2 * _MAX_RATE, 2 * _MAX_RATE)  # may round up

    def _capture(self) -> Any:
        is_fresh = False
        if self._target and self._planned_for and not self._body.removed:
            version, _, mask = self._planned_for
            is_fresh = version == self._grid(mask).version
        return super()._capture(), is_fresh

    def _restore(self, captured: Any) -> None:
        """The restored grid has a new version, which a route that was fresh takes on."""
        attributes, is_fresh = captured
        super()._restore(attributes)
        if is_fresh and self._planned_for:
            _, rect, mask = self._planned_for
            self._planned_for = self._grid(mask).version, rect, mask
        else:
            self._planned_for = None
