"""The headline: `find_path` against the two fastest peers that obey the same movement rule."""

import pytest

from benchmarks.maps import MAP_NAMES, QUERY_COUNT, load_map
from benchmarks.oracle import check_paths
from benchmarks.report import Table, Target, duration, geometric_mean, ratio
from benchmarks.searchers import (
    PREPARED_OVER_DEFAULT,
    W9,
    Astar,
    Default,
    NanoAstar,
    Prepared,
    peer_time,
)

PEERS = [NanoAstar, W9]
METHODS = [Astar, Default, Prepared]


@pytest.mark.parametrize("searcher", [*PEERS, *METHODS])
@pytest.mark.parametrize("name", MAP_NAMES)
def test_queries(measure, name, searcher):
    map_ = load_map(name)
    paths = searcher(map_).timed_paths(measure, name, map_.queries)
    check_paths(map_.walkable, map_.queries, paths)


def report(figures):
    columns = [searcher.name for searcher in PEERS + METHODS]

    def speedup(name, method):
        return peer_time(figures, name) / figures[name, method.name]

    def speedups(method):
        return [speedup(name, method) for name in MAP_NAMES]

    def row(name):
        times = [duration(figures[name, column]) for column in columns]
        return [name, *times, *(ratio(speedup(name, method)) for method in METHODS)]

    means = [ratio(geometric_mean(speedups(method))) for method in METHODS]
    yield Table(
        "Search",
        ["Map", *columns, *(f"{method.name} ratio" for method in METHODS)],
        [
            *map(row, figures.subjects(*columns)),
            ["Geometric mean", *[""] * len(columns), *means],
        ],
        f"Mean time of {QUERY_COUNT} queries. A ratio is the faster peer's time over fastmove's.",
    )
    mean = {"summary": geometric_mean}
    yield Target('`method="astar"`, geometric mean', speedups(Astar), at_least=2.5, **mean)
    yield Target("Default, geometric mean", speedups(Default), at_least=85, **mean)
    yield Target("Default, worst map", speedups(Default), at_least=5)
    yield Target("After `prepare()`, geometric mean", speedups(Prepared), at_least=330, **mean)
    yield Target(
        "After `prepare()`, over the default, worst map",
        [figures[name, Prepared.name] / figures[name, Default.name] for name in MAP_NAMES],
        at_most=PREPARED_OVER_DEFAULT,
    )
