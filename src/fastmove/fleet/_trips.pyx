"""A solution as a trip for each agent, which is how it is changed."""

cimport cython

from fastmove._base.arrays cimport allocate
from fastmove._base.vector cimport append_int, free_items, reserve_ints

import numpy as np


@cython.final
@cython.no_gc_clear
cdef class Trips:
    def __cinit__(self, Py_ssize_t count):
        self.arrays = []
        self.items = <IntVector*>allocate(self.arrays, count * sizeof(IntVector))
        self.count = count

    def __dealloc__(self):
        cdef Py_ssize_t agent
        for agent in range(self.count):
            free_items(self.items[agent].items)

    cdef int read(self, const int32_t[:, ::1] cells) except -1:
        """From cells that are indexed [turn, agent]."""
        cdef Py_ssize_t agent, turn, last
        for agent in range(self.count):
            last = cells.shape[0] - 1
            while last and cells[last - 1, agent] == cells[last, agent]:
                last -= 1
            reserve_ints(&self.items[agent], last + 1)
            for turn in range(last + 1):
                append_int(&self.items[agent], cells[turn, agent])
        return 0

    cdef object configurations(self):
        """The cells, indexed [turn, agent]."""
        cdef Py_ssize_t agent, turn, turns = 1
        for agent in range(self.count):
            turns = max(turns, self.items[agent].count)
        result = np.empty((turns, self.count), np.int32)
        cdef int32_t[:, ::1] cells = result
        for turn in range(turns):
            for agent in range(self.count):
                cells[turn, agent] = self.items[agent].items[min(turn, self.items[agent].count - 1)]
        return result
