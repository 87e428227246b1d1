"""The queries of the Moving AI benchmark sets, by each method, prepared or not."""

import math

import numpy as np
import pytest

import fastmove as fm
from fastmove.levels import load_scenarios

MAPS = [
    "8room_000",
    "AR0011SR",
    "Aftershock",
    "Berlin_0_256",
    "Paris_1_1024",
    "arena",
    "brc202d",
    "den520d",
    "maze512-1-0",
    "maze512-32-0",
    "random512-10-0",
    "warehouse-20-40-10-2-2",
]


@pytest.mark.parametrize("prepared", [False, True], ids=["plain", "prepared"])
@pytest.mark.parametrize("method", ["auto", "astar"])
@pytest.mark.parametrize("name", MAPS)
def test_every_scenario(public_data, name, method, prepared):
    grid = fm.load_movingai(public_data / "movingai" / f"{name}.map")
    scenarios = load_scenarios(public_data / "movingai" / f"{name}.map.scen")
    walkable = grid.to_array()
    if prepared:
        grid.prepare()
    assert len(scenarios) > 100
    if method == "astar":  # a sample of every length, since this search is slow in the mazes
        scenarios = scenarios[prepared :: len(scenarios) // 100]
    for scenario in scenarios:
        path = grid.find_path(scenario.start, scenario.goal, method=method)
        x, y = path.cells.T
        dx, dy = abs(np.diff(x)), abs(np.diff(y))
        assert (path[0], path[-1]) == (scenario.start, scenario.goal)
        assert (np.maximum(dx, dy) == 1).all()
        assert walkable[y, x].all()
        assert (walkable[y[1:], x[:-1]] & walkable[y[:-1], x[1:]]).all()
        assert math.isclose(path.cost, np.hypot(dx, dy).sum())
        assert abs(path.cost - scenario.cost) < 0.01
