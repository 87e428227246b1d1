from libc.stdint cimport int64_t, uint32_t

from fastmove._base.vector cimport IntVector, reserve_ints
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._shape cimport Shape


cdef enum:
    MAX_LEVELS = 12


cdef class RTree:
    cdef IntVector shapes       # of Shape: those in the tree, then those added since
    cdef Py_ssize_t indexed  # how many are in the tree
    cdef Py_ssize_t removed  # how many of those are dead, and meet no mask
    cdef bint moving         # whether shapes move, and so are never put in the tree
    cdef list level_arrays
    cdef const Box* levels[MAX_LEVELS]  # a box of level n bounds FAN_OUT boxes of level n - 1
    cdef Py_ssize_t level_sizes[MAX_LEVELS]
    cdef int level_count

    cdef int add(self, Shape shape) except -1
    cdef Shape* find(self, int64_t source) except NULL
    cdef int remove(self, int64_t source) except -1
    cdef int collect(self, Box region, uint32_t mask, IntVector* found) except -1
    cdef int descend(
        self, int level, Py_ssize_t first, Box region, uint32_t mask, IntVector* found
    ) except -1
    cdef int rebuild(self) except -1


# A IntVector of Shapes.

cdef inline Shape* shapes_of(const IntVector* shapes) noexcept nogil:
    return <Shape*>shapes.items


cdef inline Py_ssize_t shape_items() noexcept nogil:
    return sizeof(Shape) // sizeof(int64_t)


cdef inline Py_ssize_t shape_count(const IntVector* shapes) noexcept nogil:
    return shapes.count // shape_items()


cdef inline Shape* new_shape(IntVector* shapes) except NULL nogil:
    if shapes.count + shape_items() > shapes.capacity:
        reserve_ints(shapes, shape_items())
    shapes.count += shape_items()
    return <Shape*>(shapes.items + shapes.count) - 1
