from libc.stdint cimport int64_t

from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.scene._movers cimport Movers


cdef class BodyMovers(Movers):
    cdef BodyStore store
    cdef Py_ssize_t first  # of its rows there
    cdef Py_ssize_t row_count
    cdef int64_t serial    # of the body or the batch
