"""The queries of a Grid. Each checks its arguments, takes the map's lock, and runs a kernel."""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport INT64_MAX, uint8_t

from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport Path, new_path
from fastmove.paths._solve cimport solve
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitGrid, BitPlanes, is_open, legal_moves
from fastmove.paths.map._cells cimport (
    CellList, inside, is_plain_cell, read_cell, read_cells, steps_between
)
from fastmove.paths.map._hexes cimport SQUARES, Layout, cell_along, is_side
from fastmove.paths.map._links cimport link_between
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.map._regions cimport MARKED_REGIONS, Regions
from fastmove.paths.search._corners cimport direction_between
from fastmove.paths.search._query cimport Answer, Ties, set_default_options
from fastmove.paths.search._searcher cimport Searcher
from fastmove.paths.sight._line cimport sees

import numpy as np

from fastmove._base import checks, limits

cdef object ndarray = np.ndarray
cdef object BOOL = np.dtype(np.bool_)
cdef tuple TIES = ("any", "turns", "line")


cdef int read_agent_size(object agent_size) except -1:
    if type(agent_size) is int and agent_size == 1:
        return 1
    return checks.integer("agent_size", agent_size, 1, limits.MAX_SIDE)


cdef int read_options(Query* query, nearest, max_expanded, method, ties) except -1:
    set_default_options(query)
    if nearest is not False:
        query.nearest = nearest is True or checks.flag("nearest", nearest)
    if max_expanded is not None:
        query.max_expanded = min(checks.integer("max_expanded", max_expanded, 0), INT64_MAX)
    if type(method) is not str or <str>method != "auto":
        query.astar = checks.choice("method", method, ("auto", "astar")) == "astar"
    if type(ties) is not str or <str>ties != "any":
        query.ties = <Ties><int>TIES.index(checks.choice("ties", ties, TIES))
    return 0


cdef object read_one_or_many(str name, object value, Size size, Cell* single, Cells* cells):
    """Keep the result, which owns the cells. A plain one goes in `single`, and makes no array."""
    cdef CellList listed
    if is_plain_cell(value):
        single[0], cells[0] = read_cell(name, value, size), Cells(single, 1)
        return None
    listed = read_cells(name, value, size)
    cells[0] = listed.cells
    return listed


cdef object read_blocked(Query* query, object blocked, Size size):
    """Keep the result, which owns the cells. A mask is not copied, so read this argument last."""
    cdef CellList listed
    cdef Py_buffer view
    if type(blocked) is tuple and not blocked:
        return None
    if type(blocked) is ndarray and blocked.dtype is BOOL:
        PyObject_GetBuffer(blocked, &view, PyBUF_RECORDS_RO)
        if view.ndim == 2 and view.shape[0] == size.height and view.shape[1] == size.width:
            if view.strides[0] == size.width and view.strides[1] == 1:
                query.blocked.mask = <const uint8_t*>view.buf
        PyBuffer_Release(&view)
        if query.blocked.mask != NULL:
            return blocked
    listed = read_cells("blocked", blocked, size)
    query.blocked.cells = listed.cells
    return listed


cdef Path find(NavMap nav_map, Query* query, Cell start, Cells goals, agent_size, blocked):
    cdef int side = read_agent_size(agent_size)
    cdef Answer answer
    blocked = read_blocked(query, blocked, nav_map.size)
    nav_map.lock.acquire()
    try:
        nav_map.ask_for_paths(query, nav_map.square_agent_map(side))
        solve(<Searcher>nav_map.searcher(), query, start, goals, &answer)
        return new_path(answer.outcome, answer.cost, answer.expanded, answer.corners)
    finally:
        nav_map.lock.release()


def find_path(
    NavMap nav_map not None, start, goal, agent_size, blocked, nearest, max_expanded, method, ties
):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef Cell last = read_cell("goal", goal, nav_map.size)
    cdef Query query
    read_options(&query, nearest, max_expanded, method, ties)
    return find(nav_map, &query, first, Cells(&last, 1), agent_size, blocked)


def find_path_to_any(
    NavMap nav_map not None, start, goals, agent_size, blocked, nearest, max_expanded, method, ties
):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef CellList ends = read_cells("goals", goals, nav_map.size)
    cdef Query query
    read_options(&query, nearest, max_expanded, method, ties)
    return find(nav_map, &query, first, ends.cells, agent_size, blocked)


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
        found = move_to_open(&nav_map.terrain.bit_grid.planes, &target)
    return (target.x, target.y) if found else None


def neighbours(NavMap nav_map not None, cell):
    cdef Cell center = read_cell("cell", cell, nav_map.size), other
    cdef Layout layout = nav_map.terrain.passages.layout
    cdef int heading, heading_count = 4 if layout == SQUARES else 8
    found = []
    for heading in range(heading_count):
        other = cell_along(layout, center, heading)
        if is_side(layout, heading) and inside(nav_map.size, other.x, other.y):
            found.append((other.x, other.y))
    return found


def line_of_sight(NavMap nav_map not None, a, b):
    cdef Cell first = read_cell("a", a, nav_map.size), last = read_cell("b", b, nav_map.size)
    nav_map.lock.acquire()
    visible = sees(&nav_map.terrain.bit_grid.planes, first, last)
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
    return is_open(planes, end) and link_between(planes.links, start, end) != NULL


def would_disconnect(NavMap nav_map not None, cells, starts, goals):
    cdef CellList walls = read_cells("cells", cells, nav_map.size)
    cdef CellList sources = read_cells("starts", starts, nav_map.size)
    cdef CellList ends = read_cells("goals", goals, nav_map.size)
    cdef Regions regions = Regions()
    cdef Py_ssize_t before = 0
    cdef AgentMap whole_map
    cdef BitGrid probed
    cdef Py_ssize_t number
    with nav_map.lock:
        whole_map = nav_map.square_agent_map(1)
        whole_map.regions.refresh(&whole_map.bit_grid.planes)
        before = count_connected(whole_map.regions, sources.cells, ends.cells)
        probed = whole_map.bit_grid.copy()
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
