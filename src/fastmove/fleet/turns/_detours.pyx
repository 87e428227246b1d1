"""Ways round what an agent's table or field does not know of.

That is *closed* cells, which are held or blocked, and *companions*: agents with the same goal, whom
it may not push away from that. An agent that waits behind these looks for the nearest cell that is
closer to its goal, and follows a route there. So chasers go round a held agent, and surround their
goal.
"""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, push
from fastmove.fleet._graph cimport NO_CELL, Graph, Moves, entry_cost, moves_of, next_move
from fastmove.fleet._pibt cimport CLOSED, Agent, beats_waiting, have_same_goal, rise

import numpy as np


cdef enum:
    RETRY_TURNS = 8  # from a search that fails to the next, after the first two
    # A queue may soon move, so a way round companions has at most so many steps, and one more for
    # each turn of waiting.
    FLANK_STEPS = 8
    MAX_FLANK_STEPS = 32
    CELLS_PER_TURN = 1 << 16  # no search starts once a turn's have come to this many
    MAX_ROUTE_COST = 1 << 30  # so that it fits a heap's priority


@cython.final
cdef class Detours:
    def __cinit__(self, Pibt pibt not None, Py_ssize_t capacity):
        self.pibt, self.routes = pibt, [None] * capacity
        self.arrays = {name: np.zeros(capacity, np.int32) for name in ("waits", "obstacles")}
        self.obstacles = <int32_t*>address(self.arrays["obstacles"])
        self.waits = <int32_t*>address(self.arrays["waits"])

    def __dealloc__(self):
        free_vector(&self.reached)
        free_vector(&self.heap)

    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1:
        """Set each agent's `detour`. The closed cells must be marked."""
        cdef Py_ssize_t work = 0
        cdef int32_t number, waits
        cdef Obstruction obstruction
        for number in order[:count]:
            waits = self.waits[number]
            if self.routes[number] is not None:
                self.pibt.agents[number].detour = self.next_cell(number)
            elif waits and (waits <= 2 or waits % RETRY_TURNS == 0) and work < CELLS_PER_TURN:
                obstruction = self.obstruction(number)
                if obstruction != NOT_OBSTRUCTED:
                    self.routes[number] = self.find_route(number, obstruction)
                    self.pibt.agents[number].detour = self.next_cell(number)
                    work += self.reached.count
        return 0

    cdef int32_t next_cell(self, int32_t number) except -2:
        """A route is dropped once it is done, cut, left, or no longer of use."""
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef bytes route = self.routes[number] or b""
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
        if not total < 0 or self.has_waiting_companion(number, here):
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
            if not beats_waiting(graph, agent, moves.cell):
                continue
            if self.has_waiting_companion(number, moves.cell):
                found, self.obstacles[number] = BY_COMPANIONS, NO_CELL
            elif not self.is_closed(moves.cell) or self.is_lowest(number, moves.cell):
                return NOT_OBSTRUCTED
            elif found == NOT_OBSTRUCTED:
                found, self.obstacles[number] = BY_CLOSED_CELLS, moves.cell
        return found

    cdef inline bint is_beside_obstacle(self, int32_t number) noexcept:
        """A test that reads no table, and so misses the cache less."""
        cdef Moves moves = moves_of(self.pibt.graph, self.pibt.agents[number].cell, False)
        while next_move(self.pibt.graph, &moves):
            if self.is_closed(moves.cell) or self.has_waiting_companion(number, moves.cell):
                return True
        return False

    cdef inline bint is_closed(self, int32_t cell) noexcept:
        return self.pibt.sites[cell].claimant == CLOSED

    cdef bint is_lowest(self, int32_t number, int32_t cell) except -1:
        cdef Moves moves = moves_of(self.pibt.graph, cell, False)
        while next_move(self.pibt.graph, &moves):
            if rise(self.pibt.graph, &self.pibt.agents[number], cell, moves.cell) < 0:
                return False
        return True

    cdef inline bint has_waiting_companion(self, int32_t number, int32_t cell) noexcept:
        cdef int32_t other = self.pibt.sites[cell].occupant - 1
        return other >= 0 and self.waits[other] > 0 and have_same_goal(
            &self.pibt.agents[number], &self.pibt.agents[other]
        )

    cdef bytes find_route(self, int32_t number, Obstruction obstruction):
        """By Dijkstra's algorithm. Companions make way for one who is going round closed cells."""
        cdef const Graph* graph = self.pibt.graph
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef bint is_flanking = obstruction == BY_COMPANIONS
        cdef int32_t place, most_steps = FLANK_STEPS + min(self.waits[number], MAX_FLANK_STEPS)
        cdef Reached last
        cdef Moves moves
        if self.places == NULL:
            self.place_array = np.zeros(graph.size.width * graph.size.height, np.int32)
            self.places = <int32_t*>address(self.place_array)
        self.reached.count = self.heap.count = 0
        self.reach(Reached(agent.cell, 0, 0, 0, 0))
        while self.heap.count:
            place = heap_pop(&self.heap) & INDEX_MASK
            last = reached_of(&self.reached)[place]
            if last.rise < 0 and not self.has_waiting_companion(number, last.cell):
                return self.route_to(place)
            moves = moves_of(graph, last.cell, False)
            while not (is_flanking and last.steps == most_steps) and next_move(graph, &moves):
                if not self.is_closed(moves.cell) and not (
                    is_flanking and self.has_waiting_companion(number, moves.cell)
                ):
                    self.reach(Reached(
                        moves.cell, place, last.steps + 1,
                        min(last.cost + entry_cost(graph, moves.cell), MAX_ROUTE_COST),
                        last.rise + rise(graph, agent, last.cell, moves.cell),
                    ))
        return None

    cdef int reach(self, Reached step) except -1:
        """A move costs what its end does, so the first way to a cell is the cheapest."""
        cdef int32_t* place = &self.places[step.cell]
        if place[0] < self.reached.count and reached_of(&self.reached)[place[0]].cell == step.cell:
            return 0
        (<Reached*>push(&self.reached, sizeof(Reached)))[0] = step
        place[0] = self.reached.count - 1
        return heap_push(&self.heap, step.cost, place[0])

    cdef bytes route_to(self, int32_t place):
        cells = []
        while place:
            cells.append(reached_of(&self.reached)[place].cell)
            place = reached_of(&self.reached)[place].parent
        return np.array(cells[::-1], np.int32).tobytes()


cdef inline Reached* reached_of(const Vector* vector) noexcept nogil:
    return <Reached*>vector.items


cdef bint has_move(const Graph* graph, int32_t start, int32_t end) noexcept:
    cdef Moves moves = moves_of(graph, start, False)
    while next_move(graph, &moves):
        if moves.cell == end:
            return True
    return False
