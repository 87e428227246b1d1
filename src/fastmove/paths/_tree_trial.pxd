from fastmove.paths.hierarchy._hierarchy cimport Hierarchy


cdef bint is_tree_slower(Hierarchy hierarchy) except -1
