from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from fastmove._base.vector cimport Vector, ints_of
from fastmove.collision.scene._fixed_point cimport Box, FixedVec
from fastmove.collision.scene._neighbourhood cimport Neighbourhood, encloses
from fastmove.collision.scene._shape cimport ALL_FACES


cdef enum:
    LEVELS = 52  # a body of level n is at most 2^n fixed-point steps a side
    IN_TREE = -2  # the `previous` of an entry that is in no bucket
    CROWDED = 16  # more bodies than this in one place are worth putting in the tree


cdef struct BodyEntry:
    FixedVec at       # its centre
    FixedVec half
    int32_t next      # in its bucket, or in the list of unused entries; or its leaf of the tree
    int32_t previous  # or NO_ENTRY at the head of a bucket; or IN_TREE
    uint32_t layer    # collision layer bits
    uint32_t mask
    const uint8_t* active
    int64_t serial    # of the body or its batch
    void* store       # its BodyStore; NULL while the entry is unused
    int32_t store_row
    int32_t row       # within its batch; 0 for a single body
    # Each holds the number of the push in which it was last true. See motion/_push.pyx.
    uint64_t moving_in
    uint64_t hidden_in
    uint64_t jammed_in
    bint pushable


cdef class BodyGrid:
    cdef Vector entries        # of BodyEntry: all that have ever been used
    cdef int32_t first_unused
    cdef int32_t count         # of those in use
    cdef int32_t* heads        # by bucket, and then one for the bodies larger than a cell
    cdef int64_t bucket_count  # a power of two, or 0
    cdef int level             # of a cell
    cdef int least_level
    cdef FixedVec reach        # no body in a bucket has a greater half size
    cdef int32_t level_counts[LEVELS]
    cdef Vector tree           # of BodyNode: holds the bodies of crowded buckets instead
    cdef int64_t wasted_visits  # to bodies and nodes that stopped nothing, since the last rehash
    cdef bint is_solid          # only solid bodies have neighbourhoods
    cdef Vector neighbourhoods  # of Neighbourhood, by entry; its count stays 0
    cdef int64_t margin         # round a body in a new one; 0 while they are not in use
    cdef int64_t credit         # the searches that they have saved, or would have, less their cost
    cdef Vector candidates      # of int64_t: the scratch of `list_neighbours`

    cdef int make_room(self, Py_ssize_t extra) except -1
    cdef int32_t add(self, const BodyEntry* entry) noexcept
    cdef void remove(self, int32_t number) noexcept
    cdef void resize(self, int32_t number, FixedVec half) noexcept
    cdef void set_mask(self, int32_t number, uint32_t mask) noexcept
    cdef void relink(self, int32_t number, FixedVec at) noexcept
    cdef int collect(self, const Box* region, Vector* found) except -1
    cdef int collect_hashed(self, const Box* region, Vector* found) except -1
    cdef Neighbourhood* renew_over(self, int32_t number, const Box* region) noexcept
    cdef void consider_neighbourhoods(self, int32_t number, const Box* region) noexcept
    cdef void recenter(self, int32_t number) noexcept
    cdef void list_neighbours(self, int32_t number, Box known) noexcept
    cdef int note_waste(self, int64_t visits) except -1
    cdef int rebuild_tree(self) except -1
    cdef bint is_crowded(self, int64_t bucket) noexcept
    cdef void fill_leaf(self, Py_ssize_t leaf, int32_t number) noexcept
    cdef int32_t* head_of(self, const BodyEntry* entry) noexcept
    cdef void link(self, int32_t number) noexcept
    cdef void unlink(self, int32_t number) noexcept
    cdef void choose_level(self) noexcept
    cdef void rehash(self) noexcept


cdef inline BodyEntry* entries_of(BodyGrid grid) noexcept:
    return <BodyEntry*>grid.entries.items


cdef inline Neighbourhood* neighbourhoods_of(BodyGrid grid) noexcept:
    return <Neighbourhood*>grid.neighbourhoods.items


cdef inline Box box_around(FixedVec center, FixedVec half) noexcept nogil:
    return Box(center.x - half.x, center.y - half.y, center.x + half.x, center.y + half.y)


cdef inline void move_entry(BodyGrid grid, int32_t number, FixedVec at) noexcept:
    cdef BodyEntry* entry = &entries_of(grid)[number]
    if ((entry.at.x ^ at.x) | (entry.at.y ^ at.y)) >> grid.level or entry.previous == IN_TREE:
        grid.relink(number, at)
    else:
        entry.at = at
    if grid.margin and not encloses(
        &neighbourhoods_of(grid)[number].box, box_around(at, entry.half)
    ):
        grid.recenter(number)


cdef inline Neighbourhood* neighbourhood_over(
    BodyGrid grid, int32_t number, const Box* region
) noexcept:
    """An entry's neighbourhood, if that can serve a search of a region. Or else NULL."""
    cdef Neighbourhood* neighbourhood = &neighbourhoods_of(grid)[number]
    if grid.margin and encloses(&neighbourhood.box, region[0]) & (neighbourhood.count >= 0):
        grid.credit += 1
        return neighbourhood
    return grid.renew_over(number, region)


cdef inline void collect_neighbours(
    BodyGrid grid, const Neighbourhood* neighbourhood, Box region, Vector* found
) noexcept:
    """As `collect`, without the body itself. `found` must have room for MAX_NEIGHBOURS."""
    cdef const BodyEntry* entries = entries_of(grid)
    cdef int64_t* numbers = ints_of(found)
    cdef const int32_t* neighbours = &neighbourhood.neighbours[0]
    cdef Py_ssize_t count = 0
    cdef int32_t number
    for number in neighbours[:neighbourhood.count]:
        numbers[count] = number
        count += is_over(&entries[number], &region)
    found.count = count


cdef inline bint is_over(const BodyEntry* entry, const Box* region) noexcept nogil:
    return (
        (entry.at.x - entry.half.x < region.right) & (entry.at.x + entry.half.x > region.left)
        & (entry.at.y - entry.half.y < region.bottom) & (entry.at.y + entry.half.y > region.top)
    )


cdef inline int faces_of(const BodyEntry* entry, uint64_t push_number) noexcept nogil:
    return 0 if entry.hidden_in == push_number else ALL_FACES
