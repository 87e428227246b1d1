# Arithmetic on points and vectors, in any unit.

from libc.math cimport sqrt

from fastmove._base._points cimport Point


cdef inline double dot(Point first, Point second) noexcept nogil:
    return first.x * second.x + first.y * second.y


cdef inline double cross(Point first, Point second) noexcept nogil:
    return first.x * second.y - first.y * second.x


cdef inline double length(Point vector) noexcept nogil:
    return sqrt(dot(vector, vector))


cdef inline Point between(Point start, Point end) noexcept nogil:
    return Point(end.x - start.x, end.y - start.y)


cdef inline Point times(Point vector, double factor) noexcept nogil:
    return Point(vector.x * factor, vector.y * factor)


cdef inline Point part_way(Point start, Point end, double share) noexcept nogil:
    return Point(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share)


cdef inline Point beyond_box(Point point, Point half) noexcept nogil:
    """The offset of a point from the closest one in a box round zero."""
    return Point(
        point.x - min(max(point.x, -half.x), half.x), point.y - min(max(point.y, -half.y), half.y)
    )
