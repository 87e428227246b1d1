"""What `prepare()` keeps: a few outlying cells, and tables of their distances.

The tables follow from the envelope and the landmarks alone. So they can be repaired whenever a
search next needs them, and a save need not hold them.
"""

cimport cython
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._bitgrid cimport BitPlanes
from fastmove.paths.map._cells cimport CellList
from fastmove.paths.map._regions cimport Regions, Run, runs_of
from fastmove.paths.search._dijkstra cimport Dijkstra
from fastmove.paths.search._landmark_table cimport copy_labels
from fastmove.paths.search._state cimport LANDMARKS
from fastmove.paths.search.blocks._relax cimport MAX_COLUMNS

import numpy as np

from fastmove.paths.map._costs import uniform_lengths


cdef enum:
    WEIGHTED_LANDMARKS = MAX_COLUMNS // 2
    MAX_REGIONS = 16  # the largest each get their own landmarks, and one flood serves them all


@cython.final
cdef class Landmarks:
    def __cinit__(self, Envelope envelope not None, cells, scales):
        if cells.dtype != np.int32 or cells.ndim != 3 or not (
            LANDMARKS <= len(cells) <= WEIGHTED_LANDMARKS and cells.shape[2] == 2
        ):
            raise ValueError(f"the saved landmarks are damaged: their shape is {cells.shape}")
        self.envelope, self.cells, self.scales = envelope, cells, scales

    cdef LandmarkTable new_table(self, bint weighted):
        cdef Costs costs = self.envelope.costs
        lengths = costs.block_lengths if weighted else uniform_lengths(costs.diagonal_cost)
        scale = self.scales[weighted]
        return LandmarkTable(
            self.envelope, self.cells, weighted, (lengths[0] * scale, lengths[1] * scale)
        )

    cdef inline LandmarkTable current_table(self, bint weighted):
        """The table for a grid of this kind, or None if it needs `updated_table`."""
        cdef LandmarkTable table = self.weighted_table if weighted else self.uniform_table
        return None if table is None or table.has_stale else table

    cdef LandmarkTable updated_table(self, bint weighted, BlockSearch search):
        cdef LandmarkTable table = self.weighted_table if weighted else self.uniform_table
        cdef int column
        self.keep_table(weighted, None)  # in case this is interrupted
        if table is None:
            table = self.new_table(weighted)
            for column in range(table.column_count):
                table.measure(search, column)
        else:
            table.repair(search)
        self.keep_table(weighted, table)
        return table

    cdef void keep_table(self, bint weighted, LandmarkTable table) noexcept:
        if weighted:
            self.weighted_table = table
        else:
            self.uniform_table = table

    cdef void on_edit(self, Cell cell, bint is_open_now, double cost) noexcept:
        cdef bint was_open = self.envelope.has_open(cell)
        if self.envelope.take_in(cell, is_open_now, cost):
            if self.weighted_table is not None:
                self.weighted_table.mark_stale(cell)
            if self.uniform_table is not None and not was_open:
                self.uniform_table.mark_stale(cell)


cdef Landmarks choose_landmarks(BitGrid bit_grid, Costs costs, BlockSearch search):
    """Farthest-point selection: each landmark is the cell farthest from those before it."""
    cdef const BitPlanes* planes = &bit_grid.planes
    cdef bint weighted = costs.array is not None
    cdef Regions regions = Regions()
    cdef Dijkstra flood = Dijkstra(planes.size.width, planes.size.height)
    cdef int column
    regions.refresh(planes)
    ranks = rank_by_size(regions)

    # A first flood, from anywhere, finds an outermost cell and the size of the distances.
    flood.units.fill(0)
    cdef CellList anywhere = CellList(farthest_cells(regions, ranks, flood.units))
    flood.start(planes, costs.step_costs, anywhere.cells)
    flood.finish()
    spread = flood.units
    diameter = 2 * costs.from_units(spread.max(where=spread != INT64_MAX, initial=0))
    scales = (
        fitting_scale(uniform_lengths(costs.diagonal_cost)[0] * diameter / costs.least),
        costs.scale * fitting_scale(costs.block_costs.lengths[0] * diameter),
    )

    count = WEIGHTED_LANDMARKS if weighted else LANDMARKS
    cells = np.zeros((count, *anywhere.array.shape), dtype=np.int32)
    cdef Landmarks landmarks = Landmarks(Envelope(bit_grid, costs), cells, scales)
    cdef LandmarkTable table = landmarks.new_table(weighted)
    distance = np.empty(spread.shape, dtype=np.int32)
    for column in range(table.landmark_count):
        cells[column] = farthest_cells(regions, ranks, spread)
        table.measure(search, column)
        distance.fill(INT32_MAX)
        copy_labels(search, <int32_t*>address(distance), 1)
        np.minimum(spread if column else distance, distance, out=spread)
    for column in range(table.landmark_count, table.column_count):
        table.measure(search, column)
    landmarks.keep_table(weighted, table)
    return landmarks


cdef double fitting_scale(double units) except -1:
    """The greatest power of two, up to 1, that brings a distance within a narrow label."""
    return 1 / <double>(<int64_t>1 << max(0, int(units).bit_length() - 31))


cdef object rank_by_size(Regions regions):
    """For each region, how many are larger."""
    sizes = np.zeros(regions.count, dtype=np.int64)
    cdef int64_t* size_data = <int64_t*>address(sizes)
    cdef Run run
    for run in runs_of(&regions.runs)[:regions.runs.count]:
        size_data[run.region] += run.end - run.first
    return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int64)


cdef object farthest_cells(
    Regions regions, const int64_t[::1] ranks, const int64_t[:, ::1] distance
):
    """The cell with the greatest `distance` in each of the largest regions."""
    cells = np.zeros((min(regions.count, <int32_t>MAX_REGIONS), 2), dtype=np.int32)
    cdef Cell* farthest = <Cell*>address(cells)
    cdef int64_t[MAX_REGIONS] greatest
    cdef int32_t x, y
    cdef int64_t number, rank
    cdef Run run
    for rank in range(MAX_REGIONS):
        greatest[rank] = -1
    for y in range(distance.shape[0]):
        for number in range(ints_of(&regions.rows)[y], ints_of(&regions.rows)[y + 1]):
            run = runs_of(&regions.runs)[number]
            rank = ranks[run.region]
            for x in range(run.first, run.end if rank < MAX_REGIONS else 0):
                if distance[y, x] > greatest[rank]:
                    greatest[rank], farthest[rank] = distance[y, x], Cell(x, y)
    return cells
