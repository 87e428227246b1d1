"""All that a map stores: walls, costs, closed steps and links, and the journal of their edits."""

cimport cython
from libc.stdint cimport int32_t

from fastmove._base.arrays cimport allocate
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport index_of
from fastmove.paths.map._hexes cimport direction_to
from fastmove.paths.map._journal cimport COST, EDITS_KEPT, STEP, WALL, Edit, add_edit


def new_terrain(walkable, cost, rules):
    """The arguments are checked, and the terrain keeps `cost`."""
    cdef BitGrid bit_grid = BitGrid(walkable, rules.diagonals)
    cdef Costs costs = Costs(cost, rules)
    costs.recount(&bit_grid.planes)
    return Terrain(bit_grid, costs, Passages(walkable.shape[1], walkable.shape[0], rules.hex))


@cython.final
cdef class Terrain:
    def __cinit__(
        self, BitGrid bit_grid not None, Costs costs not None, Passages passages not None
    ):
        self.size, self.arrays = bit_grid.planes.size, []
        self.bit_grid, self.costs, self.passages = bit_grid, costs, passages
        passages.attach(bit_grid)

    cdef Terrain copy(self):
        return Terrain(self.bit_grid.copy(), self.costs.copy(), self.passages.copy())

    cdef double read(self, Setting setting) noexcept:
        cdef int32_t index = index_of(self.size, setting.cell)
        if setting.kind == WALL:
            return not is_open(&self.bit_grid.planes, setting.cell)
        if setting.kind == COST:
            return 1 if self.costs.cells == NULL else self.costs.cells[index]
        if setting.kind == STEP:
            return not self.passages.is_step_open(
                setting.cell, direction_to(setting.cell, setting.other)
            )
        return self.passages.link_cost(setting.cell, setting.other)

    cdef int make_room(self, EditKind kind) except -1:
        """After this, only a new link can fail to be written."""
        if self.journal.edits == NULL:
            self.journal.edits = <Edit*>allocate(self.arrays, EDITS_KEPT * sizeof(Edit), False)
        if kind == COST:
            self.costs.own_array(&self.bit_grid.planes)
        elif kind == STEP:
            self.passages.allocate_steps()
        return 0

    cdef int write(self, Setting setting, double value) except -1:
        """Call `finish_writing` after the last of some writes."""
        cdef double previous = self.read(setting)
        cdef Cell cell = setting.cell
        if value == previous:
            return 0
        self.make_room(setting.kind)
        if setting.kind == WALL:
            self.bit_grid.set_open(cell, not value)
            self.costs.count_cell(self.read(Setting(COST, cell, cell)), -1 if value else 1)
        elif setting.kind == COST:
            self.costs.cells[index_of(self.size, cell)] = value
            if is_open(&self.bit_grid.planes, cell):
                self.costs.count_cell(previous, -1)
                self.costs.count_cell(value, 1)
        elif setting.kind == STEP:
            self.passages.set_step(cell, direction_to(cell, setting.other), not value)
        else:
            self.passages.set_link(cell, setting.other, value)
            self.costs.count_link(previous, -1)
            self.costs.count_link(value, 1)
        add_edit(&self.journal, setting.kind, cell)
        if setting.kind >= STEP:
            add_edit(&self.journal, setting.kind, setting.other)
        return 0

    cdef void finish_writing(self) noexcept:
        self.passages.attach(self.bit_grid)
        self.costs.update(&self.bit_grid.planes)
