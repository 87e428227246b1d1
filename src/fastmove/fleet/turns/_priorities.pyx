"""The order in which agents choose their moves.

Those who have travelled longest go first. One that rests, holds back, stalls or is shut out drops
to the back. One that a queue has trapped moves ahead of that queue, so it can leave a dead end.
"""

cimport cython
from libc.string cimport memcpy

from fastmove._base.arrays cimport address, allocate
from fastmove.fleet._graph cimport NOBODY, NO_CELL
from fastmove.fleet._pibt cimport HOLDING_BACK, Agent
from fastmove.fleet._random cimport random_below

import numpy as np


cdef enum:
    # Pushing alone can go round in circles in a dead end. After this many turns of going first and
    # getting no closer, an agent drops to the lowest priority with a chance of 1 / PATIENCE a turn.
    PATIENCE = 8
    MOVED_AHEAD = -2  # in `Pibt.trapped`, for one that already has its place in the new order


@cython.final
cdef class Priorities:
    def __cinit__(self, Deadlocks deadlocks not None, Queues queues not None, Py_ssize_t capacity):
        self.pibt, self.guides = deadlocks.pibt, deadlocks.guides
        self.deadlocks, self.queues = deadlocks, queues
        self.memory = []
        self.arrays = {
            "arrived": np.zeros(capacity, np.bool_),
            "stalled": np.zeros(capacity, np.int32),
            "setback": np.zeros(capacity),
        }
        self.arrived = <uint8_t*>address(self.arrays["arrived"])
        self.stalled = <int32_t*>address(self.arrays["stalled"])
        self.setback = <double*>address(self.arrays["setback"])
        self.holds_back = <uint8_t*>allocate(self.memory, capacity)
        self.dropped = <int32_t*>allocate(self.memory, capacity * sizeof(int32_t))
        self.kept = <int32_t*>allocate(self.memory, capacity * sizeof(int32_t))

    cdef void forget(self, int32_t number) noexcept:
        """An agent has a new order."""
        self.stalled[number], self.setback[number] = 0, 0

    cdef int rank_newly_sent(self, int32_t* order, Py_ssize_t count, list agents) except -1:
        """They go after those who are under way, and before those who have nowhere to go."""
        cdef int32_t agent
        cdef Py_ssize_t rank
        if agents:
            new, under_way, resting = set(agents), [], []
            for agent in order[:count]:
                if agent not in new:
                    (resting if self.is_resting(agent) else under_way).append(agent)
            for rank, agent in enumerate(under_way + agents + resting):
                order[rank] = agent
        return 0

    cdef void note_moves(self, const int32_t* order, Py_ssize_t count) noexcept:
        """The moves must be decided, and not yet made."""
        cdef int32_t number
        for number in order[:count]:
            self.note_progress(number)

    cdef inline void note_progress(self, int32_t number) noexcept:
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef double setback = self.setback[number] + agent.rise
        if (
            agent.gave_way or setback < 0 or agent.target == agent.goal
            or (agent.has_detour and agent.target == agent.preferred)
            or self.queues.arriving_companion(number) != NOBODY
        ):
            self.setback[number], self.stalled[number] = 0, 0
        else:
            self.setback[number] = setback
            self.stalled[number] = min(self.stalled[number], PATIENCE) + 1
        if agent.cell != agent.target == self.guides.goals[number]:
            self.deadlocks.count_drop(number)
        self.holds_back[number] = agent.role == HOLDING_BACK or self.pibt.is_shut_out[number]
        # Only a queue that stands still has trapped anyone.
        if agent.target != agent.cell or not agent.is_queueing:
            self.pibt.trapped[number] = NOBODY

    cdef void reorder(self, int32_t* order, Py_ssize_t count) noexcept:
        """The moves must be made. Those who drop to the back keep their order."""
        cdef int32_t* trapped = self.pibt.trapped
        cdef Py_ssize_t kept = 0, dropped = 0
        cdef int32_t number
        for number in order[:count]:
            if trapped[number] >= 0:
                trapped[trapped[number]] = MOVED_AHEAD
        for number in order[:count]:
            if trapped[number] >= 0:
                self.kept[kept], kept = trapped[number], kept + 1
            if trapped[number] != MOVED_AHEAD:
                if self.holds_back[number] or self.is_resting(number) or self.gives_up(number):
                    self.dropped[dropped], dropped = number, dropped + 1
                else:
                    self.kept[kept], kept = number, kept + 1
            trapped[number], self.holds_back[number] = NOBODY, False
        memcpy(order, self.kept, kept * sizeof(int32_t))
        memcpy(order + kept, self.dropped, dropped * sizeof(int32_t))

    cdef inline bint is_resting(self, int32_t number) noexcept:
        return self.arrived[number] or (
            self.guides.goals[number] == NO_CELL and self.pibt.agents[number].goal == NO_CELL
        )

    cdef inline bint gives_up(self, int32_t number) noexcept:
        """Whether a stalled agent drops to the back in this turn."""
        if self.stalled[number] < PATIENCE or random_below(&self.pibt.random, PATIENCE):
            return False
        self.deadlocks.count_drop(number)
        return True
