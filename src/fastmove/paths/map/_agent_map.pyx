"""The map as one kind of agent meets it, kept current from the journal of edits.

A *window* is the cells that the agent covers, and is named by the top left one. It is open if the
agent fits there. A step that is closed either way is a wall to an eroded map. It has no links,
unless it is for an agent of one cell and is made to keep them.

An open cell is *irregular* if it ends a link, or its 3 x 3 holds a closed step or a cost other
than 1. Between other cells, paths are as on a map that has only walls.
"""

cimport cython
from libc.stdint cimport int32_t

from fastmove._base.bits cimport run_from
from fastmove.paths.map._bitgrid cimport (
    BitPlanes, bit_of, is_fenced, is_open, open_run, two_way_run
)
from fastmove.paths.map._cells cimport cell_of, index_of
from fastmove.paths.map._costs cimport DIAGONAL, Costs, out_of_range
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._journal cimport (
    COST, STEP, WALL, Edit, Journal, edit_at, is_worth_reading, windows_near
)
from fastmove.paths.map._links cimport Link, LinkSlice, links_at, links_in
from fastmove.paths.map._moves cimport EAST, NOWHERE, SOUTH, opposite

from fastmove.paths.map import _footprints, _moves


cdef enum:
    CELLS_PER_IRREGULAR = 25  # with more irregular cells than one in this many, blocks are faster

cdef uint64_t last_key = 0


cdef uint64_t new_key() noexcept:
    global last_key
    last_key += 1
    return last_key


cdef AgentMap whole_map(Terrain terrain):
    """For an agent of one cell that moves by all of a terrain's own rules."""
    cdef AgentMap agent_map = AgentMap(terrain)
    agent_map.bit_grid, agent_map.rule = terrain.bit_grid, terrain.bit_grid.planes.rule
    agent_map.update_marks(agent_map.edits_seen)
    return agent_map


cdef AgentMap eroded_map(
    Terrain terrain, Size footprint, Rule rule, Cell cost_offset, bint keeps_links=False
):
    cdef AgentMap agent_map = AgentMap(terrain)
    agent_map.footprint, agent_map.rule, agent_map.cost_offset = footprint, rule, cost_offset
    agent_map.keeps_links = keeps_links
    agent_map.erode()
    agent_map.update_marks(agent_map.edits_seen)
    return agent_map


@cython.final
cdef class AgentMap:
    def __cinit__(self, Terrain terrain not None):
        self.terrain, self.regions, self.footprint = terrain, Regions(), Size(1, 1)
        self.key, self.edits_seen = new_key(), terrain.journal.count

    cdef AgentMap copy(self):
        """For closing more cells in. It is good until the next edit."""
        cdef AgentMap twin = AgentMap(self.terrain)
        twin.bit_grid, twin.footprint, twin.rule = self.bit_grid.copy(), self.footprint, self.rule
        twin.cost_offset, twin.key = self.cost_offset, self.key
        twin.is_marked, twin.is_regular = self.is_marked, self.is_regular
        return twin

    cdef int catch_up(self) except -1:
        cdef const Journal* journal = &self.terrain.journal
        cdef Size size = self.terrain.size
        cdef int64_t number
        cdef Edit edit
        if not is_worth_reading(journal, self.edits_seen, size, self.footprint):
            self.regions.fresh = self.is_marked = False
            if self.passages is not None:
                self.erode()
        else:
            for number in range(self.edits_seen, journal.count):
                edit = edit_at(journal, number)
                self.regions.fresh &= edit.kind == COST
                if self.passages is not None and (edit.kind == WALL or edit.kind == STEP):
                    self.fit_windows(
                        windows_near(size, self.footprint, edit.cell, edit.kind == STEP)
                    )
        if self.passages is not None:
            self.attach_passages()
        self.update_marks(self.edits_seen)
        self.edits_seen = journal.count
        return 0

    cdef int erode(self) except -1:
        cdef const BitPlanes* base = &self.terrain.bit_grid.planes
        cdef Size size = base.size, footprint = self.footprint
        cdef int64_t index = 0, count = size.width * size.height
        cdef double work_each = 8.0 * (footprint.width + 2) * (footprint.height + 2)
        walkable = self.terrain.bit_grid.to_array()
        fits = _footprints.erode(walkable, footprint.width, footprint.height)
        self.bit_grid, self.passages, self.key = (
            BitGrid(fits, _moves.RULES[self.rule]), Passages(size.width, size.height, None),
            new_key(),
        )
        if self.terrain.passages.closed_count * work_each > count:
            self.fit_windows(CellBox(Cell(0, 0), Cell(size.width - 1, size.height - 1)))
        elif base.fenced != NULL:
            while (index := index + run_from(base.fenced, index, False, count - index)) < count:
                self.fit_windows(windows_near(size, footprint, cell_of(size, index), 0))
                index += 1
        self.attach_passages()
        return 0

    cdef void attach_passages(self) noexcept:
        self.passages.attach(self.bit_grid)
        if self.keeps_links:
            self.bit_grid.planes.links = self.terrain.bit_grid.planes.links

    cdef int fit_windows(self, CellBox box) except -1:
        """Work out some windows, and their steps to the east and south, from the terrain."""
        cdef const BitPlanes* base = &self.terrain.bit_grid.planes
        cdef int32_t width = self.footprint.width, height = self.footprint.height
        cdef int32_t last_x = base.size.width - width, last_y = base.size.height - height
        cdef int32_t x, y, span, eastward, southward
        # How many rows in turn, from y down, are open across the window; have no thin wall between
        # its columns; none there or on its east side; none below them; none below one column more.
        cdef int32_t open_rows, inner_rows, east_rows, south_rows, wider_rows
        for x in range(box.low.x, min(box.high.x, last_x) + 1):
            open_rows = inner_rows = east_rows = south_rows = wider_rows = 0
            span = width + (x < last_x)
            for y in range(min(box.high.y + height, base.size.height - 1), box.low.y - 1, -1):
                eastward = two_way_run(base, Cell(x, y), EAST, width)
                southward = two_way_run(base, Cell(x, y), SOUTH, span)
                open_rows = (open_rows + 1) * (open_run(base, EAST, Cell(x - 1, y), width) == width)
                inner_rows = (inner_rows + 1) * (eastward >= width - 1)
                east_rows = (east_rows + 1) * (eastward == width)
                south_rows = (south_rows + 1) * (southward >= width)
                wider_rows = (wider_rows + 1) * (southward == span)
                if y > min(box.high.y, last_y):
                    continue
                self.bit_grid.set_open(
                    Cell(x, y), min(open_rows, inner_rows, south_rows + 1) >= height
                )
                if x < last_x:
                    set_both_ways(
                        self.passages, Cell(x, y), EAST, min(east_rows, wider_rows + 1) >= height
                    )
                if y < last_y:
                    set_both_ways(
                        self.passages, Cell(x, y), SOUTH, min(south_rows, inner_rows - 1) >= height
                    )
        return 0

    cdef void update_marks(self, int64_t first_edit) noexcept:
        """With costs nearly everywhere, the irregular cells are too many to be worth marking."""
        cdef const BitPlanes* planes = &self.bit_grid.planes
        cdef const Journal* journal = &self.terrain.journal
        cdef Costs costs = self.terrain.costs
        cdef int64_t number, most = costs.open_count // CELLS_PER_IRREGULAR
        cdef Cell edited
        if planes.layout != SQUARES or costs.weighted.count > most:
            self.is_marked = False
        elif not self.is_marked:
            self.mark_all()
        elif planes.irregular_count or costs.weighted.count or planes.exits or planes.links:
            for number in range(first_edit, journal.count):
                edited = edit_at(journal, number).cell
                self.mark(windows_near(planes.size, self.footprint, edited, MARKS_REACH))
        self.is_regular = self.is_marked and planes.irregular_count <= most and (
            4 * costs.step_costs.unit * costs.step_costs.lengths[DIAGONAL] * costs.open_count
            < out_of_range()  # jumps add up their units unchecked
        )

    cdef void mark_all(self) noexcept:
        """Look again at the cells that are marked, and round all that could make a mark."""
        cdef const BitPlanes* planes = &self.bit_grid.planes
        cdef const double* costs = self.terrain.costs.step_costs.cells
        cdef Size size = planes.size
        cdef int64_t index, count = size.width * size.height, row, x
        cdef int32_t y, block
        cdef LinkSlice listed
        cdef Link link
        cdef Cell cell
        if planes.irregular_count:
            for y in range(size.height):
                row, x = bit_of(planes, EAST, Cell(0, y)), 0
                while x < size.width:
                    self.mark(CellBox(Cell(x, y), Cell(x, y)))
                    x += 1 + run_from(planes.irregular, row + x + 1, False, size.width - x - 1)
        if planes.fenced != NULL:
            index = 0
            while (index := index + run_from(planes.fenced, index, False, count - index)) < count:
                self.mark(CellBox(cell_of(size, index), cell_of(size, index)))
                index += 1
        if planes.links != NULL:
            for block in range(planes.links.layout.count):
                listed = links_in(planes.links, block, False)
                for link in listed.items[:listed.count]:
                    self.mark(CellBox(link.cell, link.cell))
                    self.mark(CellBox(link.other, link.other))
        if costs != NULL:
            costs += index_of(size, self.cost_offset)
            for index in range(count - index_of(size, self.cost_offset)):
                if costs[index] != 1 and is_open(planes, cell := cell_of(size, index)):
                    self.mark(windows_near(size, Size(1, 1), cell, 1))
        self.is_marked, self.key = True, new_key()

    cdef void mark(self, CellBox box) noexcept:
        cdef const BitPlanes* planes = &self.bit_grid.planes
        cdef int32_t x, y
        cdef Cell cell
        for y in range(box.low.y, box.high.y + 1):
            for x in range(box.low.x, box.high.x + 1):
                cell = Cell(x, y)
                self.bit_grid.set_irregular(cell, is_open(planes, cell) and (
                    is_fenced(planes, index_of(planes.size, cell)) or self.is_near_cost(cell)
                    or links_at(planes.links, cell, False).count != 0
                    or links_at(planes.links, cell, True).count != 0
                ))

    cdef inline bint is_near_cost(self, Cell cell) noexcept:
        cdef const BitPlanes* planes = &self.bit_grid.planes
        cdef const double* costs = self.terrain.costs.step_costs.cells
        cdef int direction
        cdef Cell near
        if costs == NULL:
            return False
        costs += index_of(planes.size, self.cost_offset)
        for direction in range(NOWHERE + 1):
            near = cell_along(SQUARES, cell, direction)
            if is_open(planes, near) and costs[index_of(planes.size, near)] != 1:
                return True
        return False


cdef inline int set_both_ways(Passages passages, Cell cell, int direction, bint value) except -1:
    if passages.is_step_open(cell, direction) != value:
        passages.set_step(cell, direction, value)
        passages.set_step(cell_along(SQUARES, cell, direction), opposite(direction), value)
    return 0
