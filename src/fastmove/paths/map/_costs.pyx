"""Cell costs, and the integer units that searches count them in."""

cimport cython
from libc.math cimport rint

from fastmove._base.arrays cimport address

from fractions import Fraction
from functools import lru_cache

import numpy as np

MIN_COST = 1.0 / 256
MAX_COST = 255

# The cheapest step is then 2^20 units, so rounding down loses under one part in a million, and
# the dearest path through 2^26 cells still fits 63 bits.
cdef double WEIGHTED_UNIT = 2**28


@lru_cache
def uniform_lengths(double diagonal_cost):
    """Small whole (straight, diagonal) lengths in the ratio `diagonal_cost`, to 5 parts in 10^7.

    Small lengths let landmarks hold exact distances in 32 bits. The ratio is kept strictly between
    1 and 2, as canonical paths need; that also keeps paths from zigzagging where it would be free.
    """
    finest = 2_000_000
    ratio = min(max(Fraction(diagonal_cost), Fraction(finest + 1, finest)), 2 - Fraction(1, finest))
    simple = ratio.limit_denominator(4096)
    if abs(simple - ratio) > 1e-7:
        simple = ratio.limit_denominator(finest)
    return simple.denominator, simple.numerator


@cython.final
cdef class Costs:
    def __cinit__(self, array, double least, double diagonal_cost):
        """`array` is None, or checked float64 costs that this object now owns."""
        self.diagonal_cost = diagonal_cost
        self.step_costs.least = least
        self.weighted_count = 0 if array is None else np.count_nonzero(array != 1)
        self.set_array(array if self.weighted_count else None)

    cdef int set_array(self, object array) except -1:
        if array is None:
            self.step_costs.lengths = uniform_lengths(self.diagonal_cost)
            self.step_costs.cells, self.step_costs.least = NULL, 1
        else:
            self.step_costs.cells = <double*>address(array)
            self.step_costs.lengths = WEIGHTED_UNIT, WEIGHTED_UNIT * self.diagonal_cost
        self.array = array
        return 0

    cdef bint set_cost(self, int32_t index, double cost) noexcept:
        """Write into the array, and say whether that changed it."""
        cdef double previous = self.step_costs.cells[index]
        (<double*>self.step_costs.cells)[index] = cost
        self.weighted_count += (cost != 1) - (previous != 1)
        return cost != previous

    cdef void update_least(self, int32_t index) noexcept:
        """Lower the least cost to that of an open cell."""
        self.step_costs.least = min(self.step_costs.least, cost_at(&self.step_costs, index))

    @property
    def least(self):
        return self.step_costs.least

    cdef double from_units(self, int64_t units) noexcept:
        cdef double cost = units / self.step_costs.lengths[0]
        if self.step_costs.cells == NULL and (self.diagonal_cost == 1 or self.diagonal_cost == 2):
            return rint(cost)  # undo the nudge in uniform_lengths
        return cost
