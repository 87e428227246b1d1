from libc.stdint cimport int32_t, int64_t, uint16_t

from fastmove._base.vector cimport Vector
from fastmove.paths.hierarchy._graph cimport Packed
from fastmove.paths.hierarchy._tree cimport Tree, TreeNode
from fastmove.paths.map._cells cimport Cell, Cells


cdef enum:  # the two ends of a path
    START, GOAL


cdef struct Seed:  # a vertex that an end reaches by at most an edge and a spur
    Packed cell
    Packed via  # the vertex before the spur; or else the end
    Packed end
    int32_t units
    uint16_t node  # ABSENT if no edge of the tree goes on from it
    uint16_t place


cdef struct Aim:  # a box round the far end, and the units of a lower bound on the way there
    Cell low
    Cell high
    int32_t per_x   # 0 if links leave no such bound
    int32_t per_y
    int32_t saving  # of a diagonal step, over those two


cdef class Climber:
    cdef const Tree* tree
    cdef Vector seeds[2]  # of Seed, by end
    cdef Vector edges     # of Edge
    cdef Vector starts    # of int32, [node][end]: where its labels begin in `labels`; or 0
    cdef Vector labels    # of int32, by place in a front: the units from the start, or to a goal
    cdef Vector reached   # of int32: the nodes that have labels
    cdef Vector waiting   # of int32: those of them yet to be climbed from, the lowest last
    cdef Vector rows      # of pointers: the arguments of `relax_row`
    cdef Vector offsets   # of int32
    cdef Vector trail
    cdef Aim aims[2]
    cdef int32_t best     # the units of the best path so far, or FAR
    cdef int32_t meeting  # the node where it turns down; or NO_NODE if it is in `trail`
    cdef const int32_t* met  # its labels from the start, there
    cdef int64_t expanded    # nodes

    cdef int begin(self, const Tree* tree) except -1 nogil
    cdef bint find_path(
        self, const Tree* tree, Cell start, Cells goals, Vector* corners
    ) except -1 nogil
    cdef bint try_open_ways(self, Packed start, Cells goals) except -1 nogil
    cdef int add_seeds(self, int end, Packed cell) except -1 nogil
    cdef int match_seeds(self) except -1 nogil
    cdef void climb(self, bint is_rough) noexcept nogil
    cdef int32_t* labels_at(self, int32_t node, int end) noexcept nogil
    cdef int32_t* give_labels(self, int32_t node, int end) noexcept nogil
    cdef int32_t* new_labels(self, int32_t width) noexcept nogil
    cdef void meet(self, int32_t number, bint is_rough) noexcept nogil
    cdef void spread(
        self, const TreeNode* node, int end, const int32_t* labels, const int32_t* table,
        int32_t width, bint is_rough, int32_t* out,
    ) noexcept nogil
    cdef int trace(self, int32_t number, int32_t place, int end) except -1 nogil


cdef inline Seed* seeds_of(const Vector* seeds) noexcept nogil:
    return <Seed*>seeds.items


cdef inline int32_t* int32s_of(const Vector* vector) noexcept nogil:
    return <int32_t*>vector.items
