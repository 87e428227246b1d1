cimport cython
from libc.stdint cimport int32_t

from fastmove.fleet._pibt cimport CLOSED, Pibt
from fastmove.fleet.turns._search_tree cimport SearchTree


cdef enum Obstruction:
    NOT_OBSTRUCTED
    BY_CLOSED_CELLS
    BY_COMPANIONS


@cython.final
cdef class Detours:
    cdef Pibt pibt
    cdef SearchTree tree
    cdef readonly list routes  # by agent: the int32 cells still ahead, as bytes; or None
    cdef readonly dict arrays
    cdef int32_t* waits        # by agent: turns since it last moved
    cdef int32_t* obstacles    # the closed cell that its route goes round; or NO_CELL
    cdef double* closest       # the least distance to its goal from which it has begun a detour
    cdef int32_t* attempts     # how many it has begun from there or farther, or 0 for none yet

    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1
    cdef void note_waits(self, const int32_t* order, Py_ssize_t count) noexcept
    cdef void forget_attempts(self) noexcept
    cdef inline bint heads_for_station(self, int32_t number) noexcept
    cdef inline bint has_given_up(self, int32_t number) except -1
    cdef int count_attempt(self, int32_t number, Obstruction obstruction) except -1
    cdef int32_t next_cell(self, int32_t number) except -2
    cdef Obstruction obstruction(self, int32_t number) except *
    cdef bint is_beside_obstacle(self, int32_t number) noexcept
    cdef bint is_lowest(self, int32_t number, int32_t cell) except -1
    cdef inline bint has_waiting_companion(self, int32_t number, int32_t cell) noexcept
    cdef bytes find_route(self, int32_t number, Obstruction obstruction)
    cdef bytes route_to(self, int32_t place)

    cdef inline bint is_closed(self, int32_t cell) noexcept:
        return self.pibt.sites[cell].claimant == CLOSED
