"""Finds the spots where a hero can rest, and joins them into floors.

Spots stand in columns. The shapes in a column suggest heights, and a probe confirms each. Two
spots are neighbours if a probe walks from each to the other, so a floor is a chain that never
forks: where a one-way ramp leaves the ground, one of the branches is another floor.

A survey never changes. After an edit a new one copies the columns that are far from it.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil, fabs
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastmove._base._points cimport distance_between
from fastmove._base.vector cimport append_int, free_vector, ints_of, push, reserve
from fastmove.characters.navigation._trial_hero cimport (
    column_at, column_x, ladder_x, position_of, shapes_round, widened
)
from fastmove.collision.motion._body_store cimport step_height_of
from fastmove.collision.motion._operations cimport is_above_ladder
from fastmove.collision.scene._fixed_point cimport Box, FixedVec, meets, to_fixed, to_units
from fastmove.collision.scene._shape cimport (
    LADDER, SOLID, TOP_FACE, Shape, ShapeSlice, contains, init_box_shape, shapes_of, spans, top_at
)
from fastmove.collision.scene._zone_table cimport box_round

import numpy as np

cdef double ROUNDING = 2.0 ** -12  # of a gap: heights this close are the same
cdef double BAND_TILES = 4         # a column's shapes are fetched in bands this high

cdef object SPOT = np.dtype(
    [("at", "f8", 2), ("walks", "f8", 2), ("next", "i4", 2), ("room", "i4", 2)]
    + [(name, "i4") for name in ("column", "floor", "on_rung", "by_ladder")]
)
assert SPOT.itemsize == sizeof(Spot)


@cython.final
cdef class Edits:
    """The places from which a hero could notice that some rects have changed."""

    def __cinit__(self, TrialHero probe not None, rects):
        cdef const Abilities* abilities = &probe.abilities
        cdef double x, y, width, height
        # A step looks for ledges, openings and pits round the body, and `locate` walks on a gap.
        cdef double stride = abilities.top_speed * max(abilities.dt, 1.0 / 60)
        cdef double ledge = to_units(step_height_of(probe.store, 0))
        cdef double sidestep = max(probe.half.x, probe.hero.tuning.corner_nudge, 2 * abilities.gap)
        cdef double across = probe.half.x + sidestep + stride
        cdef double down = probe.half.y + ledge + max(abilities.tile, stride)
        cdef Extent near
        cdef Shape shape
        self.tree = RTree()
        for x, y, width, height in rects:
            near = widened(Extent(Point(x, y), Point(x + width, y + height)), across, down)
            init_box_shape(&shape, box_round(&near), SOLID)
            shape.source, shape.layers = self.tree.shapes.count, 1
            self.tree.add(shape)

    def __dealloc__(self):
        free_vector(&self.found)

    def meet(self, Extent region):
        return self.collect(&region)

    cdef bint collect(self, const Extent* region) except -1:
        """Find those that meet a region, and say whether there are any."""
        self.found.count = 0
        self.tree.collect(box_round(region), 1, &self.found)
        return self.found.count > 0

    cdef bint any_found_meets(self, const Extent* region) noexcept:
        cdef Box box = box_round(region)
        cdef const Shape* shape
        for shape in shapes_of(&self.found)[:self.found.count]:
            if meets(shape.box, box):
                return True
        return False


@cython.final
@cython.no_gc_clear
cdef class Survey:
    def __cinit__(
        self, TrialHero probe not None, rect, int32_t max_spots, Survey earlier, Edits edits
    ):
        """`rect` holds every shape."""
        cdef double x, y, width, height
        x, y, width, height = rect
        self.probe, self.abilities = probe, &probe.abilities
        cdef Extent area = widened(
            Extent(Point(x, y), Point(x + width, y + height)),
            probe.half.x + self.abilities.gap, probe.half.y + self.abilities.gap,
        )
        self.bounds = area
        self.first_column = column_at(self.abilities, area.low.x)
        cdef int32_t column, first, count
        cdef Vector heights = Vector(NULL, 0, 0)
        try:
            for column in range(self.first_column, column_at(self.abilities, area.high.x) + 1):
                (<int32_t*>push(&self.starts, sizeof(int32_t)))[0] = self.spot_vector.count
                area.low.x = area.high.x = column_x(self.abilities, column)
                if earlier is None or edits.collect(&area):
                    self.survey_column(column, &heights)
                    PyErr_CheckSignals()
                elif count := earlier.first_in(column + 1) - (first := earlier.first_in(column)):
                    reserve(&self.spot_vector, count, sizeof(Spot))
                    self.spots = <Spot*>self.spot_vector.items
                    memcpy(
                        &self.spots[self.spot_vector.count], &earlier.spots[first],
                        count * sizeof(Spot),
                    )
                    self.spot_vector.count += count
                if self.spot_vector.count > max_spots:
                    raise ValueError(
                        f"this world is too large to survey: at this effort a JumpMap holds "
                        f"{max_spots:,} spots, which lie {self.abilities.gap:g} apart on its floors"
                    )
        finally:
            free_vector(&heights)
        (<int32_t*>push(&self.starts, sizeof(int32_t)))[0] = self.count = self.spot_vector.count
        self.join_floors()
        self.bounds = widened(self.bounds, self.abilities.reach + self.abilities.tile, 0)

    def __dealloc__(self):
        free_vector(&self.spot_vector)
        free_vector(&self.starts)

    def table(self):
        """The feet of each spot, the number of its floor, and whether it is a rung."""
        spots = np.frombuffer((<char*>self.spots)[:self.count * sizeof(Spot)], SPOT)
        return spots["at"] + (0, self.probe.half.y), spots["floor"], spots["on_rung"] != 0

    cdef int survey_column(self, int32_t column, Vector* heights) except -1:
        cdef int64_t x = to_fixed(column_x(self.abilities, column)), top, height, last
        cdef int64_t band = max(to_fixed(BAND_TILES * self.abilities.tile), 1)
        cdef ShapeSlice found
        top = to_fixed(self.bounds.low.y)
        while top < to_fixed(self.bounds.high.y):
            found = shapes_round(self.probe.hero, FixedVec(x, top), FixedVec(x, top + band))
            heights.count, last = 0, 2 * top - 1
            list_heights(self.abilities, found, column, top, top + band, heights)
            for height in ints_of(heights)[:heights.count]:
                if height != last:
                    self.add_spot(column, to_units(height >> 1), height & 1)
                last = height
            top += band
        return 0

    cdef int add_spot(self, int32_t column, double y, bint on_rung) except -1:
        """Add it if the probe can rest there."""
        cdef TrialHero probe = self.probe
        cdef Spot spot
        cdef int way
        spot.at = Point(column_x(self.abilities, column), y)
        spot.column, spot.on_rung = column, on_rung
        if on_rung:
            if not (probe.fits(spot.at) and probe.hero.body.on_ladder):
                return 0
            for way in range(-1, 2, 2):  # parking may first take it nearly a stride away
                if probe.is_hurt(Point(spot.at.x, y + way * self.abilities.climb_stride)):
                    return 0
        elif not (probe.drop(spot.at, 0) and position_of(probe.hero).y == y):
            return 0
        spot.by_ladder = not on_rung and (
            probe.hero.body.on_ladder or is_above_ladder(probe.store, 0)
        )
        for way in range(2):
            spot.walks[way] = INFINITY
            if on_rung:
                spot.walks[way] = y + (4 * way - 2) * self.abilities.gap
            elif probe.walk(spot.at, column_x(self.abilities, column + 2 * way - 1)):
                spot.walks[way] = position_of(probe.hero).y
        if on_rung:  # only the way up is tried, since a climber passes down through one-way floors
            probe.slide(0, spot.walks[<int>BACK] - y)
            if probe.hero.body.on_ceiling or probe.is_hurt(spot.at) or not ladders_reach(
                probe, spot.at, spot.walks[<int>BACK]
            ):
                spot.walks[<int>BACK] = INFINITY
        (<Spot*>push(&self.spot_vector, sizeof(Spot)))[0] = spot
        self.spots = <Spot*>self.spot_vector.items
        return 0

    cdef void join_floors(self) noexcept:
        """A spot's neighbour to the left or above has a lower number."""
        cdef int32_t number, before, after
        cdef double gaps = ceil(self.abilities.run_up / self.abilities.gap)
        cdef int32_t run_up = <int32_t>min(gaps, 1e6) + 2
        cdef Spot* spot
        for number in range(self.count):
            spot = &self.spots[number]
            spot.next[<int>BACK] = spot.next[<int>FORTH] = NO_SPOT
            spot.floor, spot.room[<int>BACK] = number, 0
            before = self.walked_to(spot, BACK)
            if before != NO_SPOT and self.walked_to(&self.spots[before], FORTH) == number:
                spot.next[<int>BACK], self.spots[before].next[<int>FORTH] = before, number
                spot.floor = self.spots[before].floor
                spot.room[<int>BACK] = min(self.spots[before].room[<int>BACK] + 1, run_up)
        for number in reversed(range(self.count)):
            spot = &self.spots[number]
            after, spot.room[<int>FORTH] = spot.next[<int>FORTH], 0
            if after != NO_SPOT:
                spot.room[<int>FORTH] = min(self.spots[after].room[<int>FORTH] + 1, run_up)

    cdef int32_t walked_to(self, const Spot* spot, int way) noexcept:
        cdef int32_t column = spot.column if spot.on_rung else spot.column + 2 * way - 1
        if spot.walks[way] == INFINITY:
            return NO_SPOT
        return self.find(column, spot.walks[way], spot.on_rung, ROUNDING * self.abilities.gap)

    cdef inline int32_t first_in(self, int32_t column) noexcept:
        """The number of the first spot in a column or right of it."""
        cdef int64_t index = <int64_t>column - self.first_column
        return (<int32_t*>self.starts.items)[min(max(index, 0), self.starts.count - 1)]

    cdef inline int32_t first_below(self, int32_t column, double y) noexcept:
        """The number of a column's first spot at a y or below it, or else of the next column's."""
        cdef int32_t low = self.first_in(column), high = self.first_in(column + 1), middle
        while low < high:
            middle = (low + high) >> 1
            if self.spots[middle].at.y < y:
                low = middle + 1
            else:
                high = middle
        return low

    cdef int32_t find(self, int32_t column, double y, bint on_rung, double tolerance) noexcept:
        """The spot of one kind in a column that is nearest to a y, if one is near enough."""
        cdef int32_t number, nearest = NO_SPOT
        cdef const Spot* spot
        for number in range(self.first_below(column, y - tolerance), self.first_in(column + 1)):
            spot = &self.spots[number]
            if spot.at.y - y > tolerance:
                break
            if spot.on_rung == on_rung:
                nearest, tolerance = number, fabs(spot.at.y - y)
        return nearest

    cdef int32_t locate(self, Point at, bint on_rung) except SPOT_ERROR:
        """The spot that a standing or climbing hero is at, and can move straight to; or NO_SPOT."""
        cdef double gap = self.abilities.gap, share
        cdef int32_t column = column_at(self.abilities, at.x), number
        cdef const Spot* left
        cdef const Spot* right
        if on_rung:
            number = self.find(column, at.y, True, 2 * gap)
            if number == NO_SPOT:
                self.probe.put(at)
                column = column_at(self.abilities, ladder_x(self.abilities, self.probe.hero))
                number = self.find(column, at.y, True, 2 * gap)
            return number
        if at.x == column_x(self.abilities, column):
            return self.find(column, at.y, False, ROUNDING * gap)
        column -= at.x < column_x(self.abilities, column)
        number = self.find(column, at.y, False, 2 * gap)
        if number != NO_SPOT and self.spots[number].next[<int>FORTH] != NO_SPOT:
            left = &self.spots[number]
            right = &self.spots[left.next[<int>FORTH]]
            share = (at.x - left.at.x) / gap
            if fabs(left.at.y + share * (right.at.y - left.at.y) - at.y) <= ROUNDING * gap:
                return number if share < 0.5 else left.next[<int>FORTH]
        return self.locate_by_walking(at, column)

    cdef int32_t locate_by_walking(self, Point at, int32_t column) except SPOT_ERROR:
        """The same for a point right of a column, at a floor's end, bend or fork."""
        cdef int32_t[2] reached = [NO_SPOT, NO_SPOT]
        cdef double tolerance = ROUNDING * self.abilities.gap
        cdef int way
        for way in range(2):
            if self.probe.walk(at, column_x(self.abilities, column + way)):
                reached[way] = self.find(
                    column + way, position_of(self.probe.hero).y, False, tolerance
                )
        cdef int32_t left = reached[0], right = reached[1]
        if left == NO_SPOT or right == NO_SPOT:
            return max(left, right)
        if self.spots[left].next[<int>FORTH] == right:
            return left if at.x - self.spots[left].at.x < self.abilities.gap / 2 else right
        # The two are on different floors, so this is the branch that ends here.
        return left if self.spots[left].next[<int>FORTH] == NO_SPOT else right

    cdef int32_t snap(self, Point* at) except SPOT_ERROR:
        """Move a point to where a hero can rest on it or right by it, and give that spot.

        With none there, it stays and gives NO_SPOT.
        """
        cdef TrialHero probe = self.probe
        cdef double slack = self.abilities.tile / 2, across = probe.half.x + self.abilities.gap
        cdef double lift = 0 if probe.fits(at[0]) else slack, least = INFINITY, distance
        cdef int32_t column, number, nearest = NO_SPOT
        cdef Point place = at[0]
        if probe.drop(Point(at.x, at.y - lift), lift + slack):
            place = position_of(probe.hero)
            nearest = self.locate(place, False)
        cdef bint has_floor = nearest != NO_SPOT  # then only a rung can be better
        if has_floor:
            least = distance_between(at[0], place)
        for column in range(
            column_at(self.abilities, at.x - across), column_at(self.abilities, at.x + across) + 1
        ):
            for number in range(
                self.first_below(column, at.y - slack),
                self.first_below(column, at.y + slack * (1 + ROUNDING)),
            ):
                distance = distance_between(at[0], self.spots[number].at)
                if distance < least and (self.spots[number].on_rung or not has_floor):
                    nearest, least, place = number, distance, self.spots[number].at
        if nearest != NO_SPOT:
            at[0] = place
        return nearest


cdef bint ladders_reach(TrialHero probe, Point start, double y) except -1:
    """Whether a hero overlaps a ladder all the way from a point up to a y."""
    cdef FixedVec at = FixedVec(to_fixed(start.x), to_fixed(start.y))
    cdef ShapeSlice found = shapes_round(probe.hero, FixedVec(at.x, to_fixed(y)), at)
    cdef const Shape* shape
    while at.y >= to_fixed(y):
        for shape in found.shapes[:found.count]:
            if shape.kind == LADDER and shape.box.top < at.y and contains(shape, at):
                at.y = shape.box.top
                break
        else:
            return False
    return True


cdef int list_heights(
    const Abilities* abilities, ShapeSlice found, int32_t column, int64_t top, int64_t bottom,
    Vector* heights,
) except -1:
    """List, in order, the y's of a band where a hero may rest: each doubled, plus 1 for a rung."""
    cdef int64_t x = to_fixed(column_x(abilities, column)), y
    cdef double pitch = 2 * abilities.gap, first_rung = abilities.origin.y + abilities.gap, rung
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if not spans(shape, x):
            continue
        y = top_at(shape, x)
        if shape.faces & TOP_FACE and top <= y < bottom and not is_buried(found, FixedVec(x, y)):
            insert_in_order(heights, 2 * y)
        if shape.kind == LADDER and abilities.climb_stride and column == column_at(
            abilities, to_units(shape.box.left + shape.box.right) / 2
        ):
            rung = ceil((to_units(max(top, shape.box.top)) - first_rung) / pitch) - 1
            while (y := to_fixed(first_rung + rung * pitch)) < min(bottom, shape.box.bottom):
                if y >= top:
                    insert_in_order(heights, 2 * y + 1)
                rung += 1
    return 0


cdef inline bint is_buried(ShapeSlice found, FixedVec at) noexcept:
    cdef const Shape* shape
    for shape in found.shapes[:found.count]:
        if shape.kind == SOLID and contains(shape, at):
            return True
    return False


cdef int insert_in_order(Vector* numbers, int64_t number) except -1:
    cdef Py_ssize_t hole = numbers.count
    append_int(numbers, number)
    while hole and ints_of(numbers)[hole - 1] > number:
        ints_of(numbers)[hole] = ints_of(numbers)[hole - 1]
        hole -= 1
    ints_of(numbers)[hole] = number
    return 0
