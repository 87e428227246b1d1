from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base._points cimport Point
from fastmove.groups._herd cimport Herd
from fastmove.paths._cells cimport Cell, CellList, Size
from fastmove.paths._chart cimport Chart
from fastmove.paths._costs cimport Tariff
from fastmove.paths._flood cimport Flood


cdef enum:  # of a step, in the ratio of the square root of 2
    STRAIGHT_LENGTH = 2378
    DIAGONAL_LENGTH = 3363


cdef class Guide:
    cdef readonly object goals      # (n, 2) points, as they were asked for
    cdef Size footprint
    cdef public int32_t group       # shared by the guides of all sizes that have these goals
    cdef public int64_t version     # of the map that the fields below describe; -1 without them
    cdef public double age          # seconds since the directions were found
    cdef public double idle         # seconds with no walker
    cdef Py_ssize_t walkers
    cdef double arrival_distance    # within this, touching an arrived groupmate is arriving
    cdef double overflow_distance   # and within this, for one that cannot get any closer

    cdef Chart chart
    cdef CellList seeds             # the open windows over the goals, in the order of their indices
    cdef object seed_point_array
    cdef const Point* seed_points   # the goal under each
    cdef object distance_array
    cdef const float* distances     # by window: the length to a goal in world units, or infinity
    cdef readonly object arrival_array
    cdef uint8_t* arrivals          # by window: the step away from the goal, as a Flood leaves it
    cdef const int64_t[::1] enclosed  # how many windows are within 1, 2, 3... cells of a goal

    cdef int build(self, Herd herd) except -1
    cdef int start_flood(self, Flood flood, Tariff tariff) except -1
    cdef void drop(self) noexcept
    cdef Point goal_from(self, Cell* window) noexcept
    cdef double distance_enclosing(self, Herd herd, double area) noexcept


cdef Point open_point(Herd herd, Point point) except *
