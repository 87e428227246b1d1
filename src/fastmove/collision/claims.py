"""The ground that walking bodies are about to cross, by which they take turns.

Controllers do not know each other, so their world keeps these for them, and saves them.
"""

from typing import Any, NamedTuple, TypeAlias

from fastmove._base import checks, state
from fastmove._base.types import Point

BodyName: TypeAlias = tuple[int, int]  # a serial number, and a row within a batch


class Claim(NamedTuple):
    level: int  # the higher goes first
    leader: BodyName  # the body itself, or the one that it makes way for; the older goes first
    depth: int  # 0 for the leader, 1 for a body that makes way for it, 2 for one behind that
    speed: float
    lane: tuple[Point, ...]  # the line that its centre will follow; one point if it stands still


def save_claims(claims: dict[BodyName, Claim]) -> list[tuple[Any, ...]]:
    return [(name, *claim) for name, claim in sorted(claims.copy().items())]


def load_claims(saved: list[tuple[Any, ...]]) -> dict[BodyName, Claim]:
    claims = {}
    for name, level, leader, depth, speed, lane in saved:
        state.require("World", lane, "a walker's lane is empty")
        claims[_checked_name(name)] = Claim(
            checks.integer("a saved level", level, 0),
            _checked_name(leader),
            checks.integer("a saved depth", depth, 0),
            checks.number("a saved speed", speed, 0),
            tuple((checks.number("a saved x", x), checks.number("a saved y", y)) for x, y in lane),
        )
    return claims


def _checked_name(name: Any) -> BodyName:
    serial, row = checks.items("a saved body", name, 2, "a serial and a row")
    return checks.integer("a saved serial", serial, 0, 2**62), checks.integer("a saved row", row, 0)
