"""The checker rejects each kind of fault, and agrees with the plain model of a grid."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import fastmove as fm
from tests.fleet.checker import Rules, check_plan, check_turn
from tests.paths.graph import open_grid, random_graph


def test_its_moves_are_those_of_the_model(random):
    for _ in range(60):
        graph = random_graph(random, largest=6)
        pairs = list(product(sorted(graph.open), graph.cells()))
        a, b = np.array(pairs, int).reshape(-1, 2, 2).swapaxes(0, 1)
        rules = Rules(graph.grid())
        legal = np.flatnonzero(rules.is_step(a, b) | rules.is_link(a, b))
        assert {pairs[row] for row in legal} == {move[:2] for move in graph.moves()}


@pytest.mark.parametrize(
    ("before", "after", "fault"),
    [
        ([(0, 0)], [(2, 0)], "illegal"),
        ([(2, 2)], [(3, 2)], "illegal"),  # into the wall
        ([(2, 2)], [(3, 1)], "illegal"),  # past its corner
        ([(0, 2)], [(1, 2)], "illegal"),  # through the thin wall
        ([(0, 1)], [(1, 2)], "illegal"),  # past its end
        ([(3, 1)], [(3, 0)], "illegal"),  # up the one-way step
        ([(3, 0)], [(0, 0)], "illegal"),  # back along the link
        ([(0, 0)], [(-1, 0)], "off the grid"),
        ([(0, 0)], [(-1, -1)], "off the grid"),
        ([(-1, -1)], [(0, 0)], "from nowhere"),
        ([(0, 0)], [], "number of agents"),
        ([(0, 0), (2, 0)], [(1, 0), (1, 0)], "share"),
        ([(0, 0), (1, 0)], [(1, 0), (0, 0)], "swap"),
        ([(0, 0), (1, 0)], [(1, 1), (0, 1)], "cross"),
        ([(0, 0), (0, 1)], [(1, 1), (1, 0)], "cross"),
    ],
)
def test_a_faulty_turn(before, after, fault):
    grid = open_grid(4, 3, solid=[(3, 2)], walls=[((0, 2), (1, 2))])
    grid.set_step((3, 1), (3, 0), False, both_ways=False)
    grid.set_link((0, 0), (3, 0), both_ways=False)
    check_turn(grid, [(0, 0), (3, 0), (1, 1), (-1, -1)], [(3, 0), (3, 1), (0, 0), (-1, -1)])
    with pytest.raises(AssertionError, match=fault):
        check_turn(grid, before, after)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"status": fm.Status.GAVE_UP}, "GAVE_UP"),
        ({"starts": [(2, 0), (1, 0)]}, "begin"),
        ({"goals": [(2, 0), (-1, -1)]}, "end"),
        ({"held": [1]}, "held"),
        ({"cost": 1}, "cost is 3"),
        ({"lower_bound": 2}, "bound is 1"),
        ({"cells": np.array([[(0, 0), (1, 0)], [(1, 0), (0, 0)]])}, "swap"),
    ],
)
def test_a_faulty_plan(changes, fault):
    def check(starts=((0, 0), (1, 0)), goals=((1, 0), (-1, -1)), held=(), **changes):
        cells = np.array([[(0, 0), (1, 0)], [(1, 0), (2, 0)]] * 2)
        plan = {"status": fm.Status.FOUND, "cells": cells, "cost": 3, "lower_bound": 1}
        check_plan(open_grid(3, 1), starts, goals, SimpleNamespace(**plan | changes), held=held)

    check()
    with pytest.raises(AssertionError, match=fault):
        check(**changes)
