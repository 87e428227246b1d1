cimport cython
from libc.stdint cimport int32_t

from fastmove.fleet._pibt cimport Pibt
from fastmove.fleet.turns._guides cimport Guides


@cython.final
cdef class Deadlocks:
    cdef Guides guides
    cdef Pibt pibt
    cdef readonly dict arrays  # by agent
    cdef int32_t* drops        # how often it has stalled or arrived since it was last sent
    cdef int32_t* drops_tried  # its drops when it last tried for a script
    # None, or an int32 array that is never written to. Its first row has the ids. Each other row
    # has their cells in a turn to come, with the next turn last.
    cdef public object script

    cdef void count_drop(self, int32_t number) noexcept
    cdef int forget(self, int32_t number) except -1
    cdef int update(
        self, const int32_t* order, Py_ssize_t count, const int32_t[::1] closed
    ) except -1
    cdef bint has_own_goal(self, int32_t number, const int32_t* order, Py_ssize_t count) except -1
    cdef bint can_arrive(self, int32_t number) except -1
    cdef object find_script(self, int32_t number, const int32_t[::1] closed)
    cdef list nearest_agents(self, int32_t number, Py_ssize_t count)
    cdef bint force_moves(self) except -1
