cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.fleet._pibt cimport Pibt


cdef struct Reached:  # a cell that a search has come to
    int32_t cell
    int32_t parent
    int32_t steps
    int64_t cost
    double rise  # how much farther it is from the goal than the start


cdef enum Obstruction:
    NOT_OBSTRUCTED
    BY_CLOSED_CELLS
    BY_COMPANIONS


@cython.final
cdef class Detours:
    cdef Pibt pibt
    cdef readonly list routes  # by agent: the int32 cells still ahead, as bytes; or None
    cdef readonly dict arrays
    cdef int32_t* waits        # by agent: turns since it last moved
    cdef int32_t* obstacles    # the closed cell that its route goes round; or NO_CELL
    # The scratch of a search.
    cdef Vector reached   # of Reached
    cdef object place_array
    cdef int32_t* places  # by cell: its place in `reached`, if that points back
    cdef Vector heap      # of int64_t: keys

    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1
    cdef int32_t next_cell(self, int32_t number) except -2
    cdef Obstruction obstruction(self, int32_t number) except *
    cdef inline bint is_beside_obstacle(self, int32_t number) noexcept
    cdef inline bint is_closed(self, int32_t cell) noexcept
    cdef bint is_lowest(self, int32_t number, int32_t cell) except -1
    cdef inline bint has_waiting_companion(self, int32_t number, int32_t cell) noexcept
    cdef bytes find_route(self, int32_t number, Obstruction obstruction)
    cdef int reach(self, Reached step) except -1
    cdef bytes route_to(self, int32_t place)
