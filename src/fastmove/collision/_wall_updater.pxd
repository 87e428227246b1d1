from libc.stdint cimport uint32_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.paths._navmap cimport NavMap


cdef class WallUpdater:
    cdef readonly object grid
    cdef readonly uint32_t mask
    cdef public bint busy
    cdef Collector collector
    cdef list pending         # of rects
    cdef bint has_had_lines   # until then, edits need not look at steps
    cdef object frame         # the grid's, when the two below were read
    cdef Point origin, cell_size

    cpdef apply_pending(self)
    cdef NavMap current_map(self)
    cdef int rasterize(self, double x, double y, double width, double height) except -1
    cdef int rasterize_cells(self, NavMap nav_map, Box cells) except -1
