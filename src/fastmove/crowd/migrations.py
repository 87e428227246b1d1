"""Upgrades what earlier releases saved of crowds."""

from typing import Any

import numpy as np

from fastmove._base.state import State, packed, unpacked

_AGENT_NAMES_FROM_1 = {"waited": "stalled_time", "wary": "keep_right", "guide": "subgroup"}
_FIRST_PLAN = 2  # as in _agents.pxd
_ZERO_FROM_1 = (
    "teams held corner guide in_wall sees_target goes_straight halted wedged_time sight_timer "
    "opposed_time planned_goal waypoint beyond order swap_count last_slot"
)
_ZERO_FROM_2 = (
    "teleports pushable knocks knock_times kinds link on_link link_ends past_entry to_exit"
)


def crowd_from_1(crowd: Any, saved: State) -> None:
    """Agents keep their goals and slots, and plan their ways again. Format 1 knows no teams."""
    if "agents" not in saved:  # the second stage, which holds only what a game has added
        return
    fields = saved.pop("guides")
    agents = {_AGENT_NAMES_FROM_1.get(name, name): each for name, each in saved["agents"].items()}
    agents["target"] = packed(_closest_goals(agents, fields))
    agents |= dict.fromkeys(_ZERO_FROM_1.split(), packed(np.zeros(1, np.uint8)))
    agents["request"] = packed(np.full(1, _FIRST_PLAN, np.uint8))
    saved.update(
        agents=agents,
        pass_after=None,
        routes=[b""] * saved["end"],
        subgroups=[
            field and {"goals": _key_of(field), "size": field["size"], "idle": 0.0, "field": None}
            for field in fields
        ],
        unused=[number for number, field in enumerate(fields) if not field],
        crowding=[packed(np.empty(0, np.int64)), packed(np.empty(0, np.float32))],
        crowding_age=0,
        first_served=0,
        obstacles=b"",
        edits=packed(np.zeros((1, 2), np.int32)),  # so that all are tested against the walls
        floor=None,
        old_floors=[],
    )


def crowd_from_2(crowd: Any, saved: State) -> None:
    """Format 2 keeps one grid, and no links, positions before a push or radius of a subgroup."""
    if "agents" not in saved:
        return
    agents = saved["agents"]
    radii, numbers = unpacked(agents["radii"]), unpacked(agents["subgroup"])
    largest: dict[int, float] = {}
    for number, radius in zip(numbers.tolist(), radii.tolist(), strict=True):
        largest[number] = max(largest.get(number, 0.0), radius)
    saved["agents"] = agents | {"unpushed": agents["positions"]}
    saved["agents"] |= dict.fromkeys(_ZERO_FROM_2.split(), packed(np.zeros(1, np.uint8)))
    saved.update(world=None, collision_layer=1, bodies=b"")
    saved.update(costs_slow=False, links=False, link_waits=[])
    saved["grids"] = (saved.pop("grid"),)
    saved["trackers"] = [{name: saved.pop(name) for name in ("edits", "floor")}]
    saved["subgroups"] = [
        each and _subgroup_from_2(each, largest.get(number, 0.0))
        for number, each in enumerate(saved["subgroups"])
    ]


def _subgroup_from_2(subgroup: State, radius: float) -> State:
    field = subgroup["field"] and subgroup["field"] | {"exits": b"", "arrival_exits": b""}
    return subgroup | {"radius": radius, "kind": 0, "field": field}


def _key_of(field: State) -> bytes:
    return bytes(unpacked(field["goals"]).astype(np.float64).tobytes())


def _closest_goals(agents: State, fields: list[State | None]) -> Any:
    targets, numbers = unpacked(agents["positions"]), unpacked(agents["subgroup"])
    for row in np.flatnonzero(unpacked(agents["arrived"])):
        if field := fields[numbers[row]]:
            goals = unpacked(field["goals"])
            targets[row] = goals[np.argmin(np.square(goals - targets[row]).sum(axis=1))]
    return targets
