"""Reads cells from Python: whole numbers, in (x, y) order, inside the grid."""

cimport cython
from cpython.long cimport PyLong_AsLongAndOverflow
from libc.stdint cimport uint8_t

from fastmove._base.arrays cimport address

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
        return cells_in_mask(value.view(np.uint8))
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "iu":
        value = np.array(value)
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
    checked = []
    for row in rows:
        cell = read_cell(name, row, size)
        checked += (cell.x, cell.y)
    return CellList(checked)


cdef CellList cells_in_mask(const uint8_t[:, :] mask):
    cdef CellList listed = CellList(np.empty((np.count_nonzero(mask) + 1, 2), dtype=np.int32))
    cdef Cell* cells = <Cell*>listed.cells.items
    cdef Py_ssize_t count = 0, most = listed.cells.count - 1
    cdef int32_t x, y
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            cells[count] = Cell(x, y)  # into the spare row, at worst
            count += (mask[y, x] != 0) & (count < most)
    listed.array, listed.cells.count = listed.array[:count], count
    return listed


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
