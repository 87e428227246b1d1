from fastmove.paths.map._cells cimport Cell, CellVector, Cells, Size


cdef int cover(
    Size size, Cells cells, Cell offset, Size footprint, CellVector* covered
) except -1 nogil
