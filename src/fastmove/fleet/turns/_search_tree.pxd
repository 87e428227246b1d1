cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector


cdef enum:
    START = 0  # the place of the start
    NO_PLACE = -1


cdef struct Reached:  # a cell that a search has come to
    int32_t cell
    int32_t direction  # of the move into it
    int32_t parent     # the place that the move is from
    int32_t steps
    int64_t cost
    double rise        # how much farther it is from the goal than the start


@cython.final
cdef class SearchTree:
    cdef Vector reached   # of Reached; an index into it is a *place*
    cdef Vector heap      # of int64_t: keys
    cdef list memory
    cdef int32_t* places  # by cell: its latest place, if that points back

    cdef int begin(self, int32_t cell) except -1
    cdef int reach(self, Reached step, int64_t priority) except -1
    cdef int32_t take(self) noexcept


cdef inline const Reached* reached_at(SearchTree tree, int32_t place) noexcept:
    return <Reached*>tree.reached.items + place
