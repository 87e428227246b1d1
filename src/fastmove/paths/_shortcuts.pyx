"""Drops the points of a route that it can do without."""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove.paths._cells cimport Cell, index_of, inside
from fastmove.paths._line cimport distance, point_count, points_of
from fastmove.paths._space cimport slides

cdef enum:
    # How many points a short cut may skip. The way round a small island has a few, and the limit
    # keeps a pass linear.
    MOST_SKIPPED = 6


cdef bint cut_corners(const Space* space, const double* costs, Vector* line) noexcept nogil:
    """One pass of straight short cuts that are clear and no dearer. Say whether it took any."""
    cdef Point* points = points_of(line)
    cdef Py_ssize_t count = point_count(line), kept = 0, first = 0, last
    while first < count - 1:
        last = min(first + 1 + MOST_SKIPPED, count - 1)
        while last > first + 1 and not is_short_cut(space, costs, points + first, last - first):
            last -= 1
        first = last
        kept += 1
        points[kept] = points[first]
    line.count = 2 * (kept + 1)
    return kept + 1 < count


cdef bint is_short_cut(
    const Space* space, const double* costs, const Point* points, Py_ssize_t last
) noexcept nogil:
    cdef double old = 0
    cdef Py_ssize_t number
    if not slides(space, points[0], points[last], 1):
        return False
    if costs == NULL:
        return True
    for number in range(last):
        old += cost_along(space, costs, points[number], points[number + 1])
    return cost_along(space, costs, points[0], points[last]) <= old * (1 + 1e-12)


cdef double cost_along(
    const Space* space, const double* costs, Point first, Point last
) noexcept nogil:
    """The sum over a clear segment of length times the cost of the nearest room."""
    cdef Point start = Point(first.x + (1 - space.x.slack) / 2, first.y + (1 - space.y.slack) / 2)
    cdef double dx = last.x - first.x, dy = last.y - first.y
    cdef Cell cell = Cell(<int32_t>start.x, <int32_t>start.y)
    cdef double total = 0, done = 0, next_x, next_y, reached  # fractions of the segment
    while done < 1 and inside(space.board.size, cell.x, cell.y):
        next_x = fabs((cell.x + (dx > 0) - start.x) / dx) if dx else INFINITY
        next_y = fabs((cell.y + (dy > 0) - start.y) / dy) if dy else INFINITY
        reached = min(next_x, next_y, 1.0)
        if reached > done:
            total += (reached - done) * costs[index_of(space.board.size, cell)]
            done = reached
        if next_x <= next_y:
            cell.x += 1 if dx > 0 else -1
        else:
            cell.y += 1 if dy > 0 else -1
    return total * distance(first, last)
