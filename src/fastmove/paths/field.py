"""The result of `Grid.flow_field`."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastmove._base import state
from fastmove._base.types import Cell, CellLike, FloatArray
from fastmove.paths._cells import checked_cell
from fastmove.paths._flow import follow
from fastmove.paths._path import Path, path_through


class Versioned(Protocol):
    @property
    def version(self) -> int: ...


class FlowField:
    """The way from every cell to the cheapest of some goals, as the grid was when asked."""

    __module__ = "fastmove"

    def __init__(
        self, grid: Versioned, version: int, distance: FloatArray, direction: NDArray[np.int8]
    ) -> None:
        self._grid, self._version = grid, version
        self._distance, self._direction = distance, direction
        distance.flags.writeable = direction.flags.writeable = False

    @property
    def distance(self) -> FloatArray:
        """The cost to a goal, indexed [y, x]; infinite on walls and where cut off. Read-only."""
        return self._distance

    @property
    def direction(self) -> NDArray[np.int8]:
        """The (dx, dy) to step by, indexed [y, x]; (0, 0) at a goal or with no way. Read-only."""
        return self._direction

    @property
    def stale(self) -> bool:
        """Whether the grid has been edited since."""
        return self._grid.version != self._version

    def distance_at(self, cell: CellLike) -> float:
        x, y = self._checked(cell)
        return float(self._distance[y, x])

    def next_cell(self, cell: CellLike) -> Cell | None:
        """The cell to step to; None at a goal, and where there is no way to one."""
        x, y = self._checked(cell)
        dx, dy = self._direction[y, x].tolist()
        return (x + dx, y + dy) if dx or dy else None

    def path_from(self, cell: CellLike) -> Path:
        cost = self.distance_at(cell)
        if cost == math.inf:
            return Path()
        return path_through(follow(self._direction, self._checked(cell)), cost)

    def _checked(self, cell: CellLike) -> Cell:
        height, width = self._distance.shape
        return checked_cell("cell", cell, width, height)

    def __repr__(self) -> str:
        height, width = self._distance.shape
        return f"<FlowField {width}x{height}{', stale' if self.stale else ''}>"

    def __getstate__(self) -> state.State:
        return state.stamped(
            grid=self._grid,
            version=self._version,
            distance=state.packed(self._distance),
            direction=state.packed(self._direction),
        )

    def __setstate__(self, saved: state.State) -> None:
        fields = state.opened("FlowField", saved)
        arrays = state.unpacked(fields["distance"]), state.unpacked(fields["direction"])
        FlowField.__init__(self, fields["grid"], fields["version"], *arrays)
