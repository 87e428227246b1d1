"""The maps under test, and queries on them whose answers are known."""

import math
import os
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

import fastmove as fm
from benchmarks import generators, oracle

SEED = 1
QUERY_COUNT = 50
GENERATED_STARTS = 10  # each costs a Dijkstra over the whole map, so queries share them
SHORT_PATH_CELLS = 5

GENERATED = {
    "open_256": (generators.open_field, 256),
    "rooms_512": (generators.rooms, 512),
    "maze_512": (generators.maze, 512),
    "narrow_maze_512": (partial(generators.maze, pitch=2), 512),
    "random_512": (generators.scattered, 512),
    "city_1024": (generators.city, 1024),
}


class Query(NamedTuple):
    start: tuple
    goal: tuple
    cost: float  # of an optimal path; infinite when there is none


class Map:
    """A named boolean array, `walkable`, indexed [y, x]."""

    def __init__(self, name, walkable):
        self.name = name
        self.walkable = walkable

    def cell_of(self, node):
        y, x = divmod(int(node), self.walkable.shape[1])
        return x, y

    @cached_property
    def queries(self):
        return self.spread_queries(QUERY_COUNT, GENERATED_STARTS)

    def spread_queries(self, count, start_count):
        """Queries spread evenly from the shortest to the longest."""
        random = np.random.default_rng(SEED)
        mainland = np.flatnonzero(next(oracle.regions(self.walkable)))
        starts = random.choice(mainland, start_count)
        distances = csgraph.dijkstra(oracle.step_graph(self.walkable), indices=starts)[:, mainland]
        queries = []
        for index in range(count):
            start, costs = starts[index % len(starts)], distances[index % len(starts)]
            wanted = costs.max() * (index + 0.5) / count
            # Any goal within a step of that cost: the closest match would favour round numbers.
            goal = random.choice(np.flatnonzero(np.abs(costs - wanted) <= 1))
            queries.append(Query(self.cell_of(start), self.cell_of(mainland[goal]), costs[goal]))
        return queries

    @cached_property
    def short_queries(self):
        return self.queries_of_length(SHORT_PATH_CELLS)

    def queries_of_length(self, cells):
        """Queries whose paths have so many cells: pieces of optimal paths, so optimal too."""
        random = np.random.default_rng(SEED)
        mainland = np.flatnonzero(next(oracle.regions(self.walkable)))
        costs, parents = csgraph.dijkstra(
            oracle.step_graph(self.walkable),
            indices=random.choice(mainland),
            return_predecessors=True,
        )
        far_enough = mainland[costs[mainland] > cells * math.sqrt(2)]
        starts = goals = random.choice(far_enough, QUERY_COUNT)
        for _ in range(cells - 1):
            goals = parents[goals]
        return [
            Query(self.cell_of(start), self.cell_of(goal), costs[start] - costs[goal])
            for start, goal in zip(starts, goals, strict=True)
        ]

    @cached_property
    def unreachable_query(self):
        """From the largest region to the second largest."""
        random = np.random.default_rng(SEED)
        regions = oracle.regions(self.walkable)
        start, goal = (random.choice(np.flatnonzero(next(regions))) for _ in range(2))
        return Query(self.cell_of(start), self.cell_of(goal), math.inf)


class MovingAiMap(Map):
    """A map whose queries and their costs come from its scenario file."""

    def __init__(self, path):
        super().__init__(path.stem, fm.load_movingai(path).to_array())
        self.scenario_path = path.with_suffix(".map.scen")

    @cached_property
    def queries(self):
        rows = sorted(fm.levels.load_scenarios(self.scenario_path), key=lambda row: row.cost)
        chosen = (
            rows[int(len(rows) * (index + 0.5) / QUERY_COUNT)] for index in range(QUERY_COUNT)
        )
        return [Query(row.start, row.goal, row.cost) for row in chosen]


def cell_to_edit(walkable, start):
    """The nearest open cell that no short path from `start` touches: the answer stays known."""
    cells = np.argwhere(walkable)[:, ::-1]
    steps = np.maximum(*np.abs(cells - start).T)
    nearest = np.where(steps >= SHORT_PATH_CELLS, steps, np.inf).argmin()
    return tuple(cells[nearest].tolist())


def find_moving_ai_maps():
    """Map files by name; none unless FASTMOVE_DATA is set."""
    if not os.environ.get("FASTMOVE_DATA"):
        return {}
    folder = Path(os.environ["FASTMOVE_DATA"], "movingai")
    paths = sorted(folder.glob("*.map"), key=lambda path: path.name.lower())
    if not paths:
        raise FileNotFoundError(f"FASTMOVE_DATA is set, but there are no maps in {folder}")
    return {path.stem: path for path in paths}


MOVING_AI = find_moving_ai_maps()
MAP_NAMES = list(MOVING_AI or GENERATED)
LARGEST_MAP = "Paris_1_1024" if MOVING_AI else "city_1024"


@cache
def load_map(name):
    if name in MOVING_AI:
        return MovingAiMap(MOVING_AI[name])
    generate, size = GENERATED[name]
    return Map(name, generate(size, np.random.default_rng(SEED)))


def large_maps(side=256):
    """The names of the maps with as many cells as a square of this side, or more."""
    return [name for name in MAP_NAMES if load_map(name).walkable.size >= side**2]
