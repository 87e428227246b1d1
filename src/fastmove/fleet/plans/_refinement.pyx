"""Shortens a solution, a few agents at a time.

It takes a delayed agent and some that block its shorter ways, finds their trips again among all the
others, and keeps those unless they take longer in all.

Li and others, "Anytime Multi-Agent Path Finding via Large Neighborhood Search", 2021.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of, pop_int
from fastmove.fleet._distances cimport DistanceTable, fresh_rise
from fastmove.fleet._graph cimport NOBODY, MoveGraph, Moves, moves_of, next_move
from fastmove.fleet._random cimport random_below
from fastmove.fleet.plans._safe_intervals cimport FOREVER, Timetable
from fastmove.fleet.plans._trips cimport Trips

import numpy as np


cdef enum:
    GROUP = 4  # agents that are planned again together
    WALKS = 4  # at most, in search of those
    TURNS_PER_WORK = 8  # booking this many turns of a trip takes about as long as an expansion


@cython.final
cdef class Refinement:
    cdef Timetable timetable
    cdef list tables  # None for an agent with no goal, whose trip stays as it is
    cdef const int64_t[::1] distances
    cdef Py_ssize_t count
    cdef Trips solution
    cdef Vector* trips  # its items, each of int64_t
    cdef readonly int64_t delay  # of all the trips, over their distances
    cdef uint64_t random
    cdef Vector queue  # of int64_t: the delayed agents of this round, the most delayed last
    cdef int32_t group[GROUP]
    cdef Vector new_trips[GROUP]  # of int64_t: cells
    cdef int group_size

    def __cinit__(
        self, MoveGraph graph not None, const int32_t[:, ::1] cells not None, list tables not None,
        const int64_t[::1] distances not None, uint64_t seed,
    ):
        """`cells` is a solution, indexed [turn, agent]."""
        cdef Py_ssize_t agent
        self.timetable, self.tables, self.distances = Timetable(graph), tables, distances
        self.random, self.count, self.solution = seed, len(tables), Trips(len(tables))
        self.solution.read(cells)
        self.trips = self.solution.items
        for agent in range(self.count):
            self.timetable.book(agent, &self.trips[agent])
            self.delay += self.delay_of(agent)

    def __dealloc__(self):
        cdef Py_ssize_t number
        for number in range(<int>GROUP):
            free_vector(&self.new_trips[number])
        free_vector(&self.queue)

    @property
    def work(self):
        return self.timetable.work

    def run(self, int64_t until):
        """Go on until `work` reaches a figure, or no trip can be shorter."""
        cdef int32_t agent
        while self.delay and self.timetable.work < until:
            if not self.queue.count:
                self.start_round()
            agent = pop_int(&self.queue)
            if self.delay_of(agent):
                self.choose_group(agent)
                self.plan_group()

    def configurations(self):
        """The cells, indexed [turn, agent]."""
        return self.solution.configurations()

    cdef inline int64_t delay_of(self, Py_ssize_t agent) noexcept:
        if self.tables[agent] is None:
            return 0
        return self.trips[agent].count - 1 - self.distances[agent]

    cdef int start_round(self) except -1:
        cdef Py_ssize_t agent
        delays = np.array([self.delay_of(agent) for agent in range(self.count)])
        for agent in np.argsort(delays, kind="stable")[np.count_nonzero(delays == 0):].tolist():
            append_int(&self.queue, agent)
        self.timetable.work += self.count // TURNS_PER_WORK
        return 0

    cdef int choose_group(self, int32_t agent) except -1:
        self.group[0], self.group_size = agent, 1
        for _ in range(<int>WALKS):
            if self.group_size < GROUP:
                self.walk(agent)
        return 0

    cdef int walk(self, int32_t agent) except -1:
        """From some turn of an agent's trip, go a random way that would arrive sooner. Whoever is
        met on it joins the group."""
        cdef DistanceTable table = self.tables[agent]
        cdef const Vector* trip = &self.trips[agent]
        cdef int32_t last = trip.count - 1, start = random_below(&self.random, last), turn
        cdef int32_t cell = ints_of(trip)[0], chosen, options
        cdef int64_t distance = self.distances[agent], rise, chosen_rise
        cdef Moves moves
        self.timetable.work += 1 + last // TURNS_PER_WORK
        for turn in range(1, last):
            if turn <= start:
                rise = fresh_rise(table, cell, ints_of(trip)[turn])
                if turn + distance + rise < last:
                    cell, distance = ints_of(trip)[turn], distance + rise
                    continue
                start = 0  # from here on the trip cannot be any shorter
            chosen, chosen_rise, options = cell, 0, turn + distance < last
            moves = moves_of(self.timetable.graph, cell, False)
            while next_move(self.timetable.graph, &moves):
                rise = fresh_rise(table, cell, moves.cell)
                if turn + distance + rise < last:
                    options += 1
                    if not random_below(&self.random, options):
                        chosen, chosen_rise = moves.cell, rise
            cell, distance = chosen, distance + chosen_rise
            self.join(self.timetable.agent_at(cell, turn))
            if self.group_size == GROUP:
                break
        return 0

    cdef void join(self, int32_t agent) noexcept:
        cdef int member
        if agent == NOBODY or self.tables[agent] is None:
            return
        for member in range(self.group_size):
            if self.group[member] == agent:
                return
        self.group[self.group_size] = agent
        self.group_size += 1

    cdef int plan_group(self) except -1:
        cdef int64_t old_delay = 0
        cdef int member, planned = 0
        cdef int32_t agent
        for member in range(self.group_size):
            agent = self.group[member]
            self.timetable.cancel(&self.trips[agent])
            self.timetable.work += self.trips[agent].count // TURNS_PER_WORK
            old_delay += self.delay_of(agent)
        cdef int64_t spare = old_delay
        while planned < self.group_size:
            agent = self.group[planned]
            if not self.timetable.find_trip(
                self.tables[agent], ints_of(&self.trips[agent])[0], self.distances[agent],
                min(self.distances[agent] + spare, FOREVER - 1), &self.new_trips[planned],
            ):
                return self.take_back(planned)
            self.timetable.book(agent, &self.new_trips[planned])
            spare -= self.new_trips[planned].count - 1 - self.distances[agent]
            planned += 1
        self.delay -= spare
        for member in range(self.group_size):
            agent = self.group[member]
            self.trips[agent], self.new_trips[member] = self.new_trips[member], self.trips[agent]
        return 0

    cdef int take_back(self, int planned) except -1:
        cdef int member
        for member in range(planned):
            self.timetable.cancel(&self.new_trips[member])
        for member in range(self.group_size):
            self.timetable.book(self.group[member], &self.trips[self.group[member]])
        return 0
