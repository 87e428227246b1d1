"""The positions closest to a target, in world units, where a box fits."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport INT64_MAX

from fastmove._base._points cimport read_point
from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Cell, Cells, same_cell
from fastmove.paths.map._moves cimport CLEAR, EAST, WEST
from fastmove.paths.map._nearest cimport steps_to_open
from fastmove.paths.map._regions cimport NO_REGION
from fastmove.paths.routes._free_space cimport (
    Span, add_bend, add_point, clamp_into, distance, fits, inside_skin, new_axis, point_count,
    points_of, room_of, rooms_under, slides, to_position, to_world
)
from fastmove.paths.routes._smoothing cimport Smoother
from fastmove.paths.search._corners cimport cells_of
from fastmove.paths.search._searcher cimport Answer, Options, Searcher
from fastmove.paths.search._state cimport FOUND, NEAREST, RAISED, UNREACHABLE, Outcome

from fastmove._base import checks
from fastmove.paths.results import Route
from fastmove.paths.status import Status


cdef struct Landing:
    const Space* space
    Point target
    double best  # a squared distance
    IntVector* found


cdef int closest_positions(
    const Space* space, Point target, Regions regions, int32_t region, IntVector* found
) except -1 nogil:
    """Fill `found` with the Points that tie for closest. `region` is as for closest_cells."""
    cdef Landing landing = Landing(space, target, INFINITY, found)
    cdef int32_t height = space.planes.size.height, y
    cdef Span rows = rooms_under(&space.y, target.y, target.y)
    cdef int32_t above = min(max(rows.first, -1), height - 1), below = above + 1
    found.count = 0
    if 0 <= rows.first < rows.last < height:  # the target is level with a gap
        scan_band(&landing, rows, regions, region)
    while above >= 0 or below < height:
        if above >= 0:
            above = above - 1 if scan_band(&landing, Span(above, above), regions, region) else -1
        if below < height:
            y = below
            below = y + 1 if scan_band(&landing, Span(y, y), regions, region) else height
    return 0


cdef bint scan_band(Landing* landing, Span rows, Regions regions, int32_t region) except -1 nogil:
    """Try the closest free column on each side. False if the whole band is too far to matter."""
    cdef const Space* space = landing.space
    cdef int32_t width = space.planes.size.width
    cdef double y = clamp_into(&space.y, rows, landing.target.y)
    cdef double dy = (y - landing.target.y) * space.y.cell_size
    if dy * dy > landing.best * (1 + 1e-9):
        return False
    cdef double reach = sqrt(max(landing.best - dy * dy, 0.0)) / space.x.cell_size + 2
    cdef Cell room = room_of(space, landing.target)
    cdef int32_t column = min(max(room.x, -1), width - 1)
    cdef int32_t limit = <int32_t>min(reach, <double>width), left = -1, right = -1
    if column >= 0:
        left = free_column(space, rows, column, WEST, limit, regions, region)
    if column + 1 < width:
        right = free_column(space, rows, column + 1, EAST, limit, regions, region)
    if left >= 0 and right == left + 1:
        consider(landing, Point(clamp_into(&space.x, Span(left, right), landing.target.x), y))
        return True
    if left >= 0:
        consider(landing, Point(clamp_into(&space.x, Span(left, left), landing.target.x), y))
    if right >= 0:
        consider(landing, Point(clamp_into(&space.x, Span(right, right), landing.target.x), y))
    return True


cdef int32_t free_column(
    const Space* space, Span rows, int32_t column, int direction, int32_t reach,
    Regions regions, int32_t region,
) noexcept nogil:
    """The first column from this one that is open in both rows, or -1."""
    cdef int32_t step = 1 if direction == EAST else -1, steps
    while reach >= 0 and 0 <= column < space.planes.size.width:
        steps = steps_to_open(
            space.planes, Cell(column, rows.first), direction, reach, regions, region
        )
        if steps < 0:
            break
        column += steps * step
        if is_open(space.planes, Cell(column, rows.last)):
            return column
        column += step
        reach -= steps + 1
    return -1


cdef int consider(Landing* landing, Point position) except -1 nogil:
    cdef double dx = (position.x - landing.target.x) * landing.space.x.cell_size
    cdef double dy = (position.y - landing.target.y) * landing.space.y.cell_size
    cdef double squared = dx * dx + dy * dy
    if squared < landing.best * (1 - 1e-9):
        landing.best = squared
        landing.found.count = 0
    if squared <= landing.best * (1 + 1e-9):
        add_point(landing.found, position)
    return 0


# Routes: the optimal cell path on a box's own agent_map, pulled taut.


NO_BOX = (0, 0)

cdef tuple STATUSES = tuple(Status)


@cython.final
cdef class Router:
    """Finds the routes of one grid. All of its scratch is used under the nav_map's lock."""

    cdef NavMap nav_map
    cdef Point origin, cell_size
    cdef Space space
    cdef Smoother straightener
    cdef IntVector landings  # of Point: where the route may end
    cdef IntVector rooms     # of Cell: one per landing
    cdef IntVector line      # of Point: the result

    def __cinit__(self, NavMap nav_map not None, origin, cell_size):
        self.nav_map = nav_map
        self.straightener = Smoother()
        self.origin = read_point("origin", origin)
        self.cell_size = read_point("cell_size", cell_size)

    def __dealloc__(self):
        free_items(self.landings.items)
        free_items(self.rooms.items)
        free_items(self.line.items)

    def find(self, start_point, goal_point, box, nearest):
        cdef Point start = read_point("start", start_point), goal = read_point("goal", goal_point)
        cdef Point size = read_box(box)
        cdef bint rescue = nearest is not False and checks.flag("nearest", nearest)
        cdef Py_ssize_t number
        cdef double length = 0
        cdef Point* points
        self.nav_map.lock.acquire()
        try:
            outcome = self.plan(self.prepare_for(size), start, goal, rescue)
            points = points_of(&self.line)
            for number in range(1, point_count(&self.line)):
                length += distance(points[number - 1], points[number])
            data = PyBytes_FromStringAndSize(<char*>points, self.line.count * sizeof(double))
        finally:
            self.nav_map.lock.release()
        return Route(STATUSES[<int>outcome], data, length, (size.x, size.y))

    def is_clear(self, const double[:, ::1] points not None, box):
        """Whether the box fits at every one of some points, and slides between them."""
        cdef Point position, previous = Point(0, 0)
        cdef Py_ssize_t number
        cdef Point size = read_box(box)
        with self.nav_map.lock:
            self.prepare_for(size)
            for number in range(len(points)):
                position = to_position(&self.space, Point(points[number, 0], points[number, 1]))
                if not fits(&self.space, position):
                    return False
                if number and not slides(&self.space, previous, position, 0):
                    return False
                previous = position
        return len(points) > 0

    cdef AgentMap prepare_for(self, Point box):
        self.space.x = new_axis(self.origin.x, self.cell_size.x, box.x)
        self.space.y = new_axis(self.origin.y, self.cell_size.y, box.y)
        # No box passes between two walls that touch, whatever the grid's own rule.
        cdef AgentMap agent_map = self.nav_map.agent_map(self.space.x.cells, self.space.y.cells, CLEAR)
        self.space.planes = &agent_map.bit_grid.planes
        return agent_map

    cdef Outcome plan(self, AgentMap agent_map, Point start, Point goal, bint nearest) except RAISED:
        """Leave the route in `line`, in world units."""
        cdef Space* space = &self.space
        cdef Point first = to_position(space, start), last = to_position(space, goal)
        cdef Outcome outcome = FOUND
        cdef Py_ssize_t number
        cdef Point* points
        self.line.count = 0
        if not fits(space, first):
            if not nearest:
                return UNREACHABLE
            closest_positions(space, first, agent_map.regions, NO_REGION, &self.landings)
            if self.landings.count == 0:
                return UNREACHABLE
            first = points_of(&self.landings)[0]
            start = to_world(space, first)
        first = inside_skin(space, first)

        self.landings.count = 0
        if fits(space, last):
            add_point(&self.landings, inside_skin(space, last))
        if not self.connect(agent_map, first):
            if not nearest:
                return UNREACHABLE
            agent_map.regions.refresh(space.planes)
            region = agent_map.regions.region_at(room_of(space, first))
            closest_positions(space, last, agent_map.regions, region, &self.landings)
            self.connect(agent_map, first)
            outcome = NEAREST

        if point_count(&self.line) == 1 and outcome == FOUND and distance(start, goal) > 0:
            add_point(&self.line, first)  # the ends differ only within the skin
        points = points_of(&self.line)
        for number in range(point_count(&self.line)):
            points[number] = to_world(space, points[number])
        points[0] = start
        if outcome == FOUND:
            points[point_count(&self.line) - 1] = goal
        return outcome

    cdef bint connect(self, AgentMap agent_map, Point first) except -1:
        """Find the line of positions from `first` to the cheapest of the landings, if any."""
        cdef Space* space = &self.space
        cdef const Point* landings = points_of(&self.landings)
        cdef Py_ssize_t number, count = point_count(&self.landings)
        cdef Options options = Options(Cells(NULL, 0), False, True, INT64_MAX)
        cdef Answer answer
        cdef Cell end
        if count == 1 and self.nav_map.costs.array is None and slides(space, first, landings[0], 1):
            add_bend(&self.line, first)
            add_bend(&self.line, landings[0])
            return True

        self.rooms.count = 0
        reserve_ints(&self.rooms, count)
        for number in range(count):
            (<Cell*>self.rooms.items)[number] = room_of(space, landings[number])
        self.rooms.count = count
        cdef Searcher searcher = self.nav_map.searcher(agent_map)
        searcher.pay_at(Cell((space.x.cells - 1) // 2, (space.y.cells - 1) // 2))
        searcher.solve(room_of(space, first), cells_of(&self.rooms), &options, &answer)
        if answer.outcome != FOUND:
            return False

        end, number = answer.corners.items[answer.corners.count - 1], 0
        while not same_cell(room_of(space, landings[number]), end):
            number += 1
        self.straightener.straighten(
            space, searcher.search.step_costs.cells, answer.corners, first, landings[number], &self.line
        )
        return True


cdef Point read_box(object box) except *:
    cdef Point size = Point(0, 0)
    if box is not NO_BOX:
        size.x, size.y = checks.box("box", box)
    return size
