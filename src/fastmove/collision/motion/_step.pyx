"""One step of a body, and the flags that result.

A body takes the tile sweep if it can, and else the general sweep; an embedded one is squeezed out.

A read or a far edit can refresh the flags at any moment, so a refresh changes only what follows
from the scene and the rest of the body's state. What a body remembers, its `core` and whether it is
`dropping`, follows the flags only when they are *committed*: by its own step, a resize or a
teleport.
"""

from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from fastmove._base._points cimport Point
from fastmove.collision.motion._among_agents cimport sweep_among_agents
from fastmove.collision.motion._body_store cimport (
    ALWAYS_BY_TILES, BY_TILES_IN_AIR, DEFAULT_STEP, FAILED_AND_INSIDE, FAILED_BEFORE_MOVE,
    FAILED_SINCE_MOVE, FIXED_FLOOR, NEVER_BY_TILES, NO_FAILURE, BodyOptions, BodyState, Stop,
    center_of, is_active, load_mover, put, set_center
)
from fastmove.collision.motion._contacts cimport record_moving, record_supports
from fastmove.collision.motion._disc_sweep cimport meets_agents
from fastmove.collision.motion._squeeze cimport clip_to_bodies, push_clear
from fastmove.collision.motion._sweep cimport OWN_STEP, Sweep, start_sweep, sweep
from fastmove.collision.motion._tile_sweep cimport (
    is_short_move, prefetch_tiles, tile_sweep, touches_other_tile
)
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._collector cimport Collector, Mover, obstacles, set_mover_at, tile_for
from fastmove.collision.scene._fixed_point cimport (
    FIXED_ONE, half_of, magnitude, round_to_int, swept, to_fixed, to_units, within_limits
)
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport (
    LADDER, NO_ENTRY, NO_SOURCE, SOLID, Shape, ShapeSlice, can_catch_again, contains, free_distance,
    top_at
)
from fastmove.collision.scene._tiles cimport OTHER_TILE

ANCHORS = ("center", "feet", "topleft")

cdef enum:
    SQUEEZE_TILES_PER_SECOND = 4
    PREFETCH_ROWS = 8  # how many bodies ahead to fetch tiles for
    # A pit is crossed if the body's slack in it takes less than a frame at this rate.
    PIT_FRAMES_PER_SECOND = 60
    MAX_PIT_TILES = 8  # of slack, at any speed


cdef struct Floor:
    int64_t source  # or FIXED_FLOOR, or NO_SOURCE
    int32_t row     # in its batch
    bint is_body


cdef int move(BodyStore store, Py_ssize_t row, double dt) except -1:
    """`dt` is above zero, and the body's velocity is finite."""
    return move_rows(store, row, row + 1, dt, 0)


cdef int move_rows(
    BodyStore store, Py_ssize_t first, Py_ssize_t end, double dt, double pull
) except -1:
    """`pull` is added to each vy first."""
    cdef Scene scene = store.scene
    cdef Py_ssize_t row
    cdef BodyState* state
    cdef Point* velocity
    store.contacts_pending = True
    for row in range(first, end):
        if scene.is_large and row + PREFETCH_ROWS < end:
            prefetch_tiles(scene.tile_grids, center_of(store, row + PREFETCH_ROWS))
        if not is_active(store, row):
            continue
        state, velocity = &store.states[row], &store.velocities[row]
        velocity.y += pull
        if state.version != scene.version:
            refresh_flags(store, row)
        state.touch_count = 0
        if state.tile_sweep > state.on_floor and tile_step(scene, store, row, dt):
            keep_if(&velocity.y, state.stops.y.direction == 0)
        elif state.embedded:
            squeeze(store, row, dt)
        elif not stay_stacked(store, row):
            slide(store, row, dt)
        keep_if(&velocity.x, state.stops.x.direction == 0)
        state.on_wall = (
            state.stops.x.direction | state.stops.x.deflected | state.stops.y.deflected != 0
        )
        state.on_ceiling = state.stops.y.direction < 0
        state.contacts_pending = True
        state.previous, state.last_end = state.last_end, store.positions[row]
    return 0


cdef inline bint tile_step(Scene scene, BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef BodyState* state = &store.states[row]
    cdef const Point* velocity = &store.velocities[row]
    cdef double dx = velocity.x * dt * FIXED_ONE, dy = velocity.y * dt * FIXED_ONE
    cdef FixedVec at = center_of(store, row), offset
    if not is_short_move(scene, &store.positions[row], dx, dy):
        return False
    offset = FixedVec(round_to_int(dx), with_floor_press(state, velocity.y, round_to_int(dy)))
    if not tile_sweep(scene, store.collector, &at, offset, state, &state.stops):
        return False
    if scene.has_moving:
        put(store, row, at)
        store.options[row].touched.serial, store.options[row].stacked = NO_SOURCE, False
    else:
        set_center(store, row, at)
    state.on_floor, state.carrier = state.stops.y.direction > 0, NO_SOURCE
    return True


cdef inline bint stay_stacked(BodyStore store, Py_ssize_t row) except -1:
    """The whole step of most bodies in a pile, which press down on other bodies and do not move."""
    cdef BodyState* state = &store.states[row]
    cdef BodyOptions* options = &store.options[row]
    cdef Point* velocity = &store.velocities[row]
    if not (options.stacked & (velocity.x == 0) & (velocity.y > 0) and record_supports(store, row)):
        return False
    if options.displaced:  # to a place with only bodies near it
        state.stops.y.at = center_of(store, row)
        state.on_ladder = options.displaced = False
    state.stops.x.direction = state.stops.x.deflected = 0
    velocity.y = 0
    return True


cdef inline void keep_if(double* value, bint keep) noexcept:
    """Zero a value otherwise, with no branch: whether a body has landed is unpredictable."""
    cdef int64_t bits
    memcpy(&bits, value, sizeof(bits))
    bits &= -<int64_t>keep
    memcpy(value, &bits, sizeof(bits))


cdef inline int64_t with_floor_press(const BodyState* state, double vy, int64_t dy) noexcept:
    """However short the step, a body on a floor that is being pulled down presses on it."""
    return dy + ((dy == 0) & (vy > 0) & state.on_floor)


cdef int slide(BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef BodyState* state = &store.states[row]
    cdef Point* velocity = &store.velocities[row]
    cdef Mover mover
    cdef Sweep move
    if state.dropping:  # a platform or a shift may have taken it past its floor
        commit_flags(store, row)
    load_mover(&mover, store, row)
    cdef FixedVec wanted = FixedVec(
        to_fixed(velocity.x * dt), with_floor_press(state, velocity.y, to_fixed(velocity.y * dt))
    )
    cdef FixedVec offset = within_limits(mover.at, wanted)
    keep_if(&velocity.x, offset.x == wanted.x)
    keep_if(&velocity.y, offset.y == wanted.y)
    start_sweep(&move, offset, OWN_STEP, &state.stops)
    move.store, move.row = <void*>store, row
    if offset.y > 0:
        move.reach = min(
            magnitude(to_fixed(velocity.x / PIT_FRAMES_PER_SECOND)),
            MAX_PIT_TILES * tile_for(store.scene, &mover).x,
        )
    if meets_agents(store.collector, &mover):
        stop_along(velocity, sweep_among_agents(store, row, &mover, &move, dt))
    else:
        sweep(store.collector, &mover, &move)
    put(store, row, mover.at)
    keep_if(&velocity.y, state.stops.y.direction == 0)
    if offset.y < 0 or state.stops.y.direction:
        state.dropping = False
    if move.grazed and not state.stops.y.direction:
        state.stops.y = Stop(-1, False, mover.at)
    return end_move(store, row, &mover, state.stops.y.direction > 0, move.wedged)


cdef inline void stop_along(Point* velocity, Point normal) noexcept:
    """Take out of a velocity what goes against a normal, which may be zero."""
    cdef double against = min(velocity.x * normal.x + velocity.y * normal.y, 0.0)
    velocity[0] = Point(velocity.x - against * normal.x, velocity.y - against * normal.y)


cdef int squeeze(BodyStore store, Py_ssize_t row, double dt) except -1:
    """Where a solid body is in the way out, the body waits for it."""
    cdef BodyState* state = &store.states[row]
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef bint leftwards = store.velocities[row].x < 0
    cdef FixedVec push = push_clear(store.collector, &mover, state.core, leftwards)
    cdef int64_t most = max(to_fixed(state.squeeze_speed * dt), 1)
    cdef bint falling = store.velocities[row].y > 0
    push = FixedVec(min(max(push.x, -most), most), min(max(push.y, -most), most))
    push = clip_to_bodies(store.collector, &mover, push)
    set_mover_at(&mover, FixedVec(mover.at.x + push.x, mover.at.y + push.y))
    put(store, row, mover.at)
    state.stops.x = state.stops.y = Stop(0, False, mover.at)
    store.velocities[row].y = 0  # or gravity would pile up until the body is free
    return end_move(store, row, &mover, falling, False)


cdef inline int end_move(
    BodyStore store, Py_ssize_t row, Mover* mover, bint stopped, bint wedged
) except -1:
    """The body is on a floor if one `stopped` it, and it still touches one or is `wedged`."""
    cdef BodyState* state = &store.states[row]
    cdef Floor floor
    compute_flags(store, row, mover, &floor, True)
    state.on_floor = stopped and (wedged or floor.source != NO_SOURCE)
    state.carrier = floor.source if state.on_floor else NO_SOURCE
    if state.on_floor:
        state.stops.y = Stop(1, False, mover.at)
    if store.scene.has_moving:
        store.options[row].carrier_row = floor.row
        store.options[row].stacked = state.on_floor and floor.is_body and not (
            state.floating or state.dropping or mover.overlaps_body
        )
        mover.dropping = state.dropping
        record_moving(store, row, mover)
    if state.push_failure != NO_FAILURE:
        age_push_failure(store, row)
    return 0


cdef int age_push_failure(BodyStore store, Py_ssize_t row) except -1:
    """It lasts through one move, so that a game sees it, and then until the body is free."""
    cdef BodyState* state = &store.states[row]
    if state.embedded and state.push_failure != FAILED_BEFORE_MOVE:
        state.push_failure = FAILED_AND_INSIDE
        return 0
    if state.push_failure == FAILED_SINCE_MOVE:
        state.push_failure = FAILED_BEFORE_MOVE
    else:
        state.push_failure = NO_FAILURE
    return commit_flags(store, row)


cdef int refresh_flags(BodyStore store, Py_ssize_t row) except -1:
    """Bring a body's flags up to date with any edits to the scene, and with where it is."""
    if store.states[row].version != store.scene.version or store.options[row].displaced:
        compute_flags_at_rest(store, row, False)
    return 0


cdef int refresh_crushed(BodyStore store, Py_ssize_t row) except -1:
    """The same, and look for a way out again: a platform can close one from afar."""
    if store.states[row].embedded:
        return compute_flags_at_rest(store, row, False)
    return refresh_flags(store, row)


cdef int commit_flags(BodyStore store, Py_ssize_t row) except -1:
    return compute_flags_at_rest(store, row, True)


cdef int compute_flags_at_rest(BodyStore store, Py_ssize_t row, bint commits) except -1:
    cdef Mover mover
    cdef Floor floor
    load_mover(&mover, store, row)
    mover.body_mask = 0
    return compute_flags(store, row, &mover, &floor, commits)


cdef int compute_flags(
    BodyStore store, Py_ssize_t row, Mover* mover, Floor* carrier, bint commits
) except -1:
    """Set the flags that depend on where a body is, and find its floor.

    A fixed floor comes first, then the earliest platform, then the earliest body.
    """
    cdef BodyState* state = &store.states[row]
    cdef const Shape* floor = NULL
    cdef const Shape* shape
    cdef int64_t depth
    mover.dropping = False
    cdef ShapeSlice found = obstacles(store.collector, mover, swept(mover.at, 0, 1))
    state.embedded = state.on_ladder = False
    for shape in found.shapes[:found.count]:
        if contains(shape, mover.at):
            state.embedded |= shape.kind == SOLID
            state.on_ladder |= shape.kind == LADDER
            # A lift may still be sinking faster than a body that has only just passed its top.
            depth = mover.half.y if shape.moving else 1
            if can_catch_again(shape) and mover.at.y > top_at(shape, mover.at.x) + depth:
                state.dropping &= not commits
        elif free_distance(shape, mover.at, 1) == 0:
            floor = shape if floor == NULL or carries_first(shape, floor) else floor
    if floor != NULL and floor.moving:
        carrier[0] = Floor(floor.source, floor.cell, floor.entry != NO_ENTRY)
    else:
        carrier[0] = Floor(NO_SOURCE if floor == NULL else FIXED_FLOOR, 0, False)
    if commits and not state.embedded:
        state.core = state.half
    state.tile_sweep = choose_tile_sweep(store, state, mover, store.options[row].solid)
    state.version = store.scene.version
    store.options[row].displaced = store.options[row].stacked = False
    if state.embedded:
        state.crushed = state.push_failure != NO_FAILURE or has_no_way_out(
            store.collector, mover, state.core
        )
    else:
        state.crushed = state.push_failure in (FAILED_SINCE_MOVE, FAILED_BEFORE_MOVE)
    return 0


cdef inline bint carries_first(const Shape* shape, const Shape* other) noexcept:
    cdef int rank = shape.moving + (shape.entry != NO_ENTRY)
    cdef int other_rank = other.moving + (other.entry != NO_ENTRY)
    if rank != other_rank:
        return rank < other_rank
    return precedes(BodyName(shape.source, shape.cell), BodyName(other.source, other.cell))


cdef inline int choose_tile_sweep(
    BodyStore store, const BodyState* state, const Mover* mover, bint is_solid
) noexcept:
    if (
        state.embedded or state.dropping or state.on_ladder or is_solid
        # Only the general sweep brings these up to date.
        or state.push_failure != NO_FAILURE
        or state.core.x != state.half.x or state.core.y != state.half.y
        or store.collector.kinds & OTHER_TILE and touches_other_tile(store.scene, mover)
    ):
        return NEVER_BY_TILES
    if mover.step and (mover.step > store.scene.tile.y or not store.scene.has_level_rows):
        return BY_TILES_IN_AIR
    return ALWAYS_BY_TILES


cdef bint has_no_way_out(Collector collector, const Mover* mover, FixedVec core) except -1:
    cdef FixedVec push = push_clear(collector, mover, core, False)
    return push.x == 0 and push.y == 0


cdef int place(BodyStore store, Py_ssize_t row, FixedVec center) except -1:
    """Put a body somewhere new, with no memory of how it got there."""
    cdef BodyState* state = &store.states[row]
    put(store, row, center)
    store.options[row].teleports += 1
    state.previous = state.last_end = store.positions[row]
    state.core, state.carrier, state.touch_count = state.half, NO_SOURCE, 0
    state.on_floor = state.on_wall = state.on_ceiling = False
    state.dropping = state.contacts_pending = False
    store.options[row].touched.serial, state.push_failure = NO_SOURCE, NO_FAILURE
    return commit_flags(store, row)


cdef FixedVec center_for(str anchor, double x, double y, FixedVec half) except *:
    cdef FixedVec center = FixedVec(to_fixed(x), to_fixed(y))
    if anchor == "topleft":
        center = FixedVec(center.x + half.x, center.y + half.y)
    elif anchor == "feet":
        center.y -= half.y
    return within_limits(FixedVec(0, 0), center)


def move_all(BodyStore store not None, double dt, double gravity):
    """Check every row, then move the active ones."""
    cdef Py_ssize_t row
    cdef double pull = gravity * dt
    cdef Point* velocities = store.velocities
    for row in range(store.count):
        if not (isfinite(velocities[row].x) and isfinite(velocities[row].y + pull)):
            if is_active(store, row):
                raise ValueError(
                    f"velocities must be finite, and row {row} is "
                    f"({velocities[row].x}, {velocities[row].y + pull}); no body has moved"
                )
    if dt:
        move_rows(store, 0, store.count, dt, pull)


def refresh_rows(BodyStore store not None, Py_ssize_t first, Py_ssize_t count):
    """Bring the flags of some rows up to date with any edits to the scene."""
    cdef Py_ssize_t row
    for row in range(first, first + count):
        if not store.states[row].removed:
            refresh_crushed(store, row)


def init_rows(
    BodyStore store not None, Py_ssize_t first, const double[:, :] positions,
    const double[:, :] sizes, str anchor, options
):
    """Give new bodies, in the rows from `first`, their checked places, sizes and options."""
    cdef uint32_t mask = options.collision_mask
    cdef bint floating = options.floating
    cdef double squeeze_speed = options.squeeze_speed or 0
    cdef BodyOptions shared = BodyOptions(
        DEFAULT_STEP if options.step_height is None else to_fixed(options.step_height),
        options.max_slope, BodyName(NO_SOURCE, 0), Point(0, 0), 0, NO_ENTRY,
        options.collision_layer, 0, options.solid, options.pushable, False, False,
    )
    cdef Py_ssize_t number, row
    cdef BodyState* state
    cdef Mover mover
    for number in range(len(positions)):
        row = first + number
        state, store.options[row] = &store.states[row], shared
        state.half = FixedVec(half_of(sizes[number, 0]), half_of(sizes[number, 1]))
        state.mask, state.floating = mask, floating
        load_mover(&mover, store, row)
        state.squeeze_speed = squeeze_speed or SQUEEZE_TILES_PER_SECOND * to_units(
            tile_for(store.scene, &mover).x
        )
        mover.at = center_for(anchor, positions[number, 0], positions[number, 1], state.half)
        place(store, row, mover.at)


def place_all(
    BodyStore store not None, const int64_t[:] rows, const double[:, :] positions, str anchor
):
    """Teleport some rows to checked positions."""
    cdef Py_ssize_t number
    cdef FixedVec half, center
    for number in range(len(rows)):
        half = store.states[rows[number]].half
        center = center_for(anchor, positions[number, 0], positions[number, 1], half)
        place(store, rows[number], center)
