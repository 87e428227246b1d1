"""The shortest straight pushes that take a box out of a solid, or round the corner of one."""

from fastmove.collision.scene._collector cimport forget_obstacles, obstacles, tile_for
from fastmove.collision.scene._fixed_point cimport magnitude, swept
from fastmove.collision.scene._shape cimport (
    NO_ENTRY, ONE_WAY, SOLID, Shape, ShapeSlice, bottom_at, contains, free_travel, top_at, transpose
)


cdef enum:
    MAX_TILES_SIDEWAYS = 32  # how far to the side an embedded body looks for a way out


cdef FixedVec push_clear(
    Collector collector, const Mover* mover, FixedVec core, bint leftwards
) except *:
    """The shortest straight push that ends clear and takes the core into no new shape, or (0, 0).

    The core is the box before it grew: it has the half size `core`, and the mover's feet.
    Ties go sideways, then up. Bodies do not count, since they never embed or crush one another.
    """
    cdef FixedVec tile = tile_for(collector.scene, mover), best = FixedVec(0, 0)
    cdef Mover outer = mover[0], inner
    cdef int64_t reach, push, shortest = 0
    cdef int turn, ahead
    cdef bint sideways
    cdef ShapeSlice found
    outer.caches, outer.body_mask = False, 0
    inner = outer
    inner.half, inner.at.y = core, mover.at.y + mover.half.y - core.y
    for turn in range(4):
        sideways = turn < 2
        ahead = 1 if turn == 3 or (sideways and turn == leftwards) else -1
        reach = MAX_TILES_SIDEWAYS * tile.x if sideways else 2 * mover.half.y + tile.y
        if shortest:
            reach = min(reach, shortest - 1)
        found = obstacles_along(collector, &outer, sideways, reach * ahead)
        push = first_clear(found, turned_center(mover, sideways), ahead)
        if 0 < magnitude(push) <= reach and push == free_travel(
            obstacles_along(collector, &inner, sideways, push),
            turned_center(&inner, sideways),
            push,
        ):
            shortest = magnitude(push)
            best = FixedVec(push, 0) if sideways else FixedVec(0, push)
    return best


cdef FixedVec clip_to_bodies(Collector collector, Mover* mover, FixedVec push) except *:
    """As much of a straight push as takes the mover into no solid body."""
    cdef ShapeSlice found = obstacles_along(collector, mover, push.x != 0, push.x + push.y)
    cdef Shape* shape
    for shape in found.shapes[:found.count]:
        shape.faces = 0 if shape.entry == NO_ENTRY else shape.faces
    forget_obstacles(collector)
    cdef int64_t travel = free_travel(found, turned_center(mover, push.x != 0), push.x + push.y)
    return FixedVec(travel, 0) if push.x else FixedVec(0, travel)


cdef FixedVec push_round(
    Collector collector, Mover* mover, FixedVec offset, int64_t reach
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
    Collector collector, Mover* mover, bint sideways, int64_t distance
) except *:
    """The obstacles on a straight move, turned so that the move is along y."""
    cdef Shape* shape
    if not sideways:
        return obstacles(collector, mover, swept(mover.at, 0, distance))
    cdef ShapeSlice found = obstacles(collector, mover, swept(mover.at, distance, 0))
    forget_obstacles(collector)
    for shape in found.shapes[:found.count]:
        if shape.run and shape.kind == ONE_WAY:  # turned, its face would be a wall
            shape.faces = 0
        transpose(shape)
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
