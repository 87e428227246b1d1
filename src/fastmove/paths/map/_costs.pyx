"""Cell costs, and the integer units that searches count them in."""

cimport cython
from libc.math cimport fabs, rint

from fastmove._base.arrays cimport address

from fractions import Fraction
from functools import lru_cache

import numpy as np

MIN_COST = 1.0 / 256
MAX_COST = 255

# The cheapest step is then 2^20 units, so rounding down loses under one part in a million, and
# the dearest path through 2^26 cells still fits 63 bits.
cdef double WEIGHTED_UNIT = 2**28

# Block searches have 32 bits, so their units are as coarse as the costs allow. Each scale divides
# the next. The first few make halves, tenths, quarters and thirds whole, and the last makes the
# cheapest step precise.
cdef int[13] SCALES = [1, 2, 10, 20, 60, 120, 240, 480, 960, 1920, 3840, 7680, 38_400]
cdef double ROUNDING = 1e-12  # relative

cdef enum:
    TENTHS = 10
    LEAST_BLOCK_LENGTH = 4096  # straight lengths are over half of this
    PRECISE_STEP = 1 << 17     # units; rounding such steps loses under one part in 100,000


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
        cdef Py_ssize_t index
        self.diagonal_cost, self.step_costs.least = diagonal_cost, least
        # Where a diagonal step ties with one straight step or two, paths would wander.
        self.nudge = (diagonal_cost == 1) - (diagonal_cost == 2)
        if self.nudge:
            self.block_lengths = PRECISE_STEP, PRECISE_STEP * diagonal_cost
        else:
            straight, diagonal = uniform_lengths(diagonal_cost)
            multiple = max(1, LEAST_BLOCK_LENGTH // straight)
            self.block_lengths = straight * multiple, diagonal * multiple
        self.scale, self.are_whole = 1, True
        self.weighted_count = 0 if array is None else np.count_nonzero(array != 1)
        self.set_array(array if self.weighted_count else None)
        for index in range(array.size if self.weighted_count else 0):
            self.fit_scale(self.step_costs.cells[index])
        self.update_block_costs()

    def restore(self, scale, bint are_whole):
        """Take the scale of a saved grid, which may have had finer costs than it has now."""
        if scale not in list(SCALES):
            raise ValueError(f"the saved grid is damaged: {scale!r} is no scale of costs")
        self.scale, self.are_whole = max(self.scale, scale), self.are_whole and are_whole
        self.update_block_costs()

    cdef int set_array(self, object array) except -1:
        if array is None:
            self.step_costs = StepCosts(NULL, 1, uniform_lengths(self.diagonal_cost), [0, 0])
        else:
            self.step_costs.cells = <double*>address(array)
            self.step_costs.lengths = WEIGHTED_UNIT, WEIGHTED_UNIT * self.diagonal_cost
            self.step_costs.offsets[1] = self.nudge
        self.array = array
        self.update_block_costs()
        return 0

    cdef bint set_cost(self, int32_t index, double cost) noexcept:
        """Write into the array, and say whether that changed it."""
        cdef double previous = self.step_costs.cells[index]
        (<double*>self.step_costs.cells)[index] = cost
        self.weighted_count += (cost != 1) - (previous != 1)
        self.fit_scale(cost)
        self.update_block_costs()
        return cost != previous

    cdef void update_least(self, int32_t index) noexcept:
        """Lower the least cost to that of an open cell."""
        self.step_costs.least = min(self.step_costs.least, cost_at(&self.step_costs, index))
        self.block_costs.least = self.step_costs.least

    cdef inline void fit_scale(self, double cost) noexcept:
        """Raise the scale until a step at this cost is a whole number of units, or very many."""
        cdef double precise = (1 + abs(self.nudge)) * PRECISE_STEP / self.block_lengths[0]
        cdef int scale
        if not self.are_whole and self.scale >= TENTHS and cost * self.scale >= precise:
            return
        for scale in SCALES:
            if is_whole(cost * scale):
                break
            if cost * scale >= precise and not is_whole(cost * TENTHS):
                self.are_whole = False
                break
        self.scale = max(self.scale, scale)

    cdef void update_block_costs(self) noexcept:
        cdef int scale = 1 if self.step_costs.cells == NULL else self.scale
        self.block_costs = StepCosts(
            self.step_costs.cells,
            self.step_costs.least,
            [scale * self.block_lengths[0], scale * self.block_lengths[1]],
            [0.5, 0.5 + self.nudge],
        )

    @property
    def least(self):
        return self.step_costs.least

    cdef double rounding(self) noexcept:
        """To undo the nudges, round a path's cost to a multiple of one over this; or 0 for none."""
        if self.step_costs.cells == NULL:
            return abs(self.nudge)
        return self.scale * abs(self.nudge) * self.are_whole

    cdef double from_units(self, int64_t units) noexcept:
        cdef double cost = units / self.step_costs.lengths[0], rounding = self.rounding()
        return rint(cost * rounding) / rounding if rounding else cost


cdef inline bint is_whole(double value) noexcept:
    return fabs(value - rint(value)) <= value * ROUNDING
