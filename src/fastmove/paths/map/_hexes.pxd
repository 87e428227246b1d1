# Hexes in Tiled's coordinates, where every other row or column is shifted by half a cell.
#
# Six of a cell's eight neighbours share a side with it. Axial coordinates, in which the six *sides*
# are the same for every cell, serve for distances and straight lines.

from libc.stdint cimport int32_t
from libc.stdlib cimport abs

from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._moves cimport NORTH_WEST, SOUTH_EAST, direction_of, step_x, step_y


cdef enum Layout:  # in the order of LAYOUTS in _passages.pyx
    SQUARES, ODD_ROWS, EVEN_ROWS, ODD_COLUMNS, EVEN_COLUMNS


cdef inline Cell sheared(Layout layout, Cell cell, int sign) noexcept nogil:
    if layout == SQUARES:
        return cell
    if layout <= EVEN_ROWS:
        return Cell(cell.x + sign * ((cell.y + (layout == EVEN_ROWS)) >> 1), cell.y)
    return Cell(cell.x, cell.y + sign * ((cell.x + (layout == EVEN_COLUMNS)) >> 1))


cdef inline Cell to_axial(Layout layout, Cell cell) noexcept nogil:
    return sheared(layout, cell, -1)


cdef inline Cell from_axial(Layout layout, Cell axial) noexcept nogil:
    return sheared(layout, axial, 1)


cdef inline bint is_side(Layout layout, int heading) noexcept nogil:
    """Whether one of the eight directions, in axial coordinates, leads to a neighbour."""
    return layout == SQUARES or (heading != SOUTH_EAST and heading != NORTH_WEST)


cdef inline Cell cell_along(Layout layout, Cell cell, int heading) noexcept nogil:
    cdef Cell axial = to_axial(layout, cell)
    return from_axial(layout, Cell(axial.x + step_x(heading), axial.y + step_y(heading)))


cdef inline int direction_to(Cell cell, Cell neighbour) noexcept nogil:
    return direction_of(neighbour.x - cell.x, neighbour.y - cell.y)


cdef inline int32_t hex_distance(Layout layout, Cell first, Cell second) noexcept nogil:
    first, second = to_axial(layout, first), to_axial(layout, second)
    cdef int32_t dx = second.x - first.x, dy = second.y - first.y
    return (abs(dx) + abs(dy) + abs(dx + dy)) >> 1


cdef inline int sides_of(Layout layout, Cell cell) noexcept nogil:
    """The bits of the directions to a cell's neighbours."""
    cdef int heading, sides = 0
    for heading in range(8):
        if is_side(layout, heading):
            sides |= 1 << direction_to(cell, cell_along(layout, cell, heading))
    return sides
