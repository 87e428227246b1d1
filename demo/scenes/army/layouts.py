"""Layouts for large squads. A crowd's own line, column and ring are one unit deep, and thousands
of units in one of those would not fit on the map, so these add ranks."""

import math

import numpy as np

MAX_LENGTH = 280  # of a line or a column, in pixels
RING_RADIUS = 0.72  # times the root of the count, in spacings: leaves a hole of over half the width


def layout_for(name: str, count: int, spacing: float) -> str | np.ndarray:
    """What to give `Crowd.send`: the name itself, or offsets in spacings, with x ahead."""
    longest = int(MAX_LENGTH / spacing)
    if name in ("line", "column") and count > longest:
        depth = math.ceil(count / longest)
        return block(depth, longest, count) if name == "line" else block(longest, depth, count)
    if name == "ring" and count / math.tau > (radius := RING_RADIUS * math.sqrt(count)):
        return rings(radius, count)
    return name


def block(ranks: int, files: int, count: int) -> np.ndarray:
    """Filled from the front rank."""
    offsets = -np.argwhere(np.ones((ranks, files)))[:count]
    return np.asarray(offsets - offsets.mean(axis=0))


def rings(radius: float, count: int) -> np.ndarray:
    """Filled from the outermost ring."""
    circles = []
    while count:
        size = min(count, int(math.tau * radius))
        angles = np.linspace(0, math.tau, size, endpoint=False)
        circles.append(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
        radius, count = radius - 1, count - size
    return np.vstack(circles)
