"""Where a grid's cells lie in the world."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastmove._base.types import Cell, IntArray, Point, Rect

_LEAST_SNAP, _MOST_SNAP = 1e-9, 2**-14  # in cells; the latter is well inside a route's skin


def snap(cell_size: float, *coordinates: float) -> float:
    """How far, in cells, rounding may move a point among these coordinates off a cell's edge.

    Near zero that is very little: 0.3 / 0.1 is 2.9999999999999996. Far from it, floats are coarser.
    """
    return min(max(4 * math.ulp(max(map(abs, coordinates))) / cell_size, _LEAST_SNAP), _MOST_SNAP)


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    cell_size: Point
    origin: Point

    @cached_property
    def snap(self) -> Point:
        (x, y), (width, height) = self.origin, self.cell_size
        return snap(width, x, x + self.width * width), snap(height, y, y + self.height * height)

    def to_cells(self, point: Point) -> Point:
        """A point in units of cells, from the grid's top left corner."""
        return (
            (point[0] - self.origin[0]) / self.cell_size[0],
            (point[1] - self.origin[1]) / self.cell_size[1],
        )

    def cell_at(self, point: Point) -> Cell:
        x, y = self.to_cells(point)
        return math.floor(x + self.snap[0]), math.floor(y + self.snap[1])

    def center_of(self, cell: Cell) -> Point:
        return (
            self.origin[0] + (cell[0] + 0.5) * self.cell_size[0],
            self.origin[1] + (cell[1] + 0.5) * self.cell_size[1],
        )

    def cells_in(self, rect: Rect) -> IntArray:
        x, y, width, height = rect
        if width == 0 or height == 0:
            return np.empty((0, 2), dtype=np.int32)
        left, top = self.cell_at((x, y))
        right, bottom = self.to_cells((x + width, y + height))
        columns = _clipped(left, max(left + 1, math.ceil(right - self.snap[0])), self.width)
        rows = _clipped(top, max(top + 1, math.ceil(bottom - self.snap[1])), self.height)
        return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


def _clipped(first: int, end: int, count: int) -> IntArray:
    return np.arange(min(max(first, 0), count), min(max(end, 0), count), dtype=np.int32)
