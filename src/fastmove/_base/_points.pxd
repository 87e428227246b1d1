cdef struct Point:  # laid out as a row of an (n, 2) float64 array
    double x
    double y


cdef Point read_point(str name, object value) except *
