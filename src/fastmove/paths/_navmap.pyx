"""A map and all that is derived from it. Every edit comes through here, to keep them in step."""

cimport cython
from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport BitGrid, is_open
from fastmove.paths.map._cells cimport CellList, index_of, is_plain_cell, read_cell, read_cells
from fastmove.paths.map._costs cimport cost_at

import numpy as np

from fastmove._base import checks
from fastmove.paths.map import _moves
from fastmove.paths.map._agent_map import erode


cdef enum:
    MAX_CHARTS = 16  # each takes a byte a cell


@cython.final
cdef class NavMap:
    def __cinit__(self, BitGrid terrain not None, Costs costs not None):
        self.lock = Lock()
        self.size = terrain.board.size
        self.ground = AgentMap(terrain, 1, 1)
        self.costs = costs
        self.charts = {}
        self.spare_finders = []

    @property
    def width(self):
        return self.size.width

    @property
    def height(self):
        return self.size.height

    @property
    def diagonals(self):
        return _moves.RULES[self.ground.terrain.board.rule]

    cdef AgentMap chart(self, int width, int height, Rule rule):
        """The map for an agent of `width` x `height` cells that moves by `rule`."""
        if width == height == 1 and rule == self.ground.terrain.board.rule:
            return self.ground
        key = width, height, rule
        chart = self.charts.pop(key, None)
        if chart is None:
            fits = erode(self.ground.terrain.to_array(), width, height)
            chart = AgentMap(BitGrid(fits, _moves.RULES[rule]), width, height)
        self.charts[key] = chart
        if len(self.charts) > MAX_CHARTS:
            del self.charts[next(iter(self.charts))]
        return chart

    cdef AgentMap square_chart(self, int side):
        return self.chart(side, side, self.ground.terrain.board.rule)

    cdef Searcher finder(self, AgentMap chart):
        if self.idle_finder is None:
            self.idle_finder = Searcher(self.size.width, self.size.height)
        self.idle_finder.bind(chart, self.costs, self.landmarks)
        return self.idle_finder

    cdef Searcher spare_finder(self, AgentMap chart):
        """Another thread's scratch, which it may hand back to `spare_finders`."""
        cdef Searcher finder = (
            self.spare_finders.pop() if self.spare_finders
            else Searcher(self.size.width, self.size.height)
        )
        finder.bind(chart, self.costs, self.landmarks)
        return finder

    def is_walkable(self, cell):
        cdef Cell checked = read_cell("cell", cell, self.size)
        self.lock.acquire()
        walkable = is_open(&self.ground.terrain.board, checked)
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
        cdef BitGrid terrain = self.ground.terrain
        cdef bint changed = False
        cdef Py_ssize_t number
        cdef AgentMap chart
        self.lock.acquire()
        try:
            # Past some size of edit, eroding afresh on demand is cheaper than following it.
            if self.charts:
                self.charts = {
                    key: chart for key, chart in self.charts.items()
                    if 16.0 * cells.count * chart.footprint.width * chart.footprint.height
                    < self.size.width * self.size.height + 16_384
                }
            for number in range(cells.count):
                if terrain.set_open(cells.items[number], walkable):
                    changed = True
                    if walkable:
                        self.note_open(cells.items[number])
                    for chart in self.charts.values():
                        chart.follow(&terrain.board, cells.items[number])
                        chart.regions.fresh = False
            if changed:
                self.ground.regions.fresh = False
                self.version += 1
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
                self.costs.adopt(np.ones((self.size.height, self.size.width)))
            for number in range(listed.cells.count):
                cell = listed.cells.items[number]
                changed |= self.costs.set_cost(index_of(self.size, cell), costs[number])
                if is_open(&self.ground.terrain.board, cell):
                    self.note_open(cell)
            self.version += changed
            if self.costs.unusual == 0:  # uniform again, and so fit for jump point search
                self.costs.adopt(None)
                if self.landmarks is not None and self.landmarks.costs is not None:
                    self.landmarks = None

    cdef void note_open(self, Cell cell) noexcept:
        """Keep the estimates lower bounds, now that `cell` is open at its present cost."""
        cdef int32_t index = index_of(self.size, cell)
        self.costs.admit(index)
        if self.landmarks is not None:
            if not self.landmarks.allow(cell, cost_at(&self.costs.tariff, index)):
                self.landmarks = None

    def prepare(self):
        with self.lock:
            costs = None if self.costs.array is None else self.costs.array.copy()
            self.landmarks = Landmarks(
                BitGrid(self.ground.terrain.to_array(), self.diagonals),
                Costs(costs, self.costs.least, self.costs.diagonal_cost),
            )
