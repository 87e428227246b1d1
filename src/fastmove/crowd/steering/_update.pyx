"""One update of a crowd, as a list of passes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil, isfinite
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from fastmove._base._points cimport Point
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport (
    FIRST_PLAN, NO_GUIDE, PREFETCH_AGENTS, STUCK_SECONDS, Agent, AgentStore, forget_sight,
    is_walking, prefetch_agent, walls_of
)
from fastmove.crowd._walls cimport is_clear, squared_distance
from fastmove.crowd.planning._planner cimport Planner
from fastmove.crowd.steering._avoidance cimport choose_velocities, react_to_neighbours
from fastmove.crowd.steering._crossings cimport Crossings
from fastmove.crowd.steering._ground cimport measure_ground, share_of_speed
from fastmove.crowd.steering._headings cimport choose_headings
from fastmove.crowd.steering._proximity cimport Disc, Intent, ProximityGrid
from fastmove.crowd.steering._pushes cimport Pusher
from fastmove.crowd.steering._separation cimport Separator

MAX_STEPS = 100_000                      # in one update
cdef double MAX_STEP_SECONDS = 1.0 / 29  # so that a frame at 30 Hz is one step
cdef double MAX_STEP_RADII = 0.5         # the furthest that an agent walks in a step
cdef double MIN_DT = 1e-100              # seconds; dividing by less could overflow

cdef double HELD_UP_SPEED = 0.4  # of its speed: strangers that slow an agent more hold it up
cdef double WEDGED_SPEED = 0.05  # of its speed: a stuck agent that is any slower is wedged
cdef double PASSING_SECONDS = 0.1  # how far `opposed_time` runs past `pass_after`

cdef enum:
    PROGRESS_RADII = 4     # moving this far from its anchor, forwards, is progress
    SLOW_AGENT_RADII = 16  # nobody is stuck before they have had the time to walk this far


@cython.final
cdef class Updater:
    cdef AgentStore store
    cdef Planner planner
    cdef ProximityGrid proximity
    cdef Separator separator
    cdef readonly Pusher pusher
    cdef Crossings crossings       # or None, if the crowd takes no links
    cdef public double pass_after  # seconds, or infinity

    def __cinit__(self, Planner planner not None):
        self.store, self.planner = planner.store, planner
        self.proximity = ProximityGrid(len(self.store.arrays["active"]))
        self.separator = Separator(len(self.store.arrays["active"]))
        self.pusher = Pusher(self.store, planner.separation)
        if self.store.all_kinds[0].takes_links:
            self.crossings = Crossings(planner, self.proximity)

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
        """Advance by `dt` seconds in `steps` equal steps. The caller holds the grids' locks."""
        cdef AgentStore store = self.store
        memcpy(store.previous, store.unpushed, store.end * sizeof(Point))
        try:
            if store.end:
                for _ in range(steps):
                    self.step(dt / steps)
                    PyErr_CheckSignals()
        finally:
            memcpy(store.unpushed, store.positions, store.end * sizeof(Point))

    cdef int step(self, double dt) except -1:
        cdef AgentStore store = self.store
        cdef ProximityGrid proximity = self.proximity
        cdef list subgroups = self.planner.table.subgroups
        if self.crossings is not None:
            self.crossings.step(dt)
        self.planner.plan(dt)
        if store.costs_slow:
            measure_ground(store)
        proximity.sort_agents(store)
        choose_headings(proximity, store, subgroups, self.pass_after, dt)
        if self.planner.separation:
            proximity.find_pairs()
        react_to_neighbours(proximity, store, subgroups, self.pass_after < INFINITY, dt)
        choose_velocities(proximity, dt)
        self.separator.move_discs(proximity, store, subgroups, dt)
        self.write_back(dt)
        return self.pusher.knock_back(dt)

    cdef int write_back(self, double dt) except -1:
        cdef AgentStore store = self.store
        cdef Py_ssize_t index
        cdef int32_t id
        cdef const Intent* intent
        cdef const Disc* disc
        cdef Agent* agent
        cdef double rate = 1 / dt
        store.version += 1
        for index in range(self.proximity.count):
            if index + PREFETCH_AGENTS < self.proximity.count:
                prefetch_agent(store, self.proximity.intents[index + PREFETCH_AGENTS].id)
            intent, disc = &self.proximity.intents[index], &self.proximity.discs[index]
            id = intent.id
            agent = &store.agents[id]
            store.velocities[id] = Point(
                (disc.center.x - store.positions[id].x) * rate,
                (disc.center.y - store.positions[id].y) * rate,
            )
            store.positions[id], agent.keep_right = disc.center, intent.keep_right
            if agent.in_wall and is_clear(walls_of(store, id), disc.center, disc.radius):
                agent.in_wall, agent.guide, agent.request = False, NO_GUIDE, FIRST_PLAN
                agent.halted = False
                forget_sight(agent)
                self.planner.old_floors.pop(id, None)
            time_opposition(store, intent, self.pass_after, dt)
            time_progress(store, intent, disc, dt)
        return 0


cdef inline void time_opposition(
    AgentStore store, const Intent* intent, double pass_after, double dt
) noexcept:
    """Count how long strangers hold an agent up. It falls only when no opposed one is near."""
    cdef Agent* agent = &store.agents[intent.id]
    cdef double most = pass_after + PASSING_SECONDS
    if not (intent.is_opposed and is_walking(store, intent.id)) or agent.halted:
        agent.opposed_time = max(min(agent.opposed_time, most) - 2 * dt, 0.0)
    elif pass_after < INFINITY and (
        dot(store.velocities[intent.id], intent.heading)
        < HELD_UP_SPEED * store.ground_speeds[intent.id]
    ):
        agent.opposed_time = min(agent.opposed_time + dt, most)


cdef inline void time_progress(
    AgentStore store, const Intent* intent, const Disc* disc, double dt
) noexcept:
    cdef int32_t id = intent.id
    cdef Agent* agent = &store.agents[id]
    if not is_walking(store, id):
        store.remaining[id] = store.stuck[id] = agent.wedged_time = 0
        return
    if agent.request != FIRST_PLAN or agent.in_wall:  # waiting for a plan is not being stalled
        agent.stalled_time += dt * share_of_speed(store, id)  # nor is being slowed by the ground
    if (
        squared_distance(disc.center, agent.anchor)
        > PROGRESS_RADII * PROGRESS_RADII * disc.radius * disc.radius
        and dot(store.velocities[id], intent.heading) > 0
    ):
        agent.anchor, agent.stalled_time = disc.center, 0
    cdef bint is_stalled = agent.stalled_time > STUCK_SECONDS and (
        not 0 < agent.stalled_time * store.speeds[id] < SLOW_AGENT_RADII * disc.radius
    )
    store.stuck[id] = is_stalled or store.remaining[id] == INFINITY
    if not (is_stalled and intent.is_jammed) or intent.has_leader:
        agent.wedged_time = 0
    elif not intent.squeezes:  # once it has begun, it goes on until it is through
        is_wedged = (
            dot(store.velocities[id], intent.heading) < WEDGED_SPEED * store.ground_speeds[id]
        )
        agent.wedged_time = agent.wedged_time + dt if is_wedged and intent.speed else 0
