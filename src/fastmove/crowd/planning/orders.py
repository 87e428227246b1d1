"""The orders that need more than a goal: layouts and their slots."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmove._base import checks
from fastmove._base.state import damaged
from fastmove._base.types import BoolArray, FloatArray, Point
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._kinds import Kind
from fastmove.crowd.planning import layouts, slots
from fastmove.crowd.planning._groups import GroupTable
from fastmove.crowd.planning._places import places_of_goal

Ids: TypeAlias = NDArray[np.int64]

NO_SUBGROUP, NO_SQUAD = -1, 0  # as in _agents.pxd
_DEFAULT_SPACING = 1.5  # diameters


class Orders:
    """Whoever calls `send_in_layout` or `refit_slots` holds the grids' locks."""

    def __init__(self, store: AgentStore, table: GroupTable) -> None:
        self._store, self._table, self._arrays = store, table, store.arrays

    def send_in_layout(self, ids: Ids, goal: Point, layout: Any, spacing: Any, facing: Any) -> None:
        positions, radius = self._arrays["positions"][ids], float(self._arrays["radii"][ids].max())
        center = self._center_for(ids, goal)
        faces_goal = isinstance(layout, str) and facing is None
        if isinstance(layout, str):
            if spacing is None:
                spacing = _DEFAULT_SPACING * 2 * radius
            spacing = checks.number("spacing", spacing, 2 * radius, 1e6 * radius)
            name = checks.choice("layout", layout, layouts.NAMES)
            offsets = spacing * layouts.offsets(name, len(ids))
            way = [center[axis] - math.fsum(positions[:, axis]) / len(ids) for axis in (0, 1)]
            facing = facing or layouts.checked_facing(layouts.normalized(*way))
        else:
            if len(layout) != len(ids):
                raise ValueError(f"layout has {len(layout)} offsets for {len(ids)} agents")
            offsets = layout * (1 if spacing is None else checks.positive("spacing", spacing))
        turned = offsets if facing is None else layouts.rotated(offsets, facing)
        order = _hash_of(
            ids, np.array(goal), offsets if faces_goal else turned, np.array(faces_goal)
        )
        if (self._arrays["order"][ids] == order).all():
            return
        points, placed = self._fit(ids, center, turned + center)
        choice = slots.assign(positions, points)

        self._table.send(ids, *goal)
        self._arrays["slot"][ids], self._arrays["order"][ids] = points[choice], order
        for name in "arrived", "sees_target", "goes_straight", "sight_timer", "swap_count":
            self._arrays[name][ids] = 0
        self._arrays["squad"][ids] = (self._arrays["squad"].max() + 1) * placed[choice]

    def refit_slots(self) -> None:
        """After the walls have changed, move the slots that they now block."""
        arrays = self._arrays
        members = np.flatnonzero(arrays["squad"])
        for squad in np.unique(arrays["squad"][members]):
            ids = members[arrays["squad"][members] == squad]
            goal = tuple(self._goals_of(arrays["subgroup"][ids[0]])[0])
            points, radius = arrays["slot"][ids], arrays["radii"][ids].max()
            kinds = self._kinds_among(ids)
            if not any(
                slots.usable_by_all(kinds, center, points, radius).all()
                for center in places_of_goal(kinds[0], goal, radius)
            ):
                arrays["slot"][ids], placed = self._fit(ids, self._center_for(ids, goal), points)
                arrays["squad"][ids[~placed]] = NO_SQUAD
                for name in "sees_target", "goes_straight", "sight_timer", "stalled_time":
                    arrays[name][ids] = 0

    def _center_for(self, ids: Ids, goal: Point) -> Point:
        """Where a layout stands. Among equal places, the squad's middle member chooses."""
        positions, radius = self._arrays["positions"][ids], self._arrays["radii"][ids].max()
        kind = self._kinds_among(ids)[0]
        places = places_of_goal(kind, goal, radius)
        if len(places) > 1:
            x, y = (positions - np.median(positions, axis=0)).T
            middle = tuple(positions[np.argmin(x * x + y * y)])
            places = places_of_goal(kind, goal, radius, middle)
        return places[0]

    def _fit(self, ids: Ids, center: Point, points: FloatArray) -> tuple[FloatArray, BoolArray]:
        others = np.setdiff1d(np.flatnonzero(self._arrays["squad"]), ids)
        taken = np.column_stack([self._arrays["slot"][others], self._arrays["radii"][others]])
        radius = self._arrays["radii"][ids].max()
        return slots.fit_to_map(self._kinds_among(ids), center, points, radius, taken)

    def _kinds_among(self, ids: Ids) -> list[Kind]:
        return [self._store.all_kinds[number] for number in np.unique(self._arrays["kinds"][ids])]

    def _goals_of(self, number: int) -> FloatArray:
        subgroup = self._table.subgroups[number]
        if subgroup is None:
            raise damaged("Crowd", "an agent belongs to a missing group")
        return np.frombuffer(subgroup.group.key).reshape(-1, 2)


def _hash_of(*arrays: NDArray[Any]) -> int:
    """Identifies an order, so that a repeat is known. It is never 0, which means none."""
    import hashlib  # slow to load, and only layouts need it

    digest = hashlib.blake2b(b"".join(array.tobytes() for array in arrays), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) | 1
