from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore


cdef class Crowding:
    cdef AgentStore store
    cdef object share_array
    cdef float* shares      # by index: how much of the cell walkers have lately covered; or NULL
    cdef Vector crowded     # of int64_t: the indices at which that is above 0
    cdef public double age  # seconds since it was measured

    cdef int measure(self) except -1
    cdef int add(self, Py_ssize_t index, float share) except -1
