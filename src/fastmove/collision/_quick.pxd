# The sweep for the common case: a short move among SOLID and ONE_WAY tiles. It looks only at the
# cells that a leading edge enters, and gives up, having changed nothing, if it meets anything else.

from libc.stdint cimport int64_t

from fastmove.collision._lattice cimport Box, Spot, grown, magnitude, swept
from fastmove.collision._scene cimport Mover, Scene
from fastmove.collision._sweep cimport Stop, Stops
from fastmove.collision._tiles cimport (
    ONE_WAY_TILE, OTHER_TILE, SOLID_TILE, Ruler, Sheet, cell_at, edge_of
)


cdef inline bint quick_sweep(Scene scene, Mover* mover, Spot offset, Stops* stops) except -1:
    """The box must start clear, and neither in nor on any OTHER_TILE."""
    cdef Spot at = mover.at, half = mover.half
    cdef Box region = grown(swept(at, offset.x, offset.y), half.x + 1, half.y + 1)
    cdef int64_t dx = offset.x, dy = offset.y
    cdef const Sheet* sheet
    cdef int kinds = 0
    if magnitude(dx) >= scene.tile.x or magnitude(dy) >= scene.tile.y:
        return False
    if scene.has_loose and scene.meets_loose(region, mover.mask):
        return False

    for sheet in scene.sheets[:scene.sheet_count]:
        if sheet.layers & mover.mask:
            kinds |= clip_x(sheet, at, half, &dx)
    at.x += dx
    stops.x = Stop(0 if dx == offset.x else 1 if offset.x > 0 else -1, at)
    for sheet in scene.sheets[:scene.sheet_count]:
        if sheet.layers & mover.mask:
            kinds |= clip_y(sheet, at, half, &dy)
    at.y += dy
    stops.y = Stop(0 if dy == offset.y else 1 if offset.y > 0 else -1, at)
    if kinds & OTHER_TILE or (dy == 0 and offset.y < 0):  # that did not look under the feet
        return False
    mover.at = at
    return True


cdef inline int clip_x(const Sheet* sheet, Spot at, Spot half, int64_t* dx) noexcept:
    """Shorten a move to stop at a solid tile. Returns the kinds of the tiles that it would enter."""
    cdef bint rightwards = dx[0] > 0
    cdef int64_t lead = at.x + half.x - 1 if rightwards else at.x - half.x
    cdef int64_t column = cell_at(&sheet.columns, lead + dx[0]), row
    cdef int kinds = 0
    if column == cell_at(&sheet.columns, lead) or not 0 <= column < sheet.columns.count:
        return 0
    for row in range(first_cell(&sheet.rows, at.y - half.y), end_cell(&sheet.rows, at.y + half.y)):
        kinds |= sheet.kinds[row * sheet.columns.count + column]
    if kinds & SOLID_TILE:
        dx[0] = edge_of(&sheet.columns, column + (not rightwards)) - lead - rightwards
    return kinds


cdef inline int clip_y(const Sheet* sheet, Spot at, Spot half, int64_t* dy) noexcept:
    """The same for y. Going down it also sees tiles that the feet only touch."""
    cdef bint down = dy[0] >= 0
    cdef int64_t lead = at.y + half.y - 1 if down else at.y - half.y
    cdef int64_t row = cell_at(&sheet.rows, lead + dy[0] + down), column, first, last
    cdef int kinds
    if row == cell_at(&sheet.rows, lead) or not 0 <= row < sheet.rows.count:
        return 0
    first = first_cell(&sheet.columns, at.x - half.x)
    last = end_cell(&sheet.columns, at.x + half.x) - 1
    if first > last:
        return 0
    # Most bodies span one or two columns, and which is unpredictable: read both ends regardless.
    kinds = sheet.kinds[row * sheet.columns.count + first]
    kinds |= sheet.kinds[row * sheet.columns.count + last]
    for column in range(first + 1, last):
        kinds |= sheet.kinds[row * sheet.columns.count + column]
    if kinds & (SOLID_TILE | ONE_WAY_TILE if down else SOLID_TILE):
        dy[0] = edge_of(&sheet.rows, row + (not down)) - lead - down
    return kinds


cdef inline int64_t first_cell(const Ruler* ruler, int64_t low) noexcept:
    return max(cell_at(ruler, low), 0)


cdef inline int64_t end_cell(const Ruler* ruler, int64_t high) noexcept:
    return min(cell_at(ruler, high - 1) + 1, ruler.count)
