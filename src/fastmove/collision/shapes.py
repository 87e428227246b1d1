"""What a tile or a static is, in fractions of its own rect."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

from fastmove._base import checks
from fastmove._base.state import Saved

ALL = 2**32 - 1  # the collision mask that meets every layer

_SOLID, _ONE_WAY, _LADDER = range(3)  # as in scene/_shape.pxd
_ROUNDING = 1e-9  # of a tile; fractions that should add up to 1 may exceed it by this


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


@dataclass(frozen=True)
class Block(Saved):
    """A rectangular part of a tile. One that is `one_way` is only ever a floor."""

    __module__ = "fastmove"

    x: float
    y: float
    width: float
    height: float
    _: KW_ONLY
    one_way: bool = False

    def __post_init__(self) -> None:
        checks.fields(self, checks.number, "x y width height", 0, 1)
        checks.fields(self, checks.flag, "one_way")
        if max(self.x + self.width, self.y + self.height) > 1 + _ROUNDING:
            raise ValueError(f"{self} reaches outside its tile, which runs from 0 to 1")

    def outline(self) -> Outline:
        right, bottom = min(self.x + self.width, 1), min(self.y + self.height, 1)
        kind = _ONE_WAY if self.one_way else _SOLID
        return Outline(self.x, self.y, right, bottom, self.y, False, True, kind)


@dataclass(frozen=True)
class Slope(Saved):
    """A ramp, `left` and `right` high at the tile's sides. A `ceiling` hangs from the top."""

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
        thin, thick = sorted((self.left, self.right))
        cut_left, kind = self.left < self.right, _ONE_WAY if self.one_way else _SOLID
        if self.ceiling:
            return Outline(0, 0, 1, thick, thin, cut_left, False, kind)
        return Outline(0, 1 - thick, 1, 1, 1 - thin, cut_left, True, kind)


@dataclass(frozen=True)
class Ladder(Saved):
    """Blocks nothing, but its top is a one-way floor. Use the constant `LADDER`."""

    __module__ = "fastmove"

    def outline(self) -> Outline:
        return Outline(0, 0, 1, 1, 0, False, True, _LADDER)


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
    return value


def checked_bits(name: str, value: Any) -> int:
    """A collision layer or mask."""
    return checks.integer(name, value, 0, ALL)
