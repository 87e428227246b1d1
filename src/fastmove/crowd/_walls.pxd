# A grid in world units, and discs against its walls. Beyond the grid is wall too.
#
# A *window* is a block of cells just large enough for a disc, named by its top left cell: a cell of
# the AgentMap for that size. Guides lead from window to window.

from libc.math cimport ceil, floor, sqrt
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove.paths.map._bitgrid cimport BitPlanes, neighbourhood_at, is_open
from fastmove.paths.map._cells cimport Cell, Size


cdef struct Walls:
    const BitPlanes* planes
    Point origin
    Point cell_size
    Point inverse  # 1 / cell_size
    double least   # the shorter side of a cell


cdef inline double length_of(double x, double y) noexcept nogil:
    return sqrt(x * x + y * y)


cdef inline double squared_gap(Point first, Point second) noexcept nogil:
    return (first.x - second.x) * (first.x - second.x) + (first.y - second.y) * (first.y - second.y)


cdef inline int32_t clamped(double place, int32_t low, int32_t high) noexcept nogil:
    return <int32_t>floor(min(max(place, <double>low), <double>high))


cdef inline Size footprint_of(const Walls* ground, double radius) noexcept nogil:
    return Size(
        clamped(ceil(2 * radius * ground.inverse.x - 1e-9), 1, ground.planes.size.width + 1),
        clamped(ceil(2 * radius * ground.inverse.y - 1e-9), 1, ground.planes.size.height + 1),
    )


cdef inline Cell window_at(const Walls* ground, Size footprint, Point at) noexcept nogil:
    """The window whose centre is closest; for a footprint of one cell, the cell under the point."""
    cdef double x = (at.x - ground.origin.x) * ground.inverse.x - 0.5 * (footprint.width - 1)
    cdef double y = (at.y - ground.origin.y) * ground.inverse.y - 0.5 * (footprint.height - 1)
    return Cell(
        clamped(x, 0, ground.planes.size.width - 1), clamped(y, 0, ground.planes.size.height - 1)
    )


cdef inline Cell cell_under(const Walls* ground, Point at) noexcept nogil:
    return window_at(ground, Size(1, 1), at)


cdef inline Point middle_of(const Walls* ground, Size footprint, Cell window) noexcept nogil:
    return Point(
        ground.origin.x + (window.x + 0.5 * footprint.width) * ground.cell_size.x,
        ground.origin.y + (window.y + 0.5 * footprint.height) * ground.cell_size.y,
    )


cdef inline Point within_window(
    const Walls* ground, Size footprint, Cell window, Point at, double radius
) noexcept nogil:
    """The closest place at which a disc lies inside a window."""
    cdef Point middle = middle_of(ground, footprint, window)
    cdef double slack_x = max(0.5 * footprint.width * ground.cell_size.x - radius, 0.0)
    cdef double slack_y = max(0.5 * footprint.height * ground.cell_size.y - radius, 0.0)
    return Point(
        min(max(at.x, middle.x - slack_x), middle.x + slack_x),
        min(max(at.y, middle.y - slack_y), middle.y + slack_y),
    )


cdef inline bint is_roomy(const Walls* ground, Point at, double reach) noexcept nogil:
    """A quick test that no wall is within `reach`. It may say no when none is."""
    return reach <= ground.least and neighbourhood_at(ground.planes, cell_under(ground, at)) == 0x1FF


cdef inline double past(double place, int32_t cell, double size) noexcept nogil:
    """How far a place lies beyond a cell, or before it, along one axis."""
    return place - min(max(place, cell * size), (cell + 1) * size)


cdef inline double closest_wall(
    const Walls* ground, Point at, double radius, Point* away
) noexcept nogil:
    """The distance to the closest wall, up to `radius`, and the offset from there to `at`."""
    cdef Size size = ground.planes.size
    cdef Point local = Point(at.x - ground.origin.x, at.y - ground.origin.y)
    cdef int32_t left = clamped((local.x - radius) * ground.inverse.x, -1, size.width)
    cdef int32_t right = clamped((local.x + radius) * ground.inverse.x, -1, size.width), x, y
    cdef double dx, dy, best = radius * radius
    for y in range(
        clamped((local.y - radius) * ground.inverse.y, -1, size.height),
        clamped((local.y + radius) * ground.inverse.y, -1, size.height) + 1,
    ):
        dy = past(local.y, y, ground.cell_size.y)
        for x in range(left, right + 1):
            if not is_open(ground.planes, Cell(x, y)):
                dx = past(local.x, x, ground.cell_size.x)
                if dx * dx + dy * dy < best:
                    best, away[0] = dx * dx + dy * dy, Point(dx, dy)
    return radius if best == radius * radius else sqrt(best)


cdef inline bint is_clear(const Walls* ground, Point at, double radius) noexcept nogil:
    cdef Point away, local = Point(at.x - ground.origin.x, at.y - ground.origin.y)
    return (
        0 < local.x * ground.inverse.x < ground.planes.size.width
        and 0 < local.y * ground.inverse.y < ground.planes.size.height
        and closest_wall(ground, at, radius, &away) >= radius * (1 - 1e-9)
    )


cdef inline void slide(const Walls* ground, Point* at, Point move, double radius) noexcept nogil:
    """Move a clear disc, half a radius at a time, sliding it along walls. It ends clear."""
    cdef int pieces = 1 + <int>min(2 * length_of(move.x, move.y) / radius, 1e6)
    cdef Point trial, away = Point(0, 0)
    cdef double distance
    cdef int pushes
    for _ in range(pieces):
        trial = Point(at.x + move.x / pieces, at.y + move.y / pieces)
        distance, pushes = closest_wall(ground, trial, radius, &away), 0
        while distance < radius * (1 - 1e-9):
            if pushes == 3 or distance == 0:  # a gap that is too narrow
                return
            trial.x += away.x * (radius / distance - 1)
            trial.y += away.y * (radius / distance - 1)
            distance, pushes = closest_wall(ground, trial, radius, &away), pushes + 1
        at[0] = trial
