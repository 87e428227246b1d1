"""Each cell's distance to one goal, worked out only as far as it is asked for.

The search runs backwards from the goal, heads for the first cell that is asked for, and resumes
when another is (Silver, "Cooperative Pathfinding", 2005: reverse resumable A*). Every answer is
exact, so none depends on the order of the questions.

Agents only compare neighbours. On a uniform graph those differ by at most 1, so the distance modulo
3 is enough, and A* needs no heap: it settles all the cells of one total, a *layer*, at a time.
"""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdlib cimport abs
from libc.string cimport memset

from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport append_int, free_vector, ints_of, reserve
from fastmove.fleet._graph cimport OPEN, Moves, cost_of, move_cost, moves_of, next_move
from fastmove.fleet._label_cache cimport LABEL_PADDING
from fastmove.paths.map._cells cimport cell_of
from fastmove.paths.map._moves cimport step_x, step_y


cdef enum:
    USUAL_LAYER = 1024  # cells

cdef uint32_t SETTLED = <uint32_t>1 << 31


@cython.final
cdef class TableMemory:
    """Room for some tables. The system lends a large block page by page, as it is touched, and
    takes it back whole. So a short search takes little, and a plan leaves nothing behind."""

    def __cinit__(self, MoveGraph owner not None, Py_ssize_t count):
        cdef size_t cells = owner.graph.size.width * owner.graph.size.height
        self.table_size = cells // 4 + 1 if owner.graph.is_uniform else cells * sizeof(uint32_t)
        self.start = <char*>PyMem_RawCalloc(count * self.table_size + 2 * LABEL_PADDING, 1)
        self.unused = count
        if self.start == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_RawFree(self.start)


@cython.final
cdef class DistanceTable:
    def __cinit__(self, MoveGraph owner not None, int32_t goal, TableMemory memory not None):
        """`memory` is for this graph, and has room."""
        self.owner, self.graph, self.goal, self.memory = owner, &owner.graph, goal, memory
        memory.unused -= 1
        cdef char* start = memory.start + LABEL_PADDING + memory.unused * memory.table_size
        if self.graph.is_uniform:
            self.labels = <uint8_t*>start
        else:
            self.distances = <uint32_t*>start

    def __dealloc__(self):
        PyMem_RawFree(self.frontier)
        free_vector(&self.heap)

    cdef int64_t distance(self, int32_t cell) except -1:
        """Or UNREACHABLE. With labels, this counts the steps down to the goal."""
        cdef int64_t steps = 0
        cdef int label
        cdef Moves moves
        if not self.graph.flags[cell] & OPEN:
            return self.distance_from_wall(cell)
        if not self.reaches(cell):
            return UNREACHABLE
        if self.labels == NULL:
            return (self.distances[cell] ^ SETTLED) - 1
        while cell != self.goal:
            label, moves = known_label(self.labels, cell), moves_of(self.graph, cell, False)
            while next_move(self.graph, &moves):
                if label_rise(label, known_label(self.labels, moves.cell)) < 0:
                    break
            cell, steps = moves.cell, steps + 1
        return steps

    cdef int64_t distance_from_wall(self, int32_t cell) except -1:
        cdef Moves moves = moves_of(self.graph, cell, False)
        cdef int64_t least = UNREACHABLE
        while next_move(self.graph, &moves):
            least = min(least, cost_of(self.graph, &moves) + self.distance(moves.cell))
        return least

    cdef int64_t rise(self, int32_t here, int32_t there, bint has_no_level) except? -2:
        if self.labels == NULL or not self.graph.flags[here] & OPEN:
            return self.distance(there) - self.distance(here)
        self.reaches(here)
        if not has_no_level:
            self.reaches(there)
        return label_rise(known_label(self.labels, here), known_label(self.labels, there))

    cdef bint is_far(self, int32_t cell) except -1:
        """Whether a cell has a way to the goal, but one too dear for its costs to be counted."""
        return self.labels == NULL and FAR <= self.distance(cell) < UNREACHABLE

    cdef bint reaches(self, int32_t cell) except -1:
        if not self.is_settled(cell):
            self.settle(cell)
        return self.is_settled(cell)

    cdef inline bint is_settled(self, int32_t cell) noexcept:
        if self.labels == NULL:
            return self.distances[cell] >= SETTLED
        return known_label(self.labels, cell) != 0

    cdef int settle(self, int32_t cell) except -1:
        """Search on, until a cell's distance is known or there is nowhere left."""
        cdef Vector[LAYERS] layers
        if not self.graph.flags[cell] & self.graph.flags[self.goal] & OPEN:
            return 0
        memset(layers, 0, sizeof(layers))
        try:
            if not self.has_begun:
                self.begin(cell)
            if self.labels == NULL:
                self.search_heap(cell)
            elif self.waiting[0] or self.waiting[1]:
                self.label_layers(cell, layers)
        except MemoryError:  # some of the frontier is lost, so the next search starts again
            self.has_begun = False
            memset(self.labels or <uint8_t*>self.distances, 0, self.memory.table_size)
            raise
        finally:
            for layer in range(<int>LAYERS):
                free_vector(&layers[layer])
        return 0

    cdef int begin(self, int32_t cell) except -1:
        self.aim = cell_of(self.graph.size, cell)
        if self.labels == NULL:
            self.heap.count, self.distances[self.goal] = 0, 1
            heap_push(&self.heap, 0, self.goal)
        else:
            self.frontier = resized(self.frontier, 1)
            self.frontier[0], self.waiting[0], self.waiting[1] = self.goal, 1, 0
            self.total = <int32_t>self.estimate(self.goal)
        self.has_begun = True
        return 0

    cdef int label_layers(self, int32_t cell, Vector* layers) except -1:
        """`layers[n]` is scratch for the cells whose total is n above the present one."""
        cdef const int32_t* waiting = self.frontier
        cdef Py_ssize_t layer, number
        for layer in range(<int>LAYERS):
            reserve(&layers[layer], USUAL_LAYER, sizeof(int64_t))
        for layer in range(2):
            for number in range(self.waiting[layer]):
                append_int(&layers[layer], entry_for(self.graph, waiting[number]))
            waiting += self.waiting[layer]
        while not known_label(self.labels, cell) and (layers[0].count or layers[1].count):
            self.label_layer(layers)
            layers[0], layers[1], layers[2] = layers[1], layers[2], layers[0]
            self.total += 1
        return self.keep_frontier(layers)

    cdef int label_layer(self, Vector* layers) except -1:
        """Label the cells that wait for this layer, and all that they lead to within it."""
        cdef Vector* queue = &layers[0]
        cdef Py_ssize_t number, count = 0
        cdef int64_t entry
        cdef int label
        for number in range(queue.count):
            entry = ints_of(queue)[count] = ints_of(queue)[number]
            label = (self.total - steps_to(self.aim, entry, self.graph.has_diagonals)) % 3 + 1
            count += label_if(self.labels, cell_in(entry), label, True)
        queue.count, number = count, 0
        while number < queue.count:
            count = queue.count - number
            for layer in range(<int>LAYERS):
                reserve(&layers[layer], 8 * count, sizeof(int64_t))
            if self.graph.has_diagonals:  # a constant, so that each is compiled by itself
                spread(self.graph, self.labels, self.aim, layers, number, True)
            else:
                spread(self.graph, self.labels, self.aim, layers, number, False)
            number += count
        self.work += queue.count
        queue.count = 0
        return 0

    cdef int keep_frontier(self, Vector* layers) except -1:
        cdef Py_ssize_t layer, count, number
        cdef int64_t entry
        for layer in range(2):
            count = 0
            for number in range(layers[layer].count):
                entry = ints_of(&layers[layer])[count] = ints_of(&layers[layer])[number]
                count += not known_label(self.labels, cell_in(entry))
            self.waiting[layer] = count
        self.frontier = resized(self.frontier, self.waiting[0] + self.waiting[1])
        count = 0
        for layer in range(2):
            for number in range(self.waiting[layer]):
                self.frontier[count + number] = cell_in(ints_of(&layers[layer])[number])
            count += self.waiting[layer]
        return 0

    cdef int search_heap(self, int32_t wanted) except -1:
        cdef uint32_t* distances = self.distances
        cdef int32_t cell
        cdef int64_t onward, here, least
        cdef Moves moves
        while self.heap.count and distances[wanted] < SETTLED:
            cell = heap_pop(&self.heap) & INDEX_MASK
            if distances[cell] >= SETTLED:
                continue
            here = distances[cell]
            least = min(here + self.graph.least_cost, UNREACHABLE)
            distances[cell] |= SETTLED
            self.work += 1
            moves = moves_of(self.graph, cell, True)
            while next_move(self.graph, &moves):
                if distances[moves.cell] >= SETTLED:
                    continue
                onward = here + move_cost(self.graph, moves.cell, cell, moves.direction)
                onward = max(min(onward, FAR + 1), least)
                if distances[moves.cell] == 0 or onward < distances[moves.cell]:
                    distances[moves.cell] = <uint32_t>onward
                    heap_push(&self.heap, onward + self.estimate(moves.cell), moves.cell)
        return 0

    cdef inline int64_t estimate(self, int32_t cell) noexcept:
        """Of the way to `aim`. A link may lead anywhere, so with links there is none."""
        cdef const Graph* graph = self.graph
        if graph.link_count:
            return 0
        return graph.least_cost * steps_to(self.aim, entry_for(graph, cell), graph.has_diagonals)


cdef inline void spread(
    const Graph* graph, uint8_t* labels, Cell aim, Vector* layers, Py_ssize_t first,
    bint has_diagonals,
) noexcept nogil:
    """Queue the new neighbours of the present layer's cells from `first`; label those in it.

    Walls and labels are unpredictable, so nothing branches on them: each neighbour is written to
    the end of every layer, and only one grows. A step into a wall stays on its own, labelled cell.
    """
    cdef const uint8_t* all_steps = graph.steps[1]
    cdef int64_t* present = ints_of(&layers[0]) + layers[0].count
    cdef int64_t* next = ints_of(&layers[1]) + layers[1].count
    cdef int64_t* after = ints_of(&layers[2]) + layers[2].count
    cdef int64_t width = graph.size.width, entry, neighbour, dx, dy
    cdef int direction_count = 8 if has_diagonals else 4
    cdef int direction, steps, label, rise
    cdef bint is_new
    for entry in ints_of(&layers[0])[first:layers[0].count]:
        label, steps = known_label(labels, cell_in(entry)) % 3 + 1, all_steps[cell_in(entry)]
        for direction in range(direction_count):
            dx, dy = step_x(direction), step_y(direction)
            neighbour = entry + (pack(dy * width + dx, dx, dy) & -<int64_t>(steps >> direction & 1))
            rise = layer_rise(aim, entry, dx, dy, has_diagonals)
            is_new = label_if(labels, cell_in(neighbour), label, rise == 0)
            present[0] = after[0] = neighbour
            present += is_new & (rise == 0)
            after += is_new & (rise == 2)
            if has_diagonals:
                next[0] = neighbour
                next += is_new & (rise == 1)
    layers[0].count = present - ints_of(&layers[0])
    layers[1].count = next - ints_of(&layers[1])
    layers[2].count = after - ints_of(&layers[2])


cdef inline int layer_rise(
    Cell aim, int64_t entry, int32_t dx, int32_t dy, bint has_diagonals
) noexcept nogil:
    """What a step adds to the total: 0 if it gets closer to `aim`, and 2 if farther."""
    cdef int32_t x = x_in(entry) - aim.x, y = y_in(entry) - aim.y
    if has_diagonals:
        return 1 + max(abs(x + dx), abs(y + dy)) - max(abs(x), abs(y))
    return 2 * (x * dx + y * dy >= 0)


# A layer's *entry* holds a cell and its coordinates, so that one addition makes a step.
cdef inline int64_t pack(int64_t cell, int64_t x, int64_t y) noexcept nogil:
    return cell + x * (<int64_t>1 << 32) + y * (<int64_t>1 << 48)


cdef inline int64_t entry_for(const Graph* graph, int32_t cell) noexcept nogil:
    cdef Cell place = cell_of(graph.size, cell)
    return pack(cell, place.x, place.y)


cdef inline int32_t cell_in(int64_t entry) noexcept nogil:
    return entry & 0x7FFFFFFF


cdef inline int32_t x_in(int64_t entry) noexcept nogil:
    return entry >> 32 & 0xFFFF


cdef inline int32_t y_in(int64_t entry) noexcept nogil:
    return entry >> 48


cdef inline int32_t steps_to(Cell aim, int64_t entry, bint has_diagonals) noexcept nogil:
    """On an open map. A step between hexes changes neither coordinate by more than 1."""
    cdef int32_t dx = abs(x_in(entry) - aim.x), dy = abs(y_in(entry) - aim.y)
    return max(dx, dy) if has_diagonals else dx + dy


cdef inline bint label_if(uint8_t* labels, int32_t cell, int label, bint wanted) noexcept nogil:
    """Say whether a cell has no label, and if so give it one, if that is wanted."""
    cdef bint is_new = known_label(labels, cell) == 0
    labels[cell >> 2] |= label * (is_new & wanted) << 2 * (cell & 3)
    return is_new


cdef int32_t* resized(int32_t* cells, Py_ssize_t count) except NULL:
    cells = <int32_t*>PyMem_RawRealloc(cells, count * sizeof(int32_t))
    if cells == NULL:
        raise MemoryError
    return cells
