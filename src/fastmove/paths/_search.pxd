# The state of a best-first search, and the two steps that every kernel shares.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from fastmove._base.vector cimport Vector
from fastmove.paths._cells cimport Cell, index_of
from fastmove.paths._costs cimport Tariff
from fastmove.paths._estimate cimport Estimate, estimate_from
from fastmove.paths._frontier cimport Frontier, queue, take
from fastmove.paths._heap cimport INDEX_BITS
from fastmove.paths._terrain cimport Board


cdef enum:
    SETTLED = 1 << (INDEX_BITS + 4)


cdef packed struct Node:
    int64_t cost    # units from the nearest seed
    uint32_t link   # the parent's index, then the direction of arrival (4 bits), then SETTLED
    uint16_t stamp  # the search that wrote this; older nodes count as unseen, so none is cleared


cdef enum Progress:
    FAILED = -1  # an exception is set
    PAUSED, ARRIVED, EXHAUSTED


cdef struct Search:
    Board board
    Tariff tariff
    int64_t lengths[2]  # the tariff's, as whole units: all that uniform costs need
    Estimate estimate
    Frontier frontier
    Node* nodes        # by index
    uint16_t stamp
    bint backward      # the seeds are the goals, so a step pays for the cell that it leaves
    int32_t target     # an index
    int32_t closest    # the expanded cell with the least estimate
    int64_t closest_estimate
    int64_t expanded
    int64_t budget     # for `spread` alone: the most units to spend
    Vector visited     # and the indices that it settled, in order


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
    cdef int32_t index = index_of(search.board.size, cell)
    if improve(search, index, cost, link):
        queue(&search.frontier, cost + estimate_from(&search.estimate, cell, index), index)
    return 0


cdef inline int32_t settle(Search* search) except -2 nogil:
    """The index of the next cell to expand, or -1."""
    cdef int32_t index
    cdef int64_t remaining
    while True:
        index = take(&search.frontier)
        if index < 0:
            return -1
        if not search.nodes[index].link & SETTLED:  # else a cheaper offer overtook this one
            break
    search.nodes[index].link |= SETTLED
    search.expanded += 1
    remaining = search.frontier.current - search.nodes[index].cost
    search.closest = index if remaining < search.closest_estimate else search.closest
    search.closest_estimate = min(remaining, search.closest_estimate)
    return index
