# A lower bound on the cost between a cell and a search's target.
#
# It is the cost with no walls and every cell at the least cost: straight there, or by way of a
# *shortcut*, which is a link that leads towards the target. Only the best few are listed, and a cap
# stands for all the rest. The bound is consistent, so A* expands no cell twice.

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport abs

from fastmove._base.bits cimport run_from
from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y, DIAGONAL, even_step, link_units
from fastmove.paths.map._hexes cimport SQUARES, Layout, hex_distance
from fastmove.paths.map._links cimport Link, LinkSlice, Links, links_at, links_in, next_with_links
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.search._query cimport Query


cdef enum:
    MAX_SHORTCUTS = 16
    # With more links than this, a search's work on them follows the distance that it spans. It
    # looks within twice that and a few steps, and lists a shortcut for every few steps.
    FEW_LINKS = 64
    FEW_STEPS = 8


cdef struct Shortcut:
    Cell entry
    int64_t units  # the least from there, through the link


cdef struct Estimate:
    Cell target
    Layout layout
    int64_t per_x     # units in the cheapest step along x
    int64_t per_y
    int64_t straight  # the lesser of those
    int64_t saving    # what a diagonal step saves over the two
    bint is_octile    # whether the rest can be ignored, and the cells are squares
    int64_t cap
    int shortcut_count
    int most_shortcuts
    Shortcut shortcuts[MAX_SHORTCUTS + 1]  # the cheapest first


cdef inline int64_t octile_units(const Estimate* estimate, Cell first, Cell second) noexcept nogil:
    cdef int32_t dx = abs(first.x - second.x), dy = abs(first.y - second.y)
    return estimate.per_x * dx + estimate.per_y * dy - estimate.saving * min(dx, dy)


cdef inline int64_t units_between(const Estimate* estimate, Cell first, Cell second) noexcept nogil:
    if estimate.layout != SQUARES:
        return estimate.straight * hex_distance(estimate.layout, first, second)
    return octile_units(estimate, first, second)


cdef inline int64_t estimate_from(const Estimate* estimate, Cell cell) noexcept nogil:
    if estimate.is_octile:
        return octile_units(estimate, cell, estimate.target)
    cdef int64_t least = min(units_between(estimate, cell, estimate.target), estimate.cap)
    cdef Shortcut shortcut
    cdef int number
    for number in range(estimate.shortcut_count):
        shortcut = estimate.shortcuts[number]
        if shortcut.units >= least:
            break
        least = min(least, units_between(estimate, cell, shortcut.entry) + shortcut.units)
    return least


cdef inline void estimate_line(
    const Estimate* estimate, Cell first, Cell step, int count, int64_t* estimates
) noexcept nogil:
    """For some cells in a line. Most shortcuts are too far away to help any of them."""
    cdef Cell last = Cell(first.x + (count - 1) * step.x, first.y + (count - 1) * step.y), cell
    cdef Shortcut way = Shortcut(estimate.target, 0)
    cdef int64_t greatest = estimate.cap
    cdef int number, along
    if estimate.is_octile:
        for along in range(count):
            cell = Cell(first.x + along * step.x, first.y + along * step.y)
            estimates[along] = octile_units(estimate, cell, estimate.target)
        return
    for along in range(count):
        estimates[along] = estimate.cap
    for number in range(-1, estimate.shortcut_count):
        if number >= 0:
            way = estimate.shortcuts[number]
        cell = Cell(min(max(way.entry.x, first.x), last.x), min(max(way.entry.y, first.y), last.y))
        if way.units + units_between(estimate, cell, way.entry) - estimate.straight < greatest:
            greatest = 0
            for along in range(count):
                cell = Cell(first.x + along * step.x, first.y + along * step.y)
                estimates[along] = min(
                    estimates[along], way.units + units_between(estimate, cell, way.entry)
                )
                greatest = max(greatest, estimates[along])


cdef inline void aim_nowhere(Estimate* estimate) noexcept nogil:
    """For a flood: every estimate is 0."""
    estimate.per_x = estimate.per_y = estimate.saving = 0
    estimate.target, estimate.is_octile = Cell(0, 0), True


cdef inline void aim_at(
    Estimate* estimate, const Query* query, Cell target, Cells seeds, bint backward,
    bint is_direct,
) noexcept nogil:
    """`is_direct` asks only whether links might beat the straight way from a seed."""
    estimate.target, estimate.layout = target, query.planes.layout
    estimate.per_x = even_step(&query.step_costs, query.step_costs.least, ALONG_X)
    estimate.per_y = even_step(&query.step_costs, query.step_costs.least, ALONG_Y)
    estimate.straight, estimate.saving = min(estimate.per_x, estimate.per_y), 0
    if query.planes.rule != NEVER:
        estimate.saving = max(0, estimate.per_x + estimate.per_y - (
            even_step(&query.step_costs, query.step_costs.least, DIAGONAL)
        ))
    estimate.cap, estimate.shortcut_count, estimate.is_octile = INT64_MAX, 0, False
    if query.planes.links != NULL:
        find_shortcuts(estimate, query, seeds, backward, is_direct)
    estimate.is_octile = (
        estimate.layout == SQUARES and estimate.shortcut_count == 0 and estimate.cap == INT64_MAX
    )


cdef inline void find_shortcuts(
    Estimate* estimate, const Query* query, Cells seeds, bint backward, bint is_direct
) noexcept nogil:
    """Dijkstra's algorithm from the target, over the links alone."""
    cdef int number = 0
    cdef Cell seed
    cdef int64_t span = INT64_MAX, few_steps = FEW_STEPS * estimate.straight
    estimate.most_shortcuts = MAX_SHORTCUTS
    for seed in seeds.items[:seeds.count]:
        span = min(span, units_between(estimate, seed, estimate.target))
    if query.planes.links.count > FEW_LINKS:
        estimate.cap = 2 * span + few_steps
        estimate.most_shortcuts = <int>min(span // few_steps, <int64_t>MAX_SHORTCUTS)
    if is_direct:
        estimate.cap = span
    try_links_near(estimate, query, Shortcut(estimate.target, 0), not backward)
    while number < estimate.shortcut_count:
        try_links_near(estimate, query, estimate.shortcuts[number], not backward)
        number += 1


cdef inline void try_links_near(
    Estimate* estimate, const Query* query, Shortcut onward, bint by_end
) noexcept nogil:
    """Offer the links that come out near an entry, a row at a time from its own."""
    cdef const Links* links = query.planes.links
    cdef Size size = links.layout.size
    cdef int32_t block = 0, turn, reach, x, y, end
    if links.count <= FEW_LINKS:
        end = links.layout.count
        while (block := next_with_links(links, block, end, by_end)) < end:
            try_links(estimate, query, onward, links_in(links, block, by_end))
            block += 1
        return
    for turn in range(2 * size.height):
        reach = <int32_t>min(
            (estimate.cap - onward.units) // estimate.straight, <int64_t>size.width + size.height
        )
        if (turn + 1) // 2 > reach:
            return
        y = onward.entry.y + ((turn + 1) // 2 if turn & 1 else -turn // 2)
        x, end = max(onward.entry.x - reach, 0), min(onward.entry.x + reach + 1, size.width)
        while 0 <= y < size.height and (
            x := x + <int32_t>run_from(links.ends[by_end], y * size.width + x, False, end - x)
        ) < end:
            try_links(estimate, query, onward, links_at(links, Cell(x, y), by_end))
            x += 1


cdef inline void try_links(
    Estimate* estimate, const Query* query, Shortcut onward, LinkSlice listed
) noexcept nogil:
    cdef const Link* link
    cdef int64_t units
    for link in listed.items[:listed.count]:
        units = onward.units + units_between(estimate, link.cell, onward.entry)
        if units >= estimate.cap:
            continue
        units += link_units(&query.step_costs, link.cost)
        if units < estimate.cap and units < estimate_from(estimate, link.other):
            add_shortcut(estimate, Shortcut(link.other, units))


cdef inline void add_shortcut(Estimate* estimate, Shortcut added) noexcept nogil:
    """It replaces any that it makes useless. With no room left, the dearest becomes the cap."""
    cdef Shortcut* shortcuts = estimate.shortcuts
    cdef int number, count = 0
    for number in range(estimate.shortcut_count):
        shortcuts[count] = shortcuts[number]
        count += shortcuts[count].units < added.units + (
            units_between(estimate, shortcuts[count].entry, added.entry)
        )
    number = count
    while number and shortcuts[number - 1].units > added.units:
        shortcuts[number] = shortcuts[number - 1]
        number -= 1
    shortcuts[number] = added
    if count == estimate.most_shortcuts:
        estimate.cap = shortcuts[count].units
    estimate.shortcut_count = min(count + 1, estimate.most_shortcuts)
