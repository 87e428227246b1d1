"""Multi-agent problems: Moving AI's scenarios or, without FASTMOVE_DATA, generated ones.

Agents move four ways. The first n agents of a scenario are its problem for n agents.
"""

import os
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fastmove as fm
from benchmarks import generators, oracle
from benchmarks.maps import SEED


class Problem(NamedTuple):
    walkable: np.ndarray  # indexed [y, x]
    starts: np.ndarray  # each agent's (x, y)
    goals: np.ndarray

    def grid(self):
        return fm.Grid(self.walkable, diagonals="never")

    def part(self, count, first=0):
        """The problem of only some of the agents."""
        agents = slice(first, first + count)
        return Problem(self.walkable, self.starts[agents], self.goals[agents])


def warehouse(rows, random, *, aisle, shelf=(2, 10)):
    """Rows of shelves, half as many in each as there are rows, with open floor at either end."""
    del random  # every generator takes one
    shelf_and_aisles = np.pad(np.zeros(shelf, bool), (0, aisle), constant_values=True)
    shelves = np.tile(shelf_and_aisles, (rows, rows // 2))
    floor = 25 * aisle
    return np.pad(np.pad(shelves, ((aisle, 0), (floor, floor)), constant_values=True), 1)


# A generator, its size, and the number of agents.
GENERATED = {
    "open_256": (generators.open_field, 256, 1000),
    "maze_32": (partial(generators.maze, pitch=3), 32, 333),
    "random_32": (partial(generators.scattered, density=0.2), 32, 400),
    "rooms_64": (partial(generators.rooms, pitch=8, door=1), 64, 1000),
    "small_warehouse": (partial(warehouse, aisle=1), 20, 1000),
    "large_warehouse": (partial(warehouse, aisle=2), 40, 1000),
    "full_warehouse": (partial(warehouse, aisle=2), 40, 10_000),
}


def find_scenarios():
    """Scenario files by name; none unless FASTMOVE_DATA is set."""
    if not os.environ.get("FASTMOVE_DATA"):
        return {}
    folder = Path(os.environ["FASTMOVE_DATA"], "mapf")
    paths = sorted(folder.glob("*.scen"))
    if not paths:
        raise FileNotFoundError(f"FASTMOVE_DATA is set, but there are no scenarios in {folder}")
    return {path.stem: path for path in paths}


SCENARIOS = find_scenarios()
PROBLEM_NAMES = list(SCENARIOS or GENERATED)
if SCENARIOS:
    RANDOM_MAPS = ["random-32-32-20-random-1", "random-32-32-20-random-2"]
    LARGE_WAREHOUSE = "warehouse-20-40-10-2-2-random-1"
    FULL_WAREHOUSE = "warehouse-20-40-10-2-2-10000agents-1"
    SMALL_WAREHOUSE, ROOMS = "warehouse-10-20-10-2-1-random-1", "room-64-64-8-random-1"
else:
    RANDOM_MAPS = ["random_32"]
    LARGE_WAREHOUSE, FULL_WAREHOUSE = "large_warehouse", "full_warehouse"
    SMALL_WAREHOUSE, ROOMS = "small_warehouse", "rooms_64"


def map_name(name):
    """A scenario is named for its map, its kind and its number."""
    return name.rsplit("-", 2)[0]


@cache
def load_problem(name):
    if name in SCENARIOS:
        path = SCENARIOS[name]
        walkable = fm.load_movingai(path.with_name(f"{map_name(name)}.map")).to_array()
        trips = np.array([(row.start, row.goal) for row in fm.levels.load_scenarios(path)])
        return Problem(walkable, trips[:, 0], trips[:, 1])
    generate, size, count = GENERATED[name]
    random = np.random.default_rng(SEED)
    walkable = generate(size, random)
    mainland = np.argwhere(next(oracle.regions(walkable)))[:, ::-1]
    starts, goals = (random.choice(mainland, count, replace=False) for _ in range(2))
    return Problem(walkable, starts, goals)
