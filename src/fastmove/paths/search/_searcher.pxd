from libc.stdint cimport int64_t

from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, CellVector, Cells
from fastmove.paths.map._costs cimport Costs
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._landmarks cimport Landmarks
from fastmove.paths.search._state cimport FAILED, RAISED, Kernel, Outcome, Progress, Search


cdef struct Options:
    Cells blocked
    bint nearest
    bint jump             # use jump point search where it applies
    int64_t max_expanded  # INT64_MAX for no limit


cdef struct Answer:
    Outcome outcome
    double cost
    int64_t expanded
    Cells corners  # in the searcher's memory, until its next search


cdef class Searcher:
    cdef Search search
    cdef object node_array
    cdef AgentMap agent_map
    cdef Landmarks landmarks      # or None
    cdef object cost_array        # keeps the costs alive
    cdef double diagonal_cost
    cdef bint cancelled           # set by another thread to end a long search
    cdef Regions blocked_regions  # of the agent map, while cells are blocked
    cdef CellVector closed        # by `close_blocked`
    cdef CellVector closest       # the stand-ins for goals that are out of reach
    cdef CellVector corners       # the last path

    cdef void bind(self, AgentMap agent_map, Costs costs, Landmarks landmarks) noexcept
    cdef void shift_costs(self, Cell offset) noexcept
    cdef int solve(
        self, Cell start, Cells goals, const Options* options, Answer* answer
    ) except -1 nogil
    cdef Outcome search_or_nearest(
        self, Cell start, Cells goals, const Options* options, Regions regions
    ) except RAISED nogil
    cdef Outcome search_once(
        self, Cell start, Cells goals, const Options* options, Regions regions, bint either_way
    ) except RAISED nogil
    cdef void begin(self, Cell target, bint backward) noexcept nogil
    cdef int seed(self, Cell cell) except -1 nogil
    cdef Progress run_kernel(self, Kernel kernel, int64_t until) except FAILED nogil
    cdef int close_blocked(self, Cells blocked, Cell start, Cells goals) except -1 nogil
    cdef void reopen_blocked(self) noexcept nogil
    cdef void stamp_footprint(self, Cell corner) noexcept nogil
    cdef void next_stamp(self) noexcept nogil
