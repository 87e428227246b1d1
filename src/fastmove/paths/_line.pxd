# A polyline under construction: a Vector of Points, each two items long.

from libc.math cimport fabs, sqrt

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, reserve


cdef inline Point* points_of(const Vector* line) noexcept nogil:
    return <Point*>line.items


cdef inline Py_ssize_t point_count(const Vector* line) noexcept nogil:
    return line.count >> 1


cdef inline int add_point(Vector* line, Point point) except -1 nogil:
    if line.count + 2 > line.capacity:
        reserve(line, 2)
    points_of(line)[point_count(line)] = point
    line.count += 2
    return 0


cdef inline double turn(Point first, Point middle, Point last) noexcept nogil:
    """Twice the signed area of the triangle: positive for a clockwise turn, with y down."""
    return (middle.x - first.x) * (last.y - first.y) - (middle.y - first.y) * (last.x - first.x)


cdef inline double distance(Point first, Point last) noexcept nogil:
    return sqrt((last.x - first.x) * (last.x - first.x) + (last.y - first.y) * (last.y - first.y))


cdef inline int add_bend(Vector* line, Point point) except -1 nogil:
    """Add a point, in place of the last one if the line would go straight on through that."""
    cdef const Point* points = points_of(line)
    cdef Py_ssize_t last = point_count(line) - 1
    if last >= 0 and points[last].x == point.x and points[last].y == point.y:
        return 0
    if last >= 1 and fabs(turn(points[last - 1], points[last], point)) <= 1e-11 * distance(
        points[last - 1], point
    ):
        line.count -= 2
    return add_point(line, point)
