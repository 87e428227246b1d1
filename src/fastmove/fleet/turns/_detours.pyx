"""Routes round the obstacles that an agent's table or field leaves out.

Those are *closed* cells, which are held or blocked, and *companions*: agents with its goal, whom
it may not push away from that. An agent that waits behind these looks for the nearest cell that is
closer to its goal, and follows a route there. So chasers go round a held agent, and surround their
goal.

Detours can undo each other: one pushes a companion back, or is cut short by it. So an agent whose
detours keep gaining nothing *gives up* passing its companions, and the crowd comes to rest.
"""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memset

from fastmove._base.arrays cimport address
from fastmove.fleet._distances cimport DistanceTable
from fastmove.fleet._graph cimport NO_CELL, Graph, Moves, cost_of, has_move, moves_of, next_move
from fastmove.fleet._pibt cimport Agent, beats_waiting, rise
from fastmove.fleet.turns._search_tree cimport (
    NO_PLACE, START, Reached, begin_search, is_improvement, reach, reached_at, take_place
)

import numpy as np


cdef enum:
    RETRY_TURNS = 8  # from a search that fails to the next, after the first two
    # A queue may soon move, so a way round companions has at most so many steps, and one more for
    # each turn of waiting.
    FLANK_STEPS = 8
    MAX_FLANK_STEPS = 32
    MAX_ATTEMPTS = 8  # detours that gain nothing; in a crowd that is still forming, a few do fail
    SETTLED_TURNS = 32  # on a goal; one that stands there so long is not just calling at it
    CELLS_PER_TURN = 1 << 16  # no search starts once a turn's have come to this many
    MAX_ROUTE_COST = 1 << 30  # so that it fits a heap's priority
    MAX_WAITS = 1 << 30

# A field's rises between two equally distant cells may add up to just below 0 in both directions.
# So a cell is closer only by more than this, or a chaser would go back and forth for ever.
cdef double TOLERANCE = 2.0 ** -20


@cython.final
cdef class Detours:
    def __cinit__(self, Pibt pibt not None, Py_ssize_t capacity, Py_ssize_t cell_count):
        self.pibt, self.tree, self.routes = pibt, SearchTree(cell_count), [None] * capacity
        self.arrays = {
            name: np.zeros(capacity, np.int32) for name in ("waits", "obstacles", "attempts")
        }
        self.arrays["closest"] = np.zeros(capacity)
        self.closest = <double*>address(self.arrays["closest"])
        self.attempts = <int32_t*>address(self.arrays["attempts"])
        self.obstacles = <int32_t*>address(self.arrays["obstacles"])
        self.waits = <int32_t*>address(self.arrays["waits"])

    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1:
        """Have each agent prefer its route. The closed cells must be marked."""
        cdef Py_ssize_t work = 0
        cdef int32_t number, waits
        cdef Obstruction obstruction
        cdef Agent* agent
        for number in order[:count]:
            waits = self.waits[number]
            if self.routes[number] is None and work < CELLS_PER_TURN and (
                waits and (waits <= 2 or waits % RETRY_TURNS == 0)
            ):
                obstruction = self.obstruction(number)
                if obstruction == BY_CLOSED_CELLS or (
                    obstruction == BY_COMPANIONS
                    and (self.heads_for_station(number) or not self.has_given_up(number))
                ):
                    self.routes[number] = self.find_route(number, obstruction)
                    work += self.tree.reached.count
                    if self.routes[number] is not None:
                        self.count_attempt(number, obstruction)
            if self.routes[number] is not None:
                agent = &self.pibt.agents[number]
                agent.preferred = self.next_cell(number)
                agent.has_detour = agent.preferred != NO_CELL
        return 0

    cdef void note_waits(self, const int32_t* order, Py_ssize_t count) noexcept:
        """The moves must be decided, and not yet made."""
        cdef int32_t number
        for number in order[:count]:
            if self.pibt.agents[number].target == self.pibt.agents[number].cell:
                self.waits[number] = self.waits[number] % MAX_WAITS + 1
            else:
                self.waits[number] = 0

    cdef void forget_attempts(self) noexcept:
        """There may be new room, so those who had given up try again."""
        memset(self.attempts, 0, len(self.routes) * sizeof(int32_t))

    cdef inline bint heads_for_station(self, int32_t number) noexcept:
        """A *station* is a goal cell that is not closed, and on which no companion has settled."""
        cdef const Agent* agent = &self.pibt.agents[number]
        if agent.table == NULL or self.is_closed(agent.goal):
            return False
        return not (
            self.has_waiting_companion(number, agent.goal)
            and self.waits[self.pibt.sites[agent.goal].occupant - 1] >= SETTLED_TURNS
        )

    cdef inline bint has_given_up(self, int32_t number) except -1:
        return self.attempts[number] >= MAX_ATTEMPTS and (
            distance_left(&self.pibt.agents[number]) >= self.closest[number]
        )

    cdef int count_attempt(self, int32_t number, Obstruction obstruction) except -1:
        """Jostling at a station does not count: while that is busy, it rightly never ends."""
        cdef const Agent* agent = &self.pibt.agents[number]
        if obstruction == BY_COMPANIONS and self.heads_for_station(number):
            return 0
        cdef double distance = distance_left(agent)
        if self.attempts[number] == 0 or distance < self.closest[number]:
            self.closest[number], self.attempts[number] = distance, 0
        self.attempts[number] = min(self.attempts[number], MAX_ATTEMPTS - 1) + 1
        return 0

    cdef int32_t next_cell(self, int32_t number) except -2:
        """A route is dropped once it is done, cut, left, or no longer of use."""
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef bytes route = self.routes[number]
        if route and (<const int32_t*><const char*>route)[0] == agent.cell:
            route = route[sizeof(int32_t):]
        cdef const int32_t* cells = <const int32_t*><const char*>route
        cdef int32_t here = agent.cell, cell
        cdef double total = 0
        self.routes[number], cell = None, self.obstacles[number]
        if cell != NO_CELL and not self.is_closed(cell):
            return NO_CELL
        for cell in cells[:len(route) // sizeof(int32_t)]:
            if not has_move(self.pibt.graph, here, cell) or self.is_closed(cell):
                return NO_CELL
            total += rise(self.pibt.graph, agent, here, cell)
            here = cell
        if not total < -TOLERANCE or self.has_waiting_companion(number, here):
            return NO_CELL
        self.routes[number] = route
        return cells[0]

    cdef Obstruction obstruction(self, int32_t number) except *:
        """What blocks every move that beats waiting. A closed goal has no way round it."""
        cdef const Graph* graph = self.pibt.graph
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef Moves moves = moves_of(graph, agent.cell, False)
        cdef Obstruction found = NOT_OBSTRUCTED
        if agent.goal in (agent.cell, NO_CELL) or not self.is_beside_obstacle(number):
            return NOT_OBSTRUCTED
        while next_move(graph, &moves):
            if not beats_waiting(graph, agent, &moves):
                continue
            if self.has_waiting_companion(number, moves.cell):
                found, self.obstacles[number] = BY_COMPANIONS, NO_CELL
            elif not self.is_closed(moves.cell) or self.is_lowest(number, moves.cell):
                return NOT_OBSTRUCTED
            elif found == NOT_OBSTRUCTED:
                found, self.obstacles[number] = BY_CLOSED_CELLS, moves.cell
        return found

    cdef bint is_beside_obstacle(self, int32_t number) noexcept:
        """A test that reads no table, and so misses the cache less."""
        cdef Moves moves = moves_of(self.pibt.graph, self.pibt.agents[number].cell, False)
        while next_move(self.pibt.graph, &moves):
            if self.is_closed(moves.cell) or self.has_waiting_companion(number, moves.cell):
                return True
        return False

    cdef bint is_lowest(self, int32_t number, int32_t cell) except -1:
        """Whether no move from a cell gets closer to an agent's goal, as on the goal itself."""
        cdef Moves moves = moves_of(self.pibt.graph, cell, False)
        while next_move(self.pibt.graph, &moves):
            if rise(self.pibt.graph, &self.pibt.agents[number], cell, moves.cell) < 0:
                return False
        return True

    cdef inline bint has_waiting_companion(self, int32_t number, int32_t cell) noexcept:
        cdef int32_t other = self.pibt.sites[cell].occupant - 1
        return other >= 0 and self.waits[other] > 0 and self.pibt.are_companions(number, other)

    cdef bytes find_route(self, int32_t number, Obstruction obstruction):
        """By Dijkstra's algorithm. Companions make way for one who is going round closed cells,
        unless it has given up passing them."""
        cdef const Graph* graph = self.pibt.graph
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef bint is_flanking = obstruction == BY_COMPANIONS
        cdef bint avoids_companions = is_flanking or self.has_given_up(number)
        cdef int32_t place, most_steps = FLANK_STEPS + min(self.waits[number], MAX_FLANK_STEPS)
        cdef int64_t cost
        cdef Reached last, step
        cdef Moves moves
        begin_search(self.tree, agent.cell)
        while True:
            place = take_place(self.tree)
            if place == NO_PLACE:
                return None
            last = reached_at(self.tree, place)[0]
            if last.rise < -TOLERANCE and not self.has_waiting_companion(number, last.cell):
                return self.route_to(place)
            moves = moves_of(graph, last.cell, False)
            while not (is_flanking and last.steps == most_steps) and next_move(graph, &moves):
                cost = min(last.cost + cost_of(graph, &moves), MAX_ROUTE_COST)
                if is_improvement(self.tree, moves.cell, cost) and not (
                    self.is_closed(moves.cell)
                    or (avoids_companions and self.has_waiting_companion(number, moves.cell))
                ):
                    step = Reached(
                        moves.cell, moves.direction, place, last.steps + 1, cost,
                        last.rise + rise(graph, agent, last.cell, moves.cell),
                    )
                    reach(self.tree, step, cost)

    cdef bytes route_to(self, int32_t place):
        cells = []
        while place != START:
            cells.append(reached_at(self.tree, place).cell)
            place = reached_at(self.tree, place).parent
        return np.array(cells[::-1], np.int32).tobytes()


cdef double distance_left(const Agent* agent) except? -2:
    """The agent has a table or a field."""
    if agent.table == NULL:
        return agent.field[agent.cell]
    return (<DistanceTable>agent.table).distance(agent.cell)
