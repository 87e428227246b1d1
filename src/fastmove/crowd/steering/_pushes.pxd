from libc.stdint cimport int32_t, int64_t, uint64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._walls cimport SolidSlice


cdef class Pusher:
    cdef AgentStore store
    cdef bint separation      # whether other teams are solid
    cdef Vector firsts        # of int32_t, by bucket: an id, or NOBODY
    cdef Vector nexts         # of int32_t, by id: the next in its bucket, or NOBODY
    cdef bint lists_all       # whether all on the map are listed, and followed as they move
    cdef uint64_t version     # the store's, after the last push; 0 once a body has moved an agent
    cdef double largest       # radius, of those listed; 0 if none is
    cdef double inverse_side  # 1 / the side of a square
    cdef int64_t mask, pitch  # as in ProximityGrid
    cdef Vector knocked       # of ints: scratch
    cdef Vector solids        # of Solid: likewise

    cdef int knock_back(self, double dt) except -1
    cdef int list_blockers(self, const int64_t* ids, Py_ssize_t count, bint lists_all) except -1
    cdef int move(self, Py_ssize_t id, Point offset) except -1
    cdef bint is_solid(self, Py_ssize_t other, Py_ssize_t pushed) noexcept
    cdef int64_t square_at(self, double coordinate) noexcept
    cdef int32_t* bucket(self, int64_t column, int64_t row) noexcept
    cdef int32_t* bucket_of(self, Py_ssize_t id) noexcept
    cdef void insert(self, Py_ssize_t id) noexcept
    cdef void remove(self, Py_ssize_t id) noexcept
    cdef int slide(self, Py_ssize_t id, Point move) except -1
    cdef double free_share(self, Py_ssize_t id, Point end) noexcept


cdef SolidSlice list_solids(AgentStore store, Py_ssize_t id, Point move, Vector* solids) except *
cdef double share_before(
    AgentStore store, Py_ssize_t id, Point move, Py_ssize_t other, double closeness
) noexcept
