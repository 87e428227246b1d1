from libc.stdint cimport int64_t, uint32_t

from fastmove.collision.scene._fixed_point cimport Box, FixedVec, grown, magnitude, swept
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport ShapeSlice, ShapeVector


cdef struct Mover:  # a moving box, and what it can hit
    FixedVec at      # its centre
    FixedVec half    # half of its size
    uint32_t mask
    bint floating
    bint dropping    # whether it is falling through a one-way slope or platform
    int64_t ignored  # a source: the platform that is pushing it, or NO_SOURCE


cdef class Collector:
    cdef Scene scene
    cdef ShapeVector found  # by the latest search
    cdef int kinds          # of the tiles in `found`, ORed
    cdef bint cached        # whether `found` still holds the obstacles for centres in `cached_box`
    cdef Box cached_box

    cdef int search(self, const Box* region, uint32_t mask) except -1
    cdef int gather(self, const Mover* mover, const Box* centers) except -1
    cdef bint meets_off_grid(self, Box region, uint32_t mask) except -1
    cdef int collect_off_grid(self, Box region, uint32_t mask) except -1


cdef inline FixedVec tile_for(Scene scene, const Mover* mover) noexcept:
    """The tile size that moves and squeezes are measured in; with no layers, the mover's size."""
    return scene.tile if scene.tile.x else FixedVec(2 * mover.half.x, 2 * mover.half.y)


cdef inline ShapeSlice last_found(Collector collector) noexcept:
    return ShapeSlice(collector.found.items, collector.found.count)


cdef inline ShapeSlice shapes_near(Collector collector, Box region, uint32_t mask) except *:
    """The shapes that meet a region, and perhaps some near it."""
    collector.search(&region, mask)
    return last_found(collector)


cdef inline ShapeSlice obstacles(Collector collector, const Mover* mover, Box centers) except *:
    """At least the shapes that a mover centred in `centers` could overlap, grown by its size."""
    cdef const Box* cached = &collector.cached_box
    cdef Box region
    if not collector.cached or (
        (centers.left < cached.left) | (centers.right > cached.right)
        | (centers.top < cached.top) | (centers.bottom > cached.bottom)
    ):
        region = centers
        collector.gather(mover, &region)
    return last_found(collector)


cdef inline int cache_obstacles(Collector collector, const Mover* mover, FixedVec offset) except -1:
    """Search once for all that a short move will ask about. The caller clears `cached` after."""
    cdef int64_t lift = magnitude(offset.x) + 2  # by a slope of 45 degrees, and a margin
    cdef int64_t longest = max(lift, magnitude(offset.y))
    if not (mover.floating or mover.dropping or longest > collector.scene.tile.y):
        collector.cached_box = grown(swept(mover.at, offset.x, offset.y), 0, lift)
        collector.gather(mover, &collector.cached_box)
        collector.cached = True
    return 0
