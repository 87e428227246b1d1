from libc.stdint cimport int32_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:
    NO_REGION = -1


cdef struct Run:  # open cells side by side in a row; the size of a Vector's item
    unsigned short first
    unsigned short end  # one past the last
    int32_t region


cdef class Regions:
    cdef bint fresh     # whether the labels describe the board as it is
    cdef int32_t count  # regions are numbered from 0
    cdef Vector runs    # of Run, row by row
    cdef Vector rows    # where each row's runs begin, and where the last row's end

    cdef int refresh(self, const BitPlanes* board) except -1 nogil
    cdef int32_t region_at(self, Cell cell) noexcept nogil
    cdef bint joins(self, Cell start, Cells goals) noexcept nogil
