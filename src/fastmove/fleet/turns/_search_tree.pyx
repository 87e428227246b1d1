"""The scratch of a best-first search from one agent, which detours and ways share."""

cimport cython

from fastmove._base.arrays cimport allocate
from fastmove._base.open_list cimport INDEX_MASK, heap_pop, heap_push
from fastmove._base.vector cimport free_vector, push
from fastmove.paths.map._moves cimport NOWHERE


@cython.final
cdef class SearchTree:
    def __cinit__(self, Py_ssize_t cell_count):
        self.memory = []
        self.places = <int32_t*>allocate(self.memory, cell_count * sizeof(int32_t))

    def __dealloc__(self):
        free_vector(&self.reached)
        free_vector(&self.heap)

    cdef int begin(self, int32_t cell) except -1:
        self.reached.count = self.heap.count = 0
        return self.reach(Reached(cell, NOWHERE, START, 0, 0, 0), 0)

    cdef int reach(self, Reached step, int64_t priority) except -1:
        """Queue a cell, unless it has already been reached as cheaply."""
        cdef int32_t* place = &self.places[step.cell]
        cdef const Reached* known
        if place[0] < self.reached.count:
            known = reached_at(self, place[0])
            if known.cell == step.cell and known.cost <= step.cost:
                return 0
        (<Reached*>push(&self.reached, sizeof(Reached)))[0] = step
        place[0] = self.reached.count - 1
        return heap_push(&self.heap, priority, place[0])

    cdef int32_t take(self) noexcept:
        """The queued place with the least priority, or NO_PLACE."""
        cdef int32_t place
        while self.heap.count:
            place = heap_pop(&self.heap) & INDEX_MASK
            if self.places[reached_at(self, place).cell] == place:
                return place
        return NO_PLACE
