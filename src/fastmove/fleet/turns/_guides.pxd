cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove.fleet._distances cimport DistanceTable
from fastmove.fleet._graph cimport MoveGraph
from fastmove.fleet._pibt cimport Pibt
from fastmove.paths._navmap cimport NavMap


@cython.final
cdef class Guides:
    cdef NavMap nav_map
    cdef Pibt pibt
    cdef readonly MoveGraph graph  # the map as of the last turn; None before the first
    cdef readonly list sources     # by agent: a DistanceTable, a FlowField or None
    cdef list field_arrays         # those that the agents point into
    cdef object heights            # by field: its question, the map's version and its heights
    cdef object keys               # by field: its question and its key
    cdef object tables             # by (goal, graph), for as long as an agent has them
    cdef public int64_t epoch      # counts the changes of `graph`
    cdef readonly dict arrays      # by agent
    cdef int32_t* goals            # or NO_CELL
    cdef int64_t* epochs           # that of its table

    cdef int set_source(self, int32_t agent, object source) except -1
    cdef DistanceTable table_for(self, int32_t goal, MoveGraph graph)
    cdef bint catch_up(self) except -1
    cdef int aim_at_fields(self, const int32_t* order, Py_ssize_t count) except -1
    cdef bint follows_equal_field(self, int32_t agent, field) except -1
    cdef object key_for(self, field)
    cdef object heights_for(self, field)
    cdef list make_new_tables(self, const int32_t* order, Py_ssize_t count)
    cdef int replace_outdated(self, const int32_t* order, Py_ssize_t count) except -1
    cdef bint has_no_way_on(self, int32_t number) except -1
    cdef int replace(self, list agents, Py_ssize_t count) except -1
