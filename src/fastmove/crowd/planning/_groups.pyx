"""Who is going where.

Agents with the same goals are a *group*, and those of them with the same kind and footprint a
*subgroup*. A goal that moves makes a new group, which takes over the field of the old one.

A subgroup's ways lead to *ends*: each goal on the floor, and the places of any other goal.
"""

cimport cython
from libc.math cimport INFINITY

from fastmove._base._points cimport distance_between, points_of
from fastmove._base.vector cimport append_int, count_below, free_vector, ints_of
from fastmove.crowd._agents cimport (
    FIRST_PLAN, NO_GUIDE, NO_LINK, NO_REQUEST, NO_SQUAD, NO_SUBGROUP, Agent, forget_sight
)
from fastmove.crowd._walls cimport (
    cell_under, footprint_of, squared_distance, window_at, window_center
)
from fastmove.crowd.planning._field cimport FloodSource, plain_source
from fastmove.crowd.planning._places cimport closest_places, inside_cell, is_on_floor
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport append_cell, cells_of, index_of

cdef double OVERFLOW_AREA = 4  # times a group's area, since strangers can stand in that
cdef double MOVED_CELLS = 2    # a goal this close to an agent's last is the same one, moving

cdef enum:
    MAX_SCANNED_GOALS = 16  # for a first estimate of the distance to go


@cython.final
cdef class Group:
    def __cinit__(self, bytes key not None):
        self.key, self.goals = key, <const Point*><const char*>key
        self.goal_count = len(key) // sizeof(Point)


@cython.final
cdef class Subgroup:
    def __cinit__(self, Group group not None, Kind kind not None, int width, int height):
        self.group, self.kind, self.footprint = group, kind, Size(width, height)

    def __dealloc__(self):
        free_vector(&self.seeds)
        free_vector(&self.places)
        free_vector(&self.enclosed)

    @property
    def size(self):
        return self.footprint.width, self.footprint.height

    cdef int refresh(self, MapTracker tracker) except -1:
        cdef AgentStore store = tracker.store
        cdef Py_ssize_t number
        cdef double least = INFINITY, gap
        cdef Cell seed
        self.plain, self.free = tracker.maps_for(self.footprint)
        self.seeds.count = self.places.count = self.end_count = 0
        self.enclosed.count = self.encloses_all = 0
        self.seed_goals = {} if self.group.goal_count > 1 else None
        self.goal = inside_cell(&store.walls, self.group.goals[0])
        self.add_goal(store, self.group.goals[0])
        if self.places.count:
            self.goal = points_of(&self.places)[0]
        self.window = window_at(&store.walls, self.footprint, self.goal)
        for seed in cells_of(&self.seeds).items[:self.seeds.count]:
            gap = squared_distance(self.goal, window_center(&store.walls, self.footprint, seed))
            if gap < least:
                self.window, least = seed, gap
        for number in range(1, self.group.goal_count):
            self.add_goal(store, self.group.goals[number])
        self.version = tracker.version
        return 0

    cdef int add_goal(self, AgentStore store, Point goal) except -1:
        cdef Cell low, high
        cdef Point end
        if is_on_floor(&self.kind.walls, goal):
            end = inside_cell(&store.walls, goal)
            high = cell_under(&store.walls, end)
            low = Cell(high.x - self.footprint.width + 1, high.y - self.footprint.height + 1)
            return self.add_end(store, end, low, high)
        closest_places(&self.kind.walls, self.plain, goal, self.radius, NULL, &self.places)
        if self.places.count > 1 and self.seed_goals is None:
            self.seed_goals = {}
        for end in points_of(&self.places)[:self.places.count]:
            low = window_at(&store.walls, self.footprint, end)
            self.add_end(store, end, low, low)
        return 0

    cdef int add_end(self, AgentStore store, Point end, Cell low, Cell high) except -1:
        """Make seeds of the open windows from `low` to `high`."""
        cdef int32_t x, y
        self.end_count += 1
        for y in range(max(0, low.y), high.y + 1):
            for x in range(max(0, low.x), high.x + 1):
                if not is_open(&self.plain.bit_grid.planes, Cell(x, y)):
                    continue
                if self.seed_goals is not None:
                    index = index_of(store.size, Cell(x, y))
                    if index in self.seed_goals:
                        continue
                    self.seed_goals[index] = end.x, end.y
                append_cell(&self.seeds, Cell(x, y))
        return 0

    cdef Point end_closest_to(self, Point point) noexcept:
        """For a group with one goal."""
        cdef Point closest = self.goal, place
        for place in points_of(&self.places)[:self.places.count]:
            if squared_distance(point, place) < squared_distance(point, closest):
                closest = place
        return closest

    cdef bint find_goal(self, AgentStore store, Cell window, Point* goal) except -1:
        """Give the goal under a window. False if it has none, as when the goal has moved."""
        cdef Cell cell
        if self.seed_goals is not None:
            point = self.seed_goals.get(index_of(store.size, window))
            if point is not None:
                goal.x, goal.y = point
            return point is not None
        goal[0], cell = self.goal, cell_under(&store.walls, self.goal)
        return (
            0 <= cell.x - window.x < self.footprint.width
            and 0 <= cell.y - window.y < self.footprint.height
        )

    cdef int measure_gathering(self, AgentStore store, Field scratch) except -1:
        """Find the path distances from the goals that enclose the group's area and overflow."""
        cdef Point inverse_size = store.walls.inverse_size
        # All may have come to one of several ends, while the area is counted round each.
        cdef double area = self.group.area * self.end_count
        cdef double cells = area * inverse_size.x * inverse_size.y
        cdef FloodSource source = plain_source(&self.plain.bit_grid.planes, 1, 1)
        cdef Vector* enclosed = &self.enclosed
        if not self.encloses_all and (
            enclosed.count == 0 or ints_of(enclosed)[enclosed.count - 1] < OVERFLOW_AREA * cells
        ):
            enclosed.count = 0
            scratch.clear()
            scratch.start(cells_of(&self.seeds), self.goal, 1)
            while not scratch.is_exhausted and scratch.settled < 1.5 * OVERFLOW_AREA * cells:
                scratch.settle_ring(&source)
                append_int(enclosed, scratch.settled)
            self.encloses_all = scratch.is_exhausted
        self.arrival_distance = store.walls.short_side * self.distance_enclosing(cells)
        self.overflow_distance = store.walls.short_side * self.distance_enclosing(
            OVERFLOW_AREA * cells
        )
        return 0

    cdef double distance_enclosing(self, double cells) noexcept:
        cdef const int64_t* enclosed = ints_of(&self.enclosed)
        cdef double inner = 0
        cdef Py_ssize_t ring
        for ring in range(self.enclosed.count):
            if enclosed[ring] >= cells:
                return ring + (cells - inner) / (enclosed[ring] - inner)
            inner = enclosed[ring]
        return INFINITY


@cython.final
cdef class GroupTable:
    def __cinit__(self, AgentStore store not None):
        self.store, self.subgroups, self.unused, self.groups, self.numbers = store, [], [], {}, {}

    def send(self, ids, double x, double y):
        """Send agents to one goal, with no slots."""
        self._send(ids, key_of(x, y))

    def send_to_any(self, ids, goals):
        """Send agents to the nearest of some goals, with no slots."""
        self._send(ids, (goals + 0.0).tobytes())  # as in `key_of`

    def _send(self, const int64_t[:] ids not None, bytes goals not None):
        cdef Size footprint, last = Size(0, 0)
        cdef int32_t number = NO_SUBGROUP, kind, last_kind = 0
        cdef Py_ssize_t index
        for index in range(len(ids)):
            footprint = footprint_of(&self.store.walls, self.store.radii[ids[index]])
            kind = self.store.kinds[ids[index]]
            if footprint.width != last.width or footprint.height != last.height or (
                kind != last_kind
            ):
                number, last_kind, last = self.number_for(goals, kind, footprint), kind, footprint
            self.assign(ids[index], number)

    def send_each(self, const int64_t[:] ids not None, const double[:, :] goals not None):
        cdef Py_ssize_t index
        for index in range(len(ids)):
            self.assign(ids[index], self.number_for(
                key_of(goals[index, 0], goals[index, 1]),
                self.store.kinds[ids[index]],
                footprint_of(&self.store.walls, self.store.radii[ids[index]]),
            ))

    def cancel(self, const int64_t[:] ids not None, bint held):
        cdef Py_ssize_t index, id
        for index in range(len(ids)):
            id = ids[index]
            self.leave(id)
            self.restart(id)
            self.store.agents[id].squad = self.store.agents[id].order = 0
            self.store.held[id] = held

    def reopen_gatherings(self, const int64_t[::1] leaving not None):
        """When the agent nearest a goal is removed, those gathered round it walk in again.

        The ids are in increasing order.
        """
        cdef AgentStore store = self.store
        cdef Py_ssize_t index, id
        cdef int32_t number
        cdef Subgroup subgroup
        cdef set numbers = set()
        for index in range(len(leaving)):
            if has_gathered(store, leaving[index]):
                numbers.add(store.agents[leaving[index]].subgroup)
        for number in numbers:
            subgroup = self.subgroups[number]
            if subgroup.members == 1:
                continue
            if subgroup.group.goal_count == 1:
                id = closest_arrival(store, number, subgroup.group.goals[0])
                index = count_below(&leaving[0], len(leaving), id)
                if index == len(leaving) or leaving[index] != id or not has_gathered(store, id):
                    continue
            for id in range(store.end):
                if has_gathered(store, id) and store.agents[id].subgroup == number:
                    self.restart(id)

    def restore(self, list names not None, list unused not None):
        """Make the subgroups of a save, which holds (key, kind, size) or None for each."""
        cdef Py_ssize_t id
        self.subgroups, self.groups, self.numbers = [None] * len(names), {}, {}
        for number, entry in enumerate(names):
            if entry is not None:
                self.unused = [number]
                self.number_for(entry[0], entry[1], Size(entry[2][0], entry[2][1]))
        self.unused = unused
        for id in range(self.store.end):
            if self.store.agents[id].subgroup != NO_SUBGROUP:
                (<Subgroup?>self.subgroups[self.store.agents[id].subgroup]).members += 1

    cdef int32_t number_for(self, bytes key, int32_t kind, Size footprint) except -1:
        """Agents that are sent to the same goals, at any time, are one group."""
        name = key, kind, footprint.width, footprint.height
        number = self.numbers.get(name)
        if number is not None:
            return number
        cdef Group group = self.groups.get(key)
        if group is None:
            group = self.groups[key] = Group.__new__(Group, key)
        if not self.unused:
            self.unused.append(len(self.subgroups))
            self.subgroups.append(None)
        number = self.numbers[name] = self.unused.pop()
        self.subgroups[number] = Subgroup.__new__(
            Subgroup, group, self.store.all_kinds[kind], footprint.width, footprint.height
        )
        group.subgroup_count += 1
        return number

    cdef int assign(self, Py_ssize_t id, int32_t number) except -1:
        cdef AgentStore store = self.store
        cdef Agent* agent = &store.agents[id]
        cdef Subgroup new = self.subgroups[number], old = None
        if agent.subgroup == number and not agent.order:
            return 0
        if agent.subgroup != NO_SUBGROUP:
            old = self.subgroups[agent.subgroup]
        new.members += 1
        if store.radii[id] > new.radius:  # its places may move
            new.radius, new.version = store.radii[id], 0
            if new.field is not None and squared_distance(new.field.goal, new.group.goals[0]) == 0:
                new.field.outdate()
        self.leave(id)
        if agent.order:
            forget_sight(agent)
        agent.subgroup, agent.squad, agent.order, store.held[id] = number, NO_SQUAD, 0, False
        if old is None or not has_moved(old.group, new.group, MOVED_CELLS * store.walls.short_side):
            self.restart(id)
            return 0
        if new.field is None and old.field is not None:
            new.field, old.field = old.field, None
        if store.arrived[id]:
            store.arrived[id], agent.anchor, agent.stalled_time = False, store.positions[id], 0
            store.remaining[id] = distance_between(store.positions[id], new.group.goals[0])
            agent.sight_timer = 0
        return 0

    cdef int leave(self, Py_ssize_t id) except -1:
        cdef int32_t number = self.store.agents[id].subgroup
        if number == NO_SUBGROUP:
            return 0
        cdef Subgroup subgroup = self.subgroups[number]
        cdef Size footprint = subgroup.footprint
        self.store.agents[id].subgroup = NO_SUBGROUP
        subgroup.members -= 1
        if subgroup.members == 0:
            del self.numbers[
                subgroup.group.key, subgroup.kind.number, footprint.width, footprint.height
            ]
            self.subgroups[number] = None
            self.unused.append(number)
            subgroup.group.subgroup_count -= 1
            if subgroup.group.subgroup_count == 0:
                del self.groups[subgroup.group.key]
        return 0

    cdef void restart(self, Py_ssize_t id) noexcept:
        """Forget an agent's way and its progress."""
        cdef AgentStore store = self.store
        cdef Agent* agent = &store.agents[id]
        agent.guide, agent.request, agent.anchor = NO_GUIDE, NO_REQUEST, store.positions[id]
        agent.sees_target = agent.goes_straight = agent.halted = False
        agent.link = NO_LINK
        agent.sight_timer = agent.keep_right = 0
        agent.stalled_time = agent.opposed_time = agent.wedged_time = 0
        store.arrived[id], store.stuck[id], store.remaining[id] = False, False, 0
        if not agent.in_wall:
            store.routes[id] = b""
        if agent.subgroup != NO_SUBGROUP:
            agent.request = FIRST_PLAN
            store.remaining[id] = straight_distance(
                (<Subgroup>self.subgroups[agent.subgroup]).group, store.positions[id]
            )


cdef inline bytes key_of(double x, double y):
    cdef Point goal = Point(x + 0.0, y + 0.0)  # -0 is the same goal as 0
    return (<const char*>&goal)[:sizeof(Point)]


cdef inline bint has_gathered(AgentStore store, Py_ssize_t id) noexcept:
    """Whether an agent has arrived round a goal, and not on a slot."""
    cdef const Agent* agent = &store.agents[id]
    return store.arrived[id] and agent.subgroup != NO_SUBGROUP and agent.squad == NO_SQUAD


cdef Py_ssize_t closest_arrival(AgentStore store, int32_t subgroup, Point goal) noexcept:
    """Ties go to the lowest id."""
    cdef Py_ssize_t id, closest = 0
    cdef double squared, least = INFINITY
    for id in range(store.end):
        if store.arrived[id] and store.agents[id].subgroup == subgroup:
            squared = squared_distance(store.positions[id], goal)
            if squared < least:
                closest, least = id, squared
    return closest


cdef inline bint has_moved(Group old, Group new, double reach) noexcept:
    return old.goal_count == new.goal_count == 1 and (
        squared_distance(old.goals[0], new.goals[0]) <= reach * reach
    )


cdef double straight_distance(Group group, Point point) noexcept:
    """To the closest goal. Of many goals, it tries only an even sample."""
    cdef double least = INFINITY
    cdef Py_ssize_t number, count = min(group.goal_count, MAX_SCANNED_GOALS)
    for number in range(count):
        least = min(least, distance_between(point, group.goals[number * group.goal_count // count]))
    return least
