"""checks.point, with a short cut for the plain tuples that games pass many times a frame."""

from fastmove._base import checks, limits

cdef double MAX_COORDINATE = limits.MAX_COORDINATE


cdef Point read_point(str name, object value) except *:
    cdef Point point
    if type(value) is tuple and len(<tuple>value) == 2:
        x, y = <tuple>value
        if is_plain(x) and is_plain(y):
            point = Point(x, y)
            if abs(point.x) <= MAX_COORDINATE and abs(point.y) <= MAX_COORDINATE:
                return point
    point.x, point.y = checks.point(name, value)
    return point


cdef inline bint is_plain(object value) except -1:
    return type(value) is float or (type(value) is int and -0x7FFFFFFF < value < 0x7FFFFFFF)
