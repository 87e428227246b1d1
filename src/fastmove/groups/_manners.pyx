"""How agents treat their neighbours before they move."""

from libc.math cimport INFINITY, sqrt

from fastmove._base._points cimport Point
from fastmove.groups._aim cimport squared_way
from fastmove.groups._guide cimport Guide
from fastmove.groups._herd cimport Agent
from fastmove.groups._huddle cimport Disc, Mind, Pair

cdef double TOUCHING = 1.05  # times the sum of two radii
cdef double SLOT_PATIENCE = 3  # seconds without headway
cdef double SHOVE_AFTER = 2    # and then it pushes a standing agent, rather than go round
cdef double OVERFLOW_AFTER = 5, OVERFLOW_SECONDS = 20  # without headway: the start, and the ramp
cdef double HALF_ROOT = 0.7071067811865476

# How hard an agent leans on a neighbour that it touches, as a share of its speed. Leaning fills
# doorways; leaning without limit would crush the front of a queue.
cdef double LEAN_AHEAD = 0.35  # on one with the right of way
cdef double LEAN_BACK = 0.8    # on any other that is walking

# Two streams that meet part into lanes only if those behind the front keep right as well.
cdef double HELD_UP = 0.4     # of its speed: an agent that is slower against oncomers turns wary
cdef double WARY_FADE = 0.04  # and passes that on to its groupmates, less this much each time


cdef int meet(Huddle huddle, Herd herd, list guides) except -1:
    """Decide who arrives by touch, who trades slots, and who veers."""
    cdef Pair pair
    cdef Mind* first
    cdef Mind* second
    for pair in (<Pair*>huddle.pairs.items)[:huddle.pairs.count]:
        first, second = &huddle.minds[pair.first], &huddle.minds[pair.second]
        if first.group == second.group:
            if first.speed == 0 and second.speed == 0:
                continue
            if herd.agents[first.id].squad or herd.agents[second.id].squad:
                trade_slots(herd, guides, first.id, second.id)
            if huddle.discs[pair.first].rank + huddle.discs[pair.second].rank < INFINITY:
                first.wary = max(first.wary, second.wary - WARY_FADE)
                second.wary = max(second.wary, first.wary - WARY_FADE)
                continue
        notice(huddle, herd, guides, pair.first, pair.second)
        notice(huddle, herd, guides, pair.second, pair.first)
    return 0


cdef inline int notice(Huddle huddle, Herd herd, list guides, int place, int other) except -1:
    cdef Mind* mind = &huddle.minds[place]
    cdef const Mind* neighbour = &huddle.minds[other]
    cdef Disc* disc = &huddle.discs[place]
    cdef Agent* agent = &herd.agents[mind.id]
    if not 0 <= disc.rank < INFINITY:  # it is not walking
        return 0
    cdef const Disc* near = &huddle.discs[other]
    cdef Point to = Point(near.at.x - disc.at.x, near.at.y - disc.at.y)
    cdef double squared = dot(to, to), ahead = dot(mind.heading, to)
    cdef double touch = disc.radius + near.radius
    if neighbour.group == mind.group and herd.arrived[neighbour.id]:
        if agent.waited > SLOT_PATIENCE:  # its own squad bars the way, so both just gather
            agent.squad = herd.agents[neighbour.id].squad = 0
        if agent.squad:
            return 0
        if disc.rank <= gathering_reach(guides[agent.guide], agent.waited) + 2 * disc.radius:
            if squared < TOUCHING * TOUCHING * touch * touch:
                herd.arrived[mind.id] = True
                mind.heading, mind.speed, disc.rank = Point(0, 0), 0, INFINITY
            return 0
    # Keep right of anyone within 60 degrees of ahead who is standing or coming this way.
    if ahead > 0 and 4 * ahead * ahead > squared and disc.rank > touch and (
        dot(mind.heading, neighbour.heading) < -0.5
        or (neighbour.speed == 0 and (near.rank < 0 or agent.waited < SHOVE_AFTER))
    ):
        mind.veers = True
        if neighbour.speed and neighbour.group != mind.group and (
            dot(mind.velocity, mind.heading) < HELD_UP * mind.speed
        ):
            mind.wary = 1
    return 0


cdef inline double gathering_reach(Guide guide, double waited) noexcept:
    """How far from the goal a walker may join the arrivals.

    A gathering with several edges fills unevenly, and those at a full edge cannot get through it
    to the room at another. So the reach widens while they are held up, though only so far.
    """
    cdef double share = min(max((waited - OVERFLOW_AFTER) / OVERFLOW_SECONDS, 0.0), 1.0)
    return guide.arrival_distance + share * (guide.overflow_distance - guide.arrival_distance)


cdef int trade_slots(Herd herd, list guides, int first, int second) except -1:
    """Groupmates swap if that lowers their summed squared distances, so none need pass another."""
    cdef Agent* one = &herd.agents[first]
    cdef Agent* other = &herd.agents[second]
    cdef Point here = herd.positions[first], there = herd.positions[second]
    cdef Guide own = guides[one.guide], theirs = guides[other.guide]
    if not (one.squad and other.squad) or own is not theirs or own.version < 0:
        return 0
    if not (one.sees_target or other.sees_target):  # they are still on their way
        return 0
    cdef double gain = (
        squared_way(herd, own, here, one.slot) + squared_way(herd, own, there, other.slot)
        - squared_way(herd, own, here, other.slot) - squared_way(herd, own, there, one.slot)
    )
    if gain > 0.01 * herd.radii[first] * herd.radii[second]:
        one.slot, other.slot = other.slot, one.slot
        one.squad, other.squad = other.squad, one.squad
        one.next_look = other.next_look = herd.arrived[first] = herd.arrived[second] = 0
    return 0


cdef void give_way(Huddle huddle, double dt) noexcept:
    """Turn headings into wished velocities, in which nobody leans hard on a neighbour."""
    cdef Py_ssize_t place
    cdef Mind* mind
    cdef Pair pair
    cdef Point heading
    for place in range(huddle.count):
        mind = &huddle.minds[place]
        heading = mind.heading
        if mind.veers or mind.wary > 0:
            heading = Point(heading.x - heading.y, heading.x + heading.y)  # 45 degrees to the right
            heading = Point(HALF_ROOT * heading.x, HALF_ROOT * heading.y)
        mind.wish = Point(heading.x * mind.speed, heading.y * mind.speed)
    for pair in (<Pair*>huddle.pairs.items)[:huddle.pairs.count]:
        if huddle.discs[pair.first].rank < huddle.discs[pair.second].rank:
            pair = Pair(pair.second, pair.first)
        if huddle.discs[pair.first].rank == INFINITY:  # whoever stands is shouldered aside
            continue
        if huddle.discs[pair.second].rank >= 0:
            hold_back(huddle, pair.first, pair.second, LEAN_AHEAD, dt)
            hold_back(huddle, pair.second, pair.first, LEAN_BACK, dt)
        elif huddle.discs[pair.first].rank >= 0:  # the second is leaving a wall, or cannot move
            hold_back(huddle, pair.first, pair.second, 0, dt)


cdef inline void hold_back(Huddle huddle, int place, int other, double lean, double dt) noexcept:
    """Take out of a wish what would close the gap to a neighbour, and do more than lean on it."""
    cdef Mind* mind = &huddle.minds[place]
    cdef const Disc* disc = &huddle.discs[place]
    cdef const Disc* neighbour = &huddle.discs[other]
    cdef Point to = Point(neighbour.at.x - disc.at.x, neighbour.at.y - disc.at.y)
    cdef double distance = sqrt(to.x * to.x + to.y * to.y) + 1e-100, inverse = 1 / distance
    to = Point(to.x * inverse, to.y * inverse)
    cdef double receding = max(dot(huddle.minds[other].velocity, to), 0.0)
    cdef double closing = (distance - disc.radius - neighbour.radius) * (1 / dt)
    cdef double allowed = max(receding + closing + lean * mind.speed, 0.0)
    cdef double excess = max(dot(mind.wish, to) - allowed, 0.0)
    mind.wish.x -= excess * to.x
    mind.wish.y -= excess * to.y


cdef inline double dot(Point first, Point second) noexcept:
    return first.x * second.x + first.y * second.y
