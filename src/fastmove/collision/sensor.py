"""`Sensor`: reports what enters and leaves some zones."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmove._base import checks, state
from fastmove._base.snapshots import Restorable
from fastmove._base.types import BoolArray, IntArray
from fastmove._base.views import writable
from fastmove.collision._sensor import ROW_TYPE, OverlapTracker
from fastmove.collision.scene._movers import Movers
from fastmove.collision.scene._zone_table import ZoneTable
from fastmove.collision.targets import Target, body_hint, is_target
from fastmove.collision.zones import Zone, checked_zones

_ROW_FIELDS = "center", "half", "radius", "teleports", "active"
_require = partial(state.require, "Sensor")


class Sensor(Restorable):
    """Reports which rows of a body, batch or crowd enter and leave which zones, however fast.

    A zone's number is its index in `zones`. A row is an index into a batch, an agent's id, or 0 for
    a single body. A row is in a zone while its box or disc overlaps it; touching does not count.

    Args:
        zones: The zones, which never move.
        target: The `Body`, `Bodies` or `Crowd` to watch. Rows that start in a zone enter it at the
            first update.

    Raises:
        TypeError: If an argument is of the wrong type.
        ValueError: If the target has been removed from its world.

    Example:
        >>> body = fm.World().add_body((0, 0), 8)
        >>> sensor = fm.Sensor([fm.Zone("coin", center=(6, 0), radius=4)], body)
        >>> entered, exited = sensor.update()
        >>> [sensor.zones[zone].name for row, zone in entered]
        ['coin']
    """

    __module__ = "fastmove"
    _OWN = frozenset({"_zones", "_target", "_tracker"})

    def __init__(self, zones: Iterable[Zone], target: Target) -> None:
        listed = checked_zones(zones)
        self._tracker = OverlapTracker(ZoneTable(listed), _checked_target(target)._movers())
        self._zones, self._target = listed, target

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The zones, by their numbers."""
        return self._zones

    @property
    def target(self) -> Any:
        """The body, batch or crowd that it watches."""
        return self._target

    @property
    def enabled(self) -> BoolArray:
        """Which zones take part, as a writable view. Assign one boolean for all, or one each.

        At the next update, whatever is in a disabled zone exits it.
        """
        return writable(self._tracker.enabled_array)

    @enabled.setter
    def enabled(self, value: ArrayLike) -> None:
        flags, enabled = checks.booleans("enabled", value), self._tracker.enabled_array
        if flags.shape not in ((), enabled.shape):
            raise ValueError(
                f"enabled must be one boolean, or {len(enabled)}, not shape {flags.shape}"
            )
        enabled[:] = flags

    @property
    def inside(self) -> IntArray:
        """Each (row, zone number) that has entered and not exited: a sorted, read-only copy."""
        return self._tracker.inside()

    def update(self) -> tuple[IntArray, IntArray]:
        """Sweep each row in a straight line from where the sensor last saw it.

        A row that has been added, teleported or made active since then is tested only where it is.
        One that has been removed or made inactive exits its zones.

        Returns:
            The entries and the exits, each a new, sorted, read-only (n, 2) array of (row, zone
            number). A row that passed right through a zone is in both.
        """
        return self._tracker.update()

    def __repr__(self) -> str:
        return f"<Sensor of {len(self._zones)} zones>"

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._tracker.share_movers(self._tracker)  # a snapshot may bring a removed target back
        return twin

    def _fields(self) -> state.State:
        row_bytes, pair_bytes = self._tracker.capture()
        rows = np.frombuffer(row_bytes, ROW_TYPE)
        return {
            "zones": list(self._zones),
            "target": self._target,
            "enabled": state.packed(self._tracker.enabled_array),
            "inside": state.packed(np.frombuffer(pair_bytes, np.int32).reshape(-1, 2)),
            **{name: state.packed(rows[name]) for name in _ROW_FIELDS},
        }

    def _load(self, fields: state.State) -> None:
        zones, target = checked_zones(fields["zones"]), _checked_target(fields["target"])
        movers = Movers() if getattr(target, "removed", False) else target._movers()
        tracker, rows = OverlapTracker(ZoneTable(zones), movers), _loaded_rows(fields)
        tracker.enabled_array[:] = _loaded(fields, "enabled", tracker.enabled_array)
        tracker.restore(rows.tobytes(), _loaded_pairs(fields, rows, len(zones)).tobytes())
        self._zones, self._target, self._tracker = zones, target, tracker

    def _dependencies(self) -> tuple[Any, ...]:
        return (self._target,)

    def _capture(self) -> Any:
        parts = {name: vars(self)[name] for name in Sensor._OWN}
        return parts, self._tracker.enabled_array.copy(), self._tracker.capture()

    def _restore(self, captured: Any) -> None:
        parts, enabled, progress = captured
        vars(self).update(parts)
        self._tracker.restore(*progress)
        self._tracker.enabled_array[:] = enabled


def _checked_target(target: Target) -> Target:
    if not is_target(target):
        hint = body_hint(target)
        raise TypeError(f"target must be a Body, Bodies or Crowd, not {checks.show(target)}{hint}")
    return target


def _loaded(fields: state.State, name: str, model: NDArray[Any]) -> NDArray[Any]:
    """A saved array, which must have the shape and the kind of numbers that `model` has."""
    array = state.unpacked(fields[name])
    is_alike = array.shape == model.shape and np.can_cast(array.dtype, model.dtype, "equiv")
    _require(is_alike, f"its {name} has the wrong shape or type")
    return array


def _loaded_rows(fields: state.State) -> NDArray[Any]:
    rows = np.zeros(state.unpacked(fields["active"]).size, ROW_TYPE)
    for name in _ROW_FIELDS:
        rows[name] = _loaded(fields, name, rows[name])
    sizes = np.column_stack([rows["half"], rows["radius"]])
    _require(np.isfinite(rows["center"]).all(), "a row's position is not finite")
    _require((np.isfinite(sizes) & (sizes >= 0)).all(), "a row's size is out of range")
    return rows


def _loaded_pairs(fields: state.State, rows: NDArray[Any], zone_count: int) -> IntArray:
    pairs = np.zeros((state.unpacked(fields["inside"]).size // 2, 2), np.int32)
    pairs[:] = _loaded(fields, "inside", pairs)
    is_known = ((pairs >= 0) & (pairs < (len(rows), zone_count))).all()
    _require(is_known and rows["active"][pairs[:, 0]].all(), "an overlap names no row or no zone")
    order = pairs[:, 0].astype(np.int64) * zone_count + pairs[:, 1]
    _require((order[1:] > order[:-1]).all(), "its overlaps are out of order")
    return pairs
