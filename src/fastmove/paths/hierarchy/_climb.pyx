"""Finds a path in a tree of cuts, which it only reads.

Each end lists its seeds, and then both climb to the root, children first, with no queue. Where both
reach a cut, their labels add up to the best way that touches that cut and none above it.
"""

cimport cython
from libc.stdint cimport INT32_MAX, uint32_t, uint64_t
from libc.string cimport memset

from fastmove._base.bits cimport get_bit
from fastmove._base.vector cimport free_vector, push, reserve
from fastmove.paths.hierarchy._graph cimport (
    ALL_HEADINGS, FAR, IRREGULAR, OPEN, VERTEX, Edge, Graph, add_edges, edges_of, is_plain_bend,
    kind_of, octile_way, open_way, pack, padded_index, unpack
)
from fastmove.paths.hierarchy._trail cimport (
    begin_trail, bend_of, follow, go_to, list_corners, turn_at
)
from fastmove.paths.hierarchy._tree cimport ABSENT, NO_NODE, Seat, find_sum, least_sum, relax_row
from fastmove.paths.map._cells cimport bounds_of
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, DIAGONAL, StepCosts, even_step
from fastmove.paths.map._moves cimport NEVER


cdef enum:
    WIDE_CUT = 128      # with one so large, a rough climb by three rows a node goes first
    LABELS_AT_ONCE = 32
    FILTER_BITS = 12


@cython.final
cdef class Climber:
    def __dealloc__(self):
        free_vector(&self.seeds[START])
        free_vector(&self.seeds[GOAL])
        free_vector(&self.edges)
        free_vector(&self.starts)
        free_vector(&self.labels)
        free_vector(&self.reached)
        free_vector(&self.waiting)
        free_vector(&self.rows)
        free_vector(&self.offsets)
        free_vector(&self.trail)

    cdef int begin(self, const Tree* tree) except -1 nogil:
        """Make room for the worst climb. Most of that is never touched."""
        cdef Py_ssize_t known = self.starts.count
        cdef Py_ssize_t width = min(tree.total_width, <int64_t>ABSENT) + 4
        if known < 2 * tree.node_count:
            reserve(&self.starts, 2 * tree.node_count - known, sizeof(int32_t))
            reserve(&self.reached, tree.node_count + 1, sizeof(int32_t))
            reserve(&self.waiting, tree.node_count + 1, sizeof(int32_t))
            self.starts.count = 2 * tree.node_count
            memset(
                int32s_of(&self.starts) + known, 0, (self.starts.count - known) * sizeof(int32_t)
            )
        self.labels.count = 0
        reserve(&self.labels, 3 * tree.total_width + width + 2 * LABELS_AT_ONCE, sizeof(int32_t))
        reserve(&self.rows, width, sizeof(int32_t*))
        reserve(&self.offsets, width, sizeof(int32_t))
        self.tree, self.best, self.meeting, self.expanded = tree, FAR, NO_NODE, 0
        self.seeds[START].count = self.seeds[GOAL].count = 0
        self.aims[START].per_x = self.aims[GOAL].per_x = 0
        return 0

    cdef bint find_path(
        self, const Tree* tree, Cell start, Cells goals, Vector* corners
    ) except -1 nogil:
        """False if there is none, or if it is too long to count. The start is open."""
        cdef const Graph* graph = tree.graph
        cdef int32_t exact
        cdef Cell goal
        self.tree, self.best, self.meeting, self.expanded = tree, FAR, NO_NODE, 0
        if not self.try_open_ways(pack(start), goals):
            exact = self.best
            self.begin(tree)
            self.best = exact
            self.add_seeds(START, pack(start))
            for goal in goals.items[:goals.count]:
                self.add_seeds(GOAL, pack(goal))
            self.match_seeds()
            if graph.planes.links == NULL:
                aim(&self.aims[START], graph, goals)
                aim(&self.aims[GOAL], graph, Cells(&start, 1))
            if tree.widest_cut > WIDE_CUT and self.aims[START].per_x:
                exact = self.best
                self.climb(True)
                self.best, self.meeting = min(exact, self.best + 1), NO_NODE
            self.climb(False)
        if self.best == FAR:
            return False
        if self.meeting != NO_NODE:
            begin_trail(&self.trail, pack(start))
            trace_meeting(self)
        list_corners(graph, &self.trail, corners)
        return True

    cdef inline bint try_open_ways(self, Packed start, Cells goals) except -1 nogil:
        """Try the paths with one bend. True if the best of them cannot be beaten."""
        cdef const Graph* graph = self.tree.graph
        cdef Packed goal, bend = start
        cdef int32_t units
        cdef Cell cell
        for cell in goals.items[:goals.count]:
            goal = pack(cell)
            units = 0 if goal == start else one_bend(graph, start, goal, &bend)
            if units < self.best:
                self.best = units
                begin_trail(&self.trail, start)
                turn_at(&self.trail, bend if units else goal)
                turn_at(&self.trail, goal)
        return self.best == 0 or (
            self.best < FAR and goals.count == 1
            and graph.planes.links == NULL and graph.step_costs.least >= 1
        )

    cdef int add_seeds(self, int end, Packed cell) except -1 nogil:
        """The vertices that a cell sees, and those one spur farther."""
        cdef const Graph* graph = self.tree.graph
        cdef Vector* seeds = &self.seeds[end]
        cdef Py_ssize_t number, further, seen
        cdef int spurs
        cdef Edge edge
        self.edges.count = 0
        if kind_of(graph, cell) & IRREGULAR:
            add_seed(self.tree, Edge(cell, 0, [0, 0]), cell, cell, 0, seeds)
        elif kind_of(graph, cell) & OPEN:
            add_edges(graph, cell, ALL_HEADINGS, False, &self.edges)
        seen = self.edges.count
        for number in range(seen):
            edge = edges_of(&self.edges)[number]
            spurs = add_seed(self.tree, edge, cell, cell, 0, seeds)
            if spurs:
                self.edges.count = seen
                add_edges(graph, edge.cell, spurs, False, &self.edges)
                for further in range(seen, self.edges.count):
                    add_seed(
                        self.tree, edges_of(&self.edges)[further], edge.cell, cell, edge.units[0],
                        seeds,
                    )
        return 0

    cdef inline int match_seeds(self) except -1 nogil:
        """A seed that both ends have is a path. A filter of hashes finds the few that may be."""
        cdef const Seed* starts = seeds_of(&self.seeds[START])
        cdef const Seed* goals = seeds_of(&self.seeds[GOAL])
        cdef uint64_t[1 << (FILTER_BITS - 6)] filter
        cdef const Seed* first
        cdef const Seed* last
        memset(filter, 0, sizeof(filter))
        for first in starts[:self.seeds[START].count]:
            filter[hash_of(first.cell) >> 6] |= <uint64_t>1 << (hash_of(first.cell) & 63)
        for last in goals[:self.seeds[GOAL].count]:
            if not get_bit(filter, hash_of(last.cell)):
                continue
            for first in starts[:self.seeds[START].count]:
                if first.cell == last.cell and first.units + last.units < self.best:
                    self.best = first.units + last.units
                    begin_trail(&self.trail, first.end)
                    go_to(&self.trail, first.via)
                    go_to(&self.trail, first.cell)
                    go_to(&self.trail, last.via)
                    go_to(&self.trail, last.end)
        return 0

    cdef void climb(self, bint is_rough) noexcept nogil:
        cdef const TreeNode* node
        cdef const Seed* seed
        cdef int32_t* labels
        cdef int32_t number
        cdef int end
        for number in int32s_of(&self.reached)[:self.reached.count]:
            int32s_of(&self.starts)[2 * number] = int32s_of(&self.starts)[2 * number + 1] = 0
        self.reached.count, self.labels.count = 0, 4
        for end in range(2):
            for seed in seeds_of(&self.seeds[end])[:self.seeds[end].count]:
                if seed.node != ABSENT:
                    labels = self.give_labels(seed.node, end)
                    labels[seed.place] = min(labels[seed.place], seed.units)
        while self.waiting.count:
            self.waiting.count -= 1
            self.expanded += 1
            number = int32s_of(&self.waiting)[self.waiting.count]
            node = &self.tree.nodes[number]
            if self.labels_at(number, START) and self.labels_at(number, GOAL):
                self.meet(number, is_rough)
            for end in range(2):
                labels = self.labels_at(number, end)
                if labels == NULL or node.rim_count == 0:
                    continue
                self.spread(
                    node, end, labels, node.to_rim[end], node.rim_width, is_rough,
                    labels + node.cut_width,
                )
                labels += node.cut_width
                if self.best < FAR and self.best <= add_estimates(
                    &self.aims[end], node.front + node.cut_width, labels, node.rim_width,
                    int32s_of(&self.offsets),
                ):
                    continue
                lower_places(self.give_labels(node.parent, end), node.up, labels, node.rim_count)

    cdef inline int32_t* labels_at(self, int32_t node, int end) noexcept nogil:
        cdef int32_t first = int32s_of(&self.starts)[2 * node + end]
        return int32s_of(&self.labels) + first if first else NULL

    cdef inline int32_t* give_labels(self, int32_t node, int end) noexcept nogil:
        cdef int32_t* starts = int32s_of(&self.starts) + 2 * node
        cdef int32_t* waiting = int32s_of(&self.waiting)
        cdef Py_ssize_t place = self.waiting.count
        if starts[end]:
            return int32s_of(&self.labels) + starts[end]
        if not starts[1 - end]:
            while place and waiting[place - 1] > node:
                waiting[place] = waiting[place - 1]
                place -= 1
            waiting[place] = int32s_of(&self.reached)[self.reached.count] = node
            self.waiting.count += 1
            self.reached.count += 1
        starts[end] = <int32_t>self.labels.count
        return self.new_labels(self.tree.nodes[node].cut_width + self.tree.nodes[node].rim_width)

    cdef inline int32_t* new_labels(self, int32_t width) noexcept nogil:
        """All FAR. Writing past their end spares a branch that is hard to predict."""
        cdef int32_t* labels = int32s_of(&self.labels) + self.labels.count
        cdef Py_ssize_t done = 0, place
        while True:
            for place in range(LABELS_AT_ONCE):
                labels[done + place] = FAR
            done += LABELS_AT_ONCE
            if done >= width:
                break
        self.labels.count += width
        return labels

    cdef inline void meet(self, int32_t number, bint is_rough) noexcept nogil:
        """Try the ways that touch a cut once, and then those that go from one vertex to another."""
        cdef const TreeNode* node = &self.tree.nodes[number]
        cdef const int32_t* labels = self.labels_at(number, START)
        cdef int32_t* onward = self.new_labels(node.cut_width)
        cdef int32_t units = least_sum(labels, self.labels_at(number, GOAL), node.cut_width)
        if units < self.best:
            self.best, self.meeting, self.met = units, number, labels
        self.spread(node, START, labels, node.to_cut[START], node.cut_width, is_rough, onward)
        units = least_sum(onward, self.labels_at(number, GOAL), node.cut_width)
        if units < self.best:
            self.best, self.meeting, self.met = units, number, onward

    cdef inline void spread(
        self, const TreeNode* node, int end, const int32_t* labels, const int32_t* table,
        int32_t width, bint is_rough, int32_t* out,
    ) noexcept nogil:
        """Lower `out` through a table by the rows of the cut, less those that cannot win."""
        cdef const int32_t** rows = <const int32_t**>self.rows.items
        cdef int32_t* offsets = int32s_of(&self.offsets)
        cdef const int32_t* totals = labels
        cdef Py_ssize_t place, count = 0
        cdef int32_t bound = self.best
        if self.aims[end].per_x and (is_rough or bound < FAR):
            totals = int32s_of(&self.labels) + self.labels.count
            add_estimates(&self.aims[end], node.front, labels, node.cut_width, <int32_t*>totals)
        if is_rough:
            bound = min(bound, third_least(totals, node.cut_count) + 1)
        for place in range(node.cut_count):
            rows[count], offsets[count] = table + place * width, labels[place]
            count += totals[place] < bound
        relax_row(out, width, count, rows, offsets)

    cdef int trace(self, int32_t number, int32_t place, int end) except -1 nogil:
        """Extend the trail from the start to a place, or from a place to the goal."""
        cdef const TreeNode* node = &self.tree.nodes[number]
        cdef const int32_t* labels = self.labels_at(number, end)
        cdef const int32_t* below
        cdef int32_t units = labels[place], other = -1, child
        cdef int side
        if place >= node.cut_width:
            other = find_sum(
                labels, node.to_cut[1 - end] + place * node.cut_width, node.cut_width, units
            )
        if other >= 0 and end == START:
            self.trace(number, other, end)
            return follow(self.tree, node, other, place, units - labels[other], False, &self.trail)
        if other >= 0:
            follow(self.tree, node, place, other, units - labels[other], False, &self.trail)
            return self.trace(number, other, end)
        for side in range(2):
            child, other = node.children[side], node.down[2 * place + side]
            if other != ABSENT and (below := self.labels_at(child, end)) != NULL:
                if below[self.tree.nodes[child].cut_width + other] == units:
                    return self.trace(child, self.tree.nodes[child].cut_width + other, end)
        cdef const Seed* seed = seeds_of(&self.seeds[end])
        while seed.cell != node.front[place] or seed.units != units:
            seed += 1
        go_to(&self.trail, seed.via)
        return go_to(&self.trail, seed.cell if end == START else seed.end)


cdef inline int32_t one_bend(
    const Graph* graph, Packed start, Packed goal, Packed* bend
) noexcept nogil:
    """The units of a path with one bend over plain ground, or FAR."""
    cdef Cell first = unpack(start), last = unpack(goal)
    if not kind_of(graph, goal) & OPEN:
        return FAR
    if graph.planes.rule == NEVER and first.x != last.x and first.y != last.y:
        bend[0] = pack(Cell(first.x, last.y))
        if not is_plain_bend(graph, first, unpack(bend[0]), last):
            bend[0] = pack(Cell(last.x, first.y))
        if is_plain_bend(graph, first, unpack(bend[0]), last):
            return octile_way(graph, start, goal)
    cdef int32_t units = open_way(graph, start, goal)
    if units < FAR:
        bend[0] = bend_of(start, goal)
        return units
    bend[0] = bend_of(goal, start)
    return open_way(graph, goal, start)


cdef inline int trace_meeting(Climber self) except -1 nogil:
    cdef const TreeNode* node = &self.tree.nodes[self.meeting]
    cdef const int32_t* labels = self.labels_at(self.meeting, START)
    cdef int32_t width = node.cut_width
    cdef int32_t last = find_sum(self.met, self.labels_at(self.meeting, GOAL), width, self.best)
    cdef int32_t first = last
    if self.met != labels:
        first = find_sum(labels, node.to_cut[GOAL] + last * width, width, self.met[last])
    self.trace(self.meeting, first, START)
    if first != last:
        follow(self.tree, node, first, last, self.met[last] - labels[first], False, &self.trail)
    return self.trace(self.meeting, last, GOAL)


cdef inline int add_seed(
    const Tree* tree, Edge edge, Packed via, Packed end, int32_t units, Vector* seeds
) except -1 nogil:
    """Add the far end of an edge, and give the headings of the spurs that go on from it."""
    cdef int32_t index = padded_index(tree.graph, edge.cell)
    cdef Seat seat = tree.seats[index]
    cdef int kind = tree.graph.kinds[index] & VERTEX
    cdef int onward = seat.has & tree.graph.turns.onward[kind][edge.heading ^ 8]
    cdef Seed* seed = <Seed*>push(seeds, sizeof(Seed))
    seed.cell, seed.via, seed.end, seed.place = edge.cell, via, end, seat.place
    seed.units = min(units + edge.units[0], <int32_t>FAR)
    seed.node = seat.node if onward & seat.through else <uint16_t>ABSENT
    return onward & ~seat.through


cdef inline void lower_places(
    int32_t* labels, const uint16_t* places, const int32_t* offers, Py_ssize_t count
) noexcept nogil:
    """Given `min`, the compiler would branch on which is lower."""
    cdef Py_ssize_t number
    cdef int32_t excess
    for number in range(count):
        excess = labels[places[number]] - offers[number]
        labels[places[number]] -= excess & ~(excess >> 31)


cdef inline uint32_t hash_of(Packed cell) noexcept nogil:
    return <uint32_t>(cell * 0x9E3779B1U) >> (32 - FILTER_BITS)


cdef inline void aim(Aim* aim, const Graph* graph, Cells far_end) noexcept nogil:
    """No bound is used on a map so large that one could overflow."""
    cdef const StepCosts* step_costs = &graph.step_costs
    cdef double least = min(step_costs.least, 1.0)
    cdef int64_t per_x = even_step(step_costs, least, ALONG_X)
    cdef int64_t per_y = even_step(step_costs, least, ALONG_Y)
    bounds_of(far_end, &aim.low, &aim.high)
    if per_x + per_y <= FAR // max(graph.width, graph.height):
        aim.per_x, aim.per_y = per_x, per_y
        aim.saving = max(0, per_x + per_y - even_step(step_costs, least, DIAGONAL))


cdef inline int32_t add_estimates(
    const Aim* aim, const Packed* cells, const int32_t* labels, int32_t width, int32_t* totals
) noexcept nogil:
    """Add to each label the least that the rest of the way could take. Gives the least total."""
    cdef int32_t low_x = aim.low.x + 1, low_y = aim.low.y + 1, high_x = aim.high.x + 1
    cdef int32_t high_y = aim.high.y + 1, per_x = aim.per_x, per_y = aim.per_y if per_x else 0
    cdef int32_t saving = aim.saving if per_x else 0, least = INT32_MAX, x, y, total
    cdef Py_ssize_t place
    for place in range(4 * <Py_ssize_t>(width >> 2)):
        x, y = cells[place] & 0xFFFF, cells[place] >> 16
        x, y = max(low_x - x, x - high_x, 0), max(low_y - y, y - high_y, 0)
        totals[place] = total = labels[place] + per_x * x + per_y * y - saving * min(x, y)
        least = min(least, total)
    return least


cdef inline int32_t third_least(const int32_t* totals, int32_t count) noexcept nogil:
    cdef int32_t first = FAR, second = FAR, third = FAR, total
    for total in totals[:count]:
        third = min(third, max(second, total))
        second = min(second, max(first, total))
        first = min(first, total)
    return third
