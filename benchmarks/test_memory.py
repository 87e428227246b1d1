"""Bytes per cell that a grid holds at each stage of its life, as tracemalloc sees them."""

import gc
import statistics
import tracemalloc

import pytest

import fastmove as fm
from benchmarks.maps import MAP_NAMES, large_maps, load_map
from benchmarks.oracle import check_paths
from benchmarks.report import Table, Target, number

LIMITS = {"Unsearched grid": 2, "Scratch": 16, "Prepared": 320}  # bytes per cell
PREPARED_MEDIAN = 45


@pytest.fixture
def held_bytes():
    """A function that gives the bytes allocated during the test and still in use."""

    def held_bytes():
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    yield held_bytes
    tracemalloc.stop()


@pytest.mark.parametrize("name", MAP_NAMES)
def test_memory(figures, held_bytes, name):
    map_ = load_map(name)
    walkable, queries = map_.walkable, map_.queries

    def search(grid, method):
        paths = [grid.find_path(start, goal, method=method).cells for start, goal, _ in queries]
        check_paths(walkable, queries, paths)

    empty = held_bytes()
    grid = fm.Grid(walkable)
    built = held_bytes()
    search(grid, "auto")
    search(grid, "astar")
    searched = held_bytes()
    grid.prepare()
    search(grid, "auto")
    prepared = held_bytes()

    growth = built - empty, searched - built, prepared - searched
    for stage, size in zip(LIMITS, growth, strict=True):
        # Memory from a bare malloc is invisible here, and would meet any target.
        assert size * 8 >= walkable.size, f"{stage}: under a bit per cell was traced"
        figures[name, stage] = size / walkable.size


def report(figures):
    yield Table(
        "Memory",
        ["Map", *LIMITS],
        [
            [name, *(number(figures[name, stage]) for stage in LIMITS)]
            for name in figures.subjects(*LIMITS)
        ],
        "Bytes per cell. Scratch is all that searching by both methods adds; prepared is all "
        "that `prepare()` adds to that.",
    )
    for stage, limit in LIMITS.items():
        sizes = [figures[name, stage] for name in large_maps()]
        yield Target(f"{stage}, per cell, worst large map", sizes, at_most=limit, unit=" bytes")
    yield Target(
        "Prepared, per cell, median map",
        [figures[name, "Prepared"] for name in MAP_NAMES],
        at_most=PREPARED_MEDIAN,
        unit=" bytes",
        summary=statistics.median,
    )
