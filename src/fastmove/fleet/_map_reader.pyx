"""Reads a map into a graph: all of it, or the changes in its journal of edits.

The changes are listed before any is made. So edits that cancel out change nothing, and running out
of memory leaves the graph as it was. An array is copied only if it is about to change, and a table
or a snapshot still reads it.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from fastmove._base.arrays cimport address
from fastmove.fleet._graph cimport (
    LEAST_COST, NEVER_READ, OPEN, Graph, Moves, cost_units, moves_of, next_move, sorted_links
)
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, legal_moves
from fastmove.paths.map._cells cimport Cell, Size, index_of
from fastmove.paths.map._journal cimport (
    COST, LINK, STEP, WALL, CellBox, Edit, Journal, edit_at, is_worth_reading, windows_near
)
from fastmove.paths.map._links cimport Link, LinkSlice, Links, links_at

import numpy as np


def graph_of(NavMap nav_map not None, *, bint counts_turns=False):
    with nav_map.lock:
        return read_graph(nav_map, counts_turns)


cdef MoveGraph read_graph(NavMap nav_map, bint counts_turns=False):
    """The caller holds the map's lock. With `counts_turns`, steps have no lengths."""
    cdef const BitPlanes* planes = &nav_map.terrain.bit_grid.planes
    cdef int32_t x, y, width = planes.size.width
    cdef uint8_t[:, :, ::1] found = np.empty((2, planes.size.height, width), np.uint8)
    for y in range(planes.size.height):
        for x in range(width):
            found[0, y, x] = is_open(planes, Cell(x, y))
            found[1, y, x] = legal_moves(planes, Cell(x, y), False)
    ends = np.array(list(nav_map.terrain.passages.link_costs()), np.int64)
    links = ends.reshape(-1, 2, 2) @ [1, width]
    rules = None if counts_turns else nav_map.terrain.costs.rules
    cdef MoveGraph graph = MoveGraph(found[0], found[1], links, read_costs(nav_map), rules)
    mark_as_read(graph, nav_map)
    return graph


cdef object read_costs(NavMap nav_map):
    if nav_map.is_uniform():
        return None
    array = np.empty((nav_map.size.height, nav_map.size.width), np.uint32)
    cdef uint32_t* units = <uint32_t*>address(array)
    cdef const double* costs = nav_map.terrain.costs.cells
    cdef double scale = cost_scale_of(nav_map)
    cdef Py_ssize_t cell
    for cell in range(nav_map.size.width * nav_map.size.height):
        units[cell] = cost_units(costs[cell] * scale)
    return array


cdef double cost_scale_of(NavMap nav_map) noexcept:
    """The units in a cost of 1, or 0 if the map has no costs."""
    return 0 if nav_map.is_uniform() else LEAST_COST / nav_map.terrain.costs.working_least()


cdef void mark_as_read(MoveGraph graph, NavMap nav_map) noexcept:
    """Note that a graph matches its map as that is now."""
    graph.edits_seen, graph.cost_scale = nav_map.terrain.journal.count, cost_scale_of(nav_map)


cdef MoveGraph edited_graph(MoveGraph graph, NavMap nav_map, bint is_shared):
    """The graph of the map as it is, or None if that is no different.

    Unless `is_shared`, the result may be `graph` itself. The caller holds the map's lock.
    """
    cdef MoveGraph edited = None
    cdef Changes changes
    if graph.edits_seen == NEVER_READ or not is_worth_reading(
        &nav_map.terrain.journal, graph.edits_seen, nav_map.size, Size(1, 1)
    ):
        edited = read_graph(nav_map)
        if edited.is_same_as(graph):
            edited = None
    else:
        changes = Changes(graph, nav_map)
        if not changes.is_empty():
            edited = graph.copy() if is_shared else graph
            changes.make(edited)
    mark_as_read(graph if edited is None else edited, nav_map)
    return edited


@cython.final
@cython.internal
cdef class Changes:
    """How a map differs from a graph that it once matched."""

    cdef NavMap nav_map
    cdef const BitPlanes* planes
    cdef const Graph* graph
    cdef dict steps          # by cell: its exits, its entries and its OPEN bit
    cdef dict costs          # by cell
    cdef bint is_rescaled    # whether the units have changed, and with them the whole array
    cdef object all_costs    # that array, or None
    cdef set added_links     # each as start << 32 | end
    cdef set removed_links

    def __cinit__(self, MoveGraph owner not None, NavMap nav_map not None):
        cdef const Journal* journal = &nav_map.terrain.journal
        cdef double scale = cost_scale_of(nav_map)
        cdef int64_t number
        cdef Edit edit
        self.nav_map, self.graph = nav_map, &owner.graph
        self.planes = &nav_map.terrain.bit_grid.planes
        self.steps, self.costs, self.added_links, self.removed_links = {}, {}, set(), set()
        for number in range(owner.edits_seen, journal.count):
            edit = edit_at(journal, number)
            if edit.kind in (WALL, STEP):
                self.compare_steps_near(edit.cell)
            if edit.kind in (WALL, LINK):
                self.compare_links(edit.cell, False)
                self.compare_links(edit.cell, True)
            if edit.kind == COST and scale != 0 and scale == owner.cost_scale:
                self.compare_cost(index_of(nav_map.size, edit.cell), scale)
        if scale != owner.cost_scale:
            self.all_costs = read_costs(nav_map)
            self.is_rescaled = not np.array_equal(self.all_costs, owner.costs)

    cdef int compare_steps_near(self, Cell edited) except -1:
        cdef const Graph* graph = self.graph
        cdef CellBox box = windows_near(graph.size, Size(1, 1), edited, 1)
        cdef int32_t x, y, cell
        cdef int exits, entries, flag
        for y in range(box.low.y, box.high.y + 1):
            for x in range(box.low.x, box.high.x + 1):
                cell = index_of(graph.size, Cell(x, y))
                flag = OPEN if is_open(self.planes, Cell(x, y)) else 0
                exits = legal_moves(self.planes, Cell(x, y), False)
                entries = legal_moves(self.planes, Cell(x, y), True) if flag else 0
                if (
                    exits != graph.steps[0][cell] or entries != graph.steps[1][cell]
                    or flag != graph.flags[cell] & OPEN
                ):
                    self.steps[cell] = exits, entries, flag
        return 0

    cdef int compare_links(self, Cell edited, bint backward) except -1:
        """Those that leave a cell or, if `backward`, that enter it."""
        cdef const Links* links = &self.nav_map.terrain.passages.links
        cdef LinkSlice listed = links_at(links if links.count else NULL, edited, backward)
        cdef int32_t cell = index_of(self.graph.size, edited)
        cdef Moves moves = moves_of(self.graph, cell, backward)
        cdef Link link
        if moves.link == NULL and listed.count == 0:
            return 0
        before, after, moves.steps = set(), set(), 0
        while next_move(self.graph, &moves):
            before.add(link_key(cell, moves.cell, backward))
        for link in listed.items[:listed.count]:
            if is_open(self.planes, edited) and is_open(self.planes, link.other):
                after.add(link_key(cell, index_of(self.graph.size, link.other), backward))
        self.added_links |= after - before
        self.removed_links |= before - after
        return 0

    cdef int compare_cost(self, int32_t cell, double scale) except -1:
        cdef uint32_t units = cost_units(self.nav_map.terrain.costs.cells[cell] * scale)
        if units != self.graph.costs[cell]:
            self.costs[cell] = units
        return 0

    cdef bint is_empty(self) except -1:
        return not (self.steps or self.costs or self.is_rescaled or self.changes_links())

    cdef bint changes_links(self) except -1:
        return bool(self.added_links or self.removed_links)

    cdef int make(self, MoveGraph owner) except -1:
        """`owner` is the graph that was compared, or a copy of it."""
        cdef int32_t cell
        cdef uint8_t exits, entries, flag
        cdef uint32_t units
        if (self.steps or self.changes_links()) and has_other_holders(<PyObject*>owner.planes):
            owner.set_planes(owner.planes.copy())
        if self.costs and has_other_holders(<PyObject*>owner.costs):
            owner.set_costs(owner.costs.copy())
        if self.changes_links():
            keys = owner.links[0]
            kept = np.delete(keys, keys.searchsorted(list(self.removed_links)))
            added = np.array(list(self.added_links), np.int64)
            owner.set_links(sorted_links(np.concatenate([kept, added])))

        cdef const Graph* graph = &owner.graph
        for cell, (exits, entries, flag) in self.steps.items():
            owner.count_cells(cell, cell + 1, -1)
            (<uint8_t*>graph.steps[0])[cell], (<uint8_t*>graph.steps[1])[cell] = exits, entries
            (<uint8_t*>graph.flags)[cell] = graph.flags[cell] & ~OPEN | flag
            owner.count_cells(cell, cell + 1, 1)
        for cell, units in self.costs.items():
            (<uint32_t*>graph.costs)[cell] = units
        if self.is_rescaled:
            owner.set_costs(self.all_costs)
        owner.classify()
        return 0


cdef inline int64_t link_key(int64_t cell, int64_t other, bint backward) noexcept:
    return other << 32 | cell if backward else cell << 32 | other
