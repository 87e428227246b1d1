from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.steering._proximity cimport ProximityGrid


cdef class Separator:
    cdef object checked_array
    cdef Point* checked        # by disc: the last position that was tested against the walls
    cdef Vector near_walls     # of int64_t: the discs that could reach a wall in this step

    cdef int move_discs(self, ProximityGrid proximity, AgentStore store, double dt) except -1
    cdef void resolve_walls(self, ProximityGrid proximity, AgentStore store, double dt) noexcept
