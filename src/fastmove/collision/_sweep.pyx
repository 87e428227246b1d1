"""The general sweep: a box moves along x, then y, and meets every shape on the way."""

from libc.math cimport ceil

from fastmove.collision._glide cimport ARRIVED, BLOCKED, SLOWED, STRAYED, Glide, Glided, glide
from fastmove.collision._lattice cimport Box, grown, magnitude, nearest, swept
from fastmove.collision._scene cimport NOTHING, tile_for, obstacles
from fastmove.collision._surface cimport RUNGS, SOLID, Shape, room_before, top_at, transpose

cdef enum:
    # After this many, the rest of a move takes longer pieces. They still miss nothing, and only
    # follow the straight line less closely. Crossing the largest layer takes half as many.
    MOST_PIECES = 1 << 17


cdef struct Journey:
    Spot offset
    double pieces  # how many there are, each at most a tile long
    int taken
    bint follows
    Stops* stops


cdef int sweep(Scene scene, Mover* mover, Spot offset, bint follows, Stops* stops) except -1:
    """`follows` keeps a box that is on a floor on it, for as long as the floor is continuous."""
    cdef Spot tile = tile_for(scene, mover)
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


cdef inline void note(Stop* stop, Glided result, int64_t distance, Spot at) noexcept:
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


cdef inline Glide new_glide(const Mover* mover, Spot at, int64_t distance, bint follows) noexcept:
    # A platform's push is never lost on a slope: the body must get out of its way.
    cdef bint projects = mover.floating and mover.ignored == NOTHING
    return Glide(at, at.x + distance, 0, 0, follows, projects, False, False, 0)


cdef Glided step_y(Scene scene, Mover* mover, int64_t dy) except STRAYED:
    cdef int64_t moved = free_fall(obstacles(scene, mover, swept(mover.at, 0, dy)), mover.at, dy)
    mover.at.y += moved
    return ARRIVED if moved == dy else BLOCKED


cdef int64_t free_fall(Found found, Spot at, int64_t dy) noexcept:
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
    cdef Glide move = new_glide(mover, Spot(mover.at.y, mover.at.x), dy, False)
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
        mover.at = Spot(move.at.y, move.at.x)
    return SLOWED if result == ARRIVED and move.glanced else result
