from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.planning._crowding cimport Crowding
from fastmove.crowd.planning._field cimport Field
from fastmove.crowd.planning._groups cimport GroupTable, Subgroup
from fastmove.crowd.planning._map_tracker cimport MapTracker
from fastmove.paths.map._cells cimport Cell


cdef class Planner:
    cdef readonly AgentStore store
    cdef readonly GroupTable table
    cdef readonly list trackers    # of MapTracker, by kind
    cdef readonly Crowding crowding
    cdef readonly dict old_floors  # by id: the open cells before a wall was built on the agent
    cdef readonly dict link_waits  # by (entry, exit): the seconds until the next agent may enter
    cdef bint separation
    cdef Field scratch           # for measuring gatherings; or None
    cdef Vector unplanned        # of int64_t: a heap of the ids that ask FIRST_PLAN, by distance
    cdef Vector replanning       # of int64_t: the ids that ask REPLAN, in order
    cdef public Py_ssize_t first_served  # the one to start from, so that none waits for ever

    cdef int catch_up_with(self, MapTracker tracker) except -1
    cdef int recheck_arrivals(self, MapTracker tracker) except -1
    cdef int place_agent(self, Py_ssize_t id) except -1
    cdef int plan(self, double dt) except -1
    cdef int take_obstacles(self) except -1
    cdef int note_changes(self, int32_t kind, object changed) except -1
    cdef int count_agents(self) except -1
    cdef int update_subgroups(self, double dt) except -1
    cdef int update_field(self, Subgroup subgroup, double dt) except -1
    cdef int consider_field(self, Subgroup subgroup) except -1
    cdef int64_t order_budget(self) noexcept
    cdef int serve_unplanned(self) except -1
    cdef int serve_replanning(self) except -1
    cdef bint serve(self, Py_ssize_t id, int64_t* route_budget, int64_t* flood_budget) except -1
    cdef int flood_to(
        self, Subgroup subgroup, Py_ssize_t id, Cell window, int64_t* budget
    ) except -1


cdef inline bint has_drifted(AgentStore store, double drift_squared, double remaining) noexcept:
    """Whether a goal has moved far enough, for how far off it is, to need a new plan."""
    cdef double limit = max(0.5 * store.walls.short_side, 0.25 * remaining)
    return drift_squared > limit * limit
