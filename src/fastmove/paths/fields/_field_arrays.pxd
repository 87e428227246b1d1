# Writes a flood's labels and tight steps to a flow field's two arrays.

from libc.math cimport INFINITY, rint
from libc.stdint cimport INT32_MAX, int16_t, int32_t, int64_t, int8_t, uint8_t
from libc.string cimport memcpy

from fastmove.paths.map._blocks cimport BLOCK_CELLS, BLOCK_PITCH, BLOCK_SIDE, BlockLayout
from fastmove.paths.map._cells cimport Cell, Size, index_of
from fastmove.paths.map._costs cimport out_of_range
from fastmove.paths.search.blocks._block_search cimport tight_steps_after
from fastmove.paths.search.blocks._geometry cimport origin_of, own_extent


cdef struct ShortStep:  # laid out as a cell of an int8 direction array
    int8_t x
    int8_t y


cdef struct LongStep:
    int16_t x
    int16_t y


cdef struct FieldArrays:
    BlockLayout layout
    const char* blocks  # as in LabelStore
    size_t block_size
    bint wide
    double unit         # labels to a cost of 1
    double floor        # what a label of 0 stands for, in those units
    double rounding     # as in StepCosts
    int64_t free_mask   # likewise
    double* distances
    ShortStep* short_steps  # the directions are in one of these two, and the other is NULL
    LongStep* long_steps
    const ShortStep* choices  # the step to take, by the bits of the tight ones


ctypedef fused Label:
    int32_t
    int64_t


cdef inline Cell step_at(const FieldArrays* arrays, int32_t index) noexcept nogil:
    if arrays.long_steps == NULL:
        return Cell(arrays.short_steps[index].x, arrays.short_steps[index].y)
    return Cell(arrays.long_steps[index].x, arrays.long_steps[index].y)


cdef inline void set_step_at(FieldArrays* arrays, int32_t index, Cell step) noexcept nogil:
    if arrays.long_steps == NULL:
        arrays.short_steps[index] = ShortStep(step.x, step.y)
    else:
        arrays.long_steps[index] = LongStep(step.x, step.y)


cdef inline void write_costs(
    const FieldArrays* arrays, const Label* labels, double* costs, int32_t count
) noexcept nogil:
    cdef Label infinity = INT32_MAX if Label is int32_t else out_of_range()
    cdef Label paid = <Label>~arrays.free_mask
    cdef double unit = arrays.unit, floor = arrays.floor, rounding = arrays.rounding, cost
    cdef int32_t x
    for x in range(count):
        cost = ((labels[x] & paid) + floor) / unit
        costs[x] = INFINITY if labels[x] >= infinity else cost
    if rounding:
        for x in range(count):
            costs[x] = rint(costs[x] * rounding) / rounding


cdef inline void write_block(FieldArrays* arrays, int32_t block) noexcept nogil:
    """The cells that a block owns. Those on its borders have tight steps in its neighbours too."""
    cdef Size size = arrays.layout.size
    cdef Cell origin = origin_of(&arrays.layout, block)
    cdef Size extent = own_extent(size, origin)
    cdef const char* labels = arrays.blocks + block * arrays.block_size
    cdef const uint8_t* own = tight_steps_after(labels, arrays.wide)
    cdef size_t row_size = arrays.layout.columns * arrays.block_size
    cdef const uint8_t* north = own - row_size if origin.y else NULL
    cdef const ShortStep* choices = arrays.choices
    cdef uint8_t[BLOCK_CELLS] tight
    cdef const uint8_t* row
    cdef ShortStep* short_steps
    cdef int32_t x, y, first
    memcpy(tight, own, BLOCK_CELLS)
    if origin.y:
        for x in range(BLOCK_SIDE):
            tight[x] |= north[BLOCK_PITCH * BLOCK_SIDE + x]
    if origin.x:
        for y in range(BLOCK_SIDE):
            tight[y * BLOCK_SIDE] |= (own - arrays.block_size)[y * BLOCK_SIDE + BLOCK_PITCH]
    if origin.x and origin.y:
        tight[0] |= (north - arrays.block_size)[BLOCK_CELLS - 1]
    for y in range(extent.height):
        first, row = index_of(size, Cell(origin.x, origin.y + y)), tight + y * BLOCK_SIDE
        if arrays.wide:
            write_costs(
                arrays, <int64_t*>labels + y * BLOCK_SIDE, arrays.distances + first, extent.width
            )
        else:
            write_costs(
                arrays, <int32_t*>labels + y * BLOCK_SIDE, arrays.distances + first, extent.width
            )
        if arrays.long_steps == NULL:
            short_steps = arrays.short_steps + first
            for x in range(extent.width):
                short_steps[x] = choices[row[x]]
        else:
            for x in range(extent.width):
                arrays.long_steps[first + x] = LongStep(choices[row[x]].x, choices[row[x]].y)
