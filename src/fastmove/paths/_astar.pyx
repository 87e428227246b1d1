"""A*, for every kind of grid: Hart, Nilsson and Raphael, 1968."""

from libc.stdint cimport int32_t

from fastmove._base.bits cimport lowest_bit
from fastmove.paths._cells cimport Cell, cell_of, index_of
from fastmove.paths._costs cimport cost_at, step_units
from fastmove.paths._moves cimport step_x, step_y
from fastmove.paths._search cimport ARRIVED, EXHAUSTED, PAUSED, arrival_at, link_to, offer, settle
from fastmove.paths._terrain cimport block_at


cdef Progress astar(Search* search, int64_t until) except FAILED nogil:
    cdef int32_t index, paid
    cdef int arrival, block, moves, direction
    cdef int64_t cost, step
    cdef Cell cell, neighbour
    while search.expanded < until:
        index = settle(search)
        if index < 0:
            return EXHAUSTED
        if index == search.target:
            return ARRIVED
        cell = cell_of(search.board.size, index)
        cost = search.nodes[index].cost
        arrival, block = arrival_at(&search.nodes[index]), block_at(&search.board, cell)
        if search.tariff.cells == NULL:
            moves = search.board.moves.canonical[arrival][block]
        else:
            moves = search.board.moves.onward[arrival][block]
        while moves:
            direction = lowest_bit(moves)
            moves &= moves - 1
            neighbour = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
            paid = index if search.backward else index_of(search.board.size, neighbour)
            step = step_units(&search.tariff, cost_at(&search.tariff, paid), direction)
            offer(search, neighbour, cost + step, link_to(index, direction))
    return PAUSED
