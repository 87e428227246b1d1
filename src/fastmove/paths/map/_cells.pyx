"""Reads cells from Python: whole numbers, in (x, y) order, inside the grid."""

cimport cython
from cpython.long cimport PyLong_AsLongAndOverflow
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_vector

import numbers
import operator

import numpy as np

from fastmove._base import checks


@cython.final
cdef class CellList:
    """Checked cells, in an array of their own."""

    def __cinit__(self, cells):
        self.array = np.array(cells, dtype=np.int32, order="C").reshape(-1, 2)
        self.cells = Cells(<Cell*>address(self.array), len(self.array))


cdef CellList NO_CELLS = CellList(())


cdef Cell read_cell(str name, object value, Size size) except *:
    cdef long x, y
    cdef int overflow  # makes the result -1, which is outside
    if is_plain_cell(value):
        x = PyLong_AsLongAndOverflow((<tuple>value)[0], &overflow)
        y = PyLong_AsLongAndOverflow((<tuple>value)[1], &overflow)
        if inside(size, x, y):
            return Cell(x, y)
    first, second = whole_pair(name, value)
    if not (0 <= first < size.width and 0 <= second < size.height):
        raise IndexError(
            f"{name} {checks.show((first, second))} is outside the grid, which is "
            f"{size.width} wide and {size.height} high; cells are (x, y), from (0, 0)"
        )
    return Cell(first, second)


cdef CellList read_cells(str name, object value, Size size):
    """One cell, any collection of cells, or a boolean mask of them."""
    cdef Cell cell
    if type(value) is tuple and not value:
        return NO_CELLS
    if isinstance(value, np.ndarray) and value.dtype == np.bool_:
        if value.shape != (size.height, size.width):
            raise ValueError(
                f"{name} is a mask of shape {value.shape}, not {(size.height, size.width)}"
            )
        return cells_in_mask(np.ascontiguousarray(checks.filled(value, False)), size)
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "iu":
        value = np.array(checks.array(name, value))
        if value.shape[1] == 2 and ((value >= 0) & (value < (size.width, size.height))).all():
            return CellList(value)
    if isinstance(value, (str, bytes)) or not np.iterable(value):
        raise TypeError(f"{name} must be an (x, y) cell or some cells, not {checks.show(value)}")
    rows = list(value)
    if not rows:
        return NO_CELLS
    if isinstance(rows[0], numbers.Number):
        cell = read_cell(name, value, size)
        return CellList((cell.x, cell.y))
    if isinstance(rows[0], np.ndarray) and rows[0].size > 2:
        raise ValueError(
            f"{name} must be (x, y) cells or a boolean mask, not rows of {rows[0].size} numbers: "
            "pass `mask != 0` for a mask of numbers, and the mask itself for `np.nonzero(mask)`"
        )
    checked = []
    for row in rows:
        cell = read_cell(name, row, size)
        checked += (cell.x, cell.y)
    return CellList(checked)


cdef CellList cells_in_mask(object mask, Size size):
    cdef Vector cells = Vector(NULL, 0, 0)
    cdef CellList listed
    try:
        reserve(&cells, np.count_nonzero(mask) + size.width, sizeof(Cell))
        append_masked(&cells, <const uint8_t*>address(mask), size)
        listed = CellList(np.empty((cells.count, 2), dtype=np.int32))
        memcpy(<Cell*>listed.cells.items, cells.items, cells.count * sizeof(Cell))
        return listed
    finally:
        free_vector(&cells)


cdef int append_masked(Vector* cells, const uint8_t* mask, Size size) except -1 nogil:
    """Row by row. Most of a mask is clear, so it is tested a word at a time."""
    cdef int32_t x, y, first
    cdef uint64_t word
    cdef Cell* end
    for y in range(size.height):
        reserve(cells, size.width, sizeof(Cell))
        end = <Cell*>cells.items + cells.count
        for first in range(0, size.width, 8):
            if first + 8 <= size.width:
                memcpy(&word, mask + first, 8)
                if word == 0:
                    continue
            for x in range(first, min(first + 8, size.width)):
                end[0] = Cell(x, y)
                end += mask[x] != 0
        cells.count, mask = end - <Cell*>cells.items, mask + size.width
    return 0


def whole_pair(name, value):
    """A cell of any form as two ints, wherever it lies."""
    x, y = checks.items(name, value, 2, "an (x, y) cell")
    try:
        return operator.index(x), operator.index(y)
    except TypeError:
        raise TypeError(
            f"{name} must be a cell of two ints, not {checks.show(value)}: floats are points, "
            "and a grid's or a layer's cell_at(point) gives the cell under one"
        ) from None


def checked_cell(str name, value, int width, int height):
    cdef Cell cell = read_cell(name, value, Size(width, height))
    return cell.x, cell.y


def checked_cells(str name, value, int width, int height):
    return read_cells(name, value, Size(width, height))
