from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths.search._state cimport FAILED, Progress, Search

cdef Progress astar(Search* search, int64_t until) except FAILED nogil
cdef Progress visit_within_budget(Search* search, int64_t until) except FAILED nogil
cdef int trace_parents(Vector* corners, const Search* search, int32_t index) except -1 nogil
