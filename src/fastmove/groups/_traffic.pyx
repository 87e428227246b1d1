"""Keeps a crowd's guides current: with the walls at once, and with the crowding over time.

Everyone's shortest path is the same line, so a crowd that followed it would walk in single file.
About once a second, each guide's directions are found again with crowded cells costing more.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove.groups._ground cimport cell_under
from fastmove.groups._guide cimport DIAGONAL_LENGTH, STRAIGHT_LENGTH
from fastmove.groups._herd cimport NO_GUIDE, is_walking
from fastmove.paths._cells cimport Cell, Size, index_of
from fastmove.paths._costs cimport Tariff, cost_at

import numpy as np

cdef double REROUTE_SECONDS = 1
cdef double IDLE_SECONDS = 5       # a field that nobody has used for this long is dropped
cdef double CROWDING_COST = 2      # what a full cell adds to a cost of 1
cdef double MEMORY = 0.5           # the share of the density that is carried over each time
cdef double OVERFLOW = 2           # times the floor that the arrivals cover
cdef double CELLS_PER_SECOND = 1e5  # flooded at least, and this many more for each walker:
cdef double CELLS_PER_WALKER = 200

cdef enum:
    FEWEST_WALKERS = 8  # fewer are no crowd


@cython.final
cdef class Traffic:
    def __cinit__(self, Herd herd not None):
        self.herd = herd
        self.guides = []

    cdef int keep_up(self, double dt) except -1:
        """Before a step: every guide with a walker then has fields for the map as it is."""
        cdef Guide guide
        cdef bint built = False
        self.take_census()
        for guide in self.guides:
            if guide is None:
                continue
            guide.age += dt
            guide.idle = 0 if guide.walkers else guide.idle + dt
            if guide.version != self.herd.atlas.version or guide.idle > IDLE_SECONDS:
                if guide is self.rebuilding:
                    self.rebuilding = None
                guide.drop()
                if guide.walkers:
                    guide.build(self.herd)
                    built = True
        if built:
            self.take_census()  # arrival distances are measured on the new fields
        return 0

    cdef int take_census(self) except -1:
        """Count each guide's walkers, and the floor that its group's arrivals cover."""
        cdef Herd herd = self.herd
        cdef Py_ssize_t id, number, count = len(self.guides)
        cdef Guide guide
        cdef double side, area
        tallies = np.zeros((3, count + 1))
        cdef double* walkers = <double*>address(tallies)
        cdef double* areas = walkers + count + 1
        cdef double* group_areas = areas + count + 1
        for id in range(herd.end):
            number = count if herd.agents[id].guide == NO_GUIDE else herd.agents[id].guide
            walkers[number] += not herd.arrived[id]
            side = herd.radii[id] * (3 if herd.agents[id].squad else 2)  # slots are spaced out
            areas[number] += side * side * herd.arrived[id]
        for number, guide in enumerate(self.guides):
            if guide is not None:
                guide.walkers = <Py_ssize_t>walkers[number]
                group_areas[guide.group] += areas[number]
        for guide in self.guides:
            if guide is not None and guide.version >= 0:
                # All may have come to one of several goals, while the floor is counted round each.
                area = group_areas[guide.group] * len(guide.goals)
                guide.arrival_distance = guide.distance_enclosing(herd, area)
                guide.overflow_distance = guide.distance_enclosing(herd, OVERFLOW * area)
        return 0

    cdef int reroute(self, double dt) except -1:
        """Spend this step's share of work on the directions that are the most out of date."""
        cdef Guide guide, oldest = None
        cdef double cells = 0, walkers = 0
        for guide in self.guides:
            if guide is not None and guide.walkers >= FEWEST_WALKERS:
                cells += guide.enclosed[len(guide.enclosed) - 1]
                walkers += guide.walkers
                if oldest is None or guide.age > oldest.age:
                    oldest = guide
        if self.rebuilding is None:
            if oldest is None:
                return 0
            self.measure_density()
            self.resume(oldest, 0)
        cdef double rate = 2 * cells / REROUTE_SECONDS  # a cell is queued about twice
        rate = min(rate, CELLS_PER_SECOND + CELLS_PER_WALKER * walkers)
        cdef int64_t quota = 1 + <int64_t>(rate * dt)
        self.progress += quota
        if self.flood.advance(quota):
            memcpy(self.rebuilding.arrivals, self.flood.arrival_data, self.flood.arrivals.size)
            self.rebuilding.age, self.rebuilding = 0, None
        return 0

    cdef int measure_density(self) except -1:
        """Each walker adds its share of a cell, spread over the nine cells round it."""
        cdef Herd herd = self.herd
        cdef Size size = herd.atlas.size
        cdef Py_ssize_t id
        cdef int32_t x, y
        cdef Cell cell
        cdef double share
        cdef double per_area = (1 - MEMORY) / 9 * herd.ground.inverse.x * herd.ground.inverse.y
        if self.density is None:
            self.density = np.zeros((size.height, size.width), dtype=np.float32)
        self.density *= np.float32(MEMORY)
        self.density[self.density < 1e-4] = 0
        cdef float* density = <float*>address(self.density)
        for id in range(herd.end):
            if is_walking(herd, id):
                cell = cell_under(&herd.ground, herd.positions[id])
                share = min(4 * herd.radii[id] * herd.radii[id] * per_area, 1.0)
                for y in range(max(cell.y - 1, 0), min(cell.y + 2, size.height)):
                    for x in range(max(cell.x - 1, 0), min(cell.x + 2, size.width)):
                        density[index_of(size, Cell(x, y))] += share
        return 0

    def resume(self, Guide guide not None, int64_t progress):
        """Begin a flood over the present density, and give it `progress` cells at once."""
        cdef Size size = self.herd.atlas.size
        cdef const Tariff* terrain = &self.herd.atlas.costs.tariff
        cdef const float[:, ::1] density = self.density
        cdef const float* crowding = &density[0, 0]
        cdef int32_t index
        if self.flood is None:
            self.costs = np.empty(size.width * size.height)
            self.flood = Flood(size.width, size.height)
        cdef double* costs = <double*>address(self.costs)
        for index in range(size.width * size.height):
            costs[index] = cost_at(terrain, index) * (1 + CROWDING_COST * min(crowding[index], 8))
        guide.start_flood(
            self.flood, Tariff(costs, terrain.least, [STRAIGHT_LENGTH << 8, DIAGONAL_LENGTH << 8])
        )
        self.flood.advance(progress)
        self.rebuilding, self.progress = guide, progress

    def free(self, Py_ssize_t number):
        if self.guides[number] is self.rebuilding:
            self.rebuilding = None
        self.guides[number] = None
