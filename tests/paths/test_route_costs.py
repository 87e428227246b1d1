"""Routes over free ground and extreme costs, and with the mean rule and step sizes."""

from itertools import pairwise

import numpy as np
import pytest

import fastmove as fm

SIDE = 14


def cost_along(grid, points):
    """By sampling each segment, of a grid with cells of size 1."""
    total, shares = 0, (np.arange(997)[:, None] + 0.5) / 997
    for start, end in pairwise(np.array(points)):
        x, y = (start + shares * (end - start)).astype(int).T
        total += grid.cost_array()[y, x].mean() * np.hypot(*(end - start) * grid.step_size)
    return total


@pytest.mark.parametrize("step_size", [None, (1, 5), (30, 20)])
@pytest.mark.parametrize("costs", [[1], [0], [0, 1], [1, 3, 300], [0.01, 1e6], [0, 1, 1e12]])
def test_a_route_is_no_dearer_than_the_path_of_its_cells(costs, step_size):
    """Under the mean rule, a path costs what the line through its cells' centres does."""
    for seed in range(8):
        random = np.random.default_rng(seed)
        walkable = random.random((SIDE, SIDE)) > 0.1
        walkable[0, 0] = walkable[-1, -1] = True
        cost = random.choice(costs, (SIDE // 2, SIDE // 2)).repeat(2, 0).repeat(2, 1)
        grid = fm.Grid(walkable, cost=cost, cost_rule="mean", step_size=step_size)
        path = grid.find_path((0, 0), (SIDE - 1, SIDE - 1))
        route = grid.find_route((0.5, 0.5), (SIDE - 0.5, SIDE - 0.5), box=(0.5, 0.5))
        assert bool(route) == bool(path)
        if path:
            assert cost_along(grid, list(route)) <= 1.02 * path.cost


@pytest.mark.parametrize("options", [{"step_size": (1, 9)}, {"cost": np.zeros((SIDE, SIDE))}])
def test_a_route_over_even_ground_is_straight(options):
    grid = fm.Grid(np.ones((SIDE, SIDE), bool), **options)
    assert len(list(grid.find_route((0.5, 0.5), (12.5, 5.5), box=(0.5, 0.5)))) == 2
