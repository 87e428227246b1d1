"""Where cells and world positions are on a canvas."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastmove._base.types import FloatArray, IntArray, Point
from fastmove.paths.picture import GridCanvas


class Placement(NamedTuple):
    """From world units to those of a canvas."""

    origin: Point  # the world position of the canvas's top left corner
    unit: Point  # the world lengths, along x and y, of one unit of the canvas

    def points(self, points: ArrayLike) -> FloatArray:
        return (np.asarray(points, dtype=np.float64) - self.origin) / self.unit

    def lengths(self, lengths: ArrayLike) -> FloatArray:
        return np.asarray(lengths, dtype=np.float64) / self.unit


def cell_centers(canvas: GridCanvas, cells: IntArray) -> FloatArray:
    return np.array([canvas.frame.center_of(cell) for cell in cells.tolist()]).reshape(-1, 2)
