"""Choosing among paths of equal cost."""

import math

import numpy as np
import pytest

from tests.paths.graph import LAYOUTS, evolving_graphs, open_grid, random_size
from tests.paths.oracle import ascii_grid, close_to
from tests.paths.worlds import random_cell, random_cells

seeds = pytest.mark.parametrize("seed", range(4))


def test_the_fewest_turns_among_pillars():
    art = ".....#... ......#.. .......#. #.#..#.#. ........# ...#..... ..#......"
    path = ascii_grid(art, diagonals="never").find_path((0, 0), (8, 6), ties="turns")
    assert (path.cost, path.corners.tolist()) == (14, [[0, 0], [4, 0], [4, 6], [8, 6]])


def test_diagonals_into_different_costs_tie():
    """Two into cells of cost 2 are as dear as one into 3 and one into 1."""
    grid = open_grid(3, 5, cost=[[3, 2, 1], [2, 3, 3], [3, 2, 1], [2, 3, 2], [3, 1, 1]])
    assert grid.find_path((0, 0), (2, 4), ties="turns").corners.tolist() == [[0, 0], [2, 2], [2, 4]]


@pytest.mark.parametrize(("rule", "cost"), [("never", 30), ("clear", 10 + 10 * math.sqrt(2))])
def test_a_path_keeps_to_the_line(rule, cost):
    path = open_grid(30, 30, diagonals=rule).find_path((0, 0), (20, 10), ties="line")
    assert path.cost == close_to(cost)
    assert abs(path.cells @ (1, -2)).max() / math.sqrt(5) < 0.448


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_path_keeps_to_the_line_on_hexes(random, layout):
    grid = open_grid(30, 30, hex=layout)
    for _ in range(20):
        ends = [(random.randrange(1, 29), random.randrange(1, 29)) for _ in range(2)]
        path = grid.find_path(*ends, ties="line")
        points = np.array([grid.center_of(cell) for cell in path]) - grid.center_of(ends[0])
        dx, dy = points[-1]
        assert abs(points @ (dy, -dx)).max() <= 0.75 * math.hypot(dx, dy)


@seeds
def test_turns_are_the_fewest(random, seed):
    exact = {"palettes": [(1, 2), (1, 1, 1, 3), (0.5, 1)], "link_costs": (1, 2, 2.5, 4)}
    for graph, grid in evolving_graphs(random, 70, rounds=1, largest=16, **exact):
        size = random_size(random, graph)
        fitted = graph.seen_by(size)
        for _ in range(2):
            start, goal = random_cell(random, fitted), random_cell(random, fitted)
            path = grid.find_path(start, goal, agent_size=size, nearest=True, ties="turns")
            if start in fitted.open:
                assert fitted.count_runs(path) == fitted.fewest_runs(start)[path[-1]]


@seeds
@pytest.mark.parametrize("ties", ["turns", "line"])
def test_ties_cost_nothing(random, seed, ties):
    for graph, grid in evolving_graphs(random, 15):
        size, nearest = random_size(random, graph), random.random() < 0.5
        start, goals = random_cell(random, graph), random_cells(random, graph, 3)
        blocked = random.choice([[], random_cells(random, graph, 8)])
        options = {"agent_size": size, "blocked": blocked, "nearest": nearest, "ties": ties}
        if len(goals) == 1:
            path = grid.find_path(start, *goals, **options)
        else:
            path = grid.find_path_to_any(start, goals, **options)
        graph.seen_by(size, blocked, [start, *goals]).check(path, start, goals, nearest=nearest)
