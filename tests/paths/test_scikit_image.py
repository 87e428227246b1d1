"""Costs against scikit-image's, as docs/migrating.md translates its calls."""

import numpy as np
import pytest

import fastmove as fm
from tests.paths.oracle import FLOOD_PRECISION, close_to
from tests.paths.rasters import RIVER, ROAD, countryside, hills, noise, wide_noise

skimage_graph = pytest.importorskip("skimage.graph")

SIDES = (1, 2, 15, 16, 17, 33, 70)


def partly_free(shape, random):
    return wide_noise(shape, random) * (random.random(shape) < 0.7)


each_ground = pytest.mark.parametrize(
    "ground", [noise, hills, wide_noise, countryside, partly_free], ids=lambda each: each.__name__
)


def random_raster(ground, seed):
    """Costs whose walls are negative or infinite, which of them are open, and four open cells."""
    random = np.random.default_rng(seed)
    cost = ground(tuple(random.choice(SIDES, 2)), random)
    walls = random.random(cost.shape) < random.choice([0, 0.1, 0.4])
    walls[0, 0] = False
    cost[walls] = random.choice([-1, np.inf], walls.sum())
    cells = random.choice(np.argwhere(~walls), 4)[:, ::-1]
    return cost, np.isfinite(cost) & (cost >= 0), [*map(tuple, cells.tolist())]


def costs_from(sources, cost, *, step_size=(1, 1), **options):
    solver = skimage_graph.MCP_Geometric(cost, sampling=step_size[::-1], **options)
    return solver.find_costs([(y, x) for x, y in sources])[0]


def test_ground_rivers_and_roads():
    cost, source = countryside((150, 200), np.random.default_rng(0)), (3, 140)
    assert (cost.min(), cost.max()) == (ROAD, RIVER)
    grid = fm.Grid(cost > 0, cost=cost, diagonals="always", cost_rule="mean", step_size=(1, 2))
    expected = costs_from([source], cost, step_size=(1, 2))
    field = grid.flow_field(source, outward=True)
    np.testing.assert_allclose(field.distance, expected, rtol=FLOOD_PRECISION)
    for x, y in grid.cells_in((0, 0, 200, 150))[::997].tolist():
        assert grid.find_path(source, (x, y)).cost == close_to(expected[y, x], FLOOD_PRECISION)


@each_ground
@pytest.mark.parametrize("step_size", [(1, 1), (1, 2), (92.6, 30.9)], ids=str)
def test_cost_distances(ground, step_size):
    for seed in range(8):
        cost, walkable, cells = random_raster(ground, seed)
        diagonals, sources = "always" if seed % 4 else "never", cells[: 1 + seed % 3]
        grid = fm.Grid(
            walkable, cost=cost, diagonals=diagonals, cost_rule="mean", step_size=step_size
        )
        expected = costs_from(
            sources, cost, step_size=step_size, fully_connected=diagonals == "always"
        )
        for outward in False, True:  # the mean is the same both ways
            field = grid.flow_field(sources, outward=outward)
            np.testing.assert_allclose(field.distance, expected, rtol=FLOOD_PRECISION)
        if seed % 2:
            grid.prepare()
        x, y = cells[-1]
        best = close_to(expected[y, x], FLOOD_PRECISION)
        assert grid.find_path_to_any((x, y), sources).cost == best
        assert grid.distances(sources, (x, y)).min() == best


@each_ground
@pytest.mark.parametrize("geometric", [True, False])
def test_routes_through_an_array(ground, geometric):
    options = {"cost_rule": "mean"} if geometric else {"diagonal_cost": 1}
    for seed in range(8):
        cost, walkable, (start, goal, *_) = random_raster(ground, seed)
        path = fm.Grid(walkable, cost=cost, diagonals="always", **options).find_path(start, goal)
        arguments = cost, start[::-1], goal[::-1]
        if not path:
            with pytest.raises(ValueError, match="no minimum-cost path"):
                skimage_graph.route_through_array(*arguments, geometric=geometric)
            continue
        _, expected = skimage_graph.route_through_array(*arguments, geometric=geometric)
        start_cost = 0 if geometric else cost[start[::-1]]
        assert path.cost + start_cost == close_to(expected, FLOOD_PRECISION)
