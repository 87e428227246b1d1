"""What the name of a layer, a class, an object or an IntGrid value says about whether it blocks."""

import re
from enum import IntEnum
from typing import TypeAlias

from fastmove.levels.model import LevelObject


class Meaning(IntEnum):
    """In order of how surely the thing is a wall."""

    PASSABLE = 0  # decoration, actors, ladders, water
    UNKNOWN = 1
    GENERIC = 2  # the editor's default name, or none
    GROUND = 3  # a wall seen from the side, but a floor seen from above
    WALL = 4  # often only the art, if there is also a collision layer
    COLLISION = 5
    BLOCKING = 6  # one of several, as in "water_blocking"


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(words.split())})(e?s)?\b")


_NEGATION = _any_of("no non not dont nonblocking noncolliding nonsolid nocollision")
_NOT_ALWAYS_SOLID = _any_of("ladder oneway one.way jump.?through semi.?solid moving trigger")
_BLOCKING = _any_of("blocking blocked blocker obstacle impassable unwalkable barrier solid")
_COLLISION = _any_of(r"\w*colli[sd]\w*")
_ACTOR = _any_of("coin item pickup enemy enemie player character entity entitie actor spawn marker")
_PASSABLE = _any_of(
    r"back\w* bg fore\w* fg front sky cloud parallax \w*deco\w* shadow shading light overlay over "
    "above top fringe water lava liquid spike hazard death damage rope vine climb\\w* stair door "
    "text zone walkable passable path road air empty ledge"
)
_WALL = _any_of("wall block rock stone brick cliff fence building")
_GROUND = _any_of("ground platform terrain dirt land")
_GENERIC = {"int", "grid", "intgrid", "auto", "layer", "tile", "tiles", "main", "map", "level"}

_Patterns: TypeAlias = tuple[tuple[re.Pattern[str], Meaning], ...]  # the first found decides

_SUREST: _Patterns = (
    (_NEGATION, Meaning.PASSABLE),
    (_NOT_ALWAYS_SOLID, Meaning.PASSABLE),
    (_BLOCKING, Meaning.BLOCKING),
    (_COLLISION, Meaning.COLLISION),
)
_PATTERNS: _Patterns = (
    *_SUREST,
    (_ACTOR, Meaning.PASSABLE),
    (_PASSABLE, Meaning.PASSABLE),
    (_WALL, Meaning.WALL),
    (_GROUND, Meaning.GROUND),
)
# An object's own name often says which wall it is: "top", "back wall", "door", "enemy fence".
_OBJECT_PATTERNS: _Patterns = (*_SUREST, (_WALL, Meaning.WALL), (_ACTOR, Meaning.PASSABLE))
_LONGEST_NAME = 100  # characters that are read, which bounds the patterns' work


def object_meaning(thing: LevelObject) -> Meaning:
    """Judged by its class, or by its name if it has none."""
    return meaning(thing.type) if thing.type else meaning(thing.name, _OBJECT_PATTERNS)


def meaning(name: str, patterns: _Patterns = _PATTERNS) -> Meaning:
    """Judged by whole words, in any of the styles "WallTops", "wall_tops" and "Wall tops 2"."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+", name[:_LONGEST_NAME].replace("'", ""))
    words = " ".join(parts).casefold()
    for pattern, found in patterns:
        if pattern.search(words):
            return found
    return Meaning.GENERIC if set(words.split()) <= _GENERIC else Meaning.UNKNOWN
