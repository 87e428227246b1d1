"""Cells that are closed for one question alone. The map itself is never written to.

A* and blocks read them from a mask, which is the caller's own where it can be. Jump point search
and regions scan bit planes, so for them the cells are closed in a private copy of the map.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport allocate
from fastmove._base.vector cimport free_vector, reserve
from fastmove.paths.map._agent_map cimport MARKS_REACH
from fastmove.paths.map._bitgrid cimport BitPlanes, is_irregular, is_open
from fastmove.paths.map._cells cimport Cell, append_cell, append_masked, cells_of, index_of
from fastmove.paths.map._footprints cimport cover
from fastmove.paths.map._journal cimport CellBox, edit_at, is_worth_reading, windows_near
from fastmove.paths.search._query cimport Blocked, is_blocked

import numpy as np


cdef enum:  # in expansions of A*
    WORK_PER_WINDOW = 2
    MASK_CELLS_PER_EXPANSION = 256  # to scan a mask, and to close the few cells that most have


@cython.final
cdef class Blocking:
    def __cinit__(self, int width, int height):
        self.size, self.arrays, self.regions = Size(width, height), [], Regions()

    def __dealloc__(self):
        free_vector(&self.windows)
        free_vector(&self.masked)
        free_vector(&self.cells)
        free_vector(&self.closed)

    cdef int lay_mask(self, Query* query, Cells starts, Cells goals) except -1 nogil:
        """Turn a query's blocked cells into a mask of windows, until `clear`.

        The cells under the agent at its start and at its goals stay open. Only a list of cells
        may come with no start.
        """
        cdef Blocked* blocked = &query.blocked
        cdef Size footprint = query.footprint
        cdef Cells listed = blocked.cells
        cdef Cell cell
        if blocked.mask != NULL and footprint.width * footprint.height == 1 and goals.count <= 1:
            blocked.spared[0] = starts.items[0]
            blocked.spared[1] = goals.items[0] if goals.count else starts.items[0]
            return 0
        if self.mask == NULL:
            with gil:
                self.mask = <uint8_t*>allocate(self.arrays, self.size.width * self.size.height)
        if blocked.mask != NULL:
            self.masked.count = 0
            append_masked(&self.masked, blocked.mask, self.size)
            listed = cells_of(&self.masked)
        # Mark the spared cells, list the blocked ones that are not marked, and mark their windows.
        self.is_listed = True
        cover(self.size, starts, Cell(0, 0), footprint, &self.windows)
        cover(self.size, goals, Cell(0, 0), footprint, &self.windows)
        self.mark(cells_of(&self.windows), True)
        self.cells.count = 0
        for cell in listed.items[:listed.count]:
            if not self.mask[index_of(self.size, cell)]:
                append_cell(&self.cells, cell)
        self.mark(cells_of(&self.windows), False)
        self.windows.count, cell = 0, Cell(1 - footprint.width, 1 - footprint.height)
        cover(self.size, cells_of(&self.cells), cell, footprint, &self.windows)
        self.mark(cells_of(&self.windows), True)
        blocked.mask = self.mask
        return 0

    cdef inline void mark(self, Cells cells, bint value) noexcept nogil:
        cdef Cell cell
        for cell in cells.items[:cells.count]:
            self.mask[index_of(self.size, cell)] = value

    cdef int64_t work_to_close(self) noexcept nogil:
        """What `close` would cost, in expansions of A*."""
        if self.is_listed:
            return WORK_PER_WINDOW * self.windows.count
        return self.size.width * self.size.height // MASK_CELLS_PER_EXPANSION

    cdef int close(self, Query* query) except -1 nogil:
        """Move a query that has a mask onto a map where those windows are walls, until `clear`."""
        cdef Cells windows
        cdef Cell cell
        if self.bit_grid is None:
            with gil:
                self.bit_grid = BitGrid(
                    np.zeros((self.size.height, self.size.width), np.bool_), "clear"
                )
        if not self.is_listed and not self.windows.count:
            append_masked(&self.windows, query.blocked.mask, self.size)
        windows = cells_of(&self.windows)
        if not self.closed.count:
            reserve(&self.closed, windows.count, sizeof(Cell))
            self.follow(query)
            for cell in windows.items[:windows.count]:
                if is_blocked(query, cell) and self.bit_grid.set_open(cell, False):
                    append_cell(&self.closed, cell)
            self.regions.fresh, self.regions.wasted = False, 0
        query.planes, query.regions = &self.bit_grid.planes, <void*>self.regions
        query.blocked.mask = NULL
        return 0

    cdef void follow(self, const Query* query) noexcept nogil:
        """Make the copy the same as a query's map."""
        cdef const BitPlanes* source = query.planes
        cdef int64_t number
        cdef int32_t x, y
        cdef CellBox box
        cdef Cell edited
        if query.key == self.key and is_worth_reading(
            query.journal, self.edits_seen, self.size, query.footprint
        ):
            for number in range(self.edits_seen, query.journal.count):
                edited = edit_at(query.journal, number).cell
                box = windows_near(self.size, query.footprint, edited, MARKS_REACH)
                for y in range(box.low.y, box.high.y + 1):
                    for x in range(box.low.x, box.high.x + 1):
                        self.bit_grid.set_open(Cell(x, y), is_open(source, Cell(x, y)))
                        self.bit_grid.set_irregular(Cell(x, y), is_irregular(source, Cell(x, y)))
        else:
            memcpy(self.bit_grid.planes.open, source.open, 3 * source.word_count * sizeof(uint64_t))
        self.bit_grid.share_all_but_bits(source)
        self.key, self.edits_seen = query.key, query.journal.count

    cdef void clear(self) noexcept nogil:
        cdef Cells closed = cells_of(&self.closed)
        cdef Cell cell
        for cell in closed.items[:closed.count]:
            self.bit_grid.set_open(cell, True)
        if self.is_listed:
            self.mark(cells_of(&self.windows), False)
        self.closed.count = self.windows.count = self.is_listed = 0
