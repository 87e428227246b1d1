"""One step of a body: the sweep or the squeeze, and the flags that result."""

from libc.math cimport isfinite
from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove.collision._lattice cimport (
    farthest, half_of, swept, to_lattice, to_units
)
from fastmove.collision._quick cimport quick_sweep
from fastmove.collision._scene cimport NOTHING, Found, tile_for
from fastmove.collision._squeeze cimport way_out
from fastmove.collision._store cimport State, is_awake, mover_of, put
from fastmove.collision._surface cimport (
    LADDER, ONE_WAY, SOLID, Shape, contains, room_before, top_at
)
from fastmove.collision._sweep cimport Stop, sweep
from fastmove.collision._tiles cimport OTHER_TILE

ANCHORS = ("center", "feet", "topleft")

cdef enum:
    SQUEEZE_TILES_PER_SECOND = 4


cdef int move(Store store, Py_ssize_t row, double dt) except -1:
    """`dt` is above zero, and the body's velocity is finite."""
    return step(store, row, dt)


cdef inline int step(Store store, Py_ssize_t row, double dt) except -1:
    cdef State* state = &store.states[row]
    cdef Point* velocity = &store.velocities[row]
    cdef Mover mover = mover_of(store, row)
    cdef Spot wanted = Spot(to_lattice(velocity.x * dt), to_lattice(velocity.y * dt))
    if state.on_floor and velocity.y > 0:
        wanted.y = max(wanted.y, 1)  # however short the step, it still presses on the floor
    cdef Spot offset = within_limits(mover.at, wanted)
    if state.version != store.scene.version:
        look_around(store, row)

    if state.plain and quick_sweep(store.scene, &mover, offset, &state.stops):
        put(store, row, mover.at)
        state.on_floor, state.carrier, state.crushed = state.stops.y.direction > 0, NOTHING, False
    elif state.embedded:
        squeeze(store, row, dt)
    else:
        slide(store, row, offset)

    if state.stops.x.direction or offset.x != wanted.x:
        velocity.x = 0
    if state.stops.y.direction or offset.y != wanted.y:
        velocity.y = 0
    state.on_wall, state.on_ceiling = state.stops.x.direction != 0, state.stops.y.direction < 0
    state.crushed |= state.pinched
    state.pinched, state.unrecorded = False, True
    state.previous, state.rested = state.rested, store.positions[row]
    return 0


cdef int slide(Store store, Py_ssize_t row, Spot offset) except -1:
    cdef State* state = &store.states[row]
    cdef Mover mover = mover_of(store, row)
    sweep(store.scene, &mover, offset, offset.y >= 0 and not mover.floating, &state.stops)
    put(store, row, mover.at)
    if offset.y < 0 or state.stops.y.direction:
        state.dropping = False
    return land(store, row, state.stops.y.direction > 0)


cdef int squeeze(Store store, Py_ssize_t row, double dt) except -1:
    cdef State* state = &store.states[row]
    cdef Mover mover = mover_of(store, row)
    cdef Spot push = way_out(store.scene, &mover, state.core, store.velocities[row].x < 0)
    cdef int64_t most = max(to_lattice(state.squeeze_speed * dt), 1)
    cdef bint pressing = store.velocities[row].y > 0
    mover.at.x += min(max(push.x, -most), most)
    mover.at.y += min(max(push.y, -most), most)
    put(store, row, mover.at)
    state.stops.x.direction = state.stops.y.direction = 0
    store.velocities[row].y = 0  # or gravity would pile up until the body is free
    return land(store, row, pressing)


cdef int land(Store store, Py_ssize_t row, bint stopped) except -1:
    """After a move: the body is on a floor if one `stopped` it and it still touches one."""
    cdef State* state = &store.states[row]
    cdef Mover mover = mover_of(store, row)
    cdef int64_t floor = survey(store, row)
    state.on_floor = stopped and floor != NOTHING
    state.carrier = floor if state.on_floor else NOTHING
    if state.on_floor:
        state.stops.y = Stop(1, mover.at)
    return 0


cdef int look_around(Store store, Py_ssize_t row) except -1:
    """Bring a body's flags up to date with any edits to the scene."""
    cdef State* state = &store.states[row]
    if state.version != store.scene.version:
        survey(store, row)
        state.crushed |= state.pinched
    return 0


cdef int64_t survey(Store store, Py_ssize_t row) except? -9:
    """Set the flags that depend on where a body is. Returns the source of its floor, or NOTHING.

    A fixed floor comes before any platform, and an earlier platform before a later one.
    """
    cdef State* state = &store.states[row]
    cdef Mover mover = mover_of(store, row)
    cdef int64_t floor = NOTHING, source
    cdef const Shape* shape
    cdef Spot push
    mover.dropping = False
    cdef Found found = store.scene.obstacles(&mover, swept(mover.at, 0, 1))
    state.embedded = state.on_ladder = state.crushed = False
    for shape in found.shapes[:found.count]:
        if contains(shape, mover.at):
            state.embedded |= shape.kind == SOLID
            state.on_ladder |= shape.kind >= LADDER
            if shape.kind == ONE_WAY and shape.run and mover.at.y > top_at(shape, mover.at.x) + 1:
                state.dropping = False  # it is through
        elif room_before(shape, mover.at, 1) == 0:
            source = shape.source if shape.moving else -1
            floor = source if floor == NOTHING else min(floor, source)
    state.plain = not (state.embedded or state.dropping or state.on_ladder or found.kinds & OTHER_TILE)
    state.version = store.scene.version
    if state.embedded:
        push = way_out(store.scene, &mover, state.core, False)
        state.crushed = push.x == 0 and push.y == 0
    else:
        state.core = state.half
    return floor


cdef int place(Store store, Py_ssize_t row, Spot center) except -1:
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
    cdef Found found = scene.obstacles(mover, swept(mover.at, 0, 0))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and contains(shape, mover.at):
            return True
    return False


cdef inline Spot within_limits(Spot at, Spot offset) noexcept:
    return Spot(
        min(max(at.x + offset.x, -farthest()), farthest()) - at.x,
        min(max(at.y + offset.y, -farthest()), farthest()) - at.y,
    )


cdef Spot center_for(str anchor, double x, double y, Spot half) except *:
    cdef Spot center = Spot(to_lattice(x), to_lattice(y))
    if anchor == "topleft":
        center = Spot(center.x + half.x, center.y + half.y)
    elif anchor == "feet":
        center.y -= half.y
    return within_limits(Spot(0, 0), center)


def move_all(Store store not None, double dt, double gravity):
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
    if dt == 0:
        return
    store.scene.stirred = True
    for row in range(store.count):
        if is_awake(store, row):
            velocities[row].y += pull
            step(store, row, dt)


def look_around_all(Store store not None):
    cdef Py_ssize_t row
    for row in range(store.count):
        if not store.states[row].removed:
            look_around(store, row)


def set_up(Store store not None, const double[:, :] sizes, mask, bint floating, squeeze_speed):
    """Give new bodies their checked sizes and options."""
    cdef Py_ssize_t row
    cdef State* state
    cdef Mover mover
    for row in range(store.count):
        state = &store.states[row]
        state.half = Spot(half_of(sizes[row, 0]), half_of(sizes[row, 1]))
        state.mask, state.floating = mask, floating
        mover = mover_of(store, row)
        state.squeeze_speed = squeeze_speed or SQUEEZE_TILES_PER_SECOND * to_units(
            tile_for(store.scene, &mover).x
        )


def place_all(
    Store store not None, const int64_t[:] rows, const double[:, :] positions, str anchor
):
    """Teleport some rows to checked positions."""
    cdef Py_ssize_t number
    cdef Spot half
    for number in range(len(rows)):
        half = store.states[rows[number]].half
        place(store, rows[number], center_for(anchor, positions[number, 0], positions[number, 1], half))
