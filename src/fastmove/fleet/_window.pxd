# An agent's copy of the labels near it.
#
# Thousands of tables outgrow the processor's caches, so reading each one in every turn is slow. A
# window fills one cache line, and serves for several turns. A label never changes once it is known,
# so a window is never wrong: it may only lack labels that the table has gained since.

from libc.stdint cimport int32_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy

from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._moves cimport step_x, step_y


cdef enum:
    WINDOW_SIDE = 16
    LABEL_PADDING = 8  # bytes before and after a table, since a window may overhang the map


cdef struct Window:
    uint32_t rows[WINDOW_SIDE]  # two bits a cell


cdef inline void fill_window(
    Window* window, const uint8_t* labels, Size size, Cell corner
) noexcept nogil:
    """What lies off the map is arbitrary."""
    cdef int32_t row, cell
    cdef uint64_t bits
    for row in range(WINDOW_SIDE):
        cell = min(max(corner.y + row, 0), size.height - 1) * size.width + corner.x
        memcpy(&bits, labels + (cell >> 2), sizeof(bits))
        window.rows[row] = <uint32_t>(bits >> 2 * (cell & 3))


cdef inline uint32_t block_at(const Window* window, Cell corner, Cell cell) noexcept nogil:
    """The labels of the 3x3 cells round one, row by row; or 0 if the window lacks some."""
    cdef uint32_t x = cell.x - 1 - corner.x, y = cell.y - 1 - corner.y
    if max(x, y) > WINDOW_SIDE - 3:
        return 0
    return (
        window.rows[y] >> 2 * x & 63 | (window.rows[y + 1] >> 2 * x & 63) << 6
        | (window.rows[y + 2] >> 2 * x & 63) << 12
    )


cdef inline int label_towards(uint32_t block, int direction) noexcept nogil:
    return block >> 6 * (step_y(direction) + 1) + 2 * (step_x(direction) + 1) & 3
