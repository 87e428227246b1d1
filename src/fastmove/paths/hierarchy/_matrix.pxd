from fastmove.paths.hierarchy._climb cimport Climber
from fastmove.paths.hierarchy._tree cimport Tree
from fastmove.paths.map._cells cimport Cells


cdef double matrix_work(Climber climber, const Tree* tree, Cells starts, Cells goals) except -1
cdef int fill_matrix(
    Climber climber, const Tree* tree, Cells starts, Cells goals, double* costs
) except -1
