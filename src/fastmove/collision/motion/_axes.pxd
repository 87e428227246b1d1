# One mover's move along one axis, against everything else where it stands.

from libc.stdint cimport INT64_MAX, int64_t

from fastmove.collision.motion._body_store cimport Stop
from fastmove.collision.motion._slopes cimport (
    ARRIVED, BLOCKED, RAISED, SLOWED, UNSETTLED, MoveResult, SlopeMove, follow_slopes
)
from fastmove.collision.scene._collector cimport (
    Collector, Mover, forget_obstacles, obstacles, tile_for
)
from fastmove.collision.scene._fixed_point cimport FixedVec, grown, magnitude, swept
from fastmove.collision.scene._shape cimport (
    ALL_FACES, ONE_WAY, SOLID, Shape, ShapeSlice, free_distance, free_travel, is_on_cut_or_crest,
    top_at, transpose
)


cdef enum:
    NOT_LEVEL = -1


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
    Stop bend     # see SlopeMove


cdef inline AxisMove axis_move(int64_t distance, bint follows_floor, bint forced) noexcept nogil:
    cdef FixedVec unset = FixedVec(0, 0)
    return AxisMove(distance, follows_floor, 0, forced, unset, 0, 0, False, Stop(0, False, unset))


cdef inline bint is_set(const Stop* stop) noexcept nogil:
    return stop.direction != 0 or stop.deflected


cdef inline int64_t walking_step(const Mover* mover, const AxisMove* axis) noexcept nogil:
    """The step height of a body that walks on a floor, or else 0.

    It is at least 1, which takes no step, so that every walker sees where its floor ends.
    """
    return max(mover.step, 1) if axis.follows_floor and mover.on_floor else 0


cdef inline void start_slope_move(SlopeMove* move, FixedVec at, int64_t target) noexcept nogil:
    move.at, move.target, move.ahead = at, target, 1 if target > at.x else -1
    move.far_lip, move.peak, move.bend = at.x - move.ahead, at.y, Stop(0, False, at)
    move.step = move.reach = move.margin = move.sunk = 0
    move.follows_floor = move.projects = move.has_moved = move.ramped = False


cdef inline MoveResult trace_x(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """Find where a move would end, without making it."""
    cdef MoveResult result = trace_level(collector, mover, target, axis)
    return trace_slopes(collector, mover, target, axis) if result == UNSETTLED else result


cdef inline MoveResult trace_level(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """The same, or else UNSETTLED if the move may rise or fall."""
    cdef int64_t dx = target - mover.at.x, ahead = 1 if dx > 0 else -1
    cdef int64_t step = walking_step(mover, axis)
    cdef int64_t travel = level_travel(
        obstacles(collector, mover, grown(swept(mover.at, dx + ahead, 0), 0, 1)), mover.at, dx, step
    )
    if travel == NOT_LEVEL:
        return UNSETTLED
    axis.end = FixedVec(mover.at.x + travel * ahead, mover.at.y)
    axis.peak = min(axis.peak, mover.at.y)
    return ARRIVED if axis.end.x == target else BLOCKED


cdef inline int64_t level_travel(
    ShapeSlice found, FixedVec at, int64_t dx, int64_t step
) noexcept nogil:
    """How far a point goes along x, in the usual case: among solid boxes, with no step or edge.

    Which shapes matter is unpredictable, so the loop selects rather than branches.
    """
    cdef int64_t travel = magnitude(dx), floor_length = 0, step_gap = INT64_MAX, near, far
    cdef bint is_unusual = False, is_ahead, is_level, is_over
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        near = shape.box.left - at.x if dx > 0 else at.x - shape.box.right
        far = near + shape.box.right - shape.box.left
        is_ahead = (far > 0) & (shape.faces != 0)
        is_level = is_ahead & (shape.box.top < at.y) & (at.y < shape.box.bottom)
        is_over = is_ahead & (shape.box.top == at.y) & (near < 0)
        is_unusual |= (shape.run != 0) | (shape.kind != SOLID) | is_level & (near < 0)
        travel = min(travel, near if is_level else travel)
        step_gap = min(step_gap, near if is_level & (at.y - shape.box.top < step) else step_gap)
        floor_length = max(floor_length, far if is_over else 0)
    if is_unusual or (step and floor_length and min(floor_length, step_gap) <= travel):
        return NOT_LEVEL
    return travel


cdef inline MoveResult trace_slopes(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """The general case, up and down any slopes and steps."""
    cdef SlopeMove move
    cdef MoveResult result = UNSETTLED
    cdef int64_t distance
    start_slope_move(&move, mover.at, target)
    move.follows_floor, move.projects = axis.follows_floor, mover.floating and not axis.forced
    move.step = walking_step(mover, axis)
    if move.step and mover.step:
        move.reach = axis.reach
    # Enough for 45 degrees.
    move.band = min(magnitude(target - mover.at.x), tile_for(collector.scene, mover).y) + 1
    while result == UNSETTLED:
        move.band_y = move.at.y
        distance = move.target - move.at.x + move.ahead * (1 + (move.reach if move.margin else 0))
        result = follow_slopes(&move, obstacles(
            collector, mover, grown(swept(move.at, distance, 0), 0, move.band + move.margin + 1)
        ))
    axis.end, axis.peak = move.at, min(axis.peak, move.peak)
    axis.sunk, axis.ramped = axis.sunk + move.sunk, axis.ramped or move.ramped
    if is_set(&move.bend):
        axis.bend = move.bend
    return SLOWED if result == ARRIVED and move.projects and move.ramped else result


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
    """Whether a point that is stopped along y is on a slope that it slides along."""
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.run and (floating or shape.steep) and is_on_cut_or_crest(shape, at.x, down):
            if free_distance(shape, at, down) == 0:
                return True
    return False


cdef inline MoveResult slide_y(
    Collector collector, Mover* mover, int64_t target, AxisMove* axis
) except RAISED:
    """Go on from `axis.end` as along x, with the axes swapped. Walkable slopes are then walls."""
    cdef SlopeMove move
    cdef MoveResult result = UNSETTLED
    cdef ShapeSlice found
    cdef Shape* shape
    start_slope_move(&move, FixedVec(axis.end.y, axis.end.x), target)
    move.projects = mover.floating and not axis.forced
    move.band = min(magnitude(target - axis.end.y), tile_for(collector.scene, mover).x) + 1
    while result == UNSETTLED:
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
    if move.ramped or not is_set(&axis.bend):
        axis.bend = Stop(0, move.ramped, FixedVec(move.bend.at.y, move.bend.at.x))
    if result == ARRIVED and (move.projects and move.ramped or not mover.floating):
        return SLOWED
    return result
