from libc.stdint cimport int64_t, uint64_t, uint8_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cells, Size
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._query cimport Query


cdef class Blocking:
    cdef Size size
    cdef list arrays       # own the mask
    cdef uint8_t* mask     # by index, and clear between queries; NULL until it is needed
    cdef Vector windows    # of Cell: those that are blocked, once they have been listed
    cdef bint is_listed
    cdef Vector masked     # of Cell: scratch
    cdef Vector cells      # likewise
    cdef BitGrid bit_grid  # a copy of the agent map that was last asked for; or None
    cdef uint64_t key      # that map's
    cdef int64_t edits_seen
    cdef Vector closed     # of Cell: the windows that are closed only in the copy
    cdef Regions regions   # of the copy

    cdef int lay_mask(self, Query* query, Cells starts, Cells goals) except -1 nogil
    cdef void mark(self, Cells cells, bint value) noexcept nogil
    cdef int64_t work_to_close(self) noexcept nogil
    cdef int close(self, Query* query) except -1 nogil
    cdef void follow(self, const Query* query) noexcept nogil
    cdef void clear(self) noexcept nogil


cdef inline bint has_blocked(const Query* query) noexcept nogil:
    return query.blocked.mask != NULL or query.blocked.cells.count != 0
