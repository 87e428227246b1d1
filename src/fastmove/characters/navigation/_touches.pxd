from libc.stdint cimport int32_t, uint8_t

from fastmove._base.vector cimport Vector
from fastmove.characters.navigation._graph cimport Trials
from fastmove.characters.navigation._scripts cimport Script
from fastmove.collision.scene._movers cimport Extent


cdef struct Touch:  # a way to touch a target and live
    Script script
    int32_t spot   # where it starts
    int32_t steps  # until it touches. With 0 the hero need only be there, and there is no script


cdef Extent target_of(Trials trials, rect) except *
cdef int find_touches(
    Trials trials, const Extent* target, const uint8_t* allowed, Vector* touches
) except -1
