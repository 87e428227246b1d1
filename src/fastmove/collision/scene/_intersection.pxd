# Where a ray first meets a box or a shape: it is clipped to each of the half-planes that bound it.
# Rays are in fixed-point steps, except against rounded boxes, which take any unit.

from libc.math cimport INFINITY, copysign, fabs, sqrt
from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._point_math cimport beyond_box
from fastmove.collision.scene._shape cimport (
    BOTTOM_FACE, LEFT_FACE, ONE_WAY, RIGHT_FACE, SOLID, TOP_FACE, Shape, crest_of, cut_normal
)


cdef struct Ray:  # its time runs from 0 at its start to 1 at its end
    Point start
    Point delta


cdef struct Intersection:
    double time  # infinite for none
    Point normal
    int64_t source
    int64_t cell


cdef struct Clip:  # the times at which a ray is inside some half-planes
    double enters
    double leaves
    Point normal  # of the one that it enters last


cdef inline void hit_box(
    Box box, int64_t source, int64_t cell, const Ray* ray, Intersection* best
) noexcept:
    cdef Clip clip
    clip_to_box(&clip, ray, box)
    if not is_missed(&clip):
        keep_first(best, &clip, source, cell)


cdef inline void hit_shape(const Shape* shape, const Ray* ray, Intersection* best) noexcept:
    cdef Clip clip
    clip_to_shape(&clip, ray, shape)
    if not is_missed(&clip) and (
        shape.kind == SOLID
        or shape.kind == ONE_WAY and clip.enters >= 0 and shape.faces & face_towards(clip.normal)
    ):
        keep_first(best, &clip, shape.source, shape.cell)


cdef inline int face_towards(Point normal) noexcept:
    """A slope counts as a top or a bottom."""
    if normal.y:
        return TOP_FACE if normal.y < 0 else BOTTOM_FACE
    return LEFT_FACE if normal.x < 0 else RIGHT_FACE


cdef inline void keep_first(
    Intersection* best, const Clip* clip, int64_t source, int64_t cell
) noexcept:
    """Of two hits at once, that on the older shape counts."""
    cdef double time = clip.enters if clip.enters > 0 else 0
    if time < best.time or (
        time == best.time and precedes(BodyName(source, cell), BodyName(best.source, best.cell))
    ):
        best.time, best.source, best.cell = time, source, cell
        best.normal = clip.normal if clip.enters >= 0 else Point(0, 0)


cdef inline bint is_missed(const Clip* clip) noexcept:
    return clip.enters > min(clip.leaves, 1.0) or clip.leaves <= 0


cdef inline void clip_to_shape(Clip* clip, const Ray* ray, const Shape* shape) noexcept:
    clip_to_box(clip, ray, shape.box)
    if shape.run:
        clip_to_cut(clip, ray, shape)


cdef inline void clip_to_box(Clip* clip, const Ray* ray, Box box) noexcept:
    """A ray that enters at a corner gets the normal of the top or the bottom."""
    cdef (double, double) across = clip_to_slab(box.left, box.right, ray.start.x, ray.delta.x)
    cdef (double, double) down = clip_to_slab(box.top, box.bottom, ray.start.y, ray.delta.y)
    cdef bint is_sideways = across[0] > down[0]
    clip.enters, clip.leaves = max(across[0], down[0]), min(across[1], down[1])
    clip.normal.x = is_sideways * (1 - 2 * (ray.delta.x > 0))
    clip.normal.y = (not is_sideways) * (1 - 2 * (ray.delta.y > 0))


cdef inline (double, double) clip_to_slab(
    double low, double high, double start, double delta
) noexcept:
    """When a ray enters and leaves the space between two edges."""
    if not delta:
        return -INFINITY, INFINITY if low < start < high else -INFINITY
    cdef double at_low = (low - start) / delta, at_high = (high - start) / delta
    return min(at_low, at_high), max(at_low, at_high)


cdef inline void clip_to_cut(Clip* clip, const Ray* ray, const Shape* shape) noexcept:
    cdef Point normal = cut_normal(shape)
    cdef Point crest = Point(crest_of(shape), shape.box.top if shape.cut_top else shape.box.bottom)
    cdef double outwards = ray.delta.x * normal.x + ray.delta.y * normal.y
    cdef double depth = (crest.x - ray.start.x) * normal.x + (crest.y - ray.start.y) * normal.y
    if outwards > 0:
        clip.leaves = min(clip.leaves, depth / outwards)
    elif outwards < 0:
        if depth / outwards > clip.enters:
            clip.enters, clip.normal = depth / outwards, normal
    elif depth <= 0:
        clip.leaves = -INFINITY


cdef inline bint overlaps_rounded_box(Point point, Point half, double radius) noexcept nogil:
    """Whether a point is inside a box round zero that is rounded by a radius, and not just on it.

    Any two boxes or discs add up to such a shape, and a point.
    """
    cdef Point beyond = beyond_box(point, half)
    return beyond.x * beyond.x + beyond.y * beyond.y < radius * radius or (
        fabs(point.x) < half.x and fabs(point.y) < half.y
    )


cdef inline double hit_rounded_box(
    const Ray* ray, Point half, double radius, Point* normal
) noexcept:
    """When a ray first overlaps that shape, or infinity. One that starts inside has no normal."""
    cdef (double, double) across, down
    normal[0] = Point(0, 0)
    if overlaps_rounded_box(ray.start, half, radius):
        return 0
    across = clip_to_slab(-half.x - radius, half.x + radius, ray.start.x, ray.delta.x)
    down = clip_to_slab(-half.y - radius, half.y + radius, ray.start.y, ray.delta.y)
    cdef double time = max(across[0], down[0], 0.0)
    if time >= min(across[1], down[1], 1.0):
        return INFINITY
    cdef Point at = Point(ray.start.x + time * ray.delta.x, ray.start.y + time * ray.delta.y)
    if radius and fabs(at.x) > half.x and fabs(at.y) > half.y:
        at = Point(ray.start.x - copysign(half.x, at.x), ray.start.y - copysign(half.y, at.y))
        return hit_circle(at, ray.delta, radius, normal)
    if across[0] > down[0]:
        normal.x = -copysign(1, ray.delta.x)
    else:
        normal.y = -copysign(1, ray.delta.y)
    return time


cdef inline double hit_circle(Point start, Point delta, double radius, Point* normal) noexcept:
    """Likewise for a circle round zero, from outside it."""
    cdef double squared = delta.x * delta.x + delta.y * delta.y
    cdef double ahead = -start.x * delta.x - start.y * delta.y
    cdef double miss = start.x * delta.y - start.y * delta.x
    cdef double depth = radius * radius * squared - miss * miss
    if ahead <= 0 or depth <= 0:
        return INFINITY
    cdef double time = max((ahead - sqrt(depth)) / squared, 0.0)
    if time >= 1:
        return INFINITY
    normal[0] = Point((start.x + time * delta.x) / radius, (start.y + time * delta.y) / radius)
    return time
