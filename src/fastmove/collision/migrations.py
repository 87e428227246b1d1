"""Upgrades what earlier releases saved of worlds and their parts."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed
from fastmove.collision.bodies import Bodies
from fastmove.collision.colliders import COLLIDER_CLASSES, Platform
from fastmove.collision.options import DEFAULT_MAX_SLOPE

_BODY_KEYS_FROM_1 = {"lone": "single", "rested": "last_end", "pinched": "push_failed"}
# A failure since the last move was True, and is 1. Only `crushed` told of an earlier one.
_BODY_KEYS_FROM_2 = {"push_failed": "push_failure", "crushed": "was_crushed"}
_BODY_OPTIONS_OF_1 = {
    name: packed(np.array(value))  # one value serves for every row
    for name, value in {
        "step_height": -1,  # the default
        "max_slope": DEFAULT_MAX_SLOPE,
        "layer": 1,
        "solid": False,
        "pushable": False,
        "touched": (-3, 0),  # no source
        "shifted": 0,
        "carrier_row": 0,
    }.items()
}


def world_from_1(world: Any, saved: State) -> None:
    if "stores" in saved:  # a world is loaded in two calls, and this is the first
        saved["colliders"] = [
            {**each, "class": COLLIDER_CLASSES[each["kind"]]} for each in saved.pop("fixtures")
        ]
        saved["bodies"] = [
            _BODY_OPTIONS_OF_1 | {_BODY_KEYS_FROM_1.get(key, key): each[key] for key in each}
            for each in saved.pop("stores")
        ]
        saved["batch_classes"] = {
            each["serial"]: Bodies for each in saved["bodies"] if not each["single"]
        }
        saved["outdated_grids"] = True  # a line on a border closed a cell, and not a step
    if "attributes" in saved:  # the second, which also held the attributes of the grids
        for updater, grid in zip(world._registry.grid_updaters, saved.pop("grids"), strict=False):
            vars(updater.grid).update(grid["added"])


def world_from_2(world: Any, saved: State) -> None:
    if "bodies" in saved:
        saved["claims"] = []
        saved["colliders"] = [
            each | {"track": None} if issubclass(each["class"], Platform) else each
            for each in saved["colliders"]
        ]
        saved.pop("greatest_lift", None)
        saved["bodies"] = [
            {_BODY_KEYS_FROM_2.get(key, key): each[key] for key in each}
            | {"teleports": packed(np.array(0))}
            for each in saved["bodies"]
        ]
