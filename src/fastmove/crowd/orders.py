"""Which guide and which slot each agent has."""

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

NO_GUIDE = -1
_DEFAULT_SPACING = 1.5  # diameters


class Orders:
    """Whoever calls `form_up` or `refit_slots` holds the grid's lock."""

    def __init__(self, herd: AgentStore, traffic: FieldCache) -> None:
        self._herd, self._traffic, self._arrays = herd, traffic, herd.arrays

    def cancel(self, ids: Ids) -> None:
        self._reset(ids)
        self._free_unused()

    def close_ranks(self, leaving: Ids) -> None:
        """If the innermost of a gathering is about to go, the others have no longer arrived."""
        arrays = self._arrays
        leaving = leaving[arrays["arrived"][leaving] & (arrays["squad"][leaving] == 0)]
        for number in np.unique(arrays["guide"][leaving]):
            guide = self._traffic.guides[number]
            assert guide is not None
            ids = np.flatnonzero(arrays["arrived"] & (arrays["guide"] == number))
            x, y = (arrays["positions"][ids] - guide.goals[0]).T
            if len(guide.goals) > 1 or ids[np.argmin(x * x + y * y)] in leaving:
                arrays["arrived"][ids[arrays["squad"][ids] == 0]] = False

    def gather(self, ids: Ids, goals: FloatArray) -> None:
        """Send agents to the nearest of some goals, with no slots."""
        self._reset(ids)
        radii = self._arrays["radii"][ids]
        distinct, kinds = np.unique(radii, return_inverse=True)
        sizes = [self._herd.footprint(radius) for radius in distinct.tolist()]
        numbers = {size: self._guide_number(goals, size) for size in dict.fromkeys(sizes)}
        self._arrays["guide"][ids] = np.array([numbers[size] for size in sizes], np.int32)[kinds]
        # Until the next update measures it, the way is at least as long as the crow flies.
        gaps = np.clip(0, *(edge - self._arrays["positions"][ids] for edge in _bounds(goals)))
        self._arrays["remaining"][ids] = np.sqrt(gaps[:, 0] * gaps[:, 0] + gaps[:, 1] * gaps[:, 1])
        self._free_unused()

    def form_up(self, ids: Ids, goal: Point, layout: Any, spacing: Any, facing: Any) -> None:
        positions, radius = self._arrays["positions"][ids], float(self._arrays["radii"][ids].max())
        center, _ = usable_slots(self._herd, goal, np.empty((0, 2)), radius)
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
            offsets = layouts.turned(offsets, layouts.checked_facing(facing))
        places, placed = self._fit(ids, center, offsets + center)
        choice = slots.dealt(positions, places)

        self.gather(ids, np.array([goal]))
        self._arrays["slot"][ids] = places[choice]
        self._arrays["squad"][ids] = (self._arrays["squad"].max() + 1) * placed[choice]

    def refit_slots(self) -> None:
        """After the walls have changed, move the slots that they now block."""
        arrays = self._arrays
        members = np.flatnonzero(arrays["squad"])
        for squad in np.unique(arrays["squad"][members]):
            ids = members[arrays["squad"][members] == squad]
            guide = self._traffic.guides[arrays["guide"][ids[0]]]
            assert guide is not None
            goal, places = tuple(guide.goals[0]), arrays["slot"][ids]
            if not usable_slots(self._herd, goal, places, arrays["radii"][ids].max())[1].all():
                arrays["slot"][ids], placed = self._fit(ids, goal, places)
                arrays["squad"][ids[~placed]] = 0

    def _fit(self, ids: Ids, goal: Point, places: FloatArray) -> tuple[FloatArray, BoolArray]:
        others = np.setdiff1d(np.flatnonzero(self._arrays["squad"]), ids)
        held = np.column_stack([self._arrays["slot"][others], self._arrays["radii"][others]])
        return slots.fitted(self._herd, goal, places, self._arrays["radii"][ids].max(), held)

    def _reset(self, ids: Ids) -> None:
        for name in (
            "squad",
            "waited",
            "wary",
            "next_look",
            "remaining",
            "arrived",
            "stuck",
            "sees_target",
        ):
            self._arrays[name][ids] = 0
        self._arrays["guide"][ids] = NO_GUIDE
        self._arrays["anchor"][ids] = self._arrays["positions"][ids]

    def _guide_number(self, goals: FloatArray, size: tuple[int, int]) -> int:
        """Agents that are sent to the same goals, at any time, are one group."""
        guides, key = self._traffic.guides, goals.tobytes()
        kin = {
            each.size: number
            for number, each in enumerate(guides)
            if each and each.goals.tobytes() == key
        }
        if size not in kin:
            if None not in guides:
                guides.append(None)
            kin[size] = guides.index(None)
            guides[kin[size]] = GroupField(goals, size)
        return kin[size]

    def _free_unused(self) -> None:
        """Also number each group by its first guide."""
        guides = self._traffic.guides
        users = np.bincount(self._arrays["guide"][: self._herd.end] + 1, minlength=len(guides) + 1)
        groups: dict[bytes, int] = {}
        for number, (guide, count) in enumerate(zip(guides, users[1:].tolist(), strict=True)):
            if guide and count:
                guide.group = groups.setdefault(guide.goals.tobytes(), number)
            elif guide:
                self._traffic.free(number)


def _bounds(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    return points.min(axis=0), points.max(axis=0)
