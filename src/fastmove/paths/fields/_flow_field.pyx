"""A flow field's labels: flooded by blocks, repaired after edits, and written to its two arrays.

A cheaper step only needs its blocks relaxed again. A dearer or closed one first takes the labels
from all the cells whose directions lead through it. Either way the arrays end up as a new flood
would leave them, since labels are exact and directions follow from labels alone.
"""

cimport cython
from libc.math cimport INFINITY, rint
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, int8_t, uint8_t
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address, allocate
from fastmove._base.bits cimport lowest_bit
from fastmove._base.vector cimport Vector, free_vector, ints_of
from fastmove.paths._navmap cimport EDITS_KEPT, NavMap
from fastmove.paths.map._bitgrid cimport BitPlanes, can_step, is_open
from fastmove.paths.map._blocks cimport (
    BLOCK_CELLS, BLOCK_PITCH, BLOCK_SIDE, BlockLayout, block_of, blocks_over, extent_from,
    layout_of, origin_of, place_in
)
from fastmove.paths.map._cells cimport (
    Cell, Size, append_cell, cell_of, cells_of, index_of, inside, read_cells
)
from fastmove.paths.map._costs cimport StepCosts, cost_at, step_units
from fastmove.paths.map._moves cimport NOWHERE, direction_of, step_x, step_y
from fastmove.paths.search._searcher cimport Searcher
from fastmove.paths.search.blocks._block_search cimport BlockSearch, LabelStore
from fastmove.paths.search.blocks._relax cimport BlockSource, get_label, set_infinite, set_label

import numpy as np

from fastmove._base import checks, limits
from fastmove.paths.map import _costs


cdef enum:
    # Past this share of the map, a new flood is quicker than a repair.
    CELLS_PER_REPAIRED = 16
    SMALL_REPAIR = 1024     # cells; always repaired
    BLOCKS_WITH_GIL = 2048  # a millisecond or two of writing

cdef double DEAREST_STEP = 2 * _costs.MAX_COST + 1

ctypedef fused Label:
    int32_t
    int64_t

cdef struct Step:  # laid out as a cell of the direction array
    int8_t x
    int8_t y

# The step to take, by the bits of the directions that are equally cheap. Straight ones come first.
cdef Step[256] STEPS
for bits in range(1, 256):
    STEPS[bits] = Step(step_x(lowest_bit(bits)), step_y(lowest_bit(bits)))
del bits


@cython.final
cdef class FieldFlood:
    cdef readonly NavMap nav_map
    cdef BlockLayout layout
    cdef int agent_size
    cdef list outputs       # own the three arrays below
    cdef const int32_t* goals  # indices, in order
    cdef Py_ssize_t goal_count
    cdef double* distances
    cdef Step* directions

    cdef list arrays        # own the memory below
    cdef LabelStore store
    cdef bint wide
    cdef bint has_labels    # whether the arrays match these, as of `edits_seen`
    cdef int64_t edits_seen
    cdef double unit        # labels to a cost of 1
    cdef double rounding    # see Costs.rounding
    cdef Vector blanked     # of Cell

    def __cinit__(self, NavMap nav_map not None, goals, agent_size, distance, direction):
        cdef Size size = nav_map.size
        if (distance.dtype, distance.shape, direction.dtype, direction.shape) != (
            np.float64, (size.height, size.width), np.int8, (size.height, size.width, 2)
        ):
            raise ValueError("this flow field does not match its grid")
        indices = np.unique(read_cells("goals", goals, size).array @ np.int32([1, size.width]))
        self.nav_map, self.layout = nav_map, layout_of(size)
        self.agent_size = checks.integer("agent_size", agent_size, 1, limits.MAX_SIDE)
        self.outputs = [indices, distance, direction]
        self.goals, self.goal_count = <int32_t*>address(indices), len(indices)
        self.distances, self.directions = <double*>address(distance), <Step*>address(direction)

    def __dealloc__(self):
        free_vector(&self.blanked)

    def update(self):
        """Bring the arrays up to date, and give the map's version. If this raises, they are not."""
        cdef Searcher searcher
        cdef bint repairable
        with self.nav_map.lock:
            searcher = self.nav_map.searcher(self.nav_map.square_agent_map(self.agent_size), None)
            units = searcher.block_costs.lengths[0], self.nav_map.costs.rounding()
            repairable = self.has_labels and units == (self.unit, self.rounding)
            self.has_labels = False
            self.unit, self.rounding = units
            if not (repairable and self.repair(searcher)):
                if not self.flood(searcher, False):
                    self.flood(searcher, True)
            self.edits_seen, self.has_labels = self.nav_map.watch_edits(), True
            return self.nav_map.version

    cdef bint flood(self, Searcher searcher, bint wide) except -1:
        """Start afresh. False if narrow labels run out of range, with nothing written."""
        if not wide and 2 * DEAREST_STEP * self.unit > INT32_MAX:
            return False
        cdef BlockSearch search = searcher.block_search(wide)
        cdef BlockSource source = searcher.block_source()
        cdef size_t count = self.layout.count, label_size = search.kernels.label_size
        cdef int32_t block, goal
        if self.arrays is None or wide != self.wide:
            self.arrays, arrays = None, []
            self.store.blocks = allocate(arrays, count * BLOCK_CELLS * label_size, False)
            self.store.rims = allocate(arrays, 2 * count * BLOCK_SIDE * label_size, False)
            self.store.tight = <uint8_t*>allocate(arrays, count * BLOCK_CELLS, False)
            self.store.rim_stride, self.wide, self.arrays = BLOCK_SIDE * label_size, wide, arrays
        set_infinite(self.store.rims, 2 * count * BLOCK_SIDE, wide)
        self.store.resumes = False
        search.begin(&source, &self.store, False)
        for goal in self.goals[:self.goal_count]:
            if is_open(source.planes, cell_of(self.layout.size, goal)):
                search.start_from(cell_of(self.layout.size, goal))
        if not self.settle(search):
            return False
        for block in range(self.layout.count):
            if search.states[block].labels == NULL:
                set_infinite(self.labels_of(block), BLOCK_CELLS, wide)
                memset(self.store.tight + block * BLOCK_CELLS, 0, BLOCK_CELLS)
        if self.layout.count <= BLOCKS_WITH_GIL:
            self.write_all()
        else:
            with nogil:
                self.write_all()
        return True

    cdef bint settle(self, BlockSearch search) except -1:
        """Finish a flood, and find its directions. False if it may have run out of range."""
        cdef int64_t block
        search.run(INT64_MAX, NULL)
        for block in ints_of(&search.relaxed)[:search.relaxed.count]:
            search.find_tight_steps(<int32_t>block)
        return self.wide or search.greatest + DEAREST_STEP * self.unit < INT32_MAX

    cdef bint repair(self, Searcher searcher) except -1:
        """Apply the edits since the last update. False if that takes a new flood."""
        cdef BlockSearch search = searcher.block_search(self.wide)
        cdef BlockSource source = searcher.block_source()
        cdef Size size = self.layout.size
        cdef int64_t edit, block, reach = self.agent_size + 2
        cdef int64_t budget = SMALL_REPAIR + size.width * size.height // CELLS_PER_REPAIRED
        cdef int64_t edit_count = self.nav_map.edit_count - self.edits_seen
        cdef int32_t x, y
        cdef Cell edited
        if edit_count > EDITS_KEPT or edit_count * reach * reach > 4 * budget:
            return False
        self.store.resumes, self.blanked.count = True, 0
        search.begin(&source, &self.store, False)
        for edit in range(self.edits_seen, self.nav_map.edit_count):
            edited = self.nav_map.edits[edit % EDITS_KEPT]
            for y in range(max(0, edited.y - self.agent_size), min(size.height, edited.y + 2)):
                for x in range(max(0, edited.x - self.agent_size), min(size.width, edited.x + 2)):
                    self.review(search, Cell(x, y))
        if not self.blank_followers(search, budget) or not self.settle(search):
            return False
        for block in ints_of(&search.relaxed)[:search.relaxed.count]:
            self.write_distances(<int32_t>block)
            self.write_directions_around(search, <int32_t>block)
        return True

    cdef int review(self, BlockSearch search, Cell cell) except -1:
        """Queue a cell beside an edit, and blank it unless its label can still be achieved."""
        cdef const BitPlanes* planes = search.source.planes
        cdef const StepCosts* step_costs = &search.source.step_costs
        cdef int32_t index = index_of(planes.size, cell)
        cdef Step step = self.directions[index]
        cdef Cell ahead = Cell(cell.x + step.x, cell.y + step.y)
        cdef int direction = direction_of(step.x, step.y)
        cdef int32_t[4] blocks
        cdef int32_t block
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            search.unsettle(block, 0)
        if not is_open(planes, cell):
            return self.blank(search, cell)
        if direction == NOWHERE:
            return search.add_seed(cell) if self.is_goal(index) else 0
        if not can_step(planes, cell, direction) or self.label_at(ahead) > (
            self.label_at(cell)
            - step_units(step_costs, cost_at(step_costs, index_of(planes.size, ahead)), direction)
        ):
            self.blank(search, cell)
        return 0

    cdef int blank(self, BlockSearch search, Cell cell) except -1:
        """Make a cell's label infinite wherever it is kept, and queue its blocks."""
        cdef int64_t label = self.label_at(cell), infinity = search.kernels.infinity
        cdef int32_t[4] blocks
        cdef int32_t block, place
        if label == infinity:
            return 0
        for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
            place = place_in(&self.layout, block, cell)
            set_label(self.labels_of(block), place, self.wide, infinity)
            if place < BLOCK_SIDE:
                set_label(self.store.rims, 2 * block * BLOCK_SIDE + place, self.wide, infinity)
            if place % BLOCK_SIDE == 0:
                place = (2 * block + 1) * BLOCK_SIDE + place // BLOCK_SIDE
                set_label(self.store.rims, place, self.wide, infinity)
            search.unsettle(block, label)
        return append_cell(&self.blanked, cell)

    cdef bint blank_followers(self, BlockSearch search, int64_t budget) except -1:
        """Blank the cells whose directions lead into blanked ones. False if there are too many."""
        cdef Py_ssize_t done = 0
        cdef Cell cell, behind
        cdef Step step
        cdef int direction
        while done < self.blanked.count <= budget:
            cell = cells_of(&self.blanked).items[done]
            done += 1
            for direction in range(8):
                behind = Cell(cell.x - step_x(direction), cell.y - step_y(direction))
                if inside(self.layout.size, behind.x, behind.y):
                    step = self.directions[index_of(self.layout.size, behind)]
                    if step.x == step_x(direction) and step.y == step_y(direction):
                        self.blank(search, behind)
        return self.blanked.count <= budget

    cdef bint is_goal(self, int32_t index) noexcept:
        cdef Py_ssize_t low = 0, high = self.goal_count, middle
        while low < high:
            middle = (low + high) // 2
            if self.goals[middle] < index:
                low = middle + 1
            else:
                high = middle
        return low < self.goal_count and self.goals[low] == index

    cdef inline void* labels_of(self, int32_t block) noexcept nogil:
        return self.store.blocks + block * BLOCK_SIDE * self.store.rim_stride

    cdef inline int64_t label_at(self, Cell cell) noexcept:
        cdef int32_t block = block_of(&self.layout, cell)
        return get_label(self.labels_of(block), place_in(&self.layout, block, cell), self.wide)

    cdef void write_all(self) noexcept nogil:
        cdef int32_t block
        for block in range(self.layout.count):
            self.write_distances(block)
            self.write_directions(block)

    cdef void write_distances(self, int32_t block) noexcept nogil:
        cdef Size size = self.layout.size
        cdef Cell origin = origin_of(&self.layout, block)
        cdef Size extent = extent_from(size, origin)
        cdef const void* labels = self.labels_of(block)
        cdef double* row
        cdef int32_t x, y
        for y in range(extent.height):
            row = self.distances + index_of(size, Cell(origin.x, origin.y + y))
            if self.wide:
                to_costs(<int64_t*>labels + y * BLOCK_SIDE, INT64_MAX, self.unit, row, extent.width)
            else:
                to_costs(<int32_t*>labels + y * BLOCK_SIDE, INT32_MAX, self.unit, row, extent.width)
            if self.rounding:
                for x in range(extent.width):
                    row[x] = rint(row[x] * self.rounding) / self.rounding

    cdef void write_directions(self, int32_t block) noexcept nogil:
        """Those of a block's cells, less the rims that belong to the blocks east and south."""
        cdef Size size = self.layout.size
        cdef int32_t columns = self.layout.columns
        cdef Cell origin = origin_of(&self.layout, block)
        cdef Size extent = extent_from(size, origin)
        cdef const uint8_t* own = self.store.tight + block * BLOCK_CELLS
        cdef const uint8_t* north = own - columns * BLOCK_CELLS if origin.y else NULL
        cdef uint8_t[256] merged
        cdef Step* row
        cdef int32_t x, y
        memcpy(merged, own, BLOCK_CELLS)
        if origin.y:
            for x in range(BLOCK_SIDE):
                merged[x] |= north[BLOCK_PITCH * BLOCK_SIDE + x]
        if origin.x:
            for y in range(BLOCK_SIDE):
                merged[y * BLOCK_SIDE] |= (own - BLOCK_CELLS)[y * BLOCK_SIDE + BLOCK_PITCH]
        if origin.x and origin.y:
            merged[0] |= (north - BLOCK_CELLS)[BLOCK_CELLS - 1]
        extent.width -= origin.x + BLOCK_SIDE < size.width
        extent.height -= origin.y + BLOCK_SIDE < size.height
        for y in range(extent.height):
            row = self.directions + index_of(size, Cell(origin.x, origin.y + y))
            for x in range(extent.width):
                row[x] = STEPS[merged[y * BLOCK_SIDE + x]]

    cdef void write_directions_around(self, BlockSearch search, int32_t block) noexcept:
        """A block's directions, and those of the unchanged blocks that own its other rims."""
        cdef Cell first = cell_of(Size(self.layout.columns, self.layout.rows), block)
        cdef int32_t column, row, other
        for row in range(first.y, min(first.y + 2, self.layout.rows)):
            for column in range(first.x, min(first.x + 2, self.layout.columns)):
                other = row * self.layout.columns + column
                if other == block or search.states[other].labels == NULL:
                    self.write_directions(other)


cdef inline void to_costs(
    const Label* labels, int64_t infinity, double unit, double* costs, int32_t count
) noexcept nogil:
    cdef int32_t x
    cdef double cost
    for x in range(count):
        cost = labels[x] / unit
        costs[x] = INFINITY if labels[x] == <Label>infinity else cost
