"""Distances between the landmarks and the map, and the bounds that they give (see _state.pxd).

A weighted table has the cost to and from each landmark, on the rims of blocks alone. A uniform one
knows only the walls, and has the cost to each from every cell too, since jump point search may stop
anywhere. Distances stop at the greatest narrow label, which leaves them lower bounds.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, INT64_MAX, UINT32_MAX, uint16_t
from libc.string cimport memcpy

from fastmove._base.arrays cimport address, allocate
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._agent_map cimport new_key
from fastmove.paths.map._blocks cimport (
    BLOCK_CELLS, BLOCK_SIDE, NO_RIM, block_of, blocks_over, extent_from, layout_of, list_rims,
    origin_of, place_in
)
from fastmove.paths.map._cells cimport Size, index_of, inside
from fastmove.paths.map._journal cimport WALL, Edit, edit_at
from fastmove.paths.map._links cimport Link, LinkSlice, links_in
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.search._query cimport set_default_options
from fastmove.paths.search._state cimport LANDMARKS
from fastmove.paths.search.blocks._block_search cimport LabelStore, RimLandmarks
from fastmove.paths.search.blocks._relax cimport (
    MAX_COLUMNS, BlockSteps, LandmarkBounds, read_free_rows, set_infinite
)

import numpy as np


cdef enum:
    ACTIVE_COLUMNS = 14  # a search uses those that bound it best; more only cost time

cdef double SLACK = 1e-4  # units: so that a product that should be whole does not fall just short
cdef double ROUNDED_SHARE = 1 - 2.0**-15  # no step is rounded or nudged to less of its cost


@cython.final
cdef class LandmarkTable:
    def __cinit__(self, Terrain envelope not None, cells, bint weighted, double scale):
        """`cells` is a [landmark, region] array of them. `scale` multiplies the least units."""
        cdef Size size = envelope.size
        self.envelope, self.weighted, self.layout = envelope, weighted, layout_of(size)
        self.cells, self.region_count = <Cell*>address(cells), cells.shape[1]
        self.landmark_count = len(cells) if weighted else LANDMARKS
        self.column_count = self.landmark_count * (2 if weighted else 1)
        cdef size_t count = <size_t>2 * self.layout.count * self.column_count * BLOCK_SIDE
        self.arrays = [cells]
        self.rim_distances = <uint32_t*>allocate(self.arrays, count * sizeof(uint32_t), False)
        set_infinite(self.rim_distances, count, False)
        if not weighted:
            self.arrays.append(np.full((size.height, size.width, LANDMARKS), INT32_MAX, np.int32))
            self.cell_distances = <int32_t*>address(self.arrays[len(self.arrays) - 1])
        self.scale = scale
        self.read_envelope()

    cdef void read_envelope(self) noexcept:
        """Make the query that floods it. Its steps are rounded down, to keep the bounds true."""
        cdef Query* query = &self.query
        cdef const double* lengths = self.envelope.costs.lengths[1]
        set_default_options(query)
        self.planes, self.edits_seen = self.envelope.bit_grid.planes, self.envelope.journal.count
        query.planes, query.journal, query.key = &self.planes, NULL, new_key()
        query.step_costs = self.envelope.costs.step_costs
        query.step_costs.lengths = self.scale * lengths[0], self.scale * lengths[1]
        query.step_costs.offsets = SLACK, SLACK + min(self.envelope.costs.nudge, 0)
        if not self.weighted:
            self.planes.exits, self.planes.links, query.step_costs.cells = NULL, NULL, NULL

    cdef int measure(self, BlockSearch search, int column) except -1:
        """Fill in a column of a new table. `search` is left with the labels of all its blocks."""
        return self.flood(search, column, None)

    cdef int repair(self, BlockSearch search) except -1:
        """Let the distances fall from the envelope's edits. If this raises, the table is spoilt."""
        cdef int32_t[4] blocks
        cdef int32_t block
        cdef int64_t number
        cdef int column
        cdef Edit edit
        stale = set()
        for number in range(self.edits_seen, self.envelope.journal.count):
            edit = edit_at(&self.envelope.journal, number)
            if self.weighted or edit.kind == WALL:
                for block in blocks[:blocks_over(&self.layout, edit.cell, blocks)]:
                    stale.add(block)
        self.read_envelope()
        if not stale:
            return 0
        if self.planes.links != NULL:  # rims alone do not tell the labels at their ends
            for block in range(self.layout.count):
                if links_in(self.planes.links, block, False).count:
                    stale.add(block)
                if links_in(self.planes.links, block, True).count:
                    stale.add(block)
        for column in range(self.column_count):
            self.flood(search, column, stale)
        return 0

    cdef int flood(self, BlockSearch search, int column, set stale) except -1:
        cdef size_t rim_size = BLOCK_SIDE * sizeof(uint32_t)
        cdef LabelStore store = LabelStore(
            <char*>self.rim_distances + column * rim_size, self.column_count * rim_size, NULL,
            stale is not None,
        )
        cdef const Cell* cells = self.cells + column % self.landmark_count * self.region_count
        cdef Cell cell
        search.begin(&self.query, &store, column >= self.landmark_count)
        for cell in cells[:self.region_count]:
            if stale is None:
                search.add_seed(cell, 0)
            else:
                search.lower_label(cell, 0)
        for block in stale or ():
            search.unsettle(block, 0)
        PyErr_CheckSignals()
        search.run(INT64_MAX, NULL)
        if not self.weighted:
            copy_labels(search, self.cell_distances + column, LANDMARKS)
        return 0

    cdef inline bint bounds(self, const Query* query) noexcept nogil:
        """Routes take diagonals even on a grid that has none, and a box pays for its middle."""
        return (self.planes.rule != NEVER or query.planes.rule == NEVER) and (
            query.cost_offset == 0 or query.step_costs.cells == NULL or not self.weighted
        )

    cdef inline double scale_to(self, const Query* query) noexcept nogil:
        return query.step_costs.lengths[0] / self.query.step_costs.lengths[0]

    cdef void guide_cells(self, Search* search) noexcept nogil:
        """Add a uniform table to the estimate of a search over cells."""
        cdef const Query* query = search.query
        if self.weighted or not self.bounds(query):
            return
        if query.planes.links == NULL and query.step_costs.least >= 1:
            search.distances, search.scale = self.cell_distances, <int64_t>self.scale_to(query)
            memcpy(
                search.at_target,
                self.cell_distances + <int64_t>search.target * LANDMARKS,
                sizeof(search.at_target),
            )

    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil:
        """Add a weighted table to the estimate of a block search that has a seed at `seed`."""
        cdef RimLandmarks* landmarks = &search.landmarks
        cdef LandmarkBounds* bounds = &landmarks.bounds
        cdef uint32_t[MAX_COLUMNS] at_target
        cdef int64_t[MAX_COLUMNS] scores  # each column's bound near the seed; no two are equal
        cdef int column, other, better
        if not self.weighted or not self.bounds(search.query):
            return
        cdef const uint32_t* near_seed = self.distances_near(seed)
        landmarks.distances, landmarks.column_count = self.rim_distances, self.column_count
        landmarks.scale = self.scale_to(search.query)
        if not search.query.step_costs.is_exact:
            landmarks.scale *= ROUNDED_SHARE
        self.measure_at(search.landmark_cache, search.estimate.target, at_target)
        for column in range(self.column_count):
            scores[column] = column + MAX_COLUMNS * (1 if column < self.landmark_count else -1) * (
                <int64_t>at_target[column] - near_seed[column * BLOCK_SIDE]
            )
        bounds.count = bounds.to_count = 0
        for column in range(self.column_count):
            better = 0
            for other in range(self.column_count):
                better += scores[other] > scores[column]
            if better < ACTIVE_COLUMNS:
                bounds.columns[bounds.count] = column
                bounds.at_target[bounds.count] = at_target[column]
                bounds.count += 1
                bounds.to_count += column < self.landmark_count

    cdef const uint32_t* distances_near(self, Cell cell) noexcept nogil:
        """The first column's entry for a cell in reach on a rim of the same block, or for any."""
        cdef const uint32_t* distances
        cdef int32_t[4] rims
        cdef int32_t rim, along
        cdef Py_ssize_t pitch = self.column_count * BLOCK_SIDE
        list_rims(&self.layout, block_of(&self.layout, cell), rims)
        for rim in rims:
            for along in range(BLOCK_SIDE if rim != NO_RIM else 0):
                distances = self.rim_distances + rim * pitch + along
                if distances[0] < INT32_MAX:
                    return distances
        return self.rim_distances

    cdef void measure_at(self, StepCache cache, Cell cell, uint32_t* distances) noexcept nogil:
        """Every column's distance at a cell, by way of its block's rims and any landmark in it.

        That leaves out the block's links. The bounds can bear too great a cost from a landmark,
        but the cost to one must then be taken as no more than that to the block's nearest link.
        """
        cdef const BlockLayout* layout = &self.layout
        cdef int32_t block = block_of(layout, cell)
        cdef Cell origin = origin_of(layout, block), landmark
        cdef const BlockSteps* steps
        cdef uint16_t[BLOCK_SIDE] rows
        cdef uint32_t[BLOCK_CELLS] labels
        cdef uint32_t[4][BLOCK_SIDE] own_rims
        cdef void* rim_labels[4]
        cdef int32_t[4] rims
        cdef int first, column, side, region
        cdef uint32_t most
        cdef bint outward
        cache.catch_up(&self.query)
        read_free_rows(&self.query, origin, rows)
        list_rims(layout, block, rims)
        for side in range(4):
            rim_labels[side] = own_rims[side]
        for outward in (True, False):
            set_infinite(own_rims, 4 * BLOCK_SIDE, False)
            set_infinite(labels, BLOCK_CELLS, False)
            labels[place_in(layout, block, cell)] = 0
            steps = cache.steps_of(&self.query, block, rows, outward)
            cache.kernels.relax(steps, labels, rim_labels, 0, True)
            first = 0 if outward else self.landmark_count
            most = self.least_at_links(block, labels) if outward else INT32_MAX
            for column in range(first, first + self.landmark_count):
                distances[column] = most
                for side in range(4):
                    if rims[side] != NO_RIM:
                        distances[column] = min(distances[column], least_sum(
                            own_rims[side],
                            self.rim_distances
                            + (<size_t>rims[side] * self.column_count + column) * BLOCK_SIDE,
                        ))
                for region in range(self.region_count):
                    landmark = self.cells[(column - first) * self.region_count + region]
                    if inside(
                        Size(BLOCK_SIDE, BLOCK_SIDE), landmark.x - origin.x, landmark.y - origin.y
                    ):
                        distances[column] = min(
                            distances[column], labels[place_in(layout, block, landmark)]
                        )

    cdef inline uint32_t least_at_links(self, int32_t block, const uint32_t* labels) noexcept nogil:
        cdef LinkSlice links = links_in(self.planes.links, block, False)
        cdef uint32_t least = INT32_MAX
        cdef const Link* link
        for link in links.items[:links.count]:
            least = min(least, labels[place_in(&self.layout, block, link.cell)])
        return least


cdef inline uint32_t least_sum(const uint32_t* first, const uint32_t* second) noexcept nogil:
    cdef uint32_t least = UINT32_MAX
    cdef int along
    for along in range(BLOCK_SIDE):
        least = min(least, first[along] + second[along])
    return least


cdef void copy_labels(BlockSearch search, int32_t* distances, Py_ssize_t stride) noexcept nogil:
    """Write the narrow labels of the blocks that a flood relaxed, `stride` apart by index."""
    cdef Size size = search.layout.size, extent
    cdef const int32_t* labels
    cdef int32_t* row
    cdef int32_t x, y
    cdef int64_t block
    cdef Cell origin
    for block in ints_of(&search.relaxed)[:search.relaxed.count]:
        origin = origin_of(&search.layout, <int32_t>block)
        extent, labels = extent_from(size, origin), <int32_t*>search.states[block].labels
        for y in range(extent.height):
            row = distances + index_of(size, Cell(origin.x, origin.y + y)) * stride
            for x in range(extent.width):
                row[x * stride] = labels[y * BLOCK_SIDE + x]
