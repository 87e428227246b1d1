cimport cython
from libc.stdint cimport int32_t

from fastmove.fleet._pibt cimport Pibt


cdef struct Queue:  # the companions of an agent that steps onto its goal
    int32_t length
    int32_t first_rank


@cython.final
cdef class Queues:
    cdef Pibt pibt
    cdef readonly dict arrays  # by agent
    cdef int32_t* overtaken    # how many companions have arrived while it was in their queue
    cdef int32_t* overdue      # for how many more turns its queue holds back for it; or 0
    cdef list memory
    cdef Queue* queues         # scratch, by the agent that arrives

    cdef void forget(self, int32_t number) noexcept
    cdef int assign_roles(self, const int32_t* order, Py_ssize_t count) except -1
    cdef inline bint is_goal_taken(self, int32_t number) noexcept
    cdef void note_moves(self, int32_t* order, Py_ssize_t count) noexcept
    cdef bint is_waiting_in_queue(self, int32_t number) noexcept
    cdef int32_t arriving_companion(self, int32_t number) noexcept
