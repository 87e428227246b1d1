"""Turns a path of windows (see _free_space.pxd) into a line that is no longer and no dearer.

1. `find_portals` records which side of every wall the path passes. The free space is a stack of
   bands: band 2 y is the windows of row y, and band 2 y + 1 the gap below them. A portal is the
   open stretch through which the path goes from one band to the next.
2. `pull_taut` finds the shortest line through the portals by the funnel algorithm: Lee and
   Preparata, "Euclidean Shortest Paths in the Presence of Rectilinear Barriers". The portals are
   all horizontal, so the funnel only ever points up or down.
3. `cut_corners` drops the points that the line can do without.
"""

cimport cython
from libc.math cimport INFINITY, fabs

from fastmove._base._points cimport append_point, distance_between, points_of
from fastmove._base.vector cimport free_vector, push
from fastmove.paths.map._bitgrid cimport open_run
from fastmove.paths.map._cells cimport index_of, inside, same_cell, sign
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y
from fastmove.paths.map._moves cimport EAST, WEST
from fastmove.paths.routes._free_space cimport (
    add_bend, clamp_into, slides, turn, window_of, windows_under
)

import numpy as np


cdef int find_portals(
    const FreeSpace* space, CostLimit limit, const Point* points, Py_ssize_t count,
    Vector* portals,
) except -1 nogil:
    """The portals along a line that keeps out of the skin, less any that it only dips into."""
    cdef int32_t band = band_of(space, points[0]), last_band, down, line, column
    cdef Cell window = window_of(space, points[0])
    cdef CellRange[2] runs  # the open runs of the rows in or beside this band, by row parity
    cdef Py_ssize_t number
    cdef CellRange overlap
    cdef Point first, last
    cdef double slope, x
    portals.count = 0
    runs[window.y & 1] = run_through(space, limit, window)
    if band & 1:
        runs[~window.y & 1] = run_through(space, limit, Cell(window.x, window.y + 1))
    for number in range(1, count):
        first, last = points[number - 1], points[number]
        last_band = band_of(space, last)
        if last_band == band:
            continue
        down = 1 if last_band > band else -1
        slope = (last.x - first.x) / (last.y - first.y)
        while band != last_band:
            line = band + (down > 0)
            if not band & 1:  # into a gap: find the run beyond it
                x = first.x + slope * (line_y(space, line) - first.y)
                x = min(max(x, min(first.x, last.x)), max(first.x, last.x))
                column = <int32_t>(x + space.x.snap)
                runs[~band >> 1 & 1] = run_through(space, limit, Cell(column, (band >> 1) + down))
            overlap = CellRange(max(runs[0].first, runs[1].first), min(runs[0].last, runs[1].last))
            pass_through(portals, Portal(line, overlap.first, overlap.last))
            band += down
    return 0


cdef inline int32_t band_of(const FreeSpace* space, Point position) noexcept nogil:
    cdef CellRange rows = windows_under(&space.y, position.y, position.y)
    return rows.first + rows.last


cdef inline int pass_through(Vector* portals, Portal portal) except -1 nogil:
    """Going straight back through a portal undoes having passed it."""
    cdef Portal* passed = portals_of(portals)
    cdef Py_ssize_t last = portals.count - 1
    if last >= 0 and passed[last].line == portal.line and passed[last].first == portal.first:
        portals.count -= 1
        return 0
    (<Portal*>push(portals, sizeof(Portal)))[0] = portal
    return 0


cdef inline CellRange run_through(
    const FreeSpace* space, CostLimit limit, Cell cell
) noexcept nogil:
    cdef int32_t width = space.planes.size.width
    cdef CellRange run = CellRange(
        cell.x - open_run(space.planes, WEST, cell, width),
        cell.x + open_run(space.planes, EAST, cell, width),
    )
    if limit.costs == NULL:
        return run
    cdef const double* row = limit.costs + index_of(space.planes.size, Cell(0, cell.y))
    cdef CellRange cheap = CellRange(cell.x, cell.x)
    run = CellRange(max(run.first, limit.columns.first), min(run.last, limit.columns.last))
    while cheap.first > run.first and row[cheap.first - 1] <= limit.ceiling:
        cheap.first -= 1
    while cheap.last < run.last and row[cheap.last + 1] <= limit.ceiling:
        cheap.last += 1
    return cheap


cdef enum:
    LEFT, RIGHT


cdef struct Opening:
    double y
    double left
    double right


cdef int pull_taut(
    Funnel* funnel, const FreeSpace* space, const Vector* portals, Point start, Point goal,
    Vector* line,
) except -1 nogil:
    """Add the points from `start` to `goal` to `line`."""
    cdef Opening opening = Opening(start.y, start.x, start.x), ahead
    cdef bint at_apex = True
    cdef Py_ssize_t number
    cdef Portal portal
    cdef double x
    funnel.line = line
    restart(funnel, start)
    for number in range(portals.count + 1):
        ahead = Opening(goal.y, goal.x, goal.x)
        if number < portals.count:
            portal = portals_of(portals)[number]
            ahead = Opening(
                line_y(space, portal.line),
                low_edge(&space.x, portal.first),
                high_edge(&space.x, portal.last),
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
        append_point(&funnel.chains[side].points, apex)
    return add_bend(funnel.line, apex)


cdef inline int narrow(Funnel* funnel, int side, Point end) except -1 nogil:
    """Extend one side's chain to a portal's end. If it must cross the other, the apex moves up."""
    cdef Chain* own = &funnel.chains[side]
    cdef Chain* other = &funnel.chains[1 - side]
    cdef Point* points = points_of(&own.points)
    cdef const Point* across = points_of(&other.points)
    cdef double inwards = funnel.down if side == RIGHT else -funnel.down
    cdef Py_ssize_t last = own.points.count - 1
    while last > own.apex and inwards * turn(points[last - 1], points[last], end) >= 0:
        last -= 1
    while (
        last == own.apex
        and other.apex + 1 < other.points.count
        and inwards * turn(across[other.apex], across[other.apex + 1], end) > 0
    ):
        other.apex += 1
        points[last] = across[other.apex]
        add_bend(funnel.line, points[last])
    own.points.count = last + 1
    return append_point(&own.points, end)


cdef int finish(Funnel* funnel, Point end) except -1 nogil:
    cdef Chain* chain = &funnel.chains[LEFT]
    cdef Py_ssize_t number
    narrow(funnel, LEFT, end)
    for number in range(chain.apex + 1, chain.points.count):
        add_bend(funnel.line, points_of(&chain.points)[number])
    return 0


cdef enum:
    # How many points a short cut may skip. The way round a small island has a few, and the limit
    # keeps a pass linear.
    MOST_SKIPPED = 6


cdef double ROUNDING = 1e-12  # costs within this share of each other count as equal


cdef bint cut_corners(
    const FreeSpace* space, const StepCosts* costs, Vector* line
) noexcept nogil:
    """One pass of straight short cuts that are clear and no dearer. Say whether it took any."""
    cdef Point* points = points_of(line)
    cdef Py_ssize_t count = line.count, kept = 0, first = 0, last
    while first < count - 1:
        last = min(first + 1 + MOST_SKIPPED, count - 1)
        while last > first + 1 and not is_short_cut(space, costs, points + first, last - first):
            last -= 1
        first = last
        kept += 1
        points[kept] = points[first]
    line.count = kept + 1
    return kept + 1 < count


cdef bint is_short_cut(
    const FreeSpace* space, const StepCosts* costs, const Point* points, Py_ssize_t last
) noexcept nogil:
    cdef double old = 0
    cdef Py_ssize_t number
    if not slides(space, points[0], points[last], 1):
        return False
    if costs.cells == NULL:
        return True
    for number in range(last):
        old += cost_along(space, costs, points[number], points[number + 1])
    return cost_along(space, costs, points[0], points[last]) <= old * (1 + ROUNDING)


cdef double cost_along(
    const FreeSpace* space, const StepCosts* costs, Point first, Point last
) noexcept nogil:
    """The sum over a clear segment of length times the cost of the nearest window."""
    cdef Point start = Point(first.x + (1 - space.x.slack) / 2, first.y + (1 - space.y.slack) / 2)
    cdef double dx = last.x - first.x, dy = last.y - first.y
    cdef Cell cell = Cell(<int32_t>start.x, <int32_t>start.y)
    cdef double total = 0, done = 0, next_x, next_y, reached  # fractions of the segment
    cdef double length = distance_between(
        Point(0, 0), Point(dx * costs.lengths[ALONG_X], dy * costs.lengths[ALONG_Y])
    )
    if costs.cells == NULL:
        return length
    while done < 1 and inside(space.planes.size, cell.x, cell.y):
        next_x = fabs((cell.x + (dx > 0) - start.x) / dx) if dx else INFINITY
        next_y = fabs((cell.y + (dy > 0) - start.y) / dy) if dy else INFINITY
        reached = min(next_x, next_y, 1.0)
        if reached > done:
            total += (reached - done) * costs.cells[index_of(space.planes.size, cell)]
            done = reached
        if next_x <= next_y:
            cell.x += 1 if dx > 0 else -1
        else:
            cell.y += 1 if dy > 0 else -1
    return total * length


cdef enum:
    POINTS_PER_WINDOW = 5  # its corners and its centre
    POINTS_BEHIND = 4 * POINTS_PER_WINDOW
    SHORT_CUT_PASSES = 6  # each can shorten the list of points sevenfold

cdef CostLimit NO_LIMIT = CostLimit(NULL, 0, CellRange(0, 0))


@cython.final
cdef class Smoother:
    def __dealloc__(self):
        free_vector(&self.rough)
        free_vector(&self.portals)
        free_vector(&self.funnel.chains[0].points)
        free_vector(&self.funnel.chains[1].points)

    cdef int smooth(
        self, const FreeSpace* space, const StepCosts* step_costs, Cells corners, Point first,
        Point last, Vector* line,
    ) except -1:
        cdef Py_ssize_t number
        self.space, self.line = space, line
        self.step_costs, self.costs = step_costs, step_costs.cells
        self.rough.count = line.count = 0
        if self.costs != NULL:
            return self.smooth_by_cost(corners, first, last)
        append_point(&self.rough, first)
        for number in range(corners.count):
            self.add_window(corners.items[number])
        append_point(&self.rough, last)
        self.tighten(NO_LIMIT)
        # Of equal cell paths, the search may have picked one on the far side of an island.
        if cut_corners(space, step_costs, line):
            line[0], self.rough = self.rough, line[0]
            self.tighten(NO_LIMIT)
        return 0

    cdef int avoid_thin_walls(self, Cells corners, Point first, Point last) except -1:
        """Portals do not see them. If the taut line meets one, bend in the path's corners."""
        cdef const Point* points = points_of(self.line)
        cdef Py_ssize_t number
        cdef Cell window
        cdef double x
        for number in range(1, self.line.count):
            if not slides(self.space, points[number - 1], points[number], 0):
                break
        else:
            return 0
        self.rough.count = 0
        append_point(&self.rough, first)
        for window in corners.items[:corners.count]:
            for x in (low_edge(&self.space.x, window.x), high_edge(&self.space.x, window.x)):
                append_point(&self.rough, Point(x, low_edge(&self.space.y, window.y)))
                append_point(&self.rough, Point(x, high_edge(&self.space.y, window.y)))
            self.add_window(window)
        append_point(&self.rough, last)
        self.choose_points()
        return self.cut_corners_repeatedly()

    cdef int choose_points(self) except -1:
        """The cheapest line through some of the rough points, in order.

        Each window's centre, the last of its points, is known to be in sight of the one before.
        """
        cdef const Point* points = points_of(&self.rough)
        cdef Py_ssize_t count = self.rough.count, number, earlier
        cdef double[::1] totals = np.full(count, INFINITY)
        cdef Py_ssize_t[::1] parents = np.zeros(count, dtype=np.intp)
        cdef double total
        cdef bint is_known
        totals[0] = 0
        for number in range(1, count):
            for earlier in range(max(number - POINTS_BEHIND, 0), number):
                is_known = earlier % POINTS_PER_WINDOW == 0 and (
                    number == min(earlier + POINTS_PER_WINDOW, count - 1)
                )
                total = totals[earlier] + cost_along(
                    self.space, self.step_costs, points[earlier], points[number]
                )
                if total < totals[number] and (
                    is_known or slides(self.space, points[earlier], points[number], 1)
                ):
                    totals[number], parents[number] = total, earlier
        number, chosen = count - 1, [count - 1]
        while number:
            number = parents[number]
            chosen.append(number)
        self.line.count = 0
        for number in reversed(chosen):
            add_bend(self.line, points[number])
        return 0

    cdef int cut_corners_repeatedly(self) except -1:
        for _ in range(SHORT_CUT_PASSES):
            if not cut_corners(self.space, self.step_costs, self.line):
                break
        return 0

    cdef int smooth_by_cost(self, Cells corners, Point first, Point last) except -1:
        """Pull each stretch of one cost taut within ground that is no dearer, then cut corners."""
        cdef Cell cell = corners.items[0], corner, ahead
        cdef CostLimit limit = CostLimit(self.costs, self.cost_of(cell), CellRange(cell.x, cell.x))
        cdef Py_ssize_t number
        add_bend(self.line, first)
        append_point(&self.rough, point_in(self.space, cell, first))
        self.add_window(cell)
        for number in range(1, corners.count):
            corner = corners.items[number]
            while not same_cell(cell, corner):
                ahead = Cell(cell.x + sign(corner.x - cell.x), cell.y + sign(corner.y - cell.y))
                if not self.continue_stretch(cell, ahead, limit.ceiling):
                    self.tighten(limit)
                    limit = CostLimit(self.costs, self.cost_of(ahead), CellRange(ahead.x, ahead.x))
                cell = ahead
                self.add_window(cell)
                limit.columns.first = min(limit.columns.first, cell.x)
                limit.columns.last = max(limit.columns.last, cell.x)
        append_point(&self.rough, point_in(self.space, cell, last))
        self.tighten(limit)
        add_bend(self.line, last)
        return self.cut_corners_repeatedly()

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
        self.add_window(across if self.cost_of(across) <= cost else along)
        return True

    cdef int tighten(self, CostLimit limit) except -1:
        """Move the rough line to the end of the result, pulled taut."""
        cdef const Point* points = points_of(&self.rough)
        cdef Py_ssize_t count = self.rough.count
        find_portals(self.space, limit, points, count, &self.portals)
        pull_taut(&self.funnel, self.space, &self.portals, points[0], points[count - 1], self.line)
        self.rough.count = 0
        return 0

    cdef inline int add_window(self, Cell window) except -1:
        return append_point(
            &self.rough, Point(window.x + self.space.x.slack / 2, window.y + self.space.y.slack / 2)
        )

    cdef inline double cost_of(self, Cell window) noexcept:
        return self.costs[index_of(self.space.planes.size, window)]


cdef inline Point point_in(const FreeSpace* space, Cell window, Point position) noexcept:
    return Point(
        clamp_into(&space.x, CellRange(window.x, window.x), position.x),
        clamp_into(&space.y, CellRange(window.y, window.y), position.y),
    )
