"""Resolves *deadlocks*: a few agents that pushing alone never gets past each other.

In one, agents *drop* to the back of the order again and again, by stalling or by arriving. One
that has dropped a few times has LaCAM plan for the agents nearest to it, as if there were no
others. They then play that *script*, and the rest make way. Each time that its drops double it
tries again, with twice the agents and twice the work.
"""

cimport cython
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport address
from fastmove.fleet._distances cimport UNREACHABLE, DistanceTable
from fastmove.fleet._graph cimport NO_CELL, Moves, moves_of, next_move
from fastmove.fleet._pibt cimport CLOSED, Agent
from fastmove.fleet._random cimport scramble

import numpy as np

from fastmove.fleet._lacam import ConfigurationSearch


cdef enum:
    FIRST_TRY_DROPS = 8
    MAX_DROPS = 1 << 29  # so that twice as many fit 32 bits
    MAX_AGENTS = 256     # a try takes one agent for each drop, up to this
    STEPS_PER_AGENT = 8  # how far it looks for them
    WORK_PER_AGENT = 1024
    MAX_TABLE_WORK = 1 << 22  # cells settled for one try, which bounds a turn on a large map


@cython.final
cdef class Deadlocks:
    def __cinit__(self, Guides guides not None, Py_ssize_t capacity):
        self.guides, self.pibt = guides, guides.pibt
        self.arrays = {name: np.zeros(capacity, np.int32) for name in ("drops", "drops_tried")}
        self.drops = <int32_t*>address(self.arrays["drops"])
        self.drops_tried = <int32_t*>address(self.arrays["drops_tried"])

    cdef void count_drop(self, int32_t number) noexcept:
        self.drops[number] = min(self.drops[number], MAX_DROPS) + 1

    cdef int forget(self, int32_t number) except -1:
        """An agent has a new order, or is removed. The rest of its script goes on."""
        self.drops[number] = self.drops_tried[number] = 0
        if self.script is not None and number in self.script[0].tolist():
            others = self.script.compress(self.script[0] != number, axis=1)
            self.script = others if others.size else None
        return 0

    cdef int update(
        self, const int32_t* order, Py_ssize_t count, const int32_t[::1] closed
    ) except -1:
        """There is one script at a time, and at most one try in a turn."""
        cdef int32_t number
        if self.script is not None:
            return 0
        for number in order[:count]:
            if self.drops[number] >= max(FIRST_TRY_DROPS, 2 * <int64_t>self.drops_tried[number]):
                if self.has_own_goal(number, order, count):
                    self.script = self.find_script(number, closed)
                self.drops_tried[number] = self.drops[number]
                break
        return 0

    cdef bint has_own_goal(self, int32_t number, const int32_t* order, Py_ssize_t count) except -1:
        """One that waits for a shared or closed goal is in a queue, and not in a deadlock."""
        cdef int32_t other
        for other in order[:count]:
            if other != number and self.pibt.are_companions(number, other):
                return False
        return self.can_arrive(number)

    cdef bint can_arrive(self, int32_t number) except -1:
        cdef const Agent* agent = &self.pibt.agents[number]
        return (
            agent.table != NULL and self.pibt.sites[agent.goal].claimant != CLOSED
            and not self.pibt.is_shut_out[number]
            and (<DistanceTable>agent.table).distance(agent.cell) != UNREACHABLE
        )

    cdef object find_script(self, int32_t number, const int32_t[::1] closed):
        """Of companions only the nearest keeps its goal, since the search needs distinct ones."""
        cdef Py_ssize_t size = min(self.drops[number], MAX_AGENTS)
        cdef list ids = self.nearest_agents(number, size), starts = [], goals = []
        cdef int32_t member, goal
        for member in ids:
            goal = self.guides.goals[member]
            starts.append(self.pibt.agents[member].cell)
            goals.append(goal if goal not in goals and self.can_arrive(member) else NO_CELL)
        search = ConfigurationSearch(
            self.guides.graph.without(closed), np.array(starts, np.int32),
            np.array(goals, np.int32), scramble(self.pibt.random),
        )
        if search.measure(MAX_TABLE_WORK) and len(search.tables) == len(ids):
            search.search(search.work + WORK_PER_AGENT * size)
        if not search.is_solved:
            return None
        turns = search.configurations()[:0:-1]
        return np.vstack([ids, turns]).astype(np.int32) if len(turns) else None

    cdef list nearest_agents(self, int32_t number, Py_ssize_t count):
        """An agent and those the fewest steps from it, by breadth-first search."""
        cdef list ids = [number], layer = [self.pibt.agents[number].cell], next_layer
        cdef set seen = set(layer)
        cdef int32_t cell
        cdef Moves moves
        for _ in range(STEPS_PER_AGENT * count):
            next_layer = []
            for cell in layer:
                moves = moves_of(self.pibt.graph, cell, False)
                while next_move(self.pibt.graph, &moves):
                    if self.pibt.sites[moves.cell].claimant == CLOSED or moves.cell in seen:
                        continue
                    seen.add(moves.cell)
                    next_layer.append(moves.cell)
                    if self.pibt.sites[moves.cell].occupant:
                        ids.append(self.pibt.sites[moves.cell].occupant - 1)
                        if len(ids) == count:
                            return ids
            layer = next_layer
        return ids

    cdef bint force_moves(self) except -1:
        """Decide the script's next turn, and say whether all of its moves are possible."""
        if self.script is None:
            return True
        cdef const int32_t[:, ::1] script = self.script
        cdef Py_ssize_t column, last = script.shape[0] - 1
        self.script = self.script[:last] if last > 1 else None
        for column in range(script.shape[1]):
            if not self.pibt.give_way(script[0, column], script[last, column]):
                return False
        return True
