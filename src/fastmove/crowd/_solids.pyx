"""The solid bodies and platforms that stop a crowd's agents, and how long each has stood."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX
from libc.string cimport memcmp, memcpy

from fastmove._base.vector cimport append_int, free_vector, ints_of, push, reserve
from fastmove.collision.scene._body_grid cimport BodyEntry, box_around, entries_of
from fastmove.collision.scene._body_order cimport (
    Ranked, append_ranked, precedes, ranked_of, sort_ranked
)
from fastmove.collision.scene._fixed_point cimport box_of, to_units
from fastmove.collision.scene._shape cimport SOLID, Shape, shapes_of

import numpy as np

from fastmove._base import state

cdef object SIGHTING = np.dtype(
    [
        ("name", "<i8", 2), ("center", "<f8", 2), ("half", "<f8", 2), ("platform_layers", "<i8"),
        ("still_time", "<f8"),
    ]
)
assert SIGHTING.itemsize == sizeof(Sighting)


@cython.final
cdef class Solids:
    def __cinit__(self, Scene scene not None, uint32_t layer, list masks not None):
        self.scene, self.layer = scene, layer
        for mask in masks:
            append_int(&self.masks, mask)

    def __dealloc__(self):
        free_vector(&self.masks)
        free_vector(&self.sightings)
        free_vector(&self.spare)
        free_vector(&self.entries)
        free_vector(&self.ranked)
        free_vector(&self.platforms)

    cdef int look(self, double dt) except -1:
        """Note where they all are, before a step."""
        cdef const Sighting* earlier = sightings_of(&self.sightings)
        cdef const Sighting* end = earlier + self.sightings.count
        cdef Extent* extent = &self.extent
        cdef Sighting* sighting
        cdef const Ranked* item
        cdef int64_t number
        cdef Solid solid
        self.ranked.count = self.spare.count = 0
        for number in range(self.scene.solid_bodies.entries.count):
            self.rank(number)
        self.rank_platforms(Box(INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX), UINT32_MAX)
        sort_ranked(&self.ranked, 0)
        extent[0] = Extent(Point(INFINITY, INFINITY), Point(-INFINITY, -INFINITY))
        for item in ranked_of(&self.ranked)[:self.ranked.count]:
            sighting = <Sighting*>push(&self.spare, sizeof(Sighting))
            sighting[0] = self.sighting_of(item)
            solid = sighting.solid
            while earlier < end and precedes(earlier.name, item.name):
                earlier += 1
            if earlier < end and not memcmp(earlier, sighting, sizeof(BodyName) + sizeof(Solid)):
                sighting.still_time = earlier.still_time + dt
            extent.low.x = min(extent.low.x, solid.center.x - solid.half.x)
            extent.low.y = min(extent.low.y, solid.center.y - solid.half.y)
            extent.high.x = max(extent.high.x, solid.center.x + solid.half.x)
            extent.high.y = max(extent.high.y, solid.center.y + solid.half.y)
        self.sightings, self.spare = self.spare, self.sightings
        return 0

    cdef int list_near(self, int32_t kind, Point center, double reach, Vector* found) except -1:
        """Append to some Solids those that may be within reach of an agent, oldest first."""
        cdef Box region = box_of(center.x - reach, center.y - reach, 2 * reach, 2 * reach)
        cdef const Ranked* item
        cdef int64_t number
        self.scene.solid_bodies.collect(&region, &self.entries)
        self.ranked.count = 0
        for number in ints_of(&self.entries)[:self.entries.count]:
            self.rank(number)
        self.rank_platforms(region, <uint32_t>ints_of(&self.masks)[kind])
        sort_ranked(&self.ranked, 0)
        for item in ranked_of(&self.ranked)[:self.ranked.count]:
            (<Solid*>push(found, sizeof(Solid)))[0] = self.sighting_of(item).solid
        return 0

    cdef inline int rank(self, int64_t number) except -1:
        cdef const BodyEntry* entry = &entries_of(self.scene.solid_bodies)[number]
        if entry.store != NULL and entry.active[0] and entry.layer and entry.mask & self.layer:
            append_ranked(&self.ranked, 0, 0, self.scene.solid_bodies, number)
        return 0

    cdef inline int rank_platforms(self, Box region, uint32_t mask) except -1:
        """The `entry` of each is `~number` in `platforms`, which is negative, unlike a body's."""
        cdef const Shape* shape
        cdef int64_t number
        self.platforms.count = 0
        if self.scene.platforms.shapes.count:
            self.scene.platforms.collect(region, mask, &self.platforms)
        for number in range(self.platforms.count):
            shape = &shapes_of(&self.platforms)[number]
            if shape.kind == SOLID:
                (<Ranked*>push(&self.ranked, sizeof(Ranked)))[0] = Ranked(
                    0, 0, BodyName(shape.source, 0), ~number
                )
        return 0

    cdef inline Sighting sighting_of(self, const Ranked* item) noexcept:
        cdef const BodyEntry* entry
        cdef const Shape* shape
        if item.entry >= 0:
            entry = &entries_of(self.scene.solid_bodies)[item.entry]
            return Sighting(item.name, solid_of(box_around(entry.at, entry.half)), NO_PLATFORM, 0)
        shape = &shapes_of(&self.platforms)[~item.entry]
        return Sighting(item.name, solid_of(shape.box), shape.layers, 0)

    def saved(self):
        """The sightings, as bytes."""
        cdef Py_ssize_t size = self.sightings.count * sizeof(Sighting)
        return (<const char*>self.sightings.items)[:size] if size else b""

    def load(self, bytes saved not None):
        state.require("Crowd", len(saved) % sizeof(Sighting) == 0, "a body is cut short")
        self.sightings.count = 0
        if saved:
            reserve(&self.sightings, len(saved) // sizeof(Sighting), sizeof(Sighting))
            memcpy(self.sightings.items, <const char*>saved, len(saved))
            self.sightings.count = len(saved) // sizeof(Sighting)


cdef inline Solid solid_of(Box box) noexcept:
    return Solid(
        Point(to_units(box.left + box.right) / 2, to_units(box.top + box.bottom) / 2),
        Point(to_units(box.right - box.left) / 2, to_units(box.bottom - box.top) / 2),
    )
