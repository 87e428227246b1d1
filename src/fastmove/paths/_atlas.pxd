from libc.stdint cimport int64_t

from fastmove._base._lock cimport Lock
from fastmove.paths._cells cimport Cell, Cells, Size
from fastmove.paths._chart cimport Chart
from fastmove.paths._costs cimport Costs
from fastmove.paths._finder cimport Finder
from fastmove.paths._landmarks cimport Landmarks
from fastmove.paths._moves cimport Rule


cdef class Atlas:
    cdef readonly Lock lock          # held to read or write anything below
    cdef Size size
    cdef readonly Chart ground       # the map itself
    cdef readonly Costs costs
    cdef public int64_t version      # counts the edits that changed something
    cdef public Landmarks landmarks  # or None
    cdef dict charts                 # by (width, height, rule), the least recently used first
    cdef Finder idle_finder          # made by the first search
    cdef list spare_finders          # of the extra workers of earlier batches

    cdef Chart chart(self, int width, int height, Rule rule)
    cdef Chart square_chart(self, int side)
    cdef Finder finder(self, Chart chart)
    cdef Finder spare_finder(self, Chart chart)
    cdef int edit_walls(self, Cells cells, bint walkable) except -1
    cdef void note_open(self, Cell cell) noexcept
