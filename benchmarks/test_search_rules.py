"""Searches with costs, and without diagonals, against every peer that gets them right."""

from functools import cache, partial

import numpy as np
import pytest

from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, geometric_mean, ratio
from benchmarks.searchers import PREPARED_OVER_DEFAULT, w9_grid
from benchmarks.terrain import PATCH, PATCH_COSTS, PATCHY, load_terrain, patchy, uniform

MAPS = [name for name, _ in PATCHY]
WEIGHTED, FOUR_WAY = "weighted", "4-way"


@cache
def load_case(name, rule):
    terrain = load_terrain(
        (name, patchy if rule == WEIGHTED else uniform), four_way=rule == FOUR_WAY
    )
    return terrain.with_ends(terrain.ends[1::3])


def fastmove(case, *, prepared=False):
    grid = case.grid(prepared=prepared)
    return lambda start, goal: grid.find_path(start, goal).cells


def nano_astar(case):
    astar, walls = require("nano_astar").astar, (~case.walkable).astype(np.uint8)
    return lambda start, goal: astar(walls, start[::-1], goal[::-1], "manhattan", False)[0][:, ::-1]


def pyastar2d(case):
    astar = require("pyastar2d").astar_path
    weights = np.where(case.walkable, 1, np.inf).astype(np.float32)
    return lambda start, goal: astar(weights, start[::-1], goal[::-1])[:, ::-1]


def w9(case, finder):
    grid = w9_grid(case.walkable, case.costs, four_way=case.four_way)
    return getattr(require("w9_pathfinding.pf"), finder)(grid).find_path


W9_FINDERS = {
    f"w9 {finder}": lambda case, finder=finder: w9(case, finder)
    for finder in ("AStar", "BiAStar", "BiDijkstra")
}
OURS = {"default": fastmove, "prepared": partial(fastmove, prepared=True)}
TARGETS = {
    (WEIGHTED, "default"): 9,
    (WEIGHTED, "prepared"): 35,
    (FOUR_WAY, "default"): 2,
    (FOUR_WAY, "prepared"): 90,
}
PEERS = {
    WEIGHTED: W9_FINDERS,
    FOUR_WAY: W9_FINDERS | {"nano-astar": nano_astar, "pyastar2d": pyastar2d},
}


@pytest.mark.parametrize(
    ("rule", "searcher"), [(rule, name) for rule in PEERS for name in OURS | PEERS[rule]]
)
@pytest.mark.parametrize("name", MAPS)
def test_search(measure, name, rule, searcher):
    case = load_case(name, rule)
    search = (OURS | PEERS[rule])[searcher](case)

    def search_all():
        return [search(start, goal) for start, goal in case.ends]

    case.check(measure(f"{name}, {rule}", searcher, search_all, count=len(case.ends)))


def report(figures):
    def best_peer(subject, rule):
        times = {peer: figures[subject, peer] for peer in PEERS[rule]}
        return min(times, key=times.get), np.min([*times.values()])

    def speedup(name, rule, ours):
        return best_peer(f"{name}, {rule}", rule)[1] / figures[f"{name}, {rule}", ours]

    def row(name, rule):
        subject = f"{name}, {rule}"
        peer, seconds = best_peer(subject, rule)
        times = seconds, *(figures[subject, ours] for ours in OURS)
        ratios = (ratio(speedup(name, rule, ours)) for ours in OURS)
        return [subject, peer, *map(duration, times), *ratios]

    def mean_row(rule):
        means = (geometric_mean([speedup(name, rule, ours) for name in MAPS]) for ours in OURS)
        return [f"Geometric mean, {rule}", *[""] * (2 + len(OURS)), *map(ratio, means)]

    yield Table(
        "Costs and four-way movement",
        ["Map", "Fastest peer", "Its time", *OURS, *(f"{ours} ratio" for ours in OURS)],
        [
            row(name, rule)
            for rule in PEERS
            for name in MAPS
            if (f"{name}, {rule}", "default") in figures
        ]
        + [*map(mean_row, PEERS)],
        f"Every third query. Costs are {PATCH}x{PATCH} patches of 1 to {max(PATCH_COSTS)}.",
    )
    for (rule, ours), target in TARGETS.items():
        speedups = [speedup(name, rule, ours) for name in MAPS]
        title = f"Search, {rule}, {ours}, geometric mean"
        yield Target(title, speedups, at_least=target, summary=geometric_mean)
    for rule in PEERS:
        subjects = [f"{name}, {rule}" for name in MAPS]
        yield Target(
            f"Search, {rule}, prepared over default, worst map",
            [figures[subject, "prepared"] / figures[subject, "default"] for subject in subjects],
            at_most=PREPARED_OVER_DEFAULT,
        )
