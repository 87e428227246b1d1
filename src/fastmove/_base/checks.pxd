from fastmove._base._points cimport Point


cdef struct Rectangle:
    double x, y, width, height


cdef double read_number(name, value, double low, double high) except? -2
cdef Point read_point(name, value) except *
cdef Rectangle read_rect(name, value) except *
cpdef bint is_pair(name, value) except -1
