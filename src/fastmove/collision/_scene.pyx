"""All the shapes of a world, and the search for those near a box."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport release
from fastmove.collision._lattice cimport box_of, farthest, grown, meets, rect_of
from fastmove.collision._shelf cimport new_shape, shape_count, shapes_of
from fastmove.collision._surface cimport (
    EDGE, LADDER, NO_CELL, ONE_WAY, RUNGS, SOLID, Outline, crest_of, fitted
)
from fastmove.collision._tiles cimport ONE_WAY_TILE, OTHER_TILE, Tiles, cells_under, frame_of

import numpy as np

SIDES = ("left", "top", "right", "bottom")


@cython.final
cdef class Scene:
    def __cinit__(self, list layers, sides):
        """`sides` names the edges of the layers' extent that are walls."""
        cdef Tiles tiles
        cdef Spot size
        self.layers = layers
        self.statics, self.platforms = Shelf(False), Shelf(True)
        self.sheet_array = np.zeros((len(layers), sizeof(Sheet)), dtype=np.uint8)
        self.sheets = <Sheet*>address(self.sheet_array)
        self.version = 1
        for serial, tiles in enumerate(layers):
            if tiles.sheet.layers:
                self.sheets[self.sheet_count] = tiles.sheet
                self.sheets[self.sheet_count].serial = serial
                self.sheet_count += 1
        for tiles in layers:
            if tiles.sheet.layers or not self.sheet_count:
                size = Spot(<int64_t>tiles.sheet.columns.size, <int64_t>tiles.sheet.rows.size)
                self.tile.x = min(self.tile.x or size.x, size.x)
                self.tile.y = min(self.tile.y or size.y, size.y)
        self.interior = interior_of(layers, sides)
        self.has_loose = bool(sides)

    def __dealloc__(self):
        release(&self.found)

    def add(self, int64_t serial, rect, outline, uint32_t layers, bint moving):
        """Add a static or a platform."""
        cdef double[8] values = outline
        cdef Shape shape = fitted(<Outline*>values, box_of(rect[0], rect[1], rect[2], rect[3]))
        shape.source, shape.layers, shape.moving = serial, layers, moving
        self.has_loose = True
        (self.platforms if moving else self.statics).add(shape)

    def remove(self, int64_t serial, bint moving):
        (self.platforms if moving else self.statics).remove(serial)

    def shapes_in(self, double x, double y, double width, double height):
        """For pictures: (rect, cut width, cut height, cut left, cut top, kind) of each shape."""
        cdef Found found = self.search(grown(box_of(x, y, width, height), 1, 1), 0xFFFFFFFF)
        return [
            (rect_of(shape.box), *rect_of(Box(0, 0, shape.run, shape.rise))[2:],
             bool(shape.cut_left), bool(shape.cut_top), shape.kind)
            for shape in found.shapes[:found.count] if shape.source != EDGE
        ]

    cdef Found search(self, Box region, uint32_t mask) except *:
        """The shapes that meet a region, and perhaps some near it."""
        cdef int kinds = 0
        cdef Py_ssize_t number
        self.found.count = 0
        for number in range(self.sheet_count):
            if self.sheets[number].layers & mask:
                kinds |= collect_tiles(&self.sheets[number], region, &self.found)
        self.collect_loose(region, mask)
        return Found(shapes_of(&self.found), shape_count(&self.found), kinds)

    cdef Found obstacles(self, const Mover* mover, Box centers) except *:
        """The shapes that a mover centred anywhere in `centers` could overlap, grown by its size."""
        cdef Found found = self.search(grown(centers, mover.half.x, mover.half.y), mover.mask)
        cdef Py_ssize_t number = 0
        cdef Shape* shape
        cdef bint joinable = False
        while number < found.count:
            shape = &found.shapes[number]
            if shape.source == mover.ignored or (
                mover.dropping and shape.kind == ONE_WAY and shape.run
            ):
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
        return found

    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept:
        cdef Py_ssize_t number
        for number in range(self.sheet_count):
            if self.sheets[number].layers & mask and meets(self.sheets[number].bounds, region):
                return True
        return False

    cdef bint meets_loose(self, Box region, uint32_t mask) except -1:
        """Whether a region meets an edge, a static or a platform."""
        self.found.count = 0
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
            add_plain(&self.found, Box(-beyond, -beyond, inner.left, beyond), SOLID)
        if region.right > inner.right:
            add_plain(&self.found, Box(inner.right, -beyond, beyond, beyond), SOLID)
        if region.top < inner.top:
            add_plain(&self.found, Box(-beyond, -beyond, beyond, inner.top), SOLID)
        if region.bottom > inner.bottom:
            add_plain(&self.found, Box(-beyond, inner.bottom, beyond, beyond), SOLID)
        return 0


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


cdef inline Shape* add_plain(Vector* found, Box box, int kind) except NULL:
    cdef Shape* shape = new_shape(found)
    shape[0] = Shape(box, 0, 0, EDGE, NO_CELL, 0, kind, False, True, False, 0)
    return shape


cdef inline int collect_tiles(const Sheet* sheet, Box region, Vector* found) except -1:
    """Append the shapes of the tiles under a region, and return their kinds ORed."""
    cdef Box cells = cells_under(sheet, region), frame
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
                shape = add_plain(found, frame, ONE_WAY if kind == ONE_WAY_TILE else SOLID)
                shape.source, shape.cell = sheet.serial, index
                continue
            for outline in range(
                sheet.starts[sheet.forms[index]], sheet.starts[sheet.forms[index] + 1]
            ):
                shape = new_shape(found)
                shape[0] = fitted(&sheet.outlines[outline], frame)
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
