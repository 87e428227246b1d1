"""Keeps a tree of cuts in step with its map.

An edit at once moves the vertices whose edges it changed, dissects again any node that has grown
too large, and lists the fronts. Only the tables wait for the next search. So the dissection never
depends on when searches were made, and all the rest follows from it and the map.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.stdint cimport uint16_t
from libc.string cimport memmove, memset

from fastmove._base.arrays cimport address, allocate
from fastmove._base.open_list cimport INDEX_BITS, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, ints_of
from fastmove.paths.hierarchy._graph cimport (
    ALL_HEADINGS, FAR, IRREGULAR, OPEN, VERTEX, Edge, Graph, add_edges, edges_of, kind_of, pack,
    padded_index
)
from fastmove.paths.hierarchy._limits cimport most_bytes, most_repair_work, size_of, update_totals
from fastmove.paths.hierarchy._dissection cimport blank_dissection, covers, dissect_again
from fastmove.paths.hierarchy._tables cimport free_node, sort_cells
from fastmove.paths.hierarchy._tree cimport (
    ABSENT, NO_NODE, Seat, TreeNode, append_packed, list_kept_edges, packed_of, seat_of
)
from fastmove.paths.map._agent_map cimport MARKS_REACH
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._costs cimport Costs, StepCosts
from fastmove.paths.map._journal cimport CellBox, Journal, edit_at, is_worth_reading, windows_near
from fastmove.paths.map._moves cimport CLEAR, NEVER

import numpy as np


cdef enum:
    MAX_VERTICES = 1 << 21    # more would need more nodes than can be numbered
    LONG_WAY = 20             # times the width plus the height: the units leave room for that
    SPARE_VERTICES = 32       # a node may grow to twice its first size, and this many more
    FEW_OVERGROWN = 4         # are dissected again one by one
    WORK_WITH_GIL = 1 << 22   # bytes of tables: a few milliseconds


cdef bint can_have_tree(AgentMap agent_map) noexcept:
    """Where costs are few, and no step cuts a corner."""
    return agent_map.is_marked and (agent_map.rule == CLEAR or agent_map.rule == NEVER)


cdef Hierarchy new_hierarchy(AgentMap agent_map, Dissection dissection):
    """From a saved dissection, or None for a new one. Gives None if the map cannot have a tree.

    Its tables are not yet filled.
    """
    cdef Size size = agent_map.terrain.size
    cdef Costs costs = agent_map.terrain.costs
    cdef double longest = min(costs.open_count + 1, LONG_WAY * (size.width + size.height))
    if not can_have_tree(agent_map):
        return None
    if dissection is None:
        dissection = blank_dissection(
            (size.width + 2) * (size.height + 2), costs.lasting_scale(FAR / longest)
        )
    cdef Hierarchy hierarchy = Hierarchy(agent_map, dissection)
    return hierarchy if hierarchy.follow_edits(True) else None


@cython.final
cdef class Hierarchy:
    def __cinit__(self, AgentMap agent_map not None, Dissection dissection not None):
        cdef Size size = agent_map.terrain.size
        cdef Py_ssize_t count = (size.width + 2) * (size.height + 2)
        if len(dissection.cell_array) != count or len(dissection.foreseen_array) != count:
            raise ValueError("the saved grid is damaged: its tree of cuts is of another size")
        self.agent_map, self.dissection, self.arrays = agent_map, dissection, []
        self.corners, self.builder = CornerGraph(size.width, size.height), TableBuilder(count)
        self.tree.graph, self.builder.tree = &self.corners.graph, &self.tree
        self.tree.seats = <Seat*>allocate(self.arrays, count * sizeof(Seat), False)

    def __dealloc__(self):
        self.free_nodes()
        free_vector(&self.touched)
        free_vector(&self.changed)
        free_vector(&self.edges)
        free_vector(&self.stale_fronts)
        free_vector(&self.stale_tables)

    cdef void free_nodes(self) noexcept:
        cdef int32_t node
        for node in range(self.tree.node_count):
            free_node(&self.tree.nodes[node])
        PyMem_RawFree(self.tree.nodes)
        self.tree.nodes, self.tree.node_count = NULL, 0

    cdef bint is_current(self) noexcept:
        return self.is_whole and self.edits_seen == self.agent_map.terrain.journal.count

    cdef bint follow_edits(self, bint is_interruptible) except -1:
        """Call this at the end of each edit. False if the map can no longer have a tree."""
        cdef Costs costs = self.agent_map.terrain.costs
        cdef Size size = self.agent_map.terrain.size
        cdef Dissection dissection = self.dissection
        cdef int32_t top, last_top = NO_NODE
        self.agent_map.catch_up()
        if not can_have_tree(self.agent_map):
            return False
        if not costs.suits_scale(dissection.scale):
            self.dissection = Dissection(
                dissection.node_array, dissection.cell_array, dissection.foreseen_array,
                costs.lasting_scale(0),
            )
            self.is_whole = False
        self.catch_up()
        self.is_whole = False
        cdef bint has_overgrown = self.has_overgrown()
        while has_overgrown and (top := self.overgrown_subtree()) != NO_NODE and top != last_top:
            if self.tree.nodes[top].owned.count > MAX_VERTICES:
                return False
            if top:  # the dissector reads the size of its rim
                self.list_fronts()
            dissection = dissect_again(self.dissection, &self.tree, top, is_interruptible)
            last_top = top
            if dissection is None:
                return False
            self.adopt(dissection)
        self.list_fronts()
        self.is_whole = self.size <= most_bytes(size) and self.tree.nodes[0].repair_work <= (
            most_repair_work(size, self.tree.nodes[0].vertex_count)
        )
        return self.is_whole

    cdef int restore(self, Dissection dissection) except -1:
        """The map has gone back to a moment at which this was the dissection."""
        self.agent_map.catch_up()
        if dissection.scale != self.dissection.scale or not self.is_whole:
            self.dissection, self.is_whole = dissection, False
        self.catch_up()
        self.is_whole = False
        if dissection is not self.dissection:
            self.adopt(dissection)
        self.list_fronts()
        self.is_whole = True
        return 0

    cdef int fill_tables(self) except -1:
        """Ctrl-C may stop this between two nodes, and leaves the rest for later."""
        cdef TreeNode* node
        cdef int64_t work = 0
        cdef int32_t number
        cdef bint has_changed
        while self.stale_tables.count:
            number = ABSENT - (heap_pop(&self.stale_tables) >> INDEX_BITS)
            node, self.is_whole = &self.tree.nodes[number], False
            node.has_stale_tables, work = False, work + node.size
            if work < WORK_WITH_GIL:
                has_changed = self.builder.fill_tables(number)
            else:
                with nogil:
                    has_changed = self.builder.fill_tables(number)
            if has_changed:
                self.mark_tables(node.parent)
            self.is_whole = True
            if work >= WORK_WITH_GIL:
                work = 0
                PyErr_CheckSignals()
        self.is_filled = True
        return 0

    cdef int catch_up(self) except -1:
        """Seat every vertex as the dissection has it, on the map as it is now."""
        cdef AgentMap agent_map = self.agent_map
        cdef const Journal* journal = &agent_map.terrain.journal
        cdef StepCosts units = agent_map.terrain.costs.units_at(self.dissection.scale)
        cdef bint was_whole = self.is_whole
        self.is_whole = False
        self.corners.read_map(agent_map, &units)
        if was_whole and is_worth_reading(
            journal, self.edits_seen, agent_map.terrain.size, agent_map.footprint
        ):
            self.read_edits()
        else:
            self.start_afresh()
        self.edits_seen, self.is_whole = journal.count, True
        return 0

    cdef int start_afresh(self) except -1:
        cdef const Graph* graph = self.tree.graph
        cdef int32_t x, y
        self.free_nodes()
        self.touched.count = self.stale_fronts.count = self.stale_tables.count = 0
        self.corners.classify_all()
        for y in range(graph.height):
            for x in range(graph.width):
                self.tree.seats[y * graph.width + x] = Seat(ABSENT, 0, 0, 0)
                if graph.kinds[y * graph.width + x] & VERTEX:
                    self.find_headings(<Packed>y << 16 | x)
                    append_packed(&self.touched, <Packed>y << 16 | x)
        return self.adopt(self.dissection)

    cdef int read_edits(self) except -1:
        """An edge that comes or goes has a changed cell in it, which sees both its ends."""
        cdef AgentMap agent_map = self.agent_map
        cdef const Graph* graph = self.tree.graph
        cdef int64_t number
        cdef int32_t x, y, bearing
        cdef CellBox box
        cdef Packed cell
        cdef Edge edge
        self.changed.count = 0
        for number in range(self.edits_seen, agent_map.terrain.journal.count):
            box = windows_near(
                agent_map.terrain.size, agent_map.footprint,
                edit_at(&agent_map.terrain.journal, number).cell, MARKS_REACH,
            )
            for y in range(box.low.y, box.high.y + 1):
                for x in range(box.low.x, box.high.x + 1):
                    cell = pack(Cell(x, y))
                    if self.corners.has_changed(cell):
                        append_packed(&self.changed, cell)
                    elif kind_of(graph, cell) & IRREGULAR:  # its steps may cost something else
                        append_packed(&self.touched, cell)
        sort_cells(&self.changed)
        for cell in packed_of(&self.changed)[:self.changed.count]:
            self.touch_seen_from(cell)
        for cell in packed_of(&self.changed)[:self.changed.count]:
            self.corners.classify(cell)
        for cell in packed_of(&self.changed)[:self.changed.count]:
            for bearing in range(0, 8, 2):
                self.corners.mark_hits(cell, bearing, False)
                self.corners.mark_hits(cell + graph.bearings[bearing].step, bearing, False)
        for cell in packed_of(&self.changed)[:self.changed.count]:
            self.touch_seen_from(cell)

        # Where a path could go on changes which of its neighbours' edges are spurs.
        sort_cells(&self.touched)
        for number in range(self.touched.count):
            if self.find_headings(packed_of(&self.touched)[number]):
                for edge in edges_of(&self.edges)[:self.edges.count]:
                    append_packed(&self.touched, edge.cell)
        return self.seat_touched()

    cdef int touch_seen_from(self, Packed cell) except -1:
        cdef Edge edge
        if kind_of(self.tree.graph, cell) & VERTEX:
            append_packed(&self.touched, cell)
        if kind_of(self.tree.graph, cell) & OPEN:
            self.edges.count = 0
            add_edges(self.tree.graph, cell, ALL_HEADINGS, True, &self.edges)
            for edge in edges_of(&self.edges)[:self.edges.count]:
                append_packed(&self.touched, edge.cell)
        return 0

    cdef bint find_headings(self, Packed cell) except -1:
        """Say whether its `through` has changed, and if so leave its edges in `edges`."""
        cdef const Graph* graph = self.tree.graph
        cdef Seat* seat = seat_of(&self.tree, cell)
        cdef int kind = kind_of(graph, cell) & VERTEX, previous = seat.through
        cdef Edge edge
        self.edges.count = 0
        seat.has = seat.through = ALL_HEADINGS if kind & IRREGULAR else 0
        if kind and previous != ALL_HEADINGS or 0 < kind < IRREGULAR:
            add_edges(graph, cell, graph.turns.tangent[kind], False, &self.edges)
        for edge in edges_of(&self.edges)[:self.edges.count]:
            seat.has |= 1 << edge.heading
            seat.through |= graph.turns.onward[kind][edge.heading]
        return seat.through != previous

    cdef int seat_touched(self) except -1:
        cdef Tree* tree = &self.tree
        cdef int32_t node
        cdef Seat* seat
        cdef Packed cell
        cdef Edge edge
        sort_cells(&self.touched)
        for cell in packed_of(&self.touched)[:self.touched.count]:
            seat, node = seat_of(tree, cell), self.home_of(cell)
            self.mark_front(seat.node)
            self.mark_front(node)
            if node == seat.node:
                continue
            if seat.node != ABSENT:
                remove_sorted(&tree.nodes[seat.node].owned, cell)
            seat.node = node
            if node != ABSENT:
                insert_sorted(&tree.nodes[node].owned, cell)
                for edge in edges_of(&self.edges)[:self.edges.count]:
                    self.mark_front(seat_of(tree, edge.cell).node)
        self.touched.count = 0
        return 0

    cdef int32_t home_of(self, Packed cell) except -1:
        """The node for a vertex, or ABSENT. This leaves its edges in `edges`.

        An edge between unrelated nodes lifts one end to their common ancestor: the end that the
        dissection did not foresee, or else the lesser.
        """
        cdef Dissection dissection = self.dissection
        cdef int32_t index = padded_index(self.tree.graph, cell), other
        cdef int32_t assigned = dissection.cells[index], node = assigned
        cdef bint is_lifted
        cdef Edge edge
        list_kept_edges(&self.tree, cell, &self.edges)
        for edge in edges_of(&self.edges)[:self.edges.count]:
            other = padded_index(self.tree.graph, edge.cell)
            is_lifted = dissection.foreseen[other] > dissection.foreseen[index] or (
                dissection.foreseen[other] == dissection.foreseen[index] and index < other
            )
            if is_lifted and not covers(dissection, dissection.cells[other], assigned):
                while not covers(dissection, node, dissection.cells[other]):
                    node = dissection.nodes[node].parent
        return node if self.edges.count else ABSENT

    cdef int adopt(self, Dissection dissection) except -1:
        """Change to a dissection. The nodes that it shares with the old one keep their tables."""
        cdef Tree* tree = &self.tree
        cdef Dissection old = self.dissection
        cdef int32_t node, parent, old_count = tree.node_count
        renumbered = np.full(ABSENT + 1, ABSENT, np.uint16)
        _, kept, found = np.intersect1d(old.serials[:old_count], dissection.serials, True, True)
        renumbered[kept] = found
        cdef const uint16_t* numbers = <uint16_t*>address(renumbered)
        cdef TreeNode* nodes = <TreeNode*>PyMem_RawCalloc(dissection.node_count, sizeof(TreeNode))
        if nodes == NULL:
            raise MemoryError
        for node in range(old_count):
            if numbers[node] != ABSENT:
                nodes[numbers[node]] = tree.nodes[node]
                memset(&tree.nodes[node], 0, sizeof(TreeNode))
        self.free_nodes()
        tree.nodes, tree.node_count, self.dissection = nodes, dissection.node_count, dissection
        self.stale_fronts.count = self.stale_tables.count = 0
        self.size = tree.total_width = tree.widest_cut = 0
        for node in range(dissection.node_count):
            parent = nodes[node].parent = dissection.nodes[node].parent
            nodes[node].children[0] = nodes[node].children[1] = NO_NODE
            if parent != NO_NODE:
                nodes[parent].children[nodes[parent].children[0] != NO_NODE] = node
            self.size += nodes[node].size
            tree.total_width += nodes[node].cut_width + nodes[node].rim_width
            tree.widest_cut = max(tree.widest_cut, dissection.nodes[node].cut_count)
            if nodes[node].has_stale_tables:
                nodes[node].has_stale_tables = False
                self.mark_tables(node)
            if nodes[node].has_stale_front or nodes[node].front == NULL:
                nodes[node].has_stale_front = False
                self.mark_front(node)
                self.mark_front(parent)
        if old_count:
            touch_moved(self, old, numbers)
        return self.seat_touched()

    cdef inline int mark_front(self, int32_t node) except -1:
        if node != ABSENT and node != NO_NODE and not self.tree.nodes[node].has_stale_front:
            heap_push(&self.stale_fronts, ABSENT - node, 0)
            self.tree.nodes[node].has_stale_front = True
        return 0

    cdef int mark_tables(self, int32_t node) except -1 nogil:
        if node != NO_NODE and not self.tree.nodes[node].has_stale_tables:
            heap_push(&self.stale_tables, ABSENT - node, 0)
            self.tree.nodes[node].has_stale_tables, self.is_filled = True, False
        return 0

    cdef inline bint is_overgrown(self, int32_t node) noexcept:
        return self.tree.nodes[node].owned.count - SPARE_VERTICES > (
            2 * <int64_t>self.dissection.nodes[node].cut_count
        )

    cdef bint has_overgrown(self) noexcept:
        cdef int64_t key
        for key in ints_of(&self.stale_fronts)[:self.stale_fronts.count]:
            if self.is_overgrown(ABSENT - (key >> INDEX_BITS)):
                return True
        return False

    cdef int32_t overgrown_subtree(self) noexcept:
        """The first node that has outgrown its size; if many have, one that is above them all."""
        cdef int32_t node, first = ABSENT, last = 0, count = 0
        for node in range(self.tree.node_count):
            if self.is_overgrown(node):
                first, last, count = min(first, node), node, count + 1
        while count > FEW_OVERGROWN and not covers(self.dissection, first, last):
            first = self.dissection.nodes[first].parent
        return first if count else NO_NODE

    cdef int list_fronts(self) except -1:
        cdef TreeNode* node
        cdef int32_t number
        while self.stale_fronts.count:
            number = ABSENT - (heap_pop(&self.stale_fronts) >> INDEX_BITS)
            node = &self.tree.nodes[number]
            node.has_stale_front = False
            if self.builder.list_front(number):
                self.mark_front(node.parent)
            self.mark_tables(number)
            self.size += size_of(node) - node.size
            node.size = size_of(node)
            update_totals(&self.tree, number)
        return 0


cdef int touch_moved(Hierarchy self, Dissection old, const uint16_t* numbers) except -1:
    """Renumber the seats. Touch the vertices that have changed node, and their neighbours."""
    cdef const Graph* graph = self.tree.graph
    cdef Dissection dissection = self.dissection
    cdef int32_t x, y, index
    cdef Seat* seat
    cdef Edge edge
    for y in range(graph.height):
        for x in range(graph.width):
            index = y * graph.width + x
            if not graph.kinds[index] & VERTEX:
                continue
            seat = &self.tree.seats[index]
            if seat.node != ABSENT and (
                numbers[seat.node] == ABSENT or numbers[old.cells[index]] != dissection.cells[index]
                or old.foreseen[index] != dissection.foreseen[index]
            ):
                append_packed(&self.touched, <Packed>y << 16 | x)
                if old.node_count > 1:  # or else they are all touched
                    list_kept_edges(&self.tree, <Packed>y << 16 | x, &self.edges)
                    for edge in edges_of(&self.edges)[:self.edges.count]:
                        append_packed(&self.touched, edge.cell)
            seat.node = numbers[seat.node]
    return 0


cdef int insert_sorted(Vector* cells, Packed cell) except -1:
    append_packed(cells, cell)
    cdef Packed* items = packed_of(cells)
    cdef Py_ssize_t place = cells.count - 1
    while place and items[place - 1] > cell:
        items[place] = items[place - 1]
        place -= 1
    items[place] = cell
    return 0


cdef void remove_sorted(Vector* cells, Packed cell) noexcept:
    cdef Packed* items = packed_of(cells)
    cdef Py_ssize_t place = 0
    while items[place] != cell:
        place += 1
    cells.count -= 1
    memmove(items + place, items + place + 1, (cells.count - place) * sizeof(Packed))
