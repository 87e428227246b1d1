"""The storage of bodies. A lone Body is a store of one, so there is just one sweep."""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport release

import numpy as np

_STOP = np.dtype([("direction", "i4"), ("glanced", "i4"), ("at", "i8", 2)], align=True)
_FLAGS = (
    "on_floor", "on_wall", "on_ceiling", "on_ladder", "embedded", "crushed", "pinched",
    "floating", "dropping", "plain", "unrecorded", "removed",
)
cdef object STATE = np.dtype(
    [
        ("half", "i8", 2),
        ("core", "i8", 2),
        ("previous", "f8", 2),
        ("rested", "f8", 2),
        ("stops", _STOP, 2),
        ("squeeze_speed", "f8"),
        ("carrier", "i8"),
        ("version", "u8"),
        ("mask", "u4"),
        ("first_touch", "i4"),
        ("touch_count", "i4"),
        *[(flag, "?") for flag in _FLAGS],
    ],
    align=True,
)
assert STATE.itemsize == sizeof(State)


@cython.final
@cython.no_gc_clear
cdef class Store:
    def __cinit__(self, Scene scene not None, int64_t serial, Py_ssize_t count):
        """The caller places the bodies before any is used."""
        self.scene, self.serial, self.count = scene, serial, count
        self.position_array = np.zeros((count, 2))
        self.velocity_array = np.zeros((count, 2))
        self.active_array = np.ones(count, dtype=np.bool_)
        self.state_array = np.zeros(count, dtype=STATE)
        self.positions = <Point*>address(self.position_array)
        self.velocities = <Point*>address(self.velocity_array)
        self.active = <uint8_t*>address(self.active_array)
        self.states = <State*>address(self.state_array.view(np.uint8))

    def __dealloc__(self):
        release(&self.touches)
        release(&self.spare)
