"""Rasters of costs, for tests and benchmarks. Each takes a shape and a numpy generator."""

import numpy as np

RIVER, ROAD = 1e6, 0.01
LINE_PITCH = 128  # cells from one river or road to the next


def noise(shape, random):
    return random.uniform(1, 10, shape)


def wide_noise(shape, random):
    """Log-uniform, from the cost of a road to that of a river."""
    return 10 ** random.uniform(np.log10(ROAD), np.log10(RIVER), shape)


def wave(length, random):
    """A smooth curve from -1 to 1, with bends some hundreds of cells apart."""
    periods, phases = random.uniform(60, 600, (4, 1)), random.uniform(0, 2 * np.pi, (4, 1))
    return np.sin(2 * np.pi * np.arange(length) / periods + phases).mean(axis=0)


def hills(shape, random, highest=10):
    """Smooth ground, from 1 to `highest`."""
    heights = sum(np.outer(wave(shape[0], random), wave(shape[1], random)) for _ in range(3))
    return 1 + (highest - 1) * (heights - heights.min()) / (np.ptp(heights) or 1)


def draw_lines(cost, price, width, random):
    """Winding lines from the top to the bottom."""
    rows, columns = cost.shape
    for left in range(0, columns, LINE_PITCH):
        middle = random.integers(left, min(left + LINE_PITCH, columns))
        x = (middle + 12 * wave(rows, random)).astype(int)[:, None] + np.arange(width)
        cost[np.arange(rows)[:, None], x.clip(0, columns - 1)] = price


def countryside(shape, random):
    """Ground of 1 to 1,000, with rivers that run down it and roads that run both ways."""
    cost = hills(shape, random, highest=1000)
    draw_lines(cost, RIVER, 3, random)
    draw_lines(cost, ROAD, 1, random)
    draw_lines(cost.T, ROAD, 1, random)
    return cost
