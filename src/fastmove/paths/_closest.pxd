from libc.stdint cimport int32_t

from fastmove._base.vector cimport Vector
from fastmove.paths._cells cimport Cell, Cells
from fastmove.paths._regions cimport Regions
from fastmove.paths._terrain cimport Board


cdef int closest_cells(
    const Board* board, Cells targets, Regions regions, int32_t region, Vector* found
) except -1 nogil

cdef bint move_to_open(const Board* board, Cell* cell) except -1

cdef int32_t steps_to_open(
    const Board* board, Cell cell, int direction, int32_t reach, Regions regions, int32_t region
) noexcept nogil
