"""Where a grid's cells lie in the world."""

import math
from dataclasses import dataclass

import numpy as np

from fastmove._base.types import Cell, IntArray, Point, Rect

# In cells. Floats miss boundaries by far less: 0.3 / 0.1 is 2.9999999999999996.
SNAP = 1e-9


@dataclass(frozen=True, slots=True)
class Frame:
    width: int
    height: int
    cell_size: Point
    origin: Point

    def to_cells(self, point: Point) -> Point:
        """A point in units of cells, from the grid's top left corner."""
        return (
            (point[0] - self.origin[0]) / self.cell_size[0],
            (point[1] - self.origin[1]) / self.cell_size[1],
        )

    def cell_at(self, point: Point) -> Cell:
        x, y = self.to_cells(point)
        return math.floor(x + SNAP), math.floor(y + SNAP)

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
        columns = _clipped(left, max(left + 1, math.ceil(right - SNAP)), self.width)
        rows = _clipped(top, max(top + 1, math.ceil(bottom - SNAP)), self.height)
        return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


def _clipped(first: int, end: int, count: int) -> IntArray:
    return np.arange(min(max(first, 0), count), min(max(end, 0), count), dtype=np.int32)
