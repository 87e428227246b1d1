cimport cython
from libc.stdint cimport int32_t

from fastmove._base.vector cimport IntVector


@cython.final
cdef class Trips:
    cdef IntVector* items  # for each agent, its cell at each turn up to its last move
    cdef Py_ssize_t count
    cdef list arrays

    cdef int read(self, const int32_t[:, ::1] cells) except -1
    cdef object configurations(self)
