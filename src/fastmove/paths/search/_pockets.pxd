# A search from outside would flood the whole map before it gave up on a cell that is shut in.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from fastmove._base.bits cimport lowest_bit
from fastmove.paths.map._cells cimport Cell, Cells, Size, inside
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._links cimport links_at
from fastmove.paths.search._query cimport Query, free_moves


cdef enum:
    POCKET_SIDE = 32


cdef inline bint is_shut_in(
    const Query* query, Cell cell, Cells others, bint backward
) noexcept nogil:
    """Whether all that a cell can reach, or be reached from, lies near it and holds no `others`."""
    cdef Cell corner = Cell(cell.x - POCKET_SIDE // 2, cell.y - POCKET_SIDE // 2)
    cdef Cell[POCKET_SIDE * POCKET_SIDE] stack
    cdef uint32_t[POCKET_SIDE] seen
    cdef int32_t x, y, count = 1
    cdef int moves
    cdef Cell ahead
    memset(seen, 0, sizeof(seen))
    stack[0], seen[POCKET_SIDE // 2] = cell, 1 << POCKET_SIDE // 2
    while count:  # depth first, so as to leave open ground soon
        count -= 1
        cell = stack[count]
        if links_at(query.planes.links, cell, backward).count:
            return False
        moves = free_moves(query, cell, backward)
        while moves:
            ahead = cell_along(SQUARES, cell, lowest_bit(moves))
            x, y, moves = ahead.x - corner.x, ahead.y - corner.y, moves & (moves - 1)
            if not inside(Size(POCKET_SIDE, POCKET_SIDE), x, y):
                return False
            stack[count] = ahead
            count += not seen[y] >> x & 1
            seen[y] |= <uint32_t>1 << x
    for cell in others.items[:others.count]:
        x, y = cell.x - corner.x, cell.y - corner.y
        if inside(Size(POCKET_SIDE, POCKET_SIDE), x, y) and seen[y] >> x & 1:
            return False
    return True
