from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs

from fastmove.paths._cells cimport Cell, same_cell, sign
from fastmove.paths._terrain cimport Board, is_open


cdef inline bint sees(const Board* board, Cell cell, Cell last) noexcept nogil:
    """Walk the cells that the segment between two centres enters, in exact integers."""
    cdef Cell step = Cell(sign(last.x - cell.x), sign(last.y - cell.y))
    cdef int32_t dx = abs(last.x - cell.x), dy = abs(last.y - cell.y)
    cdef int64_t lead = dx - dy  # positive while the next edge met is a vertical one
    while is_open(board, cell):
        if same_cell(cell, last):
            return True
        if lead > 0:
            cell.x += step.x
            lead -= 2 * dy
        elif lead < 0:
            cell.y += step.y
            lead += 2 * dx
        elif is_open(board, Cell(cell.x + step.x, cell.y)) or is_open(
            board, Cell(cell.x, cell.y + step.y)
        ):
            cell = Cell(cell.x + step.x, cell.y + step.y)
            lead += 2 * (dx - dy)
        else:
            return False
    return False
