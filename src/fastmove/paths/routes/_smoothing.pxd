from libc.stdint cimport int16_t, int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.routes._free_space cimport Space, Span, high_edge, low_edge


cdef struct Portal:  # a stretch of a horizontal line between walls; the size of a IntVector's item
    int32_t line   # 2 y for the top of the rooms in row y, and 2 y + 1 for their bottom
    int16_t first  # columns
    int16_t last


cdef struct Limit:  # what else counts as a wall
    const double* costs  # by index; NULL for nothing else
    double ceiling       # cells dearer than this
    Span columns         # and cells outside these


cdef int find_gates(
    const Space* space, Limit limit, const Point* points, Py_ssize_t count, IntVector* gates
) except -1 nogil


cdef inline double line_y(const Space* space, int32_t line) noexcept nogil:
    return high_edge(&space.y, line >> 1) if line & 1 else low_edge(&space.y, line >> 1)


cdef struct Chain:  # the shortest line from the funnel's apex to one end of the last gate
    IntVector points
    Py_ssize_t apex  # earlier points are done with


cdef struct Funnel:
    Chain chains[2]
    double down  # 1 while the gates descend, and -1 while they climb
    IntVector* line


cdef int pull_taut(
    Funnel* funnel, const Space* space, const IntVector* gates, Point start, Point goal, IntVector* line
) except -1 nogil


cdef bint cut_corners(const Space* space, const double* costs, IntVector* line) noexcept nogil


cdef class Smoother:
    cdef const Space* space
    cdef const double* costs  # of the cell under the box's centre, by its room's index; or NULL
    cdef IntVector* line         # of Point: the result
    cdef IntVector slack         # of Point: what is to be pulled taut next
    cdef IntVector gates
    cdef Funnel funnel

    cdef int straighten(
        self, const Space* space, const double* costs, Cells corners, Point first, Point last,
        IntVector* line,
    ) except -1
    cdef int straighten_by_cost(self, Cells corners, Point first, Point last) except -1
    cdef bint continue_stretch(self, Cell cell, Cell ahead, double cost) except -1
    cdef int tighten(self, Limit limit) except -1
    cdef int add_room(self, Cell room) except -1
    cdef double cost_of(self, Cell room) noexcept
