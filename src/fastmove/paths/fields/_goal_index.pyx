"""Labels each cell of a flow field with the goal at which its directions end."""

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t, int8_t

from fastmove.paths.map._cells cimport CellList, Size, index_of


ctypedef fused Offset:
    int8_t
    int16_t


cdef enum:
    NO_GOAL = -1
    UNKNOWN = -2


def label_by_goal(
    const double[:, ::1] distance not None, const Offset[:, :, ::1] direction not None,
    CellList goals not None, const double[::1] values, int32_t[:, ::1] goal_index not None,
):
    cdef Size size = Size(distance.shape[1], distance.shape[0])
    cdef int64_t index, count = size.width * size.height
    if (direction.shape[0], direction.shape[1], direction.shape[2], *goal_index.base.shape) != (
        size.height, size.width, 2, size.height, size.width
    ):
        raise ValueError("this flow field is damaged: its arrays differ in shape")
    cdef const double* costs = &distance[0, 0]
    cdef const Offset* steps = &direction[0, 0, 0]
    cdef int32_t* labels = &goal_index[0, 0]
    cdef int32_t number, reached = 0 if goals.cells.count == 1 else UNKNOWN
    for index in range(count):
        labels[index] = reached if costs[index] < INFINITY else NO_GOAL
    if reached != UNKNOWN:
        return
    for number in range(goals.cells.count):  # of several on one cell, the first of the least value
        index = index_of(size, goals.cells.items[number])
        if steps[2 * index] == steps[2 * index + 1] == 0 and (
            labels[index] == UNKNOWN
            or labels[index] >= 0 and values is not None and values[number] < values[labels[index]]
        ):
            labels[index] = number
    with nogil:
        for index in range(count):
            if labels[index] == UNKNOWN:
                label_way(steps, size, index, labels)


cdef inline int label_way(
    const Offset* steps, Size size, int64_t first, int32_t* labels
) except -1 nogil:
    """Follow the directions to a cell that has a label, and then again to hand it out."""
    cdef int64_t index = first, left, count = size.width * size.height
    for left in range(count, -1, -1):
        index += steps[2 * index] + steps[2 * index + 1] * size.width
        if not (left and 0 <= index < count):
            with gil:
                raise ValueError("this flow field is damaged: its directions lead to no goal")
        if labels[index] != UNKNOWN:
            break
    while first != index:
        labels[first] = labels[index]
        first += steps[2 * first] + steps[2 * first + 1] * size.width
    return 0
