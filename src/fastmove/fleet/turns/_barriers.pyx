"""Finds the agents that cannot arrive while some cells stay closed, which is held or blocked.

An agent that has long got no closer searches for its goal. If that is closed, or every way to it
is, the agent is *shut out*, and the first closed cell on its way is its *barrier*. It then pushes
nobody, and only moves closer over free cells. So it comes to rest, and leaves others their goals.
"""

cimport cython
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport address
from fastmove.fleet._graph cimport NO_CELL, Graph, Moves, moves_of, next_move
from fastmove.fleet._pibt cimport Agent, rise
from fastmove.fleet.turns._search_tree cimport (
    NO_PLACE, Reached, begin_search, has_reached, reach, reached_at, take_place
)

import numpy as np


cdef enum:
    FUTILE_TURNS = 32  # before a search; enough to back out of most corridors and let another by
    CELLS_PER_TURN = 1 << 14  # no search starts once a turn's have come to this many

# Half the least step of a field. Less than this is only the rounding of an agent's rises.
cdef double LEAST_GAIN = 2.0 ** -10
# A search's rises are kept within this of 0, so that they fit a heap's priority.
cdef double MAX_RISE = 2.0 ** 32


@cython.final
cdef class Barriers:
    def __cinit__(self, Detours detours not None, Py_ssize_t capacity):
        self.pibt, self.detours, self.tree = detours.pibt, detours, detours.tree
        self.arrays = {name: np.zeros(capacity, np.int32) for name in ("barriers", "futile")}
        self.arrays["lost_ground"] = np.zeros(capacity)
        self.barriers = <int32_t*>address(self.arrays["barriers"])
        self.futile = <int32_t*>address(self.arrays["futile"])
        self.lost_ground = <double*>address(self.arrays["lost_ground"])

    cdef void forget(self, int32_t number) noexcept:
        self.barriers[number], self.futile[number], self.lost_ground[number] = 0, 0, 0

    cdef int update(self, const int32_t* order, Py_ssize_t count, bint has_closed_cells) except -1:
        """Mark who is shut out in this turn. The closed cells must be marked."""
        cdef Py_ssize_t work = 0
        cdef int32_t number
        for number in order[:count]:
            if self.barriers[number] and not self.detours.is_closed(self.barriers[number] - 1):
                self.barriers[number] = 0
            if has_closed_cells and self.futile[number] >= FUTILE_TURNS and work < CELLS_PER_TURN:
                self.barriers[number], self.futile[number] = self.find_barrier(number) + 1, 0
                work += self.tree.reached.count
                if self.barriers[number] and self.tree.heap.count == 0:
                    self.share_barrier(number, order, count)
            self.pibt.is_shut_out[number] = self.barriers[number] != 0
        return 0

    cdef int32_t find_barrier(self, int32_t number) except -2:
        """Or NO_CELL. The search is greedy, so with nothing in its way it goes straight there."""
        cdef const Graph* graph = self.pibt.graph
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef int32_t place, barrier = NO_CELL
        cdef Reached last, step
        cdef Moves moves
        begin_search(self.tree, agent.cell)
        while True:
            place = take_place(self.tree)
            if place == NO_PLACE:
                return barrier
            last = reached_at(self.tree, place)[0]
            if last.cell != agent.cell and self.detours.is_closed(last.cell):
                if self.detours.is_lowest(number, last.cell):
                    return last.cell
                if barrier == NO_CELL:
                    barrier = last.cell
                continue
            if self.detours.is_lowest(number, last.cell):
                return NO_CELL
            moves = moves_of(graph, last.cell, False)
            while next_move(graph, &moves):
                if not has_reached(self.tree, moves.cell):
                    step = Reached(
                        moves.cell, moves.direction, place, last.steps + 1, 0,
                        last.rise + rise(graph, agent, last.cell, moves.cell),
                    )
                    reach(self.tree, step, priority_of(step.rise))

    cdef void share_barrier(self, int32_t finder, const int32_t* order, Py_ssize_t count) noexcept:
        """A search has covered all that `finder` can get to. Spare others there the same search."""
        cdef int32_t number, destination
        for number in order[:count]:
            if not (self.barriers[number] or self.futile[number] >= FUTILE_TURNS):
                continue
            destination = self.pibt.destinations[number]
            if has_reached(self.tree, self.pibt.agents[number].cell) and (
                self.pibt.are_companions(number, finder)
                or (destination >= 0 and not has_reached(self.tree, destination))
            ) and not self.detours.is_closed(self.pibt.agents[number].cell):
                self.barriers[number] = self.barriers[number] or self.barriers[finder]
                self.futile[number], self.pibt.is_shut_out[number] = 0, True

    cdef void note_moves(self, const int32_t* order, Py_ssize_t count) noexcept:
        """The moves must be decided, and not yet made. A step along a detour is not futile."""
        cdef int32_t number
        cdef const Agent* agent
        for number in order[:count]:
            agent = &self.pibt.agents[number]
            self.lost_ground[number] += agent.rise
            if self.lost_ground[number] < -LEAST_GAIN or agent.goal in (agent.cell, NO_CELL):
                self.forget(number)
            elif not (agent.has_detour and agent.target == agent.preferred):
                self.futile[number] = min(self.futile[number], FUTILE_TURNS) + 1


cdef inline int64_t priority_of(double change) noexcept:
    return <int64_t>(min(max(change / LEAST_GAIN, -MAX_RISE), MAX_RISE) + MAX_RISE)
