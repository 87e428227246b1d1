"""What agents do about their neighbours in one step.

`react_to_neighbours` decides how close each pair may come, and who arrives by contact, swaps slots
or veers. `choose_velocities` applies the veering, and slows agents that would press on another.

Two neighbours are *strangers* if their groups differ, and *opposed* if they are also of one team,
can both be moved, and do not go the same way. One that has long been held up passes through those.
"""

from libc.math cimport INFINITY, fmax, sqrt

from fastmove._base._points cimport Point, distance_between
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport CLOSE_ROUTE, NO_SQUAD, Agent, forget_sight, walls_of
from fastmove.crowd._sight cimport is_in_sight
from fastmove.crowd._walls cimport Walls, is_clear, squared_distance
from fastmove.crowd.planning._groups cimport Subgroup
from fastmove.crowd.steering._headings cimport sees_slot
from fastmove.crowd.steering._proximity cimport (
    IMMOVABLE, SEPARATED_DISTANCE, STANDING, TOUCHING, Disc, Intent, Pair, pairs_of
)

# An agent is *stalled* while it makes no progress: see Agent.stalled_time.
cdef double MIN_SWAP_GAIN = 0.01    # square radii; keeps equal slots from being swapped for ever
cdef double ABANDON_SLOT_AFTER = 3  # seconds stalled beside an arrived member of its group
cdef double HALT_AFTER = 2          # seconds stalled beside one that has got as close as it can
cdef double OVERFLOW_AFTER = 5      # seconds stalled, after which `arrival_reach` widens,
cdef double OVERFLOW_SECONDS = 20   # and the seconds that it takes to widen fully

cdef double SAME_WAY = 0.5       # the cosine between headings that are 60 degrees apart
cdef double PARTING_SPEED = 0.5  # of the faster of two strangers who overlap
cdef double SQUEEZED = 0.5       # of the sum of two radii, where one of them squeezes

# How hard an agent leans on a neighbour that it touches, as a share of its speed. Leaning fills
# doorways; leaning without limit would crush the front of a queue.
cdef double LEAN_AHEAD = 0.35  # on one with the right of way
cdef double LEAN_BACK = 0.8    # on any other that is walking
cdef double PUSH_AFTER = 2     # seconds stalled, after which it stops going round standing agents

# Two opposing streams part into lanes only if the agents behind the front keep right as well.
cdef double ONCOMING = -0.5           # the cosine between headings that are 120 degrees apart
cdef double BLOCKED_SPEED = 0.4       # of its speed: oncoming agents that slow it more block it
cdef double KEEP_RIGHT_FADE = 0.04    # lost each time keep_right passes to a neighbour in the group

cdef enum:
    MAX_SWAPS = 200
    SWAPS_PER_RETURN = 20  # what a swap back to the last slot counts as

cdef double SQRT_HALF = 0.7071067811865476
cdef double TINY_DISTANCE = 1e-100  # avoids dividing by zero for two agents on one spot


cdef int react_to_neighbours(
    ProximityGrid proximity, AgentStore store, list subgroups, bint may_pass, double dt
) except -1:
    """This also drops the pairs that have no effect on each other."""
    cdef Pair* pairs = pairs_of(&proximity.pairs)
    cdef Py_ssize_t number, kept = 0
    cdef Pair pair
    cdef Intent* first
    cdef Intent* second
    cdef const Disc* discs = proximity.discs
    cdef bint are_groupmates
    for number in range(proximity.pairs.count):
        pair = pairs[number]
        first, second = &proximity.intents[pair.first], &proximity.intents[pair.second]
        are_groupmates = first.group == second.group
        if first.has_slot & second.has_slot and may_pass and first.team == second.team:
            # If they cannot swap, one may have to pass through the other's squad, as a stranger.
            are_groupmates &= slots_fit_both(store, first.id, second.id)
        if are_groupmates and walks(&discs[pair.first]) & walks(&discs[pair.second]):
            # keep_right spreads through a walking group, fading as it goes.
            first.keep_right = max(first.keep_right, second.keep_right - KEEP_RIGHT_FADE)
            second.keep_right = max(second.keep_right, first.keep_right - KEEP_RIGHT_FADE)
        elif not set_pair_distance(proximity, store, &pair, are_groupmates, dt):
            continue
        else:
            react_to_neighbour(proximity, store, subgroups, pair.first, pair.second, are_groupmates)
            react_to_neighbour(proximity, store, subgroups, pair.second, pair.first, are_groupmates)
        if first.has_slot & second.has_slot and first.group == second.group:
            if first.speed or second.speed:
                swap_slots(store, subgroups, first.id, second.id)
        if first.is_jammed | second.is_jammed:
            ease_jam(proximity, store, &pair, may_pass)
        pairs[kept] = pair
        kept += 1
    proximity.pairs.count = kept
    return 0


cdef inline bint walks(const Disc* disc) noexcept:
    return (IMMOVABLE < disc.priority) & (disc.priority < STANDING)


cdef inline bint set_pair_distance(
    ProximityGrid proximity, AgentStore store, Pair* pair, bint are_groupmates, double dt
) noexcept:
    """Set `pair.touch` for this step. False if the two neither push nor hold back each other."""
    cdef Intent* first = &proximity.intents[pair.first]
    cdef Intent* second = &proximity.intents[pair.second]
    cdef const Disc* one = &proximity.discs[pair.first]
    cdef const Disc* other = &proximity.discs[pair.second]
    cdef int immovable = (one.priority == IMMOVABLE) + (other.priority == IMMOVABLE)
    if immovable == 2:
        queue_out_of_wall(first, second, one, other, TOUCHING * pair.touch)
        return False
    if immovable or are_groupmates:
        return True
    if first.team == second.team and dot(first.heading, second.heading) <= SAME_WAY:
        first.is_opposed = second.is_opposed = True
        if first.passes | second.passes:
            return False
    if squared_distance(one.center, other.center) < pair.touch * pair.touch:
        pair.touch = min(pair.touch, (
            distance_between(one.center, other.center)
            + PARTING_SPEED * max(store.speeds[first.id], store.speeds[second.id]) * dt
        ) / SEPARATED_DISTANCE)
    return True


cdef void queue_out_of_wall(
    Intent* first, Intent* second, const Disc* one, const Disc* other, double touch
) noexcept:
    """Agents that leave a wall cannot be pushed apart, so the one behind waits."""
    cdef Point offset = Point(other.center.x - one.center.x, other.center.y - one.center.y)
    cdef double ahead = dot(first.heading, offset) + dot(second.heading, offset)
    if dot(offset, offset) < touch * touch and dot(first.heading, second.heading) > SAME_WAY:
        first.speed *= ahead <= dot(offset, offset) / touch
        second.speed *= -ahead <= dot(offset, offset) / touch


cdef void ease_jam(ProximityGrid proximity, AgentStore store, Pair* pair, bint may_pass) noexcept:
    """Agents can lock into an arch across a door. The first of them overlaps others to break it."""
    cdef Intent* first = &proximity.intents[pair.first]
    cdef Intent* second = &proximity.intents[pair.second]
    cdef const Disc* one = &proximity.discs[pair.first]
    cdef const Disc* other = &proximity.discs[pair.second]
    cdef Point offset = Point(other.center.x - one.center.x, other.center.y - one.center.y)
    if one.priority == IMMOVABLE or other.priority == IMMOVABLE or first.team != second.team:
        return
    if dot(first.heading, second.heading) > SAME_WAY:
        first.has_leader |= other.priority < one.priority and dot(first.heading, offset) > 0
        second.has_leader |= one.priority < other.priority and dot(second.heading, offset) < 0
    elif first.group == second.group:
        first.has_leader |= waits_to_overflow(store, first.id, second.id)
        second.has_leader |= waits_to_overflow(store, second.id, first.id)
    if first.squeezes | second.squeezes and (may_pass or first.group == second.group):
        pair.touch = min(pair.touch, SQUEEZED * (one.radius + other.radius))


cdef inline bint waits_to_overflow(AgentStore store, int id, int groupmate) noexcept:
    return store.arrived[groupmate] and (
        store.agents[id].stalled_time < OVERFLOW_AFTER + OVERFLOW_SECONDS
    )


cdef inline int react_to_neighbour(
    ProximityGrid proximity, AgentStore store, list subgroups, int index, int other,
    bint are_groupmates,
) except -1:
    cdef Intent* intent = &proximity.intents[index]
    cdef const Intent* neighbour = &proximity.intents[other]
    cdef Disc* disc = &proximity.discs[index]
    if not walks(disc):
        return 0
    cdef const Disc* near = &proximity.discs[other]
    cdef Point offset = Point(near.center.x - disc.center.x, near.center.y - disc.center.y)
    cdef double squared = dot(offset, offset), ahead = dot(intent.heading, offset)
    cdef double touch = disc.radius + near.radius
    if neighbour.has_slot and store.arrived[neighbour.id]:
        store.agents[neighbour.id].stalled_time = 0  # it may be pushed, and then has to return
    if are_groupmates and joins_gathering(
        store, subgroups, intent, disc, neighbour.id, squared < TOUCHING * TOUCHING * touch * touch
    ):
        return 0
    if near.priority == IMMOVABLE and stands_on_goal(store, subgroups, intent.id, near, touch):
        if squared < TOUCHING * TOUCHING * touch * touch:  # as close as anyone can get
            store.arrived[intent.id] = True
            store.agents[intent.id].anchor = store.agents[intent.id].target = disc.center
            intent.heading, intent.speed, disc.priority = Point(0, 0), 0, STANDING
        return 0
    # Keep right of anyone within 60 degrees of ahead who is standing or coming this way.
    if not (ahead > 0 and 4 * ahead * ahead > squared and disc.priority > touch):
        return 0
    if neighbour.speed == 0:
        if near.priority == IMMOVABLE or store.agents[intent.id].stalled_time < PUSH_AFTER:
            intent.veer = open_side(walls_of(store, intent.id), intent.heading, disc.radius, near)
    elif dot(intent.heading, neighbour.heading) < ONCOMING:
        intent.veer = 1
        if not are_groupmates and (
            dot(intent.velocity, intent.heading) < BLOCKED_SPEED * intent.speed
        ):
            intent.keep_right = 1
    return 0


cdef bint stands_on_goal(
    AgentStore store, list subgroups, int id, const Disc* standing, double touch
) noexcept:
    cdef const Agent* agent = &store.agents[id]
    cdef Subgroup subgroup = <Subgroup>subgroups[agent.subgroup]
    cdef Point goal = agent.target
    if subgroup.group.goal_count == 1:
        goal = subgroup.end_closest_to(standing.center)
    return not (agent.squad or agent.link) and agent.guide != CLOSE_ROUTE and (
        store.remaining[id] < 2 * touch + 2 * store.walls.short_side
        and squared_distance(goal, standing.center) < touch * touch
    )


cdef int open_side(const Walls* walls, Point heading, double radius, const Disc* standing) noexcept:
    """Right (1), unless there is room to pass only on the left (-1)."""
    cdef Point center = standing.center
    cdef double touch = radius + standing.radius, dx = -heading.y * touch, dy = heading.x * touch
    if is_clear(walls, Point(center.x + dx, center.y + dy), radius):
        return 1
    return -1 if is_clear(walls, Point(center.x - dx, center.y - dy), radius) else 1


cdef bint joins_gathering(
    AgentStore store, list subgroups, Intent* intent, Disc* disc, int other, bint touches
) except -1:
    """Whether a walker has no need to go round a groupmate. If they touch, it stops there."""
    cdef Agent* agent = &store.agents[intent.id]
    cdef Agent* neighbour = &store.agents[other]
    cdef Subgroup subgroup = <Subgroup>subgroups[agent.subgroup]
    cdef double reach = arrival_reach(subgroup, agent.stalled_time) + 2 * disc.radius
    cdef Point target
    if agent.link:
        return False
    if agent.guide == CLOSE_ROUTE:
        if not (touches and neighbour.halted and agent.stalled_time > HALT_AFTER):
            return False
        agent.halted, agent.anchor = True, disc.center
    elif not store.arrived[other]:
        return False
    else:
        if agent.stalled_time > ABANDON_SLOT_AFTER and (agent.squad or neighbour.squad):
            forget_sight(agent)
            agent.squad = neighbour.squad = NO_SQUAD  # both just gather round the goal instead
            neighbour.target = subgroup.end_closest_to(disc.center)
        if agent.squad:
            return True
        target = subgroup.end_closest_to(disc.center) if neighbour.squad else neighbour.target
        if disc.priority > reach and not is_near_target(
            store, subgroup, disc.center, target, reach
        ):
            return False
        if not touches:
            return True
        store.arrived[intent.id], agent.anchor, agent.target = True, disc.center, target
    intent.heading, intent.speed, disc.priority = Point(0, 0), 0, STANDING
    return True


cdef inline bint is_near_target(
    AgentStore store, Subgroup subgroup, Point start, Point target, double reach
) noexcept:
    """By a clear straight line, since the agent's own way may lead round crowding."""
    return squared_distance(start, target) <= reach * reach and is_in_sight(
        &store.walls, &subgroup.plain.bit_grid.planes, subgroup.footprint, start, target, 0
    )


cdef inline double arrival_reach(Subgroup subgroup, double stalled_time) noexcept:
    """How far from the goal an agent may arrive by touching one that has arrived.

    A gathering with several edges fills unevenly, and agents at a full edge cannot get through to
    the room at another. So the reach widens while they are stalled, up to a limit.
    """
    cdef double share = min(max((stalled_time - OVERFLOW_AFTER) / OVERFLOW_SECONDS, 0.0), 1.0)
    if share == 0 or subgroup.arrival_distance == INFINITY:
        return subgroup.arrival_distance
    return (1 - share) * subgroup.arrival_distance + share * subgroup.overflow_distance


cdef inline bint slots_fit_both(AgentStore store, int first, int second) noexcept:
    """A squad's slots are spaced for its own members, so they suit only others like them."""
    return (
        store.agents[first].squad == store.agents[second].squad
        or (store.radii[first] == store.radii[second] and store.kinds[first] == store.kinds[second])
    )


cdef int swap_slots(AgentStore store, list subgroups, int first, int second) except -1:
    """Swap slots if that lowers the summed squared distances, so neither need pass the other."""
    cdef Agent* one = &store.agents[first]
    cdef Agent* other = &store.agents[second]
    cdef Point here = store.positions[first], there = store.positions[second]
    cdef Subgroup own = <Subgroup>subgroups[one.subgroup]
    if not (one.squad and other.squad) or one.subgroup != other.subgroup:
        return 0
    if not slots_fit_both(store, first, second):
        return 0
    if not (one.sees_target or other.sees_target):  # they are still on their way
        return 0
    if max(one.swap_count, other.swap_count) >= MAX_SWAPS:
        return 0
    cdef double gain = (
        squared_walk(store, own, here, one.slot) + squared_walk(store, own, there, other.slot)
        - squared_walk(store, own, here, other.slot) - squared_walk(store, own, there, one.slot)
    )
    if gain > MIN_SWAP_GAIN * store.radii[first] * store.radii[second]:
        count_swap(one, store.arrived[first], other.slot)
        count_swap(other, store.arrived[second], one.slot)
        one.slot, other.slot = other.slot, one.slot
        one.squad, other.squad = other.squad, one.squad
        one.sight_timer = other.sight_timer = store.arrived[first] = store.arrived[second] = 0
    return 0


cdef inline void count_swap(Agent* agent, bint has_arrived, Point new_slot) noexcept:
    """Among walls, a step can change who sees what, and two agents could swap for ever."""
    agent.swap_count += has_arrived
    if squared_distance(new_slot, agent.last_slot) == 0 and agent.swap_count:
        agent.swap_count += SWAPS_PER_RETURN
    agent.last_slot = agent.slot


cdef double squared_walk(AgentStore store, Subgroup subgroup, Point start, Point slot) noexcept:
    """The square of the walk to a slot: straight if it is in sight, and else by way of the goal."""
    if sees_slot(store, subgroup, start, slot):
        return squared_distance(start, slot)
    cdef Point goal = subgroup.end_closest_to(slot)
    cdef double way = distance_between(start, goal) + distance_between(goal, slot)
    return way * way


cdef void choose_velocities(ProximityGrid proximity, double dt) noexcept:
    """Turn headings into desired velocities, in which nobody leans hard on a neighbour."""
    cdef Py_ssize_t index
    cdef Intent* intent
    cdef Pair pair
    cdef Point heading
    cdef int side
    for index in range(proximity.count):
        intent = &proximity.intents[index]
        heading = intent.heading
        side = intent.veer or intent.keep_right > 0
        if side and not intent.passes:  # by 45 degrees
            heading = Point(heading.x - side * heading.y, side * heading.x + heading.y)
            heading = Point(SQRT_HALF * heading.x, SQRT_HALF * heading.y)
        intent.desired = Point(heading.x * intent.speed, heading.y * intent.speed)
    for pair in pairs_of(&proximity.pairs)[:proximity.pairs.count]:
        limit_approaches(proximity, pair, 1 / dt)


cdef inline void limit_approaches(ProximityGrid proximity, Pair pair, double rate) noexcept:
    """Slow two agents towards each other, so that each at most closes the gap and leans."""
    cdef const Disc* first = &proximity.discs[pair.first]
    cdef const Disc* second = &proximity.discs[pair.second]
    if max(first.priority, second.priority) == STANDING:  # that one gets pushed aside instead
        return
    cdef Point offset = Point(second.center.x - first.center.x, second.center.y - first.center.y)
    cdef double distance = sqrt(dot(offset, offset)) + TINY_DISTANCE, inverse = 1 / distance
    cdef double closing = (distance - pair.touch) * rate
    cdef Point toward = Point(offset.x * inverse, offset.y * inverse)
    cdef Intent* one = &proximity.intents[pair.first]
    cdef Intent* other = &proximity.intents[pair.second]
    cdef bint leads = (first.priority < second.priority) & (one.team == other.team)
    cdef bint follows = (first.priority >= second.priority) & (one.team == other.team)
    if first.priority == IMMOVABLE:
        limit_approach(other, one, Point(-toward.x, -toward.y), closing, 0)
    elif second.priority == IMMOVABLE:
        limit_approach(one, other, toward, closing, 0)
    else:  # nobody has the right of way over another team
        limit_approach(one, other, toward, closing, LEAN_BACK if leads else LEAN_AHEAD)
        limit_approach(
            other, one, Point(-toward.x, -toward.y), closing, LEAN_BACK if follows else LEAN_AHEAD
        )


cdef inline void limit_approach(
    Intent* intent, const Intent* neighbour, Point toward, double closing, double lean
) noexcept:
    cdef double receding = fmax(dot(neighbour.velocity, toward), 0)
    cdef double allowed = fmax(receding + closing + lean * intent.speed, 0)
    cdef double excess = fmax(dot(intent.desired, toward) - allowed, 0)
    intent.desired.x -= excess * toward.x
    intent.desired.y -= excess * toward.y
