"""The rules of a map's steps, which never change."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastmove._base import checks
from fastmove._base.types import Point
from fastmove.paths.map._moves import RULES
from fastmove.paths.map._passages import LAYOUTS

_LEAST_STEP, _GREATEST_STEP = 1e-9, 1e9
_MAX_STRETCH = 10_000  # a diagonal step must stay measurably longer than either straight one


class StepRules(NamedTuple):
    """Named as the arguments of `Grid` are."""

    hex: str | None
    diagonals: str
    diagonal_cost: float
    cost_rule: str
    step_size: Point | None

    @property
    def lengths(self) -> tuple[float, float, float]:
        """Of a step along x, along y and diagonally."""
        if self.step_size is None:
            return 1.0, 1.0, self.diagonal_cost
        x, y = self.step_size
        return x, y, math.sqrt(x * x + y * y)  # `hypot` differs between platforms


def checked_rules(
    hex: Any, diagonals: Any, diagonal_cost: Any, cost_rule: Any, step_size: Any
) -> StepRules:
    """Hexes allow diagonals of length 1, since two of their six steps change both x and y."""
    diagonals = checks.choice("diagonals", diagonals, RULES)
    diagonal_cost = checks.number("diagonal_cost", diagonal_cost, 1, 2)
    cost_rule = checks.choice("cost_rule", cost_rule, ("enter", "mean"))
    if step_size is not None:
        step_size = _checked_step_size(step_size)
        if diagonal_cost != math.sqrt(2):
            raise ValueError("give step_size or diagonal_cost: a step_size sets the diagonal too")
    if hex is None:
        return StepRules(None, diagonals, diagonal_cost, cost_rule, step_size)
    hex = checks.choice("hex", hex, [name for name in LAYOUTS if name])
    if step_size is not None:
        raise ValueError("a hex grid has six equal steps, and no step_size")
    if diagonals not in ("clear", "always") or diagonal_cost not in (math.sqrt(2), 1):
        raise ValueError("a hex grid has six equal steps, and no diagonals or diagonal_cost")
    return StepRules(hex, "always", 1, cost_rule, None)


def _checked_step_size(step_size: Any) -> Point:
    pair = (step_size,) * 2 if np.isscalar(step_size) else step_size
    x, y = (
        checks.number("step_size", length, _LEAST_STEP, _GREATEST_STEP)
        for length in checks.items("step_size", pair, 2, "a number or an (x, y) pair")
    )
    if max(x, y) > _MAX_STRETCH * min(x, y):
        raise ValueError(
            f"step_size may be at most {_MAX_STRETCH:,} times as long one way as the other, "
            f"not {x, y}"
        )
    return x, y
