# What a tree of cuts may cost, in memory and in repairs. Both follow from the sizes of its fronts,
# so they are known before any table is filled.
#
# Work is counted in the sums that filling tables takes, at about 0.15 ns each.

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from fastmove.paths.hierarchy._tree cimport ABSENT, NO_NODE, Tree, TreeNode
from fastmove.paths.map._cells cimport Size


cdef enum:
    MAX_BYTES_PER_CELL = 320
    SMALL_BYTES = 1 << 16  # any map may take this much more
    MAX_REPAIR_FIELDS = 4  # a repair may take as long as so many whole flow fields
    SMALL_REPAIR = 1 << 22  # and on any map this much more, which is under a millisecond
    FIELD_WORK_PER_CELL = 56  # on open ground
    FIELD_WORK_PER_VERTEX = 168  # corners slow a field down


cdef inline int64_t most_bytes(Size size) noexcept:
    return SMALL_BYTES + <int64_t>MAX_BYTES_PER_CELL * size.width * size.height


cdef inline double most_repair_work(Size size, int64_t vertex_count) noexcept:
    return SMALL_REPAIR + MAX_REPAIR_FIELDS * (
        <double>FIELD_WORK_PER_CELL * size.width * size.height
        + <double>FIELD_WORK_PER_VERTEX * vertex_count
    )


cdef inline int64_t size_of(const TreeNode* node) noexcept:
    """In bytes. Fronts that are too long to number never fit."""
    cdef int64_t cut = node.cut_width, rim = node.rim_width
    if cut + rim >= ABSENT:
        return INT64_MAX // ABSENT
    return sizeof(int32_t) * (
        (1 + node.is_directed) * (cut * (cut + 2 * rim) + rim * rim // 2) + 3 * (cut + rim)
    )


cdef inline double work_to_fill(const TreeNode* node) noexcept:
    cdef double cut = node.cut_count, rim = node.rim_count
    if node.is_directed:
        return cut * (cut + rim) * (cut + rim)
    return cut * (cut * (cut + rim) + rim * rim / 2)


cdef inline void update_totals(Tree* tree, int32_t number) noexcept:
    """A node's front has changed: renew its `repair_work` and `vertex_count`, and those above."""
    cdef TreeNode* node
    cdef int32_t child
    while number != NO_NODE:
        node = &tree.nodes[number]
        node.repair_work, node.vertex_count = 0, node.cut_count
        for child in node.children:
            if child != NO_NODE:
                node.repair_work = max(node.repair_work, tree.nodes[child].repair_work)
                node.vertex_count += tree.nodes[child].vertex_count
        node.repair_work += work_to_fill(node)
        number = node.parent
