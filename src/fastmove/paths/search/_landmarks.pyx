"""Exact distances to a few outlying cells, which improve the heuristic (see _state.pxd).

They stay lower bounds for as long as no cell is more open or cheaper than when they were measured.
Every region gets its own set, by farthest-point selection, and one flood serves them all.
"""

cimport cython
from libc.stdint cimport INT32_MAX, INT64_MAX, int64_t

from fastmove._base.arrays cimport address
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport CellList, Size, index_of
from fastmove.paths.map._costs cimport Costs, cost_at
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.map._regions cimport Regions, Run
from fastmove.paths.search._dijkstra cimport Dijkstra
from fastmove.paths.search._state cimport LANDMARKS, Heuristic

import numpy as np


@cython.final
cdef class Landmarks:
    def __cinit__(self, BitGrid bit_grid not None, Costs costs not None):
        """`bit_grid` and `costs` are copies that nothing edits afterwards."""
        cdef const BitPlanes* planes = &bit_grid.planes
        cdef Dijkstra flood = Dijkstra(planes.size.width, planes.size.height)
        cdef Regions regions = Regions()
        cdef int landmark
        self.bit_grid, self.costs, self.step_costs = bit_grid, costs.array, costs.step_costs
        self.table = np.zeros((flood.units.size, LANDMARKS), dtype=np.int32)
        self.distances = <int32_t*>address(self.table)
        regions.refresh(planes)

        # A first flood, from anywhere, finds an outermost cell and the size of the distances.
        flood.units.fill(0)
        measure(flood, planes, self.step_costs, farthest_cells(regions, planes.size, flood.units))
        diameter = 2 * int(flood.units.max(where=flood.units != INT64_MAX, initial=0))
        for _ in range(max(0, diameter.bit_length() - 31)):
            self.step_costs.lengths[0] /= 2
            self.step_costs.lengths[1] /= 2

        spread = flood.units.copy()  # each cell's distance to the nearest landmark so far
        for landmark in range(LANDMARKS):
            measure(flood, planes, self.step_costs, farthest_cells(regions, planes.size, spread))
            # Capping a lower bound leaves it one.
            self.table[:, landmark] = np.minimum(flood.units, INT32_MAX).ravel()
            np.minimum(spread if landmark else flood.units, flood.units, out=spread)

    cdef bint hold_with(self, Cell cell, double cost) noexcept:
        """Whether the distances still hold with `cell` open at `cost`."""
        cdef const BitPlanes* planes = &self.bit_grid.planes
        cdef double measured = cost_at(&self.step_costs, index_of(planes.size, cell))
        return is_open(planes, cell) and cost >= measured

    cdef void add_to_heuristic(self, Search* search) noexcept nogil:
        """Add the landmarks to the estimate of a search on this map or a more closed one."""
        cdef Heuristic* heuristic = &search.heuristic
        cdef bint symmetric = self.step_costs.cells == NULL
        cdef int landmark
        if self.bit_grid.planes.rule == NEVER and search.planes.rule != NEVER:
            return
        heuristic.distances = self.distances
        for landmark in range(LANDMARKS):
            heuristic.at_target[landmark] = self.distances[
                <int64_t>search.target * LANDMARKS + landmark
            ]
        heuristic.scale = <int64_t>min(
            search.step_costs.lengths[0] / self.step_costs.lengths[0],
            search.step_costs.lengths[1] / self.step_costs.lengths[1],
        )
        heuristic.farther = -1 if symmetric or not search.backward else 0
        heuristic.nearer = -1 if symmetric or search.backward else 0


cdef int measure(
    Dijkstra flood, const BitPlanes* planes, StepCosts step_costs, CellList goals
) except -1:
    flood.start(planes, step_costs, goals.cells)
    return flood.finish()


cdef CellList farthest_cells(Regions regions, Size size, const int64_t[:, ::1] distance):
    """The cell of each region with the greatest `distance`."""
    cells = np.zeros((regions.count, 2), dtype=np.int32)
    cdef Cell* farthest = <Cell*>address(cells)
    cdef int64_t[::1] greatest = np.full(regions.count, -1, dtype=np.int64)
    cdef int32_t x, y
    cdef int64_t number
    cdef Run run
    for y in range(size.height):
        for number in range(regions.rows.items[y], regions.rows.items[y + 1]):
            run = regions.runs.items[number]
            for x in range(run.first, run.end):
                if distance[y, x] > greatest[run.region]:
                    greatest[run.region] = distance[y, x]
                    farthest[run.region] = Cell(x, y)
    return CellList(cells)
