"""The field of view: the open cells in line of sight, and the walls that face them.

Squares are shadowcast an octant at a time. There a cell is (depth, side), with 0 <= side <= depth,
and a *beam* is a closed range of the slopes side / depth that nothing has blocked so far. A line
that only grazes a corner passes, so shadows are open ranges, and all slopes are exact fractions.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector, push
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._bitgrid cimport (
    ALL_NINE_OPEN, BitGrid, BitPlanes, is_open, neighbourhood_at
)
from fastmove.paths.map._cells cimport Cell, Size, index_of, inside, read_cell
from fastmove.paths.map._hexes cimport SQUARES, cell_along, hex_distance, is_side
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.sight._line cimport is_opaque, sees, sees_past_corner

import numpy as np

from fastmove._base import checks

cdef object zeros = np.zeros
cdef object BOOL = np.dtype(np.bool_)
cdef double MAX_RADIUS = 1 << 17  # no two cells are so far apart


cdef struct Slope:
    int64_t side
    int64_t depth


cdef struct Beam:
    Slope low
    Slope high
    int32_t depth      # of the next cells that it meets
    bint has_entered   # whether it is past their near sides


cdef struct View:
    const BitPlanes* planes
    Cell origin
    int64_t reach  # the square of the radius; on hexes, the radius
    uint8_t* visible
    Cell forwards  # the octant's axes
    Cell sideways
    Vector beams   # of Beam: a stack of those still to be cast


def field_of_view(NavMap nav_map not None, cell, radius):
    cdef View view
    cdef double limit = INFINITY
    view.origin = read_cell("cell", cell, nav_map.size)
    view.planes = &nav_map.terrain.bit_grid.planes
    if type(radius) is int and 0 <= radius < MAX_RADIUS:
        limit = radius
    elif radius is not None and not checks.is_infinite(radius):
        limit = checks.number("radius", radius, 0)
    limit = min(limit, MAX_RADIUS)
    mask = zeros((nav_map.size.height, nav_map.size.width), BOOL)
    view.reach = <int64_t>(limit * limit if view.planes.layout == SQUARES else limit)
    view.visible, view.beams = <uint8_t*>address(mask), Vector(NULL, 0, 0)
    nav_map.lock.acquire()
    cdef BitGrid bit_grid = nav_map.terrain.bit_grid
    cdef bint was_closed = bit_grid.set_open(view.origin, True)  # it must not hide its own view
    try:
        view_squares(&view) if view.planes.layout == SQUARES else view_hexes(&view)
    finally:
        if was_closed:
            bit_grid.set_open(view.origin, False)
        nav_map.lock.release()
        free_vector(&view.beams)
    return mask


cdef int view_squares(View* view) except -1:
    cdef int direction, turn
    for direction in range(4):
        view.forwards = Cell(step_x(direction), step_y(direction))
        for turn in range(1, 4, 2):
            view.sideways = Cell(step_x((direction + turn) & 3), step_y((direction + turn) & 3))
            view_diagonal(view)
            add_beam(view, Slope(0, 1), Slope(1, 1), 1, False)
            while view.beams.count:
                view.beams.count -= 1
                cast(view, (<Beam*>view.beams.items)[view.beams.count])
    return 0


cdef inline Cell cell_at(const View* view, int32_t depth, int32_t side) noexcept:
    return Cell(
        view.origin.x + depth * view.forwards.x + side * view.sideways.x,
        view.origin.y + depth * view.forwards.y + side * view.sideways.y,
    )


cdef inline bint is_in_range(const View* view, int64_t depth, int64_t side) noexcept:
    return depth * depth + side * side <= view.reach


cdef void view_diagonal(View* view) noexcept:
    """This line meets a corner at every step, so it is simply walked."""
    cdef int32_t depth = 0
    cdef Cell ahead
    while is_in_range(view, depth, depth):
        show(view, depth, depth)
        depth += 1
        ahead = cell_at(view, depth, depth)
        if not is_open(view.planes, ahead):
            return
        if not sees_past_corner(view.planes, cell_at(view, depth - 1, depth - 1), ahead):
            return


cdef inline int add_beam(
    View* view, Slope low, Slope high, int32_t depth, bint has_entered
) except -1:
    if is_below(high, low) or not is_in_range(view, depth, 0):
        return 0
    (<Beam*>push(&view.beams, sizeof(Beam)))[0] = Beam(low, high, depth, has_entered)
    return 0


cdef inline bint is_below(Slope first, Slope second) noexcept:
    return first.side * second.depth < second.side * first.depth


cdef inline Slope lower(Slope first, Slope second) noexcept:
    return first if is_below(first, second) else second


cdef inline Slope higher(Slope first, Slope second) noexcept:
    return second if is_below(first, second) else first


cdef int cast(View* view, Beam beam) except -1:
    """Take a beam across the cells of one depth, and stack what is left of it."""
    cdef const BitPlanes* planes = view.planes
    cdef int32_t depth = beam.depth, side
    cdef int64_t near = 2 * depth - 1, far = near + 2  # twice the depth of those cells' sides
    cdef int32_t first = (beam.low.side * near + beam.low.depth) // (2 * beam.low.depth)
    cdef int32_t last = (beam.high.side * far + beam.high.depth) // (2 * beam.high.depth)
    cdef Slope low = beam.low, shadow
    cdef Cell cell
    last = min(last, depth)
    if planes.exits != NULL and not beam.has_entered:
        return enter(view, beam, first, last)
    for side in range(first, last + 1):
        cell = cell_at(view, depth, side)
        if not (inside(planes.size, cell.x, cell.y) and is_open(planes, cell)):
            shadow = Slope(2 * side - 1, far)
        else:
            if side < depth and holds(beam, Slope(side, depth)) and is_in_range(view, depth, side):
                # A beam with no width may have been squeezed between two shadows that touch.
                if not is_below(beam.low, beam.high) and not sees(planes, view.origin, cell):
                    return 0
                show(view, depth, side)
            if not is_opaque(planes, cell, cell_at(view, depth, side + 1)):
                continue
            shadow = Slope(2 * side + 1, far)
        add_beam(view, low, lower(shadow, beam.high), depth + 1, False)
        low = higher(low, Slope(2 * side + 1, near))
    return add_beam(view, low, beam.high, depth + 1, False)


cdef int enter(View* view, Beam beam, int32_t first, int32_t last) except -1:
    """Split a beam at the opaque sides through which it would enter its next cells."""
    cdef int64_t near = 2 * beam.depth - 1
    cdef Slope low = beam.low
    cdef int32_t side
    cdef Cell cell
    for side in range(first, last + 1):
        cell = cell_at(view, beam.depth - 1, side)
        if inside(view.planes.size, cell.x, cell.y):
            if is_opaque(view.planes, cell, cell_at(view, beam.depth, side)):
                add_beam(view, low, lower(Slope(2 * side - 1, near), beam.high), beam.depth, True)
                low = higher(low, Slope(2 * side + 1, near))
    return add_beam(view, low, beam.high, beam.depth, True)


cdef inline bint holds(Beam beam, Slope slope) noexcept:
    return not (is_below(slope, beam.low) | is_below(beam.high, slope))


cdef inline void show(View* view, int32_t depth, int32_t side) noexcept:
    """Mark an open cell, and the walls that it touches on the side away from the viewer."""
    cdef Cell cell = cell_at(view, depth, side)
    view.visible[index_of(view.planes.size, cell)] = True
    if neighbourhood_at(view.planes, cell) != ALL_NINE_OPEN:
        show_wall(view, cell, depth + 1, side)
        show_wall(view, cell, depth, side + 1)
        show_wall(view, cell, depth + 1, side + 1)


cdef inline void show_wall(View* view, Cell cell, int32_t depth, int32_t side) noexcept:
    cdef const BitPlanes* planes = view.planes
    cdef Cell wall = cell_at(view, depth, side)
    if is_open(planes, wall) or not (
        inside(planes.size, wall.x, wall.y) and is_in_range(view, depth, side)
    ):
        return
    if planes.exits == NULL or not is_screened(planes, cell, wall):
        view.visible[index_of(planes.size, wall)] = True


cdef bint is_screened(const BitPlanes* planes, Cell cell, Cell wall) noexcept:
    """Whether opaque sides lie between neighbours, whichever way round a corner one looks."""
    cdef Cell across = Cell(wall.x, cell.y), along = Cell(cell.x, wall.y)
    if cell.x == wall.x or cell.y == wall.y:
        return is_opaque(planes, cell, wall)
    return (is_opaque(planes, cell, across) or is_opaque(planes, across, wall)) and (
        is_opaque(planes, cell, along) or is_opaque(planes, along, wall)
    )


cdef int view_hexes(View* view) except -1:
    """A line to each cell in range."""
    cdef const BitPlanes* planes = view.planes
    cdef Size size = planes.size
    cdef int32_t reach = <int32_t>view.reach, x, y, distance
    cdef int heading
    cdef Cell wall
    for y in range(max(view.origin.y - reach, 0), min(view.origin.y + reach + 1, size.height)):
        PyErr_CheckSignals()
        for x in range(max(view.origin.x - reach, 0), min(view.origin.x + reach + 1, size.width)):
            distance = hex_distance(planes.layout, view.origin, Cell(x, y))
            if distance > reach or not sees(planes, view.origin, Cell(x, y)):
                continue
            view.visible[index_of(size, Cell(x, y))] = True
            if distance == reach:  # any wall beyond it is out of range
                continue
            for heading in range(8):
                wall = cell_along(planes.layout, Cell(x, y), heading)
                if (
                    is_side(planes.layout, heading) and inside(size, wall.x, wall.y)
                    and not (is_open(planes, wall) or is_opaque(planes, Cell(x, y), wall))
                    and hex_distance(planes.layout, view.origin, wall) > distance
                ):
                    view.visible[index_of(size, wall)] = True
    return 0
