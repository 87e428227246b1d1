"""The agents of the crowds that have joined a world, as its solid bodies find them.

A world holds its crowds weakly and saves none of them: each joins again when it is loaded.
"""

cimport cython
from libc.stdlib cimport qsort

from fastmove._base.vector cimport free_vector, ints_of, push
from fastmove.collision.scene._movers cimport MoverRow, extent_of, extents_meet

import weakref


cdef enum:
    SCANS_PER_SORT = 16  # sorting the rows takes about as long as reading through them so often


cdef class Discs(Movers):
    """Round movers that stop bodies. A supplier fills in the first four methods."""

    def __cinit__(self, *arguments):
        self.grid = MoverGrid()

    cdef uint64_t current_version(self) noexcept:
        """It changes whenever a row does, except by `shove`."""
        return 0

    cdef int scan(self, Extent region, Vector* rows) except -1:
        """Append, in order, the active rows whose extents meet a region."""
        return 0

    cdef bint is_pushable(self, int64_t row) noexcept:
        return False

    cdef int shove(self, int64_t row, Point offset, double dt) except -1:
        """Move a row as far as it can go in so many seconds, and add that to `drift`."""
        return 0

    cdef int find(self, Extent region, Vector* rows) except -1:
        """Set some ints to what `scan` gives, and perhaps a few more. A lone hero sorts nothing."""
        rows.count = 0
        if self.version != self.current_version():
            self.version, self.searches = self.current_version(), 0
        if self.searches < SCANS_PER_SORT:
            self.searches += 1
            return self.scan(region, rows)
        if self.searches == SCANS_PER_SORT:
            self.sort_rows()
        region.low = Point(region.low.x - self.drift, region.low.y - self.drift)
        region.high = Point(region.high.x + self.drift, region.high.y + self.drift)
        self.grid.collect(region, rows)
        if rows.count > 1:
            qsort(rows.items, rows.count, sizeof(int64_t), compare_ints)
        return 0

    cdef int sort_rows(self) except -1:
        cdef Extent* extents = self.grid.begin(self.count())
        cdef Py_ssize_t row
        cdef MoverRow mover
        for row in range(self.count()):
            self.read(row, &mover)
            extents[row] = extent_of(&mover, mover.center)
        self.grid.sort()
        self.searches, self.drift = SCANS_PER_SORT + 1, 0
        return 0


@cython.final
cdef class DiscFinder:
    def __cinit__(self):
        self.crowds, self.owners = [], []

    def __dealloc__(self):
        free_vector(&self.rows)

    def join(self, Discs discs not None):
        self.crowds = [*[each for each in self.crowds if each() is not None], weakref.ref(discs)]

    cdef int gather(self, Extent region, uint32_t mask, Vector* discs) except -1:
        """Set some Discs to those whose extents meet a region. Each crowd's are in order."""
        cdef Discs owner
        cdef MoverRow mover
        cdef Extent extent
        cdef int64_t row
        discs.count = 0
        for reference in self.crowds:
            owner = reference()
            if owner is None or not owner.layer & mask:
                continue
            if owner not in self.owners:
                self.owners.append(owner)
            owner.find(region, &self.rows)
            for row in ints_of(&self.rows)[:self.rows.count]:
                owner.read(row, &mover)
                extent = extent_of(&mover, mover.center)
                if mover.active and extents_meet(&extent, &region):
                    (<Disc*>push(discs, sizeof(Disc)))[0] = Disc(
                        mover.center, mover.radius, <void*>owner, row
                    )
        return 0

    cdef void release(self) noexcept:
        del self.owners[:]


cdef int compare_ints(const void* first, const void* second) noexcept nogil:
    cdef int64_t one = (<const int64_t*>first)[0], other = (<const int64_t*>second)[0]
    return (one > other) - (one < other)
