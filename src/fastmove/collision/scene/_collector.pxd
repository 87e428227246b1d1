from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastmove._base.vector cimport Vector
from fastmove.collision.scene._body_grid cimport box_around
from fastmove.collision.scene._body_order cimport BodyName
from fastmove.collision.scene._discs cimport DiscFinder
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, enclosing, grown, magnitude, swept
from fastmove.collision.scene._neighbourhood cimport Neighbourhood
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport ShapeSlice, shapes_of


cdef struct Mover:  # a moving box, and what it can hit
    FixedVec at         # its centre
    FixedVec half       # half of its size
    Box occupied        # where its body really is; the solid bodies that overlap this are ignored
    uint32_t mask
    uint32_t body_mask  # the mask for solid bodies: the same, or 0 to pass through them
    uint32_t layer      # what their masks must have, if it is solid itself
    int32_t entry       # in the scene's solid bodies, or NO_ENTRY
    int64_t step        # its step height, which is 0 if it is floating
    double max_slope
    bint floating
    bint dropping       # whether it is falling through a one-way slope or platform
    bint on_floor       # after its last move
    bint overlaps_body  # whether it has been found inside a solid body
    bint caches         # whether each search should cover `area` too, and so serve the next
    Box area            # of centres
    BodyName touched    # the first solid body that it has been found inside, or has pushed


cdef class Collector:
    cdef Scene scene
    cdef Vector found             # of Shape: from the latest search
    cdef Vector entries           # of int64_t: the entries that it found in a BodyGrid
    cdef int kinds                # of the tiles in `found`, ORed
    cdef const Mover* cached_for  # whose obstacles `found` holds for centres in `cached_box`
    cdef Box cached_box
    # The scratch of motion/_push.pyx.
    cdef uint64_t push_number
    cdef int64_t moves_left
    cdef Vector listed  # of Ranked
    cdef Vector jammed  # of int64_t: entries of the solid bodies
    cdef readonly DiscFinder finder
    cdef Vector discs        # of Disc: those near the body that is moving among agents
    cdef Vector spare_discs  # likewise, for one test

    cdef int search(self, const Box* region, uint32_t mask) except -1
    cdef int gather(self, Mover* mover, const Box* centers) except -1
    cdef int gather_shapes(self, Mover* mover, const Box* centers, const Box* region) except -1
    cdef bint look_for_shapes(self, Neighbourhood* neighbourhood, const Box* region) except -1
    cdef int collect_bodies(self, const Box* region, Mover* mover) except -1
    cdef int64_t collect_from_tree(
        self, Py_ssize_t node_number, const Box* region, Mover* mover
    ) except -1
    cdef int add_bodies(self, const int64_t* numbers, Py_ssize_t count, Mover* mover) except -1
    cdef bint meets_off_grid(self, Box region, uint32_t mask) except -1
    cdef int collect_off_grid(self, Box region, uint32_t mask) except -1


cdef inline FixedVec tile_for(Scene scene, const Mover* mover) noexcept:
    """The tile size that moves and squeezes are measured in; with no layers, the mover's size."""
    return scene.tile if scene.tile.x else FixedVec(2 * mover.half.x, 2 * mover.half.y)


cdef inline void set_mover_at(Mover* mover, FixedVec at) noexcept nogil:
    mover.at, mover.occupied = at, box_around(at, mover.half)


cdef inline bint has_only_bodies(
    Collector collector, Neighbourhood* neighbourhood, const Box* region
) except -1:
    """Whether a part of a neighbourhood is surely clear of shapes. This may overwrite `found`."""
    if neighbourhood.version == collector.scene.version and (
        not collector.scene.platforms.shapes.count
    ):
        return neighbourhood.is_open
    return not collector.look_for_shapes(neighbourhood, region)


cdef inline ShapeSlice last_found(Collector collector) noexcept:
    return ShapeSlice(shapes_of(&collector.found), collector.found.count)


cdef inline ShapeSlice shapes_near(Collector collector, Box region, uint32_t mask) except *:
    """The shapes that meet a region, and perhaps some near it. None is a body."""
    collector.search(&region, mask)
    return last_found(collector)


cdef inline ShapeSlice obstacles(Collector collector, Mover* mover, Box centers) except *:
    """At least the shapes that a mover centred in `centers` could overlap, grown by its size.

    A caller that changes them, or moves another body, must call `forget_obstacles`.
    """
    cdef const Box* cached = &collector.cached_box
    cdef Box region
    if collector.cached_for != mover or not mover.caches or (
        (centers.left < cached.left) | (centers.right > cached.right)
        | (centers.top < cached.top) | (centers.bottom > cached.bottom)
    ):
        region = enclosing(centers, mover.area) if mover.caches else centers
        collector.gather(mover, &region)
    return last_found(collector)


cdef inline void forget_obstacles(Collector collector) noexcept:
    collector.cached_for = NULL


cdef inline void plan_move(
    Collector collector, Mover* mover, FixedVec offset
) noexcept:
    """If a move is short, let one search serve it all."""
    cdef FixedVec tile = tile_for(collector.scene, mover)
    cdef int64_t lift = magnitude(offset.x) + 2  # by a slope of 45 degrees, and a margin
    mover.caches = (lift <= 2 * tile.x) & (magnitude(offset.y) <= 2 * tile.y) & (not mover.dropping)
    mover.area = grown(swept(mover.at, offset.x, offset.y), 1, lift)
