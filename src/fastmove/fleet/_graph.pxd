from libc.math cimport rint
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base.bits cimport lowest_bit
from fastmove._base.vector cimport count_below
from fastmove.paths.map._cells cimport Cell, Size, cell_of, steps_between
from fastmove.paths.map._moves cimport NOWHERE, direction_of


# In this package a *cell* is its index, y * width + x.


cdef enum:
    NO_CELL = -1
    NOBODY = -1
    NEVER_READ = -1
    LEAST_COST = 16  # units in the cheapest cell, on a map with costs or stretched steps
    MAX_CELL_COST = LEAST_COST << 16
    MAX_MOVE_COST = MAX_CELL_COST << 4  # room for long steps; a way's sum still fits a priority
    LENGTH_BITS = 12                    # of fraction in a length, which is finer than any cost


cdef enum:  # the bits of a cell's flags
    LINK_OUT = 1
    LINK_IN = 2
    OPEN = 4


cdef struct Graph:  # each pair of fields is for going forwards, then backwards
    Size size
    int32_t offsets[8]       # from a cell to its neighbour in each direction
    const uint8_t* steps[2]  # by cell: the bits of the directions of its neighbours
    const uint8_t* flags
    const int64_t* links[2]  # sorted, each as cell << 32 | other cell
    Py_ssize_t link_count
    const uint32_t* costs    # of each cell; NULL when all are `least_cost`
    uint32_t least_cost      # of a move
    uint32_t lengths[9]      # of a move by direction, over the shortest; set only if stretched
    bint is_mean             # whether a move pays for both its cells
    bint is_stretched        # whether steps along x and y differ in length
    bint has_diagonals
    bint has_one_way_moves
    bint is_uniform          # whether it has no costs, stretch, links or one-way steps


cdef struct Moves:  # an iterator over the moves from a cell
    int32_t cell   # where the latest leads
    int direction  # and its direction; NOWHERE for a link to a cell that is no neighbour
    int32_t origin
    int steps
    const int64_t* link
    const int64_t* end


cdef class MoveGraph:
    cdef Graph graph
    cdef readonly object planes  # (3, height, width): the steps both ways, and the flags
    cdef readonly object costs   # or None
    cdef readonly object links   # (2, count)
    cdef object rules            # the map's StepRules, or None
    cdef int32_t diagonal_cells  # the open cells that have a diagonal step
    cdef int32_t one_way_cells   # and those that have a step with no opposite
    cdef int64_t edits_seen      # the journal's count when it last matched its map, or NEVER_READ
    cdef double cost_scale       # the map's at that time

    cdef MoveGraph copy(self)
    cdef int set_rules(self, rules) except -1
    cdef void set_planes(self, planes) noexcept
    cdef void set_costs(self, costs) noexcept
    cdef void set_links(self, links) noexcept
    cdef void count_cells(self, Py_ssize_t first, Py_ssize_t end, int change) noexcept
    cdef void classify(self) noexcept
    cpdef MoveGraph without(self, cells)


cdef object sorted_links(keys)


cdef inline uint32_t cost_units(double cost) noexcept nogil:
    """Of a cost that has been scaled."""
    return <uint32_t>rint(min(max(cost, <double>LEAST_COST), <double>MAX_CELL_COST))


cdef inline uint32_t move_cost(
    const Graph* graph, int32_t start, int32_t end, int direction
) noexcept nogil:
    """At least `least_cost`. The direction may be that of the move back."""
    cdef uint64_t cost = graph.least_cost
    if graph.costs != NULL:
        cost = graph.costs[end]
        if graph.is_mean:
            cost = (cost + graph.costs[start] + 1) >> 1
    if graph.is_stretched:
        cost = (cost * graph.lengths[direction] + (1 << LENGTH_BITS - 1)) >> LENGTH_BITS
        cost = min(cost, <uint64_t>MAX_MOVE_COST)
    return <uint32_t>cost


cdef inline uint32_t cost_of(const Graph* graph, const Moves* move) noexcept nogil:
    """Of the latest move of a forward iterator."""
    return move_cost(graph, move.origin, move.cell, move.direction)


cdef inline Moves moves_of(const Graph* graph, int32_t cell, bint backward) noexcept nogil:
    """A closed cell has steps out of it, so that an agent who is built over can leave."""
    cdef Moves moves = Moves(cell, NOWHERE, cell, graph.steps[backward][cell], NULL, NULL)
    cdef Py_ssize_t count = graph.link_count
    if count and graph.flags[cell] >> backward & 1:
        moves.link = graph.links[backward] + count_below(
            graph.links[backward], count, <int64_t>cell << 32
        )
        moves.end = graph.links[backward] + count
    return moves


cdef inline bint next_move(const Graph* graph, Moves* moves) noexcept nogil:
    cdef Cell start, end
    if moves.steps:
        moves.direction = lowest_bit(moves.steps)
        moves.cell = moves.origin + graph.offsets[moves.direction]
        moves.steps &= moves.steps - 1
        return True
    if moves.link == moves.end or moves.link[0] >> 32 != moves.origin:
        return False
    moves.cell, moves.direction = moves.link[0] & 0xFFFFFFFFLL, NOWHERE
    moves.link += 1
    start, end = cell_of(graph.size, moves.origin), cell_of(graph.size, moves.cell)
    if steps_between(start, end) == 1:
        moves.direction = direction_of(end.x - start.x, end.y - start.y)
    return True


cdef inline bint has_move(const Graph* graph, int32_t start, int32_t end) noexcept nogil:
    cdef Moves moves = moves_of(graph, start, False)
    while next_move(graph, &moves):
        if moves.cell == end:
            return True
    return False


cdef inline bint is_diagonal(int direction) noexcept nogil:
    return direction & 4


cdef inline (int32_t, int32_t) crossed_cells(
    const Graph* graph, int32_t cell, int diagonal
) noexcept nogil:
    """The ends of the diagonal that crosses a diagonal move from a cell."""
    return cell + graph.offsets[diagonal & 3], cell + graph.offsets[(diagonal + 1) & 3]
