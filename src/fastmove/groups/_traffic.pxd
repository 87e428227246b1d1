from libc.stdint cimport int64_t

from fastmove.groups._guide cimport Guide
from fastmove.groups._herd cimport Herd
from fastmove.paths._flood cimport Flood


cdef class Traffic:
    cdef Herd herd
    cdef readonly list guides     # by number; None where one has been freed
    cdef public object density    # [y, x] float32: smoothed walkers per cell; None until needed
    cdef readonly Guide rebuilding  # the guide whose directions are being found again, or None
    cdef readonly int64_t progress  # how many cells that flood has been given
    cdef Flood flood
    cdef object costs             # what it pays, by cell

    cdef int keep_up(self, double dt) except -1
    cdef int take_census(self) except -1
    cdef int reroute(self, double dt) except -1
    cdef int measure_density(self) except -1
