"""A*, for every kind of grid: Hart, Nilsson and Raphael, 1968."""

from libc.stdint cimport int32_t

from fastmove.paths.map._bitgrid cimport neighbourhood_at
from fastmove.paths.map._cells cimport Cell, Size, cell_of
from fastmove.paths.map._costs cimport step_units
from fastmove.paths.map._moves cimport EAST, SOUTH_EAST
from fastmove.paths.search._state cimport (
    arrival_at, offer, offer_steps, search_to_target, search_within_budget
)


cdef Progress astar(Search* search, int64_t until) except FAILED nogil:
    return search_to_target(search, until, expand)


cdef Progress visit_within_budget(Search* search, int64_t until) except FAILED nogil:
    return search_within_budget(search, until, expand)


cdef inline int expand(Search* search, int32_t index) except -1 nogil:
    cdef Cell cell = cell_of(search.planes.size, index)
    cdef int arrival = arrival_at(&search.nodes[index])
    cdef int neighbourhood = neighbourhood_at(&search.planes, cell)
    cdef int moves
    if search.step_costs.cells == NULL or has_uniform_neighbours(search, cell, index):
        moves = search.planes.moves.canonical[arrival][neighbourhood]
    else:
        moves = search.planes.moves.onward[arrival][neighbourhood]
    return offer_steps(search, cell, index, moves, offer)


cdef inline bint has_uniform_neighbours(
    const Search* search, Cell cell, int32_t index
) noexcept nogil:
    """Whether a cell costs the same as all round it, so that canonical moves are enough there."""
    cdef Size size = search.planes.size
    cdef const double* here = search.step_costs.cells + index
    if not (0 < cell.x < size.width - 1 and 0 < cell.y < size.height - 1):
        return False
    cdef double cost = here[0]
    cdef int64_t straight = step_units(&search.step_costs, cost, EAST)
    return (
        row_equals(here - size.width - 1, cost) & row_equals(here - 1, cost)
        & row_equals(here + size.width - 1, cost)
        & (straight < step_units(&search.step_costs, cost, SOUTH_EAST) < 2 * straight)
    )


cdef inline bint row_equals(const double* row, double cost) noexcept nogil:
    return (row[0] == cost) & (row[1] == cost) & (row[2] == cost)
