from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.search._state cimport Search


cdef class Landmarks:
    cdef readonly BitGrid bit_grid  # the map as it was measured
    cdef readonly object costs      # its costs then, or None
    cdef StepCosts step_costs       # what was measured: over `costs`, in the units of `table`
    cdef object table               # [index, landmark] int32: the cost from the cell to there
    cdef int32_t* distances

    cdef bint hold_with(self, Cell cell, double cost) noexcept
    cdef void add_to_heuristic(self, Search* search) noexcept nogil
