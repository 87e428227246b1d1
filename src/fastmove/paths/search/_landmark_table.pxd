from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._blocks cimport BlockLayout
from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._query cimport Query
from fastmove.paths.search.blocks._block_search cimport BlockSearch
from fastmove.paths.search.blocks._relax cimport MAX_COLUMNS, StepCache


cdef enum:
    LANDMARKS = MAX_COLUMNS // 2  # the columns hold the cost to each, and then the cost from each


cdef class LandmarkTable:
    cdef Terrain envelope
    cdef int64_t edits_seen       # of the envelope
    cdef BitPlanes planes         # the envelope's, as they were then
    cdef Query query              # on those, in the units of the distances
    cdef double scale
    cdef BlockLayout layout
    cdef const Cell* cells        # [landmark][region]
    cdef int region_count
    cdef list arrays              # own the memory of this table
    cdef uint32_t* border_distances  # [border][column][16]
    cdef object undo_log          # the map's, once a snapshot has held this table

    cdef void read_envelope(self) noexcept
    cdef int measure(self, BlockSearch search, int column) except -1
    cdef int repair(self, BlockSearch search) except -1
    cdef const Cell* cells_for(self, int column) noexcept nogil
    cdef int keep_borders(self, BlockSearch search, int column) except -1
    cdef bytes read_border(self, int32_t border)
    cdef void write_border(self, int32_t border, bytes contents) noexcept
    cdef bint bounds(self, const Query* query) noexcept nogil
    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil
    cdef const uint32_t* distances_near(self, Cell cell) noexcept nogil
    cdef void measure_at(self, StepCache cache, Cell cell, uint32_t* distances) noexcept nogil
    cdef uint32_t least_at_links(self, int32_t block, const uint32_t* labels) noexcept nogil


cdef void copy_labels(BlockSearch search, int32_t* distances) noexcept nogil
