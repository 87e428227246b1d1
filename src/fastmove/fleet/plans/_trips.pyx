"""Converts a solution, which is a cell index for each turn and moving agent.

It is changed as `Trips`, a trip for each agent, and `expand` gives it the form that a `Plan` has.
"""

cimport cython
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport allocate
from fastmove._base.vector cimport append_int, free_vector, ints_of, reserve
from fastmove.paths.map._cells cimport Cell, Size, cell_of

import numpy as np


@cython.final
@cython.no_gc_clear
cdef class Trips:
    def __cinit__(self, Py_ssize_t count):
        self.arrays = []
        self.items = <Vector*>allocate(self.arrays, count * sizeof(Vector))
        self.count = count

    def __dealloc__(self):
        cdef Py_ssize_t agent
        for agent in range(self.count):
            free_vector(&self.items[agent])

    cdef int read(self, const int32_t[:, ::1] cells) except -1:
        """From cells that are indexed [turn, agent]."""
        cdef Py_ssize_t agent, turn, last
        for agent in range(self.count):
            last = cells.shape[0] - 1
            while last and cells[last - 1, agent] == cells[last, agent]:
                last -= 1
            reserve(&self.items[agent], last + 1, sizeof(int64_t))
            for turn in range(last + 1):
                append_int(&self.items[agent], cells[turn, agent])
        return 0

    cdef object configurations(self):
        """The cells, indexed [turn, agent]."""
        cdef Py_ssize_t agent, turn, turns = 1
        cdef const Vector* trip
        for agent in range(self.count):
            turns = max(turns, self.items[agent].count)
        result = np.empty((turns, self.count), np.int32)
        cdef int32_t[:, ::1] cells = result
        for turn in range(turns):
            for agent in range(self.count):
                trip = &self.items[agent]
                cells[turn, agent] = ints_of(trip)[min(turn, trip.count - 1)]
        return result


def expand(
    const int32_t[:, ::1] solution not None, const int64_t[::1] ids not None, present, int width
):
    """(x, y) by turn for every row of `present`; and the turn of the last move of each of `ids`."""
    result = np.repeat(present[np.newaxis], solution.shape[0], axis=0)
    last_moves = np.zeros(len(ids), np.int64)
    cdef int32_t[:, :, ::1] cells = result
    cdef int64_t[::1] last = last_moves
    cdef Size size = Size(width, 0)
    cdef Py_ssize_t turn, agent
    for turn in range(1, solution.shape[0]):
        for agent in range(solution.shape[1]):
            (<Cell*>&cells[turn, ids[agent], 0])[0] = cell_of(size, solution[turn, agent])
            if solution[turn, agent] != solution[turn - 1, agent]:
                last[agent] = turn
    return result, last_moves
