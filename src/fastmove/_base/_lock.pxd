from cpython.pythread cimport PyThread_type_lock


cdef class Lock:
    cdef PyThread_type_lock handle
    cdef unsigned long owner  # the holding thread, or 0
    cdef int waiting          # how many other threads
    cdef bint is_handle_held
    cdef void* next_held      # while it is held: another Lock that is, or NULL

    cdef int acquire(self) except -1
    cdef int wait(self) except -1
    cdef void release(self) noexcept
