"""Keeps the sorted list of which movers overlap which zones, and reports how it changes.

Each update writes a new list and a new copy of the movers' rows, and swaps them in only when
nothing more can fail. Each row also remembers the zones in a region ahead of it, so that it seldom
asks the tree. That changes no answer, and is not saved.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport INT32_MAX, int32_t, uint8_t
from libc.string cimport memcpy, memset

from fastmove._base._ndarrays cimport INT32, pairs_in
from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector, push, reserve
from fastmove.collision.scene._movers cimport Extent, MoverRow, Movers, extent_of, extents_meet
from fastmove.collision.scene._point_math cimport between
from fastmove.collision.scene._zone_shape cimport ZoneShape, crosses_zone, overlaps_zone
from fastmove.collision.scene._zone_table cimport ZoneTable

import numpy as np

# The layout of a MoverRow.
ROW_TYPE = np.dtype(
    [("center", "f8", 2), ("half", "f8", 2), ("radius", "f8")]
    + [("teleports", "u4"), ("active", "i4")]
)
assert ROW_TYPE.itemsize == sizeof(MoverRow)

cdef double STEPS_AHEAD = 16   # a row's region reaches this many more moves like its last,
cdef double SIZES_AHEAD = 4    # but no further than this many times its size
cdef double SIZES_ROUND = 0.5  # and this far on every side, for a row that turns or is jostled

cdef enum:
    MAX_NEARBY = 23  # zones that a row remembers; with these, a Nearby is two cache lines


cdef struct Pair:  # laid out as a row of an (n, 2) int32 array
    int32_t row
    int32_t zone


cdef struct Nearby:  # all the zones that meet a region. All zeros holds nothing
    Extent region
    int32_t count
    int32_t zones[MAX_NEARBY]  # in increasing order; unset if there are too many


@cython.final
@cython.no_gc_clear
cdef class OverlapTracker:
    cdef ZoneTable table
    cdef Movers movers
    cdef readonly object enabled_array
    cdef const uint8_t* enabled
    cdef Vector rows        # of MoverRow, as last seen. An inactive one is all zeros
    cdef Vector pairs       # of Pair: the overlaps then, sorted
    cdef Vector nearby      # of Nearby, by row. It never shrinks
    # The rest is scratch for an update.
    cdef Vector next_rows   # of MoverRow
    cdef Vector next_pairs  # of Pair
    cdef Vector entered     # of Pair
    cdef Vector exited      # of Pair
    cdef Vector found       # of int32_t: zones from the tree
    cdef Py_ssize_t merged  # how many of `pairs` have been kept or reported as exits

    def __cinit__(self, ZoneTable table not None, Movers movers not None):
        self.table, self.movers = table, movers
        self.enabled_array = np.ones(table.shapes.count, dtype=bool)
        self.enabled = <uint8_t*>address(self.enabled_array)
        self.read_rows(&self.rows)

    def __dealloc__(self):
        free_vector(&self.rows)
        free_vector(&self.pairs)
        free_vector(&self.nearby)
        free_vector(&self.next_rows)
        free_vector(&self.next_pairs)
        free_vector(&self.entered)
        free_vector(&self.exited)
        free_vector(&self.found)

    def share_movers(self, OverlapTracker other not None):
        self.movers = other.movers

    def update(self):
        """The pairs that have entered, and those that have exited."""
        cdef int32_t row
        self.read_rows(&self.next_rows)
        extend_with_zeros(&self.nearby, self.next_rows.count, sizeof(Nearby))
        self.next_pairs.count = self.entered.count = self.exited.count = self.merged = 0
        for row in range(self.next_rows.count):
            if (<MoverRow*>self.next_rows.items)[row].active:
                self.sweep_row(row)
        self.exit_before(Pair(INT32_MAX, INT32_MAX))
        entered, exited = pair_array(&self.entered), pair_array(&self.exited)
        self.rows, self.next_rows = self.next_rows, self.rows
        self.pairs, self.next_pairs = self.next_pairs, self.pairs
        return entered, exited

    def inside(self):
        return pair_array(&self.pairs)

    def capture(self):
        """The bytes of the rows as last seen, and of the pairs that overlapped."""
        return bytes_of(&self.rows, sizeof(MoverRow)), bytes_of(&self.pairs, sizeof(Pair))

    def restore(self, bytes rows not None, bytes pairs not None):
        fill(&self.next_rows, rows, sizeof(MoverRow))
        fill(&self.pairs, pairs, sizeof(Pair))
        self.rows, self.next_rows = self.next_rows, self.rows

    cdef int read_rows(self, Vector* rows) except -1:
        cdef Py_ssize_t row, count = self.movers.count()
        rows.count = 0
        reserve(rows, count, sizeof(MoverRow))
        cdef MoverRow* movers = <MoverRow*>rows.items
        for row in range(count):
            self.movers.read(row, &movers[row])
            if not movers[row].active:
                memset(&movers[row], 0, sizeof(MoverRow))
        rows.count = count
        return 0

    cdef inline int sweep_row(self, int32_t row) except -1:
        cdef const MoverRow* mover = <MoverRow*>self.next_rows.items + row
        cdef const MoverRow* before = mover  # a new or teleported row starts where it is
        cdef const MoverRow* seen
        if row < self.rows.count:
            seen = <MoverRow*>self.rows.items + row
            if seen.active and seen.teleports == mover.teleports:
                before = seen
        cdef Extent covered = extent_of(mover, before.center)
        cdef Nearby* nearby = <Nearby*>self.nearby.items + row
        if not encloses(&nearby.region, &covered):
            self.find_nearby(nearby, region_ahead(mover, before.center))
        cdef const int32_t* numbers = nearby.zones
        cdef int32_t number, count = nearby.count
        if count > MAX_NEARBY:
            self.table.collect(&covered, &self.found)
            numbers, count = <int32_t*>self.found.items, self.found.count
        cdef const ZoneShape* zones = <ZoneShape*>self.table.shapes.items
        for number in numbers[:count]:
            if extents_meet(&zones[number].extent, &covered) and self.enabled[number]:
                self.test_pair(Pair(row, number), &zones[number], before, mover)
        return 0

    cdef int find_nearby(self, Nearby* nearby, Extent region) except -1:
        self.table.collect(&region, &self.found)
        nearby.region, nearby.count = region, self.found.count
        if 0 < nearby.count <= MAX_NEARBY:
            memcpy(nearby.zones, self.found.items, nearby.count * sizeof(int32_t))
        return 0

    cdef inline int test_pair(
        self, Pair pair, const ZoneShape* zone, const MoverRow* before, const MoverRow* mover
    ) except -1:
        """Pairs must come in increasing order."""
        self.exit_before(pair)
        cdef const Pair* old = <Pair*>self.pairs.items
        cdef bint was_inside = self.merged < self.pairs.count and not precedes(
            pair, old[self.merged]
        )
        if overlaps_zone(zone, mover):
            append_pair(&self.next_pairs, pair)
            if was_inside:
                self.merged += 1
            else:
                append_pair(&self.entered, pair)
        elif not was_inside and passed_through(zone, before, mover):
            append_pair(&self.entered, pair)
            append_pair(&self.exited, pair)
        return 0

    cdef inline int exit_before(self, Pair pair) except -1:
        """Report the old pairs that come before one, and have not been kept."""
        cdef const Pair* old = <Pair*>self.pairs.items
        while self.merged < self.pairs.count and precedes(old[self.merged], pair):
            append_pair(&self.exited, old[self.merged])
            self.merged += 1
        return 0


cdef inline bint passed_through(
    const ZoneShape* zone, const MoverRow* before, const MoverRow* mover
) noexcept:
    """A row that was resized moves at its smaller size, or standing up would dip into the floor."""
    if before.center.x == mover.center.x and before.center.y == mover.center.y:
        return False
    cdef MoverRow smaller = mover[0]
    smaller.half = Point(min(before.half.x, mover.half.x), min(before.half.y, mover.half.y))
    smaller.radius = min(before.radius, mover.radius)
    return crosses_zone(zone, &smaller, before.center)


cdef inline Extent region_ahead(const MoverRow* mover, Point start) noexcept:
    """Round a mover's way from `start`, and where it is likely to be for the next few moves."""
    cdef double size = 2 * (max(mover.half.x, mover.half.y) + mover.radius)
    cdef double limit = SIZES_AHEAD * size, margin = SIZES_ROUND * size
    cdef Point move = between(start, mover.center)
    cdef Extent region = extent_of(mover, start)
    region.low.x -= min(max(-STEPS_AHEAD * move.x, margin), limit)
    region.low.y -= min(max(-STEPS_AHEAD * move.y, margin), limit)
    region.high.x += min(max(STEPS_AHEAD * move.x, margin), limit)
    region.high.y += min(max(STEPS_AHEAD * move.y, margin), limit)
    return region


cdef inline bint encloses(const Extent* outer, const Extent* inner) noexcept:
    """With room to spare, so a region of no size encloses nothing."""
    return (
        (outer.low.x < inner.low.x) & (inner.high.x < outer.high.x)
        & (outer.low.y < inner.low.y) & (inner.high.y < outer.high.y)
    )


cdef inline bint precedes(Pair first, Pair second) noexcept:
    return first.row < second.row or (first.row == second.row and first.zone < second.zone)


cdef inline int append_pair(Vector* pairs, Pair pair) except -1:
    (<Pair*>push(pairs, sizeof(Pair)))[0] = pair
    return 0


cdef inline object pair_array(const Vector* pairs):
    return pairs_in(bytes_of(pairs, sizeof(Pair)), pairs.count, INT32)


cdef inline bytes bytes_of(const Vector* vector, size_t item_size):
    return PyBytes_FromStringAndSize(<char*>vector.items, vector.count * item_size)


cdef int fill(Vector* vector, bytes data, Py_ssize_t item_size) except -1:
    cdef Py_ssize_t count = len(data) // item_size
    reserve(vector, count - vector.count, item_size)
    vector.count = count
    if count:
        memcpy(vector.items, PyBytes_AS_STRING(data), count * item_size)
    return 0


cdef inline int extend_with_zeros(Vector* vector, Py_ssize_t count, size_t item_size) except -1:
    """Lengthen a vector to `count` items, if it has fewer."""
    cdef Py_ssize_t extra = count - vector.count
    if extra > 0:
        reserve(vector, extra, item_size)
        memset(<char*>vector.items + vector.count * item_size, 0, extra * item_size)
        vector.count = count
    return 0
