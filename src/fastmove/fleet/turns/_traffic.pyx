"""Ways that avoid oncoming traffic.

An agent with a goal cell keeps a *way*: the moves that take it WAY_STEPS closer. A move costs more
when more ways oppose it than share it. So agents form lanes, and one that meets nobody still takes
a shortest path.

After Chen and others, "Traffic Flow Optimisation for Lifelong Multi-Agent Path Finding", 2024.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport INT64_MAX, uint64_t

from fastmove._base.arrays cimport address, allocate
from fastmove.fleet._graph cimport (
    NO_CELL, Graph, cost_of, has_move, move_cost, moves_of, next_move
)
from fastmove.fleet._pibt cimport CLOSED, Agent, is_far, rise
from fastmove.fleet._random cimport random_bits
from fastmove.fleet.turns._search_tree cimport (
    NO_PLACE, START, Reached, begin_search, is_improvement, reach, reached_at, take_place
)
from fastmove.paths.map._moves cimport NOWHERE, opposite

import numpy as np


cdef enum:
    WAY_STEPS = 32
    UNGUIDED_TURNS = 5  # before a search, so an agent whose goal keeps changing pays for none
    REJOIN_LEGS = 3     # an agent that was pushed aside may go on with any of its next so many
    MAX_REACHED = 512   # places in one search
    # No search starts once a turn's have come to its budget. Ways gain little while traffic flows,
    # so the budget is small then, and grows with the number of agents that had to wait.
    REACHED_PER_TURN = 3 * MAX_REACHED
    REACHED_PER_AGENT = 1
    REACHED_PER_WAITING_AGENT = 16
    MAX_REACHED_PER_AGENT = 4  # which bounds the time of a turn in a jam
    DIRECTIONS = 8
    # Costs, in 64ths of a step on the cheapest ground.
    STEP_COST = 64
    ONCOMING_COST = 20
    CLOSED_COST = 12 * STEP_COST  # a closed cell may be open by the time that the agent is there
    TIE_BITS = 3  # of chance, below a priority

# A search's totals are kept within this of 0, so that they fit a heap's priority.
cdef double MAX_TOTAL = 2.0 ** 32


@cython.final
cdef class Traffic:
    def __cinit__(self, Detours detours not None, Py_ssize_t capacity, Py_ssize_t cell_count):
        self.pibt, self.detours, self.tree = detours.pibt, detours, detours.tree
        self.ways, self.memory = [None] * capacity, []
        self.arrays = {name: np.zeros(capacity, np.int32) for name in ("passed", "unguided")}
        self.passed = <int32_t*>address(self.arrays["passed"])
        self.unguided = <int32_t*>address(self.arrays["unguided"])
        self.entries = <uint16_t*>allocate(self.memory, cell_count * DIRECTIONS * sizeof(uint16_t))

    def reset(self, list ways not None):
        """Take these in place of the present ones. The caller sets `arrays`."""
        for old, new in zip(self.ways, ways):
            if old is not new:
                self.count_entries(old, -1)
                self.count_entries(new, 1)
        self.ways[:] = ways

    cdef int set_way(self, int32_t number, bytes way) except -1:
        self.count_entries(self.ways[number], -1)
        self.count_entries(way, 1)
        self.ways[number], self.passed[number], self.unguided[number] = way, 0, 0
        return 0

    cdef void count_entries(self, bytes way, int change) noexcept:
        cdef Leg leg
        if way is not None:
            for leg in legs_of(way)[:leg_count(way)]:
                if leg.direction != NOWHERE:
                    self.entries[DIRECTIONS * leg.cell + leg.direction] += change

    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1:
        """Have each agent prefer its way. The detours must be set, and the closed cells marked."""
        cdef Py_ssize_t budget = self.budget(order, count)
        cdef int32_t number
        cdef Agent* agent
        for number in order[:count]:
            agent = &self.pibt.agents[number]
            # Beside an obstacle, a way would keep a crowd from coming to rest.
            if (
                agent.table == NULL or agent.cell == agent.goal or agent.has_detour
                or self.pibt.is_shut_out[number] or self.detours.is_beside_obstacle(number)
            ):
                self.set_way(number, None)
                continue
            if self.is_at_end(number):
                self.set_way(number, None)
            agent.preferred = self.next_cell(number)
            if agent.preferred == NO_CELL:
                self.unguided[number] = min(self.unguided[number], UNGUIDED_TURNS) + 1
            if budget > 0 and self.needs_new_way(number):
                self.set_way(number, None)  # or it would count as traffic
                self.set_way(number, self.find_way(number))
                budget -= self.tree.reached.count
                agent.preferred = self.next_cell(number)
        return 0

    cdef inline Py_ssize_t budget(self, const int32_t* order, Py_ssize_t count) noexcept:
        """How many places this turn's searches may reach."""
        cdef Py_ssize_t waiting = 0
        cdef int32_t number
        cdef const Agent* agent
        for number in order[:count]:
            if self.detours.waits[number]:
                agent = &self.pibt.agents[number]
                waiting += agent.table != NULL and agent.cell != agent.goal
        cdef Py_ssize_t wanted = REACHED_PER_AGENT * count + REACHED_PER_WAITING_AGENT * waiting
        return REACHED_PER_TURN + min(wanted, MAX_REACHED_PER_AGENT * count)

    cdef inline bint is_at_end(self, int32_t number) noexcept:
        cdef bytes way = self.ways[number]
        return way is not None and last_cell(way) == self.pibt.agents[number].cell

    cdef inline bint needs_new_way(self, int32_t number) noexcept:
        """A way that stops short of the goal is renewed halfway."""
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef bytes way = self.ways[number]
        if self.unguided[number] >= UNGUIDED_TURNS:
            return True
        if way is None:
            return False
        cdef int32_t end = last_cell(way), passed = self.passed[number]
        return end != agent.goal and passed >= WAY_STEPS // 2 >= leg_count(way) - passed

    cdef int32_t next_cell(self, int32_t number) noexcept:
        """The end of the farthest of its next few legs that is one move away; or NO_CELL."""
        cdef bytes way = self.ways[number]
        if way is None:
            return NO_CELL
        if self.pibt.graph.is_mean or self.pibt.graph.is_stretched:
            return self.cheapest_next_cell(number)
        cdef Py_ssize_t leg, first = self.passed[number]
        for leg in range(min(first + REJOIN_LEGS, leg_count(way)) - 1, first - 1, -1):
            if has_move(self.pibt.graph, self.pibt.agents[number].cell, legs_of(way)[leg].cell):
                self.passed[number] = leg
                return legs_of(way)[leg].cell
        return NO_CELL

    cdef int32_t cheapest_next_cell(self, int32_t number) noexcept:
        """The same, where skipping a leg may cost more than following it."""
        cdef const Graph* graph = self.pibt.graph
        cdef bytes way = self.ways[number]
        cdef const Leg* legs = legs_of(way)
        cdef Py_ssize_t leg, first = self.passed[number]
        cdef int64_t skipped = 0  # the cost of the way from `first` to `leg`
        cdef int64_t least = INT64_MAX
        cdef int32_t cell = NO_CELL
        cdef Moves moves
        for leg in range(first, min(first + REJOIN_LEGS, leg_count(way))):
            if leg > first:
                skipped += move_cost(graph, legs[leg - 1].cell, legs[leg].cell, legs[leg].direction)
            moves = moves_of(graph, self.pibt.agents[number].cell, False)
            while next_move(graph, &moves):
                if moves.cell == legs[leg].cell and cost_of(graph, &moves) - skipped <= least:
                    cell, least = moves.cell, cost_of(graph, &moves) - skipped
                    self.passed[number] = leg
        return cell

    cdef bytes find_way(self, int32_t number):
        """By A*, with the agent's table as the estimate. It leads to the closest cell taken."""
        cdef const Graph* graph = self.pibt.graph
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef uint64_t chance = random_bits(&self.pibt.random)
        cdef double wanted_rise = -WAY_STEPS * <double>graph.least_cost
        cdef int32_t place, previous, closest = START
        cdef int64_t cost
        cdef Reached last, step
        cdef Moves moves
        begin_search(self.tree, agent.cell)
        if is_far(agent):  # its table is then no estimate of costs
            return None
        while self.tree.reached.count < MAX_REACHED:
            place = take_place(self.tree)
            if place == NO_PLACE:
                break
            last = reached_at(self.tree, place)[0]
            if last.rise < reached_at(self.tree, closest).rise:
                closest = place
            if last.cell == agent.goal or (last.steps >= WAY_STEPS and last.rise <= wanted_rise):
                break
            previous = reached_at(self.tree, last.parent).cell
            moves = moves_of(graph, last.cell, False)
            while next_move(graph, &moves):
                if moves.cell == previous:
                    continue
                cost = last.cost + self.cost_in_traffic(&moves, agent.goal)
                if not is_improvement(self.tree, moves.cell, cost):
                    continue
                step = Reached(
                    moves.cell, moves.direction, place, last.steps + 1, cost,
                    last.rise + rise(graph, agent, last.cell, moves.cell),
                )
                chance = chance >> TIE_BITS | chance << 64 - TIE_BITS
                reach(self.tree, step, priority_of(&step, chance))
        return self.way_to(closest)

    cdef inline int64_t cost_in_traffic(self, const Moves* move, int32_t goal) noexcept:
        cdef const Graph* graph = self.pibt.graph
        cdef int64_t extra = 0
        cdef int opposing, sharing
        if move.direction != NOWHERE:
            opposing = self.entries[DIRECTIONS * move.origin + opposite(move.direction)]
            sharing = self.entries[DIRECTIONS * move.cell + move.direction]
            extra = ONCOMING_COST * max(opposing - sharing, 0)
        if self.pibt.sites[move.cell].claimant == CLOSED and move.cell != goal:
            extra += CLOSED_COST
        return STEP_COST * <int64_t>cost_of(graph, move) + extra * graph.least_cost

    cdef bytes way_to(self, int32_t place):
        """None for the start, so a way always has a leg."""
        if place == START:
            return None
        cdef const Reached* step = reached_at(self.tree, place)
        cdef bytes way = PyBytes_FromStringAndSize(NULL, step.steps * sizeof(Leg))
        while step.steps:
            legs_of(way)[step.steps - 1] = Leg(step.cell, step.direction)
            step = reached_at(self.tree, step.parent)
        return way


cdef inline int64_t priority_of(const Reached* step, uint64_t chance) noexcept:
    """The estimate counts a little extra, so that of equal totals the closest goes first."""
    cdef double total = min(max(step.cost + (STEP_COST + 1) * step.rise, -MAX_TOTAL), MAX_TOTAL)
    return <int64_t>(total + MAX_TOTAL) << TIE_BITS | <int64_t>(chance % (1 << TIE_BITS))


cdef inline Leg* legs_of(bytes way) noexcept:
    return <Leg*>PyBytes_AS_STRING(way)


cdef inline Py_ssize_t leg_count(bytes way) noexcept:
    return len(way) // sizeof(Leg)


cdef inline int32_t last_cell(bytes way) noexcept:
    return legs_of(way)[leg_count(way) - 1].cell
