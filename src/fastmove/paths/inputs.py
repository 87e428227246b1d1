"""Checks on the arrays that a Grid is made from."""

from typing import Any

import numpy as np

from fastmove._base import checks
from fastmove._base.limits import check_listed_size, check_size
from fastmove._base.types import BoolArray, FloatArray, IntArray
from fastmove.paths.map._costs import MAX_COST, MIN_COST

_COST_RANGE = f"from 1/256 to {MAX_COST}"


def walkable_array(walkable: Any) -> BoolArray:
    check_listed_size("walkable", walkable)
    array = checks.array("walkable", walkable)
    if array.ndim != 2:
        raise ValueError(
            f"walkable must be rows of booleans, indexed [y, x], not {checks.show(walkable)} "
            f"with shape {array.shape}"
        )
    check_size("walkable", array.shape[1], array.shape[0])
    if array.dtype != np.bool_:
        raise TypeError(
            f"walkable must hold booleans, not {array.dtype}: libraries disagree on what 0 means, "
            "so say which tiles are open, as in `tiles == 0` or `tiles != 0`"
        )
    return array


def cost_array(cost: Any, walkable: BoolArray) -> FloatArray:
    """A copy of `cost`. Walls are often given 0, -1 or infinity, which become 1."""
    check_listed_size("cost", cost)
    array = checks.numbers("cost", cost)
    if array.shape != walkable.shape:
        raise ValueError(f"cost has shape {array.shape}, and walkable has {walkable.shape}")
    array = np.array(array, dtype=np.float64, order="C")
    invalid = ~((array >= MIN_COST) & (array <= MAX_COST))
    if (invalid & walkable).any():
        y, x = np.unravel_index(np.argmax(invalid & walkable), array.shape)
        raise ValueError(
            f"cost must be {_COST_RANGE} on walkable cells, not {array[y, x]} at cell ({x}, {y})"
        )
    array[invalid] = 1
    return array


def costs_for(cells: IntArray, cost: Any) -> FloatArray:
    """One cost per cell, from one for all or one each."""
    array = checks.numbers("cost", cost).astype(np.float64)
    if array.shape not in ((), (len(cells),)):
        raise ValueError(
            f"cost must be one number, or one for each of {len(cells)} cells, "
            f"not shape {array.shape}"
        )
    invalid = array[~((array >= MIN_COST) & (array <= MAX_COST))]
    if invalid.size:
        raise ValueError(
            f"cost must be {_COST_RANGE}, not {invalid[0]}; set_walkable makes a cell a wall"
        )
    return np.full(len(cells), array)
