"""Fits a layout to the map, and assigns its slots to the agents of a squad."""

import math

import numpy as np
from numpy.typing import NDArray

from fastmove._base.limits import MAX_COORDINATE
from fastmove._base.types import BoolArray, FloatArray, IntArray, Point
from fastmove.collision.rects import overlapping_pairs
from fastmove.crowd._kinds import Kind
from fastmove.crowd.planning._places import usable_slots

_MAX_COMPARISONS = 2 * 10**7  # of blocked slots with free points; past it, fill from the goal out


def usable_by_all(
    kinds: list[Kind], goal: Point, slots: FloatArray, radius: float, margin: float = 0.0
) -> BoolArray:
    """A slot must suit every kind in its squad, since any member may be given it."""
    usable = np.ones(len(slots), np.bool_)
    for kind in kinds:
        usable &= usable_slots(kind, goal, slots, radius, margin)
    return usable


def fit_to_map(
    kinds: list[Kind], goal: Point, slots: FloatArray, radius: float, taken: FloatArray
) -> tuple[FloatArray, BoolArray]:
    """Move each blocked slot to the closest free point that can be seen from the goal.

    Walls block a slot, and so do earlier ones and those `taken` by other squads: (x, y, radius).
    Also says which slots were placed, since there may be too little room for all.
    """
    placed = usable_by_all(kinds, goal, slots, radius)
    discs = _discs(slots, radius)
    placed[_overlaps(discs, taken)[:, 0]] = False
    later, earlier = _overlaps(discs, discs).T
    placed[later[earlier < later]] = False
    blocked, slots = np.flatnonzero(~placed), slots.copy()
    if not blocked.size:
        return slots, placed
    free = _free_points(kinds, goal, np.vstack([taken, discs[placed]]), len(blocked), radius)
    if len(blocked) * len(free) > _MAX_COMPARISONS:
        free = free[np.argsort(_squared(free - goal), kind="stable")[: len(blocked)]]
        slots[blocked[: len(free)]], placed[blocked[: len(free)]] = free, True
        return slots, placed
    for slot in blocked[: len(free)]:
        closest = np.argmin(_squared(free - slots[slot]))
        slots[slot], placed[slot], free[closest] = free[closest], True, np.inf
    return slots, placed


def _free_points(
    kinds: list[Kind], goal: Point, taken: FloatArray, needed: int, radius: float
) -> FloatArray:
    """Points of a lattice, near enough to the goal to be with the squad, that block no doorway."""
    reach = math.isqrt(len(taken) + needed) + 2
    steps = 2.2 * radius * np.arange(-reach, reach + 1)
    points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + goal
    points = points[usable_by_all(kinds, goal, points, radius, 2 * radius)]
    crowded = _overlaps(_discs(points, 1.1 * radius), taken)[:, 0]
    free: FloatArray = np.delete(points, crowded, axis=0)
    return free


def assign(positions: FloatArray, slots: FloatArray) -> NDArray[np.intp]:
    """A slot for each agent, such that few cross: both are halved along the slots' longer side."""
    choice = np.arange(len(slots))
    pending = [(choice.copy(), choice.copy())]
    while pending:
        agents, targets = pending.pop()
        axis = int(np.argmax(np.ptp(slots[targets], axis=0)))
        agents = agents[np.argsort(positions[agents, axis], kind="stable")]
        targets = targets[np.argsort(slots[targets, axis], kind="stable")]
        choice[agents], half = targets, len(agents) // 2
        if half > 1:
            pending += (agents[:half], targets[:half]), (agents[half:], targets[half:])
    return choice


def _squared(offsets: FloatArray) -> FloatArray:
    return offsets[:, 0] * offsets[:, 0] + offsets[:, 1] * offsets[:, 1]


def _discs(centers: FloatArray, radius: float) -> FloatArray:
    return np.column_stack([centers, np.full(len(centers), radius)])


def _overlaps(discs: FloatArray, others: FloatArray) -> IntArray:
    """The pairs of rows that overlap by more than rounding."""
    boxes = (
        np.hstack([each[:, :2] - each[:, 2:], 2 * each[:, [2, 2]]]) for each in (discs, others)
    )
    pairs = overlapping_pairs(*(each.clip(-MAX_COORDINATE, MAX_COORDINATE) for each in boxes))
    first, second = discs[pairs[:, 0]], others[pairs[:, 1]]
    touch = 0.999 * (first[:, 2] + second[:, 2])
    return pairs.compress(_squared(first - second) < touch * touch, axis=0)
