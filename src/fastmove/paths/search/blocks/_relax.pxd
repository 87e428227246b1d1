# A *label* is the cost between a cell and the nearest seed, in units. A search *outward* counts the
# cost from the seeds. Any other counts the cost to them, as paths and flow fields do.
#
# Labels have 32 bits, or 64 in a *wide* search. Both use the same units, so they differ only where
# the narrow ones run out of range. Outside the kernels a label is an int64_t.

from libc.stdint cimport (
    INT32_MAX, INT64_MAX, int32_t, int64_t, uint16_t, uint32_t, uint64_t, uint8_t
)

from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._blocks cimport BLOCK_CELLS, BlockLayout
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._costs cimport StepCosts


cdef extern from "relax.h" nogil:
    enum:
        MAX_COLUMNS

    # The head of a block's *steps*. The cost of a step into each of its cells follows in memory.
    ctypedef struct BlockWalls:
        uint16_t open[2][16]            # a bit for each cell: by rows, then by columns
        uint16_t closed_squares[2][16]  # likewise, the 2 x 2 squares that no diagonal may cross
        uint8_t moves[256]              # a bit for each legal direction; in corridors only
        uint8_t is_corridor
        uint8_t has_closed_squares

    # Which landmarks bound the cost from a target, and their distances there.
    ctypedef struct LandmarkBounds:
        int to_count  # so many, first, hold the cost to a landmark, and the rest the cost from one
        int count
        int columns[32]
        uint32_t at_target[32]

    ctypedef struct BlockKernels:
        size_t label_size
        size_t steps_size
        int64_t infinity
        # Complete the steps of a block whose walls are set, from the costs of its cells.
        void (*fill_steps)(
            BlockWalls* steps, const double* costs, const double* lengths, const double* offsets
        ) noexcept nogil
        void (*clear_labels)(const BlockWalls* steps, void* labels, int outward) noexcept nogil
        # Take in the `entered` cells of four rims, settle the labels, and lower the rims to them.
        # The result has the cells of the rims that fell. Both have 16 bits for each side. Pass
        # `anywhere` if anything but the rims has changed since the labels were last settled.
        uint64_t (*relax)(
            const BlockWalls* steps, void* labels, void** rims, uint64_t entered, int anywhere,
            int outward,
        ) noexcept nogil
        # For each cell, a bit for each direction that starts a cheapest way to a seed. This sets
        # the labels of walls to infinity, and gives the greatest finite one.
        int64_t (*find_tight_steps)(
            const BlockWalls* steps, void* labels, uint8_t* directions
        ) noexcept nogil
        # For each cell of a rim, the best bound that its landmarks' distances give.
        void (*bound_rim)(
            const void* columns, const LandmarkBounds* bounds, void* gaps
        ) noexcept nogil


cdef struct BlockSource:  # the map that a block's steps are made from
    uint64_t key               # equal keys mean equal steps, unless there has been an edit
    const BitPlanes* planes
    StepCosts step_costs
    Size costs_size            # how far the costs may be read, where they are shifted
    const uint16_t* open_rows  # [block][y], in place of the planes' cells; or NULL
    double** cost_pages        # [block][place], in place of the costs where not NULL; or NULL


cdef const BlockKernels* kernels_for(bint wide) noexcept nogil
cdef void read_open_rows(const BitPlanes* planes, Cell origin, uint16_t* rows) noexcept nogil
cdef void read_costs(
    const double* cells, int32_t width, Size readable, Cell origin, double* costs
) noexcept nogil
cdef void make_steps(
    const BlockKernels* kernels, const BlockSource* source, const BlockLayout* layout,
    int32_t block, BlockWalls* steps,
) noexcept nogil


cdef inline int64_t get_label(const void* labels, Py_ssize_t place, bint wide) noexcept nogil:
    return (<const int64_t*>labels)[place] if wide else (<const uint32_t*>labels)[place]


cdef inline int64_t step_into(
    const BlockWalls* steps, int place, int direction, bint wide
) noexcept nogil:
    """After the walls come four planes: straight by rows and by columns, then diagonal."""
    return get_label(steps + 1, (direction >> 2) * 2 * BLOCK_CELLS + place, wide)


cdef inline void set_label(void* labels, Py_ssize_t place, bint wide, int64_t label) noexcept nogil:
    if wide:
        (<int64_t*>labels)[place] = label
    else:
        (<uint32_t*>labels)[place] = <uint32_t>label


cdef inline void set_infinite(void* labels, Py_ssize_t count, bint wide) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(count):
        set_label(labels, place, wide, INT64_MAX if wide else INT32_MAX)
