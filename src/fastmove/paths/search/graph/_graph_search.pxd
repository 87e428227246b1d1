from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths.map._cells cimport Cells
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.search._state cimport FAILED, Progress, Search


cdef enum:
    BY_LINK = 9  # an arrival, after the eight directions and NOWHERE


cdef StepCosts exact_costs(
    const StepCosts* step_costs, double diagonal_cost, int nudge
) noexcept nogil
cdef int find_shortcuts(Search* search) except -1 nogil
cdef int seed_graph(Search* search, Cells seeds) except -1 nogil
cdef Progress graph_astar(Search* search, int64_t until) except FAILED nogil
cdef Progress visit_graph(Search* search, int64_t until) except FAILED nogil
cdef Progress finish_level(Search* search, int64_t until) except FAILED nogil
cdef int trace_graph(Vector* corners, const Search* search, int32_t index) except -1 nogil
cdef double graph_path_cost(
    Cells corners, const Search* search, double diagonal_cost
) noexcept nogil
