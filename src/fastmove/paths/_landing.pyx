"""The positions closest to a target, in world units, where a box fits."""

from libc.math cimport INFINITY, sqrt

from fastmove.paths._cells cimport Cell
from fastmove.paths._closest cimport steps_to_open
from fastmove.paths._line cimport add_point
from fastmove.paths._moves cimport EAST, WEST
from fastmove.paths._space cimport Span, clamp_into, room_of, rooms_under
from fastmove.paths._terrain cimport is_open


cdef struct Landing:
    const Space* space
    Point target
    double best  # a squared distance
    Vector* found


cdef int closest_positions(
    const Space* space, Point target, Regions regions, int32_t region, Vector* found
) except -1 nogil:
    """Fill `found` with the Points that tie for closest. `region` is as for closest_cells."""
    cdef Landing landing = Landing(space, target, INFINITY, found)
    cdef int32_t height = space.board.size.height, y
    cdef Span rows = rooms_under(&space.y, target.y, target.y)
    cdef int32_t above = min(max(rows.first, -1), height - 1), below = above + 1
    found.count = 0
    if 0 <= rows.first < rows.last < height:  # the target is level with a gap
        scan_band(&landing, rows, regions, region)
    while above >= 0 or below < height:
        if above >= 0:
            above = above - 1 if scan_band(&landing, Span(above, above), regions, region) else -1
        if below < height:
            y = below
            below = y + 1 if scan_band(&landing, Span(y, y), regions, region) else height
    return 0


cdef bint scan_band(Landing* landing, Span rows, Regions regions, int32_t region) except -1 nogil:
    """Try the closest free column on each side. False if the whole band is too far to matter."""
    cdef const Space* space = landing.space
    cdef int32_t width = space.board.size.width
    cdef double y = clamp_into(&space.y, rows, landing.target.y)
    cdef double dy = (y - landing.target.y) * space.y.cell_size
    if dy * dy > landing.best * (1 + 1e-9):
        return False
    cdef double reach = sqrt(max(landing.best - dy * dy, 0.0)) / space.x.cell_size + 2
    cdef Cell room = room_of(space, landing.target)
    cdef int32_t column = min(max(room.x, -1), width - 1)
    cdef int32_t limit = <int32_t>min(reach, <double>width), left = -1, right = -1
    if column >= 0:
        left = free_column(space, rows, column, WEST, limit, regions, region)
    if column + 1 < width:
        right = free_column(space, rows, column + 1, EAST, limit, regions, region)
    if left >= 0 and right == left + 1:
        consider(landing, Point(clamp_into(&space.x, Span(left, right), landing.target.x), y))
        return True
    if left >= 0:
        consider(landing, Point(clamp_into(&space.x, Span(left, left), landing.target.x), y))
    if right >= 0:
        consider(landing, Point(clamp_into(&space.x, Span(right, right), landing.target.x), y))
    return True


cdef int32_t free_column(
    const Space* space, Span rows, int32_t column, int direction, int32_t reach,
    Regions regions, int32_t region,
) noexcept nogil:
    """The first column from this one that is open in both rows, or -1."""
    cdef int32_t step = 1 if direction == EAST else -1, steps
    while reach >= 0 and 0 <= column < space.board.size.width:
        steps = steps_to_open(
            space.board, Cell(column, rows.first), direction, reach, regions, region
        )
        if steps < 0:
            break
        column += steps * step
        if is_open(space.board, Cell(column, rows.last)):
            return column
        column += step
        reach -= steps + 1
    return -1


cdef int consider(Landing* landing, Point position) except -1 nogil:
    cdef double dx = (position.x - landing.target.x) * landing.space.x.cell_size
    cdef double dy = (position.y - landing.target.y) * landing.space.y.cell_size
    cdef double squared = dx * dx + dy * dy
    if squared < landing.best * (1 - 1e-9):
        landing.best = squared
        landing.found.count = 0
    if squared <= landing.best * (1 + 1e-9):
        add_point(landing.found, position)
    return 0
