"""Which cells of a grid no solid tile or static overlaps."""

from libc.stdint cimport uint8_t, uint32_t

from fastmove.collision._lattice cimport Box, grown
from fastmove.collision._scene cimport Found, Scene, shapes_near
from fastmove.collision._surface cimport EDGE, SOLID, Shape, overlaps
from fastmove.collision._tiles cimport Ruler, edge_of, new_ruler

import numpy as np


def open_cells(Scene scene not None, uint32_t mask, origin, cell_size, columns, rows):
    """Booleans, indexed [y, x], for a range of `rows` and one of `columns`."""
    cdef Ruler across = new_ruler(origin[0], cell_size[0], 0)
    cdef Ruler down = new_ruler(origin[1], cell_size[1], 0)
    cdef int left = columns.start, top = rows.start, x, y
    cdef Box cell
    walkable = np.empty((len(rows), len(columns)), dtype=np.bool_)
    cdef uint8_t[:, ::1] cells = walkable.view(np.uint8)
    for y in range(top, rows.stop):
        for x in range(left, columns.stop):
            cell.left, cell.right = edge_of(&across, x), edge_of(&across, x + 1)
            cell.top, cell.bottom = edge_of(&down, y), edge_of(&down, y + 1)
            cells[y - top, x - left] = is_open(scene, mask, cell)
    return walkable


cdef bint is_open(Scene scene, uint32_t mask, Box cell) except -1:
    cdef Found found = shapes_near(scene, grown(cell, 1, 1), mask)
    cdef Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and not shape.moving and shape.source != EDGE:
            # A line along the border of two cells overlaps neither, yet parts them: close one.
            shape.box.right = max(shape.box.right, shape.box.left + 1)
            shape.box.bottom = max(shape.box.bottom, shape.box.top + 1)
            if overlaps(shape, cell):
                return False
    return True
