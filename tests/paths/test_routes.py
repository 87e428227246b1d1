"""Routes, against exact geometry."""

import math
import pickle
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import ascii_grid
from tests.paths.worlds import evolving

ROUNDING = Fraction(1, 10**8)  # cells of overlap that do not count
SKIN = 1e-3  # cells: a bend is this close to its corner


class Geometry:
    """A box among the walls of a model, in cell units and exact fractions."""

    def __init__(self, model, grid, box):
        self.model, self.grid = model, grid
        self.half = [Fraction(box[axis]) / Fraction(grid.cell_size[axis]) / 2 for axis in (0, 1)]
        border = product(range(-1, model.width + 1), range(-1, model.height + 1))
        self.walls = set(border) - model.open

    def local(self, point):
        origin, size = self.grid.origin, self.grid.cell_size
        return [(Fraction(point[i]) - Fraction(origin[i])) / Fraction(size[i]) for i in (0, 1)]

    def fits(self, point):
        def covered(center, half):
            first = math.floor(center - half + ROUNDING)
            return range(first, max(first + 1, math.ceil(center + half - ROUNDING)))

        return set(product(*map(covered, self.local(point), self.half))) <= self.model.open

    def slides(self, first, last):
        ends = list(zip(self.local(first), self.local(last), self.half, strict=True))
        near = [range(int(min(a, b) - half) - 1, int(max(a, b) + half) + 1) for a, b, half in ends]
        for wall in self.walls.intersection(product(*near)):
            enters, leaves = Fraction(0), Fraction(1)
            for edge, (a, b, half) in zip(wall, ends, strict=True):
                low, high = edge - half + ROUNDING, edge + 1 + half - ROUNDING
                if a != b:
                    times = sorted([(low - a) / (b - a), (high - a) / (b - a)])
                    enters, leaves = max(enters, times[0]), min(leaves, times[1])
                elif not low < a < high:
                    leaves = -1
            if enters < leaves:
                return False
        return True

    def is_at_a_corner(self, point):
        center = self.local(point)
        return any(
            all(
                min(
                    abs(center[i] + self.half[i] - wall[i]),
                    abs(center[i] - self.half[i] - wall[i] - 1),
                )
                < SKIN
                for i in (0, 1)
            )
            for wall in self.walls
        )

    def lattice(self):
        """Points where the box fits, a quarter of a cell apart."""
        (x, y), (width, height) = self.grid.origin, self.grid.cell_size
        points = {
            (i, j): (x + width * (i / 4 + self.half[0]), y + height * (j / 4 + self.half[1]))
            for i, j in product(range(4 * self.model.width), range(4 * self.model.height))
        }
        return {key: point for key, point in points.items() if self.fits(point)}

    def windows(self):
        """The model of where the smallest block of cells that holds the box is open."""
        width, height = (max(1, math.ceil(2 * half - ROUNDING)) for half in self.half)
        model = self.model.seen_by(1)
        model.diagonals = "clear"
        model.open = {
            (x, y)
            for x, y in model.open
            if set(product(range(x, x + width), range(y, y + height))) <= self.model.open
        }
        return model

    def window_at(self, point):
        return tuple(
            math.floor(center - half + ROUNDING)
            for center, half in zip(self.local(point), self.half, strict=True)
        )


def scenes(random, **options):
    for model, plain in evolving(random, rounds=2, largest=14, **options):
        size = random.choice([(1, 1), (16, 16), (0.1, 0.7), (3, 2)])
        grid = model.grid(cell_size=size, origin=random.choice([(0, 0), (-20.5, 1000)]))
        if plain.prepared:
            grid.prepare()
        cells = [random.choice([0, 0, 0.3, 1, 1, 1.5, 2, 2.25]) for _ in size]
        box = random.choice([(0, 0), (cells[0] * size[0], cells[1] * size[1])])
        yield Geometry(model, grid, box), box


def random_point(random, geometry):
    """Mostly one where the box fits, and often exactly on a cell's edge or centre."""
    model, grid = geometry.model, geometry.grid
    for _ in range(random.choice([1, 30, 30])):
        cells = random.uniform(-1, model.width + 1), random.uniform(-1, model.height + 1)
        cells = random.choice([cells, np.round(np.multiply(cells, 2)) / 2])
        point = tuple((grid.origin + np.multiply(cells, grid.cell_size)).tolist())
        if geometry.fits(point):
            break
    return point


@pytest.mark.parametrize("seed", range(10))
def test_a_box_slides_along_its_route(random, seed):
    for _ in range(12):
        for geometry, box in scenes(random):
            grid, windows = geometry.grid, geometry.windows()
            for _ in range(4):
                start, goal = random_point(random, geometry), random_point(random, geometry)
                route = grid.find_route(start, goal, box=box)
                joined = geometry.window_at(goal) in windows.distances(geometry.window_at(start))
                assert route.found == (geometry.fits(start) and geometry.fits(goal) and joined)
                assert grid.is_valid(route) == route.found == bool(route)
                if not route:
                    continue
                points = list(route)
                assert (points[0], points[-1]) == (start, goal)
                assert route.length == pytest.approx(sum(map(math.dist, points, points[1:])))
                for first, last in pairwise(points):
                    assert geometry.slides(first, last)
                    between = np.add(first, random.random() * np.subtract(last, first))
                    assert grid.find_route(between, goal, box=box).found
                    assert grid.find_route(last, goal, box=box).found
                if (grid.cost_array() == 1).all():
                    assert all(map(geometry.is_at_a_corner, points[1:-1]))


def cost_along(model, points):
    """By the midpoint rule, between the places where a segment meets the edges of cells."""
    total = 0
    for first, last in pairwise(np.array(points, dtype=float)):
        times = {0, 1}
        for a, b in zip(first, last, strict=True):
            times |= {
                (edge - a) / (b - a) for edge in range(int(min(a, b)) + 1, math.ceil(max(a, b)))
            }
        for early, late in pairwise(sorted(times)):
            x, y = first + (early + late) / 2 * (last - first)
            total += (late - early) * math.dist(first, last) * model.costs.get((int(x), int(y)), 1)
    return total


@pytest.mark.parametrize("seed", range(5))
def test_a_route_is_no_longer_or_dearer_than_its_path(random, seed):
    for _ in range(25):
        for model, _ in evolving(random, rounds=3, largest=20):
            model.diagonals, cells = "clear", sorted(model.open) or model.cells()
            grid, start, goal = model.grid(), random.choice(cells), random.choice(cells)
            centers = [grid.center_of(cell) for cell in grid.find_path(start, goal)]
            route = grid.find_route(grid.center_of(start), grid.center_of(goal))
            assert bool(route) == bool(centers)
            if route:
                assert route.length <= sum(map(math.dist, centers, centers[1:])) + 1e-9
                assert cost_along(model, list(route)) <= cost_along(model, centers) * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_nearest_is_no_farther_than_any_point_in_reach(random, seed):
    for _ in range(6):
        for geometry, box in scenes(random):
            grid, windows, lattice = geometry.grid, geometry.windows(), geometry.lattice().values()
            margin = SKIN * max(grid.cell_size)
            for _ in range(3):
                start, goal = random_point(random, geometry), random_point(random, geometry)
                route = grid.find_route(start, goal, box=box, nearest=True)
                assert bool(route) == bool(windows.open)
                if not route:
                    continue
                points = list(route)
                assert all(map(geometry.fits, points))
                assert all(map(geometry.slides, points, points[1:]))
                assert route.found == (points[-1] == goal)
                rescue = min(math.dist(point, start) for point in lattice)
                assert math.dist(points[0], start) <= rescue + margin
                region = windows.distances(geometry.window_at(points[0]))
                closest = min(
                    math.dist(point, goal)
                    for point in lattice
                    if geometry.window_at(point) in region
                )
                assert math.dist(points[-1], goal) <= closest + margin


@pytest.mark.parametrize("rule", ["clear", "graze", "always", "never"])
def test_round_one_corner(rule):
    grid = ascii_grid(".# ..", diagonals=rule)
    route = grid.find_route((0.9, 0.1), (1.9, 1.1))
    assert route.points == pytest.approx(np.array([(0.9, 0.1), (1, 1), (1.9, 1.1)]), abs=SKIN)
    assert grid.is_walkable(grid.cell_at(route.points[1]))


def test_a_u_turn_hugs_the_wall():
    route = ascii_grid(".##. .##. ....").find_route((0.5, 0.5), (3.5, 0.5))
    assert route.points[1:-1] == pytest.approx(np.array([(1, 2), (3, 2)]), abs=SKIN)


@pytest.mark.parametrize(("height", "found"), [(10, True), (8, True), (7, False)])
def test_a_wide_box_along_a_low_corridor(height, found):
    walkable = np.ones((60, 300), dtype=bool)
    walkable[:20, 100:200] = walkable[20 + height :, 100:200] = False
    assert fm.Grid(walkable).find_route((30, 50), (270, 10), box=(40, 8)).found == found


@pytest.mark.parametrize("box", [(0, 0), (5, 3)])
def test_a_swamp_is_not_cut_through(box):
    cost = np.ones((30, 40))
    cost[:20, 15:25] = 50
    route = fm.Grid(cost > 0, cost=cost).find_route((5.5, 5.5), (35.5, 5.5), box=box)
    shortest = 10 + math.hypot(9.5, 14.5) + math.hypot(10.5, 14.5)
    assert shortest <= route.length <= shortest + (1.5 if any(box) else 10 * SKIN)


def test_an_empty_mask_takes_one_segment():
    route = fm.Grid(np.ones((1080, 1920), dtype=bool)).find_route((8, 8), (1900, 800))
    assert (route.found, list(route)) == (True, [(8, 8), (1900, 800)])


@pytest.mark.parametrize("rule", ["clear", "always"])
@pytest.mark.parametrize("wall", [np.eye(50, dtype=bool), np.arange(50) + np.zeros((50, 1)) == 25])
def test_a_thin_wall_is_never_crossed(wall, rule):
    grid = fm.Grid(~wall, diagonals=rule)
    assert not grid.find_route((5.5, 44.5), (44.5, 5.5))
    route = grid.find_route((5.5, 44.5), (44.5, 5.5), nearest=True)
    assert route.status == fm.Status.NEAREST
    assert is_left_of(route.points[-1], wall) == is_left_of(route.points[0], wall)


def is_left_of(point, wall):
    return point[0] < wall[int(point[1])].argmax()


@pytest.mark.parametrize(("start", "end"), [((0.5, 1.5), (1, 1.5)), ((2.5, 1.5), (2, 1.5))])
def test_nearest_ties_go_to_the_cheaper_route(start, end):
    route = ascii_grid("... .#. ...").find_route(start, (1.5, 1.5), nearest=True)
    assert route.points[-1] == pytest.approx(end, abs=SKIN)


def test_an_edit_reaches_the_chart_of_a_box():
    grid = fm.Grid(np.ones((20, 20), dtype=bool))
    route = grid.find_route((3, 10), (17, 10), box=(4, 2))
    grid.set_walkable((10, 10), False)
    assert not grid.is_valid(route)
    assert grid.is_valid([(13, 10), *route[1:]], box=route.box)
    assert not grid.is_valid([(12.9, 10), route[-1]], box=route.box)
    assert len(grid.find_route((3, 10), (17, 10), box=(4, 2))) == 4
    grid.set_walkable((10, 10), True)
    assert grid.find_route((3, 10), (17, 10), box=(4, 2)) == pickle.loads(pickle.dumps(route))


@pytest.mark.parametrize(
    "change", [{"start": (math.nan, 0)}, {"goal": (1e30, 0)}, {"box": (-1, 0)}, {"nearest": 1}]
)
def test_bad_arguments_are_named(change):
    with pytest.raises((TypeError, ValueError), match=next(iter(change))):
        ascii_grid("..").find_route(**{"start": (0, 0), "goal": (1, 0)} | change)


def test_small_cells_far_from_zero(random):
    origin = 1e6 + 0.1, -3e6 + 0.7
    walkable = np.array([[random.random() > 0.2 for _ in range(30)] for _ in range(30)])
    grid = fm.Grid(walkable, cell_size=0.1, origin=origin)
    cells = np.argwhere(walkable)[:, ::-1].tolist()
    for _ in range(200):
        start, goal = random.sample(cells, 2)
        route = grid.find_route(grid.center_of(start), grid.center_of(goal), box=(0.1, 0.1))
        assert route.found == grid.connected(start, goal) == grid.is_valid(route)
        corner = origin[0] + start[0] * 0.1, origin[1] + start[1] * 0.1
        assert list(grid.cell_at(corner)) == start
        assert grid.cells_in((*corner, 0.1, 0.1)).tolist() == [start]
