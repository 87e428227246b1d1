cimport cython
from libc.stdint cimport int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths._navmap cimport NavMap
from fastmove.paths.map._regions cimport Regions
from fastmove.paths.search._query cimport Query
from fastmove.paths.search._searcher cimport Searcher


cdef class Worker


cdef class Batch:
    cdef Query query
    cdef bint floods       # whether its jobs use blocks even where a search would not
    cdef Py_ssize_t count  # of jobs
    cdef Py_ssize_t taken
    cdef cython.pymutex taking

    cdef Py_ssize_t take(self) noexcept nogil
    cdef int64_t do_job(self, Worker worker, Py_ssize_t job) except -1 nogil
    cdef list run(self, NavMap nav_map, Py_ssize_t most_workers)


@cython.final
cdef class Worker:
    cdef Batch batch
    cdef Searcher searcher
    cdef Regions regions  # its own, since searches may label them
    cdef Query query      # the batch's, with those regions
    cdef Vector queries   # of int64_t: the numbers of the paths that this worker has found
    cdef Vector corners   # of Cell: those of the paths, end to end

    cdef bint do_some_jobs(self) except -1 nogil


cdef Py_ssize_t read_workers(object workers) except -1
cdef Py_ssize_t count_workers(Py_ssize_t asked, int64_t worthwhile) except -1
