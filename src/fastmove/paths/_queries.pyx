"""The queries of a Grid. Each checks its arguments, takes the map's lock, and runs a kernel."""

from libc.stdint cimport INT64_MAX, int64_t

from fastmove._base.arrays cimport address
from fastmove._base.open_list cimport INDEX_MASK
from fastmove._base.vector cimport ints_of
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport Path, new_path
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitGrid, BitPlanes, is_open, legal_moves
from fastmove.paths.map._cells cimport (
    Cell, Cells, cell_of, index_of, inside, read_cell, read_cells, steps_between
)
from fastmove.paths.map._costs cimport Costs
from fastmove.paths.map._hexes cimport SQUARES, cell_along, is_side
from fastmove.paths.map._links cimport EXACT_UNIT, link_between
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.map._regions cimport MARKED_REGIONS, Regions
from fastmove.paths.search._astar cimport visit_within_budget
from fastmove.paths.search._corners cimport direction_between
from fastmove.paths.search._searcher cimport ANY_PATH, Answer, Searcher, Ties
from fastmove.paths.search._state cimport Search, arrival_at
from fastmove.paths.search.graph._graph_search cimport (
    BY_LINK, find_shortcuts, seed_graph, visit_graph
)
from fastmove.paths.sight._line cimport sees

import numpy as np

from fastmove._base import checks, limits
from fastmove.paths.results import Area

cdef tuple TIES = ("any", "turns", "line")


cdef int read_agent_size(object agent_size) except -1:
    if type(agent_size) is int and agent_size == 1:
        return 1
    return checks.integer("agent_size", agent_size, 1, limits.MAX_SIDE)


cdef Options read_options(CellList blocked, nearest, max_expanded, method, ties) except *:
    cdef Options options = Options(blocked.cells, nearest is True, False, INT64_MAX, ANY_PATH)
    if nearest is not False and nearest is not True:
        options.nearest = checks.flag("nearest", nearest)
    if max_expanded is not None:
        options.max_expanded = min(checks.integer("max_expanded", max_expanded, 0), INT64_MAX)
    if type(method) is not str or <str>method != "auto":
        options.astar = checks.choice("method", method, ("auto", "astar")) == "astar"
    if type(ties) is not str or <str>ties != "any":
        options.ties = <Ties><int>TIES.index(checks.choice("ties", ties, TIES))
    return options


cdef Path find(NavMap nav_map, Cell start, Cells goals, int agent_size, Options options):
    cdef Answer answer
    nav_map.lock.acquire()
    try:
        searcher = nav_map.searcher(nav_map.square_agent_map(agent_size), nav_map.landmark_table())
        searcher.solve(start, goals, &options, &answer)
        return new_path(answer.outcome, answer.cost, answer.expanded, answer.corners)
    finally:
        nav_map.lock.release()


def find_path(
    NavMap nav_map not None, start, goal, agent_size, blocked, nearest, max_expanded, method, ties
):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef Cell last = read_cell("goal", goal, nav_map.size)
    cdef CellList closed = read_cells("blocked", blocked, nav_map.size)
    cdef Options options = read_options(closed, nearest, max_expanded, method, ties)
    return find(nav_map, first, Cells(&last, 1), read_agent_size(agent_size), options)


def find_path_to_any(
    NavMap nav_map not None, start, goals, agent_size, blocked, nearest, max_expanded, method, ties
):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef CellList ends = read_cells("goals", goals, nav_map.size)
    cdef CellList closed = read_cells("blocked", blocked, nav_map.size)
    cdef Options options = read_options(closed, nearest, max_expanded, method, ties)
    return find(nav_map, first, ends.cells, read_agent_size(agent_size), options)


def connected(NavMap nav_map not None, a, b, agent_size):
    cdef Cell first = read_cell("a", a, nav_map.size), second = read_cell("b", b, nav_map.size)
    cdef int side = read_agent_size(agent_size)
    cdef AgentMap agent_map
    with nav_map.lock:
        agent_map = nav_map.square_agent_map(side)
        agent_map.regions.refresh(&agent_map.bit_grid.planes)
        return agent_map.regions.joins(first, Cells(&second, 1))


def nearest_walkable(NavMap nav_map not None, cell):
    cdef Cell target = read_cell("cell", cell, nav_map.size)
    cdef bint found = False
    with nav_map.lock:
        found = move_to_open(&nav_map.base_map.bit_grid.planes, &target)
    return (target.x, target.y) if found else None


def neighbours(NavMap nav_map not None, cell):
    cdef Cell center = read_cell("cell", cell, nav_map.size), other
    cdef int heading, heading_count = 4 if nav_map.passages.layout == SQUARES else 8
    found = []
    for heading in range(heading_count):
        other = cell_along(nav_map.passages.layout, center, heading)
        if is_side(nav_map.passages.layout, heading) and inside(nav_map.size, other.x, other.y):
            found.append((other.x, other.y))
    return found


def line_of_sight(NavMap nav_map not None, a, b):
    cdef Cell first = read_cell("a", a, nav_map.size), last = read_cell("b", b, nav_map.size)
    nav_map.lock.acquire()
    visible = sees(&nav_map.base_map.bit_grid.planes, first, last)
    nav_map.lock.release()
    return visible


def is_valid(NavMap nav_map not None, path, agent_size):
    cdef CellList listed = read_cells("path", path, nav_map.size)
    cdef const Cell* cells = listed.cells.items
    cdef int side = read_agent_size(agent_size)
    cdef const BitPlanes* planes
    cdef Py_ssize_t number
    with nav_map.lock:
        planes = &nav_map.square_agent_map(side).bit_grid.planes
        for number in range(1, listed.cells.count):
            if not can_move(planes, cells[number - 1], cells[number]):
                return False
        return listed.cells.count > 0 and is_open(planes, cells[0])


cdef bint can_move(const BitPlanes* planes, Cell start, Cell end) noexcept:
    if steps_between(start, end) == 1:
        if legal_moves(planes, start, False) >> direction_between(start, end) & 1:
            return True
    return is_open(planes, end) and link_between(
        planes.links, index_of(planes.size, start), index_of(planes.size, end)
    ) != NULL


def would_disconnect(NavMap nav_map not None, cells, starts, goals):
    cdef CellList walls = read_cells("cells", cells, nav_map.size)
    cdef CellList sources = read_cells("starts", starts, nav_map.size)
    cdef CellList ends = read_cells("goals", goals, nav_map.size)
    cdef Regions regions = Regions()
    cdef Py_ssize_t before = 0
    cdef BitGrid probed
    cdef Py_ssize_t number
    with nav_map.lock:
        nav_map.base_map.regions.refresh(&nav_map.base_map.bit_grid.planes)
        before = count_connected(nav_map.base_map.regions, sources.cells, ends.cells)
        probed = nav_map.base_map.bit_grid.copy()
        for number in range(walls.cells.count):
            probed.set_open(walls.cells.items[number], False)
        regions.refresh(&probed.planes)
    return count_connected(regions, sources.cells, ends.cells) < before


cdef Py_ssize_t count_connected(Regions regions, Cells starts, Cells goals) except -1:
    """How many starts can reach some goal."""
    cdef Py_ssize_t number, count = 0
    regions.mark(goals, True)
    for number in range(starts.count):
        count += regions.is_in(starts.items[number], MARKED_REGIONS)
    return count


# A cell at exactly the budget is in, although three steps of 0.1 come to more than 0.3.
cdef double ALLOWANCE = 1 + 1e-6


def reachable(NavMap nav_map not None, start, max_cost, agent_size, blocked):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef double budget = max_cost if checks.is_infinite(max_cost) else checks.number(
        "max_cost", max_cost, 0
    )
    cdef CellList closed = read_cells("blocked", blocked, nav_map.size)
    cdef int side = read_agent_size(agent_size)
    cdef Searcher searcher
    cdef Search* search
    with nav_map.lock:
        searcher = nav_map.searcher(nav_map.square_agent_map(side), None)
        search = &searcher.search
        if search.planes.exits != NULL:
            searcher.use_exact_costs(False)
        budget *= ALLOWANCE * search.step_costs.lengths[0]
        search.budget = <int64_t>budget if budget < <double>INT64_MAX else INT64_MAX
        search.visited.count = 0
        try:
            searcher.close_blocked(closed.cells, first, Cells(NULL, 0))
            searcher.begin(first, False)
            search.heuristic.straight = search.heuristic.saving = 0
            if search.planes.exits == NULL:
                searcher.seed(first)
                searcher.run_kernel(visit_within_budget, INT64_MAX)
            else:
                find_shortcuts(search)
                seed_graph(search, Cells(&first, 1))
                searcher.run_kernel(visit_graph, INT64_MAX)
        finally:
            searcher.reopen_blocked()
        return visited_area(search, nav_map.costs)


cdef object visited_area(const Search* search, Costs map_costs):
    cdef Py_ssize_t row, count = search.visited.count
    cdef int64_t index
    cells, parents = np.empty((count, 2), dtype=np.int32), np.empty((count, 2), dtype=np.int32)
    costs, hops = np.empty(count), []
    cdef Cell* cell_data = <Cell*>address(cells)
    cdef Cell* parent_data = <Cell*>address(parents)
    cdef double* cost_data = <double*>address(costs)
    for row in range(count):
        index = ints_of(&search.visited)[row]
        cell_data[row] = cell_of(search.planes.size, index)
        parent_data[row] = cell_of(search.planes.size, search.nodes[index].link & INDEX_MASK)
        if search.planes.exits == NULL:
            cost_data[row] = map_costs.from_units(search.nodes[index].cost)
        else:
            cost_data[row] = search.nodes[index].cost / <double>EXACT_UNIT
            if arrival_at(&search.nodes[index]) == BY_LINK:
                hops.append(row)
    size = search.planes.size.width, search.planes.size.height
    return Area(size, cells, costs, parents, frozenset(hops))
