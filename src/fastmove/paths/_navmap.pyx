"""A map and all that is derived from it. Every edit comes through here, to keep them in step."""

cimport cython
from libc.stdint cimport int32_t

from fastmove._base.arrays cimport address
from fastmove.paths.map._bitgrid cimport BitGrid, BitPlanes, is_open
from fastmove.paths.map._cells cimport CellList, index_of, is_plain_cell, read_cell, read_cells
from fastmove.paths.map._costs cimport cost_at
from fastmove.paths.map._hexes cimport SQUARES, Layout, direction_to, hex_distance
from fastmove.paths.map._moves cimport opposite
from fastmove.paths.search._landmarks cimport choose_landmarks

import numpy as np

from fastmove.paths import inputs
from fastmove.paths.map import _moves
from fastmove.paths.map._footprints import erode


cdef enum:
    MAX_AGENT_MAPS = 16  # each takes a byte a cell


@cython.final
cdef class NavMap:
    def __cinit__(self, BitGrid bit_grid not None, Costs costs not None, layout):
        self.lock = Lock()
        self.size = bit_grid.planes.size
        self.base_map = AgentMap(bit_grid, 1, 1)
        self.costs = costs
        self.passages = Passages(self.size.width, self.size.height, layout)
        self.passages.attach(bit_grid)
        self.edit_log = EditLog(bit_grid, costs, self.passages)
        self.agent_maps = {}
        self.spare_searchers = []

    @property
    def width(self):
        return self.size.width

    @property
    def height(self):
        return self.size.height

    @property
    def is_plain(self):
        return self.base_map.bit_grid.planes.exits == NULL

    @property
    def diagonals(self):
        return _moves.RULES[self.base_map.bit_grid.planes.rule]

    cdef AgentMap agent_map(self, int width, int height, Rule rule):
        """The map for an agent of `width` x `height` cells that moves by `rule`.

        It has no links, and a step that is closed either way is a wall.
        """
        cdef const BitPlanes* planes = &self.base_map.bit_grid.planes
        cdef BitGrid bit_grid
        if width == height == 1 and rule == planes.rule and planes.exits == NULL:
            return self.base_map
        if planes.layout != SQUARES:
            raise ValueError("routes, crowds and an agent_size above 1 need squares, not hexes")
        key = width, height, rule
        agent_map = self.agent_maps.pop(key, None)
        if agent_map is None:
            fits = erode(self.base_map.bit_grid.to_array(), width, height)
            if self.passages.closed_count:
                bit_grid = self.passages.eroded(fits, _moves.RULES[rule], Size(width, height))
            else:
                bit_grid = BitGrid(fits, _moves.RULES[rule])
            agent_map = AgentMap(bit_grid, width, height)
        self.agent_maps[key] = agent_map
        if len(self.agent_maps) > MAX_AGENT_MAPS:
            del self.agent_maps[next(iter(self.agent_maps))]
        return agent_map

    cdef AgentMap square_agent_map(self, int side):
        if side == 1:
            return self.base_map
        return self.agent_map(side, side, self.base_map.bit_grid.planes.rule)

    cdef Searcher searcher(self, AgentMap agent_map, LandmarkTable landmarks):
        if self.main_searcher is None:
            self.main_searcher = Searcher(self.size.width, self.size.height)
        self.main_searcher.bind(agent_map, self.costs, landmarks)
        return self.main_searcher

    cdef Searcher spare_searcher(self, AgentMap agent_map, LandmarkTable landmarks):
        """Another thread's scratch, which it may hand back to `spare_searchers`."""
        cdef Searcher searcher = (
            self.spare_searchers.pop() if self.spare_searchers
            else Searcher(self.size.width, self.size.height)
        )
        searcher.bind(agent_map, self.costs, landmarks)
        return searcher

    cdef LandmarkTable landmark_table(self):
        """The table for the map as it is now, or None if it is not prepared."""
        cdef bint weighted = self.costs.array is not None
        if self.landmarks is None:
            return None
        return self.landmarks.current_table(weighted) or self.landmarks.updated_table(
            weighted, self.searcher(self.base_map, None).block_search(False)
        )

    cdef int64_t watch_edits(self) except -1:
        """Keep the latest edits from now on, and give the count so far."""
        if self.edits == NULL:
            self.edit_array = np.empty((EDITS_KEPT, 2), dtype=np.int32)
            self.edits = <Cell*>address(self.edit_array)
        return self.edit_count

    def cost_at(self, cell):
        cdef Cell checked = read_cell("cell", cell, self.size)
        self.lock.acquire()
        cdef double cost = cost_at(&self.costs.step_costs, index_of(self.size, checked))
        self.lock.release()
        return cost

    def is_walkable(self, cell):
        cdef Cell checked = read_cell("cell", cell, self.size)
        self.lock.acquire()
        walkable = is_open(&self.base_map.bit_grid.planes, checked)
        self.lock.release()
        return walkable

    def set_walkable(self, cells, value):
        cdef CellList listed
        cdef Cell cell
        cdef uint8_t walkable = value is True
        if is_plain_cell(cells) and (walkable or value is False):
            cell = read_cell("cells", cells, self.size)
            self.edit_walls(Cells(&cell, 1), &walkable)
        else:
            listed = read_cells("cells", cells, self.size)
            values = inputs.flags_for(listed.array, value)
            self.edit_walls(listed.cells, <uint8_t*>address(values))

    cdef int edit_walls(self, Cells cells, const uint8_t* walkable) except -1:
        cdef int64_t edit_count
        cdef Py_ssize_t number
        self.lock.acquire()
        try:
            edit_count = self.edit_count
            self.drop_agent_maps_for(cells.count)
            if self.edit_log.begin_edit():
                for number in range(cells.count):
                    self.edit_log.record_wall(
                        cells.items[number], walkable[number] != 0, self.landmarks
                    )
            for number in range(cells.count):
                if self.base_map.bit_grid.set_open(cells.items[number], walkable[number] != 0):
                    self.on_edit(cells.items[number], True)
            self.version += self.edit_count != edit_count
        finally:
            self.lock.release()
        return 0

    def set_steps(self, CellList starts not None, CellList ends not None, opens, bint both_ways):
        """`opens` holds a checked boolean for each pair."""
        cdef const uint8_t[:] values = opens.view(np.uint8)
        cdef Py_ssize_t number, count = starts.cells.count
        cdef int direction
        cdef int64_t edit_count
        cdef Cell start, end
        for number in range(count):
            start, end = starts.cells.items[number], ends.cells.items[number]
            check_neighbours(self.passages.layout, start, end)
        with self.lock:
            edit_count = self.edit_count
            if self.edit_log.begin_edit():
                for number in range(count):
                    self.edit_log.record_steps(starts.cells.items[number])
                    self.edit_log.record_steps(ends.cells.items[number])
            for number in range(count):
                start, end = starts.cells.items[number], ends.cells.items[number]
                direction = direction_to(start, end)
                if self.passages.set_step(start, direction, values[number]) | (
                    both_ways and self.passages.set_step(end, opposite(direction), values[number])
                ):
                    self.on_passage_edit(start, end)
                    self.agent_maps.clear()
            self.version += self.edit_count != edit_count
            self.passages.attach(self.base_map.bit_grid)

    def set_links(
        self, CellList starts not None, CellList ends not None, list costs, bint both_ways
    ):
        """`costs` holds a checked cost, or None, for each pair."""
        cdef Py_ssize_t number
        cdef int64_t edit_count
        cdef Cell start, end
        with self.lock:
            edit_count = self.edit_count
            if self.edit_log.begin_edit():  # a snapshot may hold the present ones
                self.passages.link_costs = self.passages.link_costs.copy()
            for number in range(starts.cells.count):
                start, end = starts.cells.items[number], ends.cells.items[number]
                if self.passages.set_link(start, end, costs[number]) | (
                    both_ways and self.passages.set_link(end, start, costs[number])
                ):
                    self.on_passage_edit(start, end)
            self.version += self.edit_count != edit_count
            self.passages.attach(self.base_map.bit_grid)

    cdef int on_passage_edit(self, Cell first, Cell second) except -1:
        self.base_map.regions.fresh = False
        self.on_edit(first, False)
        return self.on_edit(second, False)

    def set_cost(self, CellList listed not None, const double[::1] costs not None):
        """`costs` holds one checked cost per cell."""
        cdef const Cell* cells = listed.cells.items
        cdef int64_t edit_count
        cdef Py_ssize_t number
        with self.lock:
            edit_count = self.edit_count
            if self.landmarks is not None:
                for number in range(listed.cells.count):
                    self.landmarks.envelope.keep_cost(cells[number])
            if self.edit_log.begin_edit():
                for number in range(listed.cells.count):
                    self.edit_log.record_cost(cells[number], costs[number], self.landmarks)
            if self.costs.array is None:
                self.costs.set_array(np.ones((self.size.height, self.size.width)))
            for number in range(listed.cells.count):
                if self.costs.set_cost(index_of(self.size, cells[number]), costs[number]):
                    self.on_edit(cells[number], False)
            self.version += self.edit_count != edit_count
            if self.costs.weighted_count == 0:  # uniform again, and so fit for jump point search
                self.costs.set_array(None)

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
        cdef Searcher searcher
        if opened_or_closed:
            self.base_map.regions.fresh = False
            for agent_map in self.agent_maps.values():
                agent_map.update_cell(planes, cell)
                agent_map.regions.fresh = False
        if is_open(planes, cell):
            self.costs.update_least(index)
        if self.landmarks is not None:
            cost = cost_at(&self.costs.step_costs, index)
            self.landmarks.on_edit(cell, is_open(planes, cell), cost)
        if self.main_searcher is not None:
            self.main_searcher.forget(cell, self.main_searcher.widest_footprint)
        for searcher in self.spare_searchers:
            searcher.forget(cell, searcher.widest_footprint)
        if self.edits != NULL:  # for flow fields, which catch up when they are asked to
            self.edits[self.edit_count % EDITS_KEPT] = cell
        self.edit_count += 1
        return 0

    def prepare(self):
        with self.lock:
            self.landmarks = choose_landmarks(
                self.base_map.bit_grid, self.costs, self.temporary_block_search()
            )

    def restore_landmarks(self, Landmarks landmarks not None):
        with self.lock:
            landmarks.updated_table(self.costs.array is not None, self.temporary_block_search())
            self.landmarks = landmarks

    cdef BlockSearch temporary_block_search(self):
        """Scratch that the grid does not keep: a uniform one may never need it again."""
        return BlockSearch(self.size.width, self.size.height, False)


cdef int check_neighbours(Layout layout, Cell first, Cell second) except -1:
    cdef int32_t steps = abs(first.x - second.x) + abs(first.y - second.y)
    if (steps if layout == SQUARES else hex_distance(layout, first, second)) != 1:
        raise ValueError(
            f"cells {first.x, first.y} and {second.x, second.y} do not share a side; "
            "a diagonal closes with the straight steps round it, and set_link joins any two cells"
        )
    return 0
