"""Jump point search, for uniform costs under any diagonal rule.

A* over canonical paths (see _moves.pyx) that queues only the cells where one may turn: Harabor
and Grastien, "Improving Jump Point Search". A *run* is a straight jump, found by counting zeros in
the stop plane. A *sweep* is a diagonal jump (a vertical one where there are no diagonals). It sends
a run to each side from every cell, and queues the ends of those as its own children.
"""

from libc.stdint cimport int32_t, uint64_t

from fastmove._base.bits cimport WINDOW_BITS, bits_from, flip_bit, get_bit, lowest_bit
from fastmove._base.open_list cimport NO_INDEX
from fastmove.paths.map._bitgrid cimport BitPlanes, bit_of, bits_in, neighbourhood_at
from fastmove.paths.map._cells cimport Cell, cell_of, index_of
from fastmove.paths.map._moves cimport CLEAR, EAST, NEVER, NORTH, SOUTH, WEST, step_x, step_y
from fastmove.paths.search._state cimport (
    ARRIVED, EXHAUSTED, PAUSED, SETTLED, arrival_at, estimate_from, improve, link_to, offer, settle
)


cdef enum:
    # A sweep that leads away from the target queues itself after this many steps, and most are
    # never resumed. Without that, a short search would scan all of a large open map.
    SWEEP_STEPS = 16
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
    """The target is a stop while this runs, so that no scan need look out for it."""
    cdef int64_t[4] bits
    cdef bint[4] marked
    cdef int lane
    for lane in range(4):
        bits[lane] = bit_of(&search.planes, lane, search.heuristic.target)
        marked[lane] = not get_bit(search.planes.stops, bits[lane])
        if marked[lane]:
            flip_bit(search.planes.stops, bits[lane])
    try:
        return expand_until(search, until)
    finally:
        for lane in range(4):
            if marked[lane]:
                flip_bit(search.planes.stops, bits[lane])


cdef Progress expand_until(Search* search, int64_t until) except FAILED nogil:
    cdef int moves, direction
    cdef Origin origin
    while search.expanded < until:
        origin.index = settle(search)
        if origin.index == NO_INDEX:
            return EXHAUSTED
        if origin.index == search.target:
            return ARRIVED
        origin.cell = cell_of(search.planes.size, origin.index)
        origin.cost = search.nodes[origin.index].cost
        moves = moves_from(&search.planes, origin.cell, arrival_at(&search.nodes[origin.index]))
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            if sweeps(&search.planes) >> direction & 1:
                sweep(search, origin, direction)
            else:
                run(search, origin, direction)
    return PAUSED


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


cdef inline int run(Search* search, Origin origin, int direction) except -1 nogil:
    """Go straight, and on round every bend that offers no choice: those need not be queued."""
    cdef const BitPlanes* planes = &search.planes
    cdef Cell cell = origin.cell
    cdef int32_t steps, index, parent = origin.index
    cdef int64_t cost = origin.cost
    cdef int moves, bends = 0
    cdef bint is_bend
    while True:
        steps = scan(planes.open, planes.stops, bit_of(planes, direction, cell))
        if steps == 0:
            return 0
        cell = Cell(cell.x + steps * step_x(direction), cell.y + steps * step_y(direction))
        cost += steps * search.lengths[0]
        index = index_of(planes.size, cell)
        moves = moves_from(planes, cell, direction)
        is_bend = moves & (moves - 1) == 0 and moves & ~sweeps(planes) != 0
        if not is_bend or index == search.target or bends == CORRIDOR_BENDS:
            return offer(search, cell, cost, link_to(parent, direction))
        if not improve(search, index, cost, link_to(parent, direction) | SETTLED):
            return 0
        parent, direction = index, lowest_bit(moves)
        bends += 1


cdef inline int sweep(Search* search, Origin origin, int direction) except -1 nogil:
    """Step in `direction`, with a run to each side from every cell, a leg at a time."""
    cdef Cell step = Cell(step_x(direction), step_y(direction)), cell
    cdef int64_t length = search.lengths[direction >> 2], cost
    cdef JumpPoint[2 * SWEEP_STEPS] points
    cdef JumpPoint point
    cdef int32_t count, number
    cdef bint goes_on = True
    while goes_on:
        goes_on = scan_leg(search, origin.cell, direction, points, &count)
        for number in range(count):
            point = points[number]
            cell = Cell(
                origin.cell.x + point.swept * step.x + point.ran * step_x(point.arrival),
                origin.cell.y + point.swept * step.y + point.ran * step_y(point.arrival),
            )
            cost = origin.cost + point.swept * length + point.ran * search.lengths[0]
            offer(search, cell, cost, link_to(origin.index, point.arrival))
        if goes_on:
            origin.cell.x += SWEEP_STEPS * step.x
            origin.cell.y += SWEEP_STEPS * step.y
            origin.cost += SWEEP_STEPS * length
            if is_off_course(search, origin.cell, origin.cost):
                return offer(search, origin.cell, origin.cost, link_to(origin.index, direction))
    return 0


cdef inline bint scan_leg(
    const Search* search, Cell cell, int direction, JumpPoint* points, int32_t* point_count
) noexcept nogil:
    """Sweep up to SWEEP_STEPS, noting what the runs find; say whether the sweep may go on.

    Whether a run finds a turn is unpredictable, so this loop does not branch on it.
    """
    cdef const BitPlanes* planes = &search.planes
    cdef const uint64_t* open = planes.open
    cdef const uint64_t* stops = planes.stops
    cdef int left = direction & 3 if direction >= 4 else EAST
    cdef int right = (direction + 1) & 3 if direction >= 4 else WEST
    cdef int natural = 1 << direction | 1 << left | 1 << right, moves
    cdef Cell step = Cell(step_x(direction), step_y(direction))
    cdef int64_t left_bit = bit_of(planes, left, cell), left_step = bits_in(planes, left, step)
    cdef int64_t right_bit = bit_of(planes, right, cell), right_step = bits_in(planes, right, step)
    cdef int64_t target_bit = bit_of(planes, left, search.heuristic.target)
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
        if turns or left_bit == target_bit:
            points[count] = JumpPoint(swept, 0, direction)
            count, goes_on = count + 1, False
            break
        ran = scan(open, stops, left_bit)
        points[count] = JumpPoint(swept, ran, left)
        count += ran != 0
        ran = scan(open, stops, right_bit)
        points[count] = JumpPoint(swept, ran, right)
        count += ran != 0
        if not goes_on:
            break
    point_count[0] = count
    return goes_on


cdef inline bint is_off_course(const Search* search, Cell cell, int64_t cost) noexcept nogil:
    cdef int32_t index = index_of(search.planes.size, cell)
    return cost + estimate_from(&search.heuristic, cell, index) > search.open_list.current
