from fastmove._base.vector cimport Vector
from fastmove.paths.map._cells cimport Cell, Cells, Size


cdef int cover(
    Size size, Cells cells, Cell offset, Size footprint, Vector* covered
) except -1 nogil
