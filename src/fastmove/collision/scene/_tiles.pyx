"""The cells of one tile layer, as the kernels read them."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.bits cimport lowest_bit
from fastmove.collision.scene._fixed_point cimport PER_UNIT, box_of

import numpy as np

from fastmove.collision import shapes


@cython.final
cdef class Tiles:
    def __cinit__(self, ids, forms, list form_shapes, tile_size, origin, uint32_t layers):
        """`forms` gives each cell's place in `form_shapes`, a list of tuples of shapes."""
        cdef TileGrid* sheet = &self.sheet
        plain = {(): 0, (shapes.SOLID,): SOLID_TILE, (shapes.ONE_WAY,): ONE_WAY_TILE}
        kinds = [plain.get(form, OTHER_TILE) for form in form_shapes]
        self.kind_of_form = np.array(kinds, dtype=np.uint8)
        self.starts = np.cumsum([0, *map(len, form_shapes)], dtype=np.int32)
        self.outlines = np.array([shape.outline() for form in form_shapes for shape in form], float)
        self.ids = np.array(ids, dtype=np.int64, order="C")
        self.forms = np.array(forms, dtype=np.uint16, order="C")
        self.kinds = self.kind_of_form[self.forms]

        sheet.columns = new_ruler(origin[0], tile_size[0], ids.shape[1])
        sheet.rows = new_ruler(origin[1], tile_size[1], ids.shape[0])
        sheet.bounds = Box(
            edge_of(&sheet.columns, 0),
            edge_of(&sheet.rows, 0),
            edge_of(&sheet.columns, sheet.columns.count),
            edge_of(&sheet.rows, sheet.rows.count),
        )
        sheet.layers = layers if len(self.outlines) else 0
        sheet.kinds = <uint8_t*>address(self.kinds)
        sheet.forms = <uint16_t*>address(self.forms)
        sheet.ids = <int64_t*>address(self.ids)
        sheet.starts = <int32_t*>address(self.starts)
        sheet.outlines = <Outline*>address(self.outlines)

    def set(self, int x, int y, int64_t id, uint16_t form):
        """Change a cell, and say whether that changed its shape."""
        changed = self.forms[y, x] != form
        self.kinds[y, x] = self.kind_of_form[form]
        self.forms[y, x], self.ids[y, x] = form, id
        return bool(changed)

    def cells_in(self, double x, double y, double width, double height):
        """The columns and the rows that a rect overlaps."""
        cdef Box cells = cells_under(&self.sheet, box_of(x, y, width, height))
        return range(cells.left, cells.right), range(cells.top, cells.bottom)


cdef TileAxis new_ruler(double origin, double size, int32_t count) noexcept:
    cdef TileAxis ruler = TileAxis(origin * PER_UNIT, size * PER_UNIT, count, False, 0, 0, 0, 0)
    ruler.whole_origin, ruler.whole_size = <int64_t>ruler.origin, <int64_t>ruler.size
    ruler.shift = lowest_bit(ruler.whole_size)
    cdef int64_t factor = ruler.whole_size >> ruler.shift
    ruler.reciprocal = ((<int64_t>1 << 32) + factor // 2) // factor
    # Within these bounds cell_at is exact over 2^16 cells, and overflows nowhere in the world.
    ruler.simple = (
        ruler.whole_origin == ruler.origin and ruler.whole_size == ruler.size
        and factor < 256 and size >= 0.25
    )
    return ruler
