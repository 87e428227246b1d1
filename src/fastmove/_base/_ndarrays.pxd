cdef enum Element:
    INT32, FLOAT64


cdef object pairs_in(bytes data, Py_ssize_t count, Element element)
