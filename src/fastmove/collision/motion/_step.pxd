from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.scene._fixed_point cimport FixedVec
from fastmove.collision.scene._scene cimport Mover, Scene

cdef int move(BodyStore store, Py_ssize_t row, double dt) except -1
cdef int look_around(BodyStore store, Py_ssize_t row) except -1
cdef int place(BodyStore store, Py_ssize_t row, FixedVec center) except -1
cdef bint is_embedded(Scene scene, const Mover* mover) except -1
cdef FixedVec center_for(str anchor, double x, double y, FixedVec half) except *
