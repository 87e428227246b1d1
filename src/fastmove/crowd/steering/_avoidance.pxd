from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.steering._proximity cimport ProximityGrid


cdef int react_to_neighbours(
    ProximityGrid proximity, AgentStore store, list subgroups, bint may_pass, double dt
) except -1
cdef void choose_velocities(ProximityGrid proximity, double dt) noexcept
