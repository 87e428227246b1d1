"""One update of a crowd, as a list of passes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil, isfinite
from libc.stdint cimport int32_t, int64_t, uint32_t

from fastmove._base._points cimport Point
from fastmove.crowd._agents cimport Agent, AgentStore, is_walking
from fastmove.crowd._flow_fields cimport FieldCache
from fastmove.crowd._proximity cimport IMMOVABLE, Disc, Intent, Pair, ProximityGrid
from fastmove.crowd._steering cimport choose_headings, choose_velocities, react_to_neighbours
from fastmove.crowd._walls cimport (
    Walls, clamp_to_window, is_clear, is_far_from_walls, length_of, slide_disc, squared_distance
)
from fastmove.paths.map._cells cimport Cell

MAX_STEPS = 100_000                      # in one update
cdef double MAX_STEP_SECONDS = 1.0 / 29  # so that a frame at 30 Hz is one step
cdef double MAX_STEP_RADII = 0.5         # the furthest that an agent walks in a step
cdef double MIN_DT = 1e-100              # seconds; dividing by less could overflow

# As shares of the distance at which two agents touch. The margin between the first two lets a
# crowd come to rest.
cdef double OVERLAP_DISTANCE = 0.98    # a closer pair is pushed apart,
cdef double SEPARATED_DISTANCE = 0.99  # to this distance
cdef double SAME_SPOT_DISTANCE = 1e-9  # a closer pair's offset gives no reliable direction

cdef double STUCK_SECONDS = 4  # without progress

cdef enum:
    PROGRESS_RADII = 4     # moving this far from its anchor, forwards, is progress
    SLOW_AGENT_RADII = 16  # nobody is stuck before they have had the time to walk this far
    SEPARATION_PASSES = 8  # at most, in one step


@cython.final
cdef class Updater:
    cdef AgentStore store
    cdef FieldCache cache
    cdef ProximityGrid proximity
    cdef bint separation

    def __cinit__(self, FieldCache cache not None, bint separation):
        self.store, self.cache, self.separation = cache.store, cache, separation
        self.proximity = ProximityGrid(len(self.store.arrays["active"]))

    def count_steps(self, double dt):
        """Check the speeds, which users write, and say how many steps `dt` needs."""
        cdef AgentStore store = self.store
        cdef double rate = 1 / MAX_STEP_SECONDS
        cdef Py_ssize_t id
        for id in range(store.end):
            if store.active[id]:
                if not (store.speeds[id] >= 0 and isfinite(store.speeds[id])):
                    raise ValueError(
                        f"speeds must be finite and at least 0, not {store.speeds[id]} for id {id}"
                    )
                if store.speeds[id] > rate * MAX_STEP_RADII * store.radii[id]:
                    rate = store.speeds[id] / (MAX_STEP_RADII * store.radii[id])
        if dt * rate > MAX_STEPS:
            raise ValueError(
                f"dt of {dt} needs {dt * rate:.3g} steps, of half the fastest agent's radius each; "
                f"the limit is {MAX_STEPS:,}"
            )
        return <int64_t>ceil(dt * rate) if dt > MIN_DT else 0

    def update(self, double dt, int64_t steps):
        """Advance by `dt` seconds in `steps` equal steps. The caller holds the grid's lock."""
        cdef AgentStore store = self.store
        cdef ProximityGrid proximity = self.proximity
        cdef Py_ssize_t id
        for id in range(store.end):
            store.agents[id].previous = store.positions[id]
        dt /= steps
        for _ in range(steps if store.end else 0):
            self.cache.refresh(dt)
            proximity.sort_agents(store)
            choose_headings(proximity, store, self.cache.flow_fields, dt)
            if self.separation:
                self.cache.reroute(dt)
                proximity.find_pairs()
            react_to_neighbours(proximity, store, self.cache.flow_fields)
            choose_velocities(proximity, dt)
            move_discs(proximity, store, dt)
            for _ in range(SEPARATION_PASSES):
                if not separate_pairs(proximity):
                    break
                resolve_walls(proximity, store)
            write_back(proximity, store, dt)
            PyErr_CheckSignals()


cdef void move_discs(ProximityGrid proximity, AgentStore store, double dt) noexcept:
    cdef Py_ssize_t index
    cdef Intent* intent
    cdef Disc* disc
    for index in range(proximity.count):
        intent, disc = &proximity.intents[index], &proximity.discs[index]
        intent.checked, intent.moved = disc.center, intent.speed > 0
        disc.center = Point(
            disc.center.x + intent.desired.x * dt, disc.center.y + intent.desired.y * dt
        )
    resolve_walls(proximity, store)


cdef bint separate_pairs(ProximityGrid proximity) noexcept:
    """One pass over the pairs. Says whether any overlapped."""
    cdef bint any_pushed = False
    cdef Pair pair
    cdef Disc* first
    cdef Disc* second
    cdef Point apart
    cdef double touch, squared, distance, push, share
    for pair in proximity.pairs.items[:proximity.pairs.count]:
        first, second = &proximity.discs[pair.first], &proximity.discs[pair.second]
        apart = Point(second.center.x - first.center.x, second.center.y - first.center.y)
        touch = first.radius + second.radius
        squared = apart.x * apart.x + apart.y * apart.y
        if squared >= OVERLAP_DISTANCE * OVERLAP_DISTANCE * touch * touch:
            continue
        distance = length_of(apart.x, apart.y)
        push = SEPARATED_DISTANCE * touch - distance
        if distance < SAME_SPOT_DISTANCE * touch:
            apart = tie_break_direction(
                proximity.intents[pair.first].id, proximity.intents[pair.second].id
            )
            distance = length_of(apart.x, apart.y)
        push /= distance
        share = share_of_push(first, second)
        first.center.x -= apart.x * push * share
        first.center.y -= apart.y * push * share
        second.center.x += apart.x * push * (1 - share)
        second.center.y += apart.y * push * (1 - share)
        proximity.intents[pair.first].moved = proximity.intents[pair.second].moved = True
        any_pushed = True
    return any_pushed


cdef inline double share_of_push(const Disc* own, const Disc* other) noexcept:
    """The share of a push that `own` takes: more if it is the smaller, and none if immovable.

    It is tempting to push the one with further to go harder. But then every push moves the pair's
    centre of mass away from the goal, and a jam forces agents into any gap behind it until they
    stack. Right of way is left to `choose_velocities`, which only ever takes speed away.
    """
    if (own.priority == IMMOVABLE) != (other.priority == IMMOVABLE):
        return other.priority == IMMOVABLE
    return 0.5 if own.radius == other.radius else other.radius / (own.radius + other.radius)


cdef inline Point tie_break_direction(uint32_t first, uint32_t second) noexcept:
    """A direction for two agents on one spot, by hashing their ids."""
    cdef uint32_t bits = (first * 0x9E3779B1U + second) * 0x85EBCA6BU
    return Point((bits >> 24) - 127.5, (bits >> 16 & 0xFF) - 127.5)


cdef void resolve_walls(ProximityGrid proximity, AgentStore store) noexcept:
    """Make each move since the last call again, this time among the walls."""
    cdef const Walls* walls = &store.walls
    cdef Py_ssize_t index
    cdef Intent* intent
    cdef Disc* disc
    cdef Point move
    for index in range(proximity.count):
        intent, disc = &proximity.intents[index], &proximity.discs[index]
        if not intent.moved:
            continue
        move = Point(disc.center.x - intent.checked.x, disc.center.y - intent.checked.y)
        if store.agents[intent.id].in_wall:
            disc.center = clamp_to_window(walls, walls.planes.size, Cell(0, 0), disc.center, 0)
            store.agents[intent.id].in_wall = not is_clear(walls, disc.center, disc.radius)
        elif not is_far_from_walls(walls, intent.checked, disc.radius + abs(move.x) + abs(move.y)):
            disc.center = intent.checked
            slide_disc(walls, &disc.center, move, disc.radius)
        intent.checked, intent.moved = disc.center, False


cdef void write_back(ProximityGrid proximity, AgentStore store, double dt) noexcept:
    """Write the step back, and find who is stuck."""
    cdef Py_ssize_t index
    cdef int32_t id
    cdef const Disc* disc
    cdef Agent* agent
    cdef Point velocity, heading
    for index in range(proximity.count):
        id, disc = proximity.intents[index].id, &proximity.discs[index]
        agent = &store.agents[id]
        store.velocities[id] = Point(
            (disc.center.x - store.positions[id].x) / dt,
            (disc.center.y - store.positions[id].y) / dt,
        )
        store.positions[id], agent.keep_right = disc.center, proximity.intents[index].keep_right
        if not is_walking(store, id):
            store.remaining[id] = store.stuck[id] = agent.stalled_time = 0
            continue
        agent.stalled_time += dt
        velocity, heading = store.velocities[id], proximity.intents[index].heading
        if (
            squared_distance(disc.center, agent.anchor)
            > PROGRESS_RADII * PROGRESS_RADII * disc.radius * disc.radius
            and velocity.x * heading.x + velocity.y * heading.y > 0
        ):
            agent.anchor, agent.stalled_time = disc.center, 0
        store.stuck[id] = store.remaining[id] == INFINITY or (
            agent.stalled_time > STUCK_SECONDS
            and not 0 < agent.stalled_time * store.speeds[id] < SLOW_AGENT_RADII * disc.radius
        )
