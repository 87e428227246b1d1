"""Cell costs, and the integer units that searches count them in.

Block searches have 32 bits, so the units are as coarse as the costs allow. They follow from a
census of the open cells and the links, so they depend on the map alone, and not on its past.
"""

cimport cython
from libc.math cimport INFINITY, fabs, frexp, ldexp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport run_from
from fastmove.paths.map._bitgrid cimport bit_of
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._moves cimport EAST

from fractions import Fraction
from functools import lru_cache

import numpy as np

MIN_COST = 1.0 / 256
MAX_CELL_COST = 255
MAX_LINK_COST = 10_000

# Each divides the next. They make halves, tenths, quarters, thirds, eighths and hundredths whole.
cdef int[NOT_WHOLE] DENOMINATORS = [1, 2, 10, 20, 60, 120, 1200]
cdef double ROUNDING = 1e-12  # relative
cdef double LOWEST_BAND = MIN_COST

cdef enum:
    TENTHS = 10
    BAND_SHIFT = 50         # leaves a double's exponent, and the next two bits
    LEAST_LENGTH = 4096     # straight lengths are over half of this
    PRECISE_STEP = 1 << 17  # units; rounding such steps loses under one part in 100,000


@lru_cache
def _whole_lengths(double diagonal_cost):
    """Small whole (straight, diagonal) lengths in the ratio `diagonal_cost`, to 5 parts in 10^7."""
    finest = 2_000_000
    ratio = Fraction(diagonal_cost)
    if 1 < ratio < 2:  # and so must the lengths be, for canonical paths
        ratio = min(max(ratio, Fraction(finest + 1, finest)), 2 - Fraction(1, finest))
    simple = ratio.limit_denominator(LEAST_LENGTH)
    if abs(simple - ratio) > 1e-7:
        simple = ratio.limit_denominator(finest)
    multiple = max(1, LEAST_LENGTH // simple.denominator)
    return simple.denominator * multiple, simple.numerator * multiple


@cython.final
cdef class Costs:
    def __cinit__(self, array, double diagonal_cost, bint is_hex):
        """`array` is None, or checked float64 costs that this object now owns. Call `recount`."""
        self.array = array
        self.diagonal_cost = self.step_costs.diagonal_cost = diagonal_cost
        self.cells = NULL if array is None else <double*>address(array)
        # Where a diagonal step ties with one straight step or two, paths would wander.
        self.nudge = 0 if is_hex else (diagonal_cost == 1) - (diagonal_cost == 2)
        self.lengths[0] = _whole_lengths(diagonal_cost)
        self.lengths[1] = _whole_lengths(diagonal_cost)
        if self.nudge:
            self.lengths[1] = PRECISE_STEP, PRECISE_STEP * diagonal_cost

    cdef Costs copy(self):
        """The two share their array, until either changes it."""
        cdef Costs twin = Costs(self.array, self.diagonal_cost, self.nudge == 0)
        twin.open_count, twin.weighted, twin.links = self.open_count, self.weighted, self.links
        twin.step_costs, twin.fraction = self.step_costs, self.fraction
        twin.is_shared = self.is_shared = self.array is not None
        return twin

    cdef int own_array(self, const BitPlanes* planes) except -1:
        """Get ready to write to `cells`."""
        if self.array is None or self.is_shared:
            shape = planes.size.height, planes.size.width
            self.array = np.ones(shape) if self.array is None else self.array.copy()
            self.cells, self.is_shared = <double*>address(self.array), False
            self.update(planes)
        return 0

    cdef void count_cell(self, double cost, int64_t change) noexcept:
        """Add open cells of one cost to the census, or take them out. Then call `update`."""
        self.open_count += change
        if cost != 1:
            count_cost(&self.weighted, cost, change)

    cdef void count_link(self, double cost, int64_t change) noexcept:
        if cost != INFINITY:
            count_cost(&self.links, cost, change)

    cdef void recount(self, const BitPlanes* planes) noexcept:
        cdef int64_t x, end, first, width = planes.size.width, row
        cdef const double* costs
        cdef int32_t y
        memset(&self.weighted, 0, sizeof(Census))
        self.open_count = 0
        for y in range(planes.size.height):
            row, end = bit_of(planes, EAST, Cell(0, y)), 0
            while end < width:
                x = end + run_from(planes.open, row + end, False, width - end)
                end = x + run_from(planes.open, row + x, True, width - x)
                if self.cells == NULL:
                    self.open_count += end - x
                    continue
                costs = self.cells + y * width
                while x < end:
                    first = x
                    while x < end and costs[x] == costs[first]:
                        x += 1
                    self.count_cell(costs[first], x - first)
        self.update(planes)

    cdef void update(self, const BitPlanes* planes) noexcept:
        """Choose the units for the census as it is now."""
        cdef StepCosts* step_costs = &self.step_costs
        cdef const Band* bands = self.weighted.bands
        cdef int band = 0
        step_costs.cells, step_costs.least, step_costs.dearest = NULL, 1, 2
        if self.weighted.count:
            while bands[band].count == 0:
                band += 1
            if bands[band].least_count == 0:
                self.recount(planes)
                return
            step_costs.cells = self.cells
            if self.weighted.count == self.open_count or bands[band].least < 1:
                step_costs.least = bands[band].least
            step_costs.dearest = max(2, 2 * greatest_cost(&self.weighted))
        if self.links.count:
            step_costs.dearest = max(step_costs.dearest, greatest_cost(&self.links))
        self.fraction = NOT_WHOLE
        while self.fraction and not (
            self.weighted.fractions[self.fraction] or self.links.fractions[self.fraction]
        ):
            self.fraction -= 1
        self.step_costs = self.units_for(0, False)

    cdef StepCosts units_for(self, int fraction, bint keeps_ties) noexcept nogil:
        """Units in which the map's costs, and others of this fraction, are whole or precise.

        With `keeps_ties`, paths of equal cost have equal units wherever that can be done.
        """
        cdef StepCosts units = self.step_costs
        cdef int nudge = 0 if keeps_ties else self.nudge, exponent
        cdef const double* lengths = self.lengths[nudge != 0]
        frexp((1 + abs(nudge)) * PRECISE_STEP / (units.least * lengths[0]), &exponent)
        cdef double scale = ldexp(1, exponent)
        fraction = max(fraction, self.fraction)
        cdef bint is_whole = fraction != NOT_WHOLE and (
            keeps_ties or DENOMINATORS[fraction] <= max(2 * scale, <double>TENTHS)
        )
        if is_whole:
            scale = DENOMINATORS[fraction]
        units.lengths[0], units.lengths[1] = scale * lengths[0], scale * lengths[1]
        units.offsets[0], units.offsets[1] = 0.5, 0.5 + nudge
        units.rounding, units.is_exact = scale * is_whole * abs(nudge), is_whole and not nudge
        units.is_whole = is_whole
        return units

    cdef StepCosts units_at(self, double scale) noexcept:
        """The usual units, at another scale that suits the map."""
        cdef StepCosts units = self.step_costs
        units.lengths[0], units.lengths[1] = scale * self.lengths[1][0], scale * self.lengths[1][1]
        return units

    cdef bint suits_scale(self, double scale) noexcept:
        """Whether units of that scale are as exact as the usual ones."""
        if self.step_costs.is_whole:
            return is_whole_number(scale * self.lengths[1][0] / self.step_costs.lengths[0])
        return scale * self.lengths[1][0] * self.step_costs.least >= (
            (1 + abs(self.nudge)) * PRECISE_STEP
        )

    cdef double lasting_scale(self, double most_units) noexcept:
        """One that suits the map, and as many later costs as it can within so many units a step."""
        cdef int scale
        for scale in (60, TENTHS, 2):
            if scale * self.lengths[1][0] <= most_units and self.suits_scale(scale):
                return scale
        return self.step_costs.lengths[0] / self.lengths[1][0]


cdef int fraction_of(double cost) noexcept nogil:
    cdef int fraction = 0
    if not is_whole_number(cost * DENOMINATORS[NOT_WHOLE - 1]):
        return NOT_WHOLE
    while fraction < NOT_WHOLE - 1 and not is_whole_number(cost * DENOMINATORS[fraction]):
        fraction += 1
    return fraction


cdef inline bint is_whole_number(double value) noexcept nogil:
    return fabs(value - rint(value)) <= fabs(value) * ROUNDING


cdef inline void count_cost(Census* census, double cost, int64_t change) noexcept:
    cdef Band* band = &census.bands[leading_bits(cost) - leading_bits(LOWEST_BAND)]
    if band.count == 0 or cost < band.least:
        band.least, band.least_count = cost, 0
    band.least_count += change * (cost == band.least)
    band.count += change
    census.fractions[fraction_of(cost)] += change
    census.count += change


cdef double greatest_cost(const Census* census) noexcept:
    """A little over that of any in a census that is not empty."""
    cdef int band = BANDS - 1
    while census.bands[band].count == 0:
        band -= 1
    cdef uint64_t bits = (leading_bits(LOWEST_BAND) + band + 1) << BAND_SHIFT
    cdef double cost
    memcpy(&cost, &bits, sizeof(double))
    return cost


cdef inline uint64_t leading_bits(double cost) noexcept:
    cdef uint64_t bits
    memcpy(&bits, &cost, sizeof(double))
    return bits >> BAND_SHIFT
