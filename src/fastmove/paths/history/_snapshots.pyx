"""Takes a map back to an earlier moment, by writing the pages in its `EditLog`.

To everything that is derived from the map, that is one more edit. What an edit can only move one
way (the least cost, the scale and the envelope) is put back as well, since it breaks ties.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp, memcpy

from fastmove.paths._navmap cimport NavMap
from fastmove.paths.history._edit_log cimport (
    COSTS, ENVELOPE_WALLS, RUN_CELLS, STEPS, WALLS, PageKind, envelope_page
)
from fastmove.paths.map._cells cimport Cell, cell_of
from fastmove.paths.map._costs cimport Costs, cost_at
from fastmove.paths.map._hexes cimport SQUARES
from fastmove.paths.map._moves cimport step_x, step_y
from fastmove.paths.search._landmarks cimport Landmarks

import numpy as np

from fastmove.paths.map._cells import checked_cells


@cython.final
cdef class MapSnapshot:
    """Whoever makes or restores one holds the map's lock."""

    cdef NavMap nav_map
    cdef object mark
    cdef dict link_costs  # edits replace this while the mark lives
    cdef Landmarks landmarks
    cdef double least
    cdef int scale
    cdef bint are_whole

    def __cinit__(self, NavMap nav_map not None):
        cdef Costs costs = nav_map.costs
        self.nav_map, self.mark = nav_map, nav_map.edit_log.mark()
        self.link_costs, self.landmarks = nav_map.passages.link_costs, nav_map.landmarks
        self.least, self.scale, self.are_whole = costs.least, costs.scale, costs.are_whole

    def restore(self):
        pages = {}
        try:
            self.nav_map.edit_log.rewind(self.mark, pages)
        except KeyboardInterrupt:  # the log has moved and the map has not, so finish first
            self.nav_map.edit_log.rewind(self.mark, pages)
            self.write(pages)
            raise
        self.write(pages)

    cdef int write(self, dict pages) except -1:
        cdef NavMap nav_map = self.nav_map
        cdef int64_t edit_count = nav_map.edit_count
        cdef PageKind kind
        nav_map.landmarks = None  # envelopes have pages of their own
        for (kind, page, landmarks), contents in pages.items():
            if kind == WALLS:
                write_walls(nav_map, page * RUN_CELLS, contents, edit_count)
            elif kind == COSTS:
                write_costs(nav_map, page * RUN_CELLS, contents)
            elif kind == STEPS:
                write_steps(nav_map, page * RUN_CELLS, contents)
            else:
                write_envelope(landmarks, kind, page, contents)
        write_links(nav_map, self.link_costs)
        write_units(nav_map.costs, self.least, self.scale, self.are_whole)
        nav_map.passages.attach(nav_map.base_map.bit_grid)
        nav_map.landmarks = self.landmarks
        nav_map.version += nav_map.edit_count != edit_count
        return 0


def clear_all_but_walls(NavMap nav_map not None):
    """Remove the costs, links and landmarks. A snapshot can bring them back."""
    cdef int64_t edit_count
    with nav_map.lock:
        nav_map.landmarks = None
        weighted = None if nav_map.costs.array is None else nav_map.costs.array != 1
    if weighted is not None:
        listed = checked_cells("cells", weighted, nav_map.width, nav_map.height)
        nav_map.set_cost(listed, np.ones(len(listed.array)))
    with nav_map.lock:
        edit_count = nav_map.edit_count
        write_links(nav_map, {})
        nav_map.passages.attach(nav_map.base_map.bit_grid)
        nav_map.version += nav_map.edit_count != edit_count
        if nav_map.costs.array is None:  # or else another thread has just set one
            write_units(nav_map.costs, 1, 1, True)


cdef int write_walls(NavMap nav_map, int32_t first, bytes walkable, int64_t edit_count) except -1:
    """`edit_count` is the map's from before the restore."""
    cdef int32_t number
    cdef Cell cell
    nav_map.drop_agent_maps_for(nav_map.edit_count - edit_count)
    for number in range(len(walkable)):
        cell = cell_of(nav_map.size, first + number)
        if nav_map.base_map.bit_grid.set_open(cell, (<const char*>walkable)[number]):
            nav_map.on_edit(cell, True)
    return 0


cdef int write_costs(NavMap nav_map, int32_t first, bytes contents) except -1:
    cdef double[RUN_CELLS] costs
    cdef int32_t number
    memcpy(costs, <const char*>contents, len(contents))
    for number in range(len(contents) // <Py_ssize_t>sizeof(double)):
        if costs[number] != cost_at(&nav_map.costs.step_costs, first + number):
            if nav_map.costs.array is None:
                nav_map.costs.set_array(np.ones((nav_map.size.height, nav_map.size.width)))
            nav_map.costs.set_cost(first + number, costs[number])
            nav_map.on_edit(cell_of(nav_map.size, first + number), False)
    return 0


cdef int write_steps(NavMap nav_map, int32_t first, bytes contents) except -1:
    """Only the steps across sides are written, since the diagonals of squares follow from them."""
    cdef const uint8_t* exits = <const uint8_t*><const char*>contents
    cdef int direction, sides = 4 if nav_map.passages.layout == SQUARES else 8
    cdef int32_t number
    cdef Cell cell
    for number in range(len(contents)):
        cell = cell_of(nav_map.size, first + number)
        for direction in range(sides):
            if nav_map.passages.set_step(cell, direction, exits[number] >> direction & 1):
                nav_map.on_passage_edit(
                    cell, Cell(cell.x + step_x(direction), cell.y + step_y(direction))
                )
                nav_map.agent_maps.clear()
    return 0


cdef int write_envelope(
    Landmarks landmarks, PageKind kind, int32_t block, bytes contents
) except -1:
    """Repairs only lower distances, so the next search measures the tables afresh."""
    cdef char* page = envelope_page(kind, block, landmarks)
    if memcmp(page, <const char*>contents, len(contents)):
        memcpy(page, <const char*>contents, len(contents))
        landmarks.keep_table(True, None)
        if kind == ENVELOPE_WALLS:
            landmarks.keep_table(False, None)
    return 0


cdef int write_links(NavMap nav_map, dict link_costs) except -1:
    cdef dict present = nav_map.passages.link_costs
    if link_costs is not present:
        nav_map.passages.link_costs = link_costs
        for (start, end), _ in sorted(present.items() ^ link_costs.items()):
            nav_map.passages.link_arrays = None
            nav_map.on_passage_edit(Cell(start[0], start[1]), Cell(end[0], end[1]))
    return 0


cdef int write_units(Costs costs, double least, int scale, bint are_whole) except -1:
    if costs.weighted_count == 0 and costs.array is not None:
        costs.set_array(None)
    costs.step_costs.least, costs.scale, costs.are_whole = least, scale, are_whole
    costs.update_block_costs()
    return 0
