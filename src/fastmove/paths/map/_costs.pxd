# What a step costs. Searches add integer *units*, so equal paths tie exactly on every platform.
#
# A step pays for the cell that it enters or, under the mean rule, half for each of its two. No
# payment is under one unit, so that every step gains on the goal. On a map with anything free, the
# lowest bits of a sum are kept clear for those units: they choose between ways that cost the same,
# and are dropped from the cost.

from libc.math cimport rint
from libc.stdint cimport int32_t, int64_t

from fastmove.paths.map._bitgrid cimport BitPlanes


cdef enum:
    ALONG_X, ALONG_Y, DIAGONAL  # the *axis* of a step
    RANGE_BITS = 61             # a sum of units is in range if it has no more


cdef struct Rates:  # by axis. relax.h has the same layout
    double lengths[3]  # units paid for a cell of cost 1
    double offsets[3]  # added to a payment before rounding down
    double fewest      # units in any payment


cdef struct StepCosts:
    const double* cells  # the cost of each cell, by index; NULL if all open ones cost 1
    bint is_mean
    double lengths[3]    # of a step, by axis
    double least         # no open cell costs less
    double typical       # about a quarter of them do
    double dearest       # no step or link costs more
    double longest       # nor does any path that meets no cell twice
    double unit          # units in a cost of 1
    Rates rates
    int64_t free_mask    # the bits that count free payments
    double rounding      # costs are multiples of one over this, less their nudges; or 0
    bint is_whole        # whether no step or link is rounded
    bint is_exact        # or nudged either


cdef enum:
    # A cost's *fraction* is the first of the denominators below that makes it whole.
    NOT_WHOLE = 7
    # There are four bands for each power of two from 2^-88 to 2^40. The first holds all below too.
    BANDS = 512
    BAND_SHIFT = 50  # leaves a double's exponent, and the next two bits
    FIRST_BAND = (1023 - 88) * 4


cdef struct Band:  # the costs that are within a fifth of each other
    double least
    int32_t least_count  # at that cost; 0 if they have all gone, and it has to be found again
    int32_t count


# Counts of costs, by their size and by how finely they divide.
cdef struct Census:  # all zeros when it is empty
    Band bands[BANDS]
    int first  # the bands from this to before `end` hold every cost but 0
    int end
    int64_t fractions[NOT_WHOLE + 1]
    int64_t free_count  # of costs of 0
    int64_t count


cdef class Costs:
    cdef StepCosts step_costs
    cdef readonly object array  # [y, x], or None until a cost has been given
    cdef double* cells          # its data
    cdef bint is_shared         # whether another Costs reads that array
    cdef readonly object rules  # a StepRules
    cdef int nudge              # units added to a diagonal payment
    cdef int shortest           # the axis
    cdef double lengths[2][3]   # whole, and as small as they may be: without the nudge, and with
    cdef int64_t open_count     # of cells
    cdef int64_t cell_count
    cdef Census weighted        # the open cells that do not cost 1
    cdef Census links
    cdef int fraction           # the finest of those
    cdef double least_paid      # the least cost of an open cell that is not free
    cdef double finest          # that or less, with links counted as cells on the shortest step
    cdef double scale           # of the usual units: their rates over the nudged lengths

    cdef Costs copy(self)
    cdef int own_array(self, const BitPlanes* planes) except -1
    cdef void count_cell(self, double cost, int32_t change) noexcept
    cdef void count_link(self, double cost, int32_t change) noexcept
    cdef int fraction_of_sum(self, double cost) noexcept nogil
    cdef void recount(self, const BitPlanes* planes) noexcept
    cdef void update(self, const BitPlanes* planes) noexcept
    cdef StepCosts units_for(self, int fraction, bint keeps_ties) noexcept nogil
    cdef void set_scale(self, StepCosts* units, double scale, bint is_nudged) noexcept nogil
    cdef StepCosts units_at(self, double scale) noexcept
    cdef bint suits_scale(self, double scale) noexcept
    cdef double precise_scale(self, bint is_nudged) noexcept nogil
    cdef double lasting_scale(self, double most_units) noexcept
    cdef double working_least(self) noexcept


cdef void coarsen(StepCosts* step_costs) noexcept nogil


cdef inline int64_t out_of_range() noexcept nogil:
    return <int64_t>1 << RANGE_BITS


cdef inline bint may_overflow(const StepCosts* step_costs) noexcept nogil:
    """Whether a cheapest path could be out of range, and need `coarsen`."""
    return 2 * step_costs.longest * step_costs.unit >= out_of_range()


cdef inline bint is_stretched(const StepCosts* step_costs) noexcept nogil:
    return step_costs.lengths[ALONG_X] != step_costs.lengths[ALONG_Y]


cdef inline int axis_of(int direction) noexcept nogil:
    return DIAGONAL if direction >> 2 else direction & 1


cdef inline double open_length(const StepCosts* step_costs, int32_t dx, int32_t dy) noexcept nogil:
    """Of the shortest way over so many columns and rows, were diagonals allowed."""
    cdef int32_t diagonal = min(dx, dy)
    return diagonal * step_costs.lengths[DIAGONAL] + (
        (dx - diagonal) * step_costs.lengths[ALONG_X]
        + (dy - diagonal) * step_costs.lengths[ALONG_Y]
    )


cdef inline double cost_at(const StepCosts* step_costs, int32_t index) noexcept nogil:
    return 1.0 if step_costs.cells == NULL else step_costs.cells[index]


cdef inline int64_t rounded_down(const StepCosts* step_costs, double units) noexcept nogil:
    return <int64_t>min(max(units, step_costs.rates.fewest), <double>out_of_range())


cdef inline int64_t payment(const StepCosts* step_costs, double cost, int axis) noexcept nogil:
    return rounded_down(
        step_costs, cost * step_costs.rates.lengths[axis] + step_costs.rates.offsets[axis]
    )


cdef inline int64_t even_step(const StepCosts* step_costs, double cost, int axis) noexcept nogil:
    """The units in a step between two cells of one cost."""
    return payment(step_costs, cost, axis) << step_costs.is_mean


cdef inline int64_t step_units(
    const StepCosts* step_costs, int32_t left, int32_t entered, int direction
) noexcept nogil:
    """In a step between two indices."""
    cdef int64_t units = payment(step_costs, cost_at(step_costs, entered), axis_of(direction))
    if step_costs.is_mean:
        units += payment(step_costs, cost_at(step_costs, left), axis_of(direction))
    return units


cdef inline int64_t link_units(const StepCosts* step_costs, double cost) noexcept nogil:
    return rounded_down(step_costs, cost * step_costs.unit + step_costs.rates.offsets[ALONG_X])


cdef inline double cost_of_units(const StepCosts* step_costs, int64_t units) noexcept nogil:
    cdef double cost = (units & ~step_costs.free_mask) / step_costs.unit
    return rint(cost * step_costs.rounding) / step_costs.rounding if step_costs.rounding else cost
