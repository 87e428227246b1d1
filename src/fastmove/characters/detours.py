"""Bends a route round the solid bodies that stand on it, and the agents that block it.

A world's grid has walls only. Where a route meets a body, the cells nearby are copied to a finer
grid, the bodies are drawn into that as walls, and a route across it replaces the blocked stretch.
"""

from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastmove._base.geometry import distance_between, part_way, times
from fastmove._base.limits import MIN_CELL_SIZE
from fastmove._base.types import Point
from fastmove.characters._walking import obstacles_in, unit_of
from fastmove.characters.bounds import Bounds, bounds_of, clip, crosses, grown, is_inside
from fastmove.collision._body import Body
from fastmove.collision.claims import BodyName
from fastmove.collision.scene._queries import agents_in, cell_walls
from fastmove.collision.world_grid import close_steps
from fastmove.paths.grid import Grid

# These two are in cells, or in lengths of the walking body if that is larger.
_LOOK_AHEAD = 2  # how far beyond its next step it looks for bodies
_MARGINS = 3, 12  # how far from a body it seeks a way round: nearby first, on a finer grid

_MAX_SIDE = 256  # cells of the finer grid, unless the world's grid has more there already
_MAX_DETOURS = 64  # in one step


class Blockage(NamedTuple):
    """Where a route first meets a solid body."""

    obstacle: Bounds
    leg: int  # it lies between this point of the route and the next
    point: Point  # the walking body's centre when the two touch
    distance: float  # along the route


class ClearedRoute(NamedTuple):
    """A route with its detours."""

    points: list[Point]
    cut_off: list[Point]  # the rest of it, if the next step reaches a body that is on its end
    is_blocked: bool  # by a body that it has no way round


class DetourPlanner:
    """Plans for one body, as the world is now. A route is a list of points, the body's first.

    With `past_agents_to`, which is the route's end, agents count too, except those on that point.
    """

    def __init__(
        self, body: Body, grid: Grid, ignored: Container[BodyName], past_agents_to: Point | None
    ) -> None:
        self._body, self._grid, self._ignored, self._end = body, grid, ignored, past_agents_to
        self._half, self._unit = times(body.size, 0.5), unit_of(body, grid)

    def cleared(self, route: list[Point], step: float, search: bool) -> ClearedRoute:
        """The route with detours for the next `step` of distance; none with `search` false."""
        for _ in range(_MAX_DETOURS):
            blockage = self._first_blockage(route, step + _LOOK_AHEAD * self._unit)
            if blockage is None:
                return ClearedRoute(route, [], False)
            if self._overlaps(route[-1], blockage.obstacle):
                if blockage.distance > step:
                    return ClearedRoute(route, [], False)
                split = blockage.leg + 1
                return ClearedRoute([*route[:split], blockage.point], route[split:], False)
            detours = (self._detour(route, blockage, each * self._unit) for each in _MARGINS)
            detour = next(filter(None, detours), None) if search else None
            if detour is None:
                break
            route = detour
        return ClearedRoute(route, [], True)

    def _first_blockage(self, route: list[Point], reach: float) -> Blockage | None:
        covered = 0.0
        for leg, (start, end) in enumerate(pairwise(route)):
            length = distance_between(start, end)
            if length > reach - covered:
                end, length = part_way(start, end, (reach - covered) / length), reach - covered
            hits = [
                (share, obstacle)
                for obstacle in self._obstacles_in(grown(bounds_of(start, end), self._half))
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
        area = grown(blockage.obstacle, (margin, margin))
        before = _from_edge([blockage.point, *route[blockage.leg :: -1]], area)[::-1]
        after = _from_edge([blockage.point, *route[blockage.leg + 1 :]], area)
        start, end = before[-1], after[0]
        window = grown(area, (self._unit, self._unit))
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
        columns, rows = cells_under(grid, window)
        left, top, right, bottom = columns[0], rows[0], columns[-1], rows[-1]
        most = min(_MAX_SIDE / max(len(columns), len(rows)), min(grid.cell_size) / MIN_CELL_SIZE)
        parts = 1 << max(int(most).bit_length() - 1, 0)  # a power of two divides a cell exactly

        scene = body.world._registry.scene
        walkable, lines_left, lines_above = (
            cells.repeat(parts, 0).repeat(parts, 1)
            for cells in cell_walls(
                scene, body.collision_mask, grid.origin, grid.cell_size, columns, rows
            )
        )
        costs = grid._nav_map.terrain.costs.array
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
        found = obstacles_in(self._body, region)
        obstacles = [bounds for name, bounds in found.items() if name not in self._ignored]
        if self._end is not None:
            agents = agent_boxes_in(self._body, region)
            obstacles += [each for each in agents if not self._overlaps(self._end, each)]
        return sorted(obstacles)

    def _is_clear(self, start: Point, end: Point, obstacles: list[Bounds]) -> bool:
        return self._grid.is_valid(np.array([start, end]), box=self._body.size) and all(
            self._contact(start, end, each) is None for each in obstacles
        )

    def _overlaps(self, center: Point, obstacle: Bounds) -> bool:
        return self._contact(center, center, obstacle) is not None

    def _contact(self, start: Point, end: Point, obstacle: Bounds) -> float | None:
        """The share of a move after which the body runs into an obstacle; None if it does not."""
        centers = grown(obstacle, self._half)
        return clip(start, end, centers)[0] if crosses(start, end, centers) else None


def agent_boxes_in(body: Body, region: Bounds) -> list[Bounds]:
    """The squares round the agents that would stop `body`, less any corner that it is in."""
    if not (body.solid and body.collision_layer):
        return []
    own = grown((*body.position, *body.position), times(body.size, 0.5))
    boxes = []
    for x, y, radius in agents_in(body.world._registry.collector, region, body.collision_mask):
        left, top, right, bottom = square = grown((x, y, x, y), (radius, radius))
        if not is_inside((x, y), grown(own, (radius, radius))):
            boxes.append(square)
        elif not is_inside((x, y), grown(own, (radius / 2, radius / 2))):  # else it is in the body
            parts = (
                (left, top, own[0], bottom),
                (left, top, right, own[1]),
                (own[2], top, right, bottom),
                (left, own[3], right, bottom),
            )
            boxes += [each for each in parts if each[0] < each[2] and each[1] < each[3]]
    return boxes


def cells_under(grid: Grid, window: Bounds) -> tuple[range, range]:
    """The columns and the rows of the grid that `window` covers, or else the closest."""
    last_cell = grid.width - 1, grid.height - 1
    corners = [grid._frame.cell_at(corner) for corner in (window[:2], window[2:])]
    (left, top), (right, bottom) = np.clip(corners, 0, last_cell).tolist()
    return range(left, right + 1), range(top, bottom + 1)


def _from_edge(points: list[Point], area: Bounds) -> list[Point]:
    """A line that starts in `area`, from where it first leaves; or else its last point alone."""
    for number, (start, end) in enumerate(pairwise(points), 1):
        if not is_inside(end, area):
            return [part_way(start, end, clip(start, end, area)[1]), *points[number:]]
    return points[-1:]
