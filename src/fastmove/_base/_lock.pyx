"""A lock that costs a few nanoseconds when free, and answers Ctrl-C while it waits."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interrupt)

cdef enum:
    WAIT_MICROSECONDS = 50_000


@cython.final
cdef class Lock:
    def __cinit__(self):
        self.handle = PyThread_allocate_lock()
        if self.handle == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.handle != NULL:
            PyThread_free_lock(self.handle)

    cdef int acquire(self) except -1:
        cdef unsigned long thread = PyThread_get_thread_ident()
        cdef bint held = PyThread_acquire_lock_timed(self.handle, 0, False)
        while not held:
            if self.owner == thread:
                raise RuntimeError("a signal handler cannot use the grid whose work it interrupted")
            PyErr_CheckSignals()
            with nogil:
                held = PyThread_acquire_lock_timed(self.handle, WAIT_MICROSECONDS, False)
        self.owner = thread
        return 0

    cdef void release(self) noexcept:
        self.owner = 0
        PyThread_release_lock(self.handle)

    def __enter__(self):
        self.acquire()

    def __exit__(self, *exception):
        self.release()
