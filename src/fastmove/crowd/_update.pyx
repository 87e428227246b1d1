"""One update of a crowd, as a list of passes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil, isfinite
from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport Agent, AgentStore, is_walking
from fastmove.crowd._flow_fields cimport FieldCache
from fastmove.crowd._proximity cimport Disc, Intent, Pair, ProximityGrid
from fastmove.crowd._steering cimport aim_all, give_way, meet
from fastmove.crowd._walls cimport (
    Walls, is_clear, is_roomy, length_of, slide, squared_gap, within_window
)
from fastmove.paths.map._cells cimport Cell

cdef double LONGEST_STEP = 1.0 / 29  # seconds
cdef double LONGEST_STRIDE = 0.5     # radii in a step
cdef double TOLERATED = 0.98         # of the distance at which two touch: closer is pushed apart
cdef double RESTORED = 0.99          # to this. The margin between the two lets a crowd come to rest
cdef double PATIENCE = 4             # seconds without two diameters of headway make an agent stuck
MOST_STEPS = 100_000                 # in one update

cdef enum:
    PASSES = 8


@cython.final
cdef class Updater:
    cdef AgentStore herd
    cdef FieldCache traffic
    cdef ProximityGrid huddle
    cdef bint separation

    def __cinit__(self, FieldCache traffic not None, bint separation):
        self.herd, self.traffic, self.separation = traffic.herd, traffic, separation
        self.huddle = ProximityGrid(len(self.herd.arrays["active"]))

    def count_steps(self, double dt):
        """Check the speeds, which users write, and say how many steps `dt` needs."""
        cdef AgentStore herd = self.herd
        cdef double rate = 1 / LONGEST_STEP
        cdef Py_ssize_t id
        for id in range(herd.end):
            if herd.active[id]:
                if not (herd.speeds[id] >= 0 and isfinite(herd.speeds[id])):
                    raise ValueError(
                        f"speeds must be finite and at least 0, not {herd.speeds[id]} for id {id}"
                    )
                if herd.speeds[id] > rate * LONGEST_STRIDE * herd.radii[id]:
                    rate = herd.speeds[id] / (LONGEST_STRIDE * herd.radii[id])
        if dt * rate > MOST_STEPS:
            raise ValueError(
                f"dt of {dt} needs {dt * rate:.3g} steps, of half the fastest agent's radius each; "
                f"the limit is {MOST_STEPS:,}"
            )
        return <int64_t>ceil(dt * rate) if dt > 1e-100 else 0  # dividing by less could overflow

    def update(self, double dt, int64_t steps):
        """The caller holds the grid's lock."""
        cdef AgentStore herd = self.herd
        cdef ProximityGrid huddle = self.huddle
        cdef Py_ssize_t id
        for id in range(herd.end):
            herd.agents[id].previous = herd.positions[id]
        dt /= steps
        for _ in range(steps if herd.end else 0):
            self.traffic.keep_up(dt)
            huddle.gather(herd)
            aim_all(huddle, herd, self.traffic.guides, dt)
            if self.separation:
                self.traffic.reroute(dt)
                huddle.find_pairs()
            meet(huddle, herd, self.traffic.guides)
            give_way(huddle, dt)
            advance(huddle, herd, dt)
            for _ in range(PASSES):
                if not push_apart(huddle):
                    break
                keep_off_walls(huddle, herd)
            settle(huddle, herd, dt)
            PyErr_CheckSignals()


cdef void advance(ProximityGrid huddle, AgentStore herd, double dt) noexcept:
    cdef Py_ssize_t place
    cdef Intent* mind
    cdef Disc* disc
    for place in range(huddle.count):
        mind, disc = &huddle.minds[place], &huddle.discs[place]
        mind.checked, mind.moved = disc.at, mind.speed > 0
        disc.at = Point(disc.at.x + mind.wish.x * dt, disc.at.y + mind.wish.y * dt)
    keep_off_walls(huddle, herd)


cdef bint push_apart(ProximityGrid huddle) noexcept:
    """One pass over the pairs. Says whether any overlapped."""
    cdef bint any_pushed = False
    cdef Pair pair
    cdef Disc* first
    cdef Disc* second
    cdef Point apart
    cdef double touch, distance, push, share
    for pair in (<Pair*>huddle.pairs.items)[:huddle.pairs.count]:
        first, second = &huddle.discs[pair.first], &huddle.discs[pair.second]
        apart = Point(second.at.x - first.at.x, second.at.y - first.at.y)
        touch = first.radius + second.radius
        if apart.x * apart.x + apart.y * apart.y >= TOLERATED * TOLERATED * touch * touch:
            continue
        distance = length_of(apart.x, apart.y)
        push = RESTORED * touch - distance
        if distance < 1e-9 * touch:
            apart = parting_way(huddle.minds[pair.first].id, huddle.minds[pair.second].id)
            distance = length_of(apart.x, apart.y)
        push /= distance
        share = share_of_push(first, second)
        first.at.x -= apart.x * push * share
        first.at.y -= apart.y * push * share
        second.at.x += apart.x * push * (1 - share)
        second.at.y += apart.y * push * (1 - share)
        huddle.minds[pair.first].moved = huddle.minds[pair.second].moved = any_pushed = True
    return any_pushed


cdef inline double share_of_push(const Disc* own, const Disc* other) noexcept:
    """The lighter takes more; one that is leaving a wall, or has no speed, takes none.

    It is tempting to push the one with further to go harder. But then every push moves the pair's
    centre of mass away from the goal, and a jam pumps agents into any nook behind it until they
    stack. Right of way is left to `give_way`, which only ever takes speed away.
    """
    if (own.rank < 0) != (other.rank < 0):
        return other.rank < 0
    return 0.5 if own.radius == other.radius else other.radius / (own.radius + other.radius)


cdef inline Point parting_way(uint32_t first, uint32_t second) noexcept:
    """A direction for two agents on one spot, by hashing their ids."""
    cdef uint32_t bits = (first * 0x9E3779B1U + second) * 0x85EBCA6BU
    return Point((bits >> 24) - 127.5, (bits >> 16 & 0xFF) - 127.5)


cdef void keep_off_walls(ProximityGrid huddle, AgentStore herd) noexcept:
    """Make each move since the last call again, this time among the walls."""
    cdef const Walls* ground = &herd.ground
    cdef Py_ssize_t place
    cdef Intent* mind
    cdef Disc* disc
    cdef Point move
    for place in range(huddle.count):
        mind, disc = &huddle.minds[place], &huddle.discs[place]
        if not mind.moved:
            continue
        move = Point(disc.at.x - mind.checked.x, disc.at.y - mind.checked.y)
        if herd.agents[mind.id].buried:
            disc.at = within_window(ground, ground.planes.size, Cell(0, 0), disc.at, 0)
            herd.agents[mind.id].buried = not is_clear(ground, disc.at, disc.radius)
        elif not is_roomy(ground, mind.checked, disc.radius + abs(move.x) + abs(move.y)):
            disc.at = mind.checked
            slide(ground, &disc.at, move, disc.radius)
        mind.checked, mind.moved = disc.at, False


cdef void settle(ProximityGrid huddle, AgentStore herd, double dt) noexcept:
    """Write the step back, and find who is stuck."""
    cdef Py_ssize_t place
    cdef int32_t id
    cdef const Disc* disc
    cdef Agent* agent
    cdef Point velocity, heading
    for place in range(huddle.count):
        id, disc = huddle.minds[place].id, &huddle.discs[place]
        agent = &herd.agents[id]
        herd.velocities[id] = Point(
            (disc.at.x - herd.positions[id].x) / dt, (disc.at.y - herd.positions[id].y) / dt
        )
        herd.positions[id], agent.wary = disc.at, huddle.minds[place].wary
        if not is_walking(herd, id):
            herd.remaining[id] = herd.stuck[id] = agent.waited = 0
            continue
        agent.waited += dt
        velocity, heading = herd.velocities[id], huddle.minds[place].heading
        if (
            squared_gap(disc.at, agent.anchor) > 16 * disc.radius * disc.radius
            and velocity.x * heading.x + velocity.y * heading.y > 0
        ):
            agent.anchor, agent.waited = disc.at, 0
        # A slow agent needs longer to go that far.
        herd.stuck[id] = herd.remaining[id] == INFINITY or (
            agent.waited > PATIENCE and not 0 < agent.waited * herd.speeds[id] < 16 * disc.radius
        )
