from libc.stdint cimport int32_t

from fastmove.paths.map._cells cimport Cell
from fastmove.paths.map._journal cimport EditKind
from fastmove.paths.map._terrain cimport Setting, Terrain


cdef struct Page:  # the settings of some cells in order of index, all of one kind and offset
    EditKind kind
    int32_t first
    Cell offset  # from each cell to its other


cdef class EditLog:
    cdef object undo_log     # None when no snapshot is known to live
    cdef Page last_pages[2]  # that this edit has recorded: of the map, and of its envelope

    cdef object mark(self)
    cdef int rewind(self, object mark, dict pages) except -1
    cdef bint begin_edit(self) except -1
    cdef int record(self, Terrain terrain, Setting setting, bint is_envelope) except -1


cdef int write_page(tuple key, bytes contents) except -1
