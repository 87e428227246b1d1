"""The positions where a box fits that are closest to a target, by scanning rows outwards."""

from libc.math cimport INFINITY, sqrt

from fastmove._base._points cimport append_point
from fastmove.paths.map._bitgrid cimport is_open, two_way_steps
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._moves cimport EAST, SOUTH, WEST
from fastmove.paths.map._nearest cimport steps_to_open
from fastmove.paths.routes._free_space cimport CellRange, clamp_into, window_of, windows_under

cdef double TIE = 1e-9  # squared distances within this share of each other count as equal


cdef struct PositionScan:  # a search for the closest positions where the box fits
    const FreeSpace* space
    Point target
    double best  # a squared distance
    Vector* found  # of Point


cdef int closest_positions(
    const FreeSpace* space, Point target, Regions regions, int32_t region, Vector* found
) except -1 nogil:
    """Fill `found` with the positions that tie for closest in world units.

    `region` is as for closest_cells.
    """
    cdef PositionScan scan = PositionScan(space, target, INFINITY, found)
    cdef int32_t height = space.planes.size.height, y
    cdef CellRange rows = windows_under(&space.y, target.y, target.y)
    cdef int32_t above = min(max(rows.first, -1), height - 1), below = above + 1
    found.count = 0
    if 0 <= rows.first < rows.last < height:  # the target is level with a gap
        scan_band(&scan, rows, regions, region)
    while above >= 0 or below < height:
        if above >= 0:
            above = above - 1 if scan_band(&scan, CellRange(above, above), regions, region) else -1
        if below < height:
            y = below
            below = y + 1 if scan_band(&scan, CellRange(y, y), regions, region) else height
    return 0


cdef bint scan_band(
    PositionScan* scan, CellRange rows, Regions regions, int32_t region
) except -1 nogil:
    """Try the closest free column on each side. False if the whole band is too far to matter."""
    cdef const FreeSpace* space = scan.space
    cdef int32_t width = space.planes.size.width
    cdef double y = clamp_into(&space.y, rows, scan.target.y)
    cdef double dy = (y - scan.target.y) * space.y.cell_size
    if dy * dy > scan.best * (1 + TIE):
        return False
    cdef double reach = sqrt(max(scan.best - dy * dy, 0.0)) / space.x.cell_size + 2
    cdef Cell window = window_of(space, scan.target)
    cdef int32_t column = min(max(window.x, -1), width - 1)
    cdef int32_t limit = <int32_t>min(reach, <double>width), left = -1, right = -1
    if column >= 0:
        left = free_column(space, rows, column, WEST, limit, regions, region)
    if column + 1 < width:
        right = free_column(space, rows, column + 1, EAST, limit, regions, region)
    if left >= 0 and right == left + 1 and (
        two_way_steps(space.planes, Cell(left, rows.first))
        & two_way_steps(space.planes, Cell(left, rows.last)) & 1 << EAST
    ):
        consider(scan, Point(clamp_into(&space.x, CellRange(left, right), scan.target.x), y))
        return True
    if left >= 0:
        consider(scan, Point(clamp_into(&space.x, CellRange(left, left), scan.target.x), y))
    if right >= 0:
        consider(scan, Point(clamp_into(&space.x, CellRange(right, right), scan.target.x), y))
    return True


cdef int32_t free_column(
    const FreeSpace* space, CellRange rows, int32_t column, int direction, int32_t reach,
    Regions regions, int32_t region,
) noexcept nogil:
    """The first column from this one that is open in both rows, or -1."""
    cdef int32_t step = 1 if direction == EAST else -1, steps
    while reach >= 0 and 0 <= column < space.planes.size.width:
        steps = steps_to_open(
            space.planes, Cell(column, rows.first), direction, reach, regions, region
        )
        if steps < 0:
            break
        column += steps * step
        if rows.first == rows.last or is_open(space.planes, Cell(column, rows.last)) and (
            two_way_steps(space.planes, Cell(column, rows.first)) & 1 << SOUTH
        ):
            return column
        column += step
        reach -= steps + 1
    return -1


cdef int consider(PositionScan* scan, Point position) except -1 nogil:
    cdef double dx = (position.x - scan.target.x) * scan.space.x.cell_size
    cdef double dy = (position.y - scan.target.y) * scan.space.y.cell_size
    cdef double squared = dx * dx + dy * dy
    if squared < scan.best * (1 - TIE):
        scan.best = squared
        scan.found.count = 0
    if squared <= scan.best * (1 + TIE):
        append_point(scan.found, position)
    return 0
