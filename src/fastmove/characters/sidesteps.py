"""Finds a short way for a body to a place where it is in nobody's way.

This is Dijkstra's algorithm on a lattice of places for the body's centre. The lattice's lines pass
through the body and through the middle of each cell, so that a tight passage has one along it.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from heapq import heappop, heappush

import numpy as np

from fastmove._base.geometry import times
from fastmove._base.types import Point
from fastmove.characters._walking import unit_of
from fastmove.characters.bounds import TOUCHING, Bounds, grown, is_inside
from fastmove.characters.detours import cells_under
from fastmove.collision._body import Body
from fastmove.collision.scene._queries import cell_walls
from fastmove.paths.grid import Grid

# These are in cells, or in lengths of the body if that is larger.
SEARCH_RADIUS = 5
_LINES_PER_UNIT = 4

_OCCUPIED_COST = 6  # times the distance, where another walker would have to move first


def find_sidestep(
    body: Body,
    grid: Grid,
    fixed: list[Bounds],
    movable: list[Bounds],
    penalty_at: Callable[[Point], float],
) -> list[Point]:
    """The corners of the cheapest way from the body to another place; none if it is boxed in.

    `penalty_at` gives a distance to add for ending at a place, which is infinite if it will not do.
    The way avoids walls and the `fixed` bodies, and the `movable` ones where that costs little.
    """
    unit, half = unit_of(body, grid), times(body.size, 0.5)
    xs, ys = (_lines(body, grid, axis, unit) for axis in (0, 1))
    walls = _walls_in(body, grid, grown((xs[0], ys[0], xs[-1], ys[-1]), half))
    # Even rows and columns stand for the steps between places, which a thin obstacle may bar.
    costs = np.ones((2 * len(ys) + 1, 2 * len(xs) + 1), np.int8)
    for obstacles, cost in (movable, _OCCUPIED_COST), ([*fixed, *walls], 0):
        for obstacle in obstacles:
            left, top, right, bottom = centers = grown(
                obstacle, (half[0] - TOUCHING, half[1] - TOUCHING)
            )
            if not is_inside(body.position, centers):  # as in a cell that is only partly solid
                costs[_span(ys, top, bottom), _span(xs, left, right)] = cost
    costs[[0, -1], :] = costs[:, [0, -1]] = 0  # no step leads off the lattice
    return _search(xs, ys, costs.tolist(), (xs.index(body.x), ys.index(body.y)), penalty_at)


def _lines(body: Body, grid: Grid, axis: int, unit: float) -> list[float]:
    """The lattice's coordinates along one axis, at which the body is on the grid."""
    own, half = body.position[axis], body.size[axis] / 2
    origin, cell = grid.origin[axis], grid.cell_size[axis]
    far_edge = origin + cell * (grid.width, grid.height)[axis]
    count = SEARCH_RADIUS * _LINES_PER_UNIT
    lines = {own + number * unit / _LINES_PER_UNIT for number in range(-count, count + 1)}
    # A body that spans an even number of cells is centred on a border between two.
    middle = origin + cell * (-(-2 * half // cell) % 2) / 2
    lines |= {middle + round((line - middle) / cell) * cell for line in lines}
    return sorted({own} | {line for line in lines if origin + half <= line <= far_edge - half})


def _span(lines: list[float], low: float, high: float) -> slice:
    """The places between two coordinates, and the steps that lead to them or across."""
    return slice(2 * bisect_right(lines, low), 2 * bisect_left(lines, high) + 1)


def _walls_in(body: Body, grid: Grid, window: Bounds) -> Iterator[Bounds]:
    columns, rows = cells_under(grid, window)
    (x, y), (width, height) = grid.origin, grid.cell_size
    walkable, lines_left, lines_above = cell_walls(
        body.world._registry.scene, body.collision_mask, (x, y), (width, height), columns, rows
    )
    for cells, across, down in (~walkable, 1, 1), (lines_left, 0, 1), (lines_above, 1, 0):
        for row, column in np.add(np.argwhere(cells), (rows.start, columns.start)).tolist():
            left, top = x + column * width, y + row * height
            yield left, top, left + across * width, top + down * height


def _search(
    xs: list[float],
    ys: list[float],
    costs: list[list[int]],
    start: tuple[int, int],
    penalty_at: Callable[[Point], float],
) -> list[Point]:
    parents: dict[tuple[int, int], tuple[int, int]] = {}
    frontier = [(0.0, start, start)]
    least, end = math.inf, start
    while frontier and frontier[0][0] < least:
        distance, place, parent = heappop(frontier)
        if place in parents:
            continue
        parents[place] = parent
        column, row = place
        if place != start and (total := distance + penalty_at((xs[column], ys[row]))) < least:
            least, end = total, place
        for dx, dy in (1, 0), (0, 1), (-1, 0), (0, -1):
            cost, neighbor = costs[2 * row + 1 + dy][2 * column + 1 + dx], (column + dx, row + dy)
            if cost and neighbor not in parents:
                length = abs(xs[column + dx] - xs[column]) + abs(ys[row + dy] - ys[row])
                heappush(frontier, (distance + cost * length, neighbor, place))
    return [] if end == start else [(xs[column], ys[row]) for column, row in _corners(parents, end)]


def _corners(
    parents: dict[tuple[int, int], tuple[int, int]], end: tuple[int, int]
) -> list[tuple[int, int]]:
    corners, place = [end], end
    while (parent := parents[place]) != place:
        if parent[0] != corners[-1][0] and parent[1] != corners[-1][1]:
            corners.append(place)
        place = parent
    return [place, *corners[::-1]]
