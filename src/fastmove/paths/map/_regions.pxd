from libc.stdint cimport int32_t

from fastmove._base.vector cimport IntVector, grow
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:
    NO_REGION = -1


cdef struct Run:  # open cells side by side in a row
    unsigned short first
    unsigned short end  # one past the last
    int32_t region


cdef struct RunVector:
    Run* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef inline int reserve_runs(RunVector* vector, Py_ssize_t extra) except -1 nogil:
    if vector.count + extra > vector.capacity:
        vector.items = <Run*>grow(
            vector.items, sizeof(Run), &vector.capacity, vector.count + extra
        )
    return 0


cdef inline int append_run(RunVector* vector, Run item) except -1 nogil:
    reserve_runs(vector, 1)
    vector.items[vector.count] = item
    vector.count += 1
    return 0


cdef class Regions:
    cdef bint fresh      # whether the labels describe the map as it is
    cdef int32_t count   # regions are numbered from 0
    cdef RunVector runs  # row by row
    cdef IntVector rows  # where each row's runs begin, and where the last row's end

    cdef int refresh(self, const BitPlanes* planes) except -1 nogil
    cdef int32_t region_at(self, Cell cell) noexcept nogil
    cdef bint joins(self, Cell start, Cells goals) noexcept nogil
