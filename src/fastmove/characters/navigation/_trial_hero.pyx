"""A hero that tries moves, and whose body serves as a probe.

It is the real `Hero` on a body of its own. That body is not solid and is in no table, so it meets
a scene's shapes while nothing in the game can meet it.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t

from fastmove._base.vector cimport free_vector
from fastmove.characters._hero cimport Input
from fastmove.collision.motion._body_store cimport OUTDATED, center_of, load_mover, step_height_of
from fastmove.collision.motion._step cimport center_for, move, place
from fastmove.collision.scene._collector cimport Collector, Mover, obstacles
from fastmove.collision.scene._fixed_point cimport Box
from fastmove.collision.scene._movers cimport MoverRow, extent_of, extents_meet
from fastmove.collision.scene._shape cimport LADDER, NO_ENTRY, Shape, contains
from fastmove.collision.scene._zone_shape cimport ZoneShape, crosses_zone, overlaps_zone

import numpy as np

from fastmove.collision.motion._step import init_rows

cdef double PRESS = 1.0 / 64  # of a gap: how far a walking probe presses on its floor
cdef double NEAR_TILES = 3    # how far round itself it remembers the hazards


@cython.final
@cython.no_gc_clear
cdef class TrialHero:
    def __cinit__(self, scene, size, options, tuning, ZoneTable hazards not None, abilities):
        self.abilities, self.hazards = abilities, hazards
        self.store = BodyStore(Collector(scene), 1, True)
        init_rows(self.store, 0, np.zeros((1, 2)), np.array([size]), "center", options)
        self.heroes = HeroStore(self.store, 0, 0, 1, tuning)
        self.heroes.take_bodies()
        self.hero = self.heroes.live_hero(0)
        self.half = Point(to_units(self.hero.body.half.x), to_units(self.hero.body.half.y))

    def __dealloc__(self):
        free_vector(&self.near)

    cdef int put(self, Point center) except -1:
        """Start afresh, as a new hero does."""
        self.hero.body.half = FixedVec(to_fixed(self.half.x), to_fixed(self.half.y))
        place(self.store, 0, center_for("center", center.x, center.y, self.hero.body.half))
        self.hero.velocity[0] = Point(0, 0)
        return self.hero.renew()

    cdef int put_at_rest(self, Point center, bint on_rung) except -1:
        """Start as one that has stood or hung there for a while."""
        self.put(center)
        self.hero.progress.climbing = on_rung
        self.hero.input = Input(0, 0, False, self.abilities.run, False)
        return self.hero.update(self.abilities.dt)

    cdef int imitate(self, Hero model) except -1:
        """Take on another hero's exact state."""
        self.store.positions[0], self.hero.velocity[0] = position_of(model), model.velocity[0]
        self.hero.body[0], self.hero.progress[0] = model.body[0], model.progress[0]
        self.hero.body.version = OUTDATED
        self.hero.body.first_touch = self.hero.body.touch_count = 0
        self.store.options[0] = model.store.options[model.row]
        self.store.options[0].entry = NO_ENTRY
        self.store.options[0].solid = self.store.options[0].stacked = False
        return 0

    cdef bint step(self) except -1:
        """Apply `hero.input`, and say whether it is unhurt."""
        cdef Point start = position_of(self.hero)
        self.hero.update(self.abilities.dt)
        return not (self.hazards.shapes.count and self.is_hurt(start))

    cdef bint is_hurt(self, Point start) except -1:
        """Whether it met a hazard on a straight line from `start`, as a `Sensor` would report."""
        cdef MoverRow mover = MoverRow(position_of(self.hero), self.half, 0, 0, True)
        cdef Extent covered = extent_of(&mover, start)
        cdef const Extent* known = &self.near_region
        cdef double margin = NEAR_TILES * self.abilities.tile
        cdef const ZoneShape* zone
        cdef int32_t number
        if not (is_within(known, covered.low) and is_within(known, covered.high)):
            self.near_region = Extent(start, start)  # holds nothing, should the search fail
            covered = widened(covered, margin, margin)
            self.hazards.collect(&covered, &self.near)
            self.near_region, covered = covered, extent_of(&mover, start)
        for number in (<int32_t*>self.near.items)[:self.near.count]:
            zone = <ZoneShape*>self.hazards.shapes.items + number
            if extents_meet(&zone.extent, &covered) and (
                overlaps_zone(zone, &mover) or crosses_zone(zone, &mover, start)
            ):
                return True
        return False

    cdef bint is_safe_at(self, Point center) except -1:
        """Go to a point, and say whether it is clear of hazards there."""
        self.put(center)
        return not self.is_hurt(position_of(self.hero))

    cdef bint fits(self, Point center) except -1:
        """The same, and clear of solids too."""
        return self.is_safe_at(center) and not self.hero.body.embedded

    cdef bint drop(self, Point center, double depth) except -1:
        """Fall from a point by up to `depth`, and say whether it stands right below, unhurt."""
        if not self.fits(center):
            return False
        center = position_of(self.hero)
        self.slide(0, depth + PRESS * self.abilities.gap)
        return (
            self.hero.body.on_floor and position_of(self.hero).x == center.x
            and not self.is_hurt(center)
        )

    cdef bint walk(self, Point center, double x) except -1:
        """Walk from a point to an x, and say whether it had a floor all the way.

        It stops at every shape's edge, or it could stride over a pit that a hero falls into.
        """
        cdef double edge
        if not self.drop(center, 0):
            return False
        while center.x != x:
            edge = self.next_edge(x)
            self.slide(edge - center.x, PRESS * self.abilities.gap)
            if position_of(self.hero).x != edge or not self.hero.body.on_floor:
                return False
            if self.is_hurt(center):
                return False
            center = position_of(self.hero)
        return True

    cdef int slide(self, double dx, double dy) except -1:
        """Move the body alone. It takes a second, since a fast body would skip narrow pits."""
        self.hero.velocity[0] = Point(dx, dy)
        return move(self.store, 0, 1)

    cdef double next_edge(self, double x) except? -1:
        """The first x, on the way to another, at which a shape at its feet ends."""
        cdef FixedVec at = center_of(self.store, 0)
        cdef int64_t end = to_fixed(x), edge, depth = step_height_of(self.store, 0) + 1
        cdef ShapeSlice found = shapes_round(
            self.hero, FixedVec(min(at.x, end), at.y), FixedVec(max(at.x, end), at.y + depth)
        )
        cdef const Shape* shape
        for shape in found.shapes[:found.count]:
            edge = shape.box.right if end > at.x else shape.box.left
            if min(at.x, end) < edge < max(at.x, end):
                end = edge
        return to_units(end)


cdef ShapeSlice shapes_round(Hero hero, FixedVec low, FixedVec high) except *:
    """The shapes that a hero centred between two corners could meet, grown by its size."""
    cdef Mover mover
    load_mover(&mover, hero.store, hero.row)
    mover.body_mask = 0
    return obstacles(hero.store.collector, &mover, Box(low.x, low.y, high.x, high.y))


cdef double ladder_x(const Abilities* abilities, Hero hero) except? -1:
    """The x of the rungs of the nearest ladder that a hero overlaps, or else its own.

    A tie goes to the left, since the order of the shapes changes with edits far away.
    """
    cdef FixedVec at = center_of(hero.store, hero.row)
    cdef ShapeSlice found = shapes_round(hero, at, at)
    cdef double here = to_units(at.x), nearest = INFINITY, middle, excess
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == LADDER and contains(shape, at):
            middle = to_units(shape.box.left + shape.box.right) / 2
            middle = column_x(abilities, column_at(abilities, middle))
            excess = fabs(middle - here) - fabs(nearest - here)
            if excess < 0 or (excess == 0 and middle < nearest):
                nearest = middle
    return here if nearest == INFINITY else nearest
