"""Where agents can stand: the places that a goal means, and the slots round one.

A goal on a wall means the closest open cell. Agents that cannot reach that may still reach another
side of the same wall, so the goal also has a place on each side that lies in another region. None
of this depends on where the agents are, so it need not be saved.
"""

from libc.stdint cimport int32_t

from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._sight cimport find_window
from fastmove.crowd._walls cimport cell_under, clamp_to_window, footprint_of, is_clear, window_at
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Cell, Size, inside, steps_between
from fastmove.paths.map._moves cimport CLEAR, step_x, step_y
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.map._regions cimport NO_REGION
from fastmove.paths.map._sight cimport sees

import numpy as np

cdef double CELL_INSET = 1e-6  # of a cell: keeps a point off the edge shared with a wall

cdef enum:
    SIDE_REACH = 4  # cells: how much farther from a goal than its closest side another may be


cdef Point nearest_open_point(const Walls* walls, Point point) except *:
    """A point on a wall or off the map moves into the closest open cell."""
    cdef Cell cell = cell_under(walls, point)
    move_to_open(walls.planes, &cell)
    return moved_into(walls, cell, point)


cdef list other_sides(const Walls* walls, AgentMap fits, Point goal):
    """A goal's places besides `nearest_open_point`, as (x, y): the closest in each other region."""
    cdef Cell center = cell_under(walls, goal), closest = center, cell
    cdef Point place
    cdef list sides = [], places = []
    if is_open(walls.planes, center):
        return places
    move_to_open(walls.planes, &closest)
    cdef int32_t reach = steps_between(center, closest) + SIDE_REACH
    cdef int direction
    for direction in range(8):
        cell = center
        if cross_wall(walls, direction, reach, &cell):
            sides.append(((cell.x - center.x) ** 2 + (cell.y - center.y) ** 2, cell.x, cell.y))
    fits.regions.refresh(&fits.bit_grid.planes)
    regions = {NO_REGION, region_over(fits, closest)}
    for _, cell.x, cell.y in sorted(sides):
        if (region := region_over(fits, cell)) not in regions:
            regions.add(region)
            place = moved_into(walls, cell, goal)
            places.append((place.x, place.y))
    return places


cdef bint cross_wall(const Walls* walls, int direction, int32_t reach, Cell* cell) noexcept:
    """Go straight on to the first open cell, and say whether there is one within `reach` steps."""
    for _ in range(reach):
        cell[0] = Cell(cell.x + step_x(direction), cell.y + step_y(direction))
        if not inside(walls.planes.size, cell.x, cell.y):
            return False
        if is_open(walls.planes, cell[0]):
            return True
    return False


cdef int32_t region_over(AgentMap fits, Cell cell) noexcept:
    """The region of an open window that covers a cell, or NO_REGION."""
    cdef int32_t x, y
    for y in range(max(0, cell.y - fits.footprint.height + 1), cell.y + 1):
        for x in range(max(0, cell.x - fits.footprint.width + 1), cell.x + 1):
            if is_open(&fits.bit_grid.planes, Cell(x, y)):
                return fits.regions.region_at(Cell(x, y))
    return NO_REGION


cdef inline Point moved_into(const Walls* walls, Cell cell, Point point) noexcept:
    return clamp_to_window(walls, Size(1, 1), cell, point, CELL_INSET * walls.short_side)


cdef AgentMap map_for(AgentStore store, double radius):
    cdef Size footprint = footprint_of(&store.walls, radius)
    return store.nav_map.agent_map(footprint.width, footprint.height, CLEAR)


def place_of_goal(AgentStore store not None, goal, start, double radius):
    """The place of a goal that is in the same region as `start`, or else the closest."""
    cdef const Walls* walls = &store.walls
    cdef AgentMap fits = map_for(store, radius)
    cdef Point point = Point(goal[0], goal[1]), origin = Point(start[0], start[1]), place
    cdef Cell window
    if find_window(walls, &fits.bit_grid.planes, fits.footprint, origin, &window):
        for place.x, place.y in other_sides(walls, fits, point):
            if region_over(fits, cell_under(walls, place)) == fits.regions.region_at(window):
                return place.x, place.y
    place = nearest_open_point(walls, point)
    return place.x, place.y


def usable_slots(
    AgentStore store not None, center, const double[:, :] slots not None, double radius,
    double margin=0,
):
    """Which slots fit a disc, are `margin` from any wall, and can be seen from a goal's place."""
    cdef AgentMap fits = map_for(store, radius)
    cdef Cell window = window_at(&store.walls, fits.footprint, Point(center[0], center[1]))
    cdef Point slot
    cdef Py_ssize_t number
    move_to_open(&fits.bit_grid.planes, &window)
    usable = np.zeros(len(slots), dtype=np.bool_)
    cdef unsigned char[:] flags = usable.view(np.uint8)
    for number in range(len(slots)):
        slot = Point(slots[number, 0], slots[number, 1])
        flags[number] = is_clear(&store.walls, slot, max(radius, margin)) and sees(
            &fits.bit_grid.planes, window, window_at(&store.walls, fits.footprint, slot)
        )
    return usable
