"""The general sweep: a box moves along x, then y, and meets every shape on the way."""

from libc.math cimport ceil

from fastmove.collision.motion._axes cimport AxisMove, axis_move, trace_x, trace_y
from fastmove.collision.motion._body_store cimport Stop
from fastmove.collision.motion._openings cimport find_opening
from fastmove.collision.motion._push cimport move_x, move_y
from fastmove.collision.motion._slopes cimport BLOCKED, SLOWED, MoveResult
from fastmove.collision.scene._collector cimport obstacles, plan_move, set_mover_at, tile_for
from fastmove.collision.scene._fixed_point cimport Box, grown, magnitude, round_to_int, swept
from fastmove.collision.scene._shape cimport NO_ENTRY, ShapeSlice, free_travel


cdef enum:
    # After this many, the rest of a move takes longer pieces. They still miss nothing, and only
    # follow the straight line less closely. Crossing the largest layer takes half as many.
    MAX_PIECES = 1 << 17


cdef int sweep(Collector collector, Mover* mover, Sweep* move) except -1:
    cdef FixedVec tile = tile_for(collector.scene, mover), offset = move.offset
    cdef Stops* stops = move.stops
    stops.x.direction = stops.y.direction = stops.x.deflected = stops.y.deflected = 0
    move.taken = move.wedged = move.grazed = 0
    plan_move(collector, mover, offset)
    if (magnitude(offset.x) <= tile.x) & (magnitude(offset.y) <= tile.y):
        return make_piece(collector, mover, move, offset, offset)
    move.pieces = max(
        ceil(<double>magnitude(offset.x) / tile.x), ceil(<double>magnitude(offset.y) / tile.y)
    )
    return make_pieces(collector, mover, move, 0, <int64_t>move.pieces)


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
    return make_piece(collector, mover, move, piece, part_of(move, first, move.pieces))


cdef inline FixedVec part_of(const Sweep* move, double first, double end) noexcept:
    cdef double early = first / move.pieces, late = end / move.pieces
    return FixedVec(
        round_to_int(move.offset.x * late) - round_to_int(move.offset.x * early),
        round_to_int(move.offset.y * late) - round_to_int(move.offset.y * early),
    )


cdef int make_piece(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, FixedVec rest
) except -1:
    """`rest` is all that remains of the move, this piece included."""
    cdef Stops* stops = move.stops
    cdef bint is_own = move.cause == OWN_STEP
    cdef int64_t target = mover.at.x + piece.x, dy = piece.y, start_y
    cdef AxisMove axis
    if is_own and mover.floating and piece.x and dy and not stops.x.direction:
        if enter_opening_along_x(collector, mover, move, piece, rest.x):
            dy = 0
    if stops.y.direction:
        dy = 0
    if mover.at.x != target and not stops.x.direction:
        start_y = mover.at.y
        advance_x(collector, mover, move, target - mover.at.x, &axis)
        if dy > 0:
            dy -= axis.sunk
        if axis.ramped and is_own and not mover.floating and not stops.y.direction:
            dy = less_ramp(collector, mover, move, dy, mover.at.y - start_y)
    if is_own and dy and stops.x.direction:
        dy = enter_opening_along_y(collector, mover, move, FixedVec(piece.x, dy), target, rest.y)
    if dy:
        advance_y(collector, mover, move, dy)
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
    record_stop(&move.stops.x, result, axis)
    return 0


cdef inline int advance_y(Collector collector, Mover* mover, Sweep* move, int64_t dy) except -1:
    cdef AxisMove axis = axis_move(dy, False, move.cause == PUSHED)
    cdef MoveResult result
    if mover.entry != NO_ENTRY and move.cause != TRIAL:
        result = move_y(collector, mover, &axis)
    else:
        result = trace_y(collector, mover, mover.at.y + dy, &axis)
        set_mover_at(mover, axis.end)
    record_stop(&move.stops.y, result, &axis)
    move.wedged = result == BLOCKED and axis.ramped and not mover.floating
    return 0


cdef inline void record_stop(Stop* stop, MoveResult result, const AxisMove* axis) noexcept:
    if result == BLOCKED:
        stop[0] = Stop(1 if axis.distance > 0 else -1, False, axis.end)
    elif result == SLOWED:
        stop[0] = Stop(0, True, axis.ramp_end)


cdef int64_t less_ramp(
    Collector collector, Mover* mover, Sweep* move, int64_t dy, int64_t lowered
) except? -1:
    """What is left of `dy` after a ramp has moved the body that way. If nothing, it has landed."""
    cdef ShapeSlice found
    if lowered < 0 and dy <= 0:
        if lowered <= dy:
            move.stops.y = Stop(1, False, mover.at)
        return min(dy - lowered, 0)
    if lowered > 0 and dy >= 0 and not mover.on_floor:
        found = obstacles(collector, mover, swept(mover.at, 0, -1))
        if free_travel(found, mover.at, -1) == 0:
            move.grazed = lowered >= dy
            return max(dy - lowered, 0)
    return dy


# A body that presses on a wall as it slides along it could pass an opening in one step, or not,
# by the luck of the step rate. So it stops at the opening, goes in, and then slides on.


cdef int64_t enter_opening_along_y(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, int64_t target_x, int64_t rest
) except? -1:
    """The body is blocked along x. Gives what is left of the piece along y."""
    cdef int ahead = move.stops.x.direction
    cdef int64_t blocked = target_x - mover.at.x, offset
    cdef AxisMove axis
    if blocked * ahead <= 0:
        return piece.y
    offset = find_opening(collector, mover, False, ahead, piece.y, rest)
    if offset == 0 or offset != free_travel(
        obstacles(collector, mover, swept(mover.at, 0, offset)), mover.at, offset
    ):
        return piece.y
    advance_y(collector, mover, move, offset)
    move.stops.x.direction = 0
    advance_x(collector, mover, move, blocked, &axis)
    return piece.y - offset


cdef bint enter_opening_along_x(
    Collector collector, Mover* mover, Sweep* move, FixedVec piece, int64_t rest
) except -1:
    """For a floating body, which may be pressing along y. True if that has used the piece's y."""
    cdef int down = 1 if piece.y > 0 else -1
    cdef int64_t offset
    cdef AxisMove axis
    if free_travel(obstacles(collector, mover, swept(mover.at, 0, down)), mover.at, down):
        return False
    # Once y is blocked, it will not try again by itself, so any opening will do.
    rest = 0 if move.stops.y.direction else rest
    offset = find_opening(collector, mover, True, down, piece.x, rest)
    if offset == 0:
        return False
    advance_x(collector, mover, move, offset, &axis)
    if move.stops.x.direction:
        return False
    move.stops.y.direction = 0
    advance_y(collector, mover, move, piece.y)
    return True
