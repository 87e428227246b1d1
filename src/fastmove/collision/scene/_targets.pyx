"""The targets of rays and shots: where their rows are and were, and which lie near a segment."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, uint32_t

from fastmove._base.vector cimport append_int, free_vector, ints_of, push, reserve
from fastmove.collision.scene._movers cimport Extent, Movers, extent_of, extents_meet

import numpy as np

EVERY_ROW = WHOLE_BATCH

cdef double PIECE_SQUARES = 3  # a long segment is looked up in pieces of this many squares
cdef double SCANS_PER_PIECE = 16  # this many rows are scanned in the time that one piece takes


@cython.final
cdef class Targets:
    def __cinit__(self, list movers not None, list names not None):
        """A name is a (source, row) for each of the movers. It takes a first look at them."""
        cdef Movers each
        self.movers, self.grid = [], MoverGrid()
        for each, name in zip(movers, names, strict=True):
            if each is None:
                raise TypeError("a target has no movers")
            self.movers.append(each)
            append_name(&self.names, name)
            append_int(&self.counts, 0)
        for name in sorted(names):
            append_name(&self.sorted_names, name)
        self.look()

    def __dealloc__(self):
        free_vector(&self.names)
        free_vector(&self.sorted_names)
        free_vector(&self.counts)
        free_vector(&self.rows)
        free_vector(&self.spare)
        free_vector(&self.near)

    def last_seen(self):
        """What the next look starts from: each target's count of rows, and then three arrays."""
        cdef Py_ssize_t number, count = self.rows.count
        centers = np.zeros((count, 2))
        teleports, active = np.zeros(count, np.uint32), np.zeros(count, np.bool_)
        cdef double[:, ::1] center_view = centers
        cdef uint32_t[::1] teleport_view = teleports
        cdef unsigned char[::1] active_view = active.view(np.uint8)
        cdef const MoverRow* mover
        for number in range(min(count, self.rows.count)):  # a finalizer may have run
            mover = &rows_of(self)[number].mover
            if mover.active:
                center_view[number, 0], center_view[number, 1] = mover.center.x, mover.center.y
                teleport_view[number], active_view[number] = mover.teleports, True
        counts = [ints_of(&self.counts)[number] for number in range(self.counts.count)]
        return np.array(counts, np.int64), centers, teleports, active

    def recall(
        self, const int64_t[::1] counts not None, const double[:, ::1] centers not None,
        const uint32_t[::1] teleports not None, active
    ):
        """Go back to what `last_seen` gave."""
        cdef const unsigned char[::1] flags = active.view(np.uint8)
        cdef Py_ssize_t number, total = flags.shape[0]
        cdef MoverRow* mover
        listed = list(counts)
        if not (
            len(listed) == self.counts.count and min(listed, default=0) >= 0
            and sum(listed) == total == centers.shape[0] == teleports.shape[0]
            and centers.shape[1] == 2
        ):
            raise ValueError("the places last seen do not match the targets")
        reserve(&self.rows, total - self.rows.count, sizeof(TargetRow))
        self.rows.count = total
        for number in range(self.counts.count):
            ints_of(&self.counts)[number] = counts[number]
        for number in range(total):
            mover = &rows_of(self)[number].mover
            mover.center = Point(centers[number, 0], centers[number, 1])
            mover.teleports, mover.active = teleports[number], flags[number] != 0

    cdef int look(self) except -1:
        """Read where the rows are now. Each has come in a straight line, unless it was placed."""
        cdef Py_ssize_t target, total = 0
        for target in range(self.counts.count):
            total += (<Movers>self.movers[target]).count()
        self.spare.count, self.is_sorted = 0, False
        reserve(&self.spare, total, sizeof(TargetRow))
        cdef TargetRow* rows = <TargetRow*>self.spare.items
        cdef int64_t* counts = ints_of(&self.counts)
        cdef Py_ssize_t earlier = 0, count
        for target in range(self.counts.count):
            count = read_rows(
                <Movers>self.movers[target], (<BodyName*>self.names.items)[target],
                rows_of(self), earlier, counts[target], rows, self.spare.count
            )
            earlier += counts[target]
            self.spare.count += count
            counts[target] = count
        self.rows, self.spare = self.spare, self.rows
        return 0

    cdef int sort(self) except -1:
        """After a look, this speeds up `collect_along`. It pays only for several segments."""
        cdef Extent* extents = self.grid.begin(self.rows.count)
        cdef const TargetRow* rows = rows_of(self)
        cdef Py_ssize_t number
        for number in range(self.rows.count):
            extents[number] = extent_of(&rows[number].mover, rows[number].start)
        self.grid.sort()
        self.is_sorted = True
        return 0

    cdef int collect_along(self, const Ray* ray, double radius) except -1:
        """Fill `near` with the rows that a disc may meet on a segment, some perhaps twice."""
        cdef Point size = Point(fabs(ray.delta.x), fabs(ray.delta.y)), middle
        cdef double squares = min(size.x, size.y) * self.grid.inverse_side, share = 1
        cdef int32_t piece, pieces = 1
        if self.is_sorted and (
            PIECE_SQUARES < squares < self.rows.count * PIECE_SQUARES / SCANS_PER_PIECE
        ):
            pieces += <int32_t>(squares / PIECE_SQUARES)
            share /= pieces
        cdef double reach = radius + wall_margin()  # for rounding
        cdef Point half = Point(size.x * share / 2 + reach, size.y * share / 2 + reach)
        cdef Extent region
        self.near.count = 0
        for piece in range(pieces):
            middle = along(ray, (piece + 0.5) * share)
            region = Extent(
                Point(middle.x - half.x, middle.y - half.y),
                Point(middle.x + half.x, middle.y + half.y),
            )
            if self.is_sorted:
                self.grid.collect(region, &self.near)
            else:
                scan_rows(self, &region)
        return 0


cdef int scan_rows(Targets targets, const Extent* region) except -1:
    cdef const TargetRow* rows = rows_of(targets)
    cdef Py_ssize_t number
    cdef Extent extent
    for number in range(targets.rows.count):
        if rows[number].mover.active:
            extent = extent_of(&rows[number].mover, rows[number].start)
            if extents_meet(&extent, region):
                append_int(&targets.near, number)
    return 0


cdef int append_name(Vector* names, name) except -1:
    cdef BodyName value = BodyName(name[0], name[1])
    (<BodyName*>push(names, sizeof(BodyName)))[0] = value
    return 0


cdef inline Py_ssize_t read_rows(
    Movers movers, BodyName name, const TargetRow* old_rows, Py_ssize_t old_first,
    Py_ssize_t old_count, TargetRow* new_rows, Py_ssize_t new_first
) noexcept:
    """Write one target's rows, and return how many it has."""
    cdef Py_ssize_t number, count = movers.count()
    cdef TargetRow* row
    cdef const MoverRow* old
    for number in range(count):
        row = &new_rows[new_first + number]
        movers.read(number, &row.mover)
        row.name.serial = name.serial
        row.name.row = number if name.row == WHOLE_BATCH else name.row
        row.start = row.mover.center
        if number < old_count:
            old = &old_rows[old_first + number].mover
            if old.active and old.teleports == row.mover.teleports:
                row.start = old.center
    return count
