from libc.stdint cimport uint32_t, uint8_t

from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._tiles cimport TileAxis


cdef struct CellWalls:  # three masks, each row by row over `cells`
    TileAxis across
    TileAxis down
    Box cells
    uint8_t* is_open
    uint8_t* line_left  # whether a solid line runs along some of a cell's left side
    uint8_t* line_above


cdef int mark_walls(CellWalls* walls, Collector collector, uint32_t mask) except -1
