# What a step costs. Searches add integer *units*, so equal paths tie exactly on every platform.

from libc.stdint cimport int32_t, int64_t


cdef struct StepCosts:
    const double* cells  # the cost of entering each cell, by index; NULL when all are 1
    double least         # no open cell costs less
    double lengths[2]    # units in a straight and a diagonal step into a cell of cost 1


cdef class Costs:
    cdef StepCosts step_costs
    cdef readonly object array      # [y, x], or None
    cdef readonly double diagonal_cost
    cdef Py_ssize_t weighted_count  # how many cells do not cost 1

    cdef int set_array(self, object array) except -1
    cdef bint set_cost(self, int32_t index, double cost) noexcept
    cdef double from_units(self, int64_t units) noexcept
    cdef void update_least(self, int32_t index) noexcept


cdef inline double cost_at(const StepCosts* step_costs, int32_t index) noexcept nogil:
    return 1.0 if step_costs.cells == NULL else step_costs.cells[index]


cdef inline int64_t step_units(
    const StepCosts* step_costs, double cost, int direction
) noexcept nogil:
    return <int64_t>(cost * step_costs.lengths[direction >> 2])
