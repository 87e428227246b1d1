"""The rows of a pool of projectiles, and the update of them all.

The arrays are never resized, since games keep numpy views of them.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint8_t

from fastmove._base._points cimport Point
from fastmove._base.arrays cimport address
from fastmove._base.vector cimport Vector, free_vector, push, reserve
from fastmove.collision._flight cimport FLYING, STOPPED, Flight, Impact, fly
from fastmove.collision.scene._body_order cimport BodyName
from fastmove.collision.scene._collector cimport Collector
from fastmove.collision.scene._rays cimport HitName, name_hit
from fastmove.collision.scene._shape cimport NO_SOURCE
from fastmove.collision.scene._targets cimport Targets

import numpy as np

cdef double MAX_SPEED = 1e150  # along an axis; its square is still finite
cdef object empty = np.empty
cdef object INT64 = np.dtype(np.int64)


cdef struct ShotHit:
    int64_t shot
    Point point
    Point normal
    HitName name


@cython.final
cdef class Shots:
    cdef readonly dict arrays  # by the names of the pointers below
    cdef tuple owned           # the same arrays, whatever is done to that dict
    cdef Py_ssize_t capacity
    cdef double radius
    cdef uint32_t mask
    cdef Point* positions
    cdef Point* velocities
    cdef uint8_t* active
    cdef double* seconds       # of life left
    cdef int64_t* bounces      # left
    cdef BodyName* ignored
    cdef Vector hits           # of ShotHit: scratch

    def __cinit__(self, Py_ssize_t capacity, double radius, uint32_t mask):
        self.capacity, self.radius, self.mask = capacity, radius, mask
        self.arrays = arrays = {
            "positions": np.zeros((capacity, 2)),
            "velocities": np.zeros((capacity, 2)),
            "active": np.zeros(capacity, np.bool_),
            "seconds": np.zeros(capacity),
            "bounces": np.zeros(capacity, np.int64),
            "ignored": np.full((capacity, 2), (NO_SOURCE, 0), np.int64),
        }
        self.owned = tuple(arrays.values())
        self.positions = <Point*>address(arrays["positions"])
        self.velocities = <Point*>address(arrays["velocities"])
        self.active = <uint8_t*>address(arrays["active"])
        self.seconds = <double*>address(arrays["seconds"])
        self.bounces = <int64_t*>address(arrays["bounces"])
        self.ignored = <BodyName*>address(arrays["ignored"])

    def __dealloc__(self):
        free_vector(&self.hits)

    def fire(
        self, Py_ssize_t count, const double[:, ::1] starts not None,
        const double[:, ::1] speeds not None, const double[::1] seconds not None,
        const int64_t[:, ::1] ignored not None, int64_t bounces
    ):
        """Fill the lowest free rows, and list them. Each array has one row for all, or one each."""
        result = empty(count, INT64)
        cdef int64_t* rows = <int64_t*>address(result)
        cdef Py_ssize_t row = 0, number = 0
        while number < count and row < self.capacity:
            rows[number] = row
            number += not self.active[row]
            row += 1
        if number < count:
            raise ValueError(
                f"a pool with {self.capacity - number} shots in flight has no room for {count} "
                f"more: its capacity is {self.capacity}"
            )
        for number in range(count):
            row = rows[number]
            self.positions[row] = (<Point*>&starts[min(number, starts.shape[0] - 1), 0])[0]
            self.velocities[row] = (<Point*>&speeds[min(number, speeds.shape[0] - 1), 0])[0]
            self.ignored[row] = (<BodyName*>&ignored[min(number, ignored.shape[0] - 1), 0])[0]
            self.seconds[row] = seconds[min(number, seconds.shape[0] - 1)]
            self.bounces[row], self.active[row] = bounces, True
        return result

    def update(self, Collector collector not None, Targets targets not None, double dt):
        """Move the active shots. Gives new arrays of hits: shots, points, normals and names."""
        cdef Py_ssize_t flying = self.count_checked()
        self.hits.count = 0
        if dt > 0:
            reserve(&self.hits, flying, sizeof(ShotHit))
            targets.look()
            if flying:
                targets.sort()
                self.fly_all(collector, targets, dt)
        return self.listed_hits()

    cdef Py_ssize_t count_checked(self) except -1:
        """How many are active. A game may have written anything to their velocities."""
        cdef Py_ssize_t row, count = 0
        cdef Point velocity
        for row in range(self.capacity):
            if self.active[row]:
                count, velocity = count + 1, self.velocities[row]
                if not (fabs(velocity.x) <= MAX_SPEED and fabs(velocity.y) <= MAX_SPEED):
                    raise ValueError(
                        f"velocities must be finite and within {MAX_SPEED} of zero, and row {row} "
                        f"is {[velocity.x, velocity.y]}"
                    )
        return count

    cdef int fly_all(self, Collector collector, Targets targets, double dt) except -1:
        cdef Flight flight
        cdef Impact impact
        cdef ShotHit* hit
        cdef Py_ssize_t row
        cdef int outcome
        flight.radius, flight.filter.mask = self.radius, self.mask
        flight.filter.left_out, flight.filter.is_gathered = &targets.sorted_names, False
        for row in range(self.capacity):
            if not self.active[row]:
                continue
            flight.position, flight.velocity = self.positions[row], self.velocities[row]
            flight.seconds, flight.bounces = self.seconds[row], self.bounces[row]
            flight.filter.ignored = self.ignored[row]
            outcome = fly(collector, targets, &flight, dt, &impact)
            self.positions[row], self.velocities[row] = flight.position, flight.velocity
            self.seconds[row], self.bounces[row] = max(flight.seconds, 0.0), flight.bounces
            self.active[row] = outcome == FLYING
            if outcome == STOPPED:
                hit = <ShotHit*>push(&self.hits, sizeof(ShotHit))
                hit.shot, hit.point, hit.normal = row, impact.point, impact.first.normal
                name_hit(&hit.name, collector.scene, &impact.first)
        return 0

    cdef tuple listed_hits(self):
        cdef Py_ssize_t number, count = self.hits.count
        cdef tuple results = (
            empty(count, INT64), empty((count, 2)), empty((count, 2)), empty((count, 3), INT64)
        )
        if not count:
            return results
        cdef int64_t* shots = <int64_t*>address(results[0])
        cdef Point* points = <Point*>address(results[1])
        cdef Point* normals = <Point*>address(results[2])
        cdef HitName* names = <HitName*>address(results[3])
        cdef const ShotHit* hit
        for number in range(count):
            hit = <ShotHit*>self.hits.items + number
            shots[number], points[number] = hit.shot, hit.point
            normals[number], names[number] = hit.normal, hit.name
        return results
