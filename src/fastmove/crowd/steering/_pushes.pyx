"""Moves agents at once, along the walls and up to whoever is solid to them.

Those who may be in the way are kept in a spatial hash of linked lists. Unlike the sorted one of an
update, it can follow agents that move while it is in use. So a game that pushes its agents one
call at a time has them listed only twice between updates.
"""

cimport cython
from libc.math cimport floor, sqrt
from libc.string cimport memset

from fastmove._base.bits cimport highest_bit
from fastmove._base.vector cimport append_int, free_vector, ints_of, reserve
from fastmove.collision.scene._point_math cimport dot
from fastmove.crowd._agents cimport is_on_map, walls_of
from fastmove.crowd._solids cimport INSIDE_BODY
from fastmove.crowd._walls cimport (
    Solid, away_from, length_of, piece_count, slide_disc, solids_of, squared_distance,
)
from fastmove.paths.map._cells cimport Size


cdef enum:
    NOBODY = -1


@cython.final
cdef class Pusher:
    """The caller of every method holds the grids' locks."""

    def __cinit__(self, AgentStore store not None, bint separation):
        self.store, self.separation = store, separation

    def __dealloc__(self):
        free_vector(&self.firsts)
        free_vector(&self.nexts)
        free_vector(&self.knocked)
        free_vector(&self.solids)

    def push(self, const int64_t[::1] ids not None, const double[:, :] offsets not None):
        """Move agents one at a time."""
        cdef Py_ssize_t number
        cdef bint follows_push = self.version == self.store.version
        if len(ids) == 0:
            return
        self.store.version += 1
        if not (follows_push and self.lists_all):
            self.list_blockers(&ids[0], len(ids), follows_push and len(ids) == 1)
        for number in range(len(ids)):
            self.move(ids[number], Point(offsets[number, 0], offsets[number, 1]))
        self.version = self.store.version

    cdef int knock_back(self, double dt) except -1:
        """Make this step's part of each knock-back, whose velocity fades evenly."""
        cdef AgentStore store = self.store
        cdef double left, seconds
        cdef Point start, knock
        cdef int64_t id
        self.knocked.count = 0
        for id in range(store.end):
            if store.knock_times[id] > 0 and is_on_map(store, id):
                append_int(&self.knocked, id)
        if self.knocked.count:
            store.version += 1
            self.list_blockers(ints_of(&self.knocked), self.knocked.count, False)
        for id in ints_of(&self.knocked)[:self.knocked.count]:
            start, knock = store.positions[id], store.knocks[id]
            seconds = min(dt, store.knock_times[id])
            left = 1 - seconds / store.knock_times[id]
            store.knocks[id] = Point(knock.x * left, knock.y * left)
            store.knock_times[id] -= seconds
            seconds *= (1 + left) / 2
            self.move(id, Point(knock.x * seconds, knock.y * seconds))
            store.velocities[id].x += (store.positions[id].x - start.x) / dt
            store.velocities[id].y += (store.positions[id].y - start.y) / dt
        return 0

    cdef int list_blockers(self, const int64_t* ids, Py_ssize_t count, bint lists_all) except -1:
        """List the agents that are solid to any of one or more, or else all."""
        cdef AgentStore store = self.store
        cdef double largest_pushed = 0
        cdef Py_ssize_t listed = 0
        cdef int64_t id
        self.lists_all, self.largest = lists_all, 0
        for id in ids[:count]:
            self.lists_all |= self.separation and store.teams[id] != store.teams[ids[0]]
            largest_pushed = max(largest_pushed, store.radii[id])
        for id in range(store.end):
            if is_on_map(store, id) and (self.lists_all or self.is_solid(id, ids[0])):
                listed, self.largest = listed + 1, max(self.largest, store.radii[id])
        if listed == 0:
            return 0
        self.inverse_side = 1 / (2 * max(self.largest, largest_pushed))
        self.mask = (2 << highest_bit(listed)) - 1
        self.pitch = <int64_t>sqrt(self.mask) | 1
        reserve(&self.firsts, self.mask + 1, sizeof(int32_t))
        reserve(&self.nexts, store.end, sizeof(int32_t))
        memset(self.firsts.items, NOBODY, (self.mask + 1) * sizeof(int32_t))
        for id in range(store.end):
            if is_on_map(store, id) and (self.lists_all or self.is_solid(id, ids[0])):
                self.insert(id)
        return 0

    cdef int move(self, Py_ssize_t id, Point offset) except -1:
        """No move is longer than the map is across."""
        cdef AgentStore store = self.store
        cdef Size size = store.size
        cdef Point cell_size = store.walls.cell_size
        cdef double most = length_of(size.width * cell_size.x, size.height * cell_size.y)
        cdef double share = most / max(length_of(offset.x, offset.y), most)
        if store.held[id] or store.agents[id].in_wall or store.on_link[id]:
            return 0
        return self.slide(id, Point(offset.x * share, offset.y * share))

    cdef inline bint is_solid(self, Py_ssize_t other, Py_ssize_t pushed) noexcept:
        return self.store.held[other] or (
            self.separation and self.store.teams[other] != self.store.teams[pushed]
        )

    cdef inline int64_t square_at(self, double coordinate) noexcept:
        return <int64_t>floor(coordinate * self.inverse_side)

    cdef inline int32_t* bucket(self, int64_t column, int64_t row) noexcept:
        return <int32_t*>self.firsts.items + ((row * self.pitch + column) & self.mask)

    cdef inline int32_t* bucket_of(self, Py_ssize_t id) noexcept:
        cdef Point center = self.store.positions[id]
        return self.bucket(self.square_at(center.x), self.square_at(center.y))

    cdef void insert(self, Py_ssize_t id) noexcept:
        cdef int32_t* first = self.bucket_of(id)
        (<int32_t*>self.nexts.items)[id] = first[0]
        first[0] = id

    cdef void remove(self, Py_ssize_t id) noexcept:
        cdef int32_t* link = self.bucket_of(id)
        while link[0] != id:
            link = <int32_t*>self.nexts.items + link[0]
        link[0] = (<int32_t*>self.nexts.items)[id]

    cdef int slide(self, Py_ssize_t id, Point move) except -1:
        """Walls bend the move, so each piece of it is tested as they leave it."""
        cdef AgentStore store = self.store
        cdef Point* center = &store.positions[id]
        cdef double radius = store.radii[id], share
        cdef int64_t pieces = piece_count(move, radius)
        cdef Point end, piece = Point(move.x / pieces, move.y / pieces)
        cdef SolidSlice solids
        if self.lists_all:
            self.remove(id)
        for _ in range(pieces):
            end, solids = center[0], list_solids(store, id, piece, &self.solids)
            slide_disc(walls_of(store, id), solids, &end, piece, radius)
            if squared_distance(center[0], end) == 0:
                break
            share = self.free_share(id, end) if self.largest else 1
            if share < 1:
                end = Point(share * (end.x - center.x), share * (end.y - center.y))
                slide_disc(walls_of(store, id), solids, center, end, radius)
                break
            center[0] = end
        if self.lists_all:
            self.insert(id)
        return 0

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
                        share = min(share, share_before(self.store, id, move, other, 1))
                    other = (<int32_t*>self.nexts.items)[other]
        return share


cdef SolidSlice list_solids(AgentStore store, Py_ssize_t id, Point move, Vector* solids) except *:
    """The bodies that are walls to an agent's move. Those that it is inside are not."""
    cdef double radius = store.radii[id]
    cdef Py_ssize_t kept = 0
    cdef Solid solid
    cdef Point away
    solids.count = 0
    if store.solids is not None:
        store.solids.list_near(
            store.kinds[id], store.positions[id], radius + 2 * length_of(move.x, move.y), solids
        )
    for solid in solids_of(solids)[:solids.count]:
        solids_of(solids)[kept], away = solid, away_from(&solid, store.positions[id])
        kept += length_of(away.x, away.y) >= INSIDE_BODY * radius
    return SolidSlice(solids_of(solids), kept)


cdef double share_before(
    AgentStore store, Py_ssize_t id, Point move, Py_ssize_t other, double closeness
) noexcept:
    """How much of a move an agent can make before it is at some share of touching another."""
    cdef Point center = store.positions[id], touched = store.positions[other]
    cdef Point offset = Point(touched.x - center.x, touched.y - center.y)
    cdef double touch = closeness * (store.radii[id] + store.radii[other])
    cdef double ahead = dot(move, offset)
    cdef double depth = ahead * ahead - dot(move, move) * (dot(offset, offset) - touch * touch)
    return max((ahead - sqrt(depth)) / dot(move, move), 0.0) if ahead > 0 and depth > 0 else 1
