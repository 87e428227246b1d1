from libc.stdint cimport int16_t, int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.paths._space cimport Space, Span, high_edge, low_edge


cdef struct Gate:  # a stretch of a horizontal line between walls; the size of a Vector's item
    int32_t line   # 2 y for the top of the rooms in row y, and 2 y + 1 for their bottom
    int16_t first  # columns
    int16_t last


cdef struct Limit:  # what else counts as a wall
    const double* costs  # by index; NULL for nothing else
    double ceiling       # cells dearer than this
    Span columns         # and cells outside these


cdef int find_gates(
    const Space* space, Limit limit, const Point* points, Py_ssize_t count, Vector* gates
) except -1 nogil


cdef inline double line_y(const Space* space, int32_t line) noexcept nogil:
    return high_edge(&space.y, line >> 1) if line & 1 else low_edge(&space.y, line >> 1)
