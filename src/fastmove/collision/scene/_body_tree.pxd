# A bounding volume hierarchy for bodies that lie on top of each other, which no hash can separate.
#
# The tree is complete, and lies in one vector: node 1 is the root, node n has the children 2n and
# 2n + 1, and the leaves are the second half. A body that moves only refits the nodes above it.

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint32_t
from libc.stdlib cimport qsort

from fastmove._base.vector cimport Vector, ints_of, reserve
from fastmove.collision.scene._fixed_point cimport Box, enclosing, meets
from fastmove.collision.scene._shape cimport NO_ENTRY


cdef enum:
    ROOT = 1


cdef struct BodyNode:  # describes all the bodies below it
    Box bounds       # a box that misses this overlaps none of them
    Box common       # their innermost edges, which may cross; a box that meets it overlaps them all
    int64_t serial   # of the one that was added first
    int32_t row      # likewise
    int32_t entry    # likewise, or NO_ENTRY if there are none
    uint32_t layers  # ORed
    uint32_t masks   # ORed


cdef inline BodyNode* nodes_of(const Vector* tree) noexcept nogil:
    return <BodyNode*>tree.items


cdef inline Py_ssize_t leaf_count_of(const Vector* tree) noexcept nogil:
    """A power of two, or 0."""
    return tree.count >> 1


cdef inline int reserve_leaves(Vector* tree, Py_ssize_t count) except -1:
    """Give a tree with no leaves at least this many empty ones."""
    cdef Py_ssize_t leaf_count = 1, number
    while leaf_count < count:
        leaf_count *= 2
    reserve(tree, 2 * leaf_count, sizeof(BodyNode))
    tree.count = 2 * leaf_count
    for number in range(tree.count):
        clear_node(&nodes_of(tree)[number])
    return 0


cdef inline void clear_node(BodyNode* node) noexcept:
    node.bounds = Box(INT64_MAX, INT64_MAX, -INT64_MAX, -INT64_MAX)
    node.common = Box(-INT64_MAX, -INT64_MAX, INT64_MAX, INT64_MAX)
    node.serial, node.row, node.entry, node.layers, node.masks = INT64_MAX, 0, NO_ENTRY, 0, 0


cdef inline void build_node(
    Vector* tree, Py_ssize_t node, Py_ssize_t leaf_count, Py_ssize_t count
) noexcept:
    """Of the `leaf_count` leaves below a node, the first `count` are filled. Sort and join them."""
    cdef BodyNode* leaves = &nodes_of(tree)[node * leaf_count]
    cdef BodyNode whole
    cdef Py_ssize_t number, half = leaf_count // 2
    if half == 0 or count <= 0:
        return
    clear_node(&whole)
    for number in range(count):
        join_nodes(&whole, &whole, &leaves[number])
    if whole.common.left - whole.bounds.left >= whole.common.top - whole.bounds.top:
        qsort(leaves, count, sizeof(BodyNode), compare_lefts)
    else:
        qsort(leaves, count, sizeof(BodyNode), compare_tops)
    nodes_of(tree)[node] = whole
    build_node(tree, 2 * node, half, min(count, half))
    build_node(tree, 2 * node + 1, half, count - half)


cdef inline void refit_above(Vector* tree, Py_ssize_t node) noexcept:
    cdef BodyNode* nodes = nodes_of(tree)
    while node != ROOT:
        node //= 2
        join_nodes(&nodes[node], &nodes[2 * node], &nodes[2 * node + 1])


cdef inline void collect_below(
    const Vector* tree, Py_ssize_t node, const Box* region, Vector* found
) noexcept:
    """Append the entries that overlap a region. `found` must have room."""
    if not meets(nodes_of(tree)[node].bounds, region[0]):
        return
    if node >= leaf_count_of(tree):
        ints_of(found)[found.count] = nodes_of(tree)[node].entry
        found.count += 1
    else:
        collect_below(tree, 2 * node, region, found)
        collect_below(tree, 2 * node + 1, region, found)


cdef inline bint is_earlier(const BodyNode* one, const BodyNode* other) noexcept nogil:
    return one.serial < other.serial or (one.serial == other.serial and one.row < other.row)


cdef inline void join_nodes(BodyNode* node, const BodyNode* one, const BodyNode* other) noexcept:
    cdef const BodyNode* first = one if is_earlier(one, other) else other
    node.bounds = enclosing(one.bounds, other.bounds)
    node.common = Box(
        max(one.common.left, other.common.left),
        max(one.common.top, other.common.top),
        min(one.common.right, other.common.right),
        min(one.common.bottom, other.common.bottom),
    )
    node.serial, node.row, node.entry = first.serial, first.row, first.entry
    node.layers, node.masks = one.layers | other.layers, one.masks | other.masks


cdef inline int compare_lefts(const void* first, const void* second) noexcept nogil:
    cdef const BodyNode* one = <const BodyNode*>first
    cdef const BodyNode* other = <const BodyNode*>second
    return compare_leaves(one, other, one.bounds.left - other.bounds.left)


cdef inline int compare_tops(const void* first, const void* second) noexcept nogil:
    cdef const BodyNode* one = <const BodyNode*>first
    cdef const BodyNode* other = <const BodyNode*>second
    return compare_leaves(one, other, one.bounds.top - other.bounds.top)


cdef inline int compare_leaves(
    const BodyNode* one, const BodyNode* other, int64_t distance
) noexcept nogil:
    """Ties go by age, which is the order in which a batch moves."""
    if distance:
        return 1 if distance > 0 else -1
    return is_earlier(other, one) - is_earlier(one, other)
