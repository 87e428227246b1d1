# The two paths with one bend, which often spare a search; and the cost of any path.

from libc.stdint cimport int32_t, int64_t

from fastmove._base.bits cimport get_bit
from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport (
    BitPlanes, bit_of, bits_in, is_fenced, neighbourhood_at, open_run
)
from fastmove.paths.map._cells cimport (
    Cell, Cells, cells_of, index_of, same_cell, sign, steps_between
)
from fastmove.paths.map._costs cimport StepCosts, axis_of, cost_at
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._links cimport link_between
from fastmove.paths.map._moves cimport EAST, NOWHERE, step_x, step_y
from fastmove.paths.search._corners cimport (
    add_corner, bend_between, direction_between, is_hop, reverse
)
from fastmove.paths.search._estimate cimport Estimate, aim_at, estimate_from, octile_units
from fastmove.paths.search._query cimport Query, is_blocked, is_free


cdef enum:
    DIRECT = -1
    DIRECT_ERROR = -2  # an exception is set


cdef inline bint take_direct_path(
    Vector* corners, const Query* query, Cell start, Cell goal, bint* backward
) except -1 nogil:
    """Only a link beats a path with one bend that keeps to the cheapest ground.

    If there is none, `backward` says from which end to search.
    """
    cdef const BitPlanes* planes = query.planes
    cdef int32_t outward, inward
    if planes.layout != SQUARES or not is_cheapest(query, goal) or (
        query.step_costs.is_mean and not is_cheapest(query, start)
    ):
        return False
    outward = try_one_bend(corners, planes, start, goal)
    if outward == DIRECT and is_unhindered(cells_of(corners), query):
        return not has_shortcut(query, start, goal)
    inward = try_one_bend(corners, planes, goal, start)
    if inward == DIRECT:
        reverse(corners)
        return is_unhindered(cells_of(corners), query) and not has_shortcut(query, start, goal)
    # A search floods the ground between its seed and an obstacle, so begin near one.
    backward[0] = inward < outward
    return False


cdef inline bint is_cheapest(const Query* query, Cell cell) noexcept nogil:
    return cost_at(&query.step_costs, index_of(query.planes.size, cell)) == query.step_costs.least


cdef inline int32_t try_one_bend(
    Vector* corners, const BitPlanes* planes, Cell start, Cell goal
) except DIRECT_ERROR nogil:
    """DIRECT with the canonical path in `corners`, or else how many steps it takes to a wall."""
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


cdef inline int32_t clear_steps(const BitPlanes* planes, Cell cell, Cell last) noexcept nogil:
    """How many steps the walls allow along one of the eight directions, up to `last`."""
    cdef int direction = direction_between(cell, last)
    cdef int32_t dx = sign(last.x - cell.x), dy = sign(last.y - cell.y)
    cdef int32_t steps = 0, most = steps_between(cell, last)
    if direction < 4:
        return open_run(planes, direction, cell, most)
    while steps < most and (
        planes.moves.onward[NOWHERE][neighbourhood_at(planes, cell)] >> direction & 1
    ):
        cell = Cell(cell.x + dx, cell.y + dy)
        steps += 1
    return steps


cdef inline bint is_unhindered(Cells corners, const Query* query) noexcept nogil:
    """Whether a path that the walls allow is legal, and enters only cells of the least cost."""
    cdef Py_ssize_t corner
    cdef Cell first, last
    for corner in range(1, corners.count):
        first, last = corners.items[corner - 1], corners.items[corner]
        if not is_passable(query, first, last) or (
            entered_cost(query, first, last)
            > steps_between(first, last) * query.step_costs.least * (1 + 1e-12)  # the sum rounds
        ):
            return False
    return True


cdef inline bint is_legal(Cells corners, const Query* query) noexcept nogil:
    """Whether a path that was found on a more open map can be taken on a query's own."""
    cdef Py_ssize_t corner
    cdef Cell first, last
    for corner in range(1, corners.count):
        first, last = corners.items[corner - 1], corners.items[corner]
        if is_hop(first):
            if query.planes.links == NULL or not is_free(query, last):
                return False
        elif not is_hop(last) and not (
            clear_steps(query.planes, first, last) == steps_between(first, last)
            and is_passable(query, first, last)
        ):
            return False
    return True


cdef inline bint is_passable(const Query* query, Cell cell, Cell last) noexcept nogil:
    """Whether a straight leg meets no closed step, and comes beside no blocked cell."""
    cdef const BitPlanes* planes = query.planes
    cdef int direction = direction_between(cell, last)
    cdef Cell ahead
    while (planes.exits or query.blocked.mask) and not same_cell(cell, last):
        ahead = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
        if is_fenced(planes, index_of(planes.size, cell)):
            if not planes.exits[index_of(planes.size, cell)] >> direction & 1:
                return False
        if query.blocked.mask and (
            is_blocked(query, ahead) or is_blocked(query, Cell(cell.x, ahead.y))
            or is_blocked(query, Cell(ahead.x, cell.y))
        ):
            return False
        cell = ahead
    return True


cdef inline double entered_cost(const Query* query, Cell first, Cell last) noexcept nogil:
    """The sum over the cells of a straight leg, after its first."""
    cdef const BitPlanes* planes = query.planes
    cdef const double* costs = query.step_costs.cells
    cdef int32_t step = 0, steps = steps_between(first, last)
    if costs == NULL:
        return steps
    cdef Cell offset = Cell(sign(last.x - first.x), sign(last.y - first.y))
    cdef int64_t bit = bit_of(planes, EAST, first), bit_stride = bits_in(planes, EAST, offset)
    cdef int64_t stride = index_of(planes.size, offset)
    cdef double total = 0
    costs += index_of(planes.size, first)
    while step < steps:
        # Costs are far apart in memory. A regular cell and the two beside it all cost 1.
        if query.is_marked and not get_bit(
            planes.irregular, bit + min(step + 2, steps) * bit_stride
        ):
            total += min(3, steps - step)
            step += 3
        else:
            step += 1
            total += costs[step * stride]
    return total


cdef inline bint has_shortcut(const Query* query, Cell start, Cell goal) noexcept nogil:
    cdef Estimate estimate
    if query.planes.links == NULL:
        return False
    # A shorter way must both begin near the start and come out near the goal.
    aim_at(&estimate, query, start, Cells(&goal, 1), True, True)
    if estimate_from(&estimate, goal) == octile_units(&estimate, start, goal):
        return False
    aim_at(&estimate, query, goal, Cells(&start, 1), False, True)
    return estimate_from(&estimate, start) < octile_units(&estimate, start, goal)


cdef inline double path_cost(Cells corners, const Query* query) noexcept nogil:
    """The cost of a path in floating point, free of the rounding in a search's units."""
    cdef const StepCosts* step_costs = &query.step_costs
    cdef double[3] paid = [0, 0, 0]  # by axis
    cdef double links = 0, leg
    cdef Py_ssize_t corner
    cdef Cell first, last
    for corner in range(1, corners.count):
        first, last = corners.items[corner - 1], corners.items[corner]
        if is_hop(last):
            links += link_between(query.planes.links, first, corners.items[corner + 1]).cost
        if is_hop(first) or is_hop(last):
            continue
        leg = entered_cost(query, first, last)
        if step_costs.is_mean:
            leg = (leg + entered_cost(query, last, first)) / 2
        paid[axis_of(direction_between(first, last))] += leg
    return links + (
        paid[0] * step_costs.lengths[0] + paid[1] * step_costs.lengths[1]
        + paid[2] * step_costs.lengths[2]
    )
