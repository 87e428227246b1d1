"""Bends a route round the solid bodies that stand on it.

A world's grid has walls only. Where a route meets a body, the cells nearby are copied to a finer
grid, the bodies are drawn into that as walls, and a route across it replaces the blocked stretch.
"""

import math
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from fastmove._base.geometry import distance_between, part_way, times
from fastmove._base.limits import MIN_CELL_SIZE
from fastmove._base.types import Point
from fastmove.collision._body import Body
from fastmove.collision.scene._obstacles import solid_bodies_in
from fastmove.collision.scene._queries import cell_walls
from fastmove.collision.world_grid import close_steps
from fastmove.paths.grid import Grid

Bounds: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

# These two are in cells, or in lengths of the walking body if that is larger.
_LOOK_AHEAD = 2  # how far beyond its next step it looks for bodies
_MARGINS = 3, 12  # how far from a body it seeks a way round: nearby first, on a finer grid

_MAX_SIDE = 256  # cells of the finer grid, unless the world's grid has more there already
_MAX_DETOURS = 64  # in one step
_TOUCHING = 2**-20  # world units; an overlap below this comes from rounding


class Blockage(NamedTuple):
    """Where a route first meets a solid body."""

    obstacle: Bounds
    leg: int  # it lies between this point of the route and the next
    point: Point  # the walking body's centre when the two touch
    distance: float  # along the route


class DetourPlanner:
    """Plans for one body, as the world is now. A route is a list of points, the body's first."""

    def __init__(self, body: Body, grid: Grid) -> None:
        self._body, self._grid = body, grid
        self._half = times(body.size, 0.5)
        self._unit = max(*grid.cell_size, *body.size)

    def has_bodies_near(self, step: float) -> bool:
        """A quick test for whether `cleared` could change any route."""
        (x, y), reach = self._body.position, step + (_LOOK_AHEAD + 0.5) * self._unit
        return bool(self._obstacles_in((x - reach, y - reach, x + reach, y + reach)))

    def cleared(self, route: list[Point], step: float, search: bool) -> tuple[list[Point], bool]:
        """The route with detours for the next `step` of distance, and whether it is still blocked.

        A body that stands on the route's end cuts it short, once the step reaches that body. With
        `search` false, no detour is sought.
        """
        for _ in range(_MAX_DETOURS):
            blockage = self._first_blockage(route, step + _LOOK_AHEAD * self._unit)
            if blockage is None:
                return route, False
            if self._overlaps(route[-1], blockage.obstacle):
                is_reached = blockage.distance <= step
                return [*route[: blockage.leg + 1], blockage.point] if is_reached else route, False
            detours = (self._detour(route, blockage, each * self._unit) for each in _MARGINS)
            detour = next(filter(None, detours), None) if search else None
            if detour is None:
                break
            route = detour
        return route, True

    def _first_blockage(self, route: list[Point], reach: float) -> Blockage | None:
        covered = 0.0
        for leg, (start, end) in enumerate(pairwise(route)):
            length = distance_between(start, end)
            if length > reach - covered:
                end, length = part_way(start, end, (reach - covered) / length), reach - covered
            hits = [
                (share, obstacle)
                for obstacle in self._obstacles_in(_grown(_bounds_of(start, end), self._half))
                if (share := self._contact(start, end, obstacle)) is not None
            ]
            if hits:
                share, obstacle = min(hits)
                point = part_way(start, end, share)
                return Blockage(obstacle, leg, point, covered + share * length)
            covered += length
            if covered >= reach:
                break
        return None

    def _detour(self, route: list[Point], blockage: Blockage, margin: float) -> list[Point] | None:
        """The route, with a new stretch for the one within `margin` of the obstacle."""
        area = _grown(blockage.obstacle, (margin, margin))
        before = _from_edge([blockage.point, *route[blockage.leg :: -1]], area)[::-1]
        after = _from_edge([blockage.point, *route[blockage.leg + 1 :]], area)
        start, end = before[-1], after[0]
        window = _grown(area, (self._unit, self._unit))
        # A body where the detour rejoins the route gets a detour of its own, later.
        obstacles = [each for each in self._obstacles_in(window) if not self._overlaps(end, each)]
        grid = self._finer_grid(window, obstacles)
        stretch = list(grid.find_route(start, end, box=self._body.size, nearest=True))
        # Bodies fill whole cells of that grid, so the stretch may stop short of either end.
        if stretch and all(
            first == last or self._is_clear(first, last, obstacles)
            for first, last in ((start, stretch[0]), (stretch[-1], end))
        ):
            return [*before, *(point for point in stretch if point not in (start, end)), *after]
        return None

    def _finer_grid(self, window: Bounds, obstacles: list[Bounds]) -> Grid:
        """The part of the world's grid under `window`, subdivided, with the obstacles as walls."""
        grid, body = self._grid, self._body
        last_cell = grid.width - 1, grid.height - 1
        corners = [grid._frame.cell_at(corner) for corner in (window[:2], window[2:])]
        (left, top), (right, bottom) = np.clip(corners, 0, last_cell).tolist()
        columns, rows = range(left, right + 1), range(top, bottom + 1)
        most = min(_MAX_SIDE / max(len(columns), len(rows)), min(grid.cell_size) / MIN_CELL_SIZE)
        parts = 1 << max(int(most).bit_length() - 1, 0)  # a power of two divides a cell exactly

        scene = body.world._registry.scene
        walkable, lines_left, lines_above = (
            cells.repeat(parts, 0).repeat(parts, 1)
            for cells in cell_walls(
                scene, body.collision_mask, grid.origin, grid.cell_size, columns, rows
            )
        )
        costs = grid._nav_map.costs.array
        if costs is not None:
            costs = costs[top : bottom + 1, left : right + 1].repeat(parts, 0).repeat(parts, 1)
        finer = Grid(
            walkable,
            cost=costs,
            cell_size=times(grid.cell_size, 1 / parts),
            origin=np.add(grid.origin, np.multiply((left, top), grid.cell_size)).tolist(),
        )
        if lines_left.any() or lines_above.any():
            lines_left[:, np.arange(finer.width) % parts > 0] = False
            lines_above[np.arange(finer.height) % parts > 0] = False
            close_steps(finer, lines_left, lines_above)
        for x, y, far_x, far_y in obstacles:
            finer.set_walkable(finer._frame.cells_in((x, y, far_x - x, far_y - y)), False)
        return finer

    def _obstacles_in(self, region: Bounds) -> list[Bounds]:
        """A body is not stopped by those that it overlaps, of which it may be one itself."""
        body = self._body
        if math.isnan(sum(region)):
            raise ValueError("this TopDown is damaged: its speed or its route is not a number")
        layer = body.collision_layer if body.solid else None
        found = solid_bodies_in(body.world._registry.collector, region, body.collision_mask, layer)
        return [each for each in found if not _is_inside(body.position, _grown(each, self._half))]

    def _is_clear(self, start: Point, end: Point, obstacles: list[Bounds]) -> bool:
        return self._grid.is_valid(np.array([start, end]), box=self._body.size) and all(
            self._contact(start, end, each) is None for each in obstacles
        )

    def _overlaps(self, center: Point, obstacle: Bounds) -> bool:
        return self._contact(center, center, obstacle) is not None

    def _contact(self, start: Point, end: Point, obstacle: Bounds) -> float | None:
        """The share of a move after which the body runs into an obstacle; None if it does not."""
        centers = _grown(obstacle, self._half)
        enters, leaves = _clip(start, end, _grown(centers, (-_TOUCHING, -_TOUCHING)))
        return _clip(start, end, centers)[0] if enters < leaves else None


def _from_edge(points: list[Point], area: Bounds) -> list[Point]:
    """A line that starts in `area`, from where it first leaves; or else its last point alone."""
    for number, (start, end) in enumerate(pairwise(points), 1):
        if not _is_inside(end, area):
            return [part_way(start, end, _clip(start, end, area)[1]), *points[number:]]
    return points[-1:]


def _clip(start: Point, end: Point, bounds: Bounds) -> tuple[float, float]:
    """The shares of a segment between which it is inside `bounds`. For a miss they do not rise."""
    enters, leaves = 0.0, 1.0
    for axis in 0, 1:
        low, high = bounds[axis] - start[axis], bounds[axis + 2] - start[axis]
        if delta := end[axis] - start[axis]:
            first, last = sorted((low / delta, high / delta))
            enters, leaves = max(enters, first), min(leaves, last)
        elif not low < 0 < high:
            return 0.0, 0.0
    return enters, leaves


def _is_inside(point: Point, bounds: Bounds) -> bool:
    return bounds[0] < point[0] < bounds[2] and bounds[1] < point[1] < bounds[3]


def _bounds_of(a: Point, b: Point) -> Bounds:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])


def _grown(bounds: Bounds, by: Point) -> Bounds:
    return bounds[0] - by[0], bounds[1] - by[1], bounds[2] + by[0], bounds[3] + by[1]
