"""What a grid costs besides its searches: building, preparing and editing.

The first two are counted in the peer's queries, which `test_search.py` measures in the same run.
"""

import statistics

import numpy as np
import pytest

import fastmove as fm
from benchmarks.maps import LARGEST_MAP, MAP_NAMES, SEED, cell_to_edit, large_maps, load_map
from benchmarks.oracle import check_paths, distances_from
from benchmarks.report import Table, Target, duration, geometric_mean, number
from benchmarks.searchers import peer_time
from benchmarks.terrain import PRECISION, load_terrain, uniform
from benchmarks.timing import time_call

pytestmark = pytest.mark.parametrize("name", MAP_NAMES)

RELEASED_PREPARE = 12.1  # release 0.2.0's time in whole fields, as a mean over the public maps
PREPARE_GROWTH = 1.2  # the most that it may grow by
TIMED_EDITS = 100


def search_and_check(grid, map_):
    paths = [grid.find_path(start, goal).cells for start, goal, _ in map_.queries]
    check_paths(map_.walkable, map_.queries, paths)


def grid_in_use(map_):
    """A grid that long searches have run on, so that an edit has everything to keep up to date."""
    grid = fm.Grid(map_.walkable)
    search_and_check(grid, map_)
    return grid


def test_build(measure, name):
    map_ = load_map(name)
    grid = measure(name, "build", lambda: fm.Grid(map_.walkable))
    search_and_check(grid, map_)


def test_prepare(measure, name):
    map_ = load_map(name)

    def prepare(grid):
        grid.prepare()
        return grid

    grid = measure(name, "prepare", prepare, setup=lambda: fm.Grid(map_.walkable))
    search_and_check(grid, map_)


def test_field(measure, name):
    """The yardstick for preparing and repairing."""
    map_ = load_map(name)
    grid, goal = fm.Grid(map_.walkable), map_.queries[-1].goal
    distance = measure(name, "whole field", lambda: grid.flow_field(goal).distance)
    np.testing.assert_allclose(distance, distances_from(map_.walkable, goal), rtol=PRECISION)


def test_search_after_an_edit(figures, name):
    """Cells of a prepared grid are closed and opened by turns. The time includes the edit."""
    terrain, random = load_terrain((name, uniform)), np.random.default_rng(SEED)
    grid, times = terrain.grid(prepared=True), []
    grid.find_path(*terrain.ends[-1])  # builds whatever is lazy
    for count in range(TIMED_EDITS):
        edit = terrain.random_edit(grid, random, "open" if count % 2 else "close")
        ends = terrain.ends[count % len(terrain.ends)]
        times.append(time_call(edit) + time_call(grid.find_path, *ends))
    edited = terrain.as_edited(grid).with_ends(terrain.ends[4::5])
    edited.check([grid.find_path(*ends).cells for ends in edited.ends])
    figures[name, "repair"], figures[name, "worst repair"] = statistics.median(times), max(times)


def test_short_search(measure, name):
    map_ = load_map(name)
    grid, queries = grid_in_use(map_), map_.short_queries

    def search():
        return [grid.find_path(start, goal).cells for start, goal, _ in queries]

    check_paths(map_.walkable, queries, measure(name, "short search", search, count=len(queries)))


def test_edit_and_short_search(measure, name):
    map_ = load_map(name)
    grid = grid_in_use(map_)
    # Each cell is closed and then opened, so that every edit is a real change in every round.
    edits = []
    for query in map_.short_queries:
        cell = cell_to_edit(map_.walkable, query.start)
        edits += [(cell, False, query), (cell, True, query)]

    def edit_and_search():
        paths = []
        for cell, walkable, (start, goal, _) in edits:
            grid.set_walkable(cell, walkable)
            paths.append(grid.find_path(start, goal).cells)
        return paths

    version = grid.version
    paths = measure(name, "edit and search", edit_and_search, count=len(edits))
    assert grid.version != version
    check_paths(map_.walkable, [query for _, _, query in edits], paths)
    search_and_check(grid, map_)


def report(figures):
    def in_queries(name, work):
        return figures[name, work] / peer_time(figures, name)

    def edit_in_searches(name):
        return figures[name, "edit and search"] / figures[name, "short search"]

    def row(name):
        return [
            name,
            duration(figures[name, "build"]),
            number(in_queries(name, "build")),
            duration(figures[name, "prepare"]),
            number(in_queries(name, "prepare")),
            duration(figures[name, "short search"]),
            duration(figures[name, "edit and search"]),
            number(edit_in_searches(name)),
        ]

    yield Table(
        "Building, preparing and editing",
        [
            "Map",
            "Build",
            "in peer queries",
            "`prepare()`",
            "in peer queries",
            "Short search",
            "With an edit",
            "in short searches",
        ],
        [*map(row, figures.subjects("build", "prepare", "short search", "edit and search"))],
    )
    yield Target(
        "Building a grid, in peer queries, worst large map",
        [in_queries(name, "build") for name in large_maps()],
        at_most=1,
        unit="",
    )
    yield Target(
        f"`prepare()` on {LARGEST_MAP}, in peer queries",
        [in_queries(LARGEST_MAP, "prepare")],
        at_most=50,
        unit="",
    )
    yield Target(
        "An edit and a short search, in short searches, worst large map",
        [edit_in_searches(name) for name in large_maps()],
        at_most=5,
        unit="",
    )
    yield from report_prepared(figures)


def report_prepared(figures):
    def in_fields(name, work):
        return figures[name, work] / figures[name, "whole field"]

    def row(name):
        return [
            name,
            duration(figures[name, "whole field"]),
            number(in_fields(name, "prepare")),
            duration(figures[name, "repair"]),
            duration(figures[name, "worst repair"]),
            number(in_fields(name, "worst repair")),
        ]

    yield Table(
        "Preparing and repairing",
        ["Map", "A whole field", "`prepare()` in fields", "After an edit", "Worst", "in fields"],
        [*map(row, figures.subjects("whole field", "repair"))],
        f"After an edit is the median of {TIMED_EDITS} edits to a prepared grid, each with the "
        f"next search. Release 0.2.0 prepared in the time of {RELEASED_PREPARE} fields.",
    )
    yield Target(
        "`prepare()`, over release 0.2.0's, geometric mean",
        [in_fields(name, "prepare") / RELEASED_PREPARE for name in MAP_NAMES],
        at_most=PREPARE_GROWTH,
        summary=geometric_mean,
    )
    yield Target(
        "An edit and a prepared search, median on the median map",
        [figures[name, "repair"] * 1e3 for name in MAP_NAMES],
        at_most=0.3,
        unit=" ms",
        summary=statistics.median,
    )
    yield Target(
        "An edit and a prepared search, in whole fields, worst on the large maps",
        [in_fields(name, "worst repair") for name in large_maps()],
        at_most=4,
        unit="",
    )
