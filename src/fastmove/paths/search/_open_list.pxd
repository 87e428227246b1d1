from libc.stdint cimport INT64_MAX, int32_t, int64_t

from fastmove._base.vector cimport Vector, append, pop_last, release


# A binary min-heap of single 64-bit keys, in a Vector: a priority above a cell's index.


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


# The open list of a best-first search, whose totals (cost so far plus estimate) never fall.


cdef struct OpenList:
    int64_t current  # the total of the cell last taken
    int64_t base     # heap priorities count from here, since a whole total would not fit a key
    Vector level     # a stack of cells whose total is `current`: they skip the heap
    Vector heap
    Vector far       # (total, index) pairs too far above `base` for the heap


cdef inline void clear_frontier(OpenList* frontier) noexcept nogil:
    frontier.current = -1
    frontier.base = frontier.level.count = frontier.heap.count = frontier.far.count = 0


cdef inline void release_frontier(OpenList* frontier) noexcept nogil:
    release(&frontier.level)
    release(&frontier.heap)
    release(&frontier.far)


cdef inline int queue(OpenList* frontier, int64_t total, int32_t index) except -1 nogil:
    if total == frontier.current:
        return append(&frontier.level, index)
    if (total - frontier.base) >> PRIORITY_BITS == 0:
        return heap_push(&frontier.heap, total - frontier.base, index)
    append(&frontier.far, total)
    return append(&frontier.far, index)


cdef inline int rebase(OpenList* frontier) except -1 nogil:
    """Refill the empty heap with the nearest of the far cells."""
    cdef Py_ssize_t pair, pairs = frontier.far.count // 2
    frontier.base = INT64_MAX
    for pair in range(pairs):
        frontier.base = min(frontier.base, frontier.far.items[2 * pair])
    frontier.far.count = 0  # those that stay far are written back behind the ones being read
    for pair in range(pairs):
        queue(frontier, frontier.far.items[2 * pair], <int32_t>frontier.far.items[2 * pair + 1])
    return 0


cdef inline int32_t take(OpenList* frontier) except -2 nogil:
    """The index of a cell with the least total, or -1."""
    cdef int64_t key
    if frontier.level.count:
        return <int32_t>pop_last(&frontier.level)
    if frontier.heap.count == 0:
        if frontier.far.count == 0:
            return -1
        rebase(frontier)
    key = heap_pop(&frontier.heap)
    frontier.current = frontier.base + (key >> INDEX_BITS)
    return key & INDEX_MASK
