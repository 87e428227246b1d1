"""All the shapes of a world: its tile layers, statics, platforms, bodies and bounded edges."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport highest_bit
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, box_of, meets, to_units
from fastmove.collision.scene._shape cimport Outline, Shape, fit_outline
from fastmove.collision.scene._tiles cimport Tiles

import numpy as np

SIDES = ("left", "top", "right", "bottom")

cdef enum:
    CACHED_CELLS = 1 << 17  # a layer with more cells than this is worth prefetching
    PLAIN_TILE = 16 * FIXED_ONE  # for a scene with no layers


@cython.final
cdef class Scene:
    def __cinit__(self, list layers, sides):
        """`sides` names the edges of the layers' extent that are walls."""
        cdef Tiles tiles
        cdef FixedVec size
        self.layers = layers
        self.statics, self.platforms = RTree(), RTree()
        self.tile_grid_array = np.zeros((len(layers), sizeof(TileGrid)), dtype=np.uint8)
        self.tile_grids = <TileGrid*>address(self.tile_grid_array)
        self.version = 1
        for serial, tiles in enumerate(layers):
            if tiles.grid.layers:
                self.tile_grids[self.tile_grid_count] = tiles.grid
                self.tile_grids[self.tile_grid_count].serial = serial
                self.tile_grid_count += 1
        for tiles in layers:
            if tiles.grid.layers or not self.tile_grid_count:
                size = FixedVec(<int64_t>tiles.grid.columns.size, <int64_t>tiles.grid.rows.size)
                self.tile.x = min(self.tile.x or size.x, size.x)
                self.tile.y = min(self.tile.y or size.y, size.y)
        self.solid_bodies = BodyGrid(0, True)
        self.other_bodies = BodyGrid(highest_bit(self.tile.x or PLAIN_TILE) + 1, False)
        self.has_level_rows = have_level_rows(self.tile_grids, self.tile_grid_count)
        self.interior = interior_of(layers, sides)
        self.has_off_grid = bool(sides)
        self.max_tile_move = Point(self.tile.x - 1, self.tile.y - 1)
        self.max_tile_center = to_units(max_coordinate() - max(self.tile.x, self.tile.y))
        self.is_large = self.tile_grid_count and (
            self.tile_grids.columns.count * self.tile_grids.rows.count > CACHED_CELLS
        )

    def fixed_part(self, sides):
        """A scene that shares these tiles and statics, and has no platforms or bodies."""
        cdef Scene fixed = Scene(self.layers, sides)
        fixed.statics = self.statics
        return fixed

    def follow(self, Scene whole not None):
        """Call this on a fixed part after the whole has changed, and before using it."""
        self.has_off_grid |= whole.statics.shapes.count != 0
        self.version += 1

    def add(self, int64_t serial, rect, outline, uint32_t layers, bint moving):
        """Add a static or a platform."""
        cdef double[9] values = outline
        cdef Shape shape
        fit_outline(&shape, <Outline*>values, box_of(rect[0], rect[1], rect[2], rect[3]))
        shape.source, shape.layers, shape.moving = serial, layers, moving
        self.has_off_grid = True
        self.has_moving |= moving
        (self.platforms if moving else self.statics).add(shape)

    def remove(self, int64_t serial, bint moving):
        (self.platforms if moving else self.statics).remove(serial)

    def set_layers(self, int64_t serial, uint32_t layers, bint moving):
        (self.platforms if moving else self.statics).find(serial).layers = layers

    def place_platform(self, int64_t serial, rect):
        self.platforms.move(serial, box_of(rect[0], rect[1], rect[2], rect[3]))

    cdef bint meets_layer(self, Box region, uint32_t mask) noexcept:
        cdef const TileGrid* grid
        for grid in self.tile_grids[:self.tile_grid_count]:
            if grid.layers & mask and meets(grid.bounds, region):
                return True
        return False

    cdef int64_t tile_id(self, int64_t source, int64_t cell) except? -1:
        """The id in a cell of a layer, or 0 for any other source."""
        return (<Tiles>self.layers[source]).grid.ids[cell] if 0 <= source < len(self.layers) else 0


cdef bint have_level_rows(const TileGrid* grids, Py_ssize_t count) noexcept:
    cdef const TileGrid* grid
    for grid in grids[1:count]:
        if grid.rows.origin != grids.rows.origin or grid.rows.size != grids.rows.size:
            return False
    return True


cdef Box interior_of(list layers, sides) except *:
    cdef int64_t[4] edges
    cdef Tiles tiles
    for side, name in enumerate(SIDES):
        outwards = -1 if side < 2 else 1
        edges[side] = outwards * unreachable()
        if name in sides:
            edges[side] = outwards * max(
                [outwards * (<int64_t*>&tiles.grid.bounds)[side] for tiles in layers]
            )
    return Box(edges[0], edges[1], edges[2], edges[3])
