"""Moves a crowd's discs, parts those that overlap, and keeps them out of walls."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint32_t

from fastmove._base.arrays cimport address
from fastmove._base.vector cimport free_vector, reserve
from fastmove.crowd._agents cimport walls_of
from fastmove.crowd._solids cimport may_be_near
from fastmove.crowd._walls cimport (
    SolidSlice, is_far_from_walls, length_of, slide_disc, solids_of, squared_distance
)
from fastmove.crowd.steering._bodies cimport meet_bodies
from fastmove.crowd.steering._proximity cimport (
    IMMOVABLE, OVERLAP_DISTANCE, SEPARATED_DISTANCE, TOUCHING, Disc, Intent, Pair, pairs_of
)

import numpy as np

cdef double MAX_PUSHED_SPEED = 2.5  # times an agent's own

# As shares of the distance at which two agents touch.
cdef double CONTACT_DISTANCE = 1.08    # a pair that is further apart is left until the next step
cdef double SAME_SPOT_DISTANCE = 1e-9  # a closer pair's offset gives no reliable direction

cdef enum:
    SEPARATION_PASSES = 8  # at most, in one step


@cython.final
cdef class Separator:
    def __cinit__(self, Py_ssize_t capacity):
        self.checked_array = np.empty((capacity, 2))
        self.checked = <Point*>address(self.checked_array)

    def __dealloc__(self):
        free_vector(&self.near_walls)
        free_vector(&self.solids)

    cdef int move_discs(
        self, ProximityGrid proximity, AgentStore store, list subgroups, double dt
    ) except -1:
        cdef Py_ssize_t index, first_solid
        cdef bint has_world = store.solids is not None
        cdef Intent* intent
        cdef Disc* disc
        cdef double reach
        self.near_walls.count = self.solids.count = 0
        reserve(&self.near_walls, proximity.count, sizeof(NearWall))
        for index in range(proximity.count):
            intent, disc = &proximity.intents[index], &proximity.discs[index]
            reach, first_solid = disc.radius + longest_move(store, intent.id, dt), self.solids.count
            if has_world and disc.priority != IMMOVABLE and (
                may_be_near(store.solids, disc.center, TOUCHING * reach)
            ):
                meet_bodies(store, subgroups, intent, disc, TOUCHING * reach, dt, &self.solids)
            self.checked[index] = disc.center
            near_walls_of(self)[self.near_walls.count] = NearWall(
                index, self.solids.count - first_solid, first_solid
            )
            self.near_walls.count += disc.priority != IMMOVABLE and (
                self.solids.count > first_solid
                or not is_far_from_walls(walls_of(store, intent.id), disc.center, reach)
            )
            disc.center.x += intent.desired.x * dt
            disc.center.y += intent.desired.y * dt
        self.resolve_walls(proximity, store, dt)
        keep_contacts(proximity)
        for _ in range(SEPARATION_PASSES):
            if not separate_pairs(proximity):
                break
            self.resolve_walls(proximity, store, dt)
        return limit_open_moves(self, proximity, store, dt)

    cdef void resolve_walls(self, ProximityGrid proximity, AgentStore store, double dt) noexcept:
        """Make each move since the last call again, this time among the walls."""
        cdef const NearWall* near
        cdef int32_t index
        cdef Disc* disc
        cdef Point start, end
        for near in near_walls_of(self)[:self.near_walls.count]:
            index = near.index
            disc, start = &proximity.discs[index], self.checked[index]
            if (disc.center.x != start.x) | (disc.center.y != start.y):
                end = within_reach(store, proximity.intents[index].id, disc.center, dt)
                disc.center = start
                slide_disc(
                    walls_of(store, proximity.intents[index].id),
                    SolidSlice(solids_of(&self.solids) + near.first_solid, near.solid_count),
                    &disc.center, Point(end.x - start.x, end.y - start.y), disc.radius,
                )
                self.checked[index] = disc.center


cdef int limit_open_moves(
    Separator separator, ProximityGrid proximity, AgentStore store, double dt
) except -1:
    """Limit the moves of the discs far from walls, as `resolve_walls` does for the others."""
    cdef Py_ssize_t index, next_near = 0
    cdef const NearWall* near = near_walls_of(separator)
    cdef Disc* disc
    for index in range(proximity.count):
        disc = &proximity.discs[index]
        if next_near < separator.near_walls.count and near[next_near].index == index:
            next_near += 1
        elif disc.priority != IMMOVABLE:
            disc.center = within_reach(store, proximity.intents[index].id, disc.center, dt)
    return 0


cdef inline NearWall* near_walls_of(Separator separator) noexcept:
    return <NearWall*>separator.near_walls.items


cdef inline double longest_move(AgentStore store, int32_t id, double dt) noexcept:
    return MAX_PUSHED_SPEED * store.speeds[id] * dt


cdef inline Point within_reach(AgentStore store, int32_t id, Point point, double dt) noexcept:
    """The closest point that an agent may be moved to in this step."""
    cdef Point start = store.positions[id]
    cdef double most = longest_move(store, id, dt), squared = squared_distance(start, point), share
    if squared <= most * most:
        return point
    share = most / sqrt(squared)
    return Point(start.x + (point.x - start.x) * share, start.y + (point.y - start.y) * share)


cdef void keep_contacts(ProximityGrid proximity) noexcept:
    cdef Pair* pairs = pairs_of(&proximity.pairs)
    cdef Py_ssize_t kept = 0
    cdef Pair pair
    for pair in pairs[:proximity.pairs.count]:
        pairs[kept] = pair
        kept += squared_distance(
            proximity.discs[pair.first].center, proximity.discs[pair.second].center
        ) < CONTACT_DISTANCE * CONTACT_DISTANCE * pair.touch * pair.touch
    proximity.pairs.count = kept


cdef bint separate_pairs(ProximityGrid proximity) noexcept:
    """One pass over the pairs. Says whether any overlapped."""
    cdef bint any_pushed = False
    cdef Pair pair
    cdef Disc* first
    cdef Disc* second
    cdef Point apart
    cdef double touch, squared, distance, push, share
    for pair in pairs_of(&proximity.pairs)[:proximity.pairs.count]:
        first, second = &proximity.discs[pair.first], &proximity.discs[pair.second]
        apart = Point(second.center.x - first.center.x, second.center.y - first.center.y)
        touch = pair.touch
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
