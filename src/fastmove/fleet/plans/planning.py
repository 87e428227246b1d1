"""Runs the stages of a plan. The kernels work in short slices, so that Ctrl-C is answered."""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base.types import IntArray
from fastmove.fleet._graph import MoveGraph
from fastmove.fleet._lacam import ConfigurationSearch
from fastmove.fleet.plan import Plan
from fastmove.fleet.plans._prioritized import PrioritizedSearch
from fastmove.fleet.plans._refinement import Refinement
from fastmove.fleet.plans._trips import expand
from fastmove.paths.status import Status

Stage: TypeAlias = Literal["distances", "search", "refine"]
Progress: TypeAlias = Callable[[Stage, float], object]

NO_CELL = -1
_SLICE = 2**17  # of work: some tens of milliseconds at most
# By default a search may take _LEAST_WORK + _WORK_PER_MOVE * agents * the longest trip.
_LEAST_WORK = 20_000_000  # enough for a small puzzle
_WORK_PER_MOVE = 16
_MAX_ROUNDS = 200  # of planning agent by agent; later rounds seldom find a solution


class Planner:
    """Plans for a copy of a fleet's agents. Those that cannot move count as walls."""

    def __init__(
        self, graph: MoveGraph, agents: dict[str, NDArray[np.generic]], seed: int, report: Progress
    ) -> None:
        self.present = agents["cells"].astype(np.int32)
        self.width, self.seed, self.report = graph.planes.shape[2], seed, report
        cells = (self.present @ [1, self.width]).astype(np.int32)
        goals = agents["goals"].astype(np.int32)
        active, held = agents["active"].astype(bool), agents["held"].astype(bool)
        is_buried = active & (graph.planes[2].flat[np.maximum(cells, 0)] == 0)
        can_move = active & ~held & ~(is_buried & (goals == NO_CELL))
        self.ids = np.flatnonzero(can_move).astype(np.int64)
        self.graph = graph.without(cells[held])
        self.starts, self.goals = cells[self.ids], goals[self.ids]

    def plan(self, max_work: int | None, refine: int) -> Plan:
        search = ConfigurationSearch(self.graph, self.starts, self.goals, self.seed)
        if not self._measure(search, max_work):
            return self._failure(Status.UNREACHABLE, math.inf)
        distances, tables = search.distances, search.tables
        lower_bound = int(distances.sum())
        status, solver = self._solve(search, max_work)
        if status is not Status.FOUND:
            return self._failure(status, lower_bound)
        if not refine:
            tables.clear()  # with many agents, they and the search are most of the memory
        cells = solver.configurations()
        del search, solver
        if refine:
            refinement = Refinement(self.graph, cells, tables, distances, self.seed)
            cells = self._refine(refinement, refine)
        cells, last_moves = expand(cells, self.ids, self.present, self.width)
        return Plan(status, cells, int(last_moves[self.goals != NO_CELL].sum()), lower_bound)

    def _measure(self, search: ConfigurationSearch, max_work: int | None) -> bool:
        limit = 2**62 if max_work is None else max_work
        while len(search.tables) < len(self.ids) and search.work < limit:
            self.report("distances", len(search.tables) / len(self.ids))
            if not search.measure(min(search.work + _SLICE, limit)):
                return False
        return True

    def _solve(
        self, search: ConfigurationSearch, max_work: int | None
    ) -> tuple[Status, ConfigurationSearch | PrioritizedSearch]:
        """On one-way streets, a search that is slow to end yields half of its work to another."""
        moves = len(self.ids) * int(search.distances.max(initial=0))
        if max_work is None:
            max_work = search.work + _LEAST_WORK + _WORK_PER_MOVE * moves
        idle_starts = self.starts[self.goals == NO_CELL]
        if self.graph.has_one_way_moves and not np.isin(idle_starts, self.goals).any():
            status = self._search(search, min(search.work + 2 * moves, max_work))
            if status is not Status.GAVE_UP or search.work >= max_work:
                return status, search
            other = PrioritizedSearch(self.graph, self.starts, search.tables, search.distances)
            share = (max_work - search.work) // 2
            while other.work < share and other.rounds <= _MAX_ROUNDS:
                self.report("search", search.most_arrived / len(self.ids))
                other.search(min(other.work + _SLICE, share), _MAX_ROUNDS)
                if other.is_solved:
                    return Status.FOUND, other
            max_work -= other.work
        return self._search(search, max_work), search

    def _search(self, search: ConfigurationSearch, max_work: int) -> Status:
        while len(search.tables) == len(self.ids):
            self.report("search", search.most_arrived / max(len(self.ids), 1))
            if not search.search(min(search.work + _SLICE, max_work)):
                return Status.UNREACHABLE
            if search.is_solved:
                return Status.FOUND
            if search.work >= max_work:
                break
        return Status.GAVE_UP

    def _refine(self, refinement: Refinement, work: int) -> IntArray:
        while refinement.delay and refinement.work < work:
            self.report("refine", refinement.work / work)
            refinement.run(min(refinement.work + _SLICE, work))
        return refinement.configurations()

    def _failure(self, status: Status, lower_bound: float) -> Plan:
        return Plan(status, np.empty((0, *self.present.shape), np.int32), math.inf, lower_bound)
