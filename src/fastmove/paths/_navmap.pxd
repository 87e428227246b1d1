from libc.stdint cimport int64_t, uint8_t

from fastmove._base._lock cimport Lock
from fastmove.paths.history._edit_log cimport EditLog
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.map._costs cimport Costs
from fastmove.paths.map._moves cimport Rule
from fastmove.paths.map._passages cimport Passages
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search._landmarks cimport Landmarks
from fastmove.paths.search._searcher cimport Searcher
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef enum:
    EDITS_KEPT = 4096


cdef class NavMap:
    cdef readonly Lock lock            # held to read or write anything below
    cdef Size size
    cdef readonly AgentMap base_map    # the map itself
    cdef readonly Costs costs
    cdef readonly Passages passages
    cdef public int64_t version        # counts the edits that changed something
    cdef readonly Landmarks landmarks  # or None
    cdef dict agent_maps               # by (width, height, rule), the least recently used first
    cdef Searcher main_searcher        # made by the first search
    cdef list spare_searchers          # of the extra workers of earlier batches
    cdef int64_t edit_count            # of cells that have changed
    cdef Cell* edits                   # the latest, the nth at n % EDITS_KEPT; or NULL
    cdef object edit_array
    cdef EditLog edit_log              # for snapshots

    cdef AgentMap agent_map(self, int width, int height, Rule rule)
    cdef AgentMap square_agent_map(self, int side)
    cdef Searcher searcher(self, AgentMap agent_map, LandmarkTable landmarks)
    cdef Searcher spare_searcher(self, AgentMap agent_map, LandmarkTable landmarks)
    cdef LandmarkTable landmark_table(self)
    cdef BlockSearch temporary_block_search(self)
    cdef int64_t watch_edits(self) except -1
    cdef int edit_walls(self, Cells cells, const uint8_t* walkable) except -1
    cdef int on_passage_edit(self, Cell first, Cell second) except -1
    cdef int drop_agent_maps_for(self, Py_ssize_t edits) except -1
    cdef int on_edit(self, Cell cell, bint opened_or_closed) except -1
