"""A* whose open list holds blocks, not cells (see map/_blocks.pxd and _relax.pxd).

Taking a block settles all its labels at once. The cells of its rims that fell then pass to its
neighbours, each queued by the least total (label plus estimate) among them. A block may be taken
several times. The search ends when no total is below the target's label. With no target it is a
flood, which serves flow fields and landmarks, and can resume from their labels after an edit.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX
from libc.stdlib cimport abs
from libc.string cimport memset

from fastmove._base.arrays cimport allocate
from fastmove._base.bits cimport highest_bit, lowest_bit, prefetch
from fastmove._base.open_list cimport INDEX_BITS, PRIORITY_BITS, heap_pop, heap_push
from fastmove._base.vector cimport append_int, free_vector, ints_of, push
from fastmove.paths.map._bitgrid cimport BitPlanes, neighbourhood_at
from fastmove.paths.map._blocks cimport (
    BLOCK_BITS, BLOCK_CELLS, BLOCK_PITCH, BLOCK_SIDE, NO_RIM, block_beyond, block_of,
    first_block_over, last_block_over, layout_of, list_rims, origin_of, place_in
)
from fastmove.paths.map._cells cimport Size, append_cell
from fastmove.paths.map._costs cimport diagonal_saving, least_step, octile_units
from fastmove.paths.map._moves cimport EAST, NOWHERE, step_x, step_y
from fastmove.paths.search._state cimport ARRIVED, EXHAUSTED, PAUSED
from fastmove.paths.search.blocks._relax cimport (
    get_label, kernels_for, make_steps, set_infinite, set_label, step_into
)


cdef enum:
    CACHE_BYTES = 40 << 20  # of steps: those of about 1,400 x 1,400 cells
    CACHE_LINE = 64
    BLOCK_MASK = (1 << BLOCK_BITS) - 1
    # Beside a busy thread, getting the GIL back takes 5 ms, so short searches keep it.
    CELLS_WITH_GIL = 1 << 19
    CELLS_PER_SIGNAL = 1 << 23
    MAX_REMOTENESS = (1 << (INDEX_BITS - BLOCK_BITS)) - 1

cdef uint64_t WHOLE_RIMS = ~<uint64_t>0
cdef int64_t MAX_PRIORITY = (<int64_t>1 << PRIORITY_BITS) - 1


@cython.final
cdef class BlockSearch:
    def __cinit__(self, int width, int height, bint wide):
        self.layout, self.wide = layout_of(Size(width, height)), wide
        self.kernels = kernels_for(wide)
        cdef size_t count = self.layout.count, label_size = self.kernels.label_size
        self.cache_slots = min(count, CACHE_BYTES // self.kernels.steps_size)
        self.arrays = []
        self.states = <BlockState*>allocate(self.arrays, count * sizeof(BlockState))
        self.label_pool = allocate(self.arrays, count * BLOCK_CELLS * label_size, False)
        self.own_rims = allocate(self.arrays, 2 * count * BLOCK_SIDE * label_size)
        self.estimates = <int64_t*>allocate(self.arrays, 2 * count * BLOCK_SIDE * sizeof(int64_t))
        self.cached_steps = allocate(self.arrays, self.cache_slots * self.kernels.steps_size, False)
        self.cache_keys = <uint64_t*>allocate(self.arrays, self.cache_slots * sizeof(uint64_t))
        set_infinite(self.own_rims, 2 * count * BLOCK_SIDE, wide)

    def __dealloc__(self):
        free_vector(&self.heap)
        free_vector(&self.touched)
        free_vector(&self.relaxed)
        free_vector(&self.seeds)

    cdef void begin(
        self, const BlockSource* source, const LabelStore* store, bint outward
    ) noexcept nogil:
        """Start a flood with no seeds. With no `store`, its labels last until the next `begin`."""
        cdef size_t rim_size = BLOCK_SIDE * self.kernels.label_size
        cdef int64_t block
        for block in ints_of(&self.touched)[:self.touched.count]:
            memset(&self.states[block], 0, sizeof(BlockState))
            if self.store.rims == self.own_rims:
                set_infinite(self.own_rims + 2 * block * rim_size, 2 * BLOCK_SIDE, self.wide)
        self.heap.count = self.touched.count = self.relaxed.count = self.seeds.count = 0
        self.source, self.outward = source[0], outward
        self.store = store[0] if store else LabelStore(self.own_rims, rim_size, NULL, NULL, False)
        self.has_target, self.best, self.expanded = False, self.kernels.infinity, 0
        self.greatest = 0
        self.key_shift = highest_bit(least_step(&source.step_costs, EAST) | 1) if self.wide else 0

    cdef void aim_at(self, Cell target) noexcept nogil:
        """Make the flood a search. Call this before adding seeds."""
        cdef RimHeuristic* heuristic = &self.heuristic
        self.has_target, self.target_block = True, block_of(&self.layout, target)
        heuristic.target, heuristic.distances = target, NULL
        heuristic.straight = least_step(&self.source.step_costs, EAST)
        heuristic.saving = diagonal_saving(&self.source.step_costs, self.source.planes.rule)

    cdef int add_seed(self, Cell cell) except -1 nogil:
        """Give an open cell the label 0, if and when its block is relaxed."""
        cdef int32_t block = block_of(&self.layout, cell)
        cdef BlockState* state = self.touch(block)
        cdef Seed* seed = <Seed*>push(&self.seeds, sizeof(Seed))
        seed[0] = Seed(place_in(&self.layout, block, cell), state.first_seed)
        state.first_seed = <int32_t>self.seeds.count
        return 0

    cdef int start_from(self, Cell cell) except -1 nogil:
        """Add a seed, and queue its block."""
        self.add_seed(cell)
        return self.unsettle(
            block_of(&self.layout, cell),
            octile_total(&self.heuristic, cell) if self.has_target else 0,
        )

    cdef int unsettle(self, int32_t block, int64_t key) except -1 nogil:
        """Queue a block whose steps or labels have changed."""
        self.touch(block).is_unsettled = True
        return self.enqueue(block, key)

    cdef inline BlockState* touch(self, int32_t block) except NULL nogil:
        if not self.states[block].is_touched:
            append_int(&self.touched, block)
            self.states[block].is_touched = True
        return &self.states[block]

    cdef inline int enqueue(self, int32_t block, int64_t key) except -1 nogil:
        """Of equal keys, the block nearer the target goes first."""
        cdef BlockState* state = &self.states[block]
        cdef int64_t remoteness = 0
        cdef Cell origin, target = self.heuristic.target
        if key >= self.best or (state.is_queued and key >= state.key):
            return 0
        if self.has_target:
            origin = origin_of(&self.layout, block)
            remoteness = (abs(origin.x - target.x) + abs(origin.y - target.y)) // BLOCK_SIDE
        state.key, state.is_queued = key, True
        return heap_push(
            &self.heap,
            min(key >> self.key_shift, MAX_PRIORITY),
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
        cdef int64_t entry
        cdef BlockState* state
        while self.heap.count and (
            ints_of(&self.heap)[0] >> INDEX_BITS <= self.best >> self.key_shift
        ):
            if self.expanded >= until:
                return PAUSED
            entry = heap_pop(&self.heap) & BLOCK_MASK
            state = &self.states[entry]
            if state.is_queued and state.key < self.best:
                state.is_queued = False
                if state.first_seed and self.postpone(<int32_t>entry):
                    continue
                if self.heap.count:
                    self.prefetch_block(ints_of(&self.heap)[0] & BLOCK_MASK)
                self.relax(<int32_t>entry)
        return ARRIVED if self.best < self.kernels.infinity else EXHAUSTED

    cdef bint postpone(self, int32_t block) except -1 nogil:
        """Queue a block of seeds again, if the landmarks put all its rims above its key.

        Of many goals most are far, and this costs much less than relaxing their blocks.
        """
        cdef int64_t total, least = INT64_MAX
        cdef int32_t[4] rims
        cdef int32_t rim
        if not self.has_target or self.heuristic.distances == NULL or block == self.target_block:
            return False
        list_rims(&self.layout, block, rims)
        for rim in rims:
            if rim != NO_RIM:
                self.touch(rim >> 1)
                for total in self.estimates_of(rim)[:BLOCK_SIDE]:
                    least = min(least, total)
        if least <= self.states[block].key:
            return False
        self.enqueue(block, least)
        return True

    cdef int relax(self, int32_t block) except -1 nogil:
        cdef BlockState* state = &self.states[block]
        cdef const BlockWalls* steps = self.steps_of(block)
        cdef size_t block_size = BLOCK_CELLS * self.kernels.label_size
        cdef int32_t[4] rims
        cdef void* rim_labels[4]
        cdef uint64_t fallen, along
        cdef int32_t neighbour
        cdef int side
        cdef bint is_first = state.labels == NULL
        if is_first:
            append_int(&self.relaxed, block)
            if self.store.blocks == NULL:
                state.labels = self.label_pool + (self.relaxed.count - 1) * block_size
            else:
                state.labels = self.store.blocks + block * block_size
            if self.store.blocks == NULL or not self.store.resumes:
                self.kernels.clear_labels(steps, state.labels, self.outward)
            if self.store.resumes:
                state.entered = WHOLE_RIMS
        while state.first_seed:
            set_label(state.labels, seeds_of(&self.seeds)[state.first_seed - 1].place, self.wide, 0)
            state.first_seed = seeds_of(&self.seeds)[state.first_seed - 1].next
            state.is_unsettled = True

        list_rims(&self.layout, block, rims)
        for side in range(4):
            rim_labels[side] = NULL
            if rims[side] != NO_RIM:
                rim_labels[side] = self.store.rims + rims[side] * self.store.rim_stride
        fallen = self.kernels.relax(
            steps, state.labels, rim_labels, state.entered, state.is_unsettled, self.outward
        )
        state.entered, state.is_unsettled, state.has_tight_steps = 0, False, False
        if self.store.tight != NULL and is_first and not steps.is_corridor:
            self.find_tight_steps(block)  # most are not relaxed again, and this one is in cache
        self.expanded += BLOCK_CELLS
        if self.has_target and block == self.target_block:
            self.best = get_label(
                state.labels, place_in(&self.layout, block, self.heuristic.target), self.wide
            )

        for side in range(4):
            along = fallen >> BLOCK_SIDE * side & 0xFFFF
            if along:
                neighbour = block_beyond(&self.layout, block, side)
                self.touch(neighbour).entered |= along << BLOCK_SIDE * (side ^ 2)
                self.enqueue(neighbour, self.least_total(rims[side], <unsigned>along))
        return 0

    cdef void find_tight_steps(self, int32_t block) noexcept nogil:
        """Fill in a relaxed block's part of `store.tight`, unless that is current."""
        if not self.states[block].has_tight_steps:
            self.states[block].has_tight_steps = True
            self.greatest = max(self.greatest, self.kernels.find_tight_steps(
                self.steps_of(block),
                self.states[block].labels,
                self.store.tight + block * BLOCK_CELLS,
            ))

    cdef inline int64_t least_total(self, int32_t rim, unsigned fallen) noexcept nogil:
        cdef const char* labels = self.store.rims + rim * self.store.rim_stride
        cdef const int64_t* estimates = self.estimates_of(rim) if self.has_target else NULL
        cdef uint64_t total, least = INT64_MAX
        cdef int along
        while fallen:
            along = lowest_bit(fallen)
            fallen &= fallen - 1
            total = get_label(labels, along, self.wide)
            least = min(least, total + (estimates[along] if self.has_target else 0))
        return least

    cdef inline int64_t* estimates_of(self, int32_t rim) noexcept nogil:
        if not self.states[rim >> 1].has_estimates >> (rim & 1) & 1:
            self.estimate_rim(rim)
        return self.estimates + rim * BLOCK_SIDE

    cdef void estimate_rim(self, int32_t rim) noexcept nogil:
        cdef const RimHeuristic* heuristic = &self.heuristic
        cdef int64_t* estimates = self.estimates + rim * BLOCK_SIDE
        cdef Cell origin = origin_of(&self.layout, rim >> 1)
        cdef int is_column = rim & 1, along
        cdef uint32_t[16] gaps
        cdef int64_t widest
        self.states[rim >> 1].has_estimates |= 1 << is_column
        for along in range(BLOCK_SIDE):
            estimates[along] = octile_total(
                heuristic, Cell(origin.x + along * (1 - is_column), origin.y + along * is_column)
            )
        if heuristic.distances != NULL:
            kernels_for(False).bound_rim(
                heuristic.distances + <size_t>rim * heuristic.column_count * BLOCK_SIDE,
                &heuristic.bounds,
                gaps,
            )
            widest = INT64_MAX // heuristic.scale
            for along in range(BLOCK_SIDE):
                estimates[along] = max(
                    estimates[along], min(<int64_t>gaps[along], widest) * heuristic.scale
                )

    cdef const BlockWalls* steps_of(self, int32_t block) noexcept nogil:
        """Valid until the next call."""
        cdef int32_t slot = self.slot_of(block)
        cdef BlockWalls* steps = <BlockWalls*>(self.cached_steps + slot * self.kernels.steps_size)
        cdef uint64_t key = self.source.key << BLOCK_BITS | block
        if self.cache_keys[slot] != key:
            make_steps(self.kernels, &self.source, &self.layout, block, steps)
            self.cache_keys[slot] = key
        return steps

    cdef void prefetch_block(self, int32_t block) noexcept nogil:
        cdef const char* steps = self.cached_steps + self.slot_of(block) * self.kernels.steps_size
        cdef const char* labels = <char*>self.states[block].labels
        cdef size_t line
        for line in range(self.kernels.steps_size // CACHE_LINE):
            prefetch(steps + line * CACHE_LINE)
        if labels != NULL:
            for line in range(BLOCK_CELLS * self.kernels.label_size // CACHE_LINE):
                prefetch(labels + line * CACHE_LINE)

    cdef inline int32_t slot_of(self, int32_t block) noexcept nogil:
        return block if block < self.cache_slots else block % self.cache_slots

    cdef void forget(self, Cell low, Cell high) noexcept nogil:
        """Drop the cached steps over the cells from `low` to `high`, which have been edited."""
        cdef Cell first = first_block_over(low), last = last_block_over(&self.layout, high)
        cdef int32_t column, row
        for row in range(first.y, last.y + 1):
            for column in range(first.x, last.x + 1):
                self.cache_keys[self.slot_of(row * self.layout.columns + column)] = 0

    cdef int trace(self, Vector* corners) except -1 nogil:
        """The path from the target to a seed, by steps that account for its label exactly.

        Of several such steps it keeps its direction if it can, and otherwise prefers straight ones.
        """
        cdef const BitPlanes* planes = self.source.planes
        cdef Cell cell = self.heuristic.target
        cdef int64_t label = self.best
        cdef int moves, direction, heading = NOWHERE
        corners.count = 0
        while label:
            moves = planes.moves.onward[heading][neighbourhood_at(planes, cell)]
            direction = heading if moves >> heading & 1 else lowest_bit(moves)
            while not self.take_step(&cell, &label, direction):
                moves &= ~(1 << direction)
                direction = lowest_bit(moves)
            if direction != heading:
                append_cell(corners, Cell(cell.x - step_x(direction), cell.y - step_y(direction)))
            heading = direction
        return append_cell(corners, cell)

    cdef inline bint take_step(self, Cell* cell, int64_t* label, int direction) noexcept nogil:
        """Make a legal step, if it accounts for the label."""
        cdef Cell ahead = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
        cdef Cell position = last_block_over(&self.layout, ahead)
        cdef int32_t block = position.y * self.layout.columns + position.x
        cdef int32_t x = ahead.x - BLOCK_PITCH * position.x, y = ahead.y - BLOCK_PITCH * position.y
        cdef const void* labels = self.states[block].labels
        cdef int64_t remaining
        if x == 0 or y == 0:  # on a rim, so in several blocks
            remaining = self.label_at(ahead)
        elif labels == NULL:
            return False
        else:
            remaining = get_label(labels, y * BLOCK_SIDE + x, self.wide)
        if remaining >= label[0] or label[0] - remaining != step_into(
            self.steps_of(block), y * BLOCK_SIDE + x, direction, self.wide
        ):
            return False
        cell[0], label[0] = ahead, remaining
        return True

    cdef inline int64_t label_at(self, Cell cell) noexcept nogil:
        """The least that any block has for an open cell."""
        cdef Cell first = first_block_over(cell), last = last_block_over(&self.layout, cell)
        cdef int64_t least = self.kernels.infinity
        cdef const void* labels
        cdef int32_t column, row, place
        for row in range(first.y, last.y + 1):
            for column in range(first.x, last.x + 1):
                labels = self.states[row * self.layout.columns + column].labels
                place = (cell.y - BLOCK_PITCH * row) * BLOCK_SIDE + cell.x - BLOCK_PITCH * column
                if labels != NULL:
                    least = min(least, get_label(labels, place, self.wide))
        return least


cdef inline int64_t octile_total(const RimHeuristic* heuristic, Cell cell) noexcept nogil:
    return octile_units(heuristic.straight, heuristic.saving, cell, heuristic.target)
