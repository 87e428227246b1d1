"""Upgrades what earlier releases saved of grids and their results."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed, unpacked
from fastmove.paths.history import saving


def grid_from_1(grid: Any, saved: State) -> None:
    if "map" in saved:  # and not the second stage, which has only attributes
        was_prepared = saved.pop("prepared_map") is not None
        saved |= saved.pop("map") | {"landmarks": None, "hex": None, "links": []}
        saved["closed_steps"] = packed(np.empty((0, 2, 2), np.int32))
        if was_prepared:  # format 1 did not keep which cells its landmarks were
            nav_map = saving.load_nav_map(saved)
            nav_map.prepare()
            saved |= saving.save_nav_map(nav_map)


def grid_from_2(grid: Any, saved: State) -> None:
    """The units followed from past edits, and the envelope was rows of (x, y, is open, cost)."""
    for name in ("least_cost", "cost_scale", "whole_costs"):
        saved.pop(name, None)
    landmarks = saved.get("landmarks")
    if landmarks is not None and not isinstance(landmarks["envelope"], dict):
        x, y, is_open, cost = unpacked(landmarks["envelope"]).T
        count = saved["width"] * saved["height"]
        indices = (y * saved["width"] + x).astype(np.int64)
        walkable = np.unpackbits(np.frombuffer(saved["walkable"], np.uint8))[:count]
        costs = np.ones(len(walkable), "<f8")
        if saved["costs"] is not None:
            costs[:] = np.frombuffer(saved["costs"], "<f8")
        walkable[indices], costs[indices] = is_open != 0, cost
        envelope = {"walkable": np.packbits(walkable).tobytes(), "costs": costs.tobytes()}
        saved["landmarks"] = landmarks | {"envelope": envelope}


def flow_field_from_1(field: Any, saved: State) -> None:
    saved |= {"question": None, "hops": []}


def area_from_1(area: Any, saved: State) -> None:
    saved["hops"] = []
