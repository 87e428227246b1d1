from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.crowd._walls cimport Walls
from fastmove.paths._navmap cimport NavMap


cdef enum:
    NO_GUIDE = -1


cdef struct Agent:  # what users do not see of one; _herd.pyx describes the same layout to numpy
    Point previous     # its position before the last update
    Point slot         # its place in a squad
    Point anchor       # where it last made headway, or was found to be still at its goal
    double waited      # seconds since then
    double wary        # above 0 if it is in a jam with oncoming agents; 1 at the front of it
    double next_look   # seconds until it looks again for a straight line to its slot or goal
    int64_t squad      # a serial number; 0 if it has no slot
    int32_t guide      # its place in the crowd's list of guides, or NO_GUIDE
    uint8_t sees_target
    uint8_t buried     # whether it overlaps a wall


cdef class AgentStore:
    cdef readonly NavMap nav_map
    cdef Walls ground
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


cdef inline bint is_walking(AgentStore herd, Py_ssize_t id) noexcept:
    return herd.agents[id].guide != NO_GUIDE and not herd.arrived[id]


cdef Point open_point(AgentStore herd, Point point) except *
