"""Takes agents through links: who enters, how far they have got, and who comes out.

Each direction of a link has one queue, which all kinds share. An agent on a link is off the map,
and its position stays where it entered.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport qsort

from fastmove._base._points cimport Point, distance_between
from fastmove._base.vector cimport free_vector, ints_of, push
from fastmove.crowd._agents cimport (
    LINK_NEXT, NO_GUIDE, NO_LINK, REPLAN, STUCK_SECONDS, Agent, LinkEnds, is_immovable, is_walking,
    walls_of
)
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._solids cimport INSIDE_BODY
from fastmove.crowd._walls cimport (
    ROUNDING, Solid, Walls, away_from, is_clear, length_of, solids_of, squared_distance,
    window_center
)
from fastmove.paths.map._cells cimport Size, cell_of

# An agent enters from within its radius plus this many cells of the entry's centre. At a full half,
# it could enter from behind a thin wall.
cdef double ENTRY_CELLS = 0.4999
cdef double ON_LINK = -1  # the rank of those who have entered, ahead of any distance to the entry

cdef enum:
    EXIT_PARTS = 16  # an agent seeks room beside a body at points this many to a cell's side


cdef struct Turn:  # an agent's place in a queue
    int64_t queue
    double rank  # the lowest goes first, and then the lowest id
    Py_ssize_t id


@cython.final
cdef class Crossings:
    def __cinit__(self, Planner planner not None, ProximityGrid proximity not None):
        self.store, self.planner, self.proximity = planner.store, planner, proximity

    def __dealloc__(self):
        free_vector(&self.turns)
        free_vector(&self.nearby)
        free_vector(&self.solids)

    cdef int step(self, double dt) except -1:
        """It runs before planning, so that those who come out walk on in the same step."""
        self.advance(dt)
        self.let_out()
        self.list_queues()
        self.let_in()
        return self.count_down(dt)

    cdef int advance(self, double dt) except -1:
        """Move agents along their links, and list by exit those who have reached the end."""
        cdef AgentStore store = self.store
        cdef Py_ssize_t id
        cdef double walked
        self.turns.count = 0
        for id in range(store.end):
            if not store.on_link[id]:
                continue
            walked = store.speeds[id] * dt
            if store.to_exit[id] > 0:
                store.remaining[id] = max(store.remaining[id] - min(walked, store.to_exit[id]), 0.0)
            if store.to_exit[id] <= 0 or walked == 0:
                store.agents[id].stalled_time += dt
            store.stuck[id] = is_walking(store, id) and (
                store.agents[id].stalled_time > STUCK_SECONDS or store.remaining[id] == INFINITY
            )
            store.to_exit[id] -= walked
            if store.to_exit[id] <= ROUNDING * store.walls.short_side:
                add_turn(&self.turns, store.link_ends[id].exit, store.to_exit[id], id)
        return 0

    cdef int let_out(self) except -1:
        """At most one agent comes out of each exit in a step."""
        cdef int64_t used_exit = -1
        cdef Turn turn
        cdef Point exit
        if self.turns.count:
            self.proximity.sort_agents(self.store)
        for turn in sorted_turns(&self.turns)[:self.turns.count]:
            if turn.queue == used_exit or not self.find_room(turn.id, &exit):
                continue
            if self.is_exit_clear(turn.id, exit):
                self.come_out(turn.id, exit)
                used_exit = turn.queue
        return 0

    cdef bint find_room(self, Py_ssize_t id, Point* exit) except -1:
        """The exit's centre or, if a body is there, the closest point of its cell that has room."""
        cdef AgentStore store = self.store
        cdef const Walls* walls = walls_of(store, id)
        cdef Point center = center_of(store, store.link_ends[id].exit), size = walls.cell_size, spot
        cdef double radius = store.radii[id], least = INFINITY
        cdef int x, y
        exit[0], self.solids.count = center, 0
        if store.solids is not None:
            store.solids.list_near(
                store.kinds[id], center, radius + max(size.x, size.y) / 2, &self.solids
            )
        if not is_in_any(&self.solids, center, radius):
            return True
        for y in range(1 - EXIT_PARTS // 2, EXIT_PARTS // 2):
            for x in range(1 - EXIT_PARTS // 2, EXIT_PARTS // 2):
                spot = Point(center.x + x * size.x / EXIT_PARTS, center.y + y * size.y / EXIT_PARTS)
                if squared_distance(spot, center) < least and (
                    not is_in_any(&self.solids, spot, radius) and is_clear(walls, spot, radius)
                ):
                    exit[0], least = spot, squared_distance(spot, center)
        return least < INFINITY

    cdef bint is_exit_clear(self, Py_ssize_t id, Point exit) except -1:
        cdef AgentStore store = self.store
        cdef int64_t other
        if not self.planner.separation:
            return True
        self.proximity.list_near(exit, store.radii[id], &self.nearby)
        for other in ints_of(&self.nearby)[:self.nearby.count]:
            if blocks_exit(store, other, id, exit):
                return False
        return True

    cdef int come_out(self, Py_ssize_t id, Point exit) except -1:
        cdef AgentStore store = self.store
        store.positions[id] = store.previous[id] = store.unpushed[id] = exit
        store.version += 1
        self.planner.table.restart(id)
        return self.planner.place_agent(id)

    cdef int list_queues(self) except -1:
        """List by link those who are on it, and then those in reach of it, closest first."""
        cdef AgentStore store = self.store
        cdef Py_ssize_t id
        cdef double gap
        self.turns.count = 0
        for id in range(store.end):
            if not store.active[id]:
                continue
            if store.on_link[id]:
                add_turn(&self.turns, queue_of(store.link_ends[id]), ON_LINK, id)
            elif store.agents[id].link == LINK_NEXT and not is_immovable(store, id):
                gap = gap_to_entry(store, id)
                if gap <= store.radii[id] + ENTRY_CELLS * store.walls.short_side:
                    add_turn(&self.turns, queue_of(store.link_ends[id]), gap, id)
        return 0

    cdef int let_in(self) except -1:
        """Only the head of each queue may enter, so that small agents cannot shut out large."""
        cdef int64_t queue = -1
        cdef double filled = 0
        cdef bint has_tried = False
        cdef Turn turn
        for turn in sorted_turns(&self.turns)[:self.turns.count]:
            if turn.queue != queue:
                queue, filled, has_tried = turn.queue, 0, False
            if turn.rank == ON_LINK:
                filled += 2 * self.store.radii[turn.id]
            elif not has_tried:
                self.try_to_enter(turn.id, filled)
                has_tried = True
        return 0

    cdef int try_to_enter(self, Py_ssize_t id, double filled) except -1:
        """`filled` is how much of the link's length the agents on it take up."""
        cdef AgentStore store = self.store
        cdef Agent* agent = &store.agents[id]
        cdef LinkEnds ends = store.link_ends[id]
        cdef double diameter = 2 * store.radii[id]
        cdef double length = (<Kind>store.all_kinds[store.kinds[id]]).link_length(
            cell_of(store.size, ends.entry), cell_of(store.size, ends.exit)
        )
        if length == INFINITY:
            agent.request = max(agent.request, REPLAN)
            return 0
        cdef double wait = self.planner.link_waits.get((ends.entry, ends.exit), 0.0)
        if wait > ROUNDING or (filled and filled + diameter > length * (1 + ROUNDING)):
            return 0
        self.planner.link_waits[ends.entry, ends.exit] = wait + diameter / store.speeds[id]
        store.on_link[id], store.to_exit[id], store.velocities[id] = True, length, Point(0, 0)
        store.version += 1
        store.knock_times[id] = 0
        store.remaining[id] = max(store.remaining[id] - gap_to_entry(store, id), length)
        agent.link, agent.guide, agent.stalled_time = NO_LINK, NO_GUIDE, 0
        return 0

    cdef int count_down(self, double dt) except -1:
        """A wait runs below 0 for one step, so that a busy link's pace does not depend on `dt`."""
        cdef dict waits = self.planner.link_waits
        cdef double wait
        for ends, wait in list(waits.items()):
            if wait > ROUNDING:
                waits[ends] = wait - dt
            else:
                del waits[ends]
        return 0


cdef bint is_in_any(const Vector* solids, Point center, double radius) noexcept:
    cdef const Solid* solid
    cdef Point away
    for solid in solids_of(solids)[:solids.count]:
        away = away_from(solid, center)
        if length_of(away.x, away.y) < INSIDE_BODY * radius:
            return True
    return False


cdef bint blocks_exit(AgentStore store, Py_ssize_t other, Py_ssize_t id, Point exit) noexcept:
    """Whether an agent on an exit keeps another from coming out.

    One that stands would never leave, so it is pushed aside. A teammate who queues there for a link
    may be waiting, in turn, for this one to empty.
    """
    cdef const Agent* agent = &store.agents[other]
    cdef LinkEnds own = store.link_ends[id], onward = store.link_ends[other]
    if is_immovable(store, other):
        return True
    if not is_walking(store, other) or agent.halted:
        return False
    if agent.link != LINK_NEXT or onward.entry != own.exit or store.teams[other] != store.teams[id]:
        return True
    # One that has come out here itself, to go on by another link, must not have more heaped on it.
    return onward.exit != own.entry and squared_distance(agent.anchor, exit) == 0


cdef inline Point center_of(AgentStore store, int32_t index) noexcept:
    return window_center(&store.walls, Size(1, 1), cell_of(store.size, index))


cdef inline double gap_to_entry(AgentStore store, Py_ssize_t id) noexcept:
    return distance_between(store.positions[id], center_of(store, store.link_ends[id].entry))


cdef inline int64_t queue_of(LinkEnds ends) noexcept:
    return <int64_t>ends.entry << 32 | ends.exit


cdef inline int add_turn(Vector* turns, int64_t queue, double rank, Py_ssize_t id) except -1:
    (<Turn*>push(turns, sizeof(Turn)))[0] = Turn(queue, rank, id)
    return 0


cdef const Turn* sorted_turns(Vector* turns) noexcept:
    if turns.count:
        qsort(turns.items, turns.count, sizeof(Turn), compare_turns)
    return <const Turn*>turns.items


cdef int compare_turns(const void* first, const void* second) noexcept nogil:
    cdef const Turn* one = <const Turn*>first
    cdef const Turn* other = <const Turn*>second
    if one.queue != other.queue:
        return 1 if one.queue > other.queue else -1
    if one.rank != other.rank:
        return 1 if one.rank > other.rank else -1
    return (one.id > other.id) - (one.id < other.id)
