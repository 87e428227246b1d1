from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._body_grid cimport BodyGrid
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, max_coordinate
from fastmove.collision.scene._rtree cimport RTree
from fastmove.collision.scene._tiles cimport TileGrid


cdef class Scene:
    cdef list layers              # of Tiles
    cdef object tile_grid_array
    cdef TileGrid* tile_grids     # of the layers that have shapes
    cdef Py_ssize_t tile_grid_count
    cdef FixedVec tile            # the smallest tile's size; zero with no layers
    cdef Point max_tile_move      # the tile sweep takes moves below this, in fixed-point steps,
    cdef double max_tile_center   # and centres within this many world units of zero
    cdef bint is_large            # whether the first layer outgrows a processor's cache
    cdef Box interior             # inside the bounded edges
    cdef bint has_off_grid        # whether it has ever had anything but tiles to hit
    cdef RTree statics
    cdef RTree platforms
    cdef BodyGrid solid_bodies
    cdef BodyGrid other_bodies    # empty until a platform moves, and needs to find them
    cdef bint has_moving          # whether it has ever had a platform or a solid body
    cdef bint has_level_rows      # whether the rows of all the layers lie on the same lines
    cdef public uint64_t version  # counts changes of shape, which outdate the flags of bodies

    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept
    cdef int64_t tile_id(self, int64_t source, int64_t cell) except? -1


cdef inline int64_t unreachable() noexcept nogil:
    """A coordinate that no move gets to. The walls round a bounded world extend this far."""
    return 16 * max_coordinate()
