from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t

from fastmove._base.bits cimport bits_from, get_bit, run_from
from fastmove.paths.map._cells cimport Cell, Size, index_of
from fastmove.paths.map._hexes cimport Layout
from fastmove.paths.map._links cimport Links
from fastmove.paths.map._moves cimport EAST, NOWHERE, Moves, Rule


# Which cells are open, as bit planes.
#
# The map is stored four times, as one *lane* per straight direction, each mirrored or transposed
# so that its direction is "the next bit". Every scan then runs forwards, 56 cells a load, with no
# branch on direction. Rows are padded to whole words with closed cells, and two closed rows lie on
# either side of a lane, so no scan needs a bounds check.
#
# A *bit* is a padded position in a lane; an *index* is the unpadded y * width + x.


cdef enum:
    ALL_NINE_OPEN = 0x1FF  # from neighbourhood_at


cdef struct Lane:
    int64_t origin  # the bit of cell (0, 0)
    int64_t per_x   # bits from one cell to the next along x
    int64_t per_y
    int64_t pitch   # bits from one row of the lane to the next


cdef struct BitPlanes:
    Size size
    Rule rule
    const Moves* moves
    int64_t word_count   # of each of these three planes, which lie end to end
    uint64_t* open       # a set bit is a walkable cell
    uint64_t* irregular  # cells that jump point search may not skip: see _agent_map.pyx
    uint64_t* stops      # walls, irregular cells, and cells where a canonical run may turn
    int64_t irregular_count
    Lane lanes[4]
    # As in _passages.pxd. The pointers are NULL on squares with no closed step, or no link.
    Layout layout
    const uint8_t* exits
    const uint8_t* entries
    const uint64_t* fenced
    const Links* links


cdef class BitGrid:
    cdef BitPlanes planes
    cdef object words     # owns the planes
    cdef object passages  # owns what else they point to; or None

    cdef BitGrid copy(self)
    cdef void share_all_but_bits(self, const BitPlanes* source) noexcept nogil
    cdef bint set_open(self, Cell cell, bint value) noexcept nogil
    cdef void set_irregular(self, Cell cell, bint value) noexcept nogil
    cdef void mark_stops(self, int64_t word, int64_t row_words) noexcept nogil


cdef inline int64_t bits_in(const BitPlanes* planes, int direction, Cell offset) noexcept nogil:
    """How far an offset in cells moves a bit of one lane."""
    return offset.x * planes.lanes[direction].per_x + offset.y * planes.lanes[direction].per_y


cdef inline int64_t bit_of(const BitPlanes* planes, int direction, Cell cell) noexcept nogil:
    return planes.lanes[direction].origin + bits_in(planes, direction, cell)


cdef inline bint is_open(const BitPlanes* planes, Cell cell) noexcept nogil:
    """`cell` may lie one step outside the map."""
    return get_bit(planes.open, bit_of(planes, EAST, cell))


cdef inline bint is_irregular(const BitPlanes* planes, Cell cell) noexcept nogil:
    return get_bit(planes.irregular, bit_of(planes, EAST, cell))


cdef inline bint is_fenced(const BitPlanes* planes, int32_t index) noexcept nogil:
    """Whether a step into or out of a cell is closed. If not, no step within its 3 x 3 is."""
    return planes.fenced != NULL and get_bit(planes.fenced, index)


cdef inline int32_t open_run(
    const BitPlanes* planes, int direction, Cell cell, int32_t limit
) noexcept nogil:
    """How many open cells follow `cell` in a straight direction, up to `limit`."""
    return <int32_t>run_from(planes.open, bit_of(planes, direction, cell) + 1, True, limit)


cdef inline int neighbourhood_at(const BitPlanes* planes, Cell cell) noexcept nogil:
    """The 3 x 3 cells round `cell`, as an index into the move tables."""
    cdef int64_t pitch = planes.lanes[EAST].pitch
    cdef int64_t bit = planes.lanes[EAST].origin + cell.y * pitch + cell.x - 1
    return <int>(
        bits_from(planes.open, bit - pitch) & 7
        | (bits_from(planes.open, bit) & 7) << 3
        | (bits_from(planes.open, bit + pitch) & 7) << 6
    )


cdef inline int legal_moves(const BitPlanes* planes, Cell cell, bint backward) noexcept nogil:
    """The bits of the neighbours that a step may go to or, for a search backwards, come from."""
    cdef int moves = planes.moves.onward[NOWHERE][neighbourhood_at(planes, cell)]
    if planes.exits == NULL:
        return moves
    return moves & (planes.entries if backward else planes.exits)[index_of(planes.size, cell)]


cdef inline int two_way_steps(const BitPlanes* planes, Cell cell) noexcept nogil:
    """The bits of the directions in which a cell on the map has no thin wall, even of one way."""
    if planes.exits == NULL:
        return 0xFF
    return planes.exits[index_of(planes.size, cell)] & planes.entries[index_of(planes.size, cell)]


cdef inline int32_t two_way_run(
    const BitPlanes* planes, Cell cell, int direction, int32_t limit
) noexcept nogil:
    """How many cells of a row, from `cell` on and up to `limit`, have no thin wall on one side."""
    cdef int32_t index = index_of(planes.size, cell), count = 0
    if planes.fenced == NULL:
        return limit
    while True:
        count += <int32_t>run_from(planes.fenced, index + count, False, limit - count)
        if count == limit:
            return count
        if not two_way_steps(planes, Cell(cell.x + count, cell.y)) >> direction & 1:
            return count
        count += 1
