# A tree of cuts over the graph of corners, after Dibbelt, Strasser and Wagner, "Customizable
# Contraction Hierarchies".
#
# Each node owns a *cut*: vertices that part the rest of its subtree in two, or all of a leaf's. Its
# *rim* is the vertices of higher cuts that have an edge into the subtree. Its *front* is the cut,
# padded, and then the rim, each sorted by cell; a *place* is a position there. Its tables hold the
# distances between those by ways inside the subtree. Nodes are numbered in preorder.
#
# A *spur* is an edge that no taut edge continues at one of its ends. It can only be a path's first
# or last, so the tree leaves it out.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from fastmove._base.vector cimport Vector, push
from fastmove.paths.hierarchy._graph cimport Edge, Graph, Packed, add_edges, edges_of, padded_index


cdef extern from "min_plus.h" nogil:
    # Lower each of `out` to the least of offsets[n] + rows[n] in its column.
    void relax_row "fastmove_relax_row"(
        int32_t* out, int width, int count, const int32_t** rows, const int32_t* offsets
    )
    int32_t least_sum "fastmove_least_sum"(const int32_t* a, const int32_t* b, int width)
    # The first column in which two rows add up to a sum, or -1.
    int find_sum "fastmove_find_sum"(const int32_t* a, const int32_t* b, int width, int32_t sum)


cdef enum:
    ABSENT = 0xFFFF  # as a node or a place
    NO_NODE = -1


cdef struct TreeNode:
    int32_t cut_count
    int32_t cut_width  # padded to a multiple of four
    int32_t rim_count
    int32_t rim_width
    int32_t parent
    int32_t children[2]
    bint is_directed  # whether any edge of its subtree differs from its reverse
    Packed* front
    # These lie in `tables`. Each pair is for leaving the row's vertex, then for going to it.
    int32_t* to_rim[2]  # [cut][rim_width]
    int32_t* to_cut[2]  # [front][cut_width]; from a vertex to itself is FAR
    int32_t* across     # by `pair_of` two of the rim
    uint16_t* down      # [front][child]: the vertex's number in that child's rim, or ABSENT
    uint16_t* up        # by number in the rim: its place in the parent's front. The parent owns it
    char* tables
    # Where the rim is small: an offset into this for each of `across` and one more, and then the
    # corners of those ways, less their ends. Otherwise NULL.
    uint32_t* ways
    Vector owned  # of Packed, sorted: the cut, as edits have left it
    int64_t size  # in bytes, that its front and tables may take
    double repair_work     # to fill its tables, and those down to the leaf that makes this most
    int32_t vertex_count   # in its subtree
    bint has_stale_front
    bint has_stale_tables


cdef struct Seat:  # what the tree knows of a cell
    uint16_t node     # that owns it, or ABSENT
    uint16_t place
    uint16_t has      # the headings on which it has an edge that is tangent there
    uint16_t through  # those on which a path could go on, having come by such an edge


cdef struct Tree:
    const Graph* graph
    TreeNode* nodes
    int32_t node_count
    Seat* seats          # by padded index
    int32_t widest_cut   # in the dissection
    int64_t total_width  # of all the fronts


cdef inline int32_t padded(int32_t count) noexcept nogil:
    return (count + 3) & ~3


cdef inline Seat* seat_of(const Tree* tree, Packed cell) noexcept nogil:
    return &tree.seats[padded_index(tree.graph, cell)]


cdef inline Packed* packed_of(const Vector* cells) noexcept nogil:
    return <Packed*>cells.items


cdef inline int append_packed(Vector* cells, Packed cell) except -1 nogil:
    (<Packed*>push(cells, sizeof(Packed)))[0] = cell
    return 0


cdef inline int32_t pair_of(const TreeNode* node, int32_t first, int32_t second) noexcept nogil:
    """A node that is not directed keeps only the ways from the greater to the lesser."""
    if node.is_directed:
        return first * node.rim_count + second
    return max(first, second) * (max(first, second) + 1) // 2 + min(first, second)


cdef inline int list_kept_edges(const Tree* tree, Packed cell, Vector* edges) except -1 nogil:
    """A vertex's edges, less the spurs."""
    cdef const Seat* seat = seat_of(tree, cell)
    cdef Py_ssize_t number, count = 0
    cdef Edge edge
    edges.count = 0
    if seat.has & seat.through:
        add_edges(tree.graph, cell, seat.has & seat.through, False, edges)
    for number in range(edges.count):
        edges_of(edges)[count] = edge = edges_of(edges)[number]
        count += seat_of(tree, edge.cell).through >> (edge.heading ^ 8) & 1
    edges.count = count
    return 0
