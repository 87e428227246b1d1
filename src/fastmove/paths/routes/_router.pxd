from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.routes._free_space cimport Space


cdef int closest_positions(
    const Space* space, Point target, Regions regions, int32_t region, IntVector* found
) except -1 nogil
