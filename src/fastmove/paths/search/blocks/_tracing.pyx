"""Chooses a path from a block search's target to a seed, over its tight steps and links."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from fastmove._base.bits cimport lowest_bit
from fastmove._base.open_list cimport INDEX_MASK
from fastmove._base.vector cimport append_int, ints_of
from fastmove.paths.map._blocks cimport BLOCK_PITCH, BLOCK_SIDE, last_block_over
from fastmove.paths.map._cells cimport Cell, append_cell, cell_of, cells_of, index_of, same_cell
from fastmove.paths.map._hexes cimport SQUARES, Layout, cell_along, direction_to, is_side, to_axial
from fastmove.paths.map._links cimport Link, LinkSlice, links_at
from fastmove.paths.map._moves cimport BY_LINK, NOWHERE, opposite, step_x, step_y
from fastmove.paths.search._corners cimport add_corner, add_hop, reverse
from fastmove.paths.search._query cimport FEWEST_TURNS, NEAR_LINE
from fastmove.paths.search._state cimport Node, arrival_at, parent_of
from fastmove.paths.search.blocks._geometry cimport first_block_over
from fastmove.paths.search.blocks._relax cimport (
    BOTH, BlockSteps, get_label, is_closed_at, payment_at
)


cdef enum:
    LEVEL_SHIFT = 8  # in a node's cost, above its tight steps


cdef struct Place:  # a cell in one block
    const BlockSteps* steps
    const char* labels
    bint wide
    unsigned number
    int64_t label


cdef struct Line:  # in axial coordinates, which are a shear and so keep distances from it in order
    Layout layout
    Cell start
    Cell end


cdef int trace_blocks(Vector* corners, BlockSearch blocks, Search* scratch) except -1 nogil:
    """To choose among ties, `scratch` needs a stamp that no node has."""
    if blocks.query.ties == FEWEST_TURNS:
        return trace_fewest_turns(corners, blocks, scratch)
    trace_any(corners, blocks)
    if blocks.query.ties == NEAR_LINE:
        trace_near_line(corners, blocks, cells_of(corners).items[corners.count - 1])
    return 0


cdef int trace_any(Vector* corners, BlockSearch blocks) except -1 nogil:
    """It keeps its direction if it can, and otherwise prefers straight steps.

    One path meets few of a block's cells, so it tests their steps one by one.
    """
    cdef Cell cell = blocks.estimate.target
    cdef int heading = NOWHERE, direction
    cdef const Link* link
    cdef Place place = Place(NULL, NULL, False, 0, 0)
    corners.count = 0
    while True:
        direction = choose_step(blocks, cell, heading, &place)
        if place.label == 0:
            return append_cell(corners, cell)
        if direction != heading or direction == BY_LINK:
            append_cell(corners, cell)
        heading = direction
        if heading == BY_LINK:
            link = links_at(blocks.query.planes.links, cell, False).items
            while not blocks.is_tight_link(link, place.label):
                link += 1
            add_hop(corners)
            cell = link.other
        while heading != BY_LINK and is_tight_step(&place, heading):
            cell = cell_along(SQUARES, cell, heading)
            place.number += step_y(heading) * BLOCK_SIDE + step_x(heading)
            place.label = get_label(place.labels, place.number, place.wide)


cdef inline int choose_step(
    BlockSearch blocks, Cell cell, int heading, Place* chosen
) noexcept nogil:
    """A tight step or else BY_LINK, from the blocks that have the least label for a cell."""
    cdef Cell first = first_block_over(cell), last = last_block_over(&blocks.layout, cell)
    cdef int32_t column, row, block
    cdef int direction, best = BY_LINK
    cdef Place place
    chosen.label, place.wide = INT64_MAX, blocks.wide
    for row in range(first.y, last.y + 1):
        for column in range(first.x, last.x + 1):
            block = row * blocks.layout.columns + column
            place.labels = blocks.states[block].labels
            if place.labels == NULL:
                continue
            place.number = (cell.y - BLOCK_PITCH * row) * BLOCK_SIDE + cell.x - BLOCK_PITCH * column
            place.label = get_label(place.labels, place.number, place.wide)
            if place.label < chosen.label:
                chosen.label, best = place.label, BY_LINK
            if place.label > chosen.label or best == heading != BY_LINK:
                continue
            if not blocks.states[block].is_relaxed:  # so the label is a seed's, or came by a link
                continue
            place.steps = blocks.steps_in(block)
            if heading < NOWHERE and is_tight_step(&place, heading):
                chosen[0], best = place, heading
                continue
            for direction in range(min(best, <int>NOWHERE)):
                if is_tight_step(&place, direction):
                    chosen[0], best = place, direction
                    break
    return best


cdef inline bint is_tight_step(const Place* place, int direction) noexcept nogil:
    if is_closed_at(place.steps, place.number, direction):
        return False
    cdef int ahead = place.number + step_y(direction) * BLOCK_SIDE + step_x(direction)
    cdef int64_t units = payment_at(place.steps, ahead, direction, place.wide)
    if place.steps.payers == BOTH:
        units += payment_at(place.steps, place.number, direction, place.wide)
    return get_label(place.labels, ahead, place.wide) == place.label - units


cdef int trace_near_line(Vector* corners, BlockSearch blocks, Cell goal) except -1 nogil:
    """Always take the tight step to the cell that is closest to the line between the ends."""
    cdef Cell cell = blocks.estimate.target, best = cell, ahead
    cdef Layout layout = blocks.query.planes.layout
    cdef Line line = Line(layout, to_axial(layout, cell), to_axial(layout, goal))
    cdef int64_t label, least
    cdef int tight = blocks.tight_steps_at(cell, &label)
    cdef LinkSlice links
    cdef const Link* link
    corners.count = 0
    add_corner(corners, cell)
    while label:
        least = INT64_MAX
        if not tight:
            add_hop(corners)
            links = links_at(blocks.query.planes.links, cell, False)
            for link in links.items[:links.count]:
                if blocks.is_tight_link(link, label) and offset_from(&line, link.other) < least:
                    best, least = link.other, offset_from(&line, link.other)
        while tight:
            ahead = cell_along(SQUARES, cell, lowest_bit(tight))
            tight &= tight - 1
            if offset_from(&line, ahead) < least:
                best, least = ahead, offset_from(&line, ahead)
        cell = best
        add_corner(corners, cell)
        tight = blocks.tight_steps_at(cell, &label)
    return 0


cdef inline int64_t offset_from(const Line* line, Cell cell) noexcept nogil:
    """In proportion to the distance."""
    cdef int64_t dx = line.end.x - line.start.x, dy = line.end.y - line.start.y
    cell = to_axial(line.layout, cell)
    cdef int64_t area = dx * (cell.y - line.start.y) - dy * (cell.x - line.start.x)
    return max(area, -area)


cdef int trace_fewest_turns(Vector* corners, BlockSearch blocks, Search* scratch) except -1 nogil:
    """A breadth-first search by straight runs. A cell's *level* is how many lead to it."""
    cdef Py_ssize_t number = 0
    scratch.visited.count = 0
    cdef bint has_arrived = discover(blocks, scratch, blocks.estimate.target, 0, NOWHERE, 0)
    while not has_arrived:
        has_arrived = run_from(blocks, scratch, <int32_t>ints_of(&scratch.visited)[number])
        number += 1

    cdef int32_t index = <int32_t>ints_of(&scratch.visited)[scratch.visited.count - 1]
    cdef Cell cell = cell_of(blocks.layout.size, index), origin
    cdef int heading
    corners.count = 0
    add_corner(corners, cell)
    while (heading := arrival_at(&scratch.nodes[index])) != NOWHERE:
        index = scratch.nodes[index].parent & INDEX_MASK
        origin = cell_of(blocks.layout.size, index)
        if heading == BY_LINK:
            cell = origin
            add_hop(corners)
            add_corner(corners, cell)
        while not same_cell(cell, origin):
            cell = cell_along(blocks.query.planes.layout, cell, opposite(heading))
            add_corner(corners, cell)
    reverse(corners)
    return 0


cdef inline bint run_from(BlockSearch blocks, Search* scratch, int32_t origin) except -1 nogil:
    """Say whether a run meets a seed. Each stops at a cell that has had, or will have, its own."""
    cdef Layout layout = blocks.query.planes.layout
    cdef Cell first = cell_of(blocks.layout.size, origin), cell, ahead
    cdef int64_t level = (scratch.nodes[origin].cost >> LEVEL_SHIFT) + 1
    cdef LinkSlice links = links_at(blocks.query.planes.links, first, False)
    cdef const Link* link
    cdef const Node* node
    cdef int heading, headings = scratch.nodes[origin].cost & 0xFF if layout == SQUARES else 0xFF
    while headings:
        heading, cell, node = lowest_bit(headings), first, &scratch.nodes[origin]
        headings &= headings - 1
        while is_side(layout, heading):
            ahead = cell_along(layout, cell, heading)
            if not node.cost >> direction_to(cell, ahead) & 1:
                break
            cell, node = ahead, &scratch.nodes[index_of(blocks.layout.size, ahead)]
            if discover(blocks, scratch, cell, origin, heading, level):
                return True
            if node.cost >> LEVEL_SHIFT < level:
                break
    for link in links.items[:links.count]:
        if blocks.is_tight_link(link, blocks.label_at(first)):
            if discover(blocks, scratch, link.other, origin, BY_LINK, level):
                return True
    return False


cdef inline bint discover(
    BlockSearch blocks, Search* scratch, Cell cell, int32_t origin, int heading, int64_t level
) except -1 nogil:
    """Queue a cell if it is new, and say whether it is a seed."""
    cdef int32_t index = index_of(blocks.layout.size, cell)
    cdef int64_t label
    if scratch.nodes[index].stamp == scratch.stamp:
        return False
    cdef int tight = blocks.tight_steps_at(cell, &label)
    scratch.nodes[index] = Node(
        level << LEVEL_SHIFT | tight, parent_of(origin, heading), scratch.stamp
    )
    append_int(&scratch.visited, index)
    return label == 0
