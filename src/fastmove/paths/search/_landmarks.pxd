from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef class Landmarks:
    cdef readonly Terrain envelope
    cdef readonly object cells  # [landmark, region] of (x, y), int32
    # What the uniform and the weighted table multiply their units by, so that distances fit.
    cdef readonly tuple scales
    cdef LandmarkTable uniform_table  # each is None until the grid is of its kind
    cdef LandmarkTable weighted_table

    cdef LandmarkTable new_table(self, bint weighted)
    cdef LandmarkTable current_table(self, bint weighted)
    cdef LandmarkTable updated_table(self, bint weighted, BlockSearch search)
    cdef void keep_table(self, bint weighted, LandmarkTable table) noexcept


cdef Landmarks choose_landmarks(AgentMap whole_map, BlockSearch search)
