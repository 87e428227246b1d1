from libc.stdint cimport int32_t, uint8_t

from fastmove.paths.hierarchy._graph cimport Packed


cdef struct Subgraph:
    int32_t count
    Packed* cells
    int32_t* starts   # by vertex, and one more: where its neighbours begin
    int32_t* targets  # the neighbours


cdef enum:  # a vertex's side
    FIRST_SIDE, SECOND_SIDE, IN_CUT, UNDECIDED


cdef struct SweepLine:  # parts the vertices by their keys, their positions along one direction
    double score
    int direction
    int32_t last_key  # of the first side


cdef class Cutter:
    cdef list arrays       # own the memory below, which is by vertex
    cdef int32_t* keys
    cdef int32_t* sources  # the neighbour whose flow enters it, FROM_SIDE or NO_FLOW
    cdef int32_t* rounds   # two each, for entering and leaving it: when that was last reached
    cdef int32_t* parents  # likewise: from where
    cdef int32_t* stack
    cdef uint8_t* touches  # a bit for each side that it has a neighbour on
    cdef uint8_t* sides
    cdef uint8_t* best_sides
    cdef int32_t* counts[3]  # by key

    cdef bint choose_cut(self, const Subgraph* graph, double rim_count) noexcept nogil
    cdef int32_t list_keys(self, const Subgraph* graph, int direction) noexcept nogil
    cdef SweepLine best_line(
        self, const Subgraph* graph, int direction, double rim_count
    ) noexcept nogil
    cdef void free_band(self, const Subgraph* graph, SweepLine line) noexcept nogil
    cdef void find_least_cut(self, const Subgraph* graph) noexcept nogil
    cdef bint add_flow(self, const Subgraph* graph, int32_t start, int32_t round) noexcept nogil
