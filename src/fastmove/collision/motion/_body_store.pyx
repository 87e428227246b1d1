"""One chunk of a world's body table: a fixed number of rows, and the contacts of each.

The arrays are never resized, since games keep numpy views of them.

A move records only where it was stopped, since games ask for the contacts of few bodies. The shapes
there are looked up when a game does ask, or else just before the scene next changes.
"""

cimport cython

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_items, grow
from fastmove.collision.motion._sweep cimport Stop
from fastmove.collision.scene._collector cimport obstacles
from fastmove.collision.scene._fixed_point cimport Box, grown, swept
from fastmove.collision.scene._shape cimport (
    PASSABLE, SOLID, Shape, ShapeSlice, contains, cut_normal, free_distance, into_cut, transpose
)

import numpy as np

_STOP = np.dtype([("direction", "i4"), ("deflected", "i4"), ("at", "i8", 2)], align=True)
_FLAGS = (
    "on_floor", "on_wall", "on_ceiling", "on_ladder", "embedded", "crushed", "push_failed",
    "floating", "dropping", "tiles_only", "contacts_pending", "removed",
)
cdef object BODY_STATE = np.dtype(
    [
        ("half", "i8", 2),
        ("core", "i8", 2),
        ("previous", "f8", 2),
        ("last_end", "f8", 2),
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
assert BODY_STATE.itemsize == sizeof(BodyState)


@cython.final
@cython.no_gc_clear
cdef class BodyStore:
    def __cinit__(self, Collector collector not None, Py_ssize_t count, bint is_batch):
        """The caller places the bodies before any is used."""
        self.scene, self.collector = collector.scene, collector
        self.count, self.is_batch = count, is_batch
        self.position_array = np.zeros((count, 2))
        self.velocity_array = np.zeros((count, 2))
        self.active_array = np.ones(count, dtype=np.bool_)
        self.state_array = np.zeros(count, dtype=BODY_STATE)
        self.serial_array = np.zeros(count, dtype=np.int64)
        self.serials = <int64_t*>address(self.serial_array)
        self.positions = <Point*>address(self.position_array)
        self.velocities = <Point*>address(self.velocity_array)
        self.active = <uint8_t*>address(self.active_array)
        self.states = <BodyState*>address(self.state_array.view(np.uint8))

    def __dealloc__(self):
        free_items(self.touches.items)
        free_items(self.spare.items)


cdef list touches_of(BodyStore store, Py_ssize_t row):
    """(source, cell index, tile, normal) for each contact, nearest the body's centre first."""
    cdef Touch touch
    cdef TouchVector touches = TouchVector(NULL, 0, 0)
    try:
        collect_touches(store, row, &touches)
        entries = sorted([
            (touch.gap, touch.offset, touch.source, touch.cell, touch.tile,
             (touch.normal.x, touch.normal.y))
            for touch in touches.items[:touches.count]
        ])
    finally:
        free_items(touches.items)
    return list(dict.fromkeys([entry[2:] for entry in entries]))


cdef int record_store(BodyStore store) except -1:
    """Look up every pending contact, while the scene is still as the bodies met it."""
    cdef Py_ssize_t row
    if store.contacts_pending:
        for row in range(store.count):
            record_row(store, row)
        store.contacts_pending = False
    return 0


cdef int record_row(BodyStore store, Py_ssize_t row) except -1:
    cdef BodyState* state = &store.states[row]
    if not state.contacts_pending:
        return 0
    if store.touches.count > 2 * store.compacted_count + store.count:
        compact(store)
    cdef Py_ssize_t first = store.touches.count
    collect_touches(store, row, &store.touches)
    state.first_touch, state.touch_count = first, store.touches.count - first
    state.contacts_pending = False
    return 0


cdef int compact(BodyStore store) except -1:
    """Drop the touches that later moves have outdated."""
    cdef Py_ssize_t row, first
    store.spare.count = 0
    reserve_touches(&store.spare, store.touches.count)  # so that nothing below can fail
    for row in range(store.count):
        if not store.states[row].contacts_pending:
            first = store.spare.count
            collect_touches(store, row, &store.spare)
            store.states[row].first_touch = first
    store.touches, store.spare = store.spare, store.touches
    store.compacted_count = store.touches.count
    return 0


def saved_contacts(BodyStore store not None, Py_ssize_t first, Py_ssize_t count):
    """The contacts of some rows as plain data, by the row's offset from `first`."""
    rows = enumerate(range(store.count)[first:first + count])
    found = {offset: touches_of(store, row) for offset, row in rows}
    return {offset: touches for offset, touches in found.items() if touches}


def load_contacts(BodyStore store not None, Py_ssize_t first, Py_ssize_t count, dict saved):
    cdef BodyState* state
    rows = range(store.count)[first:first + count]
    for offset, touches in saved.items():
        state = &store.states[<Py_ssize_t>rows[offset]]
        state.first_touch = store.touches.count
        for rank, (source, cell, tile, (x, y)) in enumerate(touches):
            add_touch(&store.touches, Touch(source, cell, tile, Point(x, y), rank, 0))
        state.touch_count = store.touches.count - state.first_touch


cdef int collect_touches(BodyStore store, Py_ssize_t row, TouchVector* touches) except -1:
    cdef const BodyState* state = &store.states[row]
    cdef Py_ssize_t number
    if state.contacts_pending:
        find_touches(store, row, state.stops.x, True, touches)
        find_touches(store, row, state.stops.y, False, touches)
    else:
        for number in range(state.first_touch, state.first_touch + state.touch_count):
            add_touch(touches, store.touches.items[number])
    return 0


cdef int find_touches(
    BodyStore store, Py_ssize_t row, Stop stop, bint sideways, TouchVector* touches
) except -1:
    """Add the shapes that the body would have entered with one more fixed-point step."""
    cdef Mover mover
    load_mover(&mover, store, row)
    cdef Shape* shape
    cdef Point normal
    cdef Touch touch
    if not (stop.direction or stop.deflected):
        return 0
    cdef ShapeSlice found = obstacles(store.collector, &mover, grown(swept(stop.at, 0, 0), 1, 1))
    for shape in found.shapes[:found.count]:
        if stop.deflected:
            normal = deflection_normal(shape, stop.at)
        else:
            normal = normal_at(shape, stop, sideways)
        if normal.x or normal.y:
            touch = Touch(shape.source, shape.cell, 0, normal, 0, 0)
            touch.tile = store.scene.tile_id(shape.source, shape.cell)
            shape.box = grown(shape.box, -mover.half.x, -mover.half.y)
            add_touch(touches, with_distances(touch, shape.box, mover.at))
    return 0


cdef Point normal_at(const Shape* shape, Stop stop, bint sideways) noexcept:
    """(0, 0) if the shape had no part in the stop."""
    cdef FixedVec at = FixedVec(stop.at.y, stop.at.x) if sideways else stop.at
    cdef Shape turned = shape[0]
    if sideways:
        transpose(&turned)
    cdef bint on_cut = turned.cut_top == (stop.direction > 0) and into_cut(&turned, at.x) > 0
    if sideways and shape.kind != SOLID:  # only a one-way slope's face can wedge a body
        turned.kind = SOLID if on_cut else PASSABLE
    if free_distance(&turned, at, stop.direction) != 0:
        return Point(0, 0)
    if on_cut:
        return cut_normal(shape)
    return Point(-stop.direction, 0) if sideways else Point(0, -stop.direction)


cdef Point deflection_normal(const Shape* shape, FixedVec at) noexcept:
    cdef FixedVec inwards = FixedVec(at.x + 2 * shape.cut_left - 1, at.y + 2 * shape.cut_top - 1)
    if shape.run and contains(shape, inwards) and not contains(shape, at):
        return cut_normal(shape)
    return Point(0, 0)


cdef inline Touch with_distances(Touch touch, Box box, FixedVec center) noexcept:
    cdef double dx = max(box.left - center.x, center.x - box.right, 0)
    cdef double dy = max(box.top - center.y, center.y - box.bottom, 0)
    touch.gap = dx * dx + dy * dy
    dx, dy = box.left + box.right - 2 * center.x, box.top + box.bottom - 2 * center.y
    touch.offset = dx * dx + dy * dy
    return touch


cdef inline int reserve_touches(TouchVector* vector, Py_ssize_t extra) except -1:
    if vector.count + extra > vector.capacity:
        vector.items = <Touch*>grow(
            vector.items, sizeof(Touch), &vector.capacity, vector.count + extra
        )
    return 0


cdef inline int add_touch(TouchVector* vector, Touch touch) except -1:
    reserve_touches(vector, 1)
    vector.items[vector.count] = touch
    vector.count += 1
    return 0
