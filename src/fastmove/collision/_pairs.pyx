"""Which rects overlap: sort and sweep along x, within horizontal bands.

A rect joins every band that it crosses, so one huge rect costs about as much as the pairs that it
is in. Bands are hashed into a fixed number of buckets, so empty space between rects costs nothing.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport FLT_EPSILON
from libc.math cimport fabs, floor
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.counting_sort cimport (
    EXTRA_STARTS, claim_slot, clear_counts, count_item, sum_counts
)
from fastmove._base.vector cimport Vector, free_vector, ints_of, reserve
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, round_to_int, to_units

import numpy as np


cdef enum:
    RECTS_PER_BUCKET = 16
    BANDS_PER_RECT = 4  # on average, at most; past that, bands are made taller
    RADIX_BITS = 11
    RADIX = 1 << RADIX_BITS
    SAMPLE = 64         # how many rects the typical height is taken from


cdef struct BandEntry:
    double left
    double right
    double top
    double bottom
    float key  # `left` or a little less: what entries are sorted by
    int32_t row


cdef struct Bands:
    double inverse  # 1 / height
    int64_t mask    # buckets - 1


cdef inline int64_t band_at(Bands bands, double y) noexcept:
    return <int64_t>floor(y * bands.inverse)


cdef inline int64_t bands_crossed(Bands bands, const double* rect) noexcept:
    if rect[0] == rect[2] or rect[1] == rect[3]:
        return 0
    return min(band_at(bands, rect[3]) - band_at(bands, rect[1]), bands.mask) + 1


@cython.final
cdef class Buckets:
    """The entries of bucket n run from starts[n] to starts[n + 1], by left edge."""

    cdef object entry_array, start_array
    cdef BandEntry* entries
    cdef int32_t* starts

    def __cinit__(self, rects, double inverse, int64_t mask):
        cdef Bands bands = Bands(inverse, mask)
        cdef const double* values = <double*>address(rects)
        cdef const double* rect
        cdef int64_t number, row, first, band, count = len(rects)
        order = by_left_edge(values, count)
        cdef const uint64_t* rows = <uint64_t*>address(order)
        self.start_array = np.empty(mask + 1 + EXTRA_STARTS, dtype=np.int32)
        self.starts = <int32_t*>address(self.start_array)
        clear_counts(self.starts, mask + 1)
        for row in range(count):
            first = band_at(bands, values[4 * row + 1])
            for band in range(first, first + bands_crossed(bands, values + 4 * row)):
                count_item(self.starts, band & mask)
        total = sum_counts(self.starts, mask + 1)
        self.entry_array = np.empty((total, sizeof(BandEntry)), dtype=np.uint8)
        self.entries = <BandEntry*>address(self.entry_array)
        for number in range(count):
            row = <uint32_t>rows[number]
            rect = values + 4 * row
            first = band_at(bands, rect[1])
            for band in range(first, first + bands_crossed(bands, rect)):
                self.entries[claim_slot(self.starts, band & mask)] = BandEntry(
                    rect[0], rect[2], rect[1], rect[3], key_of(rect[0]), row
                )


cdef object edges_of(rects):
    """(left, top, right, bottom) rounded to fixed point, so that rects meant to abut do."""
    edges = np.empty_like(rects)
    cdef const double* rect = <double*>address(rects)
    cdef double* edge = <double*>address(edges)
    cdef Py_ssize_t place
    for place in range(0, edges.size, 4):
        edge[place], edge[place + 1] = snapped(rect[place]), snapped(rect[place + 1])
        edge[place + 2] = snapped(rect[place] + rect[place + 2])
        edge[place + 3] = snapped(rect[place + 1] + rect[place + 3])
    return edges


cdef inline double snapped(double value) noexcept:
    return to_units(round_to_int(value * FIXED_ONE))


cdef inline float key_of(double left) noexcept:
    """At most `left`, whichever way the conversion rounds."""
    return <float>(left - fabs(left) * FLT_EPSILON)


cdef object by_left_edge(const double* rects, int64_t count):
    """Rows in the low halves of words, radix sorted: five times faster than numpy's argsort."""
    words = np.empty((2, count), dtype=np.uint64)
    cdef uint64_t* source = <uint64_t*>address(words)
    cdef uint64_t* target = source + count
    cdef int32_t[3][RADIX + EXTRA_STARTS] starts
    cdef uint32_t bits
    cdef int64_t row, digit, turn
    cdef float key
    for turn in range(3):
        clear_counts(starts[turn], RADIX)
    for row in range(count):
        key = key_of(rects[4 * row])
        memcpy(&bits, &key, sizeof(key))
        bits ^= <uint32_t>(<int32_t>bits >> 31) | 0x80000000U  # now ordered as the floats are
        source[row] = <uint64_t>bits << 32 | row
        for turn in range(3):
            count_item(starts[turn], bits >> turn * RADIX_BITS & (RADIX - 1))
    for turn in range(3):
        sum_counts(starts[turn], RADIX)
        for row in range(count):
            digit = source[row] >> (32 + turn * RADIX_BITS) & (RADIX - 1)
            target[claim_slot(starts[turn], digit)] = source[row]
        source, target = target, source
    return words[1]


def find_pairs(rects, others):
    """Both are checked, contiguous (n, 4) arrays; `others` may be None. See MAX_RECTS."""
    rects, others = edges_of(rects), None if others is None else edges_of(others)
    cdef Bands bands = choose_bands(rects if others is None else np.vstack([rects, others]))
    cdef Buckets first = Buckets(rects, bands.inverse, bands.mask), second
    cdef Vector found = Vector(NULL, 0, 0)
    try:
        if others is None:
            sweep_buckets(bands, first, first, SAME, &found)
        else:
            second = Buckets(others, bands.inverse, bands.mask)
            sweep_buckets(bands, first, second, FORWARD, &found)
            sweep_buckets(bands, second, first, BACKWARD, &found)
        keys = np.empty(found.count, dtype=np.int64)
        if found.count:
            memcpy(address(keys), found.items, found.count * sizeof(int64_t))
    finally:
        free_vector(&found)
    keys.sort()
    return np.ascontiguousarray(keys.view(np.int32).reshape(-1, 2)[:, ::-1])


cdef Bands choose_bands(rects) except *:
    cdef const double* values = <double*>address(rects)
    cdef int64_t row, entries, count = len(rects)
    sample = rects[::count // SAMPLE + 1]
    heights = sorted((sample[:, 3] - sample[:, 1]).tolist()) or [1]
    cdef Bands bands = Bands(
        1 / max(2 * heights[len(heights) // 2], to_units(1)),
        (1 << int(count // RECTS_PER_BUCKET).bit_length()) - 1,
    )
    while True:
        entries = 0
        for row in range(count):
            entries += bands_crossed(bands, values + 4 * row)
        if entries <= BANDS_PER_RECT * count:
            return bands
        bands.inverse /= 2


cdef enum PairOrder:
    SAME      # one set against itself: the lower row comes first in a pair
    FORWARD   # the leader's row comes first, and it also leads on equal left edges
    BACKWARD


cdef int sweep_buckets(
    Bands bands, Buckets leaders, Buckets followers, PairOrder order, Vector* found
) except -1:
    """Pair each leader with the followers whose left edge lies within its width."""
    cdef int64_t bucket, number, low, high
    cdef const BandEntry* leader
    cdef const BandEntry* first
    cdef const BandEntry* follower
    cdef const BandEntry* end
    for bucket in range(bands.mask + 1):
        first = followers.entries + followers.starts[bucket]
        end = followers.entries + followers.starts[bucket + 1]
        for number in range(leaders.starts[bucket], leaders.starts[bucket + 1]):
            leader = leaders.entries + number
            if order == SAME:
                first = leader + 1
            else:
                while first < end and (
                    first.key < leader.key or (order == BACKWARD and first.key == leader.key)
                ):
                    first += 1
            if found.count + (end - first) > found.capacity:
                PyErr_CheckSignals()
                reserve(found, end - first, sizeof(int64_t))
            follower = first
            while follower < end and follower.key < leader.right:
                low, high = leader.row, follower.row
                if order == BACKWARD or (order == SAME and high < low):
                    low, high = high, low
                ints_of(found)[found.count] = low << 32 | high
                # Two rects may share several bands; their pair belongs to the first.
                found.count += (
                    (follower.top < leader.bottom) & (leader.top < follower.bottom)
                    & (follower.left < leader.right) & (leader.left < follower.right)
                    & (band_at(bands, max(leader.top, follower.top)) & bands.mask == bucket)
                )
                follower += 1
    return 0
