"""Where each agent would go if it were alone."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

from fastmove.crowd._agents cimport NO_GUIDE, Agent
from fastmove.crowd._proximity cimport Disc, Intent, Pair
from fastmove.crowd._walls cimport (
    footprint_of, is_clear, length_of, middle_of, squared_gap, window_at, within_window
)
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport is_open, sees
from fastmove.paths.map._cells cimport Cell, Size, index_of, inside
from fastmove.paths.map._moves cimport CLEAR, step_x, step_y
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.search._dijkstra cimport DONE

cdef double STRAIGHT_CELLS = 1.5  # from this close, an agent heads for the goal itself
cdef double LOOK_SECONDS = 0.25   # between looks for a straight way there
cdef double AT_SLOT = 0.01        # radii from its slot, within which it arrives and rests
cdef double DISPLACED = 4         # radii that an arrived agent can be shoved and still be there
cdef double DRIFT = 0.25          # of its speed: slow enough for passers-by to shoulder through
cdef double WARY_SECONDS = 0.5    # in which wariness fades from 1
cdef double FEW = 50              # walkers; more would funnel into one line if they went straight
cdef double JAMMED_SECONDS = 4    # without headway; then it eases off for one second in three
cdef double BURIED_RADII = 10     # a second: the least speed at which it leaves a wall


cdef int aim_all(ProximityGrid huddle, AgentStore herd, list guides, double dt) except -1:
    """Fill in the minds and the ranks, and note who has reached a goal or has no way to one."""
    cdef Py_ssize_t place
    cdef int32_t id, number = NO_GUIDE
    cdef GroupField guide = None
    cdef Intent* mind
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


cdef inline void hold_place(AgentStore herd, GroupField guide, Intent* mind, Disc* disc, double dt) noexcept:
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
            guide.distances[index_of(herd.nav_map.size, best_neighbour(guide, window))]
            <= guide.arrival_distance + limit
        )


cdef inline double head_for(Intent* mind, Point start, Point end, double speed, double dt) noexcept:
    """Aim at a point, no faster than reaches it in `dt`, and return its distance."""
    cdef double distance = sqrt(squared_gap(start, end))
    if distance > 0:
        mind.heading = Point((end.x - start.x) / distance, (end.y - start.y) / distance)
        mind.speed = min(speed, distance / dt)
    return distance


cdef int dig_out(AgentStore herd, Intent* mind, Disc* disc, double dt) except -1:
    cdef Size footprint = footprint_of(&herd.ground, disc.radius)
    cdef Cell window = window_at(&herd.ground, footprint, disc.at)
    cdef AgentMap agent_map = herd.nav_map.agent_map(footprint.width, footprint.height, CLEAR)
    cdef Point free
    if move_to_open(&agent_map.bit_grid.planes, &window):
        free = within_window(&herd.ground, footprint, window, disc.at, 1.01 * disc.radius)
        head_for(mind, disc.at, free, max(herd.speeds[mind.id], BURIED_RADII * disc.radius), dt)
        disc.rank = -1
    return 0


cdef inline int follow(AgentStore herd, GroupField guide, Intent* mind, Disc* disc, double dt) except -1:
    cdef int32_t id = mind.id, index
    cdef Agent* agent = &herd.agents[id]
    cdef Cell window = window_at(&herd.ground, guide.footprint, disc.at)
    cdef bint on_course = is_open(&guide.agent_map.bit_grid.planes, window)
    cdef double remaining
    cdef bint wedged
    cdef Point target
    if not on_course:  # a disc fits round a corner more tightly than its window does
        window = best_neighbour(guide, window)
    index = index_of(herd.nav_map.size, window)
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
        remaining = guide.distances[index_of(herd.nav_map.size, window)]
        remaining += head_for(mind, disc.at, target, herd.speeds[id], dt)
        if agent.sees_target and agent.waited < 1:  # the field knows better how to pass a queue
            head_for(mind, disc.at, guide.seed_points[0], herd.speeds[id], dt)
    if agent.waited > JAMMED_SECONDS and (<int64_t>agent.waited + id) % 3 == 0:
        mind.speed = 0  # an arch across a doorway stands only while all of it pushes
    herd.remaining[id] = disc.rank = remaining
    if herd.arrived[id]:
        mind.heading, mind.speed, disc.rank = Point(0, 0), 0, INFINITY
    return 0


cdef Cell best_neighbour(GroupField guide, Cell window) noexcept:
    """The closest open window nearby, and of those the nearest to a goal."""
    cdef Size size = guide.agent_map.bit_grid.planes.size
    cdef int32_t reach = 1 + max(guide.footprint.width, guide.footprint.height) // 4, dx, dy
    cdef int32_t least = 2 * reach * reach + 1
    cdef Cell best = window, cell
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            cell = Cell(window.x + dx, window.y + dy)
            if inside(size, cell.x, cell.y) and is_open(&guide.agent_map.bit_grid.planes, cell) and (
                dx * dx + dy * dy < least or dx * dx + dy * dy == least
                and guide.distances[index_of(size, cell)] < guide.distances[index_of(size, best)]
            ):
                best, least = cell, dx * dx + dy * dy
    return best


cdef inline void look(AgentStore herd, GroupField guide, Py_ssize_t id, double remaining, double dt) noexcept:
    """Now and then, see whether the way is straight. Every slot can be seen from the goal."""
    cdef Agent* agent = &herd.agents[id]
    cdef Point goal = guide.seed_points[0], target = agent.slot if agent.squad else goal
    cdef bint at_goal = agent.squad != 0 and remaining == 0
    agent.next_look -= dt
    if agent.next_look > 0 and not at_goal:
        return
    agent.next_look = LOOK_SECONDS * (1 + (id & 15) / 16.0)  # not all in the same step
    if herd.nav_map.costs.array is not None:  # then only the field knows the way, until the end
        agent.sees_target = agent.squad != 0 and remaining <= (
            sqrt(squared_gap(target, goal)) + STRAIGHT_CELLS * herd.ground.least
        )
    else:
        agent.sees_target = agent.squad != 0 or (guide.walkers <= FEW and len(guide.goals) == 1)
    agent.sees_target = at_goal or (
        agent.sees_target and can_see(herd, guide, herd.positions[id], target)
    )


cdef double squared_way(AgentStore herd, GroupField guide, Point start, Point slot) noexcept:
    """The square of the walk to a slot: straight if it is in sight, and else by way of the goal."""
    if guide.seeds.cells.count == 0 or can_see(herd, guide, start, slot):
        return squared_gap(start, slot)
    cdef Point goal = guide.seed_points[0]
    cdef double way = sqrt(squared_gap(start, goal)) + sqrt(squared_gap(goal, slot))
    return way * way


cdef inline bint can_see(AgentStore herd, GroupField guide, Point start, Point end) noexcept:
    return sees(
        &guide.agent_map.bit_grid.planes,
        window_at(&herd.ground, guide.footprint, start),
        window_at(&herd.ground, guide.footprint, end),
    )


# How agents treat their neighbours before they move.


cdef double TOUCHING = 1.05  # times the sum of two radii
cdef double SLOT_PATIENCE = 3  # seconds without headway
cdef double SHOVE_AFTER = 2    # and then it pushes a standing agent, rather than go round
cdef double OVERFLOW_AFTER = 5, OVERFLOW_SECONDS = 20  # without headway: the start, and the ramp
cdef double HALF_ROOT = 0.7071067811865476

# How hard an agent leans on a neighbour that it touches, as a share of its speed. Leaning fills
# doorways; leaning without limit would crush the front of a queue.
cdef double LEAN_AHEAD = 0.35  # on one with the right of way
cdef double LEAN_BACK = 0.8    # on any other that is walking

# Two streams that meet part into lanes only if those behind the front keep right as well.
cdef double HELD_UP = 0.4     # of its speed: an agent that is slower against oncomers turns wary
cdef double WARY_FADE = 0.04  # and passes that on to its groupmates, less this much each time


cdef int meet(ProximityGrid huddle, AgentStore herd, list guides) except -1:
    """Decide who arrives by touch, who trades slots, and who veers."""
    cdef Pair pair
    cdef Intent* first
    cdef Intent* second
    for pair in (<Pair*>huddle.pairs.items)[:huddle.pairs.count]:
        first, second = &huddle.minds[pair.first], &huddle.minds[pair.second]
        if first.group == second.group:
            if first.speed == 0 and second.speed == 0:
                continue
            if herd.agents[first.id].squad or herd.agents[second.id].squad:
                trade_slots(herd, guides, first.id, second.id)
            if huddle.discs[pair.first].rank + huddle.discs[pair.second].rank < INFINITY:
                first.wary = max(first.wary, second.wary - WARY_FADE)
                second.wary = max(second.wary, first.wary - WARY_FADE)
                continue
        notice(huddle, herd, guides, pair.first, pair.second)
        notice(huddle, herd, guides, pair.second, pair.first)
    return 0


cdef inline int notice(ProximityGrid huddle, AgentStore herd, list guides, int place, int other) except -1:
    cdef Intent* mind = &huddle.minds[place]
    cdef const Intent* neighbour = &huddle.minds[other]
    cdef Disc* disc = &huddle.discs[place]
    cdef Agent* agent = &herd.agents[mind.id]
    if not 0 <= disc.rank < INFINITY:  # it is not walking
        return 0
    cdef const Disc* near = &huddle.discs[other]
    cdef Point to = Point(near.at.x - disc.at.x, near.at.y - disc.at.y)
    cdef double squared = dot(to, to), ahead = dot(mind.heading, to)
    cdef double touch = disc.radius + near.radius
    if neighbour.group == mind.group and herd.arrived[neighbour.id]:
        if agent.waited > SLOT_PATIENCE:  # its own squad bars the way, so both just gather
            agent.squad = herd.agents[neighbour.id].squad = 0
        if agent.squad:
            return 0
        if disc.rank <= gathering_reach(guides[agent.guide], agent.waited) + 2 * disc.radius:
            if squared < TOUCHING * TOUCHING * touch * touch:
                herd.arrived[mind.id] = True
                mind.heading, mind.speed, disc.rank = Point(0, 0), 0, INFINITY
            return 0
    # Keep right of anyone within 60 degrees of ahead who is standing or coming this way.
    if ahead > 0 and 4 * ahead * ahead > squared and disc.rank > touch and (
        dot(mind.heading, neighbour.heading) < -0.5
        or (neighbour.speed == 0 and (near.rank < 0 or agent.waited < SHOVE_AFTER))
    ):
        mind.veers = True
        if neighbour.speed and neighbour.group != mind.group and (
            dot(mind.velocity, mind.heading) < HELD_UP * mind.speed
        ):
            mind.wary = 1
    return 0


cdef inline double gathering_reach(GroupField guide, double waited) noexcept:
    """How far from the goal a walker may join the arrivals.

    A gathering with several edges fills unevenly, and those at a full edge cannot get through it
    to the room at another. So the reach widens while they are held up, though only so far.
    """
    cdef double share = min(max((waited - OVERFLOW_AFTER) / OVERFLOW_SECONDS, 0.0), 1.0)
    return guide.arrival_distance + share * (guide.overflow_distance - guide.arrival_distance)


cdef int trade_slots(AgentStore herd, list guides, int first, int second) except -1:
    """Groupmates swap if that lowers their summed squared distances, so none need pass another."""
    cdef Agent* one = &herd.agents[first]
    cdef Agent* other = &herd.agents[second]
    cdef Point here = herd.positions[first], there = herd.positions[second]
    cdef GroupField own = guides[one.guide], theirs = guides[other.guide]
    if not (one.squad and other.squad) or own is not theirs or own.version < 0:
        return 0
    if not (one.sees_target or other.sees_target):  # they are still on their way
        return 0
    cdef double gain = (
        squared_way(herd, own, here, one.slot) + squared_way(herd, own, there, other.slot)
        - squared_way(herd, own, here, other.slot) - squared_way(herd, own, there, one.slot)
    )
    if gain > 0.01 * herd.radii[first] * herd.radii[second]:
        one.slot, other.slot = other.slot, one.slot
        one.squad, other.squad = other.squad, one.squad
        one.next_look = other.next_look = herd.arrived[first] = herd.arrived[second] = 0
    return 0


cdef void give_way(ProximityGrid huddle, double dt) noexcept:
    """Turn headings into wished velocities, in which nobody leans hard on a neighbour."""
    cdef Py_ssize_t place
    cdef Intent* mind
    cdef Pair pair
    cdef Point heading
    for place in range(huddle.count):
        mind = &huddle.minds[place]
        heading = mind.heading
        if mind.veers or mind.wary > 0:
            heading = Point(heading.x - heading.y, heading.x + heading.y)  # 45 degrees to the right
            heading = Point(HALF_ROOT * heading.x, HALF_ROOT * heading.y)
        mind.wish = Point(heading.x * mind.speed, heading.y * mind.speed)
    for pair in (<Pair*>huddle.pairs.items)[:huddle.pairs.count]:
        if huddle.discs[pair.first].rank < huddle.discs[pair.second].rank:
            pair = Pair(pair.second, pair.first)
        if huddle.discs[pair.first].rank == INFINITY:  # whoever stands is shouldered aside
            continue
        if huddle.discs[pair.second].rank >= 0:
            hold_back(huddle, pair.first, pair.second, LEAN_AHEAD, dt)
            hold_back(huddle, pair.second, pair.first, LEAN_BACK, dt)
        elif huddle.discs[pair.first].rank >= 0:  # the second is leaving a wall, or cannot move
            hold_back(huddle, pair.first, pair.second, 0, dt)


cdef inline void hold_back(ProximityGrid huddle, int place, int other, double lean, double dt) noexcept:
    """Take out of a wish what would close the gap to a neighbour, and do more than lean on it."""
    cdef Intent* mind = &huddle.minds[place]
    cdef const Disc* disc = &huddle.discs[place]
    cdef const Disc* neighbour = &huddle.discs[other]
    cdef Point to = Point(neighbour.at.x - disc.at.x, neighbour.at.y - disc.at.y)
    cdef double distance = sqrt(to.x * to.x + to.y * to.y) + 1e-100, inverse = 1 / distance
    to = Point(to.x * inverse, to.y * inverse)
    cdef double receding = max(dot(huddle.minds[other].velocity, to), 0.0)
    cdef double closing = (distance - disc.radius - neighbour.radius) * (1 / dt)
    cdef double allowed = max(receding + closing + lean * mind.speed, 0.0)
    cdef double excess = max(dot(mind.wish, to) - allowed, 0.0)
    mind.wish.x -= excess * to.x
    mind.wish.y -= excess * to.y


cdef inline double dot(Point first, Point second) noexcept:
    return first.x * second.x + first.y * second.y
