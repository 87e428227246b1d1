# Growable arrays. Each element type has its own struct of `items`, `count` and `capacity`, the
# last two counted in elements, and its own `reserve` and `append` built on `grow`. A struct of all
# zeros is an empty vector, and `free_items` releases one.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport int64_t


cdef inline void* grow(
    void* items, size_t item_size, Py_ssize_t* capacity, Py_ssize_t wanted
) except NULL nogil:
    """The items, moved to where there is room for `wanted`. On failure nothing has changed."""
    wanted = max(wanted, 2 * capacity[0], 16)
    items = PyMem_RawRealloc(items, wanted * item_size)
    if items == NULL:
        with gil:
            raise MemoryError
    capacity[0] = wanted
    return items


cdef inline void free_items(void* items) noexcept nogil:
    PyMem_RawFree(items)


cdef struct IntVector:
    int64_t* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef inline int reserve_ints(IntVector* vector, Py_ssize_t extra) except -1 nogil:
    if vector.count + extra > vector.capacity:
        vector.items = <int64_t*>grow(
            vector.items, sizeof(int64_t), &vector.capacity, vector.count + extra
        )
    return 0


cdef inline int append_int(IntVector* vector, int64_t item) except -1 nogil:
    reserve_ints(vector, 1)
    vector.items[vector.count] = item
    vector.count += 1
    return 0


cdef inline int64_t pop_int(IntVector* vector) noexcept nogil:
    vector.count -= 1
    return vector.items[vector.count]


cdef inline Py_ssize_t count_below(
    const int64_t* keys, Py_ssize_t count, int64_t key
) noexcept nogil:
    """How many of some sorted keys are below one."""
    cdef Py_ssize_t low = 0, middle
    while low < count:
        middle = (low + count) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            count = middle
    return low
