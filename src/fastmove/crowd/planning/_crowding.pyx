"""Where a crowd has lately been dense. Shortest paths alone would put it in single file."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport append_int, free_vector, ints_of
from fastmove.crowd._agents cimport is_walking
from fastmove.crowd._walls cimport cell_under
from fastmove.paths.map._cells cimport Cell, Size, index_of

import numpy as np

cdef float DECAY = 0.5       # the share that is carried over from one measurement to the next
cdef float MIN_SHARE = 1e-4  # less counts as none, so that decay ends


@cython.final
cdef class Crowding:
    def __cinit__(self, AgentStore store not None):
        self.store = store

    def __dealloc__(self):
        free_vector(&self.crowded)

    cdef int measure(self) except -1:
        """Each walking agent adds its share of a cell, spread over the nine cells round it."""
        cdef AgentStore store = self.store
        cdef Size size = store.size
        cdef Point inverse_size = store.walls.inverse_size
        cdef double per_area = (1 - DECAY) / 9 * inverse_size.x * inverse_size.y, share
        cdef Py_ssize_t id, kept = 0
        cdef int64_t index
        cdef int32_t x, y
        cdef Cell cell
        for index in ints_of(&self.crowded)[:self.crowded.count]:
            self.shares[index] *= DECAY if self.shares[index] * DECAY >= MIN_SHARE else 0
            ints_of(&self.crowded)[kept] = index
            kept += self.shares[index] > 0
        self.crowded.count, self.age = kept, 0
        for id in range(store.end):
            if is_walking(store, id):
                cell = cell_under(&store.walls, store.positions[id])
                share = min(4 * store.radii[id] * store.radii[id] * per_area, 1.0)
                for y in range(max(cell.y - 1, 0), min(cell.y + 2, size.height)):
                    for x in range(max(cell.x - 1, 0), min(cell.x + 2, size.width)):
                        self.add(index_of(size, Cell(x, y)), <float>share)
        return 0

    cdef inline int add(self, Py_ssize_t index, float share) except -1:
        if self.shares == NULL:
            self.share_array = np.zeros(self.store.size.width * self.store.size.height, "f4")
            self.shares = <float*>address(self.share_array)
        if self.shares[index] == 0:
            append_int(&self.crowded, index)
        self.shares[index] += share
        return 0

    def saved(self):
        """The crowded cells' indices, and their shares."""
        if self.crowded.count == 0:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        listed = (<const char*>self.crowded.items)[:self.crowded.count * sizeof(int64_t)]
        indices = np.sort(np.frombuffer(listed, np.int64))
        return indices, self.share_array[indices]

    def load(self, const int64_t[:] indices not None, const float[:] shares not None):
        """Replace what there is. The indices are within the map, and the shares above 0."""
        cdef Py_ssize_t number
        for number in range(self.crowded.count):
            self.shares[ints_of(&self.crowded)[number]] = 0
        self.crowded.count = 0
        for number in range(len(indices)):
            self.add(indices[number], shares[number])
