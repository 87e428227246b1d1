"""A row or a column of a distance matrix, from one flood that ends when its targets are settled."""

from libc.math cimport INFINITY, isnan
from libc.stdint cimport INT64_MAX, int32_t

from fastmove._base.bits cimport lowest_bit
from fastmove.paths._solve cimport work_to_label
from fastmove.paths.map._blocks cimport BLOCK_CELLS
from fastmove.paths.map._cells cimport index_of
from fastmove.paths.map._costs cimport coarsen, cost_of_units, step_units
from fastmove.paths.map._links cimport links_at
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._blocking cimport has_blocked
from fastmove.paths.search._query cimport free_moves, is_blocked
from fastmove.paths.search._state cimport PAUSED
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef enum:
    GROWTH_SHARE = 8  # between looks at its targets, a flood grows by one part in so many


cdef int64_t flood_line(Searcher searcher, const Query* query, const Line* line) except -1 nogil:
    """Fill in a line from an open source, but for the targets that need a search of their own.

    The result is the work done.
    """
    cdef Query masked = query[0]
    try:
        if has_blocked(query):
            searcher.blocking.lay_mask(&masked, Cells(&line.source, 1), Cells(NULL, 0))
        if searcher.narrow_blocks is None:
            with gil:
                searcher.block_search(False)
        if flood(searcher.narrow_blocks, &masked, line, &searcher.cancelled):
            return searcher.narrow_blocks.expanded
        with gil:
            searcher.block_search(True)
        while not flood(searcher.wide_blocks, &masked, line, &searcher.cancelled):
            coarsen(&masked.step_costs)
        return searcher.narrow_blocks.expanded + searcher.wide_blocks.expanded
    finally:
        searcher.blocking.clear()


cdef bint flood(
    BlockSearch search, const Query* query, const Line* line, const bint* cancelled
) except -1 nogil:
    """False if the labels ran out of range, with nothing written."""
    cdef int64_t label, greatest = 0
    cdef Py_ssize_t target
    search.begin(query, NULL, line.outward)
    search.add_seed(line.source, 0)
    for target in range(line.targets.count):
        if is_wanted(query, line, target):
            greatest = max(greatest, reach(search, line, line.targets.items[target], cancelled))
    if greatest >= search.kernels.infinity and search.is_out_of_range():
        return False
    search.bound = greatest  # a first label may yet fall, but only by way of lower ones
    search.run(INT64_MAX, cancelled)
    for target in range(line.targets.count):
        if is_wanted(query, line, target):
            label = label_of(search, line.targets.items[target])
            cost_in(line, target)[0] = (
                cost_of_units(&query.step_costs, label) if label < search.kernels.infinity
                else INFINITY
            )
    return True


cdef inline bint is_wanted(const Query* query, const Line* line, Py_ssize_t target) noexcept nogil:
    """Whether a cost is unknown, and a flood can give it.

    A pair opens the blocked cells under its target. For an agent of one cell, that only adds the
    step at that end: a diagonal past the target is no better than a step to it. With a wider agent
    or a link at the target, it can change the rest of the way.
    """
    cdef Cell cell = line.targets.items[target]
    if not isnan(cost_in(line, target)[0]):
        return False
    return not is_blocked(query, cell) or (
        query.footprint.width == 1 and not links_at(query.planes.links, cell, line.outward).count
    )


cdef int64_t reach(
    BlockSearch search, const Line* line, Cell target, const bint* cancelled
) except -1 nogil:
    """Flood until a target has a label, and give it; or 0 if the regions rule that out."""
    cdef Cell start = line.source if line.outward else target
    cdef Cell goal = target if line.outward else line.source
    cdef const Query* query = search.query
    cdef int64_t label = label_of(search, target), until
    cdef bint has_more = True
    while label >= search.kernels.infinity and has_more and not cancelled[0]:
        if search.expanded > work_to_label(query):
            (<Regions>query.regions).refresh(query.planes)
        if (<Regions>query.regions).fresh:
            if not (<Regions>query.regions).joins(start, Cells(&goal, 1)):
                return 0
        until = search.expanded + search.expanded // GROWTH_SHARE + BLOCK_CELLS
        has_more = search.run(until, cancelled) == PAUSED
        label = label_of(search, target)
    return label


cdef inline int64_t label_of(BlockSearch search, Cell target) noexcept nogil:
    """The flood never enters a blocked target, which takes its label from its neighbours."""
    if not is_blocked(search.query, target):
        return search.label_at(target)
    cdef Query spared = search.query[0]
    spared.blocked.spared[1] = target
    cdef int direction, moves = free_moves(&spared, target, search.outward)
    cdef int64_t step, least = search.kernels.infinity
    cdef Cell beside
    cdef int32_t left, entered
    while moves:
        direction = lowest_bit(moves)
        moves &= moves - 1
        beside = Cell(target.x + step_x(direction), target.y + step_y(direction))
        left, entered = index_of(spared.planes.size, beside), index_of(spared.planes.size, target)
        if not search.outward:
            left, entered = entered, left
        step = step_units(&spared.step_costs, left, entered, direction)
        least = min(least, search.label_at(beside) + step)
    return least
