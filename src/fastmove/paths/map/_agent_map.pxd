from fastmove.paths.map._bitgrid cimport BitGrid, BitPlanes
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._regions cimport Regions


cdef class AgentMap:
    cdef readonly BitGrid bit_grid
    cdef Regions regions
    cdef Size footprint   # of the agent, in cells
    cdef bint is_private  # a copy with more cells closed, which is never edited once it is searched

    cdef AgentMap copy(self)
    cdef void update_cell(self, const BitPlanes* base, Cell cell) noexcept
