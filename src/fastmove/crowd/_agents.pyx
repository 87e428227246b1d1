"""A crowd's agents, as a row of each array for each id, and tests of where they can stand."""

cimport cython

from fastmove._base._points cimport read_point
from fastmove._base.arrays cimport address
from fastmove.crowd._walls cimport cell_under, clamp_to_window, footprint_of, is_clear, window_at
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._bitgrid cimport sees
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._moves cimport CLEAR
from fastmove.paths.map._nearest cimport move_to_open

import numpy as np

cdef double CELL_INSET = 1e-6  # of a cell: keeps a point off the edge shared with a wall

cdef object AGENT = np.dtype(
    [
        ("previous", "f8", 2),
        ("slot", "f8", 2),
        ("anchor", "f8", 2),
        ("stalled_time", "f8"),
        ("keep_right", "f8"),
        ("sight_timer", "f8"),
        ("squad", "i8"),
        ("field_index", "i4"),
        ("sees_target", "?"),
        ("in_wall", "?"),
    ],
    align=True,
)
assert AGENT.itemsize == sizeof(Agent)


@cython.final
cdef class AgentStore:
    def __cinit__(self, NavMap nav_map not None, origin, cell_size, Py_ssize_t capacity):
        cdef Point size = read_point("cell_size", cell_size)
        self.nav_map = nav_map
        self.walls = Walls(
            &nav_map.base_map.bit_grid.planes,
            read_point("origin", origin),
            size,
            Point(1 / size.x, 1 / size.y),
            min(size.x, size.y),
        )
        agents = np.zeros(capacity, dtype=AGENT)
        agents["field_index"] = NO_FIELD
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
        """The width and height, in cells, of the smallest block that holds a disc."""
        cdef Size size = footprint_of(&self.walls, radius)
        return size.width, size.height

    def refresh_wall_flags(self, const int64_t[:] ids not None):
        """For new agents, and after the walls change. The caller holds the grid's lock."""
        cdef int64_t id
        for id in ids:
            self.agents[id].in_wall = not is_clear(&self.walls, self.positions[id], self.radii[id])
            self.agents[id].sees_target = self.agents[id].sight_timer = 0


cdef Point nearest_open_point(AgentStore store, Point point) except *:
    """A point on a wall or off the map moves into the closest open cell."""
    cdef Cell cell = cell_under(&store.walls, point)
    move_to_open(store.walls.planes, &cell)
    return clamp_to_window(
        &store.walls, Size(1, 1), cell, point, CELL_INSET * store.walls.short_side
    )


def usable_slots(
    AgentStore store not None, goal, const double[:, :] slots not None, double radius,
    double margin=0,
):
    """The goal, moved off any wall; and which slots a disc fits and can see it from."""
    cdef Size footprint = footprint_of(&store.walls, radius)
    cdef AgentMap agent_map = store.nav_map.agent_map(footprint.width, footprint.height, CLEAR)
    cdef Point center = nearest_open_point(store, Point(goal[0], goal[1])), slot
    cdef Cell window = window_at(&store.walls, footprint, center)
    cdef Py_ssize_t number
    move_to_open(&agent_map.bit_grid.planes, &window)
    usable = np.zeros(len(slots), dtype=np.bool_)
    cdef unsigned char[:] flags = usable.view(np.uint8)
    for number in range(len(slots)):
        slot = Point(slots[number, 0], slots[number, 1])
        flags[number] = is_clear(&store.walls, slot, max(radius, margin)) and sees(
            &agent_map.bit_grid.planes, window, window_at(&store.walls, footprint, slot)
        )
    return (center.x, center.y), usable
