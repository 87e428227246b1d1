from libc.stdint cimport int64_t, uint32_t

from fastmove.collision.motion._body_store cimport BodyStore, Stops
from fastmove.collision.motion._body_table cimport BodyTable
from fastmove.collision.scene._fixed_point cimport FixedVec

cdef bint would_collide(BodyStore store, Py_ssize_t row, FixedVec offset, FixedVec after) except -1
cdef Stops try_move(BodyStore store, Py_ssize_t row, FixedVec offset) except *
cdef FixedVec way_round(BodyStore store, Py_ssize_t row, FixedVec offset, int64_t reach) except *
cdef bint shift(BodyStore store, Py_ssize_t row, FixedVec offset) except -1
cdef bint is_above_ladder(BodyStore store, Py_ssize_t row) except -1
cdef bint drop_through(BodyStore store, Py_ssize_t row) except -1
cdef bint fits(BodyStore store, Py_ssize_t row, FixedVec half) except -1
cdef int resize(BodyStore store, Py_ssize_t row, FixedVec half) except -1
cdef int set_mask(BodyStore store, Py_ssize_t row, uint32_t mask) except -1
cdef int set_solidity(
    BodyTable table, BodyStore store, Py_ssize_t row, bint solid, bint pushable, uint32_t layer
) except -1
