"""A lock that costs a few nanoseconds when free, and answers Ctrl-C while it waits.

The GIL guards its fields, so the system's lock is needed only when a thread has to wait.

A forked child has only the thread that forked, so it could never finish another's work. A fork
therefore waits until no lock is in use, and meanwhile no thread may begin to use one.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock

import os


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interrupt)

cdef enum:
    WAIT_MICROSECONDS = 50_000
    PAUSE_MICROSECONDS = 1000

cdef void* last_held = NULL  # the head of a list of every Lock that is held, through `next_held`
cdef int waiting_threads = 0  # for any lock
cdef list forking_threads = []


@cython.final
cdef class Lock:
    def __cinit__(self):
        self.handle = PyThread_allocate_lock()
        if self.handle == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.owner:
            self.release()
        if self.handle != NULL:
            PyThread_free_lock(self.handle)

    cdef int acquire(self) except -1:
        global last_held
        cdef unsigned long thread = PyThread_get_thread_ident()
        if self.owner == thread:
            raise RuntimeError("a signal handler cannot use the object whose work it interrupted")
        while forking_threads and thread not in forking_threads and not holds_a_lock(thread):
            pause()
            PyErr_CheckSignals()
        if self.owner or self.waiting:
            self.wait()
        self.owner, self.next_held, last_held = thread, last_held, <void*>self
        return 0

    cdef int wait(self) except -1:
        global waiting_threads
        cdef bint acquired = False
        if self.owner and not self.is_handle_held:  # take it on the owner's behalf
            self.is_handle_held = PyThread_acquire_lock_timed(self.handle, 0, False)
        self.waiting += 1
        waiting_threads += 1
        try:
            while not acquired:
                with nogil:
                    acquired = PyThread_acquire_lock_timed(self.handle, WAIT_MICROSECONDS, False)
                if not acquired:
                    PyErr_CheckSignals()
        finally:
            self.waiting -= 1
            waiting_threads -= 1
        self.is_handle_held = True
        return 0

    cdef void release(self) noexcept:
        cdef void** link = &last_held
        while link[0] != <void*>self:
            link = &(<Lock>link[0]).next_held
        link[0], self.owner = self.next_held, 0
        if self.is_handle_held:
            self.is_handle_held = False
            PyThread_release_lock(self.handle)

    def __enter__(self):
        self.acquire()

    def __exit__(self, *exception):
        if self.owner:
            self.release()


cdef bint holds_a_lock(unsigned long thread) noexcept:
    cdef void* lock = last_held
    while lock != NULL and (<Lock>lock).owner != thread:
        lock = (<Lock>lock).next_held
    return lock != NULL


cdef int pause() except -1:
    """Let other threads run. Unlike `time.sleep`, this runs no signal handler."""
    cdef Lock timer = Lock()
    with nogil:
        PyThread_acquire_lock_timed(timer.handle, 0, False)
        PyThread_acquire_lock_timed(timer.handle, PAUSE_MICROSECONDS, False)
        PyThread_release_lock(timer.handle)
    return 0


def _before_fork():
    """Python forks even if this raises, so Ctrl-C is put off until the locks are free."""
    cdef unsigned long thread = PyThread_get_thread_ident()
    forking_threads.append(thread)
    # A signal handler that forks in mid-call would wait for itself.
    while (last_held != NULL or waiting_threads) and not holds_a_lock(thread):
        pause()


def _after_fork():
    forking_threads.remove(PyThread_get_thread_ident())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=forking_threads.clear
    )
