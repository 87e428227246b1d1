from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector
from fastmove.collision.motion._sweep cimport Stops
from fastmove.collision.scene._fixed_point cimport PER_UNIT, FixedVec, to_units
from fastmove.collision.scene._scene cimport NOTHING, Mover, Scene


cdef struct State:  # of one body; _store.pyx describes the same layout to numpy
    FixedVec half
    FixedVec core             # its half size before it grew into a solid
    Point previous        # where it was a step ago
    Point rested          # where its last move ended; platforms may have carried it since
    Stops stops           # of its last move
    double squeeze_speed
    int64_t carrier       # the platform that was the floor of its last move, or NOTHING
    uint64_t version      # of the scene when it last looked around; 0 if it must again
    uint32_t mask
    int32_t first_touch   # its part of the store's `touches`
    int32_t touch_count
    uint8_t on_floor
    uint8_t on_wall
    uint8_t on_ceiling
    uint8_t on_ladder
    uint8_t embedded
    uint8_t crushed
    uint8_t pinched       # by a platform, since its last move
    uint8_t floating
    uint8_t dropping
    uint8_t plain         # fit for the quick sweep
    uint8_t unrecorded    # whether its contacts are still to be worked out from `stops`
    uint8_t removed


cdef class BodyStore:
    cdef Scene scene
    cdef readonly int64_t serial
    cdef readonly Py_ssize_t count
    cdef readonly object position_array, velocity_array, active_array, state_array
    cdef Point* positions  # centres, in world units and on the lattice
    cdef Point* velocities
    cdef uint8_t* active
    cdef State* states
    cdef public bint lone  # of `add_body`: it leaves the world with its body
    cdef public int64_t widest  # no half width is greater
    cdef IntVector touches    # of _contacts.Touch
    cdef Py_ssize_t kept   # its length when it was last compacted
    cdef IntVector spare


cdef inline FixedVec center_of(BodyStore store, Py_ssize_t row) noexcept:
    return FixedVec(
        <int64_t>(store.positions[row].x * PER_UNIT), <int64_t>(store.positions[row].y * PER_UNIT)
    )


cdef inline void load(Mover* mover, BodyStore store, Py_ssize_t row) noexcept:
    """Fill in place: copying a struct just written field by field stalls the processor."""
    cdef const State* state = &store.states[row]
    mover.at, mover.half, mover.mask = center_of(store, row), state.half, state.mask
    mover.floating, mover.dropping, mover.ignored = state.floating, state.dropping, NOTHING


cdef inline void put(BodyStore store, Py_ssize_t row, FixedVec center) noexcept:
    store.positions[row] = Point(to_units(center.x), to_units(center.y))


cdef inline bint is_awake(BodyStore store, Py_ssize_t row) noexcept:
    return store.active[row] and not store.states[row].removed


cdef struct Touch:
    int64_t source
    int64_t cell   # an index, or NO_CELL
    int64_t tile   # its id at the time
    Point normal
    double gap     # squared, from the body's centre to the shape's box
    double offset  # squared, to that box's centre


cdef int record_row(BodyStore store, Py_ssize_t row) except -1
cdef list touches_of(BodyStore store, Py_ssize_t row)
