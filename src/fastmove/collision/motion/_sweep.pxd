from libc.stdint cimport int64_t

from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._fixed_point cimport FixedVec
from fastmove.collision.scene._shape cimport ShapeSlice


cdef struct Stop:  # how the move along one axis ended
    int direction   # 1 or -1 if it was blocked going that way, else 0
    bint deflected  # whether a slope slowed it, if the box is floating
    FixedVec at     # the centre at that moment


cdef struct Stops:
    Stop x
    Stop y


cdef int sweep(
    Collector collector, Mover* mover, FixedVec offset, bint follows_floor, Stops* stops
) except -1
cdef int64_t free_travel(ShapeSlice found, FixedVec at, int64_t dy) noexcept
cdef FixedVec push_clear(
    Collector collector, const Mover* mover, FixedVec core, bint leftwards
) except *
cdef FixedVec push_round(
    Collector collector, const Mover* mover, FixedVec offset, int64_t reach
) except *
