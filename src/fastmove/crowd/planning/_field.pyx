"""A crowd's flow field, which covers only as much of the map as its agents have needed.

A flood goes on, a ring at a time, for as long as someone waits for it. Each later one overwrites
the last in place. A cell points to one that is at least as new, so the directions never loop, and
distant agents can follow an old flood until they come within a newer one.

Ties between equal ways go to the lower direction, and between links to the lower exit. So nothing
depends on the order within a ring, which lets a save leave out the queue.
"""

cimport cython
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport lowest_bit
from fastmove._base.buckets cimport (
    NONE_DUE, add_to_bucket, clear_buckets, current_bucket, free_buckets, next_bucket, pop_due
)
from fastmove._base.vector cimport free_vector, pop_int, push
from fastmove.paths.map._bitgrid cimport is_open, legal_moves, neighbourhood_at
from fastmove.paths.map._cells cimport cell_of, index_of, inside
from fastmove.paths.map._costs cimport axis_of
from fastmove.paths.map._links cimport Link, LinkSlice, link_between, links_at
from fastmove.paths.map._moves cimport BY_LINK, NOWHERE, SOUTH_EAST, step_x, step_y

import numpy as np

from fastmove._base import state

cdef double CROWDING_COST = 2    # what a full cell adds to a cost of 1
cdef double MAX_CROWDING = 8     # a denser cell costs no more
cdef double OBSTACLE_COST = 200  # times the cost of a step, if held agents are in its way
cdef double MAX_COST_RATIO = 65_536  # of a cell to the cheapest
cdef double MAX_STEP = 2.0**29    # labels; so a way over all of the largest map is in range
cdef double MAX_LINK_CELLS = 1e20  # so that the distance along any way fits a float
cdef double SQRT_2 = 1.4142135623730951

cdef enum:
    LAST_FLOOD = 255

cdef tuple PAGE_KEYS = ("places", "cells", "exits", "arrival_exits")  # what `saved_pages` gives
cdef object FIELD_CELL = np.dtype(
    [
        ("label", "<i8"),
        ("distance", "<f4"),
        *[(name, "u1") for name in ("direction", "settled_in", "arrival", "reached_in")],
    ]
)
assert FIELD_CELL.itemsize == sizeof(FieldCell)


@cython.final
cdef class Field:
    def __cinit__(self, int width, int height):
        self.size, self.page_columns = Size(width, height), (width + PAGE_MASK) >> PAGE_BITS
        self.page_array = np.full(
            self.page_columns * ((height + PAGE_MASK) >> PAGE_BITS), NO_PAGE, dtype=np.int32
        )
        self.pages = <int32_t*>address(self.page_array)
        self.exits, self.arrival_exits = {}, {}
        self.flood, self.first_valid = 1, 2

    def __dealloc__(self):
        free_vector(&self.page_store)
        free_buckets(&self.queue)

    cdef int start(self, Cells seeds, Point goal, double least_cost) except -1:
        cdef Cell seed
        if self.flood == LAST_FLOOD:
            self.renumber()
        self.flood, self.shared = self.flood + 1, None
        self.goal, self.least_cost, self.settled, self.is_exhausted = goal, least_cost, 0, False
        clear_buckets(&self.queue)
        for seed in seeds.items[:seeds.count]:
            self.reach(seed, 0, NOWHERE)
        return 0

    cdef int64_t settle_ring(self, const FloodSource* source) except -1:
        """Settle the cells of one bucket, and say how many they are."""
        cdef Vector* bucket = current_bucket(&self.queue)
        cdef int64_t before = self.settled
        cdef int32_t index
        cdef Cell cell
        cdef FieldCell* entry
        self.shared = None
        while bucket.count:
            cell = cell_of(self.size, pop_int(bucket))
            entry = entry_at(self, cell)
            if entry.settled_in != self.flood:
                self.expand(source, cell, entry)
        self.is_exhausted = not next_bucket(&self.queue)
        while (index := pop_due(&self.queue)) != NONE_DUE:
            entry = entry_at(self, cell_of(self.size, index))
            if entry.settled_in != self.flood:
                add_to_bucket(&self.queue, entry.label >> RING_BITS, index)
        return self.settled - before

    cdef inline int expand(self, const FloodSource* source, Cell cell, FieldCell* entry) except -1:
        cdef int arrival = entry.arrival, direction, moves, free_moves
        cdef int neighbourhood = neighbourhood_at(source.planes, cell)
        cdef int32_t index = index_of(self.size, cell)
        cdef int64_t label = entry.label  # `entry` moves when a page is added
        cdef double cost = 1, per_cost = 1, crowding = 1, step_cost
        cdef Cell other
        if arrival < NOWHERE:
            entry.distance = (
                entry_at(self, Cell(cell.x - step_x(arrival), cell.y - step_y(arrival))).distance
                + <float>(SQRT_2 if arrival >= SOUTH_EAST else 1.0)
            )
        else:
            entry.distance = 0 if arrival == NOWHERE else self.settle_link(source, cell)
        entry.direction, entry.settled_in = arrival, self.flood
        self.settled += 1
        # Walkers come the other way, so a step out of this cell is one of theirs into it.
        if source.costs != NULL:
            cost, per_cost = source.costs[index], 1 / self.least_cost
        if source.crowding != NULL:
            crowding += CROWDING_COST * min(<double>source.crowding[index], MAX_CROWDING)
        moves = free_moves = source.planes.moves.onward[arrival][neighbourhood]
        if source.planes.exits != NULL or source.is_stretched:
            moves = free_moves = legal_moves(source.planes, cell, True)
        if source.free != NULL and neighbourhood_at(source.free, cell) != neighbourhood:
            moves = legal_moves(source.planes, cell, True)
            free_moves = is_open(source.free, cell) * legal_moves(source.free, cell, True)
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            other = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
            step_cost = cost
            if source.is_mean:
                step_cost = (cost + source.costs[index_of(self.size, other)]) / 2
            step_cost = max(1.0, step_cost * per_cost) * crowding
            if not free_moves >> direction & 1:
                step_cost *= OBSTACLE_COST
            step_cost = min(step_cost, MAX_COST_RATIO) * source.lengths[axis_of(direction)]
            self.reach(other, label + <int64_t>min(step_cost, MAX_STEP), direction)
        return 0 if source.links == NULL else self.reach_by_links(source, cell, label)

    cdef float settle_link(self, const FloodSource* source, Cell entry) except -1:
        """Have a cell take the link by which it was reached, and give its distance."""
        index = index_of(self.size, entry)
        self.exits[index] = self.arrival_exits[index]
        cdef Cell exit = cell_of(self.size, self.exits[index])
        cdef const Link* link = link_between(source.links, entry, exit)  # it may have gone since
        cdef double length = 0 if link == NULL else link.cost / source.shortest_step
        return entry_at(self, exit).distance + <float>min(length, MAX_LINK_CELLS)

    cdef int reach_by_links(self, const FloodSource* source, Cell exit, int64_t label) except -1:
        """A link counts as no less than the cheapest step, which is as wide as a bucket."""
        cdef LinkSlice links = links_at(source.links, exit, True)
        cdef int32_t exit_index = index_of(self.size, exit), index
        cdef const FieldCell* entry
        cdef int64_t total
        cdef double cost
        cdef Link link
        for link in links.items[:links.count]:
            if not is_open(source.planes, link.other):
                continue
            cost = link.cost / source.shortest_step
            cost = max(1.0, cost if source.costs == NULL else cost / self.least_cost)
            if source.free != NULL and not (
                is_open(source.free, exit) and is_open(source.free, link.other)
            ):
                cost *= OBSTACLE_COST
            total = label + <int64_t>min(cost * (1 << RING_BITS), MAX_STEP)
            entry, index = entry_at(self, link.other), index_of(self.size, link.other)
            if entry == NULL or entry.reached_in != self.flood or total < entry.label or (
                total == entry.label and entry.arrival == BY_LINK
                and exit_index < self.arrival_exits[index]
            ):
                self.arrival_exits[index] = exit_index
                self.reach(link.other, total, BY_LINK)
        return 0

    cdef inline int reach(self, Cell cell, int64_t label, int direction) except -1:
        cdef FieldCell* entry = entry_at(self, cell)
        if entry == NULL:
            self.add_page(
                &self.pages[(cell.y >> PAGE_BITS) * self.page_columns + (cell.x >> PAGE_BITS)]
            )
            entry = entry_at(self, cell)
        if entry.reached_in != self.flood or label < entry.label:
            add_to_bucket(&self.queue, label >> RING_BITS, index_of(self.size, cell))
            entry.label, entry.arrival, entry.reached_in = label, direction, self.flood
        elif label == entry.label and direction < entry.arrival:
            entry.arrival = direction
        return 0

    cdef int add_page(self, int32_t* page) except -1:
        cdef size_t page_size = PAGE_CELLS * sizeof(FieldCell)
        memset(push(&self.page_store, page_size), 0, page_size)
        page[0] = self.page_store.count - 1
        return 0

    cdef void renumber(self) noexcept:
        """Number the floods afresh. All cells are then out of date, but keep their directions."""
        cdef FieldCell* entry
        for entry in field_cells(self)[:self.page_store.count * PAGE_CELLS]:
            entry.reached_in, entry.settled_in = 0, entry.settled_in != NEVER_SETTLED
        self.flood, self.first_valid = 1, 2

    cdef void outdate(self) noexcept:
        self.first_valid, self.age = self.flood + 1, 0

    cdef bint meets(self, Cell low, Cell high) noexcept:
        """Whether it has a page over any cell from `low` to `high`, which may be off the map."""
        cdef int32_t column, row
        cdef int32_t right = min(high.x, self.size.width - 1) >> PAGE_BITS
        cdef int32_t bottom = min(high.y, self.size.height - 1) >> PAGE_BITS
        for row in range(max(low.y, 0) >> PAGE_BITS, bottom + 1):
            for column in range(max(low.x, 0) >> PAGE_BITS, right + 1):
                if self.pages[row * self.page_columns + column] != NO_PAGE:
                    return True
        return False

    cdef void clear(self) noexcept:
        memset(self.pages, NO_PAGE, len(self.page_array) * sizeof(int32_t))
        self.page_store.count, self.flood, self.first_valid, self.shared = 0, 1, 2, None

    def saved(self, bint for_snapshot):
        """The field as plain data. Snapshots share one copy of its pages until they change."""
        pages = self.shared or self.saved_pages()
        if for_snapshot:
            self.shared = pages
        return dict(
            **pages, flood=self.flood, first_valid=self.first_valid,
            goal=(self.goal.x, self.goal.y), least_cost=self.least_cost, settled=self.settled,
            ring=self.queue.number, is_exhausted=self.is_exhausted, awaited=self.awaited,
            age=self.age,
        )

    cdef dict saved_pages(self):
        cells = np.empty((self.page_store.count, PAGE_CELLS), dtype=FIELD_CELL)
        if self.page_store.count:
            memcpy(address(cells.view(np.uint8)), field_cells(self), cells.nbytes)
        places = np.flatnonzero(self.page_array != NO_PAGE).astype(np.int32)
        return dict(
            places=state.packed(places), cells=cells[self.page_array[places]].tobytes(),
            exits=packed_exits(self.exits), arrival_exits=packed_exits(self.arrival_exits),
        )

    def load(self, dict saved not None, bint for_snapshot):
        """Fill a new field, or one that shares the pages of `saved`. False if that is damaged."""
        self.flood, self.first_valid, self.age = saved["flood"], saved["first_valid"], saved["age"]
        self.goal.x, self.goal.y = saved["goal"]
        self.least_cost, self.settled = saved["least_cost"], saved["settled"]
        self.is_exhausted, self.awaited = saved["is_exhausted"], saved["awaited"]
        self.queue.number = saved["ring"]
        if not (0 < self.flood <= LAST_FLOOD and self.queue.number >= 0):
            return False
        if self.shared is None and not self.load_pages(saved):
            return False
        if for_snapshot:
            self.shared = {name: saved[name] for name in PAGE_KEYS}
        return True

    cdef bint load_pages(self, dict saved) except -1:
        cdef bytes cells = saved["cells"]
        cdef Py_ssize_t place, page_size = PAGE_CELLS * sizeof(FieldCell)
        places = state.unpacked(saved["places"]).tolist()
        if len(cells) != len(places) * page_size or not (
            places == sorted(set(places) & set(range(len(self.page_array))))
        ):
            return False
        for place in places:
            self.add_page(&self.pages[place])
        if places:
            memcpy(field_cells(self), <const char*>cells, len(cells))
        self.exits, self.arrival_exits = [
            dict(np.frombuffer(saved[name], "<i4").reshape(-1, 2).tolist())
            for name in ("exits", "arrival_exits")
        ]
        return all([load_page(self, place) for place in places])


cdef bytes packed_exits(dict exits):
    return np.array(sorted(exits.items()), "<i4").tobytes() if exits else b""


cdef bint load_page(Field field, int32_t place) except -1:
    """Queue the cells that the flood has yet to settle. False if any points off the field."""
    cdef int32_t number
    cdef Cell cell
    cdef const FieldCell* entry
    for number in range(PAGE_CELLS):
        cell = Cell(
            place % field.page_columns << PAGE_BITS | number & PAGE_MASK,
            place // field.page_columns << PAGE_BITS | number >> PAGE_BITS,
        )
        entry = entry_at(field, cell)
        if entry.settled_in != NEVER_SETTLED:
            if not has_parent(field, cell, entry.direction, field.exits):
                return False
        if entry.reached_in == field.flood and entry.settled_in != field.flood:
            if not has_parent(field, cell, entry.arrival, field.arrival_exits):
                return False
            if not 0 <= entry.label < 1LL << 55 or entry.label >> RING_BITS < field.queue.number:
                return False
            add_to_bucket(&field.queue, entry.label >> RING_BITS, index_of(field.size, cell))
    return True


cdef inline bint has_parent(Field field, Cell cell, int direction, dict exits) except -1:
    """Whether a cell is a seed, or the cell that it was reached from has been settled."""
    if direction > BY_LINK or not inside(field.size, cell.x, cell.y):
        return False
    if direction == BY_LINK:
        exit = exits.get(index_of(field.size, cell), -1)
        return 0 <= exit < field.size.width * field.size.height and (
            settled_in(field, cell_of(field.size, exit)) != NEVER_SETTLED
        )
    cell = Cell(cell.x - step_x(direction), cell.y - step_y(direction))
    return inside(field.size, cell.x, cell.y) and (
        direction == NOWHERE or settled_in(field, cell) != NEVER_SETTLED
    )
