from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._costs cimport Costs
from fastmove.paths.map._journal cimport EditKind, Journal
from fastmove.paths.map._passages cimport Passages


# One thing that a map stores. Of two values, the lower never makes a path dearer: a wall or a step
# is 0 when open and 1 when closed, and a link that is not there has an infinite cost.
cdef struct Setting:
    EditKind kind
    Cell cell
    Cell other  # where a step or a link leads; otherwise the cell again


cdef class Terrain:
    cdef Size size
    cdef readonly BitGrid bit_grid
    cdef readonly Costs costs
    cdef readonly Passages passages
    cdef Journal journal
    cdef list arrays  # own its memory

    cdef Terrain copy(self)
    cdef double read(self, Setting setting) noexcept
    cdef int make_room(self, EditKind kind) except -1
    cdef int write(self, Setting setting, double value) except -1
    cdef void finish_writing(self) noexcept
