"""Searches with costs, and without diagonals, against every peer that gets them right."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csgraph

import fastmove as fm
from benchmarks import oracle
from benchmarks.maps import MOVING_AI, SEED, load_map
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, geometric_mean, measured, ratio

MAPS = (
    ["8room_000", "Berlin_0_256", "brc202d", "maze512-1-0", "random512-10-0"]
    if MOVING_AI
    else ["open_256", "rooms_512", "maze_512", "random_512"]
)
WEIGHTED, FOUR_WAY = "weighted", "4-way"
PATCH, PRICES = 16, (1, 1, 2, 3, 5)  # the side of a patch of ground, in cells, and what it may cost


class Case:
    def __init__(self, name, rule):
        self.walkable, self.four_way = load_map(name).walkable, rule == FOUR_WAY
        self.ends = [query[:2] for query in load_map(name).queries[1::3]]
        height, width = self.walkable.shape
        patches = np.random.default_rng(SEED).choice(
            PRICES, (height // PATCH + 1, width // PATCH + 1)
        )
        self.costs = patches.repeat(PATCH, 0).repeat(PATCH, 1)[:height, :width].astype(float)
        self.graph = oracle.step_graph(self.walkable)
        if self.four_way:
            self.costs[:] = 1
            self.graph.data[self.graph.data > 1] = math.inf
        self.graph.data *= self.costs.flat[self.graph.indices]
        self.optimal = [
            csgraph.dijkstra(self.graph, indices=self.nodes(start))[self.nodes(goal)]
            for start, goal in self.ends
        ]

    def nodes(self, cells):
        return np.dot(cells, (1, self.walkable.shape[1]))

    def check(self, paths):
        for (start, goal), optimal, cells in zip(self.ends, self.optimal, paths, strict=True):
            nodes = self.nodes(np.asarray(cells))
            steps = self.graph[nodes[:-1], nodes[1:]]
            assert (tuple(cells[0]), tuple(cells[-1])) == (start, goal)
            assert (steps > 0).all()
            assert steps.sum() == pytest.approx(optimal, rel=1e-5)


load_case = cache(Case)


def fastmove(case):
    grid = fm.Grid(case.walkable, cost=case.costs, diagonals="never" if case.four_way else "clear")
    return lambda start, goal: grid.find_path(start, goal).cells


def nano_astar(case):
    astar, walls = require("nano_astar").astar, (~case.walkable).astype(np.uint8)
    return lambda start, goal: astar(walls, start[::-1], goal[::-1], "manhattan", False)[0][:, ::-1]


def pyastar2d(case):
    astar = require("pyastar2d").astar_path
    weights = np.where(case.walkable, 1, np.inf).astype(np.float32)
    return lambda start, goal: astar(weights, start[::-1], goal[::-1])[:, ::-1]


def w9(case, finder):
    environments = require("w9_pathfinding.envs")
    rules = environments.DiagonalMovement
    grid = environments.Grid(
        np.where(case.walkable, case.costs, -1).tolist(),
        diagonal_movement=rules.never if case.four_way else rules.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    return getattr(require("w9_pathfinding.pf"), finder)(grid).find_path


W9_FINDERS = {
    f"w9 {finder}": lambda case, finder=finder: w9(case, finder)
    for finder in ("AStar", "BiAStar", "BiDijkstra")
}
PEERS = {
    WEIGHTED: W9_FINDERS,
    FOUR_WAY: W9_FINDERS | {"nano-astar": nano_astar, "pyastar2d": pyastar2d},
}


@pytest.mark.parametrize(
    ("rule", "searcher"), [(rule, name) for rule in PEERS for name in ("fastmove", *PEERS[rule])]
)
@pytest.mark.parametrize("name", MAPS)
def test_search(measure, name, rule, searcher):
    case = load_case(name, rule)
    search = PEERS[rule].get(searcher, fastmove)(case)

    def search_all():
        return [search(start, goal) for start, goal in case.ends]

    case.check(measure(f"{name}, {rule}", searcher, search_all, count=len(case.ends)))


def report(figures):
    rows = []
    for rule, peers in PEERS.items():
        speedups = []
        for subject in (f"{name}, {rule}" for name in MAPS):
            times = {peer: figures[subject, peer] for peer in peers}
            best, ours = min(times, key=times.get), figures[subject, "fastmove"]
            speedups.append(np.min([*times.values()]) / ours)
            if measured(speedups[-1:]):
                rows.append(
                    [subject, best, duration(times[best]), duration(ours), ratio(speedups[-1])]
                )
        yield Target(
            f"Search, {rule}, geometric mean", speedups, at_least=2, summary=geometric_mean
        )
    yield Table(
        "Costs and four-way movement",
        ["Map", "Fastest peer", "Its time", "fastmove", "Ratio"],
        rows,
        f"Every third query, unprepared. Costs are {PATCH}x{PATCH} patches of 1 to {max(PRICES)}.",
    )
