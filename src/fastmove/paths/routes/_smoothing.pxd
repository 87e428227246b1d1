from libc.stdint cimport int16_t, int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.routes._free_space cimport CellRange, FreeSpace, high_edge, low_edge


cdef struct Portal:  # a stretch of a horizontal line between walls
    int32_t line   # 2 y for the top of the windows in row y, and 2 y + 1 for their bottom
    int16_t first  # columns
    int16_t last


cdef inline Portal* portals_of(const Vector* vector) noexcept nogil:
    return <Portal*>vector.items


cdef struct CostLimit:  # what else counts as a wall
    const double* costs  # by index; NULL for nothing else
    double ceiling       # cells dearer than this
    CellRange columns    # and cells outside these


cdef inline double line_y(const FreeSpace* space, int32_t line) noexcept nogil:
    return high_edge(&space.y, line >> 1) if line & 1 else low_edge(&space.y, line >> 1)


cdef struct Chain:  # the shortest line from the funnel's apex to one end of the last portal
    Vector points    # of Point
    Py_ssize_t apex  # earlier points are done with


cdef struct Funnel:
    Chain chains[2]
    double down  # 1 while the portals descend, and -1 while they climb
    Vector* line  # of Point


cdef class Smoother:
    cdef const FreeSpace* space
    cdef const StepCosts* step_costs
    cdef const double* costs  # of the cell under the box's centre, by its window's index; or NULL
    cdef Vector* line         # of Point: the result
    cdef Vector rough         # of Point: what is to be pulled taut next
    cdef Vector portals       # of Portal
    cdef Funnel funnel

    cdef int smooth(
        self, const FreeSpace* space, const StepCosts* step_costs, Cells corners, Point first,
        Point last, Vector* line,
    ) except -1
    cdef int avoid_thin_walls(self, Cells corners, Point first, Point last) except -1
    cdef int choose_points(self) except -1
    cdef int cut_corners_repeatedly(self) except -1
    cdef int smooth_by_cost(self, Cells corners, Point first, Point last) except -1
    cdef bint continue_stretch(self, Cell cell, Cell ahead, double cost) except -1
    cdef int tighten(self, CostLimit limit) except -1
    cdef int add_window(self, Cell window) except -1
    cdef double cost_of(self, Cell window) noexcept
