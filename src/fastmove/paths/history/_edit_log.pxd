from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._costs cimport Costs
from fastmove.paths.map._passages cimport Passages
from fastmove.paths.search._landmarks cimport Landmarks


cdef enum:
    RUN_CELLS = 64  # a page of the map is this many cells in order of index, or the last few


cdef enum PageKind:
    WALLS           # a byte a cell, true where it is open
    COSTS           # a double a cell
    STEPS           # a byte a cell, as in Passages.exits
    ENVELOPE_WALLS  # one block's, as the envelope holds them
    ENVELOPE_COSTS
    PAGE_KINDS


cdef class EditLog:
    cdef BitGrid bit_grid
    cdef Costs costs
    cdef Passages passages
    cdef object undo_log  # None when no snapshot is known to live
    cdef int32_t last_pages[<int>PAGE_KINDS]  # of each kind, the last that this edit has recorded

    cdef object mark(self)
    cdef int rewind(self, object mark, dict pages) except -1
    cdef bint begin_edit(self) except -1
    cdef int record_wall(self, Cell cell, bint will_open, Landmarks landmarks) except -1
    cdef int record_cost(self, Cell cell, double new_cost, Landmarks landmarks) except -1
    cdef int record_steps(self, Cell cell) except -1
    cdef int record_envelope(self, PageKind kind, Cell cell, Landmarks landmarks) except -1
    cdef int record(self, PageKind kind, int32_t page, Landmarks landmarks) except -1
    cdef bytes read(self, PageKind kind, int32_t page, Landmarks landmarks)


cdef char* envelope_page(PageKind kind, int32_t block, Landmarks landmarks) noexcept
