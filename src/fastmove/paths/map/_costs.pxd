# What a step costs. Searches add integer *units*, so equal paths tie exactly on every platform.

from libc.math cimport rint
from libc.stdint cimport int32_t, int64_t

from fastmove.paths.map._bitgrid cimport BitPlanes


cdef struct StepCosts:
    const double* cells  # the cost of entering each cell, by index; NULL if all open ones cost 1
    double least         # no open cell costs less
    double dearest       # no step or link costs more
    double diagonal_cost
    double lengths[2]    # units in a straight and a diagonal step into a cell of cost 1
    double offsets[2]    # added to those before rounding down
    double rounding      # costs are multiples of one over this, less their nudges; or 0
    bint is_whole        # whether no step or link is rounded
    bint is_exact        # or nudged either


cdef enum:
    # A cost's *fraction* is the first of DENOMINATORS in _costs.pyx that makes it whole.
    NOT_WHOLE = 7
    BANDS = 96  # four for each power of two, from the least cost on


cdef struct Band:  # the open cells whose costs are within a fifth of each other
    int64_t count
    double least
    int64_t least_count  # at that cost; 0 if they have all gone, and it has to be found again


cdef struct Census:
    Band bands[BANDS]
    int64_t fractions[NOT_WHOLE + 1]
    int64_t count


cdef class Costs:
    cdef StepCosts step_costs
    cdef readonly object array  # [y, x], or None until a cost has been given
    cdef double* cells          # its data
    cdef bint is_shared         # whether another Costs reads that array
    cdef readonly double diagonal_cost
    cdef int nudge              # units added to a diagonal step
    cdef double lengths[2][2]   # whole, and as small as they may be: without the nudge, and with
    cdef int64_t open_count     # of cells
    cdef Census weighted        # the open cells that do not cost 1
    cdef Census links
    cdef int fraction           # the finest of those

    cdef Costs copy(self)
    cdef int own_array(self, const BitPlanes* planes) except -1
    cdef void count_cell(self, double cost, int64_t change) noexcept
    cdef void count_link(self, double cost, int64_t change) noexcept
    cdef void recount(self, const BitPlanes* planes) noexcept
    cdef void update(self, const BitPlanes* planes) noexcept
    cdef StepCosts units_for(self, int fraction, bint keeps_ties) noexcept nogil
    cdef StepCosts units_at(self, double scale) noexcept
    cdef bint suits_scale(self, double scale) noexcept
    cdef double lasting_scale(self, double most_units) noexcept


cdef int fraction_of(double cost) noexcept nogil


cdef inline double cost_at(const StepCosts* step_costs, int32_t index) noexcept nogil:
    return 1.0 if step_costs.cells == NULL else step_costs.cells[index]


cdef inline int64_t step_units(
    const StepCosts* step_costs, double cost, int direction
) noexcept nogil:
    return <int64_t>(cost * step_costs.lengths[direction >> 2] + step_costs.offsets[direction >> 2])


cdef inline int64_t link_units(const StepCosts* step_costs, double cost) noexcept nogil:
    return step_units(step_costs, cost, 0)


cdef inline double cost_of_units(const StepCosts* step_costs, double units) noexcept nogil:
    cdef double cost = units / step_costs.lengths[0]
    return rint(cost * step_costs.rounding) / step_costs.rounding if step_costs.rounding else cost
