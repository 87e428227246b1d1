"""The map for one size of agent: a cell is open if the agent fits with its top left there."""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport open_run
from fastmove.paths.map._cells cimport append_cell
from fastmove.paths.map._moves cimport EAST

import numpy as np


@cython.final
cdef class AgentMap:
    def __cinit__(self, BitGrid bit_grid not None, int width, int height):
        """`bit_grid` is already eroded by the agent's `width` and `height`."""
        self.bit_grid = bit_grid
        self.regions = Regions()
        self.footprint = Size(width, height)

    cdef AgentMap copy(self):
        return AgentMap(self.bit_grid.copy(), self.footprint.width, self.footprint.height)

    cdef void update_cell(self, const BitPlanes* base, Cell cell) noexcept:
        """Apply a change to one cell of the base map."""
        cdef int32_t x, y, rows
        cdef int32_t top = max(0, cell.y - self.footprint.height + 1)
        cdef int32_t bottom = min(base.size.height, cell.y + self.footprint.height)
        cdef bint wide_enough
        for x in range(max(0, cell.x - self.footprint.width + 1), cell.x + 1):
            rows = 0  # how many rows from y downwards have room for the agent
            for y in range(bottom - 1, top - 1, -1):
                wide_enough = (
                    open_run(base, EAST, Cell(x - 1, y), self.footprint.width)
                    == self.footprint.width
                )
                rows = rows + 1 if wide_enough else 0
                if y <= cell.y and (self.bit_grid.sealed is None or not self.bit_grid.sealed[y, x]):
                    self.bit_grid.set_open(Cell(x, y), rows >= self.footprint.height)


cdef int cover(
    Size size, Cells cells, Cell offset, Size footprint, CellVector* covered
) except -1 nogil:
    """Add the cells of a map under a footprint at `offset` from each of `cells`, perhaps twice."""
    cdef Py_ssize_t number
    cdef Cell low, high
    cdef int32_t x, y
    if <double>cells.count * footprint.width * footprint.height > 2 * size.width * size.height:
        return cover_by_counting(size, cells, offset, footprint, covered)
    for number in range(cells.count):
        clip_footprint(size, cells.items[number], offset, footprint, &low, &high)
        for y in range(low.y, high.y):
            for x in range(low.x, high.x):
                append_cell(covered, Cell(x, y))
    return 0


cdef int cover_by_counting(
    Size size, Cells cells, Cell offset, Size footprint, CellVector* covered
) except -1 nogil:
    """Mark each footprint's corners with +1 and -1. Their sums count the footprints on a cell."""
    cdef Py_ssize_t number, pitch = size.width + 1
    cdef int32_t* counts = <int32_t*>PyMem_RawCalloc(pitch * (size.height + 1), sizeof(int32_t))
    cdef Cell low, high
    cdef int32_t x, y, count
    if counts == NULL:
        with gil:
            raise MemoryError
    try:
        for number in range(cells.count):
            clip_footprint(size, cells.items[number], offset, footprint, &low, &high)
            counts[low.y * pitch + low.x] += 1
            counts[low.y * pitch + high.x] -= 1
            counts[high.y * pitch + low.x] -= 1
            counts[high.y * pitch + high.x] += 1
        for y in range(size.height):
            count = 0
            for x in range(size.width):
                count += counts[y * pitch + x]
                counts[(y + 1) * pitch + x] += counts[y * pitch + x]
                if count:
                    append_cell(covered, Cell(x, y))
    finally:
        PyMem_RawFree(counts)
    return 0


cdef inline void clip_footprint(
    Size size, Cell cell, Cell offset, Size footprint, Cell* low, Cell* high
) noexcept nogil:
    """`high` is one past the last cell."""
    cell = Cell(cell.x + offset.x, cell.y + offset.y)
    low[0] = Cell(max(0, cell.x), max(0, cell.y))
    high[0] = Cell(
        min(size.width, cell.x + footprint.width), min(size.height, cell.y + footprint.height)
    )


def erode(walkable, int width, int height):
    """Where a `width` x `height` agent fits. Each pass doubles the span of cells tested."""
    cdef int span, shift
    fits = np.array(walkable)
    for lines, wanted in ((fits, height), (fits.T, width)):
        span = 1
        while span < wanted:
            shift = min(span, wanted - span, len(lines))
            lines[:len(lines) - shift] &= lines[shift:]
            lines[len(lines) - shift:] = False
            span += min(span, wanted - span)
    return fits
