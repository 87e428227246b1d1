from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.paths._space cimport Space


cdef struct Chain:  # the shortest line from the funnel's apex to one end of the last gate
    Vector points
    Py_ssize_t apex  # earlier points are done with


cdef struct Funnel:
    Chain chains[2]
    double down  # 1 while the gates descend, and -1 while they climb
    Vector* line


cdef int pull_taut(
    Funnel* funnel, const Space* space, const Vector* gates, Point start, Point goal, Vector* line
) except -1 nogil
