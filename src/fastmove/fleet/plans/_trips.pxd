cimport cython
from libc.stdint cimport int32_t

from fastmove._base.vector cimport Vector


@cython.final
cdef class Trips:
    cdef Vector* items  # by agent, of int64_t: its cell at each turn up to its last move
    cdef Py_ssize_t count
    cdef list arrays

    cdef int read(self, const int32_t[:, ::1] cells) except -1
    cdef object configurations(self)
