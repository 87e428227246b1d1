from libc.stdint cimport int32_t

from fastmove.paths._cells cimport Cell
from fastmove.paths._costs cimport Tariff
from fastmove.paths._search cimport Search
from fastmove.paths._terrain cimport Terrain


cdef class Landmarks:
    cdef readonly Terrain terrain  # the map as it was measured
    cdef readonly object costs     # its costs then, or None
    cdef Tariff tariff             # what was measured: over `costs`, in the units of `table`
    cdef object table              # [index, landmark] int32: the cost from the cell to there
    cdef int32_t* distances

    cdef bint allow(self, Cell cell, double cost) noexcept
    cdef void guide(self, Search* search) noexcept nogil
