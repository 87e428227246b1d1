"""The interface to movers, and a spatial hash of their extents, sorted afresh when they move.

An extent is listed once, in the square of its top left corner. The few that are much larger than
the rest go in a bucket of their own, which every query reads.
"""

cimport cython
from libc.math cimport floor, sqrt

from fastmove._base.bits cimport highest_bit
from fastmove._base.counting_sort cimport (
    EXTRA_STARTS, claim_slot, clear_counts, count_item, sum_counts
)
from fastmove._base.vector cimport free_vector, ints_of, reserve

cdef double SIDE_OVER_MEAN = 2  # of a square, over the mean size of the extents
cdef double LARGE_SIDES = 2     # an extent of more squares than this is large
cdef double LEAST_SIDE = 1e-6   # world units; points have no size to go by
cdef double MAX_SQUARE = 2.0**40  # keeps the conversion to an integer defined

cdef enum:
    NO_BUCKET = -1


cdef class Movers:
    """The rows of one body, batch, crowd or formation, as they are now. This base has none."""

    cdef Py_ssize_t count(self) noexcept:
        return 0

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        mover.active = False


@cython.final
cdef class MoverGrid:
    def __dealloc__(self):
        free_vector(&self.extents)
        free_vector(&self.sorted_rows)
        free_vector(&self.starts)
        free_vector(&self.buckets)

    cdef Extent* begin(self, Py_ssize_t count) except NULL:
        """Room for the extents of so many rows. The caller fills it in, and then calls `sort`."""
        self.extents.count = self.sorted_rows.count = self.starts.count = self.buckets.count = 0
        self.mask = (4 << highest_bit(count | 1)) - 1
        self.pitch = <int64_t>sqrt(self.mask) | 1
        reserve(&self.extents, count + 1, sizeof(Extent))
        reserve(&self.sorted_rows, count, sizeof(int32_t))
        reserve(&self.buckets, count, sizeof(int32_t))
        reserve(&self.starts, self.mask + 2 + EXTRA_STARTS, sizeof(int32_t))
        self.extents.count = count
        return <Extent*>self.extents.items

    cdef int sort(self) except -1:
        cdef const Extent* extents = <Extent*>self.extents.items
        cdef int32_t* starts = <int32_t*>self.starts.items
        cdef int32_t* buckets = <int32_t*>self.buckets.items
        cdef double total = 0, count = 0, side
        cdef Py_ssize_t row
        cdef Point size
        for row in range(self.extents.count):
            size = size_of(&extents[row])
            if size.x >= 0:
                total, count = total + max(size.x, size.y), count + 1
        side = max(SIDE_OVER_MEAN * total / max(count, 1.0), LEAST_SIDE)
        self.inverse_side, self.reach = 1 / side, Point(0, 0)
        clear_counts(starts, self.mask + 2)
        for row in range(self.extents.count):
            size, buckets[row] = size_of(&extents[row]), NO_BUCKET
            if max(size.x, size.y) > LARGE_SIDES * side:
                buckets[row] = self.mask + 1
            elif size.x >= 0:
                self.reach = Point(max(self.reach.x, size.x), max(self.reach.y, size.y))
                buckets[row] = self.mask & (
                    self.square_at(extents[row].low.y) * self.pitch
                    + self.square_at(extents[row].low.x)
                )
            if buckets[row] != NO_BUCKET:
                count_item(starts, buckets[row])
        self.sorted_rows.count = sum_counts(starts, self.mask + 2)
        for row in range(self.extents.count):
            if buckets[row] != NO_BUCKET:
                (<int32_t*>self.sorted_rows.items)[claim_slot(starts, buckets[row])] = row
        return 0

    cdef int collect(self, Extent region, Vector* rows) except -1:
        """Append to some ints each row whose extent meets a region, once, in no set order."""
        if self.sorted_rows.count == 0:
            return 0
        cdef int64_t left = self.square_at(region.low.x - self.reach.x)
        cdef int64_t top = self.square_at(region.low.y - self.reach.y)
        cdef int64_t width = self.square_at(region.high.x) - left + 1
        cdef int64_t height = self.square_at(region.high.y) - top + 1, row, first
        if width > self.pitch or height * self.pitch > self.mask:  # it could meet a bucket twice
            return self.collect_from(0, self.mask + 2, region, rows)
        for row in range(top, top + height):
            first = (row * self.pitch + left) & self.mask
            self.collect_from(first, min(first + width, self.mask + 1), region, rows)
            if first + width > self.mask + 1:  # the row wraps round the table
                self.collect_from(0, first + width - self.mask - 1, region, rows)
        return self.collect_from(self.mask + 1, self.mask + 2, region, rows)

    cdef inline int collect_from(
        self, int64_t first, int64_t end, Extent region, Vector* rows
    ) except -1:
        cdef const int32_t* starts = <int32_t*>self.starts.items
        cdef int32_t row
        reserve(rows, starts[end] - starts[first], sizeof(int64_t))
        cdef Py_ssize_t count = rows.count
        for row in (<int32_t*>self.sorted_rows.items)[starts[first]:starts[end]]:
            ints_of(rows)[count] = row  # a branch here would be unpredictable
            count += extents_meet(<Extent*>self.extents.items + row, &region)
        rows.count = count
        return 0

    cdef inline int64_t square_at(self, double coordinate) noexcept:
        return <int64_t>floor(min(max(coordinate * self.inverse_side, -MAX_SQUARE), MAX_SQUARE))


cdef inline Point size_of(const Extent* extent) noexcept:
    return Point(extent.high.x - extent.low.x, extent.high.y - extent.low.y)
