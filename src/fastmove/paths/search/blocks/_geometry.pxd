# The parts of a block, and its neighbours. map/_blocks.pxd says how a map is cut into blocks.
#
# A *place* is a cell of a block: 16 y + x. A block's four *sides* are numbered as the straight
# directions. Border 2 n is the north side of block n, and 2 n + 1 its west side.

from libc.stdint cimport int32_t

from fastmove.paths.map._blocks cimport BLOCK_PITCH, BLOCK_SIDE, BlockLayout, last_block_over
from fastmove.paths.map._cells cimport Cell, Size, cell_of
from fastmove.paths.map._moves cimport EAST, NORTH, SOUTH, WEST, step_x, step_y


cdef enum:
    NO_BORDER = -1


cdef inline Cell first_block_over(Cell cell) noexcept nogil:
    """The least column and row of the blocks that hold a cell."""
    return Cell(max(0, cell.x - 1) // BLOCK_PITCH, max(0, cell.y - 1) // BLOCK_PITCH)


cdef inline int blocks_over(const BlockLayout* layout, Cell cell, int32_t* blocks) noexcept nogil:
    """List the blocks that hold a cell, at most four, and give their count."""
    cdef Cell first = first_block_over(cell), last = last_block_over(layout, cell)
    cdef int32_t column, row
    cdef int count = 0
    for row in range(first.y, last.y + 1):
        for column in range(first.x, last.x + 1):
            blocks[count] = row * layout.columns + column
            count += 1
    return count


cdef inline Cell origin_of(const BlockLayout* layout, int32_t block) noexcept nogil:
    cdef Cell position = cell_of(Size(layout.columns, layout.rows), block)
    return Cell(BLOCK_PITCH * position.x, BLOCK_PITCH * position.y)


cdef inline Size extent_from(Size size, Cell origin) noexcept nogil:
    """How much of the block at `origin` lies inside a map."""
    return Size(
        min(<int32_t>BLOCK_SIDE, size.width - origin.x),
        min(<int32_t>BLOCK_SIDE, size.height - origin.y),
    )


cdef inline Size own_extent(Size size, Cell origin) noexcept nogil:
    """The cells whose `block_of` is the block at `origin`: all but its east and south borders."""
    cdef Size extent = extent_from(size, origin)
    extent.width -= origin.x + BLOCK_SIDE < size.width
    extent.height -= origin.y + BLOCK_SIDE < size.height
    return extent


cdef inline int place_in(const BlockLayout* layout, int32_t block, Cell cell) noexcept nogil:
    cdef Cell origin = origin_of(layout, block)
    return (cell.y - origin.y) * BLOCK_SIDE + cell.x - origin.x


cdef inline int32_t block_beyond(const BlockLayout* layout, int32_t block, int side) noexcept nogil:
    return block + step_x(side) + step_y(side) * layout.columns


cdef inline void list_borders(
    const BlockLayout* layout, int32_t block, int32_t* borders
) noexcept nogil:
    """The border on each side of a block, or NO_BORDER at the edge of the map."""
    cdef Cell position = cell_of(Size(layout.columns, layout.rows), block)
    borders[EAST] = 2 * block + 3 if position.x + 1 < layout.columns else NO_BORDER
    borders[SOUTH] = 2 * (block + layout.columns) if position.y + 1 < layout.rows else NO_BORDER
    borders[WEST] = 2 * block + 1 if position.x else NO_BORDER
    borders[NORTH] = 2 * block if position.y else NO_BORDER
