from libc.stdint cimport int64_t

from fastmove.collision._lattice cimport Spot
from fastmove.collision._scene cimport Found, Mover, Scene


cdef struct Stop:  # how the move along one axis ended
    int direction  # 1 or -1 if it was blocked going that way, else 0
    bint glanced   # whether a slope slowed it, if the box is floating
    Spot at        # the centre at that moment


cdef struct Stops:
    Stop x
    Stop y


cdef int sweep(Scene scene, Mover* mover, Spot offset, bint follows, Stops* stops) except -1
cdef int64_t free_fall(Found found, Spot at, int64_t dy) noexcept
