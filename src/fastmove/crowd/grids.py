"""Checks the grids that a crowd is given, and makes a kind of each."""

from collections.abc import Sequence
from typing import Any

from fastmove._base import checks
from fastmove.crowd._kinds import Kind
from fastmove.paths.grid import Grid

MAX_KINDS = 256  # each keeps a copy of its walls, and is visited in every step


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
