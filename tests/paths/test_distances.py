"""Matrices of costs, against Dijkstra and against single searches."""

import math
import pickle

import numpy as np
import pytest

import fastmove as fm
from tests.memory import peak_bytes
from tests.paths.furnished import Batch
from tests.paths.graph import open_grid, random_size
from tests.paths.oracle import ascii_grid

ORDINARY = [Batch("tiny", 12), Batch("small", 8), Batch("medium", 4), Batch("large", 2)]
ANY_COSTS = [Batch("tiny", 12, any_costs=True), Batch("small", 6, any_costs=True)]
# Few pairs are searched. Many are flooded, outward along rows or inward along columns.
SHAPES = [(1, 1), (3, 2), (1, 150), (150, 1), (4, 90), (90, 4), (25, 25)]
batches = pytest.mark.parametrize("batch", ORDINARY + ANY_COSTS, ids=str)


def searched(grid, starts, goals, **options):
    costs = [[grid.find_path(start, goal, **options).cost for goal in goals] for start in starts]
    return np.reshape(costs, (len(starts), len(goals)))


def random_ends(scene, graph):
    starts, goals = (scene.pick(graph, count) for count in scene.random.choice(SHAPES))
    return starts, starts if len(starts) == len(goals) and scene.random.random() < 0.7 else goals


@batches
def test_costs_are_dijkstras(random, batch):
    for scene in batch.scenes(random):
        for graph in scene.states(3):
            agent_size, (starts, goals) = random_size(random, graph), random_ends(scene, graph)
            seen = graph.seen_by(agent_size)
            found = scene.grid.distances(starts, goals, agent_size=agent_size)
            seen.check_distances(random, found, starts, goals)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("batch", ORDINARY, ids=str)
def test_each_pair_opens_the_blocked_cells_under_its_own_ends(random, batch, seed):
    for scene in batch.scenes(random, times=2):
        for graph in scene.states(2):
            starts, goals = random_ends(scene, graph)
            linked = [cell for link in sorted(graph.links)[:3] for cell in link]
            starts, goals = starts + linked * (len(starts) > 4), goals + linked * (len(goals) > 4)
            blocked = scene.pick_blocked().union(starts[::2], goals[::2], linked)
            options = {
                "agent_size": random_size(random, graph),
                "blocked": scene.in_any_form(blocked),
            }
            np.testing.assert_allclose(
                scene.grid.distances(starts, goals, **options),
                searched(scene.grid, starts, goals, **options),
                rtol=2 * graph.precision,
                atol=graph.rounding(),
            )


@batches
def test_the_bits_depend_on_neither_workers_nor_earlier_calls(random, batch):
    for scene in batch.scenes(random, times=2):
        for graph in scene.states(3):
            ends, blocked = random_ends(scene, graph), random.choice([(), scene.pick_blocked()])
            fresh = pickle.loads(pickle.dumps(scene.grid))
            expected = fresh.distances(*ends, blocked=blocked, workers=1)
            scene.grid.connected(*scene.pick(graph, 2))
            for workers in 3, None:
                found = scene.grid.distances(*ends, blocked=blocked, workers=workers)
                assert np.array_equal(found, expected)


def test_a_blocked_goal_can_open_the_way_to_a_link_into_it():
    grid = ascii_grid(".. #.", cost=[[1, 200], [1, 1]], diagonals="graze")
    start, goal, beyond = (0, 0), (1, 0), (1, 1)
    grid.set_link(beyond, goal, 1)
    costs = grid.distances(start, [goal] * 500, blocked=[goal])
    np.testing.assert_allclose(costs, math.sqrt(2) + 1)


@pytest.mark.parametrize("outward", [True, False])
def test_costs_too_great_for_narrow_labels(outward):
    cost = np.full((1, 3000), 254.321)
    cost[0, -1] = 1 / 256
    grid = fm.Grid(cost > 0, cost=cost)
    ends = [(0, 0)], [(x, 0) for x in range(0, 3000, 10)]
    costs = grid.distances(*ends) if outward else grid.distances(*ends[::-1]).T
    np.testing.assert_allclose(costs[0], np.arange(0, 3000, 10) * 254.321, rtol=1e-5)


def test_rows_are_starts_and_columns_are_goals():
    grid = ascii_grid("...#.", cost=[[1, 2, 4, 1, 1]])
    costs = grid.distances([(0, 0), (2, 0), (3, 0)], [(0, 0), (1, 0), (3, 0), (4, 0)])
    assert costs.dtype == np.float64
    assert costs.tolist() == [
        [0, 2, math.inf, math.inf],
        [3, 2, math.inf, math.inf],
        [math.inf] * 4,
    ]
    assert grid.distances([(0, 0), (2, 0)]).tolist() == [[0, 6], [3, 0]]
    assert grid.distances((0, 0), grid.to_array()).tolist() == [[0, 2, 6, math.inf]]


def test_a_uniform_grid_gives_a_symmetric_matrix():
    walkable = np.random.default_rng(1).random((60, 60)) > 0.25
    costs = fm.Grid(walkable).distances(np.argwhere(walkable)[::20, ::-1])
    assert np.array_equal(costs, costs.T)


def test_a_side_may_be_empty():
    grid = open_grid(2, 2)
    assert grid.distances([]).shape == (0, 0)
    assert grid.distances([], (0, 0)).shape == (0, 1)
    assert grid.distances((0, 0), []).shape == (1, 0)


def test_no_field_is_written():
    cost = np.random.default_rng(2).integers(1, 9, (300, 300))
    grid, cells = fm.Grid(cost > 0, cost=cost), [(x, x) for x in range(0, 300, 10)]
    grid.distances(cells, workers=1)  # makes the scratch that the grid keeps
    assert peak_bytes(lambda: grid.distances(cells, workers=1)) < cost.size


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (IndexError, "starts", {"starts": (2, 0)}),
        (IndexError, "goals", {"goals": [(0, -1)]}),
        (IndexError, "blocked", {"blocked": [(9, 9)]}),
        (TypeError, "starts", {"starts": None}),
        (TypeError, "workers", {"workers": 1.5}),
        (ValueError, "workers", {"workers": 0}),
        (ValueError, "agent_size", {"agent_size": 0}),
        (ValueError, "limit is 134,217,728 pairs", {"starts": np.zeros((11_586, 2), int)}),
    ],
)
def test_bad_input(error, message, arguments):
    with pytest.raises(error, match=message):
        open_grid(2, 2).distances(**{"starts": (0, 0)} | arguments)
