"""Reads cells from Python: whole numbers, in (x, y) order, inside the grid."""

cimport cython
from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.number cimport PyNumber_Index
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_vector

import numbers

import numpy as np

from fastmove._base import checks

cdef object ndarray = np.ndarray, empty = np.empty
cdef object INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)


@cython.final
cdef class CellList:
    """Checked cells, in an array of their own."""

    def __cinit__(self, cells=None):
        if cells is not None:
            adopt(self, np.array(cells, INT32, order="C").reshape(-1, 2))


cdef CellList adopt(CellList listed, object array):
    listed.array, listed.cells = array, Cells(<Cell*>address(array), len(array))
    return listed


cdef CellList unfilled(Py_ssize_t count):
    return adopt(CellList.__new__(CellList), empty((count, 2), INT32))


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
    cdef CellList listed
    if is_plain_cell(value):
        return read_rows(name, [value], size)
    if type(value) is tuple and not value:
        return NO_CELLS
    if isinstance(value, ndarray):
        if value.dtype.kind == "b":
            if value.shape != (size.height, size.width):
                raise ValueError(
                    f"{name} is a mask of shape {value.shape}, not {(size.height, size.width)}"
                )
            return cells_in_mask(np.ascontiguousarray(checks.filled(value, False)), size)
        if value.shape == (2,) and value.dtype.kind in "iu":
            return read_rows(name, [value], size)
        if value.shape[1:] == (2,) and value.dtype.kind in "iu":
            value = checks.array(name, value)
            listed = cells_in_array(value.astype(INT64, "C"), size)
            if listed is not None:
                return listed
    if type(value) is not list and (isinstance(value, (str, bytes)) or not np.iterable(value)):
        raise TypeError(f"{name} must be an (x, y) cell or some cells, not {checks.show(value)}")
    cdef list rows = list(value)
    if not rows:
        return NO_CELLS
    if type(rows[0]) is int or (type(rows[0]) is not tuple and is_number(rows[0])):
        return read_rows(name, [value], size)
    if isinstance(rows[0], ndarray) and rows[0].size > 2:
        raise ValueError(
            f"{name} must be (x, y) cells or a boolean mask, not rows of {rows[0].size} numbers: "
            "pass `mask != 0` for a mask of numbers, and the mask itself for `np.nonzero(mask)`"
        )
    return read_rows(name, rows, size)


cdef inline bint is_number(object value) except -1:
    return isinstance(value, numbers.Number) or (isinstance(value, ndarray) and value.ndim == 0)


cdef CellList read_rows(str name, list rows, Size size):
    cdef CellList listed = unfilled(len(rows))
    cdef Py_ssize_t number
    for number in range(listed.cells.count):
        (<Cell*>listed.cells.items)[number] = read_cell(name, rows[number], size)
    return listed


cdef CellList cells_in_array(object array, Size size):
    """From contiguous int64 pairs. None if one is outside the grid."""
    cdef const int64_t* pairs = <const int64_t*>address(array)
    cdef CellList listed = unfilled(len(array))
    cdef Py_ssize_t number
    for number in range(listed.cells.count):
        if not inside(size, pairs[0], pairs[1]):
            return None
        (<Cell*>listed.cells.items)[number] = Cell(pairs[0], pairs[1])
        pairs += 2
    return listed


cdef CellList cells_in_mask(object mask, Size size):
    cdef Vector cells = Vector(NULL, 0, 0)
    cdef CellList listed
    try:
        reserve(&cells, np.count_nonzero(mask) + size.width, sizeof(Cell))
        append_masked(&cells, <const uint8_t*>address(mask), size)
        listed = unfilled(cells.count)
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
    if is_plain_cell(value):
        return value
    if type(value) is ndarray and value.shape == (2,) and value.dtype.kind in "iu":
        return tuple(value.tolist())  # much quicker than iterating over it
    x, y = checks.items(name, value, 2, "an (x, y) cell")
    try:
        return PyNumber_Index(x), PyNumber_Index(y)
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
