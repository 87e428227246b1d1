# A question put to a map, and its answer. A query is filled in once, under the map's lock, and the
# kernels only read it.

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t, uint8_t

from fastmove._base.bits cimport lowest_bit
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open, neighbourhood_at
from fastmove.paths.map._cells cimport Cell, Cells, Size, index_of, same_cell
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.map._journal cimport Journal
from fastmove.paths.map._moves cimport NOWHERE


cdef enum Ties:  # in the order of TIES in _queries.pyx
    ANY_PATH, FEWEST_TURNS, NEAR_LINE


cdef struct Blocked:  # cells that are closed for one question, in either of two forms
    Cells cells
    const uint8_t* mask  # by index; or NULL
    Cell spared[2]       # these stay open, whatever the mask says


cdef struct Query:
    # The options. Kernels read only the mask of `blocked`, by window: see _blocking.pyx.
    Blocked blocked
    bint nearest
    bint astar              # search by A* over cells, whatever the map
    Ties ties
    int64_t max_expanded    # INT64_MAX for no limit
    # The agent map, whose fields these are. The objects are borrowed.
    const BitPlanes* planes
    void* regions
    const void* tree        # of cuts, on a map with these moves or more; or NULL
    void* landmarks         # a LandmarkTable, or NULL
    const Journal* journal  # NULL if every edit comes with a new key
    uint64_t key
    Size footprint
    bint is_marked
    bint is_regular
    bint prefers_blocks     # to jumps, though it is regular
    int32_t cost_offset     # in indices
    StepCosts step_costs    # by window: the offset is added already


cdef enum Outcome:
    RAISED = -1                           # an exception is set
    UNREACHABLE, FOUND, NEAREST, GAVE_UP  # the members of Status, in its order


cdef struct Answer:
    Outcome outcome
    double cost
    int64_t expanded
    int64_t work   # in cells of a block. With no path, it depends on what the map has cached
    Cells corners  # in the searcher's memory, until its next search


cdef inline void set_default_options(Query* query) noexcept nogil:
    query.blocked.cells, query.blocked.mask = Cells(NULL, 0), NULL
    query.blocked.spared[0] = query.blocked.spared[1] = Cell(-1, -1)
    query.nearest = query.astar = False
    query.ties, query.max_expanded = ANY_PATH, INT64_MAX


cdef inline void set_map(Query* query, AgentMap agent_map) noexcept:
    """The agent map has caught up with all edits, and outlives the query."""
    query.planes, query.regions = &agent_map.bit_grid.planes, <void*>agent_map.regions
    query.landmarks, query.journal, query.key = NULL, &agent_map.terrain.journal, agent_map.key
    query.footprint, query.is_regular = agent_map.footprint, agent_map.is_regular
    query.prefers_blocks = False
    query.tree, query.is_marked = NULL, agent_map.is_marked
    query.cost_offset = index_of(query.planes.size, agent_map.cost_offset)
    set_units(query, &agent_map.terrain.costs.step_costs)


cdef inline void set_units(Query* query, const StepCosts* units) noexcept nogil:
    query.step_costs = units[0]
    if units.cells != NULL:
        query.step_costs.cells += query.cost_offset


cdef inline bint is_blocked(const Query* query, Cell cell) noexcept nogil:
    cdef const Blocked* blocked = &query.blocked
    return blocked.mask != NULL and blocked.mask[index_of(query.planes.size, cell)] != 0 and not (
        same_cell(cell, blocked.spared[0]) or same_cell(cell, blocked.spared[1])
    )


cdef inline bint is_free(const Query* query, Cell cell) noexcept nogil:
    return is_open(query.planes, cell) and not is_blocked(query, cell)


cdef inline int free_neighbourhood(const Query* query, Cell cell) noexcept nogil:
    """As `neighbourhood_at`, less the blocked cells."""
    cdef int neighbourhood = neighbourhood_at(query.planes, cell), bit
    cdef int untested = 0 if query.blocked.mask == NULL else neighbourhood
    while untested:
        bit = lowest_bit(untested)
        untested &= untested - 1
        neighbourhood ^= is_blocked(query, Cell(cell.x + bit % 3 - 1, cell.y + bit // 3 - 1)) << bit
    return neighbourhood


cdef inline int free_moves(const Query* query, Cell cell, bint backward) noexcept nogil:
    """As `legal_moves`, with the blocked cells for walls."""
    cdef const BitPlanes* planes = query.planes
    cdef int moves = planes.moves.onward[NOWHERE][free_neighbourhood(query, cell)]
    if planes.exits == NULL:
        return moves
    return moves & (planes.entries if backward else planes.exits)[index_of(planes.size, cell)]
