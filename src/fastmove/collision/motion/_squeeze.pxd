from libc.stdint cimport int64_t

from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._fixed_point cimport FixedVec


cdef FixedVec push_clear(
    Collector collector, const Mover* mover, FixedVec core, bint leftwards
) except *
cdef FixedVec push_round(Collector collector, Mover* mover, FixedVec offset, int64_t reach) except *
cdef FixedVec clip_to_bodies(Collector collector, Mover* mover, FixedVec push) except *
