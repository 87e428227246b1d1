# What a step costs. Searches add integer *units*, so equal paths tie exactly on every platform.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs

from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._moves cimport EAST, NEVER, SOUTH_EAST, Rule


cdef struct StepCosts:
    const double* cells  # the cost of entering each cell, by index; NULL when all are 1
    double least         # no open cell costs less
    double lengths[2]    # units in a straight and a diagonal step into a cell of cost 1
    double offsets[2]    # added to those before rounding down


cdef class Costs:
    cdef StepCosts step_costs       # for searches over cells
    cdef StepCosts block_costs      # in the coarser units of block searches
    cdef double block_lengths[2]    # theirs at a scale of 1
    cdef readonly int scale  # what those are multiplied by, so that every cost so far is precise
    cdef readonly bint are_whole    # whether every cost so far, times the scale, is a whole number
    cdef int nudge                  # units added to a diagonal step
    cdef readonly object array      # [y, x], or None
    cdef readonly double diagonal_cost
    cdef Py_ssize_t weighted_count  # how many cells do not cost 1

    cdef int set_array(self, object array) except -1
    cdef bint set_cost(self, int32_t index, double cost) noexcept
    cdef void fit_scale(self, double cost) noexcept
    cdef void update_block_costs(self) noexcept
    cdef double rounding(self) noexcept
    cdef double from_units(self, int64_t units) noexcept
    cdef void update_least(self, int32_t index) noexcept


cdef inline double cost_at(const StepCosts* step_costs, int32_t index) noexcept nogil:
    return 1.0 if step_costs.cells == NULL else step_costs.cells[index]


cdef inline int64_t step_units(
    const StepCosts* step_costs, double cost, int direction
) noexcept nogil:
    return <int64_t>(cost * step_costs.lengths[direction >> 2] + step_costs.offsets[direction >> 2])


cdef inline int64_t least_step(const StepCosts* step_costs, int direction) noexcept nogil:
    return step_units(step_costs, step_costs.least, direction)


cdef inline int64_t diagonal_saving(const StepCosts* step_costs, Rule rule) noexcept nogil:
    """What the cheapest diagonal step saves over two straight ones."""
    if rule == NEVER:
        return 0
    return max(0, 2 * least_step(step_costs, EAST) - least_step(step_costs, SOUTH_EAST))


cdef inline StepCosts rounded_down(double straight, double diagonal, int nudge) noexcept nogil:
    """Steps that cost no more than a block search's, in any whole multiple of these lengths."""
    cdef double slack = 1e-4  # so that a product that should be whole does not fall just short
    return StepCosts(NULL, 1, [straight, diagonal], [slack, slack + min(nudge, 0)])


cdef inline int64_t octile_units(
    int64_t straight, int64_t saving, Cell first, Cell second
) noexcept nogil:
    """The way between two cells over open ground, from `least_step` and `diagonal_saving`."""
    cdef int32_t dx = abs(first.x - second.x), dy = abs(first.y - second.y)
    return straight * (dx + dy) - saving * min(dx, dy)
