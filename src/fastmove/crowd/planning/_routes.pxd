from libc.stdint cimport int32_t, int64_t

from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.planning._groups cimport Subgroup
from fastmove.paths.map._cells cimport Cells


cdef enum:
    FEW_CHANGES = 256  # more changed cells than this count as all of their bounding box
    EVERY_KIND = -1


cdef int64_t plan_route(AgentStore store, Subgroup subgroup, Py_ssize_t id) except -1
cdef int request_touched(AgentStore store, int32_t kind, Cells changed) except -1
