from libc.stdint cimport int64_t

from fastmove._base._points cimport Point
from fastmove.collision._scene cimport Scene
from fastmove.collision._store cimport Store


cdef struct Touch:
    int64_t source
    int64_t cell   # an index, or NO_CELL
    int64_t tile   # its id at the time
    Point normal
    double gap     # squared, from the body's centre to the shape's box
    double offset  # squared, to that box's centre


cdef int record_row(Store store, Py_ssize_t row) except -1
cdef list touches_of(Store store, Py_ssize_t row)
cdef int64_t tile_of(Scene scene, int64_t source, int64_t cell) except? -1
