from fastmove._base.vector cimport Vector
from fastmove.paths._space cimport Space


cdef bint cut_corners(const Space* space, const double* costs, Vector* line) noexcept nogil
