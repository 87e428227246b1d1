"""The edits of a Grid. Each checks its arguments, and with plain ones makes no array."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from fastmove._base.arrays cimport address
from fastmove.paths._navmap cimport NavMap, Writes
from fastmove.paths._queries cimport read_one_or_many
from fastmove.paths.map._cells cimport Cell, Cells, Size, read_cells, same_cell
from fastmove.paths.map._hexes cimport SQUARES, Layout, hex_distance
from fastmove.paths.map._journal cimport COST, LINK, STEP, WALL, EditKind

import numpy as np

from fastmove._base import checks, limits
from fastmove.paths import inputs

cdef object NUMPY_BOOL = np.bool_
cdef tuple NUMBERS = (float, np.float32, np.int32, np.int64, np.uint8)  # as read from usual arrays
cdef double MAX_COST = limits.MAX_COST


cdef struct Arguments:
    Writes writes
    Cell ends[2]  # where `writes` points, if it has one cell or pair
    double value  # and if it has one value for all


def set_walkable(NavMap nav_map not None, cells, value):
    cdef Arguments arguments
    owner = read_places(&arguments, WALL, nav_map.size, cells)
    value = read_flags(&arguments, "value", value)
    nav_map.edit(arguments.writes, (owner, value))


def set_cost(NavMap nav_map not None, cells, cost):
    cdef Arguments arguments
    owner = read_places(&arguments, COST, nav_map.size, cells)
    if not is_plain_cost(cost):
        if owner is None:
            owner = read_cells("cells", cells, nav_map.size)
        cost = inputs.costs_for(owner.array, cost)
    nav_map.edit(point_at_values(&arguments, cost), (owner, cost))


def set_step(NavMap nav_map not None, a, b, is_open, both_ways):
    cdef Arguments arguments
    cdef Py_ssize_t number
    owners = read_pairs(&arguments, STEP, nav_map.size, a, b, both_ways)
    owners = owners, read_flags(&arguments, "open", is_open)
    for number in range(arguments.writes.count):
        check_neighbours(
            nav_map.terrain.passages.layout,
            arguments.writes.cells[number],
            arguments.writes.others[number],
        )
    nav_map.edit(arguments.writes, owners)


def set_link(NavMap nav_map not None, a, b, cost, both_ways):
    cdef Arguments arguments
    cdef Py_ssize_t number
    cdef Cell cell
    owners = read_pairs(&arguments, LINK, nav_map.size, a, b, both_ways)
    for number in range(arguments.writes.count):
        cell = arguments.writes.cells[number]
        if same_cell(cell, arguments.writes.others[number]):
            raise ValueError(f"a link joins two cells, not {cell.x, cell.y} to itself")
    if cost is None:
        cost = INFINITY
    elif not is_plain_cost(cost):
        cost = checks.numbers_for("cost", cost, arguments.writes.count, 0, limits.MAX_COST)
        cost = np.array(cost, np.float64, order="C")
    nav_map.edit(point_at_values(&arguments, cost), (owners, cost))


cdef object read_places(Arguments* arguments, EditKind kind, Size size, object value):
    cdef Cells cells
    owner = read_one_or_many("cells", value, size, &arguments.ends[0], &cells)
    arguments.writes = Writes(kind, cells.count, cells.items, cells.items, NULL, 0, False)
    return owner


cdef tuple read_pairs(Arguments* arguments, EditKind kind, Size size, a, b, both_ways):
    cdef Cells starts, ends
    first = read_one_or_many("a", a, size, &arguments.ends[0], &starts)
    second = read_one_or_many("b", b, size, &arguments.ends[1], &ends)
    if starts.count != ends.count:
        raise ValueError(
            f"a has {starts.count} cells and b has {ends.count}; give as many of each"
        )
    if type(both_ways) is not bool:
        both_ways = checks.flag("both_ways", both_ways)
    arguments.writes = Writes(kind, starts.count, starts.items, ends.items, NULL, 0, both_ways)
    return first, second


cdef object read_flags(Arguments* arguments, str name, object is_open):
    if type(is_open) is bool or type(is_open) is NUMPY_BOOL:
        closed = 0.0 if is_open else 1.0
    else:
        flags = checks.flags_for(name, is_open, arguments.writes.count, "cell")
        closed = np.logical_not(flags).astype(np.float64)
    point_at_values(arguments, closed)
    return closed


cdef inline bint is_plain_cost(object cost) except -1:
    if type(cost) is int:
        return 0 <= cost <= MAX_COST
    return isinstance(cost, NUMBERS) and 0 <= <double>cost <= MAX_COST


cdef Writes point_at_values(Arguments* arguments, object values) except *:
    """`values` is one number for all, or a float64 array of one each."""
    if type(values) is int or isinstance(values, NUMBERS):
        arguments.value = values
        arguments.writes.values, arguments.writes.value_stride = &arguments.value, 0
    else:
        arguments.writes.values, arguments.writes.value_stride = <double*>address(values), 1
    return arguments.writes


cdef int check_neighbours(Layout layout, Cell first, Cell second) except -1:
    cdef int32_t steps = abs(first.x - second.x) + abs(first.y - second.y)
    if (steps if layout == SQUARES else hex_distance(layout, first, second)) != 1:
        raise ValueError(
            f"cells {first.x, first.y} and {second.x, second.y} do not share a side; "
            "a diagonal closes with the straight steps round it, and set_link joins any two cells"
        )
    return 0
