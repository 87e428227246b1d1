from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.steering._proximity cimport Disc, Intent


cdef int meet_bodies(
    AgentStore store, list subgroups, Intent* intent, Disc* disc, double reach, double dt,
    Vector* solids,
) except -1
