from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.routes._free_space cimport FreeSpace


cdef int closest_positions(
    const FreeSpace* space, Point target, Regions regions, int32_t region, Vector* found
) except -1 nogil
