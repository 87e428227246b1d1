"""Upgrades what earlier releases saved of grids and their results."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed
from fastmove.paths.history import saving


def grid_from_1(grid: Any, saved: State) -> None:
    if "map" in saved:  # and not the second stage, which has only attributes
        was_prepared = saved.pop("prepared_map") is not None
        saved |= saved.pop("map") | {"cost_scale": 1, "whole_costs": True, "landmarks": None}
        saved |= {"hex": None, "closed_steps": packed(np.empty((0, 2, 2), np.int32)), "links": []}
        if was_prepared:  # format 1 did not keep which cells its landmarks were
            nav_map = saving.load_nav_map(saved)
            nav_map.prepare()
            saved |= saving.save_nav_map(nav_map)


def flow_field_from_1(field: Any, saved: State) -> None:
    saved |= {"question": None, "hops": []}


def area_from_1(area: Any, saved: State) -> None:
    saved["hops"] = []
