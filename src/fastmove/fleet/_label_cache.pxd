# An agent's copy of the labels near it.
#
# Reading thousands of tables in every turn is slow, since they lie far apart in memory. A copy is
# 64 bytes, and serves for several turns. A label never changes once it is known, so a copy is never
# wrong: it may only lack labels that the table has gained since.

from libc.stdint cimport int32_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy

from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._moves cimport step_x, step_y


cdef enum:
    CACHE_SIDE = 16
    LABEL_PADDING = 8  # bytes before and after a table, since a cache may overhang the map


cdef struct LabelCache:
    uint32_t rows[CACHE_SIDE]  # two bits a cell


cdef inline void fill_cache(
    LabelCache* cache, const uint8_t* labels, Size size, Cell corner
) noexcept nogil:
    """What lies off the map is arbitrary."""
    cdef int32_t row, cell
    cdef uint64_t bits
    for row in range(CACHE_SIDE):
        cell = min(max(corner.y + row, 0), size.height - 1) * size.width + corner.x
        memcpy(&bits, labels + (cell >> 2), sizeof(bits))
        cache.rows[row] = <uint32_t>(bits >> 2 * (cell & 3))


cdef inline uint32_t cached_neighbourhood(
    const LabelCache* cache, Cell corner, Cell cell
) noexcept nogil:
    """The labels of the 3x3 cells round one, row by row; or 0 if the cache lacks some."""
    cdef uint32_t x = cell.x - 1 - corner.x, y = cell.y - 1 - corner.y
    if max(x, y) > CACHE_SIDE - 3:
        return 0
    return (
        cache.rows[y] >> 2 * x & 63 | (cache.rows[y + 1] >> 2 * x & 63) << 6
        | (cache.rows[y + 2] >> 2 * x & 63) << 12
    )


cdef inline int label_towards(uint32_t labels, int direction) noexcept nogil:
    return labels >> 6 * (step_y(direction) + 1) + 2 * (step_x(direction) + 1) & 3
