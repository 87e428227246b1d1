from libc.math cimport sqrt


cdef struct Point:  # laid out as a row of an (n, 2) float64 array
    double x
    double y


cdef Point read_point(str name, object value) except *


cdef inline double distance_between(Point first, Point last) noexcept nogil:
    return sqrt((last.x - first.x) * (last.x - first.x) + (last.y - first.y) * (last.y - first.y))
