# A binary min-heap of single 64-bit keys, in a Vector: a priority above a cell's index.

from libc.stdint cimport INT64_MAX, int64_t

from fastmove._base.vector cimport Vector, append


cdef enum:
    INDEX_BITS = 26
    INDEX_MASK = (1 << INDEX_BITS) - 1
    PRIORITY_BITS = 63 - INDEX_BITS


cdef inline void sift_up(int64_t* keys, Py_ssize_t hole, int64_t key) noexcept nogil:
    while hole and key < keys[(hole - 1) >> 1]:
        keys[hole] = keys[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    keys[hole] = key


cdef inline int heap_push(Vector* heap, int64_t priority, int64_t index) except -1 nogil:
    cdef int64_t key = priority << INDEX_BITS | index
    append(heap, key)
    sift_up(heap.items, heap.count - 1, key)
    return 0


cdef inline int64_t heap_pop(Vector* heap) noexcept nogil:
    """Remove the least key. The hole sinks to a leaf with no branch on the keys to mispredict."""
    cdef int64_t* keys = heap.items
    cdef Py_ssize_t count = heap.count - 1, hole = 0, child = 1
    cdef int64_t least = keys[0], last = keys[count], left, right
    heap.count = count
    keys[count] = INT64_MAX  # an only child's sibling
    while child < count:
        left, right = keys[child], keys[child + 1]
        keys[hole] = min(left, right)
        hole = child + (right < left)
        child = 2 * hole + 1
    sift_up(keys, hole, last)
    return least
