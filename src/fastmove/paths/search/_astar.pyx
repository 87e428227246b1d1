"""A* over cells, for every kind of grid: Hart, Nilsson and Raphael, 1968."""

from fastmove._base.open_list cimport INDEX_MASK, NO_INDEX
from fastmove._base.vector cimport append_int
from fastmove.paths.map._cells cimport Cell, cell_of
from fastmove.paths.map._moves cimport BY_LINK, NOWHERE
from fastmove.paths.search._corners cimport add_corner, add_hop, bend_between
from fastmove.paths.search._state cimport (
    EXHAUSTED, PAUSED, arrival_at, moves_to_try, offer_neighbours, search_to_target, settle
)


cdef Progress astar(Search* search, int64_t until) except FAILED nogil:
    return search_to_target(search, until, expand)


cdef Progress visit_within_budget(Search* search, int64_t until) except FAILED nogil:
    """With no target and a zero estimate: visit every cell within the budget."""
    cdef int32_t index
    while search.expanded < until:
        index = settle(search)
        if index == NO_INDEX or search.nodes[index].cost > search.budget:
            return EXHAUSTED
        append_int(&search.visited, index)
        expand(search, index)
    return PAUSED


cdef inline int expand(Search* search, int32_t index) except -1 nogil:
    cdef Cell cell = cell_of(search.size, index)
    return offer_neighbours(search, cell, index, moves_to_try(search, cell, index))


cdef int trace_parents(Vector* corners, const Search* search, int32_t index) except -1 nogil:
    """The way from a cell that a search has reached back to its seed, by steps or by jumps."""
    cdef Cell cell = cell_of(search.size, index), parent
    cdef int arrival
    corners.count = 0
    add_corner(corners, cell)
    while (arrival := arrival_at(&search.nodes[index])) != NOWHERE:
        index = search.nodes[index].parent & INDEX_MASK
        parent = cell_of(search.size, index)
        if arrival == BY_LINK:
            add_hop(corners)
        else:
            add_corner(corners, bend_between(search.planes.rule, parent, cell))
        add_corner(corners, parent)
        cell = parent
    return 0
