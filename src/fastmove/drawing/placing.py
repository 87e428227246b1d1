"""Where cells and world positions are on a grid's canvas."""

import numpy as np

from fastmove._base.types import FloatArray, IntArray
from fastmove.paths.grid import Grid
from fastmove.paths.picture import GridCanvas


def placed_points(canvas: GridCanvas, grid: Grid, points: FloatArray) -> FloatArray:
    return (points - grid.origin) / grid.cell_size * canvas.frame.cell_size


def cell_centers(canvas: GridCanvas, cells: IntArray) -> FloatArray:
    return np.array([canvas.frame.center_of(cell) for cell in cells.tolist()]).reshape(-1, 2)
