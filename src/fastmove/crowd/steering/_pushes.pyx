"""Moves agents at once, along the walls and up to whoever is solid to them.

Those who may be in the way are kept in a spatial hash of linked lists. Unlike the sorted one of an
update, it can follow agents that move while it is in use.
"""

cimport cython
from libc.math cimport floor, sqrt
from libc.stdint cimport int32_t, int64_t

from fastmove._base._points cimport Point
from fastmove._base.bits cimport highest_bit
from fastmove.crowd._agents cimport AgentStore
from fastmove.crowd._walls cimport dot, length_of, piece_count, slide_disc, squared_distance
from fastmove.paths.map._cells cimport Size

import numpy as np


cdef enum:
    NOBODY = -1


def push_agents(
    AgentStore store not None, const int64_t[:] ids not None, const double[:, :] offsets not None,
    bint separation,
):
    """Move agents one at a time. The caller holds the grid's lock."""
    cdef Size size = store.nav_map.size
    cdef Point cell_size = store.walls.cell_size, move
    cdef double most = length_of(size.width * cell_size.x, size.height * cell_size.y), share
    cdef Py_ssize_t number, id
    if len(ids) == 0:
        return
    cdef Blockers blockers = Blockers(store, ids, separation)
    for number in range(len(ids)):
        id, move = ids[number], Point(offsets[number, 0], offsets[number, 1])
        if not (store.held[id] or store.agents[id].in_wall):
            share = most / max(length_of(move.x, move.y), most)
            blockers.slide(id, Point(share * move.x, share * move.y))


@cython.final
@cython.internal
cdef class Blockers:
    cdef AgentStore store
    cdef bint separation       # whether other teams are solid
    cdef int32_t[::1] firsts   # by bucket: an id, or NOBODY
    cdef int32_t[::1] nexts    # by id: the next in its bucket, or NOBODY
    cdef bint lists_pushed     # whether the pushed agents can block each other
    cdef double largest        # radius, of those listed; 0 if none is
    cdef double inverse_side   # 1 / the side of a square
    cdef int64_t mask, pitch   # as in ProximityGrid

    def __cinit__(self, AgentStore store not None, const int64_t[:] ids not None, bint separation):
        """List the agents that are solid to any of `ids`, which is not empty."""
        cdef Py_ssize_t number, id, count = 0
        cdef double largest_pushed = 0
        self.store, self.separation = store, separation
        for number in range(len(ids)):
            self.lists_pushed |= separation and store.teams[ids[number]] != store.teams[ids[0]]
            largest_pushed = max(largest_pushed, store.radii[ids[number]])
        cdef int32_t[::1] listed = np.empty(store.end, dtype=np.int32)
        for id in range(store.end):
            if store.active[id] and (self.lists_pushed or self.is_solid(id, ids[0])):
                listed[count], self.largest = id, max(self.largest, store.radii[id])
                count += 1
        if count == 0:
            return
        self.inverse_side = 1 / (2 * max(self.largest, largest_pushed))
        self.mask = (2 << highest_bit(count)) - 1
        self.pitch = <int64_t>sqrt(self.mask) | 1
        self.firsts = np.full(self.mask + 1, NOBODY, dtype=np.int32)
        self.nexts = np.empty(store.end, dtype=np.int32)
        for number in range(count):
            self.insert(listed[number])

    cdef inline bint is_solid(self, Py_ssize_t other, Py_ssize_t pushed) noexcept:
        return self.store.held[other] or (
            self.separation and self.store.teams[other] != self.store.teams[pushed]
        )

    cdef inline int64_t square_at(self, double coordinate) noexcept:
        return <int64_t>floor(coordinate * self.inverse_side)

    cdef inline int32_t* bucket(self, int64_t column, int64_t row) noexcept:
        return &self.firsts[(row * self.pitch + column) & self.mask]

    cdef inline int32_t* bucket_of(self, Py_ssize_t id) noexcept:
        cdef Point center = self.store.positions[id]
        return self.bucket(self.square_at(center.x), self.square_at(center.y))

    cdef void insert(self, Py_ssize_t id) noexcept:
        cdef int32_t* first = self.bucket_of(id)
        self.nexts[id] = first[0]
        first[0] = id

    cdef void remove(self, Py_ssize_t id) noexcept:
        cdef int32_t* link = self.bucket_of(id)
        while link[0] != id:
            link = &self.nexts[link[0]]
        link[0] = self.nexts[id]

    cdef void slide(self, Py_ssize_t id, Point move) noexcept:
        """Walls bend the move, so each piece of it is tested as they leave it."""
        cdef AgentStore store = self.store
        cdef Point* center = &store.positions[id]
        cdef double radius = store.radii[id], share
        cdef int64_t pieces = piece_count(move, radius)
        cdef Point end
        if self.lists_pushed:
            self.remove(id)
        for _ in range(pieces):
            end = center[0]
            slide_disc(&store.walls, &end, Point(move.x / pieces, move.y / pieces), radius)
            if squared_distance(center[0], end) == 0:
                break
            share = self.free_share(id, end) if self.largest else 1
            if share < 1:
                end = Point(share * (end.x - center.x), share * (end.y - center.y))
                slide_disc(&store.walls, center, end, radius)
                break
            center[0] = end
        if self.lists_pushed:
            self.insert(id)

    cdef double free_share(self, Py_ssize_t id, Point end) noexcept:
        """How much of the straight way to a point an agent can go before it meets anyone."""
        cdef Point start = self.store.positions[id], move = Point(end.x - start.x, end.y - start.y)
        cdef double reach = self.store.radii[id] + self.largest, share = 1
        cdef int64_t left = self.square_at(min(start.x, end.x) - reach), column
        cdef int64_t right = self.square_at(max(start.x, end.x) + reach), row
        cdef int32_t other
        for row in range(
            self.square_at(min(start.y, end.y) - reach),
            self.square_at(max(start.y, end.y) + reach) + 1,
        ):
            for column in range(left, right + 1):
                other = self.bucket(column, row)[0]
                while other != NOBODY:
                    if self.is_solid(other, id):
                        share = min(share, share_before(self.store, id, move, other))
                    other = self.nexts[other]
        return share


cdef inline double share_before(
    AgentStore store, Py_ssize_t id, Point move, Py_ssize_t other
) noexcept:
    """How much of a move an agent can make before it presses on another."""
    cdef Point center = store.positions[id], touched = store.positions[other]
    cdef Point offset = Point(touched.x - center.x, touched.y - center.y)
    cdef double touch = store.radii[id] + store.radii[other], ahead = dot(move, offset)
    cdef double depth = ahead * ahead - dot(move, move) * (dot(offset, offset) - touch * touch)
    return max((ahead - sqrt(depth)) / dot(move, move), 0.0) if ahead > 0 and depth > 0 else 1
