"""Finds the shapes near a box. The results and all other scratch live here, not in the scene."""

cimport cython
from libc.stdint cimport UINT32_MAX

from fastmove._base.vector cimport free_vector, ints_of, reserve
from fastmove.collision.scene._body_grid cimport (
    CROWDED, BodyEntry, collect_neighbours, entries_of, faces_of, is_over, neighbourhood_over
)
from fastmove.collision.scene._body_order cimport precedes
from fastmove.collision.scene._body_tree cimport ROOT, BodyNode, leaf_count_of, nodes_of
from fastmove.collision.scene._fixed_point cimport meets
from fastmove.collision.scene._neighbourhood cimport MAX_NEIGHBOURS
from fastmove.collision.scene._scene cimport unreachable
from fastmove.collision.scene._shape cimport (
    LADDER, NO_ENTRY, NO_SOURCE, ONE_WAY, SOLID, Shape, can_catch_again, crest_of, fit_outline,
    init_box_shape, new_shape
)
from fastmove.collision.scene._tiles cimport (
    ONE_WAY_TILE, OTHER_TILE, TileGrid, cell_box, cells_under
)


cdef enum:
    USUAL_SHAPES = 128  # near one body; with room for these, stepping allocates nothing
    # The fixed-point steps by which rounding can change a slope's rise or run. This also covers the
    # rounding of `max_slope`, as in tan(45 degrees), which is just below 1.
    SLOPE_MARGIN = 2


@cython.final
@cython.no_gc_clear
cdef class Collector:
    def __cinit__(self, Scene scene not None):
        self.scene, self.finder = scene, DiscFinder()
        self.push_number = 1  # an entry's 0 means never
        reserve(&self.found, USUAL_SHAPES, sizeof(Shape))
        reserve(&self.entries, MAX_NEIGHBOURS, sizeof(int64_t))

    def __dealloc__(self):
        free_vector(&self.found)
        free_vector(&self.entries)
        free_vector(&self.listed)
        free_vector(&self.jammed)
        free_vector(&self.discs)
        free_vector(&self.spare_discs)

    cdef inline int search(self, const Box* region, uint32_t mask) except -1:
        cdef const TileGrid* grid
        self.found.count, self.kinds, self.cached_for = 0, 0, NULL
        for grid in self.scene.tile_grids[:self.scene.tile_grid_count]:
            if grid.layers & mask:
                self.kinds |= collect_tiles(grid, region, &self.found)
        if self.scene.has_off_grid:
            self.collect_off_grid(region[0], mask)
        return 0

    cdef int gather(self, Mover* mover, const Box* centers) except -1:
        """Fill `found` with the obstacles of a mover centred in `centers`, grown by its size."""
        cdef Box region = grown(centers[0], mover.half.x, mover.half.y)
        cdef Neighbourhood* neighbourhood = NULL
        if mover.entry != NO_ENTRY and mover.body_mask:
            neighbourhood = neighbourhood_over(self.scene.solid_bodies, mover.entry, &region)
        if neighbourhood != NULL and has_only_bodies(self, neighbourhood, &region):
            self.found.count = self.kinds = 0
        else:
            self.gather_shapes(mover, centers, &region)
        self.cached_for, self.cached_box = mover, centers[0]
        if neighbourhood != NULL:
            collect_neighbours(self.scene.solid_bodies, neighbourhood, region, &self.entries)
            self.add_bodies(ints_of(&self.entries), self.entries.count, mover)
        elif self.scene.solid_bodies.count and mover.body_mask:
            self.collect_bodies(&region, mover)
        return 0

    cdef inline int gather_shapes(
        self, Mover* mover, const Box* centers, const Box* region
    ) except -1:
        """The part of `gather` that finds all but the bodies."""
        self.search(region, mover.mask)
        cdef ShapeSlice found = last_found(self)
        cdef Py_ssize_t number = 0
        cdef Shape* shape
        cdef bint joinable = False
        while number < found.count:
            shape = &found.shapes[number]
            if mover.dropping and can_catch_again(shape):
                found.count -= 1
                shape[0] = found.shapes[found.count]
                continue
            if shape.run:
                joinable |= shape.kind == ONE_WAY
                shape.steep = shape.rise >= mover.step and (
                    shape.rise - SLOPE_MARGIN > mover.max_slope * (shape.run + SLOPE_MARGIN)
                )
            joinable |= shape.kind == LADDER
            number += 1
        if joinable:
            join_ladders(found, centers.top + mover.half.y)
        for number in range(found.count):
            found.shapes[number].box = grown(found.shapes[number].box, mover.half.x, mover.half.y)
        if joinable:
            join_ramps(found, centers.top)
        self.found.count = found.count
        return 0

    cdef bint look_for_shapes(self, Neighbourhood* neighbourhood, const Box* region) except -1:
        """The slow part of `has_only_bodies`. A platform's move changes no version."""
        cdef const Shape* shape
        if neighbourhood.version != self.scene.version:
            self.search(&neighbourhood.box, UINT32_MAX)
            neighbourhood.version, neighbourhood.is_open = self.scene.version, True
            for shape in shapes_of(&self.found)[:self.found.count]:
                neighbourhood.is_open &= shape.moving
        if not neighbourhood.is_open:
            return True
        self.found.count, self.cached_for = 0, NULL
        if self.scene.platforms.shapes.count:
            self.scene.platforms.collect(region[0], UINT32_MAX, &self.found)
        return self.found.count > 0

    cdef inline int collect_bodies(self, const Box* region, Mover* mover) except -1:
        """Add the solid bodies in a region that stop a mover, grown by its size."""
        cdef Py_ssize_t first = self.found.count
        self.scene.solid_bodies.collect_hashed(region, &self.entries)
        self.add_bodies(ints_of(&self.entries), self.entries.count, mover)
        cdef int64_t visits = self.entries.count
        if self.scene.solid_bodies.tree.count:
            visits += self.collect_from_tree(ROOT, region, mover)
        visits -= self.found.count - first
        if visits > CROWDED:
            self.scene.solid_bodies.note_waste(visits)
        return 0

    cdef int64_t collect_from_tree(
        self, Py_ssize_t node_number, const Box* region, Mover* mover
    ) except -1:
        """Gives the number of nodes visited.

        Of the bodies that the mover is inside, only the earliest matters, so most can be skipped.
        """
        cdef const BodyNode* nodes = nodes_of(&self.scene.solid_bodies.tree)
        cdef const BodyNode* node = &nodes[node_number]
        cdef int64_t entry = node.entry
        if not (meets(node.bounds, region[0]) and can_stop(node.layers, node.masks, mover)):
            return 1
        if node_number >= leaf_count_of(&self.scene.solid_bodies.tree):
            self.add_bodies(&entry, 1, mover)
            return 1
        if mover.overlaps_body and meets(node.common, mover.occupied) and not precedes(
            BodyName(node.serial, node.row), mover.touched
        ):
            self.cached_for = NULL
            return 1
        cdef Py_ssize_t earlier = 2 * node_number + (nodes[2 * node_number].entry != entry)
        cdef int64_t visits = 1 + self.collect_from_tree(earlier, region, mover)
        return visits + self.collect_from_tree(earlier ^ 1, region, mover)

    cdef int add_bodies(self, const int64_t* numbers, Py_ssize_t count, Mover* mover) except -1:
        cdef const BodyEntry* entries = entries_of(self.scene.solid_bodies)
        cdef const BodyEntry* entry
        cdef Shape* shape
        cdef BodyName name
        cdef int64_t number
        for number in numbers[:count]:
            entry = &entries[number]
            if number == mover.entry or not can_stop(entry.layer, entry.mask, mover):
                continue
            if not entry.active[0]:
                continue
            if is_over(entry, &mover.occupied):
                name = BodyName(entry.serial, entry.row)
                if mover.touched.serial == NO_SOURCE or precedes(name, mover.touched):
                    mover.touched = name
                mover.overlaps_body = True
                self.cached_for = NULL  # it is an obstacle as soon as the two are apart
                continue
            shape = new_shape(&self.found)
            init_box_shape(shape, box_around(
                entry.at, FixedVec(entry.half.x + mover.half.x, entry.half.y + mover.half.y)
            ), SOLID)
            shape.source, shape.cell, shape.entry = entry.serial, entry.row, <int32_t>number
            shape.faces, shape.moving = faces_of(entry, self.push_number), True
        return 0

    cdef bint meets_off_grid(self, Box region, uint32_t mask) except -1:
        """Whether a region meets a bounded edge, a static, a platform or a solid body."""
        cdef const BodyEntry* entry
        cdef int64_t number
        self.found.count, self.cached_for = 0, NULL
        self.collect_off_grid(region, mask)
        if self.found.count or not self.scene.solid_bodies.count:
            return self.found.count > 0
        self.scene.solid_bodies.collect(&region, &self.entries)
        for number in ints_of(&self.entries)[:self.entries.count]:
            entry = &entries_of(self.scene.solid_bodies)[number]
            if entry.layer & mask and entry.active[0]:
                return True
        return False

    cdef inline int collect_off_grid(self, Box region, uint32_t mask) except -1:
        cdef int64_t beyond = unreachable()
        cdef Box inner = self.scene.interior
        if self.scene.statics.shapes.count:
            self.scene.statics.collect(region, mask, &self.found)
        if self.scene.platforms.shapes.count:
            self.scene.platforms.collect(region, mask, &self.found)
        if region.left < inner.left:
            add_edge(&self.found, Box(-beyond, -beyond, inner.left, beyond))
        if region.right > inner.right:
            add_edge(&self.found, Box(inner.right, -beyond, beyond, beyond))
        if region.top < inner.top:
            add_edge(&self.found, Box(-beyond, -beyond, beyond, inner.top))
        if region.bottom > inner.bottom:
            add_edge(&self.found, Box(-beyond, inner.bottom, beyond, beyond))
        return 0


cdef inline bint can_stop(uint32_t layers, uint32_t mask, const Mover* mover) noexcept:
    """Whether a solid body with these bits stops a mover."""
    return layers & mover.body_mask != 0 and (mover.entry == NO_ENTRY or mask & mover.layer != 0)


cdef int add_edge(Vector* found, Box box) except -1:
    init_box_shape(new_shape(found), box, SOLID)
    return 0


cdef inline int collect_tiles(
    const TileGrid* grid, const Box* region, Vector* found
) except -1:
    """Append the shapes of the tiles under a region, and return their kinds ORed."""
    cdef Box cells = cells_under(grid, region[0]), bounds
    cdef int64_t column, row, index
    cdef int kind, kinds = 0, shape_set, outline
    cdef Shape* shape
    if (cells.right - cells.left) * (cells.bottom - cells.top) > USUAL_SHAPES:
        # Doubling could waste as much again.
        reserve(found, count_shapes(grid, cells), sizeof(Shape))
    for row in range(cells.top, cells.bottom):
        for column in range(cells.left, cells.right):
            index = row * grid.columns.count + column
            kind = grid.kinds[index]
            if not kind:
                continue
            kinds |= kind
            bounds = cell_box(grid, column, row)
            if kind != OTHER_TILE:
                shape = new_shape(found)
                init_box_shape(shape, bounds, ONE_WAY if kind == ONE_WAY_TILE else SOLID)
                shape.source, shape.cell = grid.serial, index
                continue
            shape_set = grid.set_numbers[index]
            for outline in range(grid.starts[shape_set], grid.starts[shape_set + 1]):
                shape = new_shape(found)
                fit_outline(shape, &grid.outlines[outline], bounds)
                shape.source, shape.cell = grid.serial, index
                if shape.kind == LADDER and row and has_ladder(grid, index - grid.columns.count):
                    shape.faces = 0
    return kinds


cdef Py_ssize_t count_shapes(const TileGrid* grid, Box cells) noexcept:
    cdef int64_t column, row
    cdef int shape_set
    cdef Py_ssize_t count = 0
    for row in range(cells.top, cells.bottom):
        for column in range(cells.left, cells.right):
            shape_set = grid.set_numbers[row * grid.columns.count + column]
            count += grid.starts[shape_set + 1] - grid.starts[shape_set]
    return count


cdef inline bint has_ladder(const TileGrid* grid, int64_t index) noexcept:
    cdef int shape_set = grid.set_numbers[index], outline
    for outline in range(grid.starts[shape_set], grid.starts[shape_set + 1]):
        if grid.outlines[outline].kind == LADDER:
            return True
    return False


cdef void join_ladders(ShapeSlice found, int64_t highest_feet) noexcept:
    """A ladder's top is no floor where another ladder stands on it.

    Those of one layer are joined already, and a top above the feet is no floor anyway.
    """
    cdef Shape* lower
    cdef const Shape* upper
    cdef bint is_mixed = False
    for upper in found.shapes[1:found.count]:
        is_mixed |= upper.source != found.shapes.source
    if not is_mixed:
        return
    for lower in found.shapes[:found.count]:
        if lower.kind == LADDER and lower.faces and lower.box.top >= highest_feet:
            for upper in found.shapes[:found.count]:
                if upper.kind == LADDER and upper.box.top < lower.box.top <= upper.box.bottom and (
                    upper.box.left < lower.box.right and lower.box.left < upper.box.right
                ):
                    lower.faces = 0


cdef void join_ramps(ShapeSlice found, int64_t highest_center) noexcept:
    """A grown one-way slope has a ledge at its peak, but not where another slope continues it."""
    cdef Shape* lower
    cdef const Shape* upper
    cdef int64_t crest
    for lower in found.shapes[:found.count]:
        if lower.kind != ONE_WAY or not lower.run or lower.box.top < highest_center:
            continue
        crest = crest_of(lower)
        for upper in found.shapes[:found.count]:
            if (
                upper.kind == ONE_WAY and upper.run and upper.cut_left == lower.cut_left
                and upper.box.top + upper.rise == lower.box.top
                and (upper.box.left if upper.cut_left else upper.box.right) == crest
            ):
                if lower.cut_left:
                    lower.box.right = crest + 1
                else:
                    lower.box.left = crest - 1
