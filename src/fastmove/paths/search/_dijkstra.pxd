from libc.stdint cimport int32_t, int64_t, uint8_t

from fastmove._base.buckets cimport BucketQueue
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport Cells
from fastmove.paths.map._costs cimport StepCosts


cdef enum:
    DONE = 16  # added to a cell's direction of arrival once it is expanded


cdef class Dijkstra:
    cdef BitPlanes planes
    cdef StepCosts step_costs
    cdef readonly object units     # [y, x] int64: the cost to the nearest goal, or INT64_MAX
    cdef readonly object arrivals  # [y, x] uint8: the step away from that goal, plus DONE
    cdef int64_t* unit_data
    cdef uint8_t* arrival_data
    cdef int shift                 # a cell belongs in bucket number units >> shift
    cdef BucketQueue queue

    cdef int start(self, const BitPlanes* planes, StepCosts step_costs, Cells goals) except -1
    cdef bint advance(self, int64_t quota) except -1 nogil
    cdef int finish(self) except -1
    cdef int expand(self, int32_t index) except -1 nogil
    cdef int enqueue(self, int32_t index, int64_t units) except -1 nogil
