from libc.math cimport ceil, fabs, floor, sqrt
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport IntVector, reserve_ints
from fastmove.paths.map._bitgrid cimport BitPlanes, open_run
from fastmove.paths.map._cells cimport Cell, inside
from fastmove.paths.map._moves cimport EAST


# A polyline under construction: a IntVector of Points, each two items long.


cdef inline Point* points_of(const IntVector* line) noexcept nogil:
    return <Point*>line.items


cdef inline Py_ssize_t point_count(const IntVector* line) noexcept nogil:
    return line.count >> 1


cdef inline int add_point(IntVector* line, Point point) except -1 nogil:
    if line.count + 2 > line.capacity:
        reserve_ints(line, 2)
    points_of(line)[point_count(line)] = point
    line.count += 2
    return 0


cdef inline double turn(Point first, Point middle, Point last) noexcept nogil:
    """Twice the signed area of the triangle: positive for a clockwise turn, with y down."""
    return (middle.x - first.x) * (last.y - first.y) - (middle.y - first.y) * (last.x - first.x)


cdef inline double distance(Point first, Point last) noexcept nogil:
    return sqrt((last.x - first.x) * (last.x - first.x) + (last.y - first.y) * (last.y - first.y))


cdef inline int add_bend(IntVector* line, Point point) except -1 nogil:
    """Add a point, in place of the last one if the line would go straight on through that."""
    cdef const Point* points = points_of(line)
    cdef Py_ssize_t last = point_count(line) - 1
    if last >= 0 and points[last].x == point.x and points[last].y == point.y:
        return 0
    if last >= 1 and fabs(turn(points[last - 1], points[last], point)) <= 1e-11 * distance(
        points[last - 1], point
    ):
        line.count -= 2
    return add_point(line, point)


# Where a box can be, in units of cells.
#
# A *position* is the box's top left corner. Along each axis the box needs a whole number of cells,
# and has some `slack` left over in them. So open cell i of the box's AgentMap is a *room* of positions
# [i, i + slack], and the *gap* between two rooms is free if both are. A point has a slack of 1.
#
# Routes keep a thin `skin` away from walls where there is the slack for it, so that rounding never
# puts one of their points inside a wall, and a point never slips between two that touch.


cdef struct Axis:
    double origin     # world position of the box's centre at position 0
    double cell_size  # in world units
    int32_t cells     # how many the box needs
    double slack
    double skin


cdef struct Space:
    const BitPlanes* planes  # the box's agent_map
    Axis x
    Axis y


cdef struct Span:  # of cells, both ends included
    int32_t first
    int32_t last


cdef inline double tolerance() noexcept nogil:
    """An overlap that is only rounding. The same as frame.SNAP, so a point is in its `cell_at`."""
    return 1e-9


cdef inline Axis new_axis(double origin, double cell_size, double box) noexcept nogil:
    cdef double length = min(box / cell_size, 1e6)  # anything longer fits no grid either
    cdef int32_t cells = max(1, <int32_t>ceil(length - tolerance()))
    cdef double slack = max(0.0, cells - length)
    return Axis(origin + box / 2, cell_size, cells, slack, min(1.0 / 4096, slack / 2))


cdef inline Point to_position(const Space* space, Point center) noexcept nogil:
    """Positions far outside the grid are drawn in, to where they still convert to ints."""
    return Point(
        min(max((center.x - space.x.origin) / space.x.cell_size, -1e9), 1e9),
        min(max((center.y - space.y.origin) / space.y.cell_size, -1e9), 1e9),
    )


cdef inline Point to_world(const Space* space, Point position) noexcept nogil:
    return Point(
        space.x.origin + position.x * space.x.cell_size,
        space.y.origin + position.y * space.y.cell_size,
    )


cdef inline Span rooms_under(const Axis* axis, double low, double high) noexcept nogil:
    """The rooms that must be open for the box to be anywhere from `low` to `high`."""
    cdef int32_t first = <int32_t>floor(low + tolerance())
    return Span(first, max(first, <int32_t>ceil(high - axis.slack - tolerance())))


cdef inline Cell room_of(const Space* space, Point position) noexcept nogil:
    """The room at a position, or the one before the gap there."""
    return Cell(
        rooms_under(&space.x, position.x, position.x).first,
        rooms_under(&space.y, position.y, position.y).first,
    )


cdef inline double low_edge(const Axis* axis, int32_t room) noexcept nogil:
    return room + axis.skin


cdef inline double high_edge(const Axis* axis, int32_t room) noexcept nogil:
    return room + (axis.slack - axis.skin)


cdef inline double clamp_into(const Axis* axis, Span rooms, double position) noexcept nogil:
    return min(max(position, low_edge(axis, rooms.first)), high_edge(axis, rooms.last))


cdef inline Point inside_skin(const Space* space, Point position) noexcept nogil:
    """A position where the box fits, moved out of the skin if it is in it."""
    return Point(
        clamp_into(&space.x, rooms_under(&space.x, position.x, position.x), position.x),
        clamp_into(&space.y, rooms_under(&space.y, position.y, position.y), position.y),
    )


cdef inline bint row_is_open(const BitPlanes* planes, int32_t y, Span columns) noexcept nogil:
    cdef int32_t count = columns.last - columns.first + 1
    return (
        inside(planes.size, columns.first, y)
        and open_run(planes, EAST, Cell(columns.first - 1, y), count) == count
    )


cdef inline bint fits(const Space* space, Point position) noexcept nogil:
    cdef Span columns = rooms_under(&space.x, position.x, position.x)
    cdef Span rows = rooms_under(&space.y, position.y, position.y)
    return row_is_open(space.planes, rows.first, columns) and row_is_open(
        space.planes, rows.last, columns
    )


cdef inline bint slides(const Space* space, Point first, Point last, double margin) noexcept nogil:
    """Whether the box can go straight between two positions, `margin` skins clear of the walls."""
    if last.y < first.y:
        first, last = last, first
    cdef double pad_x = margin * space.x.skin, pad_y = margin * space.y.skin
    cdef Span rows = rooms_under(&space.y, first.y - pad_y, last.y + pad_y)
    cdef bint level = last.y - first.y < tolerance()
    cdef double slope = 0 if level else (last.x - first.x) / (last.y - first.y)
    cdef double top, bottom, enters = first.x, leaves = last.x
    cdef int32_t y
    for y in range(rows.first, rows.last + 1):
        if not level:  # the part of the segment that needs this row
            top = y - 1 + space.y.slack - pad_y + tolerance()
            bottom = y + 1 + pad_y - tolerance()
            enters = first.x + slope * (min(max(top, first.y), last.y) - first.y)
            leaves = first.x + slope * (min(max(bottom, first.y), last.y) - first.y)
        if not row_is_open(
            space.planes,
            y,
            rooms_under(&space.x, min(enters, leaves) - pad_x, max(enters, leaves) + pad_x),
        ):
            return False
    return True
