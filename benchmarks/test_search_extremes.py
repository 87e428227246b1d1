"""The two queries that a mean hides: one of a few steps, and one with no answer."""

import numpy as np
import pytest

from benchmarks.maps import LARGEST_MAP, load_map
from benchmarks.oracle import check_paths
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.searchers import Default, NanoAstar, W9Astar, W9Bidirectional

PEERS = [NanoAstar, W9Astar, W9Bidirectional]
SHORT = f"5 cells on {LARGEST_MAP}"
UNREACHABLE = f"Unreachable on {LARGEST_MAP}, repeated"

pytestmark = [
    pytest.mark.parametrize("name", [LARGEST_MAP]),
    pytest.mark.parametrize("searcher", [*PEERS, Default]),
]


def test_short_queries(measure, name, searcher):
    map_ = load_map(name)
    paths = searcher(map_).timed_paths(measure, SHORT, map_.short_queries)
    check_paths(map_.walkable, map_.short_queries, paths)


def test_unreachable_query(measure, name, searcher):
    map_ = load_map(name)
    paths = searcher(map_).timed_paths(measure, UNREACHABLE, [map_.unreachable_query])
    check_paths(map_.walkable, [map_.unreachable_query], paths)


def report(figures):
    columns = [searcher.name for searcher in (*PEERS, Default)]

    def speedup(query, *peers):
        return np.min([figures[query, peer.name] for peer in peers]) / figures[query, Default.name]

    def row(query):
        times = [duration(figures[query, column]) for column in columns]
        return [query, *times, *(ratio(speedup(query, peer)) for peer in PEERS)]

    yield Table(
        "Short and unreachable queries",
        ["Query", *columns, *(f"{peer.name} ratio" for peer in PEERS)],
        [row(SHORT), row(UNREACHABLE)],
        "The unreachable goal is in the second largest region. A* floods the largest before it "
        "gives up; a bidirectional search floods only the goal's.",
    )
    yield Target(f"{SHORT}, against w9", [speedup(SHORT, W9Astar, W9Bidirectional)], at_least=1)
    yield Target(
        f"{UNREACHABLE}, against A*", [speedup(UNREACHABLE, NanoAstar, W9Astar)], at_least=1000
    )
