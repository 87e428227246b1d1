"""Which rects overlap: sort and sweep along x, within horizontal bands.

A rect joins every band that it crosses, so one huge rect costs about as much as the pairs that it
is in. Bands are hashed into a fixed number of buckets, so empty space between rects costs nothing.
With few rects on either side, every pair is tested instead.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport FLT_EPSILON
from libc.math cimport fabs, floor
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.checks cimport Rectangle, read_rect
from fastmove._base.counting_sort cimport (
    EXTRA_STARTS, claim_slot, clear_counts, count_item, sum_counts
)
from fastmove._base.vector cimport Vector, free_vector, ints_of, reserve
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, round_to_int, to_units

import numpy as np

from fastmove._base import checks, limits


cdef enum:
    TESTS_PER_RECT = 20  # tests of every pair take as long as sorting and sweeping
    RECTS_PER_BUCKET = 16
    BANDS_PER_RECT = 4  # on average, at most; past that, bands are made taller
    RADIX_BITS = 11
    RADIX = 1 << RADIX_BITS
    SAMPLE = 64         # how many rects the typical height is taken from


cdef struct Edges:
    double left, top, right, bottom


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


cdef object edges_of(name, value):
    """(left, top, right, bottom) rounded to fixed point, so that rects meant to abut do."""
    rects = checks.rows(name, value, 4, "(x, y, width, height)")
    edges = rects.copy()
    cdef const double* rect = <double*>address(rects)
    cdef double* edge = <double*>address(edges)
    cdef Py_ssize_t place
    for place in range(0, 4 * len(edges), 4):
        if rect[place + 2] < 0 or rect[place + 3] < 0:
            row = place // 4
            raise ValueError(f"{name} has a negative size in row {row}: {rects[row].tolist()}")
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


def shortest_push(rect, other):
    cdef Rectangle moved = read_rect("rect", rect), fixed = read_rect("other", other)
    cdef double right = fixed.x + fixed.width - moved.x, left = moved.x + moved.width - fixed.x
    cdef double up = moved.y + moved.height - fixed.y, down = fixed.y + fixed.height - moved.y
    cdef double least = min(right, left, up, down)
    if min(least, moved.width, moved.height, fixed.width, fixed.height) < to_units(1):
        return None  # a thinner overlap is only rounding
    if least == right or least == left:
        return right if least == right else -left, 0.0
    return 0.0, -up if least == up else down


def find_pairs(rects, others):
    """`others` may be None."""
    rects = with_length("rects", rects)
    others = None if others is None else with_length("others", others)
    total = count_of(rects) + count_of(others)
    if total > limits.MAX_RECTS:
        raise ValueError(f"there are {total:,} rects; the limit is {limits.MAX_RECTS:,}")
    rects, others = edges_of("rects", rects), None if others is None else edges_of("others", others)
    cdef Py_ssize_t count = len(rects), other_count = count // 2 if others is None else len(others)
    cdef Vector found = Vector(NULL, 0, 0)
    try:
        if count * other_count <= TESTS_PER_RECT * (count + other_count):
            test_every_pair(rects, others, &found)
        else:
            sweep(rects, others, &found)
        return pairs_of(&found)
    finally:
        free_vector(&found)


cdef inline object with_length(name, rects):
    """A plain list stays one, since `checks.rows` reads that sooner than numpy does."""
    return rects if type(rects) is list else checks.array(name, rects)


cdef inline object count_of(rects):
    return 0 if rects is None else len(rects) if type(rects) is list else rects.size // 4


cdef int test_every_pair(rects, others, Vector* found) except -1:
    """Lists the pairs in order."""
    cdef const Edges* first = <Edges*>address(rects)
    cdef const Edges* second = first if others is None else <Edges*>address(others)
    cdef int64_t row, other, other_count = len(rects if others is None else others)
    cdef Edges one, two
    for row in range(len(rects)):
        reserve(found, other_count, sizeof(int64_t))
        one = first[row]
        for other in range(row + 1 if others is None else 0, other_count):
            two = second[other]
            ints_of(found)[found.count] = row << 32 | other
            found.count += (
                (max(one.left, two.left) < min(one.right, two.right))
                & (max(one.top, two.top) < min(one.bottom, two.bottom))
            )
    return 0


cdef int sweep(rects, others, Vector* found) except -1:
    """Lists the pairs in order."""
    cdef Bands bands = choose_bands(rects if others is None else np.vstack([rects, others]))
    cdef Buckets first = Buckets(rects, bands.inverse, bands.mask), second
    if others is None:
        sweep_buckets(bands, first, first, SAME, found)
    else:
        second = Buckets(others, bands.inverse, bands.mask)
        sweep_buckets(bands, first, second, FORWARD, found)
        sweep_buckets(bands, second, first, BACKWARD, found)
    if found.count:
        words = np.empty(found.count, np.int64)
        memcpy(address(words), found.items, found.count * sizeof(int64_t))
        words.sort()
        memcpy(found.items, address(words), found.count * sizeof(int64_t))
    return 0


cdef object pairs_of(const Vector* found):
    """Each word holds the first row in its high half."""
    pairs = np.empty((found.count, 2), np.int32)
    cdef int32_t* rows = <int32_t*>address(pairs)
    cdef Py_ssize_t number
    for number in range(found.count):
        rows[2 * number] = ints_of(found)[number] >> 32
        rows[2 * number + 1] = <int32_t>(ints_of(found)[number] & 0x7FFFFFFF)
    return pairs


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
