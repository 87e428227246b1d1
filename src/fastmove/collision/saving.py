"""The bodies of a world as plain data, and back."""

import numpy as np

from fastmove._base import checks, state
from fastmove._base.limits import MAX_COORDINATE
from fastmove.collision.motion import _step
from fastmove.collision.motion._body_store import BodyStore, load_contacts, saved_contacts
from fastmove.collision.scene._scene import Scene

# Each has a row per body. Half sizes count 2^-24 world units, and a carrier is a serial number.
_FIELDS = (
    *("half", "core", "previous", "rested", "squeeze_speed", "carrier", "mask"),
    *("on_floor", "on_wall", "on_ceiling", "pinched", "floating", "dropping", "removed"),
)


def save_store(store: BodyStore) -> state.State:
    _step.look_around_all(store)
    arrays = {name: store.state_array[name] for name in (*_FIELDS, "crushed")} | {
        "positions": store.position_array,
        "velocities": store.velocity_array,
        "active": store.active_array,
    }
    packed = {name: state.packed(array) for name, array in arrays.items()}
    return {"serial": store.serial, "lone": store.lone, "contacts": saved_contacts(store), **packed}


def load_store(scene: Scene, saved: state.State) -> BodyStore:
    positions = state.unpacked(saved["positions"])
    halved = positions / 2  # a slope may lift a body past the limit
    checks.rows("the saved positions", halved, 2, "(x, y)")
    store = BodyStore(scene, saved["serial"], len(positions))
    store.lone = saved["lone"]
    store.position_array[:] = positions
    store.velocity_array[:] = state.unpacked(saved["velocities"])
    store.active_array[:] = state.unpacked(saved["active"])
    for name in _FIELDS:
        store.state_array[name] = state.unpacked(saved[name])
    halves = np.hstack([store.state_array["half"], store.state_array["core"]])
    if not ((halves > 0) & (halves <= MAX_COORDINATE**2)).all():
        raise ValueError("the saved World is damaged: it has a body of no possible size")
    store.widest = int(halves.max(initial=0))
    _step.look_around_all(store)
    store.state_array["crushed"] = state.unpacked(saved["crushed"])
    load_contacts(store, saved["contacts"])
    return store
