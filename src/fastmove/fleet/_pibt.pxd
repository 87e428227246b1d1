cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base.vector cimport Vector
from fastmove.fleet._distances cimport UNREACHABLE, DistanceTable, table_rise
from fastmove.fleet._graph cimport NO_CELL, Graph, Moves, cost_of
from fastmove.fleet._label_cache cimport CACHE_SIDE, LabelCache
from fastmove.paths.map._cells cimport Cell


cdef enum Role:  # among companions, which are agents with the same goal
    EQUAL
    OVERDUE       # they make way for it
    HOLDING_BACK  # for one that is overdue: it waits, and prefers to be pushed away from its goal


cdef struct Agent:
    int32_t cell
    int32_t target  # its cell in the next turn; NO_CELL until that is decided
    float rise      # how much farther that is from where it is going, unless the move was forced
    int32_t goal    # or, in a flow field, the cell that the field points to; or NO_CELL
    # These five are of the present turn. The flags are bytes so that an agent fits a cache line.
    int32_t preferred    # the next cell of its detour or its way; or NO_CELL
    uint8_t has_detour
    uint8_t role         # a Role
    uint8_t gave_way     # whether one of higher priority pushed it, or took its best move
    uint8_t is_queueing  # whether its push cornered a companion
    Cell corner          # the top left cell of its label cache
    # It has a table, a field or neither. The owner of the agents keeps them alive.
    void* table            # a DistanceTable
    const uint8_t* labels  # the table's
    const Graph* graph     # the table's, if it has no diagonals
    const double* field    # a FlowField's distances, or its heights


cdef struct Site:  # of one cell. Each is an agent's number plus 1, or 0
    int32_t occupant
    int32_t claimant  # for the next turn; or CLOSED


cdef enum:
    CLOSED = -1  # nobody may enter


cdef struct Option:
    double rank  # the least goes first
    int32_t cell
    int32_t direction
    float rise


cdef struct Choice:  # an agent that is choosing its move
    int32_t agent
    int32_t partner   # whom it pulls along, to trade places at a junction; or NOBODY
    Py_ssize_t first  # of its options
    Py_ssize_t next
    Py_ssize_t end


@cython.final
cdef class Pibt:
    cdef const Graph* graph        # the owner keeps it alive
    cdef Agent* agents
    cdef LabelCache* label_caches  # by agent
    cdef Site* sites
    cdef int32_t* trapped          # by agent: the first non-companion that it cornered; or NOBODY
    # By agent: its goal cell, a number below NO_CELL that equal fields share, or NO_CELL.
    cdef int32_t* destinations
    cdef uint8_t* is_shut_out      # by agent: whether closed cells keep it from its goal
    cdef uint64_t random
    cdef bint shares_goals
    cdef int64_t work              # moves chosen, and cells of corridors looked along
    cdef list arrays
    cdef Choice* choices           # a stack, as deep as there are agents
    cdef Vector options            # of Option: each choice marks its own range, so `count` is 0

    cdef void place(self, int32_t agent, int32_t cell) noexcept
    cdef bint force(self, int32_t agent, int32_t cell) noexcept
    cdef bint give_way(self, int32_t number, int32_t cell) except -1
    cdef bint decide_all(self, const int32_t* order, Py_ssize_t count) except -1
    cdef void advance(self, int32_t agent) noexcept
    cdef void cancel(self, int32_t agent) noexcept

    cdef inline bint are_companions(self, int32_t first, int32_t second) noexcept:
        return self.destinations[first] == self.destinations[second] != NO_CELL

    cdef inline void prefetch_choice(self, int32_t agent) noexcept
    cdef inline bint decide(self, int32_t root) except -1
    cdef inline void note_cornered(self, int32_t root, int32_t number) noexcept
    cdef inline int begin_choice(self, Choice* choice, int32_t number, int32_t pusher) except -1
    cdef inline bint has_undecided_agent(self, int32_t cell) noexcept
    cdef inline bint may_push_back(self, int32_t pusher, int32_t number) noexcept
    cdef inline uint32_t labels_round(self, int32_t number, Cell cell) noexcept
    cdef inline int32_t try_options(self, Choice* choice) noexcept
    cdef inline bint claim(self, int32_t agent, int32_t cell, int direction) noexcept
    cdef inline bint goes(self, int32_t start, int32_t end) noexcept
    cdef int32_t swap_partner(self, int32_t agent, int32_t best) except -2
    cdef bint must_swap(
        self, int32_t pusher, int32_t pushed, int32_t behind, int32_t ahead
    ) except -1
    cdef bint can_back_away(self, int32_t behind, int32_t ahead) noexcept
    cdef inline int ways_on(self, int32_t behind, int32_t cell, int32_t* onward) noexcept


cdef inline void give_table(Agent* agent, DistanceTable table) noexcept:
    agent.goal, agent.table, agent.labels = table.goal, <void*>table, table.labels
    agent.graph, agent.field = table.graph, NULL
    agent.corner = Cell(-CACHE_SIDE, 0)  # off the map, so that its label cache is filled again
    if table.graph.has_diagonals:
        agent.graph = NULL


cdef inline void give_no_goal(Agent* agent) noexcept:
    agent.goal, agent.table, agent.labels, agent.field = NO_CELL, NULL, NULL, NULL


cdef inline double rise(
    const Graph* graph, const Agent* agent, int32_t here, int32_t there
) except? -2:
    """How much farther a cell's neighbour is from where an agent is going."""
    if agent.table != NULL:
        return table_rise(agent.table, agent.labels, agent.graph == graph, here, there)
    if agent.field == NULL:
        return 0
    return finite(agent.field[there]) - finite(agent.field[here])


cdef inline bint is_far(const Agent* agent) except -1:
    """Whether its table counts its next move at the least cost."""
    return (
        agent.table != NULL and agent.labels == NULL
        and (<DistanceTable>agent.table).is_far(agent.cell)
    )


cdef inline bint beats_waiting(const Graph* graph, const Agent* agent, const Moves* move) except -1:
    """Whether an agent would rather make a move than stay. A table counts the cost of a move."""
    cdef double change = rise(graph, agent, agent.cell, move.cell)
    if agent.field != NULL or is_far(agent):
        return change < 0
    return change + cost_of(graph, move) < graph.least_cost


cdef inline double finite(double distance) noexcept nogil:
    return distance if distance < INFINITY else 1024.0 * UNREACHABLE
