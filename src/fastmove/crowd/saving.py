"""A crowd's agents and plans as plain data, and back, for pickles and snapshots.

The caller holds the grids' locks.
"""

import math
from functools import partial

import numpy as np

from fastmove._base import state
from fastmove._base.limits import MAX_CELLS, MAX_COORDINATE
from fastmove._base.types import FloatArray
from fastmove.crowd.planning._field import Field
from fastmove.crowd.planning._groups import Subgroup
from fastmove.crowd.planning._map_tracker import MapTracker
from fastmove.crowd.planning._planner import Planner
from fastmove.crowd.planning.orders import NO_SUBGROUP
from fastmove.paths.map._bitgrid import BitGrid
from fastmove.paths.map._cells import checked_cells

_CELL_BYTES = 8
_FARTHEST = 2.0**64  # world units; a layout's slots may lie far off the map
_WRITABLE = "speeds", "teams", "pushable"  # a game may write to any row of these
_require = partial(state.require, "Crowd")


def save(planner: Planner) -> state.State:
    """It has every row that is not blank, since views show those of removed agents too."""
    store = planner.store
    written = np.flatnonzero(np.any([store.arrays[name] for name in _WRITABLE], axis=0))
    rows = written.max(initial=store.used - 1) + 1
    agents = {name: state.packed(array[:rows]) for name, array in store.arrays.items()}
    return {"agents": agents, **_save_plans(planner, for_snapshot=False)}


def load(planner: Planner, saved: state.State) -> None:
    """The planner is new."""
    store = planner.store
    active = state.unpacked(saved["agents"]["active"])
    for name, array in store.arrays.items():
        array[: len(active)] = state.unpacked(saved["agents"][name])
    end, store.used = saved["end"], len(active)
    _require(
        0 <= end <= store.used
        and not active[end:].any()
        and (store.arrays["subgroup"][end:] == NO_SUBGROUP).all(),
        "its agents are miscounted",
    )
    store.set_end(end)
    _check_references(planner, saved)
    _check_kinds(planner, saved)
    _check_links(planner, saved)
    _check_numbers(planner)
    _load_plans(planner, saved, for_snapshot=False)


def capture(planner: Planner) -> state.State:
    """As `save`, for a snapshot."""
    store = planner.store
    agents = {
        name: array[: None if name in _WRITABLE else store.used].copy()
        for name, array in store.arrays.items()
    }
    return {"agents": agents, "used": store.used, **_save_plans(planner, for_snapshot=True)}


def restore(planner: Planner, captured: state.State) -> None:
    """Go back to what `capture` gave. The grid has gone back already."""
    store = planner.store
    for name, rows in captured["agents"].items():
        store.arrays[name][: len(rows)] = rows
        if len(rows) < store.used:
            store.arrays[name][len(rows) : store.used] = NO_SUBGROUP if name == "subgroup" else 0
    store.set_end(captured["end"])
    store.used = captured["used"]
    _load_plans(planner, captured, for_snapshot=True)


def _save_plans(planner: Planner, *, for_snapshot: bool) -> state.State:
    """For a snapshot, a field that has not changed since the last one is not copied again."""
    store = planner.store
    obstacles = planner.trackers[0].obstacles
    by_floor: dict[BitGrid, list[int]] = {}
    for id, floor in sorted(planner.old_floors.items()):
        by_floor.setdefault(floor, []).append(id)
    return {
        "end": store.end,
        "routes": list(store.routes),
        "subgroups": [
            each and _save_subgroup(each, for_snapshot) for each in planner.table.subgroups
        ],
        "unused": list(planner.table.unused),
        "crowding": [state.packed(array) for array in planner.crowding.saved()],
        "crowding_age": planner.crowding.age,
        "first_served": planner.first_served,
        "link_waits": sorted(planner.link_waits.items()),
        "obstacles": obstacles,
        "bodies": b"" if store.solids is None else store.solids.saved(),
        "trackers": [_save_tracker(tracker, obstacles) for tracker in planner.trackers],
        "old_floors": [(ids, _packed_floor(floor)) for floor, ids in by_floor.items()],
    }


def _load_plans(planner: Planner, saved: state.State, *, for_snapshot: bool) -> None:
    store = planner.store
    width, height = store.grid_size
    store.routes[:] = saved["routes"]
    _load_subgroups(planner, saved, for_snapshot)
    indices, density = map(state.unpacked, saved["crowding"])
    is_inside = ((indices >= 0) & (indices < width * height)).all()
    _require(
        is_inside and indices.shape == density.shape and (density > 0).all(),
        "its crowding does not match its grid",
    )
    planner.crowding.load(indices, density)
    planner.crowding.age, planner.first_served = saved["crowding_age"], saved["first_served"]
    if store.solids is not None:
        store.solids.load(saved["bodies"])
    for tracker, each in zip(planner.trackers, saved["trackers"], strict=True):
        tracker.restart(each.get("obstacles", saved["obstacles"]))
        if each["edits"] is not None:
            tracker.old_edits = state.unpacked(each["edits"]).reshape(-1, 2)
            _require(len(tracker.old_edits) > 0, "it has an edit of no cells")
        if each["floor"] is not None:
            tracker.restore_floor(_unpacked_floor(each["floor"], width, height))
    planner.link_waits.clear()
    planner.link_waits.update(saved["link_waits"])
    planner.old_floors.clear()
    for ids, floor in saved["old_floors"]:
        planner.old_floors.update(dict.fromkeys(ids, _unpacked_floor(floor, width, height)))


def _load_subgroups(planner: Planner, saved: state.State, for_snapshot: bool) -> None:
    table = planner.table
    fields = [each.field for each in table.subgroups if each and each.field]
    unchanged = {id(field.shared["places"]): field for field in fields if field.shared}
    table.restore(
        [each and (each["goals"], each["kind"], each["size"]) for each in saved["subgroups"]],
        list(saved["unused"]),
    )
    for subgroup, each in zip(table.subgroups, saved["subgroups"], strict=True):
        if subgroup is None:
            continue
        subgroup.idle, subgroup.radius = each["idle"], each["radius"]
        if (field := each["field"]) is not None:
            kept = unchanged.get(id(field["places"]))
            subgroup.field = kept or Field(*planner.store.grid_size)
            _require(subgroup.field.load(field, for_snapshot), "a field does not match its grid")


def _check_references(planner: Planner, saved: state.State) -> None:
    """The kernels index by these numbers unchecked."""
    arrays, end, routes = planner.store.arrays, planner.store.end, saved["routes"]
    columns, rows = planner.store.grid_size
    live = {number: each for number, each in enumerate(saved["subgroups"]) if each}
    _require(
        set(arrays["subgroup"][:end].tolist()) <= {NO_SUBGROUP, *live},
        "an agent belongs to a missing group",
    )
    _require(
        sorted([*live, *saved["unused"]]) == list(range(len(saved["subgroups"])))
        and len({(each["goals"], each["kind"], *each["size"]) for each in live.values()})
        == len(live),
        "its groups are misnumbered",
    )
    for each in live.values():
        goals, (width, height) = np.frombuffer(each["goals"]), each["size"]
        has_size = 0 < width <= columns + 1 and 0 < height <= rows + 1
        _require(
            goals.size > 0 and goals.size % 2 == 0 and has_size,
            "a group has no goal or no size",
        )
        _require((abs(goals) <= MAX_COORDINATE).all(), "a goal is out of range")
        _require(0 <= each["radius"] <= _FARTHEST, "a group's radius is out of range")
    _require(
        len(routes) == end and all(type(route) is bytes for route in routes), "a route is missing"
    )
    _require(
        ((arrays["corner"] >= 0) & (arrays["corner"] <= MAX_CELLS)).all()
        and _is_in_range(np.frombuffer(b"".join(routes))),
        "an agent is off its route",
    )
    ids = [id for ids, _ in saved["old_floors"] for id in ids]
    _require(all(0 <= id < end for id in ids), "a missing agent is in a wall")
    obstacles = [each["obstacles"] for each in (saved, *saved["trackers"]) if "obstacles" in each]
    _require(all(len(each) % _CELL_BYTES == 0 for each in obstacles), "an obstacle is cut short")
    edits = [each["edits"] for each in saved["trackers"] if each["edits"] is not None]
    for cells in np.frombuffer(b"".join(obstacles), np.int32), *map(state.unpacked, edits):
        checked_cells("a saved cell", cells.reshape(-1, 2), columns, rows)


def _check_kinds(planner: Planner, saved: state.State) -> None:
    store, count = planner.store, len(planner.trackers)
    kinds, numbers = store.arrays["kinds"][: store.used], store.arrays["subgroup"][: store.used]
    of_subgroups = [each["kind"] if each else 0 for each in saved["subgroups"]]
    _require(
        len(saved["trackers"]) == count
        and all(type(kind) is int for kind in of_subgroups)
        and {*kinds.tolist(), *of_subgroups} <= set(range(count)),
        "a kind has no grid",
    )
    is_sent = numbers != NO_SUBGROUP
    _require(
        (np.array(of_subgroups)[numbers[is_sent]] == kinds[is_sent]).all(),
        "an agent belongs to a group of another kind",
    )


def _check_links(planner: Planner, saved: state.State) -> None:
    store, (width, height) = planner.store, planner.store.grid_size
    arrays = {name: array[: store.used] for name, array in store.arrays.items()}
    ends, on_link = arrays["link_ends"], arrays["on_link"]
    _require(((ends >= 0) & (ends < width * height)).all(), "a link is off the grid")
    _require(
        (arrays["past_entry"] >= 0).all() and np.isfinite(arrays["to_exit"]).all(),
        "a link's length is out of range",
    )
    _require(
        (arrays["active"][on_link] & saved["links"]).all(),
        "an agent is on a link that it cannot take",
    )
    for cells, wait in saved["link_waits"]:
        is_wait = type(wait) is float and not math.isnan(wait)
        _require(is_wait and [*map(type, cells)] == [int, int], "a link's queue is unreadable")


def _check_numbers(planner: Planner) -> None:
    """The kernels turn these into cells, and into counts of steps."""
    store = planner.store
    agents = {name: array[: store.used] for name, array in store.arrays.items()}
    for name, array in agents.items():
        if array.ndim == 2 and name != "velocities":
            _require(_is_in_range(array), f"an agent's {name} is out of range")
    _require(np.isfinite(agents["velocities"]).all(), "a velocity is not finite")
    _require(np.isfinite(agents["knock_times"]).all(), "a knock-back never ends")
    _require((abs(agents["stalled_time"]) < 2**62).all(), "an agent has been stalled for too long")


def _is_in_range(coordinates: FloatArray) -> bool:
    return bool((abs(coordinates) <= _FARTHEST).all())


def _save_subgroup(subgroup: Subgroup, for_snapshot: bool) -> state.State:
    field = subgroup.field
    return {
        "goals": subgroup.group.key,
        "kind": subgroup.kind.number,
        "size": subgroup.size,
        "radius": subgroup.radius,
        "idle": subgroup.idle,
        "field": None if field is None else field.saved(for_snapshot),
    }


def _save_tracker(tracker: MapTracker, usual_obstacles: bytes) -> state.State:
    """The edits yet to be taken in, the map as it was before them, and any obstacles of its own."""
    own = {} if tracker.obstacles == usual_obstacles else {"obstacles": tracker.obstacles}
    if (edits := tracker.edits()) is None:
        return {"edits": None, "floor": None, **own}
    return {"edits": state.packed(edits), "floor": _packed_floor(tracker.floor), **own}


def _packed_floor(floor: BitGrid) -> bytes:
    return np.packbits(floor.to_array()).tobytes()


def _unpacked_floor(packed: bytes, width: int, height: int) -> BitGrid:
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=width * height)
    return BitGrid(bits.reshape(height, width).astype(np.bool_), "clear")
