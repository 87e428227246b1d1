"""Distances between the landmarks and the map, and the bounds that they give (see _state.pxd).

A weighted table has the cost to and from each landmark, on the rims of blocks alone. A uniform one
has the cost to each from every cell too, since jump point search may stop anywhere. Distances stop
at the greatest narrow label, which leaves them lower bounds.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, INT64_MAX, UINT32_MAX
from libc.string cimport memcpy, memset

from fastmove._base.arrays cimport address, allocate
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._blocks cimport (
    BLOCK_BITS, BLOCK_SIDE, NO_RIM, BlockLayout, block_of, blocks_over, extent_from, list_rims,
    origin_of, place_in
)
from fastmove.paths.map._cells cimport Size, index_of, inside
from fastmove.paths.map._costs cimport rounded_down
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.search._state cimport LANDMARKS, Heuristic
from fastmove.paths.search.blocks._block_search cimport LabelStore, RimHeuristic
from fastmove.paths.search.blocks._relax cimport (
    MAX_COLUMNS, BlockKernels, BlockSource, BlockWalls, LandmarkBounds, kernels_for, make_steps,
    set_infinite
)

import numpy as np


cdef enum:
    ACTIVE_COLUMNS = 14    # a search uses those that bound it best; more only cost time
    MAX_STEPS_WORDS = 640  # of 8 bytes: room for one block's narrow steps

# Steps cached under an earlier key may be from an older envelope. The top bit sets these keys
# apart from those of the map itself.
cdef uint64_t last_key = <uint64_t>1 << (63 - BLOCK_BITS)


cdef uint64_t new_key() noexcept:
    global last_key
    last_key += 1
    return last_key


@cython.final
cdef class LandmarkTable:
    def __cinit__(self, Envelope envelope not None, cells, bint weighted, lengths):
        """`cells` is a [landmark, region] array of them, and `lengths` is as in StepCosts."""
        cdef Size size = envelope.layout.size
        cdef size_t rim_count = 2 * envelope.layout.count
        self.envelope, self.weighted = envelope, weighted
        self.units = rounded_down(lengths[0], lengths[1], envelope.costs.nudge if weighted else 0)
        self.cells, self.region_count = <Cell*>address(cells), cells.shape[1]
        self.landmark_count = len(cells) if weighted else LANDMARKS
        self.column_count = self.landmark_count * (2 if weighted else 1)
        self.arrays = [cells]
        self.is_stale = <uint8_t*>allocate(self.arrays, envelope.layout.count)
        self.rim_distances = <uint32_t*>allocate(
            self.arrays, rim_count * self.column_count * BLOCK_SIDE * sizeof(uint32_t)
        )
        set_infinite(self.rim_distances, rim_count * self.column_count * BLOCK_SIDE, False)
        if not weighted:
            self.arrays.append(np.full((size.height, size.width, LANDMARKS), INT32_MAX, np.int32))
            self.cell_distances = <int32_t*>address(self.arrays[len(self.arrays) - 1])
        self.key = new_key()

    cdef int measure(self, BlockSearch search, int column) except -1:
        """Fill in a column of a new table. `search` is left with the labels of all its blocks."""
        return self.flood(search, column, NULL, 0)

    cdef void mark_stale(self, Cell cell) noexcept:
        cdef int32_t[4] blocks
        cdef int32_t block
        for block in blocks[:blocks_over(&self.envelope.layout, cell, blocks)]:
            self.is_stale[block] = True
        self.has_stale = True

    cdef int repair(self, BlockSearch search) except -1:
        """Let the distances fall from the stale blocks. If this raises, the table is spoilt."""
        cdef int32_t count = self.envelope.layout.count
        cdef int column
        is_stale = np.frombuffer((<char*>self.is_stale)[:count], np.bool_)
        stale = np.flatnonzero(is_stale).astype(np.int64)
        self.key = new_key()
        for column in range(self.column_count):
            self.flood(search, column, <int64_t*>address(stale), len(stale))
        memset(self.is_stale, 0, count)
        self.has_stale = False
        return 0

    cdef int flood(
        self, BlockSearch search, int column, const int64_t* stale, Py_ssize_t stale_count
    ) except -1:
        cdef size_t rim_size = BLOCK_SIDE * sizeof(uint32_t)
        cdef BlockSource source = self.envelope.source(self.units, self.weighted)
        cdef LabelStore store = LabelStore(
            <char*>self.rim_distances + column * rim_size, self.column_count * rim_size, NULL,
            NULL, stale != NULL,
        )
        cdef const Cell* cells = self.cells + column % self.landmark_count * self.region_count
        cdef Py_ssize_t number
        source.key = self.key
        search.begin(&source, &store, column >= self.landmark_count)
        for number in range(self.region_count):
            if stale == NULL:
                search.start_from(cells[number])
            else:
                search.add_seed(cells[number])
        for number in range(stale_count):
            search.unsettle(<int32_t>stale[number], 0)
        PyErr_CheckSignals()
        search.run(INT64_MAX, NULL)
        if not self.weighted:
            copy_labels(search, self.cell_distances + column, LANDMARKS)
        return 0

    cdef inline bint bounds_rule(self, Rule rule) noexcept nogil:
        """Routes take diagonals even on a grid that has none."""
        return self.envelope.bit_grid.planes.rule != NEVER or rule == NEVER

    cdef inline int64_t scale_to(self, const StepCosts* units) noexcept nogil:
        return <int64_t>min(
            units.lengths[0] / self.units.lengths[0], units.lengths[1] / self.units.lengths[1]
        )

    cdef void guide_cells(self, Search* search) noexcept nogil:
        """Add a uniform table to the heuristic of a search over cells."""
        cdef Heuristic* heuristic = &search.heuristic
        if self.weighted or not self.bounds_rule(search.planes.rule):
            return
        heuristic.distances = self.cell_distances
        heuristic.scale = self.scale_to(&search.step_costs)
        memcpy(
            heuristic.at_target,
            self.cell_distances + <int64_t>search.target * LANDMARKS,
            sizeof(heuristic.at_target),
        )

    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil:
        """Add a weighted table to the heuristic of a block search that has a seed at `seed`."""
        cdef RimHeuristic* heuristic = &search.heuristic
        cdef LandmarkBounds* bounds = &heuristic.bounds
        cdef const uint32_t* near_seed = self.distances_near(seed)
        cdef uint32_t[MAX_COLUMNS] at_target
        cdef int64_t[MAX_COLUMNS] scores  # each column's bound near the seed; no two are equal
        cdef int column, other, better
        if not self.bounds_rule(search.source.planes.rule):
            return
        heuristic.distances, heuristic.column_count = self.rim_distances, self.column_count
        heuristic.scale = self.scale_to(&search.source.step_costs)
        self.measure_at(heuristic.target, at_target)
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
        list_rims(&self.envelope.layout, block_of(&self.envelope.layout, cell), rims)
        for rim in rims:
            for along in range(BLOCK_SIDE if rim != NO_RIM else 0):
                distances = self.rim_distances + rim * pitch + along
                if distances[0] < INT32_MAX:
                    return distances
        return self.rim_distances

    cdef void measure_at(self, Cell cell, uint32_t* distances) noexcept nogil:
        """Every column's distance at a cell, by way of its block's rims and any landmark in it."""
        cdef const BlockKernels* kernels = kernels_for(False)
        cdef const BlockLayout* layout = &self.envelope.layout
        cdef BlockSource source = self.envelope.source(self.units, True)
        cdef int32_t block = block_of(layout, cell)
        cdef Cell origin = origin_of(layout, block), landmark
        cdef uint64_t[MAX_STEPS_WORDS] steps
        cdef uint32_t[256] labels
        cdef uint32_t[4][16] own_rims
        cdef void* rim_labels[4]
        cdef int32_t[4] rims
        cdef int first, column, side, region
        cdef bint outward
        make_steps(kernels, &source, layout, block, <BlockWalls*>steps)
        list_rims(layout, block, rims)
        for side in range(4):
            rim_labels[side] = own_rims[side]
        for outward in (True, False):
            set_infinite(own_rims, 4 * BLOCK_SIDE, False)
            kernels.clear_labels(<BlockWalls*>steps, labels, outward)
            labels[place_in(layout, block, cell)] = 0
            kernels.relax(<BlockWalls*>steps, labels, rim_labels, 0, True, outward)
            first = 0 if outward else self.landmark_count
            for column in range(first, first + self.landmark_count):
                distances[column] = INT32_MAX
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
