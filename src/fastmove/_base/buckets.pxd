# Dial's queue of cell indices, for floods.
#
# A bucket spans no more than the cheapest step, so its cells cannot improve one another and need
# no sorting. A window of buckets is kept at a time; steps that leave it wait in a heap, so that a
# wide spread of costs never means scanning thousands of empty buckets.

from libc.stdint cimport int32_t, int64_t

from fastmove._base.open_list cimport INDEX_BITS, INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of


cdef enum:
    BUCKET_BITS = 6
    BUCKETS = 1 << BUCKET_BITS
    NONE_DUE = -1


cdef struct BucketQueue:  # all zeros is an empty one
    int64_t number              # of the bucket being emptied
    Vector buckets[BUCKETS]     # of int64_t: the indices in one aligned window of numbers
    Vector later                # of int64_t: a heap of the indices in later windows, by window


cdef inline void free_buckets(BucketQueue* queue) noexcept nogil:
    cdef int bucket
    for bucket in range(BUCKETS):
        free_vector(&queue.buckets[bucket])
    free_vector(&queue.later)


cdef inline void clear_buckets(BucketQueue* queue) noexcept nogil:
    cdef int bucket
    queue.number = queue.later.count = 0
    for bucket in range(BUCKETS):
        queue.buckets[bucket].count = 0


cdef inline int add_to_bucket(BucketQueue* queue, int64_t number, int32_t index) except -1 nogil:
    if number >> BUCKET_BITS == queue.number >> BUCKET_BITS:
        return append_int(&queue.buckets[number & (BUCKETS - 1)], index)
    return heap_push(&queue.later, number >> BUCKET_BITS, index)


cdef inline Vector* current_bucket(BucketQueue* queue) noexcept nogil:
    return &queue.buckets[queue.number & (BUCKETS - 1)]


cdef inline bint next_bucket(BucketQueue* queue) noexcept nogil:
    """False if there is none. The caller then adds again all that `pop_due` gives."""
    if (queue.number + 1) & (BUCKETS - 1):
        queue.number += 1
    elif queue.later.count:
        queue.number = ints_of(&queue.later)[0] >> INDEX_BITS << BUCKET_BITS
    else:
        return False
    return True


cdef inline int32_t pop_due(BucketQueue* queue) noexcept nogil:
    """An index that has been waiting for the present window, or NONE_DUE."""
    if queue.later.count and ints_of(&queue.later)[0] >> INDEX_BITS == queue.number >> BUCKET_BITS:
        return heap_pop(&queue.later) & INDEX_MASK
    return NONE_DUE
