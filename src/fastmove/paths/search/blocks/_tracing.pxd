from fastmove._base.vector cimport Vector
from fastmove.paths.search._state cimport Search
from fastmove.paths.search.blocks._block_search cimport BlockSearch

cdef int trace_blocks(Vector* corners, BlockSearch blocks, Search* scratch) except -1 nogil
