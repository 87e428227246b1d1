"""What a tile or a static is, in fractions of its own rect."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from fastmove._base import checks
from fastmove._base.state import Saved

ALL = 2**32 - 1  # the collision mask that meets every layer

_SOLID, _ONE_WAY, _LADDER = range(3)  # as in scene/_shape.pxd
_FACES = {"top": 1, "bottom": 2, "left": 4, "right": 8}  # likewise
_ALL_FACES = sum(_FACES.values())
_ROUNDING = 1e-9  # of a tile; fractions that should add up to 1 may exceed it by this


Face: TypeAlias = Literal["top", "bottom", "left", "right"]


class Outline(NamedTuple):
    """A shape as the kernels read it: a box, with a corner cut off as far as y = `cut_y`."""

    left: float
    top: float
    right: float
    bottom: float
    cut_y: float
    cut_left: bool
    cut_top: bool
    kind: int
    faces: int  # the bits of those that block


def _checked_face(name: str, value: Any) -> bool | str:
    """The top is kept as True, so that equal blocks compare equal."""
    if isinstance(value, str):
        return True if value == "top" else str(checks.choice(name, value, _FACES))
    return checks.flag(name, value)


def _kind(one_way: bool | str) -> tuple[int, int]:
    if not one_way:
        return _SOLID, _ALL_FACES
    return _ONE_WAY, _FACES[one_way if isinstance(one_way, str) else "top"]


@dataclass(frozen=True)
class Block(Saved):
    """A rectangular part of a tile, in fractions of the tile from its top left.

    The arguments are kept as read-only attributes.

    Args:
        x: The left edge, from 0 to 1.
        y: The top edge, from 0 to 1.
        width: From 0 to `1 - x`.
        height: From 0 to `1 - y`.
        one_way: The only face that blocks, and only from outside: "top", "bottom", "left" or
            "right". True is "top", which makes it a floor, and False is solid all round.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The block reaches outside its tile, or `one_way` names no face.
    """

    __module__ = "fastmove"

    x: float
    y: float
    width: float
    height: float
    _: KW_ONLY
    one_way: bool | Face = False

    def __post_init__(self) -> None:
        checks.fields(self, checks.number, "x y width height", 0, 1)
        checks.fields(self, _checked_face, "one_way")
        if max(self.x + self.width, self.y + self.height) > 1 + _ROUNDING:
            raise ValueError(f"{self} reaches outside its tile, which runs from 0 to 1")

    def outline(self) -> Outline:
        """Describe the shape as the collision code reads it.

        Returns:
            Its bounds, cut corner and kind, in fractions of a tile.
        """
        right, bottom = min(self.x + self.width, 1), min(self.y + self.height, 1)
        return Outline(self.x, self.y, right, bottom, self.y, False, True, *_kind(self.one_way))


@dataclass(frozen=True)
class Slope(Saved):
    """A ramp across a tile.

    The arguments are kept as read-only attributes.

    Args:
        left: Its height at the tile's left side, as a fraction of the tile from 0 to 1.
        right: Its height at the right side.
        one_way: Whether it is only a floor, for feet that are at or above it.
        ceiling: Whether it hangs from the top of the tile.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: A height is outside 0 to 1, or both `one_way` and `ceiling` are set.
    """

    __module__ = "fastmove"

    left: float
    right: float
    _: KW_ONLY
    one_way: bool = False
    ceiling: bool = False

    def __post_init__(self) -> None:
        checks.fields(self, checks.number, "left right", 0, 1)
        checks.fields(self, checks.flag, "one_way ceiling")
        if self.one_way and self.ceiling:
            raise ValueError("a Slope cannot be both one_way, which is a floor, and a ceiling")

    def outline(self) -> Outline:
        """Describe the shape as the collision code reads it.

        Returns:
            Its bounds, cut corner and kind, in fractions of a tile.
        """
        thin, thick = sorted((self.left, self.right))
        cut_left, kind = self.left < self.right, _kind(self.one_way)
        if self.ceiling:
            return Outline(0, 0, 1, thick, thin, cut_left, False, *kind)
        return Outline(0, 1 - thick, 1, 1, 1 - thin, cut_left, True, *kind)


@dataclass(frozen=True)
class Ladder(Saved):
    """Blocks nothing, but its top is a one-way floor. Use the constant `LADDER`."""

    __module__ = "fastmove"

    def outline(self) -> Outline:
        """Describe the shape as the collision code reads it.

        Returns:
            Its bounds, cut corner and kind, in fractions of a tile.
        """
        return Outline(0, 0, 1, 1, 0, False, True, _LADDER, _FACES["top"])


SOLID = Block(0, 0, 1, 1)
ONE_WAY = Block(0, 0, 1, 1, one_way=True)
LADDER = Ladder()

Shape: TypeAlias = Block | Slope | Ladder


def checked_shape(name: str, value: Any) -> Shape:
    if not isinstance(value, Shape):
        raise TypeError(
            f"{name} must be fm.SOLID, fm.ONE_WAY, fm.LADDER, a Slope or a Block, "
            f"not {checks.show(value)}"
        )
    left, top, right, bottom, cut_y, *_ = value.outline()
    if not (0 <= left <= right <= 1 and 0 <= top <= cut_y <= bottom <= 1):  # from a damaged save
        raise ValueError(f"{name} reaches outside its tile: {checks.show(value)}")
    return value


def checked_bits(name: str, value: Any) -> int:
    """A collision layer or mask."""
    return checks.integer(name, value, 0, ALL)
