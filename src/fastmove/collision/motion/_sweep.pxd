from libc.stdint cimport int64_t

from fastmove.collision.scene._fixed_point cimport FixedVec
from fastmove.collision.scene._scene cimport Found, Mover, Scene


cdef struct Stop:  # how the move along one axis ended
    int direction  # 1 or -1 if it was blocked going that way, else 0
    bint glanced   # whether a slope slowed it, if the box is floating
    FixedVec at        # the centre at that moment


cdef struct Stops:
    Stop x
    Stop y


cdef int sweep(Scene scene, Mover* mover, FixedVec offset, bint follows, Stops* stops) except -1
cdef int64_t free_fall(Found found, FixedVec at, int64_t dy) noexcept


cdef FixedVec way_out(Scene scene, const Mover* mover, FixedVec core, bint leftwards) except *
cdef FixedVec way_round(Scene scene, const Mover* mover, FixedVec offset, int64_t reach) except *
