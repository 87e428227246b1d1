"""One thread's scratch memory, and the choice of which kernel answers a query.

An answer depends on the map and the question alone, never on which caches happen to be warm.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t
from libc.string cimport memset

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_items
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport Size, append_cell, cells_of, index_of, reserve_cells
from fastmove.paths.map._costs cimport step_units
from fastmove.paths.map._moves cimport EAST, NEVER, NOWHERE, SOUTH_EAST
from fastmove.paths.map._nearest cimport closest_cells
from fastmove.paths.search._astar cimport astar
from fastmove.paths.search._corners cimport DIRECT, path_cost, reverse, trace, try_direct_path
from fastmove.paths.search._jps cimport jump_point_search
from fastmove.paths.search._open_list cimport clear_open_list, free_open_list
from fastmove.paths.search._state cimport (
    ARRIVED, EXHAUSTED, FOUND, GAVE_UP, NEAREST, PAUSED, UNREACHABLE, Heuristic, Node, link_to,
    offer
)

import numpy as np


cdef enum:
    # Beside a busy thread, getting the GIL back takes 5 ms, so short searches keep it.
    EXPANSIONS_WITH_GIL = 1 << 15
    EXPANSIONS_PER_SIGNAL = 1 << 19
    # Labelling this many cells costs about one expansion.
    CELLS_PER_EXPANSION = 32


@cython.final
cdef class Searcher:
    def __cinit__(self, int width, int height):
        self.node_array = np.zeros((height * width, sizeof(Node)), dtype=np.uint8)
        self.search.nodes = <Node*>address(self.node_array)
        self.blocked_regions = Regions()

    def __dealloc__(self):
        free_open_list(&self.search.open_list)
        free_items(self.search.visited.items)
        free_items(self.closed.items)
        free_items(self.closest.items)
        free_items(self.corners.items)

    cdef void bind(self, AgentMap agent_map, Costs costs, Landmarks landmarks) noexcept:
        """Choose the map for the next searches."""
        self.agent_map, self.landmarks = agent_map, landmarks
        self.cost_array, self.diagonal_cost = costs.array, costs.diagonal_cost
        self.search.planes, self.search.step_costs = agent_map.bit_grid.planes, costs.step_costs
        self.search.lengths[0] = step_units(&costs.step_costs, 1, EAST)
        self.search.lengths[1] = step_units(&costs.step_costs, 1, SOUTH_EAST)

    cdef void shift_costs(self, Cell offset) noexcept:
        """Until the next `bind`, charge for another cell of the footprint than its top left."""
        if self.search.step_costs.cells != NULL and (offset.x or offset.y):
            self.search.step_costs.cells += index_of(self.search.planes.size, offset)
            self.landmarks = None  # they measured the costs where they were

    cdef int solve(
        self, Cell start, Cells goals, const Options* options, Answer* answer
    ) except -1 nogil:
        """The cheapest path from `start` to any of `goals`."""
        cdef Outcome outcome
        if options.blocked.count == 0:
            outcome = self.search_or_nearest(start, goals, options, self.agent_map.regions)
        else:
            try:
                self.close_blocked(options.blocked, start, goals)
                outcome = self.search_or_nearest(start, goals, options, self.blocked_regions)
            finally:
                self.reopen_blocked()
        if outcome == UNREACHABLE and options.max_expanded == INT64_MAX:
            self.agent_map.regions.refresh(&self.search.planes)  # the same question is then free
        answer[0] = Answer(outcome, INFINITY, 0, Cells(NULL, 0))
        if outcome == UNREACHABLE:
            return 0
        answer.expanded = self.search.expanded
        if outcome != GAVE_UP or options.nearest:
            answer.corners = cells_of(&self.corners)
            answer.cost = path_cost(
                answer.corners, self.search.planes.size, &self.search.step_costs, self.diagonal_cost
            )
        return 0

    cdef Outcome search_or_nearest(
        self, Cell start, Cells goals, const Options* options, Regions regions
    ) except RAISED nogil:
        """Search for the goals, and failing that for the cells closest to them."""
        cdef const BitPlanes* planes = &self.search.planes
        cdef Outcome outcome
        cdef int64_t expanded
        if goals.count == 0 or not is_open(planes, start):
            return UNREACHABLE
        outcome = self.search_once(start, goals, options, regions, True)
        if not options.nearest or outcome == FOUND:
            return outcome
        if outcome == UNREACHABLE:
            regions.refresh(planes)
            closest_cells(planes, goals, regions, regions.region_at(start), &self.closest)
            goals = cells_of(&self.closest)
            outcome = self.search_once(start, goals, options, regions, True)
        if outcome == GAVE_UP and self.search.backward:
            # What a search from the goals has found does not begin at the start.
            expanded = self.search.expanded
            goals = Cells(closest_goal(planes, start, goals), 1)
            self.search_once(start, goals, options, regions, False)
            self.search.expanded = expanded
        return NEAREST if outcome == FOUND else outcome

    cdef Outcome search_once(
        self, Cell start, Cells goals, const Options* options, Regions regions, bint either_way
    ) except RAISED nogil:
        """One search, which leaves in `corners` its path, or the most promising start of one."""
        cdef Search* search = &self.search
        cdef Kernel kernel = choose_kernel(search, options)
        cdef bint limited = options.max_expanded != INT64_MAX
        cdef int64_t work_to_label = search.planes.size.width * search.planes.size.height
        cdef bint backward = goals.count > 1
        cdef int32_t outward, inward
        cdef Py_ssize_t goal
        cdef Progress progress
        if goals.count == 1 and not is_open(&search.planes, goals.items[0]):
            return UNREACHABLE
        if goals.count == 1 and kernel == jump_point_search:
            search.expanded = 0
            outward = try_direct_path(&self.corners, &search.planes, start, goals.items[0])
            if outward == DIRECT:
                return FOUND
            inward = try_direct_path(&self.corners, &search.planes, goals.items[0], start)
            if inward == DIRECT:
                reverse(&self.corners)
                return FOUND
            # A search floods the ground between its seed and an obstacle, so begin near one.
            backward = either_way and inward < outward
        if not limited and self.agent_map.regions.fresh:
            if not self.agent_map.regions.joins(start, goals):
                return UNREACHABLE

        # Many goals are many seeds, with the start as the one target to estimate for.
        self.begin(start if backward else goals.items[0], backward)
        for goal in range(goals.count):
            self.seed(goals.items[goal] if backward else start)

        work_to_label //= CELLS_PER_EXPANSION
        progress = self.run_kernel(kernel, options.max_expanded if limited else work_to_label)
        if progress == EXHAUSTED and search.backward:
            return UNREACHABLE  # perhaps with no seed to trace from
        if progress == PAUSED and not limited:
            # This has cost as much as labelling would, so make sure that it can succeed.
            regions.refresh(&search.planes)
            if not regions.joins(start, goals):
                return UNREACHABLE
            progress = self.run_kernel(kernel, INT64_MAX)
        trace(&self.corners, search, search.target if progress == ARRIVED else search.closest)
        if not search.backward:
            reverse(&self.corners)
        return FOUND if progress == ARRIVED else GAVE_UP if progress == PAUSED else UNREACHABLE

    cdef void begin(self, Cell target, bint backward) noexcept nogil:
        cdef Search* search = &self.search
        cdef Heuristic* heuristic = &search.heuristic
        cdef int64_t diagonal = step_units(&search.step_costs, search.step_costs.least, SOUTH_EAST)
        self.next_stamp()
        clear_open_list(&search.open_list)
        search.backward, search.expanded, search.closest_estimate = backward, 0, INT64_MAX
        search.target = index_of(search.planes.size, target)
        heuristic.target, heuristic.distances = target, NULL
        heuristic.straight = step_units(&search.step_costs, search.step_costs.least, EAST)
        heuristic.saving = max(0, 2 * heuristic.straight - diagonal)
        if search.planes.rule == NEVER:
            heuristic.saving = 0
        if self.landmarks is not None:
            self.landmarks.add_to_heuristic(search)

    cdef int seed(self, Cell cell) except -1 nogil:
        cdef int32_t index = index_of(self.search.planes.size, cell)
        if is_open(&self.search.planes, cell):
            self.search.closest = index
            offer(&self.search, cell, 0, link_to(index, NOWHERE))
        return 0

    cdef Progress run_kernel(self, Kernel kernel, int64_t until) except FAILED nogil:
        """Run a kernel. Once it has proved long, let other threads and Ctrl-C in."""
        cdef Search* search = &self.search
        cdef Progress progress = kernel(search, min(until, EXPANSIONS_WITH_GIL))
        while progress == PAUSED and search.expanded < until and not self.cancelled:
            with gil:  # which the caller may or may not hold
                PyErr_CheckSignals()
                with nogil:
                    progress = kernel(search, min(until, search.expanded + EXPANSIONS_PER_SIGNAL))
        return progress

    cdef int close_blocked(self, Cells blocked, Cell start, Cells goals) except -1 nogil:
        """Close the places where the agent would cover a blocked cell, until `reopen_blocked`."""
        cdef Size size = self.search.planes.size, footprint = self.agent_map.footprint
        cdef Py_ssize_t number
        cdef int32_t x, y
        cdef Cell cell
        self.blocked_regions.fresh = False
        self.next_stamp()
        self.stamp_footprint(start)
        for number in range(goals.count):
            self.stamp_footprint(goals.items[number])
        for number in range(blocked.count):
            cell = blocked.items[number]
            if self.search.nodes[index_of(size, cell)].stamp == self.search.stamp:
                continue
            for y in range(max(0, cell.y - footprint.height + 1), cell.y + 1):
                reserve_cells(&self.closed, footprint.width)
                for x in range(max(0, cell.x - footprint.width + 1), cell.x + 1):
                    if self.agent_map.bit_grid.set_open(Cell(x, y), False):
                        append_cell(&self.closed, Cell(x, y))
        return 0

    cdef void reopen_blocked(self) noexcept nogil:
        while self.closed.count:
            self.closed.count -= 1
            self.agent_map.bit_grid.set_open(self.closed.items[self.closed.count], True)

    cdef void stamp_footprint(self, Cell corner) noexcept nogil:
        cdef Size size = self.search.planes.size
        cdef int32_t x, y
        for y in range(corner.y, min(size.height, corner.y + self.agent_map.footprint.height)):
            for x in range(corner.x, min(size.width, corner.x + self.agent_map.footprint.width)):
                self.search.nodes[index_of(size, Cell(x, y))].stamp = self.search.stamp

    cdef void next_stamp(self) noexcept nogil:
        cdef Size size = self.search.planes.size
        self.search.stamp += 1
        if self.search.stamp == 0:  # once in 65,535 searches
            memset(self.search.nodes, 0, sizeof(Node) * size.width * size.height)
            self.search.stamp = 1


cdef inline Kernel choose_kernel(const Search* search, const Options* options) noexcept nogil:
    if options.jump and search.step_costs.cells == NULL:
        return jump_point_search
    return astar


cdef const Cell* closest_goal(const BitPlanes* planes, Cell start, Cells goals) noexcept nogil:
    """The open goal closest to `start` as the crow flies. There must be one."""
    cdef const Cell* closest = NULL
    cdef int64_t dx, dy, best = INT64_MAX
    cdef Py_ssize_t goal
    for goal in range(goals.count):
        dx, dy = goals.items[goal].x - start.x, goals.items[goal].y - start.y
        if dx * dx + dy * dy < best and is_open(planes, goals.items[goal]):
            closest, best = &goals.items[goal], dx * dx + dy * dy
    return closest
