from libc.stdint cimport int64_t

from fastmove.paths.map._cells cimport Cell, Cells
from fastmove.paths.search._query cimport Query
from fastmove.paths.search._searcher cimport Searcher


cdef struct Line:  # a row or a column of a matrix of costs, or the end of one
    Cell source        # the row's start, or the column's goal
    Cells targets      # the other end of each pair
    bint outward       # whether it is a row
    double* costs      # NaN where they are not yet known
    Py_ssize_t stride  # from one target's cost to the next's


cdef inline double* cost_in(const Line* line, Py_ssize_t target) noexcept nogil:
    return line.costs + target * line.stride


cdef int64_t flood_line(Searcher searcher, const Query* query, const Line* line) except -1 nogil
