from cpython.list cimport PyList_GET_ITEM
from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector
from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.scene._collector cimport Collector

ctypedef int64_t BodyId  # a store's index in the high 32 bits, and a row of it in the low 32


cdef class BodyTable:
    cdef Collector collector
    cdef list stores                 # of BodyStore, with None where a batch was removed
    cdef list free_indices           # of those Nones
    cdef Vector free_ids             # of int64_t: the unused rows of the shared stores
    cdef Py_ssize_t shared_rows      # how many rows those stores have in all
    cdef dict first_ids              # by serial: the BodyId of a single body, or of a batch's first
    cdef object describe             # gives (collider, cell, tile) for a contact's three numbers
    cdef bint tracks_all  # whether the bodies that are not solid are in the broad phase too
    cdef Vector near_platform        # of Ranked: the scratch of _platforms.pyx

    cdef int track_all(self) except -1
    cdef void track(self, BodyStore store, Py_ssize_t row) noexcept
    cdef void untrack(self, BodyStore store, Py_ssize_t row) noexcept
    cdef int insert(self, BodyStore store) except -1
    cdef int add_shared_store(self) except -1
    cdef int remove_body(self, BodyStore store, Py_ssize_t row) except -1


cdef inline BodyId body_id(BodyStore store, Py_ssize_t row) noexcept:
    return <int64_t>store.index << 32 | row


cdef inline BodyStore store_of(BodyTable table, BodyId body):
    """The body must not have been removed."""
    return <BodyStore>PyList_GET_ITEM(table.stores, body >> 32)


cdef inline Py_ssize_t row_of(BodyId body) noexcept:
    return body & 0xFFFFFFFFLL
