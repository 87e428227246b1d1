"""One step of a body: the sweep or the squeeze, and the flags that result."""

from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastmove._base._points cimport Point
from fastmove.collision.motion._body_store cimport State, center_of, is_awake, load, put
from fastmove.collision.motion._sweep cimport Stop, Stops, sweep, way_out
from fastmove.collision.motion._tile_sweep cimport prefetch_tiles, quick_sweep
from fastmove.collision.scene._fixed_point cimport (
    PER_UNIT, Box, grown, half_of, meets, nearest, rect_of, swept, to_lattice, to_units,
    within_limits
)
from fastmove.collision.scene._scene cimport NOTHING, Found, focus_on, obstacles, tile_for
from fastmove.collision.scene._shape cimport (
    LADDER, SOLID, Shape, can_recede, contains, room_before, top_at
)
from fastmove.collision.scene._tiles cimport OTHER_TILE

ANCHORS = ("center", "feet", "topleft")

cdef enum:
    SQUEEZE_TILES_PER_SECOND = 4
    PREFETCH_ROWS = 8


cdef int move(BodyStore store, Py_ssize_t row, double dt) except -1:
    """`dt` is above zero, and the body's velocity is finite."""
    return move_rows(store, row, row + 1, dt, 0)


cdef int move_rows(BodyStore store, Py_ssize_t first, Py_ssize_t end, double dt, double pull) except -1:
    """`pull` is added to each vy first."""
    cdef Scene scene = store.scene
    cdef Py_ssize_t row
    cdef State* state
    cdef Point* velocity
    scene.stirred = True
    for row in range(first, end):
        if scene.is_large and row + PREFETCH_ROWS < end:
            prefetch_tiles(scene.sheets, center_of(store, row + PREFETCH_ROWS))
        if not is_awake(store, row):
            continue
        state, velocity = &store.states[row], &store.velocities[row]
        velocity.y += pull
        if state.version != scene.version:
            look_around(store, row)
        if not (state.plain and quick_step(scene, store, row, dt)):
            if state.embedded:
                squeeze(store, row, dt)
            else:
                slide(store, row, dt)
        keep_if(&velocity.x, state.stops.x.direction == 0)
        keep_if(&velocity.y, state.stops.y.direction == 0)
        state.on_wall = state.stops.x.direction | state.stops.x.glanced | state.stops.y.glanced != 0
        state.on_ceiling = state.stops.y.direction < 0
        state.crushed |= state.pinched
        state.pinched, state.unrecorded = False, True
        state.previous, state.rested = state.rested, store.positions[row]
    return 0


cdef inline bint quick_step(Scene scene, BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef State* state = &store.states[row]
    cdef const Point* center = &store.positions[row]
    cdef const Point* velocity = &store.velocities[row]
    cdef double dx = velocity.x * dt * PER_UNIT, dy = velocity.y * dt * PER_UNIT
    cdef FixedVec at = center_of(store, row), offset
    if not (
        (fabs(dx) < scene.short_move.x) & (fabs(dy) < scene.short_move.y)
        & (fabs(center.x) < scene.safe_reach) & (fabs(center.y) < scene.safe_reach)
    ):
        return False
    offset = FixedVec(nearest(dx), pressing(state, velocity.y, nearest(dy)))
    if not quick_sweep(scene, &at, state.half, state.mask, offset, &state.stops):
        return False
    put(store, row, at)
    state.on_floor, state.carrier, state.crushed = state.stops.y.direction > 0, NOTHING, False
    return True


cdef inline void keep_if(double* value, bint keep) noexcept:
    """Zero a value otherwise, with no branch: whether a body has landed is a toss-up."""
    cdef int64_t bits
    memcpy(&bits, value, sizeof(bits))
    bits &= -<int64_t>keep
    memcpy(value, &bits, sizeof(bits))


cdef inline int64_t pressing(const State* state, double vy, int64_t dy) noexcept:
    """However short the step, a body on a floor that is being pulled down presses on it."""
    return dy + ((dy == 0) & (vy > 0) & state.on_floor)


cdef int slide(BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef State* state = &store.states[row]
    cdef Point* velocity = &store.velocities[row]
    cdef Mover mover
    load(&mover, store, row)
    cdef FixedVec wanted = FixedVec(
        to_lattice(velocity.x * dt), pressing(state, velocity.y, to_lattice(velocity.y * dt))
    )
    cdef FixedVec offset = within_limits(mover.at, wanted)
    keep_if(&velocity.x, offset.x == wanted.x)
    keep_if(&velocity.y, offset.y == wanted.y)
    focus_on(store.scene, &mover, offset)
    sweep(store.scene, &mover, offset, offset.y >= 0 and not mover.floating, &state.stops)
    put(store, row, mover.at)
    if offset.y < 0 or state.stops.y.direction:
        state.dropping = False
    land(store, row, state.stops.y.direction > 0)
    store.scene.focused = False
    return 0


cdef int squeeze(BodyStore store, Py_ssize_t row, double dt) except -1:
    cdef State* state = &store.states[row]
    cdef Mover mover
    load(&mover, store, row)
    cdef FixedVec push = way_out(store.scene, &mover, state.core, store.velocities[row].x < 0)
    cdef int64_t most = max(to_lattice(state.squeeze_speed * dt), 1)
    cdef bint falling = store.velocities[row].y > 0
    mover.at.x += min(max(push.x, -most), most)
    mover.at.y += min(max(push.y, -most), most)
    put(store, row, mover.at)
    state.stops.x = state.stops.y = Stop(0, False, mover.at)
    store.velocities[row].y = 0  # or gravity would pile up until the body is free
    return land(store, row, falling)


cdef int land(BodyStore store, Py_ssize_t row, bint stopped) except -1:
    """After a move: the body is on a floor if one `stopped` it and it still touches one."""
    cdef State* state = &store.states[row]
    cdef Mover mover
    load(&mover, store, row)
    cdef int64_t floor = survey(store, row)
    state.on_floor = stopped and floor != NOTHING
    state.carrier = floor if state.on_floor else NOTHING
    if state.on_floor:
        state.stops.y = Stop(1, False, mover.at)
    return 0


cdef int look_around(BodyStore store, Py_ssize_t row) except -1:
    """Bring a body's flags up to date with any edits to the scene."""
    cdef State* state = &store.states[row]
    if state.version != store.scene.version:
        survey(store, row)
        state.crushed |= state.pinched
    return 0


cdef int64_t survey(BodyStore store, Py_ssize_t row) except? -9:
    """Set the flags that depend on where a body is. Returns the source of its floor, or NOTHING.

    A fixed floor comes before any platform, and an earlier platform before a later one.
    """
    cdef State* state = &store.states[row]
    cdef Mover mover
    load(&mover, store, row)
    cdef int64_t floor = NOTHING, source, depth
    cdef const Shape* shape
    cdef FixedVec push
    mover.dropping = False
    cdef Found found = obstacles(store.scene, &mover, swept(mover.at, 0, 1))
    state.embedded = state.on_ladder = state.crushed = False
    for shape in found.shapes[:found.count]:
        if contains(shape, mover.at):
            state.embedded |= shape.kind == SOLID
            state.on_ladder |= shape.kind >= LADDER
            # A lift may still be sinking faster than a body that has only just passed its top.
            depth = mover.half.y if shape.moving else 1
            if can_recede(shape) and mover.at.y > top_at(shape, mover.at.x) + depth:
                state.dropping = False
        elif room_before(shape, mover.at, 1) == 0:
            source = shape.source if shape.moving else -1
            floor = source if floor == NOTHING else min(floor, source)
    state.plain = not (
        state.embedded or state.dropping or state.on_ladder or store.scene.kinds & OTHER_TILE
    )
    state.version = store.scene.version
    if state.embedded:
        push = way_out(store.scene, &mover, state.core, False)
        state.crushed = push.x == 0 and push.y == 0
    else:
        state.core = state.half
    return floor


cdef int place(BodyStore store, Py_ssize_t row, FixedVec center) except -1:
    """Put a body somewhere new, with no memory of how it got there."""
    cdef State* state = &store.states[row]
    put(store, row, center)
    state.previous = state.rested = store.positions[row]
    state.core, state.carrier, state.touch_count = state.half, NOTHING, 0
    state.on_floor = state.on_wall = state.on_ceiling = False
    state.pinched = state.dropping = state.unrecorded = False
    survey(store, row)
    return 0


cdef bint is_embedded(Scene scene, const Mover* mover) except -1:
    cdef Found found = obstacles(scene, mover, swept(mover.at, 0, 0))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and contains(shape, mover.at):
            return True
    return False


cdef FixedVec center_for(str anchor, double x, double y, FixedVec half) except *:
    cdef FixedVec center = FixedVec(to_lattice(x), to_lattice(y))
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
            if is_awake(store, row):
                raise ValueError(
                    f"velocities must be finite, and row {row} is "
                    f"({velocities[row].x}, {velocities[row].y + pull}); no body has moved"
                )
    if dt:
        move_rows(store, 0, store.count, dt, pull)


def look_around_all(BodyStore store not None):
    cdef Py_ssize_t row
    for row in range(store.count):
        if not store.states[row].removed:
            look_around(store, row)


def set_up(BodyStore store not None, const double[:, :] sizes, mask, bint floating, squeeze_speed):
    """Give new bodies their checked sizes and options."""
    cdef Py_ssize_t row
    cdef State* state
    cdef Mover mover
    for row in range(store.count):
        state = &store.states[row]
        state.half = FixedVec(half_of(sizes[row, 0]), half_of(sizes[row, 1]))
        store.widest = max(store.widest, state.half.x)
        state.mask, state.floating = mask, floating
        load(&mover, store, row)
        state.squeeze_speed = squeeze_speed or SQUEEZE_TILES_PER_SECOND * to_units(
            tile_for(store.scene, &mover).x
        )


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


# Moving platforms. One never stops: it carries its riders, and pushes or crushes the rest.


def move_platform(Scene scene not None, stores, int64_t serial, double dx, double dy):
    """Move along x, then y, and return the new rect."""
    cdef Shape* platform = scene.platforms.find(serial)
    shove(stores, platform, FixedVec(to_lattice(dx), 0))
    shove(stores, platform, FixedVec(0, to_lattice(dy)))
    return rect_of(platform.box)


cdef int shove(stores, Shape* platform, FixedVec offset) except -1:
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
    reach = Box(
        min(old.left, platform.box.left),
        min(old.top, platform.box.top) - 1,
        max(old.right, platform.box.right),
        max(old.bottom, platform.box.bottom),
    )
    for store in stores:
        middle = to_units(reach.left + reach.right) / 2
        span = to_units(reach.right - reach.left) / 2 + to_units(store.widest + 1)
        for row in range(store.count):
            if fabs(store.positions[row].x - middle) > span:  # most bodies end here
                continue
            load(&mover, store, row)
            if not mover.mask & platform.layers or store.states[row].removed:
                continue
            if store.states[row].carrier == platform.source or meets(
                reach, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)
            ):
                if is_awake(store, row):
                    affect(store, row, platform, grown(old, mover.half.x, mover.half.y), offset)
                store.states[row].version = 0
                look_around(store, row)
    return 0


cdef int affect(BodyStore store, Py_ssize_t row, const Shape* platform, Box old, FixedVec offset) except -1:
    """Carry or push one body. `old` is where the platform was, grown by the body's size."""
    cdef State* state = &store.states[row]
    cdef Mover mover
    load(&mover, store, row)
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
    sweep(store.scene, &mover, FixedVec(push.x + carry.x, push.y + carry.y), False, &stops)
    put(store, row, mover.at)
    if solid and meets(platform.box, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)):
        # Either the push failed, or the platform is going on through a body that it has crushed.
        state.pinched |= push.x != 0 or push.y != 0 or state.crushed
    return 0


cdef inline int64_t overrun(int64_t place, int64_t low, int64_t high, int64_t offset) noexcept:
    """How far the leading face of a span that moves by `offset` passes a place in front of it."""
    if offset > 0:
        return max(high + offset - place, 0) if place >= high else 0
    return min(low + offset - place, 0) if place <= low else 0
