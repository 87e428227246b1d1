from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._kinds cimport Kind
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Size


cdef class MapTracker:
    cdef AgentStore store
    cdef Kind kind
    cdef int64_t version          # counts the changes to the walls, the costs and the obstacles
    cdef int64_t edit_count       # the grid's, when the crowd last caught up
    cdef readonly BitGrid floor   # the open cells at that time
    cdef public object old_edits  # from before a save or snapshot, as `edits` gives them
    cdef readonly bytes obstacles  # the Cells that held agents and still bodies close
    cdef Vector covered           # of Cell: the scratch for finding those
    cdef dict maps                # by footprint: its plain map, and the same less the obstacles

    cdef bint is_edited(self) except -1
    cdef object take_edits(self, bint keeps_floor)
    cdef object take_obstacles(self, bint separation)
    cdef int set_obstacles(self, bytes obstacles) except -1
    cdef tuple maps_for(self, Size footprint)
    cdef AgentMap without_obstacles(self, AgentMap plain)
