"""Where agents can stand: the places that stand in for a goal, and the slots round it.

A *place* is a position closest to a goal at which the square round a disc fits, as for
`Grid.find_route(nearest=True)`. Several may tie, as they do on both sides of a wall's middle.
"""

from fastmove._base._points cimport points_of
from fastmove._base.vector cimport free_vector
from fastmove.crowd._sight cimport find_window
from fastmove.crowd._walls cimport (
    ROUNDING, cell_under, clamp_to_window, footprint_of, in_windows, is_clear, window_at
)
from fastmove.paths._solve cimport solve
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Size, append_cell, cells_of, same_cell
from fastmove.paths.map._nearest cimport move_to_open
from fastmove.paths.map._regions cimport MARKED_REGIONS, NO_REGION
from fastmove.paths.routes._closest cimport closest_positions
from fastmove.paths.routes._free_space cimport FreeSpace, new_axis, to_position, to_world
from fastmove.paths.search._query cimport Query, set_default_options
from fastmove.paths.sight._line cimport sees

import numpy as np

cdef double CELL_INSET = 1e-6  # of a cell: keeps a point off the edge shared with a wall


cdef bint is_on_floor(const Walls* walls, Point point) noexcept:
    """Whether a point is neither on a wall nor off the map."""
    cdef Point cells = in_windows(walls, Size(1, 1), point)
    return (
        0 <= cells.x <= walls.planes.size.width and 0 <= cells.y <= walls.planes.size.height
        and is_open(walls.planes, cell_under(walls, point))
    )


cdef Point inside_cell(const Walls* walls, Point point) noexcept:
    cdef double inset = CELL_INSET * walls.short_side
    return clamp_to_window(walls, Size(1, 1), cell_under(walls, point), point, inset)


cdef int closest_places(
    const Walls* walls, AgentMap agent_map, Point goal, double radius, const Cell* start,
    Vector* places,
) except -1:
    """Fill `places`, from those that the window `start` can reach; or from all, if it is NULL."""
    cdef FreeSpace space = FreeSpace(
        &agent_map.bit_grid.planes,
        new_axis(walls.origin.x, walls.cell_size.x, ROUNDING, 2 * radius),
        new_axis(walls.origin.y, walls.cell_size.y, ROUNDING, 2 * radius),
    )
    cdef int region = NO_REGION
    cdef Py_ssize_t number
    if start != NULL:
        agent_map.regions.refresh(space.planes)
        agent_map.regions.mark(Cells(start, 1), False)
        region = MARKED_REGIONS
    closest_positions(&space, to_position(&space, goal), agent_map.regions, region, places)
    for number in range(places.count):
        points_of(places)[number] = to_world(&space, points_of(places)[number])
    return 0


cdef int search_windows(
    Kind kind, AgentMap agent_map, Cell start, Cells goals, Answer* answer
) except -1:
    """To the nearest of some windows or, failing that, to the closest window to one."""
    cdef Query query
    set_default_options(&query)
    query.nearest = True
    kind.nav_map.ask_for_paths(&query, agent_map)
    return solve(kind.nav_map.searcher(), &query, start, goals, answer)


cdef Point search_places(
    Kind kind, AgentMap agent_map, Cell start, const Vector* places, Answer* answer
) except *:
    """Search for the nearest of one or more places, and give it; the first, if none is in reach."""
    cdef Vector windows = Vector(NULL, 0, 0)
    cdef Py_ssize_t number
    cdef Point place
    try:
        for place in points_of(places)[:places.count]:
            append_cell(&windows, window_at(&kind.walls, agent_map.footprint, place))
        search_windows(kind, agent_map, start, cells_of(&windows), answer)
        for number in range(windows.count):
            if answer.corners.count and same_cell(
                cells_of(&windows).items[number], answer.corners.items[answer.corners.count - 1]
            ):
                return points_of(places)[number]
        return points_of(places)[0]
    finally:
        free_vector(&windows)


def places_of_goal(Kind kind not None, goal, double radius, start=None):
    """The goal itself if it is on the floor, and else its places, as one or more (x, y) pairs.

    Given the (x, y) of a `start`, it keeps only the one that is nearest to that by path.
    """
    cdef Point point = Point(goal[0], goal[1])
    cdef Size footprint = footprint_of(&kind.walls, radius)
    cdef AgentMap fits = kind.agent_map(footprint)
    cdef Vector places = Vector(NULL, 0, 0)
    cdef Answer answer
    cdef Cell window
    try:
        if not is_on_floor(&kind.walls, point):
            closest_places(&kind.walls, fits, point, radius, NULL, &places)
        if places.count == 0:
            point = inside_cell(&kind.walls, point)
        elif start is not None and places.count > 1 and find_window(
            &kind.walls, &fits.bit_grid.planes, footprint, Point(start[0], start[1]), &window
        ):
            point = search_places(kind, fits, window, &places, &answer)
        else:
            return [(point.x, point.y) for point in points_of(&places)[:places.count]]
        return [(point.x, point.y)]
    finally:
        free_vector(&places)


def usable_slots(
    Kind kind not None, center, const double[:, :] slots not None, double radius,
    double margin=0.0,
):
    """Which slots fit a disc, are `margin` from any wall, and can be seen from a goal's place."""
    cdef Size footprint = footprint_of(&kind.walls, radius)
    cdef AgentMap fits = kind.nav_map.box_agent_map(footprint)
    cdef Cell window = window_at(&kind.walls, footprint, Point(center[0], center[1]))
    cdef Point slot
    cdef Py_ssize_t number
    move_to_open(&fits.bit_grid.planes, &window)
    usable = np.zeros(len(slots), dtype=np.bool_)
    cdef unsigned char[:] flags = usable.view(np.uint8)
    for number in range(len(slots)):
        slot = Point(slots[number, 0], slots[number, 1])
        flags[number] = is_clear(&kind.walls, slot, max(radius, margin)) and sees(
            &fits.bit_grid.planes, window, window_at(&kind.walls, footprint, slot)
        )
    return usable
