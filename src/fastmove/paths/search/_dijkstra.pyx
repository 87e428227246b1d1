"""The cost from every cell to the nearest goal: Dijkstra's algorithm on Dial's buckets."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit, lowest_bit
from fastmove._base.buckets cimport (
    NONE_DUE, add_to_bucket, clear_buckets, current_bucket, free_buckets, next_bucket, pop_due
)
from fastmove._base.vector cimport Vector, pop_int
from fastmove.paths.map._bitgrid cimport is_open, neighbourhood_at
from fastmove.paths.map._cells cimport cell_of, index_of
from fastmove.paths.map._costs cimport cost_at, step_units
from fastmove.paths.map._moves cimport EAST, NOWHERE, SOUTH_EAST, step_x, step_y

import numpy as np


cdef enum:
    CELLS_WITH_GIL = 1 << 17     # a millisecond or two
    CELLS_PER_SIGNAL = 1 << 21   # some tens of milliseconds


@cython.final
cdef class Dijkstra:
    def __cinit__(self, int width, int height):
        self.units = np.empty((height, width), dtype=np.int64)
        self.arrivals = np.empty((height, width), dtype=np.uint8)
        self.unit_data = <int64_t*>address(self.units)
        self.arrival_data = <uint8_t*>address(self.arrivals)

    def __dealloc__(self):
        free_buckets(&self.queue)

    cdef int start(self, const BitPlanes* planes, StepCosts step_costs, Cells goals) except -1:
        """Begin afresh. The planes and the costs must not change until the end."""
        cdef Py_ssize_t number
        cdef int32_t index
        self.planes, self.step_costs = planes[0], step_costs
        self.shift = highest_bit(step_units(&step_costs, step_costs.least, EAST) | 1)
        self.units.fill(INT64_MAX)
        self.arrivals.fill(NOWHERE)
        clear_buckets(&self.queue)
        for number in range(goals.count):
            if is_open(planes, goals.items[number]):
                index = index_of(planes.size, goals.items[number])
                self.unit_data[index] = 0
                self.enqueue(index, 0)
        return 0

    cdef bint advance(self, int64_t quota) except -1 nogil:
        """Take up to `quota` cells, and say whether the flood is complete."""
        cdef Vector* bucket
        cdef int32_t index
        while True:
            bucket = current_bucket(&self.queue)
            while bucket.count:
                if quota == 0:
                    return False
                quota -= 1
                self.expand(<int32_t>pop_int(bucket))
            if not next_bucket(&self.queue):
                return True
            while (index := pop_due(&self.queue)) != NONE_DUE:
                if not self.arrival_data[index] & DONE:
                    self.enqueue(index, self.unit_data[index])

    cdef int finish(self) except -1:
        cdef bint complete = self.advance(CELLS_WITH_GIL)
        while not complete:
            PyErr_CheckSignals()
            with nogil:
                complete = self.advance(CELLS_PER_SIGNAL)
        return 0

    cdef inline int expand(self, int32_t index) except -1 nogil:
        cdef int arrival = self.arrival_data[index], neighbourhood, moves, direction
        cdef int32_t neighbour
        cdef int64_t straight, diagonal, units
        if arrival & DONE:
            return 0
        self.arrival_data[index] = arrival | DONE
        # Walkers come the other way, so every step out of this cell pays for entering it.
        straight = step_units(&self.step_costs, cost_at(&self.step_costs, index), EAST)
        diagonal = step_units(&self.step_costs, cost_at(&self.step_costs, index), SOUTH_EAST)
        neighbourhood = neighbourhood_at(&self.planes, cell_of(self.planes.size, index))
        if self.step_costs.cells == NULL and straight < diagonal < 2 * straight:
            moves = self.planes.moves.canonical[arrival][neighbourhood]
        else:
            moves = self.planes.moves.onward[arrival][neighbourhood]
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            neighbour = index + step_y(direction) * self.planes.size.width + step_x(direction)
            units = self.unit_data[index] + (diagonal if direction >= SOUTH_EAST else straight)
            if units < self.unit_data[neighbour]:
                self.unit_data[neighbour] = units
                self.arrival_data[neighbour] = direction
                self.enqueue(neighbour, units)
        return 0

    cdef inline int enqueue(self, int32_t index, int64_t units) except -1 nogil:
        return add_to_bucket(&self.queue, units >> self.shift, index)
