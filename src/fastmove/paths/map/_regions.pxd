from libc.stdint cimport int32_t

from fastmove._base.vector cimport IntVector
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:
    NO_REGION = -1


cdef struct Run:  # open cells side by side in a row; the size of a IntVector's item
    unsigned short first
    unsigned short end  # one past the last
    int32_t region


cdef class Regions:
    cdef bint fresh     # whether the labels describe the planes as it is
    cdef int32_t count  # regions are numbered from 0
    cdef IntVector runs    # of Run, row by row
    cdef IntVector rows    # where each row's runs begin, and where the last row's end

    cdef int refresh(self, const BitPlanes* planes) except -1 nogil
    cdef int32_t region_at(self, Cell cell) noexcept nogil
    cdef bint joins(self, Cell start, Cells goals) noexcept nogil
