from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._costs cimport StepCosts
from fastmove.paths.map._moves cimport Rule
from fastmove.paths.search._envelope cimport Envelope
from fastmove.paths.search._state cimport Search
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef class LandmarkTable:
    cdef Envelope envelope
    cdef bint weighted
    cdef StepCosts units          # of the distances
    cdef const Cell* cells        # [landmark][region]
    cdef int landmark_count
    cdef int region_count
    cdef int column_count         # the cost to each landmark, then, if weighted, the cost from each
    cdef list arrays              # own the memory of this table
    cdef uint32_t* rim_distances  # [rim][column][16]
    cdef int32_t* cell_distances  # [index][column]; NULL if weighted
    cdef uint8_t* is_stale        # by block: whether the envelope has changed there
    cdef bint has_stale
    cdef uint64_t key             # of its BlockSource

    cdef int measure(self, BlockSearch search, int column) except -1
    cdef void mark_stale(self, Cell cell) noexcept
    cdef int repair(self, BlockSearch search) except -1
    cdef int flood(
        self, BlockSearch search, int column, const int64_t* stale, Py_ssize_t stale_count
    ) except -1
    cdef bint bounds_rule(self, Rule rule) noexcept nogil
    cdef int64_t scale_to(self, const StepCosts* units) noexcept nogil
    cdef void guide_cells(self, Search* search) noexcept nogil
    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil
    cdef const uint32_t* distances_near(self, Cell cell) noexcept nogil
    cdef void measure_at(self, Cell cell, uint32_t* distances) noexcept nogil


cdef void copy_labels(BlockSearch search, int32_t* distances, Py_ssize_t stride) noexcept nogil
