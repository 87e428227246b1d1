"""A *kind* of agent is one of a crowd's grids. Its agents meet only that grid's walls and costs."""

cimport cython
from libc.math cimport INFINITY

from fastmove._base._lock cimport Lock
from fastmove._base._points cimport Point
from fastmove._base.checks cimport read_point
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._costs cimport ALONG_X, ALONG_Y
from fastmove.paths.map._links cimport Link, link_between


@cython.final
cdef class Kind:
    def __cinit__(
        self, int32_t number, NavMap nav_map not None, origin, cell_size, bint takes_links
    ):
        cdef Point size = read_point("cell_size", cell_size)
        self.number, self.nav_map, self.takes_links = number, nav_map, takes_links
        self.walls = Walls(
            &nav_map.terrain.bit_grid.planes,
            read_point("origin", origin),
            size,
            Point(1 / size.x, 1 / size.y),
            min(size.x, size.y),
        )

    cdef AgentMap agent_map(self, Size footprint):
        """The map on which ways are found."""
        if self.takes_links and footprint.width == footprint.height == 1:
            return self.nav_map.linked_agent_map()
        return self.nav_map.box_agent_map(footprint)

    cdef double link_length(self, Cell entry, Cell exit) noexcept:
        """The walk over plain ground that costs as much; infinite if no such link now works."""
        cdef const Link* link = link_between(self.walls.planes.links, entry, exit)
        cdef const double* steps = self.nav_map.terrain.costs.step_costs.lengths
        if link == NULL or not (
            is_open(self.walls.planes, entry) and is_open(self.walls.planes, exit)
        ):
            return INFINITY
        return link.cost / min(steps[ALONG_X], steps[ALONG_Y]) * self.walls.short_side


@cython.final
cdef class GridLocks:
    """The locks of a crowd's grids, held together.

    All crowds take them in the order of their addresses, so two never wait for each other.
    """

    cdef list locks

    def __cinit__(self, tuple kinds not None):
        self.locks = sorted({(<Kind?>kind).nav_map.lock for kind in kinds}, key=id)

    def __enter__(self):
        cdef Py_ssize_t held = 0
        try:
            for lock in self.locks:
                (<Lock>lock).acquire()
                held += 1
        except BaseException:
            self.release(held)
            raise

    def __exit__(self, *exception):
        self.release(len(self.locks))

    cdef void release(self, Py_ssize_t count) noexcept:
        cdef Py_ssize_t number
        for number in range(count):
            if (<Lock>self.locks[number]).owner:
                (<Lock>self.locks[number]).release()
