from libc.stdint cimport int64_t

from fastmove.collision._lattice cimport Spot
from fastmove.collision._scene cimport Mover, Scene


cdef Spot way_out(Scene scene, const Mover* mover, Spot core, bint leftwards) except *
cdef Spot way_round(Scene scene, const Mover* mover, Spot offset, int64_t reach) except *
