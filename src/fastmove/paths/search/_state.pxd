# The state of a best-first search over cells, and the steps that its kernels share.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from fastmove._base.bits cimport lowest_bit
from fastmove._base.open_list cimport INDEX_BITS, INDEX_ERROR, NO_INDEX, OpenList, queue, take
from fastmove._base.vector cimport Vector
from fastmove.paths.map._bitgrid cimport BitPlanes, is_fenced
from fastmove.paths.map._cells cimport Cell, Size, index_of
from fastmove.paths.map._costs cimport (
    ALONG_X, ALONG_Y, DIAGONAL, StepCosts, axis_of, cost_at, is_stretched, link_units, out_of_range,
    payment, step_units
)
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._links cimport Link, LinkSlice, links_at
from fastmove.paths.map._moves cimport BY_LINK, NOWHERE, step_x, step_y
from fastmove.paths.search._estimate cimport Estimate, estimate_from
from fastmove.paths.search._query cimport Query, free_moves, free_neighbourhood, is_free


cdef enum:
    SETTLED = 1 << (INDEX_BITS + 4)


cdef packed struct Node:
    int64_t cost     # units from the nearest seed
    uint32_t parent  # its index, then the direction of arrival (4 bits), then SETTLED
    uint16_t stamp   # the search that wrote this; older nodes count as unseen, so none is cleared


cdef enum Progress:
    FAILED = -1  # an exception is set
    PAUSED, ARRIVED, EXHAUSTED


cdef struct Search:
    const Query* query
    const BitPlanes* planes  # the query's
    Size size                # theirs
    int64_t lengths[3]       # by axis: units in a step between cells of cost 1
    OpenList open_list
    Node* nodes              # by index
    uint16_t stamp
    bint backward            # the seeds are the goals, so a step pays for the cell that it leaves
    int32_t target           # an index
    int32_t closest          # the expanded cell with the least estimate
    int64_t closest_estimate
    int64_t expanded
    int64_t budget           # for `visit_within_budget` alone: the most units to spend
    Vector visited           # and the indices that it settled, in order
    Estimate estimate


# Expands cells until `search.expanded` reaches the second argument, and can then be called again.
ctypedef Progress (*Kernel)(Search*, int64_t) except FAILED nogil


cdef inline uint32_t parent_of(int32_t index, int arrival) noexcept nogil:
    return index | arrival << INDEX_BITS


cdef inline int arrival_at(const Node* node) noexcept nogil:
    return node.parent >> INDEX_BITS & 15


cdef inline bint improve(
    Search* search, int32_t index, int64_t cost, uint32_t parent
) noexcept nogil:
    """Record a way to a cell, unless it has been reached as cheaply."""
    cdef Node* node = &search.nodes[index]
    if node.stamp == search.stamp and node.cost <= cost:
        return False
    node[0] = Node(cost, parent, search.stamp)
    return True


cdef inline int offer(Search* search, Cell cell, int64_t cost, uint32_t parent) except -1 nogil:
    """Queue `cell`, if this is the best way to it so far."""
    cdef int32_t index = index_of(search.size, cell)
    if improve(search, index, cost, parent):
        queue(&search.open_list, cost + estimate_from(&search.estimate, cell), index)
    return 0


cdef inline int32_t settle(Search* search) except INDEX_ERROR nogil:
    """The index of the next cell to expand, or NO_INDEX."""
    cdef int32_t index
    cdef int64_t remaining
    while True:
        index = take(&search.open_list)
        if index == NO_INDEX:
            return NO_INDEX
        if not search.nodes[index].parent & SETTLED:  # else a cheaper offer overtook this one
            break
    search.nodes[index].parent |= SETTLED
    search.expanded += 1
    remaining = search.open_list.current - search.nodes[index].cost
    search.closest = index if remaining < search.closest_estimate else search.closest
    search.closest_estimate = min(remaining, search.closest_estimate)
    return index


cdef inline int moves_to_try(const Search* search, Cell cell, int32_t index) noexcept nogil:
    """The legal moves from a settled cell, less those that its parent has a way as good for."""
    cdef const BitPlanes* planes = search.planes
    cdef const StepCosts* step_costs = &search.query.step_costs
    cdef int arrival = arrival_at(&search.nodes[index])
    if planes.layout != SQUARES or is_fenced(planes, index):
        return free_moves(search.query, cell, search.backward)
    cdef int neighbourhood = free_neighbourhood(search.query, cell)
    if (
        has_canonical_paths(search.lengths) if step_costs.cells == NULL
        else has_even_ground(step_costs, planes.size, cell, index)
    ):
        return planes.moves.canonical[arrival][neighbourhood]
    return planes.moves.onward[NOWHERE if is_stretched(step_costs) else arrival][neighbourhood]


cdef inline bint has_canonical_paths(const int64_t* lengths) noexcept nogil:
    return max(lengths[ALONG_X], lengths[ALONG_Y]) < lengths[DIAGONAL] < (
        lengths[ALONG_X] + lengths[ALONG_Y]
    )


cdef inline bint has_even_ground(
    const StepCosts* step_costs, Size size, Cell cell, int32_t index
) noexcept nogil:
    """Whether a cell costs the same as all round it, so that canonical moves are enough there."""
    cdef double cost = cost_at(step_costs, index)
    cdef int64_t[3] lengths
    cdef int axis
    if not (0 < cell.x < size.width - 1 and 0 < cell.y < size.height - 1):
        return False
    cdef const double* here = step_costs.cells + index
    if not (
        row_equals(here - size.width - 1, cost) & row_equals(here - 1, cost)
        & row_equals(here + size.width - 1, cost)
    ):
        return False
    for axis in range(3):
        lengths[axis] = payment(step_costs, cost, axis)
    return has_canonical_paths(lengths)


cdef inline bint row_equals(const double* row, double cost) noexcept nogil:
    return (row[0] == cost) & (row[1] == cost) & (row[2] == cost)


cdef inline int offer_neighbours(
    Search* search, Cell cell, int32_t index, int moves
) except -1 nogil:
    """Offer the neighbour in each direction whose bit is in `moves`, and the ends of any links."""
    cdef const StepCosts* step_costs = &search.query.step_costs
    cdef LinkSlice links = links_at(search.planes.links, cell, search.backward)
    cdef int64_t cost = search.nodes[index].cost, step
    cdef const Link* link
    cdef int direction
    cdef int32_t other
    cdef Cell neighbour
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        neighbour = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
        other = index_of(search.size, neighbour)
        if step_costs.cells == NULL:
            step = search.lengths[axis_of(direction)]
        elif search.backward:
            step = step_units(step_costs, other, index, direction)
        else:
            step = step_units(step_costs, index, other, direction)
        if cost + step < out_of_range():
            offer(search, neighbour, cost + step, parent_of(index, direction))
    for link in links.items[:links.count]:
        step = link_units(step_costs, link.cost)
        if cost + step < out_of_range() and is_free(search.query, link.other):
            offer(search, link.other, cost + step, parent_of(index, BY_LINK))
    return 0


# Offers what can be reached from a settled cell.
ctypedef int (*Expansion)(Search*, int32_t) except -1 nogil


cdef inline Progress search_to_target(
    Search* search, int64_t until, Expansion expand
) except FAILED nogil:
    """This is inlined, and so is the function that it is given."""
    cdef int32_t index
    while search.expanded < until:
        index = settle(search)
        if index == NO_INDEX:
            return EXHAUSTED
        if index == search.target:
            return ARRIVED if search.nodes[index].cost < out_of_range() else EXHAUSTED
        expand(search, index)
    return PAUSED
