# Whether a mover overlaps a zone, where it stands or on a straight move. Touching does not count.
#
# A circle or a rect is a rounded box, as a mover is, so the two add up to one rounded box and a
# point. A polygon's edges are rays against the mover. Lengths are in world units.

from libc.math cimport INFINITY

from fastmove._base._points cimport Point
from fastmove.collision.scene._intersection cimport Ray, hit_rounded_box, overlaps_rounded_box
from fastmove.collision.scene._movers cimport Extent, MoverRow, extent_of, extents_meet
from fastmove.collision.scene._point_math cimport between, cross


cdef struct ZoneShape:
    Extent extent
    Point center           # these three describe a circle or a rect
    Point half
    double radius
    const Point* corners   # a polygon's, with the first repeated at the end
    Py_ssize_t edge_count  # 0 unless it is a polygon


cdef inline bint overlaps_zone(const ZoneShape* zone, const MoverRow* mover) noexcept:
    if zone.edge_count:
        return overlaps_polygon(zone, mover, mover.center)
    return overlaps_rounded_box(
        between(zone.center, mover.center), total_half(zone, mover), zone.radius + mover.radius
    )


cdef inline bint crosses_zone(const ZoneShape* zone, const MoverRow* mover, Point start) noexcept:
    """Whether a mover that now overlaps none of a zone did so on its way from `start`."""
    if zone.edge_count:
        return crosses_polygon(zone, mover, start)
    cdef Ray path = Ray(between(zone.center, start), between(start, mover.center))
    return is_hit(&path, total_half(zone, mover), zone.radius + mover.radius)


cdef inline bint overlaps_polygon(
    const ZoneShape* zone, const MoverRow* mover, Point center
) noexcept:
    """An edge passes through the mover, or the polygon holds its centre by the even-odd rule."""
    cdef Point reach = Point(mover.half.x + mover.radius, mover.half.y + mover.radius), first, last
    cdef Extent covered = Extent(Point(-reach.x, -reach.y), reach)
    cdef bint holds_center = False
    cdef Py_ssize_t number
    cdef Ray edge
    for number in range(zone.edge_count):
        first = between(center, zone.corners[number])
        last = between(center, zone.corners[number + 1])
        if (first.y > 0) != (last.y > 0):
            holds_center ^= (cross(first, last) > 0) == (last.y > 0)
        if is_edge_near(first, last, &covered):
            edge = Ray(first, between(first, last))
            if is_hit(&edge, mover.half, mover.radius):
                return True
    return holds_center


cdef inline bint crosses_polygon(
    const ZoneShape* zone, const MoverRow* mover, Point start
) noexcept:
    """It started in the polygon, or else it ran into a corner or its centre crossed an edge."""
    cdef Extent covered = extent_of(mover, start)
    cdef Point first, last
    cdef Py_ssize_t number
    cdef Ray path
    for number in range(zone.edge_count):
        first, last = zone.corners[number], zone.corners[number + 1]
        if is_edge_near(first, last, &covered):
            path = Ray(between(first, start), between(start, mover.center))
            if is_hit(&path, mover.half, mover.radius) or (
                separates(first, last, start, mover.center)
                and separates(start, mover.center, first, last)
            ):
                return True
    return overlaps_polygon(zone, mover, start)


cdef inline bint is_edge_near(Point first, Point last, const Extent* region) noexcept:
    cdef Extent edge = Extent(
        Point(min(first.x, last.x), min(first.y, last.y)),
        Point(max(first.x, last.x), max(first.y, last.y)),
    )
    return extents_meet(&edge, region)


cdef inline bint separates(Point first, Point last, Point one, Point other) noexcept:
    """Whether the line through the first two points has the other two on opposite sides."""
    cdef Point along = between(first, last)
    return cross(along, between(first, one)) * cross(along, between(first, other)) < 0


cdef inline bint is_hit(const Ray* ray, Point half, double radius) noexcept:
    cdef Point normal
    return hit_rounded_box(ray, half, radius, &normal) != INFINITY


cdef inline Point total_half(const ZoneShape* zone, const MoverRow* mover) noexcept:
    return Point(zone.half.x + mover.half.x, zone.half.y + mover.half.y)
