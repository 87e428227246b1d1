from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.steering._proximity cimport ProximityGrid


cdef struct NearWall:  # a disc that could reach a wall or a body in this step
    int32_t index
    int32_t solid_count
    Py_ssize_t first_solid


cdef class Separator:
    cdef object checked_array
    cdef Point* checked        # by disc: the last position that was tested against the walls
    cdef Vector near_walls     # of NearWall, in the order of the discs
    cdef Vector solids         # of Solid

    cdef int move_discs(
        self, ProximityGrid proximity, AgentStore store, list subgroups, double dt
    ) except -1
    cdef void resolve_walls(self, ProximityGrid proximity, AgentStore store, double dt) noexcept
