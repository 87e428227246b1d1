"""One thread's scratch memory for searches."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX
from libc.string cimport memset

from fastmove._base.arrays cimport address
from fastmove._base.open_list cimport clear_open_list, free_open_list
from fastmove._base.vector cimport free_vector
from fastmove.paths.map._costs cimport even_step
from fastmove.paths.search._state cimport PAUSED, Node

import numpy as np


cdef enum:
    # Beside a busy thread, getting the GIL back takes 5 ms, so short searches keep it.
    EXPANSIONS_WITH_GIL = 1 << 15
    EXPANSIONS_PER_SIGNAL = 1 << 19


@cython.final
cdef class Searcher:
    def __cinit__(self, int width, int height):
        self.size, self.blocking = Size(width, height), Blocking(width, height)
        self.search.size = self.size
        self.node_array = np.zeros((height * width, sizeof(Node)), dtype=np.uint8)
        self.search.nodes = <Node*>address(self.node_array)

    def __dealloc__(self):
        free_open_list(&self.search.open_list)
        free_vector(&self.search.visited)
        free_vector(&self.closest)
        free_vector(&self.corners)

    cdef BlockSearch block_search(self, bint wide):
        if wide and self.wide_blocks is None:
            self.wide_blocks = BlockSearch(self.size.width, self.size.height, True)
        if not wide and self.narrow_blocks is None:
            self.narrow_blocks = BlockSearch(self.size.width, self.size.height, False)
        return self.wide_blocks if wide else self.narrow_blocks

    cdef void begin(self, const Query* query, bint backward) noexcept nogil:
        """Start a search over cells. The caller then aims its estimate, and offers its seeds."""
        cdef Search* search = &self.search
        cdef int axis
        self.next_stamp()
        clear_open_list(&search.open_list)
        search.query, search.planes = query, query.planes
        for axis in range(3):
            search.lengths[axis] = even_step(&query.step_costs, 1, axis)
        search.backward, search.expanded, search.closest_estimate = backward, 0, INT64_MAX

    cdef void next_stamp(self) noexcept nogil:
        self.search.stamp += 1
        if self.search.stamp == 0:  # once in 65,535 searches
            memset(self.search.nodes, 0, sizeof(Node) * self.size.width * self.size.height)
            self.search.stamp = 1

    cdef Progress run_kernel(self, Kernel kernel, int64_t until) except FAILED nogil:
        """Run a kernel. Once it has proved long, let other threads and Ctrl-C in."""
        cdef Search* search = &self.search
        cdef Progress progress = kernel(search, min(until, EXPANSIONS_WITH_GIL))
        while progress == PAUSED and search.expanded < until and not self.cancelled:
            with gil:  # which the caller may or may not hold
                PyErr_CheckSignals()
                with nogil:
                    progress = kernel(search, min(until, search.expanded + EXPANSIONS_PER_SIGNAL))
        return progress
