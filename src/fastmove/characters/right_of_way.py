"""How solid walkers take turns where there is room for only one.

A walker with others near claims its lane, which is the next few cells of its route. It keeps off
the lanes of those that outrank it: it waits before one, and steps aside if it is on one. While it
steps aside it takes the rank of the walker that it makes way for, so that those behind it make way
in turn, as in the fleet's PIBT. A walker that is boxed in takes the first rank.
"""

import math
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypedDict

from fastmove._base.geometry import between, distance_between, length, part_way
from fastmove._base.types import Point
from fastmove.characters._walking import unit_of
from fastmove.characters.bounds import TOUCHING, Bounds, crosses, first_part, grown, is_inside
from fastmove.characters.sidesteps import SEARCH_RADIUS, find_sidestep
from fastmove.collision._body import Body, name_of
from fastmove.collision.claims import BodyName, Claim
from fastmove.paths.grid import Grid

Rank: TypeAlias = tuple[int, BodyName, int, BodyName]  # the least goes first

# These are in cells, or in lengths of the walking body if that is larger.
_LANE_LENGTH = 4  # beyond its next step
NOTICE_DISTANCE = SEARCH_RADIUS + 0.5  # beyond its next step, within which it heeds other bodies
_RETREAT_PENALTY = 2  # how much farther it goes to leave a lane by its side, and not by its end
_LONGEST_WAIT = 100  # how far it could have walked while it waits for walkers that keep moving

_BOXED_IN_AFTER = 0.5  # seconds, or the time to walk a cell if that is longer
_MAX_ATTEMPTS = 6  # times that it takes the first rank and gets no nearer, before it gives up
_MAX_DEPTH = 16  # a rank that is handed round a ring of walkers lapses here
_SAME_WAY = 0.7  # the cosine of the angle within which two walkers go the same way
_SLOWER = 0.75  # a walker with less than this share of its speed is quicker to go round
_MAX_SAMPLES = 64  # of one step, in the test for whether it enters a lane
_PRUNE_EVERY = 64  # claims


class Turn(TypedDict, total=False):
    """What a walker remembers from one update to the next, or nothing with no others near."""

    level: int  # as in a `Claim`; it rises when the walker takes the first rank
    waited: float  # seconds since it last walked its route freely
    boxed_in: float  # seconds of those, on end, in which waiting could not help
    others: tuple[Bounds, ...]  # where the walkers near it were
    attempts: int  # how often it has taken the first rank since it last got nearer
    remaining: float  # the length of its route when it did get nearer


_FIRST_TURN = Turn(level=0, waited=0.0, boxed_in=0.0, others=(), attempts=0, remaining=math.inf)


def withdraw_claim(body: Body) -> None:
    if name := name_of(body):
        body.world._registry.claims.pop(name, None)


def has_claim(body: Body, names: list[BodyName]) -> bool:
    """Whether any of some bodies of `body`'s world is taking turns on a walk."""
    return any(name in body.world._registry.claims for name in names)


class Neighbor(NamedTuple):
    """Another walker."""

    rank: Rank
    name: BodyName
    bounds: Bounds
    claim: Claim
    clearance: Point  # the distances between centres at which the two bodies touch

    def has_on_lane(self, point: Point) -> bool:
        lane, box = self.claim.lane, grown((*point, *point), self.clearance)
        return any(crosses(start, end, box) for start, end in pairwise((*lane, lane[-1])))

    def heads_for(self, point: Point, distance: float) -> bool:
        """Whether its lane would reach a point, if it went straight on for a further distance."""
        start, end = self.claim.lane[-2:][0], self.claim.lane[-1]
        if not (last_leg := distance_between(start, end)):
            return False
        beyond = part_way(start, end, 1 + distance / last_leg)
        return crosses(end, beyond, grown((*point, *point), self.clearance))


class RightOfWay:
    """One update of one walker, among the solid bodies that are `near` it."""

    def __init__(
        self, body: Body, grid: Grid, speed: float, turn: Turn, near: dict[BodyName, Bounds]
    ) -> None:
        self._body, self._grid, self._speed, self._turn, self._near = body, grid, speed, turn, near
        if not turn:
            turn.update(_FIRST_TURN)
        self._unit, self._registry = unit_of(body, grid), body.world._registry
        self._name: BodyName = name_of(body) or (0, 0)
        self._claim = Claim(turn["level"], self._name, 0, speed, ())
        self._is_enclosed = False
        claims, (width, height) = self._registry.claims, body.size
        self._walkers: list[Neighbor] = []
        for name, bounds in near.items():
            if claim := claims.get(name):
                left, top, right, bottom = bounds
                clearance = (right - left + width) / 2, (bottom - top + height) / 2
                self._walkers.append(Neighbor(_rank(name, claim), name, bounds, claim, clearance))
        self._walkers.sort()

    def taking_turns(self) -> set[BodyName]:
        """The bodies that need no detour, since it waits for them or they make way for it."""
        return {each.name for each in self._walkers if each.claim.speed >= _SLOWER * self._speed}

    def way_aside(self, route: list[Point], step: float) -> list[Point] | None:
        """The line to follow in place of `route`, which is one point to wait. None if it may go."""
        if not self._walkers:
            return None
        superiors = self._superiors()
        lanes = [each for each in superiors if not self._leads(each, route)]
        if not lanes or not any(
            each.has_on_lane(point) for point in self._samples(route, step) for each in lanes
        ):
            return None
        for each in superiors:
            if each.has_on_lane(route[0]) and each.claim.depth < _MAX_DEPTH:
                return self._make_way(each.claim)
        return route[:1]

    def _superiors(self) -> list[Neighbor]:
        rank = _rank(self._name, self._claim)
        return [each for each in self._walkers if each.rank < rank]

    def _leads(self, other: Neighbor, route: list[Point]) -> bool:
        """Whether it walks freely ahead of the other and the same way, and so hinders nobody."""
        lane = other.claim.lane
        if self._turn["waited"] or other.claim.depth or len(lane) < 2:
            return False
        own, theirs = (between(line[0], first_part(line, self._unit)[-1]) for line in (route, lane))
        return (
            _dot(own, theirs) > _SAME_WAY * length(own) * length(theirs)
            and _dot(own, between(lane[0], route[0])) > 0
        )

    def _samples(self, route: list[Point], step: float) -> list[Point]:
        """Points along the next step, close enough that no lane fits between two."""
        points = route[:1]
        for start, end in pairwise(first_part(route, step)):
            count = int(min(distance_between(start, end) / min(self._body.size), _MAX_SAMPLES)) + 1
            points += [part_way(start, end, (number + 1) / count) for number in range(count)]
        return points

    def _make_way(self, other: Claim) -> list[Point]:
        body, earlier = self._body, self._registry.claims.get(self._name)
        self._claim = other._replace(depth=other.depth + 1, speed=self._speed)
        superiors = self._superiors()

        def penalty_at(point: Point) -> float:
            if any(each.has_on_lane(point) for each in superiors):
                return math.inf
            reach = _RETREAT_PENALTY * self._unit
            return reach if any(each.heads_for(point, reach) for each in superiors) else 0.0

        if (
            earlier
            and earlier.depth
            and earlier.lane[0] == body.position
            and penalty_at(earlier.lane[-1]) < math.inf
            and not body.would_collide(self._nudge(earlier.lane))
        ):
            return list(earlier.lane)
        movable = {each.name: each.bounds for each in self._walkers[len(superiors) :]}
        fixed = [bounds for name, bounds in self._near.items() if name not in movable]
        way = find_sidestep(body, self._grid, fixed, list(movable.values()), penalty_at)
        self._is_enclosed = not way
        return way or [body.position]

    def _nudge(self, line: tuple[Point, ...]) -> Point:
        """A short move along a line, to tell whether something stands right in the way."""
        return between(line[0], first_part((*line, line[-1]), self._unit / 64)[-1])

    def touches_walker(self) -> bool:
        body = self._body
        reach = body.size[0] / 2 + TOUCHING, body.size[1] / 2 + TOUCHING
        return any(is_inside(body.position, grown(each.bounds, reach)) for each in self._walkers)

    def count_wait(self, route: list[Point], has_moved: bool, dt: float) -> bool:
        """Note an update in which other walkers held it up. Returns whether to give up the walk."""
        turn, others = self._turn, tuple(sorted(each.bounds for each in self._walkers))
        is_boxed_in = self._is_enclosed or (not has_moved and others == turn["others"])
        turn["boxed_in"] = turn["boxed_in"] + dt if is_boxed_in else 0.0
        turn["waited"], turn["others"] = turn["waited"] + dt, others
        cell_time = self._unit / self._speed
        patience = max(_BOXED_IN_AFTER, cell_time)
        if turn["boxed_in"] > patience or turn["waited"] > max(_LONGEST_WAIT * cell_time, patience):
            self._take_first_rank(route)
        return turn["attempts"] > _MAX_ATTEMPTS

    def end_wait(self) -> None:
        self._turn["waited"] = self._turn["boxed_in"] = 0.0

    def _take_first_rank(self, route: list[Point]) -> None:
        turn, remaining = self._turn, 0.0
        for start, end in pairwise(route):
            remaining += distance_between(start, end)
        if remaining < turn["remaining"] - self._unit:
            turn["attempts"], turn["remaining"] = 0, remaining
        turn["attempts"] += 1
        turn["level"] = 1 + max([turn["level"], *(each.claim.level for each in self._walkers)])
        self._claim = Claim(turn["level"], self._name, 0, self._speed, ())
        self.end_wait()
        # Those that walk will claim again. One that the game no longer updates becomes an obstacle.
        for each in self._walkers:
            self._registry.claims.pop(each.name, None)

    def claim(self, line: list[Point], step: float) -> None:
        """Tell the others the line that it will follow from where it now is."""
        claims = self._registry.claims
        if self._name not in claims and len(claims) % _PRUNE_EVERY == 0:
            for name in [name for name in claims if not self._registry.bodies.find(name[0])]:
                del claims[name]
        level, leader, depth, speed, _ = self._claim
        if len(line) > 1 and not depth:
            line = first_part(line, step + _LANE_LENGTH * self._unit)
        claims[self._name] = Claim(level, leader, depth, speed, tuple(line))


def _rank(name: BodyName, claim: Claim) -> Rank:
    return -claim.level, claim.leader, claim.depth, name


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]
