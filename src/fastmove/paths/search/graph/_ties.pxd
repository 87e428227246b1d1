from fastmove.paths.map._cells cimport CellVector
from fastmove.paths.search._state cimport Search

cdef int trace_fewest_turns(CellVector* corners, Search* search) except -1 nogil
cdef int trace_near_line(CellVector* corners, const Search* search) except -1 nogil
