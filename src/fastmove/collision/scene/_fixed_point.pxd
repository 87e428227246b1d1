# Collision coordinates are fixed-point: whole numbers of steps, each 2^-24 world units. Doubles
# hold them exactly, so "touching" is an equality and nothing needs an epsilon.

from libc.math cimport copysign, floor
from libc.stdint cimport int64_t, uint64_t


cdef struct Box:
    int64_t left
    int64_t top
    int64_t right
    int64_t bottom


cdef struct FixedVec:
    int64_t x
    int64_t y


cdef enum:
    FIXED_ONE = 1 << 24  # steps in a world unit


cdef inline int64_t max_coordinate() noexcept nogil:
    """The limit on a body's coordinates: 2^24 world units."""
    return <int64_t>FIXED_ONE * FIXED_ONE


cdef inline FixedVec within_limits(FixedVec at, FixedVec offset) noexcept nogil:
    """As much of a move as keeps within `max_coordinate`."""
    return FixedVec(
        min(max(at.x + offset.x, -max_coordinate()), max_coordinate()) - at.x,
        min(max(at.y + offset.y, -max_coordinate()), max_coordinate()) - at.y,
    )


cdef inline int64_t round_to_int(double value) noexcept nogil:
    """Halves round away from zero, so that moving left mirrors moving right."""
    return <int64_t>(value + copysign(0.5, value))


cdef inline int64_t to_fixed(double units) noexcept nogil:
    """World units as steps, clamped to twice the greatest width of a world."""
    return round_to_int(min(max(units, -4.0 * FIXED_ONE), 4.0 * FIXED_ONE) * FIXED_ONE)


cdef inline double to_units(int64_t value) noexcept nogil:
    return value * (1.0 / FIXED_ONE)


cdef inline int64_t half_of(double size) noexcept nogil:
    """Half a body's size. One that must be rounded loses an extra step, which covers the rounding
    of its centre and of a tile's edge: a body as wide as a shaft always fits it."""
    cdef double half = size * (FIXED_ONE // 2)
    return <int64_t>half - (floor(half) != half)


cdef inline int64_t magnitude(int64_t value) noexcept nogil:
    return -value if value < 0 else value


cdef inline int64_t multiply_divide(
    int64_t value, int64_t numerator, int64_t denominator
) noexcept nogil:
    """value * numerator // denominator, for 0 <= value <= denominator.

    The product may not fit 64 bits, but the error of a floating-point estimate does.
    """
    cdef int64_t quotient = <int64_t>(<double>value * numerator / denominator)
    cdef int64_t remainder = <int64_t>(
        <uint64_t>value * <uint64_t>numerator - <uint64_t>quotient * <uint64_t>denominator
    )
    return quotient + (remainder >= denominator) - (remainder < 0)


cdef inline bint meets(Box first, Box second) noexcept nogil:
    """Whether two boxes overlap by more than touching."""
    return (
        first.left < second.right and second.left < first.right
        and first.top < second.bottom and second.top < first.bottom
    )


cdef inline Box enclosing(Box first, Box second) noexcept nogil:
    return Box(
        min(first.left, second.left),
        min(first.top, second.top),
        max(first.right, second.right),
        max(first.bottom, second.bottom),
    )


cdef inline Box grown(Box box, int64_t across, int64_t down) noexcept nogil:
    return Box(box.left - across, box.top - down, box.right + across, box.bottom + down)


cdef inline Box swept(FixedVec start, int64_t dx, int64_t dy) noexcept nogil:
    """The bounds of a straight move."""
    return Box(
        start.x + min(dx, 0), start.y + min(dy, 0), start.x + max(dx, 0), start.y + max(dy, 0)
    )


cdef inline Box box_of(double x, double y, double width, double height) noexcept nogil:
    """Each edge is rounded by itself, so rects that abut still do."""
    return Box(to_fixed(x), to_fixed(y), to_fixed(x + width), to_fixed(y + height))


cdef inline tuple rect_of(Box box):
    return (
        to_units(box.left),
        to_units(box.top),
        to_units(box.right - box.left),
        to_units(box.bottom - box.top),
    )
