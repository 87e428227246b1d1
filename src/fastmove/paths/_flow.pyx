"""Flow fields: a flood from the goals, turned into the arrays that users read."""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int8_t

from fastmove._base.arrays cimport address
from fastmove.paths._atlas cimport Atlas
from fastmove.paths._cells cimport Cell, CellList, Size, inside, read_cell, read_cells
from fastmove.paths._chart cimport Chart
from fastmove.paths._costs cimport Costs
from fastmove.paths._flood cimport DONE, Flood
from fastmove.paths._moves cimport step_x, step_y
from fastmove.paths._queries cimport read_agent_size

import numpy as np


def flow_from(Atlas atlas not None, goals, agent_size):
    """The map's version, and the distance and direction arrays."""
    cdef CellList ends = read_cells("goals", goals, atlas.size)
    cdef int side = read_agent_size(agent_size)
    cdef Flood flood = Flood(atlas.size.width, atlas.size.height)
    cdef Chart chart
    with atlas.lock:
        chart = atlas.square_chart(side)
        flood.start(&chart.terrain.board, atlas.costs.tariff, ends.cells)
        flood.finish()
        return atlas.version, distances(flood, atlas.costs), directions(flood)


cdef object distances(Flood flood, Costs costs):
    distance = np.empty(flood.units.shape)
    cdef double* values = <double*>address(distance)
    cdef Py_ssize_t index
    for index in range(distance.size):
        values[index] = (
            INFINITY if flood.unit_data[index] == INT64_MAX
            else costs.from_units(flood.unit_data[index])
        )
    return distance


cdef object directions(Flood flood):
    direction = np.empty((*flood.units.shape, 2), dtype=np.int8)
    cdef int8_t* steps = <int8_t*>address(direction)
    cdef Py_ssize_t index
    for index in range(flood.units.size):
        steps[2 * index] = -step_x(flood.arrival_data[index] & ~DONE)
        steps[2 * index + 1] = -step_y(flood.arrival_data[index] & ~DONE)
    return direction


def follow(const int8_t[:, :, ::1] direction not None, start):
    """The cells from `start` to where the directions end."""
    cdef Size size = Size(direction.shape[1], direction.shape[0])
    cdef Cell cell = read_cell("cell", start, size), step
    cells = []
    while (
        direction.shape[2] == 2
        and inside(size, cell.x, cell.y)
        and len(cells) < 2 * size.width * size.height
    ):
        cells += (cell.x, cell.y)
        step = Cell(direction[cell.y, cell.x, 0], direction[cell.y, cell.x, 1])
        if step.x == step.y == 0:
            return CellList(cells).array
        cell = Cell(cell.x + step.x, cell.y + step.y)
    raise ValueError("this flow field is damaged: its directions lead to no goal")
