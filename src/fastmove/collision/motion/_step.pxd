from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.scene._fixed_point cimport FixedVec

cdef int move(BodyStore store, Py_ssize_t row, double dt) except -1
cdef int refresh_flags(BodyStore store, Py_ssize_t row) except -1
cdef int refresh_crushed(BodyStore store, Py_ssize_t row) except -1
cdef int commit_flags(BodyStore store, Py_ssize_t row) except -1
cdef int place(BodyStore store, Py_ssize_t row, FixedVec center) except -1
cdef FixedVec center_for(str anchor, double x, double y, FixedVec half) except *
