"""Chooses the vector kernels for this processor, and prepares the blocks of a map for them."""

cimport cython
from libc.string cimport memcmp, memcpy, memset

from fastmove._base.arrays cimport allocate
from fastmove._base.bits cimport bits_from, count_bits, lowest_bit
from fastmove.paths.map._bitgrid cimport BitPlanes, bit_of
from fastmove.paths.map._blocks cimport (
    BLOCK_CELLS, BLOCK_PITCH, BLOCK_SIDE, last_block_over, layout_of
)
from fastmove.paths.map._cells cimport index_of, inside
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, is_stretched
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._journal cimport EDITS_KEPT, LINK, CellBox, Edit, edit_at, windows_near
from fastmove.paths.map._moves cimport (
    ALWAYS, CLEAR, EAST, GRAZE, NEVER, NORTH, NORTH_EAST, NORTH_WEST, SOUTH, SOUTH_EAST, SOUTH_WEST,
    WEST, Rule, opposite, step_x, step_y
)
from fastmove.paths.search.blocks._geometry cimport extent_from, first_block_over, origin_of


cdef extern from "instruction_sets.h" nogil:
    const BlockKernels* kernels_with(bint vectors, bint wide)
    bint has_vectors()


cdef enum:
    KEPT_USES = 4     # so many blocks can hold one cell
    FRONT_BLOCKS = 4  # a flood comes back to so many, for each column and row of blocks

# Where fully open 2 x 2 squares number under this share of the open cells, a queue beats sweeps.
cdef double CORRIDOR_SHARE = 0.3

cdef bint uses_vectors = has_vectors()


def use_vectors(bint allowed):
    """Let later searches use vector instructions or not, and say whether they will. For tests."""
    global uses_vectors
    uses_vectors = allowed and has_vectors()
    return uses_vectors


cdef const BlockKernels* kernels_for(bint wide) noexcept nogil:
    return kernels_with(uses_vectors, wide)


@cython.final
cdef class StepCache:
    """Queries on one map may block different cells, so a block's open cells are checked apart.

    One search needs only the blocks at its front, and fresh memory is slow. So the cache starts
    small, and doubles with each query.
    """

    def __cinit__(self, int width, int height, bint wide, size_t most_bytes):
        self.layout, self.kernels = layout_of(Size(width, height)), kernels_for(wide)
        self.costs_size, self.arrays = 4 * BLOCK_CELLS * self.kernels.label_size, []
        self.slot_count = min(
            <size_t>self.layout.count,
            KEPT_USES + 1 + most_bytes // (sizeof(CachedSteps) + self.costs_size),
        )
        self.slots_allowed = FRONT_BLOCKS * (self.layout.columns + self.layout.rows) // 2
        self.slot_numbers = <int32_t*>allocate(self.arrays, self.layout.count * sizeof(int32_t))
        self.slots = <CachedSteps*>allocate(self.arrays, self.slot_count * sizeof(CachedSteps))
        self.cost_planes = allocate(self.arrays, (self.slot_count + 1) * self.costs_size, False)

    cdef void catch_up(self, const Query* query) noexcept nogil:
        """Get ready for a query, by dropping the blocks that have been edited."""
        cdef Size* widest = &self.widest_footprint
        cdef double[BLOCK_CELLS] ones
        cdef int64_t number
        cdef int32_t column, row, slot
        cdef CellBox box
        cdef Edit edit
        self.slots_allowed = min(2 * self.slots_allowed, self.slot_count)
        if memcmp(&self.plain_rates, &query.step_costs.rates, sizeof(Rates)):
            self.plain_rates = query.step_costs.rates
            fill_with_ones(ones)
            self.kernels.fill_costs(
                self.cost_planes + self.slot_count * self.costs_size, ones, &self.plain_rates
            )
        if query.journal == NULL:
            return
        if widest.width and query.journal.count - self.edits_seen > EDITS_KEPT:
            for number in range(self.slots_used):
                self.slots[number].key = 0
        elif widest.width:
            for number in range(self.edits_seen, query.journal.count):
                edit = edit_at(query.journal, number)
                if edit.kind != LINK:
                    box = windows_near(self.layout.size, widest[0], edit.cell, 0)
                    box.low = first_block_over(box.low)
                    box.high = last_block_over(&self.layout, box.high)
                    for row in range(box.low.y, box.high.y + 1):
                        for column in range(box.low.x, box.high.x + 1):
                            slot = slot_of(self, row * self.layout.columns + column)
                            if slot != NO_SLOT:
                                self.slots[slot].key = 0
        self.edits_seen = query.journal.count
        widest.width = max(widest.width, query.footprint.width)
        widest.height = max(widest.height, query.footprint.height)

    cdef const BlockSteps* steps_of(
        self, const Query* query, int32_t block, const uint16_t* rows, bint outward
    ) noexcept nogil:
        """For the block's free cells, as `read_free_rows` gave them. Valid for KEPT_USES calls."""
        if slot_of(self, block) == NO_SLOT:
            self.slot_numbers[block] = self.take_slot()
        cdef CachedSteps* slot = &self.slots[self.slot_numbers[block]]
        cdef bint is_same_map = slot.key == query.key and slot.block == block
        if not is_same_map or memcmp(&slot.rates, &query.step_costs.rates, sizeof(Rates)):
            slot.steps.costs, slot.rates = self.fill_costs(query, block), query.step_costs.rates
        # Where there are only walls, blocks with the same rows have the same steps.
        is_same_map |= slot.key == query.key and query.planes.exits == NULL and slot.is_unfenced
        if not is_same_map or slot.steps.outward != outward or memcmp(
            rows, slot.steps.open, sizeof(slot.steps.open)
        ):
            slot.is_unfenced = query.planes.exits == NULL
            memcpy(slot.steps.open, rows, sizeof(slot.steps.open))
            slot.steps.outward = outward
            describe_steps(&slot.steps, query.planes, origin_of(&self.layout, block))
            describe_payments(&slot.steps, &query.step_costs)
        self.use_count += 1
        slot.key, slot.block, slot.last_use = query.key, block, self.use_count
        return &slot.steps

    cdef inline int32_t take_slot(self) noexcept nogil:
        if self.slots_used < self.slots_allowed:
            self.slots_used += 1
            return self.slots_used - 1
        self.oldest = (self.oldest + 1) % self.slots_used
        while self.use_count - self.slots[self.oldest].last_use < KEPT_USES:
            self.oldest = (self.oldest + 1) % self.slots_used
        return self.oldest

    cdef const void* fill_costs(self, const Query* query, int32_t block) noexcept nogil:
        cdef const StepCosts* step_costs = &query.step_costs
        cdef Size size = self.layout.size
        cdef Cell origin = origin_of(&self.layout, block)
        cdef Size extent = extent_from(size, origin)
        cdef int32_t readable = size.width * size.height - query.cost_offset, y, first, count
        cdef char* planes = self.cost_planes + self.slot_numbers[block] * self.costs_size
        cdef double[BLOCK_CELLS] costs
        cdef int place = BLOCK_CELLS
        if step_costs.cells != NULL:
            fill_with_ones(costs)
            for y in range(extent.height):
                first = index_of(size, Cell(origin.x, origin.y + y))
                count = min(extent.width, readable - first)
                if count == BLOCK_SIDE:  # a copy of a known size is a few instructions
                    memcpy(costs + y * BLOCK_SIDE, step_costs.cells + first, sizeof(double[16]))
                elif count > 0:
                    memcpy(costs + y * BLOCK_SIDE, step_costs.cells + first, count * sizeof(double))
            place = 0
            while place < BLOCK_CELLS and costs[place] == 1:
                place += 1
        if place == BLOCK_CELLS:
            return self.cost_planes + self.slot_count * self.costs_size
        self.kernels.fill_costs(planes, costs, &step_costs.rates)
        return planes


cdef inline void fill_with_ones(double* costs) noexcept nogil:
    cdef int place
    for place in range(BLOCK_CELLS):
        costs[place] = 1


cdef void read_free_rows(const Query* query, Cell origin, uint16_t* rows) noexcept nogil:
    cdef const BitPlanes* planes = query.planes
    cdef Size extent = extent_from(planes.size, origin)
    cdef int64_t bit = bit_of(planes, EAST, origin), pitch = planes.lanes[EAST].pitch
    cdef uint16_t[BLOCK_SIDE] blocked
    cdef uint64_t[2] words
    cdef int32_t y
    cdef Cell cell
    memset(rows, 0, BLOCK_SIDE * sizeof(uint16_t))
    for y in range(extent.height):
        rows[y] = bits_from(planes.open, bit + y * pitch) & ((1 << extent.width) - 1)
    if query.blocked.mask != NULL:
        for y in range(extent.height):
            read_row(query.blocked.mask, planes.size, Cell(origin.x, origin.y + y), words)
            blocked[y] = low_bits(any_bits(words[0])) | low_bits(any_bits(words[1])) << 8
        for y in range(2):
            cell = query.blocked.spared[y]
            if inside(extent, cell.x - origin.x, cell.y - origin.y):
                blocked[cell.y - origin.y] &= ~(1 << (cell.x - origin.x))
        for y in range(extent.height):
            rows[y] &= ~blocked[y]


cdef inline void read_row(
    const uint8_t* cells, Size size, Cell first, uint64_t* words
) noexcept nogil:
    """A byte for each of 16 cells, as two words."""
    if first.x + BLOCK_SIDE <= size.width:
        memcpy(words, cells + index_of(size, first), BLOCK_SIDE)
    else:
        words[0] = words[1] = 0
        memcpy(words, cells + index_of(size, first), size.width - first.x)


cdef inline uint64_t any_bits(uint64_t word) noexcept nogil:
    """The lowest bit of each byte says whether the byte has any."""
    cdef uint64_t low_sevens = 0x7F7F7F7F7F7F7F7FULL
    return (word | (word & low_sevens) + low_sevens) >> 7


cdef inline unsigned low_bits(uint64_t word) noexcept nogil:
    """The lowest bit of each byte, gathered into one."""
    return (word & 0x0101010101010101ULL) * 0x0102040810204080ULL >> 56


cdef void describe_steps(BlockSteps* steps, const BitPlanes* planes, Cell origin) noexcept nogil:
    """Derive the rest of `steps` from its open rows."""
    cdef uint16_t[BLOCK_SIDE][8] legal
    cdef int y, direction, open_cells = 0, open_squares = 0
    list_legal_steps(planes.rule, steps.open, legal)
    cdef bint is_fenced = planes.exits != NULL and close_passages(
        planes, origin, steps.outward, legal
    )
    for y in range(BLOCK_SIDE):
        open_cells += count_bits(steps.open[y])
        for direction in range(8):
            steps.closed[0][y][direction] = ~legal[y][direction]
    for y in range(BLOCK_PITCH):
        open_squares += count_bits(
            legal[y][EAST] & legal[y + 1][EAST] & legal[y][SOUTH] & legal[y][SOUTH] >> 1
        )
    steps.is_corridor = open_squares < CORRIDOR_SHARE * open_cells
    steps.has_closed = (
        is_fenced or planes.layout != SQUARES or planes.rule == NEVER or open_cells < BLOCK_CELLS
    )
    # On squares, a diagonal is open only if the straight steps round it are.
    steps.turns_back = (1 << ALONG_X | 1 << ALONG_Y) * (planes.layout != SQUARES and is_fenced)
    if steps.is_corridor:
        list_moves(steps, legal)
    else:
        transpose_closed(steps)


cdef inline void describe_payments(BlockSteps* steps, const StepCosts* step_costs) noexcept nogil:
    steps.payers = BOTH if step_costs.is_mean else TAKER if steps.outward else GIVER
    steps.is_stretched = is_stretched(step_costs)
    if steps.is_stretched:  # a long step into a dear cell may be worth going round
        steps.turns_back = 1 << (step_costs.lengths[ALONG_Y] < step_costs.lengths[ALONG_X])


cdef inline void list_legal_steps(
    Rule rule, const uint16_t* rows, uint16_t[8]* legal
) noexcept nogil:
    """By row and direction, the cells that the walls let step that way within the block."""
    cdef unsigned here, below, squares
    cdef int y
    memset(legal, 0, BLOCK_SIDE * sizeof(legal[0]))
    for y in range(BLOCK_SIDE):
        legal[y][EAST] = rows[y] & rows[y] >> 1
        legal[y][WEST] = legal[y][EAST] << 1
    for y in range(BLOCK_PITCH):
        here, below = rows[y], rows[y + 1]
        squares = crossable_squares(rule, here, below)
        legal[y][SOUTH] = legal[y + 1][NORTH] = here & below
        legal[y][SOUTH_EAST] = here & below >> 1 & squares
        legal[y][SOUTH_WEST] = here & (below & squares) << 1
        legal[y + 1][NORTH_WEST] = legal[y][SOUTH_EAST] << 1
        legal[y + 1][NORTH_EAST] = legal[y][SOUTH_WEST] >> 1


cdef inline unsigned crossable_squares(Rule rule, unsigned upper, unsigned lower) noexcept nogil:
    """Bit x is for cells x and x + 1 of two rows. A diagonal's own ends need no test here."""
    cdef unsigned both = upper & lower, either = upper | lower
    if rule == CLEAR:
        return both & both >> 1
    if rule == GRAZE:  # three of the four are open
        return both & either >> 1 | either & both >> 1
    return 0xFFFF if rule == ALWAYS else 0


cdef inline bint close_passages(
    const BitPlanes* planes, Cell origin, bint outward, uint16_t[8]* legal
) noexcept nogil:
    """Take out the steps that thin walls or hexes forbid, and say if it may have thin walls."""
    cdef const uint8_t* passages = planes.entries if outward else planes.exits
    cdef bint has_any = False, is_fenced
    cdef uint64_t[2] words
    cdef int y, direction
    cdef Cell first
    for y in range(extent_from(planes.size, origin).height):
        first = Cell(origin.x, origin.y + y)
        is_fenced = <uint16_t>bits_from(planes.fenced, index_of(planes.size, first)) != 0
        has_any |= is_fenced
        if is_fenced or planes.layout != SQUARES:
            read_row(passages, planes.size, first, words)
            for direction in range(8):
                legal[y][direction] &= (
                    low_bits(words[0] >> direction) | low_bits(words[1] >> direction) << 8
                )
    return has_any


cdef inline void transpose_closed(BlockSteps* steps) noexcept nogil:
    """Swap the opposite quarters of each square of bits, then of each quarter, and so on."""
    cdef uint16_t[8]* columns = steps.closed[1]
    cdef int half = BLOCK_SIDE // 2, y, direction
    cdef uint16_t low = 0x00FF, differing
    memcpy(columns, steps.closed[0], sizeof(steps.closed[0]))
    while half:
        for y in range(BLOCK_SIDE):
            if not y & half:
                for direction in range(8):
                    differing = (columns[y][direction] >> half ^ columns[y + half][direction]) & low
                    columns[y][direction] ^= differing << half
                    columns[y + half][direction] ^= differing
        half >>= 1
        low ^= low << half


cdef inline void list_moves(BlockSteps* steps, uint16_t[8]* legal) noexcept nogil:
    cdef unsigned takers
    cdef int y, direction, giver
    memset(steps.moves, 0, sizeof(steps.moves))
    for direction in range(8):
        for y in range(BLOCK_SIDE):
            takers, giver = legal[y][direction], (y + step_y(direction)) * BLOCK_SIDE
            while takers:
                steps.moves[giver + lowest_bit(takers) + step_x(direction)] |= (
                    1 << opposite(direction)
                )
                takers &= takers - 1
