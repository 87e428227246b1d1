"""A* over every legal step and link. The pruned moves of a plain grid assume that there are none.

With links, the estimate is the least of the way by steps, and the way to a link plus that link's
own estimate. Only the most promising links are listed; the next one's estimate stands for all the
rest. That is still consistent.
"""

from libc.math cimport rint
from libc.stdint cimport INT64_MAX, uint32_t

from fastmove._base.open_list cimport INDEX_MASK, NO_INDEX, queue
from fastmove._base.vector cimport ints_of, reserve
from fastmove.paths.map._bitgrid cimport is_open, legal_moves
from fastmove.paths.map._cells cimport Cell, cell_of, index_of
from fastmove.paths.map._costs cimport octile_units
from fastmove.paths.map._hexes cimport SQUARES, hex_distance
from fastmove.paths.map._links cimport (
    COST_FRACTION, EXACT_UNIT, Link, LinkRange, link_between, links_at
)
from fastmove.paths.map._moves cimport NOWHERE
from fastmove.paths.search._corners cimport add_corner, add_hop, is_hop, path_cost
from fastmove.paths.search._state cimport (
    EXHAUSTED, MAX_SHORTCUTS, PAUSED, Shortcut, arrival_at, estimate_from, improve, link_to,
    offer_steps, search_to_target, search_within_budget, settle
)


cdef StepCosts exact_costs(
    const StepCosts* step_costs, double diagonal_cost, int nudge
) noexcept nogil:
    """Units that are fine enough for any link, and in which a hex's six steps are equal."""
    cdef double diagonal = rint(EXACT_UNIT // COST_FRACTION * diagonal_cost) * COST_FRACTION
    return StepCosts(step_costs.cells, step_costs.least, [EXACT_UNIT, diagonal], [0.5, 0.5 + nudge])


cdef inline int64_t units_between(const Search* search, Cell first, Cell second) noexcept nogil:
    """With no walls, no links, and every cell at the least cost."""
    if search.planes.layout != SQUARES:
        return search.heuristic.straight * hex_distance(search.planes.layout, first, second)
    return octile_units(search.heuristic.straight, search.heuristic.saving, first, second)


cdef inline int64_t estimate(const Search* search, Cell cell, int32_t index) noexcept nogil:
    cdef const Shortcut* shortcut
    if search.heuristic.distances != NULL:  # and so there are neither links nor hexes
        return estimate_from(&search.heuristic, cell, index)
    cdef int64_t least = units_between(search, cell, search.heuristic.target)
    for shortcut in (<const Shortcut*>search.shortcuts)[:search.shortcut_count]:
        least = min(least, units_between(search, cell, shortcut.entry) + shortcut.units)
    return min(least, search.estimate_cap)


cdef int find_shortcuts(Search* search) except -1 nogil:
    """Dijkstra's algorithm from the target, over the links alone."""
    search.shortcut_count, search.estimate_cap = 0, INT64_MAX
    if search.planes.links == NULL or search.heuristic.straight == 0:
        return 0
    cdef const Link* links = search.planes.links.lists[search.backward]
    cdef Py_ssize_t count = search.planes.links.count, number, best
    cdef Shortcut latest = Shortcut(search.heuristic.target, 0)
    search.visited.count = 0
    reserve(&search.visited, 2 * count, sizeof(int64_t))
    # By link: the estimate from its entry, if taken.
    cdef int64_t* through = ints_of(&search.visited)
    cdef int64_t* without = through + count  # and by the shortcuts so far
    for number in range(2 * count):
        through[number] = INT64_MAX
    while True:
        best = -1
        for number in range(count):
            through[number] = min(through[number], links[number].units + latest.units + (
                units_between(search, links[number].other, latest.entry)
            ))
            without[number] = min(without[number], latest.units + (
                units_between(search, links[number].cell, latest.entry)
            ))
            if through[number] < without[number] and (best < 0 or through[number] < through[best]):
                best = number
        if best < 0:
            return 0
        if search.shortcut_count == MAX_SHORTCUTS:
            search.estimate_cap = through[best]
            return 0
        latest = search.shortcuts[search.shortcut_count] = Shortcut(links[best].cell, through[best])
        search.shortcut_count += 1


cdef int seed_graph(Search* search, Cells seeds) except -1 nogil:
    cdef Cell seed
    for seed in seeds.items[:seeds.count]:
        if is_open(&search.planes, seed):
            search.closest = index_of(search.planes.size, seed)
            offer(search, seed, 0, link_to(search.closest, NOWHERE))
    return 0


cdef inline int offer(Search* search, Cell cell, int64_t cost, uint32_t link) except -1 nogil:
    cdef int32_t index = index_of(search.planes.size, cell)
    if improve(search, index, cost, link):
        queue(&search.open_list, cost + estimate(search, cell, index), index)
    return 0


cdef inline int expand(Search* search, int32_t index) except -1 nogil:
    cdef Cell cell = cell_of(search.planes.size, index)
    cdef int64_t cost = search.nodes[index].cost
    cdef LinkRange links = links_at(search.planes.links, index, search.backward)
    cdef const Link* link
    offer_steps(search, cell, index, legal_moves(&search.planes, cell, search.backward), offer)
    for link in links.first[:links.end - links.first]:
        if is_open(&search.planes, link.other):
            offer(search, link.other, cost + link.units, link_to(index, BY_LINK))
    return 0


cdef Progress graph_astar(Search* search, int64_t until) except FAILED nogil:
    return search_to_target(search, until, expand)


cdef Progress finish_level(Search* search, int64_t until) except FAILED nogil:
    """After arriving, settle every other cell that could be on a path as cheap."""
    cdef int32_t index
    while search.expanded < until:
        index = settle(search)
        if index == NO_INDEX or search.open_list.current > search.nodes[search.target].cost:
            return EXHAUSTED
        expand(search, index)
    return PAUSED


cdef Progress visit_graph(Search* search, int64_t until) except FAILED nogil:
    return search_within_budget(search, until, expand)


cdef int trace_graph(Vector* corners, const Search* search, int32_t index) except -1 nogil:
    """The way from a cell that `search` reached back to its seed."""
    cdef int arrival
    corners.count = 0
    while True:
        add_corner(corners, cell_of(search.planes.size, index))
        arrival, index = arrival_at(&search.nodes[index]), search.nodes[index].link & INDEX_MASK
        if arrival == NOWHERE:
            return 0
        if arrival == BY_LINK:
            add_hop(corners)


cdef double graph_path_cost(
    Cells corners, const Search* search, double diagonal_cost
) noexcept nogil:
    cdef const Cell* cells = corners.items
    cdef Py_ssize_t first = 0, number
    cdef double cost = 0
    for number in range(corners.count + 1):
        if number == corners.count or is_hop(cells[number]):
            cost += path_cost(
                Cells(cells + first, number - first), search.planes.size, &search.step_costs,
                diagonal_cost,
            )
            first = number + 1
        if first == number + 1 < corners.count:
            cost += link_between(
                search.planes.links, index_of(search.planes.size, cells[number - 1]),
                index_of(search.planes.size, cells[first]),
            ).cost
    return cost
