"""Maps with costs: searches, edits and flow fields, and a colony that uses them all."""

import gc
import statistics
import tracemalloc
from functools import cache, lru_cache

import numpy as np
import pytest

from benchmarks.maps import SEED, SHORT_PATH_CELLS
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, geometric_mean, number, ratio
from benchmarks.searchers import TCOD_DIAGONAL, TCOD_STRAIGHT
from benchmarks.terrain import (
    PRECISION,
    ROOMS,
    SCATTERED,
    WEIGHTED,
    load_terrain,
    name_of,
    patchy,
    smooth,
    uniform,
)
from benchmarks.timing import time_call

KINDS = ("close", "raise", "open", "cheapen")
MIXED_EDITS, TIMED_EDITS = 400, 120
EDITED = [
    spec
    for spec in [*WEIGHTED, (ROOMS, uniform), (SCATTERED, uniform)]
    if load_terrain(spec).walkable.shape == (512, 512)
]
FIELD = (1024, smooth)
COLONY, PAWNS, FRAMES, FRAMES_PER_EDIT, FRAMES_PER_STEP = (ROOMS, patchy), 500, 600, 10, 6


def over(specs):
    return pytest.mark.parametrize("spec", specs, ids=name_of)


def time_paths(measure, spec, name, grid, terrain, **options):
    terrain.time_paths(measure, name_of(spec), name, grid, **options)


@over(WEIGHTED)
def test_astar(measure, spec):
    terrain = load_terrain(spec)
    time_paths(measure, spec, "astar", terrain.grid(), terrain, method="astar")


@over(WEIGHTED)
@pytest.mark.parametrize("name", ["default", "prepared"])
def test_blocks(measure, spec, name):
    terrain = load_terrain(spec)
    time_paths(measure, spec, name, terrain.grid(prepared=name == "prepared"), terrain)


@lru_cache(1)
def edited_map(spec):
    terrain, random = load_terrain(spec), np.random.default_rng(SEED)
    grid = terrain.grid(prepared=True)
    for edit in range(MIXED_EDITS):
        terrain.random_edit(grid, random, KINDS[edit % len(KINDS)])()
    return grid, terrain.as_edited(grid)


@pytest.mark.parametrize("name", ["edited astar", "edited"])
@over(WEIGHTED)
def test_after_edits(measure, spec, name):
    grid, edited = edited_map(spec)
    time_paths(measure, spec, name, grid, edited, method="auto" if name == "edited" else "astar")


@cache
def short_queries(spec):
    """The starts of optimal paths, which are optimal too."""
    terrain = load_terrain(spec)
    paths = terrain.grid().find_paths(*zip(*terrain.ends[::5], strict=True), method="astar")
    ends = [
        (path[0], path[SHORT_PATH_CELLS - 1]) for path in paths if len(path) >= SHORT_PATH_CELLS
    ]
    return terrain.with_ends(ends)


@over(WEIGHTED)
@pytest.mark.parametrize("method", ["astar", "auto"])
def test_short_queries(measure, spec, method):
    terrain = short_queries(spec)
    time_paths(measure, spec, f"short {method}", terrain.grid(), terrain, method=method)


@over(EDITED)
def test_edits(measure, figures, spec):
    """An edit's time includes the next search's repair of the landmarks."""
    terrain, random = load_terrain(spec), np.random.default_rng(SEED)
    grid, goal = terrain.grid(prepared=True), terrain.ends[len(terrain.ends) // 2][1]
    field = measure(name_of(spec), "flood", lambda: grid.flow_field(goal))
    kinds = KINDS[::2] if spec[1] is uniform else KINDS
    times = {"closing": [], "opening": [], "refresh": []}
    for count in range(TIMED_EDITS):
        kind = kinds[count % len(kinds)]
        seconds = time_call(terrain.random_edit(grid, random, kind))
        seconds += time_call(grid.find_path, goal, goal)
        times["closing" if kind in KINDS[:2] else "opening"].append(seconds)
        times["refresh"].append(time_call(field.refresh))
    edited = terrain.as_edited(grid).with_ends(terrain.ends[::5])
    edited.check([grid.find_path(*ends).cells for ends in edited.ends])
    np.testing.assert_allclose(field.distance, edited.distances_to(goal), rtol=PRECISION)
    for name, seconds in times.items():
        figures[name_of(spec), name] = statistics.median(seconds)
        figures[name_of(spec), f"worst {name}"] = max(seconds)


@pytest.mark.parametrize("library", ["fastmove", "tcod"])
def test_field(measure, library):
    """tcod's costs are whole, so the map's are rounded for both."""
    terrain = load_terrain(FIELD).with_ends([])
    terrain.costs, goal = terrain.costs.round(), (300, 700)
    if library == "fastmove":
        grid = terrain.grid()
        distance = measure("field", library, lambda: grid.flow_field(goal).distance)
        expected = terrain.distances_to(goal)
    else:
        path, cost = require("tcod.path"), terrain.costs.astype(np.int8)

        def seeded_distances():
            distance = path.maxarray(cost.shape, np.int32)
            distance[goal[::-1]] = 0
            return distance

        def flood(distance):
            return path.dijkstra2d(distance, cost, TCOD_STRAIGHT, TCOD_DIAGONAL, out=distance)

        distance = measure("field", library, flood, setup=seeded_distances) / TCOD_STRAIGHT
        expected = terrain.distances_from(goal)  # tcod pays for the cells on the way out
    np.testing.assert_allclose(distance, expected, rtol=PRECISION)


@over(WEIGHTED)
def test_landmark_memory(figures, spec):
    terrain = load_terrain(spec)
    grid = terrain.grid()
    tracemalloc.start()
    grid.prepare()
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    terrain.check([grid.find_path(*ends).cells for ends in terrain.ends])
    figures[name_of(spec), "bytes"] = held / terrain.walkable.size


@pytest.mark.parametrize("name", ["astar", "default", "prepared"])
def test_colony(figures, name):
    """Pawns walk to goals of their own, and search again when they arrive or meet a new wall."""
    terrain, random = load_terrain(COLONY), np.random.default_rng(SEED)
    grid = terrain.grid(prepared=name == "prepared")
    method = "astar" if name == "astar" else "auto"
    floor = [tuple(cell) for cell in np.argwhere(terrain.walkable)[:, ::-1].tolist()]
    searches = []

    def plan(start, goal=None):
        """The cells to walk, the last first."""
        goal = goal or floor[random.integers(len(floor))]
        searches.append((start, goal))
        return grid.find_path(start, goal, method=method)[::-1] or [start]

    def step(way):
        if len(way) == 1:
            return plan(way[0])
        if not grid.is_valid((way[-1], way[-2])):
            return plan(way[-1], way[0])
        way.pop()
        return way

    def frame(count, edit):
        if edit:
            edit()
        turn = slice(count % FRAMES_PER_STEP, None, FRAMES_PER_STEP)
        ways[turn] = map(step, ways[turn])

    # Each starts somewhere along a trip, so that they arrive at a steady rate.
    ways = [plan(floor[place]) for place in random.integers(len(floor), size=PAWNS)]
    ways = [way[: random.integers(len(way)) + 1] for way in ways]
    times = []
    for count in range(FRAMES):
        edits, phase = divmod(count, FRAMES_PER_EDIT)
        edit = None if phase else terrain.random_edit(grid, random, KINDS[edits % len(KINDS)])
        times.append(time_call(frame, count, edit))
    edited = terrain.as_edited(grid).with_ends(searches[-10:])
    edited.check([grid.find_path(*ends, method=method).cells for ends in edited.ends])
    figures[name, "mean frame"], figures[name, "worst frame"] = statistics.mean(times), max(times)
    figures[name, "searches"] = len(searches) - PAWNS


def report(figures):
    names, methods = [*map(name_of, WEIGHTED)], ["default", "prepared", "edited"]
    mean = {"summary": geometric_mean}

    def gains(method):
        slow = {"edited": "edited astar", "short auto": "short astar"}.get(method, "astar")
        return [figures[name, slow] / figures[name, method] for name in names]

    rows = [
        [name, duration(figures[name, "astar"]), *(ratio(gains(way)[row]) for way in methods)]
        for row, name in enumerate(names)
        if (name, "astar") in figures
    ]
    yield Table(
        "Terrain costs",
        ["Map", "astar", "default", "prepared", f"after {MIXED_EDITS} edits"],
        rows
        and [
            *rows,
            ["Geometric mean", "", *(ratio(geometric_mean(gains(way))) for way in methods)],
        ],
        'Mean time of a query by unprepared `method="astar"`, and the gain over that.',
    )
    yield Target("Costs, geometric mean", gains("default"), at_least=7, **mean)
    yield Target("Costs, worst map", gains("default"), at_least=2)
    yield Target("Costs, prepared, geometric mean", gains("prepared"), at_least=30, **mean)
    yield Target("Costs, prepared and edited", gains("edited"), at_least=24, **mean)
    short = gains("short auto")
    yield Target("Costs, five cells, against A*", short, at_least=1, **mean)
    sizes = [figures[name, "bytes"] for name in names]
    yield Target("Weighted landmarks, per cell, worst map", sizes, at_most=20, unit=" bytes")
    field = figures["field", "tcod"] / figures["field", "fastmove"]
    yield Target("`flow_field` with costs against tcod", [field], at_least=20)
    yield from report_edits(figures)
    yield Table(
        "A colony",
        ["Search", "Mean frame", "Worst frame", "Searches"],
        [
            [
                name,
                *(duration(figures[name, frame]) for frame in ("mean frame", "worst frame")),
                number(figures[name, "searches"]),
            ]
            for name in figures.subjects("mean frame")
        ],
        f"{PAWNS} pawns on {name_of(COLONY)}, for {FRAMES} frames with an edit in every "
        f"{FRAMES_PER_EDIT}.",
    )


def report_edits(figures):
    limits = {"closing": 1, "opening": 10, "refresh": 1}  # per cent of a flood
    columns = ["flood", *limits, "worst opening", "worst refresh"]
    yield Table(
        "Edits to a prepared grid",
        ["Map", "a new field", *columns[1:]],
        [
            [name, *(duration(figures[name, column]) for column in columns)]
            for name in figures.subjects("flood")
        ],
        "Medians, unless worst. Closing includes raising a cost, and opening lowering one.",
    )
    for work, limit in limits.items():
        # Uniform maps get a tree of cuts, whose repairs have their targets in test_upkeep.py.
        kinds = [each for each in EDITED if work == "refresh" or each[1] is not uniform]
        shares = [
            100 * figures[name, work] / figures[name, "flood"] for name in map(name_of, kinds)
        ]
        title = f"Median {work}, in floods, mean over the maps"
        yield Target(title, shares, at_most=limit, unit="%", summary=statistics.mean)
