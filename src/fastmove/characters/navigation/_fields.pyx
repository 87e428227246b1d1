"""The way to a goal from every spot, by one search backwards, which serves every hero."""

cimport cython
from libc.math cimport floor as round_down
from libc.stdint cimport INT64_MAX

from fastmove._base._points cimport distance_between
from fastmove._base.open_list cimport NO_INDEX, clear_open_list, free_open_list, queue, take
from fastmove._base.vector cimport free_vector, reserve
from fastmove.characters.navigation._graph cimport TICKS, Edge, edges_of, in_ticks
from fastmove.characters.navigation._survey cimport FORTH, NO_SPOT, Spot, Survey
from fastmove.characters.navigation._touches cimport Touch, find_touches, target_of
from fastmove.characters.navigation._trial_hero cimport Abilities, middle_of


cdef enum:
    KEPT_FIELDS = 16

cdef int64_t OUT_OF_REACH = 1LL << 60  # the least cost of a way that only comes close
cdef double DETOUR = 1e4 * TICKS       # what it is worth travelling to end one tile closer


@cython.final
@cython.no_gc_clear
cdef class Field:
    def __cinit__(self, JumpGraph graph not None):
        cdef int32_t spot
        self.graph, self.floor = graph, NO_SPOT
        reserve(&self.way_vector, graph.survey.count, sizeof(Way))
        self.ways = <Way*>self.way_vector.items
        for spot in range(graph.survey.count):
            self.ways[spot] = Way(INT64_MAX, spot, NO_MOVE)

    def __dealloc__(self):
        free_vector(&self.way_vector)
        free_vector(&self.touches)

    cdef int lead_to_floor(self, int32_t floor) except -1:
        """A hero on that floor walks straight to its goal, which is near `center`."""
        cdef const Spot* spots = self.graph.survey.spots
        cdef OpenList open_list = new_open_list()
        cdef int32_t spot = floor
        try:
            while spot != NO_SPOT:
                self.offer(
                    &open_list, spot,
                    Way(self.graph.walking_cost(&spots[spot], self.center), floor, NO_MOVE),
                )
                spot = spots[spot].next[<int>FORTH]
            self.floor = floor
            return self.spread(&open_list)
        finally:
            free_open_list(&open_list)

    cdef int lead_to_touches(self, const Extent* target) except -1:
        cdef OpenList open_list = new_open_list()
        cdef const Touch* touch
        cdef int32_t number
        cdef Way way
        try:
            find_touches(self.graph.trials, target, NULL, &self.touches)
            for number in range(self.touches.count):
                touch = <Touch*>self.touches.items + number
                way = Way(in_ticks(touch.steps * self.graph.abilities.dt), touch.spot, NO_MOVE)
                if touch.steps:
                    way.move -= 1 + number
                self.offer(&open_list, touch.spot, way)
            return self.spread(&open_list)
        finally:
            free_open_list(&open_list)

    cdef int lead_closer(self) except -1:
        """Give a way to each spot that has none. Those spots lead only to each other."""
        cdef Survey survey = self.graph.survey
        cdef OpenList open_list = new_open_list()
        cdef int32_t spot
        cdef double tiles, tile = survey.abilities.tile
        try:
            for spot in range(survey.count):
                if not self.reaches_from(spot):
                    tiles = distance_between(survey.spots[spot].at, self.center) / tile
                    self.ways[spot].cost = INT64_MAX
                    self.offer(
                        &open_list, spot,
                        Way(OUT_OF_REACH + <int64_t>(min(tiles, 1e8) * DETOUR), spot, NO_MOVE),
                    )
            return self.spread(&open_list)
        finally:
            free_open_list(&open_list)

    cdef inline int offer(self, OpenList* open_list, int32_t spot, Way way) except -1:
        if way.cost < self.ways[spot].cost and self.graph.survey.spots[spot].floor != self.floor:
            queue(open_list, way.cost, spot)
            self.ways[spot] = way
        return 0

    cdef int spread(self, OpenList* open_list) except -1:
        cdef const Spot* spots = self.graph.survey.spots
        cdef const int32_t* starts = <int32_t*>self.graph.starts.items
        cdef const Edge* edge
        cdef int32_t spot, side, neighbor, number
        cdef Way way
        while (spot := take(open_list)) != NO_INDEX:
            way = self.ways[spot]
            if way.cost != open_list.current:
                continue
            for side in range(2):
                neighbor = spots[spot].next[side]
                if neighbor != NO_SPOT and self.ways[neighbor].cost > way.cost:
                    self.offer(open_list, neighbor, Way(
                        way.cost + self.graph.walking_cost(&spots[spot], spots[neighbor].at),
                        way.gate, way.move,
                    ))
            for number in (<int32_t*>self.graph.arriving.items)[starts[spot]:starts[spot + 1]]:
                edge = &edges_of(self.graph)[number]
                self.offer(open_list, edge.start, Way(way.cost + edge.cost, edge.start, number))
        return 0

    cdef const Way* way_from(self, int32_t spot) except NULL:
        if self.ways[spot].cost == INT64_MAX:
            self.lead_closer()
        return &self.ways[spot]

    cdef bint reaches_from(self, int32_t spot) noexcept:
        return self.ways[spot].cost < OUT_OF_REACH

    cdef Script script_of(self, int32_t move, double* end_x) except *:
        """Also gives the x that the move is meant to get to."""
        if move < NO_MOVE:
            end_x[0] = self.center.x
            return (<Touch*>self.touches.items)[NO_MOVE - 1 - move].script
        end_x[0] = self.graph.survey.spots[edges_of(self.graph)[move].end].at.x
        return self.graph.script_of(&edges_of(self.graph)[move])


cdef inline OpenList new_open_list() noexcept:
    cdef Vector empty = Vector(NULL, 0, 0)
    cdef OpenList open_list = OpenList(0, 0, empty, empty, empty)
    clear_open_list(&open_list)
    return open_list


@cython.final
@cython.no_gc_clear
cdef class Fields:
    """A graph, and its most recent fields."""

    def __cinit__(self, JumpGraph graph not None):
        self.graph, self.latest = graph, {}

    cdef Field field_for(self, tuple key):
        """The key is a rect, or else a floor and the centre of a tile."""
        cdef Field field = self.latest.pop(key, None)
        cdef Extent target
        if field is None:
            field = Field(self.graph)
            if len(key) == 4:
                target = target_of(self.graph.trials, key)
                field.center = middle_of(&target)
                field.lead_to_touches(&target)
            else:
                field.center = Point(key[1], key[2])
                field.lead_to_floor(key[0])
        if len(self.latest) >= KEPT_FIELDS:
            del self.latest[next(iter(self.latest))]
        self.latest[key] = field
        return field


@cython.final
cdef class Goal:
    """A point to stand at, or a rect to touch."""

    def __cinit__(self, tuple place not None):
        self.place, self.is_rect = place, len(place) == 4

    cdef int resolve(self, Fields fields) except -1:
        """All the points in a tile share a field, so a goal that moves seldom needs a new one."""
        if fields is self.fields:
            return 0
        cdef Survey survey = fields.graph.survey
        cdef const Abilities* abilities = survey.abilities
        cdef int32_t spot
        self.fields = None
        if self.is_rect:
            self.target = target_of(fields.graph.trials, self.place)
            self.point, self.field = middle_of(&self.target), fields.field_for(self.place)
        else:
            self.point = Point(self.place[0], self.place[1] - survey.probe.half.y)
            spot = survey.snap(&self.point)
            self.field = fields.field_for((
                NO_SPOT if spot == NO_SPOT else survey.spots[spot].floor,
                tile_middle(self.point.x, abilities.origin.x, abilities.tile),
                tile_middle(self.point.y, abilities.origin.y, abilities.tile),
            ))
        self.fields = fields
        return 0

    cdef Point target_from(self, const Way* way) noexcept:
        """Where a hero that follows a way should walk to."""
        cdef const Spot* spots = self.fields.graph.survey.spots
        cdef int32_t spot = way.gate, neighbor
        cdef int side
        if spots[spot].floor == self.field.floor:
            return self.point
        if way.move == NO_MOVE and way.cost >= OUT_OF_REACH:  # the field only knows the goal's tile
            for side in range(2):
                while (neighbor := spots[spot].next[side]) != NO_SPOT and (
                    distance_between(spots[neighbor].at, self.point)
                    < distance_between(spots[spot].at, self.point)
                ):
                    spot = neighbor
        return spots[spot].at


cdef inline double tile_middle(double coordinate, double origin, double tile) noexcept:
    return origin + (round_down((coordinate - origin) / tile) + 0.5) * tile
