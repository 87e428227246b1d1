# Straight lines between cells' centres, in exact integers. A side closed both ways is opaque.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs, llabs

from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport Cell, index_of, same_cell, sign
from fastmove.paths.map._hexes cimport SQUARES, direction_to, from_axial, hex_distance, to_axial


cdef enum:
    HEX_SCALE = 16  # makes room, below the least true difference, for a nudge off the hexes' edges


cdef inline bint sees(const BitPlanes* planes, Cell cell, Cell last) noexcept nogil:
    if planes.layout != SQUARES:
        return is_open(planes, cell) and (
            is_hex_line_clear(planes, cell, last, 1) or is_hex_line_clear(planes, cell, last, -1)
        )
    cdef Cell step = Cell(sign(last.x - cell.x), sign(last.y - cell.y)), ahead
    cdef int32_t dx = abs(last.x - cell.x), dy = abs(last.y - cell.y)
    cdef int64_t lead = dx - dy  # positive while the next edge met is a vertical one
    cdef bint is_clear = is_open(planes, cell)
    while is_clear and not same_cell(cell, last):
        if lead > 0:
            ahead, lead = Cell(cell.x + step.x, cell.y), lead - 2 * dy
            is_clear = sees_into(planes, cell, ahead)
        elif lead < 0:
            ahead, lead = Cell(cell.x, cell.y + step.y), lead + 2 * dx
            is_clear = sees_into(planes, cell, ahead)
        else:
            ahead, lead = Cell(cell.x + step.x, cell.y + step.y), lead + 2 * (dx - dy)
            is_clear = sees_past_corner(planes, cell, ahead) and is_open(planes, ahead)
        cell = ahead
    return is_clear


cdef inline bint is_opaque(const BitPlanes* planes, Cell cell, Cell neighbour) noexcept nogil:
    """Whether the side between two cells is. The first is on the map."""
    cdef int32_t index = index_of(planes.size, cell)
    return planes.exits != NULL and not (
        (planes.exits[index] | planes.entries[index]) >> direction_to(cell, neighbour) & 1
    )


cdef inline bint sees_into(const BitPlanes* planes, Cell cell, Cell neighbour) noexcept nogil:
    return is_open(planes, neighbour) and not is_opaque(planes, cell, neighbour)


cdef inline bint sees_past_corner(const BitPlanes* planes, Cell cell, Cell ahead) noexcept nogil:
    """Whether either way round the corner between diagonal neighbours is clear."""
    cdef Cell across = Cell(ahead.x, cell.y), along = Cell(cell.x, ahead.y)
    return (sees_into(planes, cell, across) and not is_opaque(planes, across, ahead)) or (
        sees_into(planes, cell, along) and not is_opaque(planes, along, ahead)
    )


cdef inline bint is_hex_line_clear(
    const BitPlanes* planes, Cell cell, Cell last, int nudge
) noexcept nogil:
    """The line takes the hex closest to each of its points at whole distances from the start."""
    cdef int64_t count = hex_distance(planes.layout, cell, last), step
    cdef Cell start = to_axial(planes.layout, cell), end = to_axial(planes.layout, last), ahead
    for step in range(1, count + 1):
        ahead = closest_hex(
            HEX_SCALE * (end.x - start.x) * step + nudge,
            HEX_SCALE * (end.y - start.y) * step + 2 * nudge,
            HEX_SCALE * count,
        )
        ahead = from_axial(planes.layout, Cell(start.x + ahead.x, start.y + ahead.y))
        if not sees_into(planes, cell, ahead):
            return False
        cell = ahead
    return True


cdef inline Cell closest_hex(int64_t x, int64_t y, int64_t scale) noexcept nogil:
    """Round three coordinates that sum to 0, and let the one that moved most give way."""
    cdef int64_t column = rounded(x, scale), row = rounded(y, scale), sum = rounded(x + y, scale)
    cdef int64_t off_x = llabs(column * scale - x), off_y = llabs(row * scale - y)
    cdef int64_t off_sum = llabs(sum * scale - x - y)
    if off_x > off_y and off_x > off_sum:
        return Cell(sum - row, row)
    return Cell(column, sum - column if off_y > off_sum else row)


cdef inline int64_t rounded(int64_t value, int64_t scale) noexcept nogil:
    return (2 * value + (scale if value >= 0 else -scale)) // (2 * scale)
