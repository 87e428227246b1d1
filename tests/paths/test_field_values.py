"""Flow fields with starting values and blocked cells, on every kind of grid."""

import math
import pickle

import numpy as np
import pytest

from tests.paths.graph import (
    covering,
    edit_graph,
    open_grid,
    random_graph,
    random_size,
    random_values,
)
from tests.paths.worlds import random_cells

seeds = pytest.mark.parametrize("seed", range(4))


def test_a_flee_map():
    values = -1.2 * abs(np.arange(9) - 2)
    field = open_grid(9, 1).flow_field(np.ones((1, 9), bool), values=values[None])
    expected = [-2.4, -1.4, -1.2, -2.2, -3.2, -4.2, -5.2, -6.2, -7.2]
    assert field.distance[0] == pytest.approx(expected)
    assert [x for x in range(9) if field.next_cell((x, 0)) is None] == [0, 8]
    assert field.next_cell((2, 0)) == (3, 0)
    assert field.path_from((2, 0)).cost == pytest.approx(6)


def test_a_blocked_cell_can_be_left_but_not_entered():
    field = open_grid(5, 1).flow_field((0, 0), blocked=[(2, 0)])
    assert field.distance[0].tolist() == [0, 1, 2, math.inf, math.inf]
    assert field.next_cell((2, 0)) == (1, 0)


def test_a_goal_that_is_listed_twice_has_its_lesser_value():
    for values in [5, 2], [2, 5]:
        field = open_grid(2, 1).flow_field([(0, 0)] * 2, values=values)
        assert field.distance[0].tolist() == [2, 3]


def test_values_at_both_limits():
    field = open_grid(5, 1, [(2, 0)]).flow_field([(0, 0), (4, 0)], values=[-1e9, 1e9])
    assert field.distance[0].tolist() == [-1e9, 1 - 1e9, math.inf, 1e9 + 1, 1e9]


def test_a_field_keeps_its_own_values_and_blocked_cells():
    grid, values, blocked = open_grid(4, 1), np.full((1, 4), 7.0), np.array([[2, 0]], np.int32)
    field = grid.flow_field((0, 0), values=values, blocked=blocked)
    values[:], blocked[:] = 0, 0
    grid.set_cost((1, 0), 2)
    field.refresh()
    assert field.distance[0].tolist() == [7, 8, 10, math.inf]


@seeds
def test_fields_and_their_refreshes(random, seed):
    for _ in range(40):
        graph = random_graph(random)
        if random.random() < 0.25:
            graph.closed, graph.links = set(), {}
        grid, size = graph.grid(), random_size(random, graph)
        goals, argument, values = random_values(random, graph)
        blocked = random.choice([[], random_cells(random, graph, 6)])
        field = grid.flow_field(goals, values=argument, blocked=blocked, agent_size=size)
        for _ in range(5):
            graph.seen_by(size).check_field(random, field, values, covering(blocked, size))
            if random.random() < 0.3:
                grid, field = pickle.loads(pickle.dumps((grid, field)))
            for _ in range(random.randint(1, 2)):
                edit_graph(random, graph, grid)
            field.refresh()
