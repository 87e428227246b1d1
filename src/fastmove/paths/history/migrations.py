"""Upgrades what earlier releases saved of grids and their results."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed
from fastmove.paths.frame import USUAL_HEX_TIP
from fastmove.paths.history import saving


def grid_from_1(grid: Any, saved: State) -> None:
    if "map" in saved:  # and not the second stage, which has only attributes
        saved["landmarks"] = saved.pop("prepared_map")
        saved |= saved.pop("map") | {"hex": None, "links": []}
        saved["closed_steps"] = packed(np.empty((0, 2, 2), np.int32))


def grid_from_2(grid: Any, saved: State) -> None:
    """Format 2's cost units are dropped. Its landmarks are of no use, so it is prepared again."""
    for name in ("least_cost", "cost_scale", "whole_costs"):
        saved.pop(name, None)
    if "walkable" in saved:
        saved |= {
            "dissections": {},
            "cost_rule": "enter",
            "step_size": None,
            "hex_tip": USUAL_HEX_TIP,
        }
    if saved.get("landmarks") is not None:
        nav_map = saving.load_nav_map(saved | {"landmarks": None})
        nav_map.prepare(1)
        saved |= saving.save_nav_map(nav_map)


def flow_field_from_1(field: Any, saved: State) -> None:
    saved |= {"question": None, "hops": []}


def flow_field_from_2(field: Any, saved: State) -> None:
    if "grid" in saved:
        saved["outward"] = False


def area_from_1(area: Any, saved: State) -> None:
    saved["hops"] = []
