from libc.stdint cimport int32_t, uint16_t, uint8_t

from fastmove.paths.hierarchy._tree cimport Tree


cdef struct DissectionNode:  # laid out as a row of `Dissection.node_array`
    int32_t parent
    int32_t cut_count


cdef class Dissection:
    cdef readonly object node_array      # (n, 2) int32
    cdef readonly object cell_array      # uint16 by padded index: the node that the cell belongs in
    cdef readonly object foreseen_array  # likewise bool: whether it was in the tree when dissected
    cdef readonly double scale           # of the tree's units
    cdef object serials  # int64 by node: equal in two dissections for the same node; not saved
    cdef object end_array
    cdef int32_t node_count
    cdef const DissectionNode* nodes
    cdef const uint16_t* cells
    cdef const uint8_t* foreseen
    cdef int32_t* ends   # by node: one past the last of its subtree


cdef Dissection blank_dissection(size_t cell_count, double scale)
cdef Dissection dissect_again(Dissection old, const Tree* tree, int32_t top, bint is_interruptible)


cdef inline bint covers(Dissection dissection, int32_t top, int32_t node) noexcept nogil:
    return top <= node < dissection.ends[top]
