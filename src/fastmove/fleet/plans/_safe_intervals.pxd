cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.fleet._distances cimport DistanceTable
from fastmove.fleet._graph cimport Graph, MoveGraph, Moves


cdef enum:
    FOREVER = 1 << 30


cdef struct Stay:  # an agent's time on a cell
    int32_t first
    int32_t last
    int32_t agent
    int32_t visit  # of the gap before it


cdef struct Timeline:  # one cell's stays, in order. Gap n is the safe interval before stay n
    Vector stays   # of Stay
    int32_t visit  # of the gap after the last


cdef struct Visit:  # the earliest that a search has got into a gap
    int32_t cell
    int32_t gap
    int32_t turn
    int32_t distance  # to the goal
    int32_t parent


@cython.final
cdef class Timetable:
    cdef MoveGraph owner
    cdef const Graph* graph
    cdef Timeline* timelines  # by cell
    cdef Py_ssize_t cell_count
    cdef int64_t work         # gaps expanded
    # The scratch of a search.
    cdef Vector visits  # of Visit
    cdef Vector heap    # of int64_t: keys
    cdef int32_t earliest_end, latest_end

    cdef int book(self, int32_t agent, const Vector* trip) except -1
    cdef void cancel(self, const Vector* trip) noexcept
    cdef int32_t agent_at(self, int32_t cell, int32_t turn) noexcept
    cdef bint find_trip(
        self, DistanceTable table, int32_t start, int32_t distance, int32_t latest, Vector* trip
    ) except -1
    cdef inline int enter_gaps(self, int32_t parent, const Moves* move, int32_t distance) except -1
    cdef inline bint meets(self, const Moves* move, int32_t turn, bint may_swap) noexcept
    cdef inline bint goes(self, int32_t start, int32_t end, int32_t turn) noexcept
    cdef inline int offer(self, Visit visit) except -1
    cdef int trace(self, int32_t visit, Vector* trip) except -1
