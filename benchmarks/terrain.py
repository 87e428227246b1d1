"""Maps with costs, and queries on them whose answers come from scipy."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph

import fastmove as fm
from benchmarks import oracle
from benchmarks.maps import GENERATED_STARTS, MOVING_AI, QUERY_COUNT, SEED, load_map

PATCH, PATCH_COSTS = 16, (1, 1, 2, 3, 5)  # the side of a patch of ground, and what it may cost
PRECISION = 1e-5  # as documented for maps with costs
LINK_COST = 1.0


def patchy(shape, random):
    patches = random.choice(PATCH_COSTS, [side // PATCH + 1 for side in shape])
    return patches.repeat(PATCH, 0).repeat(PATCH, 1)[: shape[0], : shape[1]].astype(float)


def smooth(shape, random):
    """Hills: filtered noise at two scales, from 1 to 10."""
    coarse, fine = (ndimage.gaussian_filter(random.normal(size=shape), sigma) for sigma in (12, 3))
    noise = coarse / coarse.std() + fine / fine.std() / 2
    return 1 + 9 * (noise - noise.min()) / np.ptp(noise)


def white(shape, random):
    return random.uniform(1, 10, shape)


def uniform(shape, random):
    return np.ones(shape)


ROOMS, TOWN, CAVES, MAZE, SCATTERED, CITY = (
    ("8room_000", "Berlin_0_256", "brc202d", "maze512-1-0", "random512-10-0", "Paris_1_1024")
    if MOVING_AI
    else ("rooms_512", "open_256", "maze_512", "narrow_maze_512", "random_512", "city_1024")
)
# Each is a map's name, or the side of an open one, and a kind of ground.
PATCHY = [(name, patchy) for name in (ROOMS, TOWN, CAVES, MAZE, SCATTERED)]
WEIGHTED = [
    *PATCHY,
    (512, patchy),
    (CITY, patchy),
    *((walls, smooth) for walls in (256, 512, 1024, TOWN, SCATTERED)),
    (512, white),
]


def name_of(spec):
    walls, ground = spec
    return f"{f'Open {walls}' if isinstance(walls, int) else walls}, {ground.__name__}"


def no_pairs():
    return np.empty((0, 2, 2), int)


@dataclass(eq=False)
class Terrain:
    """`walkable` and `costs` are indexed [y, x], and `ends` are (start, goal) pairs.

    `fences` and `links` are pairs of cells, and work both ways. Hexes have odd rows shifted right.
    """

    walkable: np.ndarray
    costs: np.ndarray
    ends: list
    four_way: bool = False
    hexes: bool = False
    fences: np.ndarray = field(default_factory=no_pairs)
    links: np.ndarray = field(default_factory=no_pairs)

    def grid(self, *, prepared=False):
        rule = "never" if self.four_way else "clear"
        moves = {"hex": "odd-r"} if self.hexes else {"diagonals": rule}
        grid = fm.Grid(self.walkable, cost=self.costs, **moves)
        grid.set_step(self.fences[:, 0], self.fences[:, 1], False)
        grid.set_link(self.links[:, 0], self.links[:, 1], LINK_COST)
        if prepared:
            grid.prepare()
        return grid

    @cached_property
    def graph(self):
        graph = (oracle.hex_graph if self.hexes else oracle.step_graph)(self.walkable)
        if self.four_way:
            graph.data[graph.data > 1] = np.inf
        graph.data *= self.costs.flat[graph.indices]
        oracle.close_steps(graph, self.walkable.shape[1], self.nodes(self.fences))
        if len(self.links):
            return oracle.with_links(graph, self.nodes(self.links), LINK_COST)
        return graph

    @cached_property
    def optimal(self):
        costs = {}
        for start in {start for start, _ in self.ends}:
            distances = self.distances_from(start)
            costs |= {(start, goal): distances[goal[::-1]] for _, goal in self.ends}
        return [costs[ends] for ends in self.ends]

    def nodes(self, cells):
        return np.dot(cells, (1, self.walkable.shape[1]))

    def distances_from(self, start):
        distances = csgraph.dijkstra(self.graph, indices=self.nodes(start))
        return distances.reshape(self.walkable.shape)

    def distances_to(self, goal):
        distances = csgraph.dijkstra(self.graph.T, indices=self.nodes(goal))
        return distances.reshape(self.walkable.shape)

    def check(self, paths):
        for (start, goal), optimal, cells in zip(self.ends, self.optimal, paths, strict=True):
            if np.isinf(optimal):
                assert len(cells) == 0
                continue
            nodes = self.nodes(np.asarray(cells))
            steps = self.graph[nodes[:-1], nodes[1:]]
            assert (tuple(cells[0]), tuple(cells[-1])) == (start, goal)
            assert (steps > 0).all()
            assert steps.sum() == pytest.approx(optimal, rel=PRECISION)

    def time_paths(self, measure, subject, name, grid, **options):
        """Measure the mean time of a query, and check the paths."""

        def search():
            return [grid.find_path(start, goal, **options).cells for start, goal in self.ends]

        self.check(measure(subject, name, search, count=len(self.ends)))

    def with_ends(self, ends):
        return replace(self, ends=ends)

    def as_edited(self, grid):
        """The same queries on a grid as it is now."""
        return Terrain(grid.to_array(), grid.cost_array(), self.ends)

    def random_edit(self, grid, random, kind):
        """A call that closes an open cell, opens a wall, or raises or cheapens an open cell."""
        spared = {cell for ends in self.ends for cell in ends}
        height, width = self.walkable.shape
        for x, y in random.integers((width, height), size=(2000, 2)).tolist():
            cell, cost = (x, y), grid.cost_at((x, y))
            if cell in spared or grid.is_walkable(cell) == (kind == "open"):
                continue
            if kind == "close" and grid.would_disconnect(cell, spared, self.ends[0][0]):
                continue  # a query with no answer would cost nothing
            if kind in ("open", "close"):
                return lambda cell=cell: grid.set_walkable(cell, kind == "open")
            if kind == "raise" or cost > 1:
                cost = cost + 4 if kind == "raise" else 1
                return lambda cell=cell, cost=cost: grid.set_cost(cell, cost)
        return self.random_edit(grid, random, "cheapen" if kind == "open" else "raise")  # no walls


@cache
def load_terrain(spec, *, four_way=False):
    walls, ground = spec
    random = np.random.default_rng(SEED)
    if isinstance(walls, int):
        walkable = np.ones((walls, walls), bool)
        cells = [tuple(cell) for cell in random.integers(walls, size=(2 * QUERY_COUNT, 2)).tolist()]
        ends = [(cells[n % GENERATED_STARTS], cells[-1 - n]) for n in range(QUERY_COUNT)]
    else:
        walkable, ends = load_map(walls).walkable, [query[:2] for query in load_map(walls).queries]
    costs = ground(walkable.shape, np.random.default_rng(SEED))
    return Terrain(walkable, costs, ends, four_way=four_way)
