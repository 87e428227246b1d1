"""The storage of a crowd's agents: a row of each array for each id."""

cimport cython

from fastmove._base._points cimport read_point
from fastmove._base.arrays cimport address
from fastmove.groups._ground cimport footprint_of, is_clear
from fastmove.paths._cells cimport Size

import numpy as np

cdef object AGENT = np.dtype(
    [
        ("previous", "f8", 2),
        ("slot", "f8", 2),
        ("anchor", "f8", 2),
        ("waited", "f8"),
        ("wary", "f8"),
        ("next_look", "f8"),
        ("squad", "i8"),
        ("guide", "i4"),
        ("sees_target", "?"),
        ("buried", "?"),
    ],
    align=True,
)
assert AGENT.itemsize == sizeof(Agent)


@cython.final
cdef class Herd:
    def __cinit__(self, Atlas atlas not None, origin, cell_size, Py_ssize_t capacity):
        cdef Point size = read_point("cell_size", cell_size)
        self.atlas = atlas
        self.ground = Ground(
            &atlas.ground.terrain.board,
            read_point("origin", origin),
            size,
            Point(1 / size.x, 1 / size.y),
            min(size.x, size.y),
        )
        agents = np.zeros(capacity, dtype=AGENT)
        agents["guide"] = NO_GUIDE
        arrays = self.arrays = {
            **{name: np.zeros((capacity, 2)) for name in ("positions", "velocities")},
            **{name: np.zeros(capacity) for name in ("radii", "speeds", "remaining")},
            **{name: np.zeros(capacity, dtype=np.bool_) for name in ("active", "arrived", "stuck")},
            **{name: agents[name] for name in AGENT.names},
        }
        self.positions = <Point*>address(arrays["positions"])
        self.velocities = <Point*>address(arrays["velocities"])
        self.radii = <double*>address(arrays["radii"])
        self.speeds = <double*>address(arrays["speeds"])
        self.remaining = <double*>address(arrays["remaining"])
        self.active = <uint8_t*>address(arrays["active"])
        self.arrived = <uint8_t*>address(arrays["arrived"])
        self.stuck = <uint8_t*>address(arrays["stuck"])
        self.agents = <Agent*>address(agents.view(np.uint8))

    def footprint(self, double radius):
        """The size of the window that a disc needs."""
        cdef Size size = footprint_of(&self.ground, radius)
        return size.width, size.height

    def find_buried(self, const int64_t[:] ids not None):
        """For newcomers, and after the walls have changed. The caller holds the grid's lock."""
        cdef int64_t id
        for id in ids:
            self.agents[id].buried = not is_clear(&self.ground, self.positions[id], self.radii[id])
            self.agents[id].sees_target = self.agents[id].next_look = 0
