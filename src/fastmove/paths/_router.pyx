"""Routes: the optimal cell path on a box's own chart, pulled taut."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport INT64_MAX

from fastmove._base._points cimport Point, read_point
from fastmove._base.vector cimport Vector, release, reserve
from fastmove.paths._atlas cimport Atlas
from fastmove.paths._cells cimport Cell, Cells, same_cell
from fastmove.paths._chart cimport Chart
from fastmove.paths._finder cimport Answer, Finder, Options
from fastmove.paths._landing cimport closest_positions
from fastmove.paths._line cimport add_bend, add_point, distance, point_count, points_of
from fastmove.paths._moves cimport CLEAR
from fastmove.paths._path cimport FOUND, NEAREST, RAISED, UNREACHABLE, Outcome
from fastmove.paths._regions cimport NO_REGION
from fastmove.paths._space cimport (
    Space, fits, inside_skin, new_axis, room_of, slides, to_position, to_world
)
from fastmove.paths._straighten cimport Straightener
from fastmove.paths._trail cimport cells_of

from fastmove._base import checks
from fastmove.paths.route import Route
from fastmove.paths.status import Status

NO_BOX = (0, 0)

cdef tuple STATUSES = tuple(Status)


@cython.final
cdef class Router:
    """Finds the routes of one grid. All of its scratch is used under the atlas's lock."""

    cdef Atlas atlas
    cdef Point origin, cell_size
    cdef Space space
    cdef Straightener straightener
    cdef Vector landings  # of Point: where the route may end
    cdef Vector rooms     # of Cell: one per landing
    cdef Vector line      # of Point: the result

    def __cinit__(self, Atlas atlas not None, origin, cell_size):
        self.atlas = atlas
        self.straightener = Straightener()
        self.origin = read_point("origin", origin)
        self.cell_size = read_point("cell_size", cell_size)

    def __dealloc__(self):
        release(&self.landings)
        release(&self.rooms)
        release(&self.line)

    def find(self, start_point, goal_point, box, nearest):
        cdef Point start = read_point("start", start_point), goal = read_point("goal", goal_point)
        cdef Point size = read_box(box)
        cdef bint rescue = nearest is not False and checks.flag("nearest", nearest)
        cdef Py_ssize_t number
        cdef double length = 0
        cdef Point* points
        self.atlas.lock.acquire()
        try:
            outcome = self.plan(self.prepare_for(size), start, goal, rescue)
            points = points_of(&self.line)
            for number in range(1, point_count(&self.line)):
                length += distance(points[number - 1], points[number])
            data = PyBytes_FromStringAndSize(<char*>points, self.line.count * sizeof(double))
        finally:
            self.atlas.lock.release()
        return Route(STATUSES[<int>outcome], data, length, (size.x, size.y))

    def is_clear(self, const double[:, ::1] points not None, box):
        """Whether the box fits at every one of some points, and slides between them."""
        cdef Point position, previous = Point(0, 0)
        cdef Py_ssize_t number
        cdef Point size = read_box(box)
        with self.atlas.lock:
            self.prepare_for(size)
            for number in range(len(points)):
                position = to_position(&self.space, Point(points[number, 0], points[number, 1]))
                if not fits(&self.space, position):
                    return False
                if number and not slides(&self.space, previous, position, 0):
                    return False
                previous = position
        return len(points) > 0

    cdef Chart prepare_for(self, Point box):
        self.space.x = new_axis(self.origin.x, self.cell_size.x, box.x)
        self.space.y = new_axis(self.origin.y, self.cell_size.y, box.y)
        # No box passes between two walls that touch, whatever the grid's own rule.
        cdef Chart chart = self.atlas.chart(self.space.x.cells, self.space.y.cells, CLEAR)
        self.space.board = &chart.terrain.board
        return chart

    cdef Outcome plan(self, Chart chart, Point start, Point goal, bint nearest) except RAISED:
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
            closest_positions(space, first, chart.regions, NO_REGION, &self.landings)
            if self.landings.count == 0:
                return UNREACHABLE
            first = points_of(&self.landings)[0]
            start = to_world(space, first)
        first = inside_skin(space, first)

        self.landings.count = 0
        if fits(space, last):
            add_point(&self.landings, inside_skin(space, last))
        if not self.connect(chart, first):
            if not nearest:
                return UNREACHABLE
            chart.regions.refresh(space.board)
            region = chart.regions.region_at(room_of(space, first))
            closest_positions(space, last, chart.regions, region, &self.landings)
            self.connect(chart, first)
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

    cdef bint connect(self, Chart chart, Point first) except -1:
        """Find the line of positions from `first` to the cheapest of the landings, if any."""
        cdef Space* space = &self.space
        cdef const Point* landings = points_of(&self.landings)
        cdef Py_ssize_t number, count = point_count(&self.landings)
        cdef Options options = Options(Cells(NULL, 0), False, True, INT64_MAX)
        cdef Answer answer
        cdef Cell end
        if count == 1 and self.atlas.costs.array is None and slides(space, first, landings[0], 1):
            add_bend(&self.line, first)
            add_bend(&self.line, landings[0])
            return True

        self.rooms.count = 0
        reserve(&self.rooms, count)
        for number in range(count):
            (<Cell*>self.rooms.items)[number] = room_of(space, landings[number])
        self.rooms.count = count
        cdef Finder finder = self.atlas.finder(chart)
        finder.pay_at(Cell((space.x.cells - 1) // 2, (space.y.cells - 1) // 2))
        finder.solve(room_of(space, first), cells_of(&self.rooms), &options, &answer)
        if answer.outcome != FOUND:
            return False

        end, number = answer.corners.items[answer.corners.count - 1], 0
        while not same_cell(room_of(space, landings[number]), end):
            number += 1
        self.straightener.straighten(
            space, finder.search.tariff.cells, answer.corners, first, landings[number], &self.line
        )
        return True


cdef Point read_box(object box) except *:
    cdef Point size = Point(0, 0)
    if box is not NO_BOX:
        size.x, size.y = checks.box("box", box)
    return size
