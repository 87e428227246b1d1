"""Fields that count costs from their sources, and which goal each cell belongs to."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import FLOOD_PRECISION, ascii_grid, close_to

directions = pytest.mark.parametrize("outward", [False, True], ids=["inward", "outward"])


def test_costs_count_from_the_source_and_directions_lead_back():
    field = ascii_grid("...#.", cost=[[1, 9, 5, 1, 1]]).flow_field((0, 0), outward=True)
    assert field.outward
    assert field.distance.tolist() == [[0, 9, 14, math.inf, math.inf]]
    assert field.direction[0, :, 0].tolist() == [0, -1, -1, 0, 0]
    path = field.path_to((2, 0))
    assert (list(path), path.cost) == ([(0, 0), (1, 0), (2, 0)], 14)
    assert not field.path_to((4, 0))


def test_each_kind_of_field_has_its_own_way_to_trace():
    grid = ascii_grid("..")
    assert not grid.flow_field((0, 0)).outward
    with pytest.raises(ValueError, match="path_to"):
        grid.flow_field((0, 0), outward=True).path_from((1, 0))
    with pytest.raises(ValueError, match="path_from"):
        grid.flow_field((0, 0)).path_to((1, 0))


def test_a_one_way_link_is_followed_forwards():
    grid = ascii_grid("..#...")
    grid.set_link((1, 0), (3, 0), 4, both_ways=False)
    path = grid.flow_field((0, 0), outward=True).path_to((5, 0))
    assert ([x for x, _ in path], path.cost, path.links) == ([0, 1, 3, 4, 5], 7, (1,))
    assert grid.flow_field((5, 0), outward=True).distance_at((0, 0)) == math.inf


def test_a_blocked_cell_is_entered_but_not_left_unless_it_is_a_source():
    field = ascii_grid("....").flow_field((0, 0), outward=True, blocked=[(0, 0), (2, 0)])
    assert field.distance.tolist() == [[0, 1, 2, math.inf]]


@pytest.mark.parametrize("cost_rule", ["enter", "mean"])
def test_the_sum_of_two_fields_is_least_along_the_best_path(cost_rule):
    cost = 10 ** np.random.default_rng(0).uniform(-2, 6, (50, 70))
    grid, start, goal = fm.Grid(cost < 3e5, cost=cost, cost_rule=cost_rule), (1, 2), (66, 45)
    grid.set_walkable([start, goal], True)
    through = grid.flow_field(start, outward=True).distance + grid.flow_field(goal).distance
    path = grid.find_path(start, goal)
    assert path.found
    assert through.min() == close_to(path.cost, FLOOD_PRECISION)
    x, y = path.cells.T
    np.testing.assert_allclose(through[y, x], path.cost, rtol=FLOOD_PRECISION)


@directions
def test_goals_count_in_the_order_given(outward):
    field = ascii_grid("....#.").flow_field([(3, 0), (4, 0), (0, 0)], outward=outward)
    assert field.goal_index.tolist() == [[2, 2, 0, 0, -1, -1]]
    assert field.goal_index.dtype == np.int32


@directions
def test_the_goals_of_a_mask_count_row_by_row(outward):
    mask = np.array([[False, False, False, True], [True, False, False, False]])
    field = ascii_grid("##.. ..##").flow_field(np.asfortranarray(mask), outward=outward)
    assert field.goal_index.tolist() == [[-1, -1, 0, 0], [1, 1, -1, -1]]


def test_a_goal_may_belong_to_a_better_one():
    field = ascii_grid("....").flow_field([(0, 0), (3, 0)], values=[10, 0])
    assert field.goal_index.tolist() == [[1, 1, 1, 1]]


def test_no_goals_give_no_index():
    assert ascii_grid("..").flow_field([]).goal_index.tolist() == [[-1, -1]]


def test_the_index_is_where_each_path_ends_even_among_ties():
    random = np.random.default_rng(1)
    grid = fm.Grid(random.random((20, 35)) > 0.3, cost=random.integers(0, 2, (20, 35)))
    goals = [(x, x // 2) for x in range(0, 35, 5)]
    field = grid.flow_field(goals)
    for (y, x), index in np.ndenumerate(field.goal_index):
        path = field.path_from((x, y))
        assert index == (goals.index(path[-1]) if path else -1)


def test_the_index_changes_with_a_refresh_and_not_before():
    grid = ascii_grid("....")
    field = grid.flow_field([(0, 0), (3, 0)])
    snapshot = fm.snapshot(field)
    grid.set_step((0, 0), (1, 0), False)
    assert field.goal_index.tolist() == [[0, 0, 1, 1]]
    field.refresh()
    assert field.goal_index.tolist() == [[0, 1, 1, 1]]
    snapshot.restore()
    assert field.goal_index.tolist() == [[0, 0, 1, 1]]
