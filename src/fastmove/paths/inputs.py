"""Checks on what a Grid is made from and edited with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.limits import MAX_COST, check_listed_size, check_size
from fastmove._base.types import BoolArray, FloatArray, IntArray

_COST_RANGE = "from 0 to 1e12"
_MAX_VALUE = 10**9  # keeps a field's units in range


def walkable_array(walkable: Any) -> BoolArray:
    check_listed_size("walkable", walkable)
    array = checks.array("walkable", checks.filled(walkable, False))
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
    array = checks.numbers("cost", checks.filled(cost, np.nan))
    if array.shape != walkable.shape:
        raise ValueError(f"cost has shape {array.shape}, and walkable has {walkable.shape}")
    array = np.array(array, dtype=np.float64, order="C")
    if not 0 < array.min() <= array.max() <= MAX_COST:
        array[~(walkable | ((array > 0) & (array <= MAX_COST)))] = 1
        check_costs(array)
    return array


def check_costs(array: FloatArray) -> None:
    invalid = ~((array >= 0) & (array <= MAX_COST))
    if invalid.any():
        y, x = np.unravel_index(np.argmax(invalid), array.shape)
        raise ValueError(
            f"cost must be {_COST_RANGE} on walkable cells, not {array[y, x]} at cell ({x}, {y}); "
            "if it cannot be entered, close it in `walkable`"
        )


def _check_count(name: str, one: str, array: NDArray[Any], count: int) -> None:
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be {one}, or one for each of {count} cells, not shape {array.shape}"
        )


def costs_for(cells: IntArray, cost: Any) -> FloatArray:
    """One cost per cell, from one for all or one each."""
    array = checks.numbers("cost", cost).astype(np.float64)
    if array.ndim == 2:
        raise ValueError(
            f"cost must be one number, or one for each cell, not shape {array.shape}; "
            "to take them from a raster, pass `cost[mask]`"
        )
    _check_count("cost", "one number", array, len(cells))
    invalid = ~((array >= 0) & (array <= MAX_COST))
    if invalid.any():
        x, y = cells[np.argmax(invalid)] if len(cells) else ("x", "y")
        raise ValueError(
            f"cost must be {_COST_RANGE}, not {array.flat[np.argmax(invalid)]} at cell ({x}, {y}); "
            "if it cannot be entered, close it with set_walkable"
        )
    return np.full(len(cells), array)


def values_for(goals: IntArray, values: Any, shape: tuple[int, ...]) -> FloatArray:
    """One starting value per goal, from one for all, one each, or one for every cell."""
    array = checks.numbers("values", values)
    if array.shape == shape:
        array = array[goals[:, 1], goals[:, 0]]
    _check_count("values", f"one number, a [y, x] array of shape {shape}", array, len(goals))
    result = np.full(len(goals), array, dtype=np.float64)
    if result.size and not -_MAX_VALUE <= result.min() <= result.max() <= _MAX_VALUE:
        invalid = result[~(abs(result) <= _MAX_VALUE) & (result != np.inf)]
        if invalid.size:
            raise ValueError(
                f"values must be within {_MAX_VALUE:,} of zero, or inf, not {invalid[0]}; "
                "if they come from a field, leave out the cells that it does not reach"
            )
    return result
