"""The storage of bodies. A lone Body is a store of one, so there is just one sweep."""

cimport cython
from libc.string cimport memcpy

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_items, reserve_ints
from fastmove.collision.motion._sweep cimport Stop
from fastmove.collision.scene._fixed_point cimport Box, grown, swept
from fastmove.collision.scene._scene cimport Found, obstacles, tile_of
from fastmove.collision.scene._shape cimport (
    RUNGS, SOLID, Shape, contains, cut_normal, into_cut, room_before, transpose
)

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
cdef class BodyStore:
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
        free_items(self.touches.items)
        free_items(self.spare.items)


# What stopped a body.
#
# A move notes only where it was stopped, since few games ask about most bodies. The shapes there are
# looked up when one does ask, or else just before the scene next changes.


cdef Py_ssize_t TOUCH_ITEMS = sizeof(Touch) // sizeof(int64_t)


cdef list touches_of(BodyStore store, Py_ssize_t row):
    """(source, cell index, tile, normal) for each contact, nearest the body's centre first."""
    cdef Touch touch
    store.spare.count = 0
    collect(store, row, &store.spare)
    entries = sorted([
        (touch.gap, touch.offset, touch.source, touch.cell, touch.tile,
         (touch.normal.x, touch.normal.y))
        for touch in (<Touch*>store.spare.items)[:store.spare.count // TOUCH_ITEMS]
    ])
    return list(dict.fromkeys([entry[2:] for entry in entries]))


def record_contacts(Scene scene not None, stores):
    """Look up every contact that is still to be, while the scene is as the bodies met it."""
    cdef BodyStore store
    cdef Py_ssize_t row
    if scene.stirred:
        for store in stores:
            for row in range(store.count):
                record_row(store, row)
        scene.stirred = False


cdef int record_row(BodyStore store, Py_ssize_t row) except -1:
    cdef State* state = &store.states[row]
    if not state.unrecorded:
        return 0
    if store.touches.count > 2 * store.kept + TOUCH_ITEMS * store.count:
        compact(store)
    cdef Py_ssize_t first = store.touches.count // TOUCH_ITEMS
    collect(store, row, &store.touches)
    state.first_touch, state.touch_count = first, store.touches.count // TOUCH_ITEMS - first
    state.unrecorded = False
    return 0


cdef int compact(BodyStore store) except -1:
    """Drop the touches that later moves have outdated."""
    cdef Py_ssize_t row, first
    store.spare.count = 0
    reserve_ints(&store.spare, store.touches.count)  # so that nothing below can fail
    for row in range(store.count):
        if not store.states[row].unrecorded:
            first = store.spare.count // TOUCH_ITEMS
            collect(store, row, &store.spare)
            store.states[row].first_touch = first
    store.touches, store.spare = store.spare, store.touches
    store.kept = store.touches.count
    return 0


def saved_contacts(BodyStore store not None):
    """Each row's contacts, as plain data."""
    rows = {row: touches_of(store, row) for row in range(store.count)}
    return {row: touches for row, touches in rows.items() if touches}


def load_contacts(BodyStore store not None, dict saved):
    cdef State* state
    for row, touches in saved.items():
        state = &store.states[<Py_ssize_t>range(store.count)[row]]
        state.first_touch = store.touches.count // TOUCH_ITEMS
        for rank, (source, cell, tile, (x, y)) in enumerate(touches):
            add_touch(&store.touches, Touch(source, cell, tile, Point(x, y), rank, 0))
        state.touch_count = store.touches.count // TOUCH_ITEMS - state.first_touch


cdef int collect(BodyStore store, Py_ssize_t row, IntVector* touches) except -1:
    cdef const State* state = &store.states[row]
    cdef Py_ssize_t number
    if state.unrecorded:
        look_up(store, row, state.stops.x, True, touches)
        look_up(store, row, state.stops.y, False, touches)
    else:
        for number in range(state.first_touch, state.first_touch + state.touch_count):
            add_touch(touches, (<Touch*>store.touches.items)[number])
    return 0


cdef int look_up(BodyStore store, Py_ssize_t row, Stop stop, bint sideways, IntVector* touches) except -1:
    """Add the shapes that the body would have entered with one more step of the lattice."""
    cdef Mover mover
    load(&mover, store, row)
    cdef Shape* shape
    cdef Point normal
    cdef Touch touch
    if not (stop.direction or stop.glanced):
        return 0
    cdef Found found = obstacles(store.scene, &mover, grown(swept(stop.at, 0, 0), 1, 1))
    for shape in found.shapes[:found.count]:
        if stop.glanced:
            normal = glancing_normal(shape, stop.at)
        else:
            normal = normal_at(shape, stop, sideways)
        if normal.x or normal.y:
            touch = Touch(shape.source, shape.cell, 0, normal, 0, 0)
            touch.tile = tile_of(store.scene, shape.source, shape.cell)
            shape.box = grown(shape.box, -mover.half.x, -mover.half.y)
            add_touch(touches, ranked(touch, shape.box, mover.at))
    return 0


cdef Point normal_at(const Shape* shape, Stop stop, bint sideways) noexcept:
    """(0, 0) if the shape had no part in the stop."""
    cdef FixedVec at = FixedVec(stop.at.y, stop.at.x) if sideways else stop.at
    cdef Shape turned = shape[0]
    if sideways:
        transpose(&turned)
    cdef bint on_cut = turned.cut_top == (stop.direction > 0) and into_cut(&turned, at.x) > 0
    if sideways and shape.kind != SOLID:  # only a one-way slope's face can wedge a body
        turned.kind = SOLID if on_cut else RUNGS
    if room_before(&turned, at, stop.direction) != 0:
        return Point(0, 0)
    if on_cut:
        return cut_normal(shape)
    return Point(-stop.direction, 0) if sideways else Point(0, -stop.direction)


cdef Point glancing_normal(const Shape* shape, FixedVec at) noexcept:
    cdef FixedVec inwards = FixedVec(at.x + 2 * shape.cut_left - 1, at.y + 2 * shape.cut_top - 1)
    if shape.run and contains(shape, inwards) and not contains(shape, at):
        return cut_normal(shape)
    return Point(0, 0)


cdef inline Touch ranked(Touch touch, Box box, FixedVec center) noexcept:
    cdef double dx = max(box.left - center.x, center.x - box.right, 0)
    cdef double dy = max(box.top - center.y, center.y - box.bottom, 0)
    touch.gap = dx * dx + dy * dy
    dx, dy = box.left + box.right - 2 * center.x, box.top + box.bottom - 2 * center.y
    touch.offset = dx * dx + dy * dy
    return touch


cdef inline int add_touch(IntVector* touches, Touch touch) except -1:
    reserve_ints(touches, TOUCH_ITEMS)
    memcpy(touches.items + touches.count, &touch, sizeof(Touch))
    touches.count += TOUCH_ITEMS
    return 0
