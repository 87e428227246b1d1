"""Least-cost rasters, against scikit-image and dijkstra3d. Every time includes building the grid.

This file takes minutes, and its largest raster needs about 4 GB. `-k "not 8192"` leaves that out.
"""

import time
from functools import lru_cache

import numpy as np
import pytest

import fastmove as fm
from benchmarks.maps import SEED
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, number, ratio
from benchmarks.terrain import PRECISION
from tests.memory import peak_bytes
from tests.paths.rasters import countryside, hills, noise, wide_noise

SIDE = 2048
ORDINARY = {"Hills, 1 to 10": hills, "Noise, 1 to 10": noise}
WIDE = {"Ground, rivers and roads": countryside, "Noise, 0.01 to a million": wide_noise}
GROUNDS = ORDINARY | WIDE
GROWING, GROWTH_SIDES = ["Hills, 1 to 10", "Ground, rivers and roads"], [1024, SIDE, 4096, 8192]
GROWTH_LIMIT = 1.5  # of the time or memory a cell, from SIDE to the largest side
SOURCE_COUNT, CHECKED_CELLS = 100, 100_000
SINGLE_PRECISION = 1e-3  # dijkstra3d sums in float32, so its path may be a little too dear
STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]

each_ground = pytest.mark.parametrize("name", GROUNDS)


@lru_cache(1)
def load_raster(name, side=SIDE):
    """Its costs, and two cells that lie three quarters of the diagonal apart."""
    cost = GROUNDS[name]((side, side), np.random.default_rng(SEED))
    return cost, (side // 8, side // 8), (7 * side // 8, 7 * side // 8)


def geometric_grid(cost):
    return fm.Grid(np.isfinite(cost), cost=cost, diagonals="always", cost_rule="mean")


def geometric_cost(cost, cells):
    costs = cost[cells[:, 1], cells[:, 0]]
    return np.hypot(*np.diff(cells, axis=0).T) @ (costs[:-1] + costs[1:]) / 2


def check_path(cells, start, goal):
    assert (tuple(cells[0]), tuple(cells[-1])) == (start, goal)
    assert np.abs(np.diff(cells.astype(int), axis=0)).max() == 1


def cost_distance(cost, source):
    return geometric_grid(cost).flow_field(source, outward=True)


@pytest.fixture
def measure_peer(figures):
    """Like `measure`, for a call that takes seconds and whose answer the same test needs."""

    def measure_peer(subject, name, function):
        started = time.perf_counter()
        result = function()
        figures[subject, name] = time.perf_counter() - started
        return result

    return measure_peer


@each_ground
def test_cost_distance(measure, measure_peer, name):
    graph, (cost, source, _) = require("skimage.graph"), load_raster(name)
    expected, _ = measure_peer(
        name, "field, peer", lambda: graph.MCP_Geometric(cost).find_costs([source[::-1]])
    )
    field = measure(name, "field", lambda: cost_distance(cost, source))
    np.testing.assert_allclose(field.distance, expected, rtol=PRECISION)


@each_ground
def test_one_path(measure, measure_peer, name):
    graph, (cost, start, goal) = require("skimage.graph"), load_raster(name)
    _, expected = measure_peer(
        name, "path, peer", lambda: graph.route_through_array(cost, start[::-1], goal[::-1])
    )
    cells = measure(name, "path", lambda: geometric_grid(cost).find_path(start, goal).cells)
    check_path(cells, start, goal)
    assert geometric_cost(cost, cells) == pytest.approx(expected, rel=PRECISION)


@each_ground
def test_one_path_by_the_rules_of_dijkstra3d(measure, measure_peer, name):
    """It gets the array that suits it best: float32, with x first and in Fortran order."""
    dijkstra3d, (cost, start, goal) = require("dijkstra3d"), load_raster(name)
    cost = cost.astype(np.float32)

    def search():
        grid = fm.Grid(np.isfinite(cost), cost=cost, diagonals="always", diagonal_cost=1)
        return grid.find_path(start, goal).cells

    def total(cells):
        check_path(cells, start, goal)
        return cost[cells[1:, 1], cells[1:, 0]].sum(dtype=float)

    theirs = measure_peer(
        name, "entering, peer", lambda: dijkstra3d.dijkstra(cost.T, start, goal, connectivity=8)
    )
    ours = measure(name, "entering", search)
    assert 1 - SINGLE_PRECISION <= total(ours) / total(theirs) <= 1 + PRECISION


def sources_on(cost):
    return np.random.default_rng(SEED).integers(len(cost), size=(SOURCE_COUNT, 2))


@each_ground
def test_a_field_from_many_sources(measure, name):
    cost, _, _ = load_raster(name)
    sources = sources_on(cost)
    check_field(measure(name, "sources", lambda: cost_distance(cost, sources)), cost, sources)


@each_ground
def test_goal_index(measure, name):
    cost, _, _ = load_raster(name)
    grid, sources = geometric_grid(cost), sources_on(cost)

    def new_field():
        return grid.flow_field(sources, outward=True)

    index = measure(name, "goal_index", lambda field: field.goal_index, setup=new_field)
    assert index[sources[:, 1], sources[:, 0]].tolist() == list(range(SOURCE_COUNT))
    (y, x), direction = np.indices(cost.shape), new_field().direction
    assert np.array_equal(index, index[y + direction[..., 1], x + direction[..., 0]])


def check_field(field, cost, sources):
    """On a sample of cells, no neighbour gives a cheaper way, and a path costs its distance."""
    x, y = np.random.default_rng(SEED).integers(1, len(cost) - 1, (2, CHECKED_CELLS))
    for dx, dy in STEPS:
        step = np.hypot(dx, dy) * (cost[y, x] + cost[y + dy, x + dx]) / 2
        by_neighbour = field.distance[y + dy, x + dx] + step
        assert (field.distance[y, x] <= by_neighbour * (1 + 2 * PRECISION)).all()
    for cell in zip(x[:20].tolist(), y[:20].tolist(), strict=True):
        cells = field.path_to(cell).cells
        assert cells[0].tolist() in np.asarray(sources).tolist()
        assert geometric_cost(cost, cells) == pytest.approx(field.distance_at(cell), rel=PRECISION)


@pytest.mark.parametrize("side", GROWTH_SIDES)
@pytest.mark.parametrize("name", GROWING)
def test_growth(measure, figures, name, side):
    cost, source, _ = load_raster(name, side)

    def work():
        return cost_distance(cost, source)

    figures[name, f"bytes at {side}"] = peak_bytes(work) / cost.size  # and it warms up
    field = measure(name, f"time at {side}", work, count=cost.size, once=side > SIDE)
    check_field(field, cost, [source])


def report(figures):
    def gain(name, work):
        return figures[name, f"{work}, peer"] / figures[name, work]

    def index_share(name):
        return figures[name, "goal_index"] / figures[name, "sources"]

    def growth(name, figure):
        return (
            figures[name, f"{figure} at {GROWTH_SIDES[-1]}"] / figures[name, f"{figure} at {SIDE}"]
        )

    for title, work, peer, floors in [
        ("Cost distance", "field", "`MCP_Geometric`", (15, 8)),
        ("One path", "path", "`route_through_array`", (15, 8)),
        ("One path that pays for the cells it enters", "entering", "dijkstra3d", (3, 3)),
    ]:
        yield Table(
            f"{title}, at {SIDE}x{SIDE}",
            ["Costs", peer, "fastmove", "Gain"],
            [
                [
                    name,
                    duration(figures[name, f"{work}, peer"]),
                    duration(figures[name, work]),
                    ratio(gain(name, work)),
                ]
                for name in figures.subjects(work)
            ],
            "Building the grid is included. The other library is timed once.",
        )
        for kind, names, floor in zip(["ordinary", "wide"], [ORDINARY, WIDE], floors, strict=True):
            gains = [gain(name, work) for name in names]
            yield Target(f"{title}, against {peer}, {kind} costs, worst", gains, at_least=floor)

    yield Table(
        f"The nearest of {SOURCE_COUNT} sources, at {SIDE}x{SIDE}",
        ["Costs", "Grid and field", "`goal_index`", "Ratio"],
        [
            [
                name,
                duration(figures[name, "sources"]),
                duration(figures[name, "goal_index"]),
                ratio(index_share(name)),
            ]
            for name in figures.subjects("goal_index")
        ],
    )
    yield Target("`goal_index`, over the field, worst", [*map(index_share, GROUNDS)], at_most=0.3)

    yield Table(
        "Cost distance on larger rasters",
        ["Costs", "Side", "Time a cell", "Bytes a cell"],
        [
            [
                name,
                f"{side:,}",
                number(figures[name, f"time at {side}"] * 1e9, " ns"),
                number(figures[name, f"bytes at {side}"]),
            ]
            for side in GROWTH_SIDES
            for name in figures.subjects(f"time at {side}")
        ],
        "Memory is the peak of the grid and its field, without the caller's array of costs.",
    )
    for figure in "time", "bytes":
        yield Target(
            f"Cost distance, {figure} a cell at {GROWTH_SIDES[-1]:,} over that at {SIDE:,}, worst",
            [growth(name, figure) for name in GROWING],
            at_most=GROWTH_LIMIT,
        )
