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
    """The part of a sprite that collides.

    Args:
        sprite_size: The sprite's (width, height), or one number for both.
        kind: Which part of the inset sprite collides: all of it ("box"), its bottom quarter
            ("feet"), or an eighth of its width and height at its middle ("center").
        inset: The margins (left, top, right, bottom) to take off the sprite first.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If `kind` is unknown, the size is not positive, or the inset is negative or
            leaves nothing.
    """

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

    _check_loaded = __post_init__

    @property
    def size(self) -> Point:
        """The size to give the body."""
        return self._rect()[2:]

    def sprite_topleft(self, position: PointLike) -> Point:
        """Find where to draw the sprite.

        Args:
            position: The centre of the body.

        Returns:
            The (x, y) of the sprite's top left corner.

        Raises:
            TypeError: If the point is not a pair of numbers.
            ValueError: If it is not finite, or is beyond the limit on coordinates.
        """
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
