from libc.stdint cimport int64_t

from fastmove.paths.search._state cimport FAILED, Progress, Search

cdef Progress astar(Search* search, int64_t until) except FAILED nogil
cdef Progress visit_within_budget(Search* search, int64_t until) except FAILED nogil
