cimport cython
from libc.stdint cimport int32_t

from fastmove.fleet._pibt cimport Pibt
from fastmove.fleet.turns._detours cimport Detours
from fastmove.fleet.turns._search_tree cimport SearchTree


@cython.final
cdef class Barriers:
    cdef Pibt pibt
    cdef Detours detours
    cdef SearchTree tree
    cdef readonly dict arrays  # by agent
    cdef int32_t* barriers     # 1 plus the closed cell that shuts it out; or 0
    cdef double* lost_ground   # how much farther it is from its goal than it has been
    cdef int32_t* futile       # turns since it was closer than ever, or looked for a barrier

    cdef void forget(self, int32_t number) noexcept
    cdef int update(self, const int32_t* order, Py_ssize_t count, bint has_closed_cells) except -1
    cdef int32_t find_barrier(self, int32_t number) except -2
    cdef void share_barrier(self, int32_t finder, const int32_t* order, Py_ssize_t count) noexcept
    cdef void note_moves(self, const int32_t* order, Py_ssize_t count) noexcept
