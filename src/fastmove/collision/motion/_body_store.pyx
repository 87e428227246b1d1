"""One chunk of a world's body table: a fixed number of rows, and the contacts of each.

The arrays are never resized, since games keep numpy views of them.
"""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_vector
from fastmove.collision.scene._movers cimport MoverRow, Movers

import numpy as np

_STOP = np.dtype([("direction", "i4"), ("deflected", "i4"), ("at", "i8", 2)], align=True)
_FLAGS = (
    "on_floor", "on_wall", "on_ceiling", "on_ladder", "embedded", "crushed", "floating",
    "dropping", "contacts_pending", "removed",
)
cdef object BODY_STATE = np.dtype(
    [
        ("half", "i8", 2),
        ("core", "i8", 2),
        ("previous", "f8", 2),
        ("last_end", "f8", 2),
        ("stops", _STOP, 2),
        ("squeeze_speed", "f8"),
        ("carrier", "i8"),
        ("version", "u8"),
        ("mask", "u4"),
        ("first_touch", "i4"),
        ("touch_count", "i4"),
        *[(flag, "?") for flag in _FLAGS],
        ("push_failure", "u1"),
        ("tile_sweep", "u1"),
    ],
    align=True,
)
cdef object BODY_OPTIONS = np.dtype(
    [
        ("step_height", "i8"),
        ("max_slope", "f8"),
        ("touched", "i8", 2),
        ("shifted", "f8", 2),
        ("carrier_row", "i4"),
        ("entry", "i4"),
        ("layer", "u4"),
        ("teleports", "u4"),
        *[(flag, "?") for flag in ("solid", "pushable", "displaced", "stacked")],
    ],
    align=True,
)
assert (BODY_STATE.itemsize, BODY_OPTIONS.itemsize) == (sizeof(BodyState), sizeof(BodyOptions))


@cython.final
@cython.no_gc_clear
cdef class BodyStore:
    def __cinit__(self, Collector collector not None, Py_ssize_t count, bint is_batch):
        """The caller places the bodies before any is used."""
        self.scene, self.collector = collector.scene, collector
        self.count, self.is_batch = count, is_batch
        self.position_array = np.zeros((count, 2))
        self.velocity_array = np.zeros((count, 2))
        self.active_array = np.ones(count, dtype=np.bool_)
        self.state_array = np.zeros(count, dtype=BODY_STATE)
        self.option_array = np.zeros(count, dtype=BODY_OPTIONS)
        self.option_array["entry"] = NO_ENTRY
        self.options = <BodyOptions*>address(self.option_array.view(np.uint8))
        self.serial_array = np.zeros(count, dtype=np.int64)
        self.serials = <int64_t*>address(self.serial_array)
        self.positions = <Point*>address(self.position_array)
        self.velocities = <Point*>address(self.velocity_array)
        self.active = <uint8_t*>address(self.active_array)
        self.states = <BodyState*>address(self.state_array.view(np.uint8))

    def __dealloc__(self):
        free_vector(&self.touches)
        free_vector(&self.spare)

    def rects(self):
        """Each row's (x, y, width, height). A removed or inactive one has no size."""
        result = np.empty((self.count, 4))
        cdef Point* pairs = <Point*>address(result)
        cdef Point half, center
        cdef Py_ssize_t row
        for row in range(self.count):
            half, center = Point(0, 0), self.positions[row]
            if is_active(self, row):
                half = Point(to_units(self.states[row].half.x), to_units(self.states[row].half.y))
            pairs[2 * row] = Point(center.x - half.x, center.y - half.y)
            pairs[2 * row + 1] = Point(2 * half.x, 2 * half.y)
        return result

    def interpolated(self, double share):
        """Each row's centre, a share of the way through its last move."""
        result = np.empty((self.count, 2))
        cdef Point* centers = <Point*>address(result)
        cdef Point old, new
        cdef Py_ssize_t row
        for row in range(self.count):
            old, new = self.states[row].previous, self.positions[row]
            centers[row] = Point(old.x + (new.x - old.x) * share, old.y + (new.y - old.y) * share)
        return result

    def touched_rows(self, BodyStore others not None, int64_t serial):
        """For each row, that of the batch with this store and serial which it touched, or -1."""
        result = np.empty(self.count, np.int64)
        cdef int64_t* rows = <int64_t*>address(result)
        cdef BodyName name
        cdef Py_ssize_t row
        for row in range(self.count):
            name, rows[row] = self.options[row].touched, -1
            if name.serial == serial and is_active(self, row) and 0 <= name.row < others.count:
                if not others.states[name.row].removed:
                    rows[row] = name.row
        return result


@cython.final
cdef class BodyMovers(Movers):
    """One body, or one batch."""

    cdef BodyStore store
    cdef Py_ssize_t first  # of its rows there
    cdef Py_ssize_t row_count
    cdef int64_t serial    # of the body or the batch

    def __cinit__(
        self, BodyStore store not None, Py_ssize_t first, Py_ssize_t count, int64_t serial
    ):
        if not 0 <= first <= first + count <= store.count:
            raise ValueError("these rows are not in that store")
        self.store, self.first, self.row_count, self.serial = store, first, count, serial

    cdef Py_ssize_t count(self) noexcept:
        return self.row_count

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        """A body that has been removed is inactive, even once another has its row."""
        cdef BodyStore store = self.store
        row += self.first
        mover.center, mover.radius = store.positions[row], 0
        mover.half = Point(to_units(store.states[row].half.x), to_units(store.states[row].half.y))
        mover.teleports = store.options[row].teleports
        mover.active = is_active(store, row) and store.serials[row] == self.serial
