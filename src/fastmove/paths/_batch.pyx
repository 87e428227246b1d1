"""Many searches at once, on threads that run without the GIL."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, append_int, free_vector, ints_of
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport new_path
from fastmove.paths._queries cimport read_agent_size, read_blocked, read_options
from fastmove.paths._solve cimport solve
from fastmove.paths.map._cells cimport Cell, CellList, Cells, append_cell, cells_of, read_cells
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._query cimport Answer, Query
from fastmove.paths.search._searcher cimport Searcher

import os
from concurrent.futures import Future
from threading import Thread

import numpy as np

from fastmove._base import checks


cdef enum:
    SCRATCH_BUDGET = 256 << 20  # bytes, over all workers; one worker may always run
    SCRATCH_PER_CELL = 16       # bytes, with what blocked cells need
    BLOCKS_PER_CELL = 28        # bytes more, to search by blocks
    WORK_PER_SIGNAL = 1 << 22   # as an Answer counts it
    WORK_PER_QUERY = 128        # what a query that expands nothing counts as
    QUERIES_PER_WORKER = 8      # fewer would not pay for starting a thread


@cython.final
cdef class Batch:
    cdef CellList starts, goals
    cdef Query query
    cdef Py_ssize_t count, taken
    cdef cython.pymutex taking
    cdef object answer_array
    cdef Answer* answers  # by query; their corners are kept by the workers

    cdef Py_ssize_t take(self) noexcept nogil:
        with self.taking:
            self.taken += 1
            return self.taken - 1


@cython.final
cdef class Worker:
    cdef Batch batch
    cdef Searcher searcher
    cdef Regions regions     # its own, since searches may label them
    cdef Query query
    cdef Vector queries  # of int64_t: the numbers of those that this worker has answered
    cdef Vector corners  # of Cell: those of their paths, end to end

    def __cinit__(self, Batch batch not None, Searcher searcher not None, Regions regions not None):
        self.batch, self.searcher, self.regions, self.query = batch, searcher, regions, batch.query
        self.query.regions = <void*>regions

    def __dealloc__(self):
        free_vector(&self.queries)
        free_vector(&self.corners)

    def run(self):
        cdef bint finished = False
        while not finished:
            PyErr_CheckSignals()
            with nogil:
                finished = self.answer_some()

    cdef bint answer_some(self) except -1 nogil:
        cdef int64_t work = 0
        cdef Py_ssize_t query, corner
        cdef Answer* answer
        while work < WORK_PER_SIGNAL:
            query = self.batch.take()
            if query >= self.batch.count or self.searcher.cancelled:
                return True
            answer = &self.batch.answers[query]
            solve(
                self.searcher,
                &self.query,
                self.batch.starts.cells.items[query],
                Cells(self.batch.goals.cells.items + query, 1),
                answer,
            )
            append_int(&self.queries, query)
            for corner in range(answer.corners.count):
                append_cell(&self.corners, answer.corners.items[corner])
            work += WORK_PER_QUERY + answer.work
        return False

    cdef int collect_paths(self, list paths) except -1:
        cdef const Cell* corners = cells_of(&self.corners).items
        cdef int64_t query
        cdef Answer answer
        for query in ints_of(&self.queries)[:self.queries.count]:
            answer = self.batch.answers[query]
            answer.corners.items = corners
            paths[query] = new_path(answer.outcome, answer.cost, answer.expanded, answer.corners)
            corners += answer.corners.count
        return 0


def find_paths(
    NavMap nav_map not None, starts, goals, workers,
    agent_size, blocked, nearest, max_expanded, method, ties,
):
    cdef Batch batch = new_batch(
        read_cells("starts", starts, nav_map.size), read_cells("goals", goals, nav_map.size)
    )
    read_options(&batch.query, nearest, max_expanded, method, ties)
    cdef int side = read_agent_size(agent_size)
    wanted = os.cpu_count() or 1 if workers is None else checks.integer("workers", workers, 1)
    if workers is None:
        wanted = min(wanted, batch.count // QUERIES_PER_WORKER)
    blocked = read_blocked(&batch.query, blocked, nav_map.size)

    cdef Regions regions
    cdef Worker worker
    with nav_map.lock:
        nav_map.ask_for_paths(&batch.query, nav_map.square_agent_map(side))
        uses_blocks = batch.query.ties or batch.query.prefers_blocks or not batch.query.is_regular
        per_cell = SCRATCH_PER_CELL + (BLOCKS_PER_CELL if uses_blocks else 0)
        affordable = SCRATCH_BUDGET // per_cell // (nav_map.size.width * nav_map.size.height)
        regions = <Regions>batch.query.regions
        threads = [Worker(batch, nav_map.searcher(), regions)]
        for _ in range(1, min(wanted, affordable, batch.count)):
            threads.append(Worker(batch, nav_map.spare_searcher(), regions.copy()))
        run_together(threads)
        nav_map.spare_searchers += [worker.searcher for worker in threads[1:]]
    paths = [None] * batch.count
    for worker in threads:
        worker.collect_paths(paths)
    return paths


cdef Batch new_batch(CellList starts, CellList goals):
    """One start or one goal serves for all."""
    cdef Batch batch = Batch()
    if starts.cells.count != goals.cells.count:
        if starts.cells.count != 1 and goals.cells.count != 1:
            raise ValueError(
                f"starts has {starts.cells.count} cells and goals has {goals.cells.count}; "
                "give as many of each, or just one of either"
            )
        starts, goals = map(CellList, np.broadcast_arrays(starts.array, goals.array))
    batch.starts, batch.goals, batch.count = starts, goals, starts.cells.count
    batch.answer_array = np.empty((batch.count, sizeof(Answer)), dtype=np.uint8)
    batch.answers = <Answer*>address(batch.answer_array)
    return batch


def _run_and_report(Worker worker not None, outcome):
    try:
        outcome.set_result(worker.run())
    except BaseException as error:
        outcome.set_exception(error)


cdef int run_together(list workers) except -1:
    """The first worker runs here, where Ctrl-C can reach it. It takes what the others leave.

    A thread pool would refuse all work once the main script has ended.
    """
    cdef Worker worker
    threads, outcomes = [], []
    try:
        for worker in workers[1:]:
            outcome = Future()
            thread = Thread(target=_run_and_report, args=[worker, outcome], name="fastmove")
            threads.append(thread)
            try:
                thread.start()
            except RuntimeError:  # the system has no thread to give, or Python is shutting down
                break
            outcomes.append(outcome)
        workers[0].run()
        for outcome in outcomes:
            outcome.result()  # Ctrl-C in `join` would mark a running thread as ended
    except BaseException:
        for worker in workers[1:]:
            worker.searcher.cancelled = True
        raise
    finally:
        for thread in threads:
            if thread.is_alive():
                thread.join()
    return 0
