"""Costs from 0 to 1e12, the rule "mean" and step sizes, case by case."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import FLOOD_PRECISION, ascii_grid, close_to

ROW = [[True] * 3]
BAD_COSTS = [-1, math.nan, math.inf, 2e12]


def prepared_cost(grid, start, goal):
    grid.prepare()
    return grid.find_path(start, goal).cost


# Each call that gives the cost from one cell to another.
CALLS = {
    "search": lambda grid, start, goal: grid.find_path(start, goal).cost,
    "astar": lambda grid, start, goal: grid.find_path(start, goal, method="astar").cost,
    "turns": lambda grid, start, goal: grid.find_path(start, goal, ties="turns").cost,
    "prepared": prepared_cost,
    "range": lambda grid, start, goal: grid.reachable(start, math.inf).cost_to(goal),
    "field": lambda grid, start, goal: grid.flow_field(goal).distance_at(start),
    "outward": lambda grid, start, goal: grid.flow_field(start, outward=True).distance_at(goal),
    "distances": lambda grid, start, goal: grid.distances(start, goal)[0, 0],
}
each_call = pytest.mark.parametrize("cost_by", CALLS.values(), ids=CALLS)


def raster(cost, **options):
    return fm.Grid(np.ones(np.shape(cost), bool), cost=cost, **options)


def paths_between(grid, start, goal):
    return [
        grid.find_path(start, goal),
        grid.find_path(start, goal, method="astar"),
        grid.reachable(start, math.inf).path_to(goal),
        grid.flow_field(goal).path_from(start),
        grid.flow_field(start, outward=True).path_to(goal),
    ]


# Dear cells


@each_call
def test_a_detour_round_costs_of_300(cost_by):
    grid = raster([[100] * 5, [300] * 5, [300] * 5], diagonals="never")
    assert cost_by(grid, (0, 1), (4, 1)) == 800


@each_call
def test_the_dearest_cost(cost_by):
    assert cost_by(raster([[1e12] * 40]), (0, 0), (39, 0)) == close_to(39e12, FLOOD_PRECISION)


@pytest.mark.parametrize("call", ["search", "astar", "turns", "prepared"])
def test_cheap_ways_are_told_apart_beside_the_dearest_cells(call):
    grid = raster([[0.01001] * 41, [0.01, *[1e12] * 39, 0.01], [0.01] * 41], diagonals="never")
    assert CALLS[call](grid, (0, 1), (40, 1)) == close_to(0.42, 1e-12)


@each_call
def test_a_dear_cell_that_no_way_enters_costs_no_precision(cost_by):
    grid = raster([[1e12, 0.013]], step_size=(1, 2))
    assert cost_by(grid, (0, 0), (1, 0)) == close_to(0.013, FLOOD_PRECISION)


def test_a_dear_goal_costs_no_precision():
    grid = raster([[1, 1, 1, 1e12]], cost_rule="mean", step_size=(1, 10_000))
    distance = grid.flow_field([(0, 0), (3, 0)]).distance
    np.testing.assert_allclose(distance, [[0, 1, 2, 0]], rtol=FLOOD_PRECISION)


def test_an_edit_may_widen_the_range_and_narrow_it_again():
    grid = raster([[1, 2, 3]])
    field = grid.flow_field((2, 0))
    for cost in 1e12, 0, 1e-4, 2:
        grid.set_cost((1, 0), cost)
        field.refresh()
        assert grid.find_path((0, 0), (2, 0)).cost == cost + 3
        assert field.distance[0] == close_to(np.array([cost + 3, 3, 0]), FLOOD_PRECISION)


# Free cells and links


def test_a_row_of_free_cells():
    for path in paths_between(raster(np.zeros((1, 400))), (0, 0), (399, 0)):
        assert (path.cost, len(path)) == (0, 400)


@each_call
def test_free_steps_add_nothing(cost_by):
    assert cost_by(raster([[0] * 200 + [2] + [0] * 200]), (0, 0), (400, 0)) == 2


@each_call
def test_free_steps_add_next_to_nothing_where_sums_are_too_great(cost_by):
    grid = raster([[0, 0, 0, 0.01, 1e12]], step_size=(1, 2))
    assert 0 <= cost_by(grid, (0, 0), (2, 0)) <= 2 * 1e-16 * 1e12


def test_free_steps_add_nothing_to_a_flooded_matrix():
    grid = raster([[0, 0, 0, 0.01, 1e9]], step_size=(1, 2))
    costs = grid.distances((0, 0), [(x, 0) for x in range(5)] * 9)
    assert costs[0, :3].tolist() == [0, 0, 0]


def test_the_shorter_of_two_free_ways_wins():
    grid = ascii_grid("..... .###. .....", cost=np.zeros((3, 5)))
    for path in paths_between(grid, (1, 0), (4, 1)):
        assert list(path) == [(1, 0), (2, 0), (3, 0), (4, 0), (4, 1)]


def test_a_long_free_way_beats_one_cheap_step():
    cost = np.zeros((3, 3000))
    cost[1, :-1] = 0.01
    for path in paths_between(raster(cost, diagonals="never"), (0, 0), (0, 2)):
        assert (path.cost, len(path)) == (0, 6001)


def test_a_range_of_nothing_holds_the_free_cells():
    area = raster([[5, 0, 0, 1, 0]]).reachable((0, 0), 0)
    assert (list(area), area.costs.tolist()) == ([(0, 0), (1, 0), (2, 0)], [0, 0, 0])


def test_a_range_crosses_a_free_link():
    grid = ascii_grid("..#..")
    grid.set_link((1, 0), (3, 0), 0)
    area = grid.reachable((0, 0), 2)
    assert (4, 0) in area
    assert area.costs.tolist() == [0, 1, 1, 2]


# The rule and the step size


def test_the_defaults():
    grid = fm.Grid(ROW)
    assert (grid.cost_rule, grid.step_size) == ("enter", (1.0, 1.0))


@each_call
@pytest.mark.parametrize(("rule", "there", "back"), [("enter", 14, 10), ("mean", 12, 12)])
def test_what_a_step_pays(cost_by, rule, there, back):
    grid = raster([[1, 9, 5]], cost_rule=rule)
    assert (cost_by(grid, (0, 0), (2, 0)), cost_by(grid, (2, 0), (0, 0))) == (there, back)


@each_call
def test_a_diagonal_is_the_hypotenuse_whatever_the_cell_size(cost_by):
    grid = ascii_grid(".. ..", step_size=(30, 40), cell_size=(7, 2))
    costs = [cost_by(grid, (0, 0), goal) for goal in [(1, 0), (0, 1), (1, 1)]]
    assert costs == close_to([30, 40, 50], FLOOD_PRECISION)


def test_one_step_size_serves_for_both():
    grid = ascii_grid(".. ..", step_size=30)
    assert grid.step_size == (30, 30)
    assert grid.find_path((0, 0), (1, 1)).cost == close_to(30 * math.sqrt(2))


@each_call
@pytest.mark.parametrize("step_size", [(1e-9, 1e-9), (1e9, 1e9), (1e5, 1e9)], ids=str)
def test_the_limits_of_a_step_size(cost_by, step_size):
    grid = raster([[1, 1], [1, 3]], step_size=step_size, diagonals="never")
    assert cost_by(grid, (0, 0), (1, 1)) == close_to(
        3 * step_size[0] + step_size[1], FLOOD_PRECISION
    )


@each_call
@pytest.mark.parametrize("price", [0, 7, 1e12])
def test_a_link_is_paid_as_given(cost_by, price):
    grid = ascii_grid(".#.", cost=[[3, 1, 50]], cost_rule="mean", step_size=(30, 20))
    grid.set_link((0, 0), (2, 0), price)
    assert cost_by(grid, (0, 0), (2, 0)) == close_to(price, FLOOD_PRECISION)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"cost_rule": "leave"}, ValueError),
        *(({"step_size": size}, ValueError) for size in (0, -1, math.nan, 1e-10, 2e9)),
        *(({"step_size": size}, ValueError) for size in [(1, 0), (1, 10_001), (10_001, 1)]),
        ({"step_size": (1, 2, 3)}, (TypeError, ValueError)),
        ({"step_size": "wide"}, (TypeError, ValueError)),
        ({"step_size": (1, 2), "diagonal_cost": 1.5}, ValueError),
        ({"step_size": (1, 2), "hex": "odd-r"}, ValueError),
    ],
    ids=str,
)
def test_bad_rules_are_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        fm.Grid(ROW, **options)


# Costs out of range, and the costs of walls


@pytest.mark.parametrize("cost", BAD_COSTS[:3])
def test_a_bad_cost_on_an_open_cell_says_to_close_it(cost):
    with pytest.raises(ValueError, match=r"\(2, 0\).*[Cc]lose"):
        fm.Grid(ROW, cost=[[1, 1, cost]])


@pytest.mark.parametrize(
    ("given", "stored"), [*((cost, 1) for cost in [0, *BAD_COSTS]), (9999, 9999), (1e-4, 1e-4)]
)
def test_the_cost_that_a_wall_is_given(given, stored):
    assert ascii_grid(".#.", cost=[[2, given, 2]]).cost_at((1, 0)) == stored


def test_a_save_keeps_the_cost_of_a_free_cell_that_was_closed():
    grid = raster([[1, 0, 5]])
    grid.set_walkable((1, 0), False)
    twin = pickle.loads(pickle.dumps(grid))
    twin.set_walkable((1, 0), True)
    assert twin.find_path((0, 0), (2, 0)).cost == 5


def test_masked_cells_of_a_raster_are_closed_or_refused():
    cost = np.ma.masked_equal([[1.0, 9999, 1], [1, 1, 1]], 9999)
    grid = fm.Grid(cost > 0, cost=cost, diagonals="never")
    assert not grid.is_walkable((1, 0))
    assert grid.find_path((0, 0), (2, 0)).cost == 4
    with pytest.raises(ValueError, match=r"not nan at cell \(1, 0\)"):
        fm.Grid(np.ones((2, 3), dtype=bool), cost=cost)

    grid.set_walkable(cost > 1, True)
    assert not grid.is_walkable((1, 0))
    with pytest.raises(ValueError, match="masked entries"):
        grid.set_cost([(0, 0), (1, 0), (2, 0)], cost[0])
    with pytest.raises(ValueError, match="masked entries"):
        grid.set_walkable(np.ma.masked_equal([[0, 0], [2, 1]], 2), False)
    with pytest.raises(ValueError, match=r"cost\[mask\]"):
        grid.set_cost(cost.data == 1, cost.data)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16, np.int64, np.int8, np.uint8])
def test_an_edit_takes_the_scalars_of_arrays(kind):
    grid = fm.Grid(np.ones((2, 3), bool))
    grid.set_cost(np.array([2, 1]), kind(7))
    grid.set_walkable([1, 0], np.False_)
    assert grid.cost_array().tolist() == [[1, 1, 1], [1, 1, 7]]
    assert grid.to_array().tolist() == [[True, False, True], [True, True, True]]
