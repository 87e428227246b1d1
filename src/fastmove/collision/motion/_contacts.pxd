from fastmove.collision.motion._body_store cimport BodyStore, Stop
from fastmove.collision.scene._collector cimport Mover

cdef list touches_of(BodyStore store, Py_ssize_t row)
cdef double steepest_climb(BodyStore store, Py_ssize_t row, double vx, double limit) except -1
cdef int record_store(BodyStore store) except -1
cdef int record_row(BodyStore store, Py_ssize_t row) except -1
cdef int record_moving(BodyStore store, Py_ssize_t row, Mover* mover) except -1
cdef int record_passed(
    BodyStore store, Py_ssize_t row, Mover* mover, Stop stop, bint sideways, bint with_fixed
) except -1
cdef bint record_supports(BodyStore store, Py_ssize_t row) except -1
