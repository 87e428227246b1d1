"""Where agents can stand: a goal once it is moved off any wall, and the slots round it."""

from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._walls cimport cell_under, clamp_to_window, footprint_of, is_clear, window_at
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._moves cimport CLEAR
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.map._sight cimport sees

import numpy as np

cdef double CELL_INSET = 1e-6  # of a cell: keeps a point off the edge shared with a wall


cdef Point nearest_open_point(const Walls* walls, Point point) except *:
    """A point on a wall or off the map moves into the closest open cell."""
    cdef Cell cell = cell_under(walls, point)
    move_to_open(walls.planes, &cell)
    return clamp_to_window(walls, Size(1, 1), cell, point, CELL_INSET * walls.short_side)


def place_of_goal(AgentStore store not None, goal):
    """`nearest_open_point`, from and to an (x, y) pair."""
    cdef Point place = nearest_open_point(&store.walls, Point(goal[0], goal[1]))
    return place.x, place.y


def usable_slots(
    AgentStore store not None, center, const double[:, :] slots not None, double radius,
    double margin=0,
):
    """Which slots fit a disc, are `margin` from any wall, and can be seen from a goal's place."""
    cdef Size footprint = footprint_of(&store.walls, radius)
    cdef AgentMap fits = store.nav_map.agent_map(footprint.width, footprint.height, CLEAR)
    cdef Cell window = window_at(&store.walls, footprint, Point(center[0], center[1]))
    cdef Point slot
    cdef Py_ssize_t number
    move_to_open(&fits.bit_grid.planes, &window)
    usable = np.zeros(len(slots), dtype=np.bool_)
    cdef unsigned char[:] flags = usable.view(np.uint8)
    for number in range(len(slots)):
        slot = Point(slots[number, 0], slots[number, 1])
        flags[number] = is_clear(&store.walls, slot, max(radius, margin)) and sees(
            &fits.bit_grid.planes, window, window_at(&store.walls, footprint, slot)
        )
    return usable
