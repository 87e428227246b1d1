"""Jump point search, under any diagonal rule, for maps that are plain except in places.

A* over canonical paths (see _moves.pyx) that queues only the cells where one may turn: Harabor
and Grastien, "Improving Jump Point Search". A *run* is a straight jump, found by counting zeros in
the stop plane. A *sweep* is a diagonal jump (a vertical one where there are no diagonals). It sends
a run to each side from every cell, and queues the ends of those as its own children.

Jumps stop at irregular cells (see _agent_map.pyx), and between those the search is plain A*. A
regular cell and all its neighbours cost 1, so every step of a jump does.
"""

from libc.stdint cimport int32_t, uint64_t

from fastmove._base.bits cimport WINDOW_BITS, bits_from, get_bit, lowest_bit, run_from
from fastmove.paths.map._bitgrid cimport BitPlanes, bit_of, bits_in, is_irregular, neighbourhood_at
from fastmove.paths.map._cells cimport Cell, cell_of, index_of, same_cell
from fastmove.paths.map._costs cimport axis_of
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._moves cimport CLEAR, EAST, NEVER, NORTH, SOUTH, WEST, step_x, step_y
from fastmove.paths.search._corners cimport direction_between
from fastmove.paths.search._estimate cimport estimate_from
from fastmove.paths.search._state cimport (
    SETTLED, arrival_at, improve, moves_to_try, offer, offer_neighbours, parent_of, search_to_target
)


cdef enum:
    # A sweep that leads away from the target queues itself after this many steps, and most are
    # never resumed. Without that, a short search would scan all of a large open map.
    SWEEP_STEPS = 32
    CORRIDOR_BENDS = 64  # the most that one expansion follows


cdef struct Origin:  # the cell being expanded
    Cell cell
    int32_t index
    int64_t cost


cdef struct JumpPoint:  # a cell to queue: so many steps along a sweep, then so many along a run
    int32_t swept
    int32_t ran
    int arrival


cdef Progress jump_point_search(Search* search, int64_t until) except FAILED nogil:
    return search_to_target(search, until, expand)


cdef inline int expand(Search* search, int32_t index) except -1 nogil:
    cdef const BitPlanes* planes = search.planes
    cdef Origin origin = Origin(cell_of(planes.size, index), index, search.nodes[index].cost)
    cdef int moves, direction
    if planes.irregular_count and is_irregular(planes, origin.cell):
        moves = step_among_irregular(search, origin)
    else:
        moves = moves_from(planes, origin.cell, arrival_at(&search.nodes[index]))
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        if sweeps(planes) >> direction & 1:
            sweep(search, origin, direction)
        else:
            run(search, origin, direction)
    return 0


cdef int step_among_irregular(Search* search, Origin origin) except -1 nogil:
    """Offer a cell's links and irregular neighbours. Gives the other moves, which can be jumps."""
    cdef int moves = moves_to_try(search, origin.cell, origin.index), steps = 0, direction
    for direction in range(8):
        if is_irregular(search.planes, cell_along(SQUARES, origin.cell, direction)):
            steps |= 1 << direction
    offer_neighbours(search, origin.cell, origin.index, moves & steps)
    return moves & ~steps


cdef inline int sweeps(const BitPlanes* planes) noexcept nogil:
    """A bit for each direction that sweeps. The others run."""
    return (1 << SOUTH | 1 << NORTH) if planes.rule == NEVER else 0xF0


cdef inline int moves_from(const BitPlanes* planes, Cell cell, int arrival) noexcept nogil:
    return planes.moves.canonical[arrival][neighbourhood_at(planes, cell)]


cdef inline int32_t scan(const uint64_t* open, const uint64_t* stops, int64_t bit) noexcept nogil:
    """Steps along a lane from `bit` to the next stop, or 0 if that is a wall."""
    cdef uint64_t ahead = bits_from(stops, bit) & ~<uint64_t>1
    cdef int32_t skipped = 0
    if ahead:
        return lowest_bit(ahead) if bits_from(open, bit) & ahead & -ahead else 0
    while not ahead:
        skipped += WINDOW_BITS
        ahead = bits_from(stops, bit + skipped)
    return skipped + lowest_bit(ahead) if bits_from(open, bit + skipped) & ahead & -ahead else 0


cdef inline int32_t steps_to_target(const Search* search, Cell cell, int direction) noexcept nogil:
    """How far along a run the target is; or 0 if the run misses it, or stops before it."""
    cdef Cell target = search.estimate.target
    cdef int32_t steps = (
        (target.x - cell.x) * step_x(direction) + (target.y - cell.y) * step_y(direction)
    )
    if (target.x != cell.x if direction & 1 else target.y != cell.y) or steps <= 0:
        return 0
    cdef int64_t bit = bit_of(search.planes, direction, cell)
    return steps if run_from(search.planes.stops, bit + 1, False, steps - 1) == steps - 1 else 0


cdef inline int run(Search* search, Origin origin, int direction) except -1 nogil:
    """Go straight, and on round every bend that offers no choice: those need not be queued."""
    cdef const BitPlanes* planes = search.planes
    cdef Cell cell = origin.cell
    cdef int32_t steps, index, parent = origin.index
    cdef int64_t cost = origin.cost
    cdef int moves, bends = 0
    cdef bint is_bend
    while True:
        steps = steps_to_target(search, cell, direction) or scan(
            planes.open, planes.stops, bit_of(planes, direction, cell)
        )
        if steps == 0:
            return 0
        cell = Cell(cell.x + steps * step_x(direction), cell.y + steps * step_y(direction))
        cost += steps * search.lengths[direction & 1]
        index = index_of(planes.size, cell)
        moves = moves_from(planes, cell, direction)
        is_bend = moves & (moves - 1) == 0 and moves & ~sweeps(planes) != 0
        if not is_bend or index == search.target or bends == CORRIDOR_BENDS or (
            planes.irregular_count and is_irregular(planes, cell)
        ):
            return offer(search, cell, cost, parent_of(parent, direction))
        if not improve(search, index, cost, parent_of(parent, direction) | SETTLED):
            return 0
        parent, direction = index, lowest_bit(moves)
        bends += 1


cdef inline int sweep(Search* search, Origin origin, int direction) except -1 nogil:
    """Step in `direction`, with a run to each side from every cell, a leg at a time."""
    cdef Cell step = Cell(step_x(direction), step_y(direction)), cell
    cdef int64_t length = search.lengths[axis_of(direction)], cost
    cdef JumpPoint[2 * SWEEP_STEPS + 1] points
    cdef JumpPoint point
    cdef int32_t count, number, swept
    cdef bint goes_on = True
    while goes_on:
        goes_on = scan_leg(search, origin.cell, direction, points, &count, &swept)
        count += meets_target(search, origin.cell, direction, swept, &points[count])
        for number in range(count):
            point = points[number]
            cell = Cell(
                origin.cell.x + point.swept * step.x + point.ran * step_x(point.arrival),
                origin.cell.y + point.swept * step.y + point.ran * step_y(point.arrival),
            )
            cost = origin.cost + point.swept * length
            cost += point.ran * search.lengths[point.arrival & 1]
            offer(search, cell, cost, parent_of(origin.index, point.arrival))
        if goes_on:
            origin.cell.x += SWEEP_STEPS * step.x
            origin.cell.y += SWEEP_STEPS * step.y
            origin.cost += SWEEP_STEPS * length
            if is_off_course(search, origin.cell, origin.cost):
                return offer(search, origin.cell, origin.cost, parent_of(origin.index, direction))
    return 0


cdef inline bint meets_target(
    const Search* search, Cell cell, int direction, int32_t swept, JumpPoint* point
) noexcept nogil:
    """Whether the target is on the first `swept` cells of a sweep, or on a run from one."""
    cdef Cell target = search.estimate.target
    cdef int32_t steps = (target.y - cell.y) * step_y(direction)
    if direction >= 4:
        steps = min(steps, (target.x - cell.x) * step_x(direction))
    if not 0 < steps <= swept:
        return False
    cell = Cell(cell.x + steps * step_x(direction), cell.y + steps * step_y(direction))
    if same_cell(cell, target):
        point[0] = JumpPoint(steps, 0, direction)
        return True
    direction = direction_between(cell, target)
    point[0] = JumpPoint(steps, steps_to_target(search, cell, direction), direction)
    return point.ran != 0


cdef inline bint scan_leg(
    const Search* search, Cell cell, int direction, JumpPoint* points, int32_t* point_count,
    int32_t* run_count,
) noexcept nogil:
    """Sweep up to SWEEP_STEPS, noting what the runs find; say whether the sweep may go on.

    `run_count` is how many cells sent runs. Whether one finds a turn is unpredictable, so this loop
    does not branch on it.
    """
    cdef const BitPlanes* planes = search.planes
    cdef const uint64_t* open = planes.open
    cdef const uint64_t* stops = planes.stops
    cdef int left = direction & 3 if direction >= 4 else EAST
    cdef int right = (direction + 1) & 3 if direction >= 4 else WEST
    cdef int natural = 1 << direction | 1 << left | 1 << right, moves
    cdef Cell step = Cell(step_x(direction), step_y(direction))
    cdef int64_t left_bit = bit_of(planes, left, cell), left_step = bits_in(planes, left, step)
    cdef int64_t right_bit = bit_of(planes, right, cell), right_step = bits_in(planes, right, step)
    cdef const uint64_t* irregular = planes.irregular if planes.irregular_count else NULL
    cdef int32_t swept, ran, count = 0
    cdef bint goes_on = True, turns = False
    for swept in range(1, SWEEP_STEPS + 1):
        left_bit += left_step
        right_bit += right_step
        if planes.rule == CLEAR:  # no turn is ever forced, and the lanes show the next step
            goes_on = (
                (bits_from(open, left_bit) & bits_from(open, right_bit)) >> 1
                & bits_from(open, left_bit + left_step) & 1
            )
        else:
            cell = Cell(cell.x + step.x, cell.y + step.y)
            moves = moves_from(planes, cell, direction)
            goes_on, turns = moves >> direction & 1, moves & ~natural
        if turns or (irregular != NULL and get_bit(irregular, left_bit)):
            points[count] = JumpPoint(swept, 0, direction)
            count, swept, goes_on = count + 1, swept - 1, False
            break
        ran = scan(open, stops, left_bit)
        points[count] = JumpPoint(swept, ran, left)
        count += ran != 0
        ran = scan(open, stops, right_bit)
        points[count] = JumpPoint(swept, ran, right)
        count += ran != 0
        if not goes_on:
            break
    point_count[0], run_count[0] = count, swept
    return goes_on


cdef inline bint is_off_course(const Search* search, Cell cell, int64_t cost) noexcept nogil:
    return cost + estimate_from(&search.estimate, cell) > search.open_list.current
