"""What games ask of a map besides a path: routes, clicks, flow fields, ranges and batches."""

import math
import statistics
from functools import cache, cached_property

import numpy as np
import pytest
from scipy import ndimage

import fastmove as fm
from benchmarks import generators, oracle, visibility
from benchmarks.maps import LARGEST_MAP, MOVING_AI, SEED, Map, Query, large_maps, load_map
from benchmarks.painted_mask import paint_mask
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, number, ratio
from benchmarks.searchers import TCOD_DIAGONAL, TCOD_STRAIGHT, W9

ROUTE_MAPS = ["Berlin_0_256", "den520d", "brc202d"] if MOVING_AI else ["open_256", "rooms_512"]
FIELD_MAPS = large_maps(512)
TOUCH = 1e-3  # cells: a route may stand off from a wall, or round into it, by this much

BOX = (40, 8)  # pixels: a character's feet
CLICKS = ["Click on the floor", "Click on a wall", "Click on an island"]
CLICK_COUNT = 20

RANGE_BUDGET = 10.5  # a move in a tactics game; no path costs exactly this, so nothing ties
RANGE_SIDES = [64, 1024]
BATCH_SIZES = 500, 10_000  # queries; the target is for the first


def center_of(cell):
    return cell[0] + 0.5, cell[1] + 0.5


# Routes for a point


@pytest.mark.parametrize("name", ROUTE_MAPS)
def test_route(measure, figures, name):
    map_ = load_map(name)
    grid = fm.Grid(map_.walkable)
    ends = [(center_of(start), center_of(goal)) for start, goal, _ in map_.queries]

    def find_routes():
        return [grid.find_route(start, goal).points for start, goal in ends]

    routes = measure(name, "find_route", find_routes, count=len(ends))

    closed = visibility.closed_elements(map_.walkable)
    for (start, goal), points in zip(ends, map(np.asarray, routes), strict=True):
        assert (tuple(points[0]), tuple(points[-1])) == (start, goal)
        half_cells = np.rint(2 * points).astype(int)
        assert np.abs(points - half_cells / 2).max() <= TOUCH, "bends away from any corner"
        assert visibility.are_clear(closed, half_cells[:-1], half_cells[1:]).all()

    lengths = np.array([oracle.length_of(points) for points in routes])
    shortest = visibility.shortest_lengths(map_.walkable, map_.queries)
    assert (lengths >= shortest - TOUCH).all()
    excess = 100 * (lengths[shortest > 0] / shortest[shortest > 0] - 1).clip(0)
    figures[name, "mean excess"], figures[name, "worst excess"] = excess.mean(), excess.max()


@pytest.mark.parametrize("name", ROUTE_MAPS)
def test_path_under_route(measure, name):
    map_ = load_map(name)
    grid = fm.Grid(map_.walkable)

    def find_paths():
        return [grid.find_path(start, goal).cells for start, goal, _ in map_.queries]

    paths = measure(name, "find_path", find_paths, count=len(map_.queries))
    oracle.check_paths(map_.walkable, map_.queries, paths)


def report_routes(figures):
    def slowdown(name):
        return figures[name, "find_route"] / figures[name, "find_path"]

    def row(name):
        return [
            name,
            *(number(figures[name, excess], "%") for excess in ("mean excess", "worst excess")),
            *(duration(figures[name, call]) for call in ("find_path", "find_route")),
            ratio(slowdown(name)),
        ]

    yield Table(
        "Routes",
        ["Map", "Mean excess", "Worst excess", "`find_path`", "`find_route`", "Ratio"],
        [*map(row, figures.subjects("find_route", "find_path"))],
        "Excess is the length over that of the true shortest route, from a visibility graph.",
    )
    means = [figures[name, "mean excess"] for name in ROUTE_MAPS]
    worsts = [figures[name, "worst excess"] for name in ROUTE_MAPS]
    yield Target("Route excess, mean", means, at_most=0.4, unit="%", summary=statistics.fmean)
    yield Target("Route excess, worst", worsts, at_most=5, unit="%")
    yield Target(
        "`find_route` over `find_path`, worst map", [*map(slowdown, ROUTE_MAPS)], at_most=3
    )


# Clicks on a painted mask


class Scene(Map):
    """A painted mask, and clicks on it by a character with a box."""

    def __init__(self):
        self.image = paint_mask(np.random.default_rng(SEED))
        super().__init__("mask", np.asarray(self.image.getchannel("A")) > 0.1 * 255)

    @cached_property
    def standing_room(self):
        """The pixels of the floor, and of the island, where the box fits with a pixel to spare."""
        regions = oracle.regions(ndimage.minimum_filter(self.walkable, (BOX[1] + 3, BOX[0] + 3)))
        return next(regions), next(regions)

    def clicks(self, kind):
        """Pairs of points: where the character stands, and where the player clicks."""
        random = np.random.default_rng(SEED)
        floor, island = self.standing_room
        targets = dict(zip(CLICKS, (floor, ~self.walkable, island), strict=True))[kind]

        def points_in(area):
            nodes = random.choice(np.flatnonzero(area), CLICK_COUNT)
            return [center_of(self.cell_of(node)) for node in nodes]

        return list(zip(points_in(floor), points_in(targets), strict=True))

    def box_slides_along(self, points):
        """Whether the box is clear of walls at every quarter pixel of the route."""
        distances = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        samples = np.append(np.arange(0, distances[-1], 0.25), distances)
        centers = np.column_stack([np.interp(samples, distances, axis) for axis in points.T])
        lows = np.floor(centers - np.divide(BOX, 2) + TOUCH).astype(int)
        highs = np.ceil(centers + np.divide(BOX, 2) - TOUCH).astype(int)
        return all(
            self.walkable[top:bottom, left:right].all()
            for left, top, right, bottom in np.hstack([lows, highs]).tolist()
        )


painted_scene = cache(Scene)


def route_clicks(grid, clicks):
    return [grid.find_route(start, click, box=BOX, nearest=True).points for start, click in clicks]


@pytest.mark.parametrize("kind", CLICKS)
def test_click(measure, kind):
    scene = painted_scene()
    grid, clicks = fm.load_mask(scene.image), scene.clicks(kind)
    routes = measure(kind, "click", lambda: route_clicks(grid, clicks), count=len(clicks))

    floor, _ = scene.standing_room
    distance_to_floor = ndimage.distance_transform_edt(~floor)
    for (start, click), points in zip(clicks, map(np.asarray, routes), strict=True):
        assert tuple(points[0]) == start
        assert scene.box_slides_along(points)
        # That distance is zero for a click on the floor, where the route must arrive exactly.
        assert math.dist(points[-1], click) <= distance_to_floor[int(click[1]), int(click[0])]


@pytest.mark.parametrize("kind", CLICKS)
def test_click_by_w9(measure, kind):
    """w9 has no box and no nearest point, so it gets an easier job: a point, told where to end."""
    scene = painted_scene()
    searcher = W9(scene)
    routes = route_clicks(fm.load_mask(scene.image), scene.clicks(kind))
    queries = [
        Query(tuple(map(int, points[0])), tuple(map(int, points[-1])), cost=None)
        for points in routes
    ]
    paths = searcher.timed_paths(measure, kind, queries)
    for query, cells in zip(queries, paths, strict=True):
        assert oracle.is_legal(scene.walkable, query, cells)


def test_flood(measure):
    """The yardstick for "a click floods nothing": one pass of scipy's region labelling."""
    scene = painted_scene()
    _, count = measure(scene.name, "flood", lambda: ndimage.label(scene.walkable))
    assert count == 2, "the mask should be a floor and an island"


def report_clicks(figures):
    def speedup(kind):
        return figures[kind, W9.name] / figures[kind, "click"]

    def in_floods(kind):
        return figures[kind, "click"] / figures["mask", "flood"]

    def row(kind):
        times = [duration(figures[kind, name]) for name in (W9.name, "click")]
        return [kind, *times, ratio(speedup(kind)), number(100 * in_floods(kind), "%")]

    yield Table(
        "Clicks on a 1920x1080 mask",
        ["Query", W9.name, "`find_route`", "Ratio", "Share of a flood"],
        [*map(row, figures.subjects("click"))],
        f"fastmove routes a {BOX[0]}x{BOX[1]} box to the nearest place it can reach. w9 routes a "
        "point, and is told that place. A flood is one `scipy.ndimage.label` of the mask.",
    )
    yield Target("A click against w9, worst kind", [*map(speedup, CLICKS)], at_least=50)
    yield Target("A click, in floods, worst kind", [*map(in_floods, CLICKS)], at_most=1, unit="")


# Flow fields

FIELD_RULES = ["always", "clear"]  # tcod's rule, for equal work, and the default


@pytest.mark.parametrize("rule", FIELD_RULES)
@pytest.mark.parametrize("name", FIELD_MAPS)
def test_flow_field(measure, name, rule):
    map_ = load_map(name)
    grid, goal = fm.Grid(map_.walkable, diagonals=rule), map_.queries[-1].goal
    distance = measure(name, f"field {rule}", lambda: grid.flow_field([goal]).distance)
    expected = oracle.distances_from(map_.walkable, goal, cut_corners=rule == "always")
    np.testing.assert_allclose(distance, expected, rtol=1e-6)


@pytest.mark.parametrize("name", FIELD_MAPS)
def test_flow_field_by_tcod(measure, name):
    tcod_path = require("tcod.path")
    map_ = load_map(name)
    cost, goal = map_.walkable.astype(np.int8), map_.queries[-1].goal

    def seeded_distances():
        distance = tcod_path.maxarray(cost.shape, np.int32)
        distance[goal[::-1]] = 0
        return distance

    def flood(distance):
        return tcod_path.dijkstra2d(distance, cost, TCOD_STRAIGHT, TCOD_DIAGONAL, out=distance)

    distance = measure(name, "dijkstra2d", flood, setup=seeded_distances)
    distance = np.where(distance == np.iinfo(np.int32).max, np.inf, distance / TCOD_STRAIGHT)
    expected = oracle.distances_from(map_.walkable, goal, cut_corners=True)
    np.testing.assert_allclose(distance, expected, rtol=1e-5)


def report_fields(figures):
    fields = [f"field {rule}" for rule in FIELD_RULES]

    def speedups(name):
        return [figures[name, "dijkstra2d"] / figures[name, field] for field in fields]

    def row(name):
        times = [duration(figures[name, each]) for each in ("dijkstra2d", *fields)]
        return [name, *times, *map(ratio, speedups(name))]

    rules = [f'`"{rule}"`' for rule in FIELD_RULES]
    yield Table(
        "Flow fields",
        ["Map", "tcod `dijkstra2d`", *rules, *(f"{rule} ratio" for rule in rules)],
        [*map(row, figures.subjects("dijkstra2d", *fields))],
        'Time to get every distance. tcod cuts corners, as `diagonals="always"` does.',
    )
    worst = [np.min(speedups(name)) for name in FIELD_MAPS]
    yield Target("`flow_field` against tcod, worst map and rule", worst, at_least=3)
    yield Target(f"`flow_field` against tcod, {LARGEST_MAP}", speedups(LARGEST_MAP), at_least=10)


# Ranges and batches


@pytest.mark.parametrize("side", RANGE_SIDES)
def test_reachable(measure, side):
    # Both maps are cut from one, so the areas are equal and only the size of the map differs.
    walkable = generators.scattered(max(RANGE_SIDES), np.random.default_rng(SEED))[:side, :side]
    start = (min(RANGE_SIDES) // 2,) * 2
    walkable[start] = True
    grid = fm.Grid(walkable)
    grid.reachable(start, RANGE_BUDGET)  # the first search of a grid allocates its scratch
    cells = measure(
        f"{side}x{side}", "reachable", lambda: grid.reachable(start, RANGE_BUDGET).cells
    )
    expected = np.argwhere(oracle.distances_from(walkable, start).T <= RANGE_BUDGET)
    assert sorted(np.asarray(cells).tolist()) == expected.tolist()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("size", BATCH_SIZES)
@pytest.mark.parametrize("name", [LARGEST_MAP])
def test_batch(measure, name, size, workers):
    map_ = load_map(name)
    grid, queries = fm.Grid(map_.walkable), map_.queries * (size // len(map_.queries))
    starts, goals, _ = map(np.array, zip(*queries, strict=True))

    def find_paths():
        return [path.cells for path in grid.find_paths(starts, goals, workers=workers)]

    paths = measure(batch_name(size, workers), "find_paths", find_paths, count=len(queries))
    distinct = len(map_.queries)
    oracle.check_paths(map_.walkable, map_.queries, paths[:distinct])
    assert all(map(np.array_equal, paths, paths[distinct:]))


def batch_name(size, workers):
    return f"{size:,} queries, workers={workers}"


def report_scaling(figures):
    yield Table(
        "Ranges and batches",
        ["Call", "Case", "Time per query"],
        [
            [f"`{call}`", case, duration(figures[case, call])]
            for call in ("reachable", "find_paths")
            for case in figures.subjects(call)
        ],
    )
    small, large = (figures[f"{side}x{side}", "reachable"] for side in RANGE_SIDES)
    alone, paired = (figures[batch_name(BATCH_SIZES[0], count), "find_paths"] for count in (1, 2))
    yield Target("`reachable`, 1024x1024 over 64x64", [large / small], at_most=2)
    yield Target(f"`find_paths` on {LARGEST_MAP}, 2 workers over 1", [alone / paired], at_least=1.6)


def report(figures):
    for section in report_routes, report_clicks, report_fields, report_scaling:
        yield from section(figures)
