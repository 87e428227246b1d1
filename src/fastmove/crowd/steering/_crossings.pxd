from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd.planning._planner cimport Planner
from fastmove.crowd.steering._proximity cimport ProximityGrid


cdef class Crossings:
    cdef AgentStore store
    cdef Planner planner
    cdef ProximityGrid proximity
    cdef Vector turns   # of Turn
    cdef Vector nearby  # of int64_t: the ids of those who are on an exit
    cdef Vector solids  # of Solid: scratch

    cdef int step(self, double dt) except -1
    cdef int advance(self, double dt) except -1
    cdef int let_out(self) except -1
    cdef bint find_room(self, Py_ssize_t id, Point* exit) except -1
    cdef bint is_exit_clear(self, Py_ssize_t id, Point exit) except -1
    cdef int come_out(self, Py_ssize_t id, Point exit) except -1
    cdef int list_queues(self) except -1
    cdef int let_in(self) except -1
    cdef int try_to_enter(self, Py_ssize_t id, double filled) except -1
    cdef int count_down(self, double dt) except -1
