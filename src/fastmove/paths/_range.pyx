"""Movement ranges: Dijkstra's algorithm up to a budget, touching only the cells that it visits."""

from libc.stdint cimport INT64_MAX, int64_t

from fastmove._base.arrays cimport address
from fastmove.paths._astar cimport spread
from fastmove.paths._atlas cimport Atlas
from fastmove.paths._cells cimport Cell, CellList, Cells, cell_of, read_cell, read_cells
from fastmove.paths._costs cimport Costs
from fastmove.paths._finder cimport Finder
from fastmove.paths._heap cimport INDEX_MASK
from fastmove.paths._queries cimport read_agent_size
from fastmove.paths._search cimport Search

import numpy as np

from fastmove._base import checks
from fastmove.paths.area import Area

# A cell at exactly the budget is in, although three steps of 0.1 come to more than 0.3.
cdef double ALLOWANCE = 1 + 1e-6


def reachable(Atlas atlas not None, start, max_cost, agent_size, blocked):
    cdef Cell first = read_cell("start", start, atlas.size)
    cdef double budget = max_cost if checks.is_infinite(max_cost) else checks.number(
        "max_cost", max_cost, 0
    )
    cdef CellList closed = read_cells("blocked", blocked, atlas.size)
    cdef int side = read_agent_size(agent_size)
    cdef Finder finder
    cdef Search* search
    with atlas.lock:
        finder = atlas.finder(atlas.square_chart(side))
        search = &finder.search
        budget *= ALLOWANCE * search.tariff.lengths[0]
        search.budget = <int64_t>budget if budget < <double>INT64_MAX else INT64_MAX
        search.visited.count = 0
        try:
            finder.block(closed.cells, first, Cells(NULL, 0))
            finder.begin(first, False)
            search.estimate.straight = search.estimate.saving = 0
            search.estimate.distances = NULL
            finder.seed(first)
            finder.drive(spread, INT64_MAX)
        finally:
            finder.unblock()
        return visited_area(search, atlas.costs)


cdef object visited_area(const Search* search, Costs tariff):
    cdef Py_ssize_t row, count = search.visited.count
    cdef int64_t index
    cells, parents = np.empty((count, 2), dtype=np.int32), np.empty((count, 2), dtype=np.int32)
    costs = np.empty(count)
    cdef Cell* cell_data = <Cell*>address(cells)
    cdef Cell* parent_data = <Cell*>address(parents)
    cdef double* cost_data = <double*>address(costs)
    for row in range(count):
        index = search.visited.items[row]
        cell_data[row] = cell_of(search.board.size, index)
        parent_data[row] = cell_of(search.board.size, search.nodes[index].link & INDEX_MASK)
        cost_data[row] = tariff.from_units(search.nodes[index].cost)
    return Area((search.board.size.width, search.board.size.height), cells, costs, parents)
