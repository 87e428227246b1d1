"""The agents of a fleet, and their turns."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t

from fastmove._base.arrays cimport address
from fastmove.fleet._graph cimport NOBODY, NO_CELL, MoveGraph
from fastmove.fleet._pibt cimport CLOSED, Agent, Pibt
from fastmove.fleet.turns._barriers cimport Barriers
from fastmove.fleet.turns._detours cimport Detours
from fastmove.fleet.turns._guides cimport Guides
from fastmove.fleet.turns._deadlocks cimport Deadlocks
from fastmove.fleet.turns._priorities cimport Priorities
from fastmove.fleet.turns._queues cimport Queues
from fastmove.fleet.turns._traffic cimport Traffic
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Cell, CellList, Size, cell_of, index_of, inside

import numpy as np

from fastmove.fleet._map_reader import graph_of


@cython.final
cdef class FleetStore:
    """The caller checks ids, and holds the fleet's lock. Repeating an order changes nothing."""

    cdef readonly NavMap nav_map
    cdef Size size
    cdef Pibt pibt
    cdef readonly Guides guides
    cdef readonly Detours detours
    cdef readonly Traffic traffic
    cdef readonly Deadlocks deadlocks
    cdef Barriers barriers
    cdef Queues queues
    cdef Priorities priorities
    cdef Py_ssize_t capacity
    cdef readonly dict arrays  # all that changes, with a row for each id
    cdef Cell* cells
    cdef uint8_t* active
    cdef uint8_t* held
    cdef uint8_t* arrived
    cdef int32_t* order        # the first `count` are the agents, by priority
    cdef readonly Py_ssize_t count
    cdef public object plan    # that it is following, or None
    cdef public Py_ssize_t turn  # of that plan

    def __cinit__(self, NavMap nav_map not None, Py_ssize_t capacity, uint64_t seed):
        self.nav_map, self.size = nav_map, nav_map.size
        cdef Py_ssize_t cell_count = self.size.width * self.size.height
        self.capacity, self.pibt = capacity, Pibt(capacity, cell_count)
        self.pibt.random, self.pibt.shares_goals = seed, True
        self.guides = Guides(nav_map, self.pibt, capacity)
        self.detours = Detours(self.pibt, capacity, cell_count)
        self.traffic = Traffic(self.detours, capacity, cell_count)
        self.deadlocks = Deadlocks(self.guides, capacity)
        self.barriers = Barriers(self.detours, capacity)
        self.queues = Queues(self.pibt, capacity)
        self.priorities = Priorities(self.deadlocks, self.queues, capacity)
        arrays = self.arrays = {
            "cells": np.full((capacity, 2), NO_CELL, np.int32),
            "active": np.zeros(capacity, np.bool_),
            "held": np.zeros(capacity, np.bool_),
            "order": np.zeros(capacity, np.int32),
        }
        for part in (
            self.guides, self.detours, self.traffic, self.deadlocks, self.barriers, self.queues,
            self.priorities,
        ):
            arrays.update(part.arrays)
        self.cells = <Cell*>address(arrays["cells"])
        self.active = <uint8_t*>address(arrays["active"])
        self.held = <uint8_t*>address(arrays["held"])
        self.arrived = <uint8_t*>address(arrays["arrived"])
        self.order = <int32_t*>address(arrays["order"])

    @property
    def random(self):
        return self.pibt.random

    def goal_cells(self):
        """A new array of each row's goal as (x, y), or NO_CELL for both."""
        result = np.empty((self.capacity, 2), np.int32)
        cdef Cell* cells = <Cell*>address(result)
        cdef int32_t agent, goal
        for agent in range(self.capacity):
            goal = self.guides.goals[agent]
            cells[agent] = Cell(NO_CELL, NO_CELL) if goal == NO_CELL else cell_of(self.size, goal)
        return result

    def reload(self, uint64_t random):
        """Catch up with what has been written to `arrays`."""
        cdef int32_t agent, cell
        self.pibt.random, self.count = random, 0
        for agent in range(self.capacity):
            cell = index_of(self.size, self.cells[agent]) if self.active[agent] else NO_CELL
            self.pibt.place(agent, cell)
            self.count += self.active[agent]

    def check_living(self, const int64_t[:] ids):
        """Refuse any id that has no agent."""
        cdef Py_ssize_t number
        for number in range(len(ids)):
            if not self.active[ids[number]]:
                raise ValueError(f"the fleet has no agent with id {ids[number]}")

    def add(self, const int64_t[:] ids, CellList listed not None):
        """The cells are distinct."""
        cdef Py_ssize_t number
        cdef int32_t agent
        cdef Cell cell
        with self.nav_map.lock:
            for cell in listed.cells.items[:listed.cells.count]:
                if not is_open(&self.nav_map.terrain.bit_grid.planes, cell):
                    raise ValueError(f"cell {cell.x, cell.y} is a wall")
                agent = self.pibt.sites[index_of(self.size, cell)].occupant - 1
                if agent != NOBODY:
                    raise ValueError(f"cell {cell.x, cell.y} already holds agent {agent}")
        for number in range(len(ids)):
            agent, cell = ids[number], listed.cells.items[number]
            self.cells[agent], self.active[agent], self.order[self.count] = cell, True, agent
            self.pibt.place(agent, index_of(self.size, cell))
            self.count += 1
            self.plan = None

    def remove(self, const int64_t[:] ids):
        cdef Py_ssize_t number, kept = 0
        self.cancel(ids, False)
        for number in range(len(ids)):
            self.cells[ids[number]], self.active[ids[number]] = Cell(NO_CELL, NO_CELL), False
            self.pibt.place(ids[number], NO_CELL)
            self.deadlocks.forget(ids[number])
            self.plan = None
        for number in range(self.count):
            self.order[kept] = self.order[number]
            kept += self.active[self.order[number]]
        if kept < self.count:
            self.detours.forget_attempts()
        self.count = kept

    def cancel(self, const int64_t[:] ids, bint held):
        cdef Py_ssize_t number
        cdef int32_t agent
        for number in range(len(ids)):
            agent = ids[number]
            if self.held[agent] != held or self.has_order(agent):
                self.give_order(agent, NO_CELL, None)
                self.held[agent] = held
            self.detours.routes[agent], self.detours.waits[agent] = None, 0

    cdef inline bint has_order(self, int32_t agent) noexcept:
        return self.guides.goals[agent] != NO_CELL or self.guides.sources[agent] is not None

    def send(self, const int64_t[:] ids, CellList goals not None):
        """There is one goal for all, or one each."""
        cdef Py_ssize_t number
        cdef int32_t goal
        for number in range(len(ids)):
            goal = index_of(self.size, goals.cells.items[number if goals.cells.count > 1 else 0])
            if self.guides.goals[ids[number]] != goal:
                self.give_order(ids[number], goal, None)

    def send_down(self, const int64_t[:] ids, field):
        cdef int32_t[::1] agents = np.array(ids, np.int32)
        cdef Py_ssize_t number
        for number in range(len(ids)):
            if self.guides.follows_equal_field(ids[number], field):
                self.guides.set_source(ids[number], field)
            else:
                self.give_order(ids[number], NO_CELL, field)
        if len(ids):
            self.mark_arrivals(&agents[0], len(ids))

    cdef int give_order(self, int32_t agent, int32_t goal, object field) except -1:
        self.guides.set_source(agent, field)
        self.guides.goals[agent] = goal
        self.held[agent], self.arrived[agent] = False, goal == self.pibt.agents[agent].cell
        self.priorities.forget(agent)
        self.detours.attempts[agent] = 0
        self.barriers.forget(agent)
        self.queues.forget(agent)
        self.deadlocks.forget(agent)
        self.traffic.set_way(agent, None)
        self.plan = None
        return 0

    def follow(self, plan):
        """Check every move, on a copy of the agents."""
        cdef const int32_t[:, :, ::1] cells = plan.cells
        cdef Pibt trial = Pibt(self.capacity, self.size.width * self.size.height)
        cdef Py_ssize_t rank, turn
        cdef MoveGraph graph = graph_of(self.nav_map)
        trial.graph = &graph.graph
        for rank in range(self.count):
            trial.place(self.order[rank], self.pibt.agents[self.order[rank]].cell)
        for turn in range(1, len(cells)):
            if not self.force_turn(trial, <const Cell*>&cells[turn, 0, 0]):
                raise ValueError(
                    f"turn {turn} of the plan is no longer possible: the grid has been edited, or "
                    "an agent held, since it was made"
                )
            for rank in range(self.count):
                trial.advance(self.order[rank])
        self.catch_up()
        self.plan, self.turn = plan if len(cells) > 1 else None, 0
        self.deadlocks.script = None
        self.drop_ways()

    def step(self, CellList blocked not None):
        cdef const int32_t[::1] closed = self.closed_cells(blocked)
        cdef Py_ssize_t number
        self.catch_up()
        self.guides.aim_at_fields(self.order, self.count)
        try:
            for number in range(len(closed)):
                self.pibt.sites[closed[number]].claimant = CLOSED
            if not self.take_planned_moves(closed):
                self.choose_moves(closed)
            self.make_moves()
        finally:
            self.clear_moves(closed, 0)
        self.mark_arrivals(self.order, self.count)
        self.priorities.reorder(self.order, self.count)

    cdef int catch_up(self) except -1:
        if self.guides.catch_up():
            self.plan = None
            self.drop_ways()
            self.detours.forget_attempts()
        return 0

    cdef int drop_ways(self) except -1:
        cdef int32_t agent
        for agent in self.order[:self.count]:
            self.traffic.set_way(agent, None)
        return 0

    cdef object closed_cells(self, CellList blocked):
        cdef Py_ssize_t rank
        cdef Cell cell
        cells = [index_of(self.size, cell) for cell in blocked.cells.items[:blocked.cells.count]]
        for rank in range(self.count):
            if self.held[self.order[rank]]:
                cells.append(self.pibt.agents[self.order[rank]].cell)
        return np.array(sorted(set(cells)), np.int32)

    cdef void clear_moves(self, const int32_t[::1] closed, int32_t claimant) noexcept:
        """Forget the moves that have been decided, and set the claimant of the closed cells."""
        cdef Py_ssize_t number
        for number in range(self.count):
            self.pibt.cancel(self.order[number])
        for number in range(len(closed)):
            self.pibt.sites[closed[number]].claimant = claimant

    cdef bint take_planned_moves(self, const int32_t[::1] closed) except -1:
        """A plan ends with its last turn, or when one of its moves is blocked."""
        if self.plan is None:
            return False
        cdef const int32_t[:, :, ::1] cells = self.plan.cells
        self.turn += 1
        cdef bint is_possible = (
            0 < self.turn < cells.shape[0]
            and cells.shape[1] == self.capacity and cells.shape[2] == 2
            and self.force_turn(self.pibt, <const Cell*>&cells[self.turn, 0, 0])
        )
        if not is_possible:
            self.clear_moves(closed, CLOSED)
        if not is_possible or self.turn == cells.shape[0] - 1:
            self.plan = None
        return is_possible

    cdef bint force_turn(self, Pibt pibt, const Cell* cells) noexcept:
        """Decide a move to each agent's cell, and say whether all are legal."""
        cdef int32_t agent, cell
        for agent in self.order[:self.count]:
            if not inside(self.size, cells[agent].x, cells[agent].y):
                return False
            cell = index_of(self.size, cells[agent])
            if self.held[agent] and cell != pibt.agents[agent].cell or not pibt.force(agent, cell):
                return False
        return True

    cdef int choose_moves(self, const int32_t[::1] closed) except -1:
        newly_sent = self.guides.make_new_tables(self.order, self.count)
        self.priorities.rank_newly_sent(self.order, self.count, newly_sent)
        self.barriers.update(self.order, self.count, len(closed) > 0)
        self.deadlocks.update(self.order, self.count, closed)
        self.guides.replace_outdated(self.order, self.count)
        self.detours.update(self.order, self.count)
        self.traffic.update(self.order, self.count)
        if not self.decide_moves():
            self.deadlocks.script = None
            self.clear_moves(closed, CLOSED)
            self.decide_moves()
        self.detours.note_waits(self.order, self.count)
        self.barriers.note_moves(self.order, self.count)
        self.queues.note_moves(self.order, self.count)
        self.priorities.note_moves(self.order, self.count)
        return 0

    cdef bint decide_moves(self) except -1:
        """This fails only if a deadlock's script has become impossible."""
        cdef int32_t number
        cdef Agent* agent
        for number in self.order[:self.count]:
            self.pibt.trapped[number] = NOBODY
            if self.held[number]:
                agent = &self.pibt.agents[number]
                agent.target, agent.rise, agent.gave_way = agent.cell, 0, True
        self.queues.assign_roles(self.order, self.count)
        return self.deadlocks.force_moves() and self.pibt.decide_all(self.order, self.count)

    cdef void make_moves(self) noexcept:
        cdef int32_t agent
        for agent in self.order[:self.count]:
            self.pibt.advance(agent)
            self.cells[agent] = cell_of(self.size, self.pibt.agents[agent].cell)

    cdef int mark_arrivals(self, const int32_t* agents, Py_ssize_t count) except -1:
        cdef int32_t agent, goal
        self.guides.aim_at_fields(agents, count)
        for agent in agents[:count]:
            goal = self.guides.goals[agent]
            goal = self.pibt.agents[agent].goal if goal == NO_CELL else goal
            self.arrived[agent] = goal == self.pibt.agents[agent].cell
        return 0
