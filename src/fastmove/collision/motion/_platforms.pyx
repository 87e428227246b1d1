"""A platform's move. It never stops: it carries its riders, and pushes or crushes what is ahead."""

from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector, ints_of
from fastmove.collision.motion._body_store cimport (
    FAILED_SINCE_MOVE, OUTDATED, BodyState, BodyStore, Stops, center_of, load_mover, put
)
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.motion._step cimport refresh_flags
from fastmove.collision.motion._sweep cimport CARRIED, PUSHED, Cause, Sweep, start_sweep, sweep
from fastmove.collision.scene._body_grid cimport BodyEntry, BodyGrid, box_around, entries_of
from fastmove.collision.scene._body_order cimport append_ranked, ranked_of, sort_ranked
from fastmove.collision.scene._collector cimport Collector, Mover, obstacles
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, enclosing, grown, meets, rect_of, swept, to_fixed
)
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._shape cimport NO_ENTRY, SOLID, Shape, ShapeSlice, free_distance


def move_platform(BodyTable table not None, int64_t serial, double dx, double dy):
    """Move along x, then y, and return the new rect."""
    cdef Shape platform = table.collector.scene.platforms.find(serial)[0]
    table.track_all()
    if to_fixed(dx):
        move_on_axis(table, &platform, FixedVec(to_fixed(dx), 0), lift_reach(table, &platform, dy))
    if to_fixed(dy):
        move_on_axis(table, &platform, FixedVec(0, to_fixed(dy)), 0)
    return rect_of(platform.box)


cdef inline int64_t lift_reach(BodyTable table, const Shape* platform, double dy) noexcept:
    """How far another platform may have lifted a rider off this one, which still carries it."""
    cdef int64_t tile = table.collector.scene.tile.y or platform.box.right - platform.box.left
    return max(-to_fixed(dy), tile)


cdef int move_on_axis(BodyTable table, Shape* platform, FixedVec offset, int64_t lift) except -1:
    """The bodies ahead make way first, while the platform is still behind them."""
    cdef Scene scene = table.collector.scene
    cdef Vector* near = &table.near_platform
    cdef Box old = platform.box
    cdef Box new = Box(
        old.left + offset.x, old.top + offset.y, old.right + offset.x, old.bottom + offset.y
    )
    cdef Box reach = enclosing(old, new)
    cdef Py_ssize_t number, solid_count
    cdef const BodyEntry* entry
    reach.top -= 1 + lift
    near.count = 0
    list_near(table, scene.solid_bodies, &reach, platform, offset.x)
    sort_ranked(near, 0)
    solid_count = near.count
    list_near(table, scene.other_bodies, &reach, platform, offset.x)

    for number in range(near.count):
        entry = entry_at(scene, near, number, solid_count)
        if entry.active[0]:
            push(<BodyStore>entry.store, entry.store_row, platform, offset)
    scene.platforms.move(platform.source, new)
    platform.box = new
    for number in range(near.count):
        entry = entry_at(scene, near, number, solid_count)
        if entry.active[0]:
            carry(<BodyStore>entry.store, entry.store_row, platform, old, offset)
    for number in range(near.count):
        entry = entry_at(scene, near, number, solid_count)
        (<BodyStore>entry.store).states[entry.store_row].version = OUTDATED
        refresh_flags(<BodyStore>entry.store, entry.store_row)
    return 0


cdef int list_near(
    BodyTable table, BodyGrid grid, const Box* reach, const Shape* platform, int64_t dx
) except -1:
    """Keyed so that the lowest go first, and of those the ones in front."""
    cdef Vector* found = &table.collector.entries
    cdef const BodyEntry* entry
    cdef int64_t number
    grid.collect(reach, found)
    for number in ints_of(found)[:found.count]:
        entry = &entries_of(grid)[number]
        if dx and entry.at.y + entry.half.y < platform.box.top and (
            (<BodyStore>entry.store).states[entry.store_row].carrier != platform.source
        ):
            continue
        if entry.mask & platform.layers:
            append_ranked(
                &table.near_platform, -entry.at.y - entry.half.y,
                -entry.at.x if dx > 0 else entry.at.x, grid, number,
            )
    return 0


cdef inline const BodyEntry* entry_at(
    Scene scene, const Vector* near, Py_ssize_t number, Py_ssize_t solid_count
) noexcept:
    if number < solid_count:
        return &entries_of(scene.solid_bodies)[ranked_of(near)[number].entry]
    return &entries_of(scene.other_bodies)[ranked_of(near)[number].entry]


cdef int push(BodyStore store, Py_ssize_t row, const Shape* platform, FixedVec offset) except -1:
    """Get a body out of the platform's way. If that fails, all that jammed it are crushed too."""
    cdef BodyState* state = &store.states[row]
    cdef Collector collector = store.collector
    cdef FixedVec distance = overrun(platform, center_of(store, row), state.half, offset)
    cdef const BodyEntry* entry
    cdef int64_t number
    if distance.x == distance.y == 0:
        return 0
    collector.jammed.count = 0
    displace(store, row, distance, PUSHED)
    if is_inside(store, row, platform, offset):
        state.push_failure = FAILED_SINCE_MOVE
        for number in ints_of(&collector.jammed)[:collector.jammed.count]:
            entry = &entries_of(collector.scene.solid_bodies)[number]
            state = &(<BodyStore>entry.store).states[entry.store_row]
            state.push_failure, state.version = FAILED_SINCE_MOVE, OUTDATED
    return 0


cdef int carry(
    BodyStore store, Py_ssize_t row, const Shape* platform, Box old, FixedVec offset
) except -1:
    """Take a rider along, sideways or down. `old` is where the platform was."""
    cdef const BodyState* state = &store.states[row]
    cdef FixedVec at = center_of(store, row)
    old = grown(old, state.half.x, state.half.y)
    if state.floating or not old.left < at.x < old.right or at.y > old.top:
        return 0
    if at.y < old.top:
        if offset.x and state.carrier == platform.source and is_held_up(store, row):
            displace(store, row, offset, CARRIED)
    elif offset.y > 0 or (offset.x and state.carrier == platform.source):
        displace(store, row, offset, CARRIED)
    return 0


cdef bint is_held_up(BodyStore store, Py_ssize_t row) except -1:
    """Whether a body stands on a platform or another body, as it does if one has lifted it."""
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef ShapeSlice found = obstacles(store.collector, &mover, swept(mover.at, 0, 1))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.moving and free_distance(shape, mover.at, 1) == 0:
            return True
    return False


cdef int displace(BodyStore store, Py_ssize_t row, FixedVec offset, Cause cause) except -1:
    cdef Mover mover
    cdef Stops stops
    cdef Sweep move
    load_mover(&mover, store, row)
    if cause == PUSHED and mover.entry == NO_ENTRY:  # it cannot push a body, and none may crush it
        mover.body_mask = 0
    start_sweep(&move, offset, cause, &stops)
    sweep(store.collector, &mover, &move)
    put(store, row, mover.at)
    return 0


cdef inline bint is_inside(
    BodyStore store, Py_ssize_t row, const Shape* platform, FixedVec offset
) noexcept:
    """Whether a body would overlap a solid platform that had moved by `offset`."""
    cdef FixedVec at = center_of(store, row)
    return platform.kind == SOLID and meets(
        platform.box, box_around(FixedVec(at.x - offset.x, at.y - offset.y), store.states[row].half)
    )


cdef inline FixedVec overrun(
    const Shape* platform, FixedVec at, FixedVec half, FixedVec offset
) noexcept:
    """How far the platform's leading face would pass a body in front of it."""
    cdef Box box = grown(platform.box, half.x, half.y)
    if offset.x and platform.kind == SOLID and box.top < at.y < box.bottom:
        return FixedVec(overrun_along(at.x, box.left, box.right, offset.x), 0)
    if offset.y and (platform.kind == SOLID or offset.y < 0) and box.left < at.x < box.right:
        return FixedVec(0, overrun_along(at.y, box.top, box.bottom, offset.y))
    return FixedVec(0, 0)


cdef inline int64_t overrun_along(
    int64_t place, int64_t low, int64_t high, int64_t offset
) noexcept:
    if offset > 0:
        return max(high + offset - place, 0) if place >= high else 0
    return min(low + offset - place, 0) if place <= low else 0
