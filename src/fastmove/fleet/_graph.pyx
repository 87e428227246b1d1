"""The moves that a map allowed at one moment.

A `MoveGraph` never changes while anything but its fleet holds it. So a plan can be made without the
grid's lock, and a distance table can outlive an edit and still be worked out lazily, with the same
result whenever that is done.
"""

cimport cython
from libc.string cimport memcmp

from fastmove._base.arrays cimport address
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, axis_of
from fastmove.paths.map._moves cimport opposite, step_x, step_y

import numpy as np


@cython.final
cdef class MoveGraph:
    def __init__(
        self, const uint8_t[:, ::1] open_cells, const uint8_t[:, ::1] steps, links, costs,
        rules=None,
    ):
        """`links` is rows of two cells. Whatever leads off the map or into a wall is dropped.

        Without `rules`, a move costs what the cell that it enters does.
        """
        cdef Graph* graph = &self.graph
        cdef int32_t width = open_cells.shape[1], height = open_cells.shape[0]
        cdef int direction
        if (steps.shape[0], steps.shape[1]) != (height, width):
            raise ValueError("the steps do not match the cells")
        graph.size, self.edits_seen = Size(width, height), NEVER_READ
        self.set_rules(rules)
        self.set_planes(np.zeros((3, height, width), np.uint8))
        self.planes[2][np.asarray(open_cells) != 0] = OPEN
        for direction in range(8):
            graph.offsets[direction] = step_y(direction) * width + step_x(direction)
            add_steps(graph, &steps[0, 0], direction)
        self.count_cells(0, width * height, 1)

        flags = self.planes[2].reshape(-1)
        starts, ends = links[(flags[links] != 0).all(axis=1)].astype(np.int64).T
        self.set_links(sorted_links(starts << 32 | ends))

        if costs is not None:
            costs = np.clip(costs, LEAST_COST, MAX_CELL_COST).reshape(height, width)
            costs = costs.astype(np.uint32, order="C")
        self.set_costs(costs)
        self.classify()

    cdef MoveGraph copy(self):
        """The two share their arrays."""
        cdef MoveGraph twin = MoveGraph.__new__(MoveGraph)
        twin.graph, twin.edits_seen, twin.cost_scale = self.graph, self.edits_seen, self.cost_scale
        twin.planes, twin.costs, twin.links = self.planes, self.costs, self.links
        twin.rules = self.rules
        twin.diagonal_cells, twin.one_way_cells = self.diagonal_cells, self.one_way_cells
        return twin

    cdef int set_rules(self, rules) except -1:
        """Then call `set_costs`. Lengths count only if stretched, since any move takes one turn."""
        cdef Graph* graph = &self.graph
        cdef int direction
        self.rules, graph.is_mean = rules, rules is not None and rules.cost_rule == "mean"
        graph.is_stretched = rules is not None and rules.lengths[ALONG_X] != rules.lengths[ALONG_Y]
        if graph.is_stretched:
            lengths = [round(each / min(rules.lengths) * 2**LENGTH_BITS) for each in rules.lengths]
            for direction in range(<int>NOWHERE):
                graph.lengths[direction] = lengths[axis_of(direction)]
            graph.lengths[<int>NOWHERE] = 1 << LENGTH_BITS
        return 0

    cdef void set_planes(self, planes) noexcept:
        cdef Graph* graph = &self.graph
        cdef Py_ssize_t cells = graph.size.width * graph.size.height
        self.planes, graph.steps[0] = planes, <uint8_t*>address(planes)
        graph.steps[1], graph.flags = graph.steps[0] + cells, graph.steps[0] + 2 * cells

    cdef void set_costs(self, costs) noexcept:
        self.costs, self.graph.costs = costs, NULL if costs is None else <uint32_t*>address(costs)
        self.graph.least_cost = LEAST_COST if costs is not None or self.graph.is_stretched else 1

    cdef void set_links(self, links) noexcept:
        """They come from `sorted_links`. This writes to the flags."""
        cdef Graph* graph = &self.graph
        cdef uint8_t* flags = <uint8_t*>graph.flags
        cdef int64_t link
        for link in graph.links[0][:2 * graph.link_count]:
            flags[link >> 32] &= OPEN
        self.links, graph.link_count = links, len(links[0])
        graph.links[0] = <int64_t*>address(links)
        graph.links[1] = graph.links[0] + graph.link_count
        for link in graph.links[0][:graph.link_count]:
            flags[link >> 32] |= LINK_OUT
            flags[link & 0xFFFFFFFFLL] |= LINK_IN

    cdef void count_cells(self, Py_ssize_t first, Py_ssize_t end, int change) noexcept:
        """Add some cells to the counts, or take them out. Then call `classify`."""
        cdef const Graph* graph = &self.graph
        cdef int32_t diagonal = 0, one_way = 0
        cdef uint8_t steps
        cdef Py_ssize_t cell
        for cell in range(first, end):
            steps = graph.steps[0][cell] * (graph.flags[cell] & OPEN != 0)
            diagonal += steps >> 4 != 0
            one_way += steps != graph.steps[1][cell]
        self.diagonal_cells += change * diagonal
        self.one_way_cells += change * one_way

    cdef void classify(self) noexcept:
        cdef Graph* graph = &self.graph
        graph.has_diagonals = self.diagonal_cells != 0
        graph.has_one_way_moves = self.one_way_cells != 0 or (
            memcmp(graph.links[0], graph.links[1], graph.link_count * sizeof(int64_t)) != 0
        )
        graph.is_uniform = not (
            self.one_way_cells or graph.link_count or graph.costs != NULL or graph.is_stretched
        )

    @property
    def has_diagonals(self):
        return self.graph.has_diagonals

    @property
    def is_uniform(self):
        return self.graph.is_uniform

    @property
    def has_one_way_moves(self):
        return self.graph.has_one_way_moves

    @property
    def arguments(self):
        """What makes it again, with its map's rules."""
        links = np.column_stack(np.divmod(self.links[0], 1 << 32))
        return self.planes[2] & OPEN, self.planes[0], links, self.costs

    cpdef MoveGraph without(self, cells):
        """A graph in which some cells are closed. Unlike walls, they close no diagonal."""
        if not len(cells):
            return self
        open_cells, *others = self.arguments
        open_cells.flat[cells] = 0
        return MoveGraph(open_cells, *others, self.rules)

    def is_same_as(self, MoveGraph other not None):
        pairs = (self.planes, other.planes), (self.links, other.links), (self.costs, other.costs)
        return all([np.array_equal(first, second) for first, second in pairs])


cdef object sorted_links(keys):
    """`MoveGraph.links`, from each link's start << 32 | end."""
    return np.sort([keys, (keys & 0xFFFFFFFF) << 32 | keys >> 32])


cdef void add_steps(const Graph* graph, const uint8_t* wanted, int direction) noexcept:
    """Row by row and with no branch, so that the compiler uses vector instructions."""
    cdef int32_t dx = step_x(direction), dy = step_y(direction), offset = graph.offsets[direction]
    cdef int32_t width = graph.size.width, y
    cdef uint8_t forward = 1 << direction, backward = 1 << opposite(direction)
    cdef uint8_t* exits = <uint8_t*>graph.steps[0]
    cdef uint8_t* entries = <uint8_t*>graph.steps[1]
    cdef const uint8_t* flags = graph.flags
    cdef Py_ssize_t cell, first, end
    for y in range(max(-dy, 0), graph.size.height - max(dy, 0)):
        first, end = y * width + max(-dx, 0), (y + 1) * width - max(dx, 0)
        for cell in range(first, end):
            exits[cell] |= wanted[cell] & forward * (flags[cell + offset] != 0)
        for cell in range(first, end):
            entries[cell + offset] |= backward * ((exits[cell] & forward != 0) & (flags[cell] != 0))
