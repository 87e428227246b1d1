# A point moving along x among grown shapes, which lift and lower it.
#
# The move is cut wherever a shape begins, ends or changes gradient. Within one stretch every shape
# is a straight floor, a straight ceiling or out of the way, so it is enough to look at the far end.
# Steps and pits are settled between stretches, at the exact x of their edges, so the outcome does
# not depend on where a step of the game happens to end.

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from fastmove.collision.motion._body_store cimport Stop
from fastmove.collision.scene._fixed_point cimport FixedVec, magnitude
from fastmove.collision.scene._shape cimport (
    BOTTOM_FACE, TOP_FACE, Shape, ShapeSlice, blocks_sideways, bottom_at, crest_of, free_distance,
    free_travel, into_cut, is_steep_at, is_wall, near_edge, spans, spans_ahead, top_at
)


cdef enum:  # a shape's role in a stretch
    NO_ROLE, FLOOR, CEILING
    STEEP_FLOOR, STEEP_CEILING  # these block the point, rather than lift or lower it


cdef enum MoveResult:  # how a move along one axis ended
    RAISED = -1  # an exception is set
    ARRIVED
    BLOCKED
    SLOWED       # by a slope: the move ends short, but the way is not shut
    UNSETTLED    # the move needs more shapes than were searched for, or a closer look


cdef struct SlopeMove:
    FixedVec at
    int64_t target      # an x
    int64_t ahead       # 1 or -1
    int64_t step        # from `walking_step`, or 0 once the point has left its floor
    int64_t reach       # it crosses a pit in which it has less slack than this
    bint follows_floor  # whether to keep to a floor that slopes away
    bint projects       # whether a slope takes the part of the move that presses into it

    int64_t band_y  # the point may go `band` above and below this y
    int64_t band
    int64_t margin  # the search covered this much more: 0, or the step height

    int64_t far_lip  # the x at which it finishes crossing a pit; or behind it
    int64_t peak     # the least y so far
    int64_t sunk     # how far it has sunk at the edge of a pit
    bint has_moved
    Stop bend        # where a slope (deflected) or a step (blocked) last lifted or lowered it
    bint ramped      # whether any slope has


cdef struct Stretch:
    int64_t end
    int64_t lost       # how much of the move the latest `y_at` spent on slopes
    bint ends_at_edge  # whether the floor may be different at its end
    bint standing      # whether the point is on a walkable floor at its start
    bint grounded      # and whether such a floor goes on ahead
    bint has_wall      # at its start
    bint has_lip       # likewise the low near edge of a one-way floor
    bint has_steep


cdef inline MoveResult follow_slopes(SlopeMove* move, ShapeSlice found) noexcept nogil:
    cdef Stretch stretch
    cdef MoveResult result
    stretch.ends_at_edge = True
    while move.at.x != move.target or (move.step and stretch.ends_at_edge):
        classify_shapes(move, found, &stretch)
        if move.step and not stretch.standing and (move.far_lip - move.at.x) * move.ahead < 0:
            if not move.has_moved:  # it did not start on a floor
                move.step = 0
            elif move.margin < move.step:
                return widen(move)
            else:
                leave_floor(move, found)
                if magnitude(move.at.y - move.band_y) > move.band:
                    return UNSETTLED
                continue
        if move.at.x == move.target:
            break
        result = cross_stretch(move, found, &stretch)
        if result != ARRIVED:
            return result
    return ARRIVED


cdef inline MoveResult widen(SlopeMove* move) noexcept nogil:
    """Most moves meet no step, so the first search leaves out the shapes that one would need."""
    move.margin = move.step
    return UNSETTLED


cdef inline MoveResult cross_stretch(
    SlopeMove* move, ShapeSlice found, Stretch* stretch
) noexcept nogil:
    cdef int64_t start_y = move.at.y, y = start_y
    cdef bint can_pass_under = not stretch.has_wall
    cdef MoveResult result
    if move.step and (stretch.has_wall or stretch.has_lip):
        y = top_of_step(move, found)
        if y != start_y and move.margin < move.step:
            return widen(move)
        if y != start_y and free_travel(found, move.at, y - start_y) == y - start_y:
            move.at.y = y
            classify_shapes(move, found, stretch)
    if stretch.has_wall:
        return BLOCKED
    if move.step and not stretch.grounded and (move.far_lip - move.at.x) * move.ahead <= 0:
        stretch.end = move.at.x + move.ahead  # just over the edge, to see what is below
    result = y_at(move, found, stretch, stretch.end, &y)
    if result != ARRIVED:
        result = last_passable(move, found, stretch, &y)
    if stretch.end == move.at.x:  # a step that leads nowhere is not taken
        can_pass_under &= move.at.y != start_y
        move.at.y = start_y
        if not can_pass_under:
            return result
        classify_shapes(move, found, stretch)
        stretch.has_lip = False
        return cross_stretch(move, found, stretch)
    if magnitude(y - move.band_y) > move.band:
        move.band, move.at.y = 2 * magnitude(y - move.band_y), start_y
        return UNSETTLED
    if y != move.at.y:
        move.ramped, move.bend = True, Stop(0, True, FixedVec(stretch.end, y))
        if y > move.at.y and move.follows_floor and stretch.grounded:
            move.bend.at = move.at  # by the end, it may have come down onto another floor
    elif y != start_y:
        move.bend = Stop(1, False, FixedVec(move.at.x + move.ahead, y))
    move.at, move.peak, move.has_moved = FixedVec(stretch.end, y), min(move.peak, y), True
    if result == ARRIVED:
        move.target -= stretch.lost * move.ahead
    return result


cdef inline void classify_shapes(
    SlopeMove* move, ShapeSlice found, Stretch* stretch
) noexcept nogil:
    """Find the next stretch's end, and each shape's role in it."""
    cdef int64_t x = move.at.x, y = move.at.y, ahead = move.ahead, top, length = INT64_MAX
    cdef bint standing = False, grounded = False, has_wall = False, has_lip = False, is_steep
    cdef Shape* shape
    stretch.has_steep = False
    for shape in found.shapes[:found.count]:
        shape.role = NO_ROLE
        length = cut_at(length, (shape.box.left - x) * ahead)
        length = cut_at(length, (shape.box.right - x) * ahead)
        if shape.run:
            length = cut_at(length, (crest_of(shape) - x) * ahead)
        if not spans_ahead(shape, x, ahead):
            continue
        top = top_at(shape, x)
        is_steep = shape.steep and (into_cut(shape, x) > 0 or into_cut(shape, x + ahead) > 0)
        stretch.has_steep |= is_steep
        if y <= top:
            if shape.faces & TOP_FACE:
                shape.role = STEEP_FLOOR if is_steep and shape.cut_top else FLOOR
                grounded |= y == top and shape.role == FLOOR
                standing |= y == top and spans(shape, x) and not is_steep_at(shape, x, 1)
        elif y >= bottom_at(shape, x):
            if shape.faces & BOTTOM_FACE:
                shape.role = STEEP_CEILING if is_steep and not shape.cut_top else CEILING
        else:
            has_wall |= blocks_sideways(shape, x, ahead)
        has_lip |= is_lip(move, shape)
    stretch.ends_at_edge = length <= (move.target - x) * ahead or not grounded
    stretch.end = x + min(length, (move.target - x) * ahead) * ahead
    stretch.standing, stretch.grounded = standing, grounded
    stretch.has_wall, stretch.has_lip = has_wall, has_lip


cdef inline int64_t cut_at(int64_t length, int64_t distance) noexcept nogil:
    return distance if 0 < distance < length else length


cdef inline bint is_lip(const SlopeMove* move, const Shape* shape) noexcept nogil:
    """Whether a one-way floor begins here, less than a step above the point."""
    cdef int64_t x = move.at.x
    return (
        shape.faces == TOP_FACE and x == near_edge(shape, move.ahead)
        and 0 < move.at.y - top_at(shape, x) < move.step and not is_steep_at(shape, x, 1)
    )


cdef inline int64_t top_of_step(const SlopeMove* move, ShapeSlice found) noexcept nogil:
    """The y on top of the walls or the lips ahead, or the point's own if they are no step."""
    cdef FixedVec at = move.at
    cdef int64_t top, lip = at.y
    cdef const Shape* shape
    while True:
        top = at.y
        for shape in found.shapes[:found.count]:
            if is_wall(shape, at, move.ahead):
                if is_steep_at(shape, at.x, 1):
                    return move.at.y
                top = min(top, top_at(shape, at.x))
            elif is_lip(move, shape):
                lip = min(lip, top_at(shape, at.x))
        if at.y == top == move.at.y:
            top = lip
        if top == at.y:
            return top
        if move.at.y - top >= move.step:
            return move.at.y
        at.y = top


cdef inline void leave_floor(SlopeMove* move, ShapeSlice found) noexcept nogil:
    """The floor has ended: step down, or start to cross a pit, or fall."""
    cdef FixedVec below = FixedVec(move.at.x, move.at.y + free_travel(found, move.at, move.step))
    cdef int64_t edge, slack = move.reach
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if below.y - move.at.y < move.step and free_distance(shape, below, 1) == 0:
            if not is_steep_at(shape, below.x, 1):
                move.at, move.bend = below, Stop(1, False, below)
                return
        edge = near_edge(shape, move.ahead)
        if (
            shape.faces & TOP_FACE and 0 <= (edge - move.at.x) * move.ahead < slack
            and magnitude(top_at(shape, edge) - move.at.y) < move.step
            and not is_steep_at(shape, edge, 1)
        ):
            slack = (edge - move.at.x) * move.ahead
    if slack < move.reach:
        move.far_lip = move.at.x + slack * move.ahead
        if (move.far_lip - move.target) * move.ahead >= 0:
            move.target = move.far_lip + move.ahead
    else:  # below the far lip, however little, so that it is a wall at any step rate
        move.step, move.sunk = 0, free_travel(found, move.at, 1)
        move.at.y += move.sunk


cdef inline MoveResult y_at(
    const SlopeMove* move, ShapeSlice found, Stretch* stretch, int64_t x, int64_t* y
) noexcept nogil:
    """The y at which the point reaches `x` in this stretch, if it can."""
    cdef int64_t floor = INT64_MAX, ceiling = INT64_MIN, surface, push
    cdef double lost = 0
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.role == FLOOR:
            surface = top_at(shape, x)
            floor, push = min(floor, surface), move.at.y - surface
        elif shape.role == CEILING:
            surface = bottom_at(shape, x)
            ceiling, push = max(ceiling, surface), surface - move.at.y
        else:
            continue
        if move.projects and push > 0 and shape.run:
            lost = max(lost, <double>push * shape.rise / shape.run)
    if ceiling > floor:
        return BLOCKED
    y[0] = floor if move.follows_floor and stretch.grounded else min(max(move.at.y, ceiling), floor)
    if stretch.has_steep:
        for shape in found.shapes[:found.count]:
            if shape.role == STEEP_FLOOR and y[0] > top_at(shape, x):
                return BLOCKED
            if shape.role == STEEP_CEILING and y[0] < bottom_at(shape, x):
                return BLOCKED
    if lost > magnitude(move.target - x):
        return SLOWED
    stretch.lost = <int64_t>lost
    return ARRIVED


cdef inline MoveResult last_passable(
    const SlopeMove* move, ShapeSlice found, Stretch* stretch, int64_t* y
) noexcept nogil:
    """Bisect a stretch whose end cannot be reached, and say what lies just beyond the new end."""
    cdef int64_t good = move.at.x, bad = stretch.end, level
    cdef int64_t middle = good + move.ahead  # a body pushing into a wedge is common
    y[0] = move.at.y
    while magnitude(bad - good) > 1:
        if y_at(move, found, stretch, middle, &level) == ARRIVED:
            good, y[0] = middle, level
        else:
            bad = middle
        middle = good + (bad - good) // 2
    stretch.end = good
    return y_at(move, found, stretch, bad, &level)
