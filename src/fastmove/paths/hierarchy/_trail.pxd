# Turns the tree's distances back into corners.
#
# A *trail* is a Vector of packed cells: two zeros, and then a path's corners. Another zero stands
# between the two ends of a link. Its diagonals are those of the graph, even where a grid has none.

from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport abs

from fastmove._base.vector cimport Vector, reserve
from fastmove.paths.hierarchy._graph cimport (
    Graph, Packed, is_plain_bend, octile_way, open_way, units_of_link, unpack
)
from fastmove.paths.hierarchy._tree cimport ABSENT, Tree, TreeNode, find_sum, packed_of, pair_of
from fastmove.paths.map._cells cimport Cell, append_cell, cells_of, sign
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.search._corners cimport add_corner


cdef enum:
    TRAIL_START = 2
    HOP = 0


cdef inline int begin_trail(Vector* trail, Packed start) except -1 nogil:
    trail.count = 0
    reserve(trail, TRAIL_START + 1, sizeof(Packed))
    packed_of(trail)[0] = packed_of(trail)[1] = HOP
    packed_of(trail)[TRAIL_START], trail.count = start, TRAIL_START + 1
    return 0


cdef inline int32_t step_towards(Packed start, Packed end) noexcept nogil:
    return sign(<int32_t>(end >> 16) - <int32_t>(start >> 16)) * 0x10000 + (
        sign(<int32_t>(end & 0xFFFF) - <int32_t>(start & 0xFFFF))
    )


cdef inline int turn_at(Vector* trail, Packed cell) except -1 nogil:
    """Go on in one of the eight directions. Whether that is a turn is unpredictable: no branch."""
    reserve(trail, 1, sizeof(Packed))
    cdef Packed* end = packed_of(trail) + trail.count
    cdef Packed before = (end - 2)[0], last = (end - 1)[0]
    trail.count += (cell != last) & (
        (before == HOP) | (last == HOP) | (cell == HOP)
        | (step_towards(before, last) != step_towards(last, cell))
    )
    packed_of(trail)[trail.count - 1] = cell
    return 0


cdef inline Packed bend_of(Packed start, Packed end) noexcept nogil:
    """On the way that goes diagonal first."""
    return start + <Packed>step_towards(start, end) * min(
        abs(<int32_t>(end >> 16) - <int32_t>(start >> 16)),
        abs(<int32_t>(end & 0xFFFF) - <int32_t>(start & 0xFFFF)),
    )


cdef inline int go_to(Vector* trail, Packed cell) except -1 nogil:
    turn_at(trail, bend_of(packed_of(trail)[trail.count - 1], cell))
    return turn_at(trail, cell)


cdef inline int follow(
    const Tree* tree, const TreeNode* node, int32_t start, int32_t end, int32_t units,
    bint is_stored, Vector* trail,
) except -1 nogil:
    """Go from one place of a front to another, by a way of so many units.

    A way that will be stored must keep to edges, since an edit elsewhere would not mark its node.
    """
    cdef const TreeNode* child
    cdef const int32_t* row
    cdef int32_t first = 0, last = 0, middle
    while True:
        child = child_with_way(tree, node, start, end, units, &first, &last)
        if child != NULL and child.ways != NULL:
            return copy_way(child, first, last, trail)
        if child != NULL:
            node, start, end = child, child.cut_width + first, child.cut_width + last
            continue
        if not is_stored and octile_way(tree.graph, node.front[start], node.front[end]) == units:
            if open_way(tree.graph, node.front[start], node.front[end]) == units:
                return go_to(trail, node.front[end])
        row = node.to_cut[0] + start * node.cut_width
        middle = find_sum(row, node.to_cut[1] + end * node.cut_width, node.cut_width, units)
        if middle < 0:
            return take_edge(tree.graph, node.front[start], node.front[end], units, trail)
        follow(tree, node, start, middle, row[middle], is_stored, trail)
        start, units = middle, units - row[middle]


cdef inline const TreeNode* child_with_way(
    const Tree* tree, const TreeNode* node, int32_t start, int32_t end, int32_t units,
    int32_t* first, int32_t* last,
) noexcept nogil:
    """The child that such a way crosses, with the ends' numbers in its rim; or NULL."""
    cdef const TreeNode* child
    cdef int side
    for side in range(2):
        first[0], last[0] = node.down[2 * start + side], node.down[2 * end + side]
        if first[0] != ABSENT and last[0] != ABSENT:
            child = &tree.nodes[node.children[side]]
            if child.across[pair_of(child, first[0], last[0])] == units:
                return child
    return NULL


cdef inline int copy_way(
    const TreeNode* node, int32_t first, int32_t last, Vector* trail
) except -1 nogil:
    cdef const uint32_t* offsets = node.ways + pair_of(node, first, last)
    cdef const Packed* corners = node.ways + offsets[0]
    cdef Py_ssize_t number, count = offsets[1] - offsets[0]
    cdef bint is_forward = node.is_directed or first > last
    if count == 0:
        return turn_at(trail, node.front[node.cut_width + last])
    turn_at(trail, corners[0 if is_forward else count - 1])
    reserve(trail, count, sizeof(Packed))
    cdef Packed* added = packed_of(trail) + trail.count - 1
    if is_forward:
        for number in range(1, count):
            added[number] = corners[number]
    else:
        for number in range(1, count):
            added[number] = corners[count - 1 - number]
    added[count] = node.front[node.cut_width + last]
    trail.count += count
    return 0


cdef inline int take_edge(
    const Graph* graph, Packed start, Packed end, int32_t units, Vector* trail
) except -1 nogil:
    if units_of_link(graph, unpack(start), unpack(end)) != units:
        return go_to(trail, end)
    turn_at(trail, HOP)
    return turn_at(trail, end)


cdef inline int list_corners(
    const Graph* graph, const Vector* trail, Vector* corners
) except -1 nogil:
    """As search/_corners.pxd has them."""
    cdef const Packed* cells = packed_of(trail) + TRAIL_START
    cdef Py_ssize_t number, count = trail.count - TRAIL_START
    corners.count = 0
    if graph.planes.rule != NEVER:
        reserve(corners, count, sizeof(Cell))
        for number in range(count):
            (<Cell*>corners.items)[number] = unpack(cells[number])
        corners.count = count
        return 0
    for number in range(count):
        if number == 0 or cells[number] == HOP or cells[number - 1] == HOP:
            append_cell(corners, unpack(cells[number]))
        else:
            go_square(graph, unpack(cells[number - 1]), unpack(cells[number]), corners)
    return 0


cdef inline int go_square(
    const Graph* graph, Cell start, Cell end, Vector* corners
) except -1 nogil:
    """Make a diagonal leg of straight ones: with one bend if there is room, or else by halves."""
    cdef int32_t steps = min(abs(end.x - start.x), abs(end.y - start.y))
    cdef int attempt
    cdef bint is_across_first = corners.count > 1 and (
        cells_of(corners).items[corners.count - 2].y == start.y
    )
    cdef Cell bend
    if steps == 0:
        return add_corner(corners, end)
    for attempt in range(2):
        bend = Cell(end.x, start.y) if is_across_first else Cell(start.x, end.y)
        if is_plain_bend(graph, start, bend, end) or (steps == 1 and attempt == 1):
            add_corner(corners, bend)
            return add_corner(corners, end)
        is_across_first = not is_across_first
    bend = Cell(
        start.x + steps // 2 * sign(end.x - start.x), start.y + steps // 2 * sign(end.y - start.y)
    )
    go_square(graph, start, bend, corners)
    return go_square(graph, bend, end, corners)
