"""One agent's way to its goal, as the corners of a search; and which ways an edit touches.

A route ends at the first link on the way. The agent plans again when it comes out.
"""

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc

from fastmove._base._points cimport Point, distance_between, points_of
from fastmove._base.vector cimport Vector, free_vector
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport (
    CLOSE_ROUTE, LINK_AHEAD, NO_LINK, QUEUE_ROUTE, REPLAN, ROUTE, Agent, LinkEnds, corner_count,
    corners_of, forget_sight, is_walking
)
from fastmove.crowd._sight cimport find_window
from fastmove.crowd._walls cimport Walls, squared_distance, window_at, window_center
from fastmove.crowd.planning._places cimport closest_places, search_places, search_windows
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size, bounds_of, cells_of, index_of, steps_between
from fastmove.paths.search._corners cimport is_hop
from fastmove.paths.search._query cimport FOUND, UNREACHABLE, Answer
from fastmove.paths.sight._line cimport sees


cdef enum:
    # Work is counted as in `Answer.work`, which leaves these out.
    ROUTE_WORK = 256      # to set up a search, and store its route
    STEP_WORK = 4         # to trace a step of the path, and look along it
    CLOSEST_WORK = 4096   # to find the closest window to a goal that is out of reach
    BESIDE_WORK = 256     # likewise, if that is beside the goal, as when a held agent stands there
    OBSTACLE_REACH = 2  # cells: held agents this close round a goal stand on it


cdef int64_t plan_route(AgentStore store, Subgroup subgroup, Py_ssize_t id) except -1:
    """Give an agent a route, round held agents if there is one. Returns the work done."""
    cdef Agent* agent = &store.agents[id]
    cdef Answer answer
    cdef Point old_end = agent.waypoint, place
    cdef const Point* end = NULL
    cdef int64_t work = search(store, subgroup, subgroup.free, id, &answer)
    cdef int guide = ROUTE
    cdef bint is_beside = False
    if answer.outcome != FOUND and subgroup.free is not subgroup.plain:
        is_beside = ends_beside_goal(subgroup, answer.corners)
        if not is_beside:
            work += search(store, subgroup, subgroup.plain, id, &answer)
            guide = QUEUE_ROUTE
    if not is_beside and (answer.outcome != FOUND or subgroup.seeds.count == 0):
        guide = CLOSE_ROUTE
        if subgroup.group.goal_count == 1 and end_closest(store, subgroup, id, &answer, &place):
            end = &place
            work += work_of(&answer, subgroup.window)
    if corner_count(store, id):
        old_end = corners_of(store, id)[corner_count(store, id) - 1]
    if end_at_link(store, subgroup, id, &answer.corners):
        end, is_beside = NULL, False
    store_corners(store, subgroup, id, answer.corners, end, is_beside)
    agent.halted &= guide == CLOSE_ROUTE and (corner_count(store, id) == 0 or squared_distance(
        old_end, corners_of(store, id)[corner_count(store, id) - 1]
    ) == 0)
    agent.guide, agent.planned_goal = guide, subgroup.group.goals[0]
    return work


cdef int64_t search(
    AgentStore store, Subgroup subgroup, AgentMap agent_map, Py_ssize_t id, Answer* answer
) except -1:
    """To a goal or, failing that, to the closest window to one."""
    cdef Cells goals = cells_of(&subgroup.seeds) if subgroup.seeds.count else Cells(
        &subgroup.window, 1
    )
    cdef Size footprint = subgroup.footprint
    cdef Cell start
    if not find_window(
        &subgroup.kind.walls, &agent_map.bit_grid.planes, footprint, store.positions[id], &start
    ):
        answer.outcome, answer.corners = UNREACHABLE, Cells(NULL, 0)
        return ROUTE_WORK
    search_windows(subgroup.kind, agent_map, start, goals, answer)
    return goals.count + work_of(answer, subgroup.window)


cdef int64_t work_of(const Answer* answer, Cell goal) noexcept:
    """It repeats exactly, since a search that ends at the closest window has found a path there."""
    cdef const Cell* corners = answer.corners.items
    cdef int64_t steps = 0, work = ROUTE_WORK
    cdef Py_ssize_t number, count = answer.corners.count
    if answer.outcome != FOUND:
        if count and steps_between(corners[count - 1], goal) <= OBSTACLE_REACH:
            work += BESIDE_WORK
        else:
            work += CLOSEST_WORK
    for number in range(1, count):
        if not (is_hop(corners[number - 1]) or is_hop(corners[number])):
            steps += steps_between(corners[number - 1], corners[number])
    return work + answer.work + STEP_WORK * steps


cdef bint end_closest(
    AgentStore store, Subgroup subgroup, Py_ssize_t id, Answer* answer, Point* end
) except -1:
    """Have a failed search end at the agent's closest place to the goal. False if it has none.

    The search ended at the closest window, which takes no account of where in a cell the goal is.
    """
    cdef Vector places = Vector(NULL, 0, 0)
    if answer.corners.count == 0:
        return False
    cdef Cell start = answer.corners.items[0], last = answer.corners.items[answer.corners.count - 1]
    try:
        closest_places(
            &subgroup.kind.walls, subgroup.plain, subgroup.group.goals[0], store.radii[id], &start,
            &places,
        )
        if places.count == 0:
            return False
        end[0] = points_of(&places)[0]
        if places.count > 1 or steps_between(
            last, window_at(&store.walls, subgroup.footprint, end[0])
        ):
            end[0] = search_places(subgroup.kind, subgroup.plain, start, &places, answer)
        return True
    finally:
        free_vector(&places)


cdef bint ends_beside_goal(Subgroup subgroup, Cells corners) noexcept:
    cdef Size footprint = subgroup.footprint
    if corners.count == 0:
        return False
    cdef Cell end = corners.items[corners.count - 1]
    cdef int reach = OBSTACLE_REACH + max(footprint.width, footprint.height)
    return steps_between(end, subgroup.window) < reach and sees(
        &subgroup.plain.bit_grid.planes, end, subgroup.window
    )


cdef bint end_at_link(AgentStore store, Subgroup subgroup, Py_ssize_t id, Cells* corners) noexcept:
    """Cut a path at its first link, and note that and the length of the rest. False if none."""
    cdef const Cell* cells = corners.items
    cdef Py_ssize_t number, hop = 0
    cdef double rest = 0
    while hop < corners.count and not is_hop(cells[hop]):
        hop += 1
    if hop == corners.count:
        store.agents[id].link = NO_LINK
        return False
    for number in range(hop, corners.count):
        if is_hop(cells[number]):
            rest += subgroup.kind.link_length(cells[number - 1], cells[number + 1])
        elif not is_hop(cells[number - 1]):
            rest += distance_between(
                window_center(&store.walls, subgroup.footprint, cells[number - 1]),
                window_center(&store.walls, subgroup.footprint, cells[number]),
            )
    store.link_ends[id] = LinkEnds(
        index_of(store.size, cells[hop - 1]), index_of(store.size, cells[hop + 1])
    )
    store.agents[id].link, store.past_entry[id], corners.count = LINK_AHEAD, rest, hop
    forget_sight(&store.agents[id])
    return True


cdef int store_corners(
    AgentStore store, Subgroup subgroup, Py_ssize_t id, Cells corners, const Point* end,
    bint is_beside,
) except -1:
    """Make the windows' centres its route, less the first if the agent is in that window.

    Unless `end` is NULL, it replaces the last of them.
    """
    cdef const Walls* walls = &store.walls
    cdef Py_ssize_t number, count = corners.count
    cdef Cell own = window_at(walls, subgroup.footprint, store.positions[id])
    cdef bint skips = count > 1 and steps_between(own, corners.items[0]) == 0
    cdef Point* points = <Point*>PyMem_RawMalloc((count + 1) * sizeof(Point))
    if points == NULL:
        raise MemoryError
    try:
        for number in range(count):
            points[number] = window_center(walls, subgroup.footprint, corners.items[number])
        if is_beside:
            points[count] = window_center(walls, subgroup.footprint, subgroup.window)
        elif end != NULL and count:
            points[count - 1] = end[0]
        return store.set_route(id, points + skips, count + is_beside - skips)
    finally:
        PyMem_RawFree(points)


cdef int request_touched(AgentStore store, int32_t kind, Cells changed) except -1:
    """Have the agents plan again whose routes pass changed cells, or who had no clear way.

    So do those who head for a link, since the way beyond it is not kept.
    """
    cdef Py_ssize_t id
    cdef Agent* agent
    cdef Cell low, high
    bounds_of(changed, &low, &high)
    for id in range(store.end):
        agent = &store.agents[id]
        if kind != EVERY_KIND and store.kinds[id] != kind:
            continue
        if agent.guide >= ROUTE and not agent.request and is_walking(store, id):
            if agent.guide != ROUTE or agent.link or is_touched(store, id, changed, low, high):
                agent.request, agent.sight_timer = REPLAN, 0
    return 0


cdef bint is_touched(AgentStore store, Py_ssize_t id, Cells changed, Cell low, Cell high) noexcept:
    cdef const Walls* walls = &store.walls
    cdef Point least = window_center(walls, Size(1, 1), low), start = store.positions[id], end
    cdef Point most = window_center(walls, Size(1, 1), high)
    cdef double reach = store.radii[id] + max(walls.cell_size.x, walls.cell_size.y)
    cdef Py_ssize_t number, corner = store.agents[id].corner
    for number in range(corner, max(corner_count(store, id), corner + 1)):
        end = store.agents[id].waypoint if number == corner else corners_of(store, id)[number]
        if (
            min(start.x, end.x) - reach < most.x and max(start.x, end.x) + reach > least.x
            and min(start.y, end.y) - reach < most.y and max(start.y, end.y) + reach > least.y
            and (changed.count > FEW_CHANGES or passes_any(walls, start, end, reach, changed))
        ):
            return True
        start = end
    return False


cdef bint passes_any(
    const Walls* walls, Point start, Point end, double reach, Cells cells
) noexcept:
    cdef Point leg = Point(end.x - start.x, end.y - start.y), offset
    cdef double squared = dot(leg, leg), share
    cdef Cell cell
    for cell in cells.items[:cells.count]:
        offset = window_center(walls, Size(1, 1), cell)
        offset = Point(offset.x - start.x, offset.y - start.y)
        share = min(max(dot(offset, leg) / squared, 0.0), 1.0) if squared else 0
        if squared_distance(offset, Point(share * leg.x, share * leg.y)) < reach * reach:
            return True
    return False
