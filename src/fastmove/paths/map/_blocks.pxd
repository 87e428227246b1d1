# How a map is cut into blocks.
#
# A block is 16 x 16 cells, and blocks lie 15 cells apart, so neighbours share a row or a column:
# a *border*. Every step, with the cells beside it, then lies inside one block. Blocks are numbered
# row by row.

from libc.stdint cimport int32_t

from fastmove.paths.map._cells cimport Cell, Size


cdef enum:
    BLOCK_SIDE = 16  # the vector kernels are written for this
    BLOCK_CELLS = BLOCK_SIDE * BLOCK_SIDE
    BLOCK_PITCH = 15
    BLOCK_BITS = 19  # a block's number fits, on the largest map


cdef struct BlockLayout:
    Size size  # of the map, in cells
    int32_t columns
    int32_t rows
    int32_t count


cdef inline BlockLayout layout_of(Size size) noexcept nogil:
    cdef int32_t columns = max(1, (size.width - 2) // BLOCK_PITCH + 1)
    cdef int32_t rows = max(1, (size.height - 2) // BLOCK_PITCH + 1)
    return BlockLayout(size, columns, rows, columns * rows)


cdef inline Cell last_block_over(const BlockLayout* layout, Cell cell) noexcept nogil:
    return Cell(
        min(cell.x // BLOCK_PITCH, layout.columns - 1), min(cell.y // BLOCK_PITCH, layout.rows - 1)
    )


cdef inline int32_t block_of(const BlockLayout* layout, Cell cell) noexcept nogil:
    """The last of the blocks that hold a cell."""
    cdef Cell last = last_block_over(layout, cell)
    return last.y * layout.columns + last.x
