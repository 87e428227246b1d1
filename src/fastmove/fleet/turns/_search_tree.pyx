"""The scratch of a best-first search from one agent, which detours, ways and barriers share.

Its functions are in the .pxd, so that they are inlined.
"""

cimport cython

from fastmove._base.arrays cimport allocate
from fastmove._base.vector cimport free_vector


@cython.final
cdef class SearchTree:
    def __cinit__(self, Py_ssize_t cell_count):
        self.memory = []
        self.places = <int32_t*>allocate(self.memory, cell_count * sizeof(int32_t))

    def __dealloc__(self):
        free_vector(&self.reached)
        free_vector(&self.heap)
