from fastmove.paths.map._cells cimport CellList
from fastmove.paths.search._searcher cimport Options

cdef int read_agent_size(object agent_size) except -1
cdef Options read_options(CellList blocked, nearest, max_expanded, method, ties) except *
