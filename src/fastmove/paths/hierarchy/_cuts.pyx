"""Finds few vertices that part a graph into even halves. Any cut gives right answers.

A line is swept across in four directions, and the best are bent to a least cut by maximum flow:
Schild and Sommer, "On Balanced Separators in Road Networks".
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport allocate
from fastmove.paths.hierarchy._graph cimport unpack
from fastmove.paths.map._moves cimport EAST, SOUTH, SOUTH_EAST, SOUTH_WEST, step_x, step_y


cdef enum:
    DIRECTIONS = 4
    LINES_BENT = 3
    MAX_BAND = 1000  # vertices on each side of a line that may change sides
    NO_FLOW = -1
    FROM_SIDE = -2

cdef int[DIRECTIONS] SWEEPS = [EAST, SOUTH_EAST, SOUTH, SOUTH_WEST]


@cython.final
cdef class Cutter:
    def __cinit__(self, size_t count, size_t key_count):
        cdef int number
        self.arrays = []
        self.keys = <int32_t*>allocate(self.arrays, 8 * count * sizeof(int32_t), False)
        self.sources, self.rounds = self.keys + count, self.keys + 2 * count
        self.parents, self.stack = self.keys + 4 * count, self.keys + 6 * count
        self.touches = <uint8_t*>allocate(self.arrays, 3 * count, False)
        self.sides, self.best_sides = self.touches + count, self.touches + 2 * count
        for number in range(3):
            self.counts[number] = <int32_t*>allocate(
                self.arrays, key_count * sizeof(int32_t), False
            )

    cdef bint choose_cut(self, const Subgraph* graph, double rim_count) noexcept nogil:
        """Leave a side for each vertex in `best_sides`. False if no cut leaves two sides."""
        cdef SweepLine[DIRECTIONS] lines
        cdef SweepLine line
        cdef int32_t[3] sizes
        cdef double score, best_score = INFINITY
        cdef int32_t number, place
        for number in range(DIRECTIONS):
            line, place = self.best_line(graph, SWEEPS[number], rim_count), number
            while place and lines[place - 1].score > line.score:
                lines[place] = lines[place - 1]
                place -= 1
            lines[place] = line
        for line in lines[:LINES_BENT]:
            if line.score == INFINITY:
                break
            self.free_band(graph, line)
            self.find_least_cut(graph)
            sizes[FIRST_SIDE] = sizes[SECOND_SIDE] = sizes[IN_CUT] = 0
            for number in range(graph.count):
                sizes[self.sides[number]] += 1
            score = score_of(sizes[IN_CUT], sizes[FIRST_SIDE], sizes[SECOND_SIDE], rim_count)
            if sizes[FIRST_SIDE] and sizes[SECOND_SIDE] and score < best_score:
                best_score = score
                memcpy(self.best_sides, self.sides, graph.count)
        return best_score < INFINITY

    cdef int32_t list_keys(self, const Subgraph* graph, int direction) noexcept nogil:
        """Count the keys from 0, and in `counts[0]` the vertices up to each. Gives how many."""
        cdef int32_t* keys = self.keys
        cdef int32_t* below = self.counts[0]
        cdef int32_t vertex, key, least = INT32_MAX, greatest = -INT32_MAX
        cdef int32_t dx = step_x(direction), dy = step_y(direction)
        for vertex in range(graph.count):
            key = dx * unpack(graph.cells[vertex]).x + dy * unpack(graph.cells[vertex]).y
            keys[vertex], least, greatest = key, min(least, key), max(greatest, key)
        memset(below, 0, (greatest - least + 1) * sizeof(int32_t))
        for vertex in range(graph.count):
            keys[vertex] -= least
            below[keys[vertex]] += 1
        for key in range(greatest - least):
            below[key + 1] += below[key]
        return greatest - least + 1

    cdef SweepLine best_line(
        self, const Subgraph* graph, int direction, double rim_count
    ) noexcept nogil:
        """A line's cut is the vertices on one side of it that have an edge across."""
        cdef int32_t key_count = self.list_keys(graph, direction), vertex, key, low, high, target
        cdef const int32_t* keys = self.keys
        cdef int32_t* before = self.counts[1]  # by key: the change in such vertices before a line
        cdef int32_t* after = self.counts[2]
        cdef SweepLine best = SweepLine(INFINITY, direction, 0)
        cdef double score
        memset(before, 0, key_count * sizeof(int32_t))
        memset(after, 0, key_count * sizeof(int32_t))
        for vertex in range(graph.count):
            key = low = high = keys[vertex]
            for target in graph.targets[graph.starts[vertex]:graph.starts[vertex + 1]]:
                low, high = min(low, keys[target]), max(high, keys[target])
            before[key] += 1
            before[high] -= 1
            after[low] += 1
            after[key] -= 1
        low = high = 0
        for key in range(key_count - 1):
            low, high = low + before[key], high + after[key]
            score = score_of(
                min(low, high), self.counts[0][key], graph.count - self.counts[0][key], rim_count
            )
            if score < best.score:
                best.score, best.last_key = score, key
        return best

    cdef void free_band(self, const Subgraph* graph, SweepLine line) noexcept nogil:
        """Leave undecided the vertices near a line, and those with an edge across it."""
        self.list_keys(graph, line.direction)
        cdef const int32_t* keys = self.keys
        cdef const int32_t* below = self.counts[0]
        cdef int32_t middle = below[line.last_key], vertex, target
        cdef int32_t band = min(min(middle, graph.count - middle) * 3 // 5, <int32_t>MAX_BAND)
        cdef bint side, is_free
        for vertex in range(graph.count):
            side, is_free = keys[vertex] > line.last_key, abs(below[keys[vertex]] - middle) < band
            if not is_free:
                for target in graph.targets[graph.starts[vertex]:graph.starts[vertex + 1]]:
                    is_free |= (keys[target] > line.last_key) != side
            self.sides[vertex] = <int>UNDECIDED if is_free else side

    cdef void find_least_cut(self, const Subgraph* graph) noexcept nogil:
        """Put the fewest undecided vertices in the cut, and the rest on their sides of it."""
        cdef uint8_t* sides = self.sides
        cdef int32_t* starts = self.keys  # those that touch the first side
        cdef int32_t vertex, target, round = 0, start_count = 0
        cdef bint has_grown = True
        cdef int touches
        for vertex in range(graph.count):
            if sides[vertex] == UNDECIDED:
                touches = 0
                for target in graph.targets[graph.starts[vertex]:graph.starts[vertex + 1]]:
                    touches |= 1 << sides[target]
                self.touches[vertex], self.sources[vertex] = touches, NO_FLOW
                self.rounds[2 * vertex] = self.rounds[2 * vertex + 1] = -1
                starts[start_count] = vertex
                start_count += touches >> FIRST_SIDE & 1
        while has_grown:  # the searches of a round share their marks, so it finds many paths
            has_grown, round = False, round + 1
            for vertex in starts[:start_count]:
                has_grown |= self.add_flow(graph, vertex, round)
        for vertex in range(graph.count):
            if sides[vertex] == UNDECIDED:
                if self.rounds[2 * vertex + 1] == round:
                    sides[vertex] = FIRST_SIDE
                else:
                    sides[vertex] = IN_CUT if self.rounds[2 * vertex] == round else SECOND_SIDE

    cdef inline bint add_flow(
        self, const Subgraph* graph, int32_t start, int32_t round
    ) noexcept nogil:
        """Seek another path to the second side. State 2 v enters vertex v; 2 v + 1 leaves it."""
        cdef int32_t* sources = self.sources
        cdef int32_t state, vertex, parent, target
        cdef Walk walk = Walk(self.rounds, self.parents, self.stack, round)
        visit(&walk, 2 * start, FROM_SIDE)
        while walk.top != self.stack:
            walk.top -= 1
            state = walk.top[0]
            vertex = state >> 1
            if not state & 1:  # go through it if it is free, and otherwise turn its flow back
                if sources[vertex] != FROM_SIDE:
                    target = vertex if sources[vertex] == NO_FLOW else sources[vertex]
                    visit(&walk, 2 * target + 1, state)
            elif self.touches[vertex] >> SECOND_SIDE & 1:
                while state != FROM_SIDE:
                    parent = self.parents[state]
                    if not state & 1:
                        sources[state >> 1] = (
                            FROM_SIDE if parent == FROM_SIDE
                            else NO_FLOW if parent == state + 1 else parent >> 1
                        )
                    state = parent
                return True
            else:
                if sources[vertex] != NO_FLOW:
                    visit(&walk, state - 1, state)
                for target in graph.targets[graph.starts[vertex]:graph.starts[vertex + 1]]:
                    if self.sides[target] == UNDECIDED:
                        visit(&walk, 2 * target, state)
        return False


cdef struct Walk:  # a depth-first search
    int32_t* rounds
    int32_t* parents
    int32_t* top  # of its stack
    int32_t round


cdef inline void visit(Walk* walk, int32_t state, int32_t parent) noexcept nogil:
    if walk.rounds[state] != walk.round:
        walk.rounds[state], walk.parents[state], walk.top[0] = walk.round, parent, state
        walk.top += 1


cdef inline double score_of(
    int32_t cut_count, int32_t first_count, int32_t second_count, double rim_count
) noexcept nogil:
    """What a level of the tree costs, over its evenness. Each level copies the rim again."""
    cdef double share = (first_count + 0.01) / (first_count + second_count + 0.02)
    cdef double evenness = share * (1 - share)
    return (cut_count + rim_count / 2 + 4) / (evenness * evenness)
