from libc.stdint cimport int32_t, int64_t

from fastmove._base.vector cimport Vector
from fastmove.paths.hierarchy._graph cimport CornerGraph, Packed
from fastmove.paths.hierarchy._dissection cimport Dissection
from fastmove.paths.hierarchy._tables cimport TableBuilder
from fastmove.paths.hierarchy._tree cimport Tree
from fastmove.paths.map._agent_map cimport AgentMap


cdef class Hierarchy:
    cdef AgentMap agent_map
    cdef readonly Dissection dissection
    cdef CornerGraph corners
    cdef TableBuilder builder
    cdef Tree tree
    cdef list arrays          # own the seats
    cdef bint is_whole        # False at first, and after running out of memory part way
    cdef bint is_filled       # whether no tables are stale
    cdef int64_t edits_seen
    cdef int64_t size         # in bytes, that the fronts and the tables may take
    cdef Vector touched       # of Packed: vertices whose edges or nodes may have changed
    cdef Vector changed       # of Packed: scratch
    cdef Vector edges         # of Edge: scratch
    cdef Vector stale_fronts  # heaps of the nodes' numbers below ABSENT, so that children go first
    cdef Vector stale_tables

    cdef bint is_current(self) noexcept
    cdef bint follow_edits(self, bint is_interruptible) except -1
    cdef int restore(self, Dissection dissection) except -1
    cdef int fill_tables(self) except -1
    cdef int catch_up(self) except -1
    cdef int start_afresh(self) except -1
    cdef int read_edits(self) except -1
    cdef int touch_seen_from(self, Packed cell) except -1
    cdef int seat_touched(self) except -1
    cdef bint find_headings(self, Packed cell) except -1
    cdef int32_t home_of(self, Packed cell) except -1
    cdef int adopt(self, Dissection dissection) except -1
    cdef int mark_front(self, int32_t node) except -1
    cdef int mark_tables(self, int32_t node) except -1 nogil
    cdef bint is_overgrown(self, int32_t node) noexcept
    cdef bint has_overgrown(self) noexcept
    cdef int32_t overgrown_subtree(self) noexcept
    cdef int list_fronts(self) except -1
    cdef void free_nodes(self) noexcept


cdef Hierarchy new_hierarchy(AgentMap agent_map, Dissection dissection)
