# One mover's move along one axis, against everything else where it stands.

from libc.stdint cimport int64_t

from fastmove.collision.motion._slopes cimport (
    ARRIVED, BLOCKED, LEFT_BAND, RAISED, SLOWED, MoveResult, SlopeMove, follow_slopes
)
from fastmove.collision.scene._collector cimport (
    Collector, Mover, forget_obstacles, obstacles, tile_for
)
from fastmove.collision.scene._fixed_point cimport FixedVec, grown, magnitude, swept
from fastmove.collision.scene._shape cimport (
    ALL_FACES, ONE_WAY, Shape, ShapeSlice, free_distance, free_travel, is_on_cut, top_at, transpose
)


cdef struct AxisMove:
    int64_t distance
    bint follows_floor  # along x: whether to keep to the floor, and to take steps if it is on one
    int64_t reach       # along x: see SlopeMove
    bint forced         # by a platform: all bodies give way, and no slope takes any of the move
    # What happened.
    FixedVec end
    int64_t peak  # the least y on the way
    int64_t sunk  # at the edge of a pit
    bint ramped   # along x, a slope lifted or lowered it; along y, it slid along one


cdef inline AxisMove axis_move(int64_t distance, bint follows_floor, bint forced) noexcept nogil:
    return AxisMove(distance, follows_floor, 0, forced, FixedVec(0, 0), 0, 0, False)


cdef inline void start_slope_move(SlopeMove* move, FixedVec at, int64_t target) noexcept nogil:
    move.at, move.target, move.ahead = at, target, 1 if target > at.x else -1
    move.far_lip, move.peak = at.x - move.ahead, at.y
    move.step = move.reach = move.margin = move.sunk = 0
    move.follows_floor = move.projects = move.has_moved = move.ramped = move.deflected = False


cdef inline MoveResult trace_x(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """Find where a move up and down any slopes and steps would end, without making it."""
    cdef SlopeMove move
    cdef MoveResult result = LEFT_BAND
    cdef int64_t distance
    start_slope_move(&move, mover.at, target)
    move.follows_floor, move.projects = axis.follows_floor, mover.floating and not axis.forced
    if axis.follows_floor and mover.on_floor:
        move.step, move.reach = mover.step, axis.reach
    # Enough for 45 degrees.
    move.band = min(magnitude(target - mover.at.x), tile_for(collector.scene, mover).y) + 1
    while result == LEFT_BAND:
        move.band_y = move.at.y
        distance = move.target - move.at.x + move.ahead * (1 + (move.reach if move.margin else 0))
        result = follow_slopes(&move, obstacles(
            collector, mover, grown(swept(move.at, distance, 0), 0, move.band + move.margin + 1)
        ))
    axis.end, axis.peak = move.at, min(axis.peak, move.peak)
    axis.sunk, axis.ramped = axis.sunk + move.sunk, axis.ramped or move.ramped
    return SLOWED if result == ARRIVED and move.deflected else result


cdef inline MoveResult trace_y(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """The same along y, where it slides along steep slopes or, if it is floating, along any."""
    cdef int64_t dy = target - mover.at.y
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, 0, dy))
    axis.end = FixedVec(mover.at.x, mover.at.y + free_travel(found, mover.at, dy))
    if axis.end.y == target:
        return ARRIVED
    if not is_on_slide(found, axis.end, 1 if dy > 0 else -1, mover.floating):
        return BLOCKED
    axis.ramped = True
    return slide_y(collector, mover, target, axis)


cdef inline bint is_on_slide(ShapeSlice found, FixedVec at, int down, bint floating) noexcept nogil:
    """Whether all that stops a point along y is slopes that it slides along."""
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if free_distance(shape, at, down) == 0 and not (
            (floating or shape.steep) and is_on_cut(shape, at.x, down)
        ):
            return False
    return True


cdef inline MoveResult slide_y(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """Go on from `axis.end` as along x, with the axes swapped. Walkable slopes are then walls."""
    cdef SlopeMove move
    cdef MoveResult result = LEFT_BAND
    cdef ShapeSlice found
    cdef Shape* shape
    start_slope_move(&move, FixedVec(axis.end.y, axis.end.x), target)
    move.projects = mover.floating and not axis.forced
    move.band = min(magnitude(target - axis.end.y), tile_for(collector.scene, mover).x) + 1
    while result == LEFT_BAND:
        move.band_y = move.at.y
        found = obstacles(
            collector, mover, grown(swept(axis.end, 0, move.target - axis.end.y), move.band + 1, 0)
        )
        forget_obstacles(collector)
        for shape in found.shapes[:found.count]:
            if shape.run and shape.kind == ONE_WAY:  # solid from above, and else not there
                shape.faces = ALL_FACES if axis.end.y <= top_at(shape, axis.end.x) else 0
            shape.steep = shape.run != 0 and not (shape.steep or mover.floating)
            transpose(shape)
        result = follow_slopes(&move, found)
        axis.end = FixedVec(move.at.y, move.at.x)
    return SLOWED if result == ARRIVED and (move.deflected or not mover.floating) else result
