from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.planning._groups cimport Subgroup
from fastmove.crowd.steering._proximity cimport ProximityGrid


cdef int choose_headings(
    ProximityGrid proximity, AgentStore store, list subgroups, double pass_after, double dt
) except -1
cdef bint sees_slot(AgentStore store, Subgroup subgroup, Point start, Point slot) noexcept
