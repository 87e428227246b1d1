"""What can be asked of one body, or done to it, between its steps.

Each function takes the store and row of a body that has not been removed, and checked arguments.
"""

from fastmove.collision.motion._among_agents cimport sweep_among_agents
from fastmove.collision.motion._body_store cimport (
    OUTDATED, BodyOptions, BodyState, center_of, grid_of, load_mover, put
)
from fastmove.collision.motion._contacts cimport record_row
from fastmove.collision.motion._disc_sweep cimport clip_to_discs, meets_agents
from fastmove.collision.motion._squeeze cimport push_round
from fastmove.collision.motion._step cimport commit_flags, refresh_flags
from fastmove.collision.motion._sweep cimport SHIFTED, TRIAL, Cause, Sweep, start_sweep, sweep
from fastmove.collision.motion._tile_sweep cimport is_short_move, tile_sweep
from fastmove.collision.scene._collector cimport Mover, obstacles
from fastmove.collision.scene._fixed_point cimport swept, to_units, within_limits
from fastmove.collision.scene._shape cimport (
    LADDER, NO_ENTRY, NO_SOURCE, SOLID, Shape, ShapeSlice, can_catch_again, contains, free_distance
)


cdef bint would_collide(BodyStore store, Py_ssize_t row, FixedVec offset, FixedVec after) except -1:
    """Whether a move by `after`, or a move by `offset` from there, would be stopped."""
    cdef Mover mover
    refresh_flags(store, row)
    load_mover(&mover, store, row)
    return (
        store.states[row].embedded
        or is_trial_blocked(store, &mover, after) or is_trial_blocked(store, &mover, offset)
    )


cdef bint is_trial_blocked(BodyStore store, Mover* mover, FixedVec offset) except -1:
    cdef FixedVec clipped = offset
    if meets_agents(store.collector, mover):
        clipped = clip_to_discs(store.collector, mover, offset)
    return clipped.x != offset.x or clipped.y != offset.y or (
        is_blocked(sweep_by(store, mover, offset, TRIAL))
    )


cdef Stops try_move(BodyStore store, Py_ssize_t row, FixedVec offset) except *:
    """Where a move would be stopped. The body's flags must be up to date."""
    cdef BodyState* state = &store.states[row]
    cdef FixedVec center = center_of(store, row)
    cdef Stops stops
    cdef Mover mover
    if (
        state.tile_sweep > state.on_floor
        and is_short_move(store.scene, &store.positions[row], offset.x, offset.y)
        and tile_sweep(store.scene, store.collector, &center, offset, state, &stops)
    ):
        return stops
    load_mover(&mover, store, row)
    return sweep_by(store, &mover, offset, TRIAL)


cdef FixedVec way_round(BodyStore store, Py_ssize_t row, FixedVec offset, int64_t reach) except *:
    """The shortest shift below `reach` that frees a blocked move along one axis, or (0, 0)."""
    cdef Mover mover
    refresh_flags(store, row)
    if not (store.states[row].embedded or is_blocked(try_move(store, row, offset))):
        return FixedVec(0, 0)
    load_mover(&mover, store, row)
    return push_round(store.collector, &mover, offset, reach)


cdef bint shift(BodyStore store, Py_ssize_t row, FixedVec offset) except -1:
    """Sweep by `offset`, leaving velocity and contacts. True if the body went all the way."""
    cdef Mover mover
    refresh_flags(store, row)
    load_mover(&mover, store, row)
    if store.states[row].embedded:
        return False
    cdef FixedVec start = mover.at  # the sweep writes a solid body's position as it goes
    cdef Stops stops
    cdef Sweep move
    start_sweep(&move, within_limits(start, offset), SHIFTED, &stops)
    if meets_agents(store.collector, &mover):
        sweep_among_agents(store, row, &mover, &move, 0)
    else:
        sweep(store.collector, &mover, &move)
    if store.states[row].carrier >= 0:
        store.options[row].shifted.x += to_units(mover.at.x - start.x)
        store.options[row].shifted.y += to_units(mover.at.y - start.y)
    put(store, row, mover.at)
    store.states[row].version = OUTDATED
    return not (is_blocked(stops) or stops.x.deflected or stops.y.deflected)


cdef bint is_above_ladder(BodyStore store, Py_ssize_t row) except -1:
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef ShapeSlice found = obstacles(store.collector, &mover, swept(mover.at, 0, 1))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == LADDER and free_distance(shape, mover.at, 1) == 0:
            return True
    return False


cdef bint drop_through(BodyStore store, Py_ssize_t row) except -1:
    """Sink into the one-way floor underfoot. False if there is none, or a solid one too."""
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef ShapeSlice found = obstacles(store.collector, &mover, swept(mover.at, 0, 1))
    cdef const Shape* shape
    cdef bint supported = False, dropping = False
    for shape in found.shapes[:found.count]:
        if free_distance(shape, mover.at, 1) == 0:
            supported = True
            dropping |= can_catch_again(shape)
    mover.at.y += 1  # one fixed-point step gets past a level floor that does not move
    if not supported or is_embedded(store, &mover):
        return False
    cdef BodyState* state = before_change(store, row)
    put(store, row, mover.at)
    state.dropping, state.on_floor, state.carrier = dropping, False, NO_SOURCE
    return True


cdef bint fits(BodyStore store, Py_ssize_t row, FixedVec half) except -1:
    """Whether the body would be clear of solids at this half size, with its feet in place."""
    cdef Mover mover
    load_mover(&mover, store, row)
    mover.at.y += mover.half.y - half.y
    mover.half = half
    return not is_embedded(store, &mover)


cdef int resize(BodyStore store, Py_ssize_t row, FixedVec half) except -1:
    """Change the half size, keeping the feet in place."""
    cdef BodyState* state = before_change(store, row)
    commit_flags(store, row)
    cdef FixedVec center = center_of(store, row)
    cdef int64_t dy = state.half.y - half.y
    state.half = half
    if store.options[row].entry != NO_ENTRY:
        grid_of(store, row).resize(store.options[row].entry, half)
    state.core = FixedVec(min(state.core.x, half.x), min(state.core.y, half.y))
    state.previous.y += to_units(dy)
    state.last_end.y += to_units(dy)
    put(store, row, FixedVec(center.x, center.y + dy))
    return commit_flags(store, row)


cdef int set_mask(BodyStore store, Py_ssize_t row, uint32_t mask) except -1:
    before_change(store, row).mask = mask
    if store.options[row].entry != NO_ENTRY:
        grid_of(store, row).set_mask(store.options[row].entry, mask)
    return 0


cdef int set_solidity(
    BodyTable table, BodyStore store, Py_ssize_t row, bint solid, bint pushable, uint32_t layer
) except -1:
    cdef BodyOptions* options = &store.options[row]
    table.reserve(1, solid)
    before_change(store, row)
    table.untrack(store, row)
    options.solid, options.pushable, options.layer = solid, pushable, layer
    table.track(store, row)
    return 0


cdef BodyState* before_change(BodyStore store, Py_ssize_t row) except NULL:
    """Record the last move's contacts, since the body is about to meet different shapes."""
    record_row(store, row)
    store.states[row].version = OUTDATED
    return &store.states[row]


cdef Stops sweep_by(BodyStore store, Mover* mover, FixedVec offset, Cause cause) except *:
    cdef Stops stops
    cdef Sweep move
    start_sweep(&move, within_limits(mover.at, offset), cause, &stops)
    sweep(store.collector, mover, &move)
    return stops


cdef inline bint is_blocked(Stops stops) noexcept:
    return stops.x.direction != 0 or stops.y.direction != 0


cdef bint is_embedded(BodyStore store, Mover* mover) except -1:
    cdef ShapeSlice found = obstacles(store.collector, mover, swept(mover.at, 0, 0))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and contains(shape, mover.at):
            return True
    return False
