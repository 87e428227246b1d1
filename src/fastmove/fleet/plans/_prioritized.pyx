"""Plans whole trips one agent after another, each round all the earlier ones.

It is for one-way streets. There an agent that is pushed off its goal must go round the block, and
pushes others off theirs, so a search by `Pibt` may never settle. Here an agent waits until the last
has passed its goal. Those that find no trip go first in the next round, which is not sure to end.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove.fleet._distances cimport DistanceTable, TableMemory
from fastmove.fleet._graph cimport MoveGraph
from fastmove.fleet.plans._safe_intervals cimport FOREVER, Timetable
from fastmove.fleet.plans._trips cimport Trips

import numpy as np


@cython.final
cdef class PrioritizedSearch:
    cdef Timetable timetable
    cdef Trips trips
    cdef const int32_t[::1] starts
    cdef const int64_t[::1] distances
    cdef list tables
    cdef list waiting  # for their turn in this round, the next one last
    cdef list planned
    cdef list failed
    cdef readonly int rounds

    def __cinit__(
        self, MoveGraph graph not None, const int32_t[::1] starts not None, list tables not None,
        distances,
    ):
        """An agent with no table ends where it starts, which must be no other's goal."""
        cdef Py_ssize_t agent
        self.timetable, self.trips = Timetable(graph), Trips(len(starts))
        self.starts, self.distances = starts, distances
        self.tables = [
            tables[agent] or DistanceTable(graph, starts[agent], TableMemory(graph, 1))
            for agent in range(len(starts))
        ]
        self.waiting, self.planned = [], []
        self.failed = np.argsort(-distances, kind="stable").tolist()

    @property
    def work(self):
        return self.timetable.work

    @property
    def is_solved(self):
        return not (self.waiting or self.failed)

    def search(self, int64_t until, int max_rounds):
        """Go on until `work` or `rounds` passes a figure, or it is solved."""
        cdef int32_t agent
        while not self.is_solved and self.timetable.work < until and self.rounds <= max_rounds:
            if not self.waiting:
                self.start_round()
            agent = self.waiting.pop()
            self.timetable.work += 1
            if self.timetable.find_trip(
                self.tables[agent], self.starts[agent], self.distances[agent], FOREVER - 1,
                &self.trips.items[agent],
            ):
                self.timetable.book(agent, &self.trips.items[agent])
                self.planned.append(agent)
            else:
                self.failed.append(agent)

    def configurations(self):
        """The solution's cells, indexed [turn, agent]."""
        return self.trips.configurations()

    cdef int start_round(self) except -1:
        cdef int32_t agent
        for agent in self.planned:
            self.timetable.cancel(&self.trips.items[agent])
        self.waiting, self.planned, self.failed = (self.failed + self.planned)[::-1], [], []
        self.rounds += 1
        return 0
