"""Upgrades what earlier releases saved of crowds."""

from typing import Any

from fastmove._base.state import State

_AGENT_NAMES_FROM_1 = {
    "waited": "stalled_time",
    "wary": "keep_right",
    "next_look": "sight_timer",
    "guide": "field_index",
    "buried": "in_wall",
}


def crowd_from_1(crowd: Any, saved: State) -> None:
    if "agents" not in saved:  # the second stage, which holds only what a game has added
        return
    saved["agents"] = _renamed(saved["agents"], _AGENT_NAMES_FROM_1)
    saved["flow_fields"] = [
        field and _renamed(field, {"arrivals": "directions"}) for field in saved.pop("guides")
    ]
    saved["rerouting"] = saved.pop("rebuilding")


def _renamed(saved: State, names: dict[str, str]) -> State:
    return {names.get(name, name): value for name, value in saved.items()}
