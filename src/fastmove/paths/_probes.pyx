"""Questions about a map that need no search."""

from fastmove.paths._atlas cimport Atlas
from fastmove.paths._cells cimport Cell, CellList, Cells, read_cell, read_cells, steps_between
from fastmove.paths._chart cimport Chart
from fastmove.paths._closest cimport move_to_open
from fastmove.paths._queries cimport read_agent_size
from fastmove.paths._regions cimport NO_REGION, Regions
from fastmove.paths._sight cimport sees
from fastmove.paths._terrain cimport Board, Terrain, can_step, is_open
from fastmove.paths._trail cimport heading


def connected(Atlas atlas not None, a, b, agent_size):
    cdef Cell first = read_cell("a", a, atlas.size), second = read_cell("b", b, atlas.size)
    cdef int side = read_agent_size(agent_size)
    cdef Chart chart
    with atlas.lock:
        chart = atlas.square_chart(side)
        chart.regions.refresh(&chart.terrain.board)
        return chart.regions.joins(first, Cells(&second, 1))


def nearest_walkable(Atlas atlas not None, cell):
    cdef Cell target = read_cell("cell", cell, atlas.size)
    with atlas.lock:
        return (target.x, target.y) if move_to_open(&atlas.ground.terrain.board, &target) else None


def line_of_sight(Atlas atlas not None, a, b):
    cdef Cell first = read_cell("a", a, atlas.size), last = read_cell("b", b, atlas.size)
    atlas.lock.acquire()
    visible = sees(&atlas.ground.terrain.board, first, last)
    atlas.lock.release()
    return visible


def is_valid(Atlas atlas not None, path, agent_size):
    cdef CellList listed = read_cells("path", path, atlas.size)
    cdef const Cell* cells = listed.cells.items
    cdef int side = read_agent_size(agent_size)
    cdef const Board* board
    cdef Py_ssize_t number
    with atlas.lock:
        board = &atlas.square_chart(side).terrain.board
        for number in range(1, listed.cells.count):
            if steps_between(cells[number - 1], cells[number]) != 1 or not can_step(
                board, cells[number - 1], heading(cells[number - 1], cells[number])
            ):
                return False
        return listed.cells.count > 0 and is_open(board, cells[0])


def would_disconnect(Atlas atlas not None, cells, starts, goals):
    cdef CellList walls = read_cells("cells", cells, atlas.size)
    cdef CellList sources = read_cells("starts", starts, atlas.size)
    cdef CellList ends = read_cells("goals", goals, atlas.size)
    cdef Regions regions = Regions()
    cdef Terrain probed
    cdef Py_ssize_t number
    with atlas.lock:
        atlas.ground.regions.refresh(&atlas.ground.terrain.board)
        before = count_served(atlas.ground.regions, sources.cells, ends.cells)
        probed = atlas.ground.terrain.copy()
    for number in range(walls.cells.count):
        probed.set_open(walls.cells.items[number], False)
    regions.refresh(&probed.board)
    return count_served(regions, sources.cells, ends.cells) < before


cdef Py_ssize_t count_served(Regions regions, Cells starts, Cells goals) except -1:
    """How many starts share a region with some goal."""
    cdef Py_ssize_t number, count = 0
    served = {regions.region_at(goals.items[number]) for number in range(goals.count)}
    served.discard(NO_REGION)
    for number in range(starts.count):
        count += regions.region_at(starts.items[number]) in served
    return count
