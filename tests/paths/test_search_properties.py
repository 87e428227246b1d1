"""Searches against an independent Dijkstra, on random maps under random edits."""

import copy
import pickle

import pytest

import fastmove as fm
from tests.paths.oracle import close_to
from tests.paths.worlds import evolving, random_cell, random_cells, random_edit, random_model

seeds = pytest.mark.parametrize("seed", range(10))


@seeds
def test_paths_are_optimal(random, seed):
    for _ in range(25):
        for model, grid in evolving(random):
            start, goal = random_cell(random, model), random_cell(random, model)
            nearest = random.random() < 0.5
            for method in ("auto", "astar"):
                path = grid.find_path(start, goal, nearest=nearest, method=method)
                model.check(path, start, [goal], nearest=nearest)
            assert grid.connected(start, goal) == path.found


@seeds
def test_pruning_loses_no_goal(random, seed):
    for _ in range(30):
        model = random_model(random, weighted=False)
        grid, start = model.grid(), random_cell(random, model)
        if random.random() < 0.5:
            grid.prepare()
        for goal, cost in model.distances(start).items():
            assert grid.find_path(start, goal).cost == close_to(cost)
            assert grid.find_path(start, goal, method="astar").cost == close_to(cost)


@seeds
def test_large_agents_and_blocked_cells(random, seed):
    for _ in range(15):
        size = random.randint(1, 3)
        for model, grid in evolving(random):
            fitted = model.seen_by(size)
            start, goal = random_cell(random, fitted), random_cell(random, fitted)
            blocked = random_cells(random, model, 12) + random.choice([[], [start, goal]])
            nearest, before = random.random() < 0.5, grid.version
            path = grid.find_path(start, goal, agent_size=size, blocked=blocked, nearest=nearest)
            model.seen_by(size, blocked, [start, goal]).check(path, start, [goal], nearest=nearest)
            fitted.check(grid.find_path(start, goal, agent_size=size), start, [goal])
            assert grid.version == before


@seeds
def test_a_limit_gives_up_or_gives_the_same_path(random, seed):
    for _ in range(15):
        for model, grid in evolving(random):
            start, goal = random_cell(random, model), random_cell(random, model)
            limit, nearest = random.choice([0, 1, 3, 20, 10_000]), random.random() < 0.5
            full = grid.find_path(start, goal, nearest=nearest)
            path = grid.find_path(start, goal, nearest=nearest, max_expanded=limit)
            assert path.expanded <= limit
            uniform = (grid.cost_array() == 1).all()  # or else only the unlimited one uses blocks
            if path.status != fm.Status.GAVE_UP:
                model.check(path, start, [goal], nearest=nearest)
                assert path == full or not uniform
                continue
            assert not (full.found and uniform) or full.expanded > limit
            assert bool(path) == nearest
            if nearest:
                model.check_steps(path, start)


@seeds
def test_copies_behave_as_the_original(random, seed):
    for _ in range(6):
        for model, grid in evolving(random):
            twins = pickle.loads(pickle.dumps(grid)), copy.deepcopy(grid), copy.copy(grid)
            edit = random.getstate()
            for twin in twins:
                random.setstate(edit)
                random_edit(random, copy.deepcopy(model), twin)
            random.setstate(edit)
            random_edit(random, model, grid)
            for _ in range(5):
                ends = random_cell(random, model), random_cell(random, model)
                limit = random.choice([None, 5])
                answers = [
                    (path, path.expanded, each.version, each.prepared)
                    for each in (grid, *twins)
                    for path in [each.find_path(*ends, max_expanded=limit)]
                ]
                assert answers == answers[:1] * 4
