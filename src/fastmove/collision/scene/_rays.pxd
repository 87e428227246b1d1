from libc.stdint cimport int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._body_order cimport BodyName
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._intersection cimport Intersection
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._tiles cimport TileGrid


cdef struct Filter:  # what a ray can hit
    uint32_t mask
    BodyName ignored
    const Vector* left_out  # of BodyName, sorted: more bodies to pass through; or NULL
    bint is_gathered        # whether the collector already holds what it can hit off the grid


cdef struct Hit:  # in world units
    Intersection first
    Point point
    double distance
    double fraction


cdef struct HitName:  # what was hit; laid out as a row of an (n, 3) int64 array
    int64_t source  # NO_SOURCE for a miss
    int64_t index   # of a cell, or of a row
    int64_t tile    # the cell's id at the time


cdef bint cast_at_level(
    Collector collector, Point start, Point end, const Filter* filter, Hit* hit
) except -1


cdef inline void name_hit(HitName* name, Scene scene, const Intersection* first) noexcept:
    cdef const TileGrid* grid
    name.source, name.index, name.tile = first.source, first.cell, 0
    for grid in scene.tile_grids[:scene.tile_grid_count]:
        if grid.serial == first.source:
            name.tile = grid.ids[first.cell]
