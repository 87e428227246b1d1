"""The general sweep: a box moves along x, then y, and meets every shape on the way."""

from libc.math cimport ceil

from fastmove.collision.motion._slopes cimport (
    ARRIVED, BLOCKED, SLOWED, STRAYED, Glide, Glided, glide
)
from fastmove.collision.scene._fixed_point cimport Box, grown, magnitude, nearest, swept
from fastmove.collision.scene._scene cimport NOTHING, obstacles, tile_for
from fastmove.collision.scene._shape cimport (
    RUNGS, SOLID, Shape, bottom_at, contains, room_before, top_at, transpose
)


cdef enum:
    # After this many, the rest of a move takes longer pieces. They still miss nothing, and only
    # follow the straight line less closely. Crossing the largest layer takes half as many.
    MOST_PIECES = 1 << 17


cdef struct Journey:
    FixedVec offset
    double pieces  # how many there are, each at most a tile long
    int taken
    bint follows
    Stops* stops


cdef int sweep(Scene scene, Mover* mover, FixedVec offset, bint follows, Stops* stops) except -1:
    """`follows` keeps a box that is on a floor on it, for as long as the floor is continuous."""
    cdef FixedVec tile = tile_for(scene, mover)
    cdef double pieces = max(
        ceil(<double>magnitude(offset.x) / tile.x), ceil(<double>magnitude(offset.y) / tile.y), 1.0
    )
    cdef Journey journey = Journey(offset, pieces, 0, follows, stops)
    stops.x.direction = stops.y.direction = stops.x.glanced = stops.y.glanced = 0
    return travel(scene, mover, &journey, 0, <int64_t>pieces)


cdef int travel(Scene scene, Mover* mover, Journey* journey, int64_t first, int64_t end) except -1:
    """Make the pieces from `first` to `end`: as one, wherever that comes to the same."""
    cdef Stops* stops = journey.stops
    cdef int64_t dx = 0 if stops.x.direction else share(journey, journey.offset.x, first, end)
    cdef int64_t dy = 0 if stops.y.direction else share(journey, journey.offset.y, first, end)
    cdef Box region
    if end - first > 1 and (dx or dy) and journey.taken < MOST_PIECES:
        region = grown(swept(mover.at, dx, dy), mover.half.x + 1, mover.half.y + 1)
        if scene.meets_layer(region, mover.mask) or (
            dx and dy and scene.meets_loose(region, mover.mask)
        ):
            travel(scene, mover, journey, first, (first + end) // 2)
            return travel(scene, mover, journey, (first + end) // 2, end)
    journey.taken += 1
    if dx:
        note(&stops.x, step_x(scene, mover, dx, journey.follows), dx, mover.at)
    if dy:
        note(&stops.y, (float_y if mover.floating else step_y)(scene, mover, dy), dy, mover.at)
    return 0


cdef inline void note(Stop* stop, Glided result, int64_t distance, FixedVec at) noexcept:
    if result == BLOCKED:
        stop[0] = Stop(1 if distance > 0 else -1, False, at)
    elif result == SLOWED:
        stop[0] = Stop(0, True, at)


cdef inline int64_t share(const Journey* journey, int64_t total, double first, double end) noexcept:
    if journey.pieces == 1:
        return total
    return nearest(total * (end / journey.pieces)) - nearest(total * (first / journey.pieces))


cdef Glided step_x(Scene scene, Mover* mover, int64_t dx, bint follows) except STRAYED:
    """Move sideways, up and down any slopes, until a wall or too narrow a gap."""
    cdef Glide move = new_glide(mover, mover.at, dx, follows)
    cdef Glided result = STRAYED
    cdef Box centers
    move.band = min(magnitude(dx), tile_for(scene, mover).y) + 1  # enough for 45 degrees
    while result == STRAYED:
        move.band_y = move.at.y
        centers = grown(swept(move.at, move.target - move.at.x, 0), 0, move.band + 1)
        result = glide(&move, obstacles(scene, mover, centers))
    mover.at = move.at
    return SLOWED if result == ARRIVED and move.glanced else result


cdef inline Glide new_glide(const Mover* mover, FixedVec at, int64_t distance, bint follows) noexcept:
    # A platform's push is never lost on a slope: the body must get out of its way.
    cdef bint projects = mover.floating and mover.ignored == NOTHING
    return Glide(at, at.x + distance, 0, 0, follows, projects, False, False, 0)


cdef Glided step_y(Scene scene, Mover* mover, int64_t dy) except STRAYED:
    cdef int64_t moved = free_fall(obstacles(scene, mover, swept(mover.at, 0, dy)), mover.at, dy)
    mover.at.y += moved
    return ARRIVED if moved == dy else BLOCKED


cdef int64_t free_fall(Found found, FixedVec at, int64_t dy) noexcept:
    """How much of a vertical move a point can make. Shapes that it is inside do not count."""
    cdef int down = 1 if dy > 0 else -1
    cdef int64_t free = dy * down, room
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        room = room_before(shape, at, down)
        if 0 <= room < free:
            free = room
    return free * down


cdef Glided float_y(Scene scene, Mover* mover, int64_t dy) except STRAYED:
    """A top-down body slides along slopes on this axis too: `step_x`, with the axes swapped."""
    cdef Glide move = new_glide(mover, FixedVec(mover.at.y, mover.at.x), dy, False)
    cdef Glided result = STRAYED
    cdef Found found
    cdef Shape* shape
    move.band = min(magnitude(dy), tile_for(scene, mover).x) + 1
    while result == STRAYED:
        move.band_y = move.at.y
        found = obstacles(
            scene, mover, grown(swept(mover.at, 0, move.target - mover.at.y), move.band + 1, 0)
        )
        for shape in found.shapes[:found.count]:
            if shape.kind != SOLID and shape.kind != RUNGS:  # solid from above, else not there
                shape.kind = SOLID if mover.at.y <= top_at(shape, mover.at.x) else RUNGS
            transpose(shape)
        result = glide(&move, found)
        mover.at = FixedVec(move.at.y, move.at.x)
    return SLOWED if result == ARRIVED and move.glanced else result


# Shortest straight pushes: out of a solid, or round the corner of one.


cdef enum:
    TILES_SIDEWAYS = 32


cdef FixedVec way_out(Scene scene, const Mover* mover, FixedVec core, bint leftwards) except *:
    """The shortest straight push that ends clear and takes the core into no new shape, or (0, 0).

    The core has the half size `core`, and the mover's feet. Ties go sideways, then up.
    """
    cdef FixedVec tile = tile_for(scene, mover), best = FixedVec(0, 0)
    cdef Mover inner = mover[0]
    cdef int64_t reach, push, shortest = 0
    cdef int turn, ahead
    cdef bint sideways
    cdef Found found
    inner.half, inner.at.y = core, mover.at.y + mover.half.y - core.y
    for turn in range(4):
        sideways = turn < 2
        ahead = 1 if turn == 3 or (sideways and turn == leftwards) else -1
        reach = TILES_SIDEWAYS * tile.x if sideways else 2 * mover.half.y + tile.y
        if shortest:
            reach = min(reach, shortest - 1)
        found = along(scene, mover, sideways, reach * ahead)
        push = first_clear(found, place(mover, sideways), ahead)
        if 0 < magnitude(push) <= reach and push == free_fall(
            along(scene, &inner, sideways, push), place(&inner, sideways), push
        ):
            shortest = magnitude(push)
            best = FixedVec(push, 0) if sideways else FixedVec(0, push)
    return best


cdef FixedVec way_round(Scene scene, const Mover* mover, FixedVec offset, int64_t reach) except *:
    """The shortest push, of less than `reach`, across a move along one axis that makes the move
    end clear; or (0, 0). Ties go right or down."""
    cdef Mover moved = mover[0]
    cdef bint sideways = offset.x == 0
    cdef int64_t push
    cdef int ahead
    cdef FixedVec best = FixedVec(0, 0)
    moved.at = FixedVec(mover.at.x + offset.x, mover.at.y + offset.y)
    for ahead in range(1, -2, -2):
        push = first_clear(
            along(scene, &moved, sideways, reach * ahead), place(&moved, sideways), ahead
        )
        if magnitude(push) < reach and push == free_fall(
            along(scene, mover, sideways, push), place(mover, sideways), push
        ):
            reach = magnitude(push)
            best = FixedVec(push, 0) if sideways else FixedVec(0, push)
    return best


cdef Found along(Scene scene, const Mover* mover, bint sideways, int64_t distance) except *:
    """The obstacles on a straight move, turned so that the move is along y."""
    cdef Shape* shape
    if not sideways:
        return obstacles(scene, mover, swept(mover.at, 0, distance))
    cdef Found found = obstacles(scene, mover, swept(mover.at, distance, 0))
    for shape in found.shapes[:found.count]:
        transpose(shape)
        if shape.kind != SOLID:
            shape.kind = RUNGS
    return found


cdef inline FixedVec place(const Mover* mover, bint sideways) noexcept:
    return FixedVec(mover.at.y, mover.at.x) if sideways else mover.at


cdef int64_t first_clear(Found found, FixedVec start, int down) noexcept:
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
