"""One step of a body or of a moving platform, and the flags of bodies that result.

A body takes the tile sweep if it can, and else the general sweep; an embedded one is squeezed out.
A platform never stops: it carries its riders, and pushes or crushes the other bodies in its way.
"""

from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastmove._base._points cimport Point
from fastmove.collision.motion._body_store cimport (
    OUTDATED, BodyState, center_of, is_active, load_mover, set_center
)
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.motion._sweep cimport Stop, Stops, push_clear, sweep
from fastmove.collision.motion._tile_sweep cimport prefetch_tiles, tile_sweep
from fastmove.collision.scene._collector cimport Mover, cache_obstacles, obstacles, tile_for
from fastmove.collision.scene._fixed_point cimport (
    FIXED_ONE, Box, enclosing, grown, half_of, meets, rect_of, round_to_int, swept, to_fixed,
    to_units, within_limits
)
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport (
    LADDER, NO_SOURCE, SOLID, SOURCE_ERROR, Shape, ShapeSlice, can_catch_again, contains,
    free_distance, top_at
)
from fastmove.collision.scene._tiles cimport OTHER_TILE

ANCHORS = ("center", "feet", "topleft")

cdef enum:
    SQUEEZE_TILES_PER_SECOND = 4
    PREFETCH_ROWS = 8  # how many bodies ahead to fetch tiles for
    FIXED_FLOOR = -1   # the carrier of a body on any floor but a platform; below every serial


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
        if not (state.tiles_only and tile_step(scene, store, row, dt)):
            if state.embedded:
                squeeze(store, row, dt)
            else:
                slide(store, row, dt)
        keep_if(&velocity.x, state.stops.x.direction == 0)
        keep_if(&velocity.y, state.stops.y.direction == 0)
        state.on_wall = (
            state.stops.x.direction | state.stops.x.deflected | state.stops.y.deflected != 0
        )
        state.on_ceiling = state.stops.y.direction < 0
        state.crushed |= state.push_failed
        state.push_failed, state.contacts_pending = False, True
        state.previous, state.last_end = state.last_end, store.positions[row]
    return 0


cdef inline bint tile_step(Scene scene, BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef BodyState* state = &store.states[row]
    cdef const Point* center = &store.positions[row]
    cdef const Point* velocity = &store.velocities[row]
    cdef double dx = velocity.x * dt * FIXED_ONE, dy = velocity.y * dt * FIXED_ONE
    cdef FixedVec at = center_of(store, row), offset
    if not (
        (fabs(dx) < scene.max_tile_move.x) & (fabs(dy) < scene.max_tile_move.y)
        & (fabs(center.x) < scene.max_tile_center) & (fabs(center.y) < scene.max_tile_center)
    ):
        return False
    offset = FixedVec(round_to_int(dx), with_floor_press(state, velocity.y, round_to_int(dy)))
    if not tile_sweep(scene, store.collector, &at, state.half, state.mask, offset, &state.stops):
        return False
    set_center(store, row, at)
    state.on_floor, state.carrier, state.crushed = state.stops.y.direction > 0, NO_SOURCE, False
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
    load_mover(&mover, store, row)
    cdef FixedVec wanted = FixedVec(
        to_fixed(velocity.x * dt), with_floor_press(state, velocity.y, to_fixed(velocity.y * dt))
    )
    cdef FixedVec offset = within_limits(mover.at, wanted)
    keep_if(&velocity.x, offset.x == wanted.x)
    keep_if(&velocity.y, offset.y == wanted.y)
    cdef bint follows_floor = offset.y >= 0 and not mover.floating
    cache_obstacles(store.collector, &mover, offset)
    sweep(store.collector, &mover, offset, follows_floor, &state.stops)
    set_center(store, row, mover.at)
    if offset.y < 0 or state.stops.y.direction:
        state.dropping = False
    update_floor(store, row, state.stops.y.direction > 0)
    store.collector.cached = False
    return 0


cdef int squeeze(BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef BodyState* state = &store.states[row]
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef bint leftwards = store.velocities[row].x < 0
    cdef FixedVec push = push_clear(store.collector, &mover, state.core, leftwards)
    cdef int64_t most = max(to_fixed(state.squeeze_speed * dt), 1)
    cdef bint falling = store.velocities[row].y > 0
    mover.at.x += min(max(push.x, -most), most)
    mover.at.y += min(max(push.y, -most), most)
    set_center(store, row, mover.at)
    state.stops.x = state.stops.y = Stop(0, False, mover.at)
    store.velocities[row].y = 0  # or gravity would pile up until the body is free
    return update_floor(store, row, falling)


cdef int update_floor(BodyStore store, Py_ssize_t row, bint stopped) except -1:
    """After a move: the body is on a floor if one `stopped` it and it still touches one."""
    cdef BodyState* state = &store.states[row]
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef int64_t floor = compute_flags(store, row)
    state.on_floor = stopped and floor != NO_SOURCE
    state.carrier = floor if state.on_floor else NO_SOURCE
    if state.on_floor:
        state.stops.y = Stop(1, False, mover.at)
    return 0


cdef int refresh_flags(BodyStore store, Py_ssize_t row) except -1:
    """Bring a body's flags up to date with any edits to the scene."""
    cdef BodyState* state = &store.states[row]
    if state.version != store.scene.version:
        compute_flags(store, row)
        state.crushed |= state.push_failed
    return 0


cdef int64_t compute_flags(BodyStore store, Py_ssize_t row) except SOURCE_ERROR:
    """Set the flags that depend on where a body is. Returns the source of its floor, or NO_SOURCE.

    A fixed floor comes before any platform, and an earlier platform before a later one.
    """
    cdef BodyState* state = &store.states[row]
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef int64_t floor = NO_SOURCE, source, depth
    cdef const Shape* shape
    cdef FixedVec push
    mover.dropping = False
    cdef ShapeSlice found = obstacles(store.collector, &mover, swept(mover.at, 0, 1))
    state.embedded = state.on_ladder = state.crushed = False
    for shape in found.shapes[:found.count]:
        if contains(shape, mover.at):
            state.embedded |= shape.kind == SOLID
            state.on_ladder |= shape.kind >= LADDER
            # A lift may still be sinking faster than a body that has only just passed its top.
            depth = mover.half.y if shape.moving else 1
            if can_catch_again(shape) and mover.at.y > top_at(shape, mover.at.x) + depth:
                state.dropping = False
        elif free_distance(shape, mover.at, 1) == 0:
            source = shape.source if shape.moving else FIXED_FLOOR
            floor = source if floor == NO_SOURCE else min(floor, source)
    state.tiles_only = not (
        state.embedded or state.dropping or state.on_ladder or store.collector.kinds & OTHER_TILE
    )
    state.version = store.scene.version
    if state.embedded:
        push = push_clear(store.collector, &mover, state.core, False)
        state.crushed = push.x == 0 and push.y == 0
    else:
        state.core = state.half
    return floor


cdef int place(BodyStore store, Py_ssize_t row, FixedVec center) except -1:
    """Put a body somewhere new, with no memory of how it got there."""
    cdef BodyState* state = &store.states[row]
    set_center(store, row, center)
    state.previous = state.last_end = store.positions[row]
    state.core, state.carrier, state.touch_count = state.half, NO_SOURCE, 0
    state.on_floor = state.on_wall = state.on_ceiling = False
    state.push_failed = state.dropping = state.contacts_pending = False
    compute_flags(store, row)
    return 0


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
            refresh_flags(store, row)


def init_rows(
    BodyStore store not None, Py_ssize_t first, const double[:, :] positions,
    const double[:, :] sizes, str anchor, mask, bint floating, squeeze_speed
):
    """Give new bodies, in the rows from `first`, their checked places, sizes and options."""
    cdef Py_ssize_t number, row
    cdef BodyState* state
    cdef Mover mover
    for number in range(len(positions)):
        row = first + number
        state = &store.states[row]
        state.half = FixedVec(half_of(sizes[number, 0]), half_of(sizes[number, 1]))
        store.max_half_width = max(store.max_half_width, state.half.x)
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


def move_platform(BodyTable table not None, int64_t serial, double dx, double dy):
    """Move along x, then y, and return the new rect."""
    cdef Shape* platform = table.collector.scene.platforms.find(serial)
    move_platform_on_axis(table, platform, FixedVec(to_fixed(dx), 0))
    move_platform_on_axis(table, platform, FixedVec(0, to_fixed(dy)))
    return rect_of(platform.box)


cdef int move_platform_on_axis(BodyTable table, Shape* platform, FixedVec offset) except -1:
    """Move a platform along one axis."""
    cdef Box old = platform.box, reach
    cdef BodyStore store
    cdef Py_ssize_t row
    cdef Mover mover
    cdef double middle, span
    if offset.x == 0 and offset.y == 0:
        return 0
    platform.box = Box(
        old.left + offset.x, old.top + offset.y, old.right + offset.x, old.bottom + offset.y
    )
    reach = enclosing(old, platform.box)
    reach.top -= 1  # to take in the bodies that stand on it
    for store in table.stores:
        if store is None:
            continue
        middle = to_units(reach.left + reach.right) / 2
        span = to_units(reach.right - reach.left) / 2 + to_units(store.max_half_width + 1)
        for row in range(store.count):
            if fabs(store.positions[row].x - middle) > span:  # most bodies end here
                continue
            load_mover(&mover, store, row)
            if not mover.mask & platform.layers or store.states[row].removed:
                continue
            if store.states[row].carrier == platform.source or meets(
                reach, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)
            ):
                if is_active(store, row):
                    carry_or_push(store, row, platform, old, offset)
                store.states[row].version = OUTDATED
                refresh_flags(store, row)
    return 0


cdef int carry_or_push(
    BodyStore store, Py_ssize_t row, const Shape* platform, Box old, FixedVec offset
) except -1:
    """Carry or push one body. `old` is where the platform was before it moved by `offset`."""
    cdef BodyState* state = &store.states[row]
    cdef Mover mover
    load_mover(&mover, store, row)
    old = grown(old, mover.half.x, mover.half.y)
    cdef FixedVec at = mover.at, push = FixedVec(0, 0), carry = FixedVec(0, 0)
    cdef bint solid = platform.kind == SOLID, over = old.left < at.x < old.right
    cdef Stops stops
    if offset.x:
        if solid and old.top < at.y < old.bottom:
            push.x = overrun(at.x, old.left, old.right, offset.x)
        elif over and state.carrier == platform.source:
            carry.x = offset.x
    elif over:
        if offset.y > 0 and at.y == old.top:
            carry.y = offset.y
        elif solid or offset.y < 0:
            push.y = overrun(at.y, old.top, old.bottom, offset.y)

    if push.x or push.y:
        mover.ignored = platform.source  # which already covers the body
    sweep(store.collector, &mover, FixedVec(push.x + carry.x, push.y + carry.y), False, &stops)
    set_center(store, row, mover.at)
    if solid and meets(platform.box, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)):
        # Either the push failed, or the platform is going on through a body that it has crushed.
        state.push_failed |= push.x != 0 or push.y != 0 or state.crushed
    return 0


cdef inline int64_t overrun(int64_t place, int64_t low, int64_t high, int64_t offset) noexcept:
    """How far the leading face of a span that moves by `offset` passes a place in front of it."""
    if offset > 0:
        return max(high + offset - place, 0) if place >= high else 0
    return min(low + offset - place, 0) if place <= low else 0
