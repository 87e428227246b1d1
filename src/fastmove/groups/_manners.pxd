from fastmove.groups._herd cimport Herd
from fastmove.groups._huddle cimport Huddle


cdef int meet(Huddle huddle, Herd herd, list guides) except -1
cdef void give_way(Huddle huddle, double dt) noexcept
