"""A fence, a link or a blocked cell matters where it is, and nowhere else: worked examples."""

import math

import numpy as np
import pytest

import fastmove as fm
from tests.paths.graph import open_grid
from tests.paths.oracle import FLOOD_PRECISION, close_to

CORNER, INSIDE = (0, 0), (1, 1)


def cost_by_path(grid, blocked):
    return grid.find_path(INSIDE, CORNER, blocked=blocked).cost


def cost_by_range(grid, blocked):
    return grid.reachable(INSIDE, math.inf, blocked=blocked).cost_to(CORNER)


def cost_by_field(grid, blocked):
    return grid.flow_field(CORNER, blocked=blocked).distance_at(INSIDE)


@pytest.mark.parametrize("cost_by", [cost_by_path, cost_by_range, cost_by_field])
@pytest.mark.parametrize(("blocked", "cost"), [([(1, 0), (0, 1)], math.inf), ([(1, 0)], 2)])
def test_no_diagonal_cuts_the_corner_of_a_blocked_cell(cost_by, blocked, cost):
    assert cost_by(open_grid(4, 4), blocked) == close_to(cost, FLOOD_PRECISION)


def test_blocked_cells_keep_their_own_ways_out():
    field = open_grid(4, 4).flow_field(CORNER, blocked=[(1, 0), (0, 1)])
    for cell in (1, 0), (0, 1):
        assert (field.distance_at(cell), field.next_cell(cell)) == (1, CORNER)


def test_a_way_out_does_not_cut_the_corner_of_another_blocked_cell():
    field = open_grid(4, 4).flow_field(CORNER, blocked=[(1, 0), INSIDE])
    assert list(field.path_from(INSIDE)) == [INSIDE, (0, 1), CORNER]


@pytest.mark.parametrize("sees_the_link", [False, True])
def test_a_field_forgets_a_link_that_a_snapshot_undid(sees_the_link):
    grid = fm.Grid(np.random.default_rng(1).random((40, 40)) > 0.1)
    goal, far = grid.nearest_walkable((20, 20)), grid.nearest_walkable((39, 0))
    field, snapshot = grid.flow_field(goal), fm.snapshot(grid)
    grid.set_link(far, goal)
    if sees_the_link:
        field.refresh()
        assert field.next_cell(far) == goal
    snapshot.restore()
    field.refresh()
    new = grid.flow_field(goal)
    np.testing.assert_array_equal(field.direction, new.direction)
    np.testing.assert_array_equal(field.distance, new.distance)


@pytest.mark.parametrize("prepares_first", [False, True])
def test_a_far_fence_adds_no_expansions_to_a_prepared_grid_with_costs(prepares_first):
    random = np.random.default_rng(1)
    costs = random.choice([1, 2, 3, 5], (16, 16)).repeat(16, 0).repeat(16, 1)
    plain, fenced = (fm.Grid(np.ones(costs.shape, bool), cost=costs) for _ in range(2))
    plain.prepare()
    if prepares_first:
        fenced.prepare()
    fenced.set_step((240, 240), (241, 240), False)
    if not prepares_first:
        fenced.prepare()
    starts, goals = random.integers(200, size=(2, 30, 2))
    without, with_fence = (grid.find_paths(starts, goals, workers=1) for grid in (plain, fenced))
    assert [path.cost for path in with_fence] == close_to([path.cost for path in without])
    # The fence may move a landmark, which changes the work a little either way.
    assert sum(path.expanded for path in with_fence) <= 1.05 * sum(
        path.expanded for path in without
    )


@pytest.mark.parametrize("method", ["auto", "astar"])
@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("ground", [1, 2])
@pytest.mark.parametrize(("entry", "goal"), [((19, 30), (24, 30)), ((3, 30), (60, 30))])
def test_a_cheaper_link_behind_the_start_is_taken(entry, goal, ground, prepared, method):
    """The goal is in a clear straight line, and so needs no search if there are no links."""
    grid, start = open_grid(64, 64, cost=np.full((64, 64), ground)), (20, 30)
    if prepared:
        grid.prepare()
    grid.set_link(entry, goal, 1, both_ways=False)
    path, steps = grid.find_path(start, goal, method=method), start[0] - entry[0]
    assert (path[-2:], path.links, path.cost) == ([entry, goal], (steps,), steps * ground + 1)


def test_a_path_may_follow_a_link_into_a_block_that_was_never_searched():
    """Two chains of links tie, and the search ends once it has followed one."""
    cost = np.full((5, 80), 2)
    cost[::2] = 3
    grid, start, goal = open_grid(80, 5, cost=cost), (0, 2), (33, 2)
    for middle in (20, 2), (40, 2):
        grid.set_link([start, middle], [middle, goal], 1)
    assert grid.find_path(start, goal).cost == 2
