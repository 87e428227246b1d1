# Tests of a box's straight move against agents. It ignores those that it already overlaps.

from libc.math cimport INFINITY, sqrt

from fastmove._base._points cimport Point
from fastmove._base.vector cimport Vector
from fastmove.collision.scene._collector cimport Collector, Mover
from fastmove.collision.scene._discs cimport Disc, discs_of
from fastmove.collision.scene._fixed_point cimport FixedVec, to_fixed, to_units
from fastmove.collision.scene._intersection cimport Ray, hit_rounded_box, overlaps_rounded_box
from fastmove.collision.scene._movers cimport Extent
from fastmove.collision.scene._point_math cimport beyond_box
from fastmove.collision.scene._shape cimport NO_ENTRY


cdef extern from *:  # a .pxd cannot give a double its value in any other way
    const double SKIN "(1.0 / 1024)"  # of an agent's radius: a box may graze it by this much
    const double PARALLEL "1e-9"      # a move that gains less of its length on a disc slides by


cdef struct Impact:
    double time  # the share of the move before it; infinite for none
    Point normal
    Disc disc


cdef inline bint meets_agents(Collector collector, const Mover* mover) noexcept:
    """Whether they may stop a body's own move."""
    return mover.floating and mover.entry != NO_ENTRY and has_crowds(collector)


cdef inline bint has_crowds(Collector collector) noexcept:
    return len(collector.finder.crowds) != 0


cdef inline Point in_units(FixedVec vector) noexcept:
    return Point(to_units(vector.x), to_units(vector.y))


cdef inline FixedVec in_steps(Point vector, double share) noexcept:
    return FixedVec(to_fixed(vector.x * share), to_fixed(vector.y * share))


cdef inline Point offset_from(const Disc* disc, FixedVec at) noexcept:
    return Point(to_units(at.x) - disc.center.x, to_units(at.y) - disc.center.y)


cdef inline bint overlaps_disc(
    const Mover* mover, FixedVec at, const Disc* disc, double skins
) noexcept:
    """Whether a box would be in a disc by more than so many skins."""
    return overlaps_rounded_box(
        offset_from(disc, at), in_units(mover.half), disc.radius * (1 - skins * SKIN)
    )


cdef inline int gather_discs(
    Collector collector, const Mover* mover, Point low, Point high, Vector* discs
) except -1:
    """Those that a box could meet between two offsets from where it is: none, with no layer."""
    cdef Point at = in_units(mover.at), half = in_units(mover.half)
    cdef Py_ssize_t kept = 0
    cdef Disc disc
    low = Point(at.x + low.x - half.x, at.y + low.y - half.y)
    high = Point(at.x + high.x + half.x, at.y + high.y + half.y)
    collector.finder.gather(Extent(low, high), mover.mask if mover.layer else 0, discs)
    for disc in discs_of(discs)[:discs.count]:
        discs_of(discs)[kept] = disc
        kept += not overlaps_disc(mover, mover.at, &disc, 2)
    discs.count = kept
    return 0


cdef inline Impact impact_with(const Mover* mover, Point move, const Disc* disc) noexcept:
    cdef Ray ray = Ray(offset_from(disc, mover.at), move)
    cdef Point half = in_units(mover.half), normal
    cdef Impact impact = Impact(INFINITY, Point(0, 0), disc[0])
    cdef double gap
    if hit_rounded_box(&ray, half, disc.radius * (1 - SKIN), &normal) == INFINITY:
        return impact
    impact.time = hit_rounded_box(&ray, half, disc.radius, &impact.normal)
    if impact.normal.x == 0 and impact.normal.y == 0:  # they touch already
        normal = beyond_box(ray.start, half)
        gap = sqrt(normal.x * normal.x + normal.y * normal.y)
        impact.normal = Point(normal.x / gap, normal.y / gap)
        if not impact.normal.x * move.x + impact.normal.y * move.y < -PARALLEL * sqrt(
            move.x * move.x + move.y * move.y
        ):
            impact.time = INFINITY
    return impact


cdef inline Impact first_impact(const Mover* mover, Point move, const Vector* discs) noexcept:
    """Ties go by position, since crowds may join a loaded world in another order."""
    cdef Impact first, impact
    cdef const Disc* disc
    first.time = INFINITY
    for disc in discs_of(discs)[:discs.count]:
        impact = impact_with(mover, move, disc)
        if impact.time < first.time or impact.time == first.time < INFINITY and (
            disc.center.y < first.disc.center.y
            or disc.center.y == first.disc.center.y and disc.center.x < first.disc.center.x
        ):
            first = impact
    return first


cdef inline FixedVec clip_to_discs(
    Collector collector, const Mover* mover, FixedVec offset
) except *:
    """As much of a straight move as comes before any agent."""
    cdef Point move = in_units(offset)
    cdef Vector* discs = &collector.spare_discs
    gather_discs(
        collector, mover, Point(min(move.x, 0.0), min(move.y, 0.0)),
        Point(max(move.x, 0.0), max(move.y, 0.0)), discs,
    )
    cdef double time = first_impact(mover, move, discs).time
    if collector.discs.count == 0:  # or else this is part of a move among agents
        collector.finder.release()
    return offset if time == INFINITY else in_steps(move, time)
