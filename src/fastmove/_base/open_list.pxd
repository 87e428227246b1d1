# The open list of a best-first search: cells by their total, the cost so far plus the estimate.
#
# It is built on a binary min-heap of single 64-bit keys, each a priority above a cell's index.
# Totals must never fall below that of the cell last taken.

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of, pop_int, push


cdef enum:
    INDEX_BITS = 26
    INDEX_MASK = (1 << INDEX_BITS) - 1
    PRIORITY_BITS = 63 - INDEX_BITS
    NO_INDEX = -1
    INDEX_ERROR = -2  # an exception is set


cdef inline void sift_up(int64_t* keys, Py_ssize_t hole, int64_t key) noexcept nogil:
    while hole and key < keys[(hole - 1) >> 1]:
        keys[hole] = keys[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    keys[hole] = key


cdef inline int heap_push(Vector* heap, int64_t priority, int64_t index) except -1 nogil:
    cdef int64_t key = priority << INDEX_BITS | index
    append_int(heap, key)
    sift_up(ints_of(heap), heap.count - 1, key)
    return 0


cdef inline int64_t heap_pop(Vector* heap) noexcept nogil:
    """Remove the least key. The hole sinks to a leaf with no branch on the keys to mispredict."""
    cdef int64_t* keys = ints_of(heap)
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


cdef struct Entry:
    int64_t total
    int32_t index


cdef struct OpenList:
    int64_t current  # the total of the cell last taken
    int64_t base     # heap priorities count from here, since a whole total would not fit a key
    Vector level     # of int64_t: a stack of cells whose total is `current`; they skip the heap
    Vector heap      # of int64_t: keys
    Vector far       # of Entry: a heap of the cells too far above `base` for the other


cdef inline void clear_open_list(OpenList* open_list) noexcept nogil:
    open_list.current = -1
    open_list.base = open_list.level.count = open_list.heap.count = open_list.far.count = 0


cdef inline void free_open_list(OpenList* open_list) noexcept nogil:
    free_vector(&open_list.level)
    free_vector(&open_list.heap)
    free_vector(&open_list.far)


cdef inline int queue(OpenList* open_list, int64_t total, int32_t index) except -1 nogil:
    if total == open_list.current:
        return append_int(&open_list.level, index)
    return queue_in_order(open_list, total, index)


cdef inline int queue_in_order(OpenList* open_list, int64_t total, int32_t index) except -1 nogil:
    """Of equal totals, the lower index is taken first. A total is not below `base`."""
    if (total - open_list.base) >> PRIORITY_BITS == 0:
        return heap_push(&open_list.heap, total - open_list.base, index)
    push(&open_list.far, sizeof(Entry))
    sift_entry_up(<Entry*>open_list.far.items, open_list.far.count - 1, Entry(total, index))
    return 0


cdef inline void sift_entry_up(Entry* entries, Py_ssize_t hole, Entry entry) noexcept nogil:
    while hole and entry.total < entries[(hole - 1) >> 1].total:
        entries[hole] = entries[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    entries[hole] = entry


cdef inline int rebase(OpenList* open_list) except -1 nogil:
    """Refill the empty heap with the nearest of the far cells."""
    cdef Entry* far = <Entry*>open_list.far.items
    cdef Py_ssize_t hole, child
    open_list.base = far[0].total
    while open_list.far.count and (far[0].total - open_list.base) >> PRIORITY_BITS == 0:
        heap_push(&open_list.heap, far[0].total - open_list.base, far[0].index)
        open_list.far.count, hole = open_list.far.count - 1, 0
        while (child := 2 * hole + 1) < open_list.far.count:
            child += child + 1 < open_list.far.count and far[child + 1].total < far[child].total
            far[hole], hole = far[child], child
        sift_entry_up(far, hole, far[open_list.far.count])
    return 0


cdef inline bint has_heap(OpenList* open_list) except -1 nogil:
    """Whether any cell is queued in order. If so, the first is at the top of `heap`."""
    if open_list.heap.count == 0 and open_list.far.count:
        rebase(open_list)
    return open_list.heap.count != 0


cdef inline int32_t take(OpenList* open_list) except INDEX_ERROR nogil:
    """The index of a cell with the least total, or NO_INDEX."""
    cdef int64_t key
    if open_list.level.count:
        return <int32_t>pop_int(&open_list.level)
    if not has_heap(open_list):
        return NO_INDEX
    key = heap_pop(&open_list.heap)
    open_list.current = open_list.base + (key >> INDEX_BITS)
    return key & INDEX_MASK
