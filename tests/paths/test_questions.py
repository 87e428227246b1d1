"""Many goals, ranges, fields and probes, against brute force, under random edits."""

import math
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import FLOOD_PRECISION, ascii_grid, close_to
from tests.paths.worlds import evolving, random_block, random_cell, random_cells

seeds = pytest.mark.parametrize("seed", range(5))


def worlds(random, count=15, **options):
    for _ in range(count):
        yield from evolving(random, **options)


@seeds
def test_path_to_any(random, seed):
    for model, grid in worlds(random, 30):
        size, nearest = random.choice([1, 1, 2]), random.random() < 0.5
        start, goals = random_cell(random, model), random_cells(random, model, 6)
        if random.random() < 0.3:  # a crowd of goals out of reach
            goals = sorted(set(model.cells()) - set(model.distances(start)))[::-2]
        blocked = random_cells(random, model, random.choice([0, 8]))
        options = {"agent_size": size, "blocked": blocked, "nearest": nearest}
        seen = model.seen_by(size, blocked, [start, *goals])
        for method in "auto", "astar":
            path = grid.find_path_to_any(start, goals, method=method, **options)
            seen.check(path, start, goals, nearest=nearest)
        partial = grid.find_path_to_any(start, goals, max_expanded=3, **options)
        if partial:
            seen.check_steps(partial, start)


@seeds
def test_reachable(random, seed):
    for model, grid in worlds(random):
        size, start = random.choice([1, 1, 2]), random_cell(random, model)
        blocked = random_cells(random, model, 5)
        seen = model.seen_by(size, blocked, [start])
        known = seen.distances(start)
        budget = random.choice([0, math.inf, *known.values()])
        area = grid.reachable(start, budget, agent_size=size, blocked=blocked)
        area = random.choice([area, pickle.loads(pickle.dumps(area))])
        assert len(set(area)) == len(area)
        assert set(area) >= {cell for cell, cost in known.items() if cost <= budget}
        assert all(known[cell] <= budget * (1 + 2 * FLOOD_PRECISION) for cell in area)
        for cell in random_cells(random, model, 6):
            path = area.path_to(cell)
            expected = close_to(known[cell] if cell in area else math.inf, FLOOD_PRECISION)
            assert path.cost == area.cost_to(cell) == expected
            if path:
                assert (path[0], path[-1]) == (start, cell)
                assert sum(seen.step_cost(*step) for step in pairwise(path)) == expected


@seeds
def test_flow_field(random, seed):
    for model, grid in worlds(random):
        size, goals = random.choice([1, 1, 2]), random_cells(random, model, 3)
        seen = model.seen_by(size)
        known = seen.distances(*goals, backward=True)
        field = grid.flow_field(goals, agent_size=size)
        expected = [known.get(cell, math.inf) for cell in model.cells()]
        np.testing.assert_allclose(field.distance.ravel(), expected, rtol=FLOOD_PRECISION)
        for cell in model.cells():
            ahead = field.next_cell(cell)
            assert (ahead is None) == (cell in goals or cell not in known)
            if ahead:
                assert math.isclose(
                    seen.step_cost(cell, ahead) + known[ahead], known[cell], rel_tol=FLOOD_PRECISION
                )
        cell = random_cell(random, model)
        path = field.path_from(cell)
        assert path.cost == field.distance_at(cell)
        assert grid.is_valid(path, agent_size=size) == (cell in known)
        assert not path or (path[0] == cell and path[-1] in goals)


def sees(model, a, b):
    """Look at every point where the line meets a cell's edge, and at those between."""
    times = {Fraction(0), Fraction(1)}
    for span in abs(b[0] - a[0]), abs(b[1] - a[1]):
        times |= {Fraction(2 * edge + 1, 2 * span) for edge in range(span)}
    middles = [(early + late) / 2 for early, late in pairwise(sorted(times))]
    cells = [tuple(round(a[i] + time * (b[i] - a[i])) for i in (0, 1)) for time in middles]
    return set(cells) <= model.open and all(
        (first[0], last[1]) in model.open or (last[0], first[1]) in model.open
        for first, last in pairwise(cells)
    )


@seeds
def test_probes(random, seed):
    for model, grid in worlds(random):
        for _ in range(5):
            a, b = random_cell(random, model), random_cell(random, model)
            assert grid.line_of_sight(a, b) == grid.line_of_sight(b, a) == sees(model, a, b)
        assert grid.connected(a, b, agent_size=2) == (b in model.seen_by(2).distances(a))

        target = random.choice(model.cells())
        found = grid.nearest_walkable(target)
        gaps = {cell: math.dist(cell, target) for cell in model.open}
        assert gaps[found] == min(gaps.values()) if gaps else found is None

        walk = [a]
        for _ in range(random.randint(0, 3)):
            step = tuple(np.add(walk[-1], random.choices([-1, 0, 1, 2], k=2)).tolist())
            walk += [step] * (step in grid)
        legal = a in model.open and all(model.step_cost(*step) for step in pairwise(walk))
        assert grid.is_valid(walk) == legal


@seeds
def test_would_disconnect(random, seed):
    for model, grid in worlds(random, largest=10):
        cells = random_block(random, model)
        starts, goals = random_cells(random, model, 3), random_cells(random, model, 2)
        before = model.distances(*goals)
        after = replace(model, open=model.open - set(cells)).distances(*goals)
        lost = any(start in before and start not in after for start in starts)
        assert grid.would_disconnect(cells, starts, goals) == lost


def test_probing_two_gaps():
    grid = ascii_grid("... .#. ...")
    assert not grid.would_disconnect((1, 0), (0, 1), (2, 1))
    assert (grid.version, grid.is_walkable((1, 0))) == (0, True)
    grid.set_walkable((1, 0), False)
    assert grid.would_disconnect((1, 2), (0, 1), (2, 1))
    assert (grid.version, grid.connected((0, 1), (2, 1))) == (1, True)


def test_a_field_agrees_with_searches_to_two_exits(random):
    grid = fm.Grid(np.random.default_rng(1).random((64, 64)) > 0.2)
    exits = [grid.nearest_walkable(corner) for corner in [(0, 5), (60, 63)]]
    field = grid.flow_field(exits)
    for start in random.sample(list(product(range(64), repeat=2)), 2000):
        cheaper = min(grid.find_path(start, goal).cost for goal in exits)
        assert field.distance_at(start) == close_to(cheaper, FLOOD_PRECISION)


def test_a_range_counts_from_the_start_and_a_field_to_the_goal():
    grid = ascii_grid("..", cost=[[2, 5]])
    assert grid.reachable((0, 0), 9).cost_to((1, 0)) == 5
    assert grid.flow_field((0, 0)).distance_at((1, 0)) == 2


def test_a_cell_at_exactly_the_budget_is_in_range():
    assert len(ascii_grid(".....", cost=[[0.1] * 5]).reachable((0, 0), 0.3)) == 4
    area = ascii_grid("..... " * 5, diagonal_cost=1).reachable((0, 0), 3)
    assert (len(area), area.cost_to((3, 3))) == (16, 3)


def test_far_apart_goals_on_dear_ground():
    grid = fm.Grid(np.ones((1, 3000), dtype=bool), cost=np.full((1, 3000), 255))
    assert grid.find_path_to_any((1000, 0), [(2999, 0), (0, 0), (2100, 0)]).cost == 255_000


def test_a_field_knows_when_it_is_stale_even_after_saving():
    grid = ascii_grid("...")
    field = grid.flow_field((0, 0))
    twin_grid, twin_field = pickle.loads(pickle.dumps((grid, field)))
    twin_grid.set_walkable((1, 0), False)
    assert (field.stale, twin_field.stale) == (False, True)
    assert list(twin_field.path_from((2, 0))) == [(2, 0), (1, 0), (0, 0)]
    assert twin_field.direction.tolist() == [[[0, 0], [-1, 0], [-1, 0]]]


@pytest.mark.parametrize("budget", [-1, math.nan, None])
def test_a_bad_budget_is_named(budget):
    with pytest.raises((TypeError, ValueError), match="max_cost"):
        ascii_grid("..").reachable((0, 0), budget)
