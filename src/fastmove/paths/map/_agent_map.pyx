"""The map for one size of agent: a cell is open if the agent fits with its top left there."""

cimport cython
from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport open_run
from fastmove.paths.map._moves cimport EAST


@cython.final
cdef class AgentMap:
    def __cinit__(self, BitGrid bit_grid not None, int width, int height):
        """`bit_grid` is already eroded by the agent's `width` and `height`."""
        self.bit_grid = bit_grid
        self.regions = Regions()
        self.footprint = Size(width, height)

    cdef AgentMap copy(self):
        return AgentMap(self.bit_grid.copy(), self.footprint.width, self.footprint.height)

    cdef void update_cell(self, const BitPlanes* base, Cell cell) noexcept:
        """Apply a change to one cell of the base map."""
        cdef int32_t x, y, rows
        cdef int32_t top = max(0, cell.y - self.footprint.height + 1)
        cdef int32_t bottom = min(base.size.height, cell.y + self.footprint.height)
        cdef bint wide_enough
        for x in range(max(0, cell.x - self.footprint.width + 1), cell.x + 1):
            rows = 0  # how many rows from y downwards have room for the agent
            for y in range(bottom - 1, top - 1, -1):
                wide_enough = (
                    open_run(base, EAST, Cell(x - 1, y), self.footprint.width)
                    == self.footprint.width
                )
                rows = rows + 1 if wide_enough else 0
                if y <= cell.y and (self.bit_grid.sealed is None or not self.bit_grid.sealed[y, x]):
                    self.bit_grid.set_open(Cell(x, y), rows >= self.footprint.height)
