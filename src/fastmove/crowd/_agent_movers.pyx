"""A crowd's agents, as movers."""

cimport cython

from fastmove._base._points cimport Point
from fastmove.collision.scene._movers cimport MoverRow, Movers
from fastmove.crowd._agents cimport AgentStore


@cython.final
cdef class AgentMovers(Movers):
    cdef AgentStore store

    def __cinit__(self, AgentStore store not None):
        self.store = store

    cdef Py_ssize_t count(self) noexcept:
        """It falls when the last agents are removed. Rows beyond it are inactive."""
        return self.store.end

    cdef void read(self, Py_ssize_t row, MoverRow* mover) noexcept:
        cdef AgentStore store = self.store
        mover.center, mover.half, mover.radius = store.positions[row], Point(0, 0), store.radii[row]
        mover.placements, mover.active = store.placements[row], store.active[row]
