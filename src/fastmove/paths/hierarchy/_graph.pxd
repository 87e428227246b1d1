# The graph of a map's corners: Uras, Koenig and Hernández, "Subgoal Graphs for Optimal Pathfinding
# in Eight-Neighbor Grids". Its edges are never stored, but scanned from bit planes.
#
# A *vertex* is an irregular cell (see map/_agent_map.pyx), or one diagonal to a wall's corner.
# Irregular neighbours are joined by their real steps, and links are edges too. Any other edge runs
# over plain ground, and its parallelogram holds no wall and no vertex that it could graze. A grid
# without diagonals has the same graph, with a diagonal that is as long as two straight steps.
#
# There are 16 *headings*, clockwise from east. Each even one is a direction, which is numbered here
# as half of it, a *bearing*. Each odd one is the octant between two of those.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport abs

from fastmove._base.bits cimport WINDOW_BITS, bits_from, lowest_bit
from fastmove._base.vector cimport Vector
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cell, steps_between
from fastmove.paths.map._costs cimport StepCosts, link_units
from fastmove.paths.map._links cimport Link, link_between

ctypedef uint32_t Packed  # a cell as y << 16 | x, both counted from 1, inside a border of walls


cdef enum:
    FAR = (1 << 30) - 1  # units: no way, or one too long to count
    # A cell's *kind* has a bit for each of its corners that a wall touches, and then these.
    IRREGULAR = 16
    VERTEX = 31
    OPEN = 32
    ALL_HEADINGS = 0xFFFF


cdef struct Turns:  # by the vertex bits of a kind
    uint16_t tangent[32]     # the headings on which a taut path may leave it
    uint16_t onward[32][16]  # those, for a path that has come from some heading


cdef struct Bearing:  # planes laid out so that a step this way is the next bit
    int64_t origin    # the bit of the border's first cell
    int64_t per_x
    int64_t per_y
    int32_t step      # from one packed cell to the next
    int32_t units     # in that step, over plain ground
    uint64_t* blocked   # the cells that it cannot step to
    uint64_t* stops[2]  # those, and the vertices that the octant after it, or before it, can graze
    uint64_t* hits[2]   # on a diagonal: where the run along the bearing before, or after, meets one


cdef struct Graph:
    int32_t width   # with the border
    int32_t height
    uint8_t* kinds  # by index, with the border
    Bearing bearings[8]
    const Turns* turns
    const BitPlanes* planes  # of the agent map
    StepCosts step_costs


cdef struct Edge:
    Packed cell  # its far end
    int32_t heading
    int32_t units[2]  # going there, and coming back


cdef class CornerGraph:
    cdef Graph graph
    cdef list arrays  # own its memory

    cdef void read_map(self, AgentMap agent_map, const StepCosts* units) noexcept
    cdef int classify_all(self) except -1
    cdef bint has_changed(self, Packed cell) noexcept
    cdef void classify(self, Packed cell) noexcept
    cdef void mark_hits(self, Packed cell, int bearing, bint if_stop) noexcept


cdef int add_edges(
    const Graph* graph, Packed cell, int headings, bint sees_past, Vector* edges
) except -1 nogil


cdef inline Packed pack(Cell cell) noexcept nogil:
    return <Packed>(cell.y + 1) << 16 | (cell.x + 1)


cdef inline Cell unpack(Packed cell) noexcept nogil:
    """0, which marks a link in a path, becomes the marker of search/_corners.pxd."""
    return Cell(<int32_t>(cell & 0xFFFF) - 1, <int32_t>(cell >> 16) - 1)


cdef inline int32_t padded_index(const Graph* graph, Packed cell) noexcept nogil:
    return (cell >> 16) * graph.width + (cell & 0xFFFF)


cdef inline int kind_of(const Graph* graph, Packed cell) noexcept nogil:
    return graph.kinds[padded_index(graph, cell)]


cdef inline int64_t bit_along(const Bearing* bearing, Packed cell) noexcept nogil:
    return bearing.origin + (cell & 0xFFFF) * bearing.per_x + (cell >> 16) * bearing.per_y


cdef inline int32_t steps_to_stop(const uint64_t* plane, int64_t bit, int32_t most) noexcept nogil:
    """From a bit to the next that is set; or anything above `most`."""
    cdef int32_t steps = 1
    cdef uint64_t ahead
    while not (ahead := bits_from(plane, bit + steps)):
        steps += WINDOW_BITS
        if steps > most:
            return steps
    return steps + lowest_bit(ahead)


cdef inline Edge* edges_of(const Vector* edges) noexcept nogil:
    return <Edge*>edges.items


cdef inline int32_t plain_units(
    const Graph* graph, int64_t diagonal, const Bearing* run, int64_t straight
) noexcept nogil:
    return <int32_t>min(diagonal * graph.bearings[1].units + straight * run.units, <int64_t>FAR)


cdef inline int32_t units_of_link(const Graph* graph, Cell start, Cell end) noexcept nogil:
    """FAR if there is none."""
    cdef const Link* link = link_between(graph.planes.links, start, end)
    if link == NULL:
        return FAR
    return <int32_t>min(link_units(&graph.step_costs, link.cost), <int64_t>FAR)


cdef inline int32_t octile_way(const Graph* graph, Packed start, Packed end) noexcept nogil:
    """The units between two cells, were there only plain ground."""
    cdef Cell first = unpack(start), last = unpack(end)
    cdef int32_t dx = abs(last.x - first.x), dy = abs(last.y - first.y)
    return plain_units(graph, min(dx, dy), &graph.bearings[2 * (dy > dx)], abs(dx - dy))


cdef inline bint is_plain_bend(const Graph* graph, Cell start, Cell bend, Cell end) noexcept nogil:
    """Whether two straight legs keep to plain ground, apart from the cells at their far ends."""
    return kind_of(graph, pack(bend)) & (OPEN | IRREGULAR) == OPEN and (
        is_plain_run(graph, pack(bend), bearing_to(bend, start), steps_between(bend, start) - 1)
        and is_plain_run(graph, pack(bend), bearing_to(bend, end), steps_between(bend, end) - 1)
    )


cdef inline int bearing_to(Cell start, Cell end) noexcept nogil:
    """In the same row or column."""
    return (0 if end.x > start.x else 4) if end.y == start.y else (2 if end.y > start.y else 6)


cdef inline int32_t open_way(const Graph* graph, Packed start, Packed end) noexcept nogil:
    """The units of the way that goes diagonal first, if it keeps to plain ground; or FAR."""
    cdef int32_t dx = <int32_t>(end & 0xFFFF) - <int32_t>(start & 0xFFFF)
    cdef int32_t dy = <int32_t>(end >> 16) - <int32_t>(start >> 16)
    cdef int32_t diagonal = min(abs(dx), abs(dy)), straight = abs(abs(dx) - abs(dy))
    cdef int first = (1 if dx > 0 else 3) if dy > 0 else (7 if dx > 0 else 5)
    cdef int second = (0 if dx > 0 else 4) if abs(dx) > abs(dy) else (2 if dy > 0 else 6)
    if not kind_of(graph, start) & IRREGULAR and is_plain_run(graph, start, first, diagonal):
        if is_plain_run(graph, start + diagonal * graph.bearings[first].step, second, straight):
            return plain_units(graph, diagonal, &graph.bearings[second], straight)
    return FAR


cdef inline bint is_plain_run(
    const Graph* graph, Packed cell, int number, int32_t steps
) noexcept nogil:
    """Whether so many steps along a bearing meet no wall and no irregular cell."""
    cdef const Bearing* bearing = &graph.bearings[number]
    cdef int64_t bit = bit_along(bearing, cell)
    cdef int32_t done = 0
    if steps_to_stop(bearing.blocked, bit, steps) <= steps:
        return False
    if graph.planes.irregular_count:
        while (done := done + steps_to_stop(bearing.stops[0], bit + done, steps - done)) <= steps:
            if kind_of(graph, cell + done * bearing.step) & IRREGULAR:
                return False
    return True
