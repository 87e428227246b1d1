from libc.stdint cimport int32_t, int64_t, uint16_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:
    NO_REGION = -1
    MARKED_REGIONS = -2  # stands for all that the latest `mark` reached


cdef struct Run:  # open cells side by side in a row, with no thin wall between them
    uint16_t first
    uint16_t end  # one past the last
    int32_t region


cdef inline Run* runs_of(const Vector* vector) noexcept nogil:
    return <Run*>vector.items


cdef class Regions:
    cdef bint fresh      # whether the labels describe the map as it is
    cdef int64_t wasted  # the work of the searches that have failed since they last did, in cells
    cdef int32_t count   # regions are numbered from 0
    cdef Vector runs     # of Run, row by row
    cdef Vector rows     # of ints: where each row's runs begin, and where the last row's end
    # One-way steps and links between regions, each as from << 32 | to, sorted; then all reversed.
    cdef Vector arcs[2]
    cdef Vector marks    # of ints, by region: the number of the latest `mark` that reached it
    cdef Vector pending  # of ints: its scratch
    cdef int64_t mark_number

    cdef Regions copy(self)
    cdef int refresh(self, const BitPlanes* planes) except -1 nogil
    cdef int32_t region_at(self, Cell cell) noexcept nogil
    cdef int list_arcs(self, const BitPlanes* planes) except -1 nogil
    cdef int add_arc(self, Cell start, Cell end) except -1 nogil
    cdef int clear_marks(self) except -1 nogil
    cdef void mark(self, Cells seeds, bint backward) noexcept nogil
    cdef void mark_region(self, int32_t region) noexcept nogil
    cdef bint is_in(self, Cell cell, int32_t region) noexcept nogil
    cdef bint joins(self, Cell start, Cells goals) noexcept nogil
