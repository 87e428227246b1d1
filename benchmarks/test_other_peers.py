"""Popular libraries that set no target, because they are slower or follow another rule.

This file takes minutes, nearly all of them in `pathfinding`.
"""

import pytest

from benchmarks import oracle
from benchmarks.maps import MAP_NAMES, QUERY_COUNT, load_map
from benchmarks.report import Table, duration, geometric_mean, measured, ratio
from benchmarks.searchers import Default, Pathfinding, Pyastar2d, Tcod, TcodGraph

PEERS = [Tcod, TcodGraph, Pyastar2d, Pathfinding]


class Baseline(Default):
    """The default search, timed here too so that this file can run alone."""

    name = "fastmove"


@pytest.mark.parametrize("searcher", [Baseline, *PEERS])
@pytest.mark.parametrize("name", MAP_NAMES)
def test_queries(measure, figures, name, searcher):
    map_ = load_map(name)
    paths = searcher(map_).timed_paths(measure, name, map_.queries, once=searcher in PEERS)
    if searcher is Baseline:
        oracle.check_paths(map_.walkable, map_.queries, paths)
    for quality, has_it in ("legal", oracle.is_legal), ("optimal", oracle.is_right):
        figures[name, f"{searcher.name} {quality}"] = sum(
            has_it(map_.walkable, query, cells)
            for query, cells in zip(map_.queries, paths, strict=True)
        )


def report(figures):
    searchers = [searcher.name for searcher in (Baseline, *PEERS)]
    names = figures.subjects(*searchers)

    def slowdown(searcher):
        return geometric_mean(
            figures[name, searcher] / figures[name, Baseline.name] for name in names
        )

    def tally(searcher, quality):
        counts = measured(figures[name, f"{searcher} {quality}"] for name in names)
        return f"{sum(counts)} of {len(counts) * QUERY_COUNT}" if counts else "-"

    yield Table(
        "Other libraries",
        ["Map", *searchers],
        [
            *([name, *(duration(figures[name, each]) for each in searchers)] for name in names),
            ["Over fastmove, geometric mean", *(ratio(slowdown(each)) for each in searchers)],
            ["Legal paths", *(tally(each, "legal") for each in searchers)],
            ["Legal and optimal", *(tally(each, "optimal") for each in searchers)],
        ],
        f"Mean time of {QUERY_COUNT} queries. A legal path cuts no corner; tcod's `AStar` and "
        "pyastar2d have no such rule.",
    )
