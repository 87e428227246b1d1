from libc.stdint cimport int64_t

from fastmove._base._lock cimport Lock
from fastmove.paths.history._edit_log cimport EditLog
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._journal cimport EditKind
from fastmove.paths.map._moves cimport Rule
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._query cimport Query


cdef struct Writes:  # of one kind of Setting
    EditKind kind
    Py_ssize_t count
    const Cell* cells
    const Cell* others
    const double* values
    int value_stride  # 0 if there is one value for all
    bint both_ways


# What searches keep here is untyped, so that not every holder of a map is compiled with them.
cdef class NavMap:
    cdef readonly Lock lock            # held to read or write anything below
    cdef Size size
    cdef readonly Terrain terrain
    cdef public int64_t version        # counts the calls that changed something
    cdef readonly object landmarks     # a Landmarks, or None
    # By each agent size that has been prepared: its Hierarchy, or None if the landmarks serve it.
    cdef readonly dict hierarchies
    cdef AgentMap whole_map            # for an agent of one cell
    cdef dict agent_maps               # the others, the least recently used first
    cdef object main_searcher          # a Searcher, made by the first search
    cdef list spare_searchers          # of the extra workers of earlier batches
    cdef EditLog edit_log              # for snapshots

    cdef bint is_uniform(self) noexcept
    cdef AgentMap square_agent_map(self, int side)
    cdef AgentMap box_agent_map(self, Size footprint)
    cdef AgentMap linked_agent_map(self)
    cdef AgentMap agent_map(self, Size footprint, Rule rule, Cell cost_offset, bint keeps_links=*)
    cdef int ask_for_paths(self, Query* query, AgentMap agent_map) except -1
    cdef object landmark_table(self)
    cdef object searcher(self)
    cdef object spare_searcher(self)
    cdef int edit(self, Writes writes, tuple owners) except -1
    cdef int follow_edits(self) except -1
    cdef int keep_hierarchy(self, int side, object hierarchy) except -1
    cdef const void* tree_for(self, AgentMap agent_map) except? NULL
    cdef int make_room(self, Writes writes, Terrain envelope) except -1
