"""The bodies of a world as plain data, and back."""

from functools import partial

import numpy as np

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyStore
from fastmove.collision.motion._body_table import BodyTable
from fastmove.collision.motion._contacts import load_contacts, saved_contacts

# Each has a row per body. Half sizes count 2^-24 world units, and a carrier is a serial number.
_FIELDS = (
    *("half", "core", "previous", "last_end", "squeeze_speed", "carrier", "mask"),
    *("on_floor", "on_wall", "on_ceiling", "push_failure", "floating", "dropping", "removed"),
)
# Likewise. A step height is in the same units, or -1 for the default.
_OPTIONS = (
    *("step_height", "max_slope", "layer", "solid", "pushable"),
    *("touched", "shifted", "carrier_row", "teleports"),
)
_FAILED_BEFORE_MOVE, _FAILED_AND_INSIDE = 2, 3  # the last two values of `push_failure`
_OUTDATED = 0  # a version that no scene has
_require = partial(state.require, "World")


def save_bodies(table: BodyTable, serial: int) -> state.State | None:
    """A single body or a batch. None if it has been removed, as a finalizer may do at any time."""
    found = table.find(serial)
    if found is None:
        return None
    store, first, count = found
    arrays = {name: store.state_array[name] for name in _FIELDS} | {
        **{name: store.option_array[name] for name in _OPTIONS},
        "positions": store.position_array,
        "velocities": store.velocity_array,
        "active": store.active_array,
    }
    saved = {
        "serial": serial,
        "single": not store.is_batch,
        "contacts": saved_contacts(store, first, count),
        **{name: state.packed(array[first : first + count]) for name, array in arrays.items()},
    }
    return saved if table.find(serial) else None


def check_serials(world: state.State) -> None:
    """The kernels find a saved world's parts by these numbers, so no two may share one."""
    end = checks.integer("the next serial", world["next_serial"], len(world["layers"]), 2**62)
    serials = [
        checks.integer("a saved serial", each["serial"], len(world["layers"]), end - 1)
        for each in (*world["colliders"], *world["bodies"])
    ]
    _require(len(set(serials)) == len(serials), "two of its parts share a serial")


def load_bodies(table: BodyTable, saved: state.State) -> BodyStore:
    """Add what `save_bodies` gave to a table, and return the store that it went into."""
    positions = state.unpacked(saved["positions"])
    halved = positions / 2  # a slope may lift a body past the limit
    checks.rows("the saved positions", halved, 2, "(x, y)")
    if saved["single"]:
        (store, first), count = table.add_single(saved["serial"]), 1
    else:
        store, first, count = table.add_batch(saved["serial"], len(positions)), 0, len(positions)
    rows = slice(first, first + count)
    store.position_array[rows] = positions
    store.velocity_array[rows] = state.unpacked(saved["velocities"])
    store.active_array[rows] = state.unpacked(saved["active"])
    states = store.state_array[rows]
    for name in _FIELDS:
        states[name] = state.unpacked(saved[name])
    halves = np.hstack([states["half"], states["core"]])
    _require(((halves > 0) & (halves <= MAX_COORDINATE**2)).all(), "a body's size is out of range")
    _require(not np.isnan(states["squeeze_speed"]).any(), "a body's squeeze speed is not a number")
    _require((states["push_failure"] <= _FAILED_AND_INSIDE).all(), "a push failure is unknown")
    options = store.option_array[rows]
    for name in _OPTIONS:
        options[name] = state.unpacked(saved[name])
    steps = options["step_height"]
    _require(((steps >= -1) & (steps <= MAX_COORDINATE**2)).all(), "a step height is out of range")
    table.reserve(int(options["solid"].sum()), True)
    table.track_rows(store, first, count)
    _step.refresh_rows(store, first, count)
    if "was_crushed" in saved:  # set by a migration
        pushed = state.unpacked(saved["was_crushed"]) & ~states["crushed"]
        failures = np.where(states["embedded"], _FAILED_AND_INSIDE, _FAILED_BEFORE_MOVE)
        states["push_failure"][pushed], states["version"] = failures[pushed], _OUTDATED
        _step.refresh_rows(store, first, count)
    load_contacts(store, first, count, saved["contacts"])
    return store
