"""The map at its most open and cheapest since `prepare()`, on which landmarks are measured.

No path on the real map is cheaper than on its envelope, so their bounds hold through any edit.
Closing a cell or raising its cost changes nothing here, and neither does undoing that.
"""

cimport cython
from libc.stdint cimport int32_t

from fastmove._base.arrays cimport allocate
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._blocks cimport (
    BLOCK_CELLS, BLOCK_SIDE, block_of, blocks_over, layout_of, origin_of, place_in
)
from fastmove.paths.map._cells cimport Size, index_of, read_cell
from fastmove.paths.map._costs cimport cost_at
from fastmove.paths.search.blocks._relax cimport read_costs, read_open_rows

import numpy as np

from fastmove._base import checks
from fastmove.paths.map import _costs


@cython.final
cdef class Envelope:
    def __cinit__(self, BitGrid bit_grid not None, Costs costs not None):
        cdef int32_t block
        self.layout, self.bit_grid, self.costs = layout_of(bit_grid.planes.size), bit_grid, costs
        self.arrays = []
        self.open_rows = <uint16_t*>allocate(
            self.arrays, self.layout.count * BLOCK_SIDE * sizeof(uint16_t)
        )
        self.cost_pages = <double**>allocate(self.arrays, self.layout.count * sizeof(double*))
        for block in range(self.layout.count):
            origin = origin_of(&self.layout, block)
            read_open_rows(&bit_grid.planes, origin, self.open_rows + block * BLOCK_SIDE)

    cdef int keep_cost(self, Cell cell) except -1:
        """Copy the costs round a cell, before the map's own is edited."""
        cdef Size size = self.layout.size
        cdef int32_t[4] blocks
        cdef int32_t block
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            if self.cost_pages[block] == NULL:
                self.cost_pages[block] = <double*>allocate(
                    self.arrays, BLOCK_CELLS * sizeof(double)
                )
                read_costs(
                    self.costs.step_costs.cells, size.width, size, origin_of(&self.layout, block),
                    self.cost_pages[block],
                )
        return 0

    cdef bint take_in(self, Cell cell, bint is_open_now, double cost) noexcept:
        """Take in a cell's present state, and say whether that makes any step cheaper."""
        cdef bint opens = is_open_now and not self.has_open(cell), cheapens = False
        cdef int32_t[4] blocks
        cdef int32_t block, place
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            place = place_in(&self.layout, block, cell)
            self.open_rows[block * BLOCK_SIDE + place // BLOCK_SIDE] |= opens << place % BLOCK_SIDE
            if self.cost_pages[block] != NULL and cost < self.cost_pages[block][place]:
                self.cost_pages[block][place], cheapens = cost, True
        return opens or (cheapens and self.has_open(cell))

    cdef bint has_open(self, Cell cell) noexcept nogil:
        cdef int32_t block = block_of(&self.layout, cell)
        cdef int place = place_in(&self.layout, block, cell)
        return self.open_rows[block * BLOCK_SIDE + place // BLOCK_SIDE] >> place % BLOCK_SIDE & 1

    cdef BlockSource source(self, StepCosts units, bint weighted) noexcept nogil:
        """The envelope in the given units, with its costs or with every cost 1. It has no key."""
        cdef BlockSource source = BlockSource(
            0, &self.bit_grid.planes, units, self.layout.size, self.open_rows, NULL
        )
        if weighted:
            source.step_costs.cells = self.costs.step_costs.cells
            source.cost_pages = self.cost_pages
        return source

    def differences(self):
        """The cells that are more open or cheaper than on the map: (x, y, is open, cost) rows."""
        cdef const StepCosts* step_costs = &self.costs.step_costs
        cdef int32_t x, y, block
        cdef double cost, least
        rows = []
        for y in range(self.layout.size.height):
            for x in range(self.layout.size.width):
                block = block_of(&self.layout, Cell(x, y))
                least = cost = cost_at(step_costs, index_of(self.layout.size, Cell(x, y)))
                if self.cost_pages[block] != NULL:
                    least = self.cost_pages[block][place_in(&self.layout, block, Cell(x, y))]
                if least < cost or self.has_open(Cell(x, y)) != is_open(
                    &self.bit_grid.planes, Cell(x, y)
                ):
                    rows += x, y, self.has_open(Cell(x, y)), least
        return np.array(rows, dtype=np.float64).reshape(-1, 4)

    def restore(self, differences):
        """Take in what `differences` gave."""
        cdef Cell cell
        for x, y, was_open, cost in differences.tolist():
            cell = read_cell("a saved cell", (int(x), int(y)), self.layout.size)
            cost = checks.number("a saved cost", cost, _costs.MIN_COST, _costs.MAX_COST)
            self.keep_cost(cell)
            self.take_in(cell, was_open, cost)
