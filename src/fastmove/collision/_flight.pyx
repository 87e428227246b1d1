"""One shot's flight through one update, as straight legs between bounces.

Against the level a shot is a ray. Against a target it is a disc, swept by their relative motion.
"""

from libc.math cimport INFINITY, copysign, fabs

from fastmove._base.vector cimport ints_of
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._fixed_point cimport max_coordinate, to_units
from fastmove.collision.scene._intersection cimport Ray
from fastmove.collision.scene._point_math cimport beyond_box, dot, length
from fastmove.collision.scene._rays cimport Hit, cast_at_level
from fastmove.collision.scene._shape cimport NO_SOURCE
from fastmove.collision.scene._targets cimport (
    Leg, TargetRow, along, hit_target, is_same, rows_of, seen_from, wall_margin
)


cdef enum:
    MAX_BOUNCES = 8  # in one update, which bounds its time in a narrow gap
    REACHES = 4      # a shot that a wall screens is tried again this often, shrinking to a point

# World units: 4 fixed-point steps, so that rounding never puts a restart inside a slope.
cdef double LEAST_CLEARANCE = 2.0**-22
cdef double LEAST_SECONDS = 1e-9  # less life than this is the rounding of a sum of steps


cdef int fly(
    Collector collector, Targets targets, Flight* flight, double dt, Impact* impact
) except -1:
    """Move a shot, and return the Outcome. For STOPPED, `impact` says what it hit."""
    cdef double elapsed = 0, duration = min(dt, flight.seconds), seconds, share
    cdef Leg leg
    cdef Hit wall
    cdef bint hits_wall, leaves_range
    cdef int bounce
    if duration <= 0:
        return EXPIRED
    for bounce in range(MAX_BOUNCES + 1):
        seconds, leaves_range, hits_wall = max(duration - elapsed, 0.0), False, False
        leg.ray.start, leg.ray.delta = flight.position, Point(0, 0)
        if bounce < MAX_BOUNCES:  # or else it waits out the update
            leaves_range = keep_in_range(flight, &seconds)
            leg.ray.delta = Point(flight.velocity.x * seconds, flight.velocity.y * seconds)
            hits_wall = cast_at_level(
                collector, leg.ray.start, along(&leg.ray, 1), &flight.filter, &wall
            )
        if hits_wall:
            share, seconds = share_before(&wall, leg.ray.delta), wall.first.time * seconds
            leg.ray.delta = Point(leg.ray.delta.x * share, leg.ray.delta.y * share)
        leg.early, leg.late = elapsed / dt, (elapsed + seconds) / dt
        if not (hits_wall and is_inside(&wall)) and hit_targets(
            collector, targets, flight, &leg, impact
        ):
            flight.position = along(&leg.ray, impact.first.time)
            flight.seconds -= elapsed + impact.first.time * seconds
            return STOPPED
        flight.position = along(&leg.ray, 1)
        if not hits_wall:
            break
        elapsed += seconds
        if not flight.bounces or is_inside(&wall):
            impact.first, impact.point = wall.first, wall.point
            flight.seconds -= elapsed
            return STOPPED
        reflect(&flight.velocity, surface_normal(collector, flight, &wall))
        flight.bounces -= 1
    flight.seconds -= duration
    if leaves_range or flight.seconds < LEAST_SECONDS:
        flight.seconds = 0
        return EXPIRED
    return FLYING


cdef inline bint keep_in_range(const Flight* flight, double* seconds) noexcept:
    """Cut a leg short at the limit on coordinates, and say whether it was."""
    cdef double limit = to_units(max_coordinate()), wanted = seconds[0]
    cdef Point at = flight.position, velocity = flight.velocity
    if fabs(at.x + velocity.x * wanted) > limit and velocity.x:
        seconds[0] = min(seconds[0], max((copysign(limit, velocity.x) - at.x) / velocity.x, 0.0))
    if fabs(at.y + velocity.y * wanted) > limit and velocity.y:
        seconds[0] = min(seconds[0], max((copysign(limit, velocity.y) - at.y) / velocity.y, 0.0))
    return seconds[0] < wanted


cdef inline bint is_inside(const Hit* wall) noexcept:
    return wall.first.normal.x == 0 and wall.first.normal.y == 0


cdef inline double share_before(const Hit* wall, Point delta) noexcept:
    """The part of a leg that ends just short of a wall. A ray from the surface might pass it."""
    cdef double inwards = -dot(delta, wall.first.normal)
    if inwards <= 0:
        return 0
    cdef double back = max(wall_margin() / length(delta), LEAST_CLEARANCE / inwards)
    return max(wall.first.time - back, 0.0)


cdef inline void reflect(Point* velocity, Point normal) noexcept:
    cdef double twice = 2 * dot(velocity[0], normal)
    velocity[0] = Point(velocity.x - twice * normal.x, velocity.y - twice * normal.y)


cdef Point surface_normal(Collector collector, const Flight* flight, const Hit* wall) except *:
    """The normal to bounce by, for a shot that stands just short of its hit.

    A ray that meets a seam exactly may report the top or the bottom of a tile, which the next tile
    covers. A short ray along each axis finds the face that is really there.
    """
    cdef Point at = flight.position, normal = wall.first.normal
    if normal.x or not flight.velocity.x:
        return normal
    cdef Point[2] ends = [
        Point(at.x, wall.point.y + copysign(wall_margin(), flight.velocity.y)),
        Point(wall.point.x + copysign(wall_margin(), flight.velocity.x), at.y),
    ]
    cdef Point end
    cdef Hit face
    for end in ends:
        if cast_at_level(collector, at, end, &flight.filter, &face):
            if dot(face.first.normal, flight.velocity) < 0:
                return face.first.normal
    return normal


cdef inline bint hit_targets(
    Collector collector, Targets targets, const Flight* flight, const Leg* leg, Impact* best
) except -1:
    """Find the first target on a leg, and say whether there is one."""
    cdef const TargetRow* row
    cdef int64_t number
    if not targets.rows.count:
        return False
    best.first.time, best.first.source, best.first.cell = INFINITY, NO_SOURCE, 0
    targets.collect_along(&leg.ray, flight.radius)
    for number in ints_of(&targets.near)[:targets.near.count]:
        row = &rows_of(targets)[number]
        if not is_same(row.name, flight.filter.ignored):
            keep_if_first(collector, flight, leg, row, best)
    return best.first.time != INFINITY


cdef int keep_if_first(
    Collector collector, const Flight* flight, const Leg* leg, const TargetRow* row, Impact* best
) except -1:
    """Replace `best` if a shot hits this target sooner.

    A wall may screen the point that the disc touches first. The shot can still come nearer, round
    the wall's end, so smaller discs are tried too. The last is its centre, which nothing screens.
    """
    cdef Impact impact
    cdef double radius
    cdef int reach
    for reach in range(REACHES, -1, -1):
        radius = flight.radius * reach / REACHES
        impact.first.time = hit_target(row, leg, radius, &impact.first.normal)
        if impact.first.time > best.first.time or (
            impact.first.time == best.first.time
            and not precedes(row.name, BodyName(best.first.source, best.first.cell))
        ):
            return 0
        find_contact(row, leg, &impact)
        if not radius or is_in_reach(collector, flight, leg, &impact):
            impact.first.source, impact.first.cell = row.name.serial, row.name.row
            best[0] = impact
            return 0
    return 0


cdef inline void find_contact(const TargetRow* row, const Leg* leg, Impact* impact) noexcept:
    """Fill in the target's closest point to the shot, and a normal if the shot starts beside it."""
    cdef Ray relative = seen_from(row, leg)
    cdef Point beyond = beyond_box(along(&relative, impact.first.time), row.mover.half)
    cdef double distance = length(beyond), gap = max(distance - row.mover.radius, 0.0)
    cdef Point* normal = &impact.first.normal
    if gap and not (normal.x or normal.y):
        normal[0] = Point(beyond.x / distance, beyond.y / distance)
    cdef Point center = along(&leg.ray, impact.first.time)
    impact.point = Point(center.x - gap * normal.x, center.y - gap * normal.y)


cdef inline bint is_in_reach(
    Collector collector, const Flight* flight, const Leg* leg, const Impact* impact
) except -1:
    """Whether the level leaves a clear line from a shot's centre to just inside the target."""
    cdef Point center = along(&leg.ray, impact.first.time), normal = impact.first.normal
    cdef Point inside = Point(
        impact.point.x - wall_margin() * normal.x, impact.point.y - wall_margin() * normal.y
    )
    cdef Hit wall
    return not cast_at_level(collector, center, inside, &flight.filter, &wall)
