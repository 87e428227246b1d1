from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._body_grid cimport BodyGrid, move_entry
from fastmove.collision.scene._body_order cimport BodyName
from fastmove.collision.scene._collector cimport Collector, Mover, forget_obstacles, set_mover_at
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, FixedVec, to_units
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport NO_ENTRY, NO_SOURCE


cdef enum:
    FIXED_FLOOR = -1   # the carrier of a body on a floor that never moves; below every serial
    DEFAULT_STEP = -1  # a step height that follows the body's size
    OUTDATED = 0       # a version that no scene has


cdef enum:  # a body's `tile_sweep`
    NEVER_BY_TILES   # it is solid, or touches something that the tile sweep does not handle
    BY_TILES_IN_AIR  # on a floor it may meet a step
    ALWAYS_BY_TILES


cdef enum:  # a body's `push_failure`: when a platform failed to push it
    NO_FAILURE
    FAILED_SINCE_MOVE
    FAILED_BEFORE_MOVE  # before its last move, which it ended free
    FAILED_AND_INSIDE   # before that move or an earlier one, and it has ended each since embedded


cdef struct Stop:  # how the move along one axis ended
    int direction   # 1 or -1 if it was blocked going that way, else 0
    bint deflected  # whether it slid along a slope that slowed or turned it
    FixedVec at     # the centre at that moment


cdef struct Stops:
    Stop x
    Stop y


cdef struct BodyState:  # of one body; _body_store.pyx describes the same layout to numpy
    FixedVec half             # half of its size
    FixedVec core             # its half size when a step, resize or teleport last left it free
    Point previous            # where it was a step ago
    Point last_end            # where its last move ended; platforms may have carried it since
    Stops stops               # of its last move
    double squeeze_speed
    int64_t carrier           # the source of its last move's floor, FIXED_FLOOR or NO_SOURCE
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
    uint8_t floating
    uint8_t dropping          # as in Mover
    uint8_t contacts_pending  # whether its fixed contacts are still to be found from `stops`
    uint8_t removed           # also set in a row that no body has used yet
    uint8_t push_failure
    uint8_t tile_sweep        # when it may take that; above `on_floor` if it may now


cdef struct BodyOptions:  # the rest of a body, which the tile sweep never reads; likewise in numpy
    int64_t step_height  # or DEFAULT_STEP
    double max_slope
    BodyName touched
    Point shifted        # by the game while it was carried, until a controller clears this
    int32_t carrier_row  # within its batch, if its carrier is a body
    int32_t entry        # in the scene's solid bodies or its others; or NO_ENTRY
    uint32_t layer
    uint32_t teleports  # as in MoverRow
    uint8_t solid
    uint8_t pushable
    uint8_t displaced    # whether another body has moved it since its flags were computed
    uint8_t stacked      # whether only bodies held it up when its last move computed them


cdef struct Touch:  # one contact
    int64_t source
    int64_t cell   # an index, or NO_CELL
    int64_t tile   # its id at the time
    Point normal
    double gap     # squared, from the body's centre to the shape's box
    double offset  # squared, to that box's centre


cdef class BodyStore:
    cdef Scene scene
    cdef Collector collector         # shared by all the stores of a table
    cdef Py_ssize_t index            # in its table
    cdef readonly bint is_batch      # whether it is one `Bodies`, or else rows from `add_body`
    cdef readonly Py_ssize_t count
    cdef readonly object position_array, velocity_array, active_array
    cdef readonly object state_array, option_array
    cdef object serial_array
    cdef Point* positions            # centres, in world units that are whole fixed-point steps
    cdef Point* velocities
    cdef uint8_t* active
    cdef BodyState* states
    cdef BodyOptions* options
    cdef int64_t* serials            # of each row's body or batch; a reused row has a new one
    cdef bint contacts_pending       # whether that flag may be set in any row
    cdef Vector touches              # of Touch
    cdef Vector spare                # of Touch: scratch, kept so that stepping allocates nothing
    cdef Py_ssize_t compacted_count  # the length of `touches` when it was last compacted


cdef inline FixedVec center_of(BodyStore store, Py_ssize_t row) noexcept:
    return FixedVec(
        <int64_t>(store.positions[row].x * FIXED_ONE), <int64_t>(store.positions[row].y * FIXED_ONE)
    )


cdef inline int64_t step_height_of(BodyStore store, Py_ssize_t row) noexcept:
    cdef int64_t height = 2 * store.states[row].half.y
    if store.options[row].step_height != DEFAULT_STEP:
        return store.options[row].step_height
    return min(height, store.scene.tile.y or height) >> 2


cdef inline void load_mover(Mover* mover, BodyStore store, Py_ssize_t row) noexcept:
    """Fill in place: copying a struct just written field by field stalls the processor."""
    cdef const BodyState* state = &store.states[row]
    cdef const BodyOptions* options = &store.options[row]
    mover.half, mover.mask, mover.body_mask = state.half, state.mask, state.mask
    set_mover_at(mover, center_of(store, row))
    mover.layer, mover.entry = options.layer, options.entry if options.solid else NO_ENTRY
    mover.step = 0 if state.floating else step_height_of(store, row)
    mover.max_slope = INFINITY if state.floating else options.max_slope
    mover.floating, mover.dropping, mover.on_floor = state.floating, state.dropping, state.on_floor
    mover.overlaps_body = mover.caches = False
    mover.touched.serial, mover.touched.row = NO_SOURCE, 0
    forget_obstacles(store.collector)  # an earlier mover may have had the same address


cdef inline void set_center(BodyStore store, Py_ssize_t row, FixedVec center) noexcept:
    """This leaves the broad phase to the caller."""
    store.positions[row] = Point(to_units(center.x), to_units(center.y))


cdef inline void put(BodyStore store, Py_ssize_t row, FixedVec center) noexcept:
    cdef const BodyOptions* options = &store.options[row]
    set_center(store, row, center)
    if options.entry != NO_ENTRY:
        if options.solid:
            move_entry(store.scene.solid_bodies, options.entry, center)
        else:
            move_entry(store.scene.other_bodies, options.entry, center)


cdef inline BodyGrid grid_of(BodyStore store, Py_ssize_t row):
    return store.scene.solid_bodies if store.options[row].solid else store.scene.other_bodies


cdef inline bint is_active(BodyStore store, Py_ssize_t row) noexcept:
    return store.active[row] and not store.states[row].removed
