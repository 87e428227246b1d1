"""The general sweep: a box moves along x, then y, and meets every shape on the way.

A move that is longer than its box first goes along its straight line, as far as that is free.
"""

from libc.math cimport ceil

from fastmove.collision.motion._axes cimport AxisMove, axis_move, is_set, trace_x, trace_y
from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.motion._contacts cimport record_passed
from fastmove.collision.motion._disc_sweep cimport meets_agents
from fastmove.collision.motion._lines cimport has_off_grid_shape, impact_time
from fastmove.collision.motion._openings cimport find_opening
from fastmove.collision.motion._push cimport has_riders, move_x, move_y
from fastmove.collision.motion._slopes cimport ARRIVED, BLOCKED, MoveResult
from fastmove.collision.scene._collector cimport obstacles, plan_move, set_mover_at, tile_for
from fastmove.collision.scene._fixed_point cimport (
    Box, grown, magnitude, meets, round_to_int, swept
)
from fastmove.collision.scene._shape cimport NO_ENTRY, NO_SOURCE, Shape, ShapeSlice, free_travel


cdef enum:
    # After this many, the rest of a move takes longer pieces. They still miss nothing, and only
    # follow the straight line less closely. Crossing the largest layer takes half as many.
    MAX_PIECES = 1 << 17
    # The piece that meets a shape begins and ends this many fixed-point steps from it, along the
    # lesser axis. That is far more than rounding, and far too little to pass a shape.
    IMPACT_MARGIN = 64


cdef int sweep(Collector collector, Mover* mover, Sweep* move) except -1:
    cdef FixedVec tile = tile_for(collector.scene, mover), offset = move.offset
    cdef Stops* stops = move.stops
    cdef int64_t free_y = mover.at.y + offset.y
    stops.x.direction = stops.y.direction = stops.x.deflected = stops.y.deflected = 0
    move.taken = move.wedged = move.grazed = move.bend.direction = move.bend.deflected = 0
    plan_move(collector, mover, offset)
    if (magnitude(offset.x) <= tile.x) & (magnitude(offset.y) <= tile.y):
        if mover.entry != NO_ENTRY and may_be_free(move) and is_free(collector, mover, offset):
            set_mover_at(mover, plus(mover.at, offset))
            return 0
        take_piece(collector, mover, move, offset, offset)
    else:
        move.pieces = max(
            ceil(<double>magnitude(offset.x) / tile.x), ceil(<double>magnitude(offset.y) / tile.y)
        )
        make_pieces(collector, mover, move, 0, <int64_t>move.pieces)
    if stops.y.direction > 0 and stops.y.at.x != mover.at.x:
        # The floor that it ends on takes this stop's place. A walker's `floor_normal` must not
        # come from a slope that it has left.
        leave_behind(mover, move, stops.y, False, mover.floating)
    elif stops.y.direction == 0 and is_set(&move.bend) and mover.at.y != free_y:
        leave_behind(mover, move, move.bend, False, True)
    return 0


cdef inline bint may_be_free(const Sweep* move) noexcept:
    """A body that touched another in its last step probably still does, so is not worth testing."""
    return move.cause == OWN_STEP and move.store != NULL and (
        (<BodyStore>move.store).options[move.row].touched.serial == NO_SOURCE
    )


cdef inline bint is_free(Collector collector, Mover* mover, FixedVec offset) except -1:
    """Whether a solid body's planned move touches nothing, and has only bodies near it.

    A step among agents is several sweeps, each of which must bring the body's entry up to date.
    """
    if not mover.caches or meets_agents(collector, mover):
        return False
    cdef Box path = grown(swept(mover.at, offset.x, offset.y), 1, 1)
    cdef ShapeSlice found = obstacles(collector, mover, path)
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.entry == NO_ENTRY or meets(shape.box, path):
            return False
    return not mover.overlaps_body


cdef inline int leave_behind(
    Mover* mover, const Sweep* move, Stop stop, bint sideways, bint with_fixed
) except -1:
    """Keep the contacts of a stop that will not be in `move.stops` at the end."""
    if move.store != NULL:
        record_passed(<BodyStore>move.store, move.row, mover, stop, sideways, with_fixed)
    return 0


cdef int make_pieces(
    Collector collector, Mover* mover, Sweep* move, int64_t first, int64_t end
) except -1:
    """Make the pieces from `first` to `end`, merged into one where that gives the same result."""
    cdef FixedVec piece = part_of(move, first, end)
    cdef int64_t dx = 0 if move.stops.x.direction else piece.x
    cdef int64_t dy = 0 if move.stops.y.direction else piece.y
    # A blocked axis still presses, and may find an opening.
    cdef bint has_both = (dx and dy) or (
        move.cause == OWN_STEP and piece.x and piece.y and (dy or mover.floating)
    )
    cdef Box region
    if end - first > 1 and (dx or dy) and move.taken < MAX_PIECES:
        region = grown(swept(mover.at, dx, dy), mover.half.x + 1, mover.half.y + 1)
        if collector.scene.meets_layer(region, mover.mask) or (
            has_both and collector.meets_off_grid(region, mover.mask)
        ):
            make_pieces(collector, mover, move, first, (first + end) // 2)
            return make_pieces(collector, mover, move, (first + end) // 2, end)
    move.taken += 1
    return take_piece(collector, mover, move, piece, part_of(move, first, move.pieces))


cdef inline FixedVec part_of(const Sweep* move, double first, double end) noexcept:
    return minus(scaled(move.offset, end / move.pieces), scaled(move.offset, first / move.pieces))


cdef inline int take_piece(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, FixedVec rest
) except -1:
    """`rest` is all that remains of the move, this piece included."""
    if keeps_to_line(mover, move.offset) and can_go_straight(collector, mover, move, piece):
        return make_straight_piece(collector, mover, move, piece, rest)
    return make_piece(collector, mover, move, piece, rest)


cdef inline bint keeps_to_line(const Mover* mover, FixedVec offset) noexcept:
    """A shorter move strays by at most half the body's size, and a walker follows its floor."""
    return (
        (magnitude(offset.x) > 2 * mover.half.x) | (magnitude(offset.y) > 2 * mover.half.y)
    ) and (mover.floating or not mover.on_floor or offset.y < 0)


cdef int make_straight_piece(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, FixedVec rest
) except -1:
    """Along the line as far as the first shape, and from there along x and then y."""
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, piece.x, piece.y))
    cdef double time = impact_time(found, mover.at, piece)
    if time > 1:
        set_mover_at(mover, plus(mover.at, piece))
        return 0
    cdef double margin = <double>IMPACT_MARGIN / min(magnitude(piece.x), magnitude(piece.y))
    cdef FixedVec before = scaled(piece, max(time - margin, 0.0))
    cdef FixedVec after = scaled(piece, min(time + margin, 1.0))
    if impact_time(found, mover.at, before) <= 1:  # it skims a slope, and rounding put it inside
        return make_piece(collector, mover, move, piece, rest)
    set_mover_at(mover, plus(mover.at, before))
    # Meet the shape here, or the move along x could pass it before the move along y begins.
    make_piece(collector, mover, move, minus(after, before), minus(rest, before))
    # A body that it hits here is the one `touched`, whatever it slides into afterwards.
    leave_behind(mover, move, move.stops.x, True, False)
    leave_behind(mover, move, move.stops.y, False, False)
    return make_piece(collector, mover, move, minus(piece, after), minus(rest, after))


cdef bint can_go_straight(
    Collector collector, Mover* mover, const Sweep* move, FixedVec piece
) except -1:
    cdef Box bounds = swept(mover.at, piece.x, piece.y)
    if not (piece.x and piece.y) or move.stops.x.direction or move.stops.y.direction:
        return False
    if move.taken > MAX_PIECES:  # the bounds of such a piece may hold a whole layer
        return False
    # Among tiles alone, a move of one piece must end where the tile sweep would end it.
    if move.taken == 0 and not has_off_grid_shape(obstacles(collector, mover, bounds), bounds):
        return False
    # Riders follow one axis at a time.
    return mover.entry == NO_ENTRY or not has_riders(collector, mover)


cdef inline FixedVec scaled(FixedVec offset, double share) noexcept:
    return FixedVec(round_to_int(offset.x * share), round_to_int(offset.y * share))


cdef inline FixedVec plus(FixedVec first, FixedVec second) noexcept:
    return FixedVec(first.x + second.x, first.y + second.y)


cdef inline FixedVec minus(FixedVec first, FixedVec second) noexcept:
    return FixedVec(first.x - second.x, first.y - second.y)


cdef int make_piece(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, FixedVec rest
) except -1:
    """Along x, and then y."""
    cdef Stops* stops = move.stops
    cdef bint is_own = move.cause == OWN_STEP
    cdef FixedVec left = piece, start
    cdef AxisMove axis
    if is_own and mover.floating and left.x and left.y and not stops.x.direction:
        enter_opening_along_x(collector, mover, move, &left, rest.x)
    if stops.y.direction:
        left.y = 0
    if left.x and not stops.x.direction:
        start = mover.at
        advance_x(collector, mover, move, left.x, &axis)
        left.x -= mover.at.x - start.x
        if left.y > 0:
            left.y -= axis.sunk
        if axis.ramped and is_own and not mover.floating and not stops.y.direction:
            left.y = less_ramp(collector, mover, move, left.y, mover.at.y - start.y)
    if is_own and left.y and stops.x.direction:
        enter_opening_along_y(collector, mover, move, &left, rest.y)
    if left.y:
        advance_y(collector, mover, move, left.y)
    return 0


cdef inline int advance_x(
    Collector collector, Mover* mover, Sweep* move, int64_t dx, AxisMove* axis
) except -1:
    cdef MoveResult result
    cdef bint follows_floor = not mover.floating and (
        move.offset.y >= 0 if move.cause == OWN_STEP else move.cause == PUSHED and mover.on_floor
    )
    axis[0] = axis_move(dx, follows_floor, move.cause == PUSHED)
    axis.reach = move.reach
    if mover.entry != NO_ENTRY and move.cause != TRIAL:
        result = move_x(collector, mover, axis)
    else:
        result = trace_x(collector, mover, mover.at.x + dx, axis)
        set_mover_at(mover, axis.end)
    if is_set(&axis.bend) and not mover.floating:
        move.bend = axis.bend
    return set_stop(mover, move, &move.stops.x, result, axis)


cdef inline int advance_y(Collector collector, Mover* mover, Sweep* move, int64_t dy) except -1:
    cdef AxisMove axis = axis_move(dy, False, move.cause == PUSHED)
    cdef MoveResult result
    if mover.entry != NO_ENTRY and move.cause != TRIAL:
        result = move_y(collector, mover, &axis)
    else:
        result = trace_y(collector, mover, mover.at.y + dy, &axis)
        set_mover_at(mover, axis.end)
    move.wedged = result == BLOCKED and axis.ramped and not mover.floating
    set_stop(mover, move, &move.stops.y, result, &axis)
    if move.taken and move.stops.y.direction < 0 and mover.entry != NO_ENTRY:
        leave_behind(mover, move, move.stops.y, False, False)  # it may carry that body away
    return 0


cdef inline int set_stop(
    Mover* mover, const Sweep* move, Stop* stop, MoveResult result, const AxisMove* axis
) except -1:
    """A floating body keeps its contacts with the slopes that it slid along before."""
    if result == ARRIVED and not (mover.floating and axis.bend.deflected):
        return 0
    if mover.floating and stop.deflected:
        leave_behind(mover, move, stop[0], False, True)
    if result != BLOCKED:
        stop[0] = Stop(0, True, axis.bend.at)
        return 0
    if mover.floating and axis.bend.deflected:
        leave_behind(mover, move, axis.bend, False, True)
    stop[0] = Stop(1 if axis.distance > 0 else -1, False, axis.end)
    return 0


cdef int64_t less_ramp(
    Collector collector, Mover* mover, Sweep* move, int64_t dy, int64_t lowered
) except? -1:
    """What is left of `dy` after a ramp has moved the body that way. If nothing, it has landed."""
    cdef ShapeSlice found
    if lowered < 0 and dy <= 0:
        if lowered <= dy:
            move.stops.y = Stop(1, False, mover.at)
            if free_travel(obstacles(collector, mover, swept(mover.at, 0, 1)), mover.at, 1):
                leave_behind(mover, move, move.bend, False, True)  # it is past the ramp's end
        return min(dy - lowered, 0)
    if lowered > 0 and dy >= 0 and not mover.on_floor:
        found = obstacles(collector, mover, swept(mover.at, 0, -1))
        if free_travel(found, mover.at, -1) == 0:
            move.grazed = lowered >= dy
            return max(dy - lowered, 0)
    return dy


# A body that presses on a wall as it slides along it could pass an opening in one step, or not,
# by the luck of the step rate. So it stops at the opening, goes in, and then slides on.
# `left` is what remains of the piece, and each function takes off what it uses.


cdef int enter_opening_along_y(
    Collector collector, Mover* mover, Sweep* move, FixedVec* left, int64_t rest
) except -1:
    """The body is blocked along x."""
    cdef int ahead = move.stops.x.direction
    cdef int64_t offset
    cdef AxisMove axis
    if left.x * ahead <= 0:
        return 0
    offset = find_opening(collector, mover, False, ahead, left.y, rest)
    if offset == 0 or offset != free_travel(
        obstacles(collector, mover, swept(mover.at, 0, offset)), mover.at, offset
    ):
        return 0
    unblock(mover, move, &move.stops.x, True)
    advance_y(collector, mover, move, offset)
    advance_x(collector, mover, move, left.x, &axis)
    left[0] = FixedVec(0, left.y - offset)
    return 0


cdef int enter_opening_along_x(
    Collector collector, Mover* mover, Sweep* move, FixedVec* left, int64_t rest
) except -1:
    """For a floating body, which may be pressing along y."""
    cdef int down = 1 if left.y > 0 else -1
    cdef int64_t offset, start_x = mover.at.x
    cdef AxisMove axis
    if free_travel(obstacles(collector, mover, swept(mover.at, 0, down)), mover.at, down):
        return 0
    # Once y is blocked, it will not try again by itself, so any opening will do.
    rest = 0 if move.stops.y.direction else rest
    offset = find_opening(collector, mover, True, down, left.x, rest)
    if offset == 0:
        return 0
    advance_x(collector, mover, move, offset, &axis)
    if move.stops.x.direction:
        left.x -= mover.at.x - start_x
        return 0
    if move.stops.y.direction:
        unblock(mover, move, &move.stops.y, False)
    advance_y(collector, mover, move, left.y)
    # Where a slope turns y into x, that is on top of the piece's own x.
    left[0] = FixedVec(left.x - offset, 0)
    return 0


cdef inline int unblock(Mover* mover, const Sweep* move, Stop* stop, bint sideways) except -1:
    """The axis moves again and keeps its velocity, so what blocked it has only deflected it."""
    leave_behind(mover, move, stop[0], sideways, True)
    stop.direction, stop.deflected = 0, True
    return 0
