# The growable array. A vector does not know its items' type: a comment on each field names it, and
# an accessor beside that type, such as `ints_of`, gives a typed pointer. `reserve` and `push` may
# move the items, so no such pointer outlives them. If either fails, nothing has changed.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport int64_t


cdef struct Vector:  # all zeros is an empty one
    void* items
    Py_ssize_t count
    Py_ssize_t capacity  # in items; it never shrinks


cdef inline int reserve(Vector* vector, Py_ssize_t extra, size_t item_size) except -1 nogil:
    """Make room for `extra` items after the last."""
    if vector.count + extra > vector.capacity:
        _grow(vector, vector.count + extra, item_size)
    return 0


cdef inline int _grow(Vector* vector, Py_ssize_t wanted, size_t item_size) except -1 nogil:
    """The rare part of `reserve`, apart so that the rest is small enough to inline."""
    cdef Py_ssize_t capacity = max(wanted, 2 * vector.capacity, 16)
    cdef void* items = PyMem_RawRealloc(vector.items, capacity * item_size)
    if items == NULL:
        with gil:
            raise MemoryError
    vector.items, vector.capacity = items, capacity
    return 0


cdef inline void* push(Vector* vector, size_t item_size) except NULL nogil:
    """The address of a new last item, for the caller to fill in."""
    reserve(vector, 1, item_size)
    vector.count += 1
    return <char*>vector.items + (vector.count - 1) * item_size


cdef inline void free_vector(Vector* vector) noexcept nogil:
    """This leaves it empty."""
    PyMem_RawFree(vector.items)
    vector[0] = Vector(NULL, 0, 0)


cdef inline int64_t* ints_of(const Vector* vector) noexcept nogil:
    return <int64_t*>vector.items


cdef inline int append_int(Vector* vector, int64_t item) except -1 nogil:
    reserve(vector, 1, sizeof(int64_t))
    ints_of(vector)[vector.count] = item
    vector.count += 1
    return 0


cdef inline int64_t pop_int(Vector* vector) noexcept nogil:
    vector.count -= 1
    return ints_of(vector)[vector.count]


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
