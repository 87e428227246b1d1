from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport AgentStore
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, CellList, Size
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.search._dijkstra cimport Dijkstra


cdef enum:  # the lengths of steps, in the ratio of the square root of 2
    STRAIGHT_LENGTH = 2378
    DIAGONAL_LENGTH = 3363


cdef enum:
    UNBUILT = -1  # the version of a field that holds no distances or directions


cdef class GroupField:
    cdef readonly object goals      # (n, 2) points, as they were asked for
    cdef Size footprint
    cdef public int32_t group       # shared by the fields of all sizes that have these goals
    cdef public int64_t version     # of the map that the arrays below describe, or UNBUILT
    cdef public double age          # seconds since the directions were found
    cdef public double idle         # seconds for which no agent has followed it
    cdef Py_ssize_t walking         # how many agents follow it and have not arrived
    cdef double arrival_distance    # within this, an agent arrives by touching one that has
    cdef double overflow_distance   # the same, for an agent that has long been blocked

    cdef AgentMap agent_map
    cdef CellList seeds             # the open windows over the goals, in the order of their indices
    cdef object seed_point_array
    cdef const Point* seed_points   # the goal under each
    cdef object distance_array
    cdef const float* distances     # by window: the length to a goal in world units, or infinity
    cdef readonly object direction_array
    cdef uint8_t* directions        # by window: the step away from the goal, as in Dijkstra
    cdef const int64_t[::1] enclosed  # how many windows are within 1, 2, 3... cells of a goal

    cdef int build(self, AgentStore store) except -1
    cdef int start_flood(self, Dijkstra flood, StepCosts step_costs) except -1
    cdef void release(self) noexcept
    cdef Point goal_from(self, Cell* window) noexcept
    cdef double distance_enclosing(self, AgentStore store, double area) noexcept


cdef class FieldCache:
    cdef AgentStore store
    cdef readonly list flow_fields      # by Agent.field_index; None where one has been freed
    cdef public object density          # [y, x] float32: the share of each cell covered, or None
    cdef readonly GroupField rerouting  # the field whose directions are being recomputed, or None
    cdef readonly int64_t progress      # how many cells of work that search has been given
    cdef Dijkstra flood                 # that search
    cdef object costs                   # its cost for each cell, crowding included

    cdef int refresh(self, double dt) except -1
    cdef int count_agents(self) except -1
    cdef int reroute(self, double dt) except -1
    cdef int measure_density(self) except -1
