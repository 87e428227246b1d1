"""What stopped or deflected a body's last move.

Games ask for the contacts of few bodies, so a move records only where it was stopped. The fixed
shapes there are looked up when a game does ask, or else just before one is next edited. Platforms
and bodies do not stay put, so the move records those at once. It does the same for a stop that it
leaves behind, as when it goes round a corner, since a body holds only one stop for each axis.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport INT64_MAX, int64_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector, free_vector, ints_of, push, reserve
from fastmove.collision.motion._body_store cimport (
    BodyOptions, BodyState, Touch, center_of, load_mover
)
from fastmove.collision.scene._body_grid cimport (
    BodyEntry, box_around, collect_neighbours, entries_of, neighbourhood_over
)
from fastmove.collision.scene._body_order cimport BodyName, precedes
from fastmove.collision.scene._collector cimport has_only_bodies, obstacles
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, grown, swept, to_fixed
from fastmove.collision.scene._neighbourhood cimport Neighbourhood
from fastmove.collision.scene._shape cimport (
    ALL_FACES, NO_ENTRY, NO_SOURCE, ONE_WAY, Shape, ShapeSlice, contains, cut_normal, free_distance,
    is_on_cut, is_on_cut_or_crest, is_wall, near_edge, transpose
)


cdef list touches_of(BodyStore store, Py_ssize_t row):
    """(source, cell index, tile, normal) for each contact, nearest the body's centre first."""
    cdef Touch touch
    cdef Vector touches = Vector(NULL, 0, 0)
    try:
        collect_touches(store, row, &touches)
        entries = sorted([
            (touch.gap, touch.offset, touch.source, touch.cell, touch.tile,
             (touch.normal.x, touch.normal.y))
            for touch in touches_in(&touches)[:touches.count]
        ])
    finally:
        free_vector(&touches)
    return list(dict.fromkeys([entry[2:] for entry in entries]))


cdef double steepest_climb(BodyStore store, Py_ssize_t row, double vx, double limit) except -1:
    """The greatest gradient, up to `limit`, of the touched floors that rise along `vx`; or 0."""
    cdef Touch touch
    cdef double steepest = 0, gradient
    store.spare.count = 0
    collect_touches(store, row, &store.spare)
    for touch in touches_in(&store.spare)[:store.spare.count]:
        if touch.normal.y < 0 and touch.normal.x * vx < 0:
            gradient = fabs(touch.normal.x / touch.normal.y)
            if steepest < gradient <= limit:
                steepest = gradient
    return steepest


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
    compact(store)
    cdef Py_ssize_t first = store.touches.count
    collect_touches(store, row, &store.touches)
    state.first_touch, state.touch_count = first, store.touches.count - first
    state.contacts_pending = False
    return 0


cdef int record_moving(BodyStore store, Py_ssize_t row, Mover* mover) except -1:
    """Record the platforms and bodies that stopped the move just made, and the body touched."""
    cdef BodyState* state = &store.states[row]
    start_touches(store, state)
    if state.stops.x.direction:
        record_stop(store, mover, state.stops.x, True)
    if state.stops.y.direction:
        record_stop(store, mover, state.stops.y, False)
    state.touch_count = store.touches.count - state.first_touch
    store.options[row].touched = mover.touched
    return 0


cdef int record_passed(
    BodyStore store, Py_ssize_t row, Mover* mover, Stop stop, bint sideways, bint with_fixed
) except -1:
    """Record a stop in mid-move: the platforms and bodies there, and perhaps the fixed shapes."""
    cdef BodyState* state = &store.states[row]
    start_touches(store, state)
    if stop.direction and store.scene.has_moving:
        record_stop(store, mover, stop, sideways)
    if with_fixed:
        find_touches(store, row, stop, sideways, mover.at, &store.touches)
    state.touch_count = store.touches.count - state.first_touch
    return 0


cdef inline int start_touches(BodyStore store, BodyState* state) except -1:
    """Only the moving body records any, so those that it already has are the last in the store."""
    if state.touch_count == 0:
        compact(store)
        state.first_touch = store.touches.count
    return 0


cdef inline int record_stop(BodyStore store, Mover* mover, Stop stop, bint sideways) except -1:
    """If the mover has touched no body yet, the nearest of these is the one."""
    cdef ShapeSlice found = obstacles(store.collector, mover, grown(swept(stop.at, 0, 0), 1, 1))
    cdef int ahead = stop.direction
    cdef Point normal = Point(-ahead, 0) if sideways else Point(0, -ahead)
    cdef double nearest = INFINITY if mover.touched.serial == NO_SOURCE else -1
    cdef const Shape* shape
    cdef BodyName name
    cdef Touch touch
    for shape in found.shapes[:found.count]:
        if shape.moving and (
            near_edge(shape, ahead) == stop.at.x and is_wall(shape, stop.at, ahead)
            if sideways else free_distance(shape, stop.at, ahead) == 0
        ):
            touch = with_distances(
                Touch(shape.source, shape.cell, 0, normal, 0, 0),
                grown(shape.box, -mover.half.x, -mover.half.y),
                mover.at,
            )
            add_touch(&store.touches, touch)
            name = BodyName(shape.source, shape.cell)
            if shape.entry != NO_ENTRY and touch.offset <= nearest:
                if touch.offset < nearest or precedes(name, mover.touched):
                    nearest, mover.touched = touch.offset, name
    return 0


cdef bint record_supports(BodyStore store, Py_ssize_t row) except -1:
    """Record the bodies that a stacked body stands on. False if there are none, or it is in one.

    False too if it has been pushed or carried, and may now touch something other than a body.
    """
    cdef BodyState* state = &store.states[row]
    cdef BodyOptions* options = &store.options[row]
    cdef Vector* found = &store.collector.entries
    cdef FixedVec at = center_of(store, row)
    cdef Box region = box_around(at, state.half)
    cdef BodyName name, carrier = BodyName(INT64_MAX, 0), touched = carrier
    cdef double nearest = INFINITY
    cdef const BodyEntry* entry
    cdef int64_t number
    cdef Touch touch
    cdef Neighbourhood* neighbourhood = NULL
    region.bottom += 1
    if options.solid:
        neighbourhood = neighbourhood_over(store.scene.solid_bodies, options.entry, &region)
    if options.displaced and (
        neighbourhood == NULL or not has_only_bodies(store.collector, neighbourhood, &region)
    ):
        return False
    if neighbourhood != NULL:
        collect_neighbours(store.scene.solid_bodies, neighbourhood, region, found)
    else:
        store.scene.solid_bodies.collect(&region, found)
    compact(store)
    state.first_touch = store.touches.count
    for number in ints_of(found)[:found.count]:
        entry = &entries_of(store.scene.solid_bodies)[number]
        if options.solid and (number == options.entry or not entry.mask & options.layer):
            continue
        if not (entry.layer & state.mask and entry.active[0]):
            continue
        if entry.at.y - entry.half.y != region.bottom - 1:
            return False
        name = BodyName(entry.serial, entry.row)
        touch = with_distances(
            Touch(name.serial, name.row, 0, Point(0, -1), 0, 0), box_around(entry.at, entry.half),
            at,
        )
        add_touch(&store.touches, touch)
        carrier = name if precedes(name, carrier) else carrier
        if touch.offset < nearest or (touch.offset == nearest and precedes(name, touched)):
            nearest, touched = touch.offset, name
    state.touch_count = store.touches.count - state.first_touch
    if state.touch_count:
        state.carrier, options.carrier_row, options.touched = carrier.serial, carrier.row, touched
    return state.touch_count > 0


cdef inline int compact(BodyStore store) except -1:
    """Drop the touches that later moves have outdated, once they are most of them."""
    cdef Py_ssize_t row, first
    if store.touches.count <= 4 * store.compacted_count + store.count:
        return 0
    store.spare.count = 0
    # Nothing below can fail, and a snapshot can count on as much room as there ever was.
    reserve(&store.spare, store.touches.capacity, sizeof(Touch))
    for row in range(store.count):
        first = store.spare.count
        copy_recorded(store, row, &store.spare)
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


cdef int collect_touches(BodyStore store, Py_ssize_t row, Vector* touches) except -1:
    cdef const BodyState* state = &store.states[row]
    # The body may have been carried since, and the order must not depend on when this runs.
    cdef FixedVec end = FixedVec(to_fixed(state.last_end.x), to_fixed(state.last_end.y))
    if state.contacts_pending:
        find_touches(store, row, state.stops.x, True, end, touches)
        find_touches(store, row, state.stops.y, False, end, touches)
    return copy_recorded(store, row, touches)


cdef inline int copy_recorded(BodyStore store, Py_ssize_t row, Vector* touches) except -1:
    cdef const BodyState* state = &store.states[row]
    cdef Py_ssize_t number
    for number in range(state.first_touch, state.first_touch + state.touch_count):
        add_touch(touches, touches_in(&store.touches)[number])
    return 0


cdef int find_touches(
    BodyStore store, Py_ssize_t row, Stop stop, bint sideways, FixedVec center,
    Vector* touches,
) except -1:
    """Add the fixed shapes that the body would have entered with one more fixed-point step."""
    cdef Mover mover
    load_mover(&mover, store, row)
    mover.body_mask = 0
    cdef Shape* shape
    cdef Point normal
    cdef Touch touch
    if not (stop.direction or stop.deflected):
        return 0
    cdef ShapeSlice found = obstacles(store.collector, &mover, grown(swept(stop.at, 0, 0), 1, 1))
    for shape in found.shapes[:found.count]:
        if shape.moving:
            continue
        if stop.deflected:
            normal = deflection_normal(shape, stop.at)
        else:
            normal = normal_at(shape, stop, sideways)
        if normal.x or normal.y:
            touch = Touch(shape.source, shape.cell, 0, normal, 0, 0)
            touch.tile = store.scene.tile_id(shape.source, shape.cell)
            shape.box = grown(shape.box, -mover.half.x, -mover.half.y)
            add_touch(touches, with_distances(touch, shape.box, center))
    return 0


cdef Point normal_at(const Shape* shape, Stop stop, bint sideways) noexcept:
    """(0, 0) if the shape had no part in the stop."""
    cdef FixedVec at = FixedVec(stop.at.y, stop.at.x) if sideways else stop.at
    cdef Shape turned = shape[0]
    if sideways:
        transpose(&turned)
    cdef bint on_cut = is_on_cut(&turned, at.x, stop.direction)
    if sideways and shape.run and shape.kind == ONE_WAY:  # only its face can wedge a body
        on_cut = is_on_cut_or_crest(&turned, at.x, stop.direction)
        turned.faces = ALL_FACES if on_cut else 0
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


cdef inline Touch* touches_in(const Vector* vector) noexcept nogil:
    return <Touch*>vector.items


cdef inline int add_touch(Vector* vector, Touch touch) except -1:
    (<Touch*>push(vector, sizeof(Touch)))[0] = touch
    return 0
