# Where a box can be, in units of cells, and the polylines that it follows.
#
# A *position* is the box's top left corner. A *window* is the block of whole cells that the box
# needs, named by its top left cell, and is open where the box's AgentMap is. The box has some
# `slack` in its window, so window i holds the positions [i, i + slack]. The *gap* between two
# windows is free if both are open, and so is the step between them. A point has a slack of 1.
#
# Routes keep a thin `skin` away from walls where there is the slack for it, so that rounding never
# puts one of their points inside a wall, and a point never slips between two that touch.

from libc.math cimport ceil, fabs, floor
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point, append_point, distance_between, points_of
from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes, open_run, two_way_steps
from fastmove.paths.map._cells cimport Cell, inside
from fastmove.paths.map._moves cimport EAST, SOUTH


cdef inline double turn(Point first, Point middle, Point last) noexcept nogil:
    """Twice the signed area of the triangle: positive for a clockwise turn, with y down."""
    return (middle.x - first.x) * (last.y - first.y) - (middle.y - first.y) * (last.x - first.x)


cdef inline bint is_straight(Point first, Point middle, Point last) noexcept nogil:
    cdef double rounding = 1e-11  # in cells, off the line
    return fabs(turn(first, middle, last)) <= rounding * distance_between(first, last)


cdef inline int add_bend(Vector* line, Point point) except -1 nogil:
    """Add a point, in place of the last one if the line would go straight on through that."""
    cdef const Point* points = points_of(line)
    cdef Py_ssize_t last = line.count - 1
    if last >= 0 and points[last].x == point.x and points[last].y == point.y:
        return 0
    if last >= 1 and is_straight(points[last - 1], points[last], point):
        line.count -= 1
    return append_point(line, point)


cdef struct BoxAxis:
    double origin     # world position of the box's centre at position 0
    double cell_size  # in world units
    int32_t cells     # how many the box needs
    double slack
    double skin
    double snap       # an overlap that is only rounding; the same as for `cell_at`


cdef struct FreeSpace:
    const BitPlanes* planes  # of the box's AgentMap
    BoxAxis x
    BoxAxis y


cdef struct CellRange:  # of cells, both ends included
    int32_t first
    int32_t last


cdef inline BoxAxis new_axis(
    double origin, double cell_size, double snap, double box
) noexcept nogil:
    cdef double rounding = 1e-9                     # of the division below
    cdef double length = min(box / cell_size, 1e6)  # anything longer fits no grid either
    cdef int32_t cells = max(1, <int32_t>ceil(length - rounding))
    cdef double slack = max(0.0, cells - length)
    return BoxAxis(origin + box / 2, cell_size, cells, slack, min(1.0 / 4096, slack / 2), snap)


cdef inline Point to_position(const FreeSpace* space, Point center) noexcept nogil:
    """Positions far outside the grid are drawn in, to where they still convert to ints."""
    return Point(
        min(max((center.x - space.x.origin) / space.x.cell_size, -1e9), 1e9),
        min(max((center.y - space.y.origin) / space.y.cell_size, -1e9), 1e9),
    )


cdef inline Point to_world(const FreeSpace* space, Point position) noexcept nogil:
    return Point(
        space.x.origin + position.x * space.x.cell_size,
        space.y.origin + position.y * space.y.cell_size,
    )


cdef inline CellRange windows_under(const BoxAxis* axis, double low, double high) noexcept nogil:
    """The windows that must be open for the box to be anywhere from `low` to `high`."""
    cdef int32_t first = <int32_t>floor(low + axis.snap)
    return CellRange(first, max(first, <int32_t>ceil(high - axis.slack - axis.snap)))


cdef inline Cell window_of(const FreeSpace* space, Point position) noexcept nogil:
    """The window at a position, or the one before the gap there."""
    return Cell(
        windows_under(&space.x, position.x, position.x).first,
        windows_under(&space.y, position.y, position.y).first,
    )


cdef inline double low_edge(const BoxAxis* axis, int32_t window) noexcept nogil:
    return window + axis.skin


cdef inline double high_edge(const BoxAxis* axis, int32_t window) noexcept nogil:
    return window + (axis.slack - axis.skin)


cdef inline double clamp_into(
    const BoxAxis* axis, CellRange windows, double position
) noexcept nogil:
    return min(max(position, low_edge(axis, windows.first)), high_edge(axis, windows.last))


cdef inline Point inside_skin(const FreeSpace* space, Point position) noexcept nogil:
    """A position where the box fits, moved out of the skin if it is in it."""
    return Point(
        clamp_into(&space.x, windows_under(&space.x, position.x, position.x), position.x),
        clamp_into(&space.y, windows_under(&space.y, position.y, position.y), position.y),
    )


cdef inline bint row_is_open(const BitPlanes* planes, int32_t y, CellRange columns) noexcept nogil:
    cdef int32_t count = columns.last - columns.first + 1
    return (
        inside(planes.size, columns.first, y)
        and open_run(planes, EAST, Cell(columns.first - 1, y), count) == count
    )


cdef inline bint fits(const FreeSpace* space, Point position) noexcept nogil:
    cdef CellRange columns = windows_under(&space.x, position.x, position.x)
    cdef CellRange rows = windows_under(&space.y, position.y, position.y)
    return (
        row_is_open(space.planes, rows.first, columns)
        and row_is_open(space.planes, rows.last, columns)
        and (space.planes.exits == NULL or not crosses_thin_wall(space, position, position))
    )


cdef inline bint slides(
    const FreeSpace* space, Point first, Point last, double margin
) noexcept nogil:
    """Whether the box can go straight between two positions, `margin` skins clear of the walls."""
    if last.y < first.y:
        first, last = last, first
    cdef double pad_x = margin * space.x.skin, pad_y = margin * space.y.skin
    cdef CellRange rows = windows_under(&space.y, first.y - pad_y, last.y + pad_y)
    cdef bint level = last.y - first.y < space.y.snap
    cdef double slope = 0 if level else (last.x - first.x) / (last.y - first.y)
    cdef double top, bottom, enters = first.x, leaves = last.x
    cdef int32_t y
    for y in range(rows.first, rows.last + 1):
        if not level:  # the part of the segment that needs this row
            top = y - 1 + space.y.slack - pad_y + space.y.snap
            bottom = y + 1 + pad_y - space.y.snap
            enters = first.x + slope * (min(max(top, first.y), last.y) - first.y)
            leaves = first.x + slope * (min(max(bottom, first.y), last.y) - first.y)
        if not row_is_open(
            space.planes,
            y,
            windows_under(&space.x, min(enters, leaves) - pad_x, max(enters, leaves) + pad_x),
        ):
            return False
    return space.planes.exits == NULL or not crosses_thin_wall(space, first, last)


cdef inline bint crosses_thin_wall(const FreeSpace* space, Point first, Point last) noexcept nogil:
    """Whether a segment comes within half a skin of the gap at a closed step.

    A point's gaps have no width, so with no skin it would slip through where two walls join.
    """
    first, last = inside_skin(space, first), inside_skin(space, last)
    if last.y < first.y:
        first, last = last, first
    cdef double pad = space.y.skin / 2 - space.y.snap, top
    cdef CellRange rows = windows_under(&space.y, first.y, last.y), columns
    cdef int32_t y
    for y in range(max(rows.first, 0), min(rows.last + 1, space.planes.size.height)):
        columns = columns_within(space, first, last, y - 1 + space.y.slack - pad, y + 1 + pad)
        if not all_step(space.planes, y, CellRange(columns.first, columns.last - 1), EAST):
            return True
        top = y + space.y.slack - pad
        if y < rows.last and not all_step(
            space.planes, y, columns_within(space, first, last, top, y + 1 + pad), SOUTH
        ):
            return True
    return False


cdef inline CellRange columns_within(
    const FreeSpace* space, Point first, Point last, double top, double bottom
) noexcept nogil:
    """The windows that a descending segment needs between two heights, with half a skin."""
    cdef double enters = first.x, leaves = last.x, pad = space.x.skin / 2, slope
    if last.y - first.y >= space.y.snap:
        slope = (last.x - first.x) / (last.y - first.y)
        enters = first.x + slope * (min(max(top, first.y), last.y) - first.y)
        leaves = first.x + slope * (min(max(bottom, first.y), last.y) - first.y)
    return windows_under(&space.x, min(enters, leaves) - pad, max(enters, leaves) + pad)


cdef inline bint all_step(
    const BitPlanes* planes, int32_t y, CellRange columns, int direction
) noexcept nogil:
    cdef int32_t x
    for x in range(max(columns.first, 0), min(columns.last + 1, planes.size.width)):
        if not two_way_steps(planes, Cell(x, y)) >> direction & 1:
            return False
    return True
