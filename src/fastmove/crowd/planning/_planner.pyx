"""Gives each walking agent a field or a route to follow, and keeps those current.

Agents make requests, which wait for their turn under a budget for each step. New orders have one
budget, and are served nearest first. Edits, moving goals and lost ways have smaller ones, and are
served in rotation. Budgets count work and never time, so results are repeatable.

Work is in the units of `Answer.work`.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport append_int, count_below, free_vector, ints_of, pop_int
from fastmove.crowd._agents cimport (
    CLOSE_ROUTE, FIELD, FIRST_PLAN, NO_LINK, NO_REQUEST, NO_SUBGROUP, REPLAN, Agent, is_on_map
)
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._sight cimport find_window, is_in_sight
from fastmove.crowd._solids cimport Sighting, Solids, sightings_of, stops_kind
from fastmove.crowd._walls cimport cell_under, squared_distance, window_center
from fastmove.crowd.planning._exits cimport check_walls
from fastmove.crowd.planning._field cimport (
    NEVER_SETTLED, RING_BITS, FloodSource, entry_at, plain_source, settled_in
)
from fastmove.crowd.planning._groups cimport straight_distance
from fastmove.crowd.planning._routes cimport EVERY_KIND, FEW_CHANGES, plan_route, request_touched
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport Cells, Size, bounds_of, cells_of, index_of, steps_between
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, StepCosts

cdef double REROUTE_SECONDS = 1     # between floods that take in the latest crowding, at least
cdef double CELLS_PER_SECOND = 5e4  # the limit on such flooding,
cdef double CELLS_PER_AGENT = 100   # which each walking agent raises by this much
cdef double IDLE_SECONDS = 5        # a field that nobody has used for this long is freed

# A step's budget for new orders is about the work of one `Grid.flow_field`.
cdef double WORK_PER_CELL = 0.6       # of the map,
cdef double WORK_PER_OPEN_CELL = 1.4  # and this much more if it is open

cdef enum:
    MIN_ORDER_BUDGET = 64_000     # so that a small map plans most orders in one step
    MAX_ORDER_BUDGET = 1_500_000  # about half a frame at 60 Hz, so that a huge one drops none
    REPLAN_BUDGET = 128_000       # for routes, and as much again for floods
    BUDGET_PER_AGENT = 32         # a larger crowd's step is longer anyway
    FLOOD_CELL_WORK = 16          # to settle a cell of a Field
    MIN_FIELD_AGENTS = 8          # fewer do not crowd each other
    SPREADING_WORK = 16_384       # what it is worth, for each agent, that a field spreads a group
    AWAITED_STEPS = 2
    SPARE_RINGS = 4  # flooded beyond an agent, since it may be pushed back
    SIGHT_COST = 16  # cells of the map to label, for each cell of a line that may be tried first

cdef enum:  # what came of flooding towards an agent
    REACHED, WAITS, OUT_OF_REACH


@cython.final
cdef class Planner:
    def __cinit__(self, GroupTable table not None, bint separation):
        """The caller of this and of every method holds the grids' locks."""
        self.store, self.table, self.separation = table.store, table, separation
        self.trackers = [MapTracker(self.store, kind) for kind in self.store.all_kinds]
        self.crowding, self.old_floors, self.link_waits = Crowding(self.store), {}, {}

    def __dealloc__(self):
        free_vector(&self.unplanned)
        free_vector(&self.replanning)

    def catch_up(self):
        """Take in any edits to the grids, and say whether there were any."""
        cdef MapTracker tracker
        cdef bint any_edited = False
        for tracker in self.trackers:
            if tracker.is_edited():
                self.catch_up_with(tracker)
                any_edited = True
        return any_edited

    cdef int catch_up_with(self, MapTracker tracker) except -1:
        cdef Py_ssize_t id, number
        cdef list has_opened = [has_goal_opened(tracker, each) for each in self.table.subgroups]
        for id in range(self.store.end):
            if self.store.kinds[id] != tracker.kind.number:
                continue
            number = self.store.agents[id].subgroup
            if number != NO_SUBGROUP and has_opened[number] and not self.store.agents[id].squad:
                self.table.restart(id)
            if is_on_map(self.store, id):
                check_walls(tracker, self.old_floors, id, False)
        self.note_changes(tracker.kind.number, tracker.take_edits(len(self.old_floors) > 0))
        return self.recheck_arrivals(tracker)

    cdef int recheck_arrivals(self, MapTracker tracker) except -1:
        """An agent that has been built over, or cut off from its goal, has no longer arrived."""
        cdef AgentStore store = self.store
        cdef Subgroup subgroup
        cdef Py_ssize_t id
        cdef int64_t sight_budget = sight_budget_for(store)
        for id in range(store.end):
            if not store.arrived[id] or store.agents[id].subgroup == NO_SUBGROUP:
                continue
            if store.kinds[id] != tracker.kind.number:
                continue
            if store.agents[id].in_wall:  # its way out may lead to either side
                self.table.restart(id)
                continue
            subgroup = <Subgroup>self.table.subgroups[store.agents[id].subgroup]
            if subgroup.version != tracker.version:
                subgroup.refresh(tracker)
            if not has_way(store, subgroup, id, &sight_budget):
                self.table.restart(id)
                store.agents[id].request = REPLAN
                store.stuck[id], store.remaining[id] = True, INFINITY
        return 0

    def place(self, const int64_t[:] ids not None, const double[:, :] points not None, bint is_new):
        """Put agents somewhere, and test them against the walls. Old ones set out afresh."""
        cdef AgentStore store = self.store
        cdef Py_ssize_t number, id
        store.version += 1
        for number in range(len(ids)):
            id = ids[number]
            store.positions[id] = Point(points[number, 0], points[number, 1])
            store.previous[id] = store.unpushed[id] = store.positions[id]
            if not is_new:
                self.table.restart(id)
        for number in range(len(ids)):
            self.place_agent(ids[number])

    def remove(self, ids):
        """The ids are in increasing order. This alone needs no lock."""
        self.table.reopen_gatherings(ids)
        self.table.cancel(ids, False)
        self.store.remove(ids)
        if self.old_floors:
            for id in ids.tolist():
                self.old_floors.pop(id, None)

    cdef int place_agent(self, Py_ssize_t id) except -1:
        self.store.teleports[id] += 1
        self.store.on_link[id] = False
        return check_walls(self.trackers[self.store.kinds[id]], self.old_floors, id, True)

    cdef int plan(self, double dt) except -1:
        """Serve the requests that the budgets allow. It runs before each step."""
        if self.store.solids is not None:
            self.store.solids.look(dt)
        if self.separation or self.store.solids is not None:
            self.take_obstacles()
        self.count_agents()
        self.update_subgroups(dt)
        self.serve_unplanned()
        return self.serve_replanning()

    cdef int take_obstacles(self) except -1:
        """They are usually the same for every kind, and then the first tracker finds all."""
        cdef MapTracker first = self.trackers[0], tracker
        if len(self.trackers) > 1 and obstacles_may_differ(self.store, self.trackers):
            for tracker in self.trackers:
                self.note_changes(tracker.kind.number, tracker.take_obstacles(self.separation))
            return 0
        changed = first.take_obstacles(self.separation)
        for tracker in self.trackers:
            tracker.set_obstacles(first.obstacles)
        return self.note_changes(EVERY_KIND, changed)

    cdef int note_changes(self, int32_t kind, object changed) except -1:
        """`changed` is None or some cells, whose walls, costs or obstacles have changed."""
        if changed is None:
            return 0
        cdef Cells cells = Cells(<const Cell*>address(changed), len(changed))
        cdef Subgroup subgroup
        request_touched(self.store, kind, cells)
        for subgroup in self.table.subgroups:
            if subgroup is None or subgroup.field is None:
                continue
            if kind == EVERY_KIND or kind == subgroup.kind.number:
                if is_near_field(subgroup.field, subgroup.footprint, cells):
                    subgroup.field.outdate()
        return 0

    cdef int count_agents(self) except -1:
        """Tally the subgroups' walkers and the groups' areas, and list the requests."""
        cdef AgentStore store = self.store
        cdef Subgroup subgroup
        cdef const Agent* agent
        cdef int32_t number = NO_SUBGROUP
        cdef Py_ssize_t id
        cdef double side
        for subgroup in self.table.subgroups:
            if subgroup is not None:
                subgroup.walking = subgroup.requests = subgroup.searches = subgroup.search_work = 0
                subgroup.farthest = subgroup.group.area = 0
        self.unplanned.count = self.replanning.count = 0
        for id in range(store.end):
            agent = &store.agents[id]
            if agent.subgroup == NO_SUBGROUP:
                continue
            if agent.subgroup != number:
                number = agent.subgroup
                subgroup = <Subgroup>self.table.subgroups[number]
            if store.arrived[id]:
                side = store.radii[id] * (3 if agent.squad else 2)  # slots are spaced out
                subgroup.group.area += side * side
                continue
            if store.remaining[id] < INFINITY:
                subgroup.walking += 1
                subgroup.farthest = max(subgroup.farthest, store.remaining[id])
            if not agent.request or agent.in_wall or store.on_link[id]:
                continue
            subgroup.requests += store.remaining[id] < INFINITY
            if agent.request == FIRST_PLAN:
                heap_push(&self.unplanned, order_priority(store, subgroup, id), id)
            else:
                append_int(&self.replanning, id)
        return 0

    cdef int update_subgroups(self, double dt) except -1:
        cdef Size size = self.store.size
        cdef Subgroup subgroup
        cdef MapTracker tracker
        self.crowding.age += dt
        for subgroup in self.table.subgroups:
            if subgroup is None:
                continue
            tracker = <MapTracker>self.trackers[subgroup.kind.number]
            if subgroup.version != tracker.version:
                subgroup.refresh(tracker)
            if subgroup.field is None:
                self.consider_field(subgroup)
            else:
                self.update_field(subgroup, dt)
            subgroup.arrival_distance = subgroup.overflow_distance = 0
            if subgroup.group.area and subgroup.members + subgroup.group.subgroup_count > 2:
                if self.scratch is None:
                    self.scratch = Field(size.width, size.height)
                subgroup.measure_gathering(self.store, self.scratch)
        return 0

    cdef int update_field(self, Subgroup subgroup, double dt) except -1:
        """Reroute a field round crowding, and free it after use."""
        cdef Field field = subgroup.field
        subgroup.idle = 0 if subgroup.walking else subgroup.idle + dt
        field.age, field.awaited = field.age + dt, max(field.awaited - 1, 0)
        if subgroup.idle > IDLE_SECONDS:
            subgroup.field = None
        elif self.separation and subgroup.walking >= MIN_FIELD_AGENTS and field.age > max(
            REROUTE_SECONDS, field.settled / (CELLS_PER_SECOND + CELLS_PER_AGENT * subgroup.walking)
        ):
            if self.crowding.age > REROUTE_SECONDS / 2:
                self.crowding.measure()
            field.outdate()
        return 0

    cdef int consider_field(self, Subgroup subgroup) except -1:
        """Make a field if it spreads the group cheaply, or is less work than the searches to come.

        Those are judged by the subgroup's searches so far in this step.
        """
        if subgroup.walking < MIN_FIELD_AGENTS:
            return 0
        cdef Size size = self.store.size
        cdef double side = 2 * subgroup.farthest / self.store.walls.short_side
        cdef double cover = side * side * subgroup.group.goal_count
        cdef double worth = <double>SPREADING_WORK * subgroup.walking
        if subgroup.searches:
            worth = max(worth, <double>subgroup.search_work / subgroup.searches * subgroup.requests)
        if FLOOD_CELL_WORK * min(cover, open_count(subgroup.kind)) <= worth:
            subgroup.field, subgroup.idle = Field(size.width, size.height), 0
        return 0

    cdef int64_t order_budget(self) noexcept:
        cdef Size size = self.store.size
        cdef int64_t most_open = 0
        for kind in self.store.all_kinds:
            most_open = max(most_open, open_count(<Kind>kind))
        cdef int64_t work = <int64_t>(
            WORK_PER_CELL * size.width * size.height + WORK_PER_OPEN_CELL * most_open
        )
        return min(max(work, MIN_ORDER_BUDGET), MAX_ORDER_BUDGET)

    cdef int serve_unplanned(self) except -1:
        """Those who have to wait still learn whether they have a way at all."""
        cdef AgentStore store = self.store
        cdef int64_t budget = max(self.order_budget(), BUDGET_PER_AGENT * store.end)
        cdef int64_t sight_budget = sight_budget_for(store)
        cdef Subgroup subgroup
        cdef Py_ssize_t id
        while self.unplanned.count:
            # With the budget spent, only those whom a flood has reached are served, in any order.
            id = INDEX_MASK & (
                heap_pop(&self.unplanned) if budget > 0 else pop_int(&self.unplanned)
            )
            if self.serve(id, &budget, &budget):
                continue
            subgroup = <Subgroup>self.table.subgroups[store.agents[id].subgroup]
            store.remaining[id] = INFINITY
            if has_way(store, subgroup, id, &sight_budget):
                store.remaining[id] = straight_distance(subgroup.group, store.positions[id])
        return 0

    cdef int serve_replanning(self) except -1:
        cdef const int64_t* ids = ints_of(&self.replanning)
        cdef Py_ssize_t number, id, count = self.replanning.count
        cdef Py_ssize_t first = count_below(ids, count, self.first_served)
        cdef int64_t route_budget = (
            min(self.order_budget(), REPLAN_BUDGET) + BUDGET_PER_AGENT * self.store.end
        )
        cdef int64_t flood_budget = route_budget
        cdef bint all_served = True
        for number in range(count):
            id = ids[(first + number) % count]
            if not self.serve(id, &route_budget, &flood_budget) and all_served:
                self.first_served, all_served = id, False
        return 0

    cdef bint serve(self, Py_ssize_t id, int64_t* route_budget, int64_t* flood_budget) except -1:
        """False if the agent has to wait. The work is taken from the budgets, which may be one."""
        cdef AgentStore store = self.store
        cdef Agent* agent = &store.agents[id]
        cdef Subgroup subgroup = <Subgroup>self.table.subgroups[agent.subgroup]
        cdef int outcome = OUT_OF_REACH
        cdef int64_t work
        cdef Cell window
        if subgroup.field is not None and find_window(
            &subgroup.kind.walls, &subgroup.plain.bit_grid.planes, subgroup.footprint,
            store.positions[id], &window,
        ):
            outcome = self.flood_to(subgroup, id, window, flood_budget)
        if outcome == REACHED:
            if agent.guide != FIELD:
                store.set_route(id, NULL, 0)
                agent.link = NO_LINK
            agent.guide, agent.planned_goal, agent.halted = FIELD, subgroup.field.goal, False
        elif outcome == WAITS or route_budget[0] <= 0:
            return False
        else:
            work = plan_route(store, subgroup, id)
            route_budget[0] -= work
            if subgroup.field is None and agent.guide != CLOSE_ROUTE:
                subgroup.requests -= 1
                subgroup.searches += 1
                subgroup.search_work += work
                self.consider_field(subgroup)
        agent.request = NO_REQUEST
        return True

    cdef int flood_to(
        self, Subgroup subgroup, Py_ssize_t id, Cell window, int64_t* budget
    ) except -1:
        cdef AgentStore store = self.store
        cdef Field field = subgroup.field
        cdef double drift = squared_distance(field.goal, subgroup.group.goals[0])
        # An agent that this flood has already served, and that asks again, wants a newer one.
        cdef bint is_stale = field.flood < field.first_valid or drift > 0 and (
            has_drifted(store, drift, store.remaining[id])
            or squared_distance(field.goal, store.agents[id].planned_goal) == 0
        )
        if settled_in(field, window) == field.flood and not is_stale:
            return REACHED
        if budget[0] <= 0:
            if field.awaited and settled_in(field, window) != field.flood:
                field.awaited = AWAITED_STEPS
            return WAITS
        if store.agents[id].guide != FIELD or settled_in(field, window) == NEVER_SETTLED:
            subgroup.plain.regions.refresh(&subgroup.plain.bit_grid.planes)
            if not subgroup.plain.regions.joins(window, cells_of(&subgroup.seeds)):
                return OUT_OF_REACH
        if is_stale and (field.is_exhausted or not field.awaited or field.flood == 1):
            field.start(
                cells_of(&subgroup.seeds), subgroup.group.goals[0],
                subgroup.kind.nav_map.terrain.costs.working_least(),
            )
        elif settled_in(field, window) == field.flood:
            # A newer flood waits for those whom this one has yet to reach. An old way beats none.
            return REACHED if store.agents[id].request == FIRST_PLAN else WAITS

        cdef FloodSource source = source_for(store, subgroup, self.crowding)
        while not field.is_exhausted and (
            settled_in(field, window) != field.flood
            or field.queue.number <= (entry_at(field, window).label >> RING_BITS) + SPARE_RINGS
        ):
            if budget[0] <= 0:
                field.awaited = AWAITED_STEPS
                return WAITS
            budget[0] -= FLOOD_CELL_WORK * field.settle_ring(&source)
        return REACHED if settled_in(field, window) == field.flood else OUT_OF_REACH


cdef bint obstacles_may_differ(AgentStore store, list trackers) except -1:
    """Whether a platform stops only some kinds, or did when the obstacles were last taken."""
    cdef MapTracker first = trackers[0], tracker
    cdef Solids solids = store.solids
    cdef const Sighting* seen
    if solids is None:
        return False
    for tracker in trackers[1:]:
        if tracker.obstacles != first.obstacles:
            return True
        if ints_of(&solids.masks)[tracker.kind.number] == ints_of(&solids.masks)[0]:
            continue
        for seen in sightings_of(&solids.sightings)[:solids.sightings.count]:
            if stops_kind(solids, seen.platform_layers, tracker.kind.number) != (
                stops_kind(solids, seen.platform_layers, 0)
            ):
                return True
    return False


cdef bint has_goal_opened(MapTracker tracker, Subgroup subgroup) noexcept:
    """Whether a wall has gone from a goal, so that those who stand beside it can go on."""
    cdef Point goal
    cdef Cell cell
    if subgroup is not None and subgroup.kind is tracker.kind:
        for goal in subgroup.group.goals[:subgroup.group.goal_count]:
            cell = cell_under(&tracker.kind.walls, goal)
            if is_open(tracker.kind.walls.planes, cell):
                if not is_open(&tracker.floor.planes, cell):
                    return True
    return False


cdef int64_t order_priority(AgentStore store, Subgroup subgroup, Py_ssize_t id) noexcept:
    """The straight distance to its goal, in whole cells."""
    cdef double distance = straight_distance(subgroup.group, store.positions[id])
    return <int64_t>min(distance / store.walls.short_side, INT32_MAX)


cdef inline int64_t open_count(Kind kind) noexcept:
    return kind.nav_map.terrain.costs.open_count


cdef int64_t sight_budget_for(AgentStore store) noexcept:
    return store.size.width * store.size.height // SIGHT_COST


cdef bint has_way(
    AgentStore store, Subgroup subgroup, Py_ssize_t id, int64_t* sight_budget
) except -1:
    """A clear line to the goal spares labelling the map. The budget for those is in cells."""
    cdef const BitPlanes* planes = &subgroup.plain.bit_grid.planes
    cdef Size footprint = subgroup.footprint
    cdef Cell window, seed
    if subgroup.seeds.count == 0 or not find_window(
        &subgroup.kind.walls, planes, footprint, store.positions[id], &window
    ):
        return False
    if not subgroup.plain.regions.fresh:
        seed = cells_of(&subgroup.seeds).items[0]
        sight_budget[0] -= steps_between(window, seed)
        if sight_budget[0] > 0 and is_in_sight(
            &store.walls, planes, footprint, window_center(&store.walls, footprint, window),
            window_center(&store.walls, footprint, seed), 0,
        ):
            return True
        subgroup.plain.regions.refresh(planes)
    return subgroup.plain.regions.joins(window, cells_of(&subgroup.seeds))


cdef FloodSource source_for(AgentStore store, Subgroup subgroup, Crowding crowding) noexcept:
    cdef const StepCosts* step_costs = &subgroup.kind.nav_map.terrain.costs.step_costs
    cdef FloodSource source = plain_source(
        &subgroup.plain.bit_grid.planes, step_costs.lengths[ALONG_X], step_costs.lengths[ALONG_Y]
    )
    source.crowding, source.links = crowding.shares, source.planes.links
    if subgroup.free is not subgroup.plain:
        source.free = &subgroup.free.bit_grid.planes
    if not subgroup.kind.nav_map.is_uniform():
        source.costs, source.is_mean = step_costs.cells, step_costs.is_mean
        if subgroup.seeds.count:  # a window costs what the cell at its centre does
            source.costs += index_of(store.size, subgroup.plain.cost_offset)
    return source


cdef bint is_near_field(Field field, Size footprint, Cells cells) noexcept:
    cdef Cell low, high
    cdef Py_ssize_t number, stride = cells.count if cells.count > FEW_CHANGES else 1
    for number in range(cells.count // stride):
        bounds_of(Cells(cells.items + number, stride), &low, &high)
        if field.meets(
            Cell(low.x - footprint.width, low.y - footprint.height), Cell(high.x + 1, high.y + 1)
        ):
            return True
    return False
