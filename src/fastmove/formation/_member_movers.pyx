"""A formation's members, as movers.

Between two drops a member steps one way along one line, so that is swept. A drop turns a corner,
and counts as a placement.
"""

cimport cython
from libc.stdint cimport uint32_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._movers cimport MoverRow, Movers
from fastmove.formation._march cimport March, MoveCounts, after_pass


@cython.final
cdef class MemberMovers(Movers):
    cdef March march

    def __cinit__(self, March march not None):
        self.march = march

    cdef Py_ssize_t count(self) noexcept:
        return self.march.sentinel

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        cdef March march = self.march
        cdef MoveCounts moves = march.now.move_counts
        if row < march.now.cursor:
            moves = after_pass(&march.now)
        mover.center = (<Point*>march.positions)[row]
        mover.half, mover.radius = Point(march.across.size / 2, march.down.size / 2), 0
        mover.teleports, mover.active = <uint32_t>moves.drops, march.alive[row]
