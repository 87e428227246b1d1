from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.crowd._walls cimport Walls
from fastmove.paths._navmap cimport NavMap


cdef enum:
    NO_FIELD = -1  # the field_index of an agent with no goal
    NO_SQUAD = 0   # the squad of an agent with no slot; any other squad is true


cdef struct Agent:  # an agent's private state; AGENT in _agents.pyx is the same layout for numpy
    Point previous       # its position before the last update
    Point slot           # its position in a layout
    Point anchor         # where it last made progress, or was found to be still at its goal
    double stalled_time  # seconds since then
    double keep_right    # 1 when oncoming agents block it, fading to 0; it veers while above 0
    double sight_timer   # seconds until it next tests for a straight line to its slot or goal
    int64_t squad        # a serial number shared by the agents of one layout, or NO_SQUAD
    int32_t field_index  # in FieldCache.flow_fields, or NO_FIELD
    uint8_t sees_target  # whether it may walk straight to its slot or goal
    uint8_t in_wall      # whether it overlaps a wall


cdef class AgentStore:
    cdef readonly NavMap nav_map
    cdef Walls walls
    cdef readonly dict arrays  # what the pointers below point into, by name
    cdef public Py_ssize_t end  # no agent has an id this high
    cdef Point* positions
    cdef Point* velocities
    cdef double* radii
    cdef double* speeds
    cdef double* remaining
    cdef uint8_t* active
    cdef uint8_t* arrived
    cdef uint8_t* stuck
    cdef Agent* agents


cdef inline bint is_walking(AgentStore store, Py_ssize_t id) noexcept:
    return store.agents[id].field_index != NO_FIELD and not store.arrived[id]


cdef Point nearest_open_point(AgentStore store, Point point) except *
