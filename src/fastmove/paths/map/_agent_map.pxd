from libc.stdint cimport int64_t, uint64_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._journal cimport CellBox
from fastmove.paths.map._moves cimport Rule
from fastmove.paths.map._passages cimport Passages
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.map._terrain cimport Terrain


cdef enum:
    MARKS_REACH = 2  # cells: an edit changes no window or mark that is farther from it


cdef class AgentMap:
    cdef Terrain terrain
    cdef BitGrid bit_grid    # the terrain's own, in the map that `whole_map` gives
    cdef Passages passages   # between its windows; None in that map
    cdef Regions regions
    cdef Size footprint      # of the agent, in cells
    cdef Rule rule
    cdef bint keeps_links    # whether an eroded map has the terrain's links
    cdef Cell cost_offset    # from a window's top left to the cell whose cost is paid
    cdef uint64_t key        # new whenever it changes in ways that the journal does not list
    cdef int64_t edits_seen
    cdef bint is_marked      # whether its irregular cells are known
    cdef bint is_regular     # whether they are few enough for jump point search

    cdef AgentMap copy(self)
    cdef int catch_up(self) except -1
    cdef int erode(self) except -1
    cdef void attach_passages(self) noexcept
    cdef int fit_windows(self, CellBox box) except -1
    cdef void update_marks(self, int64_t first_edit) noexcept
    cdef void mark_all(self) noexcept
    cdef void mark(self, CellBox box) noexcept
    cdef bint is_near_cost(self, Cell cell) noexcept


cdef AgentMap whole_map(Terrain terrain)
cdef AgentMap eroded_map(
    Terrain terrain, Size footprint, Rule rule, Cell cost_offset, bint keeps_links=*
)
cdef uint64_t new_key() noexcept
