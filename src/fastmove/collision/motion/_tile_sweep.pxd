# The sweep for the common case: a short move among SOLID and ONE_WAY tiles. It looks only at the
# cells that a leading edge enters, and gives up, having changed nothing, if it meets anything else.
# It also gives up wherever a step, a pit or an opening might make a difference.

from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.bits cimport prefetch
from fastmove.collision.motion._body_store cimport BodyState, Stop, Stops
from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, grown, swept
from fastmove.collision.scene._scene cimport Scene
from fastmove.collision.scene._tiles cimport (
    ONE_WAY_TILE, OTHER_TILE, SOLID_TILE, TileAxis, TileGrid, cell_at, cells_under, edge_of
)


cdef inline bint is_short_move(Scene scene, const Point* center, double dx, double dy) noexcept:
    """Whether the tile sweep takes a move. `dx` and `dy` are in fixed-point steps."""
    return (
        (fabs(dx) < scene.max_tile_move.x) & (fabs(dy) < scene.max_tile_move.y)
        & (fabs(center.x) < scene.max_tile_center) & (fabs(center.y) < scene.max_tile_center)
    )


cdef inline bint tile_sweep(
    Scene scene, Collector collector, FixedVec* center, FixedVec offset, const BodyState* state,
    Stops* stops
) except -1:
    """The box must start clear, neither in nor on any OTHER_TILE, and move less than a tile."""
    cdef FixedVec at = center[0], half = state.half
    cdef uint32_t mask = state.mask
    cdef int64_t dx = offset.x, dy = offset.y
    cdef const TileGrid* grid
    cdef int kinds = 0
    if scene.has_off_grid and collector.meets_off_grid(
        grown(swept(at, dx, dy), half.x + 1, half.y + 1), mask
    ):
        return False
    for grid in scene.tile_grids[:scene.tile_grid_count]:
        if grid.layers & mask:
            kinds |= clip_x(grid, at, half, offset.y, state.on_floor, &dx)
    at.x += dx
    stops.x = Stop((offset.x > dx) - (offset.x < dx), False, at)
    for grid in scene.tile_grids[:scene.tile_grid_count]:
        if grid.layers & mask:
            kinds |= clip_y(grid, at, half, &dy)
    at.y += dy
    stops.y = Stop((offset.y > dy) - (offset.y < dy), False, at)
    # A body that cannot rise at all is left to the general sweep, which looks under its feet.
    if kinds & OTHER_TILE or (dy == 0) & (offset.y < 0):
        return False
    if state.floating:
        if dy == 0 and offset.y and dx and passes_column(scene, center.x, half.x, dx):
            return False
    elif state.on_floor & (offset.y >= 0) & (dy == offset.y):  # it may be leaving its floor
        return False
    elif scene.tile_grid_count > 1 and state.on_floor and (
        # A pit's two sides may be in layers whose columns do not line up.
        passes_column(scene, center.x, half.x, dx)
        and passes_column(scene, center.x, 1 - half.x, dx)  # the leading edge
    ):
        return False
    center[0] = at
    return True


cdef inline bint leaves_cell(
    const TileAxis* axis, int64_t center, int64_t half, int64_t distance
) noexcept:
    """Whether a move takes the trailing edge out of a cell, as it must to reach an opening."""
    cdef int64_t trail = center + half - 1 if distance < 0 else center - half
    return cell_at(axis, trail) != cell_at(axis, trail + distance)


cdef inline bint passes_column(Scene scene, int64_t x, int64_t half, int64_t dx) noexcept:
    cdef const TileGrid* grid
    for grid in scene.tile_grids[:scene.tile_grid_count]:
        if leaves_cell(&grid.columns, x, half, dx):
            return True
    return False


cdef inline int clip_x(
    const TileGrid* grid, FixedVec at, FixedVec half, int64_t dy, bint on_floor, int64_t* dx
) noexcept:
    """Shorten a move to stop at a solid tile. Returns the kinds of the tiles that it enters.

    They include OTHER_TILE if it may pass a whole opening in a wall, or a whole pit in its floor.
    """
    cdef int64_t leftwards = dx[0] >> 63  # all ones or zero: the direction is unpredictable
    cdef int64_t lead = at.x + ((half.x - 1) ^ leftwards)
    cdef int64_t column = cell_at(&grid.columns, lead + dx[0]), flush
    if column == cell_at(&grid.columns, lead) or not 0 <= column < grid.columns.count:
        return 0
    cdef int kinds = kinds_along(
        grid.kinds + column, grid.columns.count, &grid.rows, at.y - half.y, at.y + half.y
    )
    if (kinds & SOLID_TILE) & leaves_cell(&grid.rows, at.y, half.y, dy) | (
        on_floor & leaves_cell(&grid.columns, at.x, half.x, dx[0])
    ):
        return OTHER_TILE
    flush = edge_of(&grid.columns, column - leftwards) - lead - 1 - leftwards
    dx[0] += (flush - dx[0]) & -<int64_t>(kinds & SOLID_TILE)
    return kinds


cdef inline int clip_y(const TileGrid* grid, FixedVec at, FixedVec half, int64_t* dy) noexcept:
    """The same for y, but with no branch on whether a row is entered, which is unpredictable.

    Going down, it also sees the tiles that the feet only touch.
    """
    cdef int64_t upwards = dy[0] >> 63
    cdef int64_t lead = at.y + ((half.y - 1) ^ upwards)
    cdef int64_t row = cell_at(&grid.rows, lead + dy[0] + 1 + upwards), flush
    if not 0 <= row < grid.rows.count:
        return 0
    cdef int kinds = kinds_along(
        grid.kinds + row * grid.columns.count, 1, &grid.columns, at.x - half.x, at.x + half.x
    )
    kinds &= -<int>(row != cell_at(&grid.rows, lead))
    flush = edge_of(&grid.rows, row - upwards) - lead - 1 - upwards
    dy[0] += (flush - dy[0]) & -<int64_t>(kinds & (SOLID_TILE | ONE_WAY_TILE & ~upwards) != 0)
    return kinds


cdef inline int kinds_along(
    const uint8_t* line, int64_t stride, const TileAxis* axis, int64_t low, int64_t high
) noexcept:
    """The kinds of the tiles of one row or column between two places, ORed."""
    cdef int64_t first = max(cell_at(axis, low), 0)
    cdef int64_t last = min(cell_at(axis, high - 1), axis.count - 1), cell
    if first > last:
        return 0
    cdef int kinds = line[first * stride] | line[last * stride]  # for most bodies, that is all
    for cell in range(first + 1, last):
        kinds |= line[cell * stride]
    return kinds


cdef inline bint touches_other_tile(Scene scene, const Mover* mover) noexcept:
    """Whether a box is in or on a cell of that kind."""
    cdef const TileGrid* grid
    cdef Box cells, region = mover.occupied
    cdef int64_t column, row
    cdef int kinds = 0
    region.bottom += 1
    for grid in scene.tile_grids[:scene.tile_grid_count]:
        if not grid.layers & mover.mask:
            continue
        cells = cells_under(grid, region)
        for row in range(cells.top, cells.bottom):
            for column in range(cells.left, cells.right):
                kinds |= grid.kinds[row * grid.columns.count + column]
    return kinds & OTHER_TILE


cdef inline void prefetch_tiles(const TileGrid* grid, FixedVec at) noexcept:
    """Start fetching the rows that a body is about to look at."""
    cdef int64_t width = grid.columns.count
    cdef int64_t index = cell_at(&grid.rows, at.y) * width + cell_at(&grid.columns, at.x)
    if width <= index < width * (grid.rows.count - 1):
        prefetch(grid.kinds + index - width)
        prefetch(grid.kinds + index)
        prefetch(grid.kinds + index + width)
