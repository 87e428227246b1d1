"""Connected regions, by union-find over the runs of open cells in each row.

A map has far fewer runs than cells, so labelling it costs about as much as one long search.
Only two-way steps unite runs. One-way steps and links are arcs from one region to another.
"""

cimport cython
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from fastmove._base.bits cimport run_from
from fastmove._base.vector cimport (
    append_int, count_below, free_vector, ints_of, pop_int, push, reserve
)
from fastmove.paths.map._bitgrid cimport bit_of, legal_moves, two_way_run, two_way_steps
from fastmove.paths.map._cells cimport cell_of
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._links cimport Link, LinkSlice, links_in, next_with_links
from fastmove.paths.map._moves cimport ALWAYS, EAST, direction_of


@cython.final
cdef class Regions:
    def __dealloc__(self):
        free_vector(&self.runs)
        free_vector(&self.rows)
        free_vector(&self.arcs[0])
        free_vector(&self.arcs[1])
        free_vector(&self.marks)
        free_vector(&self.pending)

    cdef Regions copy(self):
        """For another thread, since asking a question may label the map, and leaves marks."""
        cdef Regions twin = Regions()
        if self.fresh:
            copy_items(&twin.runs, &self.runs, sizeof(Run))
            copy_items(&twin.rows, &self.rows, sizeof(int64_t))
            copy_items(&twin.arcs[0], &self.arcs[0], sizeof(int64_t))
            copy_items(&twin.arcs[1], &self.arcs[1], sizeof(int64_t))
            twin.count, twin.fresh = self.count, True
            twin.clear_marks()
        return twin

    cdef int refresh(self, const BitPlanes* planes) except -1 nogil:
        cdef int32_t y, number
        cdef Run* runs
        if self.fresh:
            return 0
        self.runs.count = self.rows.count = self.count = self.wasted = 0
        append_int(&self.rows, 0)
        for y in range(planes.size.height):
            collect_runs(planes, y, &self.runs)
            append_int(&self.rows, self.runs.count)
            if y:
                join_rows(planes, y, runs_of(&self.runs), ints_of(&self.rows) + y - 1)
        # A run's parent precedes it, so one pass turns parents into region numbers.
        runs = runs_of(&self.runs)
        for number in range(self.runs.count):
            if runs[number].region == number:
                runs[number].region = self.count
                self.count += 1
            else:
                runs[number].region = runs[runs[number].region].region
        self.list_arcs(planes)
        self.clear_marks()
        self.fresh = True
        return 0

    cdef int list_arcs(self, const BitPlanes* planes) except -1 nogil:
        cdef int64_t index = 0, count = planes.size.width * planes.size.height
        cdef int32_t block = 0, blocks
        cdef int moves, direction, end
        cdef LinkSlice listed
        cdef Link link
        cdef Cell cell
        self.arcs[0].count = self.arcs[1].count = 0
        if planes.fenced != NULL:
            while (index := index + run_from(planes.fenced, index, False, count - index)) < count:
                if planes.exits[index] & ~planes.entries[index]:
                    cell = cell_of(planes.size, index)
                    moves = legal_moves(planes, cell, False) & ~planes.entries[index]
                    for direction in range(8):
                        if moves >> direction & 1:
                            self.add_arc(cell, cell_along(SQUARES, cell, direction))
                index += 1
        if planes.links != NULL:
            blocks = planes.links.layout.count
            while (block := next_with_links(planes.links, block, blocks, False)) < blocks:
                listed = links_in(planes.links, block, False)
                for link in listed.items[:listed.count]:
                    self.add_arc(link.cell, link.other)
                block += 1
        if self.arcs[0].count:
            for end in range(2):
                qsort(self.arcs[end].items, self.arcs[end].count, sizeof(int64_t), compare_arcs)
        return 0

    cdef int add_arc(self, Cell start, Cell end) except -1 nogil:
        cdef int64_t first = self.region_at(start), second = self.region_at(end)
        cdef Py_ssize_t count = self.arcs[0].count
        if count and ints_of(&self.arcs[0])[count - 1] == first * (<int64_t>1 << 32) + second:
            return 0  # a cliff repeats its arc along all its length
        if first != second and first != NO_REGION and second != NO_REGION:
            append_int(&self.arcs[0], first << 32 | second)
            append_int(&self.arcs[1], second << 32 | first)
        return 0

    cdef int clear_marks(self) except -1 nogil:
        self.pending.count = 0
        reserve(&self.marks, self.count + 1, sizeof(int64_t))
        reserve(&self.pending, self.count + 1, sizeof(int64_t))
        memset(self.marks.items, 0, self.count * sizeof(int64_t))
        return 0

    cdef void mark(self, Cells seeds, bint backward) noexcept nogil:
        """Mark the regions that some cells can reach or, if `backward`, that can reach them."""
        cdef const int64_t* arcs = ints_of(&self.arcs[backward])
        cdef Py_ssize_t arc, arc_count = self.arcs[backward].count
        cdef int64_t region
        cdef Cell seed
        self.mark_number += 1
        self.pending.count = 0
        for seed in seeds.items[:seeds.count]:
            self.mark_region(self.region_at(seed))
        while self.pending.count:
            region = pop_int(&self.pending)
            arc = count_below(arcs, arc_count, region << 32)
            while arc < arc_count and arcs[arc] >> 32 == region:
                self.mark_region(<int32_t>arcs[arc])
                arc += 1

    cdef inline void mark_region(self, int32_t region) noexcept nogil:
        if region != NO_REGION and ints_of(&self.marks)[region] != self.mark_number:
            ints_of(&self.marks)[region] = self.mark_number
            ints_of(&self.pending)[self.pending.count] = region
            self.pending.count += 1

    cdef bint is_in(self, Cell cell, int32_t region) noexcept nogil:
        """`region` may be MARKED_REGIONS."""
        cdef int32_t own = self.region_at(cell)
        if region != MARKED_REGIONS or own == NO_REGION:
            return own == region
        return ints_of(&self.marks)[own] == self.mark_number

    cdef int32_t region_at(self, Cell cell) noexcept nogil:
        cdef const Run* runs = runs_of(&self.runs)
        cdef const int64_t* row = ints_of(&self.rows) + cell.y
        cdef int64_t low = row[0], high = row[1], middle
        while low < high:
            middle = (low + high) >> 1
            if cell.x < runs[middle].first:
                high = middle
            elif cell.x >= runs[middle].end:
                low = middle + 1
            else:
                return runs[middle].region
        return NO_REGION

    cdef bint joins(self, Cell start, Cells goals) noexcept nogil:
        """Whether a path leads from `start` to any goal."""
        cdef int32_t region = self.region_at(start)
        cdef Cell goal
        if region == NO_REGION:
            return False
        for goal in goals.items[:goals.count]:
            if self.region_at(goal) == region:
                return True
        if self.arcs[0].count:
            self.mark(Cells(&start, 1), False)
            for goal in goals.items[:goals.count]:
                if self.is_in(goal, MARKED_REGIONS):
                    return True
        return False


cdef int collect_runs(const BitPlanes* planes, int32_t y, Vector* runs) except -1 nogil:
    """Append a row's runs, each as its own parent."""
    cdef int64_t row = bit_of(planes, EAST, Cell(0, y))
    cdef int64_t first, end = 0, fence, width = planes.size.width
    cdef Run run
    while True:
        first = end + run_from(planes.open, row + end, False, width - end)
        if first == width:
            return 0
        end = first + run_from(planes.open, row + first, True, width - first)
        while first < end:
            fence = first + 1 + two_way_run(planes, Cell(first, y), EAST, end - 1 - first)
            run, first = Run(first, fence, runs.count), fence
            (<Run*>push(runs, sizeof(Run)))[0] = run


cdef void join_rows(
    const BitPlanes* planes, int32_t y, Run* runs, const int64_t* bounds
) noexcept nogil:
    """Unite the runs of a row with those above it."""
    # Under the other rules, any legal diagonal step can be made as two straight ones.
    cdef int reach = planes.rule == ALWAYS
    cdef int64_t first = bounds[0], upper, lower
    for lower in range(bounds[1], bounds[2]):
        while first < bounds[1] and runs[first].end + reach <= runs[lower].first:
            first += 1
        upper = first
        while upper < bounds[1] and runs[upper].first < runs[lower].end + reach:
            if planes.exits == NULL or has_step_up(planes, y, runs[lower], runs[upper], reach):
                unite(runs, upper, lower)
            upper += 1


cdef inline bint has_step_up(
    const BitPlanes* planes, int32_t y, Run lower, Run upper, int reach
) noexcept nogil:
    cdef int32_t x, above
    for x in range(max(lower.first, upper.first - reach), min(lower.end, upper.end + reach)):
        for above in range(max(x - reach, upper.first), min(x + reach + 1, upper.end)):
            if two_way_steps(planes, Cell(x, y)) >> direction_of(above - x, -1) & 1:
                return True
    return False


cdef inline void unite(Run* runs, int32_t first, int32_t second) noexcept nogil:
    first, second = root_of(runs, first), root_of(runs, second)
    runs[max(first, second)].region = min(first, second)


cdef inline int32_t root_of(Run* runs, int32_t run) noexcept nogil:
    while runs[run].region != run:
        runs[run].region = runs[runs[run].region].region
        run = runs[run].region
    return run


cdef int compare_arcs(const void* first, const void* second) noexcept nogil:
    cdef int64_t one = (<const int64_t*>first)[0], other = (<const int64_t*>second)[0]
    return (one > other) - (one < other)


cdef int copy_items(Vector* vector, const Vector* source, size_t item_size) except -1:
    if source.count:
        reserve(vector, source.count, item_size)
        memcpy(vector.items, source.items, source.count * item_size)
    vector.count = source.count
    return 0
