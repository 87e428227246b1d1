"""Connected regions, by union-find over the runs of open cells in each row.

A map has far fewer runs than cells, so labelling it costs about as much as one long search.
"""

cimport cython
from libc.stdint cimport int64_t

from fastmove._base.bits cimport run_from
from fastmove._base.vector cimport append_int, free_items
from fastmove.paths.map._bitgrid cimport bit_of
from fastmove.paths.map._moves cimport ALWAYS, EAST


@cython.final
cdef class Regions:
    def __dealloc__(self):
        free_items(self.runs.items)
        free_items(self.rows.items)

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
            if y:
                # Any other legal diagonal step can be made as two straight ones.
                join_rows(self.runs.items, self.rows.items + y - 1, planes.rule == ALWAYS)
        # A run's parent precedes it, so one pass turns parents into region numbers.
        runs = self.runs.items
        for number in range(self.runs.count):
            if runs[number].region == number:
                runs[number].region = self.count
                self.count += 1
            else:
                runs[number].region = runs[runs[number].region].region
        self.fresh = True
        return 0

    cdef int32_t region_at(self, Cell cell) noexcept nogil:
        cdef const Run* runs = self.runs.items
        cdef int64_t low = self.rows.items[cell.y], high = self.rows.items[cell.y + 1], middle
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
        cdef int32_t region = self.region_at(start)
        cdef Py_ssize_t goal
        if region != NO_REGION:
            for goal in range(goals.count):
                if self.region_at(goals.items[goal]) == region:
                    return True
        return False


cdef int collect_runs(const BitPlanes* planes, int32_t y, RunVector* runs) except -1 nogil:
    """Append a row's runs, each as its own parent."""
    cdef int64_t row = bit_of(planes, EAST, Cell(0, y))
    cdef int64_t first, end = 0, width = planes.size.width
    while True:
        first = end + run_from(planes.open, row + end, False, width - end)
        if first == width:
            return 0
        end = first + run_from(planes.open, row + first, True, width - first)
        append_run(runs, Run(first, end, runs.count))


cdef void join_rows(Run* runs, const int64_t* bounds, int reach) noexcept nogil:
    """Unite the runs of two rows that overlap, or come within `reach` of it."""
    cdef int64_t upper = bounds[0], lower = bounds[1]
    cdef int32_t upper_root, lower_root
    while upper < bounds[1] and lower < bounds[2]:
        if (
            runs[upper].first < runs[lower].end + reach
            and runs[lower].first < runs[upper].end + reach
        ):
            upper_root, lower_root = root_of(runs, upper), root_of(runs, lower)
            runs[max(upper_root, lower_root)].region = min(upper_root, lower_root)
        if runs[upper].end < runs[lower].end:
            upper += 1
        else:
            lower += 1


cdef inline int32_t root_of(Run* runs, int32_t run) noexcept nogil:
    while runs[run].region != run:
        runs[run].region = runs[runs[run].region].region
        run = runs[run].region
    return run
