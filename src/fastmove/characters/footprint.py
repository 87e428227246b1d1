"""Which part of a sprite collides."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from fastmove._base import checks
from fastmove._base.state import Saved
from fastmove._base.types import Indexable, Point, PointLike, Rect

# Each kind as (x, y, width, height), in fractions of the inset sprite.
_PARTS = {
    "box": (0, 0, 1, 1),
    "feet": (0, 3 / 4, 1, 1 / 4),
    "center": (7 / 16, 7 / 16, 1 / 8, 1 / 8),
}


@dataclass(frozen=True)
class Footprint(Saved):
    """The sprite less its `inset` (left, top, right, bottom): all of that "box", its bottom
    quarter ("feet"), or an eighth of each side at its "center"."""

    __module__ = "fastmove"

    sprite_size: float | PointLike
    kind: Literal["box", "feet", "center"] = "box"
    _: KW_ONLY
    inset: Indexable = (0, 0, 0, 0)

    def __post_init__(self) -> None:
        checks.fields(self, checks.extent, "sprite_size")
        checks.fields(self, _margins, "inset")
        checks.choice("kind", self.kind, _PARTS)
        if min(self.size) <= 0:
            raise ValueError(f"inset {self.inset} leaves nothing of a sprite of {self.sprite_size}")

    @property
    def size(self) -> Point:
        """The size to give the body."""
        return self._rect()[2:]

    def sprite_topleft(self, position: PointLike) -> Point:
        """Where to draw the sprite of a body centred on `position`."""
        (x, y), (left, top, width, height) = checks.point("position", position), self._rect()
        return x - left - width / 2, y - top - height / 2

    def _rect(self) -> Rect:
        width, height = checks.extent("sprite_size", self.sprite_size)
        left, top, right, bottom = _margins("inset", self.inset)
        width, height = width - left - right, height - top - bottom
        x, y, across, down = _PARTS[self.kind]
        return left + x * width, top + y * height, across * width, down * height


def _margins(name: str, value: Any) -> tuple[float, ...]:
    sides = checks.items(name, value, 4, "(left, top, right, bottom)")
    return tuple(checks.number(name, side, 0) for side in sides)
