"""Chooses the kernel that finds a path, and runs it.

An answer depends on the map and the question alone, never on which caches happen to be warm.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport abs

from fastmove._base.vector cimport Vector
from fastmove.paths.hierarchy._climb cimport Climber
from fastmove.paths.hierarchy._tree cimport Tree
from fastmove.paths.map._bitgrid cimport BitPlanes, is_open
from fastmove.paths.map._cells cimport cell_of, cells_of, index_of, steps_between
from fastmove.paths.map._costs cimport coarsen, may_overflow, open_length
from fastmove.paths.map._moves cimport NOWHERE
from fastmove.paths.map._nearest cimport closest_cells
from fastmove.paths.map._regions cimport MARKED_REGIONS, Regions
from fastmove.paths.search._astar cimport astar, trace_parents
from fastmove.paths.search._blocking cimport has_blocked
from fastmove.paths.search._corners cimport is_hop, reverse
from fastmove.paths.search._direct cimport is_legal, path_cost, take_direct_path
from fastmove.paths.search._estimate cimport aim_at
from fastmove.paths.search._jps cimport jump_point_search
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search._pockets cimport is_shut_in
from fastmove.paths.search._query cimport (
    ANY_PATH, FOUND, GAVE_UP, NEAREST, RAISED, UNREACHABLE, Outcome, is_free, set_default_options,
    set_map
)
from fastmove.paths.search._state cimport (
    ARRIVED, EXHAUSTED, PAUSED, Kernel, Progress, Search, offer, parent_of
)
from fastmove.paths.search.blocks._block_search cimport BlockSearch
from fastmove.paths.search.blocks._relax cimport needs_wide_labels
from fastmove.paths.search.blocks._tracing cimport trace_blocks

from random import Random

import numpy as np


cdef enum:
    # Work is counted in cells of a block, each of which costs about as much as labelling two.
    LABELLED_PER_WORK = 2
    WORK_PER_EXPANSION = 48
    EXPANSIONS_BEFORE_POCKET = 128  # after which a search makes sure that its target is not shut in
    BLOCKS_WORK = 2048  # to set up a search by blocks
    WORK_PER_CORNER = 24  # to trace it
    # Blocks cost a few microseconds at least, so A* has a try at a goal within a few steps.
    NEAR_STEPS = 8
    NEAR_EXPANSIONS = 256
    MAX_TREE_GOALS = 64  # each costs a scan for its seeds
    JUMPS_PER_GOAL = 48  # expansions that take about as long as that scan and its climb
    WORK_PER_CUT_VERTEX = 2  # of a tree's widest cut, at each node that a search climbs
    EXPANSIONS_PER_STEP = 4  # what A* needs at best, round a few obstacles
    # Jumps are faster than A*, so their try goes farther.
    NEAR_JUMP_STEPS = 128
    NEAR_JUMPS = 4096
    SAMPLE_QUERIES = 32
    WORK_MARGIN = 3  # blocks must do this many times less, since their work varies more


cdef struct Trip:
    Cell start
    Cells goals
    bint backward  # whether to search from the goals
    Answer* answer


cdef int solve(
    Searcher searcher, const Query* query, Cell start, Cells goals, Answer* answer
) except -1 nogil:
    """The cheapest path from `start` to any of `goals`."""
    cdef Trip trip = Trip(start, goals, False, answer)
    cdef Query masked
    answer.work = 0
    if goals.count == 0 or not is_open(query.planes, start):
        answer.outcome = UNREACHABLE
    elif not has_blocked(query):
        answer.outcome = search_or_nearest(searcher, query, &trip)
    else:
        masked = query[0]
        try:
            searcher.blocking.lay_mask(&masked, Cells(&start, 1), goals)
            answer.outcome = search_or_nearest(searcher, &masked, &trip)
        finally:
            searcher.blocking.clear()
    answer.cost, answer.corners = INFINITY, Cells(NULL, 0)
    if answer.outcome == UNREACHABLE:
        answer.expanded = 0
    elif answer.outcome != GAVE_UP or query.nearest:
        answer.corners = cells_of(&searcher.corners)
        answer.cost = path_cost(answer.corners, query)
    return 0


cdef bint blocks_beat_jumps(Searcher searcher, AgentMap whole_map, object table) except -1:
    """Whether a LandmarkTable saves work on a regular map, over a fixed sample of queries."""
    cdef int64_t[2] work = [0, 0]  # by jumps, and by blocks
    cdef Cell start, goal
    cdef Query query
    cdef Answer answer
    cdef int by_blocks
    floor, random = np.flatnonzero(whole_map.bit_grid.to_array()), Random(0).random
    if len(floor) == 0:
        return False
    set_default_options(&query)
    set_map(&query, whole_map)
    query.landmarks = <void*>table
    for _ in range(SAMPLE_QUERIES):
        start = cell_of(searcher.size, floor[int(random() * len(floor))])
        goal = cell_of(searcher.size, floor[int(random() * len(floor))])
        if steps_between(start, goal) <= NEAR_JUMP_STEPS:
            continue
        for by_blocks in range(2):
            query.prefers_blocks = by_blocks
            solve(searcher, &query, start, Cells(&goal, 1), &answer)
            if answer.outcome == FOUND:  # the work of failing depends on caches
                work[by_blocks] += answer.work
    return WORK_MARGIN * work[1] < work[0]


cdef inline Outcome search_or_nearest(
    Searcher searcher, const Query* query, Trip* trip
) except RAISED nogil:
    """Search for the goals, and failing that for the cells closest to them."""
    cdef Outcome outcome = search_in_range(searcher, query, trip)
    cdef int64_t expanded
    cdef Query closed
    if not query.nearest or outcome == FOUND:
        return outcome
    closed = query[0]
    if outcome == UNREACHABLE:
        if closed.blocked.mask != NULL:
            searcher.blocking.close(&closed)
        (<Regions>closed.regions).refresh(closed.planes)
        (<Regions>closed.regions).mark(Cells(&trip.start, 1), False)
        closest_cells(
            closed.planes, trip.goals, <Regions>closed.regions, MARKED_REGIONS, &searcher.closest
        )
        trip.goals = cells_of(&searcher.closest)
        outcome = search_in_range(searcher, &closed, trip)
    if outcome == GAVE_UP and trip.backward:
        # What a search from the goals has found does not begin at the start.
        expanded = trip.answer.expanded
        trip.goals = Cells(closest_goal(closed.planes, trip.start, trip.goals), 1)
        search_once(searcher, &closed, trip, False)
        trip.answer.expanded = expanded
    return NEAREST if outcome == FOUND else outcome


cdef inline Outcome search_in_range(
    Searcher searcher, const Query* query, Trip* trip
) except RAISED nogil:
    """A path that is too dear to count is found in coarser units."""
    cdef Outcome outcome = search_once(searcher, query, trip, True)
    cdef Query coarse
    if outcome == UNREACHABLE and may_overflow(&query.step_costs) and is_joined(query, trip):
        coarse = query[0]
        coarse.tree = coarse.landmarks = NULL
        coarse.is_regular = False
        while outcome == UNREACHABLE and may_overflow(&coarse.step_costs):
            coarsen(&coarse.step_costs)
            outcome = search_once(searcher, &coarse, trip, True)
    return outcome


cdef Outcome search_once(
    Searcher searcher, const Query* query, Trip* trip, bint either_way
) except RAISED nogil:
    """One search, which leaves in `corners` its path, or the most promising start of one."""
    cdef int64_t limit = query.max_expanded
    cdef int32_t steps = steps_to_nearest(query, trip)
    cdef Outcome outcome
    trip.backward = trip.goals.count > 1  # many goals are many seeds, with the start as target
    trip.answer.expanded = trip.answer.work = 0
    if steps < 0:
        return UNREACHABLE
    if query.tree != NULL and trip.goals.count <= MAX_TREE_GOALS:
        outcome = try_near_goals(searcher, query, trip, steps)
        if outcome != GAVE_UP:
            return outcome
        outcome = search_tree(searcher, query, trip)
        if outcome != UNREACHABLE:
            return outcome
    if trip.goals.count == 1 and not query.astar and query.ties == ANY_PATH:
        if take_direct_path(
            &searcher.corners, query, trip.start, trip.goals.items[0], &trip.backward
        ):
            return FOUND
        trip.backward &= either_way
    if limit == INT64_MAX and (<Regions>query.regions).fresh:
        if not (<Regions>query.regions).joins(trip.start, trip.goals):
            return UNREACHABLE

    if query.is_regular and not query.astar and query.ties == ANY_PATH:
        if not query.prefers_blocks or limit != INT64_MAX:
            return search_by_jumps(searcher, query, trip, steps, limit)
        if steps <= NEAR_JUMP_STEPS:
            outcome = search_by_jumps(searcher, query, trip, steps, NEAR_JUMPS)
            if outcome != GAVE_UP:
                return outcome
    elif query.astar or limit != INT64_MAX:  # blocks have no most promising cell
        outcome = search_cells(searcher, query, trip, astar, limit)
        if outcome != FOUND or query.ties == ANY_PATH:
            return outcome
    elif steps <= NEAR_STEPS and query.ties == ANY_PATH:
        outcome = search_cells(searcher, query, trip, astar, NEAR_EXPANSIONS)
        if outcome != GAVE_UP:
            return outcome
    if not needs_wide_labels(&query.step_costs, length_to_nearest(query, trip)):
        if searcher.narrow_blocks is None:
            with gil:
                searcher.block_search(False)
        outcome = search_blocks(searcher, searcher.narrow_blocks, query, trip)
        if outcome != GAVE_UP:
            return outcome
    with gil:
        searcher.block_search(True)
    return search_blocks(searcher, searcher.wide_blocks, query, trip)


cdef inline Outcome try_near_goals(
    Searcher searcher, const Query* query, Trip* trip, int32_t steps
) except RAISED nogil:
    """One of many goals is often near. Jumps go first, for as long as the tree would scan them."""
    cdef int64_t trial = JUMPS_PER_GOAL * (trip.goals.count - 1)
    if steps >= trial or not query.is_regular or query.max_expanded != INT64_MAX:
        return GAVE_UP
    return search_by_jumps(searcher, query, trip, steps, trial)


cdef inline Outcome search_tree(
    Searcher searcher, const Query* query, Trip* trip
) except RAISED nogil:
    """UNREACHABLE is no proof: the way may be too long to count, or closed to this query alone."""
    cdef const Tree* tree = <const Tree*>query.tree
    cdef Vector* corners = &searcher.corners
    if searcher.climber is None:
        with gil:
            searcher.climber = Climber()
    if not (<Climber>searcher.climber).find_path(tree, trip.start, trip.goals, corners):
        return UNREACHABLE
    if query.planes != tree.graph.planes or query.blocked.mask != NULL:
        if not is_legal(cells_of(corners), query):
            return UNREACHABLE
    trip.backward, trip.answer.expanded = False, (<Climber>searcher.climber).expanded
    trip.answer.work = trip.answer.expanded * (
        WORK_PER_EXPANSION + WORK_PER_CUT_VERTEX * tree.widest_cut
    )
    if trip.answer.expanded <= query.max_expanded:
        return FOUND
    # The most promising start of a path is a corner for each expansion that was allowed.
    trip.answer.expanded = query.max_expanded
    corners.count = max(1, min(corners.count - 1, query.max_expanded + 1))
    corners.count -= is_hop(cells_of(corners).items[corners.count - 1])
    return GAVE_UP


cdef inline Outcome search_by_jumps(
    Searcher searcher, const Query* query, Trip* trip, int32_t steps, int64_t limit
) except RAISED nogil:
    """Jumps need blocked cells closed. A* goes first, for as long as closing them would take."""
    cdef int64_t trial
    cdef Outcome outcome
    cdef Query closed
    if query.blocked.mask == NULL:
        return search_cells(searcher, query, trip, jump_point_search, limit)
    trial = min(searcher.blocking.work_to_close(), limit)
    if steps * EXPANSIONS_PER_STEP < trial:
        outcome = search_cells(searcher, query, trip, astar, trial)
        if outcome != GAVE_UP:
            return outcome
    closed = query[0]
    searcher.blocking.close(&closed)
    return search_cells(searcher, &closed, trip, jump_point_search, limit)


cdef Outcome search_cells(
    Searcher searcher, const Query* query, Trip* trip, Kernel kernel, int64_t limit
) except RAISED nogil:
    cdef Search* search = &searcher.search
    cdef Cells seeds = trip.goals if trip.backward else Cells(&trip.start, 1)
    cdef Cell seed, target = trip.start if trip.backward else trip.goals.items[0]
    cdef Progress progress
    searcher.begin(query, trip.backward)
    search.target = index_of(searcher.size, target)
    aim_at(&search.estimate, query, target, seeds, trip.backward, False)
    for seed in seeds.items[:seeds.count]:
        if is_free(query, seed):
            search.closest = index_of(searcher.size, seed)
            offer(search, seed, 0, parent_of(search.closest, NOWHERE))

    if limit != INT64_MAX:
        progress = searcher.run_kernel(kernel, limit)
    else:
        progress = searcher.run_kernel(kernel, EXPANSIONS_BEFORE_POCKET)
        if progress == PAUSED and is_shut_in(query, target, seeds, not trip.backward):
            return fail(<Regions>query.regions, trip, search.expanded * WORK_PER_EXPANSION)
        if progress == PAUSED:
            progress = searcher.run_kernel(kernel, work_to_label(query) // WORK_PER_EXPANSION)
        if progress == PAUSED and is_joined(query, trip):
            progress = searcher.run_kernel(kernel, INT64_MAX)
        elif progress == PAUSED:
            return UNREACHABLE
    trip.answer.expanded, trip.answer.work = search.expanded, search.expanded * WORK_PER_EXPANSION
    if progress == EXHAUSTED and (trip.backward or not query.nearest):
        return fail(<Regions>query.regions, trip, trip.answer.work)
    if progress == ARRIVED:
        search.closest = search.target
    trace_parents(&searcher.corners, search, search.closest)
    if not trip.backward:
        reverse(&searcher.corners)
    return FOUND if progress == ARRIVED else GAVE_UP if progress == PAUSED else UNREACHABLE


cdef Outcome search_blocks(
    Searcher searcher, BlockSearch search, const Query* query, Trip* trip
) except RAISED nogil:
    """This gives up only when narrow labels run out of range."""
    cdef Progress progress
    cdef Cell goal
    search.begin(query, NULL, False)
    search.set_target(trip.start, trip.goals)
    if query.landmarks != NULL:
        (<LandmarkTable>query.landmarks).guide_blocks(search, trip.goals.items[0])
    for goal in trip.goals.items[:trip.goals.count]:
        if is_free(query, goal):
            search.add_seed(goal, 0)

    progress = search.run(work_to_label(query), &searcher.cancelled)
    if progress == PAUSED and is_joined(query, trip):
        progress = search.run(INT64_MAX, &searcher.cancelled)
    if progress == EXHAUSTED and not search.wide and search.is_out_of_range():
        if is_joined(query, trip):
            return GAVE_UP
    if progress != ARRIVED:
        return fail(<Regions>query.regions, trip, search.expanded)
    if not query.astar and query.max_expanded == INT64_MAX:  # else A* has found a path before
        trip.answer.expanded = search.expanded
    if query.ties != ANY_PATH:
        searcher.next_stamp()
    trace_blocks(&searcher.corners, search, &searcher.search)
    trip.answer.work = BLOCKS_WORK + search.expanded + WORK_PER_CORNER * searcher.corners.count
    return FOUND


cdef inline Outcome fail(Regions regions, Trip* trip, int64_t work) noexcept nogil:
    regions.wasted += work
    trip.answer.work = work
    return UNREACHABLE


cdef int64_t work_to_label(const Query* query) noexcept nogil:
    """How long to search before making sure that it can succeed.

    That is until this search and those that have failed have cost as much as labelling the regions.
    """
    cdef int64_t cells = query.planes.size.width * query.planes.size.height
    return cells // LABELLED_PER_WORK - (<Regions>query.regions).wasted


cdef inline bint is_joined(const Query* query, const Trip* trip) except -1 nogil:
    (<Regions>query.regions).refresh(query.planes)
    return (<Regions>query.regions).joins(trip.start, trip.goals)


cdef inline int32_t steps_to_nearest(const Query* query, const Trip* trip) noexcept nogil:
    """Over open ground, to any goal that is free; or -1 if none is."""
    cdef unsigned steps = <unsigned>-1
    cdef Cell goal
    for goal in trip.goals.items[:trip.goals.count]:
        if is_free(query, goal):
            steps = min(steps, <unsigned>steps_between(trip.start, goal))
    return <int32_t>steps


cdef inline double length_to_nearest(const Query* query, const Trip* trip) noexcept nogil:
    cdef const Cell* goal = closest_goal(query.planes, trip.start, trip.goals)
    return open_length(&query.step_costs, abs(goal.x - trip.start.x), abs(goal.y - trip.start.y))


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
