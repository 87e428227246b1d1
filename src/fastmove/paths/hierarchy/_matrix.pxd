from fastmove.paths.hierarchy._climb cimport Climber
from fastmove.paths.hierarchy._tree cimport Tree
from fastmove.paths.map._cells cimport Cells


cdef int fill_matrix(
    Climber climber, const Tree* tree, Cells starts, Cells goals, double* costs
) except -1
