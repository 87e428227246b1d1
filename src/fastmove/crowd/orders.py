"""Gives agents their goals: which flow field each follows, and which slot it takes."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.crowd import layouts, slots
from fastmove.crowd._agents import AgentStore, usable_slots
from fastmove.crowd._flow_fields import FieldCache, GroupField

Ids: TypeAlias = NDArray[np.int64]

NO_FIELD, NO_SQUAD = -1, 0  # as in _agents.pxd
_DEFAULT_SPACING = 1.5  # diameters


class Orders:
    """Whoever calls `send_in_layout` or `refit_slots` holds the grid's lock."""

    def __init__(self, store: AgentStore, cache: FieldCache) -> None:
        self._store, self._cache, self._arrays = store, cache, store.arrays

    def cancel(self, ids: Ids) -> None:
        self._reset(ids)
        self._free_unused()

    def reopen_gatherings(self, leaving: Ids) -> None:
        """When the agent nearest a goal is removed, those gathered round it walk in again."""
        arrays = self._arrays
        leaving = leaving[arrays["arrived"][leaving] & (arrays["squad"][leaving] == NO_SQUAD)]
        for number in np.unique(arrays["field_index"][leaving]):
            field = self._cache.flow_fields[number]
            assert field is not None
            ids = np.flatnonzero(arrays["arrived"] & (arrays["field_index"] == number))
            x, y = (arrays["positions"][ids] - field.goals[0]).T
            if len(field.goals) > 1 or ids[np.argmin(x * x + y * y)] in leaving:
                arrays["arrived"][ids[arrays["squad"][ids] == NO_SQUAD]] = False

    def send_to_goals(self, ids: Ids, goals: FloatArray) -> None:
        """Send agents to the nearest of some goals, with no slots."""
        self._reset(ids)
        radii = self._arrays["radii"][ids]
        distinct, kinds = np.unique(radii, return_inverse=True)
        sizes = [self._store.footprint(radius) for radius in distinct.tolist()]
        numbers = {size: self._field_index(goals, size) for size in dict.fromkeys(sizes)}
        field_indices = np.array([numbers[size] for size in sizes], np.int32)
        self._arrays["field_index"][ids] = field_indices[kinds]
        # Until the next update measures it, use the straight-line distance as a lower bound.
        gaps = np.clip(0, *(edge - self._arrays["positions"][ids] for edge in _bounds(goals)))
        self._arrays["remaining"][ids] = np.sqrt(gaps[:, 0] * gaps[:, 0] + gaps[:, 1] * gaps[:, 1])
        self._free_unused()

    def send_in_layout(self, ids: Ids, goal: Point, layout: Any, spacing: Any, facing: Any) -> None:
        positions, radius = self._arrays["positions"][ids], float(self._arrays["radii"][ids].max())
        center, _ = usable_slots(self._store, goal, np.empty((0, 2)), radius)
        if isinstance(layout, str):
            if spacing is None:
                spacing = _DEFAULT_SPACING * 2 * radius
            spacing = checks.number("spacing", spacing, 2 * radius, 1e6 * radius)
            name = checks.choice("layout", layout, layouts.NAMES)
            offsets = spacing * layouts.offsets(name, len(ids))
            way = [center[axis] - math.fsum(positions[:, axis]) / len(ids) for axis in (0, 1)]
            facing = layouts.normalized(*way) if facing is None else facing
        else:
            offsets = checks.rows("layout", layout, 2, "(x, y)")
            if len(offsets) != len(ids):
                raise ValueError(f"layout has {len(offsets)} offsets for {len(ids)} agents")
            offsets = offsets * (1 if spacing is None else checks.positive("spacing", spacing))
        if facing is not None:
            offsets = layouts.rotated(offsets, layouts.checked_facing(facing))
        points, placed = self._fit(ids, center, offsets + center)
        choice = slots.assign(positions, points)

        self.send_to_goals(ids, np.array([goal]))
        self._arrays["slot"][ids] = points[choice]
        self._arrays["squad"][ids] = (self._arrays["squad"].max() + 1) * placed[choice]

    def refit_slots(self) -> None:
        """After the walls have changed, move the slots that they now block."""
        arrays = self._arrays
        members = np.flatnonzero(arrays["squad"])
        for squad in np.unique(arrays["squad"][members]):
            ids = members[arrays["squad"][members] == squad]
            field = self._cache.flow_fields[arrays["field_index"][ids[0]]]
            assert field is not None
            goal, points = tuple(field.goals[0]), arrays["slot"][ids]
            if not usable_slots(self._store, goal, points, arrays["radii"][ids].max())[1].all():
                arrays["slot"][ids], placed = self._fit(ids, goal, points)
                arrays["squad"][ids[~placed]] = NO_SQUAD

    def _fit(self, ids: Ids, goal: Point, points: FloatArray) -> tuple[FloatArray, BoolArray]:
        others = np.setdiff1d(np.flatnonzero(self._arrays["squad"]), ids)
        held = np.column_stack([self._arrays["slot"][others], self._arrays["radii"][others]])
        return slots.fit_to_map(self._store, goal, points, self._arrays["radii"][ids].max(), held)

    def _reset(self, ids: Ids) -> None:
        for name in (
            "squad",
            "stalled_time",
            "keep_right",
            "sight_timer",
            "remaining",
            "arrived",
            "stuck",
            "sees_target",
        ):
            self._arrays[name][ids] = 0
        self._arrays["field_index"][ids] = NO_FIELD
        self._arrays["anchor"][ids] = self._arrays["positions"][ids]

    def _field_index(self, goals: FloatArray, size: tuple[int, int]) -> int:
        """Agents that are sent to the same goals, at any time, are one group."""
        flow_fields, key = self._cache.flow_fields, goals.tobytes()
        same_goals = {
            each.size: number
            for number, each in enumerate(flow_fields)
            if each and each.goals.tobytes() == key
        }
        if size not in same_goals:
            if None not in flow_fields:
                flow_fields.append(None)
            same_goals[size] = flow_fields.index(None)
            flow_fields[same_goals[size]] = GroupField(goals, size)
        return same_goals[size]

    def _free_unused(self) -> None:
        """Free the fields that nobody follows, and number each group by its first field."""
        flow_fields = self._cache.flow_fields
        followed = self._arrays["field_index"][: self._store.end]
        users = np.bincount(followed - NO_FIELD, minlength=len(flow_fields) + 1)
        groups: dict[bytes, int] = {}
        for number, (field, count) in enumerate(zip(flow_fields, users[1:].tolist(), strict=True)):
            if field and count:
                field.group = groups.setdefault(field.goals.tobytes(), number)
            elif field:
                self._cache.free(number)


def _bounds(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    return points.min(axis=0), points.max(axis=0)
