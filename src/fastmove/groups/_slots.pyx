"""Which places of a layout an agent can stand in."""

from fastmove._base._points cimport Point
from fastmove.groups._ground cimport footprint_of, is_clear, window_at
from fastmove.groups._guide cimport open_point
from fastmove.groups._herd cimport Herd
from fastmove.paths._cells cimport Cell, Size
from fastmove.paths._chart cimport Chart
from fastmove.paths._closest cimport move_to_open
from fastmove.paths._moves cimport CLEAR
from fastmove.paths._sight cimport sees

import numpy as np


def usable_slots(
    Herd herd not None, goal, const double[:, :] slots not None, double radius, double margin=0
):
    """The goal, moved off any wall; and which slots a disc fits and can see it from."""
    cdef Size footprint = footprint_of(&herd.ground, radius)
    cdef Chart chart = herd.atlas.chart(footprint.width, footprint.height, CLEAR)
    cdef Point center = open_point(herd, Point(goal[0], goal[1])), slot
    cdef Cell window = window_at(&herd.ground, footprint, center)
    cdef Py_ssize_t number
    move_to_open(&chart.terrain.board, &window)
    usable = np.zeros(len(slots), dtype=np.bool_)
    cdef unsigned char[:] flags = usable.view(np.uint8)
    for number in range(len(slots)):
        slot = Point(slots[number, 0], slots[number, 1])
        flags[number] = is_clear(&herd.ground, slot, max(radius, margin)) and sees(
            &chart.terrain.board, window, window_at(&herd.ground, footprint, slot)
        )
    return (center.x, center.y), usable
