from fastmove._base._points cimport Point
from fastmove.crowd._walls cimport Walls


cdef Point nearest_open_point(const Walls* walls, Point point) except *
