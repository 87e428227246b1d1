# cython: boundscheck=True, wraparound=True
"""The arithmetic of one update of a character that is seen from above.

It keeps no state, and moves a body only through the body's own methods, which check their input.
"""

from libc.math cimport INFINITY, fabs, isnan

from fastmove._base._points cimport Point, distance_between
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._point_math cimport between, length, part_way, times

from fastmove.collision.scene._queries import solid_bodies_in

cdef double ARRIVAL_DISTANCE = 2.0 ** -22  # world units; four steps of fixed-point coordinates
cdef double MAX_OFF_AXIS = 0.25  # corner assist applies while a heading's lesser part is within it
cdef double MAX_STRIDES = 1024  # that one leg of a route is cut into, in one update
cdef double MIN_STRIDE = 2.0 ** -16  # world units; a much shorter one would round to no move
cdef double ZONE_MARGIN = 2.0 ** -16  # world units; far more than a zone's own tests round by
cdef Point STILL = Point(0, 0)


cdef struct Change:  # of a velocity, over one step
    Point mean
    Point final


cdef struct Progress:  # along a route, in one update
    Point facing
    Point last_step  # which is still to be made
    bint blocked


cdef struct Span:  # along one axis
    double low
    double high


def steer(
    body, direction, double top_speed, acceleration, steering, facing, double corner_assist, tile,
    knock, double dt,
):
    """Move at the velocity that a direction asks for, or at one that is on its way there.

    `steering` is the velocity that earlier directions gave. Returns the new one, and the facing.
    """
    cdef Point push = point_of(direction), heading = STILL, start
    cdef double strength = length(push), speed = 0
    cdef Change change
    if strength:
        heading, speed = times(push, 1 / strength), top_speed * min(strength, 1.0)
    cdef Point velocity = times(heading, speed)
    if acceleration is not None:
        start = without_blocked(point_of(steering), velocity, point_of(body.velocity))
        change = approach(start, velocity, <double>acceleration * dt)
        velocity, speed = change.final, length(change.mean)
        if speed:
            heading = times(change.mean, 1 / speed)
    if not (heading.x or heading.y):
        move(body, STILL, point_of(knock), dt)
        return as_tuple(velocity), facing
    cdef Point step = assisted_step(body, heading, speed * dt, corner_assist, point_of(tile))
    move(body, step, point_of(knock), dt)
    return as_tuple(velocity), as_tuple(heading)


cdef Change approach(Point velocity, Point target, double change) noexcept:
    """A step in which a velocity can get `change` closer to `target`, exact for any length."""
    cdef double gap = distance_between(velocity, target)
    if gap > change:
        return Change(
            part_way(velocity, target, change / gap / 2), part_way(velocity, target, change / gap)
        )
    cdef double changing = gap / change if gap else 0  # the share of the step before it is there
    return Change(part_way(target, velocity, changing / 2), target)


cdef Point without_blocked(Point velocity, Point target, Point actual) noexcept:
    """`velocity`, less any part that a wall has stopped and that `target` no longer asks for.

    A body that is still pressed against a wall keeps its speed, so that it slides and rounds
    corners at full speed. One that turns away has nothing to brake first.
    """
    return Point(
        velocity.x if actual.x or velocity.x * target.x > 0 else 0,
        velocity.y if actual.y or velocity.y * target.y > 0 else 0,
    )


cdef Point assisted_step(body, Point heading, double distance, double assist, Point tile) except *:
    """What is left of a step, after any part of it that eases the body round a corner."""
    cdef Point step = times(heading, distance)
    cdef bint axis = fabs(step.y) > fabs(step.x)
    if not (assist and fabs(component(heading, not axis)) <= MAX_OFF_AXIS):
        return step
    # Look at most half a tile ahead, so that a farther wall does not cancel the assist.
    cdef double half_tile = component(tile, axis) / 2
    cdef double ahead = min(max(component(step, axis), -half_tile), half_tile)
    found = body.way_round(as_tuple(along(axis, ahead)), assist * component(tile, not axis))
    if found is None:
        return step
    cdef Point sidestep = point_of(found)
    cdef double eased = min(length(sidestep), distance)
    body.shift(as_tuple(times(sidestep, eased / length(sidestep))))
    return along(axis, component(heading, axis) * (distance - eased))


def advance(body, ahead, double speed, facing, cell_size, knock, double dt):
    """Move through the points `ahead`, the next one last, and remove those that are reached.

    Returns the facing, and whether the body was blocked.
    """
    cdef Point cell = point_of(cell_size), offset = point_of(knock), velocity
    cdef Progress progress = Progress(point_of(facing), STILL, False)
    start = body.position
    walk(body, ahead, speed * dt, min(cell.x, cell.y) / 2, &progress)
    move(body, progress.last_step, offset, dt)
    cdef bint blocked = (
        progress.blocked or body.on_wall or body.contacts
        or (body.position == start and body.embedded)
    )
    if ahead and not blocked:  # the last step may have been only a part of the move
        velocity = times(progress.facing, speed)
        body.velocity = velocity.x + offset.x / dt, velocity.y + offset.y / dt
    return as_tuple(progress.facing), blocked


cdef int walk(body, ahead, double budget, double stride, Progress* progress) except -1:
    """Go `budget` along `ahead`, but for a last step.

    A move goes along x and then y, so only short strides keep close to a slanting leg.
    """
    cdef Point leg
    cdef double distance, longest, covered
    while ahead:
        leg = offset_to(body, ahead[-1])
        distance = length(leg)
        longest = max(stride, min(distance, budget) / MAX_STRIDES, MIN_STRIDE)
        while distance > ARRIVAL_DISTANCE:
            progress.facing = times(leg, 1 / distance)
            if budget < distance and budget <= longest:
                progress.last_step = round_corner(body, times(progress.facing, budget))
                return 0
            covered = min(distance, longest)
            budget -= covered
            if not body.shift(as_tuple(round_corner(body, times(progress.facing, covered)))):
                progress.blocked = True
                return 0
            leg = offset_to(body, ahead[-1])
            distance = length(leg)
        # The last trace of distance matters at the mouth of a corridor of the body's own width.
        body.shift(as_tuple(offset_to(body, ahead.pop())))
    return 0


cdef Point round_corner(body, Point step) except *:
    """What is left of `step`, after any part that gets the body past a corner in its way."""
    if not body.would_collide(as_tuple(step)):
        return step
    if not body.would_collide((step.x, 0), after=(0, step.y)):
        body.shift((0, step.y))
        return Point(step.x, 0)
    cdef Point start = point_of(body.position)
    body.shift(as_tuple(step))  # between two corners, as far as it can
    return between(between(start, point_of(body.position)), step)


cdef int move(body, Point step, Point knock, double dt) except -1:
    body.velocity = (step.x + knock.x) / dt, (step.y + knock.y) / dt
    body.move_and_slide(dt)
    return 0


def unit_of(body, grid):
    """The length in which a walker measures how far to look: a cell, or itself if larger."""
    cdef Point cell = point_of(grid.cell_size), size = point_of(body.size)
    return max(cell.x, cell.y, size.x, size.y)


def obstacles_round(body, grid, double distance, double units):
    """Those within a distance and some of its units, and the region that was searched."""
    if not (<Collector?>body.world._registry.collector).scene.solid_bodies.count:
        return {}, (0.0, 0.0, 0.0, 0.0)
    cdef double reach = distance + units * <double>unit_of(body, grid)
    cdef Point at = point_of(body.position)
    region = at.x - reach, at.y - reach, at.x + reach, at.y + reach
    return obstacles_in(body, region), region


def obstacles_in(body, region):
    """The solid bodies that would stop `body`: not those that it overlaps, such as itself."""
    cdef double left, top, right, bottom
    left, top, right, bottom = region
    if isnan(left + top + right + bottom):
        raise ValueError("this TopDown is damaged: its speed or its route is not a number")
    layer = body.collision_layer if body.solid else None
    cdef Collector collector = <Collector?>body.world._registry.collector
    if not collector.scene.solid_bodies.count:
        return {}
    found = solid_bodies_in(collector, region, body.collision_mask, layer)
    cdef Point center = point_of(body.position), half = times(point_of(body.size), 0.5)
    obstacles = {}
    for name, bounds in found.items():
        left, top, right, bottom = bounds
        if not (
            left - half.x < center.x < right + half.x and top - half.y < center.y < bottom + half.y
        ):
            obstacles[name] = bounds
    return obstacles


def zones_near(zones, trail):
    """The zones, in order, less those whose bounds a line through some points stays clear of."""
    cdef Span[2] reach, bounds
    cdef Point center
    cdef double radius, x, y, width, height
    span_points(trail, reach)
    near = []
    for zone in zones:
        if (circle_radius := zone.radius) is not None:
            center, radius = point_of(zone.center), circle_radius
            bounds[0] = Span(center.x - radius, center.x + radius)
            bounds[1] = Span(center.y - radius, center.y + radius)
        elif (rect := zone.rect) is not None:
            x, y, width, height = rect
            bounds[0], bounds[1] = Span(x, x + width), Span(y, y + height)
        else:
            span_points(zone.polygon, bounds)
        if not (are_apart(reach[0], bounds[0]) or are_apart(reach[1], bounds[1])):
            near.append(zone)
    return near


cdef int span_points(points, Span* spans) except -1:
    cdef Point point
    spans[0] = spans[1] = Span(INFINITY, -INFINITY)
    for each in points:
        point = point_of(each)
        spans[0] = Span(min(spans[0].low, point.x), max(spans[0].high, point.x))
        spans[1] = Span(min(spans[1].low, point.y), max(spans[1].high, point.y))
    return 0


cdef inline bint are_apart(Span first, Span second) noexcept:
    return first.high + ZONE_MARGIN < second.low or second.high + ZONE_MARGIN < first.low


cdef Point point_of(value) except *:
    cdef double x, y
    x, y = value
    return Point(x, y)


cdef tuple as_tuple(Point point):
    return point.x, point.y


cdef inline Point offset_to(body, point) except *:
    return between(point_of(body.position), point_of(point))


cdef inline double component(Point vector, bint axis) noexcept:
    return vector.y if axis else vector.x


cdef inline Point along(bint axis, double distance) noexcept:
    return Point(0, distance) if axis else Point(distance, 0)
