"""Chooses among the cheapest paths, once a search has settled every cell that is on one.

A step is *tight* if it accounts for all the difference between its cells' costs. The cheapest paths
are the ways back from the target over tight steps. Like `trace_graph`, both functions give one from
the target to a seed.
"""

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint32_t

from fastmove._base.open_list cimport INDEX_MASK, NO_INDEX
from fastmove._base.vector cimport append_int, ints_of
from fastmove.paths.map._bitgrid cimport legal_moves
from fastmove.paths.map._cells cimport Cell, cell_of, index_of
from fastmove.paths.map._costs cimport cost_at, step_units
from fastmove.paths.map._hexes cimport cell_along, direction_to, is_side, to_axial
from fastmove.paths.map._links cimport Link, LinkRange, links_at
from fastmove.paths.map._moves cimport opposite
from fastmove.paths.search._corners cimport add_corner, add_hop, reverse
from fastmove.paths.search._state cimport SETTLED, arrival_at, link_to
from fastmove.paths.search.graph._graph_search cimport BY_LINK

# In a node's link, which then leads towards the target.
cdef uint32_t DISCOVERED = <uint32_t>SETTLED << 1


cdef inline bint is_tight(
    const Search* search, int32_t before, int32_t index, int64_t units
) noexcept nogil:
    return (
        search.nodes[before].stamp == search.stamp and search.nodes[before].link & SETTLED
        and search.nodes[before].cost + units == search.nodes[index].cost
    )


cdef inline int32_t tight_step(const Search* search, int32_t index, int heading) noexcept nogil:
    """The neighbour along an axial direction, if the step from there is tight; or NO_INDEX."""
    cdef Cell cell = cell_of(search.planes.size, index)
    cdef Cell neighbour = cell_along(search.planes.layout, cell, heading)
    if not is_side(search.planes.layout, heading):
        return NO_INDEX
    cdef int direction = direction_to(cell, neighbour)
    if not legal_moves(&search.planes, cell, not search.backward) >> direction & 1:
        return NO_INDEX
    cdef int32_t before = index_of(search.planes.size, neighbour)
    cdef double cost = cost_at(&search.step_costs, before if search.backward else index)
    cdef int64_t units = step_units(&search.step_costs, cost, direction)
    return before if is_tight(search, before, index, units) else NO_INDEX


cdef int trace_fewest_turns(Vector* corners, Search* search) except -1 nogil:
    """A breadth-first search by straight runs.

    The cells of each level cease to be settled before any runs from them. A run stops at such a
    cell, which has runs of its own, so no step is taken twice.
    """
    cdef Vector* found = &search.visited
    cdef Py_ssize_t first = 0, end, number
    found.count = 0
    append_int(found, search.target)
    while True:
        end = found.count
        for number in range(first, end):
            if search.nodes[ints_of(found)[number]].cost == 0:
                return trace_runs(corners, search, <int32_t>ints_of(found)[number])
            search.nodes[ints_of(found)[number]].link &= ~<uint32_t>SETTLED
        for number in range(first, end):
            run_from(search, <int32_t>ints_of(found)[number])
        first = end


cdef int run_from(Search* search, int32_t origin) except -1 nogil:
    cdef LinkRange links = links_at(search.planes.links, origin, not search.backward)
    cdef const Link* link
    cdef int32_t index
    cdef int heading
    for heading in range(8):
        index = origin
        while (index := tight_step(search, index, heading)) != NO_INDEX:
            discover(search, index, origin, opposite(heading))
    for link in links.first[:links.end - links.first]:
        if is_tight(search, link.other_index, origin, link.units):
            discover(search, link.other_index, origin, BY_LINK)
    return 0


cdef inline int discover(
    Search* search, int32_t index, int32_t origin, int heading
) except -1 nogil:
    if not search.nodes[index].link & DISCOVERED:
        search.nodes[index].link = link_to(origin, heading) | SETTLED | DISCOVERED
        append_int(&search.visited, index)
    return 0


cdef int trace_runs(Vector* corners, const Search* search, int32_t index) except -1 nogil:
    cdef Cell cell = cell_of(search.planes.size, index)
    cdef int heading
    corners.count = 0
    add_corner(corners, cell)
    while index != search.target:
        heading, index = arrival_at(&search.nodes[index]), search.nodes[index].link & INDEX_MASK
        if heading == BY_LINK:
            cell = cell_of(search.planes.size, index)
            add_hop(corners)
            add_corner(corners, cell)
        while index_of(search.planes.size, cell) != index:
            cell = cell_along(search.planes.layout, cell, heading)
            add_corner(corners, cell)
    reverse(corners)
    return 0


cdef int trace_near_line(Vector* corners, const Search* search) except -1 nogil:
    """Always take the tight step to the cell that is closest to the line between the ends."""
    cdef int32_t index = search.target, seed = index, best, before
    cdef int64_t least, offset
    cdef int heading
    cdef LinkRange links
    cdef const Link* link
    while search.nodes[seed].cost:
        seed = search.nodes[seed].link & INDEX_MASK
    corners.count = 0
    add_corner(corners, cell_of(search.planes.size, index))
    while search.nodes[index].cost:
        best, least = NO_INDEX, INT64_MAX
        for heading in range(8):
            before = tight_step(search, index, heading)
            if before != NO_INDEX and (offset := offset_from_line(search, seed, before)) < least:
                best, least = before, offset
        if best == NO_INDEX:
            add_hop(corners)
            links = links_at(search.planes.links, index, not search.backward)
            for link in links.first[:links.end - links.first]:
                offset = offset_from_line(search, seed, link.other_index)
                if offset < least and is_tight(search, link.other_index, index, link.units):
                    best, least = link.other_index, offset
        index = best
        add_corner(corners, cell_of(search.planes.size, index))
    return 0


cdef inline int64_t offset_from_line(
    const Search* search, int32_t seed, int32_t index
) noexcept nogil:
    """In proportion to the distance. Axial coordinates are a shear, which keeps that so."""
    cdef Cell start = to_axial(search.planes.layout, cell_of(search.planes.size, seed))
    cdef Cell end = to_axial(search.planes.layout, search.heuristic.target)
    cdef Cell cell = to_axial(search.planes.layout, cell_of(search.planes.size, index))
    cdef int64_t dx = end.x - start.x, dy = end.y - start.y
    cdef int64_t area = dx * (cell.y - start.y) - dy * (cell.x - start.x)
    return max(area, -area)
