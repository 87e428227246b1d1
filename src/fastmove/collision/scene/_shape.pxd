# One shape, and a point against it.
#
# Every shape is a box, perhaps with a triangle cut off one corner. Growing the box by half of a
# body's size, and leaving the cut as it is, gives the places where that body's centre may not be.
# Swapping x and y gives a shape of the same kind, so code written for one axis serves both.

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, meets, nearest, scaled


cdef enum:  # what a shape does; the values of shapes.Outline.kind
    SOLID, ONE_WAY, LADDER
    RUNGS  # a ladder with another on top, which is no floor


cdef enum:
    NO_CELL = -1
    EDGE = -1  # the source of the world's bounds


cdef struct Shape:
    Box box
    int64_t run       # the cut's width, or 0 for none
    int64_t rise      # and its height
    int64_t source    # the serial number of its layer, static or platform
    int32_t cell      # its tile's index, or NO_CELL
    uint32_t layers   # collision layer bits
    uint8_t kind
    uint8_t cut_left  # which corner is cut
    uint8_t cut_top
    uint8_t moving    # whether it is a platform
    uint8_t role      # scratch, for a sweep


cdef struct Outline:  # a shape in fractions of a box; laid out as a row of shapes.Outline values
    double left
    double top
    double right
    double bottom
    double knee  # the y at which a cut meets the side
    double cut_left
    double cut_top
    double kind


cdef inline int64_t between(int64_t low, int64_t high, double fraction) noexcept nogil:
    return low + nearest((high - low) * fraction)


cdef inline void make_plain(Shape* shape, Box box, int kind) noexcept nogil:
    """An uncut shape, from the edge of the world until its maker says otherwise."""
    shape.box, shape.kind, shape.source, shape.cell = box, kind, EDGE, NO_CELL
    shape.run = shape.rise = shape.layers = shape.cut_left = shape.cut_top = shape.moving = 0


cdef inline void fit(Shape* shape, const Outline* outline, Box frame) noexcept nogil:
    """The shape that an outline makes in a frame."""
    cdef int64_t knee = between(frame.top, frame.bottom, outline.knee)
    cdef Box box = Box(
        between(frame.left, frame.right, outline.left),
        between(frame.top, frame.bottom, outline.top),
        between(frame.left, frame.right, outline.right),
        between(frame.top, frame.bottom, outline.bottom),
    )
    make_plain(shape, box, <int>outline.kind)
    shape.cut_left, shape.cut_top = outline.cut_left != 0, outline.cut_top != 0
    shape.rise = knee - box.top if shape.cut_top else box.bottom - knee
    shape.run = box.right - box.left if shape.rise else 0


cdef inline void transpose(Shape* shape) noexcept nogil:
    shape.box = Box(shape.box.top, shape.box.left, shape.box.bottom, shape.box.right)
    if shape.run:
        shape.run, shape.rise = shape.rise, shape.run
        shape.cut_left, shape.cut_top = shape.cut_top, shape.cut_left


cdef inline int64_t crest_of(const Shape* shape) noexcept nogil:
    """The x at which the cut ends."""
    return shape.box.left + shape.run if shape.cut_left else shape.box.right - shape.run


cdef inline int64_t into_cut(const Shape* shape, int64_t x) noexcept nogil:
    """How far x lies from the crest towards the cut corner."""
    cdef int64_t past = crest_of(shape) - x if shape.cut_left else x - crest_of(shape)
    return min(max(past, 0), shape.run)


# Both surfaces are rounded away from the solid, which for points of the lattice is exact.
cdef inline int64_t top_at(const Shape* shape, int64_t x) noexcept nogil:
    if shape.run and shape.cut_top:
        return shape.box.top + scaled(into_cut(shape, x), shape.rise, shape.run)
    return shape.box.top


cdef inline int64_t bottom_at(const Shape* shape, int64_t x) noexcept nogil:
    if shape.run and not shape.cut_top:
        return shape.box.bottom - scaled(into_cut(shape, x), shape.rise, shape.run)
    return shape.box.bottom


cdef inline bint spans(const Shape* shape, int64_t x) noexcept nogil:
    return shape.box.left < x < shape.box.right


cdef inline bint contains(const Shape* shape, FixedVec spot) noexcept nogil:
    return spans(shape, spot.x) and top_at(shape, spot.x) < spot.y < bottom_at(shape, spot.x)


cdef inline bint overlaps(const Shape* shape, Box box) noexcept nogil:
    cdef int64_t x = box.right if shape.cut_left else box.left  # where the shape is thickest
    return meets(shape.box, box) and top_at(shape, x) < box.bottom and box.top < bottom_at(shape, x)


cdef inline bint can_recede(const Shape* shape) noexcept nogil:
    """Whether this is a one-way floor that can get back under a body which is dropping through."""
    return shape.kind == ONE_WAY and (shape.run != 0 or shape.moving)


cdef inline int64_t room_before(const Shape* shape, FixedVec spot, int down) noexcept nogil:
    """How far a point can go down (1) or up (-1) until the shape stops it; negative if never."""
    if not spans(shape, spot.x) or shape.kind == RUNGS:
        return -1
    if down > 0:
        return top_at(shape, spot.x) - spot.y
    return spot.y - bottom_at(shape, spot.x) if shape.kind == SOLID else -1


cdef inline Point cut_normal(const Shape* shape) noexcept nogil:
    cdef double run = shape.run, rise = shape.rise
    cdef double length = sqrt(run * run + rise * rise)
    return Point(
        (-rise if shape.cut_left else rise) / length, (-run if shape.cut_top else run) / length
    )
