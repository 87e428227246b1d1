"""Many searches at once, on threads that run without the GIL."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int64_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport append_int, free_vector, ints_of
from fastmove.paths._navmap cimport NavMap
from fastmove.paths._path cimport new_path
from fastmove.paths._queries cimport read_agent_size, read_blocked, read_options
from fastmove.paths._solve cimport solve
from fastmove.paths.map._cells cimport Cell, CellList, Cells, append_cell, cells_of, read_cells
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._query cimport Answer
from fastmove.paths.search._searcher cimport Searcher

import os
from queue import SimpleQueue
from threading import Thread

import numpy as np

from fastmove._base import checks


cdef enum:
    SCRATCH_BUDGET = 256 << 20  # bytes, over all workers; one worker may always run
    SCRATCH_PER_CELL = 16       # bytes, with what blocked cells need
    BLOCKS_PER_CELL = 28        # bytes more, to search by blocks
    WORK_PER_SIGNAL = 1 << 22   # as an Answer counts it
    WORK_PER_JOB = 128          # what a job that expands nothing counts as
    QUERIES_PER_WORKER = 8      # fewer would not pay for starting a thread


cdef class Batch:
    """Numbered jobs on one map. Each writes its own results, so their order does not matter."""

    cdef Py_ssize_t take(self) noexcept nogil:
        with self.taking:
            self.taken += 1
            return self.taken - 1

    cdef int64_t do_job(self, Worker worker, Py_ssize_t job) except -1 nogil:
        """Each kind of batch has its own. The result is the work done, as an Answer counts it."""
        return 0

    cdef list run(self, NavMap nav_map, Py_ssize_t most_workers):
        """Do every job, and give the workers. The caller holds the map's lock."""
        cdef Regions regions = <Regions>self.query.regions
        cdef bint uses_blocks = (
            self.floods or self.query.ties or self.query.prefers_blocks or not self.query.is_regular
        )
        cdef Py_ssize_t per_cell = SCRATCH_PER_CELL + (BLOCKS_PER_CELL if uses_blocks else 0)
        cdef Py_ssize_t cell_count = nav_map.size.width * nav_map.size.height
        cdef Worker worker
        workers = [Worker(self, nav_map.searcher(), regions)]
        for _ in range(1, min(most_workers, SCRATCH_BUDGET // per_cell // cell_count, self.count)):
            workers.append(Worker(self, nav_map.spare_searcher(), regions.copy()))
        run_together(workers)
        nav_map.spare_searchers += [worker.searcher for worker in workers[1:]]
        return workers


@cython.final
cdef class Worker:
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
                finished = self.do_some_jobs()

    cdef bint do_some_jobs(self) except -1 nogil:
        cdef int64_t work = 0
        cdef Py_ssize_t job
        while work < WORK_PER_SIGNAL:
            job = self.batch.take()
            if job >= self.batch.count or self.searcher.cancelled:
                return True
            work += WORK_PER_JOB + self.batch.do_job(self, job)
        return False


cdef Py_ssize_t read_workers(object workers) except -1:
    """0 stands for None."""
    return 0 if workers is None else min(checks.integer("workers", workers, 1), PY_SSIZE_T_MAX)


cdef Py_ssize_t count_workers(Py_ssize_t asked, int64_t worthwhile) except -1:
    """As many as were asked for. By default, one for each core, if there is work for so many."""
    if asked:
        return asked
    return 1 if worthwhile <= 1 else min(os.cpu_count() or 1, worthwhile)


@cython.final
@cython.internal
cdef class PathBatch(Batch):
    cdef CellList starts, goals
    cdef object answer_array
    cdef Answer* answers  # by query; their corners are kept by the workers

    cdef int64_t do_job(self, Worker worker, Py_ssize_t job) except -1 nogil:
        cdef Answer* answer = &self.answers[job]
        cdef Cells goal = Cells(self.goals.cells.items + job, 1)
        cdef Py_ssize_t corner
        solve(worker.searcher, &worker.query, self.starts.cells.items[job], goal, answer)
        append_int(&worker.queries, job)
        for corner in range(answer.corners.count):
            append_cell(&worker.corners, answer.corners.items[corner])
        return answer.work

    cdef int collect_paths(self, Worker worker, list paths) except -1:
        cdef const Cell* corners = cells_of(&worker.corners).items
        cdef int64_t query
        cdef Answer answer
        for query in ints_of(&worker.queries)[:worker.queries.count]:
            answer = self.answers[query]
            answer.corners.items = corners
            paths[query] = new_path(answer.outcome, answer.cost, answer.expanded, answer.corners)
            corners += answer.corners.count
        return 0


def find_paths(
    NavMap nav_map not None, starts, goals, workers,
    agent_size, blocked, nearest, max_expanded, method, ties,
):
    cdef PathBatch batch = new_batch(
        read_cells("starts", starts, nav_map.size), read_cells("goals", goals, nav_map.size)
    )
    read_options(&batch.query, nearest, max_expanded, method, ties)
    cdef int side = read_agent_size(agent_size)
    cdef Py_ssize_t wanted = count_workers(read_workers(workers), batch.count // QUERIES_PER_WORKER)
    blocked = read_blocked(&batch.query, blocked, nav_map.size)
    with nav_map.lock:
        nav_map.ask_for_paths(&batch.query, nav_map.square_agent_map(side))
        finished = batch.run(nav_map, wanted)
    paths = [None] * batch.count
    for worker in finished:
        batch.collect_paths(worker, paths)
    return paths


cdef PathBatch new_batch(CellList starts, CellList goals):
    """One start or one goal serves for all."""
    cdef PathBatch batch = PathBatch()
    if starts.cells.count != goals.cells.count:
        if starts.cells.count != 1 and goals.cells.count != 1:
            raise ValueError(
                f"starts has {starts.cells.count} cells and goals has {goals.cells.count}; "
                "give as many of each, or just one of either"
            )
        if starts.cells.count == 1:
            starts = CellList(starts.array.repeat(goals.cells.count, 0))
        else:
            goals = CellList(goals.array.repeat(starts.cells.count, 0))
    batch.starts, batch.goals, batch.count = starts, goals, starts.cells.count
    batch.answer_array = np.empty((batch.count, sizeof(Answer)), dtype=np.uint8)
    batch.answers = <Answer*>address(batch.answer_array)
    return batch


def _run_and_report(Worker worker not None, errors):
    """Queue its error, or None."""
    try:
        worker.run()
    except BaseException as error:
        errors.put(error)
    else:
        errors.put(None)


cdef int run_together(list workers) except -1:
    """The first worker runs here, where Ctrl-C can reach it. It takes what the others leave.

    A thread pool would refuse all work once the main script has ended.
    """
    cdef Worker worker
    threads, started, errors = [], 0, SimpleQueue()
    try:
        for worker in workers[1:]:
            thread = Thread(target=_run_and_report, args=[worker, errors], name="fastmove")
            threads.append(thread)
            try:
                thread.start()
            except RuntimeError:  # the system has no thread to give, or Python is shutting down
                break
            started += 1
        workers[0].run()
        for _ in range(started):  # Ctrl-C in `join` would mark a running thread as ended
            if (error := errors.get()) is not None:
                raise error
    except BaseException:
        for worker in workers[1:]:
            worker.searcher.cancelled = True
        raise
    finally:
        for thread in threads:
            if thread.is_alive():
                thread.join()
    return 0
