"""The broad phase for bodies: a spatial hash by the cell of each one's centre.

Buckets are linked lists, so a body that changes cell moves in constant time. The cell is a power of
two that suits the bodies' sizes, and the few that are larger go in one list of their own. The order
of a query's results depends on all that, so nothing may depend on the order.

Bodies that overlap can fill a bucket without limit. Once searches have wasted enough time on them
to pay for it, the bodies of all crowded buckets move to a tree, where a search can skip them in
groups. The tree loosens as they move, which wastes time too, and so it is rebuilt in the same way.

A solid body in a pile is moved many times a step, and never far. So its searches read only the list
in its neighbourhood. When it leaves that, it takes a new one and joins its new neighbours' lists.
Fast bodies would do so on every move, which costs more than it saves. So the grid keeps an account
of both, and uses neighbourhoods only while they pay.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport INT32_MAX

from fastmove._base.bits cimport highest_bit
from fastmove._base.vector cimport free_vector, ints_of, reserve
from fastmove.collision.scene._body_tree cimport (
    ROOT, BodyNode, build_node, clear_node, collect_below, leaf_count_of, nodes_of, refit_above,
    reserve_leaves,
)
from fastmove.collision.scene._fixed_point cimport grown
from fastmove.collision.scene._neighbourhood cimport (
    MAX_NEIGHBOURS, TOO_MANY, UNLISTED, add_neighbour, reaches
)
from fastmove.collision.scene._shape cimport NO_ENTRY


cdef enum:
    BUCKETS_PER_BODY = 2
    CELLS_PER_QUERY = 6  # about, for a body's step
    VISITS_PER_REBUILD = 512  # for each body; they take a few times as long as the rebuild
    MARGIN_SIXTEENTHS = 3     # of a cell

cdef enum:  # amounts of credit
    LISTING_COST = 2     # of listing a body's neighbours,
    VISITS_PER_COST = 8  # and 1 more for so many bodies that it looks at
    CREDIT_TO_START = 12  # for each entry
    MAX_CREDIT = 6        # for each entry, once started: enough to list them all

# 2^64 over the golden ratio, which spreads the rows of cells evenly over the buckets.
cdef uint64_t ROW_MULTIPLIER = 0x9E3779B97F4A7C15
cdef int64_t FAR = <int64_t>1 << 60  # beyond every coordinate


@cython.final
cdef class BodyGrid:
    def __cinit__(self, int least_level, bint is_solid):
        self.is_solid = is_solid
        self.level = self.least_level = least_level
        self.first_unused = NO_ENTRY

    def __dealloc__(self):
        free_vector(&self.entries)
        free_vector(&self.tree)
        free_vector(&self.neighbourhoods)
        free_vector(&self.candidates)
        PyMem_RawFree(self.heads)

    cdef int make_room(self, Py_ssize_t extra) except -1:
        """After this, adding that many more cannot fail."""
        cdef Py_ssize_t wanted = self.count + extra
        cdef int64_t bucket_count = max(self.bucket_count, 16)
        cdef int32_t* heads
        if wanted > INT32_MAX // (2 * BUCKETS_PER_BODY):
            raise MemoryError
        reserve(&self.entries, wanted - self.entries.count, sizeof(BodyEntry))
        if self.is_solid:
            reserve(&self.neighbourhoods, wanted, sizeof(Neighbourhood))
            reserve(&self.candidates, wanted + 1 - self.candidates.count, sizeof(int64_t))
        while bucket_count < BUCKETS_PER_BODY * wanted:
            bucket_count *= 2
        if bucket_count > self.bucket_count:
            heads = <int32_t*>PyMem_RawMalloc((bucket_count + 1) * sizeof(int32_t))
            if heads == NULL:
                raise MemoryError
            PyMem_RawFree(self.heads)
            self.heads, self.bucket_count = heads, bucket_count
            self.rehash()
        return 0

    cdef int32_t add(self, const BodyEntry* entry) noexcept:
        cdef int32_t number = self.first_unused
        if number == NO_ENTRY:
            number = self.entries.count
            self.entries.count += 1
        else:
            self.first_unused = entries_of(self)[number].next
        entries_of(self)[number] = entry[0]
        self.count += 1
        self.level_counts[level_of(entry.half)] += 1
        self.link(number)
        if self.margin:
            neighbourhoods_of(self)[number].box = Box(FAR, FAR, FAR, FAR)
            self.recenter(number)
        self.choose_level()
        return number

    cdef void remove(self, int32_t number) noexcept:
        cdef BodyEntry* entry = &entries_of(self)[number]
        self.unlink(number)
        self.count -= 1
        self.level_counts[level_of(entry.half)] -= 1
        entry.store, entry.next, self.first_unused = NULL, self.first_unused, number
        entry.half = FixedVec(-FAR, -FAR)  # its neighbours still list it, so it must meet nothing
        self.choose_level()

    cdef void resize(self, int32_t number, FixedVec half) noexcept:
        self.unlink(number)
        self.level_counts[level_of(entries_of(self)[number].half)] -= 1
        self.level_counts[level_of(half)] += 1
        entries_of(self)[number].half = half
        self.link(number)
        if self.margin:
            self.recenter(number)
        self.choose_level()

    cdef void set_mask(self, int32_t number, uint32_t mask) noexcept:
        entries_of(self)[number].mask = mask
        self.relink(number, entries_of(self)[number].at)

    cdef void relink(self, int32_t number, FixedVec at) noexcept:
        cdef BodyEntry* entry = &entries_of(self)[number]
        if entry.previous == IN_TREE:
            entry.at = at
            self.fill_leaf(entry.next, number)
            refit_above(&self.tree, entry.next)
        else:
            self.unlink(number)
            entry.at = at
            self.link(number)

    cdef int collect(self, const Box* region, Vector* found) except -1:
        """Set `found` to the numbers of the entries that overlap a region."""
        self.collect_hashed(region, found)
        if self.tree.count:
            collect_below(&self.tree, ROOT, region, found)
        return 0

    cdef inline int collect_hashed(self, const Box* region, Vector* found) except -1:
        """The same without the tree's entries, though it leaves room for them."""
        cdef const BodyEntry* entries = entries_of(self)
        cdef int level = self.level
        cdef Box centers = grown(region[0], self.reach.x, self.reach.y)
        cdef int64_t left = centers.left >> level, right = centers.right >> level
        cdef int64_t top = centers.top >> level, bottom = centers.bottom >> level
        cdef int64_t column, row, first, count = 0
        cdef int32_t number
        found.count = 0
        if self.count == 0:
            return 0
        reserve(found, self.count + 1, sizeof(int64_t))
        cdef int64_t* numbers = ints_of(found)
        if <double>(right - left + 1) * (bottom - top + 1) > self.entries.count:
            for number in range(self.entries.count):
                numbers[count] = number
                count += is_over(&entries[number], region) & (
                    (entries[number].store != NULL) & (entries[number].previous != IN_TREE)
                )
            found.count = count
            return 0
        for row in range(top, bottom + 1):
            first = first_bucket(row)
            for column in range(left, right + 1):
                number = self.heads[(first + column) & (self.bucket_count - 1)]
                while number != NO_ENTRY:
                    # Rows share buckets, so a body counts only in its own. Whether it overlaps is
                    # unpredictable, so there is no branch on that.
                    numbers[count] = number
                    count += is_over(&entries[number], region) & (
                        entries[number].at.y >> level == row
                    )
                    number = entries[number].next
        number = self.heads[self.bucket_count]
        while number != NO_ENTRY:
            numbers[count] = number
            count += is_over(&entries[number], region)
            number = entries[number].next
        found.count = count
        return 0

    cdef Neighbourhood* renew_over(self, int32_t number, const Box* region) noexcept:
        """The rare part of `neighbourhood_over`."""
        cdef Neighbourhood* neighbourhood = &neighbourhoods_of(self)[number]
        cdef Box room = room_round(&entries_of(self)[number], self.margin)
        if not self.margin:
            self.consider_neighbourhoods(number, region)
            return NULL
        if not encloses(&neighbourhood.box, region[0]):
            if not encloses(&room, region[0]):
                return NULL
            self.recenter(number)
        elif neighbourhood.count == UNLISTED:
            self.list_neighbours(number, neighbourhood.box)
        return neighbourhood if neighbourhood.count >= 0 else NULL

    cdef inline void consider_neighbourhoods(self, int32_t number, const Box* region) noexcept:
        """Count a search made without them, and start to use them once most are short."""
        cdef int64_t margin = max((<int64_t>MARGIN_SIXTEENTHS << self.level) // 16, 1)
        cdef Box room = room_round(&entries_of(self)[number], margin // 2)
        self.credit = max(self.credit + 2 * encloses(&room, region[0]) - 1, 0)
        if self.credit <= CREDIT_TO_START * <int64_t>self.entries.count:
            return
        self.margin = margin
        for number in range(self.entries.count):
            neighbourhoods_of(self)[number].box = room_round(&entries_of(self)[number], margin)
            neighbourhoods_of(self)[number].version = 0
            neighbourhoods_of(self)[number].count = UNLISTED

    cdef void recenter(self, int32_t number) noexcept:
        """Give a body a new neighbourhood, round where it is now."""
        cdef Neighbourhood* neighbourhood = &neighbourhoods_of(self)[number]
        cdef Box old = neighbourhood.box
        neighbourhood.box = room_round(&entries_of(self)[number], self.margin)
        neighbourhood.version = 0
        self.list_neighbours(number, old)

    cdef void list_neighbours(self, int32_t number, Box known) noexcept:
        """Also add the body to their lists. Those that reach the box `known` have it already."""
        cdef Neighbourhood* neighbourhoods = neighbourhoods_of(self)
        cdef Neighbourhood* own = &neighbourhoods[number]
        cdef Box box = own.box, region = grown(box, 2 * self.margin, 2 * self.margin)
        cdef int64_t* near = ints_of(&self.candidates)
        cdef Py_ssize_t count = 0, strangers = 0, place
        cdef int64_t other
        self.collect(&region, &self.candidates)  # cannot fail, after `make_room`
        for other in near[:self.candidates.count]:
            near[count] = other
            count += reaches(&neighbourhoods[other], &box) & (other != number)
        own.count = count if count <= MAX_NEIGHBOURS else TOO_MANY
        for place in range(own.count):
            own.neighbours[place] = near[place]
        for other in near[:count]:
            near[strangers] = other
            strangers += not reaches(&neighbourhoods[other], &known)
        for other in near[:strangers]:
            add_neighbour(&neighbourhoods[other], number)
        self.credit = min(self.credit, MAX_CREDIT * <int64_t>self.entries.count)
        self.credit -= LISTING_COST + self.candidates.count // VISITS_PER_COST
        if self.credit < 0:
            self.margin = self.credit = 0

    cdef int note_waste(self, int64_t visits) except -1:
        self.wasted_visits += visits
        if self.wasted_visits > VISITS_PER_REBUILD * <int64_t>self.count:
            self.rebuild_tree()
        return 0

    cdef int rebuild_tree(self) except -1:
        cdef int64_t bucket
        cdef int32_t number
        cdef Py_ssize_t count = 0, leaf, first_leaf
        cdef BodyEntry* entry
        self.rehash()
        for bucket in range(self.bucket_count + 1):
            number = self.heads[bucket] if self.is_crowded(bucket) else NO_ENTRY
            while number != NO_ENTRY:
                count, number = count + 1, entries_of(self)[number].next
        if count == 0:
            return 0
        reserve_leaves(&self.tree, count)
        leaf = first_leaf = leaf_count_of(&self.tree)
        for bucket in range(self.bucket_count + 1):
            if self.is_crowded(bucket):
                while self.heads[bucket] != NO_ENTRY:
                    self.fill_leaf(leaf, self.heads[bucket])
                    self.unlink(self.heads[bucket])
                    leaf += 1
        build_node(&self.tree, ROOT, first_leaf, count)
        for leaf in range(first_leaf, first_leaf + count):
            entry = &entries_of(self)[nodes_of(&self.tree)[leaf].entry]
            entry.next, entry.previous = <int32_t>leaf, IN_TREE
        return 0

    cdef inline bint is_crowded(self, int64_t bucket) noexcept:
        cdef int32_t number = self.heads[bucket], count = 0
        while number != NO_ENTRY and count <= CROWDED:
            count, number = count + 1, entries_of(self)[number].next
        return count > CROWDED

    cdef inline void fill_leaf(self, Py_ssize_t leaf, int32_t number) noexcept:
        cdef const BodyEntry* entry = &entries_of(self)[number]
        cdef Box box = box_around(entry.at, entry.half)
        nodes_of(&self.tree)[leaf] = BodyNode(
            box, box, entry.serial, entry.row, number, entry.layer, entry.mask
        )

    cdef inline int32_t* head_of(self, const BodyEntry* entry) noexcept:
        if 2 * max(entry.half.x, entry.half.y) > <int64_t>1 << self.level:
            return &self.heads[self.bucket_count]
        cdef int64_t bucket = first_bucket(entry.at.y >> self.level) + (entry.at.x >> self.level)
        return &self.heads[bucket & (self.bucket_count - 1)]

    cdef inline void link(self, int32_t number) noexcept:
        cdef BodyEntry* entry = &entries_of(self)[number]
        cdef int32_t* head = self.head_of(entry)
        entry.next, entry.previous, head[0] = head[0], NO_ENTRY, number
        if entry.next != NO_ENTRY:
            entries_of(self)[entry.next].previous = number
        if head != &self.heads[self.bucket_count]:
            self.reach = FixedVec(max(self.reach.x, entry.half.x), max(self.reach.y, entry.half.y))

    cdef inline void unlink(self, int32_t number) noexcept:
        cdef const BodyEntry* entry = &entries_of(self)[number]
        if entry.previous == IN_TREE:
            clear_node(&nodes_of(&self.tree)[entry.next])
            refit_above(&self.tree, entry.next)
            return
        if entry.next != NO_ENTRY:
            entries_of(self)[entry.next].previous = entry.previous
        if entry.previous == NO_ENTRY:
            self.head_of(entry)[0] = entry.next
        else:
            entries_of(self)[entry.previous].next = entry.next

    cdef void choose_level(self) noexcept:
        """Change the cell if that would spare a query a third of the bodies that it looks at."""
        cdef int level, best = self.level
        cdef int32_t within = 0  # how many bodies fit a cell
        cdef double[LEVELS] costs
        cdef double per_cell = 1  # how many bodies of the median size
        for level in range(LEVELS):
            per_cell *= 4 if 2 * within > self.count else 1
            within += self.level_counts[level]
            costs[level] = self.count - within + min(<double>within, CELLS_PER_QUERY * per_cell)
        for level in range(self.least_level, LEVELS):
            if costs[level] < costs[best]:
                best = level
        if 3 * costs[best] < 2 * costs[self.level]:
            self.level = best
            self.rehash()

    cdef void rehash(self) noexcept:
        """This empties the tree, and drops the neighbourhoods."""
        cdef int64_t bucket
        cdef int32_t number
        self.reach, self.wasted_visits = FixedVec(0, 0), 0
        self.tree.count = self.margin = self.credit = 0
        for bucket in range(self.bucket_count + 1):
            self.heads[bucket] = NO_ENTRY
        for number in range(self.entries.count):
            if entries_of(self)[number].store != NULL:
                self.link(number)


cdef inline int level_of(FixedVec half) noexcept nogil:
    return highest_bit(2 * max(half.x, half.y) - 1) + 1


cdef inline int64_t first_bucket(int64_t row) noexcept nogil:
    """A row's cells take neighbouring buckets, from here for column 0."""
    return <uint64_t>row * ROW_MULTIPLIER >> 33


cdef inline Box room_round(const BodyEntry* entry, int64_t margin) noexcept nogil:
    return grown(box_around(entry.at, entry.half), margin, margin)
