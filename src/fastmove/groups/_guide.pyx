"""The flow field that leads agents of one size to some goals. They all share it."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove.groups._ground cimport cell_under, within_window
from fastmove.paths._cells cimport index_of
from fastmove.paths._closest cimport move_to_open
from fastmove.paths._flood cimport DONE
from fastmove.paths._moves cimport CLEAR, NOWHERE, step_x, step_y
from fastmove.paths._terrain cimport is_open

import numpy as np

cdef Tariff PLAIN = Tariff(NULL, 1, [STRAIGHT_LENGTH, DIAGONAL_LENGTH])


@cython.final
cdef class Guide:
    def __cinit__(self, goals, footprint):
        self.goals = goals
        self.footprint = Size(footprint[0], footprint[1])
        self.version = -1

    @property
    def size(self):
        return self.footprint.width, self.footprint.height

    cdef int build(self, Herd herd) except -1:
        """Find the distances and directions on the map as it is, with no thought for crowding."""
        cdef Size size = herd.atlas.size
        cdef Flood flood = Flood(size.width, size.height)
        cdef Py_ssize_t index
        self.drop()
        self.chart = herd.atlas.chart(self.footprint.width, self.footprint.height, CLEAR)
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

        if herd.atlas.costs.array is not None:
            self.start_flood(flood, herd.atlas.costs.tariff)
            flood.finish()
        self.arrival_array, self.arrivals = flood.arrivals, flood.arrival_data
        self.version, self.age = herd.atlas.version, 0
        return 0

    cdef int start_flood(self, Flood flood, Tariff tariff) except -1:
        cdef Size size = self.chart.terrain.board.size
        if tariff.cells != NULL and self.seeds.cells.count:  # pay for the cell in a window's middle
            tariff.cells += index_of(
                size, Cell((self.footprint.width - 1) // 2, (self.footprint.height - 1) // 2)
            )
        return flood.start(&self.chart.terrain.board, tariff, self.seeds.cells)

    cdef void drop(self) noexcept:
        self.version = -1
        self.chart = self.distance_array = self.arrival_array = self.enclosed = None

    def restore(self, Herd herd not None, const uint8_t[:, ::1] arrivals not None):
        """Build again after loading, with the directions that were saved."""
        self.build(herd)
        if (arrivals.shape[0], arrivals.shape[1]) != self.arrival_array.shape:
            raise ValueError("the saved Crowd is damaged: a field does not match its grid")
        memcpy(self.arrivals, &arrivals[0, 0], self.arrival_array.size)

    cdef Point goal_from(self, Cell* window) noexcept:
        """Follow the directions from a window with a way to a goal, and return that goal."""
        cdef Size size = self.chart.terrain.board.size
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

    cdef double distance_enclosing(self, Herd herd, double area) noexcept:
        """The path distance from the goals within which lies this much floor."""
        cdef double cells = area * herd.ground.inverse.x * herd.ground.inverse.y, inner = 0
        cdef Py_ssize_t ring = 0
        while ring + 1 < len(self.enclosed) and self.enclosed[ring] < cells:
            inner = self.enclosed[ring]
            ring += 1
        return herd.ground.least * (ring + (cells - inner) / max(self.enclosed[ring] - inner, 1))


cdef dict seeds_of(Guide guide, Herd herd):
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
                if is_open(&guide.chart.terrain.board, Cell(x, y)):
                    seeds.setdefault((y, x), (goal.x, goal.y))
    return seeds


cdef Point open_point(Herd herd, Point point) except *:
    """A point on a wall or off the map moves into the closest open cell."""
    cdef Cell cell = cell_under(&herd.ground, point)
    move_to_open(herd.ground.board, &cell)
    return within_window(&herd.ground, Size(1, 1), cell, point, 1e-6 * herd.ground.least)
