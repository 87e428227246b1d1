"""A solid body's move along one axis, with the bodies that it pushes and carries.

Bodies move one at a time, and each displacement is an ordinary move against the others where they
stand. So there is no solver and no rollback, and nothing ever overlaps.

A *push* is one such move and all that it causes. Pushes are numbered, and a body's entry records in
which push it was last moving, hidden from a trial move, or jammed. No flag then needs clearing.
`collector.listed` is a stack of each moving body's riders, and then the bodies that it has pushed.
"""

from libc.stdint cimport int64_t, uint64_t

from fastmove._base.vector cimport append_int, ints_of
from fastmove.collision.motion._axes cimport axis_move, trace_level, trace_slopes, trace_x, trace_y
from fastmove.collision.motion._body_store cimport (
    OUTDATED, BodyState, BodyStore, load_mover, set_center
)
from fastmove.collision.motion._disc_sweep cimport clip_to_discs, has_crowds
from fastmove.collision.motion._slopes cimport BLOCKED, UNSETTLED
from fastmove.collision.scene._body_grid cimport (
    BodyEntry, collect_neighbours, entries_of, faces_of, move_entry, neighbourhood_over
)
from fastmove.collision.scene._body_order cimport (
    BodyName, Ranked, append_ranked, ranked_of, sort_ranked
)
from fastmove.collision.scene._collector cimport (
    forget_obstacles, has_only_bodies, obstacles, plan_move, set_mover_at
)
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, grown, magnitude, swept, within_limits
)
from fastmove.collision.scene._neighbourhood cimport Neighbourhood
from fastmove.collision.scene._shape cimport (
    NO_ENTRY, NO_SOURCE, Shape, ShapeSlice, free_distance, near_edge, shapes_of, spans, spans_ahead
)


cdef enum:
    MAX_ROW = 16      # how many bodies in a row one body can push
    MAX_DEPTH = 400   # how many a platform can, and how high a stack is carried; bounds the C stack
    # Bodies can be moved by several neighbours in turn. This bounds the total.
    MOVES_PER_BODY = 16
    # The fixed-point steps by which a body is pushed further up a ramp than the one under it goes.
    # Their heights are rounded apart, so with none it could stay in the way.
    OVERHEAD_LEAD = 4
    OVERHEAD_GAP = 64  # it is in the way from this close, since a steep ramp rises in strides


cdef struct Depth:
    int pushes  # the bodies in the row behind this one
    int calls   # those, and the ones that carry it


cdef MoveResult move_x(Collector collector, Mover* mover, AxisMove* axis) except RAISED:
    begin_push(collector)
    return push_x(collector, mover, axis, Depth(0, 0))


cdef MoveResult move_y(Collector collector, Mover* mover, AxisMove* axis) except RAISED:
    begin_push(collector)
    return push_y(collector, mover, axis, Depth(0, 0))


cdef bint has_riders(Collector collector, Mover* mover) except -1:
    begin_push(collector)
    list_riders(collector, mover, 0)
    return collector.listed.count > 0


cdef inline void begin_push(Collector collector) noexcept:
    collector.push_number += 1
    collector.moves_left = MOVES_PER_BODY * <int64_t>collector.scene.solid_bodies.count
    collector.listed.count = collector.jammed.count = 0


cdef MoveResult push_x(
    Collector collector, Mover* mover, AxisMove* axis, Depth depth
) except RAISED:
    cdef FixedVec start = mover.at
    cdef int64_t target = start.x + axis.distance, lifted_to = start.y
    cdef Py_ssize_t first = collector.listed.count
    cdef MoveResult result
    list_riders(collector, mover, axis.distance)
    cdef Py_ssize_t end = collector.listed.count
    entry_of(collector, mover.entry).moving_in = collector.push_number
    while True:
        result = trace_level(collector, mover, target, axis)
        if result == UNSETTLED and end > first:
            lifted_to = lift_riders(collector, mover, target, axis, depth, first, end, lifted_to)
        if result == UNSETTLED:
            result = trace_slopes(collector, mover, target, axis)
        arrive(collector, mover, axis.end)
        if result != BLOCKED or not push_ahead(collector, mover, target, axis, depth, first, end):
            break
    if result == BLOCKED:
        mark_jammed(collector, mover)
    if end > first:
        carry_riders(collector, mover.entry, mover.at.x - start.x, depth, first, end)
        lower_riders(collector, mover.entry, depth, first, end)
    entry_of(collector, mover.entry).moving_in, collector.listed.count = 0, first
    return result


cdef int64_t lift_riders(
    Collector collector, Mover* mover, int64_t target, const AxisMove* axis, Depth depth,
    Py_ssize_t first, Py_ssize_t end, int64_t lifted_to,
) except? -1:
    """Raise the riders as far as the move will rise. Gives the y that they have made room for."""
    cdef AxisMove trial = axis[0]
    cdef Py_ssize_t number
    cdef int64_t dy
    trial.peak = mover.at.y
    try_without(collector, mover, target, &trial, first, end)
    if trial.peak < lifted_to:
        for number in range(first, end):
            dy = trial.peak - mover.half.y - bottom_of(listed(collector, number))
            if dy < 0:
                displace_y(collector, entry_at(collector, number), dy, axis.forced, carried(depth))
    return min(lifted_to, trial.peak)


cdef bint push_ahead(
    Collector collector, Mover* mover, int64_t target, const AxisMove* axis, Depth depth,
    Py_ssize_t first, Py_ssize_t riders_end,
) except -1:
    """Move the bodies ahead as far as the mover could go without them. False if none is moved."""
    cdef int64_t ahead = 1 if axis.distance > 0 else -1, remaining = magnitude(target - mover.at.x)
    cdef Py_ssize_t pushed_end = collector.listed.count, number, kept = pushed_end
    cdef ShapeSlice found = obstacles(
        collector, mover, swept(mover.at, (remaining + 1) * ahead, 0)
    )
    cdef const Shape* shape
    cdef AxisMove trial = axis[0]
    cdef bint is_worth_trying = False
    cdef int64_t gap, entry
    for shape in found.shapes[:found.count]:
        gap = (near_edge(shape, ahead) - mover.at.x) * ahead
        if shape.entry != NO_ENTRY and shape.box.top < mover.at.y < shape.box.bottom and gap >= 0:
            # The lowest go first, so that those above them are carried rather than pushed.
            append_ranked(
                &collector.listed, -shape.box.bottom, gap, collector.scene.solid_bodies, shape.entry
            )
            if gap == 0 and gives_way(collector, shape.entry, axis.forced, depth):
                is_worth_trying |= not is_listed(
                    collector, shape.entry, riders_end, pushed_end, False
                )
    if collector.listed.count == pushed_end and mover.on_floor:
        is_worth_trying = list_overhead(collector, mover, axis, depth, riders_end)
    if is_worth_trying:
        try_without(collector, mover, target, &trial, first, collector.listed.count)
        remaining = magnitude(trial.end.x - mover.at.x)
        sort_ranked(&collector.listed, pushed_end)
        for number in range(pushed_end, collector.listed.count):
            entry = entry_at(collector, number)
            gap = ranked_of(&collector.listed)[number].second_key
            if gap >= 0:  # it may have been carried since it was listed
                gap = gap_to(entry_of(collector, entry), mover, ahead).x
            if gap < remaining and gives_way(collector, entry, axis.forced, depth) and (
                not is_listed(collector, entry, riders_end, pushed_end, gap == -OVERHEAD_LEAD)
            ):
                ranked_of(&collector.listed)[kept] = ranked_of(&collector.listed)[number]
                kept += 1
                note_touch(mover, entry_of(collector, entry))
                displace_x(
                    collector, entry, (remaining - gap) * ahead, True, axis.forced, pushed(depth)
                )
    collector.listed.count = kept
    return kept > pushed_end


cdef bint list_overhead(
    Collector collector, Mover* mover, const AxisMove* axis, Depth depth, Py_ssize_t first
) except -1:
    """Up a ramp, the next body of a row can meet the mover's top. False if none will give way."""
    cdef int64_t ahead = 1 if axis.distance > 0 else -1
    cdef Py_ssize_t end = collector.listed.count
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, ahead, -OVERHEAD_GAP))
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.entry != NO_ENTRY and 0 <= mover.at.y - shape.box.bottom < OVERHEAD_GAP and (
            spans_ahead(shape, mover.at.x, ahead)
            and (entry_of(collector, shape.entry).at.x - mover.at.x) * ahead > 0
            and gives_way(collector, shape.entry, axis.forced, depth)
            and not is_listed(collector, shape.entry, first, end, True)
        ):
            append_ranked(
                &collector.listed, 0, -OVERHEAD_LEAD, collector.scene.solid_bodies, shape.entry
            )
    return collector.listed.count > end


cdef inline int carry_riders(
    Collector collector, int64_t carrier, int64_t dx, Depth depth, Py_ssize_t first, Py_ssize_t end
) except -1:
    """The front one goes first, or it would be in the way of the next."""
    cdef Py_ssize_t number
    cdef int64_t entry
    if dx:
        for number in range(first, end):
            entry = entry_at(collector, number)
            if is_carried_by(entry_of(collector, entry), entry_of(collector, carrier)):
                displace_x(collector, entry, dx, False, False, carried(depth))
    return 0


cdef inline int lower_riders(
    Collector collector, int64_t carrier, Depth depth, Py_ssize_t first, Py_ssize_t end
) except -1:
    cdef Py_ssize_t number
    cdef int64_t gap
    for number in range(first, end):
        gap = top_of(entry_of(collector, carrier)) - bottom_of(listed(collector, number))
        if gap > 0:
            displace_y(collector, entry_at(collector, number), gap, False, carried(depth))
    return 0


cdef MoveResult push_y(
    Collector collector, Mover* mover, AxisMove* axis, Depth depth
) except RAISED:
    cdef int64_t target = mover.at.y + axis.distance, start_y = mover.at.y
    cdef Py_ssize_t first = collector.listed.count
    cdef MoveResult result = trace_y(collector, mover, target, axis)
    cdef bint can_push = axis.distance < 0 or axis.forced or mover.floating
    if axis.end.y == start_y and not can_push:  # at rest, as most bodies in a pile are
        return result
    if axis.distance > 0:
        list_riders(collector, mover, 0)
    cdef Py_ssize_t end = collector.listed.count
    entry_of(collector, mover.entry).moving_in = collector.push_number
    arrive(collector, mover, axis.end)
    while result == BLOCKED and can_push:
        if not push_beyond(collector, mover, target, axis, depth, end):
            break
        result = trace_y(collector, mover, target, axis)
        arrive(collector, mover, axis.end)
    if result == BLOCKED and can_push:
        mark_jammed(collector, mover)
    lower_riders(collector, mover.entry, depth, first, end)
    entry_of(collector, mover.entry).moving_in, collector.listed.count = 0, first
    return result


cdef bint push_beyond(
    Collector collector, Mover* mover, int64_t target, const AxisMove* axis, Depth depth,
    Py_ssize_t riders_end,
) except -1:
    """Push the bodies that block a move along y, if nothing else does. False if none is moved."""
    cdef int down = 1 if axis.distance > 0 else -1
    cdef int64_t remaining = magnitude(target - mover.at.y), room
    cdef Py_ssize_t pushed_end = collector.listed.count, number
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, 0, remaining * down))
    cdef const Shape* shape
    cdef bint has_new = False, is_rider
    for shape in found.shapes[:found.count]:
        room = free_distance(shape, mover.at, down)
        if room >= 0 and shape.entry == NO_ENTRY:
            remaining = min(remaining, room)
        elif room == 0:
            is_rider = down < 0 and is_carried_by(
                entry_of(collector, shape.entry), entry_of(collector, mover.entry)
            )
            if not (
                is_free(collector, shape.entry) if is_rider
                else gives_way(collector, shape.entry, axis.forced, depth)
            ):
                remaining = 0
            has_new |= not is_listed(collector, shape.entry, riders_end, pushed_end, False)
            append_ranked(&collector.listed, 0, is_rider, collector.scene.solid_bodies, shape.entry)
    if remaining == 0 or not has_new:
        collector.listed.count = pushed_end
        return False
    sort_ranked(&collector.listed, pushed_end)
    for number in range(pushed_end, collector.listed.count):
        room = gap_to(listed(collector, number), mover, down).y
        if room < remaining:
            note_touch(mover, listed(collector, number))
            displace_y(
                collector, entry_at(collector, number), (remaining - room) * down, axis.forced,
                carried(depth) if ranked_of(&collector.listed)[number].second_key
                else pushed(depth),
            )
    return True


cdef int displace_x(
    Collector collector, int64_t entry, int64_t dx, bint is_pushed, bint forced, Depth depth
) except -1:
    """Push or carry another body. One that is pushed along a floor follows it, as a walker does."""
    cdef const BodyState* state = state_of(entry_of(collector, entry))
    cdef bint follows_floor = is_pushed and state.on_floor and not state.floating
    cdef Mover mover
    cdef AxisMove axis
    cdef FixedVec offset = FixedVec(dx, 0)
    start_displacement(collector, entry, &offset, forced, depth)
    if offset.x and (follows_floor or not move_freely(collector, entry, offset, depth)):
        load_displaced(collector, &mover, entry, offset)
        axis = axis_move(offset.x, follows_floor, forced)
        push_x(collector, &mover, &axis, depth)
    forget_obstacles(collector)
    return 0


cdef int displace_y(
    Collector collector, int64_t entry, int64_t dy, bint forced, Depth depth
) except -1:
    cdef Mover mover
    cdef AxisMove axis
    cdef FixedVec offset = FixedVec(0, dy)
    start_displacement(collector, entry, &offset, forced, depth)
    if offset.y and not move_freely(collector, entry, offset, depth):
        load_displaced(collector, &mover, entry, offset)
        axis = axis_move(offset.y, False, forced)
        push_y(collector, &mover, &axis, depth)
    forget_obstacles(collector)
    return 0


cdef inline int start_displacement(
    Collector collector, int64_t number, FixedVec* offset, bint forced, Depth depth
) except -1:
    """Mark a body as displaced, and cut the offset to as much as it may try.

    That is none if the push has gone too deep, or on for too long. A body that another body pushes
    stops at agents.
    """
    cdef const BodyEntry* entry = entry_of(collector, number)
    cdef BodyState* state = state_of(entry)
    cdef Mover mover
    collector.moves_left -= 1
    if depth.calls > MAX_DEPTH or collector.moves_left < 0:
        offset[0] = FixedVec(0, 0)
        return 0
    (<BodyStore>entry.store).options[entry.store_row].displaced = True
    if state.embedded:  # it may come free, which its next step must know
        state.version = OUTDATED
    offset[0] = within_limits(entry.at, offset[0])
    if depth.pushes and not forced and has_crowds(collector):
        load_displaced(collector, &mover, number, offset[0])
        offset[0] = clip_to_discs(collector, &mover, offset[0])
    return 0


cdef inline void load_displaced(
    Collector collector, Mover* mover, int64_t number, FixedVec offset
) noexcept:
    cdef const BodyEntry* entry = entry_of(collector, number)
    load_mover(mover, <BodyStore>entry.store, entry.store_row)
    plan_move(collector, mover, offset)


cdef inline bint move_freely(
    Collector collector, int64_t number, FixedVec offset, Depth depth
) except -1:
    """What `push_x` or `push_y` does with nothing in the way, as for most riders, but with no
    shapes made. False, with nothing moved, if the body may meet anything."""
    cdef BodyEntry* entry = entry_of(collector, number)
    cdef Py_ssize_t first = collector.listed.count
    if not list_riders_if_free(collector, number, offset):
        collector.listed.count = first
        return False
    cdef Py_ssize_t end = collector.listed.count
    put_entry(collector, number, FixedVec(entry.at.x + offset.x, entry.at.y + offset.y))
    if end > first:
        sort_ranked(&collector.listed, first)
        entry.moving_in = collector.push_number
        carry_riders(collector, number, offset.x, depth, first, end)
        lower_riders(collector, number, depth, first, end)
        entry.moving_in, collector.listed.count = 0, first
    return True


cdef inline bint list_riders_if_free(
    Collector collector, int64_t number, FixedVec offset
) except -1:
    """False unless all that is near a move is bodies that its top slides under or leaves."""
    cdef const BodyEntry* entry = entry_of(collector, number)
    cdef const BodyEntry* other
    cdef int64_t neighbour
    cdef Box region = grown(swept(entry.at, offset.x, offset.y), entry.half.x, entry.half.y)
    region.top -= 1
    cdef Neighbourhood* neighbourhood = neighbourhood_over(
        collector.scene.solid_bodies, number, &region
    )
    if neighbourhood == NULL or not has_only_bodies(collector, neighbourhood, &region):
        return False
    collect_neighbours(collector.scene.solid_bodies, neighbourhood, region, &collector.entries)
    for neighbour in ints_of(&collector.entries)[:collector.entries.count]:
        other = entry_of(collector, neighbour)
        if not (other.layer & entry.mask and other.mask & entry.layer and other.active[0]):
            continue
        if bottom_of(other) != top_of(entry) or offset.y < 0:
            return False
        if magnitude(other.at.x - entry.at.x) < other.half.x + entry.half.x:
            list_rider(collector, neighbour, offset.x)
    return True


cdef inline void arrive(Collector collector, Mover* mover, FixedVec at) noexcept:
    set_mover_at(mover, at)
    put_entry(collector, mover.entry, at)


cdef inline void put_entry(Collector collector, int64_t number, FixedVec at) noexcept:
    cdef const BodyEntry* entry = entry_of(collector, number)
    set_center(<BodyStore>entry.store, entry.store_row, at)
    move_entry(collector.scene.solid_bodies, number, at)


cdef int list_riders(Collector collector, Mover* mover, int64_t dx) except -1:
    """List the bodies that stand on the mover, those in front first."""
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, 0, -1))
    cdef Py_ssize_t first = collector.listed.count
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.entry != NO_ENTRY and shape.box.bottom == mover.at.y and spans(shape, mover.at.x):
            list_rider(collector, shape.entry, dx)
    sort_ranked(&collector.listed, first)
    return 0


cdef inline int list_rider(Collector collector, int64_t number, int64_t dx) except -1:
    """List a body that touches a mover's top, if it stands there."""
    cdef const BodyEntry* entry = entry_of(collector, number)
    cdef const BodyState* state = state_of(entry)
    if state.on_floor and not state.floating and entry.moving_in != collector.push_number:
        append_ranked(
            &collector.listed, -entry.at.x if dx > 0 else entry.at.x, 0,
            collector.scene.solid_bodies, number,
        )
    return 0


cdef int try_without(
    Collector collector, Mover* mover, int64_t target, AxisMove* trial, Py_ssize_t first,
    Py_ssize_t end,
) except -1:
    """Trace a move as if some listed bodies were not there."""
    set_hidden(collector, first, end, collector.push_number)
    trace_x(collector, mover, target, trial)
    set_hidden(collector, first, end, 0)
    return 0


cdef inline void set_hidden(
    Collector collector, Py_ssize_t first, Py_ssize_t end, uint64_t push_number
) noexcept:
    """The cached obstacles change to match, as a new search would give them."""
    cdef Py_ssize_t number
    cdef Shape* shape
    for number in range(first, end):
        listed(collector, number).hidden_in = push_number
    for shape in shapes_of(&collector.found)[:collector.found.count]:
        if shape.entry != NO_ENTRY:
            shape.faces = faces_of(entry_of(collector, shape.entry), collector.push_number)


cdef inline int mark_jammed(Collector collector, const Mover* mover) except -1:
    """A body that has failed to give way is not asked again in this push."""
    if entry_of(collector, mover.entry).jammed_in != collector.push_number:
        entry_of(collector, mover.entry).jammed_in = collector.push_number
        append_int(&collector.jammed, mover.entry)
    return 0


cdef inline bint is_free(Collector collector, int64_t number) noexcept:
    cdef const BodyEntry* entry = entry_of(collector, number)
    return entry.moving_in != collector.push_number and entry.jammed_in != collector.push_number


cdef inline bint gives_way(Collector collector, int64_t number, bint forced, Depth depth) noexcept:
    return is_free(collector, number) and (
        forced or (entry_of(collector, number).pushable and depth.pushes < MAX_ROW)
    )


cdef inline bint is_carried_by(const BodyEntry* rider, const BodyEntry* carrier) noexcept:
    cdef const BodyState* state = state_of(rider)
    return (
        state.carrier == carrier.serial and not state.floating
        and (<BodyStore>rider.store).options[rider.store_row].carrier_row == carrier.row
    )


cdef inline bint is_listed(
    Collector collector, int64_t entry, Py_ssize_t first, Py_ssize_t end, bint as_overhead
) noexcept:
    cdef const Ranked* item
    for item in ranked_of(&collector.listed)[first:end]:
        if item.entry == entry and (item.second_key < 0) == as_overhead:
            return True
    return False


cdef inline void note_touch(Mover* mover, const BodyEntry* entry) noexcept:
    if mover.touched.serial == NO_SOURCE:
        mover.touched = BodyName(entry.serial, entry.row)


cdef inline Depth pushed(Depth depth) noexcept:
    return Depth(depth.pushes + 1, depth.calls + 1)


cdef inline Depth carried(Depth depth) noexcept:
    return Depth(depth.pushes, depth.calls + 1)


cdef inline BodyEntry* entry_of(Collector collector, int64_t number) noexcept:
    return &entries_of(collector.scene.solid_bodies)[number]


cdef inline BodyState* state_of(const BodyEntry* entry) noexcept:
    return &(<BodyStore>entry.store).states[entry.store_row]


cdef inline int64_t entry_at(Collector collector, Py_ssize_t number) noexcept:
    return ranked_of(&collector.listed)[number].entry


cdef inline BodyEntry* listed(Collector collector, Py_ssize_t number) noexcept:
    return entry_of(collector, entry_at(collector, number))


cdef inline int64_t top_of(const BodyEntry* entry) noexcept:
    return entry.at.y - entry.half.y


cdef inline int64_t bottom_of(const BodyEntry* entry) noexcept:
    return entry.at.y + entry.half.y


cdef inline FixedVec gap_to(const BodyEntry* entry, const Mover* mover, int64_t ahead) noexcept:
    """Along each axis, going forwards (1) or backwards (-1)."""
    return FixedVec(
        (entry.at.x - mover.at.x) * ahead - entry.half.x - mover.half.x,
        (entry.at.y - mover.at.y) * ahead - entry.half.y - mover.half.y,
    )
