from fastmove.paths._cells cimport CellList
from fastmove.paths._finder cimport Options


cdef int read_agent_size(object agent_size) except -1
cdef Options read_options(CellList blocked, nearest, max_expanded, method) except *
