"""Upgrades what earlier releases saved of worlds and their parts."""

from typing import Any

from fastmove._base.state import State


def world_from_1(world: Any, saved: State) -> None:
    if "attributes" in saved:  # the second stage, which also held the attributes of the grids
        for follower, grid in zip(world._registry.followers, saved.pop("grids"), strict=False):
            vars(follower.grid).update(grid["added"])
