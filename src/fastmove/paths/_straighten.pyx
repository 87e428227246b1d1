"""Turns a path of rooms (see _space.pxd) into a line of positions that is no longer or dearer."""

cimport cython

from fastmove._base.vector cimport release
from fastmove.paths._cells cimport index_of, same_cell, sign
from fastmove.paths._funnel cimport pull_taut
from fastmove.paths._gates cimport find_gates
from fastmove.paths._line cimport add_bend, add_point, point_count, points_of
from fastmove.paths._shortcuts cimport cut_corners
from fastmove.paths._space cimport Span, clamp_into

cdef enum:
    WEIGHTED_PASSES = 6  # of short cuts; each can shorten the list of points sevenfold

cdef Limit NO_LIMIT = Limit(NULL, 0, Span(0, 0))


@cython.final
cdef class Straightener:
    def __dealloc__(self):
        release(&self.slack)
        release(&self.gates)
        release(&self.funnel.chains[0].points)
        release(&self.funnel.chains[1].points)

    cdef int straighten(
        self, const Space* space, const double* costs, Cells corners, Point first, Point last,
        Vector* line,
    ) except -1:
        cdef Py_ssize_t number
        self.space, self.costs, self.line = space, costs, line
        self.slack.count = line.count = 0
        if costs != NULL:
            return self.straighten_by_cost(corners, first, last)
        add_point(&self.slack, first)
        for number in range(corners.count):
            self.add_room(corners.items[number])
        add_point(&self.slack, last)
        self.tighten(NO_LIMIT)
        # Of equal cell paths, the search may have picked one on the far side of an island.
        if cut_corners(space, NULL, line):
            line[0], self.slack = self.slack, line[0]
            self.tighten(NO_LIMIT)
        return 0

    cdef int straighten_by_cost(self, Cells corners, Point first, Point last) except -1:
        """Pull each stretch of one cost taut within ground that is no dearer, then cut corners."""
        cdef Cell cell = corners.items[0], corner, ahead
        cdef Limit limit = Limit(self.costs, self.cost_of(cell), Span(cell.x, cell.x))
        cdef Py_ssize_t number
        add_bend(self.line, first)
        add_point(&self.slack, point_in(self.space, cell, first))
        self.add_room(cell)
        for number in range(1, corners.count):
            corner = corners.items[number]
            while not same_cell(cell, corner):
                ahead = Cell(cell.x + sign(corner.x - cell.x), cell.y + sign(corner.y - cell.y))
                if not self.continue_stretch(cell, ahead, limit.ceiling):
                    self.tighten(limit)
                    limit = Limit(self.costs, self.cost_of(ahead), Span(ahead.x, ahead.x))
                cell = ahead
                self.add_room(cell)
                limit.columns.first = min(limit.columns.first, cell.x)
                limit.columns.last = max(limit.columns.last, cell.x)
        add_point(&self.slack, point_in(self.space, cell, last))
        self.tighten(limit)
        add_bend(self.line, last)
        for _ in range(WEIGHTED_PASSES):
            if not cut_corners(self.space, self.costs, self.line):
                break
        return 0

    cdef bint continue_stretch(self, Cell cell, Cell ahead, double cost) except -1:
        """Whether a step keeps to ground of this cost or less, and ends on this cost."""
        cdef Cell across = Cell(ahead.x, cell.y), along = Cell(cell.x, ahead.y)
        if self.cost_of(ahead) != cost or min(self.cost_of(across), self.cost_of(along)) > cost:
            return False
        if max(self.cost_of(across), self.cost_of(along)) <= cost:
            return True
        # The step grazes a dear corner. Only a point can go round that without going farther.
        if self.space.x.slack < 1 or self.space.y.slack < 1:
            return False
        self.add_room(across if self.cost_of(across) <= cost else along)
        return True

    cdef int tighten(self, Limit limit) except -1:
        """Move the slack line to the end of the result, pulled taut."""
        cdef const Point* points = points_of(&self.slack)
        cdef Py_ssize_t count = point_count(&self.slack)
        find_gates(self.space, limit, points, count, &self.gates)
        pull_taut(&self.funnel, self.space, &self.gates, points[0], points[count - 1], self.line)
        self.slack.count = 0
        return 0

    cdef inline int add_room(self, Cell room) except -1:
        return add_point(
            &self.slack, Point(room.x + self.space.x.slack / 2, room.y + self.space.y.slack / 2)
        )

    cdef inline double cost_of(self, Cell room) noexcept:
        return self.costs[index_of(self.space.board.size, room)]


cdef inline Point point_in(const Space* space, Cell room, Point position) noexcept:
    return Point(
        clamp_into(&space.x, Span(room.x, room.x), position.x),
        clamp_into(&space.y, Span(room.y, room.y), position.y),
    )
