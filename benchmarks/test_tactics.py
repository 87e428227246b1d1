"""What tactics games and roguelikes ask of a map: views, flee maps, stairs and hexes."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import fastmove as fm
from benchmarks import generators, oracle, visibility
from benchmarks.maps import SEED
from benchmarks.peers import require
from benchmarks.report import Table, Target, duration, ratio
from benchmarks.searchers import TCOD_DIAGONAL, TCOD_STRAIGHT
from benchmarks.timing import time_call

WIDTH, HEIGHT = 80, 50  # cells: a roguelike's screen
QUERY_COUNT = 40
RADIUS = 10
FLEE_FACTOR = -1.2  # times the distance from the threat, which makes far exits beat near corners
FLOORS, STAIRS_PER_FLOOR = 5, 3
HEX_SIDE = 256
HEX_RADIUS, HEX_WALL_SHARES = 40, (0, 0.02, 0.2)
FOG_SIDE, FOG_UNITS = 1024, 300
TCOD_UNREACHED = np.iinfo(np.int32).max

VIEW = f"View of radius {RADIUS}"
FOG = f"Fog for {FOG_UNITS} units"
FLEE = "Flee map"
STAIRS = "Five floors with stairs"
HEXES = "Hex path"
PEERS = {
    VIEW: ("tcod `compute_fov`", 2),
    FOG: ("tcod `compute_fov` on slices", 4),
    FLEE: ("tcod `dijkstra2d`", 2.5),
    STAIRS: ("tcod `CustomGraph`", 6),
    HEXES: ("w9-pathfinding", 10),
}  # and the least speed-up over each


def rubble(random, width=WIDTH, height=HEIGHT):
    """The largest region of a map with 20% walls."""
    return next(oracle.regions(random.random((height, width)) >= 0.2))


def open_cells(random, walkable, count):
    return [(x, y) for y, x in random.choice(np.argwhere(walkable), count, replace=False).tolist()]


def check_paths(graph, width, ends, paths):
    """Each path joins its ends by arcs of the graph, at the least cost."""
    for pair, cells in zip(ends, paths, strict=True):
        (start, goal), nodes = np.dot(pair, (1, width)), np.dot(cells, (1, width))
        steps = graph[nodes[:-1], nodes[1:]]
        assert (nodes[0], nodes[-1], steps.all()) == (start, goal, True)
        assert steps.sum() == pytest.approx(csgraph.dijkstra(graph, indices=start)[goal], rel=1e-5)


# Views


def window_round(viewer):
    """The slices that hold a viewer's range, and its (x, y) within them."""
    left, top = (max(each - RADIUS, 0) for each in viewer)
    x, y = viewer
    return np.s_[top : y + RADIUS + 1, left : x + RADIUS + 1], (x - left, y - top)


def in_sight(walkable, viewers):
    """The open cells in range that a line reaches from any of the viewers."""
    seen = np.zeros_like(walkable)
    for window, viewer in map(window_round, viewers):
        cells, closed = (
            np.argwhere(walkable[window].T),
            visibility.closed_elements(walkable[window]),
        )
        near = cells[((cells - viewer) ** 2).sum(axis=1) <= RADIUS**2]
        eyes = np.broadcast_to(viewer, near.shape)
        seen[window][*near.T[::-1]] |= visibility.are_clear(closed, 2 * eyes + 1, 2 * near + 1)
    return seen


def check_tcod_view(seen, expected):
    """tcod's walls are diamonds, so its shadows are a little narrower."""
    assert (seen & expected).sum() >= 0.9 * (seen | expected).sum()


@cache
def dungeon():
    """Rooms, where the viewers stand, and what each sees."""
    random = np.random.default_rng(SEED)
    walkable = generators.rooms(WIDTH, random, pitch=10, door=2)[:HEIGHT].copy()
    viewers = open_cells(random, walkable, QUERY_COUNT)
    return walkable, viewers, np.array([in_sight(walkable, [viewer]) for viewer in viewers])


def test_view(measure):
    walkable, viewers, expected = dungeon()
    grid = fm.Grid(walkable)

    def look():
        return [grid.field_of_view(viewer, RADIUS) for viewer in viewers]

    views = measure(VIEW, "fastmove", look, count=len(viewers))
    np.testing.assert_array_equal(views & walkable, expected)


def test_view_by_tcod(measure):
    compute_fov = require("tcod.map").compute_fov
    algorithm = require("tcod.constants").FOV_SYMMETRIC_SHADOWCAST
    walkable, viewers, expected = dungeon()

    def look():
        return [compute_fov(walkable, (y, x), RADIUS, True, algorithm) for x, y in viewers]

    check_tcod_view(measure(VIEW, "peer", look, count=len(viewers)) & walkable, expected)


@cache
def battlefield():
    """Rooms, where the units stand, and what they see between them."""
    random = np.random.default_rng(SEED)
    walkable = generators.rooms(FOG_SIDE, random, pitch=10, door=2)
    units = open_cells(random, walkable, FOG_UNITS)
    return walkable, units, in_sight(walkable, units)


def test_fog(measure):
    walkable, units, expected = battlefield()
    grid, seen = fm.Grid(walkable), np.zeros_like(walkable)

    def look():
        seen.fill(False)
        return grid.field_of_view(units, RADIUS, out=seen)

    np.testing.assert_array_equal(measure(FOG, "fastmove", look) & walkable, expected)


def test_fog_by_tcod(measure):
    compute_fov = require("tcod.map").compute_fov
    algorithm = require("tcod.constants").FOV_SYMMETRIC_SHADOWCAST
    walkable, units, expected = battlefield()
    seen = np.zeros_like(walkable)

    def look():
        seen.fill(False)
        for window, (x, y) in map(window_round, units):
            seen[window] |= compute_fov(walkable[window], (y, x), RADIUS, True, algorithm)
        return seen

    check_tcod_view(measure(FOG, "peer", look) & walkable, expected)


@pytest.mark.parametrize("wall_share", HEX_WALL_SHARES)
def test_hex_view(measure, wall_share):
    random = np.random.default_rng(SEED)
    walkable = random.random((HEX_SIDE, HEX_SIDE)) >= wall_share
    grid, viewers = fm.Grid(walkable, hex="odd-r"), open_cells(random, walkable, QUERY_COUNT)
    plain = fm.Grid(np.ones_like(walkable), hex="odd-r")

    def look():
        return [grid.field_of_view(viewer, HEX_RADIUS) for viewer in viewers]

    views = measure(f"{wall_share:.0%}", "hex view", look, count=len(viewers))
    for viewer, view in zip(viewers, views, strict=True):
        in_range = plain.reachable(viewer, HEX_RADIUS)
        expected = {cell for cell in in_range if grid.line_of_sight(viewer, cell)}
        assert set(map(tuple, np.argwhere((view & walkable).T).tolist())) == expected


# Flee maps


@cache
def chase():
    """A map, the value of each cell, and the least of a value plus the cost of getting to it."""
    random = np.random.default_rng(SEED)
    walkable = rubble(random)
    [threat] = open_cells(random, walkable, 1)
    distance = oracle.distances_from(walkable, threat, cut_corners=True)
    values = np.where(walkable, FLEE_FACTOR * distance, np.inf)
    # One more node leads to every cell, at that cell's value made positive.
    shift = 1 - values.min()
    source = sparse.csr_array(np.where(walkable, values + shift, 0).reshape(1, -1))
    graph = sparse.vstack([oracle.step_graph(walkable, cut_corners=True), source]).tocsr()
    graph.resize(walkable.size + 1, walkable.size + 1)
    expected = csgraph.dijkstra(graph, indices=walkable.size)[:-1] - shift
    return walkable, values, expected.reshape(walkable.shape)


def test_flee_map(measure):
    walkable, values, expected = chase()
    grid = fm.Grid(walkable, diagonals="always")
    distance = measure(FLEE, "fastmove", lambda: grid.flow_field(walkable, values=values).distance)
    np.testing.assert_allclose(distance, expected, atol=1e-4)


def test_flee_map_by_tcod(measure):
    dijkstra2d = require("tcod.path").dijkstra2d
    walkable, values, expected = chase()
    cost = walkable.astype(np.int8)
    seeds = np.where(walkable, np.rint(values * TCOD_STRAIGHT), TCOD_UNREACHED).astype(np.int32)

    def flood():
        distance = seeds.copy()
        return dijkstra2d(distance, cost, TCOD_STRAIGHT, TCOD_DIAGONAL, out=distance)

    distance = measure(FLEE, "peer", flood) / TCOD_STRAIGHT
    np.testing.assert_allclose(distance[walkable], expected[walkable], atol=0.01)


# Floors and stairs


class Tower:
    """Floors indexed [floor, y, x], and the same side by side with a wall after each."""

    def __init__(self):
        random = np.random.default_rng(SEED)
        self.floors = np.array([rubble(random) for _ in range(FLOORS)])
        self.walkable = np.hstack(np.pad(self.floors, [(0, 0), (0, 0), (0, 1)]))
        self.width = self.walkable.shape[1]
        self.stairs = [
            (floor, y, x)
            for floor, (lower, upper) in enumerate(pairwise(self.floors))
            for x, y in open_cells(random, lower & upper, STAIRS_PER_FLOOR)
        ]
        self.feet = [self.cell_of(*place) for place in self.stairs]
        self.heads = [self.cell_of(floor + 1, y, x) for floor, y, x in self.stairs]
        cells = open_cells(random, self.walkable, 2 * QUERY_COUNT)
        self.ends = list(zip(cells[::2], cells[1::2], strict=True))

    @staticmethod
    def cell_of(floor, y, x):
        return floor * (WIDTH + 1) + x, y

    @staticmethod
    def place_of(cell):
        floor, x = divmod(cell[0], WIDTH + 1)
        return floor, cell[1], x

    def check(self, paths):
        graph = oracle.step_graph(self.walkable, cut_corners=True).tolil()
        feet, heads = np.dot([self.feet, self.heads], (1, self.width))
        graph[feet, heads] = graph[heads, feet] = 1
        check_paths(graph.tocsr(), self.width, self.ends, paths)


def test_stairs(measure):
    tower = Tower()
    grid = fm.Grid(tower.walkable, diagonals="always")
    grid.set_link(tower.feet, tower.heads)

    def find_paths():
        return [grid.find_path(start, goal).cells for start, goal in tower.ends]

    tower.check(measure(STAIRS, "fastmove", find_paths, count=len(tower.ends)))


def test_stairs_by_tcod(measure):
    tcod_path, tower = require("tcod.path"), Tower()
    cost, graph = tower.floors.astype(np.int8), tcod_path.CustomGraph(tower.floors.shape)
    straight, diagonal = TCOD_STRAIGHT, TCOD_DIAGONAL
    edge_row = [diagonal, straight, diagonal]
    graph.add_edges(edge_map=[edge_row, [straight, 0, straight], edge_row], cost=cost)
    feet = np.zeros_like(cost)
    feet[tuple(np.transpose(tower.stairs))] = 1
    graph.add_edge((1, 0, 0), straight, cost=cost, condition=feet)
    graph.add_edge((-1, 0, 0), straight, cost=cost, condition=np.roll(feet, 1, axis=0))
    graph.set_heuristic(cardinal=straight, diagonal=diagonal, z=straight)
    finder = tcod_path.Pathfinder(graph)
    ends = [(tower.place_of(start), tower.place_of(goal)) for start, goal in tower.ends]

    def find_paths():
        paths = []
        for start, goal in ends:
            finder.clear()
            finder.add_root(start)
            paths.append(finder.path_to(goal))
        return paths

    paths = measure(STAIRS, "peer", find_paths, count=len(ends))
    tower.check([[tower.cell_of(*place) for place in path] for path in paths])


# Hexes


@cache
def hex_map():
    """A map whose odd rows are shifted right, the graph of its steps, and the ends of paths."""
    random = np.random.default_rng(SEED)
    walkable = rubble(random, HEX_SIDE, HEX_SIDE)
    cells = open_cells(random, walkable, 2 * QUERY_COUNT)
    return walkable, oracle.hex_graph(walkable), list(zip(cells[::2], cells[1::2], strict=True))


def test_hexes(measure):
    walkable, graph, ends = hex_map()
    grid = fm.Grid(walkable, hex="odd-r")

    def find_paths():
        return [grid.find_path(start, goal).cells for start, goal in ends]

    check_paths(graph, HEX_SIDE, ends, measure(HEXES, "fastmove", find_paths, count=len(ends)))


def test_hexes_by_w9(measure):
    environments, finders = require("w9_pathfinding.envs"), require("w9_pathfinding.pf")
    walkable, graph, ends = hex_map()
    weights = np.where(walkable, 1.0, -1.0).tolist()
    grid = environments.HexGrid(weights, layout=environments.HexLayout.odd_r)

    def find_paths(finder):
        return [finder.find_path(start, goal) for start, goal in ends]

    candidates = finders.AStar(grid), finders.BiAStar(grid), finders.BiBFS(grid)
    quickest = min(candidates, key=lambda finder: time_call(find_paths, finder))
    paths = measure(HEXES, "peer", lambda: find_paths(quickest), count=len(ends))
    check_paths(graph, HEX_SIDE, ends, paths)


def report(figures):
    def speedup(task):
        return figures[task, "peer"] / figures[task, "fastmove"]

    def row(task):
        times = [duration(figures[task, name]) for name in ("peer", "fastmove")]
        return [task, PEERS[task][0], *times, ratio(speedup(task))]

    yield Table(
        "Tactics",
        ["Task", "Peer", "Its time", "fastmove", "Ratio"],
        [*map(row, figures.subjects("fastmove"))],
        f"Views are in {WIDTH}x{HEIGHT} rooms, and fog in {FOG_SIDE}x{FOG_SIDE} rooms at the same "
        f"radius. The other maps have 20% walls: {WIDTH}x{HEIGHT} for the flee map and each floor, "
        f"and {HEX_SIDE}x{HEX_SIDE} for hexes. No grid is prepared.",
    )
    yield Table(
        "Views on hexes",
        ["Walls", f"A view of radius {HEX_RADIUS}"],
        [[share, duration(figures[share, "hex view"])] for share in figures.subjects("hex view")],
        f"The map is {HEX_SIDE}x{HEX_SIDE}, with walls scattered at random.",
    )
    for task, (peer, least) in PEERS.items():
        yield Target(f"{task}, against {peer}", [speedup(task)], at_least=least)
