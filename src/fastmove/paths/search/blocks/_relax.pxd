# A *label* is the cost between a cell and the nearest seed, in units. A search *outward* counts the
# cost from the seeds. Any other counts the cost to them, as paths and flow fields do.
#
# Labels have 32 bits, or 64 in a *wide* search. Both use the same units, so they differ only where
# the narrow ones run out of range. Outside the kernels a label is an int64_t.

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint16_t, uint32_t, uint64_t, uint8_t

from fastmove.paths.map._blocks cimport BLOCK_CELLS, BLOCK_SIDE, BlockLayout
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._costs cimport ALONG_X, DIAGONAL, Rates, StepCosts, axis_of, out_of_range
from fastmove.paths.search._query cimport Query


cdef extern from "relax.h" nogil:
    enum:
        MAX_COLUMNS
        GIVER  # of a label, to a neighbour
        TAKER
        BOTH

    # The steps inside one block. Walls, diagonal rules, thin walls and hexes all just close some.
    ctypedef struct BlockSteps:
        # By row, then by column; and by direction: a bit for each cell that cannot take its label
        # from the neighbour that way.
        uint16_t closed[2][16][8]
        uint16_t open[16]   # by row: a bit for each cell
        const void* costs   # four planes of labels: see `Costs` in relax_template.h
        uint8_t outward
        uint8_t payers      # which of a step's two cells are paid for
        uint8_t is_corridor
        uint8_t has_closed
        uint8_t is_stretched
        # A bit for each axis on which a straight step back from a diagonal can beat the one across.
        uint8_t turns_back
        uint8_t moves[256]  # in corridors only: the directions in which a cell passes its label on

    # Which landmarks bound the cost from a target, and their distances there.
    ctypedef struct LandmarkBounds:
        int to_count  # so many, first, hold the cost to a landmark, and the rest the cost from one
        int count
        int columns[32]
        uint32_t at_target[32]

    ctypedef struct BlockKernels:
        size_t label_size
        int64_t infinity
        void (*fill_costs)(void* planes, const double* costs, const void* rates) noexcept nogil
        # Take in the `entered` cells of four borders, settle the labels, and lower the borders.
        # The result has the cells of the borders that fell. Both have 16 bits for each side. Pass
        # `anywhere` if anything but the borders has changed since the labels were last settled.
        uint64_t (*relax)(
            const BlockSteps* steps, void* labels, void** borders, uint64_t entered, int anywhere
        ) noexcept nogil
        # For each cell, a bit for each direction that starts a cheapest way to a seed. This gives
        # the greatest finite label.
        int64_t (*find_tight_steps)(
            const BlockSteps* steps, const void* labels, uint8_t* directions
        ) noexcept nogil
        # For each cell of a border, the best bound that its landmarks' distances give.
        void (*bound_border)(
            const void* columns, const LandmarkBounds* bounds, void* gaps
        ) noexcept nogil


cdef enum:
    NO_SLOT = -1


cdef struct CachedSteps:
    uint64_t key  # of the query that they were made for; or 0
    int32_t block
    int64_t last_use
    bint is_unfenced  # whether the map had only walls
    Rates rates
    BlockSteps steps


cdef class StepCache:
    cdef BlockLayout layout
    cdef const BlockKernels* kernels
    cdef list arrays           # own the memory below
    cdef CachedSteps* slots
    cdef int32_t* slot_numbers  # by block: where its steps last were
    cdef int32_t slot_count
    cdef int32_t slots_allowed  # for now
    cdef int32_t slots_used
    cdef int32_t oldest         # the slot to be taken next, when all that are allowed are used
    cdef int64_t use_count
    cdef char* cost_planes     # by slot, and then those of a block whose cells all cost 1
    cdef size_t costs_size     # in bytes, for one block
    cdef Rates plain_rates     # of those last
    cdef int64_t edits_seen
    cdef Size widest_footprint  # of the maps that it has served

    cdef void catch_up(self, const Query* query) noexcept nogil
    cdef const BlockSteps* steps_of(
        self, const Query* query, int32_t block, const uint16_t* rows, bint outward
    ) noexcept nogil
    cdef int32_t take_slot(self) noexcept nogil
    cdef const void* fill_costs(self, const Query* query, int32_t block) noexcept nogil


cdef const BlockKernels* kernels_for(bint wide) noexcept nogil
cdef void read_free_rows(const Query* query, Cell origin, uint16_t* rows) noexcept nogil


cdef inline int32_t slot_of(StepCache cache, int32_t block) noexcept nogil:
    """Or NO_SLOT."""
    cdef int32_t number = cache.slot_numbers[block]
    return number if number < cache.slots_used and cache.slots[number].block == block else NO_SLOT


cdef inline int64_t get_label(const void* labels, Py_ssize_t place, bint wide) noexcept nogil:
    return (<const int64_t*>labels)[place] if wide else (<const uint32_t*>labels)[place]


cdef inline bint is_closed_at(
    const BlockSteps* steps, unsigned place, int direction
) noexcept nogil:
    return steps.closed[0][place // BLOCK_SIDE][direction] >> place % BLOCK_SIDE & 1


cdef inline int64_t payment_at(
    const BlockSteps* steps, unsigned place, int direction, bint wide
) noexcept nogil:
    if axis_of(direction) == DIAGONAL:
        place += 2 * BLOCK_CELLS
    elif axis_of(direction) == ALONG_X and steps.is_stretched:
        place = BLOCK_CELLS + place % BLOCK_SIDE * BLOCK_SIDE + place // BLOCK_SIDE
    return get_label(steps.costs, place, wide)


cdef inline bint needs_wide_labels(const StepCosts* step_costs, double length) noexcept nogil:
    """A guess for a way of this length, which spares a narrow search that would fail."""
    return length * step_costs.typical * step_costs.unit >= INT32_MAX


cdef inline void set_label(void* labels, Py_ssize_t place, bint wide, int64_t label) noexcept nogil:
    if wide:
        (<int64_t*>labels)[place] = label
    else:
        (<uint32_t*>labels)[place] = <uint32_t>label


cdef inline void set_infinite(void* labels, Py_ssize_t count, bint wide) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(count):
        set_label(labels, place, wide, out_of_range() if wide else INT32_MAX)
