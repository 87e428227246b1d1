# A growable array of 64-bit integers. All zeros is an empty one.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport int64_t


cdef struct Vector:
    int64_t* items
    Py_ssize_t count
    Py_ssize_t capacity


cdef inline int reserve(Vector* vector, Py_ssize_t extra) except -1 nogil:
    """Make room for `extra` more items. On failure the vector is as it was."""
    cdef Py_ssize_t capacity = vector.count + extra
    cdef void* items
    if capacity > vector.capacity:
        capacity = max(capacity, 2 * vector.capacity, 16)
        items = PyMem_RawRealloc(vector.items, capacity * sizeof(int64_t))
        if items == NULL:
            raise MemoryError
        vector.items = <int64_t*>items
        vector.capacity = capacity
    return 0


cdef inline int append(Vector* vector, int64_t item) except -1 nogil:
    if vector.count == vector.capacity:
        reserve(vector, 1)
    vector.items[vector.count] = item
    vector.count += 1
    return 0


cdef inline int64_t pop_last(Vector* vector) noexcept nogil:
    vector.count -= 1
    return vector.items[vector.count]


cdef inline void release(Vector* vector) noexcept nogil:
    PyMem_RawFree(vector.items)
    vector[0] = Vector(NULL, 0, 0)
