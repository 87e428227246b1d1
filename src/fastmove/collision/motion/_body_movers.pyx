"""One body or one batch, as movers."""

cimport cython

from fastmove._base._points cimport Point
from fastmove.collision.motion._body_store cimport is_active
from fastmove.collision.scene._fixed_point cimport to_units
from fastmove.collision.scene._movers cimport MoverRow


@cython.final
cdef class BodyMovers(Movers):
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
