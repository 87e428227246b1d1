from fastmove._base.vector cimport Vector
from fastmove.paths.search._state cimport Search

cdef int trace_fewest_turns(Vector* corners, Search* search) except -1 nogil
cdef int trace_near_line(Vector* corners, const Search* search) except -1 nogil
