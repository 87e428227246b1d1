"""Where each agent would go if it were alone."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

from fastmove.groups._ground cimport (
    footprint_of, is_clear, length_of, middle_of, squared_gap, window_at, within_window
)
from fastmove.groups._herd cimport NO_GUIDE, Agent
from fastmove.groups._huddle cimport Disc, Mind
from fastmove.paths._cells cimport Cell, Size, index_of, inside
from fastmove.paths._chart cimport Chart
from fastmove.paths._closest cimport move_to_open
from fastmove.paths._flood cimport DONE
from fastmove.paths._moves cimport CLEAR, step_x, step_y
from fastmove.paths._sight cimport sees
from fastmove.paths._terrain cimport is_open

cdef double STRAIGHT_CELLS = 1.5  # from this close, an agent heads for the goal itself
cdef double LOOK_SECONDS = 0.25   # between looks for a straight way there
cdef double AT_SLOT = 0.01        # radii from its slot, within which it arrives and rests
cdef double DISPLACED = 4         # radii that an arrived agent can be shoved and still be there
cdef double DRIFT = 0.25          # of its speed: slow enough for passers-by to shoulder through
cdef double WARY_SECONDS = 0.5    # in which wariness fades from 1
cdef double FEW = 50              # walkers; more would funnel into one line if they went straight
cdef double JAMMED_SECONDS = 4    # without headway; then it eases off for one second in three
cdef double BURIED_RADII = 10     # a second: the least speed at which it leaves a wall


cdef int aim_all(Huddle huddle, Herd herd, list guides, double dt) except -1:
    """Fill in the minds and the ranks, and note who has reached a goal or has no way to one."""
    cdef Py_ssize_t place
    cdef int32_t id, number = NO_GUIDE
    cdef Guide guide = None
    cdef Mind* mind
    cdef Disc* disc
    for place in range(huddle.count):
        mind, disc = &huddle.minds[place], &huddle.discs[place]
        id = mind.id
        if herd.agents[id].guide != number:
            number = herd.agents[id].guide
            guide = None if number == NO_GUIDE else guides[number]
        mind.heading, mind.velocity, mind.speed = Point(0, 0), herd.velocities[id], 0
        mind.group, mind.veers = -1 if guide is None else guide.group, False
        mind.wary = max(herd.agents[id].wary - dt / WARY_SECONDS, 0.0)
        disc.rank = INFINITY
        if herd.agents[id].buried:
            dig_out(herd, mind, disc, dt)
        elif guide is None:
            pass
        elif not herd.arrived[id]:
            if guide.version >= 0:  # else it has only just been displaced, and waits for a field
                follow(herd, guide, mind, disc, dt)
        else:
            hold_place(herd, guide, mind, disc, dt)
        if herd.speeds[id] == 0:
            disc.rank = -1
    return 0


cdef inline void hold_place(Herd herd, Guide guide, Mind* mind, Disc* disc, double dt) noexcept:
    """An arrived agent drifts back to its slot, and sets out again if it is shoved far off."""
    cdef Agent* agent = &herd.agents[mind.id]
    cdef double gap, limit = DISPLACED * disc.radius
    cdef Cell window
    if agent.squad:
        gap = head_for(mind, disc.at, agent.slot, DRIFT * herd.speeds[mind.id], dt)
        mind.speed *= gap >= AT_SLOT * disc.radius
        herd.arrived[mind.id] = gap < limit
    elif squared_gap(disc.at, agent.anchor) > limit * limit:
        agent.anchor, window = disc.at, window_at(&herd.ground, guide.footprint, disc.at)
        herd.arrived[mind.id] = guide.version >= 0 and (
            guide.distances[index_of(herd.atlas.size, best_neighbour(guide, window))]
            <= guide.arrival_distance + limit
        )


cdef inline double head_for(Mind* mind, Point start, Point end, double speed, double dt) noexcept:
    """Aim at a point, no faster than reaches it in `dt`, and return its distance."""
    cdef double distance = sqrt(squared_gap(start, end))
    if distance > 0:
        mind.heading = Point((end.x - start.x) / distance, (end.y - start.y) / distance)
        mind.speed = min(speed, distance / dt)
    return distance


cdef int dig_out(Herd herd, Mind* mind, Disc* disc, double dt) except -1:
    cdef Size footprint = footprint_of(&herd.ground, disc.radius)
    cdef Cell window = window_at(&herd.ground, footprint, disc.at)
    cdef Chart chart = herd.atlas.chart(footprint.width, footprint.height, CLEAR)
    cdef Point free
    if move_to_open(&chart.terrain.board, &window):
        free = within_window(&herd.ground, footprint, window, disc.at, 1.01 * disc.radius)
        head_for(mind, disc.at, free, max(herd.speeds[mind.id], BURIED_RADII * disc.radius), dt)
        disc.rank = -1
    return 0


cdef inline int follow(Herd herd, Guide guide, Mind* mind, Disc* disc, double dt) except -1:
    cdef int32_t id = mind.id, index
    cdef Agent* agent = &herd.agents[id]
    cdef Cell window = window_at(&herd.ground, guide.footprint, disc.at)
    cdef bint on_course = is_open(&guide.chart.terrain.board, window)
    cdef double remaining
    cdef bint wedged
    cdef Point target
    if not on_course:  # a disc fits round a corner more tightly than its window does
        window = best_neighbour(guide, window)
    index = index_of(herd.atlas.size, window)
    remaining = guide.distances[index]
    if remaining == INFINITY:
        herd.remaining[id] = INFINITY
        return 0

    look(herd, guide, id, remaining, dt)
    if agent.squad and agent.sees_target:
        remaining = head_for(mind, disc.at, agent.slot, herd.speeds[id], dt)
        # Neighbours may keep it from the very spot, while it covers that all the same.
        wedged = length_of(mind.velocity.x, mind.velocity.y) < 0.01 * mind.speed
        herd.arrived[id] = remaining < (1 if wedged else AT_SLOT) * disc.radius
    elif on_course and remaining <= STRAIGHT_CELLS * herd.ground.least:
        target = guide.goal_from(&window)
        if not is_clear(&herd.ground, target, disc.radius):
            target = within_window(&herd.ground, guide.footprint, window, target, disc.radius)
        remaining = head_for(mind, disc.at, target, herd.speeds[id], dt)
        herd.arrived[id] = remaining <= disc.radius and not agent.squad
    else:
        if on_course:
            window.x -= step_x(guide.arrivals[index] & ~DONE)
            window.y -= step_y(guide.arrivals[index] & ~DONE)
        target = middle_of(&herd.ground, guide.footprint, window)
        remaining = guide.distances[index_of(herd.atlas.size, window)]
        remaining += head_for(mind, disc.at, target, herd.speeds[id], dt)
        if agent.sees_target and agent.waited < 1:  # the field knows better how to pass a queue
            head_for(mind, disc.at, guide.seed_points[0], herd.speeds[id], dt)
    if agent.waited > JAMMED_SECONDS and (<int64_t>agent.waited + id) % 3 == 0:
        mind.speed = 0  # an arch across a doorway stands only while all of it pushes
    herd.remaining[id] = disc.rank = remaining
    if herd.arrived[id]:
        mind.heading, mind.speed, disc.rank = Point(0, 0), 0, INFINITY
    return 0


cdef Cell best_neighbour(Guide guide, Cell window) noexcept:
    """The closest open window nearby, and of those the nearest to a goal."""
    cdef Size size = guide.chart.terrain.board.size
    cdef int32_t reach = 1 + max(guide.footprint.width, guide.footprint.height) // 4, dx, dy
    cdef int32_t least = 2 * reach * reach + 1
    cdef Cell best = window, cell
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            cell = Cell(window.x + dx, window.y + dy)
            if inside(size, cell.x, cell.y) and is_open(&guide.chart.terrain.board, cell) and (
                dx * dx + dy * dy < least or dx * dx + dy * dy == least
                and guide.distances[index_of(size, cell)] < guide.distances[index_of(size, best)]
            ):
                best, least = cell, dx * dx + dy * dy
    return best


cdef inline void look(Herd herd, Guide guide, Py_ssize_t id, double remaining, double dt) noexcept:
    """Now and then, see whether the way is straight. Every slot can be seen from the goal."""
    cdef Agent* agent = &herd.agents[id]
    cdef Point goal = guide.seed_points[0], target = agent.slot if agent.squad else goal
    cdef bint at_goal = agent.squad != 0 and remaining == 0
    agent.next_look -= dt
    if agent.next_look > 0 and not at_goal:
        return
    agent.next_look = LOOK_SECONDS * (1 + (id & 15) / 16.0)  # not all in the same step
    if herd.atlas.costs.array is not None:  # then only the field knows the way, until the end
        agent.sees_target = agent.squad != 0 and remaining <= (
            sqrt(squared_gap(target, goal)) + STRAIGHT_CELLS * herd.ground.least
        )
    else:
        agent.sees_target = agent.squad != 0 or (guide.walkers <= FEW and len(guide.goals) == 1)
    agent.sees_target = at_goal or (
        agent.sees_target and can_see(herd, guide, herd.positions[id], target)
    )


cdef double squared_way(Herd herd, Guide guide, Point start, Point slot) noexcept:
    """The square of the walk to a slot: straight if it is in sight, and else by way of the goal."""
    if guide.seeds.cells.count == 0 or can_see(herd, guide, start, slot):
        return squared_gap(start, slot)
    cdef Point goal = guide.seed_points[0]
    cdef double way = sqrt(squared_gap(start, goal)) + sqrt(squared_gap(goal, slot))
    return way * way


cdef inline bint can_see(Herd herd, Guide guide, Point start, Point end) noexcept:
    return sees(
        &guide.chart.terrain.board,
        window_at(&herd.ground, guide.footprint, start),
        window_at(&herd.ground, guide.footprint, end),
    )
