from libc.stdint cimport uint8_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._hexes cimport Layout
from fastmove.paths.map._links cimport Links


cdef class Passages:
    cdef Size size
    cdef Layout layout
    cdef object step_array         # (2, height, width), or None until it is needed
    cdef uint8_t* exits            # by index: the bits of the directions in which a step may leave
    cdef uint8_t* entries          # and those of the neighbours from which one may come
    cdef Py_ssize_t closed_count
    cdef readonly dict link_costs  # by (from, to), each an (x, y)
    cdef list link_arrays          # own what `links` points to; None when that is out of date
    cdef object end_array
    cdef Links links

    cdef int allocate(self) except -1
    cdef bint set_step(self, Cell cell, int direction, bint is_open) except -1
    cdef void write_step(self, Cell cell, int direction, bint is_open) noexcept
    cdef void update_diagonals(self, Cell corner) noexcept
    cdef bint set_link(self, Cell start, Cell end, object cost) except -1
    cdef int attach(self, BitGrid bit_grid) except -1
    cdef int list_links(self) except -1
    cdef BitGrid eroded(self, object fits, str rule, Size footprint)
