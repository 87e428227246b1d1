from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._cells cimport Cell, Cells, Size
from fastmove.paths.map._costs cimport Costs, StepCosts
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search._state cimport FAILED, RAISED, Kernel, Outcome, Progress, Search
from fastmove.paths.search.blocks._block_search cimport BlockSearch
from fastmove.paths.search.blocks._relax cimport BlockSource


cdef enum Method:
    JUMP_POINTS, ASTAR, BLOCKS


cdef enum Ties:  # in the order of TIES in _queries.pyx
    ANY_PATH, FEWEST_TURNS, NEAR_LINE


cdef struct Options:
    Cells blocked
    bint nearest
    bint astar            # search by A* over cells, whatever the map
    int64_t max_expanded  # INT64_MAX for no limit
    Ties ties


cdef struct Answer:
    Outcome outcome
    double cost
    int64_t expanded
    Cells corners  # in the searcher's memory, until its next search


cdef class Searcher:
    cdef Search search
    cdef object node_array
    cdef AgentMap agent_map
    cdef LandmarkTable landmarks    # or None
    cdef object cost_array          # keeps the costs alive
    cdef double diagonal_cost
    cdef int nudge                  # as in Costs
    cdef StepCosts block_costs
    cdef Cell cost_shift            # see `shift_costs`
    cdef BlockSearch narrow_blocks  # each is made by the first search that needs it
    cdef BlockSearch wide_blocks
    cdef Size widest_footprint      # of the maps that those have cached
    cdef AgentMap private_map       # the latest private one among them
    cdef bint cancelled             # set by another thread to end a long search
    cdef Regions blocked_regions    # of the agent map, while cells are blocked
    cdef Vector closed              # of Cell: by `close_blocked`
    cdef Vector covered             # of Cell: its scratch
    cdef Vector blocking            # of Cell: likewise
    cdef Vector closest             # of Cell: the stand-ins for goals that are out of reach
    cdef Vector corners             # of Cell: the last path

    cdef void bind(self, AgentMap agent_map, Costs costs, LandmarkTable landmarks) noexcept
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
    cdef Outcome search_graph(
        self, Cell start, Cells goals, const Options* options, bint backward
    ) except RAISED nogil
    cdef void use_exact_costs(self, bint nudges) noexcept nogil
    cdef bint take_direct_path(self, Cell start, Cell goal, bint* backward) except -1 nogil
    cdef Outcome search_cells(
        self, Kernel kernel, Cell start, Cells goals, int64_t limit, Regions regions, bint backward
    ) except RAISED nogil
    cdef Outcome search_blocks(
        self, BlockSearch search, Cell start, Cells goals, Regions regions
    ) except RAISED nogil
    cdef BlockSearch block_search(self, bint wide)
    cdef BlockSource block_source(self) noexcept nogil
    cdef void forget(self, Cell cell, Size footprint) noexcept nogil
    cdef void begin(self, Cell target, bint backward) noexcept nogil
    cdef int seed(self, Cell cell) except -1 nogil
    cdef Progress run_kernel(self, Kernel kernel, int64_t until) except FAILED nogil
    cdef int close_blocked(self, Cells blocked, Cell start, Cells goals) except -1 nogil
    cdef void reopen_blocked(self) noexcept nogil
    cdef void next_stamp(self) noexcept nogil
