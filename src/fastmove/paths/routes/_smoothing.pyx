"""Which side of every wall a line passes, as a list of gates.

The free space of a box (see _space.pxd) is a stack of *bands*: band 2 y is the rooms of row y, and
band 2 y + 1 the gap below them. A gap is open where the runs of open cells above and below it
overlap. A line that goes from one band to the next passes through such an overlap: a gate.
"""

cimport cython
from libc.math cimport INFINITY, fabs

from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.paths.map._bitgrid cimport open_run
from fastmove.paths.map._cells cimport index_of, inside, same_cell, sign
from fastmove.paths.map._moves cimport EAST, WEST
from fastmove.paths.routes._free_space cimport (
    add_bend, add_point, clamp_into, distance, point_count, points_of, room_of, rooms_under, slides,
    tolerance, turn
)


cdef int find_gates(
    const Space* space, Limit limit, const Point* points, Py_ssize_t count, IntVector* gates
) except -1 nogil:
    """The gates along a line that keeps out of the skin, less any that it only dips into."""
    cdef int32_t band = band_of(space, points[0]), last_band, down, line, column
    cdef Cell room = room_of(space, points[0])
    cdef Span[2] runs  # the present ones of the rows in or beside this band, by the row's parity
    cdef Py_ssize_t number
    cdef Span overlap
    cdef Point first, last
    cdef double slope, x
    gates.count = 0
    runs[room.y & 1] = run_through(space, limit, room)
    if band & 1:
        runs[~room.y & 1] = run_through(space, limit, Cell(room.x, room.y + 1))
    for number in range(1, count):
        first, last = points[number - 1], points[number]
        last_band = band_of(space, last)
        if last_band == band:
            continue
        down = 1 if last_band > band else -1
        slope = (last.x - first.x) / (last.y - first.y)
        reserve_ints(gates, (last_band - band) * down)
        while band != last_band:
            line = band + (down > 0)
            if not band & 1:  # into a gap: find the run beyond it
                x = first.x + slope * (line_y(space, line) - first.y)
                x = min(max(x, min(first.x, last.x)), max(first.x, last.x))
                column = <int32_t>(x + tolerance())
                runs[~band >> 1 & 1] = run_through(space, limit, Cell(column, (band >> 1) + down))
            overlap = Span(max(runs[0].first, runs[1].first), min(runs[0].last, runs[1].last))
            pass_through(gates, Portal(line, overlap.first, overlap.last))
            band += down
    return 0


cdef inline int32_t band_of(const Space* space, Point position) noexcept nogil:
    cdef Span rows = rooms_under(&space.y, position.y, position.y)
    return rows.first + rows.last


cdef inline void pass_through(IntVector* gates, Portal gate) noexcept nogil:
    """Going straight back through a gate undoes having passed it."""
    cdef Portal* passed = <Portal*>gates.items
    cdef Py_ssize_t last = gates.count - 1
    if last >= 0 and passed[last].line == gate.line and passed[last].first == gate.first:
        gates.count -= 1
    else:
        passed[gates.count] = gate
        gates.count += 1


cdef inline Span run_through(const Space* space, Limit limit, Cell cell) noexcept nogil:
    cdef int32_t width = space.planes.size.width
    cdef Span run = Span(
        cell.x - open_run(space.planes, WEST, cell, width),
        cell.x + open_run(space.planes, EAST, cell, width),
    )
    if limit.costs == NULL:
        return run
    cdef const double* row = limit.costs + index_of(space.planes.size, Cell(0, cell.y))
    cdef Span cheap = Span(cell.x, cell.x)
    run = Span(max(run.first, limit.columns.first), min(run.last, limit.columns.last))
    while cheap.first > run.first and row[cheap.first - 1] <= limit.ceiling:
        cheap.first -= 1
    while cheap.last < run.last and row[cheap.last + 1] <= limit.ceiling:
        cheap.last += 1
    return cheap


# The shortest line through a list of gates, in one pass.
#
# This is the funnel algorithm: Lee and Preparata, "Euclidean Shortest Paths in the Presence of
# Rectilinear Barriers". The gates are all horizontal, so it only ever runs straight up or down.


cdef enum:
    LEFT, RIGHT


cdef struct Opening:
    double y
    double left
    double right


cdef int pull_taut(
    Funnel* funnel, const Space* space, const IntVector* gates, Point start, Point goal, IntVector* line
) except -1 nogil:
    """Add the points from `start` to `goal` to `line`."""
    cdef Opening opening = Opening(start.y, start.x, start.x), ahead
    cdef bint at_apex = True
    cdef Py_ssize_t number
    cdef Portal gate
    cdef double x
    funnel.line = line
    restart(funnel, start)
    for number in range(gates.count + 1):
        ahead = Opening(goal.y, goal.x, goal.x)
        if number < gates.count:
            gate = (<Portal*>gates.items)[number]
            ahead = Opening(
                line_y(space, gate.line),
                low_edge(&space.x, gate.first),
                high_edge(&space.x, gate.last),
            )
        if ahead.y != opening.y:
            if at_apex:
                funnel.down = 1 if ahead.y > opening.y else -1
            else:
                narrow(funnel, LEFT, Point(opening.left, opening.y))
                narrow(funnel, RIGHT, Point(opening.right, opening.y))
            opening, at_apex = ahead, False
        elif ahead.left <= opening.right and opening.left <= ahead.right:
            opening.left = max(opening.left, ahead.left)
            opening.right = min(opening.right, ahead.right)
        else:  # side by side, as in a U-turn: the line joins their inner ends
            x = ahead.left if ahead.left > opening.right else ahead.right
            finish(funnel, Point(min(max(x, opening.left), opening.right), opening.y))
            restart(funnel, Point(x, opening.y))
            opening, at_apex = Opening(opening.y, x, x), True
    return finish(funnel, goal)


cdef int restart(Funnel* funnel, Point apex) except -1 nogil:
    cdef int side
    for side in range(2):
        funnel.chains[side].points.count = funnel.chains[side].apex = 0
        add_point(&funnel.chains[side].points, apex)
    return add_bend(funnel.line, apex)


cdef inline int narrow(Funnel* funnel, int side, Point end) except -1 nogil:
    """Extend one side's chain to a gate's end. If it must cross the other, the apex moves up."""
    cdef Chain* own = &funnel.chains[side]
    cdef Chain* other = &funnel.chains[1 - side]
    cdef Point* points = points_of(&own.points)
    cdef const Point* across = points_of(&other.points)
    cdef double inwards = funnel.down if side == RIGHT else -funnel.down
    cdef Py_ssize_t last = point_count(&own.points) - 1
    while last > own.apex and inwards * turn(points[last - 1], points[last], end) >= 0:
        last -= 1
    while (
        last == own.apex
        and other.apex + 1 < point_count(&other.points)
        and inwards * turn(across[other.apex], across[other.apex + 1], end) > 0
    ):
        other.apex += 1
        points[last] = across[other.apex]
        add_bend(funnel.line, points[last])
    own.points.count = 2 * (last + 1)
    return add_point(&own.points, end)


cdef int finish(Funnel* funnel, Point end) except -1 nogil:
    cdef Chain* chain = &funnel.chains[LEFT]
    cdef Py_ssize_t number
    narrow(funnel, LEFT, end)
    for number in range(chain.apex + 1, point_count(&chain.points)):
        add_bend(funnel.line, points_of(&chain.points)[number])
    return 0


# Drops the points of a route that it can do without.


cdef enum:
    # How many points a short cut may skip. The way round a small island has a few, and the limit
    # keeps a pass linear.
    MOST_SKIPPED = 6


cdef bint cut_corners(const Space* space, const double* costs, IntVector* line) noexcept nogil:
    """One pass of straight short cuts that are clear and no dearer. Say whether it took any."""
    cdef Point* points = points_of(line)
    cdef Py_ssize_t count = point_count(line), kept = 0, first = 0, last
    while first < count - 1:
        last = min(first + 1 + MOST_SKIPPED, count - 1)
        while last > first + 1 and not is_short_cut(space, costs, points + first, last - first):
            last -= 1
        first = last
        kept += 1
        points[kept] = points[first]
    line.count = 2 * (kept + 1)
    return kept + 1 < count


cdef bint is_short_cut(
    const Space* space, const double* costs, const Point* points, Py_ssize_t last
) noexcept nogil:
    cdef double old = 0
    cdef Py_ssize_t number
    if not slides(space, points[0], points[last], 1):
        return False
    if costs == NULL:
        return True
    for number in range(last):
        old += cost_along(space, costs, points[number], points[number + 1])
    return cost_along(space, costs, points[0], points[last]) <= old * (1 + 1e-12)


cdef double cost_along(
    const Space* space, const double* costs, Point first, Point last
) noexcept nogil:
    """The sum over a clear segment of length times the cost of the nearest room."""
    cdef Point start = Point(first.x + (1 - space.x.slack) / 2, first.y + (1 - space.y.slack) / 2)
    cdef double dx = last.x - first.x, dy = last.y - first.y
    cdef Cell cell = Cell(<int32_t>start.x, <int32_t>start.y)
    cdef double total = 0, done = 0, next_x, next_y, reached  # fractions of the segment
    while done < 1 and inside(space.planes.size, cell.x, cell.y):
        next_x = fabs((cell.x + (dx > 0) - start.x) / dx) if dx else INFINITY
        next_y = fabs((cell.y + (dy > 0) - start.y) / dy) if dy else INFINITY
        reached = min(next_x, next_y, 1.0)
        if reached > done:
            total += (reached - done) * costs[index_of(space.planes.size, cell)]
            done = reached
        if next_x <= next_y:
            cell.x += 1 if dx > 0 else -1
        else:
            cell.y += 1 if dy > 0 else -1
    return total * distance(first, last)


# Turns a path of rooms (see _space.pxd) into a line of positions that is no longer or dearer.


cdef enum:
    WEIGHTED_PASSES = 6  # of short cuts; each can shorten the list of points sevenfold

cdef Limit NO_LIMIT = Limit(NULL, 0, Span(0, 0))


@cython.final
cdef class Smoother:
    def __dealloc__(self):
        free_items(self.slack.items)
        free_items(self.gates.items)
        free_items(self.funnel.chains[0].points.items)
        free_items(self.funnel.chains[1].points.items)

    cdef int straighten(
        self, const Space* space, const double* costs, Cells corners, Point first, Point last,
        IntVector* line,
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
        return self.costs[index_of(self.space.planes.size, room)]


cdef inline Point point_in(const Space* space, Cell room, Point position) noexcept:
    return Point(
        clamp_into(&space.x, Span(room.x, room.x), position.x),
        clamp_into(&space.y, Span(room.y, room.y), position.y),
    )
