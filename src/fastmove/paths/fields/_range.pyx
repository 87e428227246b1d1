"""The cells within a budget of a start: by Dijkstra's algorithm if few, and otherwise by blocks."""

cimport cython
from libc.math cimport fabs, floor
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit, lowest_bit
from fastmove._base.open_list cimport INDEX_BITS, INDEX_MASK
from fastmove._base.vector cimport ints_of
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._queries cimport read_agent_size, read_blocked
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._blocks cimport BLOCK_SIDE
from fastmove.paths.map._cells cimport Cell, Cells, Size, cell_of, index_of, read_cell
from fastmove.paths.map._costs cimport (
    ALONG_X, ALONG_Y, DIAGONAL, StepCosts, coarsen, cost_of_units, even_step, out_of_range
)
from fastmove.paths.map._links cimport Link, links_at
from fastmove.paths.map._moves cimport BY_LINK, NEVER, NOWHERE, step_x, step_y
from fastmove.paths.search._astar cimport visit_within_budget
from fastmove.paths.search._blocking cimport has_blocked
from fastmove.paths.search._estimate cimport aim_nowhere
from fastmove.paths.search._query cimport Query, set_default_options, set_map
from fastmove.paths.search._searcher cimport Searcher
from fastmove.paths.search._state cimport Search, arrival_at, offer, parent_of
from fastmove.paths.search.blocks._block_search cimport BlockSearch
from fastmove.paths.search.blocks._geometry cimport origin_of, own_extent
from fastmove.paths.search.blocks._relax cimport get_label

import numpy as np

from fastmove._base import checks
from fastmove.paths.results import Area


cdef enum:
    NEAR_STEPS = 18  # within so many typical steps, a range is too small for blocks to pay
    MAX_DIGIT_BITS = 11

# A cell at exactly the budget is in, although three steps of 0.1 come to more than 0.3.
cdef double EXACT_ALLOWANCE = 1 + 1e-12
cdef double ROUNDED_ALLOWANCE = 1 + 5e-6


def reachable(NavMap nav_map not None, start, max_cost, agent_size, blocked):
    cdef Cell first = read_cell("start", start, nav_map.size)
    cdef double budget = max_cost if checks.is_infinite(max_cost) else checks.number(
        "max_cost", max_cost, 0
    )
    cdef int side = read_agent_size(agent_size)
    cdef int64_t units
    cdef Searcher searcher
    cdef Query query
    set_default_options(&query)
    blocked = read_blocked(&query, blocked, nav_map.size)
    with nav_map.lock:
        searcher = nav_map.searcher()
        set_map(&query, nav_map.square_agent_map(side))
        if not is_open(query.planes, first):
            return Rows(0).area(nav_map.size)
        units = units_within(&query, budget)
        try:
            if has_blocked(&query):
                searcher.blocking.lay_mask(&query, Cells(&first, 1), Cells(NULL, 0))
            if is_near(&query.step_costs, units):
                return visit_cells(searcher, &query, first, units).area(nav_map.size)
            return visit_blocks(searcher, &query, first, budget).area(nav_map.size)
        finally:
            searcher.blocking.clear()


cdef inline bint is_near(const StepCosts* step_costs, int64_t units) noexcept:
    return units < out_of_range() and units // NEAR_STEPS < min(
        even_step(step_costs, step_costs.typical, ALONG_X),
        even_step(step_costs, step_costs.typical, ALONG_Y),
    )


cdef int64_t units_within(const Query* query, double budget) noexcept:
    cdef const StepCosts* step_costs = &query.step_costs
    if step_costs.rounding:  # halfway to the next cost that a path can have, whatever its nudges
        budget = (floor(budget * EXACT_ALLOWANCE * step_costs.rounding) + 0.5) / step_costs.rounding
    elif step_costs.is_exact:
        budget *= EXACT_ALLOWANCE + length_error(query)
    else:
        budget *= ROUNDED_ALLOWANCE
    return <int64_t>min(budget * step_costs.unit, <double>out_of_range()) | step_costs.free_mask


cdef double length_error(const Query* query) noexcept:
    """The share by which whole units miss the length of a step that the map has."""
    cdef const StepCosts* step_costs = &query.step_costs
    cdef double error = 0, units
    cdef int axis
    for axis in range(DIAGONAL + (query.planes.rule != NEVER)):
        units = step_costs.rates.lengths[axis] * (1 + step_costs.is_mean)
        error = max(error, fabs(units / (step_costs.lengths[axis] * step_costs.unit) - 1))
    return error


@cython.final
@cython.internal
cdef class Rows:
    """The arrays of an Area."""

    cdef Py_ssize_t count
    cdef object cell_array, cost_array, parent_array
    cdef Cell* cells
    cdef double* costs
    cdef int32_t* parents  # indices
    cdef list hops

    def __cinit__(self, Py_ssize_t count):
        self.cell_array, self.cost_array = np.empty((count, 2), np.int32), np.empty(count)
        self.count, self.parent_array, self.hops = count, np.empty(count, np.int32), []
        self.cells, self.costs = <Cell*>address(self.cell_array), <double*>address(self.cost_array)
        self.parents = <int32_t*>address(self.parent_array)

    cdef object area(self, Size size):
        arrays = self.cell_array, self.cost_array, self.parent_array
        return Area((size.width, size.height), *arrays, frozenset(self.hops))


cdef Rows visit_cells(Searcher searcher, const Query* query, Cell start, int64_t budget):
    cdef Search* search = &searcher.search
    cdef Py_ssize_t row
    cdef int64_t index
    searcher.begin(query, False)
    aim_nowhere(&search.estimate)
    search.budget, search.visited.count = budget, 0
    offer(search, start, 0, parent_of(index_of(searcher.size, start), NOWHERE))
    searcher.run_kernel(visit_within_budget, INT64_MAX)
    cdef Rows rows = Rows(search.visited.count)
    for row in range(rows.count):
        index = ints_of(&search.visited)[row]
        rows.cells[row] = cell_of(searcher.size, index)
        rows.costs[row] = cost_of_units(&query.step_costs, search.nodes[index].cost)
        rows.parents[row] = search.nodes[index].parent & INDEX_MASK
        if arrival_at(&search.nodes[index]) == BY_LINK:
            rows.hops.append(row)
    return rows


cdef struct Visits:  # cells with their labels, in any order
    int64_t* labels
    uint32_t* entries  # an index, and above that the direction of its parent or BY_LINK


cdef Rows visit_blocks(Searcher searcher, Query* query, Cell start, double max_cost):
    cdef BlockSearch search = searcher.block_search(False)
    cdef int64_t budget = units_within(query, max_cost)
    while not flood_within(search, query, start, budget):
        if search.wide:
            coarsen(&query.step_costs)
        search, budget = searcher.block_search(True), units_within(query, max_cost)
    budget = min(budget, search.kernels.infinity - 1)

    # Sorting needs two copies, which lie in the result's own memory as far as they can.
    cdef Rows rows = Rows(list_visits(search, budget, NULL))
    spare_entries = np.empty(rows.count, np.uint32)
    cdef Visits visits = Visits(<int64_t*>rows.costs, <uint32_t*>rows.parents)
    list_visits(search, budget, &visits)
    visits = sort_visits(
        visits, Visits(<int64_t*>rows.cells, <uint32_t*>address(spare_entries)), rows.count
    )
    fill_rows(rows, search, visits)
    return rows


cdef bint flood_within(
    BlockSearch search, const Query* query, Cell start, int64_t budget
) except -1:
    """False if its labels ran out of range."""
    search.begin(query, NULL, True)
    search.bound = budget + 1
    search.add_seed(start, 0)
    search.run(INT64_MAX, NULL)
    return budget < search.kernels.infinity or not search.is_out_of_range()


cdef Py_ssize_t list_visits(BlockSearch search, int64_t budget, const Visits* visits) noexcept:
    """Count the cells within the budget, and list them unless `visits` is NULL."""
    cdef Py_ssize_t count = 0
    cdef const uint8_t* tight
    cdef const char* labels
    cdef int64_t block, label
    cdef int32_t x, y, index, steps
    cdef Cell origin
    cdef Size extent
    for block in ints_of(&search.relaxed)[:search.relaxed.count]:
        origin = origin_of(&search.layout, <int32_t>block)
        extent, labels = own_extent(search.layout.size, origin), search.states[block].labels
        tight = search.tight_steps_in(<int32_t>block)
        for y in range(extent.height):
            if visits == NULL:
                for x in range(extent.width):
                    count += get_label(labels, y * BLOCK_SIDE + x, search.wide) <= budget
                continue
            index = index_of(search.layout.size, Cell(origin.x, origin.y + y))
            for x in range(extent.width):
                label = get_label(labels, y * BLOCK_SIDE + x, search.wide)
                if label <= budget:
                    steps = tight[y * BLOCK_SIDE + x]
                    if not steps:
                        steps = search.tight_steps_at(Cell(origin.x + x, origin.y + y), &label)
                    steps |= 1 << (BY_LINK if label else NOWHERE)
                    visits.labels[count] = label
                    visits.entries[count] = parent_of(index + x, lowest_bit(steps))
                    count += 1
    return count


cdef Visits sort_visits(Visits visits, Visits spare, Py_ssize_t count) noexcept:
    """A radix sort by label, from the lowest digit. It ends in either of the two."""
    cdef int32_t[1 << MAX_DIGIT_BITS] starts
    cdef int64_t any_bits = 1, label
    cdef Py_ssize_t number
    cdef int32_t slot, total
    for label in visits.labels[:count]:
        any_bits |= label
    cdef int bits = highest_bit(any_bits) + 1, shift = 0
    cdef int passes = 1 + (bits - 1) // min(highest_bit(count) + 2, <int>MAX_DIGIT_BITS)
    cdef int digit_bits = 1 + (bits - 1) // passes, mask = (1 << digit_bits) - 1
    while shift < bits:
        memset(starts, 0, (mask + 1) * sizeof(int32_t))
        for label in visits.labels[:count]:
            starts[label >> shift & mask] += 1
        total = 0
        for number in range(mask + 1):
            starts[number], total = total, total + starts[number]
        for number in range(count):
            label = visits.labels[number]
            slot = starts[label >> shift & mask]
            starts[label >> shift & mask] = slot + 1
            spare.labels[slot], spare.entries[slot] = label, visits.entries[number]
        visits, spare, shift = spare, visits, shift + digit_bits
    return visits


cdef int fill_rows(Rows rows, BlockSearch search, Visits visits) except -1:
    """Each row overwrites the memory that its visit was read from."""
    cdef const Query* query = search.query
    cdef Size size = search.layout.size
    cdef const Link* link
    cdef Py_ssize_t row
    cdef int64_t label
    cdef int32_t index, direction
    for row in range(rows.count):
        memcpy(&label, visits.labels + row, sizeof(int64_t))  # a cast could be read too late
        direction = visits.entries[row] >> INDEX_BITS
        index = visits.entries[row] & INDEX_MASK
        rows.cells[row] = cell_of(size, index)
        rows.costs[row] = cost_of_units(&query.step_costs, label)
        rows.parents[row] = index + step_y(direction) * size.width + step_x(direction)
        if direction == BY_LINK:
            link = links_at(query.planes.links, rows.cells[row], True).items
            while not search.is_tight_link(link, label):
                link += 1
            rows.parents[row] = index_of(size, link.other)
            rows.hops.append(row)
    return 0
