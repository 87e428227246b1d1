from libc.stdint cimport int32_t, int64_t, int8_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore


# The two priorities of agents that are not following a path. A .pxd can give a double its value
# only as C text.
cdef extern from "<math.h>":
    const double IMMOVABLE "(-1.0)"   # it is held, has no speed or is in a wall: never pushed
    const double STANDING "INFINITY"  # it has arrived, or has no goal or no path; it yields to all
    # As shares of the distance at which two agents touch. The margin lets a crowd come to rest.
    const double OVERLAP_DISTANCE "0.98"    # a closer pair is pushed apart,
    const double SEPARATED_DISTANCE "0.99"  # to this distance
    const double TOUCHING "1.05"            # a pair this close touches
    const double WALL_EXIT_SPEED "10.0"     # radii a second: the least, out of a wall or a body
    const double SQUEEZE_AFTER "0.4"        # seconds wedged


cdef struct Disc:  # the part of an agent that every pass over pairs reads
    Point center
    double radius
    double priority  # the distance left to walk, IMMOVABLE or STANDING; the lower goes first


cdef struct Intent:  # the rest of what one step needs of an agent
    Point heading       # a unit vector, or zero for an agent that stands
    Point velocity      # over the last step
    Point desired       # the velocity that it tries for in this one
    double speed
    double keep_right   # as in Agent
    void* group         # its Group, or NULL; only ever compared
    int32_t id
    int32_t team
    int8_t veer         # which way it turns in this step to pass a neighbour: right is 1, left -1
    uint8_t has_slot
    uint8_t is_jammed   # whether it is stuck for lack of progress
    uint8_t squeezes    # whether it has been wedged for long enough to overlap its neighbours
    uint8_t passes      # whether it has been held up for long enough to pass through strangers
    uint8_t is_opposed  # whether it has a neighbour that it could pass through
    uint8_t has_leader  # if it is jammed: whether someone ahead walks the same way


cdef struct Pair:  # two neighbours, as indices into `discs` and `intents`
    int32_t first
    int32_t second
    double touch  # the distance that they keep in this step


cdef inline Pair* pairs_of(const Vector* vector) noexcept nogil:
    return <Pair*>vector.items


cdef class ProximityGrid:
    cdef Py_ssize_t count
    cdef Disc* discs            # those on the map, sorted so that neighbours are close in memory
    cdef Intent* intents        # in the same order
    cdef Vector pairs           # of Pair
    cdef object storage, start_array
    cdef int32_t* buckets       # by id
    cdef int32_t* starts        # bucket n holds the indices from starts[n] to starts[n + 1]
    cdef int64_t mask           # the number of buckets, less 1
    cdef int64_t pitch          # buckets from one row of squares to the next
    cdef double typical_radius  # most agents are no larger
    cdef double inverse_side    # 1 / the side of a square

    cdef int sort_agents(self, AgentStore store) except -1
    cdef int find_pairs(self) except -1
    cdef int list_near(self, Point point, double reach, Vector* ids) except -1
    cdef int pair_large(self, int32_t index) except -1
    cdef int pair_with(self, int32_t index, int64_t bucket, int64_t count, int32_t after) except -1
    cdef int64_t bucket_at(self, double x, double y) noexcept
