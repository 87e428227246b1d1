"""Builds and edits the planes that _graph.pxd describes, and scans them for edges."""

cimport cython
from libc.stdint cimport INT32_MAX

from fastmove._base.arrays cimport allocate
from fastmove._base.bits cimport get_bit, put_bit
from fastmove._base.vector cimport push, reserve
from fastmove.paths.map._bitgrid cimport ALL_NINE_OPEN, is_irregular, neighbourhood_at
from fastmove.paths.map._cells cimport index_of, inside
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, DIAGONAL, axis_of, even_step, step_units
from fastmove.paths.map._links cimport Link, LinkSlice, links_at
from fastmove.paths.map._moves cimport NEVER, step_x, step_y


cdef Turns TURNS
# By neighbourhood: the kind of its middle cell, and above that the bearings that can step to it.
cdef uint16_t[512] KINDS


cdef inline int direction_of_bearing(int bearing) noexcept nogil:
    return bearing >> 1 & 3 | (bearing & 1) << 2


cdef bint is_open_towards(int neighbourhood, int bearing) noexcept:
    cdef int direction = direction_of_bearing(bearing)
    return neighbourhood >> (3 * step_y(direction) + step_x(direction) + 4) & 1


cdef void tabulate_kinds() noexcept:
    cdef int neighbourhood, bearing
    for neighbourhood in range(512):
        if neighbourhood >> 4 & 1:
            KINDS[neighbourhood] = OPEN | 0b01010101 << 8
            for bearing in range(1, 8, 2):
                if not is_open_towards(neighbourhood, bearing - 1) or (
                    not is_open_towards(neighbourhood, bearing + 1)
                ):
                    continue
                if is_open_towards(neighbourhood, bearing):
                    KINDS[neighbourhood] |= 1 << (bearing ^ 4) << 8
                else:
                    KINDS[neighbourhood] |= 1 << bearing // 2


cdef void tabulate_turns() noexcept:
    """A taut path leaves on the other side of a corner, and one edge is within 45 degrees of its
    face of the wall. At an irregular cell it may go any way."""
    cdef int kind, corner, first, second, one, other
    for kind in range(32):
        for corner in range(4):
            for first in range(5):
                for second in range(5):
                    if kind >> corner & 1 and min(first, second) < 3:
                        one, other = (4 * corner + 4 + first) & 15, (4 * corner - second) & 15
                        TURNS.onward[kind][one] |= 1 << other
                        TURNS.onward[kind][other] |= 1 << one
        for one in range(16):
            if kind & IRREGULAR:
                TURNS.onward[kind][one] = ALL_HEADINGS
            TURNS.tangent[kind] |= TURNS.onward[kind][one]


tabulate_kinds()
tabulate_turns()


@cython.final
cdef class CornerGraph:
    def __cinit__(self, int width, int height):
        self.graph.width, self.graph.height, self.graph.turns = width + 2, height + 2, &TURNS

    cdef void read_map(self, AgentMap agent_map, const StepCosts* units) noexcept:
        """Look at an agent map's costs, steps and links. The planes stay as they are."""
        cdef Graph* graph = &self.graph
        cdef int number
        graph.planes, graph.step_costs = &agent_map.bit_grid.planes, units[0]
        if graph.planes.rule == NEVER:
            graph.step_costs.rates.lengths[DIAGONAL] = (
                units.rates.lengths[ALONG_X] + units.rates.lengths[ALONG_Y]
            )
            graph.step_costs.rates.offsets[DIAGONAL] = units.rates.offsets[ALONG_X]
        for number in range(8):
            graph.bearings[number].units = <int32_t>min(
                even_step(&graph.step_costs, 1, axis_of(direction_of_bearing(number))), <int64_t>FAR
            )

    cdef int classify_all(self) except -1:
        """The planes start clear, which is right for open ground, and unread within walls."""
        cdef Graph* graph = &self.graph
        cdef int32_t x, y, number, neighbourhood
        cdef Cell cell
        self.arrays = []
        graph.kinds = <uint8_t*>allocate(self.arrays, graph.width * graph.height)
        for number in range(8):
            lay_out(&graph.bearings[number], number, graph.width, graph.height, self.arrays)
        for y in range(graph.height):
            for x in range(graph.width):
                cell, neighbourhood = Cell(x - 1, y - 1), -1
                if inside(graph.planes.size, cell.x, cell.y):
                    neighbourhood = neighbourhood_at(graph.planes, cell)
                if neighbourhood == ALL_NINE_OPEN and not is_irregular(graph.planes, cell):
                    graph.kinds[y * graph.width + x] = OPEN
                elif neighbourhood:
                    self.classify(<Packed>y << 16 | x)
        for y in range(graph.height):
            for x in range(graph.width):
                if graph.kinds[y * graph.width + x] & VERTEX:
                    for number in range(0, 8, 2):
                        self.mark_hits(<Packed>y << 16 | x, number, True)
        return 0

    cdef bint has_changed(self, Packed cell) noexcept:
        """Whether a cell on the map needs `classify`."""
        cdef const Bearing* bearing
        cdef int number, known = kind_of(&self.graph, cell)
        for number in range(8):
            bearing = &self.graph.bearings[number]
            known |= (not get_bit(bearing.blocked, bit_along(bearing, cell))) << number << 8
        return known != present_kind(&self.graph, cell)

    cdef inline void classify(self, Packed cell) noexcept:
        cdef int kind = present_kind(&self.graph, cell), number
        cdef unsigned tangent = TURNS.tangent[kind & VERTEX]
        cdef Bearing* bearing
        cdef bint is_blocked
        cdef int64_t bit
        self.graph.kinds[padded_index(&self.graph, cell)] = kind & 0xFF
        for number in range(8):
            bearing, is_blocked = &self.graph.bearings[number], not kind >> 8 >> number & 1
            bit = bit_along(bearing, cell)
            put_bit(bearing.blocked, bit, is_blocked)
            put_bit(bearing.stops[0], bit, is_blocked | tangent >> (2 * number + 1) & 1)
            if not number & 1:
                put_bit(bearing.stops[1], bit, is_blocked | tangent >> ((2 * number - 1) & 15) & 1)

    cdef void mark_hits(self, Packed cell, int number, bint if_stop) noexcept:
        """Note how the runs end that reach a cell along a straight bearing."""
        cdef const Bearing* run = &self.graph.bearings[number]
        cdef const Bearing* diagonal
        cdef int64_t first = bit_along(run, cell), bit, end, across, stride
        cdef int side
        cdef bint is_hit
        if not kind_of(&self.graph, cell - run.step) & OPEN:
            return
        for side in range(2):
            end = first - 1 + steps_to_stop(run.stops[side], first - 1, INT32_MAX)
            if if_stop and end != first:
                continue
            diagonal = &self.graph.bearings[(number + 1 - 2 * side) & 7]
            bit, across, is_hit = first, bit_along(diagonal, cell), not get_bit(run.blocked, end)
            stride = across - bit_along(diagonal, cell - run.step)
            while True:
                bit, across = bit - 1, across - stride
                put_bit(diagonal.hits[side], across, is_hit)
                if get_bit(run.stops[side], bit):
                    break


cdef inline int present_kind(const Graph* graph, Packed packed) noexcept:
    """As in KINDS."""
    cdef Cell cell = unpack(packed)
    if not inside(graph.planes.size, cell.x, cell.y):
        return 0
    cdef int kind = KINDS[neighbourhood_at(graph.planes, cell)]
    return kind | IRREGULAR * is_irregular(graph.planes, cell)


cdef int lay_out(Bearing* bearing, int number, int64_t width, int64_t height, list owner) except -1:
    """Each line of cells along the bearing is a row of bits. Diagonals fill half of their rows."""
    cdef int dx = step_x(direction_of_bearing(number)), dy = step_y(direction_of_bearing(number))
    cdef bint is_by_x = dy == 0 or (dx != 0 and width < height)
    cdef int64_t pitch = width if is_by_x else height, lines = width + height - pitch
    bearing.step = dy * 0x10000 + dx
    if number & 1:
        bearing.per_x, bearing.per_y, lines = pitch, -dx * dy * pitch, width + height
    else:
        bearing.per_x, bearing.per_y = pitch * (not is_by_x), pitch * is_by_x
    bearing.origin = height * pitch if bearing.per_y < 0 else 0
    if is_by_x:
        bearing.per_x += dx
    else:
        bearing.per_y += dy
    bearing.origin += pitch - 1 if (dx if is_by_x else dy) < 0 else 0
    cdef size_t words = (lines + 1) * pitch // 64 + 2
    bearing.blocked = <uint64_t*>allocate(owner, (3 + (number & 1)) * words * sizeof(uint64_t))
    bearing.stops[0], bearing.stops[1] = bearing.blocked + words, bearing.blocked + 2 * words
    if number & 1:  # a diagonal's two octants can graze the same vertices
        bearing.hits[0], bearing.hits[1] = bearing.stops[1], bearing.blocked + 3 * words
        bearing.stops[1] = bearing.stops[0]
    return 0


cdef int add_edges(
    const Graph* graph, Packed cell, int headings, bint sees_past, Vector* edges
) except -1 nogil:
    """Append the edges from an open cell on some headings.

    With `sees_past`, a straight ray also goes on to the first vertex that either octant can graze.
    """
    cdef bint has_steps = kind_of(graph, cell) & IRREGULAR  # to its irregular neighbours
    cdef int32_t[8][2] runs  # by straight bearing and octant: the steps to its first stop
    cdef int32_t steps
    cdef const Bearing* bearing
    cdef int64_t bit
    cdef int number, side
    if has_steps:
        add_irregular_edges(graph, cell, edges)
    reserve(edges, 8 * (min(graph.width, graph.height) + 2), sizeof(Edge))
    cdef Edge* end = edges_of(edges) + edges.count
    for number in range(0, 8, 2):
        if (headings << 1 | headings >> 15) >> 2 * number & 7:
            bearing = &graph.bearings[number]
            bit = bit_along(bearing, cell)
            for side in range(2):
                runs[number][side] = steps_to_stop(bearing.stops[side], bit, INT32_MAX)
            if headings >> 2 * number & 1:
                steps = min(runs[number][0], runs[number][1])
                end += add_ray(graph, cell, number, bit, steps, has_steps, end)
            if sees_past:
                steps = max(runs[number][0], runs[number][1])
                end += add_ray(graph, cell, number, bit, steps, has_steps, end)
    for number in range(1, 8, 2):
        if headings >> (2 * number - 1) & 7:
            bearing = &graph.bearings[number]
            bit = bit_along(bearing, cell)
            steps = steps_to_stop(bearing.stops[0], bit, INT32_MAX)
            if headings >> 2 * number & 1:
                end += add_ray(graph, cell, number, bit, steps, has_steps, end)
            if steps > 1 and headings >> (2 * number - 1) & 1:
                end = add_octant(graph, cell, number, 0, bit, steps, runs[number - 1][0], end)
            if steps > 1 and headings >> (2 * number + 1) & 1:
                end = add_octant(graph, cell, number, 1, bit, steps, runs[(number + 1) & 7][1], end)
    edges.count = end - edges_of(edges)
    return 0


cdef inline bint add_ray(
    const Graph* graph, Packed cell, int number, int64_t bit, int32_t steps, bint has_steps,
    Edge* edge,
) noexcept nogil:
    """Write the edge to a stop, and say whether it is one."""
    cdef const Bearing* bearing = &graph.bearings[number]
    edge.cell, edge.heading = cell + steps * bearing.step, 2 * number
    edge.units[0] = edge.units[1] = <int32_t>min(<int64_t>steps * bearing.units, <int64_t>FAR)
    if has_steps and steps == 1 and kind_of(graph, edge.cell) & IRREGULAR:
        return False
    return not get_bit(bearing.blocked, bit + steps)


cdef inline Edge* add_octant(
    const Graph* graph, Packed cell, int number, int side, int64_t bit, int32_t steps,
    int32_t first_run, Edge* end,
) noexcept nogil:
    """Send a run to one side from each cell of a diagonal. Each must be shorter than all before.

    A run that ends in a wall is passed over, since a corner of that wall limits the next anyway.
    """
    cdef const Bearing* diagonal = &graph.bearings[number]
    cdef const Bearing* run = &graph.bearings[(number - 1 + 2 * side) & 7]
    cdef int64_t run_bit = bit_along(run, cell)
    cdef int64_t stride = bit_along(run, cell + diagonal.step) - run_bit
    cdef int32_t first = 1, most = first_run - 1, row, length
    cdef uint64_t rows
    while first < steps and most:
        rows = bits_from(diagonal.hits[side], bit + first)
        rows &= (<uint64_t>1 << min(<int32_t>WINDOW_BITS, steps - first)) - 1
        while rows:
            row = first + lowest_bit(rows)
            rows &= rows - 1
            length = steps_to_stop(run.stops[side], run_bit + row * stride, most)
            end.cell = cell + <Packed>row * diagonal.step + <Packed>length * run.step
            end.heading = 2 * number - 1 + 2 * side
            end.units[0] = end.units[1] = plain_units(graph, row, run, length)
            end += length <= most
            most = min(most, length - 1)
        first += WINDOW_BITS
    return end


cdef int add_irregular_edges(const Graph* graph, Packed cell, Vector* edges) except -1 nogil:
    cdef LinkSlice links
    cdef const Link* link
    cdef Edge edge
    cdef int number, way
    edge.heading = 0
    for number in range(8):
        edge.cell = cell + graph.bearings[number].step
        if kind_of(graph, edge.cell) & IRREGULAR:
            edge.units[0] = real_step(graph, cell, number)
            edge.units[1] = real_step(graph, edge.cell, number ^ 4)
            if min(edge.units[0], edge.units[1]) < FAR:
                (<Edge*>push(edges, sizeof(Edge)))[0] = edge
    for way in range(2):
        links = links_at(graph.planes.links, unpack(cell), way)
        for link in links.items[:links.count]:
            edge.cell = pack(link.other)
            edge.units[0] = units_of_link(graph, link.cell, link.other)
            edge.units[1] = units_of_link(graph, link.other, link.cell)
            if kind_of(graph, edge.cell) & OPEN and (way == 0 or edge.units[0] == FAR):
                (<Edge*>push(edges, sizeof(Edge)))[0] = edge
    return 0


cdef inline int32_t real_step(const Graph* graph, Packed start, int number) noexcept nogil:
    """The units of a step to an open neighbour, or FAR if it is closed."""
    cdef const Bearing* bearing = &graph.bearings[number]
    cdef const BitPlanes* planes = graph.planes
    cdef int direction = direction_of_bearing(number)
    if get_bit(bearing.blocked, bit_along(bearing, start) + 1):
        return FAR
    cdef int32_t left = index_of(planes.size, unpack(start))
    if planes.exits and not planes.exits[left] >> direction & 1:
        return FAR
    # Without diagonals, one stands for the two steps by way of a cell that is no vertex.
    if number & 1 and planes.rule == NEVER and IRREGULAR & (
        kind_of(graph, start + graph.bearings[number - 1].step)
        & kind_of(graph, start + graph.bearings[(number + 1) & 7].step)
    ):
        return FAR
    cdef int32_t entered = index_of(planes.size, unpack(start + bearing.step))
    return <int32_t>min(step_units(&graph.step_costs, left, entered, direction), <int64_t>FAR)
