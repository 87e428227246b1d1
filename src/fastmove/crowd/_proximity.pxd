from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector
from fastmove.crowd._agents cimport AgentStore


cdef struct Disc:  # the part of an agent that every pass over pairs reads
    Point at
    double radius
    double rank  # the lower one of a pair has the right of way


cdef struct Intent:  # and the rest of what a step needs
    Point heading   # a unit vector, or zero for an agent that stands
    Point velocity  # over the last step
    Point wish      # the velocity that it tries for in this one
    Point checked   # the last place that was tested against the walls
    double speed
    double wary     # as in Agent
    int32_t id
    int32_t group   # of its guide, or -1
    uint8_t veers
    uint8_t moved   # since `checked`


cdef struct Pair:  # of places in the huddle; the size of a IntVector's item
    int32_t first
    int32_t second


cdef class ProximityGrid:
    cdef Py_ssize_t count
    cdef Disc* discs  # the living agents, sorted so that neighbours are close in memory
    cdef Intent* minds
    cdef IntVector pairs
    cdef object storage, start_array
    cdef int32_t* buckets  # by id
    cdef int32_t* starts   # bucket n holds the places from starts[n] to starts[n + 1]
    cdef int64_t mask      # buckets - 1
    cdef int64_t pitch     # buckets from one row of squares to the next
    cdef double usual      # a radius that most agents do not exceed
    cdef double inverse    # 1 / the side of a square

    cdef int gather(self, AgentStore herd) except -1
    cdef int find_pairs(self) except -1
    cdef int pair_large(self, int32_t place) except -1
    cdef int pair_with(self, int32_t place, int64_t bucket, int64_t count, int32_t after) except -1
    cdef int64_t bucket_at(self, double x, double y) noexcept
