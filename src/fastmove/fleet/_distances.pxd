cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from fastmove._base.vector cimport Vector
from fastmove.fleet._graph cimport Graph, MoveGraph
from fastmove.paths.map._cells cimport Cell


cdef enum:
    UNREACHABLE = 0x7FFFFFFF  # a distance above all others
    # From this distance on, every move adds only the least cost. So no sum overflows, even across
    # the largest map, and an agent that is so far away still heads for its goal.
    FAR = 1 << 30
    LAYERS = 3                # a step adds 0, 1 or 2 to the total of A*
    # `label_rise` plus 1, in two bits for each 4 * here + there. It saves an unpredictable branch.
    LABEL_RISES = 0b_01_00_10_10_10_01_00_10_00_10_01_10_00_00_00_01


@cython.final
cdef class TableMemory:
    cdef char* start
    cdef size_t table_size  # in bytes
    cdef Py_ssize_t unused  # how many more tables it has room for


@cython.final
cdef class DistanceTable:
    cdef TableMemory memory
    cdef readonly MoveGraph owner
    cdef const Graph* graph
    cdef readonly int32_t goal
    cdef int64_t work  # the cells that it has settled
    cdef bint has_begun
    cdef Cell aim      # where the search heads: the first cell that was asked for
    # On a uniform graph.
    cdef uint8_t* labels    # two bits a cell: 1 plus its distance modulo 3, or 0 if not known
    cdef int32_t total      # of the next layer
    cdef int32_t* frontier  # the cells that wait for that layer, and then for the one after
    cdef Py_ssize_t waiting[2]
    # On any other.
    cdef uint32_t* distances  # 1 plus the least so far, or 0; and SETTLED once it is final
    cdef Vector heap          # of int64_t: keys
    cdef object __weakref__

    cdef int64_t distance(self, int32_t cell) except -1
    cdef int64_t distance_from_wall(self, int32_t cell) except -1
    cdef int64_t rise(self, int32_t here, int32_t there, bint has_no_level) except? -2
    cdef bint is_far(self, int32_t cell) except -1
    cdef bint reaches(self, int32_t cell) except -1
    cdef inline bint is_settled(self, int32_t cell) noexcept
    cdef int settle(self, int32_t cell) except -1
    cdef int begin(self, int32_t cell) except -1
    cdef int label_layers(self, int32_t cell, Vector* layers) except -1
    cdef int label_layer(self, Vector* layers) except -1
    cdef int keep_frontier(self, Vector* layers) except -1
    cdef int search_heap(self, int32_t cell) except -1
    cdef inline int64_t estimate(self, int32_t cell) noexcept


cdef inline int known_label(const uint8_t* labels, int32_t cell) noexcept nogil:
    return labels[cell >> 2] >> 2 * (cell & 3) & 3


cdef inline int label_rise(int here, int there) noexcept nogil:
    """-1, 0 or 1: the change of distance between neighbours. A cell with no way is the farther."""
    return <int>(LABEL_RISES >> 2 * (4 * here + there) & 3) - 1


cdef inline int64_t table_rise(
    void* table, const uint8_t* labels, bint has_no_level, int32_t here, int32_t there
) except? -2:
    """How much farther from the goal a cell's neighbour is. `labels` is the table's.

    With labels the table is seldom read, and counting a reference to it would miss the cache.
    `has_no_level` says that the two are a straight step apart on the table's graph, and that it has
    no diagonals. Then they differ by 1, and a nearer one would have been labelled with `here`.
    """
    if labels != NULL and known_label(labels, here):
        if has_no_level or known_label(labels, there):
            return label_rise(known_label(labels, here), known_label(labels, there))
    return (<DistanceTable>table).rise(here, there, has_no_level)


cdef inline int64_t fresh_rise(DistanceTable table, int32_t here, int32_t there) except? -2:
    """The same, for a cell and itself or a move of the table's own graph."""
    return table_rise(<void*>table, table.labels, not table.graph.has_diagonals, here, there)
