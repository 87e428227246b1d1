"""Upgrades what earlier releases saved of formations."""

from typing import Any

from fastmove._base.state import State


def formation_from_1(formation: Any, saved: State) -> None:
    progress = saved["progress"] = dict(saved["progress"])
    progress["move_counts"] = progress.pop("moves")
    saved["remainder"] = saved.pop("owed")
