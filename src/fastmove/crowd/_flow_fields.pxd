from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport AgentStore
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, CellList, Size
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.search._dijkstra cimport Dijkstra


cdef enum:  # of a step, in the ratio of the square root of 2
    STRAIGHT_LENGTH = 2378
    DIAGONAL_LENGTH = 3363


cdef class GroupField:
    cdef readonly object goals      # (n, 2) points, as they were asked for
    cdef Size footprint
    cdef public int32_t group       # shared by the guides of all sizes that have these goals
    cdef public int64_t version     # of the map that the fields below describe; -1 without them
    cdef public double age          # seconds since the directions were found
    cdef public double idle         # seconds with no walker
    cdef Py_ssize_t walkers
    cdef double arrival_distance    # within this, touching an arrived groupmate is arriving
    cdef double overflow_distance   # and within this, for one that cannot get any closer

    cdef AgentMap agent_map
    cdef CellList seeds             # the open windows over the goals, in the order of their indices
    cdef object seed_point_array
    cdef const Point* seed_points   # the goal under each
    cdef object distance_array
    cdef const float* distances     # by window: the length to a goal in world units, or infinity
    cdef readonly object arrival_array
    cdef uint8_t* arrivals          # by window: the step away from the goal, as a Dijkstra leaves it
    cdef const int64_t[::1] enclosed  # how many windows are within 1, 2, 3... cells of a goal

    cdef int build(self, AgentStore herd) except -1
    cdef int start_flood(self, Dijkstra flood, StepCosts step_costs) except -1
    cdef void drop(self) noexcept
    cdef Point goal_from(self, Cell* window) noexcept
    cdef double distance_enclosing(self, AgentStore herd, double area) noexcept


cdef class FieldCache:
    cdef AgentStore herd
    cdef readonly list guides     # by number; None where one has been freed
    cdef public object density    # [y, x] float32: smoothed walkers per cell; None until needed
    cdef readonly GroupField rebuilding  # the guide whose directions are being found again, or None
    cdef readonly int64_t progress  # how many cells that flood has been given
    cdef Dijkstra flood
    cdef object costs             # what it pays, by cell

    cdef int keep_up(self, double dt) except -1
    cdef int take_census(self) except -1
    cdef int reroute(self, double dt) except -1
    cdef int measure_density(self) except -1
