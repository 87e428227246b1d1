"""Connected regions, by union-find over the runs of open cells in each row.

A map has far fewer runs than cells, so labelling it costs about as much as one long search.
Only two-way steps unite runs. One-way steps and links are arcs from one region to another.
"""

cimport cython
from libc.stdlib cimport qsort
from libc.string cimport memset

from fastmove._base.bits cimport lowest_bit, run_from
from fastmove._base.vector cimport append_int, count_below, free_vector, ints_of, pop_int
from fastmove.paths.map._bitgrid cimport bit_of, legal_moves, two_way_steps
from fastmove.paths.map._cells cimport cell_of
from fastmove.paths.map._hexes cimport SQUARES, cell_along
from fastmove.paths.map._links cimport Link
from fastmove.paths.map._moves cimport ALWAYS, EAST, NORTH, NORTH_EAST, NORTH_WEST, step_x


@cython.final
cdef class Regions:
    def __dealloc__(self):
        free_vector(&self.runs)
        free_vector(&self.rows)
        free_vector(&self.arcs[0])
        free_vector(&self.arcs[1])
        free_vector(&self.marks)
        free_vector(&self.pending)

    cdef int refresh(self, const BitPlanes* planes) except -1 nogil:
        cdef int32_t y, number
        cdef Run* runs
        if self.fresh:
            return 0
        self.runs.count = self.rows.count = self.count = 0
        append_int(&self.rows, 0)
        for y in range(planes.size.height):
            collect_runs(planes, y, &self.runs)
            append_int(&self.rows, self.runs.count)
            if y and planes.exits != NULL:
                self.join_by_steps(planes, y)
            elif y:
                # Any other legal diagonal step can be made as two straight ones.
                join_rows(runs_of(&self.runs), ints_of(&self.rows) + y - 1, planes.rule == ALWAYS)
        # A run's parent precedes it, so one pass turns parents into region numbers.
        runs = runs_of(&self.runs)
        for number in range(self.runs.count):
            if runs[number].region == number:
                runs[number].region = self.count
                self.count += 1
            else:
                runs[number].region = runs[runs[number].region].region
        self.list_arcs(planes)
        self.fresh = True
        return 0

    cdef int join_by_steps(self, const BitPlanes* planes, int32_t y) except -1 nogil:
        """Unite the runs of a row with those above it."""
        cdef Run* runs = runs_of(&self.runs)
        cdef int64_t run, upper
        cdef int32_t x
        cdef int moves, direction
        self.pending.count = 0
        reserve(&self.pending, planes.size.width, sizeof(int64_t))
        cdef int64_t* above = ints_of(&self.pending)  # by column
        for upper in range(ints_of(&self.rows)[y - 1], ints_of(&self.rows)[y]):
            for x in range(runs[upper].first, runs[upper].end):
                above[x] = upper
        for run in range(ints_of(&self.rows)[y], ints_of(&self.rows)[y + 1]):
            upper = -1
            for x in range(runs[run].first, runs[run].end):
                moves = legal_moves(planes, Cell(x, y), False) & two_way_steps(planes, Cell(x, y))
                moves &= 1 << NORTH | 1 << NORTH_WEST | 1 << NORTH_EAST
                while moves:
                    direction = lowest_bit(moves)
                    moves &= moves - 1
                    if above[x + step_x(direction)] != upper:
                        upper = above[x + step_x(direction)]
                        unite(runs, <int32_t>upper, <int32_t>run)
        return 0

    cdef int list_arcs(self, const BitPlanes* planes) except -1 nogil:
        cdef const Link* link
        cdef int32_t index
        cdef int moves, direction, end
        cdef Cell cell
        self.arcs[0].count = self.arcs[1].count = self.marks.count = self.pending.count = 0
        for index in range(0 if planes.exits == NULL else planes.size.width * planes.size.height):
            if planes.exits[index] & ~planes.entries[index]:
                cell = cell_of(planes.size, index)
                moves = legal_moves(planes, cell, False) & ~planes.entries[index]
                for direction in range(8):
                    if moves >> direction & 1:
                        self.add_arc(cell, cell_along(SQUARES, cell, direction))
        if planes.links != NULL:
            for link in planes.links.lists[0][:planes.links.count]:
                self.add_arc(link.cell, link.other)
        for end in range(2 if self.arcs[0].count else 0):
            qsort(self.arcs[end].items, self.arcs[end].count, sizeof(int64_t), compare_arcs)
        reserve(&self.marks, self.count + 1, sizeof(int64_t))
        reserve(&self.pending, self.count + 1, sizeof(int64_t))
        memset(ints_of(&self.marks), 0, self.count * sizeof(int64_t))
        return 0

    cdef int add_arc(self, Cell start, Cell end) except -1 nogil:
        cdef int64_t first = self.region_at(start), second = self.region_at(end)
        if first != second and first != NO_REGION and second != NO_REGION:
            append_int(&self.arcs[0], first << 32 | second)
            append_int(&self.arcs[1], second << 32 | first)
        return 0

    cdef void mark(self, Cells seeds, bint backward) noexcept nogil:
        """Mark the regions that some cells can reach or, if `backward`, that can reach them."""
        cdef const Vector* arcs = &self.arcs[backward]
        cdef Py_ssize_t low
        cdef int64_t region
        cdef Cell seed
        self.mark_number += 1
        self.pending.count = 0
        for seed in seeds.items[:seeds.count]:
            self.mark_region(self.region_at(seed))
        while self.pending.count:
            region = pop_int(&self.pending)
            low = count_below(ints_of(arcs), arcs.count, region << 32)
            while low < arcs.count and ints_of(arcs)[low] >> 32 == region:
                self.mark_region(<int32_t>ints_of(arcs)[low])
                low += 1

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
        cdef const int64_t* rows = ints_of(&self.rows)
        cdef int64_t low = rows[cell.y], high = rows[cell.y + 1], middle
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
        """Whether a path leads from `start` to any goal. This marks what it can reach."""
        cdef Cell goal
        self.mark(Cells(&start, 1), False)
        for goal in goals.items[:goals.count]:
            if self.is_in(goal, MARKED_REGIONS):
                return True
        return False


cdef int collect_runs(const BitPlanes* planes, int32_t y, Vector* runs) except -1 nogil:
    """Append a row's runs, each as its own parent."""
    cdef int64_t row = bit_of(planes, EAST, Cell(0, y))
    cdef int64_t first, end = 0, x, width = planes.size.width
    while True:
        first = end + run_from(planes.open, row + end, False, width - end)
        if first == width:
            return 0
        end = first + run_from(planes.open, row + first, True, width - first)
        for x in range(first, first if planes.exits == NULL else end - 1):
            if not two_way_steps(planes, Cell(x, y)) >> EAST & 1:
                append_run(runs, Run(first, x + 1, runs.count))
                first = x + 1
        append_run(runs, Run(first, end, runs.count))


cdef void join_rows(Run* runs, const int64_t* bounds, int reach) noexcept nogil:
    """Unite the runs of two rows that overlap, or come within `reach` of it."""
    cdef int64_t upper = bounds[0], lower = bounds[1]
    while upper < bounds[1] and lower < bounds[2]:
        if (
            runs[upper].first < runs[lower].end + reach
            and runs[lower].first < runs[upper].end + reach
        ):
            unite(runs, upper, lower)
        if runs[upper].end < runs[lower].end:
            upper += 1
        else:
            lower += 1


cdef inline void unite(Run* runs, int32_t first, int32_t second) noexcept nogil:
    first, second = root_of(runs, first), root_of(runs, second)
    runs[max(first, second)].region = min(first, second)


cdef int compare_arcs(const void* first, const void* second) noexcept nogil:
    cdef int64_t one = (<const int64_t*>first)[0], other = (<const int64_t*>second)[0]
    return (one > other) - (one < other)


cdef inline int32_t root_of(Run* runs, int32_t run) noexcept nogil:
    while runs[run].region != run:
        runs[run].region = runs[runs[run].region].region
        run = runs[run].region
    return run
