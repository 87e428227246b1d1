"""The cells of one tile layer, as the kernels read them."""

cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.bits cimport lowest_bit
from fastmove._base.checks cimport read_point
from fastmove.collision.scene._fixed_point cimport FIXED_ONE, FixedVec, box_of, to_fixed

import numpy as np

from fastmove.collision import shapes


@cython.final
cdef class Tiles:
    def __cinit__(self, ids, set_numbers, list shape_sets, tile_size, origin, uint32_t layers):
        """`set_numbers` gives each cell's index in `shape_sets`, a list of tuples of shapes."""
        cdef TileGrid* grid = &self.grid
        plain = {(): 0, (shapes.SOLID,): SOLID_TILE, (shapes.ONE_WAY,): ONE_WAY_TILE}
        kinds = [plain.get(shape_set, OTHER_TILE) for shape_set in shape_sets]
        self.kind_of_set = np.array(kinds, dtype=np.uint8)
        self.starts = np.cumsum([0, *map(len, shape_sets)], dtype=np.int32)
        self.outlines = np.array(
            [shape.outline() for shape_set in shape_sets for shape in shape_set], float
        )
        self.ids = np.array(ids, dtype=np.int64, order="C")
        self.set_numbers = np.array(set_numbers, dtype=np.uint16, order="C")
        self.kinds = kinds_of(self.set_numbers, self.kind_of_set)

        grid.columns = new_tile_axis(origin[0], tile_size[0], ids.shape[1])
        grid.rows = new_tile_axis(origin[1], tile_size[1], ids.shape[0])
        grid.bounds = Box(
            edge_of(&grid.columns, 0),
            edge_of(&grid.rows, 0),
            edge_of(&grid.columns, grid.columns.count),
            edge_of(&grid.rows, grid.rows.count),
        )
        grid.layers = layers if len(self.outlines) else 0
        grid.kinds = <uint8_t*>address(self.kinds)
        grid.set_numbers = <uint16_t*>address(self.set_numbers)
        grid.ids = <int64_t*>address(self.ids)
        grid.starts = <int32_t*>address(self.starts)
        grid.outlines = <Outline*>address(self.outlines)

    def tiles_in(self, rect, tile_class, layer):
        """A named tuple of (layer, cell, id) for each cell that a rect overlaps, row by row."""
        left, top, width, height = rect
        if not (width and height):
            return []
        cdef Box cells = cells_under(&self.grid, box_of(left, top, width, height))
        cdef int64_t x, y
        make = tile_class.__base__.__new__  # its own would take three times as long
        return [
            make(tile_class, (layer, (x, y), self.grid.ids[y * self.grid.columns.count + x]))
            for y in range(cells.top, cells.bottom) for x in range(cells.left, cells.right)
        ]

    def cell_at(self, point):
        cdef Point at = read_point("point", point)
        return (
            any_cell_at(&self.grid.columns, to_fixed(at.x)),
            any_cell_at(&self.grid.rows, to_fixed(at.y)),
        )

    def ids_at(self, points, int64_t outside):
        """The id under each of a contiguous array of checked points."""
        result = np.empty(points.shape[:points.ndim - 1], dtype=np.int64)
        cdef const TileGrid* grid = &self.grid
        cdef const Point* places = <Point*>address(points)
        cdef int64_t* ids = <int64_t*>address(result)
        cdef Py_ssize_t count = result.size, number
        cdef Box bounds = grid.bounds
        cdef FixedVec at
        for number in range(count):
            at = FixedVec(to_fixed(places[number].x), to_fixed(places[number].y))
            if bounds.left <= at.x < bounds.right and bounds.top <= at.y < bounds.bottom:
                ids[number] = grid.ids[
                    cell_at(&grid.rows, at.y) * grid.columns.count + cell_at(&grid.columns, at.x)
                ]
            else:
                ids[number] = outside
        return result


def extremes(ids):
    """The least and the greatest of some rows of whole numbers. numpy takes 2 us for each."""
    if ids.dtype != np.int64 or not ids.flags.carray:
        return int(ids.min()), int(ids.max())
    cdef const int64_t* values = <int64_t*>address(ids)
    cdef int64_t least = INT64_MAX, greatest = INT64_MIN
    cdef Py_ssize_t index, count = ids.size
    for index in range(count):
        least, greatest = min(least, values[index]), max(greatest, values[index])
    return least, greatest


cdef int64_t any_cell_at(const TileAxis* axis, int64_t place) noexcept:
    """As `cell_at`, but exact however far off the layer, where its short cut is not."""
    cdef TileAxis general = axis[0]
    general.simple = False
    return cell_at(&general, place)


cdef TileAxis new_tile_axis(double origin, double size, int32_t count) noexcept:
    cdef TileAxis axis = TileAxis(origin * FIXED_ONE, size * FIXED_ONE, count, False, 0, 0, 0, 0)
    axis.whole_origin, axis.whole_size = <int64_t>axis.origin, <int64_t>axis.size
    axis.shift = lowest_bit(axis.whole_size)
    cdef int64_t factor = axis.whole_size >> axis.shift
    axis.reciprocal = ((<int64_t>1 << 32) + factor // 2) // factor
    # Within these bounds cell_at is exact over 2^16 cells, and overflows nowhere in the world.
    axis.simple = (
        axis.whole_origin == axis.origin and axis.whole_size == axis.size
        and factor < 256 and size >= 0.25
    )
    return axis


cdef object kinds_of(const uint16_t[:, ::1] set_numbers, const uint8_t[::1] kind_of_set):
    """numpy would widen each index first, and crashes if it has no memory to do that in."""
    result = np.empty((set_numbers.shape[0], set_numbers.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] kinds = result
    cdef Py_ssize_t x, y
    for y in range(kinds.shape[0]):
        for x in range(kinds.shape[1]):
            kinds[y, x] = kind_of_set[set_numbers[y, x]]
    return result
