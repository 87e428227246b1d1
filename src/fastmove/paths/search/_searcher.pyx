"""One thread's scratch memory, and the choice of which kernel answers a query.

An answer depends on the map and the question alone, never on which caches happen to be warm.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, uint64_t
from libc.string cimport memset

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit
from fastmove._base.open_list cimport clear_open_list, free_open_list
from fastmove._base.vector cimport free_vector, reserve
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport append_cell, cells_of, index_of, steps_between
from fastmove.paths.map._costs cimport cost_at, diagonal_saving, least_step, step_units
from fastmove.paths.map._footprints cimport cover
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._moves cimport EAST, NOWHERE, SOUTH_EAST
from fastmove.paths.map._nearest cimport closest_cells
from fastmove.paths.map._regions cimport MARKED_REGIONS
from fastmove.paths.search._astar cimport astar
from fastmove.paths.search._corners cimport (
    DIRECT, is_cheapest, path_cost, reverse, trace, try_direct_path
)
from fastmove.paths.search._jps cimport jump_point_search
from fastmove.paths.search._state cimport (
    ARRIVED, EXHAUSTED, FOUND, GAVE_UP, NEAREST, PAUSED, UNREACHABLE, Heuristic, Node, link_to,
    offer
)
from fastmove.paths.search.graph._graph_search cimport (
    exact_costs, find_shortcuts, finish_level, graph_astar, graph_path_cost, seed_graph, trace_graph
)
from fastmove.paths.search.graph._ties cimport trace_fewest_turns, trace_near_line

import numpy as np


cdef enum:
    # Beside a busy thread, getting the GIL back takes 5 ms, so short searches keep it.
    EXPANSIONS_WITH_GIL = 1 << 15
    EXPANSIONS_PER_SIGNAL = 1 << 19
    # Labelling this many cells costs about one expansion.
    CELLS_PER_EXPANSION = 32
    CELLS_PER_RELAXED = 2  # and this many, about one cell of a block
    # Blocks cost a few microseconds at least, so A* has a try at a goal within a few steps.
    NEAR_STEPS = 8
    NEAR_EXPANSIONS = 256


@cython.final
cdef class Searcher:
    def __cinit__(self, int width, int height):
        self.node_array = np.zeros((height * width, sizeof(Node)), dtype=np.uint8)
        self.search.nodes = <Node*>address(self.node_array)
        self.blocked_regions = Regions()

    def __dealloc__(self):
        free_open_list(&self.search.open_list)
        free_vector(&self.search.visited)
        free_vector(&self.closed)
        free_vector(&self.covered)
        free_vector(&self.blocking)
        free_vector(&self.closest)
        free_vector(&self.corners)

    cdef void bind(self, AgentMap agent_map, Costs costs, LandmarkTable landmarks) noexcept:
        """Choose the map for the next searches."""
        cdef Size size = agent_map.bit_grid.planes.size
        if agent_map.is_private and agent_map is not self.private_map:  # they all share one key
            self.private_map = agent_map
            self.forget(Cell(size.width - 1, size.height - 1), size)
        self.agent_map, self.landmarks = agent_map, landmarks
        self.cost_array, self.diagonal_cost = costs.array, costs.diagonal_cost
        self.nudge = costs.nudge
        self.search.planes, self.search.step_costs = agent_map.bit_grid.planes, costs.step_costs
        self.block_costs, self.cost_shift = costs.block_costs, Cell(0, 0)
        self.search.lengths[0] = step_units(&costs.step_costs, 1, EAST)
        self.search.lengths[1] = step_units(&costs.step_costs, 1, SOUTH_EAST)

    cdef void shift_costs(self, Cell offset) noexcept:
        """Until the next `bind`, charge for another cell of the footprint than its top left."""
        if self.search.step_costs.cells != NULL and (offset.x or offset.y):
            self.search.step_costs.cells += index_of(self.search.planes.size, offset)
            self.block_costs.cells, self.cost_shift = self.search.step_costs.cells, offset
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
            ) if self.search.planes.links == NULL else graph_path_cost(
                answer.corners, &self.search, self.diagonal_cost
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
            regions.mark(Cells(&start, 1), False)
            closest_cells(planes, goals, regions, MARKED_REGIONS, &self.closest)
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
        cdef Method method = choose_method(&self.search, options)
        cdef bint backward = goals.count > 1  # many goals are many seeds, with the start as target
        cdef int64_t limit = options.max_expanded
        cdef bint is_graph = self.search.planes.exits != NULL or options.ties != ANY_PATH
        cdef Outcome outcome
        if goals.count == 1 and not is_open(&self.search.planes, goals.items[0]):
            return UNREACHABLE
        if goals.count == 1 and not (options.astar or is_graph):
            if self.take_direct_path(start, goals.items[0], &backward):
                return FOUND
            backward &= either_way
        if limit == INT64_MAX and self.agent_map.regions.fresh:
            if not self.agent_map.regions.joins(start, goals):
                return UNREACHABLE
        if is_graph:
            return self.search_graph(start, goals, options, backward)
        if method == JUMP_POINTS:
            return self.search_cells(jump_point_search, start, goals, limit, regions, backward)
        if method == ASTAR:
            return self.search_cells(astar, start, goals, limit, regions, backward)

        if is_near(start, goals):
            outcome = self.search_cells(astar, start, goals, NEAR_EXPANSIONS, regions, backward)
            if outcome != GAVE_UP:
                return outcome
        if self.narrow_blocks is None:
            with gil:
                self.block_search(False)
        outcome = self.search_blocks(self.narrow_blocks, start, goals, regions)
        if outcome != GAVE_UP:
            return outcome
        with gil:
            self.block_search(True)
        return self.search_blocks(self.wide_blocks, start, goals, regions)

    cdef Outcome search_graph(
        self, Cell start, Cells goals, const Options* options, bint backward
    ) except RAISED nogil:
        cdef Search* search = &self.search
        if search.planes.links != NULL or search.planes.layout != SQUARES or options.ties:
            self.use_exact_costs(search.planes.layout == SQUARES and not options.ties)
        self.begin(start if backward else goals.items[0], backward)
        find_shortcuts(search)
        seed_graph(search, goals if backward else Cells(&start, 1))
        cdef Progress progress = self.run_kernel(graph_astar, options.max_expanded)
        if progress == EXHAUSTED or search.closest_estimate == INT64_MAX and backward:
            return UNREACHABLE if progress == EXHAUSTED else GAVE_UP
        if progress == ARRIVED and options.ties:
            self.run_kernel(finish_level, options.max_expanded)
        if progress == PAUSED:
            trace_graph(&self.corners, search, search.closest)
        elif options.ties == ANY_PATH:
            trace_graph(&self.corners, search, search.target)
        elif options.ties == FEWEST_TURNS:
            trace_fewest_turns(&self.corners, search)
        else:
            trace_near_line(&self.corners, search)
        if not backward:
            reverse(&self.corners)
        return FOUND if progress == ARRIVED else GAVE_UP

    cdef void use_exact_costs(self, bint nudges) noexcept nogil:
        """Until the next `bind`. Landmarks know nothing of links, and count in other units."""
        self.search.step_costs = exact_costs(
            &self.search.step_costs, self.diagonal_cost, self.nudge * nudges
        )
        if self.landmarks is not None:
            with gil:
                self.landmarks = None

    cdef bint take_direct_path(self, Cell start, Cell goal, bint* backward) except -1 nogil:
        """Try the two paths with one bend. Nothing beats one that keeps to the cheapest ground."""
        cdef const BitPlanes* planes = &self.search.planes
        cdef const StepCosts* step_costs = &self.search.step_costs
        cdef int32_t outward, inward
        self.search.expanded = 0
        if cost_at(step_costs, index_of(planes.size, goal)) != step_costs.least:
            return False
        outward = try_direct_path(&self.corners, planes, start, goal)
        if outward == DIRECT and is_cheapest(cells_of(&self.corners), planes.size, step_costs):
            return True
        inward = try_direct_path(&self.corners, planes, goal, start)
        if inward == DIRECT:
            reverse(&self.corners)
            return is_cheapest(cells_of(&self.corners), planes.size, step_costs)
        # A search floods the ground between its seed and an obstacle, so begin near one.
        backward[0] = inward < outward
        return False

    cdef Outcome search_cells(
        self, Kernel kernel, Cell start, Cells goals, int64_t limit, Regions regions, bint backward
    ) except RAISED nogil:
        cdef Search* search = &self.search
        cdef int64_t work_to_label = search.planes.size.width * search.planes.size.height
        cdef Py_ssize_t goal
        cdef Progress progress
        self.begin(start if backward else goals.items[0], backward)
        for goal in range(goals.count):
            self.seed(goals.items[goal] if backward else start)

        work_to_label //= CELLS_PER_EXPANSION
        progress = self.run_kernel(kernel, work_to_label if limit == INT64_MAX else limit)
        if progress == EXHAUSTED and search.backward:
            return UNREACHABLE  # perhaps with no seed to trace from
        if progress == PAUSED and limit == INT64_MAX:
            # This has cost as much as labelling would, so make sure that it can succeed.
            regions.refresh(&search.planes)
            if not regions.joins(start, goals):
                return UNREACHABLE
            progress = self.run_kernel(kernel, INT64_MAX)
        trace(&self.corners, search, search.target if progress == ARRIVED else search.closest)
        if not search.backward:
            reverse(&self.corners)
        return FOUND if progress == ARRIVED else GAVE_UP if progress == PAUSED else UNREACHABLE

    cdef Outcome search_blocks(
        self, BlockSearch search, Cell start, Cells goals, Regions regions
    ) except RAISED nogil:
        """This gives up only when it is cancelled, or its labels run out of range."""
        cdef const BitPlanes* planes = &self.search.planes
        cdef BlockSource source = self.block_source()
        cdef Py_ssize_t goal
        cdef Progress progress
        search.begin(&source, NULL, False)
        search.aim_at(start)
        if self.landmarks is not None:
            self.landmarks.guide_blocks(search, goals.items[0])
        for goal in range(goals.count):
            if is_open(planes, goals.items[goal]):
                search.start_from(goals.items[goal])

        progress = search.run(
            planes.size.width * planes.size.height // CELLS_PER_RELAXED, &self.cancelled
        )
        if progress != ARRIVED:
            regions.refresh(planes)
            if not regions.joins(start, goals):
                return UNREACHABLE
            progress = search.run(INT64_MAX, &self.cancelled)
        self.search.expanded, self.search.backward = search.expanded, False
        if progress != ARRIVED:
            return UNREACHABLE if self.cancelled else GAVE_UP
        search.trace(&self.corners)
        return FOUND

    cdef BlockSearch block_search(self, bint wide):
        cdef Size size = self.search.planes.size
        if wide and self.wide_blocks is None:
            self.wide_blocks = BlockSearch(size.width, size.height, True)
        if not wide and self.narrow_blocks is None:
            self.narrow_blocks = BlockSearch(size.width, size.height, False)
        return self.wide_blocks if wide else self.narrow_blocks

    cdef BlockSource block_source(self) noexcept nogil:
        """The bound map. Its key has all that the steps depend on, besides the cells themselves."""
        cdef const BitPlanes* planes = &self.search.planes
        cdef Size footprint = self.agent_map.footprint
        cdef Cell shift = self.cost_shift
        cdef uint64_t key = 0 if self.agent_map.is_private else (
            footprint.width << 16 | footprint.height
        )
        key = (key << 2 | planes.rule) << 1 | (shift.x + shift.y > 0)
        key = key << 8 | highest_bit(<uint64_t>self.block_costs.lengths[0])  # each scale's differs
        self.widest_footprint = Size(
            max(self.widest_footprint.width, footprint.width),
            max(self.widest_footprint.height, footprint.height),
        )
        return BlockSource(
            key, planes, self.block_costs,
            Size(planes.size.width - shift.x, planes.size.height - shift.y), NULL, NULL,
        )

    cdef void forget(self, Cell cell, Size footprint) noexcept nogil:
        """Drop what is cached of the places where a footprint covers a changed cell."""
        cdef Cell low = Cell(
            max(0, cell.x - footprint.width + 1), max(0, cell.y - footprint.height + 1)
        )
        if self.narrow_blocks is not None:
            self.narrow_blocks.forget(low, cell)
        if self.wide_blocks is not None:
            self.wide_blocks.forget(low, cell)

    cdef void begin(self, Cell target, bint backward) noexcept nogil:
        cdef Search* search = &self.search
        cdef Heuristic* heuristic = &search.heuristic
        self.next_stamp()
        clear_open_list(&search.open_list)
        search.backward, search.expanded, search.closest_estimate = backward, 0, INT64_MAX
        search.target = index_of(search.planes.size, target)
        heuristic.target, heuristic.distances = target, NULL
        heuristic.straight = least_step(&search.step_costs, EAST)
        heuristic.saving = diagonal_saving(&search.step_costs, search.planes.rule)
        if self.landmarks is not None:
            self.landmarks.guide_cells(search)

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
        cdef Cell cell, corner = Cell(1 - footprint.width, 1 - footprint.height)
        cdef Py_ssize_t number
        self.blocked_regions.fresh = False
        self.next_stamp()
        self.covered.count = 0
        cover(size, Cells(&start, 1), Cell(0, 0), footprint, &self.covered)
        cover(size, goals, Cell(0, 0), footprint, &self.covered)
        for cell in cells_of(&self.covered).items[:self.covered.count]:
            self.search.nodes[index_of(size, cell)].stamp = self.search.stamp

        self.blocking.count = self.covered.count = 0
        for number in range(blocked.count):
            if self.search.nodes[index_of(size, blocked.items[number])].stamp != self.search.stamp:
                append_cell(&self.blocking, blocked.items[number])
        cover(size, cells_of(&self.blocking), corner, footprint, &self.covered)
        reserve(&self.closed, self.covered.count, sizeof(Cell))
        for cell in cells_of(&self.covered).items[:self.covered.count]:
            if self.agent_map.bit_grid.set_open(cell, False):
                append_cell(&self.closed, cell)
                self.forget(cell, Size(1, 1))
        return 0

    cdef void reopen_blocked(self) noexcept nogil:
        cdef Cell cell
        for cell in cells_of(&self.closed).items[:self.closed.count]:
            self.agent_map.bit_grid.set_open(cell, True)
            self.forget(cell, Size(1, 1))
        self.closed.count = 0

    cdef void next_stamp(self) noexcept nogil:
        cdef Size size = self.search.planes.size
        self.search.stamp += 1
        if self.search.stamp == 0:  # once in 65,535 searches
            memset(self.search.nodes, 0, sizeof(Node) * size.width * size.height)
            self.search.stamp = 1


cdef inline Method choose_method(const Search* search, const Options* options) noexcept nogil:
    if options.astar:
        return ASTAR
    if search.step_costs.cells == NULL:
        return JUMP_POINTS
    return BLOCKS if options.max_expanded == INT64_MAX else ASTAR


cdef inline bint is_near(Cell start, Cells goals) noexcept nogil:
    cdef Py_ssize_t goal
    for goal in range(goals.count):
        if steps_between(start, goals.items[goal]) <= NEAR_STEPS:
            return True
    return False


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
