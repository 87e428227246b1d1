"""`Grid.distances`, against the two ways to fill a matrix by hand and against scipy.

Everything runs on one thread. The slow ways fill a part of a large matrix, and are scaled up.
"""

from functools import lru_cache

import numpy as np
import pytest
from scipy.sparse import csgraph

from benchmarks import oracle
from benchmarks.furnishings import cells_of
from benchmarks.maps import MAP_NAMES, SEED
from benchmarks.report import Table, Target, duration, geometric_mean, ratio
from benchmarks.terrain import PRECISION, load_terrain, uniform

SIDE = 200
SQUARE, CLOSE = f"{SIDE}x{SIDE}", "50x50, close"
SHAPES = {
    SQUARE: (SIDE, SIDE),
    "1x1": (1, 1),
    f"1x{SIDE}": (1, SIDE),
    "5x5": (5, 5),
    CLOSE: (50, 50),
}
CLOSE_STEPS = 12  # from one cell, to each of the close ones
CHECKED_ROWS, TIMED_FIELDS, TIMED_PAIRS = 3, 8, 1000

each_map = pytest.mark.parametrize("name", MAP_NAMES)
each_shape = pytest.mark.parametrize("shape", SHAPES)


class Case:
    def __init__(self, name, shape):
        self.terrain, random = load_terrain((name, uniform)), np.random.default_rng(SEED)
        cells = cells_of(next(oracle.regions(self.terrain.walkable)))
        if shape == CLOSE:
            cells = cells[np.abs(cells - random.choice(cells)).max(axis=1) <= CLOSE_STEPS]
        self.starts, self.goals = (random.choice(cells, count) for count in SHAPES[shape])
        self.first_rows = self.rows_by_scipy()

    def rows_by_scipy(self):
        starts, goals = map(self.terrain.nodes, (self.starts[:CHECKED_ROWS], self.goals))
        return csgraph.dijkstra(self.terrain.graph, indices=starts)[:, goals]

    def check(self, rows):
        np.testing.assert_allclose(rows[:CHECKED_ROWS], self.first_rows, rtol=PRECISION)


load_case = lru_cache(len(SHAPES))(Case)


@pytest.mark.parametrize("way", ["default", "prepared"])
@each_shape
@each_map
def test_distances(measure, name, shape, way):
    case = load_case(name, shape)
    grid = case.terrain.grid(prepared=way == "prepared")
    case.check(
        measure(name, f"{shape} {way}", lambda: grid.distances(case.starts, case.goals, workers=1))
    )


@each_shape
@each_map
def test_fields_by_hand(measure, name, shape):
    """With equal costs, the way to a start is as long as the way from it."""
    case = load_case(name, shape)
    grid, starts, (x, y) = case.terrain.grid(), case.starts[:TIMED_FIELDS], case.goals.T

    def fill():
        return [grid.flow_field(start).distance[y, x] for start in starts]

    case.check(measure(name, f"{shape} fields", fill, count=len(starts) / len(case.starts)))


@each_shape
@each_map
def test_pairs_by_hand(measure, name, shape):
    case = load_case(name, shape)
    grid, size = case.terrain.grid(), len(case.starts) * len(case.goals)
    entries = np.sort(np.random.default_rng(SEED).permutation(size)[:TIMED_PAIRS])
    rows, columns = np.divmod(entries, len(case.goals))
    starts, goals = case.starts[rows], case.goals[columns]

    def fill():
        return np.array([path.cost for path in grid.find_paths(starts, goals, workers=1)])

    costs = measure(name, f"{shape} pairs", fill, count=len(entries) / size)
    known = rows < CHECKED_ROWS
    assert known.any()
    np.testing.assert_allclose(costs[known], case.first_rows.flat[entries[known]], rtol=PRECISION)


@each_map
def test_scipy(measure, name):
    """Its graph is built beforehand. It gives the answers that the others are held to."""
    case = load_case(name, SQUARE)
    measure(name, f"{SQUARE} scipy", case.rows_by_scipy, count=CHECKED_ROWS / SIDE, once=True)


def report(figures):
    ways = ["scipy", "fields", "pairs", "default", "prepared"]

    def over_by_hand(name, shape):
        by_hand = np.minimum(figures[name, f"{shape} fields"], figures[name, f"{shape} pairs"])
        return figures[name, f"{shape} default"] / by_hand

    def gain_on_scipy(name):
        return figures[name, f"{SQUARE} scipy"] / figures[name, f"{SQUARE} prepared"]

    def row(name):
        times = (duration(figures[name, f"{SQUARE} {way}"]) for way in ways)
        return [name, *times, ratio(gain_on_scipy(name))]

    yield Table(
        f"A {SQUARE} matrix of distances",
        ["Map", *ways, "scipy over prepared"],
        [*map(row, figures.subjects(*(f"{SQUARE} {way}" for way in ways)))],
        f"On one thread, between random cells. scipy's `dijkstra` is scaled up from {CHECKED_ROWS} "
        f"rows, fields from {TIMED_FIELDS}, and pairs by `find_paths` from {TIMED_PAIRS:,}.",
    )
    yield Table(
        "Unprepared `distances`, over the better of fields and pairs by hand",
        ["Map", *SHAPES],
        [
            [name, *(ratio(over_by_hand(name, shape)) for shape in SHAPES)]
            for name in figures.subjects(*(f"{shape} default" for shape in SHAPES))
        ],
    )
    yield Target(
        f"A {SQUARE} matrix, over the better way by hand, worst map",
        [over_by_hand(name, SQUARE) for name in MAP_NAMES],
        at_most=1.1,
    )
    yield Target(
        f"A {SQUARE} matrix, prepared, against scipy, geometric mean",
        [*map(gain_on_scipy, MAP_NAMES)],
        at_least=200,
        summary=geometric_mean,
    )
