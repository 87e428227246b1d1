"""Checks on what a Grid is made from and edited with."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.limits import check_listed_size, check_size
from fastmove._base.types import BoolArray, FloatArray, IntArray
from fastmove.paths.map._costs import MAX_CELL_COST, MIN_COST
from fastmove.paths.map._moves import RULES
from fastmove.paths.map._passages import LAYOUTS

_COST_RANGE = f"from 1/256 to {MAX_CELL_COST}"
_MAX_VALUE = 10**9  # keeps a field's units in range


def checked_moves(layout: Any, diagonals: Any, diagonal_cost: Any) -> tuple[str, float]:
    """The diagonal rule and cost. Two of a hex's six steps are diagonal in its coordinates."""
    rule = checks.choice("diagonals", diagonals, RULES)
    cost = checks.number("diagonal_cost", diagonal_cost, 1, 2)
    if layout is None:
        return rule, cost
    checks.choice("hex", layout, [name for name in LAYOUTS if name])
    if rule not in ("clear", "always") or cost not in (math.sqrt(2), 1):
        raise ValueError("a hex grid has six equal steps, and no diagonals or diagonal_cost")
    return "always", 1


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
    invalid = ~((array >= MIN_COST) & (array <= MAX_CELL_COST))
    if (invalid & walkable).any():
        y, x = np.unravel_index(np.argmax(invalid & walkable), array.shape)
        raise ValueError(
            f"cost must be {_COST_RANGE} on walkable cells, not {array[y, x]} at cell ({x}, {y})"
        )
    array[invalid] = 1
    return array


def flags_for(count: int, value: Any, name: str) -> BoolArray:
    """One boolean per cell, from one for all or one each."""
    array = checks.array(name, value)
    if array.dtype != np.bool_ and array.size:
        raise TypeError(
            f"{name} must be True or False, or one of those for each cell, not {checks.show(value)}"
        )
    _check_count(name, "True or False", array, count)
    return np.full(count, array, dtype=np.bool_)


def _check_count(name: str, one: str, array: NDArray[Any], count: int) -> None:
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be {one}, or one for each of {count} cells, not shape {array.shape}"
        )


def costs_for(count: int, cost: Any) -> FloatArray:
    """One cost per cell, from one for all or one each."""
    array = checks.numbers("cost", cost).astype(np.float64)
    _check_count("cost", "one number", array, count)
    invalid = array[~((array >= MIN_COST) & (array <= MAX_CELL_COST))]
    if invalid.size:
        raise ValueError(
            f"cost must be {_COST_RANGE}, not {invalid[0]}; set_walkable makes a cell a wall"
        )
    return np.full(count, array)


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
