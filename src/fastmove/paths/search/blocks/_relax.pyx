"""Chooses the vector kernels for this processor, and prepares a block of the map for them."""

from libc.string cimport memcpy, memset

from fastmove._base.bits cimport bits_from, count_bits, lowest_bit
from fastmove.paths.map._bitgrid cimport bit_of
from fastmove.paths.map._blocks cimport BLOCK_PITCH, BLOCK_SIDE, extent_from, origin_of
from fastmove.paths.map._moves cimport ALWAYS, CLEAR, EAST, GRAZE, NEVER, NOWHERE, Moves, Rule


cdef extern from "instruction_sets.h" nogil:
    const BlockKernels plain_kernels
    const BlockKernels wide_kernels
    const BlockKernels* fastest_kernels()


# Where fully open 2 x 2 squares number under this share of the open cells, a queue beats sweeps.
cdef double CORRIDOR_SHARE = 0.3

cdef const BlockKernels* narrow_kernels = fastest_kernels()


def use_vectors(bint allowed):
    """Let later searches use vector instructions or not, and say whether they will. For tests."""
    global narrow_kernels
    narrow_kernels = fastest_kernels() if allowed else &plain_kernels
    return narrow_kernels != &plain_kernels


cdef const BlockKernels* kernels_for(bint wide) noexcept nogil:
    return &wide_kernels if wide else narrow_kernels


cdef void make_steps(
    const BlockKernels* kernels, const BlockSource* source, const BlockLayout* layout,
    int32_t block, BlockWalls* steps,
) noexcept nogil:
    cdef Cell origin = origin_of(layout, block)
    cdef const StepCosts* step_costs = &source.step_costs
    cdef double[256] copied
    cdef const double* costs = NULL if source.cost_pages == NULL else source.cost_pages[block]
    if source.open_rows == NULL:
        read_open_rows(source.planes, origin, steps.open[0])
    else:
        memcpy(steps.open[0], source.open_rows + block * BLOCK_SIDE, sizeof(steps.open[0]))
    describe_walls(steps, source.planes)
    if costs == NULL:
        read_costs(step_costs.cells, layout.size.width, source.costs_size, origin, copied)
        costs = copied
    kernels.fill_steps(steps, costs, step_costs.lengths, step_costs.offsets)


cdef void read_open_rows(const BitPlanes* planes, Cell origin, uint16_t* rows) noexcept nogil:
    cdef Size extent = extent_from(planes.size, origin)
    cdef int32_t y
    memset(rows, 0, BLOCK_SIDE * sizeof(uint16_t))
    for y in range(extent.height):
        rows[y] = bits_from(planes.open, bit_of(planes, EAST, Cell(origin.x, origin.y + y))) & (
            (1 << extent.width) - 1
        )


cdef void read_costs(
    const double* cells, int32_t width, Size readable, Cell origin, double* costs
) noexcept nogil:
    """A block's costs by place. They are 1 where there are no `cells`, and past `readable`."""
    cdef Size extent = extent_from(readable, origin)
    cdef int32_t x, y, place
    if cells == NULL or extent.width < BLOCK_SIDE or extent.height < BLOCK_SIDE:
        for place in range(BLOCK_CELLS):
            costs[place] = 1
    if cells != NULL:
        for y in range(extent.height):
            for x in range(extent.width):
                costs[y * BLOCK_SIDE + x] = cells[(origin.y + y) * width + origin.x + x]


cdef void describe_walls(BlockWalls* walls, const BitPlanes* planes) noexcept nogil:
    """Derive the rest of `walls` from its open rows."""
    cdef const uint16_t* rows = walls.open[0]
    cdef int y, open_cells = 0, open_squares = 0
    for y in range(BLOCK_SIDE):
        open_cells += count_bits(rows[y])
    for y in range(BLOCK_PITCH):
        open_squares += count_bits(crossable_squares(CLEAR, rows[y], rows[y + 1]))
    walls.is_corridor = open_squares < CORRIDOR_SHARE * open_cells
    walls.has_closed_squares = planes.rule == NEVER or (
        planes.rule != ALWAYS and open_cells < BLOCK_CELLS
    )
    transpose_bits(rows, walls.open[1])
    close_squares(planes.rule, walls.open[0], walls.closed_squares[0])
    close_squares(planes.rule, walls.open[1], walls.closed_squares[1])
    if walls.is_corridor:
        list_moves(walls, planes.moves)


cdef inline unsigned crossable_squares(Rule rule, unsigned upper, unsigned lower) noexcept nogil:
    """Bit x is for cells x and x + 1 of two rows. A diagonal's own ends need no test here."""
    cdef unsigned both = upper & lower, either = upper | lower
    if rule == CLEAR:
        return both & both >> 1
    if rule == GRAZE:  # three of the four are open
        return both & either >> 1 | either & both >> 1
    return 0xFFFF if rule == ALWAYS else 0


cdef inline void close_squares(Rule rule, const uint16_t* rows, uint16_t* closed) noexcept nogil:
    cdef int y
    for y in range(BLOCK_PITCH):
        closed[y] = ~crossable_squares(rule, rows[y], rows[y + 1])
    closed[BLOCK_PITCH] = 0xFFFF


cdef void transpose_bits(const uint16_t* rows, uint16_t* columns) noexcept nogil:
    """Swap the opposite quarters of the square, then of each quarter, and so on."""
    cdef int half = BLOCK_SIDE // 2, y
    cdef uint16_t low = 0x00FF, differing
    memcpy(columns, rows, BLOCK_SIDE * sizeof(uint16_t))
    while half:
        for y in range(BLOCK_SIDE):
            if not y & half:
                differing = (columns[y] >> half ^ columns[y + half]) & low
                columns[y] ^= differing << half
                columns[y + half] ^= differing
        half >>= 1
        low ^= low << half


cdef void list_moves(BlockWalls* walls, const Moves* moves) noexcept nogil:
    """Cells outside the block count as walls."""
    cdef const uint16_t* rows = walls.open[0]
    cdef unsigned above, level, below, remaining
    cdef int x, y
    memset(walls.moves, 0, sizeof(walls.moves))
    for y in range(BLOCK_SIDE):
        above = rows[y - 1] << 1 if y else 0
        below = rows[y + 1] << 1 if y < BLOCK_PITCH else 0
        level, remaining = rows[y] << 1, rows[y]
        while remaining:
            x = lowest_bit(remaining)
            remaining &= remaining - 1
            walls.moves[y * BLOCK_SIDE + x] = moves.onward[NOWHERE][
                above >> x & 7 | (level >> x & 7) << 3 | (below >> x & 7) << 6
            ]
