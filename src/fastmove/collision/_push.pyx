"""Moving platforms. One never stops: it carries its riders, and pushes or crushes the rest."""

from libc.math cimport fabs
from libc.stdint cimport int64_t

from fastmove.collision._lattice cimport (
    Box, Spot, grown, meets, rect_of, swept, to_lattice, to_units
)
from fastmove.collision._motion cimport look_around
from fastmove.collision._scene cimport Mover, Scene
from fastmove.collision._store cimport State, Store, is_awake, load, put
from fastmove.collision._surface cimport SOLID, Shape
from fastmove.collision._sweep cimport Stops, sweep


def move_platform(Scene scene not None, stores, int64_t serial, double dx, double dy):
    """Move along x, then y, and return the new rect."""
    cdef Shape* platform = scene.platforms.find(serial)
    shove(stores, platform, Spot(to_lattice(dx), 0))
    shove(stores, platform, Spot(0, to_lattice(dy)))
    return rect_of(platform.box)


cdef int shove(stores, Shape* platform, Spot offset) except -1:
    """Move a platform along one axis."""
    cdef Box old = platform.box, reach
    cdef Store store
    cdef Py_ssize_t row
    cdef Mover mover
    cdef double middle, span
    if offset.x == 0 and offset.y == 0:
        return 0
    platform.box = Box(
        old.left + offset.x, old.top + offset.y, old.right + offset.x, old.bottom + offset.y
    )
    reach = Box(
        min(old.left, platform.box.left),
        min(old.top, platform.box.top) - 1,
        max(old.right, platform.box.right),
        max(old.bottom, platform.box.bottom),
    )
    for store in stores:
        middle = to_units(reach.left + reach.right) / 2
        span = to_units(reach.right - reach.left) / 2 + to_units(store.widest + 1)
        for row in range(store.count):
            if fabs(store.positions[row].x - middle) > span:  # most bodies end here
                continue
            load(&mover, store, row)
            if not mover.mask & platform.layers or store.states[row].removed:
                continue
            if store.states[row].carrier == platform.source or meets(
                reach, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)
            ):
                if is_awake(store, row):
                    affect(store, row, platform, grown(old, mover.half.x, mover.half.y), offset)
                store.states[row].version = 0
                look_around(store, row)
    return 0


cdef int affect(Store store, Py_ssize_t row, const Shape* platform, Box old, Spot offset) except -1:
    """Carry or push one body. `old` is where the platform was, grown by the body's size."""
    cdef State* state = &store.states[row]
    cdef Mover mover
    load(&mover, store, row)
    cdef Spot at = mover.at, push = Spot(0, 0), carry = Spot(0, 0)
    cdef bint solid = platform.kind == SOLID, over = old.left < at.x < old.right
    cdef Stops stops
    if offset.x:
        if solid and old.top < at.y < old.bottom:
            push.x = overrun(at.x, old.left, old.right, offset.x)
        elif over and state.carrier == platform.source:
            carry.x = offset.x
    elif over:
        if offset.y > 0 and at.y == old.top:
            carry.y = offset.y
        elif solid or offset.y < 0:
            push.y = overrun(at.y, old.top, old.bottom, offset.y)

    if push.x or push.y:
        mover.ignored = platform.source  # which already covers the body
    sweep(store.scene, &mover, Spot(push.x + carry.x, push.y + carry.y), False, &stops)
    put(store, row, mover.at)
    if solid and meets(platform.box, grown(swept(mover.at, 0, 0), mover.half.x, mover.half.y)):
        # Either the push failed, or the platform is going on through a body that it has crushed.
        state.pinched |= push.x != 0 or push.y != 0 or state.crushed
    return 0


cdef inline int64_t overrun(int64_t place, int64_t low, int64_t high, int64_t offset) noexcept:
    """How far the leading face of a span that moves by `offset` passes a place in front of it."""
    if offset > 0:
        return max(high + offset - place, 0) if place >= high else 0
    return min(low + offset - place, 0) if place <= low else 0
