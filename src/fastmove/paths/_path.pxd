from libc.stdint cimport int64_t

from fastmove.paths.map._cells cimport Cells
from fastmove.paths.search._query cimport Outcome


cdef class Path:
    cdef Outcome outcome
    cdef double total_cost
    cdef int64_t expanded_cells
    cdef Py_ssize_t length  # in cells
    cdef bytes corner_data  # of Cell, with the markers of search/_corners.pxd
    cdef tuple hops
    cdef object cell_array  # built on first use

    cdef Cells corner_cells(self) noexcept


cdef object status_of(Outcome outcome)
cdef Path new_path(Outcome outcome, double cost, int64_t expanded, Cells corners)
