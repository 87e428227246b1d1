"""Steering: the velocity that each agent tries for in one step, found in three passes.

`choose_headings` points each agent where it would go if it were alone. `react_to_neighbours`
decides who arrives by contact, swaps slots or veers. `choose_velocities` applies the veering, and
slows agents that would press into a neighbour.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport NO_FIELD, NO_SQUAD, Agent
from fastmove.crowd._flow_fields cimport UNBUILT, GroupField
from fastmove.crowd._proximity cimport IMMOVABLE, NO_GROUP, STANDING, Disc, Intent, Pair
from fastmove.crowd._walls cimport (
    clamp_to_window, footprint_of, is_clear, length_of, squared_distance, window_at, window_center
)
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, sees
from fastmove.paths.map._cells cimport Cell, Size, index_of, inside
from fastmove.paths.map._moves cimport CLEAR, step_x, step_y
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.search._dijkstra cimport DONE

# Following a field. An agent is *stalled* while it makes no progress: see Agent.stalled_time.
cdef double STRAIGHT_CELLS = 1.5      # from this close, an agent heads for the goal itself
cdef double SIGHT_SECONDS = 0.25      # between tests for a straight line to the slot or goal
cdef double MAX_STRAIGHT_AGENTS = 50  # more would funnel into one line if they went straight
cdef double QUEUED_SECONDS = 1        # stalled this long, it follows the field, not a straight line
cdef double JAMMED_SECONDS = 4        # stalled this long, it stops for one second in three
cdef double WALL_EXIT_SPEED = 10      # radii a second: the least speed at which it leaves a wall
cdef double WALL_EXIT_MARGIN = 1.01   # radii from the wall that it aims for, so as to end clear

# Slots and arrival.
cdef double AT_SLOT = 0.01          # radii from its slot, within which it arrives and rests
cdef double STOPPED_SPEED = 0.01    # of its speed: any slower, covering the slot is near enough
cdef double DISPLACED = 4           # radii that an agent can be pushed and still count as arrived
cdef double RETURN_SPEED = 0.25     # of its speed, back to its slot: slow, so others can pass
cdef double MIN_SWAP_GAIN = 0.01    # square radii; keeps equal slots from being swapped for ever
cdef double ABANDON_SLOT_AFTER = 3  # seconds stalled beside an arrived member of its group
cdef double TOUCHING = 1.05         # times the sum of two radii
cdef double OVERFLOW_AFTER = 5      # seconds stalled, after which `arrival_reach` widens,
cdef double OVERFLOW_SECONDS = 20   # and the seconds that it takes to widen fully

# How hard an agent leans on a neighbour that it touches, as a share of its speed. Leaning fills
# doorways; leaning without limit would crush the front of a queue.
cdef double LEAN_AHEAD = 0.35  # on one with the right of way
cdef double LEAN_BACK = 0.8    # on any other that is walking
cdef double PUSH_AFTER = 2     # seconds stalled, after which it stops going round standing agents

# Two opposing streams part into lanes only if the agents behind the front keep right as well.
cdef double ONCOMING = -0.5           # the cosine between headings that are 120 degrees apart
cdef double BLOCKED_SPEED = 0.4       # of its speed: oncoming agents that slow it more block it
cdef double KEEP_RIGHT_FADE = 0.04    # lost each time keep_right passes to a neighbour in the group
cdef double KEEP_RIGHT_SECONDS = 0.5  # in which keep_right fades from 1 to 0

cdef double SQRT_HALF = 0.7071067811865476
cdef double TINY_DISTANCE = 1e-100  # avoids dividing by zero for two agents on one spot


cdef int choose_headings(
    ProximityGrid proximity, AgentStore store, list flow_fields, double dt
) except -1:
    """Fill in the intents and priorities, and note who has reached a goal or has no path."""
    cdef Py_ssize_t index
    cdef int32_t id, field_index = NO_FIELD
    cdef GroupField field = None
    cdef Intent* intent
    cdef Disc* disc
    for index in range(proximity.count):
        intent, disc = &proximity.intents[index], &proximity.discs[index]
        id = intent.id
        if store.agents[id].field_index != field_index:
            field_index = store.agents[id].field_index
            field = None if field_index == NO_FIELD else flow_fields[field_index]
        intent.heading, intent.velocity, intent.speed = Point(0, 0), store.velocities[id], 0
        intent.group, intent.veers = NO_GROUP if field is None else field.group, False
        intent.keep_right = max(store.agents[id].keep_right - dt / KEEP_RIGHT_SECONDS, 0.0)
        disc.priority = STANDING
        if store.agents[id].in_wall:
            leave_wall(store, intent, disc, dt)
        elif field is None:
            pass
        elif not store.arrived[id]:
            if field.version != UNBUILT:  # else it was just displaced, and waits for a rebuild
                follow_field(store, field, intent, disc, dt)
        else:
            hold_position(store, field, intent, disc, dt)
        if store.speeds[id] == 0:
            disc.priority = IMMOVABLE
    return 0


cdef inline void hold_position(
    AgentStore store, GroupField field, Intent* intent, Disc* disc, double dt
) noexcept:
    """An arrived agent drifts back to its slot, and sets out again if it is pushed far off."""
    cdef Agent* agent = &store.agents[intent.id]
    cdef double gap, limit = DISPLACED * disc.radius
    cdef Cell window
    if agent.squad:
        gap = head_for(intent, disc.center, agent.slot, RETURN_SPEED * store.speeds[intent.id], dt)
        intent.speed *= gap >= AT_SLOT * disc.radius
        store.arrived[intent.id] = gap < limit
    elif squared_distance(disc.center, agent.anchor) > limit * limit:
        agent.anchor, window = disc.center, window_at(&store.walls, field.footprint, disc.center)
        store.arrived[intent.id] = field.version != UNBUILT and (
            field.distances[index_of(store.nav_map.size, nearest_open_window(field, window))]
            <= field.arrival_distance + limit
        )


cdef inline double head_for(
    Intent* intent, Point start, Point end, double speed, double dt
) noexcept:
    """Aim at a point, no faster than reaches it in `dt`, and return its distance."""
    cdef double distance = sqrt(squared_distance(start, end))
    if distance > 0:
        intent.heading = Point((end.x - start.x) / distance, (end.y - start.y) / distance)
        intent.speed = min(speed, distance / dt)
    return distance


cdef int leave_wall(AgentStore store, Intent* intent, Disc* disc, double dt) except -1:
    cdef Size footprint = footprint_of(&store.walls, disc.radius)
    cdef Cell window = window_at(&store.walls, footprint, disc.center)
    cdef AgentMap agent_map = store.nav_map.agent_map(footprint.width, footprint.height, CLEAR)
    cdef double speed = max(store.speeds[intent.id], WALL_EXIT_SPEED * disc.radius)
    cdef Point free
    if move_to_open(&agent_map.bit_grid.planes, &window):
        free = clamp_to_window(
            &store.walls, footprint, window, disc.center, WALL_EXIT_MARGIN * disc.radius
        )
        head_for(intent, disc.center, free, speed, dt)
        disc.priority = IMMOVABLE
    return 0


cdef inline int follow_field(
    AgentStore store, GroupField field, Intent* intent, Disc* disc, double dt
) except -1:
    cdef int32_t id = intent.id, index
    cdef Agent* agent = &store.agents[id]
    cdef Cell window = window_at(&store.walls, field.footprint, disc.center)
    cdef bint on_course = is_open(&field.agent_map.bit_grid.planes, window)
    cdef double remaining
    cdef bint blocked
    cdef Point target
    if not on_course:  # a disc fits round a corner more tightly than its window does
        window = nearest_open_window(field, window)
    index = index_of(store.nav_map.size, window)
    remaining = field.distances[index]
    if remaining == INFINITY:
        store.remaining[id] = INFINITY
        return 0

    refresh_sight(store, field, id, remaining, dt)
    if agent.squad and agent.sees_target:
        remaining = head_for(intent, disc.center, agent.slot, store.speeds[id], dt)
        # If neighbours keep it from the exact spot, it is enough that its disc covers the slot.
        blocked = length_of(intent.velocity.x, intent.velocity.y) < STOPPED_SPEED * intent.speed
        store.arrived[id] = remaining < (1 if blocked else AT_SLOT) * disc.radius
    elif on_course and remaining <= STRAIGHT_CELLS * store.walls.short_side:
        target = field.goal_from(&window)
        if not is_clear(&store.walls, target, disc.radius):
            target = clamp_to_window(&store.walls, field.footprint, window, target, disc.radius)
        remaining = head_for(intent, disc.center, target, store.speeds[id], dt)
        store.arrived[id] = remaining <= disc.radius and not agent.squad
    else:
        if on_course:
            window.x -= step_x(field.directions[index] & ~DONE)
            window.y -= step_y(field.directions[index] & ~DONE)
        target = window_center(&store.walls, field.footprint, window)
        remaining = field.distances[index_of(store.nav_map.size, window)]
        remaining += head_for(intent, disc.center, target, store.speeds[id], dt)
        if agent.sees_target and agent.stalled_time < QUEUED_SECONDS:
            head_for(intent, disc.center, field.seed_points[0], store.speeds[id], dt)
    if agent.stalled_time > JAMMED_SECONDS and (<int64_t>agent.stalled_time + id) % 3 == 0:
        intent.speed = 0  # agents wedged across a doorway stay wedged only while all push
    store.remaining[id] = disc.priority = remaining
    if store.arrived[id]:
        intent.heading, intent.speed, disc.priority = Point(0, 0), 0, STANDING
    return 0


cdef Cell nearest_open_window(GroupField field, Cell window) noexcept:
    """The closest open window nearby, and of those the nearest to a goal."""
    cdef const BitPlanes* planes = &field.agent_map.bit_grid.planes
    cdef Size size = planes.size
    cdef int32_t reach = 1 + max(field.footprint.width, field.footprint.height) // 4, dx, dy
    cdef int32_t least = 2 * reach * reach + 1
    cdef Cell best = window, cell
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            cell = Cell(window.x + dx, window.y + dy)
            if inside(size, cell.x, cell.y) and is_open(planes, cell) and (
                dx * dx + dy * dy < least or dx * dx + dy * dy == least
                and field.distances[index_of(size, cell)] < field.distances[index_of(size, best)]
            ):
                best, least = cell, dx * dx + dy * dy
    return best


cdef inline void refresh_sight(
    AgentStore store, GroupField field, Py_ssize_t id, double remaining, double dt
) noexcept:
    """Periodically test for a straight line to the target. Slots are all in sight of the goal."""
    cdef Agent* agent = &store.agents[id]
    cdef Point goal = field.seed_points[0], target = agent.slot if agent.squad else goal
    cdef bint at_goal = agent.squad != NO_SQUAD and remaining == 0
    agent.sight_timer -= dt
    if agent.sight_timer > 0 and not at_goal:
        return
    agent.sight_timer = SIGHT_SECONDS * (1 + (id & 15) / 16.0)  # not all in the same step
    if store.nav_map.costs.array is not None:  # a straight line would ignore the costs
        agent.sees_target = agent.squad != NO_SQUAD and remaining <= (
            sqrt(squared_distance(target, goal)) + STRAIGHT_CELLS * store.walls.short_side
        )
    else:
        agent.sees_target = agent.squad != NO_SQUAD or (
            field.walking <= MAX_STRAIGHT_AGENTS and len(field.goals) == 1
        )
    agent.sees_target = at_goal or (
        agent.sees_target and can_see(store, field, store.positions[id], target)
    )


cdef double squared_walk(AgentStore store, GroupField field, Point start, Point slot) noexcept:
    """The square of the walk to a slot: straight if it is in sight, and else by way of the goal."""
    if field.seeds.cells.count == 0 or can_see(store, field, start, slot):
        return squared_distance(start, slot)
    cdef Point goal = field.seed_points[0]
    cdef double way = sqrt(squared_distance(start, goal)) + sqrt(squared_distance(goal, slot))
    return way * way


cdef inline bint can_see(AgentStore store, GroupField field, Point start, Point end) noexcept:
    return sees(
        &field.agent_map.bit_grid.planes,
        window_at(&store.walls, field.footprint, start),
        window_at(&store.walls, field.footprint, end),
    )


cdef int react_to_neighbours(ProximityGrid proximity, AgentStore store, list flow_fields) except -1:
    """Decide who arrives by touch, who swaps slots, and who veers."""
    cdef Pair pair
    cdef Intent* first
    cdef Intent* second
    cdef const Disc* discs = proximity.discs
    for pair in proximity.pairs.items[:proximity.pairs.count]:
        first, second = &proximity.intents[pair.first], &proximity.intents[pair.second]
        if first.group == second.group:
            if first.speed == 0 and second.speed == 0:
                continue
            if store.agents[first.id].squad or store.agents[second.id].squad:
                swap_slots(store, flow_fields, first.id, second.id)
            if discs[pair.first].priority + discs[pair.second].priority < INFINITY:
                # Neither is STANDING, so each takes up the other's urge to keep right.
                first.keep_right = max(first.keep_right, second.keep_right - KEEP_RIGHT_FADE)
                second.keep_right = max(second.keep_right, first.keep_right - KEEP_RIGHT_FADE)
                continue
        react_to_neighbour(proximity, store, flow_fields, pair.first, pair.second)
        react_to_neighbour(proximity, store, flow_fields, pair.second, pair.first)
    return 0


cdef inline int react_to_neighbour(
    ProximityGrid proximity, AgentStore store, list flow_fields, int index, int other
) except -1:
    cdef Intent* intent = &proximity.intents[index]
    cdef const Intent* neighbour = &proximity.intents[other]
    cdef Disc* disc = &proximity.discs[index]
    cdef Agent* agent = &store.agents[intent.id]
    if not IMMOVABLE < disc.priority < STANDING:  # it is not walking
        return 0
    cdef const Disc* near = &proximity.discs[other]
    cdef Point offset = Point(near.center.x - disc.center.x, near.center.y - disc.center.y)
    cdef double squared = dot(offset, offset), ahead = dot(intent.heading, offset)
    cdef double touch = disc.radius + near.radius, reach
    if neighbour.group == intent.group and store.arrived[neighbour.id]:
        if agent.stalled_time > ABANDON_SLOT_AFTER:  # both just gather round the goal instead
            agent.squad = store.agents[neighbour.id].squad = NO_SQUAD
        if agent.squad:
            return 0
        reach = arrival_reach(flow_fields[agent.field_index], agent.stalled_time)
        if disc.priority <= reach + 2 * disc.radius:
            if squared < TOUCHING * TOUCHING * touch * touch:
                store.arrived[intent.id] = True
                intent.heading, intent.speed, disc.priority = Point(0, 0), 0, STANDING
            return 0
    # Keep right of anyone within 60 degrees of ahead who is standing or coming this way.
    if ahead > 0 and 4 * ahead * ahead > squared and disc.priority > touch and (
        dot(intent.heading, neighbour.heading) < ONCOMING
        or neighbour.speed == 0 and (near.priority == IMMOVABLE or agent.stalled_time < PUSH_AFTER)
    ):
        intent.veers = True
        if neighbour.speed and neighbour.group != intent.group and (
            dot(intent.velocity, intent.heading) < BLOCKED_SPEED * intent.speed
        ):
            intent.keep_right = 1
    return 0


cdef inline double arrival_reach(GroupField field, double stalled_time) noexcept:
    """How far from the goal an agent may arrive by touching one that has arrived.

    A gathering with several edges fills unevenly, and agents at a full edge cannot get through to
    the room at another. So the reach widens while they are stalled, up to a limit.
    """
    cdef double share = min(max((stalled_time - OVERFLOW_AFTER) / OVERFLOW_SECONDS, 0.0), 1.0)
    return field.arrival_distance + share * (field.overflow_distance - field.arrival_distance)


cdef int swap_slots(AgentStore store, list flow_fields, int first, int second) except -1:
    """Swap slots if that lowers the summed squared distances, so neither need pass the other."""
    cdef Agent* one = &store.agents[first]
    cdef Agent* other = &store.agents[second]
    cdef Point here = store.positions[first], there = store.positions[second]
    cdef GroupField own = flow_fields[one.field_index], theirs = flow_fields[other.field_index]
    if not (one.squad and other.squad) or own is not theirs or own.version == UNBUILT:
        return 0
    if not (one.sees_target or other.sees_target):  # they are still on their way
        return 0
    cdef double gain = (
        squared_walk(store, own, here, one.slot) + squared_walk(store, own, there, other.slot)
        - squared_walk(store, own, here, other.slot) - squared_walk(store, own, there, one.slot)
    )
    if gain > MIN_SWAP_GAIN * store.radii[first] * store.radii[second]:
        one.slot, other.slot = other.slot, one.slot
        one.squad, other.squad = other.squad, one.squad
        one.sight_timer = other.sight_timer = store.arrived[first] = store.arrived[second] = 0
    return 0


cdef void choose_velocities(ProximityGrid proximity, double dt) noexcept:
    """Turn headings into desired velocities, in which nobody leans hard on a neighbour."""
    cdef Py_ssize_t index
    cdef Intent* intent
    cdef Pair pair
    cdef Point heading
    for index in range(proximity.count):
        intent = &proximity.intents[index]
        heading = intent.heading
        if intent.veers or intent.keep_right > 0:
            heading = Point(heading.x - heading.y, heading.x + heading.y)  # 45 degrees to the right
            heading = Point(SQRT_HALF * heading.x, SQRT_HALF * heading.y)
        intent.desired = Point(heading.x * intent.speed, heading.y * intent.speed)
    for pair in proximity.pairs.items[:proximity.pairs.count]:
        if proximity.discs[pair.first].priority < proximity.discs[pair.second].priority:
            pair = Pair(pair.second, pair.first)
        if proximity.discs[pair.first].priority == STANDING:  # it gets pushed aside instead
            continue
        if proximity.discs[pair.second].priority != IMMOVABLE:
            limit_approach(proximity, pair.first, pair.second, LEAN_AHEAD, dt)
            limit_approach(proximity, pair.second, pair.first, LEAN_BACK, dt)
        elif proximity.discs[pair.first].priority != IMMOVABLE:
            limit_approach(proximity, pair.first, pair.second, 0, dt)


cdef inline void limit_approach(
    ProximityGrid proximity, int index, int other, double lean, double dt
) noexcept:
    """Slow an agent towards a neighbour, so that it at most closes the gap and leans on it."""
    cdef Intent* intent = &proximity.intents[index]
    cdef const Disc* disc = &proximity.discs[index]
    cdef const Disc* neighbour = &proximity.discs[other]
    cdef Point offset = Point(
        neighbour.center.x - disc.center.x, neighbour.center.y - disc.center.y
    )
    cdef double distance = sqrt(offset.x * offset.x + offset.y * offset.y) + TINY_DISTANCE
    cdef double inverse = 1 / distance
    offset = Point(offset.x * inverse, offset.y * inverse)
    cdef double receding = max(dot(proximity.intents[other].velocity, offset), 0.0)
    cdef double closing = (distance - disc.radius - neighbour.radius) * (1 / dt)
    cdef double allowed = max(receding + closing + lean * intent.speed, 0.0)
    cdef double excess = max(dot(intent.desired, offset) - allowed, 0.0)
    intent.desired.x -= excess * offset.x
    intent.desired.y -= excess * offset.y


cdef inline double dot(Point first, Point second) noexcept:
    return first.x * second.x + first.y * second.y
