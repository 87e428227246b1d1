cimport cython
from libc.stdint cimport int64_t

from fastmove.characters._hero cimport Hero, Progress
from fastmove.collision.motion._body_store cimport BodyStore


@cython.final
cdef class HeroStore:
    cdef BodyStore bodies  # None if they were removed before a save
    cdef Py_ssize_t first
    cdef int64_t serial
    cdef readonly Py_ssize_t count
    cdef readonly object progress_array
    cdef readonly dict columns  # read-only views of that array, by field
    cdef Progress* progress
    cdef list tunings  # a CompiledTuning each
    cdef readonly dict own_states  # by number: what a game set, which shows while `state` is empty
    cdef Hero hero
    cdef double last_dt  # of the latest update that took any time, or 0. It is not saved

    cdef bint is_live(self, Py_ssize_t number) noexcept
    cdef void point_at(self, Py_ssize_t number) noexcept
    cdef Hero live_hero(self, Py_ssize_t number)
    cdef int check_live(self, const int64_t[:] numbers) except -1
    cdef int check_velocity(self, Py_ssize_t number) except -1
    cdef object source_tuning(self, Py_ssize_t number)
