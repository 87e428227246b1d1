from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector, reserve
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:
    NO_REGION = -1
    MARKED_REGIONS = -2  # stands for all that the latest `mark` reached


cdef struct Run:  # open cells side by side in a row
    unsigned short first
    unsigned short end  # one past the last
    int32_t region


cdef inline Run* runs_of(const Vector* vector) noexcept nogil:
    return <Run*>vector.items


cdef inline int append_run(Vector* vector, Run item) except -1 nogil:
    reserve(vector, 1, sizeof(Run))
    runs_of(vector)[vector.count] = item
    vector.count += 1
    return 0


cdef class Regions:
    cdef bint fresh      # whether the labels describe the map as it is
    cdef int32_t count   # regions are numbered from 0
    cdef Vector runs     # of Run: row by row
    cdef Vector rows     # of int64_t: where each row's runs begin, and where the last row's end
    # One-way steps and links between regions, each as from << 32 | to, sorted; then all reversed.
    cdef Vector arcs[2]  # of int64_t
    cdef Vector marks    # of int64_t, by region: the number of the latest `mark` that reached it
    cdef Vector pending  # of int64_t: its scratch
    cdef int64_t mark_number

    cdef int refresh(self, const BitPlanes* planes) except -1 nogil
    cdef int32_t region_at(self, Cell cell) noexcept nogil
    cdef int join_by_steps(self, const BitPlanes* planes, int32_t y) except -1 nogil
    cdef int list_arcs(self, const BitPlanes* planes) except -1 nogil
    cdef int add_arc(self, Cell start, Cell end) except -1 nogil
    cdef void mark(self, Cells seeds, bint backward) noexcept nogil
    cdef void mark_region(self, int32_t region) noexcept nogil
    cdef bint is_in(self, Cell cell, int32_t region) noexcept nogil
    cdef bint joins(self, Cell start, Cells goals) noexcept nogil
