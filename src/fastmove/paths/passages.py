"""Checks the arguments of the calls that make thin walls, links and hexes."""

import math
from typing import Any

import numpy as np

from fastmove._base import checks
from fastmove.paths import inputs
from fastmove.paths._navmap import NavMap
from fastmove.paths.map._cells import CellList, checked_cells
from fastmove.paths.map._costs import MAX_LINK_COST, MIN_COST
from fastmove.paths.map._moves import RULES
from fastmove.paths.map._passages import LAYOUTS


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


def set_steps(nav_map: NavMap, a: Any, b: Any, is_open: Any, both_ways: Any) -> None:
    starts, ends = _pairs(nav_map, a, b)
    opens = inputs.flags_for(starts.array, is_open, "open")
    nav_map.set_steps(starts, ends, opens, checks.flag("both_ways", both_ways))


def set_links(nav_map: NavMap, a: Any, b: Any, cost: Any, both_ways: Any) -> None:
    starts, ends = _pairs(nav_map, a, b)
    count, loops = len(starts.array), starts.array[(starts.array == ends.array).all(axis=1)]
    if len(loops):
        raise ValueError(f"a link joins two cells, not {tuple(loops[0].tolist())} to itself")
    costs = np.full(count, np.inf)
    if cost is not None:
        costs[:] = checks.numbers_for("cost", cost, count, MIN_COST, MAX_LINK_COST)
    nav_map.set_links(starts, ends, costs, checks.flag("both_ways", both_ways))


def _pairs(nav_map: NavMap, a: Any, b: Any) -> tuple[CellList, CellList]:
    starts = checked_cells("a", a, nav_map.width, nav_map.height)
    ends = checked_cells("b", b, nav_map.width, nav_map.height)
    if len(starts.array) != len(ends.array):
        raise ValueError(
            f"a has {len(starts.array)} cells and b has {len(ends.array)}; give as many of each"
        )
    return starts, ends
