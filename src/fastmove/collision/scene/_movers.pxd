# Things that move by their own rules, as sensors, shots, rays and bodies meet them.
#
# Bodies, batches, crowds and formations each supply a `Movers` from a method `_movers()`. So this
# package imports none of its users. Lengths here are in world units.

from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector


cdef struct MoverRow:  # a box of half size `half`, rounded by `radius`; either may be zero
    Point center
    Point half
    double radius
    uint32_t teleports  # goes up with each add or teleport, and wraps round
    bint active


cdef struct Extent:
    Point low
    Point high


cdef class Movers:
    cdef Py_ssize_t count(self) noexcept
    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept


cdef class MoverGrid:
    cdef Vector extents      # of Extent, by row
    cdef Vector sorted_rows  # of int32_t, by bucket; the last bucket holds the large ones
    cdef Vector starts       # of int32_t: where each bucket begins
    cdef Vector buckets      # of int32_t, by row
    cdef int64_t mask        # the number of buckets for squares, less 1
    cdef int64_t pitch       # buckets from one row of squares to the next
    cdef double inverse_side  # 1 / the side of a square
    cdef Point reach         # no extent in a square's bucket is larger

    cdef Extent* begin(self, Py_ssize_t count) except NULL
    cdef int sort(self) except -1
    cdef int collect(self, Extent region, Vector* rows) except -1
    cdef int collect_from(self, int64_t first, int64_t end, Extent region, Vector* rows) except -1
    cdef int64_t square_at(self, double coordinate) noexcept


cdef inline Extent extent_of(const MoverRow* mover, Point start) noexcept nogil:
    """Round all that a mover covers on its way from `start`. It is empty for an inactive one."""
    cdef double across = mover.half.x + mover.radius, down = mover.half.y + mover.radius
    if not mover.active:
        return Extent(Point(1, 1), Point(0, 0))
    return Extent(
        Point(min(start.x, mover.center.x) - across, min(start.y, mover.center.y) - down),
        Point(max(start.x, mover.center.x) + across, max(start.y, mover.center.y) + down),
    )


cdef inline bint extents_meet(const Extent* first, const Extent* second) noexcept nogil:
    """Touching counts."""
    return (
        (first.low.x <= second.high.x) & (second.low.x <= first.high.x)
        & (first.low.y <= second.high.y) & (second.low.y <= first.high.y)
    )
