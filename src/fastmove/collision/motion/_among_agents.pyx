"""The move of a solid, floating body among agents, which it meets where they stand.

It asks how far the walls allow, and sweeps that move against the agents. From one that it meets,
it goes on along the contact: at full speed if it would fit abreast of that agent, and otherwise
only by what the move has along it. An agent never moves a body, so a body at rest cannot shake.
"""

from libc.math cimport INFINITY, ceil, copysign, fabs

from fastmove._base.vector cimport Vector
from fastmove.collision.motion._body_store cimport Stop, Stops, load_mover, put
from fastmove.collision.motion._disc_sweep cimport (
    Impact, first_impact, gather_discs, impact_with, in_steps, in_units, offset_from, overlaps_disc
)
from fastmove.collision.motion._sweep cimport TRIAL, start_sweep, sweep
from fastmove.collision.scene._collector cimport Collector, set_mover_at
from fastmove.collision.scene._discs cimport Disc, Discs, discs_of
from fastmove.collision.scene._fixed_point cimport FixedVec
from fastmove.collision.scene._movers cimport MoverRow
from fastmove.collision.scene._point_math cimport dot, length, times

cdef double HEAD_ON = 0.25  # the sine of the angle within which a body may pass on either side

cdef enum:
    MAX_CONTACTS = 3  # in one piece of a move
    MAX_PIECES = 64   # each is at most as long as the body, so that walls bend it little


cdef struct Passage:  # one body's move
    void* store
    Py_ssize_t row
    Mover* mover
    Sweep* move
    Point heading      # a unit vector
    Point blocked_by   # the normal of an agent that it could not pass; or zero
    bint was_hindered  # by any agent
    bint was_stopped   # or deflected, by anything else


cdef Point sweep_among_agents(
    BodyStore store, Py_ssize_t row, Mover* mover, Sweep* move, double dt
) except *:
    """As `sweep`. Gives the normal of an agent that has blocked it, or zero.

    With a `dt` of 0 it pushes nobody, and stops at the first agent.
    """
    cdef Collector collector = store.collector
    cdef FixedVec wanted = move.offset
    cdef Point offset = in_units(wanted), half = in_units(mover.half)
    cdef double distance = length(offset)
    cdef double pieces = min(ceil(distance / (2 * min(half.x, half.y))), <double>MAX_PIECES)
    cdef Passage passage = Passage(
        <void*>store, row, mover, move, times(offset, 1 / distance), Point(0, 0), False, False
    )
    cdef FixedVec done = FixedVec(0, 0), due
    cdef int piece
    try:
        if distance == 0 or not gather_within(collector, mover, distance):
            sweep(collector, mover, move)
            return Point(0, 0)
        for piece in range(1, <int>pieces + 1):
            due = wanted if piece == pieces else in_steps(offset, piece / pieces)
            if piece > 1:
                gather_within(collector, mover, distance / pieces)
            make_piece(&passage, FixedVec(due.x - done.x, due.y - done.y), dt / pieces)
            done = due
            if passage.was_hindered and dt == 0:
                break
    finally:
        collector.discs.count = 0
        collector.finder.release()
    if (passage.was_hindered or passage.was_stopped) and not (
        move.stops.x.direction or move.stops.x.deflected or move.stops.y.direction
    ):
        move.stops.x = Stop(0, True, mover.at)
    return passage.blocked_by


cdef inline bint gather_within(Collector collector, const Mover* mover, double reach) except -1:
    gather_discs(collector, mover, Point(-reach, -reach), Point(reach, reach), &collector.discs)
    return collector.discs.count > 0


cdef int make_piece(Passage* passage, FixedVec rest, double dt) except -1:
    cdef Vector* discs = &(<BodyStore>passage.store).collector.discs
    cdef Point allowed, left, along, side
    cdef Impact impact
    cdef int contact
    passage.blocked_by = Point(0, 0)
    for contact in range(MAX_CONTACTS):
        allowed = walls_allow(passage, rest)
        if dt and contact == 0:
            push_agents(passage.mover, allowed, discs, dt)
        impact = first_impact(passage.mover, allowed, discs)
        if impact.time == INFINITY:
            advance(passage, rest)
            return 0
        passage.was_hindered = True
        if not advance(passage, in_steps(allowed, impact.time)) or dt == 0:
            return 0
        left, along = times(allowed, 1 - impact.time), Point(-impact.normal.y, impact.normal.x)
        if find_open_side(passage, &impact.disc, along, &side):
            rest = in_steps(along, copysign(length(left), dot(along, side)))
            continue
        passage.blocked_by = impact.normal
        if dot(along, left) * dot(along, passage.heading) <= 0:  # going back, it could shake
            return 0
        rest = in_steps(along, dot(along, left))
    return 0


cdef bint advance(Passage* passage, FixedVec offset) except -1:
    """Make a real move. False if a wall bent it into an agent, in which case it is undone."""
    cdef BodyStore store = <BodyStore>passage.store
    cdef Mover* mover = passage.mover
    cdef FixedVec start = mover.at
    cdef Stops* stops = passage.move.stops
    cdef const Disc* disc
    passage.move.offset = offset
    sweep(store.collector, mover, passage.move)
    # The next move forgets these stops.
    passage.was_stopped |= stops.x.direction or stops.y.direction or (
        stops.x.deflected or stops.y.deflected
    )
    for disc in discs_of(&store.collector.discs)[:store.collector.discs.count]:
        if overlaps_disc(mover, mover.at, disc, 1.5) and not overlaps_disc(mover, start, disc, 1.5):
            set_mover_at(mover, start)
            put(store, passage.row, start)
            stops.x = stops.y = Stop(0, False, start)
            passage.was_hindered = True
            return False
    put(store, passage.row, mover.at)
    return True


cdef Point walls_allow(const Passage* passage, FixedVec offset) except *:
    cdef Mover trial
    load_mover(&trial, <BodyStore>passage.store, passage.row)
    is_free_move(passage, &trial, offset)
    return in_units(FixedVec(trial.at.x - passage.mover.at.x, trial.at.y - passage.mover.at.y))


cdef bint is_free_move(const Passage* passage, Mover* trial, FixedVec offset) except -1:
    cdef Stops stops
    cdef Sweep move
    start_sweep(&move, offset, TRIAL, &stops)
    sweep((<BodyStore>passage.store).collector, trial, &move)
    return not (stops.x.direction or stops.y.direction)


cdef int push_agents(const Mover* mover, Point move, Vector* discs, double dt) except -1:
    """Push those in the way that give way, straight away from the body's centre."""
    cdef Disc* disc
    cdef Impact impact
    cdef MoverRow pushed
    cdef Point inward
    cdef double share
    for disc in discs_of(discs)[:discs.count]:
        if not (<Discs>disc.owner).is_pushable(disc.row):
            continue
        impact = impact_with(mover, move, disc)
        if impact.time < INFINITY:
            inward = offset_from(disc, mover.at)
            share = (1 - impact.time) * dot(move, impact.normal) / dot(inward, impact.normal)
            (<Discs>disc.owner).shove(disc.row, times(inward, share), dt)
            (<Discs>disc.owner).read(disc.row, &pushed)
            disc.center = pushed.center
    return 0


cdef bint find_open_side(
    const Passage* passage, const Disc* disc, Point along, Point* side
) except -1:
    """Where the body fits abreast of an agent: the way that it slides or, head on, the closer."""
    cdef Point heading = passage.heading, right = Point(-heading.y, heading.x)
    if fabs(dot(along, heading)) > HEAD_ON:
        side[0] = times(right, copysign(1, dot(along, heading) * dot(along, right)))
        return fits_abreast(passage, disc, side[0])
    side[0] = times(right, 1 if dot(offset_from(disc, passage.mover.at), right) >= 0 else -1)
    if fits_abreast(passage, disc, side[0]):
        return True
    side[0] = times(side[0], -1)
    return fits_abreast(passage, disc, side[0])


cdef bint fits_abreast(const Passage* passage, const Disc* disc, Point side) except -1:
    cdef BodyStore store = <BodyStore>passage.store
    cdef const Mover* mover = passage.mover
    cdef Vector* others = &store.collector.spare_discs
    cdef Point half = in_units(mover.half), inward = offset_from(disc, mover.at)
    cdef double reach = fabs(side.x) * half.x + fabs(side.y) * half.y + disc.radius
    cdef FixedVec aside = in_steps(side, reach - dot(inward, side))
    cdef FixedVec onward = in_steps(passage.heading, -dot(inward, passage.heading))
    cdef FixedVec offset = FixedVec(aside.x + onward.x, aside.y + onward.y)
    cdef FixedVec spot = FixedVec(mover.at.x + offset.x, mover.at.y + offset.y)
    cdef const Disc* other
    cdef Mover trial
    gather_discs(store.collector, mover, in_units(offset), in_units(offset), others)
    for other in discs_of(others)[:others.count]:
        if overlaps_disc(mover, spot, other, 1):
            return False
    load_mover(&trial, store, passage.row)
    return is_free_move(passage, &trial, aside) and is_free_move(passage, &trial, onward)
