"""A crowd's agents and plans as plain data, and back. The caller holds the grid's lock."""

import numpy as np

from fastmove._base import state
from fastmove._base.limits import MAX_COORDINATE
from fastmove.crowd._field import Field
from fastmove.crowd._groups import Subgroup
from fastmove.crowd._planner import Planner
from fastmove.crowd.orders import NO_SUBGROUP
from fastmove.paths.map._bitgrid import BitGrid

_CELL_BYTES = 8


def save(planner: Planner) -> state.State:
    store, tracker, edits = planner.store, planner.tracker, planner.tracker.edits()
    buried: dict[BitGrid, list[int]] = {}
    for id, floor in sorted(planner.burials.items()):
        buried.setdefault(floor, []).append(id)
    return {
        "end": store.end,
        "agents": {name: state.packed(array[: store.end]) for name, array in store.arrays.items()},
        "routes": list(store.routes),
        "subgroups": [each and _save_subgroup(each) for each in planner.table.subgroups],
        "unused": list(planner.table.unused),
        "crowding": [state.packed(array) for array in planner.crowding.saved()],
        "crowding_age": planner.crowding.age,
        "turn": planner.turn,
        "obstacles": tracker.obstacles,
        # What the crowd has yet to catch up with, and the map as it was before that.
        "edits": None if edits is None else state.packed(edits),
        "floor": None if edits is None else _packed_floor(tracker.floor),
        "burials": [(ids, _packed_floor(floor)) for floor, ids in buried.items()],
    }


def load(planner: Planner, saved: state.State) -> None:
    store, tracker = planner.store, planner.tracker
    width, height = store.nav_map.width, store.nav_map.height
    for name, array in store.arrays.items():
        array[: saved["end"]] = state.unpacked(saved["agents"][name])
    store.set_end(len(store.arrays["active"][: saved["end"]]))
    _check_references(planner, saved)
    store.routes[:] = saved["routes"]
    planner.table.restore(
        [each and (each["goals"], each["size"]) for each in saved["subgroups"]],
        list(saved["unused"]),
    )
    for subgroup, each in zip(planner.table.subgroups, saved["subgroups"], strict=True):
        if subgroup is not None and each["field"] is not None:
            subgroup.field, subgroup.idle = Field(width, height), each["idle"]
            _require(subgroup.field.load(each["field"]), "a field does not match its grid")
    indices, shares = map(state.unpacked, saved["crowding"])
    is_inside = ((indices >= 0) & (indices < width * height)).all()
    _require(
        is_inside and indices.shape == shares.shape and (shares > 0).all(),
        "its crowding does not match its grid",
    )
    planner.crowding.load(indices, shares)
    planner.crowding.age, planner.turn = saved["crowding_age"], saved["turn"]
    tracker.obstacles = saved["obstacles"]
    if saved["edits"] is not None:
        tracker.old_edits = state.unpacked(saved["edits"]).reshape(-1, 2)
        _require(len(tracker.old_edits) > 0, "it has an edit of no cells")
    if saved["floor"] is not None:
        tracker.restore_floor(_unpacked_floor(saved["floor"], width, height))
    for ids, floor in saved["burials"]:
        planner.burials.update(dict.fromkeys(ids, _unpacked_floor(floor, width, height)))


def _check_references(planner: Planner, saved: state.State) -> None:
    """The kernels index by these numbers unchecked."""
    arrays, end, routes = planner.store.arrays, planner.store.end, saved["routes"]
    live = {number: each for number, each in enumerate(saved["subgroups"]) if each}
    _require(
        set(arrays["subgroup"][:end].tolist()) <= {NO_SUBGROUP, *live},
        "an agent belongs to a missing group",
    )
    _require(
        sorted([*live, *saved["unused"]]) == list(range(len(saved["subgroups"])))
        and len({(each["goals"], *each["size"]) for each in live.values()}) == len(live),
        "its groups are misnumbered",
    )
    for each in live.values():
        goals = np.frombuffer(each["goals"])
        _require(
            goals.size > 0 and goals.size % 2 == 0 and min(each["size"]) > 0,
            "a group has no goal or no size",
        )
        _require((abs(goals) <= MAX_COORDINATE).all(), "a goal is out of range")
    _require(
        len(routes) == end and all(type(route) is bytes for route in routes), "a route is missing"
    )
    _require((arrays["corner"] >= 0).all(), "an agent is off its route")
    _require(len(saved["obstacles"]) % _CELL_BYTES == 0, "an obstacle is cut short")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"the saved Crowd is damaged: {fault}")


def _save_subgroup(subgroup: Subgroup) -> state.State:
    field = subgroup.field
    return {
        "goals": subgroup.group.key,
        "size": subgroup.size,
        "idle": subgroup.idle,
        "field": None if field is None else field.saved(),
    }


def _packed_floor(floor: BitGrid) -> bytes:
    return np.packbits(floor.to_array()).tobytes()


def _unpacked_floor(packed: bytes, width: int, height: int) -> BitGrid:
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=width * height)
    return BitGrid(bits.reshape(height, width).astype(np.bool_), "clear")
