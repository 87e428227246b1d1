"""Searches with closed steps, links and hexes, against Dijkstra on an explicit graph."""

import copy
import math
import pickle
from dataclasses import replace

import pytest

from tests.paths.graph import AMPLE_LIMIT, edit_graph, evolving_graphs, random_graph, random_size
from tests.paths.oracle import close_to
from tests.paths.worlds import random_block, random_cell, random_cells

seeds = pytest.mark.parametrize("seed", range(4))


@seeds
def test_paths_are_optimal(random, seed):
    for graph, grid in evolving_graphs(random, 40):
        start, goal = random_cell(random, graph), random_cell(random, graph)
        nearest, method = random.random() < 0.5, random.choice(["auto", "astar"])
        path = grid.find_path(start, goal, nearest=nearest, method=method)
        graph.check(path, start, [goal], nearest=nearest)
        assert grid.is_valid(path) == bool(path)


@seeds
def test_no_estimate_or_region_loses_a_goal(random, seed):
    for graph, grid in evolving_graphs(random, 15, largest=20):
        start = random_cell(random, graph)
        known = graph.distances(start)
        for goal in random.choices(graph.cells(), k=40):
            expected = close_to(known.get(goal, math.inf), graph.precision)
            assert grid.find_path(start, goal).cost == expected
            assert grid.connected(start, goal) == (goal in known)


@seeds
def test_large_agents_and_blocked_cells(random, seed):
    for graph, grid in evolving_graphs(random, 25):
        size, nearest = random_size(random, graph), random.random() < 0.5
        fitted = graph.seen_by(size)
        start, goal = random_cell(random, fitted), random_cell(random, fitted)
        blocked = random_cells(random, graph, 8) + random.choice([[], [start, goal]])
        path = grid.find_path(start, goal, agent_size=size, blocked=blocked, nearest=nearest)
        graph.seen_by(size, blocked, [start, goal]).check(path, start, [goal], nearest=nearest)
        path = grid.find_path(start, goal, agent_size=size)
        fitted.check(path, start, [goal])
        assert grid.connected(start, goal, agent_size=size) == path.found
        assert grid.is_valid(path, agent_size=size) == path.found


@seeds
def test_the_cheapest_of_several_goals(random, seed):
    for graph, grid in evolving_graphs(random, 25):
        size, nearest = random_size(random, graph), random.random() < 0.5
        start, goals = (
            random_cell(random, graph),
            random_cells(random, graph, random.choice([3, 30])),
        )
        blocked = random.choice([[], random_cells(random, graph, 8)])
        path = grid.find_path_to_any(
            start, goals, agent_size=size, blocked=blocked, nearest=nearest
        )
        graph.seen_by(size, blocked, [start, *goals]).check(path, start, goals, nearest=nearest)


@seeds
def test_a_batch_equals_its_searches(random, seed):
    for graph, grid in evolving_graphs(random, 15):
        starts, goals = (random.choices(graph.cells(), k=12) for _ in range(2))
        options = {
            "agent_size": random_size(random, graph),
            "blocked": random.choice([[], random_cells(random, graph, 8)]),
            "nearest": random.random() < 0.5,
            "ties": random.choice(["any", "turns", "line"]),
        }
        batch = grid.find_paths(starts, goals, workers=random.randint(1, 2), **options)
        for path, start, goal in zip(batch, starts, goals, strict=True):
            alone = grid.find_path(start, goal, **options)
            assert (path, path.links) == (alone, alone.links)


@seeds
def test_a_limit_gives_up_or_gives_the_best_path(random, seed):
    for graph, grid in evolving_graphs(random, 20):
        start, goal = random_cell(random, graph), random_cell(random, graph)
        limit, nearest = random.choice([0, 1, 3, 20, AMPLE_LIMIT]), random.random() < 0.5
        ties = random.choice(["any", "any", "turns", "line"])
        path = grid.find_path(start, goal, nearest=nearest, max_expanded=limit, ties=ties)
        graph.check_limited(path, start, goal, limit, nearest=nearest)


@seeds
def test_ranges(random, seed):
    for graph, grid in evolving_graphs(random, 20):
        size, start = random_size(random, graph), random_cell(random, graph)
        budget = random.choice([0, 1.037, 4.321, 12.345, math.inf])  # no path costs just these
        blocked = random.choice([[], random_cells(random, graph, 8)])
        area = grid.reachable(start, budget, agent_size=size, blocked=blocked)
        graph.seen_by(size, blocked, [start]).check_area(area, start, budget)


@seeds
def test_is_valid(random, seed):
    for graph, grid in evolving_graphs(random, 12):
        size = random_size(random, graph)
        moves = {(a, b) for a, b, _, _ in graph.seen_by(size).moves()}
        pairs = [*graph.links, *((b, a) for a, b in graph.links), *graph.closed]
        for x, y in random.choices(graph.cells(), k=40):
            pairs.append(((x, y), (x + random.randint(-1, 1), y + random.randint(-1, 1))))
        for a, b in pairs:
            if a != b and b in grid:
                assert grid.is_valid([a, b], agent_size=size) == ((a, b) in moves)


@seeds
def test_would_disconnect(random, seed):
    for graph, grid in evolving_graphs(random, 30, largest=8):
        cells = random_block(random, graph)[: random.choice([1, 24])]
        goals = random_cells(random, graph, 2)
        before = graph.distances(*goals, backward=True)
        after = replace(graph, open=graph.open - set(cells)).distances(*goals, backward=True)
        for _ in range(4):
            starts = random_cells(random, graph, 3)
            lost = any(start in before and start not in after for start in starts)
            assert grid.would_disconnect(cells, starts, goals) == lost


@seeds
def test_nearest_walkable_counts_steps_on_hexes(random, seed):
    for graph, grid in evolving_graphs(random, 20, rounds=1, hexes=True):
        graph.open = set(random_cells(random, graph, 4))
        grid.set_walkable(graph.cells(), [cell in graph.open for cell in graph.cells()])
        for cell in random.choices(graph.cells(), k=10) if graph.open else ():
            found = grid.nearest_walkable(cell)
            assert found in graph.open
            assert graph.gap(cell, found) == min(graph.gap(cell, other) for other in graph.open)


@seeds
def test_copies_behave_as_the_original(random, seed):
    for graph, grid in evolving_graphs(random, 8):
        twins = pickle.loads(pickle.dumps(grid)), copy.deepcopy(grid), copy.copy(grid)
        edit = random.getstate()
        for twin in twins:
            edit_graph(random, copy.deepcopy(graph), twin)
            random.setstate(edit)
        edit_graph(random, graph, grid)
        ends = random_cell(random, graph), random_cell(random, graph)
        answers = []
        for each in grid, *twins:
            assert {(tuple(a), tuple(b)) for a, b in each.closed_steps().tolist()} == graph.closed
            assert (each.links(), each.hex) == (graph.links, graph.hex)
            path = each.find_path(*ends)
            answers.append((path, path.links, path.expanded, each.version, each.prepared))
        assert answers == answers[:1] * 4


@seeds
def test_a_grid_prepared_with_walls_stays_right_once_they_are_gone(random, seed):
    for _ in range(15):
        graph = random_graph(random, largest=20)
        grid = graph.grid()
        grid.prepare()
        for step in graph.closed:
            grid.set_step(*step, True)
        for link in graph.links:
            grid.set_link(*link, None)
        start = random_cell(random, graph)
        known = replace(graph, closed=set(), links={}).distances(start)
        for goal in random.choices(graph.cells(), k=30):
            assert grid.find_path(start, goal).cost == close_to(known.get(goal, math.inf), 1e-5)
