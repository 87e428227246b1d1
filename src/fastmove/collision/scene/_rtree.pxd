from libc.stdint cimport int64_t, uint32_t

from fastmove._base.vector cimport Vector
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._shape cimport Shape


cdef enum:
    MAX_LEVELS = 12


cdef class RTree:
    cdef Vector shapes                  # of Shape: the tree's, then those added since it was built
    cdef Py_ssize_t indexed             # how many are in the tree
    cdef Py_ssize_t removed             # how many of those have been removed, and so match no mask
    cdef bint has_changed               # since it was built
    cdef int64_t wasted_tests           # since then, of shapes that a new tree might have spared
    cdef Vector places                  # of Place: the tree's shapes by source; empty until needed
    cdef Vector nodes                   # of Box: level after level, leaves first
    cdef Box* levels[MAX_LEVELS]        # a box of level n bounds FAN_OUT boxes of level n - 1
    cdef Py_ssize_t level_sizes[MAX_LEVELS]
    cdef int level_count

    cdef int add(self, Shape shape) except -1
    cdef Shape* find(self, int64_t source) except NULL
    cdef int remove(self, int64_t source) except -1
    cdef int move(self, int64_t source, Box box) except -1
    cdef int collect(self, Box region, uint32_t mask, Vector* found) except -1
    cdef Py_ssize_t descend(
        self, int level, Py_ssize_t first, Box region, uint32_t mask, Vector* found
    ) except -1
    cdef int note_waste(self, Py_ssize_t tests) except -1
    cdef int rebuild(self) except -1
    cdef int list_places(self) except -1
    cdef Box fit_node(self, int level, Py_ssize_t node) noexcept
