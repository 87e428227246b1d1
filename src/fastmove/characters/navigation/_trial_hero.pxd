# In this package a position is a body's centre, in world units. Only the facades speak of feet.

cimport cython
from libc.math cimport floor
from libc.stdint cimport int32_t

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.characters._hero cimport Hero
from fastmove.characters._hero_store cimport HeroStore
from fastmove.collision.motion._body_store cimport BodyStore
from fastmove.collision.scene._fixed_point cimport FixedVec, to_fixed, to_units
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._shape cimport ShapeSlice
from fastmove.collision.scene._zone_table cimport ZoneTable


cdef struct Abilities:  # from abilities.py
    double dt
    double tile
    double gap            # between columns of spots; rungs are two gaps apart
    Point origin          # of the columns and the rungs
    double top_speed, acceleration, floor_skid, air_skid
    double climb_stride   # in one step
    double fall_speed     # when a full jump is back at its starting height
    double height, reach  # of a full jump with all its air jumps
    double run_up         # the distance in which it gains top speed
    int32_t rise_steps    # to a jump's peak
    int32_t coyote_steps  # in the air, after which the next step can still jump
    int32_t settle_steps  # enough to step off a ledge or a ladder
    int32_t patience      # the steps after which a level move is given up
    int32_t air_jumps
    bint has_wall_jump
    bint run


@cython.final
cdef class TrialHero:
    cdef Abilities abilities
    cdef BodyStore store     # of one row, which is in no world's table
    cdef HeroStore heroes
    cdef Hero hero
    cdef Point half
    cdef ZoneTable hazards
    cdef Vector near         # of int32_t: the hazards that may meet `near_region`
    cdef Extent near_region

    cdef int put(self, Point center) except -1
    cdef int put_at_rest(self, Point center, bint on_rung) except -1
    cdef int imitate(self, Hero model) except -1
    cdef bint step(self) except -1
    cdef bint is_hurt(self, Point start) except -1
    cdef bint is_safe_at(self, Point center) except -1
    cdef bint fits(self, Point center) except -1
    cdef bint drop(self, Point center, double depth) except -1
    cdef bint walk(self, Point center, double x) except -1
    cdef int slide(self, double dx, double dy) except -1
    cdef double next_edge(self, double x) except? -1


cdef ShapeSlice shapes_round(Hero hero, FixedVec low, FixedVec high) except *
cdef double ladder_x(const Abilities* abilities, Hero hero) except? -1


cdef inline Point position_of(Hero hero) noexcept:
    return hero.store.positions[hero.row]


cdef inline double representable(double coordinate) noexcept:
    """The nearest coordinate that a body can have."""
    return to_units(to_fixed(coordinate))


cdef inline double column_x(const Abilities* abilities, int32_t column) noexcept:
    return representable(abilities.origin.x + column * abilities.gap)


cdef inline int32_t column_at(const Abilities* abilities, double x) noexcept:
    """The nearest one."""
    return <int32_t>min(max(floor((x - abilities.origin.x) / abilities.gap + 0.5), -1e9), 1e9)


cdef inline Extent widened(Extent extent, double across, double down) noexcept:
    return Extent(
        Point(extent.low.x - across, extent.low.y - down),
        Point(extent.high.x + across, extent.high.y + down),
    )


cdef inline Point middle_of(const Extent* extent) noexcept:
    return Point((extent.low.x + extent.high.x) / 2, (extent.low.y + extent.high.y) / 2)


cdef inline void enclose(Extent* extent, Point point) noexcept:
    extent.low = Point(min(extent.low.x, point.x), min(extent.low.y, point.y))
    extent.high = Point(max(extent.high.x, point.x), max(extent.high.y, point.y))


cdef inline bint is_within(const Extent* extent, Point point) noexcept:
    """Its edge is outside."""
    return extent.low.x < point.x < extent.high.x and extent.low.y < point.y < extent.high.y
