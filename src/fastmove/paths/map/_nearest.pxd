from libc.stdint cimport int32_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.map._regions cimport Regions


cdef int closest_cells(
    const BitPlanes* planes, Cells targets, Regions regions, int32_t region, Vector* found
) except -1 nogil

cdef bint move_to_open(const BitPlanes* planes, Cell* cell) except -1

cdef int32_t steps_to_open(
    const BitPlanes* planes, Cell cell, int direction, int32_t reach,
    Regions regions, int32_t region,
) noexcept nogil
