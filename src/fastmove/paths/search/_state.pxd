# The state of a best-first search over cells, and the steps that its kernels share.
#
# The heuristic is the greater of two lower bounds on the cost to the target. One is the cost with
# no walls and every cell at the least cost. The other is the triangle inequality over distances to
# landmarks: Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory".
# Both are consistent, so no cell is expanded twice.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from fastmove._base.bits cimport lowest_bit
from fastmove._base.open_list cimport (
    INDEX_BITS, INDEX_ERROR, NO_INDEX, OpenList, queue, take
)
from fastmove._base.vector cimport Vector, append_int
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, index_of
from fastmove.paths.map._costs cimport StepCosts, cost_at, octile_units, step_units
from fastmove.paths.map._moves cimport step_x, step_y


cdef extern from "portable.h" nogil:
    int32_t widest_gap "fastmove_widest_gap"(const int32_t*, const int32_t*)


cdef enum:
    LANDMARKS = 12  # on a uniform grid: as many as widest_gap compares
    MAX_SHORTCUTS = 16


cdef struct Heuristic:
    Cell target
    int64_t straight          # units in the cheapest straight step
    int64_t saving            # what a diagonal step saves over two of those
    const int32_t* distances  # [index][landmark]; NULL without landmarks
    int32_t at_target[LANDMARKS]
    int64_t scale             # units in one unit of `distances`


cdef inline int64_t octile_estimate(const Heuristic* heuristic, Cell cell) noexcept nogil:
    return octile_units(heuristic.straight, heuristic.saving, cell, heuristic.target)


cdef inline int64_t estimate_from(
    const Heuristic* heuristic, Cell cell, int32_t index
) noexcept nogil:
    cdef int32_t gap
    if heuristic.distances == NULL:
        return octile_estimate(heuristic, cell)
    gap = widest_gap(heuristic.distances + <int64_t>index * LANDMARKS, heuristic.at_target)
    return max(octile_estimate(heuristic, cell), gap * heuristic.scale)


cdef enum:
    SETTLED = 1 << (INDEX_BITS + 4)


cdef packed struct Node:
    int64_t cost    # units from the nearest seed
    uint32_t link   # the parent's index, then the direction of arrival (4 bits), then SETTLED
    uint16_t stamp  # the search that wrote this; older nodes count as unseen, so none is cleared


cdef enum Progress:
    FAILED = -1  # an exception is set
    PAUSED, ARRIVED, EXHAUSTED


cdef struct Shortcut:  # a link that may lead towards the target
    Cell entry
    int64_t units  # the least from there, through the link


cdef struct Search:
    BitPlanes planes
    StepCosts step_costs
    int64_t lengths[2]  # those of `step_costs`, as whole units: all that uniform costs need
    Heuristic heuristic
    OpenList open_list
    Node* nodes                        # by index
    uint16_t stamp
    bint backward  # the seeds are the goals, so a step pays for the cell that it leaves
    int32_t target                     # an index
    int32_t closest                    # the expanded cell with the least estimate
    int64_t closest_estimate
    int64_t expanded
    int64_t budget                     # for `visit_within_budget` alone: the most units to spend
    Vector visited                     # of int64_t: the indices that it settled, in order
    Shortcut shortcuts[MAX_SHORTCUTS]  # these three are for graph/_graph_search.pyx
    Py_ssize_t shortcut_count
    int64_t estimate_cap


# Expands cells until `search.expanded` reaches the second argument, and can then be called again.
ctypedef Progress (*Kernel)(Search*, int64_t) except FAILED nogil


cdef inline uint32_t link_to(int32_t parent, int arrival) noexcept nogil:
    return parent | arrival << INDEX_BITS


cdef inline int arrival_at(const Node* node) noexcept nogil:
    return node.link >> INDEX_BITS & 15


cdef inline bint improve(Search* search, int32_t index, int64_t cost, uint32_t link) noexcept nogil:
    """Record a way to a cell, unless it has been reached as cheaply."""
    cdef Node* node = &search.nodes[index]
    if node.stamp == search.stamp and node.cost <= cost:
        return False
    node[0] = Node(cost, link, search.stamp)
    return True


cdef inline int offer(Search* search, Cell cell, int64_t cost, uint32_t link) except -1 nogil:
    """Queue `cell`, if this is the best way to it so far."""
    cdef int32_t index = index_of(search.planes.size, cell)
    if improve(search, index, cost, link):
        queue(&search.open_list, cost + estimate_from(&search.heuristic, cell, index), index)
    return 0


cdef inline int32_t settle(Search* search) except INDEX_ERROR nogil:
    """The index of the next cell to expand, or NO_INDEX."""
    cdef int32_t index
    cdef int64_t remaining
    while True:
        index = take(&search.open_list)
        if index == NO_INDEX:
            return NO_INDEX
        if not search.nodes[index].link & SETTLED:  # else a cheaper offer overtook this one
            break
    search.nodes[index].link |= SETTLED
    search.expanded += 1
    remaining = search.open_list.current - search.nodes[index].cost
    search.closest = index if remaining < search.closest_estimate else search.closest
    search.closest_estimate = min(remaining, search.closest_estimate)
    return index


cdef enum Outcome:
    RAISED = -1                           # an exception is set
    UNREACHABLE, FOUND, NEAREST, GAVE_UP  # the members of Status, in its order


# The loops below are inlined, and so are the functions that they are given.
ctypedef int (*Offer)(Search*, Cell, int64_t, uint32_t) except -1 nogil  # as `offer` does
ctypedef int (*Expansion)(Search*, int32_t) except -1 nogil  # offers a settled cell's neighbours


cdef inline int offer_steps(
    Search* search, Cell cell, int32_t index, int moves, Offer offer
) except -1 nogil:
    """Offer the neighbour in each direction whose bit is in `moves`."""
    cdef int64_t cost = search.nodes[index].cost, step
    cdef int direction
    cdef int32_t paid
    cdef Cell neighbour
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        neighbour = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
        paid = index if search.backward else index_of(search.planes.size, neighbour)
        step = step_units(&search.step_costs, cost_at(&search.step_costs, paid), direction)
        offer(search, neighbour, cost + step, link_to(index, direction))
    return 0


cdef inline Progress search_to_target(
    Search* search, int64_t until, Expansion expand
) except FAILED nogil:
    cdef int32_t index
    while search.expanded < until:
        index = settle(search)
        if index == NO_INDEX:
            return EXHAUSTED
        if index == search.target:
            return ARRIVED
        expand(search, index)
    return PAUSED


cdef inline Progress search_within_budget(
    Search* search, int64_t until, Expansion expand
) except FAILED nogil:
    """With no target and a zero estimate: visit every cell within the budget."""
    cdef int32_t index
    while search.expanded < until:
        index = settle(search)
        if index == NO_INDEX or search.nodes[index].cost > search.budget:
            return EXHAUSTED
        append_int(&search.visited, index)
        expand(search, index)
    return PAUSED
