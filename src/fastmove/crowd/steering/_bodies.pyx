"""What an agent does on touching a body or platform: arrive, walk along it, or leave it."""

from libc.math cimport INFINITY, fabs

from fastmove._base._points cimport Point
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport Agent, walls_of
from fastmove.crowd._solids cimport INSIDE_BODY
from fastmove.crowd._walls cimport (
    Solid, SolidSlice, Walls, away_from, length_of, slide_disc, solids_of,
)
from fastmove.crowd.planning._groups cimport Subgroup
from fastmove.crowd.steering._proximity cimport IMMOVABLE, STANDING, TOUCHING, WALL_EXIT_SPEED


cdef int meet_bodies(
    AgentStore store, list subgroups, Intent* intent, Disc* disc, double reach, double dt,
    Vector* solids,
) except -1:
    """Append to some Solids those within reach that are walls to a movable agent in this step."""
    cdef Py_ssize_t first = solids.count, kept = first
    cdef Solid solid, covering = Solid(Point(0, 0), Point(0, 0))
    cdef SolidSlice others
    cdef Point away
    cdef double gap
    store.solids.list_near(store.kinds[intent.id], disc.center, reach, solids)
    for solid in solids_of(solids)[first:solids.count]:
        away = away_from(&solid, disc.center)
        gap = length_of(away.x, away.y)
        if gap < INSIDE_BODY * disc.radius:
            covering = covering if covering.half.x else solid
            continue
        solids_of(solids)[kept] = solid
        kept += 1
        if gap > TOUCHING * disc.radius or disc.priority == STANDING:
            continue
        if covers_goal(store, subgroups, intent.id, &solid):
            store.arrived[intent.id], disc.priority = True, STANDING
            store.agents[intent.id].anchor = store.agents[intent.id].target = disc.center
            intent.heading = intent.desired = Point(0, 0)
            intent.speed = 0
        elif dot(intent.heading, away) < 0:
            walk_along(intent, disc, &solid, Point(away.x / gap, away.y / gap))
    solids.count = kept
    if covering.half.x:
        others = SolidSlice(solids_of(solids) + first, kept - first)
        leave(store, intent, disc, &covering, others, dt)
    return 0


cdef inline bint covers_goal(AgentStore store, list subgroups, int id, const Solid* solid) noexcept:
    """Whether an agent that stood on its goal, or its slot, would overlap a body."""
    cdef const Agent* agent = &store.agents[id]
    cdef Point goal = agent.slot
    if not agent.squad:
        goal = (<Subgroup>subgroups[agent.subgroup]).end_closest_to(solid.center)
    cdef Point away = away_from(solid, goal)
    return dot(away, away) < store.radii[id] * store.radii[id] and store.remaining[id] < 2 * (
        solid.half.x + solid.half.y + store.radii[id] + store.walls.short_side
    )


cdef inline void walk_along(
    Intent* intent, const Disc* disc, const Solid* solid, Point normal
) noexcept:
    """Away from the body's middle."""
    cdef Point offset = Point(disc.center.x - solid.center.x, disc.center.y - solid.center.y)
    cdef double speed = intent.speed
    if intent.heading.x * offset.y >= intent.heading.y * offset.x:
        speed = -speed
    intent.desired = Point(-normal.y * speed, normal.x * speed)


cdef void leave(
    AgentStore store, Intent* intent, Disc* disc, const Solid* solid, SolidSlice others, double dt
) noexcept:
    """By the closest side with room. Nobody pushes the agent meanwhile, as in a wall."""
    cdef const Walls* walls = walls_of(store, intent.id)
    cdef double least = INFINITY, radius = disc.radius, distance
    cdef Point way, best = Point(0, 0), end
    cdef int side
    for side in range(4):
        way = Point(0, 0)
        if side < 2:
            way.x = solid.center.x + (1 - 2 * side) * (solid.half.x + radius) - disc.center.x
        else:
            way.y = solid.center.y + (5 - 2 * side) * (solid.half.y + radius) - disc.center.y
        distance, end = fabs(way.x + way.y), disc.center
        if distance < least:
            slide_disc(walls, others, &end, way, radius)
            end = away_from(solid, end)
            if length_of(end.x, end.y) >= INSIDE_BODY * radius:
                least, best = distance, way
    if least < INFINITY:
        distance = min(max(store.speeds[intent.id], WALL_EXIT_SPEED * radius) * dt / least, 1.0)
        slide_disc(walls, others, &disc.center, Point(best.x * distance, best.y * distance), radius)
    disc.priority, intent.desired = IMMOVABLE, Point(0, 0)
