"""What tells each agent of a fleet its way, turn by turn: a distance table, or a flow field.

After an edit, tables of the old map are replaced a few each turn, first those that have left their
agents with no way on. Until then an agent steers by the old one, among the moves of the new map.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.math cimport INFINITY

from fastmove._base.arrays cimport address
from fastmove.fleet._distances cimport TableMemory
from fastmove.fleet._graph cimport NO_CELL, Moves, moves_of, next_move
from fastmove.fleet._map_reader cimport edited_graph, has_other_holders, read_graph
from fastmove.fleet._pibt cimport Agent, beats_waiting, give_no_goal, give_table
from fastmove.fleet.turns._heights cimport heights_of, needs_heights

import weakref

import numpy as np


cdef enum:
    # A turn replaces the tables of one agent in this many, or of this many cells if that is more.
    TURNS_TO_REPLACE = 32
    CELLS_PER_TURN = 1 << 17


@cython.final
cdef class Guides:
    def __cinit__(self, NavMap nav_map not None, Pibt pibt not None, Py_ssize_t capacity):
        self.nav_map, self.pibt = nav_map, pibt
        self.sources, self.tables = [None] * capacity, weakref.WeakValueDictionary()
        self.heights, self.keys = weakref.WeakKeyDictionary(), weakref.WeakKeyDictionary()
        self.arrays = {
            "goals": np.full(capacity, NO_CELL, np.int32),
            "epochs": np.zeros(capacity, np.int64),
        }
        self.goals = <int32_t*>address(self.arrays["goals"])
        self.epochs = <int64_t*>address(self.arrays["epochs"])

    def reset(self, MoveGraph graph, list sources not None):
        """Take these in place of the present ones. A table may be given as (goal, graph)."""
        cdef int32_t agent
        self.graph = graph
        self.heights.clear()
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
        self.sources[agent], self.pibt.destinations[agent] = source, self.pibt.agents[agent].goal
        return 0

    cdef DistanceTable table_for(self, int32_t goal, MoveGraph graph):
        table = self.tables.get((goal, graph))
        if table is None:
            table = self.tables[goal, graph] = DistanceTable(graph, goal, TableMemory(graph, 1))
        return table

    cdef bint catch_up(self) except -1:
        """Take in any edits to the map, and say whether they changed the graph."""
        cdef MoveGraph graph
        cdef bint is_shared
        if self.graph is not None and self.graph.edits_seen == self.nav_map.terrain.journal.count:
            return False
        with self.nav_map.lock:
            if self.graph is None:
                graph = read_graph(self.nav_map)
            else:
                is_shared = has_other_holders(<PyObject*>self.graph)
                graph = edited_graph(self.graph, self.nav_map, is_shared)
        if graph is not None:
            self.graph, self.pibt.graph, self.epoch = graph, &graph.graph, self.epoch + 1
        return graph is not None

    cdef int aim_at_fields(self, const int32_t* order, Py_ssize_t count) except -1:
        """Point the agents that follow a field at its arrays, and at their next cells."""
        cdef Py_ssize_t rank, width = self.nav_map.size.width
        cdef const double* distances = NULL
        cdef const char* directions = NULL
        cdef bint is_wide = False
        cdef int32_t dx, dy, number, destination = NO_CELL
        cdef Agent* agent
        field, kept, numbers = None, [], {}
        for rank in range(count):
            number = order[rank]
            if self.goals[number] != NO_CELL or self.sources[number] is None:
                continue
            if self.sources[number] is not field:
                field = self.sources[number]
                distance, direction = arrays_of(field, (self.nav_map.size.height, width))
                if needs_heights(self.nav_map):
                    distance = self.heights_for(field)
                kept.append((distance, direction))
                distances, directions = <double*>address(distance), <char*>address(direction)
                is_wide = direction.itemsize == 2
                key = self.key_for(field)
                if type(key) is int:
                    destination = key
                else:
                    destination = numbers.setdefault(key, NO_CELL - 1 - len(numbers))
            self.pibt.destinations[number] = destination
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

    cdef bint follows_equal_field(self, int32_t agent, field) except -1:
        source = self.sources[agent]
        if source is None or type(source) is DistanceTable:
            return False
        return source is field or self.key_for(source) == self.key_for(field)

    cdef object key_for(self, field):
        """What equal fields share. A field from release 0.1.0 has no question, so equals none."""
        if field._question is None:
            return field
        question, key = self.keys.get(field, (None, None))
        if question is not field._question:
            key = key_of(field._question, self.nav_map.size.width)
            self.keys[field] = field._question, key
        return key

    cdef object heights_for(self, field):
        """They are worked out once for each version of a field, which must be up to date."""
        question, version, heights = self.heights.get(field, (None, None, None))
        if question is not field._question or version != self.nav_map.version:
            heights = heights_of(self.nav_map, field._distance, field._direction)
            self.heights[field] = field._question, self.nav_map.version, heights
        return heights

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
        """The budgets count tables and not cells searched, so that no cache changes an answer."""
        cdef int32_t agent
        outdated = [
            agent for agent in order[:count]
            if self.epochs[agent] < self.epoch and self.goals[agent] != NO_CELL
        ]
        if outdated:
            self.replace([agent for agent in outdated if self.has_no_way_on(agent)], count)
            outdated = [agent for agent in outdated if self.epochs[agent] < self.epoch]
            ages = np.argsort(self.arrays["epochs"][outdated], kind="stable")
            self.replace(np.array(outdated)[ages].tolist(), count)
        return 0

    cdef bint has_no_way_on(self, int32_t number) except -1:
        cdef const Agent* agent = &self.pibt.agents[number]
        cdef Moves moves = moves_of(self.pibt.graph, agent.cell, False)
        while next_move(self.pibt.graph, &moves):
            if beats_waiting(self.pibt.graph, agent, &moves):
                return False
        return agent.cell != agent.goal

    cdef int replace(self, list agents, Py_ssize_t count) except -1:
        """Give the first of some of the `count` agents tables of the map as it is."""
        cdef Py_ssize_t cells = self.nav_map.size.width * self.nav_map.size.height
        cdef Py_ssize_t budget = max(count // TURNS_TO_REPLACE + 1, CELLS_PER_TURN // cells)
        cdef int32_t agent
        goals = set()
        for agent in agents:
            if len(goals) < budget or self.goals[agent] in goals:
                goals.add(self.goals[agent])
                self.set_source(agent, self.table_for(self.goals[agent], self.graph))
                self.epochs[agent] = self.epoch
        return 0


cdef object key_of(question, Py_ssize_t width):
    """The goal cell, if a field does nothing but lead there; or else all that was asked of it."""
    goals, blocked = question.goals.array, question.blocked.array
    if len(goals) == 1 and len(blocked) == 0 and question.agent_size == 1:
        x, y = goals[0].tolist()
        return y * width + x
    values = None if question.values is None else question.values.tobytes()
    return goals.tobytes(), values, blocked.tobytes(), question.agent_size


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
