"""What tells each agent of a fleet its way, turn by turn: a distance table, or a flow field.

After an edit, tables of the old map are replaced a few each turn, first those that have left their
agents with no way on. Until then an agent steers by the old one, among the moves of the new map.

Tables know nothing of held agents and blocked cells, which are *closed*. An agent that finds only
those ahead of it gets a table of its own that goes round them, if there is a way round.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY

from fastmove._base.arrays cimport address
from fastmove.fleet._distances cimport TableMemory
from fastmove.fleet._graph cimport (
    NO_CELL, Graph, Moves, entry_cost, moves_of, next_move, read_graph
)
from fastmove.fleet._pibt cimport CLOSED, Agent, give_no_goal, give_table, rise

import weakref

import numpy as np


cdef enum:
    NO_VERSION = -1
    # A turn replaces the tables of one agent in this many, or of this many cells if that is more.
    TURNS_TO_REPLACE = 32
    CELLS_PER_TURN = 1 << 17


@cython.final
cdef class Guides:
    def __cinit__(self, NavMap nav_map not None, Pibt pibt not None, Py_ssize_t capacity):
        self.nav_map, self.pibt, self.version = nav_map, pibt, NO_VERSION
        self.sources, self.tables = [None] * capacity, weakref.WeakValueDictionary()
        self.closed = b""
        self.arrays = {
            "goals": np.full(capacity, NO_CELL, np.int32),
            "epochs": np.zeros(capacity, np.int64),
            "detours": np.zeros(capacity, np.bool_),
        }
        self.goals = <int32_t*>address(self.arrays["goals"])
        self.epochs = <int64_t*>address(self.arrays["epochs"])
        self.detours = <uint8_t*>address(self.arrays["detours"])

    def reset(self, MoveGraph graph, list sources not None):
        """Take these in place of the present ones. A table may be given as (goal, graph)."""
        cdef int32_t agent
        self.graph, self.detour_graph = graph, None
        self.pibt.graph = NULL if graph is None else &graph.graph
        for agent in range(len(self.sources)):
            source = sources[agent]
            if type(source) is tuple:
                source = self.table_for(source[0], source[1])
            self.set_source(agent, source)

    cdef int set_source(self, int32_t agent, object source) except -1:
        if type(source) is DistanceTable:
            give_table(&self.pibt.agents[agent], source)
        else:
            give_no_goal(&self.pibt.agents[agent])
        self.sources[agent] = source
        return 0

    cdef DistanceTable table_for(self, int32_t goal, MoveGraph graph):
        table = self.tables.get((goal, graph))
        if table is None:
            table = self.tables[goal, graph] = DistanceTable(graph, goal, TableMemory(graph, 1))
        return table

    cdef bint catch_up(self) except -1:
        """Read the map again if it has been edited, and say whether that changed it."""
        if self.version == self.nav_map.version and self.graph is not None:
            return False
        with self.nav_map.lock:
            graph, version = read_graph(self.nav_map), self.nav_map.version
        cdef bint is_new = self.graph is None or not graph.is_same_as(self.graph)
        if is_new:
            self.graph, self.detour_graph, self.pibt.graph = graph, None, &graph.graph
            self.epoch = self.graph_epoch = self.epoch + 1
        self.version = version
        return is_new

    cdef int set_closed(self, bytes cells) except -1:
        if cells != self.closed:
            self.closed, self.detour_graph, self.epoch = cells, None, self.epoch + 1
        return 0

    cdef int aim_at_fields(self, const int32_t* order, Py_ssize_t count) except -1:
        """Point the agents that follow a field at its arrays, and at their next cells."""
        cdef Py_ssize_t rank, width = self.nav_map.size.width
        cdef const double* distances = NULL
        cdef const char* directions = NULL
        cdef bint is_wide = False
        cdef int32_t dx, dy, number
        cdef Agent* agent
        field, kept = None, []
        for rank in range(count):
            number = order[rank]
            if self.goals[number] != NO_CELL or self.sources[number] is None:
                continue
            if self.sources[number] is not field:
                field = self.sources[number]
                kept.append(arrays_of(field, (self.nav_map.size.height, width)))
                distance, direction = kept[len(kept) - 1]
                distances, directions = <double*>address(distance), <char*>address(direction)
                is_wide = direction.itemsize == 2
            agent = &self.pibt.agents[number]
            if is_wide:
                dx = (<short*>directions)[2 * agent.cell]
                dy = (<short*>directions)[2 * agent.cell + 1]
            else:
                dx = <signed char>directions[2 * agent.cell]
                dy = <signed char>directions[2 * agent.cell + 1]
            agent.field, agent.goal = distances, agent.cell + dy * width + dx
            if distances[agent.cell] == INFINITY:
                agent.goal = NO_CELL
        self.field_arrays = kept
        return 0

    cdef list make_new_tables(self, const int32_t* order, Py_ssize_t count):
        """Serve the agents that have new goals, and list them, farthest first."""
        cdef Py_ssize_t rank
        cdef int32_t agent
        cdef DistanceTable table
        made = []
        for rank in range(count):
            agent = order[rank]
            if self.goals[agent] != NO_CELL and self.pibt.agents[agent].table == NULL:
                PyErr_CheckSignals()
                table = self.table_for(self.goals[agent], self.graph)
                made.append((-table.distance(self.pibt.agents[agent].cell), rank, table))
        made.sort()
        for _, rank, table in made:
            self.set_source(order[rank], table)
            self.epochs[order[rank]] = self.epoch
        return [order[rank] for _, rank, _ in made]

    cdef int replace_outdated(self, const int32_t* order, Py_ssize_t count) except -1:
        """The closed cells must be marked. Budgets count tables, so no cache changes an answer."""
        cdef Py_ssize_t cells = self.nav_map.size.width * self.nav_map.size.height
        cdef Py_ssize_t budget = max(count // TURNS_TO_REPLACE + 1, CELLS_PER_TURN // cells), rank
        cdef bint has_closed = len(self.closed) > 0
        cdef int32_t agent
        urgent, others = set(), []
        for rank in range(count):
            agent = order[rank]
            if self.goals[agent] == NO_CELL:
                continue
            if (has_closed or self.is_outdated(agent)) and self.is_obstructed(agent):
                if has_closed and not self.detours[agent]:
                    self.detours[agent], self.epochs[agent] = True, -1
                if self.is_outdated(agent):
                    self.replace(agent, urgent, budget)
            if self.is_outdated(agent):
                others.append(agent)
        made = set()
        for agent in oldest_first(others, self.arrays["epochs"]):
            self.replace(agent, made, budget)
        return 0

    cdef inline bint is_outdated(self, int32_t agent) noexcept:
        return self.epochs[agent] < (self.epoch if self.detours[agent] else self.graph_epoch)

    cdef bint is_obstructed(self, int32_t number) except -1:
        """Whether an agent has not arrived, and its table shows no move that beats waiting."""
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef const Graph* graph = self.pibt.graph
        cdef Moves moves = moves_of(graph, agent.cell, False)
        cdef double change
        if agent.cell == agent.goal:
            return False
        while next_move(graph, &moves):
            if self.pibt.sites[moves.cell].claimant != CLOSED:
                change = rise(graph, agent, agent.cell, moves.cell)
                if change + entry_cost(graph, moves.cell) < graph.least_cost:
                    return False
        return True

    cdef bint replace(self, int32_t agent, set made, Py_ssize_t budget) except -1:
        """Give an agent a table of the map as it is, unless this turn has `made` too many."""
        cdef int32_t goal = self.goals[agent]
        cdef DistanceTable table = None
        if len(made) >= budget and goal not in made:
            return False
        made.add(goal)
        self.detours[agent] &= len(self.closed) > 0
        if self.detours[agent] and self.pibt.sites[goal].claimant != CLOSED:
            if self.detour_graph is None:
                self.detour_graph = self.graph.without(np.frombuffer(self.closed, np.int32))
            table = self.table_for(goal, self.detour_graph)
        if table is None or not table.reaches(self.pibt.agents[agent].cell):
            table = self.table_for(goal, self.graph)
        self.set_source(agent, table)
        self.epochs[agent] = self.epoch
        return True


cdef list oldest_first(list agents, epochs):
    if not agents:
        return agents
    listed = np.array(agents)
    return listed[np.argsort(epochs[listed], kind="stable")].tolist()


cdef tuple arrays_of(field, tuple shape):
    """A field's distances and directions, brought up to date."""
    if field.stale and field._question is not None:
        field.refresh()
    distance, direction = field._distance, field._direction
    if (distance.shape, direction.shape) != (shape, (*shape, 2)) or (
        distance.dtype != np.float64 or direction.dtype not in (np.int8, np.int16)
    ):
        raise ValueError("a flow field that the fleet follows does not match its grid")
    return distance, direction
