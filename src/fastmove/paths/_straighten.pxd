from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.paths._cells cimport Cell, Cells
from fastmove.paths._funnel cimport Funnel
from fastmove.paths._gates cimport Limit
from fastmove.paths._space cimport Space


cdef class Straightener:
    cdef const Space* space
    cdef const double* costs  # of the cell under the box's centre, by its room's index; or NULL
    cdef Vector* line         # of Point: the result
    cdef Vector slack         # of Point: what is to be pulled taut next
    cdef Vector gates
    cdef Funnel funnel

    cdef int straighten(
        self, const Space* space, const double* costs, Cells corners, Point first, Point last,
        Vector* line,
    ) except -1
    cdef int straighten_by_cost(self, Cells corners, Point first, Point last) except -1
    cdef bint continue_stretch(self, Cell cell, Cell ahead, double cost) except -1
    cdef int tighten(self, Limit limit) except -1
    cdef int add_room(self, Cell room) except -1
    cdef double cost_of(self, Cell room) noexcept
