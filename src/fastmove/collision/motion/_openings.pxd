# Finds the openings in a wall that a body presses on as it slides along it.

from libc.stdint cimport int64_t

from fastmove.collision.scene._collector cimport Collector, Mover, obstacles
from fastmove.collision.scene._fixed_point cimport FixedVec, magnitude, swept
from fastmove.collision.scene._shape cimport (
    Shape, ShapeSlice, blocks_sideways, bottom_at, spans, top_at, transpose
)


cdef inline int64_t find_opening(
    Collector collector, Mover* mover, bint turned, int press, int64_t slide, int64_t rest
) except? -1:
    """How far along `slide` the first opening is, if `rest` would pass it or is 0. Or else 0.

    The body presses along x and slides along y; or, if `turned`, the other way round.
    """
    cdef FixedVec at = FixedVec(mover.at.y, mover.at.x) if turned else mover.at
    cdef int down = 1 if slide > 0 else -1
    cdef ShapeSlice found = obstacles_beside(collector, mover, turned, press, slide)
    cdef int64_t offset = past_walls(found, at, press, down) - at.y
    turn_shapes(found, turned)
    if not 0 < offset * down <= slide * down:
        return 0
    if rest == 0:
        return offset
    found = obstacles_beside(collector, mover, turned, press, rest)
    cdef bint passes = has_wall_within(found, FixedVec(at.x, at.y + offset), press, rest - offset)
    turn_shapes(found, turned)
    return offset if passes else 0


cdef inline ShapeSlice obstacles_beside(
    Collector collector, Mover* mover, bint turned, int press, int64_t slide
) except *:
    """If they are `turned`, the caller must turn them back."""
    cdef ShapeSlice found = obstacles(
        collector, mover, swept(mover.at, slide, press) if turned else swept(mover.at, press, slide)
    )
    turn_shapes(found, turned)
    return found


cdef inline void turn_shapes(ShapeSlice found, bint turned) noexcept:
    cdef Shape* shape
    if turned:
        for shape in found.shapes[:found.count]:
            transpose(shape)


cdef inline bint is_beside(const Shape* shape, int64_t x, int press) noexcept:
    """Whether a shape would stop a point that pressed on it, at some y."""
    return spans(shape, x + press) and blocks_sideways(shape, x, press)


cdef inline int64_t past_walls(ShapeSlice found, FixedVec at, int press, int down) noexcept:
    """The first y, from the point's, at which it could move one step towards `press`."""
    cdef int64_t x = at.x + press, y = at.y
    cdef const Shape* shape
    cdef bint moved = True
    while moved:
        moved = False
        for shape in found.shapes[:found.count]:
            if is_beside(shape, at.x, press) and top_at(shape, x) < y < bottom_at(shape, x):
                y, moved = bottom_at(shape, x) if down > 0 else top_at(shape, x), True
    return y


cdef inline bint has_wall_within(ShapeSlice found, FixedVec at, int press, int64_t slide) noexcept:
    cdef int64_t x = at.x + press, room
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        room = top_at(shape, x) - at.y if slide > 0 else at.y - bottom_at(shape, x)
        if is_beside(shape, at.x, press) and 0 <= room < magnitude(slide):
            return True
    return False
