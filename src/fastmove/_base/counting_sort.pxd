# A stable counting sort into buckets, in four steps between which the caller runs its own loops:
#
#     clear_counts(starts, buckets)
#     for each item: count_item(starts, its bucket)
#     total = sum_counts(starts, buckets)
#     for each item: output[claim_slot(starts, its bucket)] = item
#
# Bucket n then holds output[starts[n]:starts[n + 1]]. `starts` needs buckets + EXTRA_STARTS
# elements: bucket n is counted in starts[n + 2] and filled through starts[n + 1], which ends up
# as the start of the next bucket, so no second array of cursors is needed.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset


cdef enum:
    EXTRA_STARTS = 2


cdef inline void clear_counts(int32_t* starts, int64_t buckets) noexcept nogil:
    memset(starts, 0, (buckets + EXTRA_STARTS) * sizeof(int32_t))


cdef inline void count_item(int32_t* starts, int64_t bucket) noexcept nogil:
    starts[bucket + 2] += 1


cdef inline int32_t sum_counts(int32_t* starts, int64_t buckets) noexcept nogil:
    """Turn the counts into offsets, and return the number of items, which must be below 2^31."""
    cdef int32_t total = 0
    cdef int64_t bucket
    for bucket in range(buckets):
        total += starts[bucket + 2]
        starts[bucket + 2] = total
    return total


cdef inline int32_t claim_slot(int32_t* starts, int64_t bucket) noexcept nogil:
    """The index in the output of a bucket's next item."""
    cdef int32_t slot = starts[bucket + 1]
    starts[bucket + 1] = slot + 1
    return slot
