from fastmove.paths.map._agent_map cimport AgentMap
from fastmove.paths.map._terrain cimport Terrain
from fastmove.paths.search._landmark_table cimport LandmarkTable
from fastmove.paths.search.blocks._block_search cimport BlockSearch


cdef class Landmarks:
    cdef readonly Terrain envelope
    cdef readonly object cells  # [landmark, region] of (x, y), int32
    cdef readonly double scale  # multiplies the table's units, so that its distances fit
    cdef readonly bint beats_jumps  # whether to search by blocks even while the map is regular
    cdef LandmarkTable table    # None until it is needed

    cdef LandmarkTable updated_table(self, BlockSearch search)


cdef Landmarks choose_landmarks(AgentMap whole_map, BlockSearch search)
