"""Finds routes: the cheapest path on the box's own AgentMap, smoothed into straight segments."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport INT64_MAX, int32_t

from fastmove._base._points cimport Point, read_point
from fastmove._base.vector cimport free_items
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport status_of
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport is_open, two_way_steps
from fastmove.paths.map._cells cimport Cell, CellVector, Cells, append_cell, cells_of, same_cell
from fastmove.paths.map._moves cimport CLEAR, EAST, SOUTH, WEST
from fastmove.paths.map._nearest cimport steps_to_open
from fastmove.paths.map._regions cimport NO_REGION, Regions
from fastmove.paths.routes._free_space cimport (
    CellRange, FreeSpace, PointVector, add_bend, append_point, clamp_into, distance, fits,
    inside_skin, new_axis, slides, to_position, to_world, window_of, windows_under
)
from fastmove.paths.routes._smoothing cimport Smoother
from fastmove.paths.search._searcher cimport ANY_PATH, Answer, Options, Searcher
from fastmove.paths.search._state cimport FOUND, NEAREST, RAISED, UNREACHABLE, Outcome

from fastmove._base import checks
from fastmove.paths.results import Route

NO_BOX = (0, 0)

cdef double TIE = 1e-9  # squared distances within this share of each other count as equal


cdef struct PositionScan:  # a search for the closest positions where the box fits
    const FreeSpace* space
    Point target
    double best  # a squared distance
    PointVector* found


cdef int closest_positions(
    const FreeSpace* space, Point target, Regions regions, int32_t region, PointVector* found
) except -1 nogil:
    """Fill `found` with the positions that tie for closest in world units.

    `region` is as for closest_cells.
    """
    cdef PositionScan scan = PositionScan(space, target, INFINITY, found)
    cdef int32_t height = space.planes.size.height, y
    cdef CellRange rows = windows_under(&space.y, target.y, target.y)
    cdef int32_t above = min(max(rows.first, -1), height - 1), below = above + 1
    found.count = 0
    if 0 <= rows.first < rows.last < height:  # the target is level with a gap
        scan_band(&scan, rows, regions, region)
    while above >= 0 or below < height:
        if above >= 0:
            above = above - 1 if scan_band(&scan, CellRange(above, above), regions, region) else -1
        if below < height:
            y = below
            below = y + 1 if scan_band(&scan, CellRange(y, y), regions, region) else height
    return 0


cdef bint scan_band(
    PositionScan* scan, CellRange rows, Regions regions, int32_t region
) except -1 nogil:
    """Try the closest free column on each side. False if the whole band is too far to matter."""
    cdef const FreeSpace* space = scan.space
    cdef int32_t width = space.planes.size.width
    cdef double y = clamp_into(&space.y, rows, scan.target.y)
    cdef double dy = (y - scan.target.y) * space.y.cell_size
    if dy * dy > scan.best * (1 + TIE):
        return False
    cdef double reach = sqrt(max(scan.best - dy * dy, 0.0)) / space.x.cell_size + 2
    cdef Cell window = window_of(space, scan.target)
    cdef int32_t column = min(max(window.x, -1), width - 1)
    cdef int32_t limit = <int32_t>min(reach, <double>width), left = -1, right = -1
    if column >= 0:
        left = free_column(space, rows, column, WEST, limit, regions, region)
    if column + 1 < width:
        right = free_column(space, rows, column + 1, EAST, limit, regions, region)
    if left >= 0 and right == left + 1 and (
        two_way_steps(space.planes, Cell(left, rows.first))
        & two_way_steps(space.planes, Cell(left, rows.last)) & 1 << EAST
    ):
        consider(scan, Point(clamp_into(&space.x, CellRange(left, right), scan.target.x), y))
        return True
    if left >= 0:
        consider(scan, Point(clamp_into(&space.x, CellRange(left, left), scan.target.x), y))
    if right >= 0:
        consider(scan, Point(clamp_into(&space.x, CellRange(right, right), scan.target.x), y))
    return True


cdef int32_t free_column(
    const FreeSpace* space, CellRange rows, int32_t column, int direction, int32_t reach,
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
        if rows.first == rows.last or is_open(space.planes, Cell(column, rows.last)) and (
            two_way_steps(space.planes, Cell(column, rows.first)) & 1 << SOUTH
        ):
            return column
        column += step
        reach -= steps + 1
    return -1


cdef int consider(PositionScan* scan, Point position) except -1 nogil:
    cdef double dx = (position.x - scan.target.x) * scan.space.x.cell_size
    cdef double dy = (position.y - scan.target.y) * scan.space.y.cell_size
    cdef double squared = dx * dx + dy * dy
    if squared < scan.best * (1 - TIE):
        scan.best = squared
        scan.found.count = 0
    if squared <= scan.best * (1 + TIE):
        append_point(scan.found, position)
    return 0


@cython.final
cdef class Router:
    """Finds the routes of one grid. All of its scratch is used under the map's lock."""

    cdef NavMap nav_map
    cdef Point origin, cell_size, snap
    cdef FreeSpace space
    cdef Smoother smoother
    cdef PointVector ends    # where the route may end
    cdef CellVector windows  # one for each of those
    cdef PointVector line    # the result

    def __cinit__(self, NavMap nav_map not None, origin, cell_size, snap):
        self.nav_map = nav_map
        self.smoother = Smoother()
        self.origin = read_point("origin", origin)
        self.snap = read_point("snap", snap)
        self.cell_size = read_point("cell_size", cell_size)

    def __dealloc__(self):
        free_items(self.ends.items)
        free_items(self.windows.items)
        free_items(self.line.items)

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
            points = self.line.items
            for number in range(1, self.line.count):
                length += distance(points[number - 1], points[number])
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
        # No box passes between two walls that touch, whatever the grid's own rule.
        cdef AgentMap agent_map = self.nav_map.agent_map(
            self.space.x.cells, self.space.y.cells, CLEAR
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
            first = self.ends.items[0]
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

        if self.line.count == 1 and outcome == FOUND and distance(start, goal) > 0:
            append_point(&self.line, first)  # the ends differ only within the skin
        points = self.line.items
        for number in range(self.line.count):
            points[number] = to_world(space, points[number])
        points[0] = start
        if outcome == FOUND:
            points[self.line.count - 1] = goal
        return outcome

    cdef bint connect(self, AgentMap agent_map, Point first) except -1:
        """Find the line of positions from `first` to the cheapest of the ends, if any."""
        cdef FreeSpace* space = &self.space
        cdef const Point* ends = self.ends.items
        cdef Py_ssize_t number, count = self.ends.count
        cdef Options options = Options(Cells(NULL, 0), False, False, INT64_MAX, ANY_PATH)
        cdef Answer answer
        cdef Cell end
        if count == 1 and self.nav_map.costs.array is None and slides(space, first, ends[0], 1):
            add_bend(&self.line, first)
            add_bend(&self.line, ends[0])
            return True

        self.windows.count = 0
        for number in range(count):
            append_cell(&self.windows, window_of(space, ends[number]))
        cdef Searcher searcher = self.nav_map.searcher(agent_map, self.nav_map.landmark_table())
        searcher.shift_costs(Cell((space.x.cells - 1) // 2, (space.y.cells - 1) // 2))
        searcher.solve(window_of(space, first), cells_of(&self.windows), &options, &answer)
        if answer.outcome != FOUND:
            return False

        end, number = answer.corners.items[answer.corners.count - 1], 0
        while not same_cell(window_of(space, ends[number]), end):
            number += 1
        self.smoother.smooth(
            space, searcher.search.step_costs.cells, answer.corners, first, ends[number], &self.line
        )
        if space.planes.exits != NULL:
            self.smoother.avoid_thin_walls(answer.corners, first, ends[number])
        return True


cdef Point read_box(object box) except *:
    cdef Point size = Point(0, 0)
    if box is not NO_BOX:
        size.x, size.y = checks.box("box", box)
    return size
