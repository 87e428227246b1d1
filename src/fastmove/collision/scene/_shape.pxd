# One shape, and tests of a point against it.
#
# Every shape is a box, perhaps with a triangle cut off one corner. Growing the box by half of a
# body's size, and leaving the cut as it is, gives the places where that body's centre may not be.
# Swapping x and y gives a shape of the same kind, so code written for one axis serves both.

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, push
from fastmove.collision.scene._fixed_point cimport (
    Box, FixedVec, meets, multiply_divide, round_to_int
)


cdef enum:  # what a shape is; the values of shapes.Outline.kind
    SOLID, ONE_WAY, LADDER


cdef enum:  # the faces that stop a move into a shape, as bits; those of shapes.Outline.faces
    TOP_FACE = 1
    BOTTOM_FACE = 2
    LEFT_FACE = 4
    RIGHT_FACE = 8
    ALL_FACES = 15


cdef enum:
    NO_CELL = -1
    NO_ENTRY = -1


# A shape's source is the serial number of what it belongs to, or else one of these.
cdef enum:
    WORLD_EDGE = -1      # the walls round a bounded world
    REMOVED_SOURCE = -2  # a removed shape that is still in the R-tree
    NO_SOURCE = -3       # matches no shape


cdef struct Shape:
    Box box
    int64_t run       # the cut's width, or 0 for none
    int64_t rise      # and its height
    int64_t source    # the serial number of its layer, static, platform, body or batch
    int32_t cell      # its tile's index, its row in a batch, or NO_CELL
    int32_t entry     # a body's, in the scene's solid bodies; or else NO_ENTRY
    uint32_t layers   # collision layer bits
    uint8_t kind
    uint8_t faces
    uint8_t steep     # whether its cut is too steep for the mover that it was found for
    uint8_t cut_left  # which corner is cut
    uint8_t cut_top
    uint8_t moving    # whether it is a platform or a body
    uint8_t role      # scratch for motion/_slopes.pxd: whether it is a floor or a ceiling


cdef struct ShapeSlice:  # shapes that belong to a vector, valid until that next changes
    Shape* shapes
    Py_ssize_t count


cdef struct Outline:  # a shape in fractions of a box; laid out as a row of shapes.Outline values
    double left
    double top
    double right
    double bottom
    double cut_y  # the y at which a cut meets the side
    double cut_left
    double cut_top
    double kind
    double faces


cdef inline Shape* shapes_of(const Vector* vector) noexcept nogil:
    return <Shape*>vector.items


cdef inline Shape* new_shape(Vector* vector) except NULL nogil:
    """Append a shape for the caller to fill in."""
    return <Shape*>push(vector, sizeof(Shape))


cdef inline int64_t interpolate(int64_t low, int64_t high, double fraction) noexcept nogil:
    return low + round_to_int((high - low) * fraction)


cdef inline void init_box_shape(Shape* shape, Box box, int kind) noexcept nogil:
    """An uncut shape. Its source is WORLD_EDGE until the caller sets another."""
    shape.box, shape.kind, shape.source, shape.cell = box, kind, WORLD_EDGE, NO_CELL
    shape.run = shape.rise = shape.layers = shape.cut_left = shape.cut_top = shape.moving = 0
    shape.entry, shape.faces, shape.steep = NO_ENTRY, ALL_FACES if kind == SOLID else TOP_FACE, 0


cdef inline void fit_outline(Shape* shape, const Outline* outline, Box bounds) noexcept nogil:
    """Stretch an outline over a box."""
    cdef int64_t cut_y = interpolate(bounds.top, bounds.bottom, outline.cut_y)
    cdef Box box = Box(
        interpolate(bounds.left, bounds.right, outline.left),
        interpolate(bounds.top, bounds.bottom, outline.top),
        interpolate(bounds.left, bounds.right, outline.right),
        interpolate(bounds.top, bounds.bottom, outline.bottom),
    )
    init_box_shape(shape, box, <int>outline.kind)
    shape.faces = <uint8_t>outline.faces
    shape.cut_left, shape.cut_top = outline.cut_left != 0, outline.cut_top != 0
    shape.rise = cut_y - box.top if shape.cut_top else box.bottom - cut_y
    shape.run = box.right - box.left if shape.rise else 0


cdef inline void transpose(Shape* shape) noexcept nogil:
    shape.box = Box(shape.box.top, shape.box.left, shape.box.bottom, shape.box.right)
    shape.faces = shape.faces >> 2 | (shape.faces & 3) << 2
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


# Both surfaces are rounded away from the solid, which for fixed-point coordinates is exact.
cdef inline int64_t top_at(const Shape* shape, int64_t x) noexcept nogil:
    if shape.run and shape.cut_top:
        return shape.box.top + multiply_divide(into_cut(shape, x), shape.rise, shape.run)
    return shape.box.top


cdef inline int64_t bottom_at(const Shape* shape, int64_t x) noexcept nogil:
    if shape.run and not shape.cut_top:
        return shape.box.bottom - multiply_divide(into_cut(shape, x), shape.rise, shape.run)
    return shape.box.bottom


cdef inline bint spans(const Shape* shape, int64_t x) noexcept nogil:
    return shape.box.left < x < shape.box.right


cdef inline bint spans_ahead(const Shape* shape, int64_t x, int64_t ahead) noexcept nogil:
    """Whether it spans the place just beyond `x`, to the right (1) or the left (-1)."""
    return 2 * shape.box.left < 2 * x + ahead < 2 * shape.box.right


cdef inline int64_t near_edge(const Shape* shape, int64_t ahead) noexcept nogil:
    return shape.box.left if ahead > 0 else shape.box.right


cdef inline bint blocks_sideways(const Shape* shape, int64_t x, int64_t ahead) noexcept nogil:
    """Whether it stops a point that is level with it. A one-way face must be met from outside."""
    return shape.faces == ALL_FACES or (
        shape.faces == (LEFT_FACE if ahead > 0 else RIGHT_FACE)
        and x == near_edge(shape, ahead) and not shape.run
    )


cdef inline bint is_wall(const Shape* shape, FixedVec at, int64_t ahead) noexcept nogil:
    return (
        spans_ahead(shape, at.x, ahead) and blocks_sideways(shape, at.x, ahead)
        and top_at(shape, at.x) < at.y < bottom_at(shape, at.x)
    )


cdef inline bint is_on_cut(const Shape* shape, int64_t x, int down) noexcept nogil:
    """Whether a point going down (1) or up (-1) at `x` would meet the cut."""
    return shape.cut_top == (down > 0) and into_cut(shape, x) > 0


cdef inline bint is_on_cut_or_crest(const Shape* shape, int64_t x, int down) noexcept nogil:
    return is_on_cut(shape, x - 1 if shape.cut_left else x + 1, down)


cdef inline bint is_steep_at(const Shape* shape, int64_t x, int down) noexcept nogil:
    return shape.steep and is_on_cut(shape, x, down)


cdef inline bint contains(const Shape* shape, FixedVec point) noexcept nogil:
    return spans(shape, point.x) and top_at(shape, point.x) < point.y < bottom_at(shape, point.x)


cdef inline bint overlaps(const Shape* shape, Box box) noexcept nogil:
    cdef int64_t x = box.right if shape.cut_left else box.left  # where the shape is thickest
    return meets(shape.box, box) and top_at(shape, x) < box.bottom and box.top < bottom_at(shape, x)


cdef inline bint can_catch_again(const Shape* shape) noexcept nogil:
    """Whether this one-way floor, being sloped or moving, could catch a dropping body again."""
    return shape.kind == ONE_WAY and (shape.run != 0 or shape.moving)


cdef inline int64_t free_distance(const Shape* shape, FixedVec point, int down) noexcept nogil:
    """How far a point can go down (1) or up (-1) until the shape stops it; negative if never."""
    if not spans(shape, point.x) or not shape.faces & (TOP_FACE if down > 0 else BOTTOM_FACE):
        return -1
    return top_at(shape, point.x) - point.y if down > 0 else point.y - bottom_at(shape, point.x)


cdef inline int64_t free_travel(ShapeSlice found, FixedVec at, int64_t dy) noexcept nogil:
    """How much of a vertical move a point can make. Shapes that it is inside do not count."""
    cdef int down = 1 if dy > 0 else -1
    cdef int64_t free = dy * down, room
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        room = free_distance(shape, at, down)
        if 0 <= room < free:
            free = room
    return free * down


cdef inline Point cut_normal(const Shape* shape) noexcept nogil:
    cdef double run = shape.run, rise = shape.rise
    cdef double length = sqrt(run * run + rise * rise)
    return Point(
        (-rise if shape.cut_left else rise) / length, (-run if shape.cut_top else run) / length
    )
