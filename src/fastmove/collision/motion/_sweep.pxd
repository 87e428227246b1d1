from libc.stdint cimport int64_t

from fastmove.collision.motion._body_store cimport Stop, Stops
from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._fixed_point cimport FixedVec


cdef enum Cause:  # of a move
    OWN_STEP  # move_and_slide
    SHIFTED   # by the game
    CARRIED   # by a platform
    PUSHED    # likewise
    TRIAL     # nothing really moves


cdef struct Sweep:
    FixedVec offset
    Cause cause
    int64_t reach  # see SlopeMove
    Stops* stops   # where the result goes
    # Where to record the contacts that the move leaves behind: a BodyStore or NULL, and a row.
    void* store
    Py_ssize_t row
    # Also results.
    bint wedged  # whether it came to rest between steep slopes
    bint grazed  # whether a sloping ceiling lowered it by all of its own descent
    Stop bend    # see SlopeMove; only for a body that is not floating
    # A long move is made in pieces, so that it follows its straight line.
    double pieces  # how many there are, each at most a tile long
    int taken      # how many have been made


cdef int sweep(Collector collector, Mover* mover, Sweep* move) except -1


cdef inline void start_sweep(
    Sweep* move, FixedVec offset, Cause cause, Stops* stops
) noexcept nogil:
    move.offset, move.cause, move.reach, move.stops = offset, cause, 0, stops
    move.store = NULL
