from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, grown, magnitude, swept
from fastmove.collision.scene._rtree cimport RTree, shape_count, shapes_of
from fastmove.collision.scene._shape cimport Shape
from fastmove.collision.scene._tiles cimport TileGrid


cdef enum:
    NOTHING = -3  # a source that no shape has


cdef struct Mover:  # a box on the move, and what it can meet
    FixedVec at           # its centre
    FixedVec half         # half of its size
    uint32_t mask
    bint floating
    bint dropping     # whether it is falling through a one-way slope or platform
    int64_t ignored   # a source: the platform that is pushing it, or NOTHING


cdef struct Found:  # valid until the scene's next search
    Shape* shapes
    Py_ssize_t count


cdef class Scene:
    cdef list layers          # of Tiles
    cdef object sheet_array
    cdef TileGrid* sheets        # of the layers that have shapes
    cdef Py_ssize_t sheet_count
    cdef FixedVec tile            # the smallest tile's size; zero with no layers
    cdef Point short_move     # the quick sweep takes moves below this, in steps of the lattice
    cdef double safe_reach    # and centres within this many world units of zero
    cdef bint is_large        # whether the first layer outgrows a processor's cache
    cdef Box interior         # inside the bounded edges
    cdef bint has_loose       # whether it has ever had an edge, a static or a platform
    cdef RTree statics
    cdef RTree platforms
    cdef public uint64_t version  # counts changes of shape, after which bodies look around again
    cdef bint stirred         # whether any body has moved since its contacts were last recorded
    cdef IntVector found
    cdef int kinds            # of the tiles in `found`, ORed
    cdef bint focused         # whether `found` still holds the obstacles within `focus`
    cdef Box focus

    cdef int search(self, const Box* region, uint32_t mask) except -1
    cdef int gather(self, const Mover* mover, const Box* centers) except -1
    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept
    cdef bint meets_loose(self, Box region, uint32_t mask) except -1
    cdef int collect_loose(self, Box region, uint32_t mask) except -1


cdef inline FixedVec tile_for(Scene scene, const Mover* mover) noexcept:
    """The length that pieces of a move, and squeezes, are measured in."""
    return scene.tile if scene.tile.x else FixedVec(2 * mover.half.x, 2 * mover.half.y)


cdef inline Found last_found(Scene scene) noexcept:
    return Found(shapes_of(&scene.found), shape_count(&scene.found))


cdef inline Found shapes_near(Scene scene, Box region, uint32_t mask) except *:
    """The shapes that meet a region, and perhaps some near it."""
    scene.search(&region, mask)
    return last_found(scene)


cdef inline Found obstacles(Scene scene, const Mover* mover, Box centers) except *:
    """At least the shapes that a mover centred in `centers` could overlap, grown by its size."""
    cdef Box region
    if not scene.focused or (
        (centers.left < scene.focus.left) | (centers.right > scene.focus.right)
        | (centers.top < scene.focus.top) | (centers.bottom > scene.focus.bottom)
    ):
        region = centers
        scene.gather(mover, &region)
    return last_found(scene)


cdef inline int focus_on(Scene scene, const Mover* mover, FixedVec offset) except -1:
    """Look once for all that a short move will ask about, until `focused` is cleared."""
    cdef int64_t lift = magnitude(offset.x) + 2
    if not (mover.floating or mover.dropping or max(lift, magnitude(offset.y)) > scene.tile.y):
        scene.focus = grown(swept(mover.at, offset.x, offset.y), 0, lift)
        scene.gather(mover, &scene.focus)
        scene.focused = True
    return 0


cdef int64_t tile_of(Scene scene, int64_t source, int64_t cell) except? -1
