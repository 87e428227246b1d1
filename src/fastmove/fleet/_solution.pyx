"""Turns the kernels' solution, a cell index for each turn and moving agent, into a `Plan`'s."""

from libc.stdint cimport int32_t, int64_t

from fastmove.paths.map._cells cimport Cell, Size, cell_of

import numpy as np


def expand(
    const int32_t[:, ::1] solution not None, const int64_t[::1] ids not None, present, int width
):
    """(x, y) by turn for every row of `present`; and the turn of the last move of each of `ids`."""
    result = np.repeat(present[np.newaxis], solution.shape[0], axis=0)
    last_moves = np.zeros(len(ids), np.int64)
    cdef int32_t[:, :, ::1] cells = result
    cdef int64_t[::1] last = last_moves
    cdef Size size = Size(width, 0)
    cdef Py_ssize_t turn, agent
    for turn in range(1, solution.shape[0]):
        for agent in range(solution.shape[1]):
            (<Cell*>&cells[turn, ids[agent], 0])[0] = cell_of(size, solution[turn, agent])
            if solution[turn, agent] != solution[turn - 1, agent]:
                last[agent] = turn
    return result, last_moves
