from libc.stdint cimport uint64_t, uint8_t

from fastmove.paths.map._bitgrid cimport BitGrid
from fastmove.paths.map._cells cimport Cell, Size
from fastmove.paths.map._hexes cimport Layout
from fastmove.paths.map._links cimport Links


cdef class Passages:
    cdef Size size
    cdef Layout layout
    cdef object step_array  # (2, height, width), or None until it is needed
    cdef uint8_t* exits     # by index: the bits of the directions in which a step may leave
    cdef uint8_t* entries   # and those of the neighbours from which one may come
    cdef uint64_t* fenced   # a bit by index: whether any of those steps is closed
    cdef Py_ssize_t closed_count
    cdef Links links        # its lists are NULL until they are needed
    cdef list arrays        # own the rest of that memory

    cdef Passages copy(self)
    cdef int allocate_steps(self) except -1
    cdef bint is_step_open(self, Cell cell, int direction) noexcept
    cdef int set_step(self, Cell cell, int direction, bint is_open) except -1
    cdef void write_step(self, Cell cell, int direction, bint is_open) noexcept
    cdef void update_diagonals(self, Cell corner) noexcept
    cdef double link_cost(self, Cell start, Cell end) noexcept
    cdef int set_link(self, Cell start, Cell end, double cost) except -1
    cdef void attach(self, BitGrid bit_grid) noexcept
