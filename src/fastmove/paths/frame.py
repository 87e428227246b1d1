"""Where a grid's cells lie in the world."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from fastmove._base.types import Cell, IntArray, Point, Rect

_LEAST_SNAP, _MOST_SNAP = 1e-9, 2**-14  # in cells; the latter is well inside a route's skin
_HEX_PITCH = 0.75  # from one staggered row to the next, in hex heights
USUAL_HEX_TIP, LONGEST_HEX_TIP = 0.25, _HEX_PITCH  # in hex heights; the longest leaves no side

_Number = TypeVar("_Number", int, float)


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

    @property
    def far_corner(self) -> Point:
        """The bottom right corner of the box round all cells."""
        return self.from_cells((self.width, self.height))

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

    def from_cells(self, point: Point) -> Point:
        return (
            self.origin[0] + point[0] * self.cell_size[0],
            self.origin[1] + point[1] * self.cell_size[1],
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


@dataclass(frozen=True)
class HexFrame(Frame):
    """Hexes as Tiled lays them out.

    `cell_size` is the box round a hex whose side is half its height, and places the centres.
    `tip` is how far a hex's top point rises above its upright sides, as a share of that height.
    Another than the usual one tilts the slanted edges about their midpoints, and moves no centre.

    The methods are written for staggered rows ("odd-r" and "even-r"); staggered columns are the
    same with x and y swapped.
    """

    layout: str
    tip: float = USUAL_HEX_TIP

    @property
    def far_corner(self) -> Point:
        columns, rows = self._by_rows(self.width, self.height)
        overhang = 0.5 if rows > 1 else self._indent(0)
        return self.from_cells(self._by_rows(columns + overhang, _HEX_PITCH * (rows - 1) + 1))

    def cell_at(self, point: Point) -> Cell:
        x, y = self.to_cells(point)
        x, y = self._by_rows(x + self.snap[0], y + self.snap[1])
        y += self._overshoot
        row = math.floor(y / _HEX_PITCH)
        off_center = abs((x - self._indent(row)) % 1 - 0.5)
        if y - _HEX_PITCH * row < 2 * self.tip * off_center:  # beside the hex's top point
            row -= 1
        return self._by_rows(math.floor(x - self._indent(row)), row)

    def center_of(self, cell: Cell) -> Point:
        column, row = self._by_rows(*cell)
        return self.from_cells(
            self._by_rows(column + self._indent(row) + 0.5, _HEX_PITCH * row + 0.5)
        )

    def cells_in(self, rect: Rect) -> IntArray:
        x, y, width, height = rect
        if width == 0 or height == 0:
            return np.empty((0, 2), dtype=np.int32)
        left, top = self._by_rows(*self.to_cells((x, y)))
        right, bottom = self._by_rows(*self.to_cells((x + width, y + height)))
        column_count, row_count = self._by_rows(self.width, self.height)
        columns = _clipped(math.floor(left) - 1, math.ceil(right), column_count)
        end_row = math.ceil((bottom + self._overshoot) / _HEX_PITCH)
        rows = _clipped(math.floor(top / _HEX_PITCH) - 1, end_row, row_count)

        # A hex overlaps the rectangle if it holds the rectangle's nearest point to its centre.
        center_x = columns + 0.5 + np.where(rows % 2, self._indent(1), self._indent(0))[:, None]
        center_y = _HEX_PITCH * rows[:, None] + 0.5
        gap_x = np.abs(center_x.clip(left, right) - center_x)
        gap_y = np.abs(center_y.clip(top, bottom) - center_y)
        slanted_gap = 2 * self.tip * gap_x + gap_y - self._overshoot
        overlaps = np.maximum(gap_x, slanted_gap) < 0.5 - max(self.snap)

        if self.layout.endswith("q"):
            columns, rows, overlaps = rows, columns, overlaps.T
        cells: IntArray = np.stack(np.meshgrid(columns, rows), axis=-1)[overlaps]
        return cells

    @property
    def _overshoot(self) -> float:
        """How far a hex's top and bottom points lie outside its box, in hex heights."""
        return (self.tip - USUAL_HEX_TIP) / 2

    def _by_rows(self, x: _Number, y: _Number) -> tuple[_Number, _Number]:
        """Swap x and y if it is the columns that are staggered. Doing so twice undoes it."""
        return (y, x) if self.layout.endswith("q") else (x, y)

    def _indent(self, row: int) -> float:
        """How far a row is shifted to the right, in hex widths."""
        return 0.5 if row % 2 == self.layout.startswith("odd") else 0.0


def _clipped(first: int, end: int, count: int) -> IntArray:
    return np.arange(min(max(first, 0), count), min(max(end, 0), count), dtype=np.int32)
