"""The ways between cells that walls alone do not decide: closed steps, hexes and links."""

cimport cython
from libc.stdint cimport int32_t

from fastmove._base.arrays cimport address
from fastmove.paths.map._cells cimport index_of, inside
from fastmove.paths.map._hexes cimport SQUARES, sides_of
from fastmove.paths.map._links cimport EXACT_UNIT, Link
from fastmove.paths.map._moves cimport EAST, SOUTH, direction_of, opposite, step_x, step_y

import numpy as np

from fastmove.paths.map._footprints import any_within

LAYOUTS = (None, "odd-r", "even-r", "odd-q", "even-q")
MAX_LINK_COST = 10_000  # a path then needs millions of links to overflow its units

cdef object LINK = np.dtype(
    [
        ("index", "i4"),
        ("other_index", "i4"),
        ("cell", "i4", 2),
        ("other", "i4", 2),
        ("cost", "f8"),
        ("units", "i8"),
    ],
    align=True,
)
assert LINK.itemsize == sizeof(Link)


@cython.final
cdef class Passages:
    def __cinit__(self, int width, int height, layout):
        self.size, self.link_costs = Size(width, height), {}
        self.layout = <Layout><int>LAYOUTS.index(layout)
        if layout is not None:
            self.allocate()

    @property
    def hex(self):
        return LAYOUTS[<int>self.layout]

    cdef int allocate(self) except -1:
        """Start with every step open."""
        if self.step_array is None:
            self.step_array = np.tile(open_steps(self.layout, self.size), (2, 1, 1))
            self.exits = <uint8_t*>address(self.step_array[0])
            self.entries = <uint8_t*>address(self.step_array[1])
        return 0

    def closed_steps(self):
        """(n, 2, 2): the cell that each leaves, and the one that it would enter."""
        steps = [np.empty((0, 2, 2), dtype=np.int32)]
        if self.closed_count:
            closed = open_steps(self.layout, self.size) & ~self.step_array[0]
            for direction in range(4 if self.layout == SQUARES else 8):
                cells = np.argwhere(closed >> direction & 1)[:, None, ::-1]
                steps.append(cells + [(0, 0), (step_x(direction), step_y(direction))])
        return np.concatenate(steps).astype(np.int32)

    cdef bint set_step(self, Cell cell, int direction, bint is_open) except -1:
        """The step crosses a side. Says whether that changed it."""
        if is_open and self.step_array is None:
            return False
        self.allocate()
        if (self.exits[index_of(self.size, cell)] >> direction & 1) == is_open:
            return False
        self.write_step(cell, direction, is_open)
        self.closed_count += -1 if is_open else 1
        if self.layout == SQUARES:  # the side's two ends
            cell = Cell(cell.x + (direction == EAST), cell.y + (direction == SOUTH))
            self.update_diagonals(cell)
            self.update_diagonals(Cell(cell.x + (direction & 1), cell.y + (~direction & 1)))
        return True

    cdef inline void write_step(self, Cell cell, int direction, bint is_open) noexcept:
        cdef int32_t index = index_of(self.size, cell), back = opposite(direction)
        self.exits[index] = self.exits[index] & ~(1 << direction) | is_open << direction
        index += step_y(direction) * self.size.width + step_x(direction)
        self.entries[index] = self.entries[index] & ~(1 << back) | is_open << back

    cdef void update_diagonals(self, Cell corner) noexcept:
        """A diagonal through a cell's top left corner needs both ways round that to be open.

        If one were enough, a path would leak through where a thin wall meets a pillar.
        """
        cdef int direction, across, along, dx, dy
        cdef int32_t index
        cdef Cell cell
        if not (corner.x and corner.y and inside(self.size, corner.x, corner.y)):
            return
        for direction in range(4, 8):
            dx, dy = step_x(direction), step_y(direction)
            across, along = direction_of(dx, 0), direction_of(0, dy)
            cell = Cell(corner.x - (dx > 0), corner.y - (dy > 0))
            index = index_of(self.size, cell)
            self.write_step(cell, direction, 1 & (
                self.exits[index] >> across & self.exits[index + dx] >> along
                & self.exits[index] >> along & self.exits[index + dy * self.size.width] >> across
            ))

    cdef bint set_link(self, Cell start, Cell end, object cost) except -1:
        """`cost` is None to remove it. Says whether that changed it."""
        key = (start.x, start.y), (end.x, end.y)
        if self.link_costs.get(key) == cost:
            return False
        self.allocate()
        if cost is None:
            del self.link_costs[key]
        else:
            self.link_costs[key] = cost
        self.link_arrays = None
        return True

    cdef int attach(self, BitGrid bit_grid) except -1:
        """Show a map's planes what there is now. With nothing, they are plain again."""
        cdef bint is_plain = self.layout == SQUARES and not (self.closed_count or self.link_costs)
        if self.link_costs and self.link_arrays is None:
            self.list_links()
        bit_grid.passages, bit_grid.planes.layout = self, self.layout
        bit_grid.planes.exits = NULL if is_plain else self.exits
        bit_grid.planes.entries = NULL if is_plain else self.entries
        bit_grid.planes.links = &self.links if self.link_costs else NULL
        return 0

    cdef int list_links(self) except -1:
        cells = np.array(list(self.link_costs), dtype=np.int32)
        indices = cells @ np.int32([1, self.size.width])
        ends, arrays = np.zeros(self.size.width * self.size.height, dtype=np.uint8), []
        for end in range(2):
            links = np.empty(len(cells), dtype=LINK)
            links["index"], links["other_index"] = indices[:, end], indices[:, 1 - end]
            links["cell"], links["other"] = cells[:, end], cells[:, 1 - end]
            links["cost"] = list(self.link_costs.values())
            links["units"] = np.rint(links["cost"] * EXACT_UNIT)
            arrays.append(links[np.lexsort((links["other_index"], links["index"]))])
            ends[indices[:, end]] |= 1 << end
        for end in range(2):
            self.links.lists[end] = <const Link*>address(arrays[end].view(np.uint8))
        self.links.count, self.links.ends = len(cells), <const uint8_t*>address(ends)
        self.link_arrays, self.end_array = arrays, ends
        return 0

    cdef BitGrid eroded(self, object fits, str rule, Size footprint):
        """The map of a box, to which a step that is closed either way is a wall.

        `fits` says where the box covers only open cells.
        """
        walls = ~(self.step_array[0] & self.step_array[1])
        east, south = walls >> EAST & 1 != 0, walls >> SOUTH & 1 != 0
        cdef int width = footprint.width, height = footprint.height
        sealed = any_within(east, width - 1, height) | any_within(south, width, height - 1)
        cdef Passages passages = Passages(self.size.width, self.size.height, None)
        cdef BitGrid bit_grid = BitGrid(fits & ~sealed, rule)
        cdef const int32_t[:, :] cells
        cdef Py_ssize_t number
        cdef Cell cell
        cdef int direction
        for direction, crossed in (
            (EAST, any_within(east, width, height) | any_within(south, width + 1, height - 1)),
            (SOUTH, any_within(south, width, height) | any_within(east, width - 1, height + 1)),
        ):
            cell = Cell(self.size.width - step_x(direction), self.size.height - step_y(direction))
            cells = np.argwhere(crossed[:cell.y, :cell.x]).astype(np.int32)
            for number in range(len(cells)):
                cell = Cell(cells[number, 1], cells[number, 0])
                passages.set_step(cell, direction, False)
                cell = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
                passages.set_step(cell, opposite(direction), False)
        passages.attach(bit_grid)
        bit_grid.sealed = sealed
        return bit_grid


cdef object open_steps(Layout layout, Size size):
    """[y, x]: the bits of the directions to each cell's neighbours, on the map or off it."""
    pattern = np.uint8([[sides_of(layout, Cell(x, y)) for x in range(2)] for y in range(2)])
    return np.tile(pattern, (size.height // 2 + 1, size.width // 2 + 1))[:size.height, :size.width]
