cimport cython
from libc.stdint cimport int32_t, uint8_t

from fastmove.fleet._pibt cimport Pibt
from fastmove.fleet.turns._guides cimport Guides
from fastmove.fleet.turns._deadlocks cimport Deadlocks
from fastmove.fleet.turns._queues cimport Queues


@cython.final
cdef class Priorities:
    cdef Pibt pibt
    cdef Guides guides
    cdef Deadlocks deadlocks
    cdef Queues queues
    cdef readonly dict arrays  # by agent
    cdef uint8_t* arrived
    cdef int32_t* stalled      # turns since it last got closer to its goal, or gave way
    cdef double* setback       # how much farther it is now than then
    # Scratch.
    cdef list memory
    cdef uint8_t* holds_back   # whether it did in this turn, or was shut out
    cdef int32_t* dropped      # the agents that go to the back
    cdef int32_t* kept         # and the others

    cdef void forget(self, int32_t number) noexcept
    cdef int rank_newly_sent(self, int32_t* order, Py_ssize_t count, list agents) except -1
    cdef void note_moves(self, const int32_t* order, Py_ssize_t count) noexcept
    cdef inline void note_progress(self, int32_t number) noexcept
    cdef void reorder(self, int32_t* order, Py_ssize_t count) noexcept
    cdef inline bint is_resting(self, int32_t number) noexcept
    cdef inline bint gives_up(self, int32_t number) noexcept
