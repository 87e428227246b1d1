from libc.math cimport sqrt

from fastmove._base.vector cimport Vector, reserve


cdef struct Point:  # laid out as a row of an (n, 2) float64 array
    double x
    double y


cdef inline Point* points_of(const Vector* vector) noexcept nogil:
    return <Point*>vector.items


cdef inline int append_point(Vector* vector, Point item) except -1 nogil:
    reserve(vector, 1, sizeof(Point))
    points_of(vector)[vector.count] = item
    vector.count += 1
    return 0


cdef inline double distance_between(Point first, Point last) noexcept nogil:
    return sqrt((last.x - first.x) * (last.x - first.x) + (last.y - first.y) * (last.y - first.y))
