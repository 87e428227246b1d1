from libc.stdint cimport uint16_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._blocks cimport BlockLayout
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._costs cimport Costs, StepCosts
from fastmove.paths.search.blocks._relax cimport BlockSource


cdef class Envelope:
    cdef BlockLayout layout
    cdef BitGrid bit_grid     # the map as it is now
    cdef Costs costs
    cdef list arrays          # own the memory below
    cdef uint16_t* open_rows  # [block][y]: a bit for each cell
    cdef double** cost_pages  # [block][place]; NULL where no cost has been edited

    cdef int keep_cost(self, Cell cell) except -1
    cdef bint take_in(self, Cell cell, bint is_open_now, double cost) noexcept
    cdef bint has_open(self, Cell cell) noexcept nogil
    cdef BlockSource source(self, StepCosts units, bint weighted) noexcept nogil
