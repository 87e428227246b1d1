"""A flow field by Dijkstra's algorithm over cells, for all that blocks cannot do.

That is closed steps, links, hexes, starting values and blocked cells.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int16_t, int32_t, int64_t, uint8_t

from fastmove._base.arrays cimport address, allocate
from fastmove._base.bits cimport highest_bit, lowest_bit, prefetch
from fastmove._base.buckets cimport (
    NONE_DUE, BucketQueue, add_to_bucket, current_bucket, free_buckets, next_bucket, pop_due
)
from fastmove._base.vector cimport Vector, free_vector, ints_of, pop_int
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, legal_moves, neighbourhood_at
from fastmove.paths.map._cells cimport Cell, CellList, Cells, Size, cell_of, cells_of, index_of
from fastmove.paths.map._costs cimport StepCosts, cost_at, least_step, step_units
from fastmove.paths.map._footprints cimport cover
from fastmove.paths.map._links cimport EXACT_UNIT, Link, LinkRange, link_between, links_at
from fastmove.paths.map._moves cimport EAST, NOWHERE, SOUTH_EAST, step_x, step_y
from fastmove.paths.search.graph._graph_search cimport BY_LINK, exact_costs

import numpy as np


cdef enum:
    CELLS_PER_SIGNAL = 1 << 20
    PREFETCH_CELLS = 8  # how far ahead in a bucket to fetch what a cell will need


cdef struct Label:
    int64_t units    # above the least starting value
    int32_t ahead    # the index of the cell to go to next
    uint8_t arrival  # the direction from there, BY_LINK, or NOWHERE at a sink
    uint8_t is_settled
    uint8_t is_blocked


cdef struct Step:  # laid out as a cell of the direction array
    int16_t x
    int16_t y


def flood_graph(NavMap nav_map not None, CellList goals not None, values, blocked, int agent_size):
    """The map's version, the distances, the int16 directions, and the indices that leave by links.

    `values` is None, or a checked float64 for each goal.
    """
    cdef GraphFlood flood
    with nav_map.lock:
        flood = GraphFlood(nav_map, nav_map.square_agent_map(agent_size))
        flood.block((<CellList?>blocked).cells)
        flood.start(goals.cells, np.zeros(goals.cells.count) if values is None else values)
        flood.finish()
        return nav_map.version, flood.distance_array, flood.direction_array, flood.hops


@cython.final
@cython.internal
cdef class GraphFlood:
    """It lives only while the map's lock is held."""

    cdef Size footprint
    cdef BitPlanes planes
    cdef StepCosts step_costs
    cdef double lengths[2]  # of a straight and a diagonal step
    cdef int32_t strides[8]  # from an index to its neighbour's, by direction
    cdef int shift          # a cell belongs in bucket number units >> shift
    cdef BucketQueue queue
    cdef Vector covered     # of Cell
    cdef list arrays, hops
    cdef Label* labels
    cdef object distance_array, direction_array
    cdef double* distances
    cdef Step* directions

    def __cinit__(self, NavMap nav_map not None, AgentMap agent_map not None):
        cdef int width = nav_map.size.width, height = nav_map.size.height, direction
        cdef Py_ssize_t index
        self.footprint, self.planes = agent_map.footprint, agent_map.bit_grid.planes
        self.step_costs = exact_costs(&nav_map.costs.step_costs, nav_map.costs.diagonal_cost, 0)
        self.lengths, self.arrays, self.hops = [1, nav_map.costs.diagonal_cost], [], []
        self.labels = <Label*>allocate(self.arrays, <size_t>width * height * sizeof(Label), False)
        self.distance_array = np.empty((height, width))
        self.direction_array = np.zeros((height, width, 2), dtype=np.int16)
        self.distances = <double*>address(self.distance_array)
        self.directions = <Step*>address(self.direction_array)
        for index in range(width * height):
            self.labels[index] = Label(INT64_MAX, 0, NOWHERE, False, False)
            self.distances[index] = INFINITY
        for direction in range(8):
            self.strides[direction] = step_y(direction) * width + step_x(direction)
        cdef int64_t cheapest = least_step(&self.step_costs, EAST)
        if self.planes.links != NULL:
            for index in range(self.planes.links.count):
                cheapest = min(cheapest, self.planes.links.lists[0][index].units)
        self.shift = highest_bit(cheapest)

    def __dealloc__(self):
        free_buckets(&self.queue)
        free_vector(&self.covered)

    cdef int block(self, Cells blocked) except -1:
        cdef Cell cell = Cell(1 - self.footprint.width, 1 - self.footprint.height)
        cover(self.planes.size, blocked, cell, self.footprint, &self.covered)
        for cell in cells_of(&self.covered).items[:self.covered.count]:
            self.labels[index_of(self.planes.size, cell)].is_blocked = True
        return 0

    cdef int start(self, Cells goals, const double[::1] values) except -1:
        cdef double least = INFINITY, value
        cdef Py_ssize_t number
        cdef int32_t index
        for number in range(goals.count):
            least = min(least, values[number])
        for number in range(goals.count):
            index = index_of(self.planes.size, goals.items[number])
            value = values[number]
            if value < self.distances[index] and is_open(&self.planes, goals.items[number]):
                self.distances[index] = value
                self.reach(index, <int64_t>((value - least) * EXACT_UNIT + 0.5), index, NOWHERE)
        return 0

    cdef int finish(self) except -1:
        cdef Vector* bucket
        cdef int32_t index
        cdef int64_t taken = 0
        while True:
            bucket = current_bucket(&self.queue)
            while bucket.count:
                if bucket.count > PREFETCH_CELLS:
                    self.prefetch_cell(ints_of(bucket)[bucket.count - 1 - PREFETCH_CELLS])
                index = <int32_t>pop_int(bucket)
                if not self.labels[index].is_settled:
                    self.settle(index)
                    taken += 1
                    if taken % CELLS_PER_SIGNAL == 0:
                        PyErr_CheckSignals()
            if not next_bucket(&self.queue):
                return 0
            while (index := pop_due(&self.queue)) != NONE_DUE:
                if not self.labels[index].is_settled:
                    add_to_bucket(&self.queue, self.labels[index].units >> self.shift, index)

    cdef inline void prefetch_cell(self, int64_t index) noexcept:
        """A bucket's cells lie in different rows, so on a large map each misses the cache."""
        cdef int32_t width = self.planes.size.width
        prefetch(self.labels + max(index - width, 0))
        prefetch(self.labels + index)
        prefetch(self.labels + index + width)
        prefetch(self.distances + index)
        prefetch(self.directions + index)

    cdef inline int settle(self, int32_t index) except -1:
        """Write a cell's results. Its distance is summed in floating point, free of the units."""
        cdef Label label = self.labels[index]
        cdef Cell cell = cell_of(self.planes.size, index)
        cdef const Link* link
        self.labels[index].is_settled = True
        if label.arrival == BY_LINK:
            link = link_between(self.planes.links, index, label.ahead)
            self.distances[index] = self.distances[label.ahead] + link.cost
            self.directions[index] = Step(link.other.x - cell.x, link.other.y - cell.y)
            self.hops.append(index)
        elif label.arrival != NOWHERE:
            self.distances[index] = self.distances[label.ahead] + (
                cost_at(&self.step_costs, label.ahead) * self.lengths[label.arrival >> 2]
            )
            self.directions[index] = Step(-step_x(label.arrival), -step_y(label.arrival))
        return 0 if label.is_blocked else self.expand(cell, index, label)

    cdef inline int expand(self, Cell cell, int32_t index, Label label) except -1:
        # Walkers come the other way, so every step out of this cell pays for entering it.
        cdef double cost = cost_at(&self.step_costs, index)
        cdef int64_t straight = label.units + step_units(&self.step_costs, cost, EAST)
        cdef int64_t diagonal = label.units + step_units(&self.step_costs, cost, SOUTH_EAST)
        cdef LinkRange links = links_at(self.planes.links, index, True)
        cdef const Link* link
        cdef int moves, direction
        if self.planes.exits == NULL:
            moves = self.planes.moves.onward[label.arrival][neighbourhood_at(&self.planes, cell)]
        else:
            moves = legal_moves(&self.planes, cell, True)
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            self.reach(
                index + self.strides[direction], diagonal if direction >= SOUTH_EAST else straight,
                index, direction,
            )
        for link in links.first[:links.end - links.first]:
            if is_open(&self.planes, link.other):
                self.reach(link.other_index, label.units + link.units, index, BY_LINK)
        return 0

    cdef inline int reach(self, int32_t index, int64_t units, int32_t ahead, int arrival) except -1:
        cdef Label* label = &self.labels[index]
        if units < label.units:
            label.units, label.ahead, label.arrival = units, ahead, arrival
            add_to_bucket(&self.queue, units >> self.shift, index)
        return 0
