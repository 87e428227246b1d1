from libc.math cimport floor
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint8_t

from fastmove.collision.scene._fixed_point cimport Box, nearest
from fastmove.collision.scene._shape cimport Outline


cdef enum:  # a tile's kind, as bits that can be ORed over several tiles
    SOLID_TILE = 1
    ONE_WAY_TILE = 2
    OTHER_TILE = 4  # any shape but those two


cdef struct TileAxis:  # the edges of a layer's cells along one axis, on the lattice
    double origin
    double size
    int32_t count
    # Most origins lie on the lattice and most sizes are a small number times a power of two.
    # Such a ruler is `simple`, and needs only integer arithmetic.
    bint simple
    int64_t whole_origin
    int64_t whole_size
    int shift            # that power
    int64_t reciprocal   # 2^32 over that number


cdef struct TileGrid:
    TileAxis columns
    TileAxis rows
    Box bounds
    uint32_t layers          # collision layer bits
    int64_t serial
    uint8_t* kinds           # by index, y * width + x; bytes were 23% faster than bits
    uint16_t* forms          # by index; form n has the outlines from starts[n] to starts[n + 1]
    int64_t* ids             # by index
    const int32_t* starts
    const Outline* outlines


cdef class Tiles:
    cdef TileGrid sheet
    cdef readonly object ids  # [y, x] int64
    cdef object kinds, forms, starts, outlines, kind_of_form


cdef inline int64_t edge_of(const TileAxis* ruler, int64_t cell) noexcept nogil:
    """Each edge is rounded by itself, so tiles of 0.1 do not drift from where a game sees them."""
    if ruler.simple:
        return ruler.whole_origin + cell * ruler.whole_size
    return nearest(ruler.origin + cell * ruler.size)


cdef inline int64_t cell_at(const TileAxis* ruler, int64_t place) noexcept nogil:
    """The cell whose low edge is the last at or before `place`; only roughly, far off the layer."""
    cdef int64_t cell
    if ruler.simple:
        cell = (place - ruler.whole_origin) >> ruler.shift
        return (cell * ruler.reciprocal + (ruler.reciprocal >> 1)) >> 32
    cell = <int64_t>floor((place - ruler.origin) / ruler.size)
    return cell + (edge_of(ruler, cell + 1) <= place) - (edge_of(ruler, cell) > place)


cdef inline Box cells_under(const TileGrid* sheet, Box box) noexcept nogil:
    """The columns and rows, ends excluded, of the layer's cells that `box` overlaps."""
    return Box(
        max(cell_at(&sheet.columns, box.left), 0),
        max(cell_at(&sheet.rows, box.top), 0),
        min(cell_at(&sheet.columns, box.right - 1) + 1, sheet.columns.count),
        min(cell_at(&sheet.rows, box.bottom - 1) + 1, sheet.rows.count),
    )


cdef inline Box frame_of(const TileGrid* sheet, int64_t column, int64_t row) noexcept nogil:
    return Box(
        edge_of(&sheet.columns, column),
        edge_of(&sheet.rows, row),
        edge_of(&sheet.columns, column + 1),
        edge_of(&sheet.rows, row + 1),
    )


cdef TileAxis new_ruler(double origin, double size, int32_t count) noexcept
