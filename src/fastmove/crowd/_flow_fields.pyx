"""The flow fields that a crowd follows, and the cache that keeps them current.

Agents with the same goals are a *group*, which has one field for each size of agent. A field is
rebuilt as soon as the map changes. Shortest paths alone would put a crowd in single file, so about
once a second its directions are also recomputed, over several steps, with crowded cells costing
more.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove.crowd._agents cimport NO_FIELD, is_walking, nearest_open_point
from fastmove.crowd._walls cimport cell_under
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._cells cimport index_of
from fastmove.paths.map._costs cimport cost_at
from fastmove.paths.map._moves cimport CLEAR, NOWHERE, step_x, step_y
from fastmove.paths.search._dijkstra cimport DONE

import numpy as np

cdef double REROUTE_SECONDS = 1     # the time in which every field should be rerouted once
cdef double IDLE_SECONDS = 5        # a field that nobody has used for this long frees its arrays
cdef double CROWDING_COST = 2       # what a full cell adds to a cost of 1
cdef double DENSITY_DECAY = 0.5     # the share of the density that is carried over each time
cdef double MIN_DENSITY = 1e-4      # less counts as none, so that decay ends at zero
cdef double OVERFLOW_AREA = 2       # times the area that a group's arrived agents cover
cdef double CELLS_PER_SECOND = 1e5  # the limit on rerouting work,
cdef double CELLS_PER_AGENT = 200   # which each walking agent raises by this much

cdef enum:
    MIN_REROUTED_AGENTS = 8  # fewer do not crowd each other
    MAX_DENSITY = 8          # a denser cell costs no more
    COST_FRACTION_BITS = 8   # scale up step lengths, so that slight crowding survives rounding

cdef StepCosts UNIFORM_COSTS = StepCosts(NULL, 1, [STRAIGHT_LENGTH, DIAGONAL_LENGTH], [0, 0])


@cython.final
cdef class GroupField:
    def __cinit__(self, goals, footprint):
        self.goals = goals
        self.footprint = Size(footprint[0], footprint[1])
        self.version = UNBUILT

    @property
    def size(self):
        return self.footprint.width, self.footprint.height

    cdef int build(self, AgentStore store) except -1:
        """Find the distances and directions on the map as it is, ignoring crowding."""
        cdef Size size = store.nav_map.size
        cdef Dijkstra flood = Dijkstra(size.width, size.height)
        cdef Py_ssize_t index
        self.release()
        self.agent_map = store.nav_map.agent_map(self.footprint.width, self.footprint.height, CLEAR)
        seeds = sorted(seeds_of(self, store).items())
        self.seeds = CellList([(x, y) for (y, x), _ in seeds])
        self.seed_point_array = np.array([point for _, point in seeds], dtype=np.float64)
        self.seed_points = <Point*>address(self.seed_point_array)

        self.start_flood(flood, UNIFORM_COSTS)
        flood.finish()
        self.distance_array = np.empty(size.width * size.height, dtype=np.float32)
        cdef float* distances = <float*>address(self.distance_array)
        cdef double scale = store.walls.short_side / UNIFORM_COSTS.lengths[0]
        for index in range(size.width * size.height):
            distances[index] = (
                INFINITY if flood.unit_data[index] == INT64_MAX else flood.unit_data[index] * scale
            )
        self.distances = distances
        cells = flood.units[flood.units != INT64_MAX] // <int64_t>UNIFORM_COSTS.lengths[0]
        self.enclosed = np.bincount(cells, minlength=1).cumsum(dtype=np.int64)

        if store.nav_map.costs.array is not None:
            self.start_flood(flood, store.nav_map.costs.step_costs)
            flood.finish()
        self.direction_array, self.directions = flood.arrivals, flood.arrival_data
        self.version, self.age = store.nav_map.version, 0
        return 0

    cdef int start_flood(self, Dijkstra flood, StepCosts step_costs) except -1:
        cdef Size size = self.agent_map.bit_grid.planes.size
        if step_costs.cells != NULL and self.seeds.cells.count:
            # A window costs what the cell at its centre does.
            step_costs.cells += index_of(
                size, Cell((self.footprint.width - 1) // 2, (self.footprint.height - 1) // 2)
            )
        return flood.start(&self.agent_map.bit_grid.planes, step_costs, self.seeds.cells)

    cdef void release(self) noexcept:
        self.version = UNBUILT
        self.agent_map = self.distance_array = self.direction_array = self.enclosed = None

    def restore(self, AgentStore store not None, const uint8_t[:, ::1] directions not None):
        """Build again after loading, with the directions that were saved."""
        self.build(store)
        if (directions.shape[0], directions.shape[1]) != self.direction_array.shape:
            raise ValueError("the saved Crowd is damaged: a field does not match its grid")
        memcpy(self.directions, &directions[0, 0], self.direction_array.size)

    cdef Point goal_from(self, Cell* window) noexcept:
        """Follow the directions from a window with a way to a goal, and return that goal."""
        cdef Size size = self.agent_map.bit_grid.planes.size
        cdef int direction = self.directions[index_of(size, window[0])] & ~DONE
        cdef Py_ssize_t low = 0, high = self.seeds.cells.count - 1, middle
        while direction != NOWHERE:
            window[0] = Cell(window.x - step_x(direction), window.y - step_y(direction))
            direction = self.directions[index_of(size, window[0])] & ~DONE
        while low < high:
            middle = (low + high) // 2
            if index_of(size, self.seeds.cells.items[middle]) < index_of(size, window[0]):
                low = middle + 1
            else:
                high = middle
        return self.seed_points[low]

    cdef double distance_enclosing(self, AgentStore store, double area) noexcept:
        """The path distance from the goals that encloses this much open area."""
        cdef double cells = area * store.walls.inverse_size.x * store.walls.inverse_size.y
        cdef double inner = 0
        cdef Py_ssize_t ring = 0
        while ring + 1 < len(self.enclosed) and self.enclosed[ring] < cells:
            inner = self.enclosed[ring]
            ring += 1
        return store.walls.short_side * (
            ring + (cells - inner) / max(self.enclosed[ring] - inner, 1)
        )


cdef dict seeds_of(GroupField field, AgentStore store):
    """A goal for each open window that covers one, by (y, x)."""
    cdef dict seeds = {}
    cdef Point goal
    cdef Cell cell
    cdef int32_t x, y
    for goal.x, goal.y in field.goals.tolist():
        goal = nearest_open_point(store, goal)
        cell = cell_under(&store.walls, goal)
        for y in range(max(0, cell.y - field.footprint.height + 1), cell.y + 1):
            for x in range(max(0, cell.x - field.footprint.width + 1), cell.x + 1):
                if is_open(&field.agent_map.bit_grid.planes, Cell(x, y)):
                    seeds.setdefault((y, x), (goal.x, goal.y))
    return seeds


@cython.final
cdef class FieldCache:
    def __cinit__(self, AgentStore store not None):
        self.store = store
        self.flow_fields = []

    cdef int refresh(self, double dt) except -1:
        """Before a step: rebuild each field in use that is out of date, and release idle ones."""
        cdef GroupField field
        cdef bint built = False
        self.count_agents()
        for field in self.flow_fields:
            if field is None:
                continue
            field.age += dt
            field.idle = 0 if field.walking else field.idle + dt
            if field.version != self.store.nav_map.version or field.idle > IDLE_SECONDS:
                if field is self.rerouting:
                    self.rerouting = None
                field.release()
                if field.walking:
                    field.build(self.store)
                    built = True
        if built:
            self.count_agents()  # arrival distances are measured on the new fields
        return 0

    cdef int count_agents(self) except -1:
        """Count each field's walking agents, and the area that its group's arrived ones cover."""
        cdef AgentStore store = self.store
        cdef Py_ssize_t id, number, count = len(self.flow_fields)
        cdef GroupField field
        cdef double side, area
        tallies = np.zeros((3, count + 1))
        cdef double* walking = <double*>address(tallies)
        cdef double* areas = walking + count + 1
        cdef double* group_areas = areas + count + 1
        for id in range(store.end):
            number = store.agents[id].field_index
            if number == NO_FIELD:
                number = count  # a spare column
            walking[number] += not store.arrived[id]
            side = store.radii[id] * (3 if store.agents[id].squad else 2)  # slots are spaced out
            areas[number] += side * side * store.arrived[id]
        for number, field in enumerate(self.flow_fields):
            if field is not None:
                field.walking = <Py_ssize_t>walking[number]
                group_areas[field.group] += areas[number]
        for field in self.flow_fields:
            if field is not None and field.version != UNBUILT:
                # All may have come to one of several goals, while the area is counted round each.
                area = group_areas[field.group] * len(field.goals)
                field.arrival_distance = field.distance_enclosing(store, area)
                field.overflow_distance = field.distance_enclosing(store, OVERFLOW_AREA * area)
        return 0

    cdef int reroute(self, double dt) except -1:
        """Spend this step's share of work on the directions that are the most out of date."""
        cdef GroupField field, oldest = None
        cdef double cells = 0, walking = 0
        for field in self.flow_fields:
            if field is not None and field.walking >= MIN_REROUTED_AGENTS:
                cells += field.enclosed[len(field.enclosed) - 1]
                walking += field.walking
                if oldest is None or field.age > oldest.age:
                    oldest = field
        if self.rerouting is None:
            if oldest is None:
                return 0
            self.measure_density()
            self.start_reroute(oldest, 0)
        cdef double rate = 2 * cells / REROUTE_SECONDS  # a cell is queued about twice
        rate = min(rate, CELLS_PER_SECOND + CELLS_PER_AGENT * walking)
        cdef int64_t quota = 1 + <int64_t>(rate * dt)
        self.progress += quota
        if self.flood.advance(quota):
            memcpy(self.rerouting.directions, self.flood.arrival_data, self.flood.arrivals.size)
            self.rerouting.age, self.rerouting = 0, None
        return 0

    cdef int measure_density(self) except -1:
        """Each walking agent adds its share of a cell, spread over the nine cells round it."""
        cdef AgentStore store = self.store
        cdef Size size = store.nav_map.size
        cdef Py_ssize_t id
        cdef int32_t x, y
        cdef Cell cell
        cdef double share
        cdef Point inverse_size = store.walls.inverse_size
        cdef double per_area = (1 - DENSITY_DECAY) / 9 * inverse_size.x * inverse_size.y
        if self.density is None:
            self.density = np.zeros((size.height, size.width), dtype=np.float32)
        self.density *= np.float32(DENSITY_DECAY)
        self.density[self.density < MIN_DENSITY] = 0
        cdef float* density = <float*>address(self.density)
        for id in range(store.end):
            if is_walking(store, id):
                cell = cell_under(&store.walls, store.positions[id])
                share = min(4 * store.radii[id] * store.radii[id] * per_area, 1.0)
                for y in range(max(cell.y - 1, 0), min(cell.y + 2, size.height)):
                    for x in range(max(cell.x - 1, 0), min(cell.x + 2, size.width)):
                        density[index_of(size, Cell(x, y))] += share
        return 0

    def start_reroute(self, GroupField field not None, int64_t progress):
        """Begin a flood over the present density, and give it `progress` cells at once."""
        cdef Size size = self.store.nav_map.size
        cdef const StepCosts* map_costs = &self.store.nav_map.costs.step_costs
        cdef const float[:, ::1] density = self.density
        cdef const float* crowding = &density[0, 0]
        cdef int32_t index
        if self.flood is None:
            self.costs = np.empty(size.width * size.height)
            self.flood = Dijkstra(size.width, size.height)
        cdef double* costs = <double*>address(self.costs)
        for index in range(size.width * size.height):
            costs[index] = cost_at(map_costs, index) * (
                1 + CROWDING_COST * min(crowding[index], MAX_DENSITY)
            )
        cdef StepCosts step_costs = StepCosts(
            costs,
            map_costs.least,
            [STRAIGHT_LENGTH << COST_FRACTION_BITS, DIAGONAL_LENGTH << COST_FRACTION_BITS],
            [0, 0],
        )
        field.start_flood(self.flood, step_costs)
        self.flood.advance(progress)
        self.rerouting, self.progress = field, progress

    def free(self, Py_ssize_t number):
        if self.flow_fields[number] is self.rerouting:
            self.rerouting = None
        self.flow_fields[number] = None
