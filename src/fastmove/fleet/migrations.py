"""Upgrades what earlier releases saved of fleets."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed

# The arrays that format 3 added, which start as zeros.
_NEW_ARRAYS = (
    *("passed", "unguided", "drops", "drops_tried"),
    *("overtaken", "overdue", "attempts", "closest"),
    *("barriers", "futile", "lost_ground"),
)


def fleet_from_1(fleet: Any, saved: State) -> None:
    """Format 1 had no fleets."""


def fleet_from_2(fleet: Any, saved: State) -> None:
    """Format 2 knows no ways, deadlocks or queues. Agents keep their goals and their order."""
    if "arrays" in saved:  # and not the second stage, which has only attributes
        capacity = len(saved["routes"])
        zeros = packed(np.zeros(capacity, np.int32))
        saved["arrays"] = saved["arrays"] | dict.fromkeys(_NEW_ARRAYS, zeros)
        saved.update(ways=[None] * capacity, script=None)
