"""A map and all that is derived from it. Every edit comes through here, to keep them in step."""

cimport cython
from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport BitGrid, BitPlanes, is_open
from fastmove.paths.map._cells cimport CellList, index_of, is_plain_cell, read_cell, read_cells
from fastmove.paths.map._costs cimport cost_at

import numpy as np

from fastmove._base import checks
from fastmove.paths.map import _moves
from fastmove.paths.map._agent_map import erode


cdef enum:
    MAX_AGENT_MAPS = 16  # each takes a byte a cell


@cython.final
cdef class NavMap:
    def __cinit__(self, BitGrid bit_grid not None, Costs costs not None):
        self.lock = Lock()
        self.size = bit_grid.planes.size
        self.base_map = AgentMap(bit_grid, 1, 1)
        self.costs = costs
        self.agent_maps = {}
        self.spare_searchers = []

    @property
    def width(self):
        return self.size.width

    @property
    def height(self):
        return self.size.height

    @property
    def diagonals(self):
        return _moves.RULES[self.base_map.bit_grid.planes.rule]

    cdef AgentMap agent_map(self, int width, int height, Rule rule):
        """The map for an agent of `width` x `height` cells that moves by `rule`."""
        if width == height == 1 and rule == self.base_map.bit_grid.planes.rule:
            return self.base_map
        key = width, height, rule
        agent_map = self.agent_maps.pop(key, None)
        if agent_map is None:
            fits = erode(self.base_map.bit_grid.to_array(), width, height)
            agent_map = AgentMap(BitGrid(fits, _moves.RULES[rule]), width, height)
        self.agent_maps[key] = agent_map
        if len(self.agent_maps) > MAX_AGENT_MAPS:
            del self.agent_maps[next(iter(self.agent_maps))]
        return agent_map

    cdef AgentMap square_agent_map(self, int side):
        return self.agent_map(side, side, self.base_map.bit_grid.planes.rule)

    cdef Searcher searcher(self, AgentMap agent_map):
        if self.main_searcher is None:
            self.main_searcher = Searcher(self.size.width, self.size.height)
        self.main_searcher.bind(agent_map, self.costs, self.landmarks)
        return self.main_searcher

    cdef Searcher spare_searcher(self, AgentMap agent_map):
        """Another thread's scratch, which it may hand back to `spare_searchers`."""
        cdef Searcher searcher = (
            self.spare_searchers.pop() if self.spare_searchers
            else Searcher(self.size.width, self.size.height)
        )
        searcher.bind(agent_map, self.costs, self.landmarks)
        return searcher

    def is_walkable(self, cell):
        cdef Cell checked = read_cell("cell", cell, self.size)
        self.lock.acquire()
        walkable = is_open(&self.base_map.bit_grid.planes, checked)
        self.lock.release()
        return walkable

    def set_walkable(self, cells, value):
        cdef bint walkable = value is True or (value is not False and checks.flag("value", value))
        cdef CellList listed
        cdef Cell cell
        if is_plain_cell(cells):
            cell = read_cell("cells", cells, self.size)
            self.edit_walls(Cells(&cell, 1), walkable)
        else:
            listed = read_cells("cells", cells, self.size)
            self.edit_walls(listed.cells, walkable)

    cdef int edit_walls(self, Cells cells, bint walkable) except -1:
        cdef bint changed = False
        cdef Py_ssize_t number
        self.lock.acquire()
        try:
            self.drop_agent_maps_for(cells.count)
            for number in range(cells.count):
                if self.base_map.bit_grid.set_open(cells.items[number], walkable):
                    changed = True
                    self.on_edit(cells.items[number], True)
            self.version += changed
        finally:
            self.lock.release()
        return 0

    def set_cost(self, CellList listed not None, const double[::1] costs not None):
        """`costs` holds one checked cost per cell."""
        cdef bint changed = False
        cdef Py_ssize_t number
        cdef Cell cell
        with self.lock:
            if self.costs.array is None:
                self.costs.set_array(np.ones((self.size.height, self.size.width)))
            for number in range(listed.cells.count):
                cell = listed.cells.items[number]
                changed |= self.costs.set_cost(index_of(self.size, cell), costs[number])
                self.on_edit(cell, False)
            self.version += changed
            if self.costs.weighted_count == 0:  # uniform again, and so fit for jump point search
                self.costs.set_array(None)
                if self.landmarks is not None and self.landmarks.costs is not None:
                    self.landmarks = None

    cdef int drop_agent_maps_for(self, Py_ssize_t edits) except -1:
        """Past some number of edits, eroding afresh on demand is cheaper than applying them."""
        cdef AgentMap agent_map
        if self.agent_maps:
            self.agent_maps = {
                key: agent_map for key, agent_map in self.agent_maps.items()
                if 16.0 * edits * agent_map.footprint.width * agent_map.footprint.height
                < self.size.width * self.size.height + 16_384
            }
        return 0

    cdef int on_edit(self, Cell cell, bint opened_or_closed) except -1:
        """Tell all that is derived from the map of a change to one cell, or to its cost."""
        cdef const BitPlanes* planes = &self.base_map.bit_grid.planes
        cdef int32_t index = index_of(self.size, cell)
        cdef AgentMap agent_map
        if opened_or_closed:
            self.base_map.regions.fresh = False
            for agent_map in self.agent_maps.values():
                agent_map.update_cell(planes, cell)
                agent_map.regions.fresh = False
        if is_open(planes, cell):  # the heuristics must stay lower bounds
            self.costs.update_least(index)
            if self.landmarks is not None:
                if not self.landmarks.hold_with(cell, cost_at(&self.costs.step_costs, index)):
                    self.landmarks = None
        return 0

    def prepare(self):
        with self.lock:
            costs = None if self.costs.array is None else self.costs.array.copy()
            self.landmarks = Landmarks(
                BitGrid(self.base_map.bit_grid.to_array(), self.diagonals),
                Costs(costs, self.costs.least, self.costs.diagonal_cost),
            )
