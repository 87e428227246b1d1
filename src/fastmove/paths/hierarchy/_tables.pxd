from libc.stdint cimport int32_t, uint16_t

from fastmove._base.vector cimport Vector
from fastmove.paths.hierarchy._tree cimport Tree, TreeNode


cdef class TableBuilder:
    cdef Tree* tree
    cdef list arrays
    cdef uint16_t* places  # by padded index: in the front being built
    cdef Vector edges      # of Edge
    cdef Vector cells      # of Packed
    cdef Vector matrix     # of int32: [front][front], padded
    cdef Vector rows       # of pointers into it
    cdef Vector offsets    # of int32: one for each of those
    cdef Vector ways       # of uint32, as in TreeNode

    cdef bint list_front(self, int32_t number) except -1 nogil
    cdef bint fill_tables(self, int32_t number) except -1 nogil
    cdef int gather_ways(self, int32_t number, uint16_t* down) except -1 nogil
    cdef void close_ways(self, const TreeNode* node) noexcept nogil
    cdef void relax_through(
        self, int32_t width, int32_t row, int32_t first, int32_t end, int32_t low, int32_t high
    ) noexcept nogil
    cdef bint store_ways(self, TreeNode* node) except -1 nogil


cdef void free_node(TreeNode* node) noexcept nogil
cdef void sort_cells(Vector* cells) noexcept nogil
