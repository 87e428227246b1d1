"""Builds a node's front and tables from its children's. They follow from map and dissection."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memmove, memset

from fastmove._base.arrays cimport allocate
from fastmove._base.vector cimport free_vector, reserve
from fastmove.paths.hierarchy._graph cimport FAR, Edge, Packed, edges_of, padded_index
from fastmove.paths.hierarchy._trail cimport TRAIL_START, begin_trail, follow
from fastmove.paths.hierarchy._tree cimport (
    ABSENT, NO_NODE, append_packed, list_kept_edges, packed_of, padded, relax_row, seat_of
)


cdef enum:
    MAX_STORED_RIM = 32  # a node with a rim this small keeps its ways whole, if its children do
    PIVOTS_AT_ONCE = 16  # so many rows stay in the cache while they lower all the others
    SHORT_LIST = 32      # sorted by insertion


@cython.final
cdef class TableBuilder:
    def __cinit__(self, size_t cell_count):
        self.arrays = []
        self.places = <uint16_t*>allocate(self.arrays, cell_count * sizeof(uint16_t), False)

    def __dealloc__(self):
        free_vector(&self.edges)
        free_vector(&self.cells)
        free_vector(&self.matrix)
        free_vector(&self.rows)
        free_vector(&self.offsets)
        free_vector(&self.ways)

    cdef bint list_front(self, int32_t number) except -1 nogil:
        """Bring a node's front up to date, and say whether its parent's may need to be."""
        cdef Tree* tree = self.tree
        cdef TreeNode* node = &tree.nodes[number]
        cdef const TreeNode* child
        cdef Vector* rim = &self.cells
        cdef int32_t side, cut_count = <int32_t>node.owned.count, cut_width = padded(cut_count)
        cdef Packed cell
        cdef Edge edge
        cdef bint is_directed = False
        rim.count = 0
        for cell in packed_of(&node.owned)[:cut_count]:
            list_kept_edges(tree, cell, &self.edges)
            for edge in edges_of(&self.edges)[:self.edges.count]:
                is_directed |= edge.units[0] != edge.units[1]
                if seat_of(tree, edge.cell).node < number:
                    append_packed(rim, edge.cell)
        for side in range(2):
            if node.children[side] != NO_NODE:
                child = &tree.nodes[node.children[side]]
                is_directed |= child.is_directed
                for cell in child.front[child.cut_width:child.cut_width + child.rim_count]:
                    if seat_of(tree, cell).node != number:
                        append_packed(rim, cell)
        sort_cells(rim)

        cdef int32_t rim_count = <int32_t>rim.count, width = cut_width + padded(rim_count)
        cdef bint has_changed = rim_count != node.rim_count or rim_count and memcmp(
            rim.items, node.front + node.cut_width, rim_count * sizeof(Packed)
        ) != 0 or is_directed != node.is_directed
        cdef Packed* front = <Packed*>new_memory(width * sizeof(Packed))
        memset(front, 0, width * sizeof(Packed))
        if cut_count:
            memcpy(front, node.owned.items, cut_count * sizeof(Packed))
        if rim_count:
            memcpy(front + cut_width, rim.items, rim_count * sizeof(Packed))
        PyMem_RawFree(node.front)
        tree.total_width += width - node.cut_width - node.rim_width
        node.front, node.cut_count, node.cut_width = front, cut_count, cut_width
        node.rim_count, node.rim_width = rim_count, width - cut_width
        node.is_directed = is_directed
        if has_changed:
            node.across = NULL
        return has_changed

    cdef bint fill_tables(self, int32_t number) except -1 nogil:
        """Say whether the parent would see a change. If this raises, the node is left spoilt."""
        cdef TreeNode* node = &self.tree.nodes[number]
        cdef int32_t cut_width = node.cut_width, width = cut_width + node.rim_width
        cdef int32_t count = cut_width + node.rim_count, row, column, side, end
        self.matrix.count = self.rows.count = self.offsets.count = self.cells.count = 0
        reserve(&self.matrix, <Py_ssize_t>width * width + 1, sizeof(int32_t))
        reserve(&self.rows, cut_width + 1, sizeof(int32_t*))
        reserve(&self.offsets, cut_width + 1, sizeof(int32_t))
        reserve(&self.cells, count + 1, 2 * sizeof(uint16_t))
        self.gather_ways(number, <uint16_t*>self.cells.items)
        self.close_ways(node)

        cdef const int32_t* matrix = <int32_t*>self.matrix.items
        cdef size_t pairs = pair_count(node)
        cdef size_t each = <size_t>node.cut_count * node.rim_width + <size_t>count * cut_width
        cdef char* tables = <char*>new_memory(
            ((1 + node.is_directed) * each + pairs) * sizeof(int32_t) + 4 * count * sizeof(uint16_t)
        )
        cdef int32_t* filled = <int32_t*>tables
        for side in range(1 + node.is_directed):
            node.to_rim[side] = node.to_rim[1] = filled
            filled = copy_part(matrix, width, node.cut_count, cut_width, width, side, filled)
            node.to_cut[side] = node.to_cut[1] = filled
            filled = copy_part(matrix, width, count, 0, cut_width, side, filled)
        cdef int32_t* across = filled
        for row in range(cut_width, count):
            end = count if node.is_directed else row + 1
            filled = copy_part(
                matrix + <size_t>row * width, width, 1, cut_width, end, False, filled
            )
        cdef bint has_changed = node.across == NULL or memcmp(
            across, node.across, pairs * sizeof(int32_t)
        ) != 0
        PyMem_RawFree(node.tables)
        node.tables, node.across, node.down = tables, across, <uint16_t*>filled
        memcpy(node.down, self.cells.items, 2 * count * sizeof(uint16_t))
        for side in range(2):
            if node.children[side] != NO_NODE:
                self.tree.nodes[node.children[side]].up = node.down + (2 + side) * count
                for row in range(count):
                    if (column := node.down[2 * row + side]) != ABSENT:
                        node.down[(2 + side) * count + column] = row
        return self.store_ways(node) | has_changed

    cdef int gather_ways(self, int32_t number, uint16_t* down) except -1 nogil:
        """Fill the matrix with the ways across the children, and the edges of the cut."""
        cdef Tree* tree = self.tree
        cdef TreeNode* node = &tree.nodes[number]
        cdef int32_t width = node.cut_width + node.rim_width, place, other, side
        cdef int32_t* matrix = <int32_t*>self.matrix.items
        cdef Py_ssize_t cell
        cdef Edge edge
        for cell in range(<Py_ssize_t>width * width):
            matrix[cell] = FAR
        memset(down, 0xFF, 2 * (node.cut_width + node.rim_count) * sizeof(uint16_t))
        for place in range(width):  # padding is the border's first cell, which has no edges
            self.places[padded_index(tree.graph, node.front[place])] = place
        for side in range(2):
            if node.children[side] != NO_NODE:
                merge_child(tree, &tree.nodes[node.children[side]], self.places, matrix, width)
                number_rim(tree, &tree.nodes[node.children[side]], self.places, down + side)
        for place in range(node.cut_count):
            seat_of(tree, node.front[place]).place = place
            list_kept_edges(tree, node.front[place], &self.edges)
            for edge in edges_of(&self.edges)[:self.edges.count]:
                if seat_of(tree, edge.cell).node <= number:
                    other = self.places[padded_index(tree.graph, edge.cell)]
                    lower(&matrix[<size_t>place * width + other], edge.units[0])
                    lower(&matrix[<size_t>other * width + place], edge.units[1])
        return 0

    cdef void close_ways(self, const TreeNode* node) noexcept nogil:
        """The Floyd-Warshall algorithm, through the cut alone."""
        cdef int32_t* matrix = <int32_t*>self.matrix.items
        cdef int32_t cut_count = node.cut_count, width = node.cut_width + node.rim_width
        cdef int32_t first, end = 0, pivot, row
        cdef int32_t* own
        while end < cut_count:
            first, end = end, min(end + PIVOTS_AT_ONCE, cut_count)
            for pivot in range(first, end):
                for row in range(first, end):
                    self.relax_through(width, row, pivot, pivot + 1, 0, width)
            for row in range(cut_count):
                if not first <= row < end:
                    self.relax_through(width, row, first, end, 0, width)
        for row in range(node.cut_width, node.cut_width + node.rim_count):
            if node.is_directed:
                self.relax_through(width, row, 0, cut_count, 0, width)
                continue
            # The ways to the cut are known from its own rows, and so are the first steps that lose.
            own = matrix + <size_t>row * width
            for pivot in range(cut_count):
                if own[pivot] > matrix[<size_t>pivot * width + row]:
                    own[pivot] = FAR
            self.relax_through(width, row, 0, cut_count, node.cut_width, padded(row + 1))
            for pivot in range(cut_count):
                own[pivot] = matrix[<size_t>pivot * width + row]
        for row in range(width):
            matrix[<size_t>row * width + row] = FAR

    cdef inline void relax_through(
        self, int32_t width, int32_t row, int32_t first, int32_t end, int32_t low, int32_t high
    ) noexcept nogil:
        """Lower some columns of a row, from `low` to `high`, by way of some pivots."""
        cdef int32_t* matrix = <int32_t*>self.matrix.items
        cdef int32_t* own = matrix + <size_t>row * width
        cdef const int32_t** rows = <const int32_t**>self.rows.items
        cdef int32_t* offsets = <int32_t*>self.offsets.items
        cdef int32_t pivot, count = 0
        for pivot in range(first, end):
            rows[count], offsets[count] = matrix + <size_t>pivot * width + low, own[pivot]
            count += own[pivot] < FAR
        if count:
            relax_row(own + low, high - low, count, rows, offsets)

    cdef bint store_ways(self, TreeNode* node) except -1 nogil:
        """Say whether they have changed."""
        cdef Vector* trail = &self.cells
        cdef Vector* ways = &self.ways
        cdef int32_t first, last, units, pair = 0, pairs = <int32_t>pair_count(node)
        cdef bint has_changed = node.ways != NULL, is_small = node.rim_count <= MAX_STORED_RIM
        cdef Py_ssize_t count
        for first in range(2):
            if node.children[first] != NO_NODE:
                is_small &= self.tree.nodes[node.children[first]].ways != NULL
        if not is_small:
            PyMem_RawFree(node.ways)
            node.ways = NULL
            return has_changed
        ways.count = 0
        reserve(ways, pairs + 1, sizeof(uint32_t))
        ways.count = packed_of(ways)[0] = pairs + 1
        for first in range(node.rim_count):
            for last in range(node.rim_count):
                if last > first and not node.is_directed:
                    break
                if (units := node.across[pair]) < FAR:
                    begin_trail(trail, node.front[node.cut_width + first])
                    follow(
                        self.tree, node, node.cut_width + first, node.cut_width + last, units, True,
                        trail,
                    )
                    count = trail.count - TRAIL_START - 2
                    reserve(ways, count, sizeof(Packed))
                    memcpy(
                        packed_of(ways) + ways.count, packed_of(trail) + TRAIL_START + 1,
                        count * sizeof(Packed),
                    )
                    ways.count += count
                pair += 1
                packed_of(ways)[pair] = ways.count
        if node.ways != NULL and node.ways[node.ways[0] - 1] == ways.count and memcmp(
            node.ways, ways.items, ways.count * sizeof(uint32_t)
        ) == 0:
            return False
        PyMem_RawFree(node.ways)
        node.ways = NULL
        node.ways = <uint32_t*>new_memory(ways.count * sizeof(uint32_t))
        memcpy(node.ways, ways.items, ways.count * sizeof(uint32_t))
        return True


cdef inline size_t pair_count(const TreeNode* node) noexcept nogil:
    cdef size_t count = node.rim_count
    return count * count if node.is_directed else count * (count + 1) // 2


cdef inline void lower(int32_t* distance, int32_t units) noexcept nogil:
    distance[0] = min(distance[0], units)


cdef inline void merge_child(
    const Tree* tree, const TreeNode* child, const uint16_t* places, int32_t* matrix, size_t width
) noexcept nogil:
    cdef const Packed* rim = child.front + child.cut_width
    cdef const int32_t* across = child.across
    cdef int32_t first, last, end
    cdef size_t row, column
    for first in range(child.rim_count):
        row = places[padded_index(tree.graph, rim[first])]
        end = child.rim_count if child.is_directed else first + 1
        for last in range(end):
            column = places[padded_index(tree.graph, rim[last])]
            lower(&matrix[row * width + column], across[last])
            if not child.is_directed:
                lower(&matrix[column * width + row], across[last])
        across += end


cdef inline void number_rim(
    const Tree* tree, const TreeNode* child, const uint16_t* places, uint16_t* down
) noexcept nogil:
    cdef int32_t number
    for number in range(child.rim_count):
        down[2 * places[padded_index(tree.graph, child.front[child.cut_width + number])]] = number


cdef inline int32_t* copy_part(
    const int32_t* matrix, size_t width, size_t height, size_t low, size_t high, bint transposed,
    int32_t* filled,
) noexcept nogil:
    """The first rows of the matrix or of its transpose, between two columns. Gives their end."""
    cdef size_t row, column
    for row in range(height):
        if transposed:
            for column in range(low, high):
                filled[column - low] = matrix[column * width + row]
        else:
            memcpy(filled, matrix + row * width + low, (high - low) * sizeof(int32_t))
        filled += high - low
    return filled


cdef void* new_memory(size_t size) except NULL nogil:
    cdef void* memory = PyMem_RawMalloc(size)
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory


cdef void free_node(TreeNode* node) noexcept nogil:
    PyMem_RawFree(node.front)
    PyMem_RawFree(node.tables)
    PyMem_RawFree(node.ways)
    free_vector(&node.owned)
    memset(node, 0, sizeof(TreeNode))


cdef void sort_cells(Vector* cells) noexcept nogil:
    """And drop the repeats."""
    cdef Packed* items = packed_of(cells)
    cdef Py_ssize_t number, place, count = 0
    cdef Packed cell
    if cells.count > SHORT_LIST:
        qsort(items, cells.count, sizeof(Packed), compare_cells)
    for number in range(cells.count):
        cell, place = items[number], count
        while place and items[place - 1] > cell:
            place -= 1
        if place == 0 or items[place - 1] != cell:
            memmove(items + place + 1, items + place, (count - place) * sizeof(Packed))
            items[place] = cell
            count += 1
    cells.count = count


cdef int compare_cells(const void* first, const void* second) noexcept nogil:
    cdef Packed one = (<const Packed*>first)[0], other = (<const Packed*>second)[0]
    return (one > other) - (one < other)
