from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._kinds cimport Kind
from fastmove.crowd.planning._field cimport Field
from fastmove.crowd.planning._map_tracker cimport MapTracker
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Size


cdef class Group:
    cdef readonly bytes key  # the goals as they were asked for, as Points
    cdef const Point* goals
    cdef Py_ssize_t goal_count
    cdef Py_ssize_t subgroup_count
    cdef double area         # what its arrived members cover


cdef class Subgroup:
    cdef readonly Group group
    cdef readonly Kind kind
    cdef Size footprint
    cdef Py_ssize_t members
    cdef public double radius  # the largest that has joined; the places are found for that
    cdef public Field field  # or None
    cdef public double idle  # seconds for which nobody has followed that

    # Counted in each step.
    cdef Py_ssize_t walking
    cdef double farthest           # the most that any of those has to go
    cdef Py_ssize_t requests       # of those that have yet to be served
    cdef Py_ssize_t searches       # that have found a way for its members,
    cdef int64_t search_work       # and their work
    cdef double arrival_distance   # within this, an agent arrives by touching one that has
    cdef double overflow_distance  # the same, for an agent that has long been blocked

    # Derived from the map.
    cdef int64_t version
    cdef AgentMap plain
    cdef AgentMap free       # less the obstacles
    cdef Vector seeds        # of Cell: open windows over the goals, or over their places
    cdef dict seed_goals     # the goal or place under each, by index; or None if there is one
    cdef Vector places       # of Point: for the last goal that is on a wall or off the map, if any
    cdef Py_ssize_t end_count  # of goals and places
    cdef Point goal          # the first of those
    cdef Cell window         # the seed closest to that, or else its own window
    cdef Vector enclosed     # of int64_t: how many windows are within 1, 2, 3... cells of a goal
    cdef bint encloses_all   # whether that list goes as far as can be reached

    cdef int refresh(self, MapTracker tracker) except -1
    cdef int add_goal(self, AgentStore store, Point goal) except -1
    cdef int add_end(self, AgentStore store, Point end, Cell low, Cell high) except -1
    cdef Point end_closest_to(self, Point point) noexcept
    cdef bint find_goal(self, AgentStore store, Cell window, Point* goal) except -1
    cdef int measure_gathering(self, AgentStore store, Field scratch) except -1
    cdef double distance_enclosing(self, double cells) noexcept


cdef class GroupTable:
    cdef AgentStore store
    cdef readonly list subgroups  # by Agent.subgroup; None where one has been freed
    cdef readonly list unused     # those numbers
    cdef dict groups              # by key
    cdef dict numbers             # of subgroups, by (key, kind, width, height)

    cdef int32_t number_for(self, bytes key, int32_t kind, Size footprint) except -1
    cdef int assign(self, Py_ssize_t id, int32_t number) except -1
    cdef int leave(self, Py_ssize_t id) except -1
    cdef void restart(self, Py_ssize_t id) noexcept


cdef double straight_distance(Group group, Point point) noexcept
