"""Where a grid's cells lie in the world."""

cimport cython
from cpython.long cimport PyLong_FromDouble
from libc.math cimport ceil, fabs, floor
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove.paths.map._cells cimport Cell

import math

import numpy as np

cdef object empty = np.empty
cdef object INT32 = np.dtype(np.int32)
# In cells; the latter is well inside a route's skin.
cdef double LEAST_SNAP = 1e-9, MOST_SNAP = 2.0**-14
cdef double HEX_PITCH = 0.75  # from one staggered row to the next, in hex heights
USUAL_HEX_TIP, LONGEST_HEX_TIP = 0.25, HEX_PITCH  # in hex heights; the longest leaves no side


def snap(cell_size, *coordinates):
    """How far, in cells, rounding may move a point among these coordinates off a cell's edge.

    Near zero that is very little: 0.3 / 0.1 is 2.9999999999999996. Far from it, floats are coarser.
    """
    return min(max(4 * math.ulp(max(map(abs, coordinates))) / cell_size, LEAST_SNAP), MOST_SNAP)


cdef class Frame:
    """Squares. The caller has checked every argument."""

    cdef readonly int32_t width, height
    cdef readonly tuple cell_size, origin, snap
    cdef Point scale, corner, slack  # those three, as numbers

    def __init__(self, width, height, cell_size, origin):
        self.width, self.height, self.cell_size, self.origin = width, height, cell_size, origin
        self.scale, self.corner = as_point(cell_size), as_point(origin)
        cdef Point far = self.from_cells(Point(width, height))
        self.snap = (
            snap(self.scale.x, self.corner.x, far.x), snap(self.scale.y, self.corner.y, far.y)
        )
        self.slack = as_point(self.snap)

    @property
    def far_corner(self):
        """The bottom right corner of the box round all cells."""
        cdef Point far = self.from_cells(self.extent())
        return far.x, far.y

    def cell_at(self, point):
        cdef Point place = self.to_cells(as_point(point))
        place = self.cell_under(Point(place.x + self.slack.x, place.y + self.slack.y))
        return PyLong_FromDouble(place.x), PyLong_FromDouble(place.y)

    def center_of(self, cell):
        cdef Point center = self.from_cells(self.center(as_point(cell)))
        return center.x, center.y

    def cells_in(self, rect):
        cdef double x, y, width, height
        x, y, width, height = rect
        if width == 0 or height == 0:
            return empty((0, 2), INT32)
        cdef Point low = self.to_cells(Point(x, y))
        cdef Point high = self.to_cells(Point(x + width, y + height))
        cdef Py_ssize_t count = self.list_cells(low, high, NULL)
        cells = empty((count, 2), INT32)
        self.list_cells(low, high, <Cell*>address(cells))
        return cells

    @cython.final
    cdef Point to_cells(self, Point point) noexcept:
        """A point in units of cells, from the grid's top left corner, as the methods below take."""
        return Point(
            (point.x - self.corner.x) / self.scale.x, (point.y - self.corner.y) / self.scale.y
        )

    @cython.final
    cdef Point from_cells(self, Point point) noexcept:
        return Point(self.corner.x + point.x * self.scale.x, self.corner.y + point.y * self.scale.y)

    cdef Point extent(self) noexcept:
        return Point(self.width, self.height)

    cdef Point cell_under(self, Point point) noexcept:
        return Point(floor(point.x), floor(point.y))

    cdef Point center(self, Point cell) noexcept:
        return Point(cell.x + 0.5, cell.y + 0.5)

    cdef Py_ssize_t list_cells(self, Point low, Point high, Cell* cells) noexcept:
        """Count the cells that a box overlaps, and list them row by row unless `cells` is NULL."""
        cdef double left = floor(low.x + self.slack.x), top = floor(low.y + self.slack.y)
        cdef Cell first = self.clipped(Point(left, top))
        cdef Cell end = self.clipped(Point(
            max(left + 1, ceil(high.x - self.slack.x)), max(top + 1, ceil(high.y - self.slack.y))
        ))
        cdef int32_t x, y
        if cells != NULL:
            for y in range(first.y, end.y):
                for x in range(first.x, end.x):
                    cells[0] = Cell(x, y)
                    cells += 1
        return <Py_ssize_t>(end.x - first.x) * (end.y - first.y)

    @cython.final
    cdef Cell clipped(self, Point point) noexcept:
        return Cell(<int32_t>clamp(point.x, 0, self.width), <int32_t>clamp(point.y, 0, self.height))


@cython.final
cdef class HexFrame(Frame):
    """Hexes as Tiled lays them out.

    `cell_size` is the box round a hex whose side is half its height, and places the centres.
    `tip` is how far a hex's top point rises above its upright sides, as a share of that height.
    Another than the usual one tilts the slanted edges about their midpoints, and moves no centre.

    The methods are written for staggered rows ("odd-r" and "even-r"); staggered columns are the
    same with x and y swapped.
    """

    cdef readonly double tip
    cdef double overshoot  # how far a hex's top and bottom points lie outside its box
    cdef bint staggers_columns, shifts_odd

    def __init__(self, width, height, cell_size, origin, layout, tip=USUAL_HEX_TIP):
        super().__init__(width, height, cell_size, origin)
        self.tip, self.overshoot = tip, (tip - USUAL_HEX_TIP) / 2
        self.staggers_columns, self.shifts_odd = layout.endswith("q"), layout.startswith("odd")

    cdef Point extent(self) noexcept:
        cdef Point count = self.by_rows(Point(self.width, self.height))
        cdef double overhang = 0.5 if count.y > 1 else self.indent(0)
        return self.by_rows(Point(count.x + overhang, HEX_PITCH * (count.y - 1) + 1))

    cdef Point cell_under(self, Point point) noexcept:
        point = self.by_rows(point)
        cdef double y = point.y + self.overshoot, row = floor(y / HEX_PITCH)
        cdef double x = point.x - self.indent(row), off_center = fabs(x - floor(x) - 0.5)
        if y - HEX_PITCH * row < 2 * self.tip * off_center:  # beside the hex's top point
            row -= 1
        return self.by_rows(Point(floor(point.x - self.indent(row)), row))

    cdef Point center(self, Point cell) noexcept:
        cdef Point place = self.by_rows(cell)
        return self.by_rows(Point(place.x + self.indent(place.y) + 0.5, HEX_PITCH * place.y + 0.5))

    cdef Py_ssize_t list_cells(self, Point low, Point high, Cell* cells) noexcept:
        cdef Point start = self.by_rows(low), stop = self.by_rows(high)
        start = Point(floor(start.x) - 1, floor(start.y / HEX_PITCH) - 1)
        stop = Point(ceil(stop.x), ceil((stop.y + self.overshoot) / HEX_PITCH))
        cdef Cell first = self.clipped(self.by_rows(start)), end = self.clipped(self.by_rows(stop))
        cdef Py_ssize_t count = 0
        cdef int32_t x, y
        for y in range(first.y, end.y):
            for x in range(first.x, end.x):
                if self.overlaps(Point(x, y), low, high):
                    if cells != NULL:
                        cells[count] = Cell(x, y)
                    count += 1
        return count

    cdef bint overlaps(self, Point cell, Point low, Point high) noexcept:
        """A hex overlaps a box if it holds the box's nearest point to its centre."""
        cdef Point center = self.center(cell)
        cdef Point gap = self.by_rows(Point(
            fabs(clamp(center.x, low.x, high.x) - center.x),
            fabs(clamp(center.y, low.y, high.y) - center.y),
        ))
        cdef double slanted_gap = 2 * self.tip * gap.x + gap.y - self.overshoot
        return max(gap.x, slanted_gap) < 0.5 - max(self.slack.x, self.slack.y)

    cdef Point by_rows(self, Point point) noexcept:
        """Swap x and y if it is the columns that are staggered. Doing so twice undoes it."""
        return Point(point.y, point.x) if self.staggers_columns else point

    cdef double indent(self, double row) noexcept:
        """How far a row is shifted to the right, in hex widths."""
        return 0.5 if <int64_t>row & 1 == self.shifts_odd else 0


cdef inline Point as_point(object pair) except *:
    cdef Point point
    point.x, point.y = pair
    return point


cdef inline double clamp(double value, double low, double high) noexcept:
    return min(max(value, low), high)
