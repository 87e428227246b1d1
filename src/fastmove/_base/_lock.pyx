"""A lock that costs a few nanoseconds when free, and answers Ctrl-C while it waits.

The GIL guards its fields, so the system's lock is needed only when a thread has to wait.
"""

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
        if self.owner == thread:
            raise RuntimeError("a signal handler cannot use the object whose work it interrupted")
        if self.owner or self.waiting:
            self.wait()
        self.owner = thread
        return 0

    cdef int wait(self) except -1:
        cdef bint acquired = False
        if self.owner and not self.is_handle_held:  # take it on the owner's behalf
            self.is_handle_held = PyThread_acquire_lock_timed(self.handle, 0, False)
        self.waiting += 1
        try:
            while not acquired:
                with nogil:
                    acquired = PyThread_acquire_lock_timed(self.handle, WAIT_MICROSECONDS, False)
                if not acquired:
                    PyErr_CheckSignals()
        finally:
            self.waiting -= 1
        self.is_handle_held = True
        return 0

    cdef void release(self) noexcept:
        self.owner = 0
        if self.is_handle_held:
            self.is_handle_held = False
            PyThread_release_lock(self.handle)

    def __enter__(self):
        self.acquire()

    def __exit__(self, *exception):
        self.release()
