from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport AgentStore


# The two priorities of agents that are not following a path. A .pxd can give a double its value
# only as C text.
cdef extern from "<math.h>":
    const double IMMOVABLE "(-1.0)"   # it has no speed or is leaving a wall, and is never pushed
    const double STANDING "INFINITY"  # it has arrived, or has no goal or no path; it yields to all


cdef enum:
    NO_GROUP = -1


cdef struct Disc:  # the part of an agent that every pass over pairs reads
    Point center
    double radius
    double priority  # the distance left to walk, IMMOVABLE or STANDING; the lower goes first


cdef struct Intent:  # the rest of what one step needs of an agent
    Point heading      # a unit vector, or zero for an agent that stands
    Point velocity     # over the last step
    Point desired      # the velocity that it tries for in this one
    Point checked      # the last position that was tested against the walls
    double speed
    double keep_right  # as in Agent
    int32_t id
    int32_t group      # of its field, or NO_GROUP
    uint8_t veers      # whether it turns right in this step, to pass a neighbour
    uint8_t moved      # since `checked`


cdef struct Pair:  # two neighbours, as indices into `discs` and `intents`
    int32_t first
    int32_t second


cdef struct PairVector:
    Pair* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef class ProximityGrid:
    cdef Py_ssize_t count
    cdef Disc* discs  # the living agents, sorted so that neighbours are close in memory
    cdef Intent* intents  # in the same order
    cdef PairVector pairs
    cdef object storage, start_array
    cdef int32_t* buckets       # by id
    cdef int32_t* starts        # bucket n holds the indices from starts[n] to starts[n + 1]
    cdef int64_t mask           # the number of buckets, less 1
    cdef int64_t pitch          # buckets from one row of squares to the next
    cdef double typical_radius  # most agents are no larger
    cdef double inverse_side    # 1 / the side of a square

    cdef int sort_agents(self, AgentStore store) except -1
    cdef int find_pairs(self) except -1
    cdef int pair_large(self, int32_t index) except -1
    cdef int pair_with(self, int32_t index, int64_t bucket, int64_t count, int32_t after) except -1
    cdef int64_t bucket_at(self, double x, double y) noexcept
