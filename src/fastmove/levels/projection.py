"""Converts between a level's own space and the editor's picture of it.

They differ only in an isometric level, whose square cells are drawn as diamonds: its x axis runs
down and to the right on the screen, and its y axis down and to the left.
"""

from typing import NamedTuple, TypeVar

from fastmove._base.types import FloatArray

Coordinate = TypeVar("Coordinate", float, FloatArray)


class Isometric(NamedTuple):
    """An isometric projection. A cell's side in the level is its diamond's height."""

    width: float  # of a diamond
    height: float
    left: float = 0.0  # where the level's (0, 0) is on the screen
    top: float = 0.0

    def to_screen(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        return (x - y) * self.width / (2 * self.height) + self.left, (x + y) / 2 + self.top

    def from_screen(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        across, down = (x - self.left) * self.height / self.width, y - self.top
        return down + across, down - across

    def unmoved(self) -> "Isometric":
        """The same projection for offsets, which keeps (0, 0) where it is."""
        return Isometric(self.width, self.height)
