"""Keeps an agent from waiting for ever for a goal cell that others share.

The one that its queue has overtaken most often goes first in it. In a dead end that is not enough,
since each agent that leaves pushes the queue about. So one that has been overtaken too often is
*overdue*: while the goal is free, its companions hold back and let it through.
"""

cimport cython

from fastmove._base.arrays cimport address, allocate
from fastmove.fleet._graph cimport NOBODY, NO_CELL, Moves, moves_of, next_move
from fastmove.fleet._pibt cimport HOLDING_BACK, OVERDUE, Agent

import numpy as np


cdef enum:
    # An agent is overdue once it has been overtaken so many times for each in its queue. Holding
    # back costs turns, so a queue that is roughly fair is left alone.
    OVERTAKES_PER_AGENT = 2
    SHORT_QUEUE = 8  # a shorter one counts as this long
    OVERDUE_TURNS = 128  # at most, in case something else keeps it from the goal
    MAX_OVERTAKEN = 1 << 30


@cython.final
cdef class Queues:
    def __cinit__(self, Pibt pibt not None, Py_ssize_t capacity):
        self.pibt, self.memory = pibt, []
        self.arrays = {name: np.zeros(capacity, np.int32) for name in ("overtaken", "overdue")}
        self.overtaken = <int32_t*>address(self.arrays["overtaken"])
        self.overdue = <int32_t*>address(self.arrays["overdue"])
        self.queues = <Queue*>allocate(self.memory, capacity * sizeof(Queue), False)

    cdef void forget(self, int32_t number) noexcept:
        self.overtaken[number] = self.overdue[number] = 0

    cdef int assign_roles(self, const int32_t* order, Py_ssize_t count) except -1:
        """Of the overdue agents in one queue, the first in the order is let through."""
        cdef int32_t number
        cdef Agent* agent
        cdef dict overdue_by_goal = {}
        for number in order[:count]:
            if self.overdue[number] > 0 and not self.is_goal_taken(number):
                overdue_by_goal.setdefault(self.pibt.agents[number].goal, number)
        if not overdue_by_goal:
            return 0
        for number in order[:count]:
            agent = &self.pibt.agents[number]
            if agent.table != NULL and agent.goal in overdue_by_goal:
                agent.role = OVERDUE if overdue_by_goal[agent.goal] == number else HOLDING_BACK
        return 0

    cdef inline bint is_goal_taken(self, int32_t number) noexcept:
        """Whether a companion stands on it, or there is none."""
        cdef const Agent* agent = &self.pibt.agents[number]
        if agent.table == NULL:
            return True
        cdef int32_t other = self.pibt.sites[agent.goal].occupant - 1
        return other != NOBODY and self.pibt.are_companions(number, other)

    cdef void note_moves(self, int32_t* order, Py_ssize_t count) noexcept:
        """The moves must be decided, and not yet made."""
        cdef int32_t rank, number, companion
        cdef const Agent* agent
        cdef Queue* queue
        for number in order[:count]:
            agent, self.queues[number].length = &self.pibt.agents[number], 0
            if agent.target == agent.goal or (agent.role == OVERDUE and self.overdue[number] == 1):
                self.forget(number)
            elif agent.role == OVERDUE:
                self.overdue[number] -= 1
        for rank in range(count):
            number = order[rank]
            companion = self.arriving_companion(number)
            if companion == NOBODY or self.pibt.agents[number].table == NULL:
                continue
            if self.is_waiting_in_queue(number):
                self.overtaken[number] = min(self.overtaken[number], MAX_OVERTAKEN) + 1
            queue = &self.queues[companion]
            queue.length += 1
            if queue.length == 1:
                queue.first_rank = rank
            elif self.overtaken[number] > self.overtaken[order[queue.first_rank]]:
                order[queue.first_rank], order[rank] = number, order[queue.first_rank]
        for companion in order[:count]:
            queue = &self.queues[companion]
            if queue.length and not self.overdue[order[queue.first_rank]]:
                number = order[queue.first_rank]
                if self.overtaken[number] > OVERTAKES_PER_AGENT * max(queue.length, SHORT_QUEUE):
                    self.overdue[number] = OVERDUE_TURNS

    cdef bint is_waiting_in_queue(self, int32_t number) noexcept:
        """Whether it is hindered, beside a companion. One that is cut off waits unhindered."""
        cdef const Agent* agent = &self.pibt.agents[number]
        if not (agent.gave_way or agent.is_queueing or agent.role == HOLDING_BACK):
            return False
        cdef Moves moves = moves_of(self.pibt.graph, agent.cell, False)
        cdef int32_t other
        while next_move(self.pibt.graph, &moves):
            other = self.pibt.sites[moves.cell].occupant - 1
            if other != NOBODY and self.pibt.are_companions(number, other):
                return True
        return False

    cdef int32_t arriving_companion(self, int32_t number) noexcept:
        """The companion that steps onto an agent's goal in this turn, or NOBODY."""
        cdef const Agent* agent = &self.pibt.agents[number]
        if agent.goal == NO_CELL:
            return NOBODY
        cdef int32_t other = self.pibt.sites[agent.goal].claimant - 1
        if other < 0 or other == number or self.pibt.agents[other].cell == agent.goal:
            return NOBODY
        return other if self.pibt.are_companions(number, other) else NOBODY
