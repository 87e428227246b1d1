"""Every library's search behind one interface, each called in its quickest public way.

Only `search` is timed. It loops over the queries itself, so that no wrapper is charged to a
call that takes a microsecond. Building the map and converting coordinates happen outside it.
"""

import math

import numpy as np

import fastmove as fm
from benchmarks import oracle
from benchmarks.peers import require
from benchmarks.timing import time_call

# tcod's graphs take whole costs. This ratio is sqrt(2) to two parts in a million.
TCOD_STRAIGHT, TCOD_DIAGONAL = 408, 577
PREPARED_OVER_DEFAULT = 1.1  # the most that `prepare()` may slow the searches of any map


class Searcher:
    """Subclasses are built from a `Map`, and have a `name` and `search(requests)`."""

    def request(self, query):
        """The start and goal, as this library takes them."""
        return query.start, query.goal

    def cells(self, query, answer):
        """The library's answer as (x, y) cells from start to goal; empty if it found no path."""
        return answer

    def timed_paths(self, measure, subject, queries, **options):
        """Measure the mean time of a query, and return the paths."""
        requests = [self.request(query) for query in queries]
        # A first search builds whatever is lazy, and makes an unreachable query a repeated one.
        self.search(requests[:1])
        answers = measure(
            subject, self.name, lambda: self.search(requests), count=len(queries), **options
        )
        return list(map(self.cells, queries, answers))


class Default(Searcher):
    name = "default"

    def __init__(self, map_):
        self.grid = fm.Grid(map_.walkable)

    def search(self, requests):
        grid = self.grid
        return [grid.find_path(start, goal).cells for start, goal in requests]


class Astar(Default):
    name = "astar"

    def search(self, requests):
        grid = self.grid
        return [grid.find_path(start, goal, method="astar").cells for start, goal in requests]


class Prepared(Default):
    name = "prepared"

    def __init__(self, map_):
        super().__init__(map_)
        self.grid.prepare()


class RowMajorSearcher(Searcher):
    """For libraries whose cells are (y, x)."""

    def request(self, query):
        return query.start[::-1], query.goal[::-1]

    def cells(self, query, answer):
        return [] if answer is None else answer[:, ::-1]


class NanoAstar(RowMajorSearcher):
    name = "nano-astar"

    def __init__(self, map_):
        self.astar = require("nano_astar").astar
        # Any other type or layout would be converted on every call.
        self.walls = np.ascontiguousarray(~map_.walkable, np.uint8)

    def search(self, requests):
        astar, walls = self.astar, self.walls
        return [astar(walls, start, goal) for start, goal in requests]

    def cells(self, query, answer):
        return super().cells(query, answer and answer[0])


def w9_grid(walkable, costs=1.0, *, four_way=False):
    environments = require("w9_pathfinding.envs")
    rules = environments.DiagonalMovement
    return environments.Grid(
        np.where(walkable, costs, -1.0).tolist(),
        diagonal_movement=rules.never if four_way else rules.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )


def quickest_w9_finder(graph, names, ends):
    def trial(finder):
        return sum(time_call(finder.find_path, start, goal) for start, goal in ends)

    return min((getattr(require("w9_pathfinding.pf"), name)(graph) for name in names), key=trial)


class W9(Searcher):
    """Whichever of w9's optimal finders is quickest on the map: A* loses in narrow mazes."""

    name = "w9-pathfinding"
    finder_names = ("AStar", "BiAStar", "BiDijkstra")

    def __init__(self, map_):
        sample = [query[:2] for query in map_.queries[2::5]]
        self.finder = quickest_w9_finder(w9_grid(map_.walkable), self.finder_names, sample)

    def search(self, requests):
        finder = self.finder
        return [finder.find_path(start, goal) for start, goal in requests]


class W9Astar(W9):
    name = "w9 AStar"
    finder_names = ("AStar",)


class W9Bidirectional(W9):
    name = "w9 BiAStar"
    finder_names = ("BiAStar",)


class Tcod(Searcher):
    """`tcod.path.AStar`, which cuts corners."""

    name = "tcod"

    def __init__(self, map_):
        cost = map_.walkable.astype(np.int8).T
        self.astar = require("tcod.path").AStar(cost, diagonal=math.sqrt(2))

    def search(self, requests):
        astar = self.astar
        return [astar.get_path(*start, *goal) for start, goal in requests]

    def cells(self, query, answer):
        return [query.start, *answer]


class TcodGraph(RowMajorSearcher):
    """`tcod.path.Pathfinder`, taught the movement rule by a condition on each diagonal."""

    name = "tcod CustomGraph"

    def __init__(self, map_):
        tcod_path = require("tcod.path")
        cost = map_.walkable.astype(np.int8)
        graph = tcod_path.CustomGraph(cost.shape)
        for dx, dy in oracle.STEPS:
            if dx and dy:
                legal = oracle.step_origins(map_.walkable, dx, dy).astype(np.int8)
                graph.add_edge((dy, dx), TCOD_DIAGONAL, cost=cost, condition=legal)
            else:
                graph.add_edge((dy, dx), TCOD_STRAIGHT, cost=cost)
        graph.set_heuristic(cardinal=TCOD_STRAIGHT, diagonal=TCOD_DIAGONAL)
        self.finder = tcod_path.Pathfinder(graph)

    def search(self, requests):
        answers = []
        for start, goal in requests:
            self.finder.clear()
            self.finder.add_root(start)
            answers.append(self.finder.path_to(goal))
        return answers


class Pyastar2d(RowMajorSearcher):
    """Cuts corners, and charges a diagonal step as a straight one. Neither can be changed."""

    name = "pyastar2d"

    def __init__(self, map_):
        self.astar_path = require("pyastar2d").astar_path
        self.weights = np.where(map_.walkable, 1, np.inf).astype(np.float32)

    def search(self, requests):
        astar_path, weights = self.astar_path, self.weights
        return [astar_path(weights, start, goal, allow_diagonal=True) for start, goal in requests]


class Pathfinding(Searcher):
    """Pure Python. `find_path` resets every node of the map, which counts as part of a query."""

    name = "pathfinding"

    def __init__(self, map_):
        rules = require("pathfinding.core.diagonal_movement").DiagonalMovement
        self.grid = require("pathfinding.core.grid").Grid(matrix=map_.walkable.astype(int).tolist())
        self.finder = require("pathfinding.finder.a_star").AStarFinder(
            diagonal_movement=rules.only_when_no_obstacle
        )

    def request(self, query):
        return self.grid.node(*query.start), self.grid.node(*query.goal)

    def search(self, requests):
        finder, grid = self.finder, self.grid
        return [finder.find_path(start, goal, grid) for start, goal in requests]

    def cells(self, query, answer):
        nodes, _ = answer
        return [(node.x, node.y) for node in nodes]


def peer_time(figures, subject):
    """The time to beat: that of the faster of the two peers that share the movement rule."""
    # Unlike min, this gives NaN when either is missing, rather than a flattering ratio.
    return np.minimum(figures[subject, NanoAstar.name], figures[subject, W9.name])
