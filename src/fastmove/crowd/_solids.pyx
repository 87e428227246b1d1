"""The solid bodies of a crowd's world whose masks have its layer, and how long each has stood."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcmp, memcpy

from fastmove._base.vector cimport free_vector, ints_of, push, reserve
from fastmove.collision.scene._body_grid cimport BodyEntry, entries_of
from fastmove.collision.scene._body_order cimport (
    Ranked, append_ranked, precedes, ranked_of, sort_ranked
)
from fastmove.collision.scene._fixed_point cimport Box, box_of, to_units

import numpy as np

from fastmove._base import state

cdef object SIGHTING = np.dtype(
    [("name", "<i8", 2), ("center", "<f8", 2), ("half", "<f8", 2), ("still_time", "<f8")]
)
assert SIGHTING.itemsize == sizeof(Sighting)


@cython.final
cdef class Solids:
    def __cinit__(self, Scene scene not None, uint32_t layer):
        self.scene, self.layer = scene, layer

    def __dealloc__(self):
        free_vector(&self.sightings)
        free_vector(&self.spare)
        free_vector(&self.entries)
        free_vector(&self.ranked)

    cdef int look(self, double dt) except -1:
        """Note where the bodies are, before a step."""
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
        sort_ranked(&self.ranked, 0)
        extent[0] = Extent(Point(INFINITY, INFINITY), Point(-INFINITY, -INFINITY))
        for item in ranked_of(&self.ranked)[:self.ranked.count]:
            solid = solid_of(&entries_of(self.scene.solid_bodies)[item.entry])
            sighting = <Sighting*>push(&self.spare, sizeof(Sighting))
            sighting[0] = Sighting(item.name, solid, 0)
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

    cdef int list_near(self, Point center, double reach, Vector* found) except -1:
        """Append to some Solids those that may be within reach of a point, oldest first."""
        cdef Box region = box_of(center.x - reach, center.y - reach, 2 * reach, 2 * reach)
        cdef const Ranked* item
        cdef int64_t number
        self.scene.solid_bodies.collect(&region, &self.entries)
        self.ranked.count = 0
        for number in ints_of(&self.entries)[:self.entries.count]:
            self.rank(number)
        sort_ranked(&self.ranked, 0)
        for item in ranked_of(&self.ranked)[:self.ranked.count]:
            (<Solid*>push(found, sizeof(Solid)))[0] = solid_of(
                &entries_of(self.scene.solid_bodies)[item.entry]
            )
        return 0

    cdef inline int rank(self, int64_t number) except -1:
        cdef const BodyEntry* entry = &entries_of(self.scene.solid_bodies)[number]
        if entry.store != NULL and entry.active[0] and entry.mask & self.layer:
            append_ranked(&self.ranked, 0, 0, self.scene.solid_bodies, number)
        return 0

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


cdef inline Solid solid_of(const BodyEntry* entry) noexcept:
    return Solid(
        Point(to_units(entry.at.x), to_units(entry.at.y)),
        Point(to_units(entry.half.x), to_units(entry.half.y)),
    )
