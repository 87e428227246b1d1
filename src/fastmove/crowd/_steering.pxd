from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._flow_fields cimport GroupField
from fastmove.crowd._proximity cimport ProximityGrid

cdef int aim_all(ProximityGrid huddle, AgentStore herd, list guides, double dt) except -1
cdef double squared_way(AgentStore herd, GroupField guide, Point start, Point slot) noexcept


cdef int meet(ProximityGrid huddle, AgentStore herd, list guides) except -1
cdef void give_way(ProximityGrid huddle, double dt) noexcept
