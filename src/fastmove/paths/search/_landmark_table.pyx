"""The cost to and from each landmark, on the borders of blocks, and the bounds that those give.

The bounds follow from the triangle inequality: Goldberg and Harrelson, "Computing the Shortest
Path: A* Search Meets Graph Theory". Distances stop at the greatest narrow label, which leaves them
lower bounds.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, INT64_MAX, UINT32_MAX, uint16_t
from libc.string cimport memcmp, memcpy

from fastmove._base.arrays cimport address, allocate
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._agent_map cimport new_key
from fastmove.paths.map._blocks cimport BLOCK_CELLS, BLOCK_SIDE, block_of, layout_of
from fastmove.paths.map._cells cimport Size, index_of, inside
from fastmove.paths.map._journal cimport edit_at
from fastmove.paths.map._links cimport Link, LinkSlice, links_in
from fastmove.paths.map._moves cimport NEVER
from fastmove.paths.search._query cimport set_default_options
from fastmove.paths.search.blocks._block_search cimport LabelStore, BorderLandmarks
from fastmove.paths.search.blocks._geometry cimport (
    NO_BORDER, blocks_over, extent_from, list_borders, origin_of, place_in
)
from fastmove.paths.search.blocks._relax cimport (
    MAX_COLUMNS, BlockSteps, LandmarkBounds, read_free_rows, set_infinite
)


cdef enum:
    ACTIVE_COLUMNS = 14  # a search uses those that bound it best; more only cost time
    BORDER_PITCH = MAX_COLUMNS * BLOCK_SIDE  # distances from one border to the next

cdef double SLACK = 1e-4  # units: so that a product that should be whole does not fall just short
cdef double ROUNDED_SHARE = 1 - 2.0**-15  # no step is rounded or nudged to less of its cost


@cython.final
cdef class LandmarkTable:
    def __cinit__(self, Terrain envelope not None, cells, double scale):
        """`cells` is a [landmark, region] array of them. `scale` multiplies the least units."""
        self.envelope, self.layout = envelope, layout_of(envelope.size)
        self.cells, self.region_count = <Cell*>address(cells), cells.shape[1]
        cdef size_t count = <size_t>2 * self.layout.count * BORDER_PITCH
        self.arrays = [cells]
        self.border_distances = <uint32_t*>allocate(self.arrays, count * sizeof(uint32_t), False)
        set_infinite(self.border_distances, count, False)
        self.scale = scale
        self.read_envelope()

    cdef void read_envelope(self) noexcept:
        """Make the query that floods it. Its steps are rounded down, to keep the bounds true."""
        cdef Query* query = &self.query
        set_default_options(query)
        self.planes, self.edits_seen = self.envelope.bit_grid.planes, self.envelope.journal.count
        query.planes, query.journal, query.key = &self.planes, NULL, new_key()
        query.step_costs = self.envelope.costs.units_at(self.scale)
        query.step_costs.rates.offsets = SLACK, SLACK, SLACK + min(self.envelope.costs.nudge, 0)
        query.step_costs.rates.fewest = 0

    cdef int measure(self, BlockSearch search, int column) except -1:
        """Fill in a column of a new table. `search` is left with the labels of all its blocks."""
        cdef LabelStore store = LabelStore(
            <char*>(self.border_distances + column * BLOCK_SIDE), BORDER_PITCH * sizeof(uint32_t),
            NULL, False,
        )
        cdef Cell cell
        search.begin(&self.query, &store, column >= LANDMARKS)
        for cell in self.cells_for(column)[:self.region_count]:
            search.add_seed(cell, 0)
        PyErr_CheckSignals()
        search.run(INT64_MAX, NULL)
        return 0

    cdef int repair(self, BlockSearch search) except -1:
        """Let the distances fall from the envelope's edits. If this raises, the table is spoilt."""
        cdef int32_t[4] blocks
        cdef int32_t block
        cdef int64_t number
        cdef int column
        cdef Cell cell
        stale = set()
        for number in range(self.edits_seen, self.envelope.journal.count):
            cell = edit_at(&self.envelope.journal, number).cell
            for block in blocks[:blocks_over(&self.layout, cell, blocks)]:
                stale.add(block)
        self.read_envelope()
        if self.planes.links != NULL:  # borders alone do not tell the labels at their ends
            for block in range(self.layout.count):
                if links_in(self.planes.links, block, False).count:
                    stale.add(block)
                if links_in(self.planes.links, block, True).count:
                    stale.add(block)
        for column in range(MAX_COLUMNS):
            search.begin(&self.query, NULL, column >= LANDMARKS)
            search.resume_from(self.border_distances + column * BLOCK_SIDE, BORDER_PITCH)
            for cell in self.cells_for(column)[:self.region_count]:
                search.lower_label(cell, 0)
            for block in stale:
                search.unsettle(block, 0)
            PyErr_CheckSignals()
            search.run(INT64_MAX, NULL)
            self.keep_borders(search, column)
        return 0

    cdef inline const Cell* cells_for(self, int column) noexcept nogil:
        return self.cells + column % LANDMARKS * self.region_count

    cdef int keep_borders(self, BlockSearch search, int column) except -1:
        """Copy in the borders that a repair has lowered. Snapshots need each logged beforehand."""
        cdef size_t size = BLOCK_SIDE * sizeof(uint32_t)
        cdef uint32_t* distances
        cdef int32_t[4] borders
        cdef int32_t border
        cdef int64_t block
        latest = None if self.undo_log is None else self.undo_log.latest()
        for block in ints_of(&search.relaxed)[:search.relaxed.count]:
            list_borders(&self.layout, <int32_t>block, borders)
            for border in borders:
                if border == NO_BORDER:
                    continue
                distances = self.border_distances + <size_t>border * BORDER_PITCH
                distances += column * BLOCK_SIDE
                if memcmp(distances, search.own_borders + border * size, size):
                    if latest is not None and (self, border) not in latest.changes:
                        self.undo_log.record((self, border), self.read_border(border))
                    memcpy(distances, search.own_borders + border * size, size)
        return 0

    cdef bytes read_border(self, int32_t border):
        cdef const uint32_t* distances = self.border_distances + <size_t>border * BORDER_PITCH
        return (<const char*>distances)[:BORDER_PITCH * sizeof(uint32_t)]

    cdef void write_border(self, int32_t border, bytes contents) noexcept:
        cdef uint32_t* distances = self.border_distances + <size_t>border * BORDER_PITCH
        memcpy(distances, <const char*>contents, len(contents))

    cdef inline bint bounds(self, const Query* query) noexcept nogil:
        """Routes take diagonals even on a grid that has none, and a box pays for its middle."""
        return (self.planes.rule != NEVER or query.planes.rule == NEVER) and (
            query.cost_offset == 0 or query.step_costs.cells == NULL
        )

    cdef void guide_blocks(self, BlockSearch search, Cell seed) noexcept nogil:
        """Add this table to the estimate of a block search that has a seed at `seed`."""
        cdef BorderLandmarks* landmarks = &search.landmarks
        cdef LandmarkBounds* bounds = &landmarks.bounds
        cdef uint32_t[MAX_COLUMNS] at_target
        cdef int64_t[MAX_COLUMNS] scores  # each column's bound near the seed; no two are equal
        cdef int column, other, better
        if not self.bounds(search.query):
            return
        cdef const uint32_t* near_seed = self.distances_near(seed)
        landmarks.distances = self.border_distances
        landmarks.scale = search.query.step_costs.unit / self.query.step_costs.unit
        if not search.query.step_costs.is_exact:
            landmarks.scale *= ROUNDED_SHARE
        self.measure_at(search.landmark_cache, search.estimate.target, at_target)
        for column in range(MAX_COLUMNS):
            scores[column] = column + MAX_COLUMNS * (1 if column < LANDMARKS else -1) * (
                <int64_t>at_target[column] - near_seed[column * BLOCK_SIDE]
            )
        bounds.count = bounds.to_count = 0
        for column in range(MAX_COLUMNS):
            better = 0
            for other in range(MAX_COLUMNS):
                better += scores[other] > scores[column]
            if better < ACTIVE_COLUMNS:
                bounds.columns[bounds.count] = column
                bounds.at_target[bounds.count] = at_target[column]
                bounds.count += 1
                bounds.to_count += column < LANDMARKS

    cdef const uint32_t* distances_near(self, Cell cell) noexcept nogil:
        """The distances of a border cell of this cell's block that the first landmark reaches.

        They are BLOCK_SIDE apart. If there is no such cell, they are the table's first.
        """
        cdef const uint32_t* distances
        cdef int32_t[4] borders
        cdef int32_t border, along
        list_borders(&self.layout, block_of(&self.layout, cell), borders)
        for border in borders:
            if border == NO_BORDER:
                continue
            for along in range(BLOCK_SIDE):
                distances = self.border_distances + <size_t>border * BORDER_PITCH + along
                if distances[0] < INT32_MAX:
                    return distances
        return self.border_distances

    cdef void measure_at(self, StepCache cache, Cell cell, uint32_t* distances) noexcept nogil:
        """Every column's distance at a cell, by way of its block's borders and any landmark in it.

        That leaves out the block's links. The bounds can bear too great a cost from a landmark,
        but the cost to one must then be taken as no more than that to the block's nearest link.
        """
        cdef const BlockLayout* layout = &self.layout
        cdef int32_t block = block_of(layout, cell)
        cdef Cell origin = origin_of(layout, block), landmark
        cdef const BlockSteps* steps
        cdef uint16_t[BLOCK_SIDE] rows
        cdef uint32_t[BLOCK_CELLS] labels
        cdef uint32_t[4][BLOCK_SIDE] own_borders
        cdef void* border_labels[4]
        cdef int32_t[4] borders
        cdef int first, column, side, region
        cdef uint32_t most
        cdef bint outward
        cache.catch_up(&self.query)
        read_free_rows(&self.query, origin, rows)
        list_borders(layout, block, borders)
        for side in range(4):
            border_labels[side] = own_borders[side]
        for outward in (True, False):
            set_infinite(own_borders, 4 * BLOCK_SIDE, False)
            set_infinite(labels, BLOCK_CELLS, False)
            labels[place_in(layout, block, cell)] = 0
            steps = cache.steps_of(&self.query, block, rows, outward)
            cache.kernels.relax(steps, labels, border_labels, 0, True)
            first = 0 if outward else LANDMARKS
            most = self.least_at_links(block, labels) if outward else INT32_MAX
            for column in range(first, first + LANDMARKS):
                distances[column] = most
                for side in range(4):
                    if borders[side] != NO_BORDER:
                        distances[column] = min(distances[column], least_sum(
                            own_borders[side],
                            self.border_distances
                            + <size_t>borders[side] * BORDER_PITCH + column * BLOCK_SIDE,
                        ))
                for region in range(self.region_count):
                    landmark = self.cells_for(column)[region]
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


cdef void copy_labels(BlockSearch search, int32_t* distances) noexcept nogil:
    """Write the narrow labels of the blocks that a flood relaxed, by index."""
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
            row = distances + index_of(size, Cell(origin.x, origin.y + y))
            for x in range(extent.width):
                row[x] = labels[y * BLOCK_SIDE + x]
