# A grid in world units, and tests of discs against its walls. Outside the grid counts as wall.
#
# A disc's *footprint* is the size of the smallest block of cells that holds it. A *window* is one
# such block, named by its top left cell, which is also its cell in the AgentMap for that size.
# Fields and routes lead from window to window.

from libc.math cimport ceil, floor, sqrt
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._point_math cimport beyond_box, dot
from fastmove.paths.map._bitgrid cimport (
    ALL_NINE_OPEN, BitPlanes, is_open, neighbourhood_at, two_way_steps
)
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._moves cimport EAST, SOUTH


cdef extern from *:  # a .pxd cannot give a double its value in any other way
    const double ROUNDING "1e-9"  # the relative error allowed, so that an exact fit is a fit


cdef enum:
    MAX_WALL_PUSHES = 3  # a disc that still overlaps after these is in too narrow a gap


cdef struct Walls:
    const BitPlanes* planes
    Point origin
    Point cell_size
    Point inverse_size  # 1 / cell_size
    double short_side   # of a cell


cdef struct Solid:  # a body, which is one more wall to the discs that are outside it
    Point center
    Point half


cdef struct SolidSlice:
    const Solid* items
    Py_ssize_t count


cdef inline Solid* solids_of(const Vector* vector) noexcept nogil:
    return <Solid*>vector.items


cdef inline Point away_from(const Solid* solid, Point point) noexcept nogil:
    """The offset of a point from the closest one in a body."""
    return beyond_box(Point(point.x - solid.center.x, point.y - solid.center.y), solid.half)


cdef inline double length_of(double x, double y) noexcept nogil:
    return sqrt(x * x + y * y)


cdef inline double squared_distance(Point first, Point second) noexcept nogil:
    return (first.x - second.x) * (first.x - second.x) + (first.y - second.y) * (first.y - second.y)


cdef inline int32_t clamped(double value, int32_t low, int32_t high) noexcept nogil:
    return <int32_t>floor(min(max(value, <double>low), <double>high))


cdef inline Size footprint_of(const Walls* walls, double radius) noexcept nogil:
    cdef Size size = walls.planes.size
    return Size(
        clamped(ceil(2 * radius * walls.inverse_size.x - ROUNDING), 1, size.width + 1),
        clamped(ceil(2 * radius * walls.inverse_size.y - ROUNDING), 1, size.height + 1),
    )


cdef inline Point in_windows(const Walls* walls, Size footprint, Point point) noexcept nogil:
    """A point in the coordinates whose whole parts name its window."""
    return Point(
        (point.x - walls.origin.x) * walls.inverse_size.x - 0.5 * (footprint.width - 1),
        (point.y - walls.origin.y) * walls.inverse_size.y - 0.5 * (footprint.height - 1),
    )


cdef inline Cell window_at(const Walls* walls, Size footprint, Point point) noexcept nogil:
    """The window whose centre is closest; for a footprint of one cell, the cell under the point."""
    cdef Point place = in_windows(walls, footprint, point)
    return Cell(
        clamped(place.x, 0, walls.planes.size.width - 1),
        clamped(place.y, 0, walls.planes.size.height - 1),
    )


cdef inline Cell cell_under(const Walls* walls, Point point) noexcept nogil:
    return window_at(walls, Size(1, 1), point)


cdef inline Point window_center(const Walls* walls, Size footprint, Cell window) noexcept nogil:
    return Point(
        walls.origin.x + (window.x + 0.5 * footprint.width) * walls.cell_size.x,
        walls.origin.y + (window.y + 0.5 * footprint.height) * walls.cell_size.y,
    )


cdef inline Point clamp_to_window(
    const Walls* walls, Size footprint, Cell window, Point point, double radius
) noexcept nogil:
    """The closest position at which a disc lies inside a window."""
    cdef Point middle = window_center(walls, footprint, window)
    cdef double slack_x = max(0.5 * footprint.width * walls.cell_size.x - radius, 0.0)
    cdef double slack_y = max(0.5 * footprint.height * walls.cell_size.y - radius, 0.0)
    return Point(
        min(max(point.x, middle.x - slack_x), middle.x + slack_x),
        min(max(point.y, middle.y - slack_y), middle.y + slack_y),
    )


cdef inline bint is_far_from_walls(const Walls* walls, Point point, double reach) noexcept nogil:
    """A quick test that no wall is within `reach`. It may say no when none is."""
    cdef Cell cell = cell_under(walls, point)
    return reach <= walls.short_side and neighbourhood_at(walls.planes, cell) == ALL_NINE_OPEN and (
        two_way_steps(walls.planes, cell) == 0xFF
    )


cdef inline double offset_from_cell(double value, int32_t cell, double size) noexcept nogil:
    """How far a coordinate lies beyond a cell, or before it, along one axis."""
    return value - min(max(value, cell * size), (cell + 1) * size)


cdef inline void keep_closer(Point offset, double* least, Point* away) noexcept nogil:
    if dot(offset, offset) < least[0]:
        least[0], away[0] = dot(offset, offset), offset


cdef inline double closest_wall(
    const Walls* walls, Point point, double radius, Point* away
) noexcept nogil:
    """The distance to the closest wall, up to `radius`, and the offset from there to `point`."""
    cdef Size size = walls.planes.size
    cdef Point local = Point(point.x - walls.origin.x, point.y - walls.origin.y)
    cdef int32_t left = clamped((local.x - radius) * walls.inverse_size.x, -1, size.width)
    cdef int32_t right = clamped((local.x + radius) * walls.inverse_size.x, -1, size.width), x, y
    cdef double dx, dy, best = radius * radius
    cdef int steps
    for y in range(
        clamped((local.y - radius) * walls.inverse_size.y, -1, size.height),
        clamped((local.y + radius) * walls.inverse_size.y, -1, size.height) + 1,
    ):
        dy = offset_from_cell(local.y, y, walls.cell_size.y)
        for x in range(left, right + 1):
            if not is_open(walls.planes, Cell(x, y)):
                dx = offset_from_cell(local.x, x, walls.cell_size.x)
                keep_closer(Point(dx, dy), &best, away)
            elif walls.planes.exits != NULL:  # a closed step is a wall along the cell's side
                steps = two_way_steps(walls.planes, Cell(x, y))
                dx = offset_from_cell(local.x, x, walls.cell_size.x)
                if not steps >> EAST & 1:
                    keep_closer(Point(local.x - (x + 1) * walls.cell_size.x, dy), &best, away)
                if not steps >> SOUTH & 1:
                    keep_closer(Point(dx, local.y - (y + 1) * walls.cell_size.y), &best, away)
    return radius if best == radius * radius else sqrt(best)


cdef inline double closest_obstacle(
    const Walls* walls, SolidSlice solids, Point point, double radius, Point* away
) noexcept nogil:
    """The same, among some bodies too."""
    cdef double least = closest_wall(walls, point, radius, away)
    cdef const Solid* solid
    cdef Point offset
    for solid in solids.items[:solids.count]:
        offset = away_from(solid, point)
        if dot(offset, offset) < least * least:
            least, away[0] = length_of(offset.x, offset.y), offset
    return least


cdef inline bint is_clear(const Walls* walls, Point point, double radius) noexcept nogil:
    cdef Point away, local = Point(point.x - walls.origin.x, point.y - walls.origin.y)
    return (
        0 < local.x * walls.inverse_size.x < walls.planes.size.width
        and 0 < local.y * walls.inverse_size.y < walls.planes.size.height
        and closest_wall(walls, point, radius, &away) >= radius * (1 - ROUNDING)
    )


cdef inline int64_t piece_count(Point move, double radius) noexcept nogil:
    """How many equal pieces of a move are each shorter than half a radius."""
    return 1 + <int64_t>(2 * length_of(move.x, move.y) / radius)


cdef inline void slide_disc(
    const Walls* walls, SolidSlice solids, Point* point, Point move, double radius
) noexcept nogil:
    """Move a disc that overlaps no wall, half a radius at a time, sliding it along walls."""
    cdef int64_t pieces = piece_count(move, radius)
    cdef Point trial, away = Point(0, 0)
    cdef double distance
    cdef int pushes
    for _ in range(pieces):
        trial = Point(point.x + move.x / pieces, point.y + move.y / pieces)
        distance, pushes = closest_obstacle(walls, solids, trial, radius, &away), 0
        while distance < radius * (1 - ROUNDING):
            if pushes == MAX_WALL_PUSHES or distance == 0:
                return
            trial.x += away.x * (radius / distance - 1)
            trial.y += away.y * (radius / distance - 1)
            distance, pushes = closest_obstacle(walls, solids, trial, radius, &away), pushes + 1
        if trial.x == point.x and trial.y == point.y:
            return
        point[0] = trial
