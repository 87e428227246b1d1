"""A flow field's labels: flooded by blocks, repaired after edits, and written to its two arrays.

A cheaper step only needs its blocks relaxed again. A dearer or closed one first takes the labels
from all the cells whose directions lead through it. Either way the arrays end up as a new flood
would leave them, since labels are exact and directions follow from labels alone: a cell stays if
it is a goal that nothing undercuts, or else takes its first tight step, or else its first link.

In an outward field the directions run against the steps and links that they stand for.
"""

cimport cython
from libc.math cimport floor
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memset

from fastmove._base.arrays cimport address, allocate
from fastmove._base.bits cimport lowest_bit
from fastmove._base.vector cimport Vector, count_below, free_vector, ints_of
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.fields._field_arrays cimport (
    FieldArrays, LongStep, ShortStep, set_step_at, step_at, write_block, write_costs
)
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._blocks cimport BLOCK_CELLS, BLOCK_SIDE, BlockLayout, block_of, layout_of
from fastmove.paths.map._cells cimport (
    Cell, CellList, Cells, Size, append_cell, bounds_of, cell_of, cells_of, index_of, inside,
    same_cell
)
from fastmove.paths.map._costs cimport (
    NOT_WHOLE, Costs, StepCosts, coarsen, link_units, open_length, out_of_range, step_units
)
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._journal cimport CellBox, edit_at, is_worth_reading, windows_near
from fastmove.paths.map._links cimport Link, Links, LinkSlice, links_at, links_in, next_with_links
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.search._blocking cimport Blocking
from fastmove.paths.search._query cimport (
    Query, free_moves, is_free, set_default_options, set_map, set_units
)
from fastmove.paths.search._searcher cimport Searcher
from fastmove.paths.search.blocks._block_search cimport BlockSearch, LabelStore, tight_steps_after
from fastmove.paths.search.blocks._geometry cimport blocks_over, origin_of, own_extent, place_in
from fastmove.paths.search.blocks._relax cimport needs_wide_labels, set_infinite, set_label

import numpy as np


cdef enum:
    # Past this share of the map, a new flood is quicker than a repair.
    CELLS_PER_REPAIRED = 16
    SMALL_REPAIR = 1024     # cells; always repaired
    BLOCKS_WITH_GIL = 2048  # a millisecond or two of writing

cdef ShortStep[256] CHOICES  # straight steps come first
for bits in range(1, 256):
    CHOICES[bits] = ShortStep(step_x(lowest_bit(bits)), step_y(lowest_bit(bits)))
del bits


cdef struct Way:  # out of a cell
    Cell step
    int64_t label
    bint is_link


@cython.final
cdef class FieldFlood:
    cdef readonly NavMap nav_map
    cdef readonly object direction
    cdef readonly list hops    # the indices of the cells whose directions are links
    cdef BlockLayout layout
    cdef int agent_size
    cdef bint outward
    cdef list inputs           # own the goals, their values and the distances
    cdef const int64_t* goals  # indices, in order
    cdef const double* values  # one for each, less `least_value`; or NULL for zeros
    cdef Py_ssize_t goal_count
    cdef double least_value    # a whole number
    cdef int fraction          # the finest of the values'
    cdef Cell farthest         # columns and rows from the box round the goals to the far corner
    cdef Blocking blocking     # or None
    cdef Query query

    cdef list stored           # own the labels
    cdef LabelStore store
    cdef FieldArrays arrays
    cdef bint has_labels       # whether the arrays match those, as of `edits_seen`
    cdef int64_t edits_seen
    cdef Vector blanked        # of Cell

    def __cinit__(
        self, NavMap nav_map not None, CellList goals not None, values, CellList blocked not None,
        int agent_size, bint outward, distance, direction,
    ):
        """The arguments are checked against the shape of `distance`."""
        cdef Size size = nav_map.size
        if direction.dtype not in (np.int8, np.int16) or (
            distance.dtype, distance.shape, direction.shape
        ) != (np.float64, (size.height, size.width), (size.height, size.width, 2)):
            raise ValueError("this flow field does not match its grid")
        self.nav_map, self.layout, self.agent_size = nav_map, layout_of(size), agent_size
        self.inputs, self.direction, self.hops, self.outward = [distance], direction, [], outward
        cdef Cell low, high
        if goals.cells.count:
            bounds_of(goals.cells, &low, &high)
            self.farthest = Cell(max(low.x, size.width - high.x), max(low.y, size.height - high.y))
        self.arrays.layout, self.arrays.choices = self.layout, CHOICES
        self.arrays.distances = <double*>address(distance)
        self.read_goals(goals.array @ np.int64([1, size.width]), values)
        set_default_options(&self.query)
        if blocked.cells.count:
            self.blocking = Blocking(size.width, size.height)
            self.query.planes = &nav_map.terrain.bit_grid.planes
            self.query.blocked.cells = blocked.cells
            self.query.footprint = Size(agent_size, agent_size)
            self.blocking.lay_mask(
                &self.query, goals.cells if outward else Cells(NULL, 0), Cells(NULL, 0)
            )

    def __dealloc__(self):
        free_vector(&self.blanked)

    cdef int read_goals(self, indices, values) except -1:
        cdef Costs costs = self.nav_map.terrain.costs
        cdef Py_ssize_t number
        if values is not None:
            if values.max(initial=0) == np.inf:
                indices, values = indices[values != np.inf], values[values != np.inf]
            self.least_value = floor(values.min()) if len(values) else 0
            values = values - self.least_value
        if not (indices[:len(indices) - 1] <= indices[1:]).all():
            order = np.argsort(indices)
            indices, values = indices[order], None if values is None else values[order]
        self.inputs += indices, values
        self.goals, self.goal_count = <int64_t*>address(indices), len(indices)
        if values is not None:
            self.values = <double*>address(values)
            for number in range(self.goal_count):
                self.fraction = max(self.fraction, costs.fraction_of_sum(self.values[number]))
                if self.fraction == NOT_WHOLE:
                    break
        return 0

    def update(self):
        """Bring the arrays up to date, and give the map's version. If this raises, they are not."""
        cdef FieldArrays* arrays = &self.arrays
        cdef bint repairable = self.has_labels
        cdef StepCosts units
        cdef double length
        with self.nav_map.lock:
            set_map(&self.query, self.nav_map.square_agent_map(self.agent_size))
            units = self.nav_map.terrain.costs.units_for(self.fraction, False)
            set_units(&self.query, &units)
            repairable &= (
                (arrays.unit, arrays.rounding, arrays.free_mask)
                == (units.unit, units.rounding, units.free_mask)
            )
            self.has_labels = False
            if self.direction.itemsize == 1 and self.nav_map.terrain.passages.has_links:
                self.direction, repairable = np.empty(self.direction.shape, np.int16), False
            arrays.short_steps, arrays.long_steps = <ShortStep*>address(self.direction), NULL
            if self.direction.itemsize == 2:
                arrays.short_steps, arrays.long_steps = NULL, <LongStep*>arrays.short_steps
            if not (repairable and self.repair(self.block_search(arrays.wide))):
                length = open_length(&units, self.farthest.x, self.farthest.y)
                if needs_wide_labels(&units, length) or not self.flood(self.block_search(False)):
                    while not self.flood(self.block_search(True)):
                        coarsen(&self.query.step_costs)
            self.write_hops(self.block_search(arrays.wide))
            self.edits_seen, self.has_labels = self.query.journal.count, True
            return self.nav_map.version

    cdef inline BlockSearch block_search(self, bint wide):
        return (<Searcher>self.nav_map.searcher()).block_search(wide)

    cdef bint flood(self, BlockSearch search) except -1:
        """Start afresh. False if the labels run out of range, with nothing written."""
        cdef const StepCosts* units = &self.query.step_costs
        cdef size_t count = self.layout.count, border_size = BLOCK_SIDE * search.kernels.label_size
        cdef Py_ssize_t number
        cdef int32_t block
        cdef char* labels
        if self.stored is None or search.wide != self.arrays.wide:
            self.stored, stored = None, []
            self.store.blocks = allocate(stored, count * search.block_size, False)
            self.store.borders = allocate(stored, 2 * count * border_size, False)
            self.store.border_stride, self.stored = border_size, stored
            self.arrays.blocks, self.arrays.block_size = self.store.blocks, search.block_size
            self.arrays.wide = search.wide
        self.arrays.unit, self.arrays.floor = units.unit, self.least_value * units.unit
        self.arrays.rounding, self.arrays.free_mask = units.rounding, units.free_mask
        set_infinite(self.store.borders, 2 * count * BLOCK_SIDE, search.wide)
        self.store.resumes = False
        search.begin(&self.query, &self.store, self.outward)
        for number in range(self.goal_count):
            if not self.seed(search, number):
                return False
        search.run(INT64_MAX, NULL)
        if search.is_out_of_range():
            return False
        for block in range(self.layout.count):
            if not search.states[block].is_relaxed:
                labels = self.store.blocks + block * search.block_size
                set_infinite(labels, BLOCK_CELLS, search.wide)
                memset(tight_steps_after(labels, search.wide), 0, BLOCK_CELLS)
        if self.layout.count <= BLOCKS_WITH_GIL:
            self.write_all(search)
        else:
            with nogil:
                self.write_all(search)
        return True

    cdef inline bint seed(self, BlockSearch search, Py_ssize_t number) except -1:
        """Give a goal its value. False if that is out of range."""
        cdef Cell cell = cell_of(self.layout.size, self.goals[number])
        if is_free(&self.query, cell):
            search.add_seed(cell, self.goal_label(number))
        return self.goal_label(number) < search.kernels.infinity

    cdef inline int64_t goal_label(self, Py_ssize_t number) noexcept nogil:
        if self.values == NULL:
            return 0
        return <int64_t>min(self.values[number] * self.arrays.unit + 0.5, <double>out_of_range())

    cdef int64_t own_label(self, int32_t index) noexcept:
        """What a cell has as a goal, or INT64_MAX."""
        cdef Py_ssize_t number = count_below(self.goals, self.goal_count, index)
        cdef int64_t least = INT64_MAX
        while number < self.goal_count and self.goals[number] == index:
            least = min(least, self.goal_label(number))
            number += 1
        return least

    cdef bint repair(self, BlockSearch search) except -1:
        """Apply the edits since the last update. False if that takes a new flood."""
        cdef Size size = self.layout.size
        cdef int64_t number, block
        cdef int32_t x, y
        cdef CellBox box
        cdef Cell cell
        if not is_worth_reading(self.query.journal, self.edits_seen, size, self.query.footprint):
            return False
        self.store.resumes, self.blanked.count = True, 0
        search.begin(&self.query, &self.store, self.outward)
        for number in range(self.edits_seen, self.query.journal.count):
            cell = edit_at(self.query.journal, number).cell
            box = windows_near(size, self.query.footprint, cell, 1)
            for y in range(box.low.y, box.high.y + 1):
                for x in range(box.low.x, box.high.x + 1):
                    self.review(search, Cell(x, y))
        if not self.blank_followers(search):
            return False
        for cell in cells_of(&self.blanked).items[:self.blanked.count]:
            self.refill(search, cell)
        search.run(INT64_MAX, NULL)
        if search.is_out_of_range():
            return False
        for number in self.hops:
            set_step_at(&self.arrays, <int32_t>number, Cell(0, 0))
        for block in ints_of(&search.relaxed)[:search.relaxed.count]:
            self.write_around(search, <int32_t>block)
        return True

    cdef int review(self, BlockSearch search, Cell cell) except -1:
        """Queue a cell beside an edit, and blank it unless its direction still gives its label."""
        cdef int64_t label = search.label_at(cell)
        cdef int32_t index = index_of(self.layout.size, cell), block
        cdef Cell step = step_at(&self.arrays, index)
        cdef int32_t[4] blocks
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            search.unsettle(block, 0)
        if label == search.kernels.infinity:
            return self.refill(search, cell)
        if not is_free(&self.query, cell):
            return self.blank(search, cell)
        if (step.x or step.y) and self.best_way(search, cell, &step).label > label:
            self.blank(search, cell)
        return 0

    cdef int blank(self, BlockSearch search, Cell cell) except -1:
        """Make a cell's label infinite wherever it is kept, and queue its blocks."""
        cdef int64_t label = search.label_at(cell), infinity = search.kernels.infinity
        cdef int32_t[4] blocks
        cdef int32_t block, place
        if label == infinity:
            return 0
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            place = place_in(&self.layout, block, cell)
            set_label(self.store.blocks + block * search.block_size, place, search.wide, infinity)
            if place < BLOCK_SIDE:
                set_label(self.store.borders, 2 * block * BLOCK_SIDE + place, search.wide, infinity)
            if place % BLOCK_SIDE == 0:
                place = (2 * block + 1) * BLOCK_SIDE + place // BLOCK_SIDE
                set_label(self.store.borders, place, search.wide, infinity)
            search.unsettle(block, label)
        return append_cell(&self.blanked, cell)

    cdef bint blank_followers(self, BlockSearch search) except -1:
        """Blank the cells whose directions lead into blanked ones. False if there are too many."""
        cdef Size size = self.layout.size
        cdef Py_ssize_t most = SMALL_REPAIR + size.width * size.height // CELLS_PER_REPAIRED
        cdef Py_ssize_t done = 0
        cdef LinkSlice links
        cdef const Link* link
        cdef Cell cell
        cdef int direction
        while done < self.blanked.count <= most:
            cell = cells_of(&self.blanked).items[done]
            done += 1
            for direction in range(8):
                self.blank_if_led(search, cell_along(SQUARES, cell, direction), cell)
            links = links_at(self.query.planes.links, cell, not self.outward)
            for link in links.items[:links.count]:
                self.blank_if_led(search, link.other, cell)
        return self.blanked.count <= most

    cdef inline int blank_if_led(self, BlockSearch search, Cell cell, Cell ahead) except -1:
        if inside(self.layout.size, cell.x, cell.y) and same_cell(
            step_at(&self.arrays, index_of(self.layout.size, cell)),
            Cell(ahead.x - cell.x, ahead.y - cell.y),
        ):
            self.blank(search, cell)
        return 0

    cdef int refill(self, BlockSearch search, Cell cell) except -1:
        """A cell with no label may get one from outside its block: as a goal, or by a link."""
        cdef LinkSlice links = links_at(self.query.planes.links, cell, self.outward)
        cdef int64_t label = self.own_label(index_of(self.layout.size, cell))
        cdef const Link* link
        if label != INT64_MAX and is_free(&self.query, cell):
            search.add_seed(cell, label)
        for link in links.items[:links.count]:
            search.unsettle(block_of(&self.layout, link.other), 0)
        return 0

    cdef Way best_way(self, BlockSearch search, Cell cell, const Cell* only_step) noexcept:
        """The first of a cell's cheapest steps and links, given the labels at their far ends."""
        cdef const StepCosts* step_costs = &self.query.step_costs
        cdef LinkSlice links = links_at(self.query.planes.links, cell, self.outward)
        cdef int direction, moves = free_moves(&self.query, cell, self.outward)
        cdef Way best = Way(Cell(0, 0), INT64_MAX, False)
        cdef const Link* link
        cdef int32_t left, entered
        cdef Cell ahead
        for direction in range(8):
            if moves >> direction & 1:
                ahead = cell_along(SQUARES, cell, direction)
                left, entered = index_of(self.layout.size, cell), index_of(self.layout.size, ahead)
                if self.outward:
                    left, entered = entered, left
                try_way(
                    &best, search, cell, ahead, step_units(step_costs, left, entered, direction),
                    only_step,
                )
        cdef int64_t by_steps = best.label
        for link in links.items[:links.count]:
            if is_free(&self.query, link.other):
                try_way(
                    &best, search, cell, link.other, link_units(step_costs, link.cost), only_step
                )
        best.is_link = best.label < by_steps
        return best

    cdef void write_all(self, BlockSearch search) noexcept nogil:
        cdef int32_t block
        for block in range(self.layout.count):
            write_block(&self.arrays, block)
        self.write_goals(search, 0, self.layout.size.width * self.layout.size.height)

    cdef void write_around(self, BlockSearch search, int32_t block) noexcept:
        """A block, and the unchanged ones that own its other borders."""
        cdef Cell first = cell_of(Size(self.layout.columns, self.layout.rows), block), origin
        cdef int32_t column, row, other, y, index
        cdef Size extent
        for row in range(first.y, min(first.y + 2, self.layout.rows)):
            for column in range(first.x, min(first.x + 2, self.layout.columns)):
                other = row * self.layout.columns + column
                if other == block or not search.states[other].is_relaxed:
                    write_block(&self.arrays, other)
                    origin = origin_of(&self.layout, other)
                    extent = own_extent(self.layout.size, origin)
                    for y in range(extent.height):
                        index = index_of(self.layout.size, Cell(origin.x, origin.y + y))
                        self.write_goals(search, index, index + extent.width)

    cdef void write_goals(self, BlockSearch search, int64_t first, int64_t end) noexcept nogil:
        """Between two indices, keep a goal where it is if going on would only be as good."""
        if self.values == NULL:
            return
        cdef Py_ssize_t number = count_below(self.goals, self.goal_count, first)
        while number < self.goal_count and self.goals[number] < end:
            if search.label_at(cell_of(self.layout.size, self.goals[number])) == (
                self.goal_label(number)
            ):
                set_step_at(&self.arrays, <int32_t>self.goals[number], Cell(0, 0))
            number += 1

    cdef int write_hops(self, BlockSearch search) except -1:
        """Give directions to the cells that leave by links, and to the blocked ones."""
        cdef const Links* links = self.query.planes.links
        cdef int32_t block = 0, end = 0 if links == NULL else self.layout.count
        cdef Cells blocked = Cells(NULL, 0)
        cdef LinkSlice listed
        cdef const Link* link
        cdef Cell cell
        self.hops = []
        while block < end and (block := next_with_links(links, block, end, self.outward)) < end:
            listed = links_in(links, block, self.outward)
            for link in listed.items[:listed.count]:
                self.write_link(search, link)
            block += 1
        if self.blocking is not None:
            blocked = cells_of(&self.blocking.windows)
        for cell in blocked.items[:blocked.count]:
            if is_open(self.query.planes, cell):
                self.write_blocked(search, cell)
        return 0

    cdef inline int write_link(self, BlockSearch search, const Link* link) except -1:
        cdef int32_t index = index_of(self.layout.size, link.cell)
        cdef int64_t label = search.label_at(link.cell)
        if same_cell(step_at(&self.arrays, index), Cell(0, 0)) and (
            label < search.kernels.infinity and search.is_tight_link(link, label)
            and label < self.own_label(index)
        ):
            set_step_at(
                &self.arrays, index, Cell(link.other.x - link.cell.x, link.other.y - link.cell.y)
            )
            self.hops.append(index)
        return 0

    cdef int write_blocked(self, BlockSearch search, Cell cell) except -1:
        """It was a wall to the flood, but a way may start there or, if outward, end there."""
        cdef int32_t index = index_of(self.layout.size, cell)
        cdef Way way = self.best_way(search, cell, NULL)
        if self.own_label(index) <= way.label:
            way = Way(Cell(0, 0), self.own_label(index), False)
        write_costs(&self.arrays, &way.label, self.arrays.distances + index, 1)
        set_step_at(&self.arrays, index, way.step)
        if way.is_link:
            self.hops.append(index)
        return 0


cdef inline void try_way(
    Way* best, BlockSearch search, Cell cell, Cell ahead, int64_t units, const Cell* only_step
) noexcept:
    cdef Cell step = Cell(ahead.x - cell.x, ahead.y - cell.y)
    cdef int64_t label = search.label_at(ahead)
    if label < search.kernels.infinity and label + units < best.label:
        if only_step == NULL or same_cell(step, only_step[0]):
            best.step, best.label = step, label + units
