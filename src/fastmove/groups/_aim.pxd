from fastmove._base._points cimport Point
from fastmove.groups._guide cimport Guide
from fastmove.groups._herd cimport Herd
from fastmove.groups._huddle cimport Huddle


cdef int aim_all(Huddle huddle, Herd herd, list guides, double dt) except -1
cdef double squared_way(Herd herd, Guide guide, Point start, Point slot) noexcept
