cimport cython
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.characters.navigation._trial_hero cimport Abilities, TrialHero
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._rtree cimport RTree


cdef enum:
    NO_SPOT = -1
    SPOT_ERROR = -2  # an exception is set


cdef enum:  # the two ways along a floor or a ladder
    BACK   # left, or up
    FORTH


cdef struct Spot:  # a place where a hero can rest
    Point at
    double walks[2]   # the y at which a probe reaches the next column or rung each way, or infinity
    int32_t next[2]   # the neighbours on its floor, or NO_SPOT
    int32_t room[2]   # how many spots its floor has each way, counted no further than a run-up
    int32_t column
    int32_t floor     # the number of its floor's first spot. A ladder counts as a floor
    bint on_rung
    bint by_ladder    # whether it stands at a ladder or on top of one


@cython.final
cdef class Edits:
    cdef RTree tree
    cdef Vector found  # of Shape: from the latest `collect`

    cdef bint collect(self, const Extent* region) except -1
    cdef bint any_found_meets(self, const Extent* region) noexcept


@cython.final
cdef class Survey:
    cdef TrialHero probe
    cdef const Abilities* abilities
    cdef Extent bounds         # a hero that leaves these is lost
    cdef Vector spot_vector    # of Spot, by column and then y
    cdef Spot* spots
    cdef readonly int32_t count
    cdef int32_t first_column
    cdef Vector starts         # of int32_t: where each column's spots begin, and the last one's end

    cdef int survey_column(self, int32_t column, Vector* heights) except -1
    cdef int add_spot(self, int32_t column, double y, bint on_rung) except -1
    cdef void join_floors(self) noexcept
    cdef int32_t walked_to(self, const Spot* spot, int way) noexcept
    cdef int32_t first_in(self, int32_t column) noexcept
    cdef int32_t first_below(self, int32_t column, double y) noexcept
    cdef int32_t find(self, int32_t column, double y, bint on_rung, double tolerance) noexcept
    cdef int32_t locate(self, Point at, bint on_rung) except SPOT_ERROR
    cdef int32_t locate_by_walking(self, Point at, int32_t column) except SPOT_ERROR
    cdef int32_t snap(self, Point* at) except SPOT_ERROR
