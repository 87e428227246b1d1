"""The tree's shape, and a node for every cell. This is all of the tree that is saved.

A dissection never changes, so snapshots can share it. Dissecting a subtree again makes a new one.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport address, allocate
from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of, push, reserve
from fastmove.paths.hierarchy._cuts cimport IN_CUT, Cutter, Subgraph
from fastmove.paths.hierarchy._graph cimport Edge, Graph, Packed, edges_of, padded_index
from fastmove.paths.hierarchy._tables cimport sort_cells
from fastmove.paths.hierarchy._tree cimport (
    ABSENT, NO_NODE, append_packed, list_kept_edges, packed_of, seat_of
)

import numpy as np


cdef enum:
    LEAF_VERTICES = 48  # at most, when dissected
    MAX_DEPTH = 200     # uneven cuts could otherwise go on until the stack ran out

cdef int64_t next_serial = 0


@cython.final
cdef class Dissection:
    def __cinit__(self, nodes, cells, foreseen, double scale):
        """The arrays are contiguous, of the types in the .pxd, and no longer anyone else's."""
        global next_serial
        self.node_array, self.cell_array, self.foreseen_array = nodes, cells, foreseen
        self.node_count, self.scale = len(nodes), scale
        self.serials = np.arange(next_serial, next_serial + self.node_count, dtype=np.int64)
        next_serial += self.node_count
        self.end_array = np.arange(1, self.node_count + 1, dtype=np.int32)
        self.nodes, self.ends = <DissectionNode*>address(nodes), <int32_t*>address(self.end_array)
        self.cells, self.foreseen = <uint16_t*>address(cells), <uint8_t*>address(foreseen)
        if not (find_ends(self) and cells.max() < self.node_count < ABSENT):
            raise ValueError("the saved grid is damaged: its tree of cuts is no tree")


cdef bint find_ends(Dissection dissection) noexcept:
    """False unless the nodes are a binary tree in preorder, and not too deep."""
    cdef int32_t[MAX_DEPTH + 1] ancestors, child_counts
    cdef int32_t node, depth = 0
    if dissection.node_count == 0 or dissection.nodes[0].parent != NO_NODE:
        return False
    ancestors[0] = child_counts[0] = 0
    for node in range(1, dissection.node_count):
        while depth >= 0 and ancestors[depth] != dissection.nodes[node].parent:
            depth -= 1
        if depth < 0 or depth == MAX_DEPTH or child_counts[depth] == 2:
            return False
        child_counts[depth] += 1
        depth += 1
        ancestors[depth], child_counts[depth] = node, 0
    for node in range(dissection.node_count - 1, 0, -1):
        dissection.ends[dissection.nodes[node].parent] = max(
            dissection.ends[dissection.nodes[node].parent], dissection.ends[node]
        )
    return True


cdef Dissection blank_dissection(size_t cell_count, double scale):
    """One node for everything."""
    cells, foreseen = np.zeros(cell_count, np.uint16), np.zeros(cell_count, np.bool_)
    return Dissection(np.array([(NO_NODE, 0)], np.int32), cells, foreseen, scale)


cdef Dissection dissect_again(Dissection old, const Tree* tree, int32_t top, bint is_interruptible):
    """A dissection in which a subtree's vertices are cut afresh. None if it has too many nodes."""
    cdef Dissector dissector = Dissector(old, top, is_interruptible)
    cdef int32_t end = old.ends[top], depth = 0, node = top
    while (node := old.nodes[node].parent) != NO_NODE:
        depth += 1
    dissector.read_subtree(tree)
    dissector.split(&dissector.whole, old.nodes[top].parent, tree.nodes[top].rim_count, depth)
    cdef int32_t shift = top + len(dissector.nodes) - end
    if old.node_count + shift >= ABSENT:
        return None
    dissector.place_other_cells(tree, shift)

    later = old.node_array[end:].copy()
    later[later[:, 0] >= end, 0] += shift
    nodes = np.vstack([old.node_array[:top], np.array(dissector.nodes, np.int32), later])
    cdef Dissection result = Dissection(
        nodes, dissector.cell_array, dissector.foreseen_array, old.scale
    )
    result.serials[:top], result.serials[end + shift:] = old.serials[:top], old.serials[end:]
    return result


@cython.final
@cython.internal
cdef class Dissector:
    cdef Dissection old
    cdef int32_t top
    cdef bint is_interruptible
    cdef const Graph* graph
    cdef Cutter cutter
    cdef Subgraph whole
    cdef Vector vertices  # of Packed
    cdef Vector targets   # of int32
    cdef Vector edges     # of Edge
    cdef Vector queue     # of ints: the padded indices of the vertices of leaves, and then of more
    cdef list arrays
    cdef list nodes       # (parent, cut count) for each new one, numbered from `top`
    cdef object cell_array, foreseen_array
    cdef uint16_t* cells
    cdef uint8_t* foreseen

    def __cinit__(self, Dissection old not None, int32_t top, bint is_interruptible):
        self.old, self.top, self.is_interruptible = old, top, is_interruptible
        self.arrays, self.nodes = [], []
        self.cell_array, self.foreseen_array = old.cell_array.copy(), old.foreseen_array.copy()
        self.cells = <uint16_t*>address(self.cell_array)
        self.foreseen = <uint8_t*>address(self.foreseen_array)

    def __dealloc__(self):
        free_vector(&self.vertices)
        free_vector(&self.targets)
        free_vector(&self.edges)
        free_vector(&self.queue)

    cdef int read_subtree(self, const Tree* tree) except -1:
        cdef int32_t* numbers = <int32_t*>allocate(
            self.arrays, len(self.cell_array) * sizeof(int32_t), False
        )
        cdef Subgraph* whole = &self.whole
        cdef int32_t node, vertex
        cdef Packed cell
        cdef Edge edge
        self.graph = tree.graph
        for node in range(self.top, self.old.ends[self.top]):
            for cell in packed_of(&tree.nodes[node].owned)[:tree.nodes[node].owned.count]:
                append_packed(&self.vertices, cell)
        sort_cells(&self.vertices)
        whole.count, whole.cells = <int32_t>self.vertices.count, packed_of(&self.vertices)
        whole.starts = <int32_t*>allocate(self.arrays, (whole.count + 1) * sizeof(int32_t))
        for vertex in range(whole.count):
            numbers[padded_index(tree.graph, whole.cells[vertex])] = vertex
        reserve(&self.targets, 1, sizeof(int32_t))
        for vertex in range(whole.count):
            list_kept_edges(tree, whole.cells[vertex], &self.edges)
            for edge in edges_of(&self.edges)[:self.edges.count]:
                if covers(self.old, self.top, seat_of(tree, edge.cell).node):
                    (<int32_t*>push(&self.targets, sizeof(int32_t)))[0] = (
                        numbers[padded_index(tree.graph, edge.cell)]
                    )
            whole.starts[vertex + 1] = <int32_t>self.targets.count
        whole.targets = <int32_t*>self.targets.items
        self.cutter = Cutter(whole.count, tree.graph.width + tree.graph.height)
        return 0

    cdef int split(
        self, const Subgraph* graph, int32_t parent, double rim_count, int32_t depth
    ) except -1:
        """Add a node for a subgraph, and then its subtrees. The rim's size is only a guess."""
        cdef int32_t node = self.top + len(self.nodes), vertex, index, cut_count = 0, side
        cdef bint is_split = graph.count > LEAF_VERTICES and depth < MAX_DEPTH
        cdef Subgraph[2] halves
        if is_split and self.is_interruptible:
            PyErr_CheckSignals()
            with nogil:
                is_split = self.cutter.choose_cut(graph, rim_count)
        elif is_split:
            is_split = self.cutter.choose_cut(graph, rim_count)
        for vertex in range(graph.count):
            if not is_split or self.cutter.best_sides[vertex] == IN_CUT:
                index = padded_index(self.graph, graph.cells[vertex])
                self.cells[index], self.foreseen[index] = <uint16_t>node, True
                cut_count += 1
                if not is_split:
                    append_int(&self.queue, index)
        self.nodes.append((parent, cut_count))
        if is_split:
            owner = []
            for side in range(2):
                copy_side(
                    graph, self.cutter.best_sides, side, self.cutter.keys, &halves[side], owner
                )
            for side in range(2):
                self.split(
                    &halves[side], node, rim_count * halves[side].count / graph.count + cut_count,
                    depth + 1,
                )
        return 0

    cdef int place_other_cells(self, const Tree* tree, int32_t shift) except -1:
        """A cell that is no vertex gets the nearest leaf, for when an edit makes it one."""
        cdef int32_t top = self.top, end = self.old.ends[top], node, owner
        cdef int64_t count = len(self.cell_array), index, near, done = 0
        cdef int64_t[4] offsets = [-1, 1, -tree.graph.width, tree.graph.width]
        cdef const uint16_t* old_cells = self.old.cells
        cdef uint16_t* cells = self.cells
        for index in range(count):
            node, owner = old_cells[index], tree.seats[index].node
            if node >= end:
                cells[index] = node + shift
            elif node >= top and owner == ABSENT:
                cells[index], self.foreseen[index] = ABSENT, False
            elif node >= top and owner < top:  # it has been lifted above, and must stay there
                cells[index] = top
        while done < self.queue.count:
            index = ints_of(&self.queue)[done]
            done += 1
            for near in offsets:
                if 0 <= index + near < count and cells[index + near] == ABSENT:
                    cells[index + near] = cells[index]
                    append_int(&self.queue, index + near)
        node = cells[ints_of(&self.queue)[0]] if self.queue.count else top
        for index in range(count):
            cells[index] = node if cells[index] == ABSENT else cells[index]
        return 0


cdef int copy_side(
    const Subgraph* graph, const uint8_t* sides, int side, int32_t* numbers, Subgraph* half,
    list owner,
) except -1:
    cdef int32_t vertex, target, count = 0, edge_count = 0
    for vertex in range(graph.count):
        if sides[vertex] == side:
            numbers[vertex] = count
            count += 1
            edge_count += graph.starts[vertex + 1] - graph.starts[vertex]
    half.starts = <int32_t*>allocate(owner, (2 * count + edge_count + 2) * sizeof(int32_t), False)
    half.cells, half.targets = <Packed*>half.starts + count + 1, half.starts + 2 * count + 1
    half.count, half.starts[0], edge_count = count, 0, 0
    for vertex in range(graph.count):
        if sides[vertex] == side:
            for target in graph.targets[graph.starts[vertex]:graph.starts[vertex + 1]]:
                half.targets[edge_count] = numbers[target]
                edge_count += sides[target] == side
            half.cells[numbers[vertex]] = graph.cells[vertex]
            half.starts[numbers[vertex] + 1] = edge_count
    return 0
