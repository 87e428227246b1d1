cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t

from fastmove.fleet._graph cimport Moves
from fastmove.fleet._pibt cimport Pibt
from fastmove.fleet.turns._detours cimport Detours
from fastmove.fleet.turns._search_tree cimport SearchTree


cdef struct Leg:  # one move of a way
    int32_t cell  # where it ends
    int32_t direction


@cython.final
cdef class Traffic:
    cdef Pibt pibt
    cdef Detours detours
    cdef SearchTree tree
    cdef readonly list ways    # by agent: its legs, as bytes; or None
    cdef readonly dict arrays  # by agent
    cdef int32_t* passed       # how many of its legs lie behind it
    cdef int32_t* unguided     # turns with no leg to take, since its way was last set
    cdef list memory
    cdef uint16_t* entries     # by cell and direction: how many ways enter it so

    cdef int set_way(self, int32_t number, bytes way) except -1
    cdef void count_entries(self, bytes way, int change) noexcept
    cdef int update(self, const int32_t* order, Py_ssize_t count) except -1
    cdef inline Py_ssize_t budget(self, const int32_t* order, Py_ssize_t count) noexcept
    cdef inline bint is_at_end(self, int32_t number) noexcept
    cdef inline bint needs_new_way(self, int32_t number) noexcept
    cdef int32_t next_cell(self, int32_t number) noexcept
    cdef int32_t cheapest_next_cell(self, int32_t number) noexcept
    cdef bytes find_way(self, int32_t number)
    cdef inline int64_t cost_in_traffic(self, const Moves* move, int32_t goal) noexcept
    cdef bytes way_to(self, int32_t place)
