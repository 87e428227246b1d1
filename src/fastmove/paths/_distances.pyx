"""The costs from many starts to many goals.

The matrix begins as NaN, and each pass fills in some of what is left:

1. A tree of cuts gives most of it, unless floods are less work. Ends on walls have no path.
2. A few pairs are searched, to learn how much work a search takes here.
3. Each *line*, a row or a column of the shorter side, is flooded if that looks like less work.
4. The other pairs are searched.

Floods and searches round differently, so the choice must follow from the map and the question
alone. It rests on counts of work, never on time, caches or the number of workers.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of
from fastmove.paths._batch cimport Batch, Worker, count_workers, read_workers
from fastmove.paths._matrix_line cimport Line, cost_in, flood_line
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._queries cimport read_agent_size, read_blocked
from fastmove.paths._solve cimport solve
from fastmove.paths._work cimport work_with_scans
from fastmove.paths.hierarchy._climb cimport Climber
from fastmove.paths.hierarchy._matrix cimport fill_matrix, matrix_work
from fastmove.paths.hierarchy._tree cimport Tree
from fastmove.paths.map._bitgrid cimport is_open
from fastmove.paths.map._blocks cimport BLOCK_SIDE
from fastmove.paths.map._cells cimport Cell, CellList, Cells, Size, read_cells, steps_between
from fastmove.paths.search._blocking cimport has_blocked
from fastmove.paths.search._query cimport FOUND, Answer, Query, set_default_options
from fastmove.paths.search._searcher cimport Searcher

import numpy as np

from fastmove._base import limits


cdef enum:
    MOST_SAMPLES = 128  # a search's work varies a hundredfold, so fewer would often mislead
    SAMPLING_SHARE = 16  # samples may take one part in so many of the work of flooding every line
    PAIRS_PER_JOB = 8   # workers would otherwise wait for each other to take short ones
    # Work is in cells of a block, as an Answer counts it.
    WORK_PER_PAIR = 32
    WORK_PER_BLOCKED_CELL = 2
    WORK_PER_WORKER = 1 << 15  # less would not pay for starting a thread

cdef double WORK_PER_FLOODED_CELL = 2.5  # from 2 on open ground to 5 in a maze
cdef uint32_t GOLDEN_SHARE = 2654435769U  # of 2**32; its multiples spread evenly, however few


@cython.final
@cython.internal
cdef class Matrix:
    """An *entry* is an index into `costs`."""

    cdef CellList starts, goals
    cdef Query query
    cdef object array
    cdef double* costs      # [start][goal]; NaN where they are not yet known
    cdef bint is_symmetric  # if so, the entries below the diagonal wait for `mirror`
    cdef object pending_array
    cdef int32_t* pending   # the entries that `list_pending` found
    cdef Py_ssize_t pending_count

    def __cinit__(self, CellList starts not None, CellList goals not None):
        cdef Py_ssize_t rows = starts.cells.count, columns = goals.cells.count, entry
        if <double>rows * columns > limits.MAX_DISTANCES:
            raise ValueError(
                f"starts has {rows:,} cells and goals has {columns:,}; "
                f"the limit is {limits.MAX_DISTANCES:,} pairs"
            )
        self.starts, self.goals = starts, goals
        self.array = np.empty((rows, columns))
        self.pending_array = np.empty(rows * columns, np.int32)
        self.costs = <double*>address(self.array)
        self.pending = <int32_t*>address(self.pending_array)
        for entry in range(rows * columns):
            self.costs[entry] = NAN
        set_default_options(&self.query)

    cdef int fill_unknown(self, NavMap nav_map, Py_ssize_t workers) except -1:
        """Find every cost that is NaN, and leave the others as they are."""
        cdef double pair_work
        self.is_symmetric = has_same_ways_back(&self.query) and same_cells(
            self.starts.cells, self.goals.cells
        )
        if self.query.tree != NULL and not has_blocked(&self.query):
            self.climb_tree(nav_map)
        self.rule_out_walls()
        if self.list_pending():
            pair_work = self.search_samples(nav_map)
            self.flood_lines(nav_map, workers, pair_work)
            if self.list_pending():
                self.search_pairs(nav_map, workers, pair_work)
        if self.is_symmetric:
            self.mirror()
        return 0

    cdef int climb_tree(self, NavMap nav_map) except -1:
        """A climb from every cell, or nothing if flooding every line would be less work."""
        cdef const Tree* tree = <const Tree*>self.query.tree
        cdef Climber climber = Climber()
        cdef double work = matrix_work(climber, tree, self.starts.cells, self.goals.cells)
        if self.work_to_flood(nav_map, work) >= work:
            fill_matrix(climber, tree, self.starts.cells, self.goals.cells, self.costs)
        return 0

    cdef double work_to_flood(self, NavMap nav_map, double enough) noexcept:
        """For every line, or for as many as make `enough`."""
        cdef double work = 0
        cdef Py_ssize_t number
        cdef Line line
        for number in range(self.line_count()):
            line = self.line(number)
            work += flood_work(nav_map, &line)
            if work >= enough:
                break
        return work

    cdef void rule_out_walls(self) noexcept:
        cdef Cells starts = self.starts.cells, goals = self.goals.cells
        cdef Py_ssize_t row, column
        for row in range(starts.count):
            if not is_open(self.query.planes, starts.items[row]):
                for column in range(goals.count):
                    self.costs[row * goals.count + column] = INFINITY
        for column in range(goals.count):
            if not is_open(self.query.planes, goals.items[column]):
                for row in range(starts.count):
                    self.costs[row * goals.count + column] = INFINITY

    cdef Py_ssize_t list_pending(self) noexcept:
        cdef Py_ssize_t row, entry, count = 0, columns = self.goals.cells.count
        for row in range(self.starts.cells.count):
            for entry in range(row * (columns + self.is_symmetric), (row + 1) * columns):
                if isnan(self.costs[entry]):
                    self.pending[count] = <int32_t>entry
                    count += 1
        self.pending_count = count
        return count

    cdef double search_samples(self, NavMap nav_map) except -1:
        """Search some pending pairs, and give their mean work."""
        cdef Searcher searcher = nav_map.searcher()
        cdef double work = 0, allowance = self.work_to_flood(nav_map, INFINITY) / SAMPLING_SHARE
        cdef uint32_t share = GOLDEN_SHARE
        cdef Py_ssize_t count = 0
        cdef Answer answer
        cdef int32_t entry
        for _ in range(min(self.pending_count, <Py_ssize_t>MOST_SAMPLES)):
            entry = self.pending[<uint64_t>share * self.pending_count >> 32]
            share += GOLDEN_SHARE
            if isnan(self.costs[entry]) and work <= allowance:
                PyErr_CheckSignals()
                self.search_pair(searcher, &self.query, entry, &answer)
                work += repeatable_work(&self.query, &answer)
                count += 1
        return work / count

    cdef int flood_lines(self, NavMap nav_map, Py_ssize_t workers, double pair_work) except -1:
        cdef FloodBatch batch = FloodBatch()
        cdef double work, total = 0
        cdef Py_ssize_t number
        cdef Line line
        for number in range(self.line_count()):
            line = self.line(number)
            work = flood_work(nav_map, &line)
            if work < count_unknown(&line) * pair_work:
                append_int(&batch.lines, number)
                total += work
        if batch.lines.count:
            batch.matrix, batch.query, batch.count = self, self.query, batch.lines.count
            batch.floods = True
            batch.run(nav_map, count_workers(workers, <int64_t>(total / WORK_PER_WORKER)))
        return 0

    cdef int search_pairs(self, NavMap nav_map, Py_ssize_t workers, double pair_work) except -1:
        cdef PairBatch batch = PairBatch()
        cdef double total = self.pending_count * pair_work
        batch.matrix, batch.query = self, self.query
        batch.count = (self.pending_count - 1) // PAIRS_PER_JOB + 1
        batch.run(nav_map, count_workers(workers, <int64_t>(total / WORK_PER_WORKER)))
        return 0

    cdef int search_pair(
        self, Searcher searcher, const Query* query, int32_t entry, Answer* answer
    ) except -1 nogil:
        cdef Py_ssize_t columns = self.goals.cells.count
        cdef Cells goal = Cells(self.goals.cells.items + entry % columns, 1)
        solve(searcher, query, self.starts.cells.items[entry // columns], goal, answer)
        self.costs[entry] = answer.cost
        return 0

    cdef void mirror(self) noexcept:
        cdef Py_ssize_t row, column, count = self.starts.cells.count
        for row in range(count):
            for column in range(row):
                if isnan(self.costs[row * count + column]):
                    self.costs[row * count + column] = self.costs[column * count + row]

    cdef Py_ssize_t line_count(self) noexcept nogil:
        return min(self.starts.cells.count, self.goals.cells.count)

    cdef Line line(self, Py_ssize_t number) noexcept nogil:
        cdef Cells starts = self.starts.cells, goals = self.goals.cells
        cdef Py_ssize_t skipped = number if self.is_symmetric else 0
        if goals.count < starts.count:
            return Line(goals.items[number], starts, False, self.costs + number, goals.count)
        return Line(
            starts.items[number], Cells(goals.items + skipped, goals.count - skipped), True,
            self.costs + number * goals.count + skipped, 1,
        )


@cython.final
@cython.internal
cdef class FloodBatch(Batch):
    cdef Matrix matrix
    cdef Vector lines  # of ints, by job

    def __dealloc__(self):
        free_vector(&self.lines)

    cdef int64_t do_job(self, Worker worker, Py_ssize_t job) except -1 nogil:
        cdef Line line = self.matrix.line(ints_of(&self.lines)[job])
        return line.targets.count + flood_line(worker.searcher, &worker.query, &line)


@cython.final
@cython.internal
cdef class PairBatch(Batch):
    cdef Matrix matrix

    cdef int64_t do_job(self, Worker worker, Py_ssize_t job) except -1 nogil:
        cdef Py_ssize_t number, first = job * PAIRS_PER_JOB
        cdef int64_t work = 0
        cdef Answer answer
        for number in range(first, min(first + PAIRS_PER_JOB, self.matrix.pending_count)):
            if not worker.searcher.cancelled:
                self.matrix.search_pair(
                    worker.searcher, &worker.query, self.matrix.pending[number], &answer
                )
                work += overhead_of(&worker.query) + answer.work
        return work


def distances(NavMap nav_map not None, starts, goals, agent_size, blocked, workers):
    cdef CellList sources = read_cells("starts", starts, nav_map.size)
    cdef CellList ends = sources if goals is None else read_cells("goals", goals, nav_map.size)
    cdef int side = read_agent_size(agent_size)
    cdef Py_ssize_t asked = read_workers(workers)
    cdef Matrix matrix = Matrix(sources, ends)
    blocked = read_blocked(&matrix.query, blocked, nav_map.size)
    with nav_map.lock:
        nav_map.ask_for_paths(&matrix.query, nav_map.square_agent_map(side))
        matrix.fill_unknown(nav_map, asked)
    return matrix.array


cdef inline bint has_same_ways_back(const Query* query) noexcept:
    cdef bint has_only_walls = query.planes.exits == NULL and query.planes.links == NULL
    return has_only_walls and (query.step_costs.cells == NULL or query.step_costs.is_mean)


cdef inline bint same_cells(Cells first, Cells second) noexcept:
    return first.count == second.count and not (
        first.count and memcmp(first.items, second.items, first.count * sizeof(Cell))
    )


cdef inline Py_ssize_t count_unknown(const Line* line) noexcept:
    cdef Py_ssize_t target, count = 0
    for target in range(line.targets.count):
        count += isnan(cost_in(line, target)[0]) != 0
    return count


cdef inline int64_t overhead_of(const Query* query) noexcept nogil:
    """The work of a search, besides what its Answer counts."""
    return WORK_PER_PAIR + WORK_PER_BLOCKED_CELL * query.blocked.cells.count


cdef int64_t repeatable_work(const Query* query, const Answer* answer) noexcept:
    """The work that a failed search reports depends on what is cached, so it is not used."""
    if answer.outcome == FOUND:
        return overhead_of(query) + work_with_scans(answer)
    if has_blocked(query):  # the regions know nothing of blocked cells, so a failure can be long
        return overhead_of(query) + query.planes.size.width * query.planes.size.height
    return overhead_of(query)


cdef double flood_work(NavMap nav_map, const Line* line) noexcept:
    """An estimate, from the floor in a square round the source that holds the unknown targets."""
    cdef Size size = nav_map.size
    cdef Cell source = line.source
    cdef Py_ssize_t target
    cdef int32_t steps = 0
    for target in range(line.targets.count):
        if isnan(cost_in(line, target)[0]):
            steps = max(steps, steps_between(source, line.targets.items[target]))
    cdef double radius = steps + BLOCK_SIDE
    cdef double width = min(source.x + radius, size.width) - max(source.x - radius, 0)
    cdef double height = min(source.y + radius, size.height) - max(source.y - radius, 0)
    cdef double open_share = <double>nav_map.terrain.costs.open_count / (size.width * size.height)
    return WORK_PER_FLOODED_CELL * width * height * open_share
