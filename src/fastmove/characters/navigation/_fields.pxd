cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.open_list cimport OpenList
from fastmove._base.vector cimport Vector
from fastmove.characters.navigation._graph cimport JumpGraph
from fastmove.characters.navigation._scripts cimport Script
from fastmove.collision.scene._movers cimport Extent


cdef enum:
    NO_MOVE = -1


cdef struct Way:  # from one spot
    int64_t cost
    int32_t gate  # the spot on its floor to walk to
    int32_t move  # to make there: an edge's number, NO_MOVE, or NO_MOVE - 1 less a touch's number


@cython.final
cdef class Field:
    cdef JumpGraph graph
    cdef Point center    # the spots that cannot reach the goal lead as close to this as they can
    cdef int32_t floor   # that the goal is on, or NO_SPOT
    cdef Vector way_vector
    cdef Way* ways       # by spot. Read those that may be out of reach through `way_from`
    cdef Vector touches  # of Touch

    cdef int lead_to_floor(self, int32_t floor) except -1
    cdef int lead_to_touches(self, const Extent* target) except -1
    cdef int lead_closer(self) except -1
    cdef int offer(self, OpenList* open_list, int32_t spot, Way way) except -1
    cdef int spread(self, OpenList* open_list) except -1
    cdef const Way* way_from(self, int32_t spot) except NULL
    cdef bint reaches_from(self, int32_t spot) noexcept
    cdef Script script_of(self, int32_t move, double* end_x) except *


@cython.final
cdef class Fields:
    cdef readonly JumpGraph graph
    cdef dict latest  # by key, the least recently used first

    cdef Field field_for(self, tuple key)


@cython.final
cdef class Goal:
    cdef readonly tuple place  # a point's feet, or a rect
    cdef bint is_rect
    # The rest is what it means on one graph.
    cdef Fields fields
    cdef Field field
    cdef Point point    # where to stand; or else what to come close to
    cdef Extent target  # the centres that touch the rect

    cdef int resolve(self, Fields fields) except -1
    cdef Point target_from(self, const Way* way) noexcept
