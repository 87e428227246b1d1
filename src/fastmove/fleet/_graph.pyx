"""The moves that a map allowed at one moment.

A `MoveGraph` never changes. So a plan can be made without the grid's lock, and a distance table can
outlive an edit and still be worked out lazily, with the same result whenever that is done.
"""

cimport cython

from fastmove._base.arrays cimport address
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, legal_moves
from fastmove.paths.map._moves cimport opposite, step_x, step_y

import numpy as np


cdef enum:
    LEAST_COST = 16  # units in the cheapest cell, on a map with costs
    MAX_CELL_COST = LEAST_COST << 16


@cython.final
cdef class MoveGraph:
    def __cinit__(
        self, const uint8_t[:, ::1] open_cells, const uint8_t[:, ::1] steps, links, costs
    ):
        """`links` is rows of two cells. Whatever leads off the map or into a wall is dropped."""
        cdef Graph* graph = &self.graph
        cdef int32_t width = open_cells.shape[1], height = open_cells.shape[0]
        cdef int direction
        if (steps.shape[0], steps.shape[1]) != (height, width):
            raise ValueError("the steps do not match the cells")
        self.planes = np.zeros((3, height, width), np.uint8)
        self.planes[2][np.asarray(open_cells) != 0] = OPEN
        cdef uint8_t* exits = <uint8_t*>address(self.planes)
        cdef uint8_t* entries = exits + width * height
        graph.size, graph.flags = Size(width, height), entries + width * height
        graph.steps[0], graph.steps[1] = exits, entries
        for direction in range(8):
            graph.offsets[direction] = step_y(direction) * width + step_x(direction)
            add_steps(graph, &steps[0, 0], direction, exits, entries)

        flags = self.planes[2].reshape(-1)
        starts, ends = links[(flags[links] != 0).all(axis=1)].astype(np.int64).T
        flags[starts] |= LINK_OUT
        flags[ends] |= LINK_IN
        self.links = np.sort([starts << 32 | ends, ends << 32 | starts])
        graph.link_count, graph.links[0] = len(starts), <int64_t*>address(self.links)
        graph.links[1] = graph.links[0] + graph.link_count

        graph.least_cost = 1
        if costs is not None:
            costs = np.clip(costs, LEAST_COST, MAX_CELL_COST).reshape(height, width)
            self.costs = costs.astype(np.uint32, order="C")
            graph.costs, graph.least_cost = <uint32_t*>address(self.costs), LEAST_COST
        classify(graph)
        graph.has_one_way_moves |= len(starts) > 0 and not np.array_equal(*self.links)

    @property
    def has_one_way_moves(self):
        return self.graph.has_one_way_moves

    @property
    def arguments(self):
        """What makes it again."""
        links = np.column_stack(np.divmod(self.links[0], 1 << 32))
        return self.planes[2] & OPEN, self.planes[0], links, self.costs

    cpdef MoveGraph without(self, cells):
        """A graph in which some cells are closed. Unlike walls, they close no diagonal."""
        if not len(cells):
            return self
        open_cells, *others = self.arguments
        open_cells.flat[cells] = 0
        return MoveGraph(open_cells, *others)

    def is_same_as(self, MoveGraph other not None):
        pairs = (self.planes, other.planes), (self.links, other.links), (self.costs, other.costs)
        return all([np.array_equal(first, second) for first, second in pairs])


cdef MoveGraph read_graph(NavMap nav_map):
    """The caller holds the map's lock."""
    cdef const BitPlanes* planes = &nav_map.terrain.bit_grid.planes
    cdef int32_t x, y, width = planes.size.width
    cdef uint8_t[:, :, ::1] found = np.empty((2, planes.size.height, width), np.uint8)
    for y in range(planes.size.height):
        for x in range(width):
            found[0, y, x] = is_open(planes, Cell(x, y))
            found[1, y, x] = legal_moves(planes, Cell(x, y), False)
    ends = np.array(list(nav_map.terrain.passages.link_costs()), np.int64)
    links = ends.reshape(-1, 2, 2) @ [1, width]
    costs = None if nav_map.is_uniform() else nav_map.terrain.costs.array
    if costs is not None:
        costs = np.rint(costs * (LEAST_COST / nav_map.terrain.costs.step_costs.least))
    return MoveGraph(found[0], found[1], links, costs)


def graph_of(NavMap nav_map not None):
    with nav_map.lock:
        return read_graph(nav_map)


cdef void add_steps(
    const Graph* graph, const uint8_t* wanted, int direction, uint8_t* exits, uint8_t* entries
) noexcept:
    """Row by row and with no branch, so that the compiler uses vector instructions."""
    cdef int32_t dx = step_x(direction), dy = step_y(direction), offset = graph.offsets[direction]
    cdef int32_t width = graph.size.width, y
    cdef uint8_t forward = 1 << direction, backward = 1 << opposite(direction)
    cdef const uint8_t* flags = graph.flags
    cdef Py_ssize_t cell, first, end
    for y in range(max(-dy, 0), graph.size.height - max(dy, 0)):
        first, end = y * width + max(-dx, 0), (y + 1) * width - max(dx, 0)
        for cell in range(first, end):
            exits[cell] |= wanted[cell] & forward * (flags[cell + offset] != 0)
        for cell in range(first, end):
            entries[cell + offset] |= backward * ((exits[cell] & forward != 0) & (flags[cell] != 0))


cdef void classify(Graph* graph) noexcept:
    cdef uint8_t directions = 0, one_way = 0, steps
    cdef Py_ssize_t cell
    for cell in range(graph.size.width * graph.size.height):
        steps = graph.steps[0][cell] * (graph.flags[cell] != 0)
        directions |= steps
        one_way |= steps ^ graph.steps[1][cell]
    graph.has_diagonals, graph.has_one_way_moves = directions >> 4 != 0, one_way != 0
    graph.is_uniform = not (one_way or graph.link_count or graph.costs != NULL)
