from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastmove._base.vector cimport Vector
from fastmove.collision._lattice cimport Box, Spot
from fastmove.collision._shelf cimport Shelf
from fastmove.collision._surface cimport Shape
from fastmove.collision._tiles cimport Sheet


cdef enum:
    NOTHING = -3  # a source that no shape has


cdef struct Mover:  # a box on the move, and what it can meet
    Spot at           # its centre
    Spot half         # half of its size
    uint32_t mask
    bint floating
    bint dropping     # whether it is falling through one-way slopes
    int64_t ignored   # a source: the platform that is pushing it, or NOTHING


cdef struct Found:  # valid until the scene's next search
    Shape* shapes
    Py_ssize_t count
    int kinds  # of all the tiles among them, ORed


cdef class Scene:
    cdef list layers          # of Tiles
    cdef object sheet_array
    cdef Sheet* sheets        # of the layers that have shapes
    cdef Py_ssize_t sheet_count
    cdef Spot tile            # the smallest tile's size; zero with no layers
    cdef Box interior         # inside the bounded edges
    cdef bint has_loose       # whether it has ever had an edge, a static or a platform
    cdef Shelf statics
    cdef Shelf platforms
    cdef public uint64_t version  # counts changes of shape, after which bodies look around again
    cdef bint stirred         # whether any body has moved since its contacts were last recorded
    cdef Vector found

    cdef Found search(self, Box region, uint32_t mask) except *
    cdef Found obstacles(self, const Mover* mover, Box centers) except *
    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept
    cdef bint meets_loose(self, Box region, uint32_t mask) except -1
    cdef int collect_loose(self, Box region, uint32_t mask) except -1


cdef inline Spot tile_for(Scene scene, const Mover* mover) noexcept:
    """The length that pieces of a move, and squeezes, are measured in."""
    return scene.tile if scene.tile.x else Spot(2 * mover.half.x, 2 * mover.half.y)
