"""The field of view: the open cells in line of sight, and the walls that face them.

Squares are shadowcast an octant at a time. There a cell is (depth, side), with 0 <= side <= depth,
and a *beam* is a closed range of the slopes side / depth that nothing has blocked so far. A line
that only grazes a corner passes, so shadows are open ranges, and all slopes are exact fractions.

Hexes are cast a sextant at a time, and depth counts steps. A line takes the hex of each ring that
is closest to it, so a hex covers the slopes within half a side of its centre. A line along a border
must keep to one side of all such borders, so there a beam with no width is dropped.
"""

from cpython.buffer cimport PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector, push
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._queries cimport read_one_or_many
from fastmove.paths.map._bitgrid cimport (
    ALL_NINE_OPEN, BitGrid, BitPlanes, is_open, neighbourhood_at
)
from fastmove.paths.map._cells cimport Cell, Cells, Size, inside
from fastmove.paths.map._hexes cimport SQUARES, from_axial, to_axial
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.sight._line cimport is_opaque, sees, sees_past_corner

from collections.abc import Mapping, Set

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
    Py_ssize_t per_x  # the strides of `visible`
    Py_ssize_t per_y
    Cell forwards  # the axes of the octant or, in axial coordinates, of the sextant
    Cell sideways
    int farther[3]  # in the octant, the bits of a neighbourhood: forwards, sideways and both
    Vector beams   # of Beam: a stack of those still to be cast


def field_of_view(NavMap nav_map not None, cell, radius, out):
    cdef Cell single
    cdef Cells viewers
    cdef double limit
    cdef const double* radii = &limit
    cdef Py_buffer buffer
    cdef View view
    cdef Py_ssize_t number
    cdef bint has_one_each = not (radius is None or type(radius) is int) and np.iterable(radius)
    if type(cell) is not tuple and (
        isinstance(cell, Mapping) or (has_one_each and isinstance(cell, Set))
    ):
        raise TypeError(
            f"cell is a {type(cell).__name__}: pass a list of the viewers, and one of their radii"
        )
    cell = read_one_or_many("cell", cell, nav_map.size, &single, &viewers)
    if has_one_each:
        radius = np.minimum(checks.numbers("radius", radius), MAX_RADIUS, dtype=np.float64)
        radius = checks.numbers_for("radius", radius, viewers.count, 0)
        radii = <const double*>address(radius)
    else:
        limit = read_radius(radius)
    if out is None:
        out = zeros((nav_map.size.height, nav_map.size.width), BOOL)
    else:
        check_out(out, nav_map.size)
    view.beams = Vector(NULL, 0, 0)
    PyObject_GetBuffer(out, &buffer, PyBUF_STRIDES | PyBUF_WRITABLE)
    try:
        view.visible = <uint8_t*>buffer.buf
        view.per_y, view.per_x = buffer.strides[0], buffer.strides[1]
        nav_map.lock.acquire()
        try:
            for number in range(viewers.count):
                PyErr_CheckSignals()
                view.origin = viewers.items[number]
                add_view(&view, nav_map.terrain.bit_grid, radii[number * has_one_each])
        finally:
            nav_map.lock.release()
    finally:
        PyBuffer_Release(&buffer)
        free_vector(&view.beams)
    return out


cdef double read_radius(object radius) except -1:
    if type(radius) is int and 0 <= radius < MAX_RADIUS:
        return radius
    if radius is None or checks.is_infinite(radius):
        return MAX_RADIUS
    return min(<double>checks.number("radius", radius, 0), MAX_RADIUS)


cdef int check_out(object out, Size size) except -1:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array of booleans, not {checks.show(out)}")
    if out.dtype != BOOL:
        raise TypeError(f"out must hold booleans, not {out.dtype}")
    if out.shape != (size.height, size.width):
        raise ValueError(
            f"out has shape {out.shape}, not {size.height, size.width}; it is indexed [y, x]"
        )
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    return 0


cdef int add_view(View* view, BitGrid bit_grid, double radius) except -1:
    cdef bint was_closed = bit_grid.set_open(view.origin, True)  # it must not hide its own view
    view.planes = &bit_grid.planes
    view.reach = <int64_t>(radius * radius if view.planes.layout == SQUARES else radius)
    try:
        return view_squares(view) if view.planes.layout == SQUARES else view_hexes(view)
    finally:
        if was_closed:
            bit_grid.set_open(view.origin, False)


cdef inline void mark(View* view, Cell cell) noexcept:
    view.visible[cell.y * view.per_y + cell.x * view.per_x] = True


cdef int view_squares(View* view) except -1:
    cdef int direction, turn
    for direction in range(4):
        view.forwards = Cell(step_x(direction), step_y(direction))
        for turn in range(1, 4, 2):
            view.sideways = Cell(step_x((direction + turn) & 3), step_y((direction + turn) & 3))
            view.farther[0] = neighbour_bit(offset_of(view, 1, 0))
            view.farther[1] = neighbour_bit(offset_of(view, 0, 1))
            view.farther[2] = neighbour_bit(offset_of(view, 1, 1))
            if turn == 1:  # two octants share each diagonal
                view_diagonal(view)
            add_beam(view, Slope(0, 1), Slope(1, 1), 1, False)
            while view.beams.count:
                view.beams.count -= 1
                cast(view, (<Beam*>view.beams.items)[view.beams.count])
    return 0


cdef inline Cell offset_of(const View* view, int32_t depth, int32_t side) noexcept:
    return Cell(
        depth * view.forwards.x + side * view.sideways.x,
        depth * view.forwards.y + side * view.sideways.y,
    )


cdef inline Cell cell_at(const View* view, int32_t depth, int32_t side) noexcept:
    cdef Cell step = offset_of(view, depth, side)
    return Cell(view.origin.x + step.x, view.origin.y + step.y)


cdef inline int neighbour_bit(Cell step) noexcept:
    """As in `neighbourhood_at`."""
    return 1 << (3 * step.y + step.x + 4)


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
    if not is_in_range(view, depth, first):  # nor is anything behind these cells
        return 0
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
    mark(view, cell)
    cdef int walls = ~neighbourhood_at(view.planes, cell)
    if walls & view.farther[0]:
        show_wall(view, cell, depth + 1, side)
    if walls & view.farther[1]:
        show_wall(view, cell, depth, side + 1)
    if walls & view.farther[2]:
        show_wall(view, cell, depth + 1, side + 1)


cdef inline void show_wall(View* view, Cell cell, int32_t depth, int32_t side) noexcept:
    cdef const BitPlanes* planes = view.planes
    cdef Cell wall = cell_at(view, depth, side)
    if not (inside(planes.size, wall.x, wall.y) and is_in_range(view, depth, side)):
        return
    if planes.exits == NULL or not is_screened(planes, cell, wall):
        mark(view, wall)


cdef bint is_screened(const BitPlanes* planes, Cell cell, Cell wall) noexcept:
    """Whether opaque sides lie between neighbours, whichever way round a corner one looks."""
    cdef Cell across = Cell(wall.x, cell.y), along = Cell(cell.x, wall.y)
    if cell.x == wall.x or cell.y == wall.y:
        return is_opaque(planes, cell, wall)
    return (is_opaque(planes, cell, across) or is_opaque(planes, across, wall)) and (
        is_opaque(planes, cell, along) or is_opaque(planes, along, wall)
    )


cdef int view_hexes(View* view) except -1:
    cdef Beam beam
    view.forwards = Cell(1, 0)
    for _ in range(6):
        view.sideways = turned(turned(view.forwards))
        add_hex_beam(view, Slope(0, 1), Slope(1, 1), 0)
        while view.beams.count:
            view.beams.count -= 1
            beam = (<Beam*>view.beams.items)[view.beams.count]
            show_hexes(view, beam)
            if beam.depth < view.reach:
                cast_on_hexes(view, beam)
        view.forwards = turned(view.forwards)
    return 0


cdef inline Cell turned(Cell step) noexcept:
    """An axial step, turned by a sixth of a circle."""
    return Cell(-step.y, step.x + step.y)


cdef inline Cell hex_at(const View* view, int32_t depth, int32_t side) noexcept:
    cdef Cell start = to_axial(view.planes.layout, view.origin), step = offset_of(view, depth, side)
    return from_axial(view.planes.layout, Cell(start.x + step.x, start.y + step.y))


cdef inline int add_hex_beam(View* view, Slope low, Slope high, int32_t depth) except -1:
    """The beam has entered the hexes at `depth`."""
    if is_below(low, high):
        (<Beam*>push(&view.beams, sizeof(Beam)))[0] = Beam(low, high, depth, True)
    return 0


cdef void show_hexes(View* view, Beam beam) noexcept:
    """Mark the hexes whose centres a beam holds, and the walls one step farther out."""
    cdef const BitPlanes* planes = view.planes
    cdef int32_t first = (beam.low.side * beam.depth + beam.low.depth - 1) // beam.low.depth
    cdef int32_t last = beam.high.side * beam.depth // beam.high.depth, side, wall_side
    cdef Cell cell, wall
    for side in range(first, last + 1):
        cell = hex_at(view, beam.depth, side)
        mark(view, cell)
        if beam.depth == view.reach or neighbourhood_at(planes, cell) == ALL_NINE_OPEN:
            continue
        for wall_side in range(side, side + 2):
            wall = hex_at(view, beam.depth + 1, wall_side)
            if inside(planes.size, wall.x, wall.y):
                if not (is_open(planes, wall) or is_opaque(planes, cell, wall)):
                    mark(view, wall)


cdef int cast_on_hexes(View* view, Beam beam) except -1:
    """Take a beam into the next ring, and stack what is left of it."""
    cdef const BitPlanes* planes = view.planes
    cdef int32_t depth = beam.depth + 1, side
    cdef int32_t first = (2 * depth * beam.low.side + beam.low.depth) // (2 * beam.low.depth)
    cdef int32_t last = (2 * depth * beam.high.side + beam.high.depth - 1) // (2 * beam.high.depth)
    cdef Slope low = beam.low, start, end, corner
    cdef bint is_first_shut, is_second_shut
    cdef Cell cell
    for side in range(first, last + 1):
        cell = hex_at(view, depth, side)
        start, end = Slope(2 * side - 1, 2 * depth), Slope(2 * side + 1, 2 * depth)
        if inside(planes.size, cell.x, cell.y) and is_open(planes, cell):
            # Lines come from two hexes of the last ring, or from one at the sextant's edges.
            is_first_shut = is_opaque(planes, cell, hex_at(view, depth - 1, max(side - 1, 0)))
            is_second_shut = is_opaque(planes, cell, hex_at(view, depth - 1, min(side, depth - 1)))
            if not (is_first_shut or is_second_shut):
                continue
            corner = Slope(2 * side - 1, 2 * depth - 2)
            start, end = start if is_first_shut else corner, end if is_second_shut else corner
        add_hex_beam(view, low, lower(start, beam.high), depth)
        low = higher(low, end)
    return add_hex_beam(view, low, beam.high, depth)
