"""The flow field that leads agents of one size to some goals. They all share it."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove.crowd._agents cimport NO_GUIDE, is_walking, open_point
from fastmove.crowd._walls cimport cell_under
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport index_of
from fastmove.paths.map._costs cimport cost_at
from fastmove.paths.map._moves cimport CLEAR, NOWHERE, step_x, step_y
from fastmove.paths.search._dijkstra cimport DONE

import numpy as np

cdef StepCosts PLAIN = StepCosts(NULL, 1, [STRAIGHT_LENGTH, DIAGONAL_LENGTH])


@cython.final
cdef class GroupField:
    def __cinit__(self, goals, footprint):
        self.goals = goals
        self.footprint = Size(footprint[0], footprint[1])
        self.version = -1

    @property
    def size(self):
        return self.footprint.width, self.footprint.height

    cdef int build(self, AgentStore herd) except -1:
        """Find the distances and directions on the map as it is, with no thought for crowding."""
        cdef Size size = herd.nav_map.size
        cdef Dijkstra flood = Dijkstra(size.width, size.height)
        cdef Py_ssize_t index
        self.drop()
        self.agent_map = herd.nav_map.agent_map(self.footprint.width, self.footprint.height, CLEAR)
        seeds = sorted(seeds_of(self, herd).items())
        self.seeds = CellList([(x, y) for (y, x), _ in seeds])
        self.seed_point_array = np.array([point for _, point in seeds], dtype=np.float64)
        self.seed_points = <Point*>address(self.seed_point_array)

        self.start_flood(flood, PLAIN)
        flood.finish()
        self.distance_array = np.empty(size.width * size.height, dtype=np.float32)
        cdef float* distances = <float*>address(self.distance_array)
        cdef double scale = herd.ground.least / PLAIN.lengths[0]
        for index in range(size.width * size.height):
            distances[index] = (
                INFINITY if flood.unit_data[index] == INT64_MAX else flood.unit_data[index] * scale
            )
        self.distances = distances
        cells = flood.units[flood.units != INT64_MAX] // <int64_t>PLAIN.lengths[0]
        self.enclosed = np.bincount(cells, minlength=1).cumsum(dtype=np.int64)

        if herd.nav_map.costs.array is not None:
            self.start_flood(flood, herd.nav_map.costs.step_costs)
            flood.finish()
        self.arrival_array, self.arrivals = flood.arrivals, flood.arrival_data
        self.version, self.age = herd.nav_map.version, 0
        return 0

    cdef int start_flood(self, Dijkstra flood, StepCosts step_costs) except -1:
        cdef Size size = self.agent_map.bit_grid.planes.size
        if step_costs.cells != NULL and self.seeds.cells.count:  # pay for the cell in a window's middle
            step_costs.cells += index_of(
                size, Cell((self.footprint.width - 1) // 2, (self.footprint.height - 1) // 2)
            )
        return flood.start(&self.agent_map.bit_grid.planes, step_costs, self.seeds.cells)

    cdef void drop(self) noexcept:
        self.version = -1
        self.agent_map = self.distance_array = self.arrival_array = self.enclosed = None

    def restore(self, AgentStore herd not None, const uint8_t[:, ::1] arrivals not None):
        """Build again after loading, with the directions that were saved."""
        self.build(herd)
        if (arrivals.shape[0], arrivals.shape[1]) != self.arrival_array.shape:
            raise ValueError("the saved Crowd is damaged: a field does not match its grid")
        memcpy(self.arrivals, &arrivals[0, 0], self.arrival_array.size)

    cdef Point goal_from(self, Cell* window) noexcept:
        """Follow the directions from a window with a way to a goal, and return that goal."""
        cdef Size size = self.agent_map.bit_grid.planes.size
        cdef int arrival = self.arrivals[index_of(size, window[0])] & ~DONE
        cdef Py_ssize_t low = 0, high = self.seeds.cells.count - 1, middle
        while arrival != NOWHERE:
            window[0] = Cell(window.x - step_x(arrival), window.y - step_y(arrival))
            arrival = self.arrivals[index_of(size, window[0])] & ~DONE
        while low < high:
            middle = (low + high) // 2
            if index_of(size, self.seeds.cells.items[middle]) < index_of(size, window[0]):
                low = middle + 1
            else:
                high = middle
        return self.seed_points[low]

    cdef double distance_enclosing(self, AgentStore herd, double area) noexcept:
        """The path distance from the goals within which lies this much floor."""
        cdef double cells = area * herd.ground.inverse.x * herd.ground.inverse.y, inner = 0
        cdef Py_ssize_t ring = 0
        while ring + 1 < len(self.enclosed) and self.enclosed[ring] < cells:
            inner = self.enclosed[ring]
            ring += 1
        return herd.ground.least * (ring + (cells - inner) / max(self.enclosed[ring] - inner, 1))


cdef dict seeds_of(GroupField guide, AgentStore herd):
    """A goal for each open window that covers one, by (y, x)."""
    cdef dict seeds = {}
    cdef Point goal
    cdef Cell cell
    cdef int32_t x, y
    for goal.x, goal.y in guide.goals.tolist():
        goal = open_point(herd, goal)
        cell = cell_under(&herd.ground, goal)
        for y in range(max(0, cell.y - guide.footprint.height + 1), cell.y + 1):
            for x in range(max(0, cell.x - guide.footprint.width + 1), cell.x + 1):
                if is_open(&guide.agent_map.bit_grid.planes, Cell(x, y)):
                    seeds.setdefault((y, x), (goal.x, goal.y))
    return seeds


# Keeps a crowd's guides current: with the walls at once, and with the crowding over time.
#
# Everyone's shortest path is the same line, so a crowd that followed it would walk in single file.
# About once a second, each guide's directions are found again with crowded cells costing more.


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
cdef class FieldCache:
    def __cinit__(self, AgentStore herd not None):
        self.herd = herd
        self.guides = []

    cdef int keep_up(self, double dt) except -1:
        """Before a step: every guide with a walker then has fields for the map as it is."""
        cdef GroupField guide
        cdef bint built = False
        self.take_census()
        for guide in self.guides:
            if guide is None:
                continue
            guide.age += dt
            guide.idle = 0 if guide.walkers else guide.idle + dt
            if guide.version != self.herd.nav_map.version or guide.idle > IDLE_SECONDS:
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
        cdef AgentStore herd = self.herd
        cdef Py_ssize_t id, number, count = len(self.guides)
        cdef GroupField guide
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
        cdef GroupField guide, oldest = None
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
        cdef AgentStore herd = self.herd
        cdef Size size = herd.nav_map.size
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

    def resume(self, GroupField guide not None, int64_t progress):
        """Begin a flood over the present density, and give it `progress` cells at once."""
        cdef Size size = self.herd.nav_map.size
        cdef const StepCosts* bit_grid = &self.herd.nav_map.costs.step_costs
        cdef const float[:, ::1] density = self.density
        cdef const float* crowding = &density[0, 0]
        cdef int32_t index
        if self.flood is None:
            self.costs = np.empty(size.width * size.height)
            self.flood = Dijkstra(size.width, size.height)
        cdef double* costs = <double*>address(self.costs)
        for index in range(size.width * size.height):
            costs[index] = cost_at(bit_grid, index) * (1 + CROWDING_COST * min(crowding[index], 8))
        guide.start_flood(
            self.flood, StepCosts(costs, bit_grid.least, [STRAIGHT_LENGTH << 8, DIAGONAL_LENGTH << 8])
        )
        self.flood.advance(progress)
        self.rebuilding, self.progress = guide, progress

    def free(self, Py_ssize_t number):
        if self.guides[number] is self.rebuilding:
            self.rebuilding = None
        self.guides[number] = None
