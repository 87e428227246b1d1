# A point moving along x among grown shapes, which lift and lower it.
#
# The move is cut wherever a shape begins, ends or changes gradient. Within one stretch every shape
# is a straight floor, a straight ceiling or out of the way, so it is enough to look at the far end.

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from fastmove.collision.scene._fixed_point cimport FixedVec, magnitude
from fastmove.collision.scene._shape cimport (
    PASSABLE, SOLID, Shape, ShapeSlice, bottom_at, crest_of, top_at
)


cdef enum:  # a shape's role in a stretch
    NO_ROLE, FLOOR, CEILING


cdef enum MoveResult:  # how a move along one axis ended
    ARRIVED
    BLOCKED
    SLOWED     # by a slope: the move ends short, but the way is not shut
    LEFT_BAND  # the next stretch leaves the band of y that was searched, so search again


cdef struct SlopeMove:
    FixedVec at
    int64_t target      # an x
    int64_t band_y      # the search for shapes covered `band` above and below this
    int64_t band
    bint follows_floor  # whether to keep to a floor that slopes away
    bint projects       # whether a slope takes the part of the move that presses into it
    bint grounded       # whether this stretch starts on a floor
    bint deflected      # whether a slope has taken some of the move
    int64_t lost        # how much of the move the latest `y_at` spent on slopes


cdef inline MoveResult follow_slopes(SlopeMove* move, ShapeSlice found) noexcept nogil:
    cdef MoveResult result = ARRIVED
    cdef int64_t end, y
    while move.at.x != move.target and result == ARRIVED:
        if not classify_shapes(move, found, &end):
            return BLOCKED
        result = y_at(move, found, end, &y)
        if result != ARRIVED:
            result = last_passable(move, found, &end, &y)
        if magnitude(y - move.band_y) > move.band:
            move.band = 2 * magnitude(y - move.band_y)
            return LEFT_BAND
        move.at = FixedVec(end, y)
        if result == ARRIVED and move.lost:
            move.target += -move.lost if move.target > end else move.lost
            move.deflected = True
    return result


cdef inline bint classify_shapes(SlopeMove* move, ShapeSlice found, int64_t* end) noexcept nogil:
    """Find the next stretch's end and each shape's role in it. False if a wall comes first."""
    cdef int64_t x = move.at.x, ahead = 1 if move.target > x else -1, top
    cdef int64_t length = (move.target - x) * ahead
    cdef Shape* shape
    move.grounded = False
    for shape in found.shapes[:found.count]:
        shape.role = NO_ROLE
        length = cut_at(length, (shape.box.left - x) * ahead)
        length = cut_at(length, (shape.box.right - x) * ahead)
        if shape.run:
            length = cut_at(length, (crest_of(shape) - x) * ahead)
        if shape.kind == PASSABLE or not 2 * shape.box.left < 2 * x + ahead < 2 * shape.box.right:
            continue
        top = top_at(shape, x)
        if move.at.y <= top:
            shape.role = FLOOR
            move.grounded |= move.at.y == top
        elif shape.kind == SOLID:
            if move.at.y < bottom_at(shape, x):
                return False
            shape.role = CEILING
    end[0] = x + length * ahead
    return True


cdef inline int64_t cut_at(int64_t length, int64_t distance) noexcept nogil:
    return distance if 0 < distance < length else length


cdef inline MoveResult y_at(
    SlopeMove* move, ShapeSlice found, int64_t x, int64_t* y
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
    y[0] = floor if move.follows_floor and move.grounded else min(max(move.at.y, ceiling), floor)
    if lost > magnitude(move.target - x):
        return SLOWED
    move.lost = <int64_t>lost
    return ARRIVED


cdef inline MoveResult last_passable(
    SlopeMove* move, ShapeSlice found, int64_t* end, int64_t* y
) noexcept nogil:
    """Bisect a stretch whose end cannot be reached, and say what lies just beyond the new end."""
    cdef int64_t good = move.at.x, bad = end[0], level
    cdef int64_t middle = good + (1 if bad > good else -1)  # a body pushing into a wedge is common
    y[0] = move.at.y
    while magnitude(bad - good) > 1:
        if y_at(move, found, middle, &level) == ARRIVED:
            good, y[0] = middle, level
        else:
            bad = middle
        middle = good + (bad - good) // 2
    end[0] = good
    return y_at(move, found, bad, &level)
