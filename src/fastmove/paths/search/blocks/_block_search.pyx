"""A* whose open list holds blocks, not cells (see map/_blocks.pxd and _relax.pxd).

Taking a block settles all its labels at once. The cells of its borders that fell then pass to its
neighbours, each queued by the least total (label plus estimate) among them, and its links plant
seeds at their far ends. A block may be taken several times. The search ends when no total is below
the target's label. With no target it is a flood, which serves flow fields, ranges and landmarks,
and can resume from their labels after an edit.

A step or link is *tight* if it accounts for all the difference between the labels at its ends.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX
from libc.stdlib cimport abs
from libc.string cimport memset

from fastmove._base.arrays cimport allocate
from fastmove._base.bits cimport lowest_bit, prefetch
from fastmove._base.open_list cimport (
    INDEX_BITS, clear_open_list, free_open_list, has_heap, heap_pop, queue_in_order
)
from fastmove._base.vector cimport append_int, free_vector, ints_of
from fastmove.paths.map._blocks cimport (
    BLOCK_BITS, BLOCK_PITCH, BLOCK_SIDE, block_of, last_block_over, layout_of
)
from fastmove.paths.map._cells cimport Size, index_of
from fastmove.paths.map._costs cimport StepCosts, link_units, out_of_range
from fastmove.paths.map._links cimport LinkSlice, links_in
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.search._estimate cimport aim_at, aim_nowhere, estimate_from, estimate_line
from fastmove.paths.search._query cimport ANY_PATH, is_free
from fastmove.paths.search._state cimport ARRIVED, EXHAUSTED, PAUSED
from fastmove.paths.search.blocks._geometry cimport (
    NO_BORDER, block_beyond, extent_from, first_block_over, list_borders, origin_of, place_in
)
from fastmove.paths.search.blocks._relax cimport (
    MAX_COLUMNS, NO_SLOT, BlockSteps, CachedSteps, get_label, is_closed_at, kernels_for,
    read_free_rows, set_infinite, set_label, slot_of
)


cdef enum:
    CACHE_BYTES = 40 << 20  # the steps and costs of about 1,400 x 1,400 cells
    CACHE_LINE = 64
    SETTLING_BLOCKS = 2  # among costs, for each column and row of blocks: see `work_ahead`
    BLOCK_MASK = (1 << BLOCK_BITS) - 1
    # Beside a busy thread, getting the GIL back takes 5 ms, so short searches keep it.
    CELLS_WITH_GIL = 1 << 19
    CELLS_PER_SIGNAL = 1 << 23
    MAX_REMOTENESS = (1 << (INDEX_BITS - BLOCK_BITS)) - 1

cdef uint64_t WHOLE_BORDERS = ~<uint64_t>0


@cython.final
cdef class BlockSearch:
    def __cinit__(self, int width, int height, bint wide):
        self.layout, self.wide = layout_of(Size(width, height)), wide
        self.cache = StepCache(width, height, wide, CACHE_BYTES)
        self.landmark_cache = StepCache(width, height, False, 0)
        self.kernels = self.cache.kernels
        cdef size_t count = self.layout.count, label_size = self.kernels.label_size
        self.block_size, self.arrays = BLOCK_CELLS * (label_size + 1), []
        self.states = <BlockState*>allocate(self.arrays, count * sizeof(BlockState))
        self.label_pool = allocate(self.arrays, count * self.block_size, False)
        self.own_borders = allocate(self.arrays, 2 * count * BLOCK_SIDE * label_size)
        self.estimates = <int64_t*>allocate(self.arrays, 2 * count * BLOCK_SIDE * sizeof(int64_t))
        set_infinite(self.own_borders, 2 * count * BLOCK_SIDE, wide)

    def __dealloc__(self):
        free_open_list(&self.open_list)
        free_vector(&self.touched)
        free_vector(&self.relaxed)

    cdef void begin(self, const Query* query, const LabelStore* store, bint outward) noexcept nogil:
        """Start a flood with no seeds. With no `store`, its labels last until the next `begin`."""
        cdef size_t border_size = BLOCK_SIDE * self.kernels.label_size
        cdef int64_t block
        for block in ints_of(&self.touched)[:self.touched.count]:
            memset(&self.states[block], 0, sizeof(BlockState))
            if self.store.borders == self.own_borders:
                set_infinite(self.own_borders + 2 * block * border_size, 2 * BLOCK_SIDE, self.wide)
        clear_open_list(&self.open_list)
        self.touched.count = self.relaxed.count = self.pool_used = 0
        self.cache.catch_up(query)
        self.query, self.outward = query, outward
        self.store = store[0] if store else LabelStore(self.own_borders, border_size, NULL, False)
        self.has_target, self.bound, self.expanded, self.greatest = False, INT64_MAX, 0, 0
        self.landmarks.distances, self.earlier_borders = NULL, NULL
        aim_nowhere(&self.estimate)

    cdef void resume_from(self, const uint32_t* borders, size_t pitch) noexcept nogil:
        """Carry on from the borders of an earlier narrow flood, and leave those as they are.

        The search has no `store`, so the borders that it relaxes end up in `own_borders`.
        """
        self.earlier_borders, self.earlier_pitch, self.store.resumes = borders, pitch, True

    cdef void set_target(self, Cell target, Cells seeds) noexcept nogil:
        """Make the flood a search. Call this before adding the seeds."""
        self.has_target, self.target_block = True, block_of(&self.layout, target)
        aim_at(&self.estimate, self.query, target, seeds, not self.outward, False)

    cdef inline bint lower_label(self, Cell cell, int64_t label) except -1 nogil:
        """Give a free cell a label, for when its block is relaxed. False if it has one as low."""
        cdef int32_t block = block_of(&self.layout, cell)
        cdef int place = place_in(&self.layout, block, cell)
        cdef BlockState* state = self.give_labels(block)
        if label >= get_label(state.labels, place, self.wide):
            return False
        set_label(state.labels, place, self.wide, label)
        state.is_unsettled, state.has_tight_steps = True, False
        return True

    cdef int add_seed(self, Cell cell, int64_t label) except -1 nogil:
        """Lower a label, and queue its block."""
        cdef int64_t total = label + estimate_from(&self.estimate, cell)
        if total < self.bound and self.lower_label(cell, label):
            self.enqueue(block_of(&self.layout, cell), total)
        return 0

    cdef int unsettle(self, int32_t block, int64_t key) except -1 nogil:
        """Queue a block whose steps or labels have changed."""
        self.touch(block).is_unsettled = True
        return self.enqueue(block, key)

    cdef inline BlockState* touch(self, int32_t block) except NULL nogil:
        if not self.states[block].is_touched:
            append_int(&self.touched, block)
            self.states[block].is_touched = True
        return &self.states[block]

    cdef inline BlockState* give_labels(self, int32_t block) except NULL nogil:
        cdef BlockState* state = self.touch(block)
        if state.labels == NULL:
            if self.store.blocks == NULL:
                state.labels = self.label_pool + self.pool_used
                self.pool_used += self.block_size
            else:
                state.labels = self.store.blocks + block * self.block_size
            if self.store.blocks == NULL or not self.store.resumes:
                set_infinite(state.labels, BLOCK_CELLS, self.wide)
            if self.store.resumes:
                state.entered = WHOLE_BORDERS
        return state

    cdef inline int enqueue(self, int32_t block, int64_t key) except -1 nogil:
        """Of equal keys, the block nearer the target goes first."""
        cdef BlockState* state = &self.states[block]
        cdef int64_t remoteness = 0
        cdef Cell origin, target = self.estimate.target
        if key >= self.bound or (state.is_queued and key >= state.key):
            return 0
        if self.has_target:
            origin = origin_of(&self.layout, block)
            remoteness = (abs(origin.x - target.x) + abs(origin.y - target.y)) // BLOCK_SIDE
        state.key, state.is_queued = key, True
        return queue_in_order(
            &self.open_list,
            max(key, self.open_list.base),  # an estimate may fall by more than a step costs
            min(remoteness, <int64_t>MAX_REMOTENESS) << BLOCK_BITS | block,
        )

    cdef Progress run(self, int64_t until, const bint* cancelled) except FAILED nogil:
        """Go on until `expanded` reaches `until`. If that is long, let threads and Ctrl-C in."""
        cdef Progress progress = self.advance(min(until, CELLS_WITH_GIL))
        while progress == PAUSED and self.expanded < until and not (cancelled and cancelled[0]):
            with gil:  # which the caller may or may not hold
                PyErr_CheckSignals()
                with nogil:
                    progress = self.advance(min(until, self.expanded + CELLS_PER_SIGNAL))
        return progress

    cdef Progress advance(self, int64_t until) except FAILED nogil:
        cdef int32_t block
        cdef BlockState* state
        cdef Vector* heap = &self.open_list.heap
        while has_heap(&self.open_list) and (
            self.open_list.base + (ints_of(heap)[0] >> INDEX_BITS) <= self.bound
        ):
            if self.expanded >= until:
                return PAUSED
            block = heap_pop(heap) & BLOCK_MASK
            state = &self.states[block]
            if state.is_queued and state.key < self.bound:
                state.is_queued = False
                if state.is_unsettled and self.postpone(block):
                    continue
                if heap.count:
                    self.prefetch_block(ints_of(heap)[0] & BLOCK_MASK)
                self.relax(block)
        return ARRIVED if self.has_target and self.bound < INT64_MAX else EXHAUSTED

    cdef bint postpone(self, int32_t block) except -1 nogil:
        """Queue a block of seeds again, if the landmarks put every way out of it above its key.

        Of many goals most are far, and this costs much less than relaxing their blocks.
        """
        cdef int64_t total, least = INT64_MAX
        cdef int32_t[4] borders
        cdef int32_t border
        if self.landmarks.distances == NULL or block == self.target_block or (
            links_in(self.query.planes.links, block, not self.outward).count
        ):
            return False
        list_borders(&self.layout, block, borders)
        for border in borders:
            if border != NO_BORDER:
                self.touch(border >> 1)
                for total in self.estimates_of(border)[:BLOCK_SIDE]:
                    least = min(least, total)
        if least <= self.states[block].key:
            return False
        self.enqueue(block, least)
        return True

    cdef int relax(self, int32_t block) except -1 nogil:
        cdef BlockState* state = self.give_labels(block)
        cdef bint is_first = not state.is_relaxed
        cdef const BlockSteps* steps
        cdef int32_t[4] borders
        cdef void* border_labels[4]
        cdef uint64_t fallen, along
        cdef int64_t label
        cdef int32_t neighbour
        cdef int side
        list_borders(&self.layout, block, borders)
        if is_first:
            append_int(&self.relaxed, block)
            read_free_rows(self.query, origin_of(&self.layout, block), state.free_rows)
            if self.earlier_borders != NULL:
                self.read_earlier_borders(borders)
        steps = self.steps_in(block)
        for side in range(4):
            border_labels[side] = NULL
            if borders[side] != NO_BORDER:
                border_labels[side] = self.store.borders + borders[side] * self.store.border_stride
        fallen = self.kernels.relax(
            steps, state.labels, border_labels, state.entered, state.is_unsettled
        )
        state.entered, state.is_relaxed = 0, True
        state.is_unsettled = state.has_tight_steps = False
        if self.store.blocks != NULL and is_first:
            self.work_ahead(block, steps)
        self.expanded += BLOCK_CELLS
        if self.has_target and block == self.target_block:
            label = get_label(
                state.labels, place_in(&self.layout, block, self.estimate.target), self.wide
            )
            if label < self.kernels.infinity:  # to choose among ties, settle all that are as cheap
                self.bound = label + (self.query.ties != ANY_PATH)

        for side in range(4):
            along = fallen >> BLOCK_SIDE * side & 0xFFFF
            if along:
                neighbour = block_beyond(&self.layout, block, side)
                self.touch(neighbour).entered |= along << BLOCK_SIDE * (side ^ 2)
                self.enqueue(neighbour, self.least_total(borders[side], <unsigned>along))
        return 0 if self.query.planes.links == NULL else self.follow_links(block)

    cdef inline void work_ahead(self, int32_t block, const BlockSteps* steps) noexcept nogil:
        """Find the tight steps of a block that is still cached, and seldom relaxed again."""
        cdef Py_ssize_t earlier = self.relaxed.count - 1 - SETTLING_BLOCKS * (
            self.layout.columns + self.layout.rows
        )
        if self.query.step_costs.cells == NULL:
            if not steps.is_corridor:
                self.tight_steps_in(block)
        elif earlier >= 0:
            self.tight_steps_in(<int32_t>ints_of(&self.relaxed)[earlier])

    cdef int read_earlier_borders(self, const int32_t* borders) except -1 nogil:
        cdef const uint32_t* earlier
        cdef uint32_t* labels
        cdef int32_t border, along
        for border in borders[:4]:
            if border != NO_BORDER:
                self.touch(border >> 1)  # so that the next `begin` clears it
                earlier = self.earlier_borders + border * self.earlier_pitch
                labels = <uint32_t*>self.own_borders + border * BLOCK_SIDE
                for along in range(BLOCK_SIDE):
                    labels[along] = min(labels[along], earlier[along])
        return 0

    cdef int follow_links(self, int32_t block) except -1 nogil:
        cdef LinkSlice links = links_in(self.query.planes.links, block, not self.outward)
        cdef const Link* link
        cdef int64_t label
        for link in links.items[:links.count]:
            label = get_label(
                self.states[block].labels, place_in(&self.layout, block, link.cell), self.wide
            )
            if label < self.kernels.infinity and is_free(self.query, link.other):
                self.add_seed(link.other, label + link_units(&self.query.step_costs, link.cost))
        return 0

    cdef bint is_out_of_range(self) noexcept nogil:
        """Whether a finished flood has met a label too great to keep. It finds all tight steps."""
        cdef const StepCosts* step_costs = &self.query.step_costs
        cdef int64_t block
        for block in ints_of(&self.relaxed)[:self.relaxed.count]:
            self.tight_steps_in(<int32_t>block)
        if self.greatest + 2 * step_costs.dearest * step_costs.unit < self.kernels.infinity:
            return False
        for block in ints_of(&self.relaxed)[:self.relaxed.count]:
            if self.has_untaken_way(<int32_t>block):
                return True
        return False

    cdef bint has_untaken_way(self, int32_t block) noexcept nogil:
        """Whether a step or a link leads from a cell with a label to one that has none."""
        cdef LinkSlice links = links_in(self.query.planes.links, block, not self.outward)
        cdef const BlockState* state = &self.states[block]
        cdef int64_t infinity = self.kernels.infinity
        cdef const Link* link
        cdef int place, direction, beside
        for place in range(BLOCK_CELLS):
            if get_label(state.labels, place, self.wide) < infinity or not (
                state.free_rows[place // BLOCK_SIDE] >> place % BLOCK_SIDE & 1
            ):
                continue
            for direction in range(8):
                beside = place + step_y(direction) * BLOCK_SIDE + step_x(direction)
                if not is_closed_at(self.steps_in(block), place, direction) and (
                    get_label(state.labels, beside, self.wide) < infinity
                ):
                    return True
        for link in links.items[:links.count]:
            if self.label_at(link.cell) < infinity <= self.label_at(link.other):
                if is_free(self.query, link.other):
                    return True
        return False

    cdef inline const BlockSteps* steps_in(self, int32_t block) noexcept nogil:
        """Of a block that has been relaxed. They last while those of three more are asked for."""
        return self.cache.steps_of(self.query, block, self.states[block].free_rows, self.outward)

    cdef inline const uint8_t* tight_steps_in(self, int32_t block) noexcept nogil:
        """Of a block that has been relaxed: by place, a bit for each direction."""
        cdef BlockState* state = &self.states[block]
        cdef uint8_t* tight = tight_steps_after(state.labels, self.wide)
        if not state.has_tight_steps:
            state.has_tight_steps = True
            self.greatest = max(
                self.greatest,
                self.kernels.find_tight_steps(self.steps_in(block), state.labels, tight),
            )
        return tight

    cdef int tight_steps_at(self, Cell cell, int64_t* label) noexcept nogil:
        """Of a cell that has been reached; and its label, the least that any block has for it."""
        cdef Cell first = first_block_over(cell), last = last_block_over(&self.layout, cell)
        cdef int32_t column, row, block, place
        cdef int64_t own
        cdef int tight = 0
        label[0] = self.kernels.infinity
        for row in range(first.y, last.y + 1):
            for column in range(first.x, last.x + 1):
                block = row * self.layout.columns + column
                place = (cell.y - BLOCK_PITCH * row) * BLOCK_SIDE + cell.x - BLOCK_PITCH * column
                if self.states[block].is_relaxed:
                    own = get_label(self.states[block].labels, place, self.wide)
                    if own < label[0]:
                        label[0], tight = own, 0
                    if own == label[0]:
                        tight |= self.tight_steps_in(block)[place]
        return tight

    cdef int64_t label_at(self, Cell cell) noexcept nogil:
        """As the block that lists its links has it."""
        cdef int32_t block = block_of(&self.layout, cell)
        cdef const char* labels = self.states[block].labels
        if self.store.blocks != NULL and (labels != NULL or self.store.resumes):
            labels = self.store.blocks + block * self.block_size
        if labels == NULL:
            return self.kernels.infinity
        return get_label(labels, place_in(&self.layout, block, cell), self.wide)

    cdef bint is_tight_link(self, const Link* link, int64_t label) noexcept nogil:
        """Whether a cell with this label can have it from the other end of one of its links."""
        return self.label_at(link.other) <= label - link_units(&self.query.step_costs, link.cost)

    cdef inline int64_t least_total(self, int32_t border, unsigned fallen) noexcept nogil:
        cdef const char* labels = self.store.borders + border * self.store.border_stride
        cdef const int64_t* estimates = self.estimates_of(border) if self.has_target else NULL
        cdef uint64_t total, least = INT64_MAX
        cdef int along
        while fallen:
            along = lowest_bit(fallen)
            fallen &= fallen - 1
            total = get_label(labels, along, self.wide)
            least = min(least, total + (estimates[along] if self.has_target else 0))
        return least

    cdef inline int64_t* estimates_of(self, int32_t border) noexcept nogil:
        if not self.states[border >> 1].has_estimates >> (border & 1) & 1:
            self.estimate_border(border)
        return self.estimates + border * BLOCK_SIDE

    cdef void estimate_border(self, int32_t border) noexcept nogil:
        cdef const BorderLandmarks* landmarks = &self.landmarks
        cdef int64_t* estimates = self.estimates + border * BLOCK_SIDE
        cdef int is_column = border & 1, along
        cdef uint32_t[BLOCK_SIDE] gaps
        self.states[border >> 1].has_estimates |= 1 << is_column
        estimate_line(
            &self.estimate, origin_of(&self.layout, border >> 1), Cell(1 - is_column, is_column),
            BLOCK_SIDE, estimates,
        )
        if landmarks.distances != NULL:
            kernels_for(False).bound_border(
                landmarks.distances + <size_t>border * MAX_COLUMNS * BLOCK_SIDE,
                &landmarks.bounds,
                gaps,
            )
            for along in range(BLOCK_SIDE):
                estimates[along] = max(estimates[along], <int64_t>min(
                    gaps[along] * landmarks.scale, <double>out_of_range()
                ))

    cdef void prefetch_block(self, int32_t block) noexcept nogil:
        cdef int32_t slot = slot_of(self.cache, block)
        cdef const char* labels = self.states[block].labels
        cdef const double* costs = self.query.step_costs.cells
        cdef Cell origin
        cdef int32_t y
        if slot != NO_SLOT:
            prefetch_bytes(&self.cache.slots[slot], sizeof(CachedSteps) + CACHE_LINE)
        if costs != NULL and slot != NO_SLOT:
            prefetch_bytes(
                self.cache.cost_planes + slot * self.cache.costs_size, self.cache.costs_size
            )
        elif costs != NULL:
            origin = origin_of(&self.layout, block)
            costs += index_of(self.layout.size, origin)
            for y in range(extent_from(self.layout.size, origin).height):
                prefetch_bytes(costs + y * self.layout.size.width, 3 * CACHE_LINE)
        if labels != NULL:
            prefetch_bytes(labels, BLOCK_CELLS * self.kernels.label_size)


cdef inline void prefetch_bytes(const void* first, size_t size) noexcept nogil:
    cdef size_t line
    for line in range(size // CACHE_LINE):
        prefetch(<const char*>first + line * CACHE_LINE)
