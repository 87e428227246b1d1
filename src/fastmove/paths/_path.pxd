from libc.stdint cimport int64_t

from fastmove.paths._cells cimport Cells


cdef enum Outcome:
    RAISED = -1  # an exception is set
    UNREACHABLE, FOUND, NEAREST, GAVE_UP  # the members of Status, in its order


cdef class Path:
    cdef Outcome outcome
    cdef readonly double cost
    cdef readonly int64_t expanded
    cdef Py_ssize_t length  # in cells
    cdef bytes corner_data  # of Cell
    cdef object cell_array  # built on first use

    cdef Cells corner_cells(self) noexcept


cdef Path new_path(Outcome outcome, double cost, int64_t expanded, Cells corners)
