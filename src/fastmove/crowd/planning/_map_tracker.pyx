"""One kind's map as a crowd last saw it, what has changed since, and the obstacles on it.

An *obstacle* is a cell under an agent that is held or has no speed, or under a body or
platform that has stood for a while.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcmp

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_vector
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport is_immovable, is_on_map
from fastmove.crowd._solids cimport NO_PLATFORM, Sighting, sightings_of, stops_kind
from fastmove.crowd._walls cimport Solid, Walls, away_from, cell_under, window_center
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport Cell, Cells, append_cell, cells_of
from fastmove.paths.map._footprints cimport cover
from fastmove.paths.map._journal cimport EDITS_KEPT, Journal, edit_at

import numpy as np

# A cell is an obstacle if a passer of the held agent's size, standing at its centre, would overlap
# that agent. The passer's radius counts up to this many cells.
cdef double MAX_PASSER_RADIUS = 0.45
cdef double STILL_SECONDS = 0.5  # for which a body must have stood, to be planned round
# In cells. A platform counts as this thick, so that a thin door closes a cell wherever it lies.
cdef double MIN_PLATFORM_SIDE = 0.52


@cython.final
cdef class MapTracker:
    def __cinit__(self, AgentStore store not None, Kind kind not None):
        """The caller of this and of every method holds the grid's lock."""
        self.store, self.version, self.obstacles, self.maps = store, 1, b"", {}
        self.kind, self.edit_count = kind, kind.nav_map.terrain.journal.count
        self.floor = kind.nav_map.terrain.bit_grid.copy()

    def __dealloc__(self):
        free_vector(&self.covered)

    def restart(self, bytes obstacles not None):
        """Take the map as it is now, with nothing to catch up with, and these obstacles."""
        if self.is_edited():
            self.take_edits(False)
        self.set_obstacles(obstacles)

    cdef int set_obstacles(self, bytes obstacles) except -1:
        if obstacles != self.obstacles:
            self.obstacles, self.maps = obstacles, {}
            self.version += 1
        return 0

    def restore_floor(self, BitGrid floor not None):
        self.floor = floor

    cdef bint is_edited(self) except -1:
        cdef int64_t edit_count = self.kind.nav_map.terrain.journal.count
        return self.old_edits is not None or self.edit_count != edit_count

    def edits(self):
        """The cells edited since the crowd caught up, as (n, 2); or None if there are none.

        If they are too many to have been kept, it is two opposite corners of the map, repeated.
        Callers take so long a list as its bounding box, which is then the whole map.
        """
        cdef Size size = self.kind.nav_map.size
        cdef const Journal* journal = &self.kind.nav_map.terrain.journal
        cdef int64_t number, end = journal.count
        cdef Cell* listed
        if not self.is_edited():
            return None
        cdef int64_t old_count = 0 if self.old_edits is None else len(self.old_edits)
        if old_count + end - self.edit_count > EDITS_KEPT:
            cells = np.tile([(0, 0), (size.width - 1, size.height - 1)], (EDITS_KEPT, 1))
        else:
            cells = np.empty((end - self.edit_count, 2), np.int32)
            listed = <Cell*>address(cells)
            for number in range(self.edit_count, end):
                listed[number - self.edit_count] = edit_at(journal, number).cell
            cells = cells if self.old_edits is None else np.vstack([self.old_edits, cells])
        return cells.astype(np.int32)

    cdef object take_edits(self, bint keeps_floor):
        """As `edits`, and catch up with them. `keeps_floor` leaves the old `floor` as it is."""
        cdef const int32_t[:, :] listed
        cdef Py_ssize_t number
        cdef Cell cell
        listed = cells = self.edits()
        if keeps_floor or self.old_edits is not None or len(cells) > EDITS_KEPT:
            self.floor = self.kind.nav_map.terrain.bit_grid.copy()
        else:
            for number in range(len(cells)):
                cell = Cell(listed[number, 0], listed[number, 1])
                self.floor.set_open(cell, is_open(self.kind.walls.planes, cell))
        self.edit_count = self.kind.nav_map.terrain.journal.count
        self.old_edits, self.maps = None, {}
        self.version += 1
        return cells

    cdef object take_obstacles(self, bint separation):
        """The cells that have become obstacles or ceased to be, as (n, 2); or None."""
        cdef AgentStore store = self.store
        cdef Py_ssize_t id
        cdef const Sighting* body
        self.covered.count = 0
        if separation:
            for id in range(store.end):
                if is_immovable(store, id) and is_on_map(store, id) and (
                    not store.agents[id].in_wall
                ):
                    list_covered(
                        &store.walls, Solid(store.positions[id], Point(0, 0)), store.radii[id],
                        &self.covered,
                    )
        if store.solids is not None:
            for body in sightings_of(&store.solids.sightings)[:store.solids.sightings.count]:
                if body.still_time >= STILL_SECONDS and (
                    stops_kind(store.solids, body.platform_layers, self.kind.number)
                ):
                    list_covered(&store.walls, as_obstacle(&store.walls, body), 0, &self.covered)
        cdef Py_ssize_t size = self.covered.count * sizeof(Cell)
        if size == len(self.obstacles) and (
            size == 0 or memcmp(self.covered.items, <const char*>self.obstacles, size) == 0
        ):
            return None
        cdef bytes obstacles = (<const char*>self.covered.items)[:size] if size else b""
        changed = np.setxor1d(*[np.frombuffer(each, "i8") for each in (self.obstacles, obstacles)])
        self.obstacles, self.maps = obstacles, {}
        self.version += 1
        return changed.view(np.int32).reshape(-1, 2) if len(changed) else None

    cdef tuple maps_for(self, Size footprint):
        cdef AgentMap plain
        key = footprint.width, footprint.height
        if key not in self.maps:
            plain = self.kind.agent_map(footprint)
            self.maps[key] = plain, self.without_obstacles(plain) if self.obstacles else plain
        return self.maps[key]

    cdef AgentMap without_obstacles(self, AgentMap plain):
        cdef AgentMap free = plain.copy()
        cdef Size footprint = plain.footprint
        cdef Cells obstacles = Cells(
            <const Cell*><const char*>self.obstacles, len(self.obstacles) // sizeof(Cell)
        )
        cdef Cell window
        self.covered.count = 0
        cover(
            self.kind.nav_map.size, obstacles, Cell(1 - footprint.width, 1 - footprint.height),
            footprint, &self.covered,
        )
        for window in cells_of(&self.covered).items[:self.covered.count]:
            free.bit_grid.set_open(window, False)
        return free


cdef inline Solid as_obstacle(const Walls* walls, const Sighting* seen) noexcept:
    cdef Point half = seen.solid.half
    cdef double least = MIN_PLATFORM_SIDE / 2 * walls.short_side
    if seen.platform_layers == NO_PLATFORM:
        return seen.solid
    return Solid(seen.solid.center, Point(max(half.x, least), max(half.y, least)))


cdef int list_covered(const Walls* walls, Solid box, double radius, Vector* cells) except -1:
    """Under a box that is rounded by a radius."""
    cdef double size = radius + min(box.half.x, box.half.y)
    cdef double reach = radius + min(size, MAX_PASSER_RADIUS * walls.short_side)
    cdef Point span = Point(box.half.x + reach, box.half.y + reach), away
    cdef Cell low = cell_under(walls, Point(box.center.x - span.x, box.center.y - span.y))
    cdef Cell high = cell_under(walls, Point(box.center.x + span.x, box.center.y + span.y))
    cdef int32_t x, y
    for y in range(low.y, high.y + 1):
        for x in range(low.x, high.x + 1):
            away = away_from(&box, window_center(walls, Size(1, 1), Cell(x, y)))
            if dot(away, away) < reach * reach:
                append_cell(cells, Cell(x, y))
    return 0
