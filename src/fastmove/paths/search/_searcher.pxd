from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._cells cimport Size
from fastmove.paths.search._blocking cimport Blocking
from fastmove.paths.search._query cimport Query
from fastmove.paths.search._state cimport FAILED, Kernel, Progress, Search
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef class Searcher:
    cdef Size size
    cdef Search search
    cdef object node_array
    cdef BlockSearch narrow_blocks  # each is made by the first search that needs it
    cdef BlockSearch wide_blocks
    cdef object climber             # likewise: see hierarchy/_climb.pxd
    cdef Blocking blocking
    cdef bint cancelled             # set by another thread to end a long search
    cdef Vector closest             # of Cell: the stand-ins for goals that are out of reach
    cdef Vector corners             # the last path

    cdef BlockSearch block_search(self, bint wide)
    cdef void begin(self, const Query* query, bint backward) noexcept nogil
    cdef void next_stamp(self) noexcept nogil
    cdef Progress run_kernel(self, Kernel kernel, int64_t until) except FAILED nogil
