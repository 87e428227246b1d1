"""What `prepare()` keeps where no tree of cuts suits: outlying cells, and their distances.

They are measured on the *envelope*: the map at its most open and cheapest since it was prepared. No
path on the real map is cheaper than there, so their bounds hold through any edit. The table follows
from the envelope and the landmarks alone. So it can be repaired whenever it is next needed, and a
save need not hold it.
"""

cimport cython
from libc.math cimport ldexp
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport ints_of
from fastmove.paths.map._cells cimport Cell, CellList
from fastmove.paths.map._costs cimport DIAGONAL, Costs, payment
from fastmove.paths.map._journal cimport EDITS_KEPT
from fastmove.paths.map._regions cimport Regions, Run, runs_of
from fastmove.paths.search._landmark_table cimport LANDMARKS, copy_labels
from fastmove.paths.search._query cimport Query, set_default_options, set_map
from fastmove.paths.search.blocks._relax cimport MAX_COLUMNS

import numpy as np


cdef enum:
    COARSER = 64
    FEWEST_UNITS = 16  # in a typical step
    MAX_REGIONS = 16  # the largest each get their own landmarks, and one flood serves them all


@cython.final
cdef class Landmarks:
    def __cinit__(self, Terrain envelope not None, cells, double scale, bint beats_jumps):
        if cells.dtype != np.int32 or cells.ndim != 3 or cells.shape[::2] != (LANDMARKS, 2):
            raise ValueError(f"the saved landmarks are damaged: their shape is {cells.shape}")
        self.envelope, self.cells, self.scale = envelope, cells, scale
        self.beats_jumps = beats_jumps

    cdef LandmarkTable updated_table(self, BlockSearch search):
        cdef LandmarkTable table = self.table
        cdef int column
        self.table = None  # in case this is interrupted
        if table is None or self.envelope.journal.count - table.edits_seen > EDITS_KEPT:
            table = LandmarkTable(self.envelope, self.cells, self.scale)
            for column in range(MAX_COLUMNS):
                table.measure(search, column)
        else:
            table.repair(search)
        self.table = table
        return table


cdef Landmarks choose_landmarks(AgentMap whole_map, BlockSearch search):
    """Farthest-point selection: each landmark is the cell farthest from those before it."""
    cdef Regions regions = whole_map.regions
    cdef Query query
    cdef int column
    set_default_options(&query)
    set_map(&query, whole_map)
    regions.refresh(query.planes)
    ranks = rank_by_size(regions)

    # A first flood, from anywhere, finds an outermost cell and the size of the distances.
    spread = np.zeros((query.planes.size.height, query.planes.size.width), dtype=np.int32)
    cdef CellList anywhere = CellList(farthest_cells(regions, ranks, spread))
    cdef double scale = whole_map.terrain.costs.scale
    cdef double units = 2 * flood_coarsely(search, &query, whole_map.terrain.costs, anywhere)
    copy_labels(search, <int32_t*>address(spread))
    scale *= fitting_scale(units)

    cells = np.zeros((LANDMARKS, *anywhere.array.shape), dtype=np.int32)
    cdef Landmarks landmarks = Landmarks(whole_map.terrain.copy(), cells, scale, False)
    cdef LandmarkTable table = LandmarkTable(landmarks.envelope, cells, scale)
    distance = np.empty(spread.shape, dtype=np.int32)
    for column in range(LANDMARKS):
        cells[column] = farthest_cells(regions, ranks, spread)
        table.measure(search, column)
        distance.fill(INT32_MAX)
        copy_labels(search, <int32_t*>address(distance))
        np.minimum(spread if column else distance, distance, out=spread)
    for column in range(LANDMARKS, MAX_COLUMNS):
        table.measure(search, column)
    landmarks.table = table
    return landmarks


cdef double flood_coarsely(
    BlockSearch search, Query* query, Costs costs, CellList seeds
) except -1:
    """Flood in units that narrow labels can hold. Gives the greatest, in the usual units.

    Beyond cells that are as good as walls, labels stay infinite, or other costs would round to 0.
    """
    cdef double coarseness = 1
    cdef Cell seed
    while True:
        search.begin(query, NULL, False)
        for seed in seeds.cells.items[:seeds.cells.count]:
            search.add_seed(seed, 0)
        search.run(INT64_MAX, NULL)
        if not search.is_out_of_range() or (
            payment(&query.step_costs, max(query.step_costs.typical, costs.least_paid), DIAGONAL)
            < COARSER * FEWEST_UNITS
        ):
            return search.greatest * coarseness
        coarseness *= COARSER
        costs.set_scale(&query.step_costs, costs.scale / coarseness, True)


cdef double fitting_scale(double units) except -1:
    """The greatest power of two, up to 1, that brings a distance within a narrow label."""
    return ldexp(1, min(0, 31 - int(units).bit_length()))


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
            if rank >= MAX_REGIONS:
                continue
            for x in range(run.first, run.end):
                if distance[y, x] > greatest[rank]:
                    greatest[rank], farthest[rank] = distance[y, x], Cell(x, y)
    return cells
