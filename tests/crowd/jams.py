"""Seeded scenes in which crowds get in each other's way, for tests and benchmarks.

Each takes a numpy generator and gives a `Jam`. Cells are 1, speeds 4, and radii 0.4 unless named.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

import fastmove as fm
from tests.crowd.scenes import DT, RADIUS, SPEED, block, room, scattered, worst_overlaps

DEEP = 0.25  # of two radii: an overlap that a player would notice
LOOKS_PER_SECOND = 4


class Party(NamedTuple):
    starts: np.ndarray
    goal: object  # a point for all, a point for each, or None for no orders
    radius: object = RADIUS
    speed: object = SPEED


class Outcome(NamedTuple):
    seconds: float  # until all had arrived at once; infinite if they never had
    deep_share: float  # of the agents' time


@dataclass
class Jam:
    grid: fm.Grid
    parties: list
    limit: float = 120  # seconds

    def crowd(self):
        """The crowd, and the ids of those who have orders."""
        crowd, ordered = fm.Crowd(self.grid, sum(len(each.starts) for each in self.parties)), []
        for starts, goal, radius, speed in self.parties:
            ids = crowd.add(starts, radius=radius, speed=speed)
            if goal is not None:
                (crowd.send if np.ndim(goal) == 1 else crowd.send_each)(ids, goal)
                ordered.extend(ids)
        return crowd, np.array(ordered)

    def play(self, dt=DT):
        (crowd, ordered), deep = self.crowd(), []
        steps = round(1 / (LOOKS_PER_SECOND * dt))
        while len(deep) * steps * dt < self.limit:
            for _ in range(steps):
                crowd.update(dt)
            deep.append(np.mean(worst_overlaps(crowd) > DEEP))
            if crowd.arrived[ordered].all():
                return Outcome(len(deep) * steps * dt, np.mean(deep))
        return Outcome(math.inf, np.mean(deep))


def carved(width, height, *floors):
    """A grid that is all wall but for these rects."""
    grid = fm.Grid(np.zeros((height, width), dtype=bool))
    for floor in floors:
        grid.set_walkable(grid.cells_in(floor), True)
    return grid


def open_cells(grid):
    return np.argwhere(grid.to_array().T) + 0.5


def passage(random, count, width, length, radius=RADIUS, *, one_way=False):
    """Two halls of 20 by 20, and a party in each that is bound for the other."""
    east = 20 + length
    grid = carved(
        east + 20, 20, (0, 0, 20, 20), (east, 0, 20, 20), (20, 10 - width // 2, length, width)
    )
    parties = [Party(scattered(random, block(8, 5, 8, 10), count), (east + 14.5, 10.5), radius)]
    if not one_way:
        starts = scattered(random, block(east + 4, 5, 8, 10), count)
        parties.append(Party(starts, (5.5, 10.5), radius))
    return Jam(grid, parties, 40 + 1.6 * count)


def crossing(random, width):
    """Four halls of 14 by 14 on a crossroads, with 20 in each who go straight over."""
    halls = {
        (0, 19): (47.5, 26.5),
        (38, 19): (4.5, 26.5),
        (19, 0): (26.5, 47.5),
        (19, 38): (26.5, 4.5),
    }
    edge = 26 - width // 2
    roads = (0, edge, 52, width), (edge, 0, width, 52)
    parties = [
        Party(scattered(random, block(x + 3, y + 3, 8, 8), 20), goal)
        for (x, y), goal in halls.items()
    ]
    return Jam(carved(52, 52, *roads, *((x, y, 14, 14) for x, y in halls)), parties)


def circle(random, parties, side):
    """Square parties round a circle, each bound for the opposite point."""
    reach = max(10, 0.22 * parties * side)
    middle = math.ceil(reach) + 6
    angles = np.linspace(0, math.tau, parties, endpoint=False)
    square = block(0, 0, side, side) - side / 2
    return Jam(
        room(2 * middle, 2 * middle),
        [
            Party(scattered(random, square + middle + spoke, side**2), middle - spoke)
            for spoke in reach * np.column_stack([np.cos(angles), np.sin(angles)])
        ],
        90,
    )


def rooms(random, parties, each, door, inside):
    """Eight by eight rooms with a door in every wall. Starts and goals are anywhere."""
    pitch = inside + 1
    floors = []
    for x, y in (np.argwhere(np.ones((8, 8))) * pitch).tolist():
        down, across = random.integers(0, inside - door + 1, 2).tolist()
        floors += [
            (x, y, inside, inside),
            (x + inside, y + down, 1, door),
            (x + across, y + inside, door, 1),
        ]
    grid = carved(8 * pitch - 1, 8 * pitch - 1, *floors)
    starts = random.permutation(open_cells(grid))[: parties * each].reshape(parties, each, 2)
    return Jam(grid, list(map(Party, starts, random.permutation(open_cells(grid))[:parties])))


def stairs(random):
    """Two halls joined by a diagonal of single steps, with a goal for each of 40 a side."""
    y, x = np.indices((30, 30))
    grid = fm.Grid((abs(x + y - 28) > 6) | np.isin(x - y, (0, 1)))
    upper, lower = (scattered(random, block(at, at, 11, 11), 80) for at in (0, 19))
    return Jam(grid, [Party(upper[:40], lower[40:]), Party(lower[:40], upper[40:])])


def dead_end(random, way_out):
    """One agent must reach the end of an alley that holds five others."""
    visitor = Party(scattered(random, block(8, 3, 3, 5), 1), (23.5, 5.5))
    tenants = Party(scattered(random, block(16, 5, 6, 1), 5), way_out)
    return Jam(carved(24, 11, (0, 0, 12, 11), (12, 5, 12, 1)), [visitor, tenants], 40)


def giants(random):
    """Three who fill the passage, against 30."""
    jam = passage(random, 30, 3, 10)
    three = Party(np.array([(10.5, 4.5), (10.5, 10.5), (10.5, 16.5)]), jam.parties[0].goal, 1.4)
    return Jam(jam.grid, [three, jam.parties[1]], 90)


def hairpins(random):
    """A road two wide that doubles back five times, with 30 from each end."""
    bends = [(12 + 3 * turn, 12 * (turn % 2), 5, 2) for turn in range(5)]
    legs = [(12 + 3 * turn, 0, 2, 14) for turn in range(6)]
    grid = carved(
        41, 14, (0, 0, 11, 14), (30, 0, 11, 14), (11, 12, 1, 2), (29, 12, 1, 2), *bends, *legs
    )
    west, east = (scattered(random, block(x, 2, 8, 10), 30) for x in (1, 32))
    return Jam(grid, [Party(west, (36.5, 5.5)), Party(east, (4.5, 5.5))], 150)


def ring_road(random):
    """A loop one cell wide, on which 24 agents trade places."""
    grid = room(20, 20, (1, 1, 18, 18))
    places = random.permutation(open_cells(grid)[::2])[:24]
    return Jam(grid, [Party(places, random.permutation(places))])


def aisles(random):
    """A warehouse with aisles one wide, and 120 pickers with a goal each."""
    shelves = [(x, y, 8, 1) for x in range(2, 38, 9) for y in range(1, 24, 2)]
    grid = room(39, 25, *shelves)
    starts, goals = (random.permutation(open_cells(grid))[:120] for _ in range(2))
    return Jam(grid, [Party(starts, goals)])


def forest(random):
    """Two armies of mixed sizes and speeds meet among pillars."""
    pillars = [(x + y % 4, y, 1, 1) for x in range(18, 38, 4) for y in range(1, 24, 3)]
    parties = [
        Party(
            scattered(random, block(0, 0, 7, 14) * 1.5 + (x, 1), 70),
            (goal_x, 12.5),
            random.choice([0.25, 0.4, 0.7], 70),
            random.uniform(2, 6, 70),
        )
        for x, goal_x in ((2, 52.5), (47, 7.5))
    ]
    return Jam(room(60, 24, *pillars), parties)


def loiterers(random):
    """Sixty cross a hall that is full of agents with no orders, by two narrow doors."""
    grid = carved(
        42, 14, (0, 0, 14, 14), (15, 2, 10, 10), (26, 0, 16, 14), (14, 3, 1, 1), (25, 10, 1, 1)
    )
    idle = Party(scattered(random, block(15, 2, 10, 10), 70), None)
    return Jam(grid, [Party(scattered(random, block(1, 2, 10, 10), 60), (35.5, 7.5)), idle], 150)


def junction(random):
    """Three halls on a T of single cells. Half of those in each go to each of the others."""
    halls = (0, 0), (28, 0), (14, 18)
    grid = carved(39, 29, (0, 5, 39, 1), (19, 5, 1, 20), *((x, y, 11, 11) for x, y in halls))
    parties = []
    for hall in halls:
        halves = np.split(scattered(random, block(*hall, 11, 11), 24), 2)
        goals = [(x + 5.5, y + 5.5) for x, y in halls if (x, y) != hall]
        parties += map(Party, halves, goals)
    return Jam(grid, parties)


# The rules for passing through were chosen on scenes of these kinds.
TUNED = {
    **{
        f"{count}v{count} w{width} l{length}": partial(
            passage, count=count, width=width, length=length
        )
        for count in (1, 10, 50)
        for width in (1, 2, 3, 4)
        for length in (1, 5, 20)
    },
    **{
        f"10v10 w1 l5 r{radius}": partial(passage, count=10, width=1, length=5, radius=radius)
        for radius in (0.25, 0.5)
    },
    **{
        f"one-way 80 w{width} r{radius}": partial(
            passage, count=80, width=width, length=5, radius=radius, one_way=True
        )
        for width, radius in ((1, 0.4), (2, 0.4), (1, 0.5))
    },
    **{f"crossing 4x20 w{width}": partial(crossing, width=width) for width in (1, 2, 4)},
    "circle 24x1": partial(circle, parties=24, side=1),
    "circle 100x1": partial(circle, parties=100, side=1),
    "circle 36x9": partial(circle, parties=36, side=3),
    "rooms 300 door1": partial(rooms, parties=300, each=1, door=1, inside=7),
    "rooms 300 door2": partial(rooms, parties=300, each=1, door=2, inside=7),
    "closets 250x1": partial(rooms, parties=250, each=1, door=1, inside=3),
    "closets 20x10": partial(rooms, parties=20, each=10, door=1, inside=3),
    "stairs": stairs,
    "dead end": partial(dead_end, way_out=(3.5, 2.5)),
    "dead end, idle": partial(dead_end, way_out=None),
    "giants": giants,
}
# These kinds came later, as a check on those rules.
UNTUNED = {
    scene.__name__.replace("_", " "): scene
    for scene in (hairpins, ring_road, aisles, forest, loiterers, junction)
}
JAMS = TUNED | UNTUNED


def build(name, seed):
    return JAMS[name](np.random.default_rng(seed))
