"""Cell costs, and the integer units that searches count them in.

Block searches are fastest with 32 bits, so the units are as coarse as the least costs allow. They
follow from a census of the open cells and the links, so they depend on the map alone, and not on
its past. The greatest costs have no say: only a search that has to pay them takes coarser units.
"""

cimport cython
from libc.math cimport INFINITY, fabs, frexp, ldexp, rint
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit, run_from
from fastmove.paths.map._bitgrid cimport bit_of
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._moves cimport EAST

from functools import lru_cache

import numpy as np

cdef double LENGTH_ERROR = 1e-7     # relative, in the ratios of the whole lengths
cdef double MAX_TIED_STEP = 2.0**40  # units in the cheapest step, where ties are to be kept

cdef enum:
    TENTHS = 10
    LEAST_LENGTH = 4096     # straight lengths are over half of this
    PRECISE_STEP = 1 << 17  # units; rounding such steps loses under one part in 100,000
    WHOLE_SURPLUS = 64      # how many times finer than that units may be, to keep tenths whole
    COARSER = 32
    WORKING_RANGE = 1 << 16  # see `working_least`
    WORKING_MIDDLE = 1 << 8
    FREE_SHARE = 16


@lru_cache
def _whole_lengths(tuple lengths):
    """Small whole lengths in the same ratios, which keep the inequalities of canonical paths."""
    cdef double shortest = min(lengths), x, y, diagonal, whole = 0
    x, y, diagonal = [length / shortest for length in lengths]
    cdef bint is_between = max(x, y) < diagonal < x + y
    while True:
        whole += 1
        if is_near_whole(x * whole) and is_near_whole(y * whole) and (
            is_near_whole(diagonal * whole)
        ):
            rounded = round(x * whole), round(y * whole), round(diagonal * whole)
            if not is_between or max(rounded[:2]) < rounded[2] < sum(rounded[:2]):
                return [length * max(1, LEAST_LENGTH // int(whole)) for length in rounded]
            whole *= 2


cdef inline bint is_near_whole(double value) noexcept:
    return fabs(value - rint(value)) <= value * LENGTH_ERROR


@cython.final
cdef class Costs:
    def __cinit__(self, array, rules):
        """`array` is None, or checked float64 costs that this object now owns. Call `recount`."""
        cdef StepCosts* step_costs = &self.step_costs
        self.array, self.rules = array, rules
        self.cells = NULL if array is None else <double*>address(array)
        step_costs.is_mean, step_costs.lengths = rules.cost_rule == "mean", rules.lengths
        self.shortest = step_costs.lengths[ALONG_Y] < step_costs.lengths[ALONG_X]
        # Where a diagonal step ties with one straight step or two, paths would wander.
        if rules.hex is None and rules.step_size is None:
            self.nudge = (rules.diagonal_cost == 1) - (rules.diagonal_cost == 2)
        for axis, length in enumerate(_whole_lengths(rules.lengths)):
            self.lengths[0][axis] = length
            self.lengths[1][axis] = PRECISE_STEP * rules.lengths[axis] if self.nudge else length

    cdef Costs copy(self):
        """The two share their array, until either changes it."""
        cdef Costs twin = Costs(self.array, self.rules)
        twin.open_count, twin.cell_count = self.open_count, self.cell_count
        twin.weighted, twin.links, twin.fraction = self.weighted, self.links, self.fraction
        twin.step_costs, twin.scale = self.step_costs, self.scale
        twin.least_paid, twin.finest = self.least_paid, self.finest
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

    cdef inline void count_cell(self, double cost, int32_t change) noexcept:
        """Add open cells of one cost to the census, or take them out. Then call `update`."""
        self.open_count += change
        if cost != 1:
            count_cost(&self.weighted, cost, fraction_of(cost), change)

    cdef void count_link(self, double cost, int32_t change) noexcept:
        if cost != INFINITY:
            count_cost(&self.links, cost, self.fraction_of_sum(cost), change)

    cdef int fraction_of_sum(self, double cost) noexcept nogil:
        """Of a cost that no length multiplies, such as a link's."""
        return fraction_of(cost / self.step_costs.lengths[self.shortest])

    cdef void recount(self, const BitPlanes* planes) noexcept:
        cdef int64_t x, end, first, width = planes.size.width, row
        cdef const double* costs
        cdef int32_t y
        memset(&self.weighted, 0, sizeof(Census))
        self.open_count, self.cell_count = 0, width * planes.size.height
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
                    self.count_cell(costs[first], <int32_t>(x - first))
        self.update(planes)

    cdef void update(self, const BitPlanes* planes) noexcept:
        """Choose the units for the census as it is now."""
        cdef StepCosts* step_costs = &self.step_costs
        cdef Census* cells = &self.weighted
        cdef Census* links = &self.links
        cdef int64_t ones = self.open_count - cells.count, free_payments
        cdef double diagonal = step_costs.lengths[DIAGONAL]
        trim(cells)
        trim(links)
        self.least_paid = 1
        if cells.end:
            if cells.bands[cells.first].least_count == 0:
                self.recount(planes)
                return
            self.least_paid = min(cells.bands[cells.first].least, 1.0 if ones else INFINITY)
        self.finest = max(self.least_paid, band_floor(0))
        if links.end:
            self.finest = min(
                self.finest, band_floor(links.first) / step_costs.lengths[self.shortest]
            )
        self.fraction = max(finest_fraction(cells), finest_fraction(links))
        step_costs.cells = self.cells if cells.count else NULL
        step_costs.least = 0 if cells.free_count else self.least_paid
        step_costs.typical = cost_of_rank(cells, self.open_count // 4, ones)
        step_costs.dearest = max(
            diagonal * max(greatest_cost(cells), <double>(ones > 0)), greatest_cost(links)
        )
        step_costs.longest = diagonal * (total_cost(cells) + ones) + total_cost(links)
        free_payments = (cells.free_count << step_costs.is_mean) + links.free_count
        step_costs.free_mask = (2 << highest_bit(free_payments)) - 1 if free_payments else 0
        self.step_costs = self.units_for(0, False)
        self.scale = step_costs.rates.lengths[ALONG_X] / self.lengths[1][ALONG_X]

    cdef StepCosts units_for(self, int fraction, bint keeps_ties) noexcept nogil:
        """Units in which the map's costs, and others of this fraction, are whole or precise.

        With `keeps_ties`, paths of equal cost have equal units wherever that can be done.
        """
        cdef StepCosts units = self.step_costs
        cdef int nudge = 0 if keeps_ties else self.nudge
        cdef const double* lengths = self.lengths[nudge != 0]
        cdef double cheapest = self.finest * lengths[self.shortest], denominator = INFINITY
        cdef double scale = power_above(self.precise_scale(nudge != 0))
        if max(fraction, self.fraction) != NOT_WHOLE:
            denominator = denominator_of(max(fraction, self.fraction))
        units.is_whole = denominator <= (
            MAX_TIED_STEP / cheapest if keeps_ties
            else max(2 * scale, min(<double>TENTHS, WHOLE_SURPLUS * scale))
        )
        scale = (denominator if units.is_whole else scale) * (units.free_mask + 1)
        # An estimate across the whole map must stay in range, however cheap a link may be.
        cdef double crossing = units.least * lengths[DIAGONAL] * self.cell_count
        if 8 * scale * crossing > out_of_range():
            scale, units.is_whole = power_above(out_of_range() / crossing) / 16, False
        self.set_scale(&units, scale, nudge != 0)
        units.rates.offsets = [0.5, 0.5, 0.5 + nudge]
        units.rates.fewest = 1
        units.rounding = denominator * (1 + units.is_mean) if units.is_whole and nudge else 0
        units.is_exact = units.is_whole and not nudge
        return units

    cdef void set_scale(self, StepCosts* units, double scale, bint is_nudged) noexcept nogil:
        cdef int axis
        for axis in range(3):
            units.rates.lengths[axis] = scale * self.lengths[is_nudged][axis]
        units.unit = (
            (1 + units.is_mean) * units.rates.lengths[self.shortest] / units.lengths[self.shortest]
        )

    cdef StepCosts units_at(self, double scale) noexcept:
        """The usual units, at another scale."""
        cdef StepCosts units = self.step_costs
        self.set_scale(&units, scale, True)
        return units

    cdef bint suits_scale(self, double scale) noexcept:
        """Whether units of that scale are as exact as the usual ones."""
        if self.step_costs.is_whole:
            return is_whole_number(scale / self.scale)
        return scale >= min(self.scale, self.precise_scale(True) * (self.step_costs.free_mask + 1))

    cdef inline double precise_scale(self, bint is_nudged) noexcept nogil:
        """The least at which rounding keeps the precision."""
        cdef double cheapest = self.finest * self.lengths[is_nudged][self.shortest]
        return (1 + is_nudged * abs(self.nudge)) * PRECISE_STEP / cheapest

    cdef double lasting_scale(self, double most_units) noexcept:
        """One that suits the map, and as many later costs as it can within so many units a step."""
        cdef double length = max(self.lengths[1][ALONG_X], self.lengths[1][ALONG_Y])
        cdef int scale
        for scale in (60, TENTHS, 2):
            if scale * length * (1 + self.step_costs.is_mean) <= most_units:
                if self.suits_scale(scale):
                    return scale
        return self.scale

    cdef double working_least(self) noexcept:
        """The least cost for crowds and fleets, which count up to WORKING_RANGE times as much.

        If the map's costs span more than that, the range keeps the middle of them.
        """
        cdef const Census* cells = &self.weighted
        cdef int64_t paid = self.open_count - cells.free_count
        cdef double middle = cost_of_rank(
            cells, cells.free_count + paid // 2, self.open_count - cells.count
        )
        return max(
            self.least_paid / (FREE_SHARE if cells.free_count else 1),
            min(greatest_cost(cells) / (2 * WORKING_RANGE), middle / WORKING_MIDDLE),
            band_floor(0),
        )


cdef inline double power_above(double value) noexcept nogil:
    cdef int exponent
    frexp(value, &exponent)
    return ldexp(1, exponent)


cdef void coarsen(StepCosts* step_costs) noexcept nogil:
    """Take larger units, for a search whose sums were out of range. Free payments then count."""
    cdef int axis
    for axis in range(3):
        step_costs.rates.lengths[axis] /= COARSER
        step_costs.rates.offsets[axis] = 0.5
    step_costs.unit /= COARSER
    step_costs.rounding, step_costs.free_mask = 0, 0
    step_costs.is_whole = step_costs.is_exact = False


cdef inline double denominator_of(int fraction) noexcept nogil:
    """Each divides the next, for halves, tenths, quarters, thirds, eighths and hundredths."""
    cdef double[NOT_WHOLE] denominators = [1, 2, 10, 20, 60, 120, 1200]
    return denominators[fraction]


cdef inline bint is_whole_number(double value) noexcept nogil:
    return fabs(value - rint(value)) <= fabs(value) * 1e-12


cdef inline int fraction_of(double cost) noexcept nogil:
    cdef int fraction = 0
    if not is_whole_number(cost * denominator_of(NOT_WHOLE - 1)):
        return NOT_WHOLE
    while fraction < NOT_WHOLE - 1 and not is_whole_number(cost * denominator_of(fraction)):
        fraction += 1
    return fraction


cdef inline void count_cost(Census* census, double cost, int fraction, int32_t change) noexcept:
    """Add some of one cost, or take them out. Call `trim` before reading the census."""
    cdef int64_t bits
    census.count += change
    if cost == 0:
        census.free_count += change
        return
    memcpy(&bits, &cost, sizeof(double))
    cdef int number = <int>max((bits >> BAND_SHIFT) - FIRST_BAND, 0)
    cdef Band* band = &census.bands[number]
    if band.count == 0:
        census.first = min(census.first, number) if census.end else number
        census.end = max(census.end, number + 1)
    if band.count == 0 or cost < band.least:
        band.least, band.least_count = cost, 0
    band.least_count += change * (cost == band.least)
    band.count += change
    census.fractions[fraction] += change


cdef inline void trim(Census* census) noexcept:
    if census.count == census.free_count:
        census.first = census.end = 0
        return
    while census.bands[census.first].count == 0:
        census.first += 1
    while census.bands[census.end - 1].count == 0:
        census.end -= 1


cdef inline double band_floor(int number) noexcept nogil:
    cdef uint64_t bits = <uint64_t>(FIRST_BAND + number) << BAND_SHIFT
    cdef double cost
    memcpy(&cost, &bits, sizeof(double))
    return cost


cdef inline double greatest_cost(const Census* census) noexcept:
    """A little over any that it holds."""
    return band_floor(census.end) if census.end else 0


cdef inline double total_cost(const Census* census) noexcept:
    """A little over their sum."""
    cdef double total = 0
    cdef int number
    for number in range(census.first, census.end):
        total += census.bands[number].count * band_floor(number + 1)
    return total


cdef inline double cost_of_rank(const Census* census, int64_t rank, int64_t ones) noexcept:
    """About the cost that has so many below it, if there were also some more of exactly 1."""
    cdef int number
    rank -= census.free_count
    if rank < 0:
        return 0
    for number in range(census.first, census.end):
        if ones and band_floor(number) >= 1:
            if rank < ones:
                return 1
            rank, ones = rank - ones, 0
        rank -= census.bands[number].count
        if rank < 0:
            return band_floor(number)
    return 1


cdef inline int finest_fraction(const Census* census) noexcept:
    cdef int fraction = NOT_WHOLE
    while fraction and not census.fractions[fraction]:
        fraction -= 1
    return fraction
