# A path under construction: the cells where it starts, turns and ends. A marker, which is no cell,
# stands between the two ends of a link.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs

from fastmove._base.open_list cimport INDEX_MASK
from fastmove._base.vector cimport Vector, reserve
from fastmove.paths.map._bitgrid cimport BitPlanes, can_step, open_run
from fastmove.paths.map._cells cimport (
    Cell, Cells, Size, append_cell, cell_of, index_of, same_cell, sign, steps_between
)
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.map._moves cimport NEVER, Rule, direction_of
from fastmove.paths.search._state cimport Search


cdef enum:
    DIRECT = -1
    DIRECT_ERROR = -2  # an exception is set


cdef inline int direction_between(Cell first, Cell second) noexcept nogil:
    return direction_of(sign(second.x - first.x), sign(second.y - first.y))


cdef inline int add_corner(Vector* corners, Cell cell) except -1 nogil:
    """Go on to `cell`, which lies in one of the eight directions from the last corner."""
    reserve(corners, 1, sizeof(Cell))
    cdef Cell* cells = <Cell*>corners.items
    cdef Py_ssize_t last = corners.count - 1
    if last >= 0 and same_cell(cells[last], cell):
        return 0
    if last < 1 or is_hop(cells[last]) or is_hop(cells[last - 1]) or (
        direction_between(cells[last - 1], cells[last]) != direction_between(cells[last], cell)
    ):
        corners.count += 1
    cells[corners.count - 1] = cell
    return 0


cdef inline int add_hop(Vector* corners) except -1 nogil:
    return append_cell(corners, Cell(-1, -1))


cdef inline bint is_hop(Cell corner) noexcept nogil:
    return corner.x < 0


cdef inline void reverse(Vector* corners) noexcept nogil:
    cdef Cell* cells = <Cell*>corners.items
    cdef Py_ssize_t early, last = corners.count - 1
    for early in range(corners.count // 2):
        cells[early], cells[last - early] = cells[last - early], cells[early]


cdef inline Cell bend_between(Rule rule, Cell first, Cell last) noexcept nogil:
    """Where the canonical path over open ground changes direction."""
    cdef int32_t steps = min(abs(last.x - first.x), abs(last.y - first.y))
    if rule == NEVER:
        return Cell(first.x, last.y)
    return Cell(first.x + steps * sign(last.x - first.x), first.y + steps * sign(last.y - first.y))


cdef inline int trace(Vector* corners, const Search* search, int32_t index) except -1 nogil:
    """The way from a cell that `search` reached back to its seed."""
    cdef Cell cell = cell_of(search.planes.size, index), parent
    corners.count = 0
    add_corner(corners, cell)
    while index != <int32_t>(search.nodes[index].link & INDEX_MASK):
        index = search.nodes[index].link & INDEX_MASK
        parent = cell_of(search.planes.size, index)
        add_corner(corners, bend_between(search.planes.rule, parent, cell))
        add_corner(corners, parent)
        cell = parent
    return 0


cdef inline int32_t clear_steps(const BitPlanes* planes, Cell cell, Cell last) noexcept nogil:
    """How many steps are legal along one of the eight directions, from `cell` up to `last`."""
    cdef int direction = direction_between(cell, last)
    cdef int32_t dx = sign(last.x - cell.x), dy = sign(last.y - cell.y)
    cdef int32_t steps = 0, most = steps_between(cell, last)
    if direction < 4:
        return open_run(planes, direction, cell, most)
    while steps < most and can_step(planes, cell, direction):
        cell = Cell(cell.x + dx, cell.y + dy)
        steps += 1
    return steps


cdef inline int32_t try_direct_path(
    Vector* corners, const BitPlanes* planes, Cell start, Cell goal
) except DIRECT_ERROR nogil:
    """Try the canonical path with one bend: with uniform costs, nothing is shorter.

    Returns DIRECT with that path in `corners`, or else how many of its steps are legal.
    """
    cdef Cell bend = bend_between(planes.rule, start, goal)
    cdef int32_t steps = clear_steps(planes, start, bend)
    if steps == steps_between(start, bend):
        steps += clear_steps(planes, bend, goal)
    if steps < steps_between(start, bend) + steps_between(bend, goal):
        return steps
    corners.count = 0
    add_corner(corners, start)
    add_corner(corners, bend)
    add_corner(corners, goal)
    return DIRECT


cdef inline bint is_cheapest(Cells corners, Size size, const StepCosts* step_costs) noexcept nogil:
    """Whether a path enters only cells of the least cost."""
    cdef Py_ssize_t corner
    cdef Cell cell, last
    if step_costs.cells != NULL:
        for corner in range(1, corners.count):
            cell, last = corners.items[corner - 1], corners.items[corner]
            while not same_cell(cell, last):
                cell = Cell(cell.x + sign(last.x - cell.x), cell.y + sign(last.y - cell.y))
                if step_costs.cells[index_of(size, cell)] != step_costs.least:
                    return False
    return True


cdef inline double path_cost(
    Cells corners, Size size, const StepCosts* step_costs, double diagonal_cost
) noexcept nogil:
    """The cost of a path in floating point, free of the rounding in a search's units."""
    cdef double straight = 0, diagonal = 0, entered
    cdef Py_ssize_t corner
    cdef Cell first, last
    cdef int64_t step, stride
    for corner in range(1, corners.count):
        first, last = corners.items[corner - 1], corners.items[corner]
        entered = steps_between(first, last)
        if step_costs.cells != NULL:
            stride = sign(last.y - first.y) * size.width + sign(last.x - first.x)
            entered = 0
            for step in range(1, steps_between(first, last) + 1):
                entered += step_costs.cells[index_of(size, first) + step * stride]
        if first.x != last.x and first.y != last.y:
            diagonal += entered
        else:
            straight += entered
    return straight + diagonal * diagonal_cost
