"""Finds routes: the cheapest path on the box's own AgentMap, smoothed into straight segments."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize

from fastmove._base._points cimport Point, append_point, distance_between, points_of
from fastmove._base.checks cimport read_point
from fastmove._base.vector cimport Vector, free_vector
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport status_of
from fastmove.paths._solve cimport solve
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size, append_cell, cells_of, same_cell
from fastmove.paths.map._regions cimport NO_REGION
from fastmove.paths.routes._closest cimport closest_positions
from fastmove.paths.routes._free_space cimport (
    FreeSpace, add_bend, fits, inside_skin, new_axis, slides, to_position, to_world, window_of
)
from fastmove.paths.routes._smoothing cimport Smoother
from fastmove.paths.search._query cimport (
    FOUND, NEAREST, RAISED, UNREACHABLE, Answer, Outcome, Query, set_default_options
)

from fastmove._base import checks
from fastmove.paths.results import Route

NO_BOX = (0, 0)


@cython.final
cdef class Router:
    """Finds the routes of one grid. All of its scratch is used under the map's lock."""

    cdef NavMap nav_map
    cdef Point origin, cell_size, snap
    cdef FreeSpace space
    cdef Smoother smoother
    cdef Vector ends     # of Point: where the route may end
    cdef Vector windows  # of Cell: one for each end
    cdef Vector line     # of Point: the result

    def __cinit__(self, NavMap nav_map not None, origin, cell_size, snap):
        self.nav_map = nav_map
        self.smoother = Smoother()
        self.origin = read_point("origin", origin)
        self.snap = read_point("snap", snap)
        self.cell_size = read_point("cell_size", cell_size)

    def __dealloc__(self):
        free_vector(&self.ends)
        free_vector(&self.windows)
        free_vector(&self.line)

    def find(self, start_point, goal_point, box, nearest):
        cdef Point start = read_point("start", start_point), goal = read_point("goal", goal_point)
        cdef Point size = read_box(box)
        cdef bint to_nearest = nearest is not False and checks.flag("nearest", nearest)
        cdef Py_ssize_t number
        cdef double length = 0
        cdef Point* points
        self.nav_map.lock.acquire()
        try:
            outcome = self.plan(self.set_box(size), start, goal, to_nearest)
            points = points_of(&self.line)
            for number in range(1, self.line.count):
                length += distance_between(points[number - 1], points[number])
            data = PyBytes_FromStringAndSize(<char*>points, self.line.count * sizeof(Point))
        finally:
            self.nav_map.lock.release()
        return Route(status_of(outcome), data, length, (size.x, size.y))

    def is_clear(self, const double[:, ::1] points not None, box):
        """Whether the box fits at every one of some points, and slides between them."""
        cdef Point position, previous = Point(0, 0)
        cdef Py_ssize_t number
        cdef Point size = read_box(box)
        with self.nav_map.lock:
            self.set_box(size)
            for number in range(len(points)):
                position = to_position(&self.space, Point(points[number, 0], points[number, 1]))
                if not fits(&self.space, position):
                    return False
                if number and not slides(&self.space, previous, position, 0):
                    return False
                previous = position
        return len(points) > 0

    cdef AgentMap set_box(self, Point box):
        self.space.x = new_axis(self.origin.x, self.cell_size.x, self.snap.x, box.x)
        self.space.y = new_axis(self.origin.y, self.cell_size.y, self.snap.y, box.y)
        cdef AgentMap agent_map = self.nav_map.box_agent_map(
            Size(self.space.x.cells, self.space.y.cells)
        )
        self.space.planes = &agent_map.bit_grid.planes
        return agent_map

    cdef Outcome plan(
        self, AgentMap agent_map, Point start, Point goal, bint nearest
    ) except RAISED:
        """Leave the route in `line`, in world units."""
        cdef FreeSpace* space = &self.space
        cdef Point first = to_position(space, start), last = to_position(space, goal)
        cdef Outcome outcome = FOUND
        cdef Py_ssize_t number
        cdef Point* points
        self.line.count = 0
        if not fits(space, first):
            if not nearest:
                return UNREACHABLE
            closest_positions(space, first, agent_map.regions, NO_REGION, &self.ends)
            if self.ends.count == 0:
                return UNREACHABLE
            first = points_of(&self.ends)[0]
            start = to_world(space, first)
        first = inside_skin(space, first)

        self.ends.count = 0
        if fits(space, last):
            append_point(&self.ends, inside_skin(space, last))
        if not self.connect(agent_map, first):
            if not nearest:
                return UNREACHABLE
            agent_map.regions.refresh(space.planes)
            region = agent_map.regions.region_at(window_of(space, first))
            closest_positions(space, last, agent_map.regions, region, &self.ends)
            self.connect(agent_map, first)
            outcome = NEAREST

        if self.line.count == 1 and outcome == FOUND and distance_between(start, goal) > 0:
            append_point(&self.line, first)  # the ends differ only within the skin
        points = points_of(&self.line)
        for number in range(self.line.count):
            points[number] = to_world(space, points[number])
        points[0] = start
        if outcome == FOUND:
            points[self.line.count - 1] = goal
        return outcome

    cdef bint connect(self, AgentMap agent_map, Point first) except -1:
        """Find the line of positions from `first` to the cheapest of the ends, if any."""
        cdef FreeSpace* space = &self.space
        cdef const Point* ends = points_of(&self.ends)
        cdef Py_ssize_t number, count = self.ends.count
        cdef Query query
        cdef Answer answer
        cdef Cell end
        if count == 1 and self.nav_map.is_uniform() and slides(space, first, ends[0], 1):
            add_bend(&self.line, first)
            add_bend(&self.line, ends[0])
            return True

        self.windows.count = 0
        for number in range(count):
            append_cell(&self.windows, window_of(space, ends[number]))
        set_default_options(&query)
        self.nav_map.ask_for_paths(&query, agent_map)
        solve(
            self.nav_map.searcher(), &query, window_of(space, first), cells_of(&self.windows),
            &answer,
        )
        if answer.outcome != FOUND:
            return False

        end, number = answer.corners.items[answer.corners.count - 1], 0
        while not same_cell(window_of(space, ends[number]), end):
            number += 1
        self.smoother.smooth(
            space, &query.step_costs, answer.corners, first, ends[number], &self.line
        )
        if space.planes.exits != NULL:
            self.smoother.avoid_thin_walls(answer.corners, first, ends[number])
        return True


cdef Point read_box(object box) except *:
    cdef Point size = Point(0, 0)
    if box is not NO_BOX:
        size.x, size.y = checks.box("box", box)
    return size
