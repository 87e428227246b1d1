# Copies live memory to a snapshot's bytes, or back. An object lists its changing memory once, in a
# function that calls `copy_memory` on each part, and that serves to measure, capture and restore.

from libc.string cimport memcpy


cdef enum Direction:
    MEASURE
    CAPTURE
    RESTORE


cdef struct Copier:
    Direction direction
    char* saved
    size_t size  # in bytes, so far


cdef inline void copy_memory(Copier* copier, void* live, size_t size) noexcept nogil:
    if size and copier.direction == CAPTURE:
        memcpy(copier.saved + copier.size, live, size)
    elif size and copier.direction == RESTORE:
        memcpy(live, copier.saved + copier.size, size)
    copier.size += size
