from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._proximity cimport ProximityGrid


cdef int choose_headings(
    ProximityGrid proximity, AgentStore store, list flow_fields, double dt
) except -1
cdef int react_to_neighbours(ProximityGrid proximity, AgentStore store, list flow_fields) except -1
cdef void choose_velocities(ProximityGrid proximity, double dt) noexcept
