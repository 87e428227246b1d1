"""Work for `Fleet.step`: agents who get a new goal at each arrival, and small puzzles.

Agents move four ways, and every turn is checked. A *task* is one arrival.
"""

import time
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np

import fastmove as fm
from benchmarks import generators, oracle
from benchmarks.fleet_planner import sent_fleet
from benchmarks.fleet_problems import ROOMS, SMALL_WAREHOUSE, load_problem, map_name
from tests.fleet.checker import Rules

PUZZLE_WORK = 1_000_000  # for `plan`, which chooses the puzzles


class Scene(NamedTuple):
    walkable: np.ndarray  # indexed [y, x]
    floor: list  # the cells on which agents start, and to which they are sent at random
    agents: int
    stations: tuple = ()  # if there are any, every second goal is one of them


class Run(NamedTuple):
    arrivals: np.ndarray  # booleans, indexed [turn, agent]
    seconds: float  # of processor time in `step`, for one agent's turn


def mainland(walkable):
    return [(x, y) for y, x in np.argwhere(next(oracle.regions(walkable))).tolist()]


def empty_room():
    walkable = np.ones((20, 20), bool)
    return Scene(walkable, mainland(walkable), 60, ((0, 10),))


def dead_end():
    """The same room, with its station at the end of a corridor one cell wide."""
    length = 4
    walkable = np.pad(np.ones((20, 20), bool), ((0, 0), (length, 0)))
    floor = mainland(walkable)
    walkable[10] = True
    return Scene(walkable, floor, 30, ((0, 10),))


def lifelong(name, agents):
    walkable = load_problem(name).walkable
    return Scene(walkable, mainland(walkable), agents)


def four_stations():
    """Two are against each of the warehouse's end walls."""
    scene = lifelong(SMALL_WAREHOUSE, 200)
    height, width = scene.walkable.shape
    stations = tuple((x, y) for x in (1, width - 2) for y in (height // 3, 2 * height // 3))
    return scene._replace(stations=stations)


STATIONS = {
    "empty_room": empty_room,
    "dead_end": dead_end,
    f"four_stations_in_{map_name(SMALL_WAREHOUSE)}": four_stations,
}
LIFELONG = {
    f"{agents}_in_{map_name(name)}": partial(lifelong, name, agents)
    for name, agents in [(SMALL_WAREHOUSE, 800), (ROOMS, 200), (ROOMS, 600)]
}


def run_tasks(kind, scene, turns, seed=0):
    """`kind` is `Fleet`, or a class with the same calls."""
    random, grid = Random(seed), fm.Grid(scene.walkable, diagonals="never")
    fleet, rules = kind(grid, scene.agents, seed=seed), Rules(grid)
    goals = random.sample(scene.floor, scene.agents)
    idle, orders = list(fleet.add(goals)), [0] * scene.agents
    arrivals, seconds = np.zeros((turns, scene.agents), bool), 0
    after = fleet.cells.copy()
    for turn in range(turns):
        for agent in idle:
            choices = scene.stations if scene.stations and orders[agent] % 2 else scene.floor
            goals[agent], orders[agent] = random.choice(choices), orders[agent] + 1
        if idle:
            fleet.send(idle, [goals[agent] for agent in idle])
        started = time.process_time()
        fleet.step()
        seconds += time.process_time() - started
        before, after = after, fleet.cells.copy()
        rules.check_turn(before, after)
        arrivals[turn] = fleet.arrived
        idle = np.flatnonzero(arrivals[turn]).tolist()
        assert all(tuple(after[agent]) == goals[agent] for agent in idle)
    return Run(arrivals, seconds / arrivals.size)


def small_maze(random):
    """Corridors one cell wide, and the number of agents."""
    return generators.maze(random.choice([7, 9, 11]), random, pitch=2), random.integers(2, 7)


def small_puzzle(random):
    """A few cells among walls, and the number of agents."""
    return random.random(random.integers(3, 7, 2)) > 0.3, random.integers(3, 9)


PUZZLES = {"mazes": small_maze, "puzzles": small_puzzle}


def solvable_fleets(generate, count):
    """Fleets that have been sent to goals for which `plan` finds a plan."""
    random = np.random.default_rng(0)
    while count:
        walkable, agents = generate(random)
        if not walkable.any() or len(cells := mainland(walkable)) <= agents:
            continue
        starts, goals = (random.permutation(cells)[:agents] for _ in range(2))
        fleet = sent_fleet(fm.Grid(walkable, diagonals="never"), starts, goals)
        if fleet.plan(max_work=PUZZLE_WORK).found:
            count -= 1
            yield fleet


def finishes(fleet, turns):
    """Whether all are on their goals at once, within so many turns."""
    rules, goals = Rules(fleet.grid), fleet.goals
    checked = set()  # a livelock repeats a few turns, and one check of each is enough
    for _ in range(turns):
        before = fleet.cells.copy()
        fleet.step()
        if (moves := before.tobytes() + fleet.cells.tobytes()) not in checked:
            checked.add(moves)
            rules.check_turn(before, fleet.cells)
            if np.array_equal(fleet.cells, goals):
                return True
    return False
