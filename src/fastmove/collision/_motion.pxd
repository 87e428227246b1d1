from fastmove.collision._lattice cimport Spot
from fastmove.collision._scene cimport Mover, Scene
from fastmove.collision._store cimport Store


cdef int move(Store store, Py_ssize_t row, double dt) except -1
cdef int look_around(Store store, Py_ssize_t row) except -1
cdef int place(Store store, Py_ssize_t row, Spot center) except -1
cdef bint is_embedded(Scene scene, const Mover* mover) except -1
cdef Spot center_for(str anchor, double x, double y, Spot half) except *
