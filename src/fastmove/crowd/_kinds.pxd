from libc.stdint cimport int32_t

from fastmove.crowd._walls cimport Walls
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size


cdef class Kind:
    cdef readonly int32_t number    # in the crowd's list of grids
    cdef readonly NavMap nav_map
    cdef Walls walls
    cdef readonly bint takes_links  # whether its agents do, if they fit one cell

    cdef AgentMap agent_map(self, Size footprint)
    cdef double link_length(self, Cell entry, Cell exit) noexcept
