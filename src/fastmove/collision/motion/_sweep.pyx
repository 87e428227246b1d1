"""The general sweep: a box moves along x, then y, and meets every shape on the way.

Also the shortest straight pushes that take a box out of a solid, or round the corner of one.
"""

from libc.math cimport ceil

from fastmove.collision.motion._slopes cimport (
    ARRIVED, BLOCKED, LEFT_BAND, SLOWED, MoveResult, SlopeMove, follow_slopes
)
from fastmove.collision.scene._collector cimport obstacles, tile_for
from fastmove.collision.scene._fixed_point cimport Box, grown, magnitude, round_to_int, swept
from fastmove.collision.scene._shape cimport (
    NO_SOURCE, PASSABLE, SOLID, Shape, bottom_at, contains, free_distance, top_at, transpose
)


cdef enum:
    # After this many, the rest of a move takes longer pieces. They still miss nothing, and only
    # follow the straight line less closely. Crossing the largest layer takes half as many.
    MAX_PIECES = 1 << 17
    MAX_TILES_SIDEWAYS = 32  # how far to the side an embedded body looks for a way out


cdef struct SplitMove:  # a long move, made in pieces so that it follows its straight line
    FixedVec offset
    double pieces  # how many there are, each at most a tile long
    int taken      # how many have been made
    bint follows_floor
    Stops* stops


cdef int sweep(
    Collector collector, Mover* mover, FixedVec offset, bint follows_floor, Stops* stops
) except -1:
    """`follows_floor` keeps a box on its floor, for as long as the floor is continuous."""
    cdef FixedVec tile = tile_for(collector.scene, mover)
    cdef double pieces = max(
        ceil(<double>magnitude(offset.x) / tile.x), ceil(<double>magnitude(offset.y) / tile.y), 1.0
    )
    cdef SplitMove move = SplitMove(offset, pieces, 0, follows_floor, stops)
    stops.x.direction = stops.y.direction = stops.x.deflected = stops.y.deflected = 0
    return sweep_pieces(collector, mover, &move, 0, <int64_t>pieces)


cdef int sweep_pieces(
    Collector collector, Mover* mover, SplitMove* move, int64_t first, int64_t end
) except -1:
    """Make the pieces from `first` to `end`, merged into one where that gives the same result."""
    cdef Stops* stops = move.stops
    cdef int64_t dx = 0 if stops.x.direction else piece_length(move, move.offset.x, first, end)
    cdef int64_t dy = 0 if stops.y.direction else piece_length(move, move.offset.y, first, end)
    cdef Box region
    cdef MoveResult result
    if end - first > 1 and (dx or dy) and move.taken < MAX_PIECES:
        region = grown(swept(mover.at, dx, dy), mover.half.x + 1, mover.half.y + 1)
        if collector.scene.meets_layer(region, mover.mask) or (
            dx and dy and collector.meets_off_grid(region, mover.mask)
        ):
            sweep_pieces(collector, mover, move, first, (first + end) // 2)
            return sweep_pieces(collector, mover, move, (first + end) // 2, end)
    move.taken += 1
    if dx:
        result = step_x(collector, mover, dx, move.follows_floor)
        record_stop(&stops.x, result, dx, mover.at)
    if dy:
        result = (step_y_floating if mover.floating else step_y)(collector, mover, dy)
        record_stop(&stops.y, result, dy, mover.at)
    return 0


cdef inline void record_stop(Stop* stop, MoveResult result, int64_t distance, FixedVec at) noexcept:
    if result == BLOCKED:
        stop[0] = Stop(1 if distance > 0 else -1, False, at)
    elif result == SLOWED:
        stop[0] = Stop(0, True, at)


cdef inline int64_t piece_length(
    const SplitMove* move, int64_t total, double first, double end
) noexcept:
    if move.pieces == 1:
        return total
    return round_to_int(total * (end / move.pieces)) - round_to_int(total * (first / move.pieces))


cdef MoveResult step_x(
    Collector collector, Mover* mover, int64_t dx, bint follows_floor
) except LEFT_BAND:
    """Move sideways, up and down any slopes, until a wall or too narrow a gap."""
    cdef SlopeMove move = new_slope_move(mover, mover.at, dx, follows_floor)
    cdef MoveResult result = LEFT_BAND
    cdef Box centers
    move.band = min(magnitude(dx), tile_for(collector.scene, mover).y) + 1  # enough for 45 degrees
    while result == LEFT_BAND:
        move.band_y = move.at.y
        centers = grown(swept(move.at, move.target - move.at.x, 0), 0, move.band + 1)
        result = follow_slopes(&move, obstacles(collector, mover, centers))
    mover.at = move.at
    return SLOWED if result == ARRIVED and move.deflected else result


cdef inline SlopeMove new_slope_move(
    const Mover* mover, FixedVec at, int64_t distance, bint follows_floor
) noexcept:
    # A platform's push is never lost on a slope: the body must get out of its way.
    cdef bint projects = mover.floating and mover.ignored == NO_SOURCE
    return SlopeMove(at, at.x + distance, 0, 0, follows_floor, projects, False, False, 0)


cdef MoveResult step_y(Collector collector, Mover* mover, int64_t dy) except LEFT_BAND:
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, 0, dy))
    cdef int64_t moved = free_travel(found, mover.at, dy)
    mover.at.y += moved
    return ARRIVED if moved == dy else BLOCKED


cdef int64_t free_travel(ShapeSlice found, FixedVec at, int64_t dy) noexcept:
    """How much of a vertical move a point can make. Shapes that it is inside do not count."""
    cdef int down = 1 if dy > 0 else -1
    cdef int64_t free = dy * down, room
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        room = free_distance(shape, at, down)
        if 0 <= room < free:
            free = room
    return free * down


cdef MoveResult step_y_floating(Collector collector, Mover* mover, int64_t dy) except LEFT_BAND:
    """A top-down body slides along slopes on this axis too: `step_x`, with the axes swapped."""
    cdef SlopeMove move = new_slope_move(mover, FixedVec(mover.at.y, mover.at.x), dy, False)
    cdef MoveResult result = LEFT_BAND
    cdef ShapeSlice found
    cdef Shape* shape
    move.band = min(magnitude(dy), tile_for(collector.scene, mover).x) + 1
    while result == LEFT_BAND:
        move.band_y = move.at.y
        found = obstacles(
            collector, mover, grown(swept(mover.at, 0, move.target - mover.at.y), move.band + 1, 0)
        )
        for shape in found.shapes[:found.count]:
            if shape.kind != SOLID and shape.kind != PASSABLE:  # solid from above, else not there
                shape.kind = SOLID if mover.at.y <= top_at(shape, mover.at.x) else PASSABLE
            transpose(shape)
        result = follow_slopes(&move, found)
        mover.at = FixedVec(move.at.y, move.at.x)
    return SLOWED if result == ARRIVED and move.deflected else result


cdef FixedVec push_clear(
    Collector collector, const Mover* mover, FixedVec core, bint leftwards
) except *:
    """The shortest straight push that ends clear and takes the core into no new shape, or (0, 0).

    The core is the box before it grew: it has the half size `core`, and the mover's feet.
    Ties go sideways, then up.
    """
    cdef FixedVec tile = tile_for(collector.scene, mover), best = FixedVec(0, 0)
    cdef Mover inner = mover[0]
    cdef int64_t reach, push, shortest = 0
    cdef int turn, ahead
    cdef bint sideways
    cdef ShapeSlice found
    inner.half, inner.at.y = core, mover.at.y + mover.half.y - core.y
    for turn in range(4):
        sideways = turn < 2
        ahead = 1 if turn == 3 or (sideways and turn == leftwards) else -1
        reach = MAX_TILES_SIDEWAYS * tile.x if sideways else 2 * mover.half.y + tile.y
        if shortest:
            reach = min(reach, shortest - 1)
        found = obstacles_along(collector, mover, sideways, reach * ahead)
        push = first_clear(found, turned_center(mover, sideways), ahead)
        if 0 < magnitude(push) <= reach and push == free_travel(
            obstacles_along(collector, &inner, sideways, push),
            turned_center(&inner, sideways),
            push,
        ):
            shortest = magnitude(push)
            best = FixedVec(push, 0) if sideways else FixedVec(0, push)
    return best


cdef FixedVec push_round(
    Collector collector, const Mover* mover, FixedVec offset, int64_t reach
) except *:
    """The shortest push, of less than `reach`, across a move along one axis that makes the move
    end clear; or (0, 0). Ties go right or down."""
    cdef Mover moved = mover[0]
    cdef bint sideways = offset.x == 0
    cdef int64_t push
    cdef int ahead
    cdef ShapeSlice found
    cdef FixedVec best = FixedVec(0, 0)
    moved.at = FixedVec(mover.at.x + offset.x, mover.at.y + offset.y)
    for ahead in range(1, -2, -2):
        found = obstacles_along(collector, &moved, sideways, reach * ahead)
        push = first_clear(found, turned_center(&moved, sideways), ahead)
        if magnitude(push) < reach and push == free_travel(
            obstacles_along(collector, mover, sideways, push), turned_center(mover, sideways), push
        ):
            reach = magnitude(push)
            best = FixedVec(push, 0) if sideways else FixedVec(0, push)
    return best


cdef ShapeSlice obstacles_along(
    Collector collector, const Mover* mover, bint sideways, int64_t distance
) except *:
    """The obstacles on a straight move, turned so that the move is along y."""
    cdef Shape* shape
    if not sideways:
        return obstacles(collector, mover, swept(mover.at, 0, distance))
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, distance, 0))
    for shape in found.shapes[:found.count]:
        transpose(shape)
        if shape.kind != SOLID:
            shape.kind = PASSABLE
    return found


cdef inline FixedVec turned_center(const Mover* mover, bint sideways) noexcept:
    return FixedVec(mover.at.y, mover.at.x) if sideways else mover.at


cdef int64_t first_clear(ShapeSlice found, FixedVec start, int down) noexcept:
    """The offset along y to the first place that is inside no solid."""
    cdef FixedVec at = start
    cdef const Shape* shape
    cdef Py_ssize_t number
    cdef bint moved = True
    while moved:
        moved = False
        for number in range(found.count):  # tiles come in order, so one pass crosses a wall
            shape = &found.shapes[number if down > 0 else found.count - 1 - number]
            if shape.kind == SOLID and contains(shape, at):
                at.y = bottom_at(shape, at.x) if down > 0 else top_at(shape, at.x)
                moved = True
    return at.y - start.y
