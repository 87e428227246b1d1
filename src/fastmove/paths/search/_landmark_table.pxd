from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._blocks cimport BlockLayout
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._query cimport Query
from fastmove.paths.search._state cimport Search
from fastmove.paths.search.blocks._block_search cimport BlockSearch
from fastmove.paths.search.blocks._relax cimport StepCache


cdef class LandmarkTable:
    cdef Terrain envelope
    cdef int64_t edits_seen       # of the envelope
    cdef BitPlanes planes         # as much of it as this table knows
    cdef Query query              # on those, in the units of the distances
    cdef double scale
    cdef bint weighted
    cdef BlockLayout layout
    cdef const Cell* cells        # [landmark][region]
    cdef int landmark_count
    cdef int region_count
    cdef int column_count         # the cost to each landmark, then, if weighted, the cost from each
    cdef list arrays              # own the memory of this table
    cdef uint32_t* rim_distances  # [rim][column][16]
    cdef int32_t* cell_distances  # [index][column]; NULL if weighted

    cdef void read_envelope(self) noexcept
    cdef int measure(self, BlockSearch search, int column) except -1
    cdef int repair(self, BlockSearch search) except -1
    cdef int flood(self, BlockSearch search, int column, set stale) except -1
    cdef bint bounds(self, const Query* query) noexcept nogil
    cdef double scale_to(self, const Query* query) noexcept nogil
    cdef void guide_cells(self, Search* search) noexcept nogil
    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil
    cdef const uint32_t* distances_near(self, Cell cell) noexcept nogil
    cdef void measure_at(self, StepCache cache, Cell cell, uint32_t* distances) noexcept nogil
    cdef uint32_t least_at_links(self, int32_t block, const uint32_t* labels) noexcept nogil


cdef void copy_labels(BlockSearch search, int32_t* distances, Py_ssize_t stride) noexcept nogil
