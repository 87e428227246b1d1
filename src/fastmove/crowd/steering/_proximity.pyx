"""A spatial hash of a crowd: agents are sorted into squares, and each close pair is listed once."""

cimport cython
from libc.math cimport floor, sqrt

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit
from fastmove._base.counting_sort cimport (
    EXTRA_STARTS, claim_slot, clear_counts, count_item, sum_counts
)
from fastmove._base.vector cimport append_int, free_vector, reserve
from fastmove.crowd._agents cimport is_on_map
from fastmove.crowd._walls cimport squared_distance

import numpy as np

cdef double PAIR_RANGE = 1.5  # a pair is close within this many times the sum of its radii
cdef double MAX_REACH = 1e9  # squares; keeps the conversion to an integer defined

cdef enum:
    RADIUS_SAMPLES = 32  # how many radii the typical one is taken from
    MIN_AGENTS = 16  # the table is sized for at least this many, at up to four buckets each
    # How many agents in a row of three buckets one is tested against. Only a pile-up
    # reaches this, and it then spreads out over several steps instead of taking quadratic time.
    MAX_CANDIDATES = 64


@cython.final
cdef class ProximityGrid:
    def __cinit__(self, Py_ssize_t capacity):
        self.storage = [
            np.empty((capacity, size), dtype=np.uint8)
            for size in (sizeof(Disc), sizeof(Intent), sizeof(int32_t))
        ]
        self.start_array = np.empty(4 * max(capacity, MIN_AGENTS) + EXTRA_STARTS, dtype=np.int32)
        self.discs = <Disc*>address(self.storage[0])
        self.intents = <Intent*>address(self.storage[1])
        self.buckets = <int32_t*>address(self.storage[2])
        self.starts = <int32_t*>address(self.start_array)

    def __dealloc__(self):
        free_vector(&self.pairs)

    cdef int sort_agents(self, AgentStore store) except -1:
        """Sort the agents on the map by square. Their ids and discs are filled in."""
        cdef Py_ssize_t id, index
        radii = sorted([
            store.radii[id]
            for id in range(0, store.end, store.end // RADIUS_SAMPLES + 1)
            if store.active[id]
        ] or [store.radii[store.end - 1]])
        self.typical_radius = radii[3 * len(radii) // 4]
        self.inverse_side = 1 / (2 * PAIR_RANGE * self.typical_radius)
        self.mask = (4 << highest_bit(max(store.end, MIN_AGENTS))) - 1
        self.pitch = <int64_t>sqrt(self.mask) | 1

        clear_counts(self.starts, self.mask + 1)
        for id in range(store.end):
            if is_on_map(store, id):
                self.buckets[id] = self.bucket_at(store.positions[id].x, store.positions[id].y)
                count_item(self.starts, self.buckets[id])
        self.count = sum_counts(self.starts, self.mask + 1)
        for id in range(store.end):
            if is_on_map(store, id):
                index = claim_slot(self.starts, self.buckets[id])
                self.intents[index].id = id
                self.discs[index].center = store.positions[id]
                self.discs[index].radius = store.radii[id]
        self.pairs.count = 0
        return 0

    cdef inline int64_t bucket_at(self, double x, double y) noexcept:
        cdef int64_t column = <int64_t>floor(x * self.inverse_side)
        cdef int64_t row = <int64_t>floor(y * self.inverse_side)
        return (row * self.pitch + column) & self.mask

    cdef int find_pairs(self) except -1:
        cdef int32_t index
        cdef int64_t bucket
        for index in range(self.count):
            if self.discs[index].radius > self.typical_radius:
                self.pair_large(index)
            else:  # half of the nine squares round it; the other half will find it
                bucket = self.buckets[self.intents[index].id]
                self.pair_with(index, bucket, 2, index + 1)
                self.pair_with(index, bucket + self.pitch - 1, 3, 0)
        return 0

    cdef int list_near(self, Point point, double reach, Vector* ids) except -1:
        """Fill `ids` with the agents whose centres are within reach. It may repeat some."""
        cdef int64_t span = 1 + <int64_t>min(reach * self.inverse_side, MAX_REACH), row, number
        cdef int64_t first = self.bucket_at(point.x, point.y) - span * (self.pitch + 1), bucket
        cdef int64_t rows = 2 * span + 1, columns = rows
        cdef int32_t index
        if rows > self.pitch:  # the squares would cover the table
            rows, columns = 1, self.mask + 1
        ids.count = 0
        for row in range(rows):
            for number in range(columns):
                bucket = (first + row * self.pitch + number) & self.mask
                for index in range(self.starts[bucket], self.starts[bucket + 1]):
                    if squared_distance(point, self.discs[index].center) <= reach * reach:
                        append_int(ids, self.intents[index].id)
        return 0

    cdef int pair_large(self, int32_t index) except -1:
        """An agent that is too large for the squares looks all round it for smaller ones."""
        cdef const Disc* disc = &self.discs[index]
        cdef int64_t row, reach
        reach = 1 + <int64_t>min(2 * PAIR_RANGE * disc.radius * self.inverse_side, MAX_REACH)
        cdef int64_t bucket = self.buckets[self.intents[index].id]
        if (2 * reach + 1) * self.pitch > self.mask or 2 * reach + 1 > self.pitch:
            return self.pair_with(index, 0, self.mask + 1, 0)
        for row in range(-reach, reach + 1):
            self.pair_with(index, bucket + row * self.pitch - reach, 2 * reach + 1, 0)
        return 0

    cdef inline int pair_with(
        self, int32_t index, int64_t bucket, int64_t count, int32_t after
    ) except -1:
        """Look through some buckets in a row, from no earlier than the index `after`."""
        cdef Disc disc = self.discs[index]
        cdef bint large = disc.radius > self.typical_radius, listed
        cdef int32_t other, first, end
        cdef double reach, radius
        bucket &= self.mask
        if bucket + count > self.mask + 1:  # the row wraps round the table
            self.pair_with(index, 0, bucket + count - self.mask - 1, 0)
            count = self.mask + 1 - bucket
        first, end = max(self.starts[bucket], after), self.starts[bucket + count]
        end = min(end, first + MAX_CANDIDATES * ((count + 2) // 3))
        reserve(&self.pairs, max(end - first, 0), sizeof(Pair))
        cdef Pair* pairs = pairs_of(&self.pairs)
        cdef Py_ssize_t listed_count = self.pairs.count
        for other in range(first, end):
            radius = self.discs[other].radius
            reach = PAIR_RANGE * (disc.radius + radius)
            listed = radius <= self.typical_radius
            if large:
                listed = radius < disc.radius or (radius == disc.radius and other > index)
            # Written always and counted only if close, which avoids an unpredictable branch.
            pairs[listed_count] = Pair(index, other, disc.radius + radius)
            listed &= squared_distance(disc.center, self.discs[other].center) < reach * reach
            listed_count += listed
        self.pairs.count = listed_count
        return 0
