"""The costs between many cells, by one climb from each and a comparison at the nodes they share."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, append_int, count_below, free_vector, push, reserve
from fastmove.paths.hierarchy._climb cimport GOAL, START, Seed, int32s_of, seeds_of
from fastmove.paths.hierarchy._graph cimport FAR, OPEN, Graph, kind_of, open_way, pack
from fastmove.paths.hierarchy._tree cimport ABSENT, TreeNode, least_sum
from fastmove.paths.map._cells cimport Cell, same_cell
from fastmove.paths.map._costs cimport cost_of_units

import numpy as np


cdef enum:
    ENTRY_BITS = 31
    ENTRY_MASK = 0x7FFFFFFF
    SMALL_TABLE = 1 << 21  # bytes that the goals' labels may take, however small the matrix
    MOST_SAMPLES = 8
    CELLS_PER_SAMPLE = 32  # so that the samples add little to the climbs
    # Work is in cells of a block, as an Answer counts it.
    WORK_PER_SEED = 24
    WORK_PER_NODE = 48
    WORK_PER_PAIR = 12
    SUMS_PER_WORK = 16


cdef double matrix_work(Climber climber, const Tree* tree, Cells starts, Cells goals) except -1:
    """An estimate for `fill_matrix`, from a few climbs on the longer side."""
    cdef Cells cells = starts if starts.count > goals.count else goals
    cdef Py_ssize_t number, count = min(cells.count // CELLS_PER_SAMPLE, <Py_ssize_t>MOST_SAMPLES)
    cdef const TreeNode* node
    cdef int32_t reached
    cdef double work = 0
    for number in range(count):
        climb_from(climber, tree, START, cells.items[(2 * number + 1) * cells.count // (2 * count)])
        work += WORK_PER_SEED * climber.seeds[START].count
        for reached in int32s_of(&climber.reached)[:climber.reached.count]:
            node = &tree.nodes[reached]
            work += WORK_PER_NODE + <double>node.cut_count * node.rim_width / SUMS_PER_WORK
    work = max(work / max(count, 1), <double>WORK_PER_NODE)
    return work * (starts.count + goals.count) + <double>WORK_PER_PAIR * starts.count * goals.count


cdef int fill_matrix(
    Climber climber, const Tree* tree, Cells starts, Cells goals, double* costs
) except -1:
    """[start][goal]. It leaves NaN where there is no way, or one that is too long to count."""
    cdef int64_t room = max(<size_t>SMALL_TABLE, starts.count * goals.count * sizeof(double))
    cdef Py_ssize_t row, first = 0
    cdef GoalTable table
    cdef Cells part
    while first < goals.count:  # a goal's labels take kilobytes, so many goals come in parts
        table, part = GoalTable(), Cells(goals.items + first, 0)
        while first + part.count < goals.count and table.size() < room:
            climb_from(climber, tree, GOAL, part.items[part.count])
            table.add(climber, part.count)
            part.count += 1
            PyErr_CheckSignals()
        table.finish(part.count)
        for row in range(starts.count):
            climb_from(climber, tree, START, starts.items[row])
            table.compare(climber, starts.items[row], part, costs + row * goals.count + first)
            PyErr_CheckSignals()
        first += part.count
    return 0


cdef inline int climb_from(Climber climber, const Tree* tree, int end, Cell cell) except -1:
    climber.begin(tree)
    climber.add_seeds(end, pack(cell))
    climber.climb(False)
    return 0


cdef struct Entry:  # a goal's labels at a node, or its units at a seed
    int64_t goal
    int64_t value  # where the labels begin, or the units


@cython.final
@cython.internal
cdef class GoalTable:
    cdef Vector keys     # of ints: a node, or ABSENT plus a seed's cell; above an entry's number
    cdef Vector entries  # of Entry
    cdef Vector labels   # of int32
    cdef object best_array, sorted_keys

    def __dealloc__(self):
        free_vector(&self.keys)
        free_vector(&self.entries)
        free_vector(&self.labels)

    cdef int add(self, Climber climber, Py_ssize_t goal) except -1:
        cdef const Seed* seed
        cdef int32_t node, width
        for seed in seeds_of(&climber.seeds[GOAL])[:climber.seeds[GOAL].count]:
            self.add_entry(<int64_t>ABSENT + seed.cell, Entry(goal, seed.units))
        for node in int32s_of(&climber.reached)[:climber.reached.count]:
            width = climber.tree.nodes[node].cut_width
            self.add_entry(node, Entry(goal, self.labels.count))
            reserve(&self.labels, width + 1, sizeof(int32_t))
            memcpy(
                int32s_of(&self.labels) + self.labels.count, climber.labels_at(node, GOAL),
                width * sizeof(int32_t),
            )
            self.labels.count += width
        return 0

    cdef inline int add_entry(self, int64_t key, Entry entry) except -1:
        append_int(&self.keys, key << ENTRY_BITS | self.entries.count)
        (<Entry*>push(&self.entries, sizeof(Entry)))[0] = entry
        return 0

    cdef int64_t size(self) noexcept:
        """In bytes."""
        return self.labels.count * sizeof(int32_t) + self.keys.count * (
            2 * sizeof(int64_t) + sizeof(Entry)
        )

    cdef int finish(self, Py_ssize_t goal_count) except -1:
        self.best_array = np.empty(goal_count, np.int32)
        listed = (<char*>self.keys.items)[:self.keys.count * sizeof(int64_t)]
        self.sorted_keys = np.sort(np.frombuffer(listed, np.int64))
        return 0

    cdef int compare(self, Climber climber, Cell start, Cells goals, double* costs) except -1:
        cdef const Graph* graph = climber.tree.graph
        cdef const int64_t* keys = <int64_t*>address(self.sorted_keys)
        cdef const Entry* entries = <Entry*>self.entries.items
        cdef int32_t* best = <int32_t*>address(self.best_array)
        cdef const TreeNode* node
        cdef const Seed* seed
        cdef int32_t* onward
        cdef Py_ssize_t place, goal
        cdef Entry entry
        cdef int32_t number, units
        cdef int64_t key
        for goal in range(goals.count):
            best[goal] = FAR
            if kind_of(graph, pack(start)) & OPEN:
                best[goal] = 0 if same_cell(start, goals.items[goal]) else open_way(
                    graph, pack(start), pack(goals.items[goal])
                )
        for seed in seeds_of(&climber.seeds[START])[:climber.seeds[START].count]:
            key = <int64_t>ABSENT + seed.cell
            place = count_below(keys, self.keys.count, key << ENTRY_BITS)
            while place < self.keys.count and keys[place] >> ENTRY_BITS == key:
                entry, place = entries[keys[place] & ENTRY_MASK], place + 1
                best[entry.goal] = min(best[entry.goal], seed.units + <int32_t>entry.value)
        for number in int32s_of(&climber.reached)[:climber.reached.count]:
            node = &climber.tree.nodes[number]
            onward = climber.new_labels(node.cut_width)
            memcpy(onward, climber.labels_at(number, START), node.cut_width * sizeof(int32_t))
            climber.spread(node, START, onward, node.to_cut[START], node.cut_width, False, onward)
            place = count_below(keys, self.keys.count, <int64_t>number << ENTRY_BITS)
            while place < self.keys.count and keys[place] >> ENTRY_BITS == number:
                entry, place = entries[keys[place] & ENTRY_MASK], place + 1
                units = least_sum(onward, int32s_of(&self.labels) + entry.value, node.cut_width)
                best[entry.goal] = min(best[entry.goal], units)
        for goal in range(goals.count):
            costs[goal] = NAN if best[goal] == FAR else cost_of_units(&graph.step_costs, best[goal])
        return 0
