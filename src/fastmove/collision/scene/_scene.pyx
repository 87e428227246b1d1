"""All the shapes of a world, and the search for those near a box."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.collision.scene._fixed_point cimport box_of, farthest, meets, to_units
from fastmove.collision.scene._rtree cimport new_shape, shape_items
from fastmove.collision.scene._shape cimport (
    EDGE, LADDER, NO_CELL, ONE_WAY, RUNGS, SOLID, Outline, bottom_at, can_recede, crest_of, fit,
    make_plain, top_at
)
from fastmove.collision.scene._tiles cimport ONE_WAY_TILE, OTHER_TILE, Tiles, cells_under, frame_of

import numpy as np

SIDES = ("left", "top", "right", "bottom")

cdef enum:
    CACHED_CELLS = 1 << 17
    USUAL_SHAPES = 128  # near one body; with room for these, stepping allocates nothing


@cython.final
cdef class Scene:
    def __cinit__(self, list layers, sides):
        """`sides` names the edges of the layers' extent that are walls."""
        cdef Tiles tiles
        cdef FixedVec size
        self.layers = layers
        self.statics, self.platforms = RTree(False), RTree(True)
        self.sheet_array = np.zeros((len(layers), sizeof(TileGrid)), dtype=np.uint8)
        self.sheets = <TileGrid*>address(self.sheet_array)
        self.version = 1
        for serial, tiles in enumerate(layers):
            if tiles.sheet.layers:
                self.sheets[self.sheet_count] = tiles.sheet
                self.sheets[self.sheet_count].serial = serial
                self.sheet_count += 1
        for tiles in layers:
            if tiles.sheet.layers or not self.sheet_count:
                size = FixedVec(<int64_t>tiles.sheet.columns.size, <int64_t>tiles.sheet.rows.size)
                self.tile.x = min(self.tile.x or size.x, size.x)
                self.tile.y = min(self.tile.y or size.y, size.y)
        self.interior = interior_of(layers, sides)
        self.has_loose = bool(sides)
        self.short_move = Point(self.tile.x - 1, self.tile.y - 1)
        self.safe_reach = to_units(farthest() - max(self.tile.x, self.tile.y))
        self.is_large = self.sheet_count and (
            self.sheets.columns.count * self.sheets.rows.count > CACHED_CELLS
        )
        reserve_ints(&self.found, USUAL_SHAPES * shape_items())

    def __dealloc__(self):
        free_items(self.found.items)

    def add(self, int64_t serial, rect, outline, uint32_t layers, bint moving):
        """Add a static or a platform."""
        cdef double[8] values = outline
        cdef Shape shape
        fit(&shape, <Outline*>values, box_of(rect[0], rect[1], rect[2], rect[3]))
        shape.source, shape.layers, shape.moving = serial, layers, moving
        self.has_loose = True
        (self.platforms if moving else self.statics).add(shape)

    def remove(self, int64_t serial, bint moving):
        (self.platforms if moving else self.statics).remove(serial)

    def outlines_in(self, double x, double y, double width, double height):
        """For pictures: (corners clockwise from the top left, kind, moving) of each shape."""
        cdef Shape shape
        cdef Found found = shapes_near(self, grown(box_of(x, y, width, height), 1, 1), 0xFFFFFFFF)
        return [
            (corners_of(&shape), shape.kind, bool(shape.moving))
            for shape in found.shapes[:found.count] if shape.source != EDGE
        ]

    cdef inline int search(self, const Box* region, uint32_t mask) except -1:
        cdef Py_ssize_t number
        self.found.count = self.kinds = self.focused = 0
        for number in range(self.sheet_count):
            if self.sheets[number].layers & mask:
                self.kinds |= collect_tiles(&self.sheets[number], region, &self.found)
        if self.has_loose:
            self.collect_loose(region[0], mask)
        return 0

    cdef int gather(self, const Mover* mover, const Box* centers) except -1:
        """Fill `found` for `obstacles`."""
        cdef Box region = grown(centers[0], mover.half.x, mover.half.y)
        self.search(&region, mover.mask)
        cdef Found found = last_found(self)
        cdef Py_ssize_t number = 0
        cdef Shape* shape
        cdef bint joinable = False
        while number < found.count:
            shape = &found.shapes[number]
            if shape.source == mover.ignored or (mover.dropping and can_recede(shape)):
                found.count -= 1
                shape[0] = found.shapes[found.count]
                continue
            joinable |= shape.kind == LADDER or (shape.kind == ONE_WAY and shape.run != 0)
            number += 1
        if joinable:
            join_ladders(found)
        for number in range(found.count):
            found.shapes[number].box = grown(found.shapes[number].box, mover.half.x, mover.half.y)
        if joinable:
            join_ramps(found)
        self.found.count = found.count * shape_items()
        return 0

    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept:
        cdef Py_ssize_t number
        for number in range(self.sheet_count):
            if self.sheets[number].layers & mask and meets(self.sheets[number].bounds, region):
                return True
        return False

    cdef bint meets_loose(self, Box region, uint32_t mask) except -1:
        """Whether a region meets an edge, a static or a platform."""
        self.found.count = self.focused = 0
        self.collect_loose(region, mask)
        return self.found.count > 0

    cdef inline int collect_loose(self, Box region, uint32_t mask) except -1:
        cdef int64_t beyond = 16 * farthest()
        cdef Box inner = self.interior
        if self.statics.shapes.count:
            self.statics.collect(region, mask, &self.found)
        if self.platforms.shapes.count:
            self.platforms.collect(region, mask, &self.found)
        if region.left < inner.left:
            add_edge(&self.found, Box(-beyond, -beyond, inner.left, beyond))
        if region.right > inner.right:
            add_edge(&self.found, Box(inner.right, -beyond, beyond, beyond))
        if region.top < inner.top:
            add_edge(&self.found, Box(-beyond, -beyond, beyond, inner.top))
        if region.bottom > inner.bottom:
            add_edge(&self.found, Box(-beyond, inner.bottom, beyond, beyond))
        return 0


cdef list corners_of(const Shape* shape):
    cdef int64_t left = shape.box.left, right = shape.box.right
    corners = (
        (left, top_at(shape, left)),
        (right, top_at(shape, right)),
        (right, bottom_at(shape, right)),
        (left, bottom_at(shape, left)),
    )
    return [(to_units(x), to_units(y)) for x, y in corners]


cdef Box interior_of(list layers, sides) except *:
    cdef int64_t[4] edges
    cdef Tiles tiles
    for side, name in enumerate(SIDES):
        outwards = -1 if side < 2 else 1
        edges[side] = outwards * 16 * farthest()
        if name in sides:
            edges[side] = outwards * max(
                [outwards * (<int64_t*>&tiles.sheet.bounds)[side] for tiles in layers]
            )
    return Box(edges[0], edges[1], edges[2], edges[3])


cdef int add_edge(IntVector* found, Box box) except -1:
    make_plain(new_shape(found), box, SOLID)
    return 0


cdef inline int collect_tiles(const TileGrid* sheet, const Box* region, IntVector* found) except -1:
    """Append the shapes of the tiles under a region, and return their kinds ORed."""
    cdef Box cells = cells_under(sheet, region[0]), frame
    cdef int64_t column, row, index
    cdef int kind, kinds = 0, outline
    cdef Shape* shape
    for row in range(cells.top, cells.bottom):
        for column in range(cells.left, cells.right):
            index = row * sheet.columns.count + column
            kind = sheet.kinds[index]
            if not kind:
                continue
            kinds |= kind
            frame = frame_of(sheet, column, row)
            if kind != OTHER_TILE:
                shape = new_shape(found)
                make_plain(shape, frame, ONE_WAY if kind == ONE_WAY_TILE else SOLID)
                shape.source, shape.cell = sheet.serial, index
                continue
            for outline in range(
                sheet.starts[sheet.forms[index]], sheet.starts[sheet.forms[index] + 1]
            ):
                shape = new_shape(found)
                fit(shape, &sheet.outlines[outline], frame)
                shape.source, shape.cell = sheet.serial, index
    return kinds


cdef void join_ladders(Found found) noexcept:
    """A ladder's top is no floor where another ladder stands on it."""
    cdef Shape* lower
    cdef const Shape* upper
    for lower in found.shapes[:found.count]:
        if lower.kind == LADDER:
            for upper in found.shapes[:found.count]:
                if upper.kind >= LADDER and upper.box.top < lower.box.top <= upper.box.bottom and (
                    upper.box.left < lower.box.right and lower.box.left < upper.box.right
                ):
                    lower.kind = RUNGS


cdef void join_ramps(Found found) noexcept:
    """A grown one-way slope has a ledge at its peak, but not where another slope continues it."""
    cdef Shape* lower
    cdef const Shape* upper
    cdef int64_t crest
    for lower in found.shapes[:found.count]:
        if lower.kind != ONE_WAY or not lower.run:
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


cdef int64_t tile_of(Scene scene, int64_t source, int64_t cell) except? -1:
    return 0 if cell == NO_CELL else (<Tiles>scene.layers[source]).sheet.ids[cell]
