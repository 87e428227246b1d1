from libc.math cimport floor
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint8_t

from fastmove.collision.scene._fixed_point cimport Box, round_to_int
from fastmove.collision.scene._shape cimport Outline


cdef enum:  # a tile's kind, as bits that can be ORed over several tiles
    SOLID_TILE = 1
    ONE_WAY_TILE = 2
    OTHER_TILE = 4  # any shape but those two


cdef struct TileAxis:  # the edges of a layer's cells along one axis, in fixed-point steps
    double origin
    double size
    int32_t count
    # Most origins are whole steps, and most sizes are a small number times a power of two.
    # Such an axis is `simple`, and needs only integer arithmetic.
    bint simple
    int64_t whole_origin
    int64_t whole_size
    int shift           # that power
    int64_t reciprocal  # 2^32 over that number


cdef struct TileGrid:
    TileAxis columns
    TileAxis rows
    Box bounds
    uint32_t layers        # collision layer bits
    int64_t serial
    uint8_t* kinds         # by index, y * width + x; bytes were 23% faster than bits
    uint16_t* set_numbers  # by index; shape set n is outlines[starts[n]:starts[n + 1]]
    int64_t* ids           # by index
    const int32_t* starts
    const Outline* outlines


cdef class Tiles:
    cdef TileGrid grid
    cdef readonly object ids  # [y, x] int64
    cdef object kinds, set_numbers, starts, outlines, kind_of_set


cdef inline int64_t edge_of(const TileAxis* axis, int64_t cell) noexcept nogil:
    """Each edge is rounded by itself, so tiles of 0.1 do not drift from where a game sees them."""
    if axis.simple:
        return axis.whole_origin + cell * axis.whole_size
    return round_to_int(axis.origin + cell * axis.size)


cdef inline int64_t cell_at(const TileAxis* axis, int64_t place) noexcept nogil:
    """The cell whose low edge is the last at or before `place`; only roughly, far off the layer."""
    cdef int64_t cell
    if axis.simple:
        cell = (place - axis.whole_origin) >> axis.shift
        return (cell * axis.reciprocal + (axis.reciprocal >> 1)) >> 32
    cell = <int64_t>floor((place - axis.origin) / axis.size)
    return cell + (edge_of(axis, cell + 1) <= place) - (edge_of(axis, cell) > place)


cdef inline Box cells_under(const TileGrid* grid, Box box) noexcept nogil:
    """The columns and rows, ends excluded, of the layer's cells that `box` overlaps."""
    return Box(
        max(cell_at(&grid.columns, box.left), 0),
        max(cell_at(&grid.rows, box.top), 0),
        min(cell_at(&grid.columns, box.right - 1) + 1, grid.columns.count),
        min(cell_at(&grid.rows, box.bottom - 1) + 1, grid.rows.count),
    )


cdef inline Box cell_box(const TileGrid* grid, int64_t column, int64_t row) noexcept nogil:
    return Box(
        edge_of(&grid.columns, column),
        edge_of(&grid.rows, row),
        edge_of(&grid.columns, column + 1),
        edge_of(&grid.rows, row + 1),
    )


cdef TileAxis new_tile_axis(double origin, double size, int32_t count) noexcept
