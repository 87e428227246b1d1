"""Jump point search, for uniform costs under any diagonal rule.

A* over canonical paths (see _moves.pyx) that queues only the cells where one may turn: Harabor
and Grastien, "Improving Jump Point Search". A straight run is a count of zeros in the stop plane.
A sweep sends runs to both sides from each of its cells, and queues their ends as its own children.
"""

from libc.stdint cimport int32_t, uint64_t

from fastmove._base.bits cimport get_bit, lowest_bit, zeros_from
from fastmove.paths._cells cimport Cell, cell_of, index_of
from fastmove.paths._estimate cimport estimate_from
from fastmove.paths._moves cimport EAST, NEVER, NORTH, SOUTH, WEST, step_x, step_y
from fastmove.paths._search cimport ARRIVED, EXHAUSTED, PAUSED, arrival_at, link_to, offer, settle
from fastmove.paths._terrain cimport bit_of, block_at

cdef enum:
    # A sweep that leads away from the target queues itself after this many steps, and most are
    # never resumed. Without it, a short search would scan all of a large open map.
    SWEEP_STEPS = 16


cdef struct Jumps:
    Search* search
    int32_t parent           # the index being expanded
    int64_t lengths[2]       # units in a straight and a diagonal step
    int64_t target_bits[4]   # the target's bit in each lane


cdef Progress jump_search(Search* search, int64_t until) except FAILED nogil:
    cdef Jumps jumps
    cdef int moves, direction
    cdef int sweeps = (1 << SOUTH | 1 << NORTH) if search.board.rule == NEVER else 0xF0
    cdef int64_t cost
    cdef Cell cell
    jumps.search = search
    jumps.lengths[0] = <int64_t>search.tariff.lengths[0]
    jumps.lengths[1] = <int64_t>search.tariff.lengths[1]
    for direction in range(4):
        jumps.target_bits[direction] = bit_of(&search.board, direction, search.estimate.target)

    while search.expanded < until:
        jumps.parent = settle(search)
        if jumps.parent < 0:
            return EXHAUSTED
        if jumps.parent == search.target:
            return ARRIVED
        cell = cell_of(search.board.size, jumps.parent)
        cost = search.nodes[jumps.parent].cost
        direction = arrival_at(&search.nodes[jumps.parent])
        moves = search.board.moves.canonical[direction][block_at(&search.board, cell)]
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            if sweeps >> direction & 1:
                sweep(&jumps, cell, cost, direction)
            else:
                run(&jumps, cell, cost, direction)
    return PAUSED


cdef inline int run(Jumps* jumps, Cell cell, int64_t cost, int direction) except -1 nogil:
    """Go straight from `cell`, and queue the target or the first turn, if either precedes a wall."""
    cdef Search* search = jumps.search
    cdef int64_t bit = bit_of(&search.board, direction, cell)
    cdef int64_t steps = 1 + zeros_from(search.board.stops, bit + 1)
    cdef int64_t to_target = jumps.target_bits[direction] - bit
    if <uint64_t>(to_target - 1) < <uint64_t>steps:
        steps = to_target
    elif not get_bit(search.board.open, bit + steps):
        return 0
    cell.x += steps * step_x(direction)
    cell.y += steps * step_y(direction)
    return offer(search, cell, cost + steps * jumps.lengths[0], link_to(jumps.parent, direction))


cdef inline int sweep(Jumps* jumps, Cell cell, int64_t cost, int direction) except -1 nogil:
    cdef Search* search = jumps.search
    cdef bint diagonal = direction >= 4
    cdef int left = direction & 3 if diagonal else EAST
    cdef int right = (direction + 1) & 3 if diagonal else WEST
    cdef int natural = 1 << direction | 1 << left | 1 << right
    cdef int moves = natural, steps = 0
    while moves >> direction & 1:
        cell.x += step_x(direction)
        cell.y += step_y(direction)
        cost += jumps.lengths[diagonal]
        steps += 1
        moves = search.board.moves.canonical[direction][block_at(&search.board, cell)]
        if (
            moves & ~natural
            or (cell.x == search.estimate.target.x and cell.y == search.estimate.target.y)
            or (steps % SWEEP_STEPS == 0 and has_strayed(search, cell, cost))
        ):
            return offer(search, cell, cost, link_to(jumps.parent, direction))
        run(jumps, cell, cost, left)
        run(jumps, cell, cost, right)
    return 0


cdef inline bint has_strayed(const Search* search, Cell cell, int64_t cost) noexcept nogil:
    cdef int32_t index = index_of(search.board.size, cell)
    return cost + estimate_from(&search.estimate, cell, index) > search.frontier.current
