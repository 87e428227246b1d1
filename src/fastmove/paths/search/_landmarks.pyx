"""What `prepare()` keeps: a few outlying cells, and tables of their distances.

They are measured on the *envelope*: the map at its most open and cheapest since it was prepared. No
path on the real map is cheaper than there, so their bounds hold through any edit. The tables follow
from the envelope and the landmarks alone. So they can be repaired whenever a search next needs
them, and a save need not hold them.
"""

cimport cython
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._cells cimport Cell, CellList
from fastmove.paths.map._journal cimport EDITS_KEPT
from fastmove.paths.map._regions cimport Regions, Run, runs_of
from fastmove.paths.search._landmark_table cimport copy_labels
from fastmove.paths.search._query cimport Query, set_default_options, set_map
from fastmove.paths.search._state cimport LANDMARKS
from fastmove.paths.search.blocks._relax cimport MAX_COLUMNS

import numpy as np


cdef enum:
    WEIGHTED_LANDMARKS = MAX_COLUMNS // 2
    COARSER = 64
    MAX_REGIONS = 16  # the largest each get their own landmarks, and one flood serves them all


@cython.final
cdef class Landmarks:
    def __cinit__(self, Terrain envelope not None, cells, scales):
        if cells.dtype != np.int32 or cells.ndim != 3 or not (
            LANDMARKS <= len(cells) <= WEIGHTED_LANDMARKS and cells.shape[2] == 2
        ):
            raise ValueError(f"the saved landmarks are damaged: their shape is {cells.shape}")
        self.envelope, self.cells, self.scales = envelope, cells, scales

    cdef LandmarkTable new_table(self, bint weighted):
        return LandmarkTable(self.envelope, self.cells, weighted, self.scales[weighted])

    cdef inline LandmarkTable current_table(self, bint weighted):
        """The table for a grid of this kind, or None if it needs `updated_table`."""
        cdef LandmarkTable table = self.weighted_table if weighted else self.uniform_table
        return None if table is None or table.edits_seen != self.envelope.journal.count else table

    cdef LandmarkTable updated_table(self, bint weighted, BlockSearch search):
        cdef LandmarkTable table = self.weighted_table if weighted else self.uniform_table
        cdef int column
        self.keep_table(weighted, None)  # in case this is interrupted
        if table is None or self.envelope.journal.count - table.edits_seen > EDITS_KEPT:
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


cdef Landmarks choose_landmarks(AgentMap whole_map, BlockSearch search):
    """Farthest-point selection: each landmark is the cell farthest from those before it."""
    cdef Regions regions = whole_map.regions
    cdef bint weighted = not whole_map.is_regular
    cdef Query query
    cdef int column
    set_default_options(&query)
    set_map(&query, whole_map)
    regions.refresh(query.planes)
    ranks = rank_by_size(regions)

    # A first flood, from anywhere, finds an outermost cell and the size of the distances.
    spread = np.zeros((query.planes.size.height, query.planes.size.width), dtype=np.int32)
    cdef CellList anywhere = CellList(farthest_cells(regions, ranks, spread))
    cdef double scale = query.step_costs.lengths[0] / whole_map.terrain.costs.lengths[1][0]
    cdef double units = 2 * flood_coarsely(search, &query, anywhere)
    copy_labels(search, <int32_t*>address(spread), 1)
    scales = fitting_scale(units / scale / query.step_costs.least), scale * fitting_scale(units)

    count = WEIGHTED_LANDMARKS if weighted else LANDMARKS
    cells = np.zeros((count, *anywhere.array.shape), dtype=np.int32)
    cdef Landmarks landmarks = Landmarks(whole_map.terrain.copy(), cells, scales)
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


cdef double flood_coarsely(BlockSearch search, Query* query, CellList seeds) except -1:
    """Flood in units that narrow labels can hold. Gives the greatest, in the units that it had."""
    cdef double coarseness = 1
    cdef Cell seed
    while True:
        search.begin(query, NULL, False)
        for seed in seeds.cells.items[:seeds.cells.count]:
            search.add_seed(seed, 0)
        search.run(INT64_MAX, NULL)
        if not search.is_out_of_range():
            return search.greatest * coarseness
        coarseness *= COARSER
        query.step_costs.lengths[0] /= COARSER
        query.step_costs.lengths[1] /= COARSER
        query.step_costs.offsets = 1, 1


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
    Regions regions, const int64_t[::1] ranks, const int32_t[:, ::1] distance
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
