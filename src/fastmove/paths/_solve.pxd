from libc.stdint cimport int64_t

from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.search._query cimport Answer, Query
from fastmove.paths.search._searcher cimport Searcher


cdef int solve(
    Searcher searcher, const Query* query, Cell start, Cells goals, Answer* answer
) except -1 nogil
cdef bint blocks_beat_jumps(Searcher searcher, AgentMap whole_map, object table) except -1
cdef int64_t work_to_label(const Query* query) noexcept nogil
