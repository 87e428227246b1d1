"""A crowd's agents as sensors, shots and bodies meet them, and what a body's push does to one."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastmove._base._points cimport Point, distance_between
from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of
from fastmove.collision.scene._discs cimport Discs
from fastmove.collision.scene._movers cimport Extent, MoverRow
from fastmove.crowd._agents cimport AgentStore, is_immovable, is_on_map, walls_of
from fastmove.crowd._walls cimport SolidSlice, Walls, is_clear, length_of, slide_disc
from fastmove.crowd.steering._pushes cimport Pusher, list_solids, share_before

cdef double PUSHED_DISTANCE = 0.75  # of that at which two pushable agents touch: the closest


@cython.final
cdef class AgentMovers(Discs):
    cdef AgentStore store
    cdef Pusher pusher
    cdef Vector near    # of ints: scratch
    cdef Vector solids  # of Solid: likewise

    def __cinit__(self, Pusher pusher not None, uint32_t layer):
        self.store, self.layer, self.pusher = pusher.store, layer, pusher

    def __dealloc__(self):
        free_vector(&self.near)
        free_vector(&self.solids)

    cdef Py_ssize_t count(self) noexcept:
        """It falls when the last agents are removed. Rows beyond it are inactive."""
        return self.store.end

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        cdef AgentStore store = self.store
        mover.center, mover.half, mover.radius = store.positions[row], Point(0, 0), store.radii[row]
        mover.teleports, mover.active = store.teleports[row], is_on_map(store, row)

    cdef uint64_t current_version(self) noexcept:
        return self.store.version

    cdef int scan(self, Extent region, Vector* rows) except -1:
        cdef const Point* positions = self.store.positions
        cdef const double* radii = self.store.radii
        cdef Py_ssize_t row
        for row in range(self.store.end):
            if max(
                region.low.x - positions[row].x, positions[row].x - region.high.x,
                region.low.y - positions[row].y, positions[row].y - region.high.y,
            ) <= radii[row] and is_on_map(self.store, row):
                append_int(rows, row)
        return 0

    cdef bint is_pushable(self, int64_t row) noexcept:
        return self.store.pushable[row] and not is_immovable(self.store, row)

    cdef int shove(self, int64_t row, Point offset, double dt) except -1:
        """It goes no faster than it walks, or the result would depend on the step rate."""
        cdef AgentStore store = self.store
        cdef const Walls* walls = walls_of(store, row)
        cdef Point start = store.positions[row]
        cdef double radius = store.radii[row], length = length_of(offset.x, offset.y)
        if not (length > 0 and store.speeds[row] > 0 and is_clear(walls, start, radius)):
            return 0
        cdef double share = min(min(store.speeds[row] * dt, 2 * radius) / length, 1.0)
        offset = Point(offset.x * share, offset.y * share)
        share = self.free_share(row, offset)
        cdef SolidSlice solids = list_solids(store, row, offset, &self.solids)
        slide_disc(
            walls, solids, &store.positions[row], Point(offset.x * share, offset.y * share), radius
        )
        self.pusher.version = 0
        self.drift += distance_between(start, store.positions[row])
        return 0

    cdef double free_share(self, int64_t row, Point move) except -1:
        cdef AgentStore store = self.store
        cdef Point at = store.positions[row]
        cdef double reach = store.radii[row] + fabs(move.x) + fabs(move.y), share = 1
        cdef MoverRow mover
        cdef int64_t other
        cdef Point low = Point(at.x - reach, at.y - reach), high = Point(at.x + reach, at.y + reach)
        self.find(Extent(low, high), &self.near)
        for other in ints_of(&self.near)[:self.near.count]:
            self.read(other, &mover)
            if other != row and mover.active and (self.pusher.separation or store.held[other]):
                share = min(share, share_before(
                    store, row, move, other, PUSHED_DISTANCE if self.is_pushable(other) else 1
                ))
        return share
