"""The way out for an agent that overlaps a wall, which never takes it across an older one.

Such an agent is not pushed, and follows its route exactly. The route keeps to cells that are open,
or that were open before a wall was built on the agent. `old_floors` holds those, by id.
"""

from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector
from fastmove.crowd._agents cimport FIRST_PLAN, NO_GUIDE, NO_LINK, Agent, AgentStore
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd._walls cimport (
    Walls, cell_under, clamp_to_window, footprint_of, is_clear, squared_distance, window_at,
    window_center
)
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport BitGrid, is_open, two_way_steps
from fastmove.paths.map._cells cimport Cell, Cells, Size, cell_of, cells_of, index_of
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.map._nearest cimport closest_cells
from fastmove.paths.map._regions cimport NO_REGION

import numpy as np

cdef double EXIT_MARGIN = 1.01  # radii from the wall that it aims for, so as to end clear
cdef double MIN_INSET = 0.05    # cells between a corner of the route and its cell's edges

cdef enum:
    NOT_FOUND = -1
    # An agent that is too wide for where it is looks for room among this many open cells, and
    # more in proportion to its own size.
    MAX_OPEN_CELLS = 1024


cdef int check_walls(MapTracker tracker, dict old_floors, Py_ssize_t id, bint is_placed) except -1:
    """Route an agent out of any wall, once a game has placed it or else has edited its map."""
    cdef AgentStore store = tracker.store
    cdef const Walls* walls = &tracker.kind.walls
    cdef Agent* agent = &store.agents[id]
    cdef bint was_in_wall = agent.in_wall
    agent.in_wall = not is_clear(walls, store.positions[id], store.radii[id])
    if not (agent.in_wall or was_in_wall):
        return 0
    agent.guide, agent.request, agent.link = NO_GUIDE, FIRST_PLAN, NO_LINK
    cdef BitGrid floor = old_floors.pop(id, None)
    if not agent.in_wall:
        return 0
    cdef Cell cell = cell_under(walls, store.positions[id])
    if is_placed or is_open(walls.planes, cell):
        floor = None
    elif is_open(&tracker.floor.planes, cell):
        floor = tracker.floor
    elif floor is not None and not is_open(&floor.planes, cell):
        floor = None
    if floor is not None:
        old_floors[id] = floor
    corners = np.array(find_exit(tracker.kind, store.positions[id], store.radii[id], floor))
    return store.set_route(id, <const Point*>address(corners), len(corners))


cdef list find_exit(Kind kind, Point point, double radius, BitGrid floor):
    """The corners as (x, y); none if there is no way."""
    cdef const Walls* walls = &kind.walls
    cdef Size footprint = footprint_of(walls, radius)
    cdef AgentMap fits = kind.nav_map.box_agent_map(footprint)
    cdef Cell cell = cell_under(walls, point), window = window_at(walls, footprint, point)
    cdef list cells = []
    if floor is None and not is_open(walls.planes, cell):
        if not move_out_of_solid(walls, point, &cell):
            return []
        cells.append(index_of(walls.planes.size, cell))
    if not is_open(&fits.bit_grid.planes, window):
        way = cells_to_fit(walls, fits, floor, point, cell)
        if way is None:
            return []
        cells += way
        cell = cell_of(walls.planes.size, cells[len(cells) - 1]) if cells else cell
        window = window_at(walls, footprint, window_center(walls, Size(1, 1), cell))
    cdef double inset = max(EXIT_MARGIN * radius, MIN_INSET * walls.short_side)
    corners = []
    for index in cells:  # straight across each edge, so that neighbours keep apart
        point = clamp_to_window(walls, Size(1, 1), cell_of(walls.planes.size, index), point, inset)
        corners.append((point.x, point.y))
    point = clamp_to_window(walls, footprint, window, point, EXIT_MARGIN * radius)
    return [*corners, (point.x, point.y)]


cdef bint move_out_of_solid(const Walls* walls, Point point, Cell* cell) except -1:
    """Move to the closest open cell, where ties go to the side that the point is on."""
    cdef Vector found = Vector(NULL, 0, 0)
    cdef Cells closest
    cdef Py_ssize_t number
    cdef double gap
    try:
        closest_cells(walls.planes, Cells(cell, 1), None, NO_REGION, &found)
        closest = cells_of(&found)
        for number in range(closest.count):
            gap = squared_gap(walls, point, closest.items[number])
            if number == 0 or gap < squared_gap(walls, point, cell[0]):
                cell[0] = closest.items[number]
        return found.count > 0
    finally:
        free_vector(&found)


cdef list cells_to_fit(const Walls* walls, AgentMap fits, BitGrid floor, Point point, Cell start):
    """The indices of the fewest cells from `start` to one where the agent fits, or None."""
    cdef Size size = walls.planes.size
    cdef Py_ssize_t spare = MAX_OPEN_CELLS + 16 * fits.footprint.width * fits.footprint.height
    cdef int32_t index, neighbour, best
    cdef int direction
    cdef bint is_in_wall  # once in the open, it stays there
    cdef Cell cell
    cdef dict parents = {index_of(size, start): None}
    cdef list ring = list(parents), inner, way = []
    while (best := closest_fit(walls, fits, point, ring)) == NOT_FOUND:
        if not ring or spare < 0:
            return None
        inner, ring = ring, []
        for index in inner:
            is_in_wall = floor is not None and not is_open(walls.planes, cell_of(size, index))
            for direction in range(4):
                cell = cell_of(size, index)
                if not two_way_steps(walls.planes, cell) >> direction & 1:
                    continue
                cell = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
                neighbour = index_of(size, cell)
                if neighbour not in parents and (
                    is_open(walls.planes, cell) or is_in_wall and is_open(&floor.planes, cell)
                ):
                    parents[neighbour] = index
                    ring.append(neighbour)
                    spare -= is_open(walls.planes, cell)
    while parents[best] is not None:
        way.append(best)
        best = parents[best]
    return way[::-1]


cdef int32_t closest_fit(const Walls* walls, AgentMap fits, Point point, list ring) except -2:
    cdef Size size = walls.planes.size
    cdef int32_t index, best = NOT_FOUND
    cdef Cell cell
    for index in ring:
        cell = cell_of(size, index)
        if is_open(
            &fits.bit_grid.planes,
            window_at(walls, fits.footprint, window_center(walls, Size(1, 1), cell)),
        ) and (
            best == NOT_FOUND
            or squared_gap(walls, point, cell) < squared_gap(walls, point, cell_of(size, best))
        ):
            best = index
    return best


cdef inline double squared_gap(const Walls* walls, Point point, Cell cell) noexcept:
    return squared_distance(point, window_center(walls, Size(1, 1), cell))
