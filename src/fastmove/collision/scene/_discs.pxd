from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._movers cimport Extent, MoverGrid, Movers


cdef struct Disc:
    Point center
    double radius
    void* owner  # its Discs, which the list of a search's owners keeps alive
    int64_t row


cdef class Discs(Movers):
    cdef uint32_t layer      # collision layer bits
    cdef MoverGrid grid
    cdef uint64_t version    # of the rows, when the searches below began
    cdef int searches        # so far, up to the number at which the grid is sorted
    cdef double drift        # how far any row has been pushed since that
    cdef object __weakref__

    # For the supplier to fill in.
    cdef uint64_t current_version(self) noexcept
    cdef int scan(self, Extent region, Vector* rows) except -1
    cdef bint is_pushable(self, int64_t row) noexcept
    cdef int shove(self, int64_t row, Point offset, double dt) except -1

    cdef int find(self, Extent region, Vector* rows) except -1
    cdef int sort_rows(self) except -1


cdef class DiscFinder:
    cdef list crowds  # weak references to Discs
    cdef list owners  # of the discs that have been found since the last `release`
    cdef Vector rows  # of ints: scratch

    cdef int gather(self, Extent region, uint32_t mask, Vector* discs) except -1
    cdef void release(self) noexcept


cdef inline Disc* discs_of(const Vector* vector) noexcept nogil:
    return <Disc*>vector.items
