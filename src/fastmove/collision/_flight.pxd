from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._intersection cimport Intersection
from fastmove.collision.scene._rays cimport Filter
from fastmove.collision.scene._targets cimport Targets


cdef struct Flight:  # one shot, during one update
    Point position
    Point velocity
    int64_t bounces  # that it has left
    double seconds   # likewise
    double radius
    Filter filter


cdef struct Impact:
    Intersection first  # its time is a part of the last leg
    Point point         # of contact


cdef enum Outcome:
    FLYING, EXPIRED, STOPPED


cdef int fly(
    Collector collector, Targets targets, Flight* flight, double dt, Impact* impact
) except -1
