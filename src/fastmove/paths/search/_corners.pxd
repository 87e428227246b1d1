# A path under construction: a Vector of the cells where it starts, turns and ends. A marker, which
# is no cell, stands between the two ends of a link.

from libc.stdint cimport int32_t
from libc.stdlib cimport abs

from fastmove._base.vector cimport Vector, reserve
from fastmove.paths.map._cells cimport Cell, append_cell, same_cell, sign
from fastmove.paths.map._moves cimport NEVER, Rule, direction_of


cdef inline int direction_between(Cell first, Cell second) noexcept nogil:
    return direction_of(sign(second.x - first.x), sign(second.y - first.y))


cdef inline int add_corner(Vector* corners, Cell cell) except -1 nogil:
    """Go on to `cell`, which lies in one of the eight directions from the last corner."""
    reserve(corners, 1, sizeof(Cell))
    cdef Cell* cells = <Cell*>corners.items
    cdef Py_ssize_t last = corners.count - 1
    if last >= 0 and same_cell(cells[last], cell):
        return 0
    if last < 1 or is_hop(cells[last]) or is_hop(cells[last - 1]) or (
        direction_between(cells[last - 1], cells[last]) != direction_between(cells[last], cell)
    ):
        corners.count += 1
    cells[corners.count - 1] = cell
    return 0


cdef inline int add_hop(Vector* corners) except -1 nogil:
    return append_cell(corners, Cell(-1, -1))


cdef inline bint is_hop(Cell corner) noexcept nogil:
    return corner.x < 0


cdef inline void reverse(Vector* corners) noexcept nogil:
    cdef Cell* cells = <Cell*>corners.items
    cdef Py_ssize_t early, last = corners.count - 1
    for early in range(corners.count // 2):
        cells[early], cells[last - early] = cells[last - early], cells[early]


cdef inline Cell bend_between(Rule rule, Cell first, Cell last) noexcept nogil:
    """Where the canonical path over open ground changes direction."""
    cdef int32_t steps = min(abs(last.x - first.x), abs(last.y - first.y))
    if rule == NEVER:
        return Cell(first.x, last.y)
    return Cell(first.x + steps * sign(last.x - first.x), first.y + steps * sign(last.y - first.y))
