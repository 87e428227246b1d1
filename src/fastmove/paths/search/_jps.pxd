from libc.stdint cimport int64_t

from fastmove.paths.search._state cimport FAILED, Progress, Search

cdef Progress jump_point_search(Search* search, int64_t until) except FAILED nogil
