"""Searches for whole trips, over *configurations*: a cell for every agent.

It goes depth first, and has `Pibt` propose each next configuration. Each time it comes back to one,
it forces a new combination of moves on the first few agents, until it has tried them all. So it
finds a solution whenever there is one, and usually at the first try.

Okumura, "LaCAM: Search-Based Algorithm for Quick Multi-Agent Pathfinding", 2023.
"""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of, reserve
from fastmove.fleet._distances cimport UNREACHABLE, DistanceTable, TableMemory
from fastmove.fleet._graph cimport NO_CELL, MoveGraph, Moves, moves_of, next_move
from fastmove.fleet._pibt cimport Agent, Pibt, give_table
from fastmove.fleet._random cimport random_below, scramble

import numpy as np


cdef enum:
    ROOT = 0
    NO_NODE = -1
    RESTART_ODDS = 1000  # one repeated configuration in this many sends the search to the root
    NODE_WORK = 8        # for a node's fixed size, which outweighs its cells if agents are few


cdef struct Node:
    uint64_t hash
    int64_t first_digit  # of its next combination, with a digit for the move of each forced agent
    int32_t forced       # how many agents that forces; above their number once all have been tried
    int32_t parent


@cython.final
cdef class ConfigurationSearch:
    cdef MoveGraph graph
    cdef Pibt pibt
    cdef Py_ssize_t count       # of agents
    cdef const int32_t[::1] goals
    cdef readonly list tables   # of the agents so far; None for one with no goal
    cdef readonly object distances  # from each one's start; 0 for one with no goal
    cdef TableMemory memory     # that the next table goes in
    cdef int64_t table_work
    cdef Vector nodes           # of Node
    cdef Vector rows            # of int32_t rows: a node's cell for each agent, then their order
    cdef int32_t* buckets       # a hash set of nodes, each as its number plus 1
    cdef Py_ssize_t bucket_count
    cdef Vector digits          # of int64_t: those of the nodes' combinations
    cdef Vector stack           # of int64_t: nodes' numbers
    cdef int32_t solution
    cdef readonly Py_ssize_t most_arrived

    def __cinit__(
        self, MoveGraph graph not None, const int32_t[::1] starts not None,
        const int32_t[::1] goals not None, uint64_t seed,
    ):
        """The starts are distinct cells, and so are the goals that are not NO_CELL."""
        cdef int32_t agent
        self.graph, self.goals, self.count = graph, goals, len(starts)
        self.pibt = Pibt(self.count, graph.graph.size.width * graph.graph.size.height)
        self.pibt.graph, self.pibt.random = &graph.graph, seed
        for agent in range(self.count):
            self.pibt.place(agent, starts[agent])
        self.tables, self.distances = [], np.zeros(self.count, np.int64)
        self.solution = NO_NODE

    def __dealloc__(self):
        free_vector(&self.nodes)
        free_vector(&self.rows)
        PyMem_RawFree(self.buckets)
        free_vector(&self.digits)
        free_vector(&self.stack)

    @property
    def work(self):
        return self.table_work + self.pibt.work

    @property
    def is_solved(self):
        return self.solution != NO_NODE

    def measure(self, int64_t until):
        """Make tables until `work` reaches a figure, or all are. False if a goal is cut off."""
        cdef int64_t[::1] distances = self.distances
        cdef Py_ssize_t agent
        cdef DistanceTable table
        while len(self.tables) < self.count and self.table_work < until:
            agent, table = len(self.tables), None
            if self.goals[agent] != NO_CELL:
                table = self.new_table(self.goals[agent])
                distances[agent] = table.distance(self.pibt.agents[agent].cell)
                if distances[agent] == UNREACHABLE:
                    return False
                give_table(&self.pibt.agents[agent], table)
                self.table_work += table.work
            self.tables.append(table)
        return True

    def search(self, int64_t until):
        """Go on until `work` reaches a figure, or it is solved. False if there is no solution."""
        cdef int32_t node
        if not self.nodes.count:
            self.add_root()
        until -= self.table_work
        while self.solution == NO_NODE and self.stack.count and self.pibt.work < until:
            node = ints_of(&self.stack)[self.stack.count - 1]
            if self.node_at(node).forced > self.count:
                self.stack.count -= 1
            elif self.propose(node):
                self.visit(node)
        return self.solution != NO_NODE or self.stack.count > 0

    def configurations(self):
        """The solution's cells, indexed [turn, agent]."""
        cdef int32_t node = self.solution
        cdef Py_ssize_t turn
        nodes = []
        while node != NO_NODE:
            nodes.append(node)
            node = self.node_at(node).parent
        result = np.empty((len(nodes), self.count), np.int32)
        cdef int32_t[:, ::1] cells = result
        for turn, node in enumerate(reversed(nodes if self.count else [])):
            memcpy(&cells[turn, 0], self.cells_of(node), self.count * sizeof(int32_t))
        return result

    cdef DistanceTable new_table(self, int32_t goal):
        """Each block is as large as all before it, so a plan that gives up has asked for little."""
        cdef Py_ssize_t made = len(self.tables)
        if self.memory is None or not self.memory.unused:
            self.memory = TableMemory(self.graph, min(made + 1, self.count - made))
        return DistanceTable(self.graph, goal, self.memory)

    cdef inline Node* node_at(self, Py_ssize_t node) noexcept:
        return <Node*>self.nodes.items + node

    cdef inline int32_t* cells_of(self, Py_ssize_t node) noexcept:
        return <int32_t*>self.rows.items + 2 * node * self.count

    cdef inline int32_t* order_of(self, Py_ssize_t node) noexcept:
        return self.cells_of(node) + self.count

    cdef int add_root(self) except -1:
        """The farthest agents go first."""
        cdef const int64_t[::1] order = np.argsort(-self.distances, kind="stable").astype(np.int64)
        cdef Py_ssize_t agent
        self.reserve_node()
        for agent in range(self.count):
            self.cells_of(ROOT)[agent] = self.pibt.agents[agent].cell
            self.order_of(ROOT)[agent] = order[agent]
        return self.visit(NO_NODE)

    cdef bint propose(self, int32_t node) except -1:
        """Try a node's next combination. If it works, write its cells after the last node's."""
        self.reserve_node()
        cdef const int32_t* order = self.order_of(node)
        cdef int32_t agent, rank = 0, forced = self.node_at(node).forced
        for agent in range(self.count):
            self.pibt.place(agent, self.cells_of(node)[agent])
        while rank < forced and self.pibt.force(order[rank], self.forced_cell(node, rank)):
            rank += 1
        cdef bint works = rank == forced and self.pibt.decide_all(order, self.count)
        for agent in range(self.count):
            self.cells_of(self.nodes.count)[agent] = self.pibt.agents[agent].target
            self.pibt.cancel(agent)
        self.pibt.work += 1 + forced + self.count // 8
        # After a conflict, every combination with the same start would have it too.
        self.next_combination(node, min(rank, forced - 1))
        return works

    cdef int32_t forced_cell(self, int32_t node, int32_t rank) noexcept:
        """The digit counts through staying and each move, from a start that differs by node."""
        cdef Moves moves = moves_of(&self.graph.graph, self.cell_at_rank(node, rank), False)
        cdef uint64_t start = scramble(self.node_at(node).hash + rank) >> 32
        cdef int64_t digit = ints_of(&self.digits)[self.node_at(node).first_digit + rank]
        for _ in range((start + digit) % self.option_count(node, rank)):
            next_move(&self.graph.graph, &moves)
        return moves.cell

    cdef inline int32_t cell_at_rank(self, int32_t node, int32_t rank) noexcept:
        return self.cells_of(node)[self.order_of(node)[rank]]

    cdef int64_t option_count(self, int32_t node, int32_t rank) noexcept:
        cdef Moves moves = moves_of(&self.graph.graph, self.cell_at_rank(node, rank), False)
        cdef int64_t count = 1
        while next_move(&self.graph.graph, &moves):
            count += 1
        return count

    cdef int next_combination(self, int32_t node, int32_t rank) except -1:
        """Add 1 to the digit of a rank, and carry. Past the last, force one agent more."""
        cdef Node* state = self.node_at(node)
        cdef int64_t* digit
        while rank >= 0:
            digit = &ints_of(&self.digits)[state.first_digit + rank]
            digit[0] = (digit[0] + 1) % self.option_count(node, rank)
            if digit[0]:
                return 0
            rank -= 1
        state.forced, state.first_digit = state.forced + 1, self.digits.count
        for _ in range(state.forced):
            append_int(&self.digits, 0)
        return 0

    cdef int visit(self, int32_t parent) except -1:
        """Go to the configuration after the last node, and keep it if it is new."""
        cdef int32_t node = self.nodes.count
        cdef const int32_t* cells = self.cells_of(node)
        cdef uint64_t hash = 0
        cdef Py_ssize_t agent
        for agent in range(self.count):
            hash += scramble(<uint64_t>agent << 32 | cells[agent])
        cdef int32_t* bucket = self.bucket_for(hash, cells)
        if bucket[0]:
            node = bucket[0] - 1 if random_below(&self.pibt.random, RESTART_ODDS) else ROOT
            return append_int(&self.stack, node)
        bucket[0], self.node_at(node)[0] = node + 1, Node(hash, 0, 0, parent)
        self.nodes.count = self.rows.count = node + 1
        self.pibt.work += NODE_WORK
        cdef Py_ssize_t arrived = self.set_order(node, parent)
        self.most_arrived = max(self.most_arrived, arrived)
        if arrived == self.count:
            self.solution = node
        return append_int(&self.stack, node)

    cdef Py_ssize_t set_order(self, int32_t node, int32_t parent) noexcept:
        """Those on their goals go to the back, in the same order. Gives how many they are."""
        cdef const int32_t* cells = self.cells_of(node)
        cdef int32_t* order = self.order_of(node)
        cdef Py_ssize_t rank, front = 0, back = 0
        cdef int32_t agent
        for agent in range(self.count):
            back += not has_arrived(&self.pibt.agents[agent], cells[agent])
        cdef Py_ssize_t arrived = self.count - back
        if parent == NO_NODE:
            return arrived
        for rank in range(self.count):
            agent = self.order_of(parent)[rank]
            if has_arrived(&self.pibt.agents[agent], cells[agent]):
                order[back], back = agent, back + 1
            else:
                order[front], front = agent, front + 1
        return arrived

    cdef int32_t* bucket_for(self, uint64_t hash, const int32_t* cells) noexcept:
        """The one that holds these cells, or else an empty one for them."""
        cdef uint64_t number = hash
        cdef int32_t* bucket
        while True:
            bucket = &self.buckets[number & (self.bucket_count - 1)]
            if not bucket[0] or self.node_at(bucket[0] - 1).hash == hash and not memcmp(
                cells, self.cells_of(bucket[0] - 1), self.count * sizeof(int32_t)
            ):
                return bucket
            number += 1

    cdef int reserve_node(self) except -1:
        cdef Py_ssize_t node, wanted = self.nodes.count + 1
        cdef int32_t* buckets
        if wanted >= 1 << 30:
            raise MemoryError
        reserve(&self.nodes, 1, sizeof(Node))
        reserve(&self.rows, 1, 2 * self.count * sizeof(int32_t))
        if 2 * wanted > self.bucket_count:
            buckets = <int32_t*>PyMem_RawCalloc(2 * self.nodes.capacity, sizeof(int32_t))
            if buckets == NULL:
                raise MemoryError
            PyMem_RawFree(self.buckets)
            self.buckets, self.bucket_count = buckets, 2 * self.nodes.capacity
            for node in range(self.nodes.count):
                self.bucket_for(self.node_at(node).hash, self.cells_of(node))[0] = node + 1
        return 0


cdef inline bint has_arrived(const Agent* agent, int32_t cell) noexcept:
    return (agent.goal == cell) | (agent.goal == NO_CELL)
