"""Routes never cross a thin wall, and take no link."""

import math
from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

from tests.paths.graph import SQUARE_SIDES, dijkstra, evolving_graphs, open_grid

ROUNDING = 1e-7  # cells of overlap that do not count
SKIN = 2e-3  # cells: a route may stand this far off a wall
BOXES = [(0, 0), (0, 0), (0.3, 0.3), (0.8, 0.5), (1, 1), (0.5, 1.5), (1.5, 1), (2, 2), (2.25, 0.3)]
seeds = pytest.mark.parametrize("seed", range(4))


class Obstacles:
    """What a box must not meet, on a grid whose cells are 1 by 1. A point may not touch a wall."""

    def __init__(self, graph, box):
        self.graph, self.half = graph, np.divide(box, 2)
        border = product(range(-1, graph.width + 1), range(-1, graph.height + 1))
        solid = np.array(sorted(set(border) - graph.open))
        sides = np.reshape(sorted(graph.closed), (-1, 2, 2))
        reach, thin_reach = self.half - ROUNDING, np.maximum(self.half - ROUNDING, 0)
        self.lows = np.vstack([solid - reach, sides.max(axis=1) - thin_reach])
        self.highs = np.vstack([solid + 1 + reach, sides.min(axis=1) + 1 + thin_reach])
        self.span = [max(1, math.ceil(side)) for side in box]

    def slides(self, first, last):
        way = np.subtract(last, first)
        times = (np.array([self.lows, self.highs]) - first) / np.where(way == 0, 1e-30, way)
        enters, leaves = times.min(axis=0).max(axis=1), times.max(axis=0).min(axis=1)
        return not (np.maximum(enters, 0) <= np.minimum(leaves, 1)).any()

    def fits(self, point):
        return self.slides(point, point)

    def window_at(self, point):
        return tuple(np.floor(point - self.half + ROUNDING).astype(int).tolist())

    def windows_in_reach(self, point):
        """The top left cells of the smallest blocks that hold the box, and that it can get to."""
        graph, arcs = self.graph, defaultdict(list)
        for (x, y), (dx, dy) in product(graph.open, [(1, 0), (0, 1)]):
            if graph.holds(graph.window((x, y), self.span[0] + dx, self.span[1] + dy)):
                arcs[x, y].append(((x + dx, y + dy), 1))
                arcs[x + dx, y + dy].append(((x, y), 1))
        return dijkstra(arcs, {self.window_at(point): 0})

    def random_point(self, random, tries):
        for _ in range(tries):
            x, y = random.choice(self.graph.cells())
            snug = np.divide(self.span, 2)
            point = np.add((x, y), random.choice([snug, (random.random(), random.random())]))
            if self.fits(point):
                break
        return tuple(point.tolist())


def scenes(random, count):
    for graph, grid in evolving_graphs(random, count, rounds=3, hexes=False, largest=10):
        box = random.choice(BOXES)
        yield Obstacles(graph, box), grid, box


@seeds
def test_a_route_is_clear_and_is_found_if_there_is_one(random, seed):
    for obstacles, grid, box in scenes(random, 25):
        start = obstacles.random_point(random, 20)
        region = obstacles.windows_in_reach(start) if obstacles.fits(start) else {}
        for _ in range(5):
            goal = obstacles.random_point(random, random.choice([1, 20]))
            route = grid.find_route(start, goal, box=box)
            assert route.found == (obstacles.fits(goal) and obstacles.window_at(goal) in region)
            assert grid.is_valid(route) == route.found
            assert all(obstacles.slides(*pair) for pair in pairwise(route))
            if route:
                assert (route[0], route[-1]) == (start, goal)
            if not obstacles.slides(start, goal) and box != (0, 0):
                assert not grid.is_valid([start, goal], box=box)


@seeds
def test_nearest_stays_on_its_side_of_a_wall(random, seed):
    for obstacles, grid, box in scenes(random, 20):
        start, goal = (obstacles.random_point(random, random.choice([1, 20])) for _ in range(2))
        route = grid.find_route(start, goal, box=box, nearest=True)
        if obstacles.fits(start):
            assert route[0] == start
        if not route:
            continue
        assert all(map(obstacles.fits, route))
        assert all(obstacles.slides(*pair) for pair in pairwise(route))
        assert grid.is_valid(route)
        windows = np.array(list(obstacles.windows_in_reach(route[0])))
        closest = np.clip(goal, windows + obstacles.half, windows + obstacles.span - obstacles.half)
        assert math.dist(route[-1], goal) <= np.linalg.norm(closest - goal, axis=1).min() + SKIN


def fenced(height, **options):
    """6 by 4 cells, with a fence down from the top between columns 2 and 3."""
    return open_grid(6, 4, walls=[((2, y), (3, y)) for y in range(height)], **options)


@pytest.mark.parametrize("ends", [[(0.5, 2), (5.5, 2)], [(2.5, 1.5), (3.5, 2.5)], [(1, 0), (5, 0)]])
def test_a_point_does_not_slip_through_a_joint(ends):
    assert not fenced(4).find_route(*ends)
    assert not fenced(4).is_valid(ends, box=(0, 0))


@pytest.mark.parametrize("box", [(0, 0), (8, 4)])
def test_a_route_is_taut_round_the_end_of_a_fence(box):
    grid = fenced(3, cell_size=(16, 8), origin=(-48, 100))
    route = grid.find_route((-24, 104), (24, 104), box=box)
    taut = box[0] + 2 * math.hypot(24 - box[0] / 2, 20 + box[1] / 2)
    assert route.length == pytest.approx(taut, abs=0.1)


def test_a_route_takes_no_link_and_no_cliff():
    grid = fenced(4)
    grid.set_link((0, 0), (5, 0))
    grid.set_step((2, 1), (3, 1), True, both_ways=False)
    assert not grid.find_route((0.5, 0.5), (5.5, 0.5))
    grid.set_step((3, 1), (2, 1), True, both_ways=False)
    route = grid.find_route((0.5, 1.5), (5.5, 1.5))
    assert route.length == 5
    grid.set_step((3, 1), (2, 1), False, both_ways=False)
    assert not grid.is_valid(route)


@seeds
def test_a_point_on_a_border_between_cells_keeps_out_of_a_pen(random, seed):
    for _ in range(25):
        grid = open_grid(8, 8)
        pen = set(product(range(2, 6), repeat=2))
        for (x, y), (dx, dy) in product(pen, SQUARE_SIDES):
            if (x + dx, y + dy) not in pen or random.random() < 0.1:
                grid.set_step((x, y), (x + dx, y + dy), False)
        for _ in range(40):
            start, goal = np.reshape([random.randrange(17) / 2 for _ in range(4)], (2, 2))
            route = grid.find_route(start, goal, nearest=random.random() < 0.5)
            assert grid.is_valid(route) == bool(route)
            points = [point for pair in pairwise(route) for point in np.linspace(*pair, 20)]
            depths = 2 - abs(np.reshape(points, (-1, 2)) - 4).max(axis=1)
            assert (depths >= -ROUNDING).all() or (depths <= ROUNDING).all()
            if min(abs(start - 4).max(), abs(goal - 4).max()) > 2 and max(*start, *goal) < 8:
                assert route.found
