"""Who is near whom: agents are hashed into squares, and each close pair is listed once."""

cimport cython
from libc.math cimport floor, sqrt

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit
from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.crowd._walls cimport squared_gap

import numpy as np

cdef double NEAR = 1.5  # a pair is close within this many times the sum of its radii

cdef enum:
    SAMPLE = 32  # how many radii the usual one is taken from
    # How many of a row's agents one of the usual size looks at. It takes a pile to reach that,
    # which then spreads over several steps, and not in one of quadratic length.
    MOST_SEEN = 64


@cython.final
cdef class ProximityGrid:
    def __cinit__(self, Py_ssize_t capacity):
        self.storage = [
            np.empty((capacity, size), dtype=np.uint8)
            for size in (sizeof(Disc), sizeof(Intent), sizeof(int32_t))
        ]
        self.start_array = np.empty(4 * capacity + 130, dtype=np.int32)
        self.discs, self.minds = <Disc*>address(self.storage[0]), <Intent*>address(self.storage[1])
        self.buckets = <int32_t*>address(self.storage[2])
        self.starts = <int32_t*>address(self.start_array)

    def __dealloc__(self):
        free_items(self.pairs.items)

    cdef int gather(self, AgentStore herd) except -1:
        """Sort the living agents by square. Their ids and discs are filled in."""
        cdef Py_ssize_t id, place
        radii = sorted([
            herd.radii[id] for id in range(0, herd.end, herd.end // SAMPLE + 1) if herd.active[id]
        ] or [herd.radii[herd.end - 1]])
        self.usual = radii[3 * len(radii) // 4]
        self.inverse = 1 / (2 * NEAR * self.usual)
        self.mask = (4 << highest_bit(max(herd.end, 16))) - 1
        self.pitch = <int64_t>sqrt(self.mask) | 1

        # Counted two places on, summed, then filled one place on: that leaves the starts.
        self.start_array[:self.mask + 3] = 0
        for id in range(herd.end):
            if herd.active[id]:
                self.buckets[id] = self.bucket_at(herd.positions[id].x, herd.positions[id].y)
                self.starts[self.buckets[id] + 2] += 1
        for place in range(2, self.mask + 3):
            self.starts[place] += self.starts[place - 1]
        self.count = self.starts[self.mask + 2]
        for id in range(herd.end):
            if herd.active[id]:
                place = self.starts[self.buckets[id] + 1]
                self.starts[self.buckets[id] + 1] += 1
                self.minds[place].id = id
                self.discs[place].at, self.discs[place].radius = herd.positions[id], herd.radii[id]
        self.pairs.count = 0
        return 0

    cdef inline int64_t bucket_at(self, double x, double y) noexcept:
        cdef int64_t column = <int64_t>floor(x * self.inverse)
        cdef int64_t row = <int64_t>floor(y * self.inverse)
        return (row * self.pitch + column) & self.mask

    cdef int find_pairs(self) except -1:
        cdef int32_t place
        cdef int64_t bucket
        for place in range(self.count):
            if self.discs[place].radius > self.usual:
                self.pair_large(place)
            else:  # half of the nine squares round it; the other half will find it
                bucket = self.buckets[self.minds[place].id]
                self.pair_with(place, bucket, 2, place + 1)
                self.pair_with(place, bucket + self.pitch - 1, 3, 0)
        return 0

    cdef int pair_large(self, int32_t place) except -1:
        """An agent that is too large for the squares looks all round it for smaller ones."""
        cdef const Disc* disc = &self.discs[place]
        cdef int64_t row, reach = 1 + <int64_t>min(2 * NEAR * disc.radius * self.inverse, 1e9)
        cdef int64_t bucket = self.buckets[self.minds[place].id]
        if (2 * reach + 1) * self.pitch > self.mask or 2 * reach + 1 > self.pitch:
            return self.pair_with(place, 0, self.mask + 1, 0)
        for row in range(-reach, reach + 1):
            self.pair_with(place, bucket + row * self.pitch - reach, 2 * reach + 1, 0)
        return 0

    cdef inline int pair_with(
        self, int32_t place, int64_t bucket, int64_t count, int32_t after
    ) except -1:
        """Look through some buckets in a row, from no earlier than the place `after`."""
        cdef const Disc* disc = &self.discs[place]
        cdef bint large = disc.radius > self.usual, listed
        cdef int32_t other, first, end
        cdef double reach, radius
        bucket &= self.mask
        if bucket + count > self.mask + 1:  # the row wraps round the table
            self.pair_with(place, 0, bucket + count - self.mask - 1, 0)
            count = self.mask + 1 - bucket
        first, end = max(self.starts[bucket], after), self.starts[bucket + count]
        if not large:
            end = min(end, first + MOST_SEEN)
        reserve_ints(&self.pairs, max(end - first, 0))
        for other in range(first, end):
            radius = self.discs[other].radius
            reach = NEAR * (disc.radius + radius)
            listed = radius <= self.usual
            if large:
                listed = radius < disc.radius or (radius == disc.radius and other > place)
            (<Pair*>self.pairs.items)[self.pairs.count] = Pair(place, other)
            listed &= squared_gap(disc.at, self.discs[other].at) < reach * reach
            self.pairs.count += listed
        return 0
