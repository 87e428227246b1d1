# What rays and shots can hit besides the level: the rows of some movers, in world units.

from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._intersection cimport Ray, hit_rounded_box
from fastmove.collision.scene._movers cimport MoverGrid, MoverRow


cdef enum:
    WHOLE_BATCH = -1  # as the row of a name


cdef struct TargetRow:
    MoverRow mover  # as it was at the latest look
    Point start     # its centre at the look before; the same as now if it has been placed since
    BodyName name   # collision/targets.py says how agents and members are named


cdef struct Leg:  # a straight part of a flight
    Ray ray
    double early  # when it starts and ends, from 0 at the look before to 1 at the latest
    double late


cdef class Targets:
    cdef list movers          # of Movers
    cdef Vector names         # of BodyName: that of each target's first row, or of a whole batch
    cdef Vector sorted_names  # of BodyName: the same, sorted
    cdef Vector counts        # of int64_t: how many rows each target had at the latest look
    cdef Vector rows          # of TargetRow, target after target
    cdef Vector spare         # of TargetRow: room for the next look
    cdef Vector near          # of int64_t: the rows that `collect_along` found
    cdef MoverGrid grid
    cdef bint is_sorted       # whether `grid` holds the rows of the latest look

    cdef int look(self) except -1
    cdef int sort(self) except -1
    cdef int collect_along(self, const Ray* ray, double radius) except -1


cdef inline TargetRow* rows_of(Targets targets) noexcept:
    return <TargetRow*>targets.rows.items


cdef inline double wall_margin() noexcept nogil:
    """A target must be this much nearer than a wall, so that rounding never shows one behind it."""
    return 1.0 / (1 << 16)


cdef inline Point along(const Ray* ray, double time) noexcept nogil:
    return Point(ray.start.x + time * ray.delta.x, ray.start.y + time * ray.delta.y)


cdef inline Ray seen_from(const TargetRow* row, const Leg* leg) noexcept nogil:
    """A leg, relative to the centre of a moving target."""
    cdef Point move = Point(row.mover.center.x - row.start.x, row.mover.center.y - row.start.y)
    cdef double share = leg.late - leg.early
    return Ray(
        Point(
            leg.ray.start.x - (row.start.x + leg.early * move.x),
            leg.ray.start.y - (row.start.y + leg.early * move.y),
        ),
        Point(leg.ray.delta.x - share * move.x, leg.ray.delta.y - share * move.y),
    )


cdef inline double hit_target(
    const TargetRow* row, const Leg* leg, double radius, Point* normal
) noexcept:
    """The part of a leg after which a disc first overlaps a target, or infinity."""
    cdef Ray relative = seen_from(row, leg)
    return hit_rounded_box(&relative, row.mover.half, row.mover.radius + radius, normal)


cdef inline bint is_same(BodyName one, BodyName other) noexcept nogil:
    return one.serial == other.serial and one.row == other.row


cdef inline bint lists_body(const Vector* names, BodyName body) noexcept nogil:
    """Whether some sorted names include a body, or its whole batch."""
    return lists_name(names, BodyName(body.serial, WHOLE_BATCH)) or lists_name(names, body)


cdef inline bint lists_name(const Vector* names, BodyName name) noexcept nogil:
    cdef const BodyName* listed = <BodyName*>names.items
    cdef int64_t low = 0, high = names.count, middle
    while low < high:
        middle = (low + high) >> 1
        if precedes(listed[middle], name):
            low = middle + 1
        else:
            high = middle
    return low < names.count and is_same(listed[low], name)
