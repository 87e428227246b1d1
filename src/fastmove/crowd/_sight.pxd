# Straight lines from where an agent really is, which may be far from the centre of its window.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t
from libc.stdlib cimport abs

from fastmove._base._points cimport Point
from fastmove.crowd._walls cimport (
    Walls, in_windows, length_of, squared_distance, window_at, window_center
)
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, two_way_steps
from fastmove.paths.map._cells cimport Cell, Size, inside
from fastmove.paths.map._moves cimport direction_of


cdef inline bint is_in_sight(
    const Walls* walls, const BitPlanes* planes, Size footprint, Point start, Point end,
    double margin,
) noexcept nogil:
    """Whether a line enters only open windows, and passes no closed corner within `margin` cells.

    With no margin, a disc that meets a corner head on would not slide round it.
    """
    cdef Point first = in_windows(walls, footprint, start), last = in_windows(walls, footprint, end)
    cdef Cell cell = window_at(walls, footprint, start), goal = window_at(walls, footprint, end)
    cdef Cell step = Cell(1 if goal.x > cell.x else -1, 1 if goal.y > cell.y else -1)
    cdef int32_t columns = abs(goal.x - cell.x), rows = abs(goal.y - cell.y)
    cdef double dx = fabs(last.x - first.x), dy = fabs(last.y - first.y)
    # How far the line passes from the cell's leading corner, times its length; above 0 if it leaves
    # the cell across a horizontal edge.
    cdef double lead = (
        fabs(cell.x + (step.x > 0) - first.x) * dy - fabs(cell.y + (step.y > 0) - first.y) * dx
    )
    cdef int steps
    margin *= length_of(dx, dy)
    while columns or rows:
        steps = two_way_steps(planes, cell)
        if columns and rows and fabs(lead) < margin and not (
            is_open(planes, Cell(cell.x + step.x, cell.y))
            and is_open(planes, Cell(cell.x, cell.y + step.y))
            and steps >> direction_of(step.x, step.y) & 1
        ):
            return False
        if rows == 0 or (columns and lead < 0):
            steps >>= direction_of(step.x, 0)
            cell.x, columns, lead = cell.x + step.x, columns - 1, lead + dy
        else:
            steps >>= direction_of(0, step.y)
            cell.y, rows, lead = cell.y + step.y, rows - 1, lead - dx
        if not (is_open(planes, cell) and steps & 1):
            return False
    return True


cdef inline bint find_window(
    const Walls* walls, const BitPlanes* planes, Size footprint, Point point, Cell* window
) noexcept nogil:
    """A point's window or, if that is closed, the closest open one with no wall between.

    A disc fits round a corner more tightly than its window does. False if there is none nearby.
    """
    cdef Cell own = window_at(walls, footprint, point), cell
    window[0] = own
    if is_open(planes, own):
        return True
    cdef int32_t reach = 2 + max(footprint.width, footprint.height) // 4, dx, dy
    cdef double least = INFINITY
    cdef Point center
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            cell = Cell(own.x + dx, own.y + dy)
            if inside(planes.size, cell.x, cell.y) and is_open(planes, cell):
                center = window_center(walls, footprint, cell)
                if squared_distance(point, center) < least and is_in_sight(
                    walls, walls.planes, Size(1, 1), point, center, 0
                ):
                    window[0], least = cell, squared_distance(point, center)
    return least < INFINITY
