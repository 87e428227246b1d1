"""Shortest straight pushes: out of a solid, or round the corner of one."""

from fastmove.collision._lattice cimport magnitude, swept
from fastmove.collision._scene cimport Found, obstacles, tile_for
from fastmove.collision._surface cimport (
    RUNGS, SOLID, Shape, bottom_at, contains, top_at, transpose
)
from fastmove.collision._sweep cimport free_fall

cdef enum:
    TILES_SIDEWAYS = 32


cdef Spot way_out(Scene scene, const Mover* mover, Spot core, bint leftwards) except *:
    """The shortest straight push that ends clear and takes the core into no new shape, or (0, 0).

    The core has the half size `core`, and the mover's feet. Ties go sideways, then up.
    """
    cdef Spot tile = tile_for(scene, mover), best = Spot(0, 0)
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
            best = Spot(push, 0) if sideways else Spot(0, push)
    return best


cdef Spot way_round(Scene scene, const Mover* mover, Spot offset, int64_t reach) except *:
    """The shortest push, of less than `reach`, across a move along one axis that makes the move
    end clear; or (0, 0). Ties go right or down."""
    cdef Mover moved = mover[0]
    cdef bint sideways = offset.x == 0
    cdef int64_t push
    cdef int ahead
    cdef Spot best = Spot(0, 0)
    moved.at = Spot(mover.at.x + offset.x, mover.at.y + offset.y)
    for ahead in range(1, -2, -2):
        push = first_clear(
            along(scene, &moved, sideways, reach * ahead), place(&moved, sideways), ahead
        )
        if magnitude(push) < reach and push == free_fall(
            along(scene, mover, sideways, push), place(mover, sideways), push
        ):
            reach = magnitude(push)
            best = Spot(push, 0) if sideways else Spot(0, push)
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


cdef inline Spot place(const Mover* mover, bint sideways) noexcept:
    return Spot(mover.at.y, mover.at.x) if sideways else mover.at


cdef int64_t first_clear(Found found, Spot start, int down) noexcept:
    """The offset along y to the first place that is inside no solid."""
    cdef Spot at = start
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
