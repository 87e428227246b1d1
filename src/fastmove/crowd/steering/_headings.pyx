"""Where each agent would go in one step if it were alone, and who has reached a goal."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport distance_between
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport (
    CLOSE_ROUTE, FIELD, FIRST_PLAN, LINK_AHEAD, LINK_NEXT, NO_GUIDE, NO_LINK, NO_SQUAD, NO_SUBGROUP,
    PREFETCH_AGENTS, QUEUE_ROUTE, REPLAN, ROUTE, Agent, LinkEnds, corner_count, corners_of,
    is_immovable, prefetch_agent
)
from fastmove.crowd._sight cimport find_window, is_in_sight
from fastmove.crowd._walls cimport (
    clamp_to_window, is_clear, squared_distance, window_at, window_center,
)
from fastmove.crowd.planning._field cimport NEVER_SETTLED, Field, FieldCell, entry_at
from fastmove.crowd.planning._planner cimport has_drifted
from fastmove.crowd.steering._proximity cimport (
    IMMOVABLE, SQUEEZE_AFTER, STANDING, WALL_EXIT_SPEED, Disc, Intent
)
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport Cell, index_of
from fastmove.paths.map._moves cimport BY_LINK, step_x, step_y
from fastmove.paths.sight._line cimport sees

# An agent is *stalled* while it makes no progress: see Agent.stalled_time.
cdef double STRAIGHT_CELLS = 1.5  # from this close, an agent heads for the goal itself
cdef double CORNER_CELLS = 0.75   # from this close to a corner, it looks for the next in each step
cdef double SIGHT_SECONDS = 0.25  # between its other looks ahead, at least
cdef double SIGHT_MARGIN = 0.25   # cells by which a line must miss corners, if its radius is more
cdef double SLOW = 0.5            # of its speed: any slower, with its corner hidden, it plans again
cdef double UNHINDERED = 0.95     # of its speed: any slower, a large group keeps to its field
cdef double MAX_STRAIGHT_AGENTS = 50  # a larger group going straight would funnel into a line
cdef double QUEUED_SECONDS = 1    # stalled this long, it follows the field, not a straight line
cdef double JAMMED_SECONDS = 4    # stalled this long, it stops for one second in three
cdef double AT_CORNER = 1e-3      # cells: it keeps this closely to its route out
cdef double KEEP_RIGHT_SECONDS = 0.5  # in which keep_right fades from 1 to 0

# Slots and arrival.
cdef double AT_SLOT = 0.01        # radii from its slot, within which it arrives and rests
cdef double STOPPED_SPEED = 0.01  # of its speed: any slower, covering the slot is near enough
cdef double DISPLACED = 4         # radii that an agent can be pushed and still count as arrived
cdef double RETURN_SPEED = 0.25   # of its speed, back to its slot: slow, so others can pass
cdef double RETURN_SECONDS = 3    # for which it tries that, after the last walker has passed

cdef enum:
    MAX_STEPS_TO_SEED = 2  # within STRAIGHT_CELLS


cdef struct Leg:  # the next part of an agent's way
    Point end
    double beyond  # the distance from there to the goal
    bint is_last   # whether `end` is the goal itself


cdef int choose_headings(
    ProximityGrid proximity, AgentStore store, list subgroups, double pass_after, double dt
) except -1:
    """Fill in the intents and priorities."""
    cdef Py_ssize_t index
    cdef int32_t id, number = NO_SUBGROUP
    cdef Subgroup subgroup = None
    cdef Agent* agent
    cdef Intent* intent
    cdef Disc* disc
    for index in range(proximity.count):
        if index + PREFETCH_AGENTS < proximity.count:
            prefetch_agent(store, proximity.intents[index + PREFETCH_AGENTS].id)
        intent, disc = &proximity.intents[index], &proximity.discs[index]
        id = intent.id
        agent = &store.agents[id]
        if agent.subgroup != number:
            number = agent.subgroup
            subgroup = None if number == NO_SUBGROUP else <Subgroup>subgroups[number]
        intent.heading, intent.velocity, intent.speed = Point(0, 0), store.velocities[id], 0
        intent.group = NULL if subgroup is None else <void*>subgroup.group
        intent.team = store.teams[id]
        intent.keep_right = max(agent.keep_right - dt / KEEP_RIGHT_SECONDS, 0.0)
        intent.veer = intent.is_opposed = intent.has_leader = intent.is_jammed = 0
        intent.passes = agent.opposed_time > pass_after
        intent.squeezes = agent.wedged_time > SQUEEZE_AFTER
        disc.priority = STANDING
        if agent.in_wall:
            leave_wall(store, intent, disc, dt)
        elif subgroup is None:
            pass
        elif store.arrived[id]:
            stay_arrived(store, subgroup, intent, disc, dt)
        else:
            walk(store, subgroup, intent, disc, dt)
        intent.has_slot = agent.squad != NO_SQUAD
        if agent.in_wall or is_immovable(store, id):
            disc.priority = IMMOVABLE
    return 0


cdef inline double head_for(
    Intent* intent, Point start, Point end, double speed, double dt
) noexcept:
    """Aim at a point, no faster than reaches it in `dt`, and return its distance."""
    cdef double distance = distance_between(start, end)
    if distance > 0:
        intent.heading = Point((end.x - start.x) / distance, (end.y - start.y) / distance)
        intent.speed = speed if speed * dt <= distance else distance / dt
    return distance


cdef void leave_wall(AgentStore store, Intent* intent, const Disc* disc, double dt) noexcept:
    cdef const Agent* agent = &store.agents[intent.id]
    cdef double speed = max(store.speeds[intent.id], WALL_EXIT_SPEED * disc.radius)
    intent.keep_right = 0
    if corner_count(store, intent.id) == 0:
        store.remaining[intent.id] = INFINITY
        return
    if agent.corner + 1 < corner_count(store, intent.id):
        if distance_between(disc.center, agent.waypoint) < AT_CORNER * store.walls.short_side:
            store.pass_corner(intent.id)
    head_for(intent, disc.center, agent.waypoint, speed, dt)


cdef inline void stay_arrived(
    AgentStore store, Subgroup subgroup, Intent* intent, Disc* disc, double dt
) noexcept:
    """An arrived agent drifts back to its slot, and sets out again if it is pushed far off."""
    cdef Agent* agent = &store.agents[intent.id]
    cdef double gap, limit = DISPLACED * disc.radius
    cdef double speed = store.ground_speeds[intent.id]
    cdef bint stays = True
    if agent.squad:
        gap = head_for(intent, disc.center, agent.slot, RETURN_SPEED * speed, dt)
        agent.stalled_time = agent.stalled_time + dt if gap >= AT_SLOT * disc.radius else 0
        if not 0 < agent.stalled_time * RETURN_SPEED * speed < max(
            RETURN_SECONDS * RETURN_SPEED * speed, limit
        ):
            intent.heading, intent.speed = Point(0, 0), 0
        stays = gap < limit
    elif squared_distance(disc.center, agent.anchor) > limit * limit:
        agent.anchor = disc.center
        stays = distance_between(disc.center, agent.target) <= subgroup.arrival_distance + limit
    if not stays:
        store.arrived[intent.id], agent.guide, agent.request = False, NO_GUIDE, REPLAN
        agent.anchor, agent.stalled_time, agent.sight_timer = disc.center, 0, 0
        store.remaining[intent.id] = distance_between(disc.center, agent.target)


cdef inline int walk(
    AgentStore store, Subgroup subgroup, Intent* intent, Disc* disc, double dt
) except -1:
    cdef int32_t id = intent.id
    cdef Agent* agent = &store.agents[id]
    cdef Leg leg
    cdef double remaining
    cdef bint looks_ahead = False, is_blocked
    if agent.request == FIRST_PLAN:
        return 0
    if agent.halted:
        agent.halted = squared_distance(disc.center, agent.anchor) < (
            DISPLACED * disc.radius * DISPLACED * disc.radius
        )
        check_drift(store, subgroup, agent, distance_between(disc.center, subgroup.goal))
        return 0
    agent.sight_timer -= dt
    if agent.sight_timer <= 0:
        agent.sight_timer = SIGHT_SECONDS * (1 + (id & 15) / 16.0)  # so that not all look at once
        looks_ahead = True
        look_for_target(store, subgroup, intent, disc)
    if not choose_leg(store, subgroup, intent, disc, looks_ahead, &leg):
        return 0

    if leg.is_last:
        agent.target = leg.end
    remaining = head_for(intent, disc.center, leg.end, store.ground_speeds[id], dt) + leg.beyond
    if agent.guide == CLOSE_ROUTE:
        if has_walked_up(intent, disc, remaining) and not agent.link:
            agent.halted, agent.anchor = True, disc.center
    elif not agent.squad:
        store.arrived[id] = leg.is_last and (
            has_walked_up(intent, disc, remaining) if subgroup.places.count
            else remaining <= disc.radius
        )
    elif agent.sees_target:
        # If neighbours keep it from the exact spot, it is enough that its disc covers the slot.
        is_blocked = is_slower(intent.velocity, STOPPED_SPEED * intent.speed)
        store.arrived[id] = remaining < (1 if is_blocked else AT_SLOT) * disc.radius
    elif leg.is_last:
        agent.sees_target = agent.goes_straight = True
        agent.sight_timer = SIGHT_SECONDS
        if not can_take_slot(store, subgroup, leg.end, agent.slot):
            agent.squad = agent.sees_target = agent.goes_straight = 0
    intent.is_jammed = agent.stalled_time > JAMMED_SECONDS
    if intent.is_jammed and not intent.squeezes and (<int64_t>agent.stalled_time + id) % 3 == 0:
        intent.speed = 0  # agents wedged across a doorway stay wedged only while all push
    disc.priority = remaining
    store.remaining[id] = INFINITY if agent.guide == CLOSE_ROUTE else remaining
    if store.arrived[id] or agent.halted:
        intent.heading, intent.speed, disc.priority = Point(0, 0), 0, STANDING
        agent.stalled_time = 0
    return 0


cdef inline bint has_walked_up(const Intent* intent, const Disc* disc, double gap) noexcept:
    """Whether an agent is at a place, or covers it and is hindered from going on."""
    return gap <= disc.radius and (
        gap < AT_SLOT * disc.radius
        or dot(intent.velocity, intent.heading) <= SLOW * intent.speed
    )


cdef bint can_take_slot(AgentStore store, Subgroup subgroup, Point end, Point slot) noexcept:
    """Slots are in sight of the goal, but may since be held, or lie round another of its places."""
    cdef Cell window = window_of(store, subgroup, slot)
    return is_open(&subgroup.free.bit_grid.planes, window) and (
        subgroup.places.count == 0
        or sees(&subgroup.plain.bit_grid.planes, window_of(store, subgroup, end), window)
    )


cdef inline bint choose_leg(
    AgentStore store, Subgroup subgroup, const Intent* intent, const Disc* disc, bint looks_ahead,
    Leg* leg,
) except -1:
    """False if the agent has to wait."""
    cdef Agent* agent = &store.agents[intent.id]
    if agent.goes_straight and agent.squad:
        leg[0] = Leg(agent.slot, 0, True)
        return True
    if agent.goes_straight:
        leg[0] = Leg(subgroup.goal, 0, False)
        if squared_distance(disc.center, leg.end) <= straight_reach(store, subgroup):
            end_at_goal(store, subgroup, subgroup.window, disc.radius, leg)
        agent.planned_goal = subgroup.group.goals[0]
        if agent.guide != FIELD:  # should it lose sight of the goal, it goes where that was
            agent.waypoint, agent.beyond = subgroup.goal, 0
        return True
    if agent.guide == FIELD and subgroup.field is not None:
        if follow_field(store, subgroup, intent.id, disc, leg):
            return True
    elif agent.guide >= ROUTE:
        return follow_route(store, subgroup, intent, disc, looks_ahead, leg)
    agent.request = max(agent.request, REPLAN)
    return False


cdef void look_for_target(
    AgentStore store, Subgroup subgroup, const Intent* intent, const Disc* disc
) noexcept:
    cdef Agent* agent = &store.agents[intent.id]
    cdef bint is_uniform = subgroup.kind.nav_map.is_uniform()  # else a straight line ignores costs
    cdef Point end = subgroup.goal
    agent.sees_target = agent.goes_straight = False
    if agent.guide == CLOSE_ROUTE or takes_link(store, subgroup, agent, disc.center):
        return
    if agent.squad:
        agent.sees_target = agent.goes_straight = (
            is_uniform or store.remaining[intent.id] <= (
                distance_between(agent.slot, subgroup.end_closest_to(agent.slot))
                + STRAIGHT_CELLS * store.walls.short_side
            )
        ) and sees_slot(store, subgroup, disc.center, agent.slot)
    elif is_uniform and subgroup.seed_goals is None and subgroup.seeds.count and (
        agent.guide != FIELD or is_free_to_go_straight(store, subgroup, intent)
    ):
        if not is_open(&subgroup.plain.bit_grid.planes, window_of(store, subgroup, end)):
            end = window_center(&store.walls, subgroup.footprint, subgroup.window)
        agent.sees_target = agent.goes_straight = can_walk(
            store, subgroup, &subgroup.free.bit_grid.planes, disc, end
        )
    if agent.guide == ROUTE or agent.guide == QUEUE_ROUTE:
        if agent.goes_straight and not agent.squad:
            agent.corner = max(corner_count(store, intent.id) - 1, 0)
        if subgroup.field is not None:
            agent.request = max(agent.request, REPLAN)


cdef inline bint takes_link(
    AgentStore store, Subgroup subgroup, const Agent* agent, Point center
) noexcept:
    """Whether an agent's way is known to take a link, or is so short that it must."""
    if agent.link:
        return True
    if agent.guide != FIELD or subgroup.field is None or not subgroup.field.exits:
        return False
    cdef const FieldCell* entry = entry_at(subgroup.field, window_of(store, subgroup, center))
    return entry != NULL and entry.settled_in != NEVER_SETTLED and (
        (entry.distance + STRAIGHT_CELLS) * store.walls.short_side
        < distance_between(center, subgroup.end_closest_to(center))
    )


cdef inline bint is_free_to_go_straight(
    AgentStore store, Subgroup subgroup, const Intent* intent
) noexcept:
    cdef const Agent* agent = &store.agents[intent.id]
    return agent.stalled_time < QUEUED_SECONDS and (
        subgroup.walking <= MAX_STRAIGHT_AGENTS or agent.stalled_time == 0
        or not is_slower(intent.velocity, UNHINDERED * store.ground_speeds[intent.id])
    )


cdef inline bint follow_field(
    AgentStore store, Subgroup subgroup, int32_t id, const Disc* disc, Leg* leg
) except -1:
    cdef Agent* agent = &store.agents[id]
    cdef Cell window = window_of(store, subgroup, disc.center)
    cdef bint on_course = is_open(&subgroup.plain.bit_grid.planes, window)
    agent.link = NO_LINK
    if not on_course and not find_window(
        &subgroup.kind.walls, &subgroup.plain.bit_grid.planes, subgroup.footprint, disc.center,
        &window,
    ):
        return False
    cdef const FieldCell* entry = entry_at(subgroup.field, window)
    if entry == NULL or entry.settled_in == NEVER_SETTLED:
        return False
    if entry.settled_in == subgroup.field.flood:
        agent.planned_goal = subgroup.field.goal
    if entry.settled_in < subgroup.field.first_valid:
        agent.request = max(agent.request, REPLAN)
    check_drift(store, subgroup, agent, entry.distance * store.walls.short_side)
    cdef Cell own = window
    cdef bint is_near_goal = on_course and entry.distance <= STRAIGHT_CELLS
    if on_course and entry.direction != BY_LINK:
        window = Cell(window.x - step_x(entry.direction), window.y - step_y(entry.direction))
        entry = entry_at(subgroup.field, window)
    if entry.direction == BY_LINK:
        queue_for_link(store, subgroup.field, id, index_of(store.size, window))
    elif is_near_goal:
        if end_at_goal(store, subgroup, seed_of(subgroup.field, own), disc.radius, leg):
            return True
        agent.request = max(agent.request, REPLAN)
    leg.end, leg.is_last = window_center(&store.walls, subgroup.footprint, window), False
    leg.beyond = entry.distance * store.walls.short_side
    return True


cdef int queue_for_link(AgentStore store, Field field, int32_t id, int32_t entry) except -1:
    store.agents[id].link, store.link_ends[id] = LINK_NEXT, LinkEnds(entry, field.exits[entry])
    return 0


cdef Cell seed_of(Field field, Cell window) noexcept:
    cdef int direction
    for _ in range(MAX_STEPS_TO_SEED):
        direction = entry_at(field, window).direction
        window = Cell(window.x - step_x(direction), window.y - step_y(direction))
    return window


cdef bint follow_route(
    AgentStore store, Subgroup subgroup, const Intent* intent, const Disc* disc, bint looks_ahead,
    Leg* leg,
) except -1:
    cdef int32_t id = intent.id
    cdef Agent* agent = &store.agents[id]
    cdef Py_ssize_t last = corner_count(store, id) - 1
    cdef const BitPlanes* planes = &(
        subgroup.free if agent.guide == ROUTE else subgroup.plain
    ).bit_grid.planes
    cdef bint is_slow = is_slower(intent.velocity, SLOW * store.ground_speeds[id])
    cdef bint may_cut = looks_ahead and (is_slow or subgroup.kind.nav_map.is_uniform())
    cdef double gap
    while (gap := distance_between(disc.center, agent.waypoint)) < INFINITY and agent.corner < last:
        if gap > disc.radius and not (
            (may_cut or gap < CORNER_CELLS * store.walls.short_side)
            and can_walk(store, subgroup, planes, disc, corners_of(store, id)[agent.corner + 1])
        ):
            break
        store.pass_corner(id)
        may_cut &= subgroup.kind.nav_map.is_uniform()
    if looks_ahead and is_slow and agent.stalled_time and not agent.request:
        if not can_walk(store, subgroup, planes, disc, agent.waypoint):
            agent.request = REPLAN
    leg[0] = Leg(agent.waypoint, agent.beyond if agent.corner < last else 0, False)
    if agent.link:
        agent.link = LINK_AHEAD if agent.corner < last else LINK_NEXT
        leg.beyond += store.past_entry[id]
    check_drift(store, subgroup, agent, gap + leg.beyond)
    if agent.guide != CLOSE_ROUTE and agent.corner >= last and not agent.link:
        if gap <= STRAIGHT_CELLS * store.walls.short_side and not end_at_goal(
            store, subgroup, window_of(store, subgroup, agent.waypoint), disc.radius, leg
        ):
            agent.request = max(agent.request, REPLAN)
    return True


cdef bint end_at_goal(
    AgentStore store, Subgroup subgroup, Cell window, double radius, Leg* leg
) except -1:
    """Make the goal under a window the leg's end, moved to where the disc fits. False if none."""
    cdef Point goal
    if not subgroup.find_goal(store, window, &goal):
        return False
    if not is_clear(&subgroup.kind.walls, goal, radius):
        goal = clamp_to_window(&store.walls, subgroup.footprint, window, goal, radius)
    leg[0] = Leg(goal, 0, True)
    return True


cdef inline void check_drift(
    AgentStore store, Subgroup subgroup, Agent* agent, double remaining
) noexcept:
    if has_drifted(store, squared_distance(agent.planned_goal, subgroup.group.goals[0]), remaining):
        agent.request = max(agent.request, REPLAN)


cdef bint sees_slot(AgentStore store, Subgroup subgroup, Point start, Point slot) noexcept:
    """Tested between the two windows, as it was when the slots were placed."""
    return sees(
        &subgroup.free.bit_grid.planes, window_of(store, subgroup, start),
        window_of(store, subgroup, slot),
    )


cdef inline bint can_walk(
    AgentStore store, Subgroup subgroup, const BitPlanes* planes, const Disc* disc, Point end
) noexcept:
    cdef double margin = min(SIGHT_MARGIN, disc.radius / store.walls.short_side)
    return is_in_sight(&store.walls, planes, subgroup.footprint, disc.center, end, margin)


cdef inline Cell window_of(AgentStore store, Subgroup subgroup, Point point) noexcept:
    return window_at(&store.walls, subgroup.footprint, point)


cdef inline double straight_reach(AgentStore store, Subgroup subgroup) noexcept:
    """The squared distance within which a goal may have to be moved to fit a disc."""
    cdef double reach = STRAIGHT_CELLS * max(
        subgroup.footprint.width * store.walls.cell_size.x,
        subgroup.footprint.height * store.walls.cell_size.y,
    )
    return reach * reach


cdef inline bint is_slower(Point velocity, double speed) noexcept:
    return dot(velocity, velocity) < speed * speed
