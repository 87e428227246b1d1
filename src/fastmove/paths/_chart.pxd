from fastmove.paths._cells cimport Cell, Size
from fastmove.paths._regions cimport Regions
from fastmove.paths._terrain cimport Board, Terrain


cdef class Chart:
    cdef readonly Terrain terrain
    cdef Regions regions
    cdef Size footprint  # of the agent, in cells

    cdef Chart copy(self)
    cdef void follow(self, const Board* ground, Cell cell) noexcept
