"""The ways between cells that walls alone do not decide: closed steps, hexes and links."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memmove

from fastmove._base.arrays cimport address, allocate
from fastmove._base.bits cimport put_bit
from fastmove._base.vector cimport Vector, free_vector, push, reserve
from fastmove.paths.map._blocks cimport block_of, layout_of
from fastmove.paths.map._cells cimport index_of, inside
from fastmove.paths.map._hexes cimport SQUARES, cell_along, direction_to, sides_of
from fastmove.paths.map._links cimport (
    Link, LinkSlice, count_before, is_listed_at, link_between, links_at, links_in
)
from fastmove.paths.map._moves cimport EAST, SOUTH, direction_of, opposite, step_x, step_y

import numpy as np

LAYOUTS = (None, "odd-r", "even-r", "odd-q", "even-q")


@cython.final
@cython.no_gc_clear  # `__dealloc__` reads the arrays
cdef class Passages:
    def __cinit__(self, int width, int height, layout):
        self.size, self.arrays = Size(width, height), []
        self.links.layout = layout_of(self.size)
        self.layout = <Layout><int>LAYOUTS.index(layout)
        if layout is not None:
            self.allocate_steps()

    def __dealloc__(self):
        cdef int32_t number
        if self.links.lists[0] != NULL:
            for number in range(2 * self.links.layout.count):
                free_vector(&self.links.lists[0][number])

    cdef Passages copy(self):
        cdef Passages twin = Passages(self.size.width, self.size.height, self.hex)
        cdef const int32_t[:, :, :] closed = self.closed_steps()
        cdef Py_ssize_t number
        cdef Cell cell
        for number in range(len(closed)):
            cell = Cell(closed[number, 0, 0], closed[number, 0, 1])
            twin.set_step(
                cell, direction_to(cell, Cell(closed[number, 1, 0], closed[number, 1, 1])), False
            )
        for (start, end), cost in self.link_costs().items():
            twin.set_link(Cell(start[0], start[1]), Cell(end[0], end[1]), cost)
        return twin

    @property
    def hex(self):
        return LAYOUTS[<int>self.layout]

    @property
    def has_links(self):
        return self.links.count > 0

    cdef void attach(self, BitGrid bit_grid) noexcept:
        """Show a map's planes what there is now."""
        cdef bint has_steps = self.layout != SQUARES or self.closed_count
        bit_grid.passages, bit_grid.planes.layout = self, self.layout
        bit_grid.planes.exits = self.exits if has_steps else NULL
        bit_grid.planes.entries = self.entries if has_steps else NULL
        bit_grid.planes.fenced = self.fenced if has_steps else NULL
        bit_grid.planes.links = &self.links if self.links.count else NULL

    cdef int allocate_steps(self) except -1:
        """Start with every step open."""
        if self.step_array is None:
            self.fenced = allocate_bits(self.arrays, self.size.width * self.size.height)
            self.step_array = np.tile(open_steps(self.layout, self.size), (2, 1, 1))
            self.exits = <uint8_t*>address(self.step_array)
            self.entries = self.exits + self.size.width * self.size.height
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

    cdef inline bint is_step_open(self, Cell cell, int direction) noexcept:
        return self.exits == NULL or self.exits[index_of(self.size, cell)] >> direction & 1

    cdef int set_step(self, Cell cell, int direction, bint is_open) except -1:
        """The step crosses a side."""
        if self.is_step_open(cell, direction) == is_open:
            return 0
        self.allocate_steps()
        self.write_step(cell, direction, is_open)
        self.closed_count += -1 if is_open else 1
        if self.layout == SQUARES:  # the side's two ends
            cell = Cell(cell.x + (direction == EAST), cell.y + (direction == SOUTH))
            self.update_diagonals(cell)
            self.update_diagonals(Cell(cell.x + (direction & 1), cell.y + (~direction & 1)))
        return 0

    cdef inline void write_step(self, Cell cell, int direction, bint is_open) noexcept:
        cdef Cell[2] ends = [cell, cell_along(SQUARES, cell, direction)]
        cdef uint8_t* steps
        cdef int32_t index
        cdef int end, sides
        for end in range(2):
            index, steps = index_of(self.size, ends[end]), self.entries if end else self.exits
            steps[index] = steps[index] & ~(1 << direction) | is_open << direction
            sides = 0xFF if self.layout == SQUARES else sides_of(self.layout, ends[end])
            put_bit(self.fenced, index, self.exits[index] & self.entries[index] != sides)
            direction = opposite(direction)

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

    def link_costs(self):
        """A new dict of each link's cost, by the (x, y) that it leaves and that it enters."""
        cdef LinkSlice listed
        cdef int32_t block
        cdef Link link
        costs = {}
        if self.links.count:
            for block in range(self.links.layout.count):
                listed = links_in(&self.links, block, False)
                for link in listed.items[:listed.count]:
                    costs[(link.cell.x, link.cell.y), (link.other.x, link.other.y)] = link.cost
        return costs

    cdef double link_cost(self, Cell start, Cell end) noexcept:
        """Infinite if there is no such link."""
        cdef const Link* link = link_between(&self.links if self.links.count else NULL, start, end)
        return INFINITY if link == NULL else link.cost

    cdef int set_link(self, Cell start, Cell end, double cost) except -1:
        """An infinite cost removes a link, which must be there."""
        cdef Links* links = &self.links
        cdef size_t blocks = links.layout.count
        cdef int way
        if cost == INFINITY:
            unlist_link(links, start, end, False)
            unlist_link(links, end, start, True)
            links.count -= 1
            return 0
        if links.lists[0] == NULL:
            for way in range(2):
                links.occupied[way] = allocate_bits(self.arrays, blocks)
                links.ends[way] = allocate_bits(self.arrays, self.size.width * self.size.height)
            links.lists[0] = <Vector*>allocate(self.arrays, 2 * blocks * sizeof(Vector))
            links.lists[1] = links.lists[0] + blocks
        cdef bint is_new = link_between(links, start, end) == NULL
        reserve(&links.lists[1][block_of(&links.layout, end)], 1, sizeof(Link))  # so both or none
        list_link(links, Link(start, end, cost), False)
        list_link(links, Link(end, start, cost), True)
        links.count += is_new
        return 0


cdef uint64_t* allocate_bits(list owner, size_t count) except NULL:
    """With room for reading a word from the last."""
    return <uint64_t*>allocate(owner, count // 8 + 2 * sizeof(uint64_t))


cdef object open_steps(Layout layout, Size size):
    """[y, x]: the bits of the directions to each cell's neighbours, on the map or off it."""
    pattern = np.uint8([[sides_of(layout, Cell(x, y)) for x in range(2)] for y in range(2)])
    return np.tile(pattern, (size.height // 2 + 1, size.width // 2 + 1))[:size.height, :size.width]


cdef int list_link(Links* links, Link link, bint backward) except -1 nogil:
    """Add a link to one of its two lists, or change its cost there."""
    cdef int32_t block = block_of(&links.layout, link.cell)
    cdef Vector* vector = &links.lists[backward][block]
    cdef Py_ssize_t place = count_before(links_in(links, block, backward), link.cell, link.other)
    cdef Link* items
    if not is_listed_at(links_in(links, block, backward), place, link.cell, link.other):
        push(vector, sizeof(Link))
        items = <Link*>vector.items
        memmove(items + place + 1, items + place, (vector.count - 1 - place) * sizeof(Link))
    (<Link*>vector.items)[place] = link
    put_bit(links.occupied[backward], block, True)
    put_bit(links.ends[backward], index_of(links.layout.size, link.cell), True)
    return 0


cdef void unlist_link(Links* links, Cell cell, Cell other, bint backward) noexcept nogil:
    cdef int32_t block = block_of(&links.layout, cell)
    cdef Vector* vector = &links.lists[backward][block]
    cdef Link* items = <Link*>vector.items
    cdef Py_ssize_t place = count_before(links_in(links, block, backward), cell, other)
    vector.count -= 1
    memmove(items + place, items + place + 1, (vector.count - place) * sizeof(Link))
    put_bit(links.occupied[backward], block, vector.count > 0)
    put_bit(
        links.ends[backward], index_of(links.layout.size, cell),
        links_at(links, cell, backward).count > 0,
    )
