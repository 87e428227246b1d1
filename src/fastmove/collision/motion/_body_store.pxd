from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.collision.motion._sweep cimport Stops
from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, FixedVec, to_units
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport NO_SOURCE


cdef enum:
    OUTDATED = 0  # a version that no scene has


cdef struct BodyState:  # of one body; _body_store.pyx describes the same layout to numpy
    FixedVec half             # half of its size
    FixedVec core             # its half size before it grew into a solid
    Point previous            # where it was a step ago
    Point last_end            # where its last move ended; platforms may have carried it since
    Stops stops               # of its last move
    double squeeze_speed
    int64_t carrier           # the platform that was the floor of its last move, or NO_SOURCE
    uint64_t version          # of the scene when its flags were computed, or OUTDATED
    uint32_t mask
    int32_t first_touch       # its part of the store's `touches`
    int32_t touch_count
    uint8_t on_floor
    uint8_t on_wall
    uint8_t on_ceiling
    uint8_t on_ladder
    uint8_t embedded
    uint8_t crushed
    uint8_t push_failed       # whether a platform has failed to push it since its last move
    uint8_t floating
    uint8_t dropping          # as in Mover
    uint8_t tiles_only        # whether it is clear, and touches only what the tile sweep handles
    uint8_t contacts_pending  # whether its contacts are still to be worked out from `stops`
    uint8_t removed           # also set in a row that no body has used yet


cdef struct Touch:  # one contact
    int64_t source
    int64_t cell   # an index, or NO_CELL
    int64_t tile   # its id at the time
    Point normal
    double gap     # squared, from the body's centre to the shape's box
    double offset  # squared, to that box's centre


cdef struct TouchVector:
    Touch* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef class BodyStore:
    cdef Scene scene
    cdef Collector collector         # shared by all the stores of a table
    cdef Py_ssize_t index            # in its table
    cdef readonly bint is_batch      # whether it is one `Bodies`, or else rows from `add_body`
    cdef readonly Py_ssize_t count
    cdef readonly object position_array, velocity_array, active_array, state_array
    cdef object serial_array
    cdef Point* positions            # centres, in world units that are whole fixed-point steps
    cdef Point* velocities
    cdef uint8_t* active
    cdef BodyState* states
    cdef int64_t* serials            # of each row's body or batch; a reused row has a new one
    cdef public int64_t max_half_width
    cdef bint contacts_pending       # whether that flag may be set in any row
    cdef TouchVector touches
    cdef TouchVector spare           # what compacting copies into, so stepping allocates nothing
    cdef Py_ssize_t compacted_count  # the length of `touches` when it was last compacted


cdef inline FixedVec center_of(BodyStore store, Py_ssize_t row) noexcept:
    return FixedVec(
        <int64_t>(store.positions[row].x * FIXED_ONE), <int64_t>(store.positions[row].y * FIXED_ONE)
    )


cdef inline void load_mover(Mover* mover, BodyStore store, Py_ssize_t row) noexcept:
    """Fill in place: copying a struct just written field by field stalls the processor."""
    cdef const BodyState* state = &store.states[row]
    mover.at, mover.half, mover.mask = center_of(store, row), state.half, state.mask
    mover.floating, mover.dropping, mover.ignored = state.floating, state.dropping, NO_SOURCE


cdef inline void set_center(BodyStore store, Py_ssize_t row, FixedVec center) noexcept:
    store.positions[row] = Point(to_units(center.x), to_units(center.y))


cdef inline bint is_active(BodyStore store, Py_ssize_t row) noexcept:
    return store.active[row] and not store.states[row].removed


cdef int record_store(BodyStore store) except -1
cdef int record_row(BodyStore store, Py_ssize_t row) except -1
cdef list touches_of(BodyStore store, Py_ssize_t row)
