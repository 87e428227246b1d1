"""Checks what a crowd is given: its grids, and values for its agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks
from fastmove._base.types import FloatArray
from fastmove.collision.shapes import ALL
from fastmove.collision.world_grid import WorldGrid
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._kinds import Kind
from fastmove.paths.grid import Grid

MAX_KINDS = 256  # each keeps a copy of its walls, and is visited in every step
_RADII = 1 / 1024, 64  # the least and the greatest, in cells
_NUMBERS = float, int


def checked_grids(grid: Any) -> tuple[Grid, ...]:
    """From one grid, or a sequence of them."""
    if isinstance(grid, Grid):
        return (grid,)
    if isinstance(grid, str | bytes) or not isinstance(grid, Sequence):
        raise TypeError(f"grid must be a Grid or a list of them, not {checks.show(grid)}")
    grids = tuple(checks.instance(f"grid[{index}]", each, Grid) for index, each in enumerate(grid))
    if not 1 <= len(grids) <= MAX_KINDS:
        raise ValueError(f"a Crowd needs from 1 to {MAX_KINDS} grids, not {len(grids)}")
    return grids


def kinds_of(grids: tuple[Grid, ...], takes_links: bool) -> tuple[Kind, ...]:
    """The grids must be of squares, and their cells must coincide."""
    if any(grid.hex for grid in grids):
        raise ValueError("a Crowd needs a grid of squares, not hexes")
    for name in "width", "height", "origin", "cell_size":
        first, *others = (getattr(grid, name) for grid in grids)
        for number, value in enumerate(others, 1):
            if value != first:
                raise ValueError(
                    f"a Crowd's grids must have the same {name}, but grid[0] has {first} and "
                    f"grid[{number}] has {value}"
                )
    origin, cell_size = grids[0].origin, grids[0].cell_size
    return tuple(
        Kind(index, grid._nav_map, origin, cell_size, takes_links)
        for index, grid in enumerate(grids)
    )


def platform_masks(grids: tuple[Grid, ...]) -> list[int]:
    """For each kind, the layers of the platforms that stop it: those that are its grid's walls."""
    return [grid._collision_mask if isinstance(grid, WorldGrid) else ALL for grid in grids]


def read(name: str, value: Any, plain: tuple[type, ...] = _NUMBERS) -> Any:
    """A value that runs none of a game's code when it is checked: a plain one, or an array."""
    return value if type(value) in plain else checks.array(name, value)


def read_points(name: str, value: Any) -> Any:
    """The same, where a plain value is a tuple of two numbers."""
    is_pair = type(value) is tuple and len(value) == 2
    if is_pair and type(value[0]) in _NUMBERS and type(value[1]) in _NUMBERS:
        return value
    return checks.array(name, value)


def radii_for(radius: ArrayLike, count: int, grid: Grid) -> FloatArray:
    least, most = _RADII[0] * max(grid.cell_size), _RADII[1] * min(grid.cell_size)
    return checks.numbers_for("radius", radius, count, max(least, 1e-6), most)


def teams_for(name: str, value: ArrayLike, count: int) -> NDArray[np.int32]:
    return whole_numbers_for(name, value, count, -(2**31), 2**31 - 1)


def whole_numbers_for(
    name: str, value: ArrayLike, count: int, low: int, high: int
) -> NDArray[np.int32]:
    checked = value
    if type(value) is not int:
        checked = checks.numbers(name, value)
        if checked.size and checked.dtype.kind not in "iu":
            raise TypeError(f"{name} must be whole numbers, not {checks.show(value)}")
    return checks.numbers_for(name, checked, count, low, high).astype(np.int32)


def points_for(name: str, value: Any, count: int) -> FloatArray:
    """From `read_points`. One for all may be one row, as `positions[ids]` gives for one agent."""
    is_row = type(value) is not tuple and value.shape == (1, 2)
    return checks.points_for(name, value[0] if is_row else value, count)


def points(name: str, value: ArrayLike) -> FloatArray:
    """One point, or rows of them."""
    given = read_points(name, value)
    if type(given) is tuple:
        given = [given]
    elif given.shape == (2,):
        given = given[None]
    return checks.rows(name, given, 2, "(x, y)")


def check_on_grid(positions: FloatArray, store: AgentStore, grid: Grid) -> None:
    if (outside := store.first_outside(positions)) is not None:
        far_corner = np.multiply((grid.width, grid.height), grid.cell_size) + grid.origin
        raise ValueError(
            f"position {positions[outside].tolist()} is outside the grid, which reaches from "
            f"{list(grid.origin)} to {far_corner.tolist()} with a cell_size of {grid.cell_size}"
        )
